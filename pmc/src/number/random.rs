//! The generator behind `rand`.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};

const MASK: u64 = (1 << 48) - 1;

/// POSIX's `drand48`, so that a seeded program gives the same numbers as on Parrot.
#[derive(Default)]
pub struct Random(Cell<Option<u64>>);

/// Taken at the first use, and from the process, so that forks of one machine differ.
fn arbitrary_state() -> u64 {
    RandomState::new().hash_one(std::process::id()) & MASK
}

impl Random {
    pub fn seed(&self, seed: i64) {
        self.0.set(Some(u64::from(seed as u32) << 16 | 0x330e));
    }

    fn step(&self) -> u64 {
        let state = self.0.get().unwrap_or_else(arbitrary_state);
        let next = state.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) & MASK;
        self.0.set(Some(next));
        next
    }

    /// From 0 up to, but not including, 1.
    pub fn float(&self) -> f64 {
        self.step() as f64 / (MASK + 1) as f64
    }

    /// Any signed 32-bit number.
    pub fn int(&self) -> i64 {
        ((self.step() >> 16) as i32).into()
    }

    /// From one bound to the other, both included.
    pub fn between(&self, one: i64, other: i64) -> i64 {
        let count = u128::from(one.abs_diff(other)) + 1;
        one.min(other).wrapping_add(((count * u128::from(self.step())) >> 48) as i64)
    }
}
