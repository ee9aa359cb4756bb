//! Guards, and the exits that they take.

use super::Emitter;
use super::checkpoint::Checkpoint;
use super::ir::{Block, I8, I32, I64, InstBuilder, IntCC, Value, address_of};
use super::scopes::Scope;
use super::snapshots::Describer;
use super::state::{Content, Edge, NOT_NULL, Slot, offset_of_slot};
use crate::code::Pc;
use crate::forms::Role;
use crate::jit::budget::KEPT_SLOT;
use crate::jit::compiled::{Exit, ExitFrame, FrameOrigin, Reason, Snapshot};
use crate::jit::runtime;
use crate::jit::strategy::{Fallback, role};
use crate::vm::frame::FrameHeader;
use std::rc::Rc;

/// What becomes of the guards that fail in the instruction being translated.
#[derive(Default)]
pub struct Failure {
    /// Whether they are gathered in `edges`, for a slower way of doing the same.
    pub is_handled: bool,
    pub edges: Vec<Edge>,
    /// The exit that they share, and the registers as it saves them.
    exit: Option<(Block, Vec<Content>)>,
    /// The same while there is a checkpoint.
    rollback: Option<(Block, Rc<Checkpoint>)>,
}

impl Emitter<'_> {
    pub fn begin_instruction(&mut self, pc: Pc, fallback: Fallback) {
        self.activation_mut().pc = pc;
        self.failure = Failure { is_handled: fallback != Fallback::Exit, ..Failure::default() };
    }

    /// Gives up the fast path if the condition holds. The instruction must have had no effect yet.
    pub fn fail_if(&mut self, condition: Value) {
        let block = self.failure_block();
        self.branch_if(condition, block);
    }

    /// Ends the current path by giving up the fast path.
    pub fn give_up(&mut self) {
        let block = self.failure_block();
        self.jump(block, &[]);
    }

    /// Gives up the fast path, where the caller will add more code to it.
    pub fn fail(&mut self) {
        self.give_up();
        // What follows is never reached, and Cranelift removes it.
        self.block = Some(self.new_block());
    }

    fn failure_block(&mut self) -> Block {
        self.fuel.burn(self.state.slots.len());
        if self.failure.is_handled {
            let block = self.new_block();
            self.failure.edges.push(Edge { block, state: self.state.clone() });
            return block;
        }
        if let Some(checkpoint) = &self.state.checkpoint {
            if let Some((block, known)) = &self.failure.rollback
                && Rc::ptr_eq(known, checkpoint)
            {
                return *block;
            }
            let (checkpoint, block) = (checkpoint.clone(), self.exit_block(Reason::Guard, None));
            self.failure.rollback = Some((block, checkpoint));
            return block;
        }
        // Loading a register changes nothing that an exit saves.
        let unsaved = |slot: &Slot| if slot.dirty { slot.content } else { Content::InFrame };
        let contents: Vec<Content> = self.state.slots.iter().map(unsaved).collect();
        match &self.failure.exit {
            Some((block, saved)) if *saved == contents => *block,
            _ => {
                let block = self.exit_block(Reason::Guard, None);
                self.failure.exit = Some((block, contents));
                block
            }
        }
    }

    pub fn exit_if(&mut self, condition: Value, reason: Reason) {
        let block = self.exit_block(reason, None);
        self.branch_if(condition, block);
    }

    pub fn exit(&mut self, reason: Reason) {
        let block = self.exit_block(reason, None);
        self.jump(block, &[]);
    }

    /// Exits with the results of the instruction being translated, as frameless code gives them.
    pub fn exit_to_deliver(&mut self, kinds: Content, first: Content) {
        let block = self.exit_block(Reason::Guard, Some((kinds, first)));
        self.jump(block, &[]);
    }

    /// A block that exits for the instruction being translated, possibly with its result.
    fn exit_block(&mut self, mut reason: Reason, results: Option<(Content, Content)>) -> Block {
        let has_run = results.is_some() || matches!(reason, Reason::Callee | Reason::Failed);
        let checkpoint = self.state.checkpoint.clone().filter(|_| !has_run);
        let (current, block) = (self.block, self.new_cold_block());
        let snapshot = if let Some(checkpoint) = checkpoint {
            let (saving, snapshot) = checkpoint.exit.get_or_init(|| {
                let saving = self.new_cold_block();
                let number = self.function.dfg.append_block_param(saving, I64);
                self.block = Some(saving);
                let values = Describer::new(&checkpoint.places, &checkpoint.cells);
                let snapshot = self.save(&checkpoint, reason, values);
                self.jump(self.leave, &[number]);
                (saving, snapshot)
            });
            self.block = Some(block);
            let number = self.word(self.exits.len());
            self.jump(*saving, &[number]);
            snapshot.clone()
        } else {
            self.block = Some(block);
            let here = self.checkpoint_here();
            let mut values = Describer::new(&here.places, &here.cells);
            if let Some((kinds, first)) = results {
                reason = Reason::Deliver(values.origin(kinds), values.origin(first));
            }
            let snapshot = self.save(&here, reason, values);
            let number = self.word(self.exits.len());
            self.jump(self.leave, &[number]);
            snapshot
        };
        self.exits.push(Exit { reason, cause: self.pc(), snapshot });
        self.block = current;
        block
    }

    /// Saves the registers that the interpreter needs in the scratch space, and describes them.
    fn save(&mut self, at: &Checkpoint, reason: Reason, mut values: Describer) -> Rc<Snapshot> {
        let mut frames = Vec::new();
        for place in &at.places {
            let (flow, index) = (&place.flow, place.code.index_of(place.pc));
            let mut registers = Vec::new();
            for (position, slot) in at.slots[place.base..][..flow.register_count].iter().enumerate()
            {
                // If the op throws and is resumed, its result register keeps its old value.
                // `new` has its object there while `init` runs.
                let is_read = flow.live[index].contains(position)
                    || flow.writes[index].contains(position)
                        && (reason == Reason::Failed
                            || matches!(role(place.pc), Role::Initializer { .. }));
                let is_needed = match place.sub {
                    None => slot.dirty && (is_read || self.resumable.contains(position)),
                    Some(_) => {
                        is_read && !matches!(slot.content, Content::Constant(0) | Content::InFrame)
                    }
                };
                if is_needed {
                    registers.push((offset_of_slot(position) as u32, values.origin(slot.content)));
                }
            }
            let frame = match (place.sub, place.scope) {
                (None, _) => FrameOrigin::Real,
                (_, Scope::Own(frame)) => FrameOrigin::Scope(values.origin(Content::Value(frame))),
                (Some(sub), scope) => {
                    let outer =
                        if let Scope::Outer(it) = scope { it } else { Content::Constant(0) };
                    FrameOrigin::New { sub: values.origin(sub), outer: values.origin(outer) }
                }
            };
            frames.push(ExitFrame { code: place.code, pc: place.pc, frame, registers });
        }
        let written: usize = frames.iter().map(|frame| frame.registers.len()).sum();
        self.fuel.burn(at.slots.len() + written * KEPT_SLOT + values.words().pow(2) / 8);
        let scratch = self.scratch(values.words());
        Rc::new(Snapshot { frames, cells: self.save_described(values, scratch) })
    }

    /// Adds the block that all exits end in.
    pub fn finish_exits(&mut self) {
        let leave = self.leave;
        self.function.layout.append_block(leave);
        self.function.layout.set_cold(leave);
        self.block = Some(leave);
        let number = self.function.dfg.append_block_param(leave, I64);
        let frame = self.frame.unwrap_or_else(|| self.int(0));
        let arguments = [
            self.word(address_of(self.jit)),
            self.word(address_of(self.compiled)),
            number,
            self.scratch(0),
            self.spill_address(0),
            frame,
        ];
        let status = self.call_runtime(runtime::leave as _, &arguments);
        // For frameless code the status is 0.
        let results = vec![status; self.function.signature.returns.len()];
        self.ins().return_(&results);
    }

    /// Exits if a request is waiting: for a collection, say, or an interrupt.
    pub fn poll(&mut self) {
        let is_due = self.load_from(I8, self.vm.heap.requests().byte());
        self.exit_if(is_due, Reason::Pause);
    }

    /// How many more calls the real frame's sub may nest before the limit, less those inlined.
    pub fn room_below(&mut self, frame: Value) -> Value {
        let limit = self.load_from(I32, &self.vm.recursion_limit);
        let depth = self.load(I32, frame, std::mem::offset_of!(FrameHeader, depth));
        let (limit, depth) = (self.ins().uextend(I64, limit), self.ins().uextend(I64, depth));
        let room = self.ins().isub(limit, depth);
        self.ins().iadd_imm_s(room, -super::DEPTH_MARGIN)
    }

    /// Makes sure that the assumptions hold, and that there is room for calls with no frame.
    pub fn validate(&mut self) {
        if std::mem::replace(&mut self.state.is_validated, true) {
            return;
        }
        let (now, checked) =
            (self.load_from(I64, self.vm.epoch()), self.load_from(I64, &self.compiled.epoch));
        let has_changed = self.ins().icmp(IntCC::NotEqual, now, checked);
        self.exit_if(has_changed, Reason::Epoch);
        if let Some(frame) = self.frame {
            let room = self.room_below(frame);
            let is_deep = self.compare_with(IntCC::SignedLessThan, room, 0);
            self.exit_if(is_deep, Reason::Pause);
        }
    }

    /// Relies on `holds` staying true for as long as the epoch stays.
    pub fn assume(&mut self, holds: impl Fn(&crate::Vm) -> bool + 'static) {
        self.validate();
        self.assumptions.push(Box::new(holds));
    }

    /// The object, which fails the fast path if it is null.
    pub fn expect_object(&mut self, slot: Slot) -> Value {
        let object = self.materialize(slot.content, I64);
        if slot.class < NOT_NULL && slot.content.virtual_id().is_none() {
            let is_null = self.is_zero(object);
            self.fail_if(is_null);
            self.learn(slot.content, NOT_NULL);
        }
        object
    }

    /// The object, which fails the fast path unless it has this class word.
    pub fn expect_class(&mut self, slot: Slot, class_word: usize) -> Value {
        // Null's class word is what `UNKNOWN` is too.
        if class_word == pmc::Pmc::NULL.class_word() {
            let value = self.materialize(slot.content, I64);
            self.fail_if(value);
            return value;
        }
        let object = self.expect_object(slot);
        if slot.class != class_word {
            self.keep_class(class_word);
            let actual = self.load_word(object, 0);
            let differs = self.differs(actual, class_word);
            self.fail_if(differs);
            self.learn(Content::Value(object), class_word);
        }
        object
    }

    /// The same, for a caller that does not need the object's address.
    pub fn check_class(&mut self, slot: Slot, class_word: usize) {
        if slot.content.virtual_id().is_none() {
            self.expect_class(slot, class_word);
        } else if let Some(Content::Value(actual)) =
            self.state.word_at(slot.content, 0).map(|word| word.content)
        {
            self.keep_class(class_word);
            let differs = self.differs(actual, class_word);
            self.fail_if(differs);
        } else if slot.class != class_word {
            self.fail();
        }
    }

    /// The word that goes with the class word of an object, or with null's. It fails for any other.
    pub fn select_by_class(&mut self, slot: Slot, entries: &[(usize, usize)]) -> Value {
        if let [(class_word, word)] = *entries {
            self.check_class(slot, class_word);
            return self.word(word);
        }
        let (object, found) = (self.materialize(slot.content, I64), self.new_block());
        let try_next = |emitter: &mut Self, differs: Value, word: usize| {
            let (word, next) = (emitter.word(word), emitter.new_block());
            emitter.ins().brif(differs, next, &[], found, &[word.into()]);
            emitter.block = Some(next);
        };
        let null = pmc::Pmc::NULL.class_word();
        match entries.iter().find(|entry| entry.0 == null) {
            Some(&(_, word)) => try_next(self, object, word),
            None => _ = self.expect_object(Slot { content: Content::Value(object), ..slot }),
        }
        let actual = self.load_word(object, 0);
        for &(class_word, word) in entries.iter().filter(|entry| entry.0 != null) {
            self.keep_class(class_word);
            let differs = self.differs(actual, class_word);
            try_next(self, differs, word);
        }
        self.give_up();
        self.block = Some(found);
        self.function.dfg.append_block_param(found, I64)
    }

    /// Runs `attempt`, and returns the edges on which it failed instead of letting them exit.
    pub fn trying(&mut self, attempt: impl FnOnce(&mut Self)) -> Vec<Edge> {
        let outer = self.start_trying();
        attempt(self);
        self.stop_trying(outer)
    }

    pub fn start_trying(&mut self) -> Failure {
        std::mem::replace(&mut self.failure, Failure { is_handled: true, ..Failure::default() })
    }

    pub fn stop_trying(&mut self, outer: Failure) -> Vec<Edge> {
        std::mem::replace(&mut self.failure, outer).edges
    }
}
