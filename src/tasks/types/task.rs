use super::{is_callable, is_hash, set_from_hash};
use crate::Vm;
use crate::os::system::coarse_time_of_day;
use crate::tasks::fiber::{KILLED, State};
use pmc::prelude::*;

/// A call that runs beside others: `code`, with `data` as its argument.
#[pmc_type(provides = "invokable")]
pub struct Task {
    #[attribute(fresh, transient)]
    pub id: Cell<i64>,
    /// It is read from a clock that may be a few milliseconds behind.
    birthtime: Cell<f64>,
    #[attribute(shared)]
    pub code: Field<Pmc>,
    #[attribute(shared)]
    pub data: Field<Pmc>,
    /// What `push` has shared with it.
    #[attribute(shared)]
    pub shared: List<Pmc>,
    #[attribute(private, shared, fresh, transient)]
    pub fiber: Field<Pmc>,
}

/// Sets it if a value is given, and gives its value.
fn access(field: &Field<Pmc>, value: Option<Pmc>) -> Pmc {
    if let Some(value) = value {
        field.set(value);
    }
    field.get()
}

#[pmc_impl]
impl Task {
    #[vtable]
    pub fn init(this: Ref<Self>, vm: &Vm) {
        let last_id = &vm.scheduler().last_id;
        last_id.update(|id| id + 1);
        this.id.set(last_id.get());
        this.birthtime.set(coarse_time_of_day().as_secs_f64());
    }

    /// Takes the code, or a Hash with any of `code`, `data` and `birthtime`.
    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, initializer: Pmc) -> Res<()> {
        Self::init(this, vm);
        if initializer.exactly(vm.classes().sub).is_some() || is_callable(vm, initializer) {
            this.code.set(initializer);
        } else if is_hash(vm, initializer) {
            set_from_hash(this.pmc(), vm, initializer, &["code", "data", "birthtime"])?;
        } else if !initializer.is_null() {
            let message = "Task initializer must be a Hash or Sub";
            return Err(vm.error(ErrorKind::InvalidOperation, message));
        }
        Ok(())
    }

    /// A task that has not been scheduled, with the same code and data.
    #[vtable]
    fn clone(this: Pmc, vm: &Vm) -> Res<Pmc> {
        let copy = this.generic_clone(vm)?;
        Self::init(copy.expect(vm)?, vm);
        Ok(copy)
    }

    /// Calls its code at once, in the running task.
    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, _: Args) -> Res<Values> {
        vm.call(this.code.get(), &[this.data.get().into()])
    }

    #[vtable(restartable)]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
    }

    #[vtable]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let object = value.to_pmc(rt)?;
        this.shared.push(rt, object)
    }

    /// The latest of what has been shared with it, or null.
    #[vtable]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        Value::Pmc(this.shared.pop().unwrap_or_default()).convert(rt, want)
    }

    /// Adds a message to those that it will `receive`.
    #[method]
    fn send(this: Ref<Self>, vm: &Vm, message: Pmc) -> Res<()> {
        let scheduler = vm.scheduler();
        scheduler.send(vm, scheduler.fiber_of(vm, this), message)
    }

    /// Gives or sets its code.
    #[method]
    fn code(this: Ref<Self>, _: &Runtime, code: Option<Pmc>) -> Pmc {
        access(&this.code, code)
    }

    /// Gives or sets its code's argument.
    #[method]
    fn data(this: Ref<Self>, _: &Runtime, data: Option<Pmc>) -> Pmc {
        access(&this.data, data)
    }

    /// Ends it for good, wherever it is. None of its handlers runs.
    #[method]
    fn kill(this: Ref<Self>, vm: &Vm) -> Res<()> {
        let scheduler = vm.scheduler();
        scheduler.kill(vm, scheduler.fiber_of(vm, this));
        Ok(())
    }

    /// One of `new`, `active`, `finished`, `failed` and `killed`. News from another thread comes late.
    #[method]
    fn status(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        let fiber = vm.scheduler().fiber_of(vm, this);
        if fiber.is_in(State::Away) {
            vm.scheduler().watch_from_afar(vm, fiber);
        }
        Ok(vm.intern(match () {
            _ if !fiber.failure.get().is_null() => "failed",
            _ if fiber.has(KILLED) => "killed",
            _ if fiber.is_in(State::Finished) => "finished",
            _ if fiber.is_in(State::New) => "new",
            _ => "active",
        }))
    }
}
