//! Handlers and throws in frameless code.
//!
//! An ExceptionHandler refers to its frame. With no frame it stays a virtual cell, and holds a
//! *promise* of one, which a deoptimisation keeps. If it turns out to escape, the compilation is
//! *refused*, and starts again with a frame for that sub.
//!
//! A virtual exception that is thrown to a virtual handler needs no search. If the handler only
//! returns, as it does where a compiler emits `return` as an exception, its code takes the throw's place.

use super::Emitter;
use super::cells::words_of;
use super::ir::WORD;
use super::state::{Content, Slot, State};
use crate::code::{Code, Destination, Pc, Register};
use crate::forms::paths::arrays::{FIRST, LENGTH};
use crate::jit::strategy::{Fallback, NativeTarget, Strategy, UNRELIABLE, ignores_results};
use crate::types::{Continuation, ExceptionHandler, Filter, InstalledHandler};
use pmc::Kind;
use pmc::types::Exception;
use std::mem::offset_of;

/// A longer handler is not copied to its throws.
const MAX_HANDLER_OPS: usize = 8;

/// The distance of an attribute from its object's class word.
macro_rules! at {
    ($type:ty, $field:ident) => {
        WORD + offset_of!($type, $field)
    };
}

impl State {
    /// Where the promise was made, if the content leads to one.
    pub fn promise_in(&self, content: Content) -> Option<Pc> {
        let cells = self.reached_from([content]).into_iter();
        cells.flat_map(|id| words_of(&self.cells, id)).find_map(|word| match word.content {
            Content::Promise { site, .. } => Some(site),
            _ => None,
        })
    }
}

