//! Where each register's value is at a point in the function, and how paths that meet agree.

use super::cells::VirtualCell;
use super::checkpoint::Checkpoint;
use super::ir::{Block, InstBuilder, Type, Value, WORD};
use super::known::Known;
use super::{Emitter, machine_type};
use crate::code::{Pc, Register};
use crate::vm::frame::HANDLERS;
use pmc::Kind;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// In the real frame or a scope frame, and not loaded.
    InFrame,
    Constant(u64),
    Value(Value),
    /// An Integer or a Float that is allocated only if it escapes. Copies have the same `id`.
    Box {
        id: u32,
        kind: Kind,
        number: Value,
    },
    /// An address in a [virtual cell](super::cells).
    Cell {
        id: u32,
        offset: u32,
    },
    /// A word of such a cell that [only the interpreter can fill](super::handlers): with the frame of
    /// this activation, if with anything.
    Promise {
        site: Pc,
        activation: Option<u32>,
    },
    /// In this place among the [spills](super::spills). No other register has the same.
    Spilled(usize, Kind),
}

/// What is known of an object besides a class word.
pub const UNKNOWN: usize = 0;
pub const NOT_NULL: usize = 1;

#[derive(Clone, Copy)]
pub struct Slot {
    pub content: Content,
    /// The real frame does not have this value yet.
    pub dirty: bool,
    /// The object's class word, [`NOT_NULL`] or [`UNKNOWN`].
    pub class: usize,
    /// The object was allocated here with no collection since, so it needs no write barrier.
    pub young: bool,
}

impl Slot {
    pub const IN_FRAME: Slot =
        Slot { content: Content::InFrame, dirty: false, class: UNKNOWN, young: false };

    pub fn holding(content: Content) -> Slot {
        Slot { content, dirty: true, ..Slot::IN_FRAME }
    }

    pub fn value(value: Value) -> Slot {
        Slot::holding(Content::Value(value))
    }

    pub fn constant(bits: usize) -> Slot {
        Slot::holding(Content::Constant(bits as u64))
    }

    /// Keeps what holds on another path too.
    pub fn merge(&mut self, other: &Slot) {
        self.dirty |= other.dirty;
        self.young &= other.young;
        if self.class != other.class {
            self.class = self.class.min(other.class).min(NOT_NULL);
        }
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// The registers of every activation, outermost first.
    pub slots: Vec<Slot>,
    pub cells: Vec<VirtualCell>,
    /// The boxes and cells that this instruction has allocated, by id.
    pub allocated: SmallVec<[(u32, Value); 2]>,
    /// The epoch and the depth of calls have been checked, and cannot have changed since.
    pub is_validated: bool,
    /// `None` once something has changed that a program could see.
    pub checkpoint: Option<Rc<Checkpoint>>,
    pub checkpoint_age: usize,
    pub known: Known,
}

/// A block that still lacks its jump, and what holds at its end.
#[derive(Clone)]
pub struct Edge {
    pub block: Block,
    pub state: State,
}

pub fn offset_of_slot(position: usize) -> usize {
    HANDLERS.offset as usize + position * WORD
}

impl Emitter<'_> {
    /// The register's position in its own activation.
    pub fn position(&self, register: Register) -> usize {
        (register.offset - HANDLERS.offset) as usize / WORD
    }

    /// The type of the register at this index of the state.
    pub fn type_at(&self, index: usize) -> Type {
        let owner = self.activations.iter().rfind(|activation| activation.base <= index);
        owner
            .and_then(|owner| owner.code.kind_at(index - owner.base))
            .map_or(super::I64, machine_type)
    }

    /// The real frame, if the register at this index of the state is one of its.
    pub fn home(&self, index: usize) -> Option<Value> {
        self.frame.filter(|_| index < self.activations[0].flow.register_count)
    }

    /// A lexical stays in any frame that its sub has, where closures can reach it.
    fn stays_in_frame(&self, index: usize) -> bool {
        self.home(index).is_some() && self.activations[0].flow.lexicals.contains(index)
            || self.scope_frame(index).is_some()
    }

    /// A register or constant of the current activation, loaded if need be.
    pub fn slot(&mut self, register: Register) -> Slot {
        match self.code().constant(register) {
            Some(constant) => {
                let class = if constant.to_bits() == 0 { UNKNOWN } else { NOT_NULL };
                Slot { class, ..Slot::holding(Content::Constant(constant.to_bits())) }
            }
            None => self.slot_at(self.activation().base + self.position(register)),
        }
    }

