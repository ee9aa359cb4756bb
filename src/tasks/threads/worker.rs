//! The life of a worker thread.

use super::console::Console;
use super::inbox::{Inbox, Letter};
use super::pool::Pool;
use super::replica::Replica;
use super::{Role, Threads};
use crate::Vm;
use crate::tasks::{Deadline, Scheduler};
use pmc::heap::Request;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

/// Makes a machine that runs code as the one that gave this does.
pub type MachineMaker = Box<dyn Fn() -> Pin<Box<Vm>> + Send + Sync>;

const STACK_SIZE: usize = 8 << 20;
/// How long the end of the program waits for a worker that is inside one long op.
const SECONDS_TO_STOP: f64 = 1.0;
/// The status of a Rust program that has panicked.
const PANIC_STATUS: i64 = 101;

/// Accounts for a worker until it is dropped, however its thread ends.
struct Presence {
    pool: Arc<Pool>,
    inbox: Arc<Inbox>,
    is_working: bool,
}

impl Presence {
    fn stop_working(&mut self) {
        if std::mem::take(&mut self.is_working) {
            self.pool.working.fetch_sub(1, SeqCst);
        }
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.pool.main.post(Letter::Exit(PANIC_STATUS));
        }
        self.stop_working();
        self.inbox.close();
        self.pool.alive.fetch_sub(1, SeqCst);
        self.pool.activity.wake_main();
    }
}

pub fn start(pool: &Arc<Pool>) -> io::Result<Arc<Inbox>> {
    let inbox = Inbox::new(&pool.activity);
    pool.working.fetch_add(1, SeqCst);
    pool.alive.fetch_add(1, SeqCst);
    let mut presence = Presence { pool: pool.clone(), inbox: inbox.clone(), is_working: true };
    let thread = std::thread::Builder::new().name("worker".into()).stack_size(STACK_SIZE);
    thread.spawn(move || {
        let vm = (presence.pool.make_machine)();
        vm.heap.set_stack_budget(STACK_SIZE / 4 * 3);
        vm.heap.enter(|| work(&vm, &mut presence));
        // Nothing need wait for the heap to be freed.
        drop(presence);
    })?;
    Ok(inbox)
}

fn work(vm: &Vm, presence: &mut Presence) {
    let (scheduler, pool) = (vm.scheduler(), presence.pool.clone());
    let console = Console::install(vm, &pool);
    scheduler.unseen_failures.replace(pool.unseen_failures.clone());
    let role = Role::Worker(Replica::default(), console.clone());
    match Threads::new(vm, pool.clone(), presence.inbox.clone(), role) {
        Ok(threads) => _ = scheduler.threads.set(Box::new(threads)),
        Err(thrown) => {
            pool.main.post(Letter::Exit(vm.report_uncaught(thrown)));
            return;
        }
    }
    // Only an `exit` or the end of the program ends this.
    while scheduler.run_until_stuck(vm).is_ok() {}
    presence.stop_working();
    vm.heap.requests().clear(Request::Interrupt);
    scheduler.without_switching(vm, || {
        let closed = vm.destroy_all_objects().and_then(|()| vm.io.flush_all(vm));
        if closed.map_or_else(|thrown| vm.report_uncaught(thrown), |()| 0) != 0 {
            pool.unseen_failures.fetch_add(1, SeqCst);
        }
    });
    console.end_all_lines();
}

impl Scheduler {
    /// Ends the workers' tasks, and takes the last of their output.
    pub(in crate::tasks) fn stop_threads(&self, vm: &Vm) {
        let Some(threads) = self.threads.get().filter(|threads| threads.is_main()) else { return };
        let (pool, deadline) = (&threads.pool, Deadline::now().plus(SECONDS_TO_STOP));
        loop {
            // A worker may have started another meanwhile.
            pool.stop_workers();
            let awaited = if deadline.has_passed() { pool.working.load(SeqCst) } else { 0 };
            let is_over = pool.alive.load(SeqCst) <= awaited;
            // The program's outcome is settled, so a late `exit` changes nothing.
            while threads.read_letters(vm).is_err() {}
            if is_over {
                return;
            }
            if threads.fall_asleep(false) {
                _ = self.poll(vm, Some(Duration::from_secs_f64(SECONDS_TO_STOP / 10.0)));
                threads.inbox.wake_up();
            }
        }
    }
}
