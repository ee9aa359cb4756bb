//! The requests that need no stopped program.

use super::{Adapter, command_of, items};
use crate::debugger::breakpoints::{Breakpoint, Trigger};
use crate::debugger::{Outcome, Session};
use serde_json::{Value as Json, json};
use std::rc::Rc;

/// The editor's check boxes: each one's id, its label and what it stops at.
const FILTERS: [(&str, &str, Trigger); 3] = [
    ("uncaught", "Uncaught exceptions", Trigger::Uncaught),
    ("throw", "All exceptions", Trigger::Throw),
    ("failure", "Failed assertions", Trigger::Failure),
];

fn capabilities() -> Json {
    let filters = FILTERS
        .map(|(id, label, _)| json!({"filter": id, "label": label, "default": id == "uncaught"}));
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsFunctionBreakpoints": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsSteppingGranularity": true,
        "supportsDelayedStackTraceLoading": true,
        "exceptionBreakpointFilters": filters,
    })
}

impl Adapter {
    /// There is no session before the launch.
    pub(super) fn configure(&self, session: Option<&Session>, request: &Json) -> Outcome<Json> {
        let arguments = &request["arguments"];
        match command_of(request) {
            "initialize" => {
                self.first_line.set((arguments["linesStartAt1"] != false).into());
                Ok(capabilities())
            }
            "configurationDone" => Ok(json!({})),
            "setBreakpoints" => self.set_lines(session, arguments),
            "setFunctionBreakpoints" => {
                self.breakpoints.remove_where(|it| matches!(it.trigger, Trigger::Sub(_)));
                let add = |wanted: &Json| {
                    let name = wanted["name"].as_str().unwrap_or_default();
                    json!({"id": self.add(Trigger::Sub(name.into()), wanted).number, "verified": true})
                };
                Ok(
                    json!({"breakpoints": Vec::from_iter(items(&arguments["breakpoints"]).map(add))}),
                )
            }
            "setExceptionBreakpoints" => {
                for (id, _, trigger) in FILTERS {
                    self.breakpoints.remove_where(|it| it.trigger == trigger);
                    if items(&arguments["filters"]).any(|filter| filter == id) {
                        self.breakpoints.add(trigger, None);
                    }
                }
                Ok(json!({}))
            }
            "continue" | "next" | "stepIn" | "stepOut" | "stackTrace" | "scopes" | "variables"
            | "evaluate" | "setVariable" => Err("The program is not stopped".into()),
            other => Err(format!("Corella does not support the request '{other}'")),
        }
    }

    fn add(&self, trigger: Trigger, wanted: &Json) -> Rc<Breakpoint> {
        let text =
            |name: &str| wanted[name].as_str().map(str::trim).filter(|text| !text.is_empty());
        let breakpoint = self.breakpoints.add(trigger, text("condition").map(String::from));
        let first_hit = text("hitCondition").and_then(|text| text.parse::<u64>().ok());
        breakpoint.ignored.set(first_hit.unwrap_or(0).saturating_sub(1));
        breakpoint
    }

    fn set_lines(&self, session: Option<&Session>, arguments: &Json) -> Outcome<Json> {
        let source = &arguments["source"];
        let path =
            source["path"].as_str().or(source["name"].as_str()).ok_or("The source has no path")?;
        self.breakpoints
            .remove_where(|it| matches!(&it.trigger, Trigger::Line { file, .. } if file == path));
        let shift = 1 - self.first_line.get();
        let loaded = session.filter(|session| !session.sources.called(path).is_empty());
        let add = |wanted: &Json| {
            let line = u32::try_from(wanted["line"].as_u64().unwrap_or(0))
                .unwrap_or(u32::MAX)
                .saturating_add(shift);
            let id = self.add(Trigger::Line { file: path.into(), line }, wanted).number;
            // A file that is still to be loaded is taken on trust.
            match loaded.map_or(Some(line), |it| Some(it.sources.resolve(path, line).first()?.line))
            {
                Some(line) => {
                    json!({"id": id, "verified": true, "line": line.saturating_sub(shift), "source": source})
                }
                None => {
                    json!({"id": id, "verified": false, "message": "There is no code at or after this line"})
                }
            }
        };
        Ok(json!({"breakpoints": Vec::from_iter(items(&arguments["breakpoints"]).map(add))}))
    }
}
