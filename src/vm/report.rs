//! The report of an exception that nothing caught.

use super::Vm;
use crate::types::Flight;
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
        let suggestion = self.suggestion(&message).unwrap_or_default();
        self.io.write_error(self, &format!("{message}{suggestion}\n{backtrace}"));
        if status == 0 { 1 } else { status }
    }

    /// Its message and its backtrace.
    pub(crate) fn describe_exception(&self, exception: Ref<Exception>) -> (String, String) {
        let message = exception.pmc().get_string(self).unwrap_or(exception.message.get());
        let message = match message.is_empty() {
            true => "No exception handler and no message".to_owned(),
            false => message.to_string().trim_end_matches('\n').to_owned(),
        };
        let flight = exception.flight.get().cast::<Flight>();
        (message, flight.map_or(String::new(), |it| it.backtraces(self).join("\nthrown from\n")))
    }

    /// The class or method that the program may have meant, as the end of the message.
    ///
    /// It is read from the message here, so that a lookup whose failure is caught pays nothing.
    fn suggestion(&self, message: &str) -> Option<String> {
        let classes = Runtime::classes(self);
        let name_of = |class: &Class| class.full_name().to_string();
        let (word, candidates): (String, Vec<String>) = match message.strip_prefix("Class '") {
            Some(rest) => {
                let name =
                    rest.strip_suffix("' not found").or(rest.strip_suffix("' doesn't exist"))?;
                (joined_key(name), classes.iter().map(name_of).collect())
            }
            None => {
                let rest = message.strip_prefix("Method '")?.strip_suffix('\'')?;
                let (method, class) = rest.split_once("' not found for invocant of class '")?;
                let order = classes.iter().find(|known| name_of(known) == class)?.search_order();
                let methods = |class: &Class| -> Vec<String> {
                    class.own_methods().iter().map(|(name, _)| name.to_string()).collect()
                };
                (method.into(), order.iter().flat_map(methods).collect())
            }
        };
        Some(pir::suggestion(
            &word,
            candidates.iter().map(|name| &**name).filter(|&name| name != word),
        ))
    }
}

/// `[ 'A' ; 'B' ]` as the class name `A;B`.
fn joined_key(shown: &str) -> String {
    match shown.strip_prefix("[ '").and_then(|rest| rest.strip_suffix("' ]")) {
        Some(parts) => parts.replace("' ; '", ";"),
        None => shown.into(),
    }
}
