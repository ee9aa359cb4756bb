//! What happens when the system refuses memory.
//!
//! Code that can turn a refusal into an exception allocates inside [`fallibly`]. Any other refusal
//! ends the process, in good order where Rust would abort.

use std::cell::Cell;

thread_local! {
    static LAST_ACT: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) };
    static IS_FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// Has `act` run before a refusal on this thread ends the process. It runs in the middle of an
/// allocation, so it must not use the heap.
pub fn on_exhaustion(act: impl FnOnce() + 'static) {
    LAST_ACT.set(Some(Box::new(act)));
}

/// Runs `attempt`, such as a `try_reserve`, which deals with a refusal itself.
pub fn fallibly<T>(attempt: impl FnOnce() -> T) -> T {
    let before = IS_FALLIBLE.replace(true);
    let outcome = attempt();
    IS_FALLIBLE.set(before);
    outcome
}

/// For a global allocator to call when it has no memory to give. It returns only in [`fallibly`].
#[cold]
pub fn allocation_refused() {
    if !IS_FALLIBLE.get() {
        out_of_memory();
    }
}

#[cold]
pub(crate) fn out_of_memory() -> ! {
    if let Ok(Some(act)) = LAST_ACT.try_with(Cell::take) {
        act();
    }
    eprintln!("corella: out of memory");
    std::process::exit(1)
}
