//! The report of an exception that nothing caught.

use super::Vm;
use crate::types::ThrowState;
use pmc::Severity;
use pmc::prelude::*;
use pmc::types::Exception;

impl Vm {
    /// Prints an exception that ended the program, unless it is an `exit`. Returns the status.
    pub(crate) fn report_uncaught(&self, thrown: Throw) -> i64 {
        let Some(exception) = thrown.exception().and_then(Pmc::cast::<Exception>) else { return 1 };
        let status = exception.exit_code.get();
        if exception.severity.get() == Severity::Exit as i64 {
            return status;
        }
        let (message, backtrace) = self.describe_exception(exception);
        let suggestion = self.suggestion(exception).unwrap_or_default();
        self.io.write_error(self, &format!("{message}{suggestion}\n{backtrace}"));
        if status == 0 { 1 } else { status }
    }

    /// Its message and its backtrace.
    pub(crate) fn describe_exception(&self, exception: Ref<Exception>) -> (String, String) {
        let message = exception.pmc().get_string(self).unwrap_or(exception.message.get());
        let message = if message.is_empty() {
            "No exception handler and no message".to_owned()
        } else {
            message.to_string().trim_end_matches('\n').to_owned()
        };
        let state = exception.throw_state.get().cast::<ThrowState>();
        let backtraces = state.map(|state| state.backtraces(self)).unwrap_or_default();
        (message, backtraces.join("\nthrown from\n"))
    }

    /// The class or method that the program may have meant, as the end of the message.
    fn suggestion(&self, exception: Ref<Exception>) -> Option<String> {
        let missing = ThrowState::missing_name(exception)?;
        if missing.message.get() != exception.message.get() {
            return None;
        }
        let methods = |class: &Class| -> Vec<String> {
            class.own_methods().iter().map(|(name, _)| name.to_string()).collect()
        };
        let candidates: Vec<String> = match missing.owner.get().as_class() {
            Some(owner) => owner.search_order().iter().flat_map(methods).collect(),
            None => {
                Runtime::classes(self).iter().map(|class| class.full_name().to_string()).collect()
            }
        };
        let word = missing.name.get().to_string();
        let others = candidates.iter().map(String::as_str).filter(|&name| name != word);
        Some(pir::suggestion(&word, others))
    }
}
