//! Running a program from its start.

use super::NO_FILE;
use crate::Vm;
use crate::code::Unit;
use crate::vm::Singleton;
use crate::vm::io::system_calls::from_os_str;
use pir::Program;
use pmc::prelude::*;
use std::ffi::OsStr;

impl Vm {
    /// Runs a program's `:init` subs and then its main sub.
    pub(crate) fn run_program(&self, program: Program, words: &[impl AsRef<OsStr>]) -> Res<()> {
        self.load_and_run(program, words, |_| Ok(()))
    }

    /// The same, with a call of `loaded` when only its `:immediate` and `:postcomp` subs have run.
    pub(crate) fn load_and_run(
        &self,
        program: Program,
        words: &[impl AsRef<OsStr>],
        loaded: impl FnOnce(Ref<Unit>) -> Res<()>,
    ) -> Res<()> {
        let outcome = self.load_and_call_main(program, words, loaded);
        self.tasks.existing().map_or(outcome, |scheduler| scheduler.end_program(self, outcome))
    }

    fn load_and_call_main(
        &self,
        program: Program,
        words: &[impl AsRef<OsStr>],
        loaded: impl FnOnce(Ref<Unit>) -> Res<()>,
    ) -> Res<()> {
        let arguments = self.singleton(Singleton::Arguments)?;
        arguments.set_integer_native(self, 0)?;
        for word in words {
            arguments.push(self, from_os_str(self, word).into())?;
        }
        let unit = self.install(program)?;
        loaded(unit)?;
        unit.run_tagged(self, "init")?;
        let Some(main) = unit.main_sub().non_null() else {
            let name = words.first().map_or(NO_FILE.as_ref(), AsRef::as_ref);
            let message = format!("There is no sub to run in '{}'", name.display());
            return Err(self.error(ErrorKind::InvalidOperation, message));
        };
        self.call(main, &[arguments.into()]).map(drop)
    }
}
