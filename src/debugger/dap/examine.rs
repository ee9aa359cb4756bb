//! The requests about a stopped program.

use crate::debugger::evaluate::Manner;
use crate::debugger::stop::{Scope, Stop, sub_name, variables};
use crate::debugger::{Outcome, values};
use pmc::prelude::*;
use serde_json::{Value as Json, json};

const SCOPES: [(&str, Scope); 3] =
    [("Locals", Scope::Locals), ("Registers", Scope::Registers), ("Lexicals", Scope::Lexicals)];

/// For an editor that asks for all of a long array.
const MOST_ELEMENTS: usize = 10_000;

/// The numbers that it gives the editor hold until the program goes on. The frames count from 1.
/// Each frame's scopes come first among the references, and then the objects.
pub struct Examiner<'a> {
    stop: &'a Stop<'a>,
    objects: Rooted<Value>,
    first_line: u32,
}

fn count(arguments: &Json, name: &str) -> Option<usize> {
    arguments[name].as_u64().and_then(|number| number.try_into().ok())
}

impl<'a> Examiner<'a> {
    pub fn new(stop: &'a Stop<'a>, first_line: u32) -> Examiner<'a> {
        Examiner { stop, objects: Rooted::new(), first_line }
    }

    /// `None` if the request is of another kind.
    pub fn answer(&mut self, command: &str, arguments: &Json) -> Option<Outcome<Json>> {
        Some(match command {
            "stackTrace" => Ok(self.stack_trace(arguments)),
            "scopes" => self.scopes(arguments),
            "variables" => self.variables(arguments),
            "setVariable" => self.set_variable(arguments),
            "evaluate" => self.evaluate(arguments),
            _ => return None,
        })
    }

    fn frame(&self, arguments: &Json) -> Outcome<usize> {
        let number =
            count(arguments, "frameId").map_or(self.stop.first_frame(), |id| id.wrapping_sub(1));
        if number < self.stop.frames.len() {
            Ok(number)
        } else {
            Err("There is no such frame".into())
        }
    }

    fn scope_count(&self) -> usize {
        self.stop.frames.len() * SCOPES.len()
    }

    fn stack_trace(&self, arguments: &Json) -> Json {
        let describe = |number: usize| {
            let name = sub_name(self.stop.frames[number].frame);
            let mut frame = json!({"id": number + 1, "name": name, "line": 0, "column": 0});
            match self.stop.place(number).filter(|place| place.file.path.is_some()) {
                Some(place) => {
                    let path = place.file.path.as_ref().map(|path| path.to_string_lossy());
                    frame["source"] = json!({"name": place.file.name, "path": path});
                    frame["line"] = json!(place.line.saturating_sub(1 - self.first_line));
                    frame["column"] = json!(1);
                }
                None => frame["presentationHint"] = json!("subtle"),
            }
            frame
        };
        let (total, levels) =
            (self.stop.frames.len(), count(arguments, "levels").filter(|&it| it > 0));
        let wanted =
            (count(arguments, "startFrame").unwrap_or(0)..total).take(levels.unwrap_or(total));
        json!({"stackFrames": Vec::from_iter(wanted.map(describe)), "totalFrames": total})
    }

    fn scopes(&self, arguments: &Json) -> Outcome<Json> {
        let references = 1 + self.frame(arguments)? * SCOPES.len()..;
        let describe = |((name, _), reference): (&(&str, Scope), usize)| json!({"name": name, "variablesReference": reference, "expensive": false});
        Ok(json!({"scopes": Vec::from_iter(SCOPES.iter().zip(references).map(describe))}))
    }

    /// `field` is the one that holds the text.
    fn describe(&mut self, value: Value, field: &str) -> Json {
        let mut reference = 0;
        if values::is_compound(value) {
            self.objects.push(value);
            reference = self.scope_count() + self.objects.len();
        }
        json!({
            field: values::summary(self.stop.vm(), value, 1),
            "type": values::type_name(value),
            "variablesReference": reference,
            "indexedVariables": values::length(value),
        })
    }

    fn variables(&mut self, arguments: &Json) -> Outcome<Json> {
        let (stop, scope_count) = (self.stop, self.scope_count());
        let reference = count(arguments, "variablesReference").unwrap_or(0).wrapping_sub(1);
        let object = self.objects.get(reference.wrapping_sub(scope_count)).copied();
        let mut all = Vec::new();
        let mut add = |name: String, value| {
            let mut variable = self.describe(value, "value");
            variable["name"] = json!(name);
            all.push(variable);
        };
        if reference < scope_count {
            let (frame, scope) =
                (stop.frames[reference / SCOPES.len()].frame, SCOPES[reference % SCOPES.len()].1);
            variables(stop.vm(), frame, scope)
                .iter()
                .for_each(|it| add(it.name.clone(), it.value()));
            if let Some(exception) = stop.exception.filter(|_| scope == Scope::Locals) {
                add("$exception".into(), exception.into());
            }
        } else {
            let object = object.ok_or("There is no such variable")?;
            if arguments["filter"] != "indexed" {
                values::visit_named(object, |member, value| add(member.to_string(), value));
            }
            if arguments["filter"] != "named" {
                let start = count(arguments, "start").unwrap_or(0);
                let length =
                    count(arguments, "count").filter(|&it| it > 0).unwrap_or(MOST_ELEMENTS);
                let range = start..start.saturating_add(length);
                values::visit_elements(object, range, |member, value| {
                    add(member.to_string(), value)
                });
            }
        }
        Ok(json!({"variables": all}))
    }

    fn set_variable(&mut self, arguments: &Json) -> Outcome<Json> {
        let reference = count(arguments, "variablesReference").unwrap_or(0).wrapping_sub(1);
        if reference >= self.scope_count() {
            return Err("To change an object, run PIR in the debug console".into());
        }
        let [name, value] = ["name", "value"].map(|it| arguments[it].as_str().unwrap_or_default());
        let frame = reference / SCOPES.len();
        self.stop.evaluate(frame, &format!("{name} = {value}"), Manner::Statements)?;
        Ok(self.describe(self.stop.value_of(frame, name)?, "value"))
    }

    fn evaluate(&mut self, arguments: &Json) -> Outcome<Json> {
        let (frame, text) =
            (self.frame(arguments)?, arguments["expression"].as_str().unwrap_or_default());
        let value = match arguments["context"].as_str() {
            // Pointing at something must not run it.
            Some("hover") => self.stop.look_up(frame, text).ok_or("It is no variable")?,
            Some("repl") if self.stop.look_up(frame, text).is_none() => {
                self.stop.evaluate(frame, text, Manner::Either)?
            }
            _ => self.stop.value_of(frame, text)?,
        };
        Ok(self.describe(value, "result"))
    }
}
