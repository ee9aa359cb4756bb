//! The manual's examples: each `pir` block that an `output` block follows must print that.

use std::io::Write;
use std::process::{Command, Stdio};

fn printed_by(program: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    let mut child = command.arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

fn check_examples(page: &str) {
    let examples: Vec<_> = page.split("```pir\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (program, rest) = example.split_once("```\n```output\n").unwrap();
        assert_eq!(printed_by(program), rest.split_once("```").unwrap().0, "{program}");
    }
}

#[test]
fn the_page_on_tasks_prints_what_it_says() {
    check_examples(include_str!("../docs/tasks.md"));
}

#[test]
fn the_tutorial_prints_what_it_says() {
    check_examples(include_str!("../docs/tutorial.md"));
}

#[test]
fn the_calls_into_c_print_what_the_manual_says() {
    check_examples(include_str!("../docs/calling-c.md"));
}

#[test]
fn the_example_of_the_readme_runs() {
    assert_eq!(printed_by(include_str!("../docs/examples/tally.pir")), "42 corellas\n");
}

#[test]
fn the_example_of_a_test_passes() {
    let (_, example) = include_str!("../docs/testing.md").split_once("```pir\n").unwrap();
    let tap = printed_by(example.split_once("```").unwrap().0);
    assert!(tap.ends_with("\nok 2 - strings\n1..2\n") && !tap.contains("not ok"), "{tap}");
}
