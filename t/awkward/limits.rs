//! The limits of `docs/limits.md` that a running program meets.

use std::process::Command;

const HEAP_FULL: &str = "out of memory: the heap has reached its limit";
const TOO_DEEP: &str = "maximum recursion depth exceeded";
const UNLIMITED: &str = "$P1 = getinterp; $P1.'recursion_limit'(-1)";

/// The subs that the programs below may use.
const SUBS: &str = "
.sub descend\n.param int left\nunless left goto done\ndec left\ndescend(left)\ndone:\n.end
.namespace ['Mirror']
.sub get_string :vtable\n$P0 = new 'ResizablePMCArray'\npush $P0, self\n$S0 = join '', $P0\n.end
";

/// Runs statements that `; ` separates, where `run` in the shell line stands for the command.
/// Gives what they print, and then `done` or the message that they throw.
fn outcome_in(line: &str, statements: &str) -> String {
    let body = statements.replace("; ", "\n");
    let program = format!(
        ".sub main\npush_eh caught\n{body}\nprint 'done'\n.return ()\n\
         caught:\n.get_results ($P9)\npop_eh\nnull $P0\nprint $P9\n.end\n{SUBS}"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.pir"), program).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("run() {{ \"$0\" \"$@\" main.pir; }}; {line}")]);
    shell.arg(env!("CARGO_BIN_EXE_corella")).current_dir(&folder).env_remove("CORELLA_TORTURE");
    String::from_utf8(shell.output().unwrap().stdout).unwrap()
}

fn outcome(statements: &str) -> String {
    outcome_in("run", statements)
}

#[test]
fn calls_nest_as_deep_as_the_program_allows() {
    assert_eq!(outcome("descend(990)"), "done");
    assert_eq!(outcome("descend(1000)"), TOO_DEEP);
    assert_eq!(outcome(&format!("{UNLIMITED}; descend(200000)")), "done");
}

#[test]
fn native_recursion_stops_short_of_the_end_of_any_stack() {
    let statements = format!("{UNLIMITED}; $P0 = newclass 'Mirror'; $P0 = new $P0; $S0 = $P0");
    assert_eq!(outcome(&statements), TOO_DEEP);
    assert_eq!(outcome_in("ulimit -s 1024; run", &statements), TOO_DEEP);
}

#[test]
fn sizes_past_a_limit_are_refused() {
    for (statements, message) in [
        ("$S0 = repeat 'ab', 1073741824", "string too long"),
        ("$P0 = new 'ResizableIntegerArray'; $P0 = 2147483648", "array too large"),
        ("$P0 = new 'BigInt'; $P0 = 2; $P0.'pow'(2000000000)", "more than 1073741824 bits"),
        ("$P0 = new 'BigNum'; $P0 = '1e1000001'", "exponent beyond 1000000"),
        ("$P0 = split '', '1'; $S0 = sprintf '%.100001f', $P0", "above the limit of 100000"),
        ("$P0 = new 'CallContext'; $P0[2000000] = 1", "index out of bounds"),
        ("$S0 = repeat '[', 1001; $P0 = new 'JSONCodec'; $P0.'decode'($S0)", "levels deep"),
    ] {
        let printed = outcome(statements);
        assert!(printed.contains(message), "{statements}: {printed}");
    }
}

