//! Corella leaves alone a signal that was ignored when it started.

use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGTERM};
use nix::sys::signal::{SigHandler, signal};

/// Undoes what `nohup`, or a shell's `&`, has done to the tests, so that their children inherit
/// the default actions.
pub fn restore() {
    for ignored in [SIGHUP, SIGINT, SIGTERM] {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(ignored, SigHandler::SigDfl) }.unwrap();
    }
}
