//! Stopping a program: from another thread, or at a deadline.

use crate::handles::{CorellaVm, engine};
use crate::outputs::give;
use crate::pointers::required;
use crate::status::*;
use corella::Interrupter;
use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

/// Stops one VM's calls. It is no handle: any thread may use it, even after the VM is released.
pub struct CorellaInterrupter(Interrupter);

/// Makes an interrupter, which is the caller's to pass to corella_free_interrupter().
#[unsafe(no_mangle)]
pub extern "C" fn corella_new_interrupter(
    vm: CorellaVm,
    interrupter: Option<&mut MaybeUninit<Box<CorellaInterrupter>>>,
) -> CorellaStatus {
    give(interrupter, || Ok(Box::new(CorellaInterrupter(engine(vm)?.interrupter()))))
}

/// Makes the VM's running call give `CORELLA_INTERRUPTED`, or its next if none is running.
/// A signal handler may call it.
#[unsafe(no_mangle)]
pub extern "C" fn corella_interrupt(interrupter: Option<&CorellaInterrupter>) -> CorellaStatus {
    guard(|| required(interrupter).map(|interrupter| interrupter.0.interrupt()))
}

/// Frees an interrupter that no thread will use again.
#[unsafe(no_mangle)]
pub extern "C" fn corella_free_interrupter(
    interrupter: Option<Box<CorellaInterrupter>>,
) -> CorellaStatus {
    guard(|| required(interrupter).map(drop))
}

/// Interrupts any PIR that runs once this many milliseconds have passed, until the deadline is set
/// again. Zero is no deadline.
#[unsafe(no_mangle)]
pub extern "C" fn corella_set_deadline(vm: CorellaVm, milliseconds: u64) -> CorellaStatus {
    let deadline = Instant::now().checked_add(Duration::from_millis(milliseconds));
    guard(|| engine(vm).map(|engine| engine.set_deadline(deadline.filter(|_| milliseconds > 0))))
}
