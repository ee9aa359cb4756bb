//! Which registers are live where, and the order and loops of the blocks that have run.

use crate::code::{Code, Pc};
use crate::forms::{OverrideArgument, override_arguments};
use crate::vm::frame::HANDLERS;
use pir::Operand;
use pir::ops::{Direction, Effect, Type};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

/// A set of registers, numbered by their position in the frame.
#[derive(Clone, PartialEq)]
pub struct Registers(SmallVec<[u64; 2]>);

impl Registers {
    pub fn empty(count: usize) -> Registers {
        Registers(SmallVec::from_elem(0, count.div_ceil(64)))
    }

    pub fn contains(&self, register: usize) -> bool {
        self.0[register / 64] >> (register % 64) & 1 != 0
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * at + rest.trailing_zeros() as usize)
        })
    }

    fn insert(&mut self, register: usize) {
        self.0[register / 64] |= 1 << (register % 64);
    }

    fn meets(&self, other: &Registers) -> bool {
        self.0.iter().zip(&other.0).any(|(word, other)| word & other != 0)
    }

    pub fn add(&mut self, other: &Registers) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn remove(&mut self, other: &Registers) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= !other);
    }
}

/// Liveness that has not settled after this many passes is taken to be everything.
const MAX_PASSES: usize = 24;
const MAX_COMPUTED_EDGES: usize = 128;
const MAX_LIVENESS_BITS: usize = 1 << 24;

/// What holds for a sub whatever it has run so far. The vectors go by instruction.
pub struct Flow {
    pub register_count: usize,
    pub reads: Vec<Registers>,
    pub writes: Vec<Registers>,
    /// The registers whose values may be read from just before each instruction on.
    pub live: Vec<Registers>,
    /// Those of them that are read even if nothing throws and no operator is overridden.
    pub used: Vec<Registers>,
    /// Those that code elsewhere can read at any time: the lexicals, and the latest handler.
    pub lexicals: Registers,
    /// The labels that a handler, a continuation or a computed jump can go to.
    pub taken_labels: Vec<usize>,
    blocks: Vec<Range<usize>>,
}

fn successors(code: &[pir::Instruction], index: usize) -> impl Iterator<Item = usize> {
    let next = (code[index].op.falls_through() && index + 1 < code.len()).then_some(index + 1);
    code[index].branch_targets().map(|target| target as usize).chain(next)
}

/// The labels whose addresses it takes, and the ops that its local calls come back to.
fn taken_labels(code: &[pir::Instruction]) -> impl Iterator<Item = usize> {
    let labels = code.iter().flat_map(pir::Instruction::taken_addresses);
    let after_links = (1..code.len()).filter(|&index| code[index - 1].op.info().facts.links);
    labels.map(|label| label as usize).chain(after_links)
}

/// Those of them that compiled code tests for at a computed jump: all that have run, or none if
/// that would make too many edges.
pub fn destinations(code: Code) -> Vec<usize> {
    let linked = code.instructions();
    let jumps = linked.iter().filter(|op| op.has_run() && op.info().facts.computes_jump).count();
    let mut all: Vec<_> =
        taken_labels(&code.source().code).filter(|&index| linked[index].has_run()).collect();
    all.sort_unstable();
    all.dedup();
    if jumps * all.len() > MAX_COMPUTED_EDGES { Vec::new() } else { all }
}

/// Like [`successors`], with the [`destinations`] of a computed jump, which `known` keeps.
fn all_successors(
    code: Code,
    index: usize,
    known: &OnceCell<Vec<usize>>,
) -> impl Iterator<Item = usize> {
    let source = &code.source().code[..];
    let is_computed = source[index].op.info().facts.computes_jump;
    let computed = if is_computed { &known.get_or_init(|| destinations(code))[..] } else { &[] };
    let plain: SmallVec<[usize; 2]> = successors(source, index).collect();
    plain.into_iter().chain(computed.iter().copied())
}

/// The instructions that have run, and that branches lead to from `roots` through such.
pub fn reachable(code: Code, roots: &[usize]) -> Vec<Pc> {
    let (source, linked) = (&code.source().code[..], code.instructions());
    let (mut unvisited, mut seen, mut found) =
        (roots.to_vec(), vec![false; source.len()], Vec::new());
    let computed = OnceCell::new();
    while let Some(index) = unvisited.pop() {
        if index < source.len()
            && linked[index].has_run()
            && !std::mem::replace(&mut seen[index], true)
        {
            found.push(Pc::of(&linked[index]));
            unvisited.extend(all_successors(code, index, &computed));
        }
    }
    found
}

