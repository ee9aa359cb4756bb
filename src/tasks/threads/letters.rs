//! What a thread does with each letter, and how it waits for one.

use super::exports::snapshot_cost;
use super::inbox::{Answer, Consignment, Inbox, Letter, Question};
use super::{Export, Parcel, Role, Threads};
use crate::Vm;
use crate::tasks::fiber::{FAILED_UNSEEN, FiberRef, IS_GUEST, KILLED, State};
use crate::tasks::types::{Proxy, Task};
use crate::tasks::{Deadline, Manner, Scheduler};
use pmc::heap::Request;
use pmc::prelude::*;
use pmc::types::{Exception, FixedArray};
use pmc::{Cause, Context, Severity};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

/// How often a thread that waits for an answer makes sure that the other is still there.
const PATIENCE: Duration = Duration::from_millis(100);

impl Threads {
    /// Acts on the letters that have come. An error is one that ends the program.
    pub(in crate::tasks) fn read_letters(&self, vm: &Vm) -> Res<()> {
        self.inbox.fetch(&mut self.fetched.borrow_mut());
        let count = self.fetched.borrow().len();
        if count == 0 {
            return Ok(());
        }
        vm.scheduler().without_switching(vm, || {
            // Those that come meanwhile wait for the next time, so that the tasks get on.
            let mut letters =
                std::iter::from_fn(|| self.fetched.borrow_mut().pop_front()).take(count);
            letters.try_for_each(|letter| self.act_on(vm, letter))
        })
    }

    /// As [`Inbox::fall_asleep`], which does not know of the letters that have been fetched.
    pub(super) fn fall_asleep(&self, is_stuck: bool) -> bool {
        self.fetched.borrow().is_empty() && self.inbox.fall_asleep(is_stuck)
    }

    fn act_on(&self, vm: &Vm, letter: Letter) -> Res<()> {
        let scheduler = vm.scheduler();
        if let Role::Worker(replica, _) = &self.role {
            replica.catch_up(vm, self)?;
        }
        if matches!(letter, Letter::Start(_) | Letter::Message(..) | Letter::Done { .. }) {
            self.generation.update(|generation| generation + 1);
        }
        match letter {
            Letter::Start(consignment) => self.start(vm, &consignment)?,
            Letter::Message(task, message) => self.deliver(vm, &task, &message)?,
            Letter::Kill(task) => {
                if let Some(fiber) = self.fiber(vm, &task) {
                    scheduler.kill(vm, fiber);
                }
            }
            Letter::Watch { task, watcher } => self.add_watcher(vm, &task, &watcher)?,
            Letter::Done { task, watcher, failure, flags } => {
                self.note_done(vm, &task, &watcher, &failure, flags)?;
            }
            Letter::Ask { about, question, from, ticket } => {
                let answer = vm.catch(|| self.answer(vm, &about, &question, &from, ticket))?;
                if let Some(answer) = answer.map_err(|it| self.copy_exception(vm, it)).transpose() {
                    from.post(Letter::Answer(ticket, answer));
                }
            }
            Letter::Answer(ticket, answer) => {
                if let Some(place) = self.answers.borrow_mut().get_mut(&ticket) {
                    *place = Some(answer);
                }
                let asker = self.askers.borrow().get(&ticket).copied();
                asker.into_iter().for_each(|fiber| scheduler.wake(vm, fiber));
            }
            Letter::Release(number) => self.exports.release(number),
            Letter::Lines(which, text) => {
                self.pool.unprinted.fetch_sub(text.len(), SeqCst);
                scheduler.print_lines(vm, which, &text).map_err(Throw::past_handlers)?;
            }
            Letter::Exit(status) => {
                let (severity, kind) = (Severity::Exit as i64, ErrorKind::ControlExit as i64);
                let exit = vm.new_exception(severity, kind, Str::NULL);
                exit.exit_code.set(status);
                return Err(Cause::Uncaught(exit.pmc()).throw());
            }
            Letter::Stop => {
                vm.heap.requests().raise(Request::Interrupt);
                return vm.check_interrupt();
            }
        }
        Ok(())
    }

    fn fiber(&self, vm: &Vm, task: &Export) -> Option<FiberRef> {
        let scheduler = vm.scheduler();
        Some(scheduler.fiber_of(vm, scheduler.as_task(self.exports.object(task))?))
    }

    fn unpack_fresh(&self, vm: &Vm, parcel: &Parcel) -> Res<Pmc> {
        self.unpack_as_of(vm, parcel, Some(Proxy::fresh_until(Duration::ZERO)))
    }