    pub fn slot_at(&mut self, index: usize) -> Slot {
        if let Content::Spilled(place, kind) = self.state.slots[index].content {
            self.state.slots[index] = Slot::value(self.unspill(place, kind));
        }
        if let (Content::InFrame, Some((frame, position))) =
            (self.state.slots[index].content, self.scope_frame(index))
        {
            return self.load_field(self.type_at(index), frame, offset_of_slot(position));
        }
        let (Content::InFrame, Some(frame)) = (self.state.slots[index].content, self.home(index))
        else {
            return self.state.slots[index];
        };
        let content = Content::Value(self.load(self.type_at(index), frame, offset_of_slot(index)));
        let loaded = Slot { content, ..Slot::IN_FRAME };
        if !self.stays_in_frame(index) {
            self.state.slots[index] = loaded;
        }
        loaded
    }

    /// The content as a machine value. This is where a box or a cell escapes.
    pub fn materialize(&mut self, content: Content, ty: Type) -> Value {
        match content {
            Content::Value(value) => value,
            Content::Constant(bits) if ty == super::F64 => {
                self.ins().f64const(f64::from_bits(bits))
            }
            Content::Constant(bits) => self.int(bits as i64),
            Content::Box { id, kind, number } => self.allocated(id).unwrap_or_else(|| {
                let words = [self.word(self.box_class(kind)), number];
                let object = self.allocate(&words);
                self.note_allocation(id, object);
                object
            }),
            Content::Cell { id, offset } => self.address_in_cell(id, offset),
            Content::Promise { site, .. } => {
                self.refuse(site);
                self.int(0)
            }
            Content::Spilled(place, kind) => self.unspill(place, kind),
            Content::InFrame => {
                unreachable!("only a frame's own registers are in it, and they are loaded first")
            }
        }
    }

    pub fn value(&mut self, register: Register) -> Value {
        let content = self.slot(register).content;
        self.materialize(content, machine_type(register.kind))
    }

    /// An operand of the instruction being translated.
    pub fn operand(&mut self, operand: usize) -> Value {
        self.value(self.pc().register(operand))
    }

    pub fn operand_slot(&mut self, operand: usize) -> Slot {
        self.slot(self.pc().register(operand))
    }

    pub fn assign(&mut self, register: Register, slot: Slot) {
        self.assign_at(self.activation().base + self.position(register), slot);
    }

    pub fn assign_at(&mut self, index: usize, slot: Slot) {
        self.state.slots[index] = Slot { dirty: true, ..slot };
        if self.stays_in_frame(index) {
            self.evict(index);
        }
    }

    /// Gives the instruction being translated its result.
    pub fn give(&mut self, value: Value) {
        self.give_slot(Slot::value(value));
    }

    pub fn give_slot(&mut self, slot: Slot) {
        self.assign(self.pc().register(0), slot);
    }

    /// Leaves a register in its frame alone.
    pub fn evict(&mut self, index: usize) {
        let slot = self.state.slots[index];
        if let Some((frame, position)) = self.scope_frame(index).filter(|_| slot.dirty) {
            // No collection has come since the frame was made, so it needs no barrier.
            self.store_field(slot, self.type_at(index), frame, offset_of_slot(position));
        } else if let Some(frame) = self.home(index).filter(|_| slot.dirty) {
            let value = self.materialize(slot.content, self.type_at(index));
            self.writing_back(index, |emitter| emitter.store(value, frame, offset_of_slot(index)));
        }
        self.state.slots[index] = Slot::IN_FRAME;
    }

    /// Lets go of the current activation's registers that nothing reads from this instruction on.
    pub fn drop_dead(&mut self, instruction: usize) {
        let (flow, base) = (self.activation().flow.clone(), self.activation().base);
        for position in
            (0..flow.register_count).filter(|&position| !flow.live[instruction].contains(position))
        {
            match self.home(base + position) {
                Some(_) if self.resumable.contains(position) => self.evict(position),
                Some(_) => self.state.slots[position] = Slot::IN_FRAME,
                None => self.state.slots[base + position] = Slot::holding(Content::Constant(0)),
            }
        }
    }

    /// Notes a fact about every register that holds this object.
    pub fn learn(&mut self, object: Content, class: usize) {
        if let Content::Value(object) = object {
            self.state.known.set_class(object, class);
        }
        self.state.update(|slot| slot.content == object, |slot| slot.class = class);
    }

    /// After something that may have changed any object's class, or the epoch.
    pub fn forget_classes(&mut self) {
        self.state.known.forget_classes();
        let can_change = |slot: &Slot| slot.class > NOT_NULL && slot.content.virtual_id().is_none();
        self.state.update(can_change, |slot| slot.class = NOT_NULL);
        self.state.is_validated = false;
    }

