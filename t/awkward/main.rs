//! Tries every op, vtable entry, method and attribute on every core type, with awkward values.
//! Each try must end in a value or a catchable exception.
//!
//! `CORELLA_SEED` and `CORELLA_ROUNDS` make a different or a longer run.

mod limits;

use pir::Op;
use pir::ops::{Direction, Type};
use std::fmt::Write;
use std::process::{Command, Stdio};

/// These run commands or C, wait, or end or restart the program, as they should.
const LEFT_OUT: [&str; 9] =
    ["spawnw", "dlfunc", "dlvar", "sleep", "wait", "receive", "end", "terminate", "runinterp"];

/// These take any int for an address, as C does. `t/nci` has their refusals.
const FOLLOW_ADDRESSES: &str =
    "Ptr PtrBuf PtrObj Pointer UnManagedStruct ManagedStruct StructView NCI Callback";

/// Every way to write the operands of an op: a `V` or a `K` can be of any kind.
fn operand_kinds(op: Op) -> Vec<Vec<char>> {
    op.info().operands.iter().fold(vec![Vec::new()], |forms, (_, ty)| {
        let kinds = match ty {
            Type::V | Type::K => "INSP".into(),
            Type::L | Type::A => "L".into(),
            // The driver's own calls go through the ops that take lists.
            Type::Args | Type::Params => String::new(),
            plain => format!("{plain:?}"),
        };
        let extend = |form: &Vec<char>| -> Vec<_> {
            kinds.chars().map(|kind| [&form[..], &[kind]].concat()).collect()
        };
        forms.iter().flat_map(extend).collect()
    })
}

/// A sub that runs the op once, with the subject as the PMC operand at `subject_at`.
fn probe(op: Op, kinds: &[char], subject_at: Option<usize>) -> String {
    let (mut setup, mut line) = (String::new(), op.info().name.to_owned());
    for (at, (&kind, &(direction, ty))) in kinds.iter().zip(op.info().operands).enumerate() {
        let operand = if kind == 'L' { "done".into() } else { format!("${kind}{at}") };
        if subject_at == Some(at) {
            writeln!(setup, "{operand} = subject").unwrap();
        } else if kind != 'L' && direction != Direction::Out {
            writeln!(setup, "{operand} = any_{kind}(subject)").unwrap();
        }
        line += &match ty {
            Type::K => format!("[{operand}]"),
            _ => format!("{} {operand}", if at == 0 { "" } else { "," }),
        };
    }
    let tag = if subject_at.is_some() { "takes_pmc" } else { "native" };
    format!(".sub '{line}' :anon :tag('{tag}')\n.param pmc subject\n{setup}{line}\ndone:\n.end\n")
}

/// The driver, followed by a probe for each form of each op, and the list of vtable names.
fn program() -> String {
    let mut text = include_str!("driver.pir").to_owned();
    for op in Op::all().filter(|op| !LEFT_OUT.contains(&op.info().name)) {
        for kinds in operand_kinds(op) {
            let is_input = |&at: &usize| op.info().operands[at].0 != Direction::Out;
            let first = (0..kinds.len()).filter(is_input).find(|&at| kinds[at] == 'P');
            text += &probe(op, &kinds, first);
        }
    }
    let names: Vec<_> = pmc::Override::all().map(|name| name.name()).collect();
    text + &format!(
        ".sub vtable_names\n$P0 = split ' ', '{}'\n.return ($P0)\n.end",
        names.join(" ")
    )
}

/// Runs in a folder of its own, with no environment. Gives what it printed, or how it failed.
fn corella(arguments: &[&str]) -> Result<String, String> {
    let scratch = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    command.args(arguments).current_dir(&scratch).env_clear().stdin(Stdio::null());
    command.envs(std::env::var("CORELLA_TORTURE").map(|value| ("CORELLA_TORTURE", value)));
    let output = command.output().unwrap();
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let last: Vec<_> = errors.lines().rev().take(6).collect();
    let last: Vec<_> = last.into_iter().rev().collect();
    Err(format!("{arguments:?}: {}\n{}", output.status, last.join("\n")))
}

#[test]
fn every_operation_gives_a_value_or_an_exception() {
    // The program stays there, so that a failure can be run again by hand.
    let path = |name| format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let (source, compiled) = (path("awkward.pir"), path("awkward.pbc"));
    std::fs::write(&source, program()).unwrap();
    corella(&["-o", &compiled, &source]).unwrap();

    let setting = |name| std::env::var(name).unwrap_or_else(|_| "1".into());
    let (seed, rounds) = (setting("CORELLA_SEED"), setting("CORELLA_ROUNDS"));
    let reference = corella(&["reference", "types"]).unwrap();
    let types = reference.lines().filter_map(|line| line.strip_prefix("## "));
    let types =
        Vec::from_iter(types.filter(|&name| FOLLOW_ADDRESSES.split(' ').all(|it| it != name)));
    assert!(types.len() > 50);
    let try_type = |name: &&str| {
        let arguments = ["--max-heap", "64M", &compiled, &seed, &rounds, name, &types.join(" ")];
        match corella(&arguments) {
            Ok(printed) if printed.ends_with("all tried\n") => None,
            Ok(_) => Some(format!("{name}: ended early")),
            Err(failure) => Some(format!("{name}{}", failure.split_once(']').unwrap().1)),
        }
    };
    let failures: Vec<_> = types.iter().filter_map(try_type).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
