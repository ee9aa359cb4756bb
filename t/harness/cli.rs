//! The command, on suites of shell scripts and PIR.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::suite::{FAIL, PASS, Ran, Suite};

#[test]
fn reports_as_prove_does() {
    let bad = "echo 1..4; echo ok; echo not ok 2 - sum; echo '# got 3'; echo 'ok 3 # TODO'; exit 2";
    let suite = Suite::new(&[
        ("t/bad.t", bad),
        ("t/good.t", PASS),
        ("t/skipped.t", "echo '1..0 # SKIP no disk'"),
    ]);
    let report = "\
t/bad.t ...... \nnot ok 2 - sum
# got 3
Dubious, test returned 2 (wstat 512, 0x200)
Failed 2/4 subtests
\t(1 TODO test unexpectedly succeeded)
t/good.t ..... ok
t/skipped.t .. skipped: no disk

Test Summary Report
-------------------
t/bad.t     (Wstat: 512 (exited 2) Tests: 3 Failed: 1)
  Failed test:  2
  TODO passed:   3
  Non-zero exit status: 2
  Parse errors: Bad plan.  You planned 4 tests but ran 3.
Files=3, Tests=4, ";
    suite.prove("").expect(1, &[report, "CPU)\nResult: FAIL\n"]);
    suite.prove("t/good.t").expect(0, &["t/good.t .. ok\nAll tests successful.\n", "Result: PASS"]);
    suite.prove("t/skipped.t").expect(0, &["Result: NOTESTS"]);
}

#[test]
fn flags_choose_the_lines_shown() {
    let script = "echo 1..2; echo ok 1; echo '# note'; echo not ok 2; echo warned >&2";
    let suite = Suite::new(&[("t/a.t", script)]);
    let shown = |args| {
        let stdout = suite.prove(args).stdout;
        ["a.t ..", "\nok 1", "# note", "not ok 2", "warned", "\x1b["]
            .map(|s| stdout.contains(s) as u8)
    };
    assert_eq!(shown(""), [1, 0, 0, 1, 0, 0]);
    assert_eq!(shown("-v"), [1, 1, 1, 1, 0, 0]);
    assert_eq!(shown("-vm"), [1, 1, 1, 1, 1, 0]);
    assert_eq!(shown("-o"), [1, 0, 1, 1, 0, 0]);
    assert_eq!(shown("-q"), [1, 0, 0, 0, 0, 0]);
    assert_eq!(shown("-qf --color"), [1, 0, 0, 1, 0, 1]);
    assert_eq!(shown("-Q --color --nocolor"), [0; 6]);
    assert_eq!(suite.prove("-j2").stderr, "warned\n");
}

#[test]
fn an_exit_status_a_signal_or_a_missing_file_fails() {
    let suite = Suite::new(&[
        ("exit.t", &format!("{PASS}; exit 3")),
        ("kill.t", &format!("{PASS}; kill -KILL $$")),
    ]);
    suite.write("alien.t", "#!/no/such/shell\n");
    suite.prove("exit.t").expect(1, &["Non-zero exit status: 3"]);
    suite.prove("--ignore-exit exit.t").expect(0, &[]);
    suite.prove("kill.t").expect(1, &["(Wstat: 9 (Signal: KILL) Tests: 1 Failed: 0)"]);
    suite.prove("gone.t alien.t").expect(1, &["Cannot run: No such", "Cannot run: /no/such/shell"]);
    assert!(suite.prove("").expect(2, &[]).stderr.contains("'t' directory not found"));
}

#[test]
fn bail_out_stops_the_suite() {
    let suite = Suite::new(&[("t/a.t", "echo 'Bail out! no db'"), ("t/b.t", PASS)]);
    suite.prove("").expect(255, &["stopped:  no db", "1 file not run.\nFiles=1,", "Result: FAIL"]);
}

#[test]
fn finds_orders_and_shards_tests() {
    let names = ["t/b.t", "t/a.t", "t/c.pir", "t/sub/d.t", "t/.#a.t"];
    let suite = Suite::new(&names.map(|name| (name, PASS)));
    std::os::unix::fs::symlink("..", suite.0.path().join("t/sub/loop")).unwrap();
    assert_eq!(suite.list(""), "t/a.t t/b.t");
    assert_eq!(suite.list("t/b.t t/"), "t/b.t t/a.t");
    assert_eq!(suite.list("-r --reverse"), "t/sub/d.t t/b.t t/a.t");
    assert_eq!(suite.list("--ext .pir --ext=.t"), "t/a.t t/b.t t/c.pir");
    assert_eq!(suite.list("-r --shard 1/2"), "t/a.t t/sub/d.t");
    assert_eq!(suite.list("-rs --shard 2/2"), "t/b.t");
    suite.prove("--shard 3/2").expect(2, &[]);
}

