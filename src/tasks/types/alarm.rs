use super::{int_key, seconds_since_1970};
use crate::Vm;
use crate::tasks::waiting::{Deadline, Due};
use pmc::prelude::*;

/// From `timer.pasm`.
const TIME: i64 = 8;
const TASK: i64 = 9;

/// Schedules a task or a sub at a time, in seconds since 1970. Calling it sets it.
#[pmc_type(provides = "invokable")]
pub struct Alarm {
    alarm_time: Cell<f64>,
    #[attribute(shared)]
    alarm_task: Field<Pmc>,
}

fn unknown(rt: &Runtime, key: i64) -> Throw {
    rt.error(ErrorKind::InvalidOperation, format!("An Alarm has no key {key}"))
}

#[pmc_impl]
impl Alarm {
    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.alarm_time.get()
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        match int_key(rt, key)? {
            TIME => Value::Num(this.alarm_time.get()).convert(rt, want),
            TASK => Value::Pmc(this.alarm_task.get()).convert(rt, want),
            key => Err(unknown(rt, key)),
        }
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        match int_key(rt, key)? {
            TIME => value.to_num(rt).map(|time| this.alarm_time.set(time)),
            TASK => value.to_pmc(rt).map(|task| this.alarm_task.set(task)),
            key => Err(unknown(rt, key)),
        }
    }

    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, _: Args) -> Res<Values> {
        let no_task = || vm.error(ErrorKind::InvalidOperation, "The Alarm has no task");
        let task = this.alarm_task.get().non_null().ok_or_else(no_task)?;
        let at = Deadline::at(this.alarm_time.get(), seconds_since_1970());
        vm.scheduler().set_timer(vm, at, Due::Schedule(task));
        Ok(Values::new())
    }
}
