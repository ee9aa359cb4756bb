//! Every op of the table must do the same in both tiers, whatever its operands.
//!
//! Each site prints a line for each trial: the overrides that ran and the errors, in order, then
//! the results, then what has become of the operands.

mod forms;
mod operands;
mod site;

use crate::support::{self, Outcome, Setting};
use fastrand::Rng;
use forms::Form;
use operands::COMMON;
use pir::ops::Direction;
use site::{Shape, Site, Source};
use std::fmt::Write;

const FORMS_PER_PROGRAM: usize = 20;
/// Enough trials for a site and its caller to be compiled at the small threshold.
const WARM_UP: usize = 24;
/// How many of the types that an op works on get a site that warms up on them.
const WARM_TYPES: usize = 4;

const INTERPRETER: Setting = Setting { jit_threshold: None, torture: false };
const AT_ONCE: Setting = Setting { jit_threshold: Some(0), torture: false };
const ONCE_WARM: Setting = Setting { jit_threshold: Some(3), torture: false };
const TORTURED: Setting = Setting { jit_threshold: Some(3), torture: true };

/// The ops and the operands that can tell whether an object has a property.
const SEE_PROPERTIES: [&str; 6] =
    ["freeze", "prophash", "getprop", "delprop", "ImageIOFreeze", "ImageIOSize"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn any_trial(rng: &mut Rng, site: &Site) -> Vec<&'static str> {
    let value = |(_, letter)| match letter {
        'P' if rng.bool() => pick(rng, COMMON),
        // Small ones are good indexes and counts.
        'I' if rng.bool() => pick(rng, &operands::INTS[..4]),
        _ => pick(rng, operands::of(&site.form, letter)),
    };
    site.parameters().into_iter().map(value).collect()
}

/// Gives each parameter each value of its kind, in a random order.
fn sweep(rng: &mut Rng, mut site: Site) -> Site {
    let parameters = site.parameters();
    for (at, &(_, letter)) in parameters.iter().enumerate() {
        for &value in operands::of(&site.form, letter) {
            let mut trial = any_trial(rng, &site);
            trial[at] = value;
            site.trials.push(trial);
        }
    }
    // Edge cases of native arithmetic take a pair.
    if let [(_, left @ ('I' | 'N')), (_, right @ ('I' | 'N'))] = parameters[..] {
        let [left, right] = [left, right].map(|letter| operands::of(&site.form, letter));
        let pairs = |&left| right.iter().map(move |&right| vec![left, right]);
        site.trials = left.iter().flat_map(pairs).collect();
    }
    rng.shuffle(&mut site.trials);
    // The first trials run before anything is compiled, so they come round again.
    let again = (0..WARM_UP).map(|at| site.trials.get(at % site.trials.len().max(1)).cloned());
    let again = Vec::from_iter(again.map(Option::unwrap_or_default));
    site.trials.extend(again);
    site
}

/// Sites that meet every value: one with only registers, then with constants, and with boxes.
fn sweeps(rng: &mut Rng, form: &Form) -> Vec<Site> {
    let mut sites = vec![Site::new(form, Shape::Resumed)];
    let is_of_ints = form.inputs_of('I').len() == form.inputs().len();
    for (at, &(direction, letter)) in form.operands.iter().enumerate() {
        if direction != Direction::In {
            continue;
        }
        let mut sources = Vec::new();
        if letter == 'P' {
            sources.push(Source::Boxed(pick(rng, &['I', 'I', 'N', 'S'])));
        } else {
            let literals =
                operands::of(form, letter).iter().filter_map(|it| operands::literal(letter, it));
            // The JIT has special code for some constant divisors and shifts.
            let count = if is_of_ints && at + 1 == form.operands.len() { usize::MAX } else { 1 };
            let mut literals = Vec::from_iter(literals);
            rng.shuffle(&mut literals);
            sources.extend(literals.into_iter().take(count).map(Source::Constant));
        }
        for source in sources {
            let mut site = Site::new(form, Shape::any(rng));
            site.sources[at] = source;
            sites.push(site);
        }
    }
    sites.into_iter().map(|site| sweep(rng, site)).collect()
}

/// Sites that warm up on operands which the sweep has shown to work, and then meet others.
fn surprises(rng: &mut Rng, swept: &Site, lines: &[&str]) -> Vec<Site> {
    let parameters = swept.parameters();
    let Some(subject) = parameters.iter().position(|&(_, letter)| letter == 'P') else {
        return Vec::new();
    };
    let works = swept.trials.iter().zip(lines).filter(|(_, line)| !line.contains("error:"));
    let mut usual = Vec::from_iter(works.map(|(trial, _)| trial));
    usual.retain(|trial| COMMON.contains(&trial[subject]));
    usual.sort_by_key(|trial| trial[subject]);
    usual.dedup_by_key(|trial| trial[subject]);
    let mut sites = Vec::new();
    for usual in rng.choose_multiple(usual, WARM_TYPES) {
        let mut site = Site::new(&swept.form, Shape::any(rng));
        site.trials = vec![usual.clone(); WARM_UP];
        for _ in 0..WARM_UP {
            let (mut trial, at) = (usual.clone(), rng.usize(..usual.len()));
            trial[at] = any_trial(rng, &site)[at];
            site.trials.extend([trial, usual.clone()]);
        }
        sites.push(site);
    }
    sites
}

