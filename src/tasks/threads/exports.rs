//! The objects that other threads refer to, and this thread's Proxy of each of theirs.

use super::Threads;
use super::inbox::{Inbox, Letter};
use crate::Vm;
use crate::tasks::Deadline;
use crate::tasks::types::{Proxy, Task};
use hashbrown::HashMap;
use pmc::image::{Fault, ImageResult, ImageSink};
use pmc::prelude::*;
use pmc::types::FixedArray;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::{self, Rc};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{self, Arc};

/// Asking for one element costs about as much as this many of a snapshot's.
const ELEMENTS_PER_QUESTION: usize = 128;
const NUMBERS_PER_QUESTION: usize = 16384;

/// The name by which other threads know an object. Its thread keeps it for as long as this lasts.
pub struct Export {
    pub(super) number: u64,
    pub(super) owner: Arc<Inbox>,
    pub(super) is_task: bool,
    /// What [`snapshot_cost`] gave when its thread last looked.
    pub snapshot_cost: AtomicUsize,
}

impl Drop for Export {
    fn drop(&mut self) {
        self.owner.post(Letter::Release(self.number));
    }
}

/// What a Proxy holds of its object. It is dropped as soon as the Proxy is found dead.
#[derive(Default)]
pub struct Import {
    pub export: Option<Arc<Export>>,
    alive: Rc<()>,
}

impl Import {
    pub fn of(name: &Arc<Export>) -> Import {
        Import { export: Some(name.clone()), alive: Rc::default() }
    }
}

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Import {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Import {
        Import { export: self.export.clone(), alive: Rc::default() }
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.export.is_none() {
            to.empty()
        } else {
            Err(Fault::new("its object is another thread's"))
        }
    }
}

#[derive(Default)]
pub struct Exports {
    objects: RefCell<HashMap<u64, Pmc>>,
    names: RefCell<HashMap<Pmc, sync::Weak<Export>>>,
    /// A Proxy here is used only while its `Weak` says that it is alive.
    proxies: RefCell<HashMap<u64, (rc::Weak<()>, Pmc)>>,
    /// When each snapshot that has been asked for is too old, with the number of its export.
    expiries: RefCell<BinaryHeap<Reverse<(Deadline, u64)>>>,
}

impl Trace for Exports {
    fn trace(&self, tracer: &mut Tracer) {
        self.objects.borrow().values().for_each(|object| object.trace(tracer));
    }
}

impl Exports {
    pub fn bind(&self, vm: &Vm, name: &Arc<Export>, object: Pmc) {
        vm.heap.keep_for_cache(object);
        self.objects.borrow_mut().insert(name.number, object);
        self.names.borrow_mut().insert(object, Arc::downgrade(name));
    }

    /// The object of one of this thread's exports, or null if it never arrived.
    pub fn object(&self, name: &Export) -> Pmc {
        self.objects.borrow().get(&name.number).copied().unwrap_or_default()
    }

    fn known_proxy(&self, number: u64) -> Option<Ref<Proxy>> {
        let proxies = self.proxies.borrow();
        proxies.get(&number).filter(|(alive, _)| alive.strong_count() > 0)?.1.cast()
    }

    pub fn release(&self, number: u64) {
        let Some(object) = self.objects.borrow_mut().remove(&number) else { return };
        let mut names = self.names.borrow_mut();
        if names.get(&object).is_some_and(|name| name.strong_count() == 0) {
            names.remove(&object);
        }
    }
}

/// How many questions about one element cost as much as a snapshot. It is 0 unless the object is an
/// array or a hash that no PIR serves.
pub fn snapshot_cost(vm: &Vm, object: Pmc) -> usize {
    let is_plain = |class: Class| {
        class.native().is_some() && (class.provides(vm, "array") || class.provides(vm, "hash"))
    };
    if !object.class().is_some_and(is_plain) {
        return 0;
    }
    let holds_numbers = object.is::<FixedArray<i64>>() || object.is::<FixedArray<f64>>();
    let per_question = if holds_numbers { NUMBERS_PER_QUESTION } else { ELEMENTS_PER_QUESTION };
    object.elements(vm).unwrap_or(0) as usize / per_question
}

impl Threads {
    pub(super) fn new_export(&self, owner: &Arc<Inbox>, is_task: bool) -> Arc<Export> {
        let (number, snapshot_cost) = (self.pool.new_export_number(), AtomicUsize::new(0));
        Arc::new(Export { number, owner: owner.clone(), is_task, snapshot_cost })
    }

    /// The name of an object, or of the one that it stands for.
    pub(super) fn export(&self, vm: &Vm, object: Pmc) -> Arc<Export> {
        let (scheduler, task) = (vm.scheduler(), object.cast::<Task>());
        let proxy = task.map_or(object, |task| scheduler.fiber_of(vm, task).remote.get());
        let known = Proxy::export_of(proxy)
            .or_else(|| self.exports.names.borrow().get(&object).and_then(sync::Weak::upgrade));
        let name = known.unwrap_or_else(|| {
            let name = self.new_export(&self.inbox, task.is_some());
            self.exports.bind(vm, &name, object);
            name
        });
        if self.owns(&name) {
            name.snapshot_cost.store(snapshot_cost(vm, object), Relaxed);
        }
        name
    }

    pub(super) fn owns(&self, name: &Export) -> bool {
        Arc::ptr_eq(&name.owner, &self.inbox)
    }

    /// This thread's one Proxy of another's object.
    pub(super) fn proxy(&self, vm: &Vm, name: &Arc<Export>) -> Ref<Proxy> {
        if let Some(proxy) = self.exports.known_proxy(name.number) {
            return proxy;
        }
        let mut proxies = self.exports.proxies.borrow_mut();
        if proxies.len() == proxies.capacity() {
            proxies.retain(|_, (alive, _)| alive.strong_count() > 0);
            let live = proxies.len();
            proxies.reserve(live);
        }
        let import = Import::of(name);
        let alive = Rc::downgrade(&import.alive);
        let proxy = Proxy::of(vm, import);
        proxies.insert(name.number, (alive, proxy.pmc()));
        proxy
    }

    /// Notes a new snapshot, and lets go of those that are too old. Otherwise a thread that had read
    /// a whole graph would keep a copy of it.
    pub(in crate::tasks) fn note_snapshot(&self, vm: &Vm, name: &Export, until: Deadline) {
        let (mut expiries, now) = (self.exports.expiries.borrow_mut(), Deadline::coarsely_now());
        while let Some(&Reverse((_, number))) = expiries.peek().filter(|first| first.0.0 <= now) {
            expiries.pop();
            if let Some(proxy) = self.exports.known_proxy(number) {
                proxy.forget_if_stale(vm);
            }
        }
        expiries.push(Reverse((until, name.number)));
    }

    /// What stands here for an export: the object itself, a Task or a Proxy.
    pub(super) fn import(&self, vm: &Vm, name: &Arc<Export>) -> Pmc {
        if self.owns(name) {
            return self.exports.object(name);
        }
        let proxy = self.proxy(vm, name);
        if !name.is_task {
            return proxy.pmc();
        }
        if proxy.snapshot.get().is_null() {
            let scheduler = vm.scheduler();
            scheduler.stand_for(vm, scheduler.new_task(vm, Pmc::NULL, Pmc::NULL), proxy);
        }
        proxy.snapshot.get()
    }
}
