//! A sub as a graph of basic blocks, to inspect or to edit.
//!
//! ```
//! use corella_pir::{Instruction, NoIncludes, Operand, Source, SubId, Syntax, compile};
//!
//! let source = Source::new("demo.pir", ".sub main\n goto done\n done:\n.end\n");
//! let mut program = compile(&source, Syntax::Pir, &NoIncludes)?;
//! let mut graph = program.graph(SubId(0))?;
//! let done = graph.successors(graph.entry())[0];
//! graph[done].insert(0, Instruction::new("exit", [Operand::Int(3)])?);
//! program.set_graph(SubId(0), &graph)?;
//! assert!(corella_pir::disassemble(&program).contains("exit 3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::ops::Type;
use crate::*;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Names a block of one [`Graph`] for as long as the graph lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl From<BlockId> for Operand {
    /// In a graph, a label holds the number of a block.
    fn from(block: BlockId) -> Operand {
        Operand::Label(block.0)
    }
}

/// The annotations in force at an instruction, as keys and values.
pub type Annotations = Arc<[(StringId, Operand)]>;

/// An instruction with its annotations, which go wherever it is moved.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub instruction: Instruction,
    pub annotations: Annotations,
}

/// Instructions that run one after another, unless one of them throws.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub steps: Vec<Step>,
    /// Where control goes if it passes the last step.
    pub next: Option<BlockId>,
}

impl Block {
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.steps.iter().map(|step| &step.instruction)
    }

    /// Inserts before step `at`. The instruction takes its neighbour's location and annotations.
    ///
    /// Like the other edits, this panics if `at` is out of range.
    pub fn insert(&mut self, at: usize, mut instruction: Instruction) {
        let neighbour = self.steps.get(at).or(self.steps.last());
        instruction.location = neighbour.map_or(instruction.location, |n| n.instruction.location);
        let annotations = neighbour.map(|step| step.annotations.clone()).unwrap_or_default();
        self.steps.insert(at, Step { instruction, annotations });
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.insert(self.steps.len(), instruction);
    }

    /// Gives the old instruction, whose location and annotations the new one takes.
    pub fn replace(&mut self, at: usize, instruction: Instruction) -> Instruction {
        let old = &mut self.steps[at].instruction;
        std::mem::replace(old, Instruction { location: old.location, ..instruction })
    }

    pub fn remove(&mut self, at: usize) -> Instruction {
        self.steps.remove(at).instruction
    }

    fn falls_through(&self) -> bool {
        self.instructions().next_back().is_none_or(|last| last.op.falls_through())
    }
}

#[derive(Clone, Debug)]
struct Slot {
    /// `None` once it is removed.
    block: Option<Block>,
    /// The slot that comes after this one in the code.
    after: Option<BlockId>,
}

/// One sub's blocks. Indexing by a block that is not there panics; [`get`](Self::get) does not.
#[derive(Clone, Debug)]
pub struct Graph {
    slots: Vec<Slot>,
}

impl Instruction {
    /// The labels that it may go to at once.
    pub fn branch_targets(&self) -> impl Iterator<Item = u32> {
        self.labels_where(true)
    }

    /// The labels that it only takes the address of.
    pub fn taken_addresses(&self) -> impl Iterator<Item = u32> {
        self.labels_where(false)
    }

    fn labels_where(&self, branches: bool) -> impl Iterator<Item = u32> {
        let info = self.op.info();
        self.operands.iter().zip(info.operands).filter_map(move |(operand, &(_, ty))| {
            let &Operand::Label(target) = operand else { return None };
            let goes_there = ty == Type::L || info.facts.jumps;
            (goes_there == branches).then_some(target)
        })
    }
}

