use crate::printed;
use corella::{Engine, Error, Result};
use std::time::{Duration, Instant};

/// Programs that would not end for a long time. `fifo` is a named pipe that nobody else uses.
fn endless(fifo: &str) -> [String; 5] {
    [
        "spin:\ngoto spin".into(),
        "sleep 1000".into(),
        format!("$P0 = open '{fifo}', 'ra'\n$S0 = readline $P0"),
        format!("$P0 = open '{fifo}', 'ra'\n$S0 = repeat 'x', 1000000\nprint $P0, $S0"),
        "$I0 = spawnw 'sleep 5 >/dev/null 2>&1'".into(),
    ]
}

#[test]
fn a_deadline_ends_a_loop_or_a_wait_and_no_handler_sees_it() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
    for body in endless(fifo.to_str().unwrap()) {
        let engine = Engine::new();
        engine.set_deadline(Some(Instant::now() + Duration::from_millis(50)));
        let caught = format!("push_eh caught\n{body}\ncaught:");
        assert_eq!(printed(&engine, &caught), Err(Error::Interrupted), "{body}");
    }
    Ok(())
}

#[test]
fn the_engine_goes_on_after_an_interrupt() -> Result<()> {
    let engine = Engine::new();
    let interrupter = engine.interrupter();
    let other = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        interrupter.interrupt();
    });
    assert_eq!(printed(&engine, "sleep 1000"), Err(Error::Interrupted));
    other.join().unwrap();
    let body = "sleep 0.02\n$P0 = open 'echo on', 'rp'\n$S0 = readline $P0\nclose $P0\nprint $S0";
    assert_eq!(printed(&engine, body)?, "on\n");
    Ok(())
}