fn add_registers(code: Code, operand: &Operand, set: &mut Registers) {
    match operand {
        &Operand::Register(register) => set.insert(code.position_of(register)),
        Operand::Key(parts) => parts.iter().for_each(|part| add_registers(code, part, set)),
        Operand::List(items) => {
            let operands = items.iter().flat_map(|item| [Some(&item.value), item.name.as_ref()]);
            operands.flatten().for_each(|operand| add_registers(code, operand, set));
        }
        _ => {}
    }
}

impl Flow {
    pub fn of(code: Code) -> Flow {
        let source = code.source();
        let register_count = code.register_count();
        let none = Registers::empty(register_count);
        let (mut reads, mut writes) =
            (vec![none.clone(); source.code.len()], vec![none.clone(); source.code.len()]);
        for (index, instruction) in source.code.iter().enumerate() {
            for (&(direction, ty), operand) in
                instruction.op.info().operands.iter().zip(&instruction.operands)
            {
                if direction != Direction::In || ty == Type::Params {
                    add_registers(code, operand, &mut writes[index]);
                }
                if direction != Direction::Out && ty != Type::Params {
                    add_registers(code, operand, &mut reads[index]);
                }
            }
        }
        let mut lexicals = none.clone();
        source
            .lexicals
            .iter()
            .for_each(|lexical| lexicals.insert(code.position_of(lexical.register)));
        if source.code.iter().any(|instruction| instruction.op.info().facts.handles) {
            lexicals.insert(0);
        }
        let starts: Vec<usize> =
            source.block_starts().into_iter().map(|start| start as usize).collect();
        let ends = starts.iter().copied().skip(1).chain([source.code.len()]);
        let mut flow = Flow {
            register_count,
            live: vec![none.clone(); source.code.len()],
            used: vec![none; source.code.len()],
            reads,
            writes,
            lexicals,
            taken_labels: taken_labels(&source.code).collect(),
            blocks: starts.iter().zip(ends).map(|(&start, end)| start..end).collect(),
        };
        let mut all = Registers::empty(register_count);
        (0..register_count).for_each(|register| all.insert(register));
        if (0..MAX_PASSES).all(|_| flow.spread_use(&source.code)) {
            flow.used.fill(all.clone());
        }
        for (index, pc) in code.instructions().iter().map(Pc::of).enumerate() {
            let mut passed = pc.via.into_iter().flat_map(|name| override_arguments(pc, name));
            if passed.any(|argument| matches!(argument, OverrideArgument::Operand(0))) {
                flow.reads[index].add(&flow.writes[index]);
            }
        }
        if (0..MAX_PASSES).all(|_| flow.spread_liveness(&source.code)) {
            flow.live.fill(all);
        }
        flow
    }

    /// One pass from the end. Returns whether anything changed.
    fn spread_use(&mut self, code: &[pir::Instruction]) -> bool {
        let mut at_labels = Registers::empty(self.register_count);
        self.taken_labels.iter().for_each(|&label| at_labels.add(&self.used[label]));
        let mut changed = false;
        for index in (0..code.len()).rev() {
            let mut used = Registers::empty(self.register_count);
            if code[index].op.info().facts.computes_jump {
                used.add(&at_labels);
            }
            successors(code, index).for_each(|next| used.add(&self.used[next]));
            used.remove(&self.writes[index]);
            used.add(&self.lexicals);
            used.add(&self.reads[index]);
            changed |= used != self.used[index];
            self.used[index] = used;
        }
        changed
    }

    /// One pass from the end. Returns whether anything changed.
    fn spread_liveness(&mut self, code: &[pir::Instruction]) -> bool {
        let mut at_labels = self.lexicals.clone();
        self.taken_labels.iter().for_each(|&label| at_labels.add(&self.live[label]));
        let mut changed = false;
        for index in (0..code.len()).rev() {
            let mut live = self.lexicals.clone();
            successors(code, index).for_each(|next| live.add(&self.live[next]));
            // Any handler can resume an op that throws, which has then written no result.
            if code[index].op.info().effect == Effect::Pure {
                live.remove(&self.writes[index]);
                live.add(&self.lexicals);
            } else {
                live.add(&at_labels);
            }
            live.add(&self.reads[index]);
            changed |= live != self.live[index];
            self.live[index] = live;
        }
        changed
    }