impl Emitter<'_> {
    /// Ends this compilation, and sees to it that the next runs the instruction with a frame.
    pub fn refuse(&mut self, site: Pc) {
        site.misses.update(|misses| misses.max(UNRELIABLE));
        self.jit.refusals.update(|count| count + 1);
        self.fuel.drain();
    }

    /// What stands for the current activation's frame with its chain captured.
    pub fn promise_frame(&self) -> Option<Slot> {
        let (site, activation) = (self.pc(), Some(self.activation().id));
        let promise = Slot::holding(Content::Promise { site, activation });
        if site.misses.get() == 0 { Some(promise) } else { None }
    }

    /// Refuses unless the current activation's handlers are those that a loop started with.
    pub fn expect_handlers(&mut self, at_start: &State, handlers: Content) {
        let is_same = self.state.slots[self.activation().base].content == handlers
            && at_start.agrees_on(&self.state, handlers);
        if let Some(site) = at_start.promise_in(handlers).filter(|_| !is_same) {
            self.refuse(site);
        }
    }

    /// Does what a method that lists a virtual handler's types would. Says whether that is the call.
    pub fn list_types(&mut self, methods: &[NativeTarget]) -> bool {
        let (pc, handler) = (self.pc(), self.operand_slot(0));
        let types = &pc.call_site().arguments.items[1..];
        let suits = matches!(handler.content, Content::Cell { .. })
            && handler.class == self.vm.classes().exception_handler.word()
            && ignores_results(self.vm, pc)
            && !types.is_empty()
            && types.iter().all(|it| it.register.kind == Kind::Int);
        let method = methods.iter().find(|method| suits && method.class_word == handler.class);
        let Some(field) = method.and_then(|it| ExceptionHandler::list_set_by(self.vm, it.function))
        else {
            return false;
        };
        let types = Vec::from_iter(types.iter().map(|it| self.slot(it.register)));
        let list = self.new_array(Kind::Int, &types);
        self.store_virtual(handler.content, WORD + field, list)
    }

    /// Ends the current path with the code of the handler that a `throw` goes to, if it can.
    pub fn throw_locally(&mut self) -> Option<()> {
        let site = self.pc();
        if !site.info().facts.throws_operand || site.misses.get() > 0 {
            return None;
        }
        let exception = self.operand_slot(0);
        let (depth, label) = self.catcher_of(exception)?;
        let (receiver, ops) = self.returning_handler(self.activations[depth].code, label)?;

        // A guard that fails in the handler has the interpreter throw after all.
        self.state.checkpoint = None;
        self.update_checkpoint();
        // Only the interpreter can make these, so the exception must not outlive the handler.
        let thrown = Slot::holding(Content::Promise { site, activation: None });
        for field in [at!(Exception, resume), at!(Exception, handler), at!(Exception, throw_state)]
        {
            self.store_virtual(exception.content, field, thrown);
        }
        let unwound = self.activations.split_off(depth + 1);
        if let Some(callee) = unwound.first() {
            self.state.slots.truncate(callee.base);
        }
        let (waiting_at, failure) = (self.pc(), std::mem::take(&mut self.failure));
        self.assign(receiver, exception);
        for pc in ops {
            if self.block.is_some() {
                self.translate_instruction(pc);
            }
        }
        (self.activation_mut().pc, self.failure) = (waiting_at, failure);
        self.activations.extend(unwound);
        Some(())
    }

    /// The activation whose handler takes the exception, and its label, if all on the way is virtual.
    fn catcher_of(&self, exception: Slot) -> Option<(usize, Pc)> {
        if exception.class != self.vm.class_of::<Exception>().word() {
            return None;
        }
        let state = &self.state;
        let kind = state.constant_at(exception.content, at!(Exception, kind))?;
        let severity = state.constant_at(exception.content, at!(Exception, severity))?;
        for (depth, activation) in self.activations.iter().enumerate().rev() {
            // A tail call may have given up the handlers.
            if activation.sub.is_none() || activation.pc.destination == Destination::Caller {
                return None;
            }
            let mut next = state.slots[activation.base].content;
            while next != Content::Constant(0) {
                let installed = next;
                next = state.word_at(installed, at!(InstalledHandler, below))?.content;
                let handler = state.word_at(installed, at!(InstalledHandler, handler))?;
                let address = if handler.content == Content::Constant(0) {
                    state.constant_at(installed, at!(InstalledHandler, address))?
                } else if self.accepts(handler, activation.id, kind, severity)? {
                    state.constant_at(handler.content, at!(Continuation, address))?
                } else {
                    continue;
                };
                return Some((depth, activation.code.try_instruction_at(address)?));
            }
        }
        None
    }

    /// `None` unless it is a plain handler of this activation's, and all its settings are known.
    fn accepts(&self, handler: Slot, owner: u32, kind: i64, severity: i64) -> Option<bool> {
        let (state, class) = (&self.state, self.vm.classes().exception_handler);
        let frame = state.word_at(handler.content, at!(Continuation, frame))?.content;
        let is_plain = handler.class == class.word()
            && !class.overrides(pmc::Entry::invoke)
            && matches!(frame, Content::Promise { activation, .. } if activation == Some(owner));
        let types = |field| -> Option<Option<Vec<i64>>> {
            let list = state.word_at(handler.content, field)?;
            if list.content == Content::Constant(0) {
                return Some(None);
            }
            let is_ints = list.class == self.vm.classes().integer_array.word();
            let length = state.constant_at(list.content, LENGTH).filter(|_| is_ints)? as usize;
            let first = state.word_at(list.content, FIRST)?.content;
            (0..length)
                .map(|at| state.constant_at(first, at * WORD))
                .collect::<Option<_>>()
                .map(Some)
        };
        let filter = Filter {
            min_severity: state
                .constant_at(handler.content, at!(ExceptionHandler, min_severity))?,
            max_severity: state
                .constant_at(handler.content, at!(ExceptionHandler, max_severity))?,
            types: types(at!(ExceptionHandler, handled_types))?,
            except: types(at!(ExceptionHandler, handled_types_except))?,
        };
        let contains = |types: Vec<i64>| Ok(types.iter().any(|&it| Filter::covers(it, kind)));
        filter.accepts(severity, contains).ok().filter(|_| is_plain)
    }

    /// The register that takes the exception and the ops after that, if they go straight to a return.
    fn returning_handler(&self, code: Code, label: Pc) -> Option<(Register, Vec<Pc>)> {
        if !label.info().facts.takes_results {
            return None;
        }
        let receiver = label.lists().results.single().filter(|it| it.kind == Kind::Pmc)?;
        let mut ops = vec![label.next()];
        while let Some(&pc) = ops.last().filter(|_| ops.len() <= MAX_HANDLER_OPS) {
            let source = code.source().code.get(code.index_of(pc))?;
            let goes_on = source.op.falls_through() && source.branch_targets().next().is_none();
            match self.strategist.strategy(code, pc) {
                Strategy::Return => return Some((receiver, ops)),
                Strategy::Op(Fallback::Exit) if goes_on => ops.push(pc.next()),
                _ => return None,
            }
        }
        None
    }
}
