//! Escape analysis: a new object, or an array's buffer, is allocated only once its address is needed.
//!
//! Until then it is a *virtual* cell, whose words are part of the state. An exit describes them, and
//! the deoptimisation allocates the cell.

use super::ir::{I64, InstBuilder, Value, WORD};
use super::state::{Content, Edge, NOT_NULL, Slot, State};
use super::{Emitter, machine_type};
use pmc::Kind;
use smallvec::SmallVec;
use std::rc::Rc;

/// Each word takes a machine register or a place on the stack, so a larger cell is allocated at once.
const MAX_WORDS: usize = 16;
/// Likewise when there are this many already.
const MAX_CELLS: usize = 24;

#[derive(Clone)]
pub struct VirtualCell {
    pub id: u32,
    pub words: Rc<[Slot]>,
}

/// The ids of virtual cells and boxes.
pub type Ids = SmallVec<[u32; 8]>;

impl Content {
    /// The id of a cell or a box that has not been allocated.
    pub fn virtual_id(self) -> Option<u32> {
        match self {
            Content::Box { id, .. } | Content::Cell { id, .. } => Some(id),
            _ => None,
        }
    }
}

pub fn words_of(cells: &[VirtualCell], id: u32) -> &[Slot] {
    cells.iter().find(|cell| cell.id == id).map_or(&[], |cell| &cell.words)
}

impl State {
    /// Changes the registers and the words of virtual cells that `suits` picks.
    pub fn update(&mut self, suits: impl Fn(&Slot) -> bool, mut change: impl FnMut(&mut Slot)) {
        self.slots.iter_mut().filter(|slot| suits(slot)).for_each(&mut change);
        for cell in self.cells.iter_mut().filter(|cell| cell.words.iter().any(&suits)) {
            Rc::make_mut(&mut cell.words).iter_mut().filter(|it| suits(it)).for_each(&mut change);
        }
    }

    /// Adds all that is virtual and that the content leads to.
    fn reach(&self, content: Content, found: &mut Ids) {
        if let Some(id) = content.virtual_id().filter(|id| !found.contains(id)) {
            found.push(id);
            words_of(&self.cells, id).iter().for_each(|word| self.reach(word.content, found));
        }
    }

    pub fn reached_from(&self, contents: impl IntoIterator<Item = Content>) -> Ids {
        let mut found = Ids::new();
        contents.into_iter().for_each(|content| self.reach(content, &mut found));
        found
    }

    /// The word that a virtual cell has at this distance from an address in it.
    pub fn word_at(&self, address: Content, distance: usize) -> Option<Slot> {
        let (id, index) = place(address, distance)?;
        words_of(&self.cells, id).get(index).copied()
    }

    pub fn constant_at(&self, address: Content, distance: usize) -> Option<i64> {
        match self.word_at(address, distance)?.content {
            Content::Constant(bits) => Some(bits as i64),
            _ => None,
        }
    }

    /// Call between instructions, when nothing outside the state refers to what is virtual.
    pub fn drop_unreachable_cells(&mut self) {
        self.allocated.clear();
        if !self.cells.is_empty() {
            let reached = self.reached_from(self.slots.iter().map(|slot| slot.content));
            self.cells.retain(|cell| reached.contains(&cell.id));
        }
    }

    /// Whether all that the content leads to is the same in the other state.
    pub fn agrees_on(&self, other: &State, content: Content) -> bool {
        self.reached_from([content]).into_iter().all(|id| {
            let contents = |state: &State| {
                SmallVec::<[_; MAX_WORDS]>::from_iter(
                    words_of(&state.cells, id).iter().map(|word| word.content),
                )
            };
            contents(self) == contents(other)
        })
    }

    /// Keeps what every edge knows of the words of the cells, on which they agree.
    pub fn merge_cells(&mut self, edges: &[Edge]) {
        self.drop_unreachable_cells();
        for cell in &mut self.cells {
            for edge in edges {
                let others = words_of(&edge.state.cells, cell.id);
                if !std::ptr::eq(others, &*cell.words) {
                    let words = Rc::make_mut(&mut cell.words).iter_mut();
                    words.zip(others).for_each(|(word, other)| word.merge(other));
                }
            }
        }
    }
}

/// The cell and the index of the word at this distance from an address.
fn place(address: Content, distance: usize) -> Option<(u32, usize)> {
    let Content::Cell { id, offset } = address else { return None };
    let offset = distance.checked_add(offset as usize).filter(|it| it.is_multiple_of(WORD))?;
    Some((id, offset / WORD))
}

