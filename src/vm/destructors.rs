//! Running the `destroy` overrides of the objects that the collector has found dead.

use super::Vm;
use pmc::Severity;
use pmc::heap::Request;
use pmc::prelude::*;
use pmc::types::Exception;

impl Vm {
    /// Those that die meanwhile wait for the next time, so that the program gets on.
    pub(crate) fn destroy_dead_objects(&self) -> Res<()> {
        // Each collection asks again for as long as any are waiting.
        self.heap.requests().clear(Request::Destroy);
        let count = self.heap.doomed_count();
        if count == 0 || self.heap.stack_is_low() || self.is_destroying.replace(true) {
            return Ok(());
        }
        let pending = self.pending.take();
        let mut doomed = std::iter::from_fn(|| self.heap.take_doomed()).take(count);
        let outcome = doomed.try_for_each(|object| self.destroy(object));
        self.pending.replace(pending);
        self.is_destroying.set(false);
        if self.heap.doomed_count() > 0 {
            self.heap.requests().raise(Request::Destroy);
        }
        outcome
    }

    /// Destroys every object that exists now, dead or not: the program has ended.
    pub(crate) fn destroy_all_objects(&self) -> Res<()> {
        self.heap.doom_all();
        self.destroy_dead_objects()
    }

    /// The code that happens to be running is not to blame for an exception, so it sees none.
    fn destroy(&self, object: Pmc) -> Res<()> {
        // It may have changed class, or its class lost the override.
        if !object.class().is_some_and(|class| class.customizes(pmc::Entry::destroy)) {
            return Ok(());
        }
        let Err(thrown) = self.catch(|| object.destroy(self))? else { return Ok(()) };
        let (message, backtrace) = match thrown.cast::<Exception>() {
            Some(exit) if exit.severity.get() == Severity::Exit as i64 => {
                return Err(Throw::new(thrown));
            }
            Some(exception) => self.catch(|| Ok(self.describe_exception(exception)))?.ok(),
            None => None,
        }
        .unwrap_or_default();
        let class = object.class_name();
        self.io
            .write_error(self, &format!("Ignored in destroy of '{class}': {message}\n{backtrace}"));
        Ok(())
    }
}
