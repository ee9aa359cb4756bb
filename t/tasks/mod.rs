//! What only a whole process shows of tasks: its status, its output and its threads.

use crate::Folder;

/// A program whose main sub first schedules `task` with `op`.
fn program(op: &str, main: &str, task: &str) -> Folder {
    let start = format!(".const 'Sub' code = 'task'\n$P9 = new 'Task', code\n{op} $P9");
    let text = format!(".sub main :main\n{start}\n{main}\n.end\n.sub task\n{task}\n.end\n");
    Folder::with(&[("a.pir", &text)])
}

const OPS: [&str; 2] = ["schedule_local", "schedule"];

#[test]
fn a_program_lasts_as_long_as_a_task_can_go_on() {
    for op in OPS {
        let task = "sleep 0.01\nprint 'late'\n$P0 = receive\nsay 'never'";
        assert_eq!(program(op, "", task).output("a.pir"), "late", "{op}");
    }
}

#[test]
fn exit_in_a_task_ends_the_program() {
    for op in OPS {
        for main in ["wait $P9\nsay 'never'", "spin:\ngoto spin", "sleep 1000", ""] {
            let outcome = program(op, main, "print 'bye'\nexit 3").run("a.pir");
            assert_eq!((outcome.status, &*outcome.out), (Some(3), "bye"), "{op}: {main}");
        }
    }
}

#[test]
fn exit_in_the_main_task_stops_the_others() {
    for op in OPS {
        let main =
            "$P0 = getinterp\n$P0 = $P0.'current_task'()\n$P9.'send'($P0)\n$P0 = receive\nexit 0";
        let task = "$P0 = receive\nprint 'kept'\n$P0.'send'(1)\nspin:\ngoto spin";
        assert_eq!(program(op, main, task).output("a.pir"), "kept", "{op}");
    }
}

#[test]
fn a_failure_sets_the_status_unless_a_wait_has_seen_it() {
    for op in OPS {
        let errors = program(op, "", "die 'broken'").error("a.pir");
        assert!(
            errors.starts_with("Uncaught in a task: broken\ncurrent instr.: 'task'"),
            "{errors}"
        );
        assert!(errors.contains("A task has failed, and nothing waited for it"), "{errors}");

        let main = "push_eh caught\nwait $P9\ncaught:\n.get_results ($P0)\nsay $P0";
        let outcome = program(op, main, "die 'broken'").run("a.pir");
        assert_eq!((outcome.status, &*outcome.out), (Some(0), "broken\n"), "{op}");
    }
}

#[test]
fn the_lines_of_different_threads_stay_whole() {
    let lines = |letter| {
        let line = format!("print '{letter}'\npass\nprint '{letter}'\nsleep 0\nsay '{letter}'");
        format!("$I0 = 200\nagain:\n{line}\ndec $I0\nif $I0 goto again")
    };
    let more = "$P8 = clone $P9\nschedule $P8\n$P8 = clone $P9\nschedule $P8\n";
    let folder = program("schedule", &(more.to_owned() + &lines('m')), &lines('t'));
    let output = folder.output("--numthreads 2 a.pir");
    let count = |whole| output.lines().filter(|&line| line == whole).count();
    assert_eq!((count("mmm"), count("ttt"), output.lines().count()), (200, 600, 800));
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_threads_that_are_needed_start() {
    let threads =
        "$P0 = new 'OS'\n$P0 = $P0.'readdir'('/proc/self/task')\n$I0 = $P0\n$I0 -= 2\nsay $I0";
    let alone = Folder::with(&[("a.pir", &crate::main_sub(&format!("pass\nsleep 0\n{threads}")))]);
    assert_eq!(alone.output("a.pir"), "1\n");

    let more = "$P8 = clone $P9\nschedule $P8\n".repeat(5);
    let folder = program("schedule", &(more + threads), "$P0 = receive");
    let count = |line| folder.output(line).trim().parse::<usize>().unwrap();
    // Each worker may also have started its clock.
    assert!((4..=7).contains(&count("--numthreads 3 a.pir")));
    assert_eq!(count("--numthreads 0 a.pir"), 2);
}
