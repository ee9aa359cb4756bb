//! Dying of SIGINT, SIGTERM or SIGHUP with no output lost. Only for a process that Corella owns.
//!
//! The handler interrupts the program and starts a timer. Usually the program unwinds, and the
//! command calls [`finish`]. If it is inside one long op instead, the timer's handler writes out
//! the buffers itself.

use super::outbox::Outboxes;
use super::signal::{handle, is_ignored};
use nix::errno::Errno;
use nix::sys::signal::Signal::{SIGALRM, SIGHUP, SIGINT, SIGTERM};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use pmc::Interrupter;
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

/// How long the program has to unwind, and then how often the buffers are tried.
const TICK: Duration = Duration::from_millis(100);
/// From this tick on, a buffer that is still in use is given up for the sake of the others.
const LAST_TICK_TO_WAIT: u32 = 20;
/// The process dies at this tick, whatever is left.
const LAST_TICK: u32 = 50;
/// How long a reader that takes nothing is waited for.
const PATIENCE: Duration = Duration::from_secs(1);

/// The program, and the thread that it runs on.
static PROGRAM: OnceLock<(Interrupter, usize)> = OnceLock::new();
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static TICKS: AtomicU32 = AtomicU32::new(0);
static IS_FINISHING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Set on the program's thread.
    static OUTBOXES: Cell<Option<&'static Outboxes>> = const { Cell::new(None) };
}

/// Starts catching the signals, but for those that are ignored. Call it on the program's thread.
pub fn catch(interrupter: Interrupter, outboxes: &'static Outboxes) {
    OUTBOXES.set(Some(outboxes));
    // SAFETY: the call has no conditions.
    PROGRAM.get_or_init(|| (interrupter, unsafe { libc::pthread_self() } as usize));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if !is_ignored(signal) {
            wake_on(signal);
        }
    }
}

pub fn is_requested() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Writes out the buffers, runs `last_act`, and dies of the signal.
pub fn finish(last_act: impl FnOnce()) -> ! {
    IS_FINISHING.store(true, SeqCst);
    if let Some(outboxes) = OUTBOXES.get() {
        outboxes.salvage(PATIENCE);
    }
    last_act();
    die()
}

/// A blocked call is not restarted, and a tick can come while an earlier one is being handled.
fn wake_on(signal: Signal) {
    let action =
        SigAction::new(SigHandler::Handler(on_signal), SaFlags::SA_NODEFER, SigSet::empty());
    // SAFETY: the handler takes no lock and allocates nothing, and it restores `errno`.
    let _ = unsafe { sigaction(signal, &action) };
}

extern "C" fn on_signal(signal: c_int) {
    let Some((interrupter, thread)) = PROGRAM.get() else { return };
    let errno = Errno::last_raw();
    match OUTBOXES.get() {
        // SAFETY: the program's thread lasts as long as the process.
        None => _ = unsafe { libc::pthread_kill(*thread as libc::pthread_t, signal) },
        Some(outboxes) if signal == libc::SIGALRM => on_tick(outboxes),
        // `timeout` sends its signal twice, so a second one cannot mean "at once".
        Some(_) if RECEIVED.compare_exchange(0, signal, SeqCst, SeqCst).is_err() => {}
        Some(_) => {
            interrupter.interrupt();
            wake_on(SIGALRM);
            super::signal::set_timer(libc::ITIMER_REAL, TICK);
        }
    }
    Errno::set_raw(errno);
}

fn on_tick(outboxes: &Outboxes) {
    let tick = TICKS.fetch_add(1, SeqCst) + 1;
    if tick >= LAST_TICK {
        die();
    }
    if !IS_FINISHING.load(SeqCst) && (outboxes.are_idle() || tick >= LAST_TICK_TO_WAIT) {
        finish(|| ());
    }
}

fn die() -> ! {
    let number = RECEIVED.load(SeqCst);
    if let Ok(signal) = Signal::try_from(number) {
        handle(signal, SigHandler::SigDfl);
        let _ = raise(signal);
    }
    // SAFETY: the call has no conditions. It is reached by a container's first process, which no
    // signal of its own can end.
    unsafe { libc::_exit(128 + number) }
}