impl Emitter<'_> {
    pub fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// A new cell with these words. It is small enough for a free run.
    pub fn new_cell(&mut self, words: Vec<Slot>, class: usize) -> Slot {
        let is_too_much = words.len() > MAX_WORDS || self.state.cells.len() >= MAX_CELLS;
        let (id, words) = (self.new_id(), words.into_iter().map(|it| self.current(it)).collect());
        self.state.cells.push(VirtualCell { id, words });
        let cell = Slot { class, young: true, ..Slot::holding(Content::Cell { id, offset: 0 }) };
        if is_too_much {
            self.allocate_cell(id);
        }
        self.current(cell)
    }

    /// An object whose other words are zeros.
    pub fn new_object(&mut self, class_word: usize, size: usize, slots: &[Slot]) -> Slot {
        let mut words = vec![Slot::constant(0); size / WORD];
        words[0] = Slot::constant(class_word);
        words[1..][..slots.len()].copy_from_slice(slots);
        self.new_cell(words, class_word)
    }

    /// The slot as it is now, if what it holds has been allocated since it was read from the state.
    pub fn current(&mut self, slot: Slot) -> Slot {
        if slot.content.virtual_id().and_then(|id| self.allocated(id)).is_none() {
            return slot;
        }
        let content = Content::Value(self.materialize(slot.content, I64));
        Slot { content, young: true, ..slot }
    }

    pub fn allocated(&self, id: u32) -> Option<Value> {
        self.state.allocated.iter().find(|it| it.0 == id).map(|it| it.1)
    }

    /// Makes all that refers to something virtual refer to the cell that it has become.
    pub fn note_allocation(&mut self, id: u32, cell: Value) {
        self.state.allocated.push((id, cell));
        let words = self.state.cells.iter().flat_map(|cell| cell.words.iter());
        let mut references: SmallVec<[Content; 2]> = SmallVec::new();
        for content in self.state.slots.iter().chain(words).map(|slot| slot.content) {
            if content.virtual_id() == Some(id) && !references.contains(&content) {
                references.push(content);
            }
        }
        for content in references {
            let address = Content::Value(self.materialize(content, I64));
            let allocate = |slot: &mut Slot| {
                *slot = Slot { class: slot.class, young: true, ..Slot::holding(address) }
            };
            self.state.update(|slot| slot.content == content, allocate);
        }
    }

    /// This is where a cell escapes, and all that it refers to.
    pub fn allocate_cell(&mut self, id: u32) -> Value {
        if let Some(cell) = self.allocated(id) {
            return cell;
        }
        let position = self.state.cells.iter().position(|cell| cell.id == id);
        let words = self.state.cells.remove(position.expect("it is still virtual")).words;
        let words = Vec::from_iter(words.iter().map(|word| self.materialize(word.content, I64)));
        let cell = self.allocate(&words);
        self.note_allocation(id, cell);
        cell
    }

    /// Allocates what the register at this index of the state holds, if that is virtual.
    pub fn allocate_at(&mut self, index: usize) {
        let content = self.state.slots[index].content;
        if content.virtual_id().is_some() {
            self.materialize(content, I64);
        }
    }

    /// Call before the steps of an instruction fork, since each side would allocate its own copy.
    pub fn allocate_operands(&mut self, newer_than: u32) {
        if self.state.cells.is_empty() {
            return;
        }
        let (flow, base) = (self.activation().flow.clone(), self.activation().base);
        let operands =
            flow.reads[self.index()].iter().map(|at| self.state.slots[base + at].content);
        let made = self.state.cells.iter().filter(|cell| cell.id > newer_than);
        let made = made.map(|cell| Content::Cell { id: cell.id, offset: 0 });
        for content in Vec::from_iter(operands.chain(made)) {
            if matches!(content, Content::Cell { .. }) && self.state.promise_in(content).is_none() {
                self.materialize(content, I64);
            }
        }
    }

    /// Reads a word of a virtual cell. `None` if there is none at that address.
    pub fn load_virtual(&mut self, address: Content, distance: usize, kind: Kind) -> Option<Slot> {
        let word = self.state.word_at(address, distance)?;
        match word.content {
            Content::Value(value) if self.function.dfg.value_type(value) != machine_type(kind) => {
                let bits = self.bits_of(value);
                return Some(Slot::value(self.value_with_bits(bits, kind)));
            }
            Content::Promise { site, .. } if kind != Kind::Int => self.refuse(site),
            _ => {}
        }
        Some(word)
    }

    /// Writes a word of a virtual cell, and says whether it could. They never form a cycle.
    pub fn store_virtual(&mut self, address: Content, distance: usize, word: Slot) -> bool {
        let Some((id, index)) = place(address, distance) else { return false };
        let is_inside = (1..words_of(&self.state.cells, id).len()).contains(&index);
        if !is_inside || self.state.reached_from([word.content]).contains(&id) {
            return false;
        }
        for cell in self.state.cells.iter_mut().filter(|cell| cell.id == id) {
            Rc::make_mut(&mut cell.words)[index] = word;
        }
        true
    }

    /// The address that is `distance` further on in a virtual cell, or at its end.
    pub fn move_within(&self, address: Content, distance: i64) -> Option<Slot> {
        let Content::Cell { id, offset } = address else { return None };
        let offset = u32::try_from(i64::from(offset).checked_add(distance)?).ok()?;
        let is_inside = offset as usize <= words_of(&self.state.cells, id).len() * WORD;
        let moved = Slot { class: NOT_NULL, ..Slot::holding(Content::Cell { id, offset }) };
        if is_inside { Some(moved) } else { None }
    }

    pub fn address_in_cell(&mut self, id: u32, offset: u32) -> Value {
        let cell = self.allocate_cell(id);
        if offset == 0 { cell } else { self.ins().iadd_imm_s(cell, i64::from(offset)) }
    }
}
