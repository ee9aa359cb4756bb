//! Every PIR file under `t/` survives the disassembler and the graph.

use corella::Engine;
use corella::pir::{self, Program, SubId};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn pir_files(folder: &Path) -> Vec<PathBuf> {
    let visit = |path: PathBuf| match path.extension().and_then(|end| end.to_str()) {
        _ if path.is_dir() => pir_files(&path),
        Some("t" | "pir") => vec![path],
        _ => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| visit(entry.unwrap().path())).collect()
}

fn relisted(engine: &Engine, program: &Program) -> Program {
    let listing = pir::disassemble(program);
    engine.compile("listing.pir", listing).unwrap_or_else(|error| panic!("{error}"))
}

/// The status and the standard output.
fn behaviour(program: &Program, is_tap: bool) -> (Option<i32>, String) {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("program.pbc");
    corella::save_program(program, &file).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    command.arg(file).current_dir(if is_tap { Path::new(".") } else { scratch.path() });
    let output = command.stdin(Stdio::null()).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stdout).into())
}

/// Runs the tests, and the programs that come with their output, before and after.
fn compare_runs(heavy: bool) {
    let is_tap = |file: &Path| file.extension() == Some("t".as_ref());
    let is_heavy = |file: &Path| file.starts_with("t/cases/stress") || file.starts_with("t/bench");
    let mut files = pir_files("t".as_ref());
    files.retain(|it| is_heavy(it) == heavy && (is_tap(it) || it.with_extension("out").exists()));
    assert!(!files.is_empty());
    let engine = Engine::new();
    files.retain(|file| {
        let program = engine.compile_file(file).unwrap();
        behaviour(&relisted(&engine, &program), is_tap(file)) != behaviour(&program, is_tap(file))
    });
    assert!(files.is_empty(), "{files:#?}");
}

#[test]
fn every_file_is_unchanged_by_the_graph_and_has_a_stable_listing() {
    let engine = Engine::new();
    for file in pir_files("t".as_ref()) {
        let program = engine.compile_file(&file).unwrap_or_else(|error| panic!("{error}"));
        let mut rebuilt = program.clone();
        for sub in (0..program.subs.len() as u32).map(SubId) {
            rebuilt.set_graph(sub, &program.graph(sub).unwrap()).unwrap();
        }
        assert!(rebuilt.to_bytes() == program.to_bytes(), "the graph changes {file:?}");
        let once = relisted(&engine, &program);
        let twice = relisted(&engine, &once);
        assert!(pir::disassemble(&once) == pir::disassemble(&twice), "{file:?} drifts");
    }
}

#[test]
fn the_tests_behave_the_same_from_their_listings() {
    compare_runs(false);
}

#[test]
#[cfg_attr(not(optimised), ignore = "too slow without --profile checked")]
fn the_heavy_programs_behave_the_same_from_their_listings() {
    compare_runs(true);
}
