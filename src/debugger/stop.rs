//! A stopped program: why it stopped, its frames, and their variables.

use super::breakpoints::Breakpoint;
use super::session::Session;
use super::sources::Place;
use super::values::{self, Member};
use super::{Outcome, evaluate};
use crate::Vm;
use crate::code::Register;
use crate::types::Sub;
use crate::vm::{Frame, Position};
use pmc::prelude::*;
use pmc::types::Exception;
use std::rc::Rc;

#[derive(Clone)]
pub enum Reason {
    Entry,
    Step,
    /// Whether the frame has returned to its caller in the usual way.
    Finished(bool),
    Pause,
    /// The program has run `debug_break`.
    Trap,
    Breakpoint(Rc<Breakpoint>),
    BadCondition(Rc<Breakpoint>, String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// What `.param` and `.local` declare.
    Locals,
    /// Such as `$P0`, or all of them in bytecode, which has no names.
    Registers,
    /// Of the frame and of those that it is nested in, less the hidden ones.
    Lexicals,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub frame: Frame,
    pub register: Register,
}

impl Variable {
    pub fn value(&self) -> Value {
        self.frame.get(self.register)
    }
}

/// With its namespace, and with its language unless that is the default.
pub fn sub_name(frame: Frame) -> String {
    let name = frame.sub.get().cast::<Sub>().map(|sub| sub.full_name()).unwrap_or_default();
    name.strip_prefix("parrot;").unwrap_or(&name).into()
}

pub fn variables(vm: &Vm, frame: Frame, scope: Scope) -> Vec<Variable> {
    let mut found = Vec::<Variable>::new();
    if scope == Scope::Lexicals {
        let mut seen = hashbrown::HashSet::new();
        for frame in frame.scopes() {
            for (name, &register) in frame.code.body(vm).lexicals.iter() {
                if seen.insert(name.to_string()) {
                    found.push(Variable { name: name.to_string(), frame, register });
                }
            }
        }
        return found;
    }
    let code = frame.code;
    let register = |of: pir::Register| {
        let kind = Kind::ALL[of.kind as usize];
        code.body(vm).register(kind, of.index as usize)
    };
    match code.program.variables.get(code.index) {
        Some(names) => {
            let wanted =
                names.iter().filter(|it| it.0.starts_with('$') == (scope == Scope::Registers));
            found.extend(wanted.map(|it| Variable {
                name: it.0.clone(),
                frame,
                register: register(it.1),
            }));
        }
        None if scope == Scope::Registers => {
            for kind in pir::Kind::ALL {
                for index in 0..code.source().registers[kind as usize] {
                    let name = format!("${}{index}", kind.letter());
                    found.push(Variable {
                        name,
                        frame,
                        register: register(pir::Register { kind, index }),
                    });
                }
            }
        }
        None => {}
    }
    found
}

/// All that a name can mean in a frame, the likeliest first.
pub fn all_variables(vm: &Vm, frame: Frame) -> Vec<Variable> {
    let scopes = [Scope::Locals, Scope::Registers, Scope::Lexicals];
    scopes.into_iter().flat_map(|scope| variables(vm, frame, scope)).collect()
}

pub struct Stop<'a> {
    pub session: &'a Session,
    pub reason: Reason,
    /// What is being thrown.
    pub exception: Option<Pmc>,
    /// The innermost first. There is at least one.
    pub frames: Vec<Position>,
}

impl Stop<'_> {
    pub fn vm(&self) -> &Vm {
        self.session.vm
    }

    /// The frame to show first: the user's, if the program has stopped in a library.
    pub fn first_frame(&self) -> usize {
        let is_asked_for = matches!(self.reason, Reason::Step | Reason::Breakpoint(_));
        if is_asked_for && self.exception.is_none() {
            return 0;
        }
        self.frames.iter().position(|&at| self.session.has_source(at)).unwrap_or(0)
    }

    pub fn place(&self, number: usize) -> Option<Place> {
        self.session.place(self.frames[number])
    }

    pub fn exception_message(&self) -> Option<String> {
        Some(self.exception?.cast::<Exception>()?.message.get().to_string())
    }

    /// The variables that a frame's parameters fill.
    pub fn parameters(&self, number: usize) -> Vec<Variable> {
        let frame = self.frames[number].frame;
        let all = all_variables(self.vm(), frame);
        let named = |register| {
            let mut names = all.iter().filter(|it| it.frame == frame && it.register == register);
            // A compiler's own name for a lexical says less than the lexical's.
            names.next_back().cloned()
        };
        frame.code.parameters().iter().filter_map(|parameter| named(parameter.register)).collect()
    }

    /// What the call that has just finished has left in its one result.
    pub fn returned_value(&self) -> Option<Value> {
        let Position { frame, pc } = *self.frames.first()?;
        let call = frame.code.instructions().get(frame.code.index_of(pc).checked_sub(1)?)?;
        let result = call.result().filter(|_| matches!(self.reason, Reason::Finished(true)))?;
        Some(frame.get(result))
    }

    /// A variable, or a path such as `shape.corners[0]` from one. No PIR runs.
    pub fn look_up(&self, number: usize, text: &str) -> Option<Value> {
        let variables = all_variables(self.vm(), self.frames[number].frame);
        let roots = variables.iter().map(|it| (it.name.as_str(), it.value()));
        let thrown = self.exception.map(|exception| ("$exception", exception.into()));
        roots.chain(thrown).find_map(|(name, value)| self.follow(value, text.strip_prefix(name)?))
    }

    fn follow(&self, mut value: Value, mut path: &str) -> Option<Value> {
        while !path.is_empty() {
            let member;
            (member, path) = if let Some(rest) = path.strip_prefix('.') {
                let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
                (Member::Attribute(name.into()), rest)
            } else {
                let (key, rest) = path.strip_prefix('[')?.split_once(']')?;
                match key.parse() {
                    Ok(index) => (Member::Index(index), rest),
                    Err(_) => (
                        Member::Key(
                            key.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?.into(),
                        ),
                        rest,
                    ),
                }
            };
            value = values::member(value, &member)?;
        }
        Some(value)
    }

    /// The value of a path, or else of what could follow `=` in PIR.
    pub fn value_of(&self, number: usize, text: &str) -> Outcome<Value> {
        match self.look_up(number, text) {
            Some(value) => Ok(value),
            None => self.evaluate(number, text, evaluate::Manner::Expression),
        }
    }

    pub fn evaluate(&self, number: usize, text: &str, manner: evaluate::Manner) -> Outcome<Value> {
        let outcome = self.session.evaluator.run(self.vm(), self.frames[number], text, manner);
        self.vm().io.synchronize();
        outcome
    }
}
