//! Scheduling a task on another thread, and reaching it there.
//!
//! The Task that stays behind stands for the one that runs: its fiber is `Away`, and holds a Proxy.

use super::inbox::{Consignment, Inbox, Letter};
use super::{Export, Parcel, Role, Threads};
use crate::Vm;
use crate::tasks::Scheduler;
use crate::tasks::fiber::{FAILED_UNSEEN, FiberRef, IS_GUEST, KILLED, State, WATCHING};
use crate::tasks::types::{Proxy, Task};
use crate::vm::io::system_calls::checked;
use pmc::prelude::*;
use pmc::types::FixedArray;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

impl Scheduler {
    /// Runs a task on the worker that has the fewest.
    pub fn schedule(&self, vm: &Vm, object: Pmc) -> Res<()> {
        if vm.tasks.pool_size.get() == Some(0) {
            return self.schedule_local(vm, object);
        }
        let Some(task) = self.task_for(vm, object)? else { return Ok(()) };
        let threads = self.threads(vm)?;
        let worker = checked(vm, "Starting a thread", threads.pool.least_loaded())?;
        self.send_away(vm, task, &worker, false)
    }

    /// Runs a task on the thread that owns the object which `proxy` stands for.
    pub fn schedule_proxied(&self, vm: &Vm, object: Pmc, proxy: Pmc) -> Res<()> {
        let Some(task) = self.task_for(vm, object)? else { return Ok(()) };
        let origin = self.origin_of_data();
        let proxy = origin.filter(|origin| origin.0 == proxy).map_or(proxy, |origin| origin.1);
        let remote = self.as_task(proxy).map_or(proxy, |task| self.fiber_of(vm, task).remote.get());
        match Proxy::export_of(remote) {
            Some(name) => self.send_away(vm, task, &name.owner, true),
            // It may be part of the copy, and a change to that would be lost without a word.
            None if origin.is_some_and(|origin| origin.0 != origin.1) && !proxy.is::<Task>() => {
                let message = "schedule_proxied needs a shared object, or the task's data";
                Err(vm.error(ErrorKind::InvalidOperation, message))
            }
            None => self.schedule_local(vm, task.pmc()),
        }
    }

    /// The running task's data as it arrived, what stands for its original, and its fingerprint.
    fn origin_of_data(&self) -> Option<(Pmc, Pmc, u64)> {
        let origin = self.current.get().origin.get().cast::<FixedArray<Pmc>>()?;
        let fingerprint = origin.items.get(2)?.cast::<pmc::types::Integer>()?.iv.get();
        Some((origin.items.get(0)?, origin.items.get(1)?, fingerprint as u64))
    }

    /// If `goes_home`, the running task's data stands for its original unless it has been changed.
    fn send_away(&self, vm: &Vm, task: Ref<Task>, to: &Arc<Inbox>, goes_home: bool) -> Res<()> {
        let (threads, fiber) = (self.threads(vm)?, self.fiber_of(vm, task));
        if !self.prepare_to_run(vm, fiber)? {
            return Ok(());
        }
        threads.describe(vm, true)?;
        let origin = self.origin_of_data().filter(|_| goes_home);
        let original = |object: Pmc| match origin {
            Some((copy, original, fingerprint))
                if copy == object && threads.copy(vm, copy)?.fingerprint() == fingerprint =>
            {
                Ok(original)
            }
            _ => Ok::<Pmc, Throw>(object),
        };
        let share = |object| threads.share(vm, original(object)?);
        let data = original(task.data.get())?;
        let is_copied = !data.is_null() && !super::parcel::is_bound_to_thread(data);
        let consignment = Consignment {
            name: threads.new_export(to, true),
            shell: self.shell_of(vm, threads, task)?,
            code: threads.share(vm, task.code.get())?,
            shared: task.shared.to_vec().into_iter().map(share).collect::<Res<_>>()?,
            origin: if is_copied {
                Some(Parcel::Shared(threads.export(vm, data), None))
            } else {
                None
            },
            data: threads.hand_over(vm, data)?,
            messages: (fiber.messages().into_iter())
                .map(|message| threads.hand_over(vm, message))
                .collect::<Res<_>>()?,
        };
        // An override that packing has run may have scheduled it.
        self.prepare_to_run(vm, fiber)?;
        let name = consignment.name.clone();
        to.load.fetch_add(1, SeqCst);
        if !threads.post(vm, to, Letter::Start(Box::new(consignment))) {
            return Err(vm.error(ErrorKind::InvalidOperation, "The object's thread has ended"));
        }
        while fiber.take_message().is_some() {}
        self.stand_for(vm, task, threads.proxy(vm, &name));
        if !fiber.waiters.is_empty() {
            self.watch_from_afar(vm, fiber);
        }
        Ok(())
    }