/// With `marks`, every PMC operand gets a property, which keeps it off the fast paths.
fn source(sites: &[Site], marks: bool) -> String {
    let (subs, calls): (String, String) =
        sites.iter().enumerate().map(|(number, site)| site.code(number)).unzip();
    let mut text = include_str!("driver.pir").to_owned();
    let names = Vec::from_iter(pmc::Override::all().map(|it| it.name()));
    for name in &names {
        writeln!(text, ".spy('{name}')").unwrap();
    }
    let (names, marks) = (names.join(" "), u8::from(marks));
    format!("{text}.namespace []\n.sub main :main\nset_up('{names}', {marks})\n{calls}.end\n{subs}")
}

fn trials(sites: &[Site]) -> impl Iterator<Item = (usize, &Site, &Vec<&'static str>)> {
    let sites = sites.iter().enumerate();
    sites.flat_map(|(number, site)| site.trials.iter().map(move |trial| (number, site, trial)))
}

/// Whether the outcome depends on an address or on the process, in a way that no mask hides.
fn varies_between_runs(form: &Form, trial: &[&str]) -> bool {
    // The string of each of these holds its address.
    let is_addressed =
        |name: &&&str| ["ash", "Capture", "LexInfo"].iter().any(|it| name.contains(it));
    match (form.family, trial.iter().filter(is_addressed).count()) {
        ("bit_ops", 1..) | ("comparison_ops", 2..) => true,
        // The interpreter's elements are what `interpinfo` gives, such as the memory in use.
        _ => trial.contains(&"ParrotInterpreter") && form.statement.contains('['),
    }
}

fn without_addresses(line: &str) -> String {
    let mut pieces = line.split("[0x");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        text + piece.trim_start_matches(|it: char| it.is_ascii_hexdigit())
    })
}

/// Fails at the first trial whose line differs, leaving out those that `skips` names.
fn compare(
    sites: &[Site],
    expected: &Outcome,
    actual: &Outcome,
    skips: impl Fn(&Site, &[&str]) -> bool,
) -> Result<(), String> {
    let (mut left, mut right) = (expected.printed.lines(), actual.printed.lines());
    for (number, site, trial) in trials(sites) {
        let (left, right) = (left.next(), right.next());
        let differs = left != right && left.map(without_addresses) != right.map(without_addresses);
        if right.is_none()
            || differs && !skips(site, trial) && !varies_between_runs(&site.form, trial)
        {
            let (statement, shape, failure) = (site.statement(), site.shape, &actual.failure);
            return Err(format!(
                "probe{number}, `{statement}`, {shape:?}, on {trial:?}\n  \
                 expected {left:?}\n  printed  {right:?}\n  {failure:?}"
            ));
        }
    }
    actual.failure.clone().map_or(Ok(()), Err)
}

/// The tiers could agree on running an override twice.
fn check_overrides_ran_once(sites: &[Site], outcome: &Outcome) -> Result<(), String> {
    for ((number, site, trial), line) in trials(sites).zip(outcome.printed.lines()) {
        let is_direct = site.form.is_one_entry
            && site.sources.iter().all(|source| !matches!(source, Source::Boxed(_)))
            && trial.iter().filter(|value| operands::PMCS.contains(value)).count() == 1
            && site
                .parameters()
                .iter()
                .zip(trial)
                .any(|(it, value)| (it.1, *value) == ('P', "Spy"));
        let runs = if site.shape == Shape::Looping { 3 } else { 1 };
        let events = line.split("=>").next().unwrap_or_default();
        if is_direct && !events.contains("error:") && events.matches('@').count() != runs {
            return Err(format!("probe{number}, `{}`, on {trial:?}: {line}", site.statement()));
        }
    }
    Ok(())
}

/// Gives what the interpreter printed, if each setting agrees.
fn check(name: &str, sites: &[Site], settings: &[Setting]) -> Result<Outcome, String> {
    let expected = support::with_file(name, &source(sites, false), |path| {
        let expected = support::run(path, INTERPRETER);
        compare(sites, &expected, &expected, |_, _| false)?;
        check_overrides_ran_once(sites, &expected)?;
        for &setting in settings {
            compare(sites, &expected, &support::run(path, setting), |_, _| false)
                .map_err(|fault| format!("{setting:?}: {fault}"))?;
        }
        Ok(expected)
    })?;
    support::with_file(&format!("{name}-marked"), &source(sites, true), |path| {
        let skips = |site: &Site, trial: &[&str]| {
            // The interpreter knows the program's path, which differs too.
            SEE_PROPERTIES.iter().any(|it| site.form.name == *it || trial.contains(it))
                || trial.contains(&"ParrotInterpreter")
        };
        compare(sites, &expected, &support::run(path, INTERPRETER), skips)
    })?;
    Ok(expected)
}

#[test]
fn every_op_does_the_same_in_both_tiers() {
    let mut forms = forms::all();
    if !support::is_whole() {
        forms = Rng::with_seed(support::seed()).choose_multiple(forms, FORMS_PER_PROGRAM);
    }
    support::check_each(&Vec::from_iter(forms.chunks(FORMS_PER_PROGRAM)), |number, forms| {
        let rng = &mut Rng::with_seed(support::seed() << 32 | number as u64);
        let sites = Vec::from_iter(forms.iter().flat_map(|form| sweeps(rng, form)));
        let swept = check(&format!("ops-{number}"), &sites, &[AT_ONCE, ONCE_WARM])?;

        let (mut lines, mut warm_sites) = (swept.printed.lines(), Vec::new());
        for site in &sites {
            let lines = Vec::from_iter(lines.by_ref().take(site.trials.len()));
            if site.sources.iter().all(|source| matches!(source, Source::Parameter)) {
                warm_sites.extend(surprises(rng, site, &lines));
            }
        }
        let other = pick(rng, &[AT_ONCE, AT_ONCE, TORTURED]);
        check(&format!("ops-{number}-warm"), &warm_sites, &[ONCE_WARM, other]).map(drop)
    });
}
