//! The worker threads, and the little that all threads can reach.

use super::inbox::{Activity, Inbox, Letter, lock};
use super::replica::Change;
use super::worker::{self, MachineMaker};
use crate::Vm;
use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

pub struct Pool {
    size: usize,
    pub make_machine: MachineMaker,
    pub activity: Arc<Activity>,
    pub main: Arc<Inbox>,
    workers: Mutex<Vec<Arc<Inbox>>>,
    /// How many workers have yet to begin their end, and how many to finish it.
    pub working: AtomicUsize,
    pub alive: AtomicUsize,
    pub is_ending: AtomicBool,
    /// What a new machine needs to become a clone of the main one, numbered in order.
    changes: Mutex<BTreeMap<u64, Arc<Change>>>,
    last_change: AtomicU64,
    last_export: AtomicU64,
    /// The bytes of workers' output that the main thread has not taken yet.
    pub unprinted: AtomicUsize,
    pub unseen_failures: Arc<AtomicUsize>,
}

impl Pool {
    pub fn new(vm: &Vm, unseen_failures: Arc<AtomicUsize>) -> Arc<Pool> {
        let activity = Arc::<Activity>::default();
        if let Ok((_, waker)) = vm.scheduler().waits.poller(vm) {
            activity.main_waker.get_or_init(|| waker.clone());
        }
        let cores = || std::thread::available_parallelism().map_or(1, Into::into);
        Arc::new(Pool {
            size: vm.tasks.pool_size.get().unwrap_or_else(cores).max(1),
            make_machine: vm.executor.machine_maker(),
            main: Inbox::new(&activity),
            activity,
            workers: Mutex::default(),
            working: AtomicUsize::new(0),
            alive: AtomicUsize::new(0),
            is_ending: AtomicBool::new(false),
            changes: Mutex::default(),
            last_change: AtomicU64::new(0),
            last_export: AtomicU64::new(0),
            unprinted: AtomicUsize::new(0),
            unseen_failures,
        })
    }

    /// The worker with the fewest tasks. One is started if each has some, and there is room.
    pub fn least_loaded(self: &Arc<Pool>) -> io::Result<Arc<Inbox>> {
        let mut workers = lock(&self.workers);
        workers.retain(|inbox| !inbox.is_closed());
        let load = |inbox: &&Arc<Inbox>| inbox.load.load(SeqCst);
        let best = workers.iter().min_by_key(load);
        if let Some(best) = best.filter(|best| load(best) == 0 || workers.len() >= self.size) {
            return Ok(best.clone());
        }
        match worker::start(self) {
            Ok(new) => {
                workers.push(new.clone());
                Ok(new)
            }
            Err(error) => best.cloned().ok_or(error),
        }
    }

    pub fn has_tasks(&self) -> bool {
        lock(&self.workers).iter().any(|inbox| inbox.load.load(SeqCst) > 0)
    }

    pub fn wake_workers(&self) {
        lock(&self.workers).iter().for_each(|inbox| inbox.ring());
    }

    pub fn stop_workers(&self) {
        let workers = std::mem::take(&mut *lock(&self.workers));
        workers.iter().for_each(|inbox| _ = inbox.post(Letter::Stop));
    }

    pub fn new_export_number(&self) -> u64 {
        self.last_export.fetch_add(1, SeqCst) + 1
    }

    /// Gives its number. `outdated` is that of a change which it makes needless.
    pub fn record(&self, change: Change, outdated: Option<u64>) -> u64 {
        let mut changes = lock(&self.changes);
        let number = self.last_change.load(SeqCst) + 1;
        changes.insert(number, Arc::new(change));
        self.last_change.store(number, SeqCst);
        let outdated = outdated.and_then(|number| changes.remove(&number));
        drop(changes);
        drop(outdated);
        number
    }

    pub fn change_after(&self, number: u64) -> Option<(u64, Arc<Change>)> {
        if self.last_change.load(SeqCst) == number {
            return None;
        }
        lock(&self.changes).range(number + 1..).next().map(|(&at, change)| (at, change.clone()))
    }
}