    /// Whether the code at a taken label may read what an instruction writes before setting it.
    pub fn is_read_at_labels(&self, code: Code, instruction: usize) -> bool {
        let registers = &self.writes[instruction];
        let (mut unvisited, mut seen) = (self.taken_labels.clone(), vec![false; self.live.len()]);
        while let Some(index) = unvisited.pop() {
            if self.reads[index].meets(registers) {
                return true;
            }
            if !std::mem::replace(&mut seen[index], true) && !self.writes[index].meets(registers) {
                unvisited.extend(successors(&code.source().code, index));
            }
        }
        false
    }

    fn block_of(&self, index: usize) -> usize {
        self.blocks.partition_point(|block| block.end <= index)
    }
}

/// The blocks that some roots reach through code that has run.
pub struct Blocks {
    /// Each comes before those that it leads to, but for loops.
    pub order: Vec<usize>,
    /// These go by block.
    instructions: Vec<Range<usize>>,
    predecessors: Vec<Vec<usize>>,
    position: Vec<usize>,
}

impl Blocks {
    pub fn reached_from(code: Code, flow: &Flow, roots: &[usize]) -> Blocks {
        // `get_params` is never run as an op.
        let entry = code.index_of(code.entry.get());
        let instructions: Vec<_> =
            flow.blocks.iter().map(|block| block.start.max(entry)..block.end).collect();
        let computed = OnceCell::new();
        let leads_to = |block: usize| -> SmallVec<[usize; 2]> {
            if !instructions[block].clone().all(|index| code.instructions()[index].has_run()) {
                return SmallVec::new();
            }
            let last = flow.blocks[block].end - 1;
            all_successors(code, last, &computed).map(|next| flow.block_of(next)).collect()
        };

        let mut order = Vec::new();
        let mut predecessors = vec![Vec::new(); flow.blocks.len()];
        let mut seen = vec![false; flow.blocks.len()];
        for root in roots.iter().map(|&root| flow.block_of(root)) {
            if std::mem::replace(&mut seen[root], true) {
                continue;
            }
            let mut path = vec![(root, leads_to(root))];
            while let Some((block, unvisited)) = path.last_mut() {
                let block = *block;
                if unvisited.is_empty() {
                    order.push(block);
                    path.pop();
                    continue;
                }
                let next = unvisited.remove(0);
                predecessors[next].push(block);
                if !std::mem::replace(&mut seen[next], true) {
                    path.push((next, leads_to(next)));
                }
            }
        }
        order.reverse();
        let mut position = vec![0; flow.blocks.len()];
        order.iter().enumerate().for_each(|(at, &block)| position[block] = at);
        Blocks { order, instructions, predecessors, position }
    }

    pub fn instructions(&self, block: usize) -> Range<usize> {
        self.instructions[block].clone()
    }

    /// If a later block leads back to `header`, the instructions of that loop.
    pub fn loop_body(&self, header: usize) -> Option<Vec<usize>> {
        let inside = |block: usize| {
            let predecessors = self.predecessors[block].iter().copied();
            predecessors.filter(|&before| self.position[before] >= self.position[header])
        };
        let mut unvisited: Vec<usize> = inside(header).collect();
        if unvisited.is_empty() {
            return None;
        }
        let mut members = BTreeSet::from([header]);
        while let Some(block) = unvisited.pop() {
            if members.insert(block) {
                unvisited.extend(inside(block));
            }
        }
        Some(members.into_iter().flat_map(|block| self.instructions(block)).collect())
    }
}

/// The first position is that of the latest handler, which compiled code keeps as a register.
const FIRST_WORD: usize = HANDLERS.offset as usize / size_of::<usize>();

impl Code {
    /// How many words of a frame are registers, padding included.
    pub(super) fn register_count(self) -> usize {
        self.registers_end.get() as usize / size_of::<usize>() - FIRST_WORD
    }

    /// Liveness takes a bit for each register at each instruction.
    pub(super) fn can_be_analysed(self) -> bool {
        self.instructions().len() * self.register_count().max(128) <= MAX_LIVENESS_BITS
    }

    fn position_of(self, register: pir::Register) -> usize {
        let first =
            self.linked().map_or(FIRST_WORD, |body| body.first_register[register.kind as usize]);
        first - FIRST_WORD + register.index as usize
    }

    pub(super) fn kind_at(self, position: usize) -> Option<pmc::Kind> {
        if position == 0 {
            Some(HANDLERS.kind)
        } else {
            *self.linked()?.kinds.get(FIRST_WORD + position)?
        }
    }
}
