//! What the debugger needs of the scheduler.

use super::Scheduler;
use super::fiber::{FiberRef, State};
use super::types::Task;
use crate::Vm;
use crate::vm::Position;

/// A task that has been scheduled and has not ended.
pub struct Listed {
    pub id: i64,
    pub state: &'static str,
    /// `None` if it has not started.
    pub position: Option<Position>,
}

impl Scheduler {
    /// Nothing else lists a task that waits for a message, so that it can be collected.
    #[cold]
    pub(super) fn keep_for_debugger(&self, fiber: FiberRef) {
        let mut started = self.started.borrow_mut();
        if started.len().is_power_of_two() {
            *started = started.iter().copied().filter(|it| it.is_active()).collect();
        }
        started.push(fiber);
    }

    /// Tells the running task from the others. It is zero for the main one.
    pub fn running_key(&self) -> usize {
        if self.is_main(self.current.get()) { 0 } else { self.current.get().pmc().raw().addr() }
    }

    /// In the order of their ids.
    pub fn list(&self, vm: &Vm) -> Vec<Listed> {
        let describe = |fiber: &FiberRef| {
            let states = [
                (State::Running, "running"),
                (State::Ready, "ready"),
                (State::Receiving, "receiving"),
                (State::Held, "held"),
            ];
            let state = states.iter().find(|it| fiber.is_in(it.0)).map_or("waiting", |it| it.1);
            let saved = fiber.frame.get().0.map(|frame| {
                let pc = frame.code.try_instruction_at(fiber.address.get());
                Position { frame, pc: pc.unwrap_or(frame.code.start()) }
            });
            let position = if self.is_current(*fiber) { Some(vm.position()) } else { saved };
            Listed {
                id: fiber.task.get().cast::<Task>().map_or(0, |task| task.id.get()),
                state,
                position,
            }
        };
        let (started, ready) = (self.started.borrow(), self.ready_tasks());
        let all = [&self.main].into_iter().chain(started.iter()).chain(ready.iter());
        let mut listed: Vec<_> = all.filter(|fiber| fiber.is_active()).map(describe).collect();
        listed.sort_by_key(|task| task.id);
        listed.dedup_by_key(|task| task.id);
        listed
    }

    /// Does something that may run PIR, during which no other task runs.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_busy = self.is_busy.replace(true);
        let outcome = work();
        self.is_busy.set(was_busy);
        outcome
    }
}
