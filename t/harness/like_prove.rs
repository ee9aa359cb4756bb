//! What the command takes from Perl's prove: its options, variables, rules and ways with Perl.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use crate::suite::{FAIL, PASS, Ran, Suite};

#[test]
fn options_may_be_abbreviated_and_plugins_are_named() {
    let suite = Suite::new(&[("t/a.t", "echo 1..2; echo 'ok   - a'; echo 'not ok b #todo c'")]);
    suite
        .prove("--verb --norm --sh --tim --j=0 --no-colour --no-count --source Perl")
        .expect(0, &["\nok 1 - a\nnot ok 2 b # TODO c\n", " ms\n"]);
    suite.prove("-?").expect(0, &["Usage: corella prove"]);
    for option in
        ["-PPretty", "-MPretty", "--formatter Pretty", "--harness Pretty", "--source Pretty"]
    {
        assert!(
            suite.prove(option).expect(2, &[]).stderr.contains("Pretty: plug-ins written in Perl")
        );
    }
    suite.write("a.TAP", "1..1\nnot ok # SKIP\n");
    suite.write("a.txt", "1..1\nok\n");
    suite.prove("a.TAP").expect(1, &["Tests: 1 Failed: 1"]);
    suite
        .prove("--tapversion 14 --source File --file-option extensions=.txt a.TAP a.txt")
        .expect(0, &[]);
}

#[test]
fn variables_stand_for_options() {
    let suite =
        Suite::new(&[("t/a.t", "echo 1..1; echo ok - $HARNESS_VERSION $TAP_VERSION; exit 3")]);
    let with =
        |variables: &[(&str, &str)], args| Ran::of(suite.command(args).envs(variables.to_vec()));
    with(&[("HARNESS_VERBOSE", "yes"), ("HARNESS_IGNORE_EXIT", "1")], "")
        .expect(0, &["ok - 3.44 13"]);
    assert!(!with(&[("HARNESS_VERBOSE", "1")], "-q").stdout.contains("3.44"));
    with(&[("HARNESS_IGNORE_EXIT", "0"), ("HARNESS_TIMER", "1")], "").expect(1, &["] t/a.t"]);
    with(&[("HARNESS_OPTIONS", "j2:c"), ("HARNESS_SUMMARY_COLOR_FAIL", "bold on_blue")], "")
        .expect(1, &["\x1b[1;44mResult: FAIL"]);
    assert!(with(&[("HARNESS_OPTIONS", "x")], "").expect(2, &[]).stderr.contains("item: x"));
}

#[test]
fn a_perl_test_gets_the_users_perl_and_its_switches() {
    let suite = Suite::new(&[("bin/perl", "echo 1..1; echo \"ok - $* [$PERL5LIB]\"")]);
    let root = suite.0.path().canonicalize().unwrap();
    fs::set_permissions(root.join("bin/perl"), PermissionsExt::from_mode(0o755)).unwrap();
    suite.write("t/a.t", "#!./perl -w # -*- perl -*-\n");
    suite.write("t/b.t", "# no line for the system\n=pod\n\n.sub\n\n=cut\nuse strict;\n");
    suite.write("t/c.t", "#!/no/such/perl5.8 -wT -It/lib\n");
    suite.write("t/d.t", "\u{feff}\n=pod\nuse\n=cut\n  .sub main\nsay \"1..1\\nok - PIR\"\n.end\n");
    suite.write("t/e.t", "#!/usr/bin/env -S sh -c \"echo 1..1; echo ok - $PERL5LIB\"\n");
    let mut command = suite.command("-v -I other -lW");
    command.env("HARNESS_PERL", "bin/perl").env("PERL5LIB", "/old").env("PERL5OPT", "-Mx");
    let ran = Ran::of(command.env("HARNESS_PERL_SWITCHES", "-C"));
    let stdout = ran.expect(0, &[]).stdout.replace(root.to_str().unwrap(), "");
    for line in [
        "ok - -W -C t/a.t [/lib:/other:/old]",
        "ok - -W -C t/b.t [",
        "ok - -T -W -C -I /lib -I /other -I /old -Mx t/c.t [",
        "ok - PIR",
        "ok - /lib:/other:/old",
    ] {
        assert!(stdout.contains(line), "no {line:?} in:\n{stdout}");
    }
}

