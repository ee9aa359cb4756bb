//! What the owner of a heap promises: that it stays in place, that it is booted before it is used,
//! and that references are where a collection finds them.

use super::Tracer;
use super::collect::Owner;
use crate::{CoreClasses, Host, Runtime};
use std::cell::{Cell, OnceCell};
use std::pin::Pin;
use std::ptr::NonNull;

/// The parts of a runtime that are used on the strength of those promises. Only this module can
/// make one, and so a runtime.
pub(crate) struct Promises {
    core: OnceCell<CoreClasses>,
    host: Cell<Option<NonNull<dyn Host>>>,
}

impl Runtime {
    /// A runtime with the data types and no interpreter.
    ///
    /// # Safety
    /// All code that uses it keeps [the rules for handles](crate#safety).
    pub unsafe fn new() -> Pin<Box<Runtime>> {
        // SAFETY: it is booted at once, and the box holds it in place.
        unsafe {
            let runtime = Box::pin(Runtime::unbooted());
            runtime.boot(None);
            runtime
        }
    }

    /// For a host that contains its runtime.
    ///
    /// # Safety
    /// The first use of it is [`Runtime::boot`].
    pub unsafe fn unbooted() -> Runtime {
        Runtime::blank(Promises { core: OnceCell::new(), host: Cell::new(None) })
    }

    /// Defines the data types.
    ///
    /// # Safety
    /// From now on the runtime does not move, and `host` lives, unmoved, as long as it is used.
    pub unsafe fn boot(&self, host: Option<&dyn Host>) {
        self.promises.core.get_or_init(|| self.create_core_classes());
        self.create_namespaces();
        self.promises.host.set(host.map(NonNull::from));
    }

    #[inline(always)]
    pub fn core(&self) -> &CoreClasses {
        // SAFETY: booting fills it before any object exists that could lead here.
        unsafe { self.promises.core.get().unwrap_unchecked() }
    }

    #[inline]
    pub fn host(&self) -> Option<&dyn Host> {
        // SAFETY: `boot`'s caller keeps the host alive.
        self.promises.host.get().map(|host| unsafe { host.as_ref() })
    }

    /// Collects garbage: the young objects, or with `major` all of them. What that frees goes back
    /// to the system at once.
    ///
    /// # Safety
    /// Every reference that is used afterwards is held as [`Pmc`](crate::Pmc) describes.
    pub unsafe fn collect(&self, major: bool) {
        self.heap.wipe_stale_stack();
        self.heap.collect(major, self);
        self.heap.wipe_stale_stack();
    }
}

impl Owner for Runtime {
    fn trace_roots(&self, tracer: &mut Tracer) {
        Runtime::trace_roots(self, tracer);
    }

    fn forget_unmarked(&self) {
        self.images.release();
        // SAFETY: this is the moment that it asks for.
        unsafe { self.drop_dead_classes() };
    }
}
