//! The types of tasks, timers and sockets. Each is defined when a program first names it.

mod alarm;
mod event_handler;
mod proxy;
mod scheduler;
mod scheduler_message;
mod select;
mod sockaddr;
mod socket;
mod task;
mod timer;

pub use event_handler::EventHandler;
pub use proxy::Proxy;
pub use scheduler_message::SchedulerMessage;
pub use select::Select;
pub use socket::Socket;
pub use task::Task;
pub use timer::Timer;

use pmc::DeferredType;
use pmc::prelude::*;
use pmc::types::Key;

pub static TYPES: &[DeferredType] = &[
    DeferredType::of::<alarm::Alarm>(),
    DeferredType::of::<EventHandler>(),
    DeferredType::of::<Proxy>(),
    DeferredType::of::<scheduler::SchedulerObject>(),
    DeferredType::of::<SchedulerMessage>(),
    DeferredType::of::<Select>().in_library("select"),
    DeferredType::of::<sockaddr::Sockaddr>(),
    DeferredType::of::<Socket>(),
    DeferredType::of::<Task>(),
    DeferredType::of::<Timer>(),
];

fn seconds_since_1970() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn int_key(rt: &Runtime, key: Value) -> Res<i64> {
    Key::split(key).0.to_int(rt)
}

/// Sets those of the attributes that a Hash has an entry for.
fn set_from_hash(this: Pmc, rt: &Runtime, hash: Pmc, names: &[&str]) -> Res<()> {
    for name in names.iter().map(|name| rt.intern(name)) {
        let value = hash.get_keyed(rt, name.into(), Kind::Pmc)?;
        if !value.is_null() {
            this.set_attribute(rt, None, name, value)?;
        }
    }
    Ok(())
}

fn is_hash(rt: &Runtime, object: Pmc) -> bool {
    object.class().is_some_and(|class| class.provides(rt, "hash"))
}

pub fn is_callable(rt: &Runtime, object: Pmc) -> bool {
    let can_be_called =
        |class: Class| class.provides(rt, "invokable") || class.customizes(pmc::Entry::invoke);
    object.class().is_some_and(can_be_called)
}
