use crate::Vm;
use crate::tasks::fiber::State;
use pmc::prelude::*;
use std::time::Duration;

/// The queue of this thread's tasks that are ready to run. Every instance stands for the same one.
#[pmc_type(name = "Scheduler")]
pub struct SchedulerObject {
    id: Cell<i64>,
}

#[pmc_impl]
impl SchedulerObject {
    #[vtable]
    #[vtable(name = "elements")]
    fn get_integer(_: Pmc, vm: &Vm) -> i64 {
        vm.scheduler().ready_tasks().len() as i64
    }

    #[vtable]
    fn push(_: Pmc, vm: &Vm, task: Value) -> Res<()> {
        vm.scheduler().schedule_local(vm, task.to_pmc(vm)?)
    }

    #[vtable]
    fn unshift(_: Pmc, vm: &Vm, task: Value) -> Res<()> {
        let scheduler = vm.scheduler();
        let Some(task) = scheduler.task_for(vm, task.to_pmc(vm)?)? else { return Ok(()) };
        scheduler.schedule_local(vm, task.pmc())?;
        if scheduler.fiber_of(vm, task).is_in(State::Ready) {
            scheduler.promote_latest();
        }
        Ok(())
    }

    /// Takes the next task out of the queue until it is scheduled again. Null if there is none.
    #[vtable]
    fn shift(_: Pmc, vm: &Vm, want: Kind) -> Res<Value> {
        let Some(fiber) = vm.scheduler().dequeue() else { return Value::NULL.convert(vm, want) };
        fiber.set_state(State::Held);
        Value::Pmc(fiber.task.get()).convert(vm, want)
    }

    /// An array of the tasks that are running, are ready to, or wait for a time or a handle.
    #[method]
    fn active_tasks(_: Pmc, vm: &Vm) -> Res<Pmc> {
        let scheduler = vm.scheduler();
        let others = scheduler.ready_tasks().into_iter().chain(scheduler.waits.tasks());
        let all = [scheduler.current.get()].into_iter().chain(others);
        let tasks: Rooted<Pmc> = all.map(|fiber| fiber.task.get()).collect();
        vm.new_array(&tasks).map(Ref::pmc)
    }

    /// Gives or sets the seconds for which a task runs before it can be preempted. At most 1.
    #[method]
    fn quantum(_: Pmc, vm: &Vm, seconds: Option<f64>) -> Res<f64> {
        let quantum = &vm.scheduler().turns.quantum;
        match seconds {
            Some(seconds @ 0.0..=1.0) => quantum.set(Duration::from_secs_f64(seconds)),
            Some(_) => {
                return Err(vm.error(ErrorKind::OutOfBounds, "A quantum is from 0 to 1 second"));
            }
            None => {}
        }
        Ok(quantum.get().as_secs_f64())
    }

    /// Preempts tasks every few ops, in an order that the seed decides, to bring out races. With
    /// no seed it goes back to the clock.
    #[method]
    fn preempt_randomly(_: Pmc, vm: &Vm, seed: Option<i64>) {
        vm.scheduler().turns.randomize(vm, seed.map(|seed| seed as u64));
    }
}