    /// What a task has besides what every Task does.
    fn shell_of(&self, vm: &Vm, threads: &Threads, task: Ref<Task>) -> Res<Option<Parcel>> {
        if task.pmc().exactly(self.task_class).is_some() {
            return Ok(None);
        }
        let shell = task.pmc().shallow_clone(vm).expect::<Task>(vm)?;
        shell.code.set(Pmc::NULL);
        shell.data.set(Pmc::NULL);
        shell.shared.resize(vm, 0)?;
        threads.copy_with(vm, shell.pmc(), shell.pmc(), true).map(Some)
    }

    /// Makes a Task stand for one of another thread.
    pub(super) fn stand_for(&self, vm: &Vm, task: Ref<Task>, proxy: Ref<Proxy>) {
        let fiber = self.fiber_of(vm, task);
        fiber.remote.set(proxy.pmc());
        fiber.set_state(State::Away);
        fiber.set_flag(WATCHING, false);
        proxy.snapshot.set(task.pmc());
    }

    fn destination(&self, fiber: FiberRef) -> Option<(&Threads, Arc<Export>)> {
        Some((&**self.threads.get()?, Proxy::export_of(fiber.remote.get())?))
    }

    pub(in crate::tasks) fn send_afar(&self, vm: &Vm, fiber: FiberRef, message: Pmc) -> Res<()> {
        let Some((threads, task)) = self.destination(fiber) else { return Ok(()) };
        threads.describe(vm, true)?;
        let message = threads.hand_over(vm, message)?;
        threads.post(vm, &task.owner.clone(), Letter::Message(task, message));
        Ok(())
    }

    pub(in crate::tasks) fn kill_afar(&self, vm: &Vm, fiber: FiberRef) {
        if let Some((threads, task)) = self.destination(fiber) {
            threads.post(vm, &task.owner.clone(), Letter::Kill(task));
        }
    }

    /// Has a fiber that is away finish when its task does.
    pub(in crate::tasks) fn watch_from_afar(&self, vm: &Vm, fiber: FiberRef) {
        let Some((threads, task)) = self.destination(fiber) else { return };
        if fiber.has(WATCHING) {
            return;
        }
        fiber.set_flag(WATCHING, true);
        let watcher = threads.export(vm, fiber.pmc());
        if !threads.post(vm, &task.owner.clone(), Letter::Watch { task, watcher }) {
            fiber.set_flag(KILLED, true);
            self.finish(vm, fiber);
        }
    }

    /// Tells another thread that a task has ended. `watch` is an array of what that knows the task
    /// by, and of its own fiber. If the task has failed, seeing that is now up to the other thread.
    pub(in crate::tasks) fn report_end(&self, vm: &Vm, fiber: FiberRef, watch: Pmc) {
        let Some((threads, watch)) = self.threads.get().zip(watch.cast::<FixedArray<Pmc>>()) else {
            return;
        };
        let name = |index| Proxy::export_of(watch.items.get(index)?);
        let Some((task, watcher)) = name(0).zip(name(1)) else { return };
        let mut failure = Parcel::Null;
        if let Some(exception) = fiber.failure.get().non_null() {
            failure = self.without_switching(vm, || threads.copy_exception(vm, exception));
        }
        let unseen = if fiber.take_flag(FAILED_UNSEEN) { FAILED_UNSEEN } else { 0 };
        let flags = unseen | if fiber.has(KILLED) { KILLED } else { 0 };
        threads.post(vm, &watcher.owner.clone(), Letter::Done { task, watcher, failure, flags });
    }

    /// What this thread owes the others when one of its tasks ends.
    #[inline]
    pub(in crate::tasks) fn note_end(&self, fiber: FiberRef) {
        let Some(threads) = self.threads.get() else { return };
        if let Role::Worker(_, console) = &threads.role {
            console.end_lines_of(fiber.key());
        }
        if fiber.take_flag(IS_GUEST) {
            fiber.origin.clear();
            _ = threads.inbox.load.fetch_update(SeqCst, SeqCst, |load| load.checked_sub(1));
        }
    }

    /// A worker's task has run `exit`. The main thread must hear of that before it hears of the end.
    pub(in crate::tasks) fn pass_exit_on(&self, vm: &Vm, status: i64) {
        if let Some(threads) = self.threads.get()
            && let Role::Worker(_, console) = &threads.role
        {
            console.end_all_lines();
            threads.post(vm, &threads.pool.main, Letter::Exit(status));
        }
    }
}

impl Threads {
    /// Makes sure that the other threads know every sub and class that a parcel may name.
    pub(super) fn describe(&self, vm: &Vm, all_variables: bool) -> Res<()> {
        match &self.role {
            Role::Main(original) => original.describe(vm, self, all_variables),
            Role::Worker(..) => Ok(()),
        }
    }
}
