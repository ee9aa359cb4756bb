//! What reaches the standard streams and files of a whole run, and in which order.

use std::process::Command;

/// Runs a shell line in which `run` stands for a program with this body, and `corella` for the
/// command. Gives what it printed.
fn shell(line: &str, body: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("main.pir"), format!(".sub main\n{body}\n.end\n"))
        .unwrap();
    let script = format!("corella() {{ \"$0\" \"$@\"; }}; run() {{ corella main.pir; }}; {line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_corella")]).current_dir(&directory);
    String::from_utf8(shell.output().unwrap().stdout).unwrap()
}

#[test]
fn output_errors_and_commands_keep_their_order() {
    let body = "print 1\nprinterr 2\nprint 3\n$I0 = spawnw 'printf 4'\nprint 5\n\
                $P0 = open 'cat', 'wp'\nprint $P0, 6\nclose $P0\nprint 7\n\
                $P0 = fdopen 1, 'w'\nprint $P0, 8\nclose $P0\nprint 9";
    assert_eq!(shell("run 2>&1", body), "123456789");
}

#[test]
fn every_ending_flushes_every_handle() {
    for ending in ["noop", "end", "exit 3", "die 'stop'"] {
        let body = format!("$P0 = open 'data', 'w'\nprint $P0, 'file'\nprint 'out '\n{ending}");
        assert_eq!(shell("run; cat data", &body), "out file", "{ending}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_whatever_handler_there_is() {
    let body =
        "$P0 = open 'data', 'w'\nprint $P0, 'kept'\npush_eh again\nagain:\nsay 'y'\ngoto again";
    assert_eq!(shell("run 2>errors | head -1; cat errors data", body), "y\nkept");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_exception_or_else_a_failed_run() {
    let caught = "$P0 = open '/dev/full', 'w'\npush_eh full\nprint $P0, 'x'\nclose $P0\n.return ()\n\
                  full:\n.get_results ($P1)\nprint $P1";
    assert_eq!(shell("run", caught), "Write error: No space left on device: '/dev/full'");
    for (line, body) in [
        ("run 2>&1 >/dev/full", "print 'x'"),
        ("run 2>&1", "$P0 = open '/dev/full', 'w'\nprint $P0, 'x'"),
    ] {
        let printed = shell(&format!("{line} || echo failed"), body);
        assert!(printed.contains("No space left") && printed.ends_with("failed\n"), "{printed}");
    }
}

/// It passes as a test, and leaves a freeze image.
const PASSES: &str = "say '1..1'\nsay 'ok'\n$P0 = new 'Hash'\n$S0 = freeze $P0\n\
                      $P1 = open 'image', 'wb'\nprint $P1, $S0";

/// Each command that prints, with its status when it cannot.
const PRINTERS: [(&str, i32); 16] = [
    ("main.pir", 1),
    ("-E main.pir", 1),
    ("-o - main.pir", 1),
    ("dis main.pir", 1),
    ("graph main.pir main", 1),
    ("layout Integer", 1),
    ("reference ops", 1),
    ("image image", 1),
    ("image --json image", 1),
    ("prove main.pir", 2),
    ("prove -D main.pir", 2),
    ("--help", 1),
    ("-V", 1),
    ("check --help", 1),
    ("image --help", 1),
    ("prove --help", 1),
];

#[cfg(target_os = "linux")]
#[test]
fn every_command_reports_a_full_standard_output() {
    for (words, status) in PRINTERS {
        let printed = shell(&format!("run >log; corella {words} 2>&1 >/dev/full; echo $?"), PASSES);
        assert_eq!(printed, format!("Write error: No space left on device\n{status}\n"), "{words}");
    }
    let line = "for c in check image 'prove --rc'; do corella $c none 2>/dev/full; echo $?; done";
    assert_eq!(shell(line, ""), "1\n1\n2\n");
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    for (words, _) in PRINTERS {
        let closed = "mkfifo pipe; true <pipe & exec 3>pipe; wait";
        let line = format!("run >log; {closed}; corella {words} 2>&1 >&3; echo $?");
        assert_eq!(shell(&line, PASSES), "141\n", "{words}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_an_error_that_leaves_the_old_one() {
    let saves = "$P0 = getinterp\n$P0 = $P0['packfile']\n$P0.'write_to_file'('old')";
    for (words, body, status) in [
        ("-o old", "", 1),
        ("-E -o old", "", 1),
        ("--coverage old", "noop", 1),
        ("", saves, 1),
        ("prove --junit old", "say '1..0'", 2),
        ("prove --state=save --statefile old", "say '1..0'", 2),
    ] {
        let limited = format!("(ulimit -f 0; corella {words} main.pir 2>&1; echo $?)");
        let printed = shell(&format!("echo 'a: 1' >old; {limited}; cat old; ls -A"), body);
        assert!(printed.contains("old': File too large\n"), "{words}: {printed}");
        assert!(printed.ends_with(&format!("{status}\na: 1\nmain.pir\nold\n")), "{printed}");
    }
}

#[test]
fn a_failed_flush_is_reported_whatever_became_of_the_handle() {
    let collected = "null $P0\nsweep 1\n$P1 = open 'main.pir', 'r'\nsweep 1";
    for ending in ["noop", "close $P0", "exit 0", "exit 256", collected] {
        let body = format!("$P0 = open 'data', 'w'\nprint $P0, 'x'\n{ending}");
        let printed = shell("ulimit -f 0; run 2>&1; echo $?", &body);
        assert!(
            printed.starts_with("Write error: File too large: 'data'\n"),
            "{ending}: {printed}"
        );
        assert!(printed.ends_with("\n1\n"), "{ending}: {printed}");
    }
    let body = "$P0 = open 'data', 'w'\nprint $P0, 'x'\nagain:\nsay 'y'\ngoto again";
    let line = "ulimit -f 0; exec 3>&1; run 2>&3 | true";
    assert_eq!(shell(line, body), "Write error: File too large: 'data'\n");
}

#[test]
fn a_saved_file_goes_where_its_path_leads() {
    assert_eq!(shell("ln -s new link; corella -o link main.pir; corella new", "say 1"), "1\n");
    for path in ["/dev/stdout", "/dev/fd/1", "link"] {
        let run = format!("corella --coverage {path} main.pir >>log");
        let line = format!("ln -s /dev/stdout link; echo 0 >log; {run}; head -3 log");
        assert_eq!(shell(&line, "say 1"), "0\n1\nSF:main.pir\n", "{path}");
    }
    let line = "seq 1000 >old; ln old twin; corella -o old main.pir; corella twin; ls -A";
    assert_eq!(shell(line, "say 1"), "1\nmain.pir\nold\ntwin\n");
}

#[test]
fn a_closed_standard_output_is_an_error() {
    assert_eq!(shell("run 2>&1 >&-; echo $?", "say 1"), "Write error: Bad file descriptor\n1\n");
    assert_eq!(shell("run <&- >&- 2>&-; echo $?", "noop"), "0\n");
}

#[test]
fn non_blocking_pipes_wait() {
    use nix::fcntl::{FcntlArg::F_SETFL, OFlag, fcntl};
    use std::io::Write;
    let program = tempfile::NamedTempFile::new().unwrap();
    let copies = ".sub main\n$P0 = getstdin\n$S0 = $P0.'readall'()\nprint $S0\n.end\n";
    std::fs::write(&program, copies).unwrap();
    let text = "x".repeat(300_000);
    let prints = format!(".sub main\nprint '{text}'\n.end\n");
    for (file, given) in [(program.path(), &text), ("-".as_ref(), &prints)] {
        let ((input, mut feed), (drain, output)) =
            (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        fcntl(&input, F_SETFL(OFlag::O_NONBLOCK)).unwrap();
        fcntl(&output, F_SETFL(OFlag::O_NONBLOCK)).unwrap();
        let corella = env!("CARGO_BIN_EXE_corella");
        let mut child =
            Command::new(corella).arg(file).stdin(input).stdout(output).spawn().unwrap();
        // Each pause is for the program to find its pipe not ready.
        let pause = || std::thread::sleep(std::time::Duration::from_millis(200));
        pause();
        feed.write_all(given.as_bytes()).unwrap();
        drop(feed);
        pause();
        assert!(std::io::read_to_string(drain).unwrap() == text);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn err_gives_the_last_failure_of_the_program() {
    let later = "say 'later'\n$P1 = open 'main.pir'\nload_bytecode 'Test/More.pbc'";
    for (fails, reason) in [
        ("noop", 0),
        ("$P0 = open 'main.pir/x'", libc::ENOTDIR),
        ("$I0 = stat 'none', 0", libc::ENOENT),
        ("$P0 = new 'OS'\n$P0.'mkdir'('.')", libc::EEXIST),
        ("$P0 = new 'OS'\n$P0.'can_execute'('main.pir')", libc::EACCES),
        ("$P0 = fdopen 99, 'r'", libc::EBADF),
        ("$P0 = open 'true', 'rp'\nseek $P0, 1, 0", libc::ESPIPE),
        ("$P0 = split ' ', './none'\n$I0 = spawnw $P0", libc::ENOENT),
    ] {
        let body = format!("push_eh on\n{fails}\non:\npop_eh\n{later}\n$I0 = err\nprint $I0");
        assert_eq!(shell("run", &body), format!("later\n{reason}"), "{fails}");
    }
}

#[test]
fn a_file_in_another_encoding_is_named() {
    let printed =
        shell("printf 'caf\\351\\n' >menu; run 2>&1", "$P0 = open 'menu'\n$S0 = readline $P0");
    assert!(printed.contains("'menu' is not in utf8; set the handle's encoding"), "{printed}");
}

#[test]
fn a_command_pipe_has_the_errors_too_and_ends_with_its_last_line() {
    let body = "$P0 = open 'echo a; printf b >&2', 'rp'\n\
                again:\n$S0 = readline $P0\nprint $S0\nprint '|'\nif $P0 goto again";
    assert_eq!(shell("run", body), "a\n|b|");
}

#[test]
fn commands_start_as_from_c() {
    let body = "$P0 = split ' ', './script word'\n$I0 = spawnw $P0\nprint $I0";
    let script = "echo 'echo $1; exit 3' >script; chmod +x script";
    assert_eq!(shell(&format!("{script}; run"), body), "word\n768");
    let ignoring = "bash -c \"trap '' CHLD; exec $0 main.pir\"";
    assert_eq!(shell(&format!("{script}; {ignoring}"), body), "word\n768");
}

#[test]
fn a_command_can_use_a_descriptor_that_the_program_has_asked_for() {
    let body = "$P0 = open 'data', 'w'\n$S0 = $P0.'get_fd'()\n$S0 = concat 'echo hi >>/dev/fd/', $S0\n\
                $I0 = spawnw $S0";
    assert_eq!(shell("run; cat data", body), "hi\n");
}

#[test]
fn a_copy_keeps_the_permissions_of_the_file_that_it_fills() {
    let body = "$P0 = new 'File'\n$P0.'copy'('main.pir', 'old')\n$P0.'copy'('main.pir', 'new')";
    let line = "touch old; chmod 600 old; chmod 500 main.pir; run; ls -l old new | cut -c-10";
    assert_eq!(shell(line, body), "-r-x------\n-rw-------\n");
}

#[test]
fn the_loader_sees_what_the_program_has_written() {
    let body = "$P0 = open 'late.pir', 'w'\nprint $P0, \".sub f :load\\nsay 1\\n.end\"\n\
                load_bytecode 'late.pir'";
    assert_eq!(shell("run", body), "1\n");
}

#[test]
fn standard_input_is_read_by_character_and_by_line() {
    let body = "$S0 = read 2\nsay $S0\n$P0 = getstdin\n$S0 = $P0.'readline_interactive'()\nsay $S0\n\
                $S0 = $P0.'readall'()\nprint $S0";
    assert_eq!(shell("printf 'a\u{e9}bc\\r\\nrest' | run", body), "a\u{e9}\nbc\nrest");
}

#[test]
fn forgotten_handles_do_not_use_up_the_descriptors() {
    let body = "again:\n$P0 = open 'data', 'a'\nprint $P0, 'x'\ninc $I0\nif $I0 < 200 goto again";
    assert_eq!(shell("ulimit -n 20; run; cat data", body), "x".repeat(200));
}

#[test]
fn local_time_follows_a_zone_that_the_program_sets() {
    let body = "$P0 = new 'Env'\n$P0['TZ'] = 'JST-9'\n$S0 = localtime 0\nprint $S0";
    assert_eq!(shell("run", body), "Thu Jan  1 09:00:00 1970\n");
}

#[test]
fn the_report_of_a_mistyped_name_has_a_suggestion_that_the_message_lacks() {
    for (body, message, meant) in [
        ("$P0 = new 'Intger'", "Class 'Intger' not found", "Integer"),
        ("$P0 = subclass 'hash', 'Mine'", "Class 'hash' doesn't exist", "Hash"),
        (
            "$P0 = newclass ['Shape';'Circle']\n$P0 = new ['Shape';'Circel']",
            "Class '[ 'Shape' ; 'Circel' ]' not found",
            "Shape;Circle",
        ),
        (
            "$P0 = new 'ResizablePMCArray'\n$P0.'srot'()",
            "Method 'srot' not found for invocant of class 'ResizablePMCArray'",
            "sort",
        ),
    ] {
        let report = shell("run 2>&1 | head -1", body);
        assert_eq!(report, format!("{message} (did you mean '{meant}'?)\n"));
        let caught = format!("push_eh caught\n{body}\ncaught:\n.get_results ($P1)\nprint $P1");
        assert_eq!(shell("run", &caught), message);
    }
}

#[test]
fn a_suggestion_comes_from_the_failed_lookup_and_not_from_the_message() {
    let report = |body: &str| shell("run 2>&1 | head -1", body);
    assert_eq!(report("die \"Class 'Intger' not found\""), "Class 'Intger' not found\n");
    let caught = "push_eh caught\n$P0 = new 'Intger'\ncaught:\n.get_results ($P1)\npop_eh";
    let again = report(&format!("{caught}\nthrow $P1"));
    assert_eq!(again, "Class 'Intger' not found (did you mean 'Integer'?)\n");
    assert_eq!(report(&format!("{caught}\n$P1 = 'no goat'\nrethrow $P1")), "no goat\n");
}

#[test]
fn the_report_of_a_rethrown_exception_shows_both_places() {
    let body = "push_eh caught\ndie 'oops'\ncaught:\n.get_results ($P0)\nrethrow $P0";
    let expected = "oops\ncurrent instr.: 'main' pc 3 (main.pir:6)\n\n\
                    thrown from\ncurrent instr.: 'main' pc 1 (main.pir:3)\n";
    assert_eq!(shell("run 2>&1", body), expected);
}
