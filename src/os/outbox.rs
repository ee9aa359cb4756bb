//! Output that is buffered but not yet written. A dying process can still reach it, from a signal
//! handler or from the middle of an allocation.

use super::wait::{doze, write_at_once};
use std::cell::UnsafeCell;
use std::fs::File;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering, compiler_fence};
use std::time::{Duration, Instant};

/// Like a `RefCell`, but a signal handler on the same thread sees truly whether it is in use.
#[derive(Default)]
pub(super) struct SignalCell<T> {
    is_busy: AtomicBool,
    value: UnsafeCell<T>,
}

impl<T> SignalCell<T> {
    #[inline]
    fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        struct Release<'a>(&'a AtomicBool);
        impl Drop for Release<'_> {
            #[inline]
            fn drop(&mut self) {
                compiler_fence(Ordering::SeqCst);
                self.0.store(false, Ordering::Relaxed);
            }
        }

        if self.is_busy.load(Ordering::Relaxed) {
            return None;
        }
        self.is_busy.store(true, Ordering::Relaxed);
        compiler_fence(Ordering::SeqCst);
        let _release = Release(&self.is_busy);
        // SAFETY: the cell stays on one thread, and the flag keeps out everything else there. A
        // handler that came between the load and the store has finished.
        Some(work(unsafe { &mut *self.value.get() }))
    }

    #[inline]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        self.try_with(work).expect("only a dying process comes back into a stream")
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    /// Where the bytes are bound, unless that is an embedder's writer.
    pub file: Option<Rc<File>>,
    pub bytes: Vec<u8>,
    /// How many of them have gone already.
    pub sent: usize,
}

impl Outbox {
    pub fn unsent(&self) -> &[u8] {
        &self.bytes[self.sent..]
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.sent = 0;
    }

    /// Writes what its file takes at once. Returns how much that was, and how much is left.
    fn send_at_once(&mut self) -> (usize, usize) {
        let before = self.unsent().len();
        while let (Some(file), [_, ..]) = (&self.file, self.unsent()) {
            match write_at_once(file, self.unsent()) {
                Ok(0) => return (before - self.unsent().len(), self.unsent().len()),
                Ok(taken) => self.sent += taken,
                Err(_) => break,
            }
        }
        (before - self.unsent().len(), 0)
    }
}

/// The outboxes of a machine's streams.
#[derive(Default)]
pub struct Outboxes(SignalCell<Vec<Rc<SignalCell<Outbox>>>>);

impl Outboxes {
    pub(super) fn add(&self, outbox: Rc<SignalCell<Outbox>>) {
        self.0.with(|all| {
            all.retain(|outbox| Rc::strong_count(outbox) > 1);
            all.push(outbox);
        });
    }

    /// Whether the code that a signal has stopped was using none of them.
    pub(super) fn are_idle(&self) -> bool {
        let is_idle = |outbox: &Rc<SignalCell<Outbox>>| outbox.try_with(|_| ()).is_some();
        self.0.try_with(|all| all.iter().all(is_idle)) == Some(true)
    }

    /// Empties those that are not in use, and allocates nothing. Once the readers have taken
    /// nothing for `patience`, the rest is dropped.
    pub fn salvage(&self, patience: Duration) {
        self.0.try_with(|all| {
            let mut last_progress = Instant::now();
            while last_progress.elapsed() < patience {
                let rounds = all.iter().filter_map(|outbox| outbox.try_with(Outbox::send_at_once));
                match rounds.fold((0, 0), |sum, round| (sum.0 + round.0, sum.1 + round.1)) {
                    (_, 0) => break,
                    (0, _) => doze(Duration::from_millis(1)),
                    _ => last_progress = Instant::now(),
                }
            }
            for outbox in all {
                outbox.try_with(Outbox::clear);
            }
        });
    }
}
