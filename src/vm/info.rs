//! The answers of `interpinfo`, to the questions of `interpinfo.pasm`.

use super::config;
use crate::Vm;
use pmc::prelude::*;

/// The collector counts bytes, so a number of objects is the most that could fit in those.
const SMALLEST_OBJECT: usize = 16;

/// From `interpcores.pasm`.
const FAST_CORE: i64 = 1;

impl Vm {
    pub(crate) fn integer_info(&self, question: i64) -> Res<i64> {
        let heap = self.heap.statistics();
        Ok(match question {
            1 | 2 => heap.live_bytes as i64,
            3 | 4 => (heap.minor_collections + heap.major_collections) as i64,
            5 | 6 => (heap.live_bytes / SMALLEST_OBJECT) as i64,
            7 | 8 => (heap.allocated_bytes.max(heap.live_bytes) / SMALLEST_OBJECT) as i64,
            // These count things that only Parrot's collectors do.
            9..=11 | 13 | 14 => 0,
            12 => self.wants_sweep.get().into(),
            15 => FAST_CORE,
            16 | 17 => size_of::<i64>() as i64,
            18 => size_of::<usize>() as i64,
            19 => i64::MAX,
            20 => i64::MIN,
            // The generations: young and old.
            35 => 2,
            _ => return Err(self.unknown_info("")),
        })
    }

    pub(crate) fn string_info(&self, question: i64) -> Res<Str> {
        Ok(self.str(&match question {
            15 => "fast".into(),
            26 => self.own_command().display().to_string(),
            27 => self.own_command().file_name().unwrap_or_default().display().to_string(),
            28 => self.runtime_prefix().display().to_string(),
            29 => config::COLLECTOR.into(),
            30 => config::os_name().into(),
            31 | 32 => {
                crate::os::system::version().unwrap_or_default()[question as usize - 31].clone()
            }
            33 | 34 => config::cpu_architecture().into(),
            _ => return Err(self.unknown_info("_s")),
        }))
    }

    pub(crate) fn pmc_info(&self, question: i64) -> Res<Pmc> {
        let here = self.position();
        match question {
            21 => Ok(here.context(self).pmc()),
            22 => Ok(self.current_sub()),
            23 => Ok(here.continuation(self)),
            24 => here.lex_pad(self),
            25 => Ok(self.scheduler().current_task()),
            _ => Err(self.unknown_info("_p")),
        }
    }

    fn unknown_info(&self, suffix: &str) -> Throw {
        self.error(
            ErrorKind::Unimplemented,
            format!("illegal argument in Parrot_interp_info{suffix}"),
        )
    }
}
