//! The interpreter and the JIT must agree on random programs.
//!
//! `TIERS_SEEDS=100..900` tries other programs, and `TIERS_VM` another build of `corella`.

mod program;
mod statements;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Cranelift is many times slower in a debug build.
const SEEDS: &str = if cfg!(debug_assertions) { "0..4" } else { "0..100" };
/// Each threshold, and whether the collector runs at every chance.
const SETTINGS: [(&str, bool); 4] = [("0", false), ("3", true), ("20", false), ("0", true)];

fn run(path: &Path, options: &[&str], torture: bool) -> String {
    let vm = env::var_os("TIERS_VM").unwrap_or(env!("CARGO_BIN_EXE_corella").into());
    let mut command = Command::new(vm);
    command.args(options).arg(path).env_remove("CORELLA_JIT_THRESHOLD");
    command.env_remove("CORELLA_TORTURE").envs(torture.then_some(("CORELLA_TORTURE", "1")));
    let output = command.output().unwrap();
    let text = [output.stdout, output.stderr].concat();
    format!("{}{}", String::from_utf8_lossy(&text), output.status)
}

/// What is wrong with the seed's program, which is then left on disk.
fn fault(seed: u64) -> Option<String> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tiers-{seed}.pir"));
    fs::write(&path, program::generate(seed)).unwrap();
    let expected = run(&path, &["--no-jit"], false);
    if !expected.ends_with("done\nexit status: 0") {
        let last_lines: Vec<_> = expected.lines().rev().take(6).collect();
        return Some(format!("{} did not finish: {last_lines:?}", path.display()));
    }
    for (threshold, torture) in SETTINGS.into_iter().cycle().skip(seed as usize % 4).take(2) {
        let actual = run(&path, &["--jit-threshold", threshold], torture);
        if actual != expected {
            let difference =
                expected.lines().zip(actual.lines()).find(|(left, right)| left != right);
            let path = path.display();
            return Some(format!(
                "{path}, threshold {threshold}, torture {torture}: {difference:.150?}"
            ));
        }
    }
    fs::remove_file(path).unwrap();
    None
}

#[test]
fn random_programs_print_the_same_in_both_tiers() {
    let seeds = env::var("TIERS_SEEDS").unwrap_or(SEEDS.into());
    let (first, end) = seeds.split_once("..").expect("TIERS_SEEDS is a range such as 100..900");
    let faults = (first.parse().unwrap()..end.parse().unwrap()).filter_map(fault);
    assert_eq!(faults.inspect(|fault| eprintln!("{fault}")).count(), 0);
}
