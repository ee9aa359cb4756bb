//! Finding the annotations that are in force at an instruction.

use super::{CodeData, Pc};
use pir::Annotation;

/// For each key, the positions of its annotations among the sub's, in order.
pub type ByKey = Vec<Vec<usize>>;

fn by_key(all: &[Annotation]) -> ByKey {
    let mut positions: Vec<usize> = (0..all.len()).collect();
    positions.sort_by_key(|&at| all[at].key.0);
    positions.chunk_by(|&one, &next| all[one].key == all[next].key).map(Vec::from).collect()
}

impl CodeData {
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