#[test]
fn takes_rc_files_exec_and_arguments() {
    let suite = Suite::new(&[("t/a.t", "echo 1..1; echo \"ok - $HARNESS_ACTIVE $WHO $*\"")]);
    suite.write("home/.proverc", "-v # loud\n");
    suite.write(".proverc", "\u{feff}# ours\r\n--exec 'env WHO=rc sh'\r\n");
    suite.prove(":: -x y").expect(0, &["ok - 1 rc -x y\n"]);
    suite.prove("-e sh").expect(0, &["ok - 1  \n"]);
    suite.prove("--norc").expect(0, &["t/a.t .. ok\n"]);
}

#[test]
fn reads_a_shebang_after_a_bom_and_before_crlf() {
    let suite = Suite::new(&[]);
    suite.write("t/a.t", "\u{feff}#! /usr/bin/env cat\r\n1..1\r\nok\r\n");
    suite.write("t/b.tap", "\u{feff}1..1\r\nok");
    suite.prove("t t/b.tap").expect(0, &["Files=2, Tests=2,"]);
    suite.prove("t/b.tap :: argument").expect(0, &[]);
}

#[test]
fn its_own_files_may_have_a_bom_and_crlf_and_utf16_is_named() {
    let suite = Suite::new(&[("a.t", PASS)]);
    suite.write("state", "\u{feff}---\r\ntests:\r\n  a.t:\r\n    gen: 1\r\n");
    assert_eq!(suite.list("--state=all --statefile state"), "a.t");
    suite.write("names", "\u{feff}a.t\r\n");
    let names = fs::File::open(suite.0.path().join("names")).unwrap();
    assert_eq!(suite.command("-D -").stdin(names).output().unwrap().stdout, b"a.t\n");
    suite.write("wide.tap", "1\0.\0.\x000\0");
    for args in ["wide.tap", "--rc wide.tap", "--state=all --statefile wide.tap"] {
        assert!(suite.prove(args).stderr.contains("'wide.tap': it is in UTF-16"), "{args}");
    }
}

#[test]
fn state_reruns_what_failed() {
    let suite = Suite::new(&[("t/a.t", PASS), ("t/b\"\\n:.t", FAIL), ("t/c.t", FAIL)]);
    suite.prove("--state=save").expect(1, &[]);
    assert_eq!(suite.list("--state=failed"), "t/b\"\\n:.t t/c.t");
    suite.write("t/c.t", format!("#!/bin/sh\n{PASS}"));
    suite.prove("--state=failed,save").expect(1, &["Files=2,"]);
    assert_eq!(suite.list("--state=passed,all"), "t/a.t t/c.t t/b\"\\n:.t");
}

#[test]
fn parallel_output_does_not_interleave() {
    // Each prints its second line only after the other has printed its first.
    let suite = Suite::new(&[
        ("t/a.t", "echo ok - a; echo >pipe; echo ok - a; echo 1..2"),
        ("t/b.t", "echo ok - b; cat pipe >/dev/null; echo ok - b; echo 1..2"),
    ]);
    assert!(Command::new("mkfifo").arg("pipe").current_dir(&suite.0).status().unwrap().success());
    let blocks = ["t/a.t .. \nok - a\nok - a\n1..2\nok\n", "t/b.t .. \nok - b\nok - b\n1..2\nok\n"];
    suite.prove("-vj2").expect(0, &blocks);
}

#[test]
fn each_pir_test_starts_afresh() {
    let program = "\
.sub main :main
    .param pmc argv
    newclass $P0, 'Once'
    $P1 = new 'Env'
    $S0 = $P1['HARNESS_ACTIVE']
    $P1['HARNESS_ACTIVE'] = 'changed'
    $S1 = join ' ', argv
    $P2 = getstdin
    $S2 = $P2.'readall'()
    $P3 = new 'ResizablePMCArray'
    push $P3, $S0
    push $P3, $S1
    push $P3, $S2
    $S3 = sprintf \"1..1\\nok - %s, %s, [%s]\", $P3
    say $S3
    $N0 = rand
    print '# rand '
    say $N0
.end
";
    let suite = Suite::new(&[]);
    suite.write("t/a.t", format!(".loadlib 'math_ops'\n{program}"));
    suite.write("t/b.t", suite.read("t/a.t"));
    let ran = suite.prove("-v :: x");
    ran.expect(0, &["ok - 1, t/a.t x, []\n", "ok - 1, t/b.t x, []\n"]);
    let drawn: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("# rand")).collect();
    assert_ne!(drawn[0], drawn[1]);
}

