//! Prints the nanoseconds that a call from Rust into a small sub takes, at best.

use corella::{Engine, Result};
use std::hint::black_box;
use std::time::Instant;

const CALLS: i64 = 1_000_000;
const ROUNDS: usize = 30;

fn main() -> Result<()> {
    let engine = Engine::new();
    engine.load_source(include_str!("add.pir"))?;
    let add = engine.global("add")?;
    let mut best = f64::MAX;
    for _ in 0..ROUNDS {
        let (started, mut sum) = (Instant::now(), 0_i64);
        for step in 0..CALLS {
            sum = engine.call(black_box(&add), (sum, step))?;
        }
        best = best.min(started.elapsed().as_secs_f64());
        assert_eq!(sum, CALLS * (CALLS - 1) / 2);
    }
    println!("{:5.1} ns  Engine::call", best * 1e9 / CALLS as f64);
    Ok(())
}
