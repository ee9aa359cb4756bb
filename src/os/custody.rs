//! Seeing to it that no process of a test outlives the harness, however that ends.
//!
//! On Linux the harness adopts the orphans of its tests, so it can end those too. For the case that
//! it is killed itself, a watchdog process knows which tests are running.

use super::job::{self, Family};
use super::wait::doze;
use nix::unistd::{self, ForkResult, Pid};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::time::{Duration, Instant};

/// How long a process has to clean up between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(1);

pub struct Custody {
    /// Takes a test's id when it starts and again when it has ended.
    to_watchdog: Option<PipeWriter>,
    watchdog: u32,
    /// The children that are no test's. A shell can leave some to a command, as for `> >(tee log)`.
    bystanders: Vec<u32>,
}

impl Custody {
    /// Only for the `corella` command, which has one thread.
    pub fn take() -> io::Result<Custody> {
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_child_subreaper(true);
        let (reader, writer) = io::pipe()?;
        // SAFETY: with one thread, the copy may do whatever this process may.
        let ForkResult::Parent { child } = (unsafe { unistd::fork() })? else {
            drop(writer);
            watch(reader);
            // SAFETY: the call has no conditions.
            unsafe { libc::_exit(0) }
        };
        // A signal to the harness's whole group must not reach it.
        let _ = unistd::setpgid(child, child);
        let bystanders = job::children_of(std::process::id());
        Ok(Custody { to_watchdog: Some(writer), watchdog: child.as_raw() as u32, bystanders })
    }

    /// Call when a test has started, and again when it has been reaped.
    pub fn note(&self, test: u32) {
        if let Some(mut pipe) = self.to_watchdog.as_ref() {
            let _ = pipe.write_all(&test.to_ne_bytes());
        }
    }

    fn leftovers(&self) -> Vec<Family> {
        while let Ok(Some(_)) = job::reap_any() {}
        let children = job::children_of(std::process::id()).into_iter();
        let adopted = children.filter(|child| !self.bystanders.contains(child));
        adopted.map(|child| Family::of(child, false)).collect()
    }
}

/// Ends what the tests have left running. That waits until now, since one test may start a server
/// for the next.
impl Drop for Custody {
    fn drop(&mut self) {
        self.leftovers().iter().for_each(Family::terminate);
        let started = Instant::now();
        // One that is not ours to kill, such as a setuid program, is given up.
        while let left @ [_, ..] = &self.leftovers()[..]
            && started.elapsed() < 2 * GRACE
        {
            if started.elapsed() >= GRACE {
                left.iter().for_each(Family::kill);
            }
            doze(Duration::from_millis(2));
        }
        self.to_watchdog = None;
        let _ = job::wait(self.watchdog);
    }
}

/// Waits for the harness to end, and kills the tests that were running then.
fn watch(mut from_harness: PipeReader) {
    let _ = unistd::setpgid(Pid::this(), Pid::this());
    // Whoever reads the harness's output must see its end.
    if let Ok(null) = File::open("/dev/null") {
        let _ = [unistd::dup2_stdin(&null), unistd::dup2_stdout(&null), unistd::dup2_stderr(&null)];
    }
    let (mut running, mut id) = (HashSet::new(), [0; size_of::<u32>()]);
    while from_harness.read_exact(&mut id).is_ok() {
        if !running.remove(&id) {
            running.insert(id);
        }
    }
    for id in running {
        Family::of(u32::from_ne_bytes(id), false).kill();
    }
}
