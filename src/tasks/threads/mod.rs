//! Tasks on other threads. Each thread has a machine of its own, and none reads another's heap.
//!
//! | file | job |
//! |---|---|
//! | `pool` | The threads, and what they all can reach. |
//! | `inbox` | The letters that they send each other. |
//! | `letters` | What a thread does with each. |
//! | `remote` | Scheduling and reaching a task that runs elsewhere. |
//! | `parcel` | A value on its way: a freeze image, and the objects that are left out of that. |
//! | `exports` | The objects that other threads refer to, and the Proxy of each of theirs. |
//! | `original`, `replica` | The main thread's code, classes and globals, and each worker's clone. |
//! | `worker`, `console` | A worker's life, and its output. |

mod console;
mod exports;
mod inbox;
mod letters;
mod original;
mod parcel;
mod pool;
mod remote;
mod replica;
mod worker;

pub use exports::{Export, Import};
pub use inbox::Question;
pub use parcel::Parcel;
pub use worker::MachineMaker;

use super::Scheduler;
use super::fiber::FiberRef;
use crate::Vm;
use console::Console;
use exports::Exports;
use hashbrown::HashMap;
use inbox::{Answer, Inbox, Letter};
use original::Original;
use pmc::prelude::*;
use pool::Pool;
use replica::Replica;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

/// One thread's part in the pool.
pub struct Threads {
    pool: Arc<Pool>,
    inbox: Arc<Inbox>,
    /// The letters that it has taken from there, and not yet acted on.
    fetched: RefCell<std::collections::VecDeque<Letter>>,
    role: Role,
    exports: Exports,
    /// It grows with each letter after which the program may expect to see other threads' changes.
    pub generation: Cell<i64>,
    last_ticket: Cell<u64>,
    /// By ticket: the questions that this thread has asked, with their answers once those have come.
    answers: RefCell<HashMap<u64, Option<Answer>>>,
    /// By ticket: the tasks that wait for an answer, while the others run.
    askers: RefCell<HashMap<u64, FiberRef>>,
    /// By ticket: who is to get the results of the calls that this thread makes for others.
    callers: RefCell<HashMap<u64, (Arc<Inbox>, u64)>>,
}

enum Role {
    Main(Box<Original>),
    Worker(Replica, Rc<Console>),
}

impl Trace for Threads {
    fn trace(&self, tracer: &mut Tracer) {
        self.askers.borrow().values().for_each(|fiber| fiber.trace(tracer));
        // What goes into these is kept as for a cache.
        if !tracer.is_minor() {
            self.exports.trace(tracer);
            match &self.role {
                Role::Main(original) => original.trace(tracer),
                Role::Worker(replica, _) => replica.trace(tracer),
            }
        }
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.inbox.close();
        if self.is_main() {
            self.pool.stop_workers();
        }
    }
}

impl Threads {
    fn new(vm: &Vm, pool: Arc<Pool>, inbox: Arc<Inbox>, role: Role) -> Res<Threads> {
        let waker = vm.scheduler().waits.poller(vm)?.1.clone();
        inbox.open(vm.heap.requests().requester(), waker);
        Ok(Threads {
            pool,
            inbox,
            fetched: RefCell::default(),
            role,
            exports: Exports::default(),
            generation: Cell::new(1),
            last_ticket: Cell::new(0),
            answers: RefCell::default(),
            askers: RefCell::default(),
            callers: RefCell::default(),
        })
    }

    pub fn is_main(&self) -> bool {
        matches!(self.role, Role::Main(_))
    }

    /// Whether this is the main thread, and others may print at any moment.
    pub fn expects_lines(&self) -> bool {
        self.is_main() && self.pool.has_tasks()
    }

    pub fn is_ending(&self) -> bool {
        self.pool.is_ending.load(SeqCst)
    }

    /// Tells the workers whether the main sub has returned.
    pub fn set_ending(&self, is_ending: bool) {
        self.pool.is_ending.store(is_ending, SeqCst);
        self.pool.wake_workers();
    }

    fn new_ticket(&self) -> u64 {
        self.last_ticket.update(|ticket| ticket + 1);
        self.last_ticket.get()
    }

    /// Sends a letter that may make another thread look at this one's files. Says whether that
    /// thread is still there.
    fn post(&self, vm: &Vm, to: &Inbox, letter: Letter) -> bool {
        vm.scheduler().publish_files(vm);
        to.post(letter)
    }
}

impl Scheduler {
    /// The first use makes this the main thread of a new pool.
    pub(super) fn threads(&self, vm: &Vm) -> Res<&Threads> {
        if let Some(threads) = self.threads.get() {
            return Ok(threads);
        }
        let pool = Pool::new(vm, self.unseen_failures.borrow().clone());
        let inbox = pool.main.clone();
        let threads = Threads::new(vm, pool, inbox, Role::Main(Box::default()))?;
        Ok(self.threads.get_or_init(|| Box::new(threads)))
    }
}