#[test]
fn library_folders_outlast_a_change_of_folder() {
    let suite = Suite::new(&[]);
    let program =
        ".loadlib 'os'\n.sub main\n$P0 = new 'OS'\n$P0.'chdir'('t')\nload_bytecode 'x.pir'\n.end\n";
    suite.write("t/a.t", program);
    for folder in ["lib", "a:b"] {
        suite.write(format!("{folder}/x.pir"), ".sub x :load\nsay \"1..1\\nok\"\n.end\n");
    }
    suite.prove("-l").expect(0, &[]);
    suite.prove("-I a:b").expect(0, &[]);
}

#[test]
fn rules_keep_tests_apart_and_in_order() {
    let alone =
        format!("mkdir lock && sleep 0.05 && rmdir lock && echo $0 >>order && {{ {PASS}; }}");
    let suite = Suite::new(&["t/a.t", "t/b.t", "t/c.t", "t/z.t"].map(|name| (name, &*alone)));
    suite.write("t/testrules.yml", "---\nseq:\n  - par: t/z.t\n  - seq:\n      - t/{c,b}.t\n");
    suite.prove("-j4").expect(0, &[]);
    suite.prove("-j4 --rules seq=t/?.t --rules par=**").expect(0, &[]);
    assert_eq!(suite.read("order").replace(['t', '/', '.', '\n'], ""), "zbcaabcz");
    suite.write("testrules.yml", "---\nall: t/a.t\n");
    assert!(suite.prove("").expect(2, &[]).stderr.contains("testrules.yml line 2: expected"));
}

#[test]
fn an_archive_holds_each_tests_tap() {
    let suite = Suite::new(&[("t/a.t", PASS), ("t/b.t", FAIL)]);
    suite.prove("-a out/all.tar.gz t/a.t t/../t/b.t").expect(1, &[]);
    let file = File::open(suite.0.path().join("out/all.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(file)).unpack(suite.0.path().join("x")).unwrap();
    assert_eq!(suite.read("x/t/a.t") + &suite.read("x/t/__/t/b.t"), "1..1\nok\n1..1\nnot ok\n");
    assert!(suite.read("x/meta.yml").contains("file_order:\n  - \"t/a.t\"\n"));
    Ran::of(suite.command("").env("PERL_TEST_HARNESS_DUMP_TAP", "dump")).expect(1, &[]);
    assert_eq!(suite.read("dump/t/b.t"), "1..1\nnot ok\n");
    for mistake in ["-a t/a.t t/b.t", "-a ."] {
        suite.prove(mistake).expect(2, &[]);
        assert!(suite.read("t/a.t").contains(PASS));
    }
}

#[test]
fn with_no_saved_state_every_test_runs() {
    let suite = Suite::new(&[("t/a.t", PASS), ("t/b.t", FAIL)]);
    assert!(
        suite
            .prove("--state=failed,save")
            .expect(1, &["Files=2"])
            .stderr
            .contains("No saved state")
    );
    assert_eq!(suite.list("--state=adrian"), "t/b.t t/a.t");
}

#[test]
fn names_and_comments_need_not_be_utf8() {
    let suite = Suite::new(&[]);
    suite.write(OsStr::from_bytes(b"t/caf\xe9\t.t"), format!("#!/bin/sh\n{FAIL}\n"));
    suite.write(".proverc", b"# \xe9t\xe9\r--state=save\r");
    suite.write("names", b"t/caf\xe9\t.t\n");
    suite.shell("\"$CORELLA\" prove - <names").expect(1, &["Tests: 1 Failed: 1"]);
    let again = suite.prove("--state=failed");
    assert_eq!(again.expect(1, &["Tests: 1 Failed: 1"]).stderr, "");
}
