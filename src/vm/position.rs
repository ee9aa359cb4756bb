//! What a program can learn about one frame.

use crate::Vm;
use crate::code::Pc;
use crate::types::{CallContext, Continuation, LexPad};
use crate::vm::Frame;
use crate::vm::frame::CHAIN;
use pir::{Annotation, Operand};
use pmc::prelude::*;

/// A frame and the instruction that it is at.
#[derive(Clone, Copy)]
pub struct Position {
    pub frame: Frame,
    pub pc: Pc,
}

impl Vm {
    pub(crate) fn position(&self) -> Position {
        Position { frame: self.frame(), pc: self.pc.get() }
    }

    /// Where a frame is, if it is waiting for a call to return, and otherwise its start.
    pub(crate) fn position_of(&self, frame: Frame) -> Position {
        let running = self.position().and_callers().find(|position| position.frame == frame);
        running.unwrap_or(Position { frame, pc: frame.code.start() })
    }
}

impl Position {
    /// Only for a frame that is running, or whose chain is captured.
    pub fn and_callers(self) -> impl Iterator<Item = Position> {
        self.frame.positions(self.pc).map(|(frame, pc)| Position { frame, pc })
    }

    /// Its CallContext, from which a program can reach every caller at any later time.
    pub fn context(self, vm: &Vm) -> Ref<CallContext> {
        vm.frame().capture_chain();
        CallContext::of(vm, self.frame)
    }

    /// The continuation that it returns by, or null if it has returned.
    pub fn continuation(self, vm: &Vm) -> Pmc {
        vm.frame().capture_chain();
        if self.frame.has(CHAIN) { Continuation::returning_from(vm, self.frame) } else { Pmc::NULL }
    }

    /// Null if its sub has neither lexicals nor `:lex`.
    pub fn lex_pad(self, vm: &Vm) -> Res<Pmc> {
        let source = self.frame.code.source();
        if source.lexicals.is_empty() && !source.flags.lex {
            return Ok(Pmc::NULL);
        }
        let context = CallContext::of(vm, self.frame);
        if context.pad.get().is_null() {
            let pad = LexPad::of(vm, self.frame)?;
            context.pad.set(pad);
        }
        Ok(context.pad.get())
    }

    fn in_force(&self) -> impl Iterator<Item = &Annotation> {
        self.frame.code.annotations_at(self.pc)
    }

    fn value_of(self, vm: &Vm, annotation: &Annotation) -> Pmc {
        match annotation.value {
            Operand::Int(int) => vm.new_integer(int),
            Operand::Str(id) => vm.new_string(self.frame.code.unit().string(vm, id)),
            _ => Pmc::NULL,
        }
    }

    /// The value that `.annotate` has given `key` here, or null.
    pub fn annotation(self, vm: &Vm, key: Str) -> Pmc {
        let unit = self.frame.code.unit();
        let found = self.in_force().find(|one| unit.string(vm, one.key) == key);
        found.map_or(Pmc::NULL, |annotation| self.value_of(vm, annotation))
    }

    /// A Hash of every annotation in force.
    pub fn annotations(self, vm: &Vm) -> Pmc {
        let (hash, unit) = (vm.new_hash(), self.frame.code.unit());
        for annotation in self.in_force() {
            hash.insert(vm, unit.string(vm, annotation.key), self.value_of(vm, annotation));
        }
        hash.pmc()
    }

    /// `(file:line)` in the PIR, and then in the annotations, if they have both.
    pub fn describe(self) -> String {
        let code = self.frame.code;
        let annotated = code.annotated_location(self.pc);
        let annotated = annotated.map_or(String::new(), |(file, line)| format!(" ({file}:{line})"));
        let (file, line) = code.location(self.pc);
        format!("({file}:{line}){annotated}")
    }

    /// A line for this frame and for each caller.
    pub fn backtrace_text(self) -> String {
        let lines = crate::vm::backtrace::describe(self.frame, self.pc);
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// An array with a Hash of the `sub` and `annotations` of this frame and of each caller.
    pub fn backtrace(self, vm: &Vm) -> Res<Pmc> {
        let describe = |at: Position| {
            vm.hash_of([("sub", at.frame.sub.get()), ("annotations", at.annotations(vm))])
        };
        vm.new_array(&self.and_callers().map(describe).collect::<Vec<_>>()).map(Ref::pmc)
    }
}
