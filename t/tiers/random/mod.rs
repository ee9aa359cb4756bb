//! Random programs must print the same in both tiers.

mod program;
mod statements;

use crate::support::{self, Setting};

const SETTINGS: [Setting; 4] = [
    Setting { jit_threshold: Some(0), torture: false },
    Setting { jit_threshold: Some(3), torture: true },
    Setting { jit_threshold: Some(20), torture: false },
    Setting { jit_threshold: Some(0), torture: true },
];

fn check(name: &str, source: &str, settings: impl Iterator<Item = Setting>) -> Result<(), String> {
    support::with_file(name, source, |path| {
        let expected = support::run(path, Setting { jit_threshold: None, torture: false });
        if !expected.printed.ends_with("done\n") || expected.failure.is_some() {
            return Err(format!("did not finish: {:?}", expected.failure));
        }
        for setting in settings {
            let actual = support::run(path, setting);
            if actual != expected {
                let mut pairs = expected.printed.lines().zip(actual.printed.lines());
                let difference = pairs.find(|(left, right)| left != right);
                return Err(format!("{setting:?}: {difference:.150?}, {:?}", actual.failure));
            }
        }
        Ok(())
    })
}

fn seeds(count: u64) -> Vec<u64> {
    Vec::from_iter((0..count).map(|at| support::seed() * 1000 + at))
}

#[test]
fn random_programs_print_the_same_in_both_tiers() {
    support::check_each(&seeds(if support::is_whole() { 100 } else { 3 }), |number, &seed| {
        let settings = SETTINGS.into_iter().cycle().skip(number % 4).take(2);
        check(&format!("tiers-{seed}"), &program::generate(seed), settings)
    });
}

#[test]
fn objects_keep_their_identity_in_both_tiers() {
    support::check_each(&seeds(if support::is_whole() { 100 } else { 3 }), |number, &seed| {
        let settings = SETTINGS.into_iter().cycle().skip(number % 4).take(2);
        check(&format!("tiers-escapes-{seed}"), &program::generate_escapes(seed), settings)
    });
}

/// The lengths lie on both sides of the JIT's limits on inlining, on frameless subs and on work.
#[test]
fn long_subs_print_the_same_in_both_tiers() {
    const STATEMENTS: [usize; 6] = [60, 15, 120, 250, 700, 3000];
    support::check_each(&seeds(if support::is_whole() { 24 } else { 1 }), |number, &seed| {
        let source = program::generate_long(seed, STATEMENTS[number % STATEMENTS.len()]);
        let settings = [0, 3].map(|at| Setting { jit_threshold: Some(at), torture: false });
        check(&format!("tiers-long-{seed}"), &source, settings.into_iter())
    });
}