#[test]
fn every_way_to_hoard_meets_the_heap_limit() {
    let shared_many_times = "$P0 = box 1; more:; $P1 = new 'FixedPMCArray', 2; $P1[0] = $P0; \
        $P1[1] = $P0; $P0 = $P1; inc $I1; if $I1 < 60 goto more; $P1 = new 'JSONCodec'";
    for (setup, step) in [
        ("$P0 = new 'ResizableIntegerArray'", "push $P0, 1"),
        ("$P0 = new 'Hash'", "$S0 = $I0; $P0[$S0] = 1"),
        ("$P0 = new 'CallContext'", "push $P0, 1"),
        ("$P0 = new 'StringBuilder'; $S0 = repeat 'x', 100", "push $P0, $S0"),
        ("noop", "$P1 = new 'Exception'; $P1['payload'] = $P0; $P0 = $P1"),
        ("$P0 = new 'ResizablePMCArray'", "$P1 = subclass 'Hash'; $P1 = new $P1; push $P0, $P1"),
        (UNLIMITED, "descend(-1)"),
        (shared_many_times, "$P1.'encode'($P0)"),
    ] {
        let statements = format!("{setup}; again:; {step}; inc $I0; goto again");
        let printed = outcome_in("run --max-heap 4M", &statements);
        let refusals = [HEAP_FULL, "string too long", "array too large"];
        assert!(refusals.iter().any(|refusal| printed.ends_with(refusal)), "{step}: {printed}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_process_stays_within_twice_the_heap_limit() {
    const LIMIT: usize = 16;
    let peak_megabytes = |statements: &str| {
        let statements = format!(
            "push_eh full; {statements}; full:; pop_eh; sweepoff; \
             $P0 = new 'FileHandle'; $S0 = $P0.'readall'('/proc/self/status'); print $S0"
        );
        let printed = outcome_in(&format!("run --max-heap {LIMIT}M"), &statements);
        let line = printed.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes = line.unwrap_or_else(|| panic!("{statements}: {printed}"));
        kilobytes.trim_end_matches("kB").trim().parse::<usize>().unwrap() / 1024
    };
    // A debug build's own code takes most of the 20 MB that the bound allows for such things.
    let most = peak_megabytes("again:; inc $I0; if $I0 < 100000 goto again") + 2 * LIMIT + 10;
    let array = "$P0 = new 'ResizablePMCArray'";
    let compile = "$S0 = repeat \"$I0 = f($I1, 2)\\n\", 100; $S0 = \".sub f :anon\\n.return ()\\n\" . $S0; \
        $S0 .= \".end\"; $P1 = compreg 'PIR'; $P1 = $P1($S0); $P2 = $P1[0]; $P2(); push $P0, $P1";
    for (setup, step) in [
        (array, "push $P0, $I0"),
        (array, "$S0 = repeat 'x', 8200; push $P0, $S0"),
        (array, "$P1 = new 'Hash'; $P1['a'] = 1; push $P0, $P1"),
        (array, "$P1 = subclass 'Hash'; $P1 = new $P1; push $P0, $P1"),
        (array, compile),
        ("$P0 = new 'Hash'", "$P0[$I0] = 1"),
        ("$P0 = new 'Hash'", "$P1 = clone $P0; $P0[$I0] = $P1; null $P1"),
        ("$P0 = new 'BigInt'; $P0 = 3", "$P0 = $P0.'pow'(90000000)"),
        ("$S0 = repeat 'x', 4000000", "$P0 = split '', $S0"),
        ("$P0 = new 'FileHandle'", "$S0 = $P0.'readall'('/dev/zero')"),
        (UNLIMITED, "descend(-1)"),
    ] {
        let peak = peak_megabytes(&format!("{setup}; again:; {step}; inc $I0; goto again"));
        assert!(peak <= most, "{step}: {peak} MB");
    }
}

#[test]
fn the_digits_of_big_numbers_count_towards_the_heap_limit() {
    for class in ["BigInt", "BigNum"] {
        let statements = format!(
            "$P1 = new 'BigInt'; $P1 = 3; $P1 = $P1.'pow'(20000); $P2 = new '{class}'; \
             assign $P2, $P1; $P0 = new 'ResizablePMCArray'; \
             again:; $P1 = clone $P2; push $P0, $P1; inc $I0; if $I0 < 10000 goto again"
        );
        assert_eq!(outcome_in("run --max-heap 4M", &statements), HEAP_FULL, "{class}");
    }
}

#[test]
fn garbage_does_not_count_towards_the_heap_limit() {
    let statements = "again:; $S0 = repeat 'x', 9000000; $P0 = box 1; null $S0; \
                      inc $I0; if $I0 < 20 goto again";
    assert_eq!(outcome_in("run --max-heap 24M", statements), "done");
}

#[cfg(target_os = "linux")]
#[test]
fn output_survives_the_end_of_memory() {
    let statements = "print 'kept'; $S0 = repeat 'x', 1000; \
        again:; $P1 = new 'Exception'; $P1['payload'] = $P0; $P0 = $P1; \
        $S1 = repeat $S0, 2; $P1 = $S1; goto again";
    assert_eq!(outcome_in("ulimit -v 300000; run --no-jit; echo \" $?\"", statements), "kept 1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_hash_that_the_system_refuses_is_an_exception() {
    // With ints for keys and one value for all, nothing but the table grows.
    let statements = "$P0 = new 'Hash'; $P0.'set_key_type'(0); $P1 = box 1; \
        again:; $P0[$I0] = $P1; inc $I0; goto again";
    assert_eq!(outcome_in("ulimit -v 200000; run --no-jit", statements), "hash too large");
}

#[cfg(target_os = "linux")]
#[test]
fn output_survives_the_refusal_of_any_buffer() {
    for hoard in [
        "$P0 = new 'CallContext'; again:; $I0 += 1000000; $P0[$I0] = 1",
        "$P0 = new 'BigInt'; $P0 = 2; $P0 = $P0.'pow'(10000000); $P1 = new 'ResizablePMCArray'; \
         again:; $P2 = clone $P0; push $P1, $P2",
    ] {
        let statements = format!("print 'kept'; {hoard}; goto again");
        let printed = outcome_in("ulimit -v 300000; run --no-jit; echo \" $?\"", &statements);
        assert_eq!(printed, "kept 1\n", "{hoard}");
    }
}