    /// Ends the current path, to be joined with others later.
    pub fn suspend(&mut self) -> Option<Edge> {
        self.fuel.burn(self.state.slots.len());
        Some(Edge { block: self.block.take()?, state: self.state.clone() })
    }

    pub fn switch_to(&mut self, edge: Edge) {
        (self.block, self.state) = (Some(edge.block), edge.state);
    }

    fn on_edge(&mut self, edge: &mut Edge, work: impl FnOnce(&mut Self)) {
        self.block = Some(edge.block);
        std::mem::swap(&mut self.state, &mut edge.state);
        work(self);
        std::mem::swap(&mut self.state, &mut edge.state);
        edge.block = self.block.take().unwrap_or(edge.block);
    }

    /// Carries on where all the edges meet, which is just before `instruction` of the current
    /// activation. With no edges, control cannot be here.
    pub fn join(&mut self, mut edges: Vec<Edge>, instruction: usize) {
        self.block = None;
        // Once the fuel has run out, no path goes on, and the function is thrown away.
        if self.fuel.is_empty() {
            return;
        }
        if edges.len() <= 1 {
            if let Some(only) = edges.pop() {
                self.switch_to(only);
            }
            return;
        }
        self.fuel.burn(4 * edges.len() * edges[0].state.slots.len());
        edges
            .iter_mut()
            .for_each(|edge| self.on_edge(edge, |emitter| emitter.drop_dead(instruction)));
        let count = edges[0].state.slots.len();
        let disagree = |edges: &[Edge], index: usize| {
            edges
                .iter()
                .any(|edge| edge.state.slots[index].content != edges[0].state.slots[index].content)
        };
        let any = |edges: &[Edge], index: usize, test: fn(Slot) -> bool| {
            edges.iter().any(|edge| test(edge.state.slots[index]))
        };
        // Allocating for one register changes the others that share with it, hence the rounds.
        let is_unsettled = |edges: &[Edge], index: usize| match edges[0].state.slots[index].content
        {
            _ if disagree(edges, index) => any(edges, index, |slot| {
                !matches!(slot.content, Content::Value(_) | Content::Constant(_))
            }),
            cell @ Content::Cell { .. } => {
                !edges[1..].iter().all(|edge| edges[0].state.agrees_on(&edge.state, cell))
            }
            _ => false,
        };
        let mut start = 0;
        while let Some(index) = (start..count).chain(0..start).find(|&at| is_unsettled(&edges, at))
        {
            start = index;
            let is_only_old_value = self.is_only_old_value(index, instruction);
            let is_in_frame = any(&edges, index, |slot| slot.content == Content::InFrame);
            for edge in &mut edges {
                self.on_edge(edge, |emitter| match emitter.state.slots[index].content {
                    _ if is_in_frame => emitter.evict(index),
                    _ if is_only_old_value => emitter.spill(index),
                    Content::Spilled(..) => _ = emitter.slot_at(index),
                    _ => emitter.allocate_at(index),
                });
            }
        }

        let block = self.new_block();
        let mut state = edges[0].state.clone();
        let mut varying = Vec::new();
        for (index, slot) in state.slots.iter_mut().enumerate() {
            if disagree(&edges, index) {
                varying.push(index);
                let ty = self.type_at(index);
                slot.content = Content::Value(self.function.dfg.append_block_param(block, ty));
            }
            edges.iter().for_each(|edge| slot.merge(&edge.state.slots[index]));
        }
        state.merge_cells(&edges);
        state.is_validated = edges.iter().all(|edge| edge.state.is_validated);
        edges.iter().for_each(|edge| state.known.intersect(&edge.state.known));
        let shared = |edge: &Edge| edge.state.checkpoint.as_ref().map(Rc::as_ptr);
        if edges.iter().any(|edge| shared(edge) != shared(&edges[0])) {
            state.checkpoint = None;
        }
        for edge in edges {
            self.switch_to(edge);
            self.jump_with(block, &varying);
        }
        self.switch_to(Edge { block, state });
    }

    /// Jumps to a block whose parameters are the registers at these indexes.
    pub fn jump_with(&mut self, block: Block, indexes: &[usize]) {
        let value = |index: &usize| {
            let content = self.slot_at(*index).content;
            self.materialize(content, self.type_at(*index))
        };
        let values: Vec<Value> = indexes.iter().map(value).collect();
        self.jump(block, &values);
    }
}