    /// A task that cannot be unpacked fails, as if it had thrown the error itself.
    fn start(&self, vm: &Vm, consignment: &Consignment) -> Res<()> {
        let scheduler = vm.scheduler();
        let unpacked = vm.catch(|| self.unpack_task(vm, consignment))?;
        let task = unpacked.unwrap_or_else(|_| scheduler.new_task(vm, Pmc::NULL, Pmc::NULL));
        self.exports.bind(vm, &consignment.name, task.pmc());
        let fiber = scheduler.fiber_of(vm, task);
        fiber.set_flag(IS_GUEST, true);
        match unpacked {
            Ok(_) => scheduler.enqueue(vm, fiber),
            Err(exception) => self.fail(vm, fiber, exception),
        }
        Ok(())
    }

    fn fail(&self, vm: &Vm, fiber: FiberRef, exception: Pmc) {
        if let Some(exception) = exception.cast::<Exception>() {
            vm.scheduler().note_failure(vm, fiber, exception);
        }
        vm.scheduler().kill(vm, fiber);
    }

    fn unpack_task(&self, vm: &Vm, consignment: &Consignment) -> Res<Ref<Task>> {
        let Consignment { shell, code, data, origin, shared, messages, .. } = consignment;
        let (scheduler, unpack) = (vm.scheduler(), |parcel| self.unpack_fresh(vm, parcel));
        let task = match shell {
            Some(shell) => unpack(shell)?.expect::<Task>(vm)?,
            None => scheduler.task_class.create(vm),
        };
        Task::init(task, vm);
        let (fiber, code, copy) = (scheduler.fiber_of(vm, task), unpack(code)?, unpack(data)?);
        task.code.set(code);
        task.data.set(copy);
        let shared = shared.iter().map(unpack).collect::<Res<Rooted<Pmc>>>()?;
        task.shared.extend(vm, &shared)?;
        messages.iter().try_for_each(|message| fiber.add_message(vm, unpack(message)?))?;
        if let Some(origin) = origin {
            let (original, fingerprint) = (unpack(origin)?, data.fingerprint() as i64);
            fiber.origin.set(vm.new_array(&[copy, original, vm.new_integer(fingerprint)])?.pmc());
        }
        Ok(task)
    }

    /// A message that cannot be unpacked fails its task, which would otherwise wait for it.
    fn deliver(&self, vm: &Vm, task: &Export, message: &Parcel) -> Res<()> {
        let Some(fiber) = self.fiber(vm, task) else { return Ok(()) };
        let sent = vm.catch(|| vm.scheduler().send(vm, fiber, self.unpack_fresh(vm, message)?))?;
        if let Err(exception) = sent {
            self.fail(vm, fiber, exception);
        }
        Ok(())
    }

    fn add_watcher(&self, vm: &Vm, task: &Arc<Export>, watcher: &Arc<Export>) -> Res<()> {
        let (scheduler, Some(fiber)) = (vm.scheduler(), self.fiber(vm, task)) else {
            return Ok(());
        };
        let watch = vm.new_array(&[task, watcher].map(|name| Proxy::holding(vm, name)))?.pmc();
        if fiber.is_in(State::Finished) {
            scheduler.report_end(vm, fiber, watch);
            return Ok(());
        }
        fiber.waiters.push(vm, watch)?;
        if fiber.is_in(State::Away) {
            scheduler.watch_from_afar(vm, fiber);
        }
        Ok(())
    }

    fn note_done(
        &self,
        vm: &Vm,
        task: &Arc<Export>,
        watcher: &Export,
        failure: &Parcel,
        flags: i64,
    ) -> Res<()> {
        let Some(fiber) = vm.scheduler().as_fiber(self.exports.object(watcher)) else {
            return Ok(());
        };
        // The Task may have been scheduled again since.
        let latest = Proxy::export_of(fiber.remote.get());
        if !fiber.is_in(State::Away) || !latest.is_some_and(|latest| Arc::ptr_eq(&latest, task)) {
            return Ok(());
        }
        let failure = vm.catch(|| self.unpack(vm, failure))?;
        fiber.failure.set(failure.unwrap_or_else(|error| error));
        fiber.set_flag(FAILED_UNSEEN, flags & FAILED_UNSEEN != 0);
        fiber.set_flag(KILLED, flags & KILLED != 0 || fiber.has(KILLED));
        vm.scheduler().finish(vm, fiber);
        Ok(())
    }

    /// `None` if a task will give the answer.
    fn answer(
        &self,
        vm: &Vm,
        about: &Export,
        question: &Question,
        from: &Arc<Inbox>,
        ticket: u64,
    ) -> Res<Option<Vec<Parcel>>> {
        let object = self.exports.object(about);
        self.describe(vm, false)?;
        about.snapshot_cost.store(snapshot_cost(vm, object), Relaxed);
        let parcel = match question {
            Question::Snapshot => self.snapshot(vm, object)?,
            Question::Copy => self.copy(vm, object)?,
            Question::Count => Parcel::Int(object.elements(vm)?),
            Question::Element(key, want) => {
                let key = self.unpack(vm, key)?;
                self.share_value(vm, object.get_keyed(vm, key.into(), *want)?)?
            }
            Question::Method(name) => self.share(vm, object.find_method(vm, vm.str(name))?)?,
            Question::Call(arguments) => {
                let number = self.new_ticket();
                let mut call = Rooted::<Pmc>::from_slice(&[vm.new_integer(number as i64), object]);
                for argument in arguments {
                    call.push(self.unpack_fresh(vm, argument)?);
                }
                let code = vm.new_native_method(vm.empty_str(), call_for_another);
                let task = vm.scheduler().new_task(vm, code, vm.new_array(&call)?.pmc());
                self.callers.borrow_mut().insert(number, (from.clone(), ticket));
                return vm.scheduler().schedule_local(vm, task.pmc()).map(|()| None);
            }
        };
        Ok(Some(vec![parcel]))
    }

