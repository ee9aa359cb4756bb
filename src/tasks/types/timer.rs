use super::int_key;
use crate::Vm;
use crate::tasks::waiting::{Deadline, Due};
use pmc::prelude::*;

/// From `timer.pasm`.
const SECONDS: i64 = 0;
const MICROSECONDS: i64 = 1;
const FRACTIONAL_SECONDS: i64 = 2;
const REPEAT: i64 = 3;
const INTERVAL: i64 = 4;
const RUNNING: i64 = 5;
const HANDLER: i64 = 6;

/// The shortest time between two ticks, in seconds.
const SHORTEST_INTERVAL: f64 = 1e-6;

/// Schedules a sub after a delay, and then `repeat` more times, or for ever if that is negative.
#[pmc_type(provides = "invokable")]
pub struct Timer {
    #[attribute(shared)]
    code: Field<Pmc>,
    duration: Cell<f64>,
    /// If it is 0, the ticks are `duration` apart.
    interval: Cell<f64>,
    repeat: Cell<i64>,
    /// When it ticks next, or 0 if it is not running.
    #[attribute(private, fresh, transient)]
    due: Cell<i64>,
}

fn unknown(rt: &Runtime, key: i64) -> Throw {
    rt.error(ErrorKind::InvalidOperation, format!("A Timer has no key {key}"))
}

#[pmc_impl]
impl Timer {
    fn set_for(this: Ref<Self>, vm: &Vm, at: Deadline) {
        this.due.set(at.0);
        vm.scheduler().set_timer(vm, at, Due::Tick(this.pmc()));
    }

    fn set_running(this: Ref<Self>, vm: &Vm, is_running: bool) {
        vm.scheduler().waits.remove_timer(Deadline(this.due.take()), this.pmc());
        if is_running {
            Self::set_for(this, vm, Deadline::now().plus(this.duration.get()));
        }
    }

    /// The time `at` that it was set for has come.
    pub(in crate::tasks) fn tick(timer: Pmc, vm: &Vm, at: Deadline, now: Deadline) {
        let Some(this) = timer.cast::<Timer>().filter(|it| it.due.get() == at.0) else { return };
        this.due.set(0);
        if let Some(code) = this.code.get().non_null() {
            vm.scheduler().schedule_unless_active(vm, code);
        }
        if this.repeat.get() != 0 {
            this.repeat.update(|left| left - i64::from(left > 0));
            let interval = if this.interval.get() > 0.0 { &this.interval } else { &this.duration };
            let interval = interval.get().max(SHORTEST_INTERVAL);
            // It keeps to its beat, but does not make up for the ticks that it has missed.
            let next = Some(at.plus(interval)).filter(|&next| next > now);
            Self::set_for(this, vm, next.unwrap_or(now.plus(interval)));
        }
    }

    /// Takes an array of keys and values, and sets each in turn.
    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, settings: Pmc) -> Res<()> {
        let count = settings.non_null().map_or(Ok(0), |settings| settings.elements(vm))?;
        if count % 2 != 0 {
            let message = "Timer initializer must have an even number of elements";
            return Err(vm.error(ErrorKind::InvalidOperation, message));
        }
        for index in (0..count).step_by(2) {
            let key = settings.get_keyed(vm, index.into(), Kind::Int)?;
            Self::set_keyed(this, vm, key, settings.get_keyed(vm, (index + 1).into(), Kind::Pmc)?)?;
        }
        Ok(())
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let value: Value = match int_key(rt, key)? {
            SECONDS => (this.duration.get() as i64).into(),
            MICROSECONDS => ((this.duration.get().fract() * 1e6).round() as i64).into(),
            FRACTIONAL_SECONDS => this.duration.get().into(),
            REPEAT => this.repeat.get().into(),
            INTERVAL => this.interval.get().into(),
            RUNNING => (this.due.get() != 0).into(),
            HANDLER => this.code.get().into(),
            key => return Err(unknown(rt, key)),
        };
        value.convert(rt, want)
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, vm: &Vm, key: Value, value: Value) -> Res<()> {
        match int_key(vm, key)? {
            SECONDS | FRACTIONAL_SECONDS => value.to_num(vm).map(|time| this.duration.set(time)),
            MICROSECONDS => value
                .to_num(vm)
                .map(|time| this.duration.update(|whole| whole.trunc() + time / 1e6)),
            REPEAT => value.to_int(vm).map(|count| this.repeat.set(count)),
            INTERVAL => value.to_num(vm).map(|time| this.interval.set(time)),
            RUNNING => value.to_int(vm).map(|flag| Self::set_running(this, vm, flag != 0)),
            HANDLER => value.to_pmc(vm).map(|code| this.code.set(code)),
            key => Err(unknown(vm, key)),
        }
    }

    /// Starts it.
    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, _: Args) -> Res<Values> {
        Self::set_running(this, vm, true);
        Ok(Values::new())
    }
}
