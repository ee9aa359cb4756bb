//! Old values that only a deoptimisation would need.
//!
//! An op that throws and is resumed leaves its result's register as it was, so such a register
//! stays live all the way round a loop. It should neither take a machine register nor have its box
//! allocated. It is *spilled* instead, to two words of the stack: a value and nothing, or a tag and
//! the number of a box. A virtual cell saves its words in further places, and a description in the first.

use super::cells::words_of;
use super::ir::{I64, InstBuilder, Value, WORD};
use super::snapshots::Describer;
use super::state::{Content, Slot};
use super::{Emitter, machine_type};
use crate::code::Pc;
use crate::jit::compiled::SpilledCell;
use crate::jit::runtime::{self, Spill};
use cranelift_codegen::ir::StackSlot;
use hashbrown::{HashMap, HashSet};
use pmc::Kind;
use std::rc::Rc;

/// The stack space for spills, which is divided into places.
pub struct Spills {
    space: StackSlot,
    /// By index of the state.
    places: HashMap<usize, usize>,
    pub cells: Vec<Rc<SpilledCell>>,
    /// The places that may hold a promise, each with where that was made.
    promises: Vec<(usize, Pc)>,
    /// The places that the code itself reads.
    read: HashSet<usize>,
}

impl Spills {
    pub fn new(space: StackSlot) -> Spills {
        let (places, cells, promises, read) = Default::default();
        Spills { space, places, cells, promises, read }
    }
}

impl Emitter<'_> {
    /// Whether the code from `instruction` on sets the register at this index of the state before it
    /// reads it, unless something throws.
    pub fn is_only_old_value(&self, index: usize, instruction: usize) -> bool {
        let activation = self.activation();
        let position = index.wrapping_sub(activation.base);
        position < activation.flow.register_count
            && !activation.flow.used[instruction].contains(position)
    }

    fn kind_at(&self, index: usize) -> Kind {
        let activation = self.activation();
        activation.code.kind_at(index - activation.base).unwrap_or(Kind::Int)
    }

    /// Whether the real frame is the better place for the register's old value.
    pub fn spills_to_frame(&self, index: usize) -> bool {
        self.home(index).is_some() && self.kind_at(index) != Kind::Pmc
    }

    /// Puts away the values whose last use was the instruction at `last`.
    pub fn spill_finished(&mut self, last: usize) {
        let (flow, base) = (self.activation().flow.clone(), self.activation().base);
        let Some(live) = flow.live.get(last + 1) else { return };
        for position in flow.reads[last].iter().filter(|&position| live.contains(position)) {
            let index = base + position;
            let is_held = matches!(self.state.slots[index].content, Content::Value(_));
            if !is_held || !self.is_only_old_value(index, last + 1) {
                continue;
            }
            if self.spills_to_frame(index) {
                self.evict(index);
            } else if self.home(index).is_none() {
                self.spill(index);
            }
        }
    }

    /// The content that the register at this index of the state has when it is spilled.
    pub fn spill_place(&mut self, index: usize) -> Content {
        let place = self.spills.places.get(&index).copied().unwrap_or_else(|| self.add_places(1));
        self.spills.places.insert(index, place);
        Content::Spilled(place, self.kind_at(index))
    }

    /// Gives the first.
    fn add_places(&mut self, count: usize) -> usize {
        let size = &mut self.function.sized_stack_slots[self.spills.space].size;
        let first = *size as usize / size_of::<Spill>();
        *size = ((first + count) * size_of::<Spill>()) as u32;
        first
    }

    pub fn spill_address(&mut self, place: usize) -> Value {
        let space = self.spills.space;
        self.ins().stack_addr(I64, space, (place * size_of::<Spill>()) as i32)
    }

    /// A checkpoint needs no earlier value from its place, since that was only an old one too.
    pub fn spill(&mut self, index: usize) {
        self.unseen(|emitter| emitter.store_spilled(index));
    }

    fn store_spilled(&mut self, index: usize) {
        let spilled @ Content::Spilled(place, kind) = self.spill_place(index) else { return };
        if self.state.slots[index].content == spilled {
            return;
        }
        self.allocate_shared(index);
        let (content, address) = (self.slot_at(index).content, self.spill_address(place));
        let first = match content {
            Content::Box { kind, number, .. } => {
                self.store(number, address, WORD);
                self.word(Spill::tag(kind))
            }
            Content::Cell { .. } => self.spill_cell(content, place),
            _ => self.materialize(content, machine_type(kind)),
        };
        self.store(first, address, 0);
        self.state.slots[index] = Slot::holding(spilled);
    }

    /// What another register leads to as well has to keep its identity.
    fn allocate_shared(&mut self, index: usize) {
        let mut unvisited = vec![self.state.slots[index].content];
        if unvisited[0].virtual_id().is_none() {
            return;
        }
        let others = self.state.slots.iter().enumerate().filter(|it| it.0 != index);
        let shared = self.state.reached_from(others.map(|it| it.1.content));
        let mut visited = HashSet::new();
        while let Some(content) = unvisited.pop() {
            match content.virtual_id().filter(|&id| visited.insert(id)) {
                Some(id) if shared.contains(&id) => _ = self.materialize(content, I64),
                Some(id) => {
                    unvisited.extend(words_of(&self.state.cells, id).iter().map(|it| it.content))
                }
                None => {}
            }
        }
    }

    /// Saves the words, and gives what stands for the cell at `own_place`.
    fn spill_cell(&mut self, content: Content, own_place: usize) -> Value {
        self.spills.promises.extend(self.state.promise_in(content).map(|site| (own_place, site)));
        let here = self.checkpoint_here();
        let mut values = Describer::new(&here.places, &here.cells);
        let origin = values.origin(content);
        let place = self.add_places((values.words() * WORD).div_ceil(size_of::<Spill>()));
        let address = self.spill_address(place);
        let cell =
            Rc::new(SpilledCell { origin, cells: self.save_described(values, address), place });
        self.spills.cells.push(cell.clone());
        self.word(Rc::as_ptr(&cell) as usize + 1)
    }

    /// The value. An object is allocated now if it has not been.
    pub fn unspill(&mut self, place: usize, kind: Kind) -> Value {
        let address = self.spill_address(place);
        let value = self.load(machine_type(kind), address, 0);
        if kind != Kind::Pmc {
            return value;
        }
        self.spills.read.insert(place);
        let is_virtual = self.ins().band_imm_s(value, 1);
        let allocate = |emitter: &mut Self| {
            let words = [emitter.spill_address(0), emitter.word(place)];
            emitter.call_runtime(runtime::unspill as _, &words)
        };
        self.rarely(is_virtual, allocate, |_| value)
    }

    /// Only a deoptimisation can keep a promise. Call when all has been translated.
    pub fn check_spilled_promises(&mut self) {
        for (place, site) in std::mem::take(&mut self.spills.promises) {
            if self.spills.read.contains(&place) {
                self.refuse(site);
            }
        }
    }
}