    /// Asks an object's thread, and waits. Only a call lets this thread's other tasks run meanwhile.
    pub(in crate::tasks) fn ask(
        &self,
        vm: &Vm,
        about: Arc<Export>,
        question: Question,
    ) -> Res<Vec<Parcel>> {
        let (ticket, owner) = (self.new_ticket(), about.owner.clone());
        let is_call = matches!(question, Question::Call(_));
        self.answers.borrow_mut().insert(ticket, None);
        self.post(vm, &owner, Letter::Ask { about, question, from: self.inbox.clone(), ticket });
        let answer = self.await_answer(vm, &owner, ticket, is_call);
        self.answers.borrow_mut().remove(&ticket);
        self.askers.borrow_mut().remove(&ticket);
        if is_call {
            self.generation.update(|generation| generation + 1);
        }
        answer?.or_else(|exception| Err(Throw::new(self.unpack(vm, &exception)?)))
    }

    fn await_answer(&self, vm: &Vm, owner: &Inbox, ticket: u64, is_call: bool) -> Res<Answer> {
        let scheduler = vm.scheduler();
        loop {
            let is_hopeless = owner.is_closed();
            self.read_letters(vm)?;
            if let Some(answer) = self.answers.borrow_mut().get_mut(&ticket).and_then(Option::take)
            {
                return Ok(answer);
            }
            if is_hopeless {
                return Err(vm.error(ErrorKind::InvalidOperation, "The object's thread has ended"));
            }
            vm.check_interrupt()?;
            if is_call && !scheduler.is_busy.get() {
                self.askers.borrow_mut().insert(ticket, scheduler.current.get());
                scheduler.block(vm, State::Blocked, Manner::InPlace)?;
            } else if self.fall_asleep(false) {
                let polled = scheduler.poll(vm, Some(PATIENCE));
                self.inbox.wake_up();
                polled?;
            }
        }
    }

    pub(in crate::tasks) fn pack_arguments(&self, vm: &Vm, values: &[Value]) -> Res<Vec<Parcel>> {
        self.describe(vm, false)?;
        values.iter().map(|&value| self.copy_value(vm, value)).collect()
    }
}

/// The code of a task that serves a [`Question::Call`]. Its data has the ticket, the callee and
/// the arguments.
fn call_for_another(rt: &Runtime, args: Args) -> Res<Values> {
    let vm = Vm::of(rt)?;
    let threads = vm.scheduler().threads(vm)?;
    let data = args.positional.first().map_or(Ok(Pmc::NULL), |data| data.to_pmc(vm))?;
    let call = data.expect::<FixedArray<Pmc>>(vm)?.items.to_vec();
    let [number, callee, arguments @ ..] = &call[..] else { return Ok(Values::new()) };
    let caller = threads.callers.borrow_mut().remove(&(number.get_integer(vm)? as u64));
    let Some((inbox, ticket)) = caller else { return Ok(Values::new()) };
    let arguments: Rooted<Value> = arguments.iter().map(|&argument| argument.into()).collect();
    let answer = vm.catch(|| {
        let results = vm.call(*callee, &arguments)?;
        threads.describe(vm, false)?;
        results.iter().map(|&result| threads.share_value(vm, result)).collect()
    })?;
    let answer = answer.map_err(|exception| threads.copy_exception(vm, exception));
    threads.post(vm, &inbox, Letter::Answer(ticket, answer));
    Ok(Values::new())
}

impl Scheduler {
    /// Waits for a letter, a descriptor or a time. Says whether nothing can happen on any thread.
    pub(in crate::tasks) fn idle_among_threads(
        &self,
        vm: &Vm,
        threads: &Threads,
        until: Option<Deadline>,
    ) -> Res<bool> {
        let is_stuck = !self.expects_outside() && !self.awaits_callbacks();
        if !threads.fall_asleep(is_stuck) {
            return threads.read_letters(vm).map(|()| false);
        }
        let is_over = is_stuck && threads.is_main() && threads.pool.activity.has_ceased();
        let polled = if is_over { Ok(()) } else { self.poll(vm, until.map(Deadline::remaining)) };
        threads.inbox.wake_up();
        polled.and_then(|()| threads.read_letters(vm)).map(|()| is_over)
    }
}