impl Sub {
    /// The index of the first instruction of each basic block, in order.
    pub fn block_starts(&self) -> Vec<u32> {
        let mut starts = vec![0];
        for (instruction, next) in self.code.iter().zip(1..) {
            starts.extend(instruction.branch_targets().chain(instruction.taken_addresses()));
            if !instruction.op.falls_through() || instruction.branch_targets().next().is_some() {
                starts.push(next);
            }
        }
        starts.retain(|&start| (start as usize) < self.code.len());
        starts.sort_unstable();
        starts.dedup();
        starts
    }
}

impl Program {
    /// Copies a sub's code into a graph. Its blocks are numbered as in [`Sub::block_starts`].
    pub fn graph(&self, sub: SubId) -> Result<Graph, VerifyError> {
        self.verify_sub(sub)?;
        Ok(Graph::new(&self[sub]))
    }

    /// Replaces a sub's code. If the result does not verify, the program is left as it was.
    pub fn set_graph(&mut self, id: SubId, graph: &Graph) -> Result<(), VerifyError> {
        let failure = |message| VerifyError { sub: Some(id), instruction: None, message };
        let sub = self.subs.get_mut(id.0 as usize);
        let sub = sub.ok_or_else(|| failure("there is no such sub".into()))?;
        let (code, annotations) = graph.lay_out().map_err(failure)?;
        let old_code = std::mem::replace(&mut sub.code, code.into());
        let old_annotations = std::mem::replace(&mut sub.annotations, annotations);
        let verdict = self.verify_sub(id);
        if verdict.is_err() {
            (self[id].code, self[id].annotations) = (old_code, old_annotations);
        }
        verdict
    }
}

impl Graph {
    fn new(sub: &Sub) -> Graph {
        let starts = sub.block_starts();
        let block_at = |index: u32| starts.partition_point(|&start| start <= index) as u32 - 1;
        let mut blocks = vec![Block::default(); starts.len()];
        let mut changes = sub.annotations.chunk_by(|a, b| a.start == b.start).peekable();
        let mut annotations = Annotations::default();
        for (mut instruction, index) in sub.code.iter().cloned().zip(0..) {
            if let Some(changed) = changes.next_if(|changed| changed[0].start == index) {
                let mut in_force = annotations.to_vec();
                changed.iter().for_each(|a| _ = annotate(&mut in_force, a.key, &a.value));
                annotations = in_force.into();
            }
            instruction.labels_mut().for_each(|label| *label = block_at(*label));
            let step = Step { instruction, annotations: annotations.clone() };
            blocks[block_at(index) as usize].steps.push(step);
        }
        let slots = blocks.into_iter().zip(1..).map(|(mut block, following)| {
            let after = (following < starts.len()).then_some(BlockId(following as u32));
            block.next = after.filter(|_| block.falls_through());
            Slot { block: Some(block), after }
        });
        Graph { slots: slots.collect() }
    }

