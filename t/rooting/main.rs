//! No value in flight may be collected, on any call or return path, in either tier.
//!
//! Each case sends 0 to 20 new values along one route, while every conversion and override
//! collects and then writes over what was freed. A debug build tries a sample of the cases.
//! `sources` checks the VM's own code for lists that the collector cannot see.

mod embedding;
mod program;
mod routes;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod values;

use fastrand::Rng;
use program::{Case, Mapping};
use routes::Route;
use std::path::Path;
use support::{Outcome, Setting};

/// Each with the rounds that sites have to warm up in. Torture keeps most fast paths from running.
const SETTINGS: [(Setting, usize); 5] = [
    (Setting { jit_threshold: None, torture: false }, 3),
    (Setting { jit_threshold: None, torture: true }, 0),
    (Setting { jit_threshold: Some(0), torture: false }, 3),
    (Setting { jit_threshold: Some(0), torture: true }, 0),
    (Setting { jit_threshold: Some(3), torture: false }, 40),
];

const CASES_PER_PROGRAM: usize = routes::MOST_VALUES + 1;

/// Every count and every style that the route allows, in random pairs.
fn cases(rng: &mut Rng, route: &'static Route, mappings: &[Mapping]) -> Vec<Case> {
    let mut counts = Vec::from_iter(route.counts.clone());
    rng.shuffle(&mut counts);
    let mut styles = route.styles.to_vec();
    rng.shuffle(&mut styles);
    let case = |(count, style)| {
        let mapping = mappings[rng.usize(..mappings.len())];
        Case { route, style, count, mapping, seed: rng.u64(..) }
    };
    let pairs = counts.into_iter().cycle().zip(styles.into_iter().cycle());
    pairs.take(CASES_PER_PROGRAM).map(case).collect()
}

fn check(name: &str, routes: &'static [Route], run: fn(&Path, Setting) -> Outcome) {
    let mut rng = Rng::with_seed(support::seed());
    let mut programs = Vec::new();
    for (setting, quiet_rounds) in SETTINGS {
        // A mapping in one language can change how all the others run, so these two stay apart.
        for mappings in [&[Mapping::Never][..], &[Mapping::AtOnce, Mapping::OnceWarm]] {
            let mut all =
                Vec::from_iter(routes.iter().flat_map(|it| cases(&mut rng, it, mappings)));
            if !support::is_whole() {
                all = rng.choose_multiple(all, routes.len() / 4);
            }
            if cfg!(feature = "jit") || setting.jit_threshold.is_none() {
                let chunks = all.chunks(CASES_PER_PROGRAM);
                programs.extend(chunks.map(|cases| (cases.to_vec(), setting, quiet_rounds)));
            }
        }
    }
    support::check_each(&programs, |number, (cases, setting, quiet_rounds)| {
        let source = program::source(cases, *quiet_rounds);
        support::with_file(&format!("rooting-{name}-{number}"), &source, |path| {
            let Outcome { printed, failure } = run(path, *setting);
            match (program::first_fault(cases, *quiet_rounds, &printed), failure) {
                (None, None) => Ok(()),
                (fault, failure) => Err(format!("{setting:?}: {fault:?}, {failure:?}")),
            }
        })
    });
}

#[test]
fn arguments_survive() {
    check("arguments", routes::ARGUMENTS, support::run);
}

#[test]
fn results_survive() {
    check("results", routes::RESULTS, support::run);
}

#[test]
fn values_survive_their_way_through_rust() {
    check("rust", routes::THROUGH_RUST, embedding::run);
}