#[test]
fn a_pir_test_can_exit_and_can_be_timed_out() {
    let suite = Suite::new(&[]);
    suite.write("t/a.t", ".sub main\n  say 'ok'\n  spin: goto spin\n.end\n");
    suite.write("t/b.t", ".sub main\n  say '1..1'\n  say 'ok'\n  exit 3\n.end\n");
    suite
        .prove("--timeout 2")
        .expect(1, &["Timed out after 2 s", "Non-zero exit status: 3", "Files=2, Tests=2,"]);
}

#[test]
fn a_timeout_ends_a_flood_and_the_suite_goes_on() {
    let suite = Suite::new(&[("t/a.t", "yes ok"), ("t/b.t", PASS)]);
    suite.prove("--timeout 2").expect(1, &["Timed out after 2 s", "t/b.t .. ok", "Files=2,"]);
}

#[test]
fn ctrl_c_ends_stubborn_children_and_prints_the_summary() {
    crate::default_signals::restore();
    let script = "trap '' TERM; exec 3>held; (sleep 60; echo survived >&3) & echo ok; wait";
    let suite = Suite::new(&[("t/a.t", script), ("t/b.t", PASS)]);
    let holders = suite.watch_holders();
    let mut harness = suite.command("-v").stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(harness.stdout.take().unwrap());
    stdout.by_ref().lines().find(|line| line.as_ref().unwrap() == "ok").unwrap().unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", harness.id())]).status().unwrap();
    let stdout = std::io::read_to_string(stdout).unwrap();
    let ran =
        Ran { status: harness.wait().unwrap().code().unwrap(), stdout, stderr: String::new() };
    ran.expect(130, &["Interrupted", "1 file not run.", "Result: FAIL"]);
    assert_eq!(holders.join().unwrap(), "");
}

#[test]
fn junit_is_valid_whatever_tests_print() {
    let odd =
        r"printf '1..3\nnot ok 1 - <&\001\377\357\277\277>\n# got ]]>\nok 2 # SKIP no\nok 3\n'";
    let suite = Suite::new(&[("t/a.t", odd), ("t/b.t", &format!("{PASS}; echo oops >&2; exit 1"))]);
    suite.prove("--junit out/junit.xml").expect(1, &[]);
    let xml = suite.read("out/junit.xml");
    for fragment in [
        "name=\"1 - &lt;&amp;\u{fffd}\u{fffd}&gt;\" classname=\"t/a.t\"",
        "# got ]]&gt;\n</failure>",
        "<skipped message=\"no\"/>",
        "<error message=\"Non-zero exit status: 1\">",
        "<system-err>oops\n</system-err>",
        "tests=\"5\"",
    ] {
        assert!(xml.contains(fragment), "no {fragment:?} in:\n{xml}");
    }
}

#[test]
fn junit_drops_colours_and_stray_escapes_and_shows_tabs() {
    let odd = r"printf '1..1\nnot ok\n# \033[1;31mgot\033[0m \t\033P a\033] b\n# last\n'";
    let suite = Suite::new(&[("t/a.t", odd)]);
    suite.prove("--junit junit.xml").expect(1, &[]);
    assert!(suite.read("junit.xml").contains("# got ␉P a] b\n# last\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_is_replaced_at_the_end_and_one_failure_does_not_cost_the_others() {
    let suite = Suite::new(&[("t/a.t", "echo 1..1; cat out")]);
    suite.write("out", "ok\n");
    let ran = suite.prove("--junit /dev/full --coverage out --state=save");
    ran.expect(2, &["Result: PASS"]);
    assert!(suite.read("out").is_empty() && suite.read(".prove").contains("a.t"));
    assert_eq!(suite.prove("--junit t").expect(2, &[]).stdout, "");
}

#[test]
fn a_report_never_overwrites_a_test() {
    let suite = Suite::new(&[("t/a.t", PASS), ("t/b.t", PASS)]);
    for flag in ["--junit", "--coverage"] {
        suite.prove(&format!("{flag} t/a.t t/b.t")).expect(2, &[]);
        assert!(suite.read("t/a.t").contains(PASS));
    }
}