    /// The block where the sub starts.
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.slots.get(id.0 as usize)?.block.as_ref()
    }

    pub fn get_mut(&mut self, id: BlockId) -> Option<&mut Block> {
        self.slots.get_mut(id.0 as usize)?.block.as_mut()
    }

    /// The blocks, in the order of the code.
    pub fn ids(&self) -> Vec<BlockId> {
        std::iter::successors(Some(self.entry()), |id| self.slots[id.0 as usize].after)
            .filter(|&id| self.get(id).is_some())
            .collect()
    }

    /// The blocks that `id` branches or falls to. Control can also pass from any op that calls,
    /// throws or jumps to any of the [`address_taken`](Self::address_taken) blocks.
    pub fn successors(&self, id: BlockId) -> SmallVec<[BlockId; 2]> {
        let block = &self[id];
        let targets = block.instructions().flat_map(Instruction::branch_targets).map(BlockId);
        let mut all: SmallVec<_> =
            targets.chain(block.next.filter(|_| block.falls_through())).collect();
        all.dedup();
        all
    }

    /// The blocks that a handler, a continuation, `jump` or `local_return` can enter.
    pub fn address_taken(&self) -> Vec<BlockId> {
        let mut taken = Vec::new();
        for block in self.slots.iter().flat_map(|slot| &slot.block) {
            taken.extend(block.instructions().flat_map(Instruction::taken_addresses).map(BlockId));
            let last = block.instructions().next_back();
            taken.extend(block.next.filter(|_| last.is_some_and(|i| i.op.info().facts.links)));
        }
        taken.sort_unstable();
        taken.dedup();
        taken
    }

    /// Places a block after `after` in the code. Nothing leads to it until an edit says so.
    pub fn insert_block(&mut self, after: BlockId, block: Block) -> BlockId {
        let id = BlockId(self.slots.len() as u32);
        let after = self.slots[after.0 as usize].after.replace(id);
        self.slots.push(Slot { block: Some(block), after });
        id
    }

    /// Moves the steps from `at` on to a new block, which `id` falls to.
    pub fn split_block(&mut self, id: BlockId, at: usize) -> BlockId {
        let rest = Block { steps: self[id].steps.split_off(at), next: self[id].next };
        let new = self.insert_block(id, rest);
        self[id].next = Some(new);
        new
    }

    /// Whatever still leads to a removed block is an error in [`Program::set_graph`].
    pub fn remove_block(&mut self, id: BlockId) -> Option<Block> {
        self.slots.get_mut(id.0 as usize)?.block.take()
    }

    /// Makes everything that leads to `from` lead to `to`.
    pub fn redirect(&mut self, from: BlockId, to: BlockId) {
        for block in self.slots.iter_mut().flat_map(|slot| &mut slot.block) {
            let labels = block.steps.iter_mut().flat_map(|step| step.instruction.labels_mut());
            let targets = labels.chain(block.next.as_mut().map(|next| &mut next.0));
            targets.filter(|target| **target == from.0).for_each(|target| *target = to.0);
        }
    }

    fn lay_out(&self) -> Result<(Vec<Instruction>, Vec<Annotation>), String> {
        self.get(self.entry()).ok_or("the entry block was removed")?;
        let ids = self.ids();
        let (mut code, mut annotations) = (Vec::<Instruction>::new(), Vec::new());
        let mut in_force = Vec::new();
        let mut positions = vec![None; self.slots.len()];
        for (place, &id) in ids.iter().enumerate() {
            let block = &self[id];
            positions[id.0 as usize] = Some(code.len() as u32);
            for step in &block.steps {
                for &(key, ref value) in step.annotations.iter() {
                    if annotate(&mut in_force, key, value) {
                        let start = code.len() as u32;
                        annotations.push(Annotation { start, key, value: value.clone() });
                    }
                }
                // What was inserted into an empty block has no place of its own.
                let location = match code.last() {
                    Some(last) if step.instruction.location == Location::default() => last.location,
                    _ => step.instruction.location,
                };
                code.push(Instruction { location, ..step.instruction.clone() });
            }
            if block.falls_through() {
                let next = block.next.ok_or(format!("control can run off block {}", id.0))?;
                if ids.get(place + 1) != Some(&next) {
                    let location = code.last().map(|last| last.location).unwrap_or_default();
                    let branch =
                        Instruction::new("branch", [next.into()]).map_err(|e| e.message)?;
                    code.push(Instruction { location, ..branch });
                }
            }
        }
        for label in code.iter_mut().flat_map(Instruction::labels_mut) {
            let position = positions.get(*label as usize).copied().flatten();
            *label = position.ok_or_else(|| format!("there is no block {label}"))?;
        }
        Ok((code, annotations))
    }
}

/// Sets one of the annotations in force. True if that changed anything.
pub(crate) fn annotate(all: &mut Vec<(StringId, Operand)>, key: StringId, value: &Operand) -> bool {
    match all.iter_mut().find(|(known, _)| *known == key) {
        Some((_, old)) => std::mem::replace(old, value.clone()) != *value,
        None => {
            all.push((key, value.clone()));
            true
        }
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        self.get(id).expect("the block is in the graph")
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        self.get_mut(id).expect("the block is in the graph")
    }
}
