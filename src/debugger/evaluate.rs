//! Running the user's PIR on a frame's variables.
//!
//! The text becomes a sub that takes the variables that it mentions, and gives them back.

use super::Outcome;
use super::stop::{Variable, all_variables};
use crate::Vm;
use crate::loader::NO_FILE;
use crate::vm::{Position, Root};
use hashbrown::HashMap;
use pir::{Source, Syntax};
use pmc::Cause;
use pmc::prelude::*;
use pmc::types::Exception;
use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Manner {
    /// What can follow `=` or `if`.
    Expression,
    Condition,
    Statements,
    /// Whichever of an expression and statements it is.
    Either,
}

const RESULT: &str = "_result_";
const TYPES: [&str; 4] = ["int", "num", "string", "pmc"];

impl Manner {
    /// The code that gives the value, in the order to try. PIR has no way to ask for a type.
    fn bodies(self, text: &str) -> Vec<String> {
        let assigned = |ty: &str| format!(".local {ty} {RESULT}\n{RESULT} = {text}");
        let tested = format!(
            ".local int {RESULT}\n{RESULT} = 1\nif {text} goto _true_\n{RESULT} = 0\n_true_:"
        );
        let is_number = text.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
        let kinds: &[&str] = match text {
            _ if is_number && text.contains('.') => &["num"],
            _ if is_number => &["int", "num"],
            _ if text.starts_with(['"', '\'']) && !text.ends_with(')') => &["string"],
            _ => &["pmc", "int", "num", "string"],
        };
        let assignments = kinds.iter().map(|ty| assigned(ty));
        match self {
            Manner::Expression => assignments.chain([tested]).collect(),
            Manner::Condition => [tested].into_iter().chain(assignments).collect(),
            Manner::Statements => vec![format!(".local pmc {RESULT}\n{text}")],
            Manner::Either => {
                [Manner::Expression.bodies(text), Manner::Statements.bodies(text)].concat()
            }
        }
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The variables that the text mentions outside its strings, each with a name that PIR can
/// declare, and the text with those names.
fn mentions(text: &str, variables: &[Variable]) -> (Vec<(String, Variable)>, String) {
    let (mut found, mut changed) = (Vec::<(String, Variable)>::new(), String::new());
    let (mut rest, mut quote, mut is_escaped) = (text, None, false);
    while let Some(first) = rest.chars().next() {
        let is_here = |it: &&Variable| {
            !it.name.is_empty()
                && rest.strip_prefix(&it.name).is_some_and(|after| !after.starts_with(is_word))
        };
        let may_start =
            quote.is_none() && !changed.ends_with(is_word) && !matches!(first, '\'' | '"');
        if may_start
            && let Some(variable) =
                variables.iter().rev().filter(is_here).max_by_key(|it| it.name.len())
        {
            let known =
                found.iter().position(|it| it.1.name == variable.name).unwrap_or(found.len());
            if known == found.len() {
                let is_plain = variable.name.chars().all(is_word);
                found.push((
                    if is_plain { variable.name.clone() } else { format!("_{known}_") },
                    variable.clone(),
                ));
            }
            changed += &found[known].0;
            rest = &rest[variable.name.len()..];
            continue;
        }
        quote = match (quote, first) {
            (None, '\'' | '"') => Some(first),
            (Some(open), _) if open == first && !is_escaped => None,
            _ => quote,
        };
        is_escaped = quote == Some('"') && first == '\\' && !is_escaped;
        changed.push(first);
        rest = &rest[first.len_utf8()..];
    }
    (found, changed)
}

/// A string as a literal of PIR's.
fn literal(text: pir::TextRef) -> String {
    let escape = |it: char| format!("\\x{{{:x}}}", it as u32);
    format!(
        "utf8:\"{}\"",
        String::from_iter(String::from_utf8_lossy(text.bytes).chars().map(escape))
    )
}

fn message_of(exception: Pmc) -> String {
    exception.cast::<Exception>().map(|it| it.message.get().to_string()).unwrap_or_default()
}

type RootedSub = (Pmc, Rc<Root>);

#[derive(Default)]
pub struct Evaluator {
    /// By their source, so that a breakpoint's condition is compiled once.
    compiled: RefCell<HashMap<String, Outcome<RootedSub>>>,
    /// A continuation has left the user's PIR, and must go on when the program does.
    has_escaped: Cell<bool>,
}

impl Evaluator {
    pub fn take_escape(&self) -> Res<()> {
        if self.has_escaped.take() { Err(Cause::Unwind.throw()) } else { Ok(()) }
    }

    fn guarded<T>(&self, vm: &Vm, work: impl FnOnce() -> Res<T>) -> Outcome<T> {
        let escaped = "A continuation has left this frame, and will go on with the program";
        if self.has_escaped.get() {
            return Err(escaped.into());
        }
        match vm.catch(work) {
            Ok(outcome) => outcome.map_err(message_of),
            Err(thrown) if thrown.cause() == Cause::Unwind => {
                self.has_escaped.set(true);
                Err(escaped.into())
            }
            Err(_) => Err("Interrupted".into()),
        }
    }

    fn compile(&self, vm: &Vm, source: String) -> Outcome<Pmc> {
        if let Some(known) = self.compiled.borrow().get(&source) {
            return known.clone().map(|it| it.0);
        }
        let sub = self.guarded(vm, || {
            let file = Source::new(NO_FILE, source.as_str());
            Ok(vm.install(vm.compile(&file, Syntax::Pir, &mut Default::default())?)?.main_sub())
        });
        // The rest of a compiler's message points into the text that is made here.
        let sub = sub.map_err(|message| {
            message.lines().next().unwrap_or_default().trim_start_matches("error:imcc:").to_owned()
        });
        let kept = sub.clone().map(|sub| (sub, Root::new(&vm.roots, sub.into())));
        self.compiled.borrow_mut().insert(source, kept);
        sub
    }

    /// Runs in the frame's language and namespace. What it assigns to a variable stays.
    pub fn run(&self, vm: &Vm, at: Position, text: &str, manner: Manner) -> Outcome<Value> {
        let (variables, text) = mentions(text.trim(), &all_variables(vm, at.frame));
        let (program, sub) = (&at.frame.code.program, at.frame.code.source());
        let mut head =
            String::from_iter(sub.hll.map(|hll| format!(".HLL {}\n", literal(program.text(hll)))));
        let path = Vec::from_iter(sub.namespace.iter().map(|&part| literal(program.text(part))));
        _ = writeln!(head, ".namespace [{}]\n.sub '(debugger)' :anon", path.join(";"));
        let mut tail = format!(".return ({RESULT}");
        for (name, variable) in &variables {
            _ = writeln!(head, ".param {} {name}", TYPES[variable.register.kind as usize]);
            _ = write!(tail, ", {name}");
        }
        let mut compiled = Err(String::new());
        for body in manner.bodies(&text) {
            match self.compile(vm, format!("{head}{body}\n{tail})\n.end\n")) {
                Err(_) if compiled.as_ref().is_err_and(|first| !first.is_empty()) => {}
                outcome => compiled = outcome,
            }
            if compiled.is_ok() {
                break;
            }
        }
        let sub = compiled?;
        self.guarded(vm, || {
            let before: Rooted<Value, 4> = variables.iter().map(|it| it.1.value()).collect();
            let results = vm.call(sub, &before)?;
            // The user's own `.return` gives other values.
            if results.len() == 1 + before.len() {
                for (((_, variable), old), &new) in
                    variables.iter().zip(&*before).zip(&results[1..])
                {
                    if new.to_bits() != old.to_bits() {
                        variable.frame.store_lexical(vm, variable.register, new)?;
                    }
                }
            }
            Ok(results.first().copied().unwrap_or_default())
        })
    }

    pub fn test(&self, vm: &Vm, at: Position, condition: &str) -> Outcome<bool> {
        let value = self.run(vm, at, condition, Manner::Condition)?;
        self.guarded(vm, || Ok(!value.is_null() && value.to_bool(vm)?))
    }
}
