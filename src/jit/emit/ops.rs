//! Ops: the choice of a fast path, and the two ways of running a handler instead.

use super::ir::{I64, InstBuilder, IntCC, WORD, address_of};
use super::state::{Content, Edge, Slot};
use super::{Emitter, machine_type};
use crate::code::{Pc, Register};
use crate::interpreter::{self, Quick};
use crate::jit::compiled::Reason;
use crate::jit::runtime::{self, frameless};
use crate::types::InstalledHandler;
use crate::vm::frame::FrameHeader;
use pir::ops::{Direction, Effect, OpInfo, Type};
use pmc::Kind;
use std::mem::offset_of;

/// The ops that may call PIR but, when they do not, change no object's class.
const READING_OPS: &[&str] = &[
    "exists",
    "defined",
    "elements",
    "iter",
    "if",
    "unless",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "iseq",
    "isne",
    "cmp",
    "join",
    "split",
    "new",
    "typeof",
    "isa",
    "does",
    "can",
    "getattribute",
    "push",
    "unshift",
    "pop",
    "shift",
    "box",
];

impl Emitter<'_> {
    fn info(&self) -> &'static OpInfo {
        self.code().source().code[self.index()].op.info()
    }

    /// Returns false, having added no code, if the instruction has none.
    pub fn translate_fast_path(&mut self) -> bool {
        use Quick::*;
        match self.pc().plain.get() {
            Move => {
                let slot = self.operand_slot(1);
                self.give_slot(slot);
            }
            Clear => self.give_slot(Slot::holding(Content::Constant(0))),
            Jump => self.go_to_label(),
            quick @ (Unbox | UnboxIntAsNum | StoreInBox | IfBox | UnlessBox | IncBox | DecBox
            | BoxInt | BoxNum | BoxStr | AddBoxed | SubBoxed | MulBoxed | DivBoxed
            | ModBoxed | AddToBox | SubFromBox | MulBoxBy | CompareBoxed) => {
                self.translate_boxed(quick)
            }
            quick @ (GetNumberAt | GetReferenceAt | GetBoxedIntAt | GetBoxedNumAt | SetNumberAt
            | SetReferenceAt | SetBoxedAt | Elements | PushNumber | PushReference
            | PushBoxed | Pop | Shift | Iterate | GetFlagAt | SetFlagAt) => {
                self.translate_array(quick)
            }
            quick @ (PushHandler | PopHandler) => return self.translate_handler(quick),
            quick @ (IfIterator | UnlessIterator) => self.test_iterator(quick == UnlessIterator),
            ShiftIterator => self.shift_iterator(),
            Take => self.translate_take(),
            GetAttribute => self.get_attribute(),
            SetAttribute => self.set_attribute(),
            quick @ (New | GetClass | GetGlobal | SetGlobal) => {
                return self.translate_lookup(quick);
            }
            quick @ (FindLexical | StoreLexical) => return self.translate_lexical(quick),
            _ => return self.translate_native(interpreter::signature(self.pc().handler)),
        }
        true
    }

    /// `push_eh` of a label, and `pop_eh`. They need a real frame, but not its registers.
    fn translate_handler(&mut self, quick: Quick) -> bool {
        const HANDLERS: usize = offset_of!(FrameHeader, handlers);
        let Some(frame) = self.frame.filter(|_| self.activations.len() == 1) else { return false };
        let latest = self.load_word(frame, HANDLERS);
        let is_first = self.is_zero(latest);
        let new_latest = if quick == Quick::PopHandler {
            self.fail_if(is_first);
            self.load_word(latest, WORD + offset_of!(InstalledHandler, below))
        } else {
            let (zero, at) = (self.int(0), |offset: usize| 1 + offset / WORD);
            let above = |emitter: &mut Self| {
                let height = emitter.load_word(latest, WORD + offset_of!(InstalledHandler, height));
                emitter.ins().iadd_imm_s(height, 1)
            };
            let mut words = [zero; 1 + <InstalledHandler as pmc::Native>::SLOTS];
            words[0] = self.word(self.vm.classes().installed_handler.word());
            words[at(offset_of!(InstalledHandler, below))] = latest;
            words[at(offset_of!(InstalledHandler, height))] = self.rarely(latest, above, |_| zero);
            words[at(offset_of!(InstalledHandler, address))] = self.int(self.label_address());
            self.allocate(&words)
        };
        self.store(new_latest, frame, HANDLERS);
        true
    }

    /// The address that the instruction takes.
    pub fn label_address(&self) -> i64 {
        let code = self.code();
        let target = code.source().code[self.index()].taken_addresses().next().unwrap_or(0);
        code.address_of(Pc::of(&code.instructions()[target as usize]))
    }

    /// The register whose class the instruction has always found the same, and that class word.
    pub fn steady_guard(&self, pc: Pc) -> Option<(Register, usize)> {
        use Quick::*;
        let operand = match pc.plain.get() {
            StoreInBox | IncBox | DecBox | AddToBox | CompareBoxed | SetNumberAt
            | SetReferenceAt | SetBoxedAt | PushNumber | PushReference | PushBoxed | SetFlagAt => 0,
            Unbox | GetNumberAt | GetReferenceAt | GetBoxedIntAt | GetBoxedNumAt | Elements
            | Pop | Shift | GetFlagAt | ShiftIterator => 1,
            SetAttribute if super::lookups::attribute_offsets(pc).len() == 1 => 0,
            GetAttribute if super::lookups::attribute_offsets(pc).len() == 1 => 1,
            _ => return None,
        };
        let register = pc.register(operand);
        (pc.misses.get() == 0 && !self.code().is_constant(register))
            .then_some((register, pc.guard.get()))
    }

    pub fn run_frameless(&mut self) {
        let result = self.call_handler(self.pc().kind(0));
        result.into_iter().for_each(|slot| self.give_slot(slot));
    }

    /// Runs the op's handler with no frame, and gives its result, as `want` if it has a choice.
    pub fn call_handler(&mut self, want: Kind) -> Option<Slot> {
        let (pc, info) = (self.pc(), self.info());
        let mut inputs = Vec::new();
        for (operand, &(direction, ty)) in info.operands.iter().enumerate() {
            if direction != Direction::Out && ty != Type::L {
                let kind =
                    ty.kind().map_or_else(|| pc.kind(operand), |kind| Kind::ALL[kind as usize]);
                inputs.push((operand, self.value(Register { offset: pc.offset(operand), kind })));
            }
        }
        let scratch = self.scratch(info.operands.len());
        inputs.into_iter().for_each(|(operand, value)| self.store(value, scratch, operand * WORD));
        let stand_in = Box::new(pc.stand_in(info, want));
        let address = self.word(address_of(&*stand_in));
        let runner = frameless::runner_for(&stand_in, info);
        self.stand_ins.push(stand_in);
        let status = self.call_runtime(runner as _, &[scratch, address]);

        (self.allocates, self.state.has_allocated) = (true, true);
        if info.effect != Effect::Pure {
            let has_failed = self.compare_with(IntCC::Equal, status, frameless::FAILED);
            self.exit_if(has_failed, Reason::Failed);
        }
        let has_result = info.operands.first().is_some_and(|first| first.0 != Direction::In);
        if info.effect == Effect::Calls {
            // Even a `push` changes the epoch, if it is onto a MultiSub.
            self.state.is_validated = false;
            let only_gives = has_result && matches!(info.name, "set" | "sprintf");
            if !only_gives && !READING_OPS.contains(&info.name) {
                self.forget_classes();
            }
        }
        if self.label().is_some() {
            self.branch_to_label(status);
        }
        has_result.then(|| Slot::value(self.load(machine_type(want), scratch, 0)))
    }

    /// Writes back the real frame, and has the interpreter run the instruction. Gives the way in
    /// for a callee that returns through the interpreter.
    pub fn run_framed(&mut self) -> Option<Edge> {
        let (frame, pc, index, info) = (self.frame?, self.pc(), self.index(), self.info());
        let flow = self.activation().flow.clone();
        for position in 0..flow.register_count {
            if [&flow.live[index], &flow.writes[index], &self.resumable]
                .iter()
                .any(|set| set.contains(position))
            {
                self.evict(position);
            }
        }
        self.state.slots.fill(Slot::IN_FRAME);
        self.state.is_validated = false;
        let address = self.word(pc.address());
        let outcome =
            self.call_runtime(runtime::framed_runner(pc.plain.get()) as _, &[frame, address]);

        let elsewhere = self.new_block();
        if info.effect == Effect::Leaves {
            self.jump(elsewhere, &[]);
        } else {
            let running = self.load_from(I64, &self.vm.frame);
            let has_left = self.ins().icmp(IntCC::NotEqual, running, frame);
            self.branch_if(has_left, elsewhere);
            if let Some(label) = self.label().filter(|_| info.effect != Effect::Control) {
                let is_taken = self.compare_with(
                    IntCC::Equal,
                    outcome,
                    address_of(&self.code().instructions()[label]) as i64,
                );
                self.branch_to_label(is_taken);
            }
            let is_unexpected = self.differs(outcome, pc.next().address());
            self.branch_if(is_unexpected, elsewhere);
        }
        let onward = self.block.replace(elsewhere);
        self.ins().return_(&[outcome]);
        self.block = onward;
        let may_call = info.effect == Effect::Control || pc.calls_back.get();
        (may_call && onward.is_some() && pc.next().plain.get() != Quick::Fresh)
            .then(|| self.entry_at(index + 1))?
    }
}
