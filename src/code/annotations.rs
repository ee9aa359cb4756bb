//! Finding the annotations that are in force at an instruction.

use super::{CodeData, Pc};
use pir::{Annotation, Operand};
use std::borrow::Cow;

/// For each key, the positions of its annotations among the sub's, in order.
pub type ByKey = Vec<Vec<usize>>;

fn by_key(all: &[Annotation]) -> ByKey {
    let mut positions: Vec<usize> = (0..all.len()).collect();
    positions.sort_by_key(|&at| all[at].key.0);
    positions.chunk_by(|&one, &next| all[one].key == all[next].key).map(Vec::from).collect()
}

impl CodeData {
    /// The file and line in the language that it was compiled from, if the annotations have both.
    pub fn annotated_location(&self, pc: Pc) -> Option<(Cow<'_, str>, i64)> {
        let text = |id| self.program.text(id).bytes;
        let find = |key: &[u8]| self.annotations_at(pc).find(|one| text(one.key) == key);
        match (&find(b"file")?.value, &find(b"line")?.value) {
            (&Operand::Str(file), &Operand::Int(line)) => {
                Some((String::from_utf8_lossy(text(file)), line))
            }
            _ => None,
        }
    }

    /// One annotation for each key that has a value there, the latest first.
    pub fn annotations_at(&self, pc: Pc) -> impl Iterator<Item = &Annotation> {
        let (all, index) = (&self.source().annotations, self.index_of(pc));
        let latest = |positions: &Vec<usize>| {
            let so_far = positions.partition_point(|&at| all[at].start as usize <= index);
            positions[..so_far].last().copied()
        };
        let keys = self.annotations_by_key.get_or_init(|| by_key(all));
        let mut in_force: Vec<usize> = keys.iter().filter_map(latest).collect();
        in_force.sort_unstable();
        in_force.into_iter().rev().map(|at| &all[at])
    }
}
