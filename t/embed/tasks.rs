use crate::{engine_with, message, printed};
use corella::{Capability, Engine, Error, Result};
use std::time::{Duration, Instant};

/// What a program prints whose main sub schedules this task, and waits for it.
fn printed_by_task(engine: &Engine, op: &str, task: &str) -> Result<String> {
    let main = format!(".const 'Sub' code = 'task'\n$P0 = new 'Task', code\n{op} $P0\nwait $P0");
    printed(engine, &format!("{main}\n.end\n.sub task\n{task}"))
}

#[test]
fn a_task_goes_on_in_later_calls() -> Result<()> {
    let engine = engine_with(
        ".sub start
             .const 'Sub' code = 'count'
             $P0 = new 'Task', code
             $P1 = box 0
             $P0.'data'($P1)
             schedule_local $P0
             .return ($P1)
         .end
         .sub count
             .param pmc turns
           again:
             inc turns
             $P0 = getinterp
             $P0 = $P0.'current_task'()
             set_global 'counter', $P0
             $P0 = receive
             goto again
         .end
         .sub step
             .param pmc turns
             pass
             $P0 = get_global 'counter'
             $I0 = turns
             $P0.'send'(1)
             .return ($I0)
         .end",
    );
    let turns: corella::Value = engine.call(&engine.global("start")?, ())?;
    let step = engine.global("step")?;
    for expected in 1..=3 {
        assert_eq!(engine.call::<i64>(&step, &turns)?, expected);
    }
    Ok(())
}

#[test]
fn a_thread_uses_the_hosts_output_and_functions() -> Result<()> {
    let engine = Engine::new();
    engine.define_function("shout", |_, text: String| Ok(text.to_uppercase()))?;
    for _ in 0..2 {
        assert_eq!(printed_by_task(&engine, "schedule", "$S0 = shout('hi')\nsay $S0")?, "HI\n");
    }
    Ok(())
}

#[test]
fn a_deadline_ends_a_program_whatever_its_tasks_do() -> Result<()> {
    let engine = Engine::new();
    for op in ["schedule_local", "schedule"] {
        for task in ["spin:\ngoto spin", "sleep 1000"] {
            engine.set_deadline(Some(Instant::now() + Duration::from_millis(50)));
            assert_eq!(printed_by_task(&engine, op, task), Err(Error::Interrupted), "{op}: {task}");
            engine.set_deadline(None);
            assert_eq!(printed_by_task(&engine, op, "say 'again'")?, "again\n");
        }
    }
    Ok(())
}

#[test]
fn no_thread_has_what_the_host_denies() -> Result<()> {
    let engine = Engine::new();
    engine.redirect_errors(std::io::sink())?;
    let socket = "$P0 = new 'Socket'\n$P0.'socket'(2, 1, 6)";
    printed_by_task(&engine, "schedule", socket)?;
    engine.deny(Capability::Sockets);
    for task in [socket, "$P0 = new 'Socket'\n$P0.'sockaddr'('127.0.0.1', 1)"] {
        for op in ["schedule_local", "schedule"] {
            let refusal = message(printed_by_task(&engine, op, task));
            assert!(refusal.contains("does not allow sockets"), "{op}: {refusal}");
        }
    }
    Ok(())
}
