//! A sub's code as a graph of blocks, each of which has a number.

use crate::handles::{self, CorellaGraph, CorellaProgram, Held, hold};
use crate::operands::*;
use crate::outputs::*;
use crate::pointers::*;
use crate::program::{CORELLA_NONE, optional, with_program};
use crate::status::*;
use corella::pir::cfg::{Block, BlockId, Graph, Step};
use corella::pir::{Instruction, Operand, SubId};
use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::rc::Rc;

/// Where an instruction is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CorellaPlace {
    pub graph: CorellaGraph,
    pub block: u32,
    pub index: usize,
}

#[repr(C)]
pub struct CorellaBlock {
    /// How many instructions it has.
    pub length: usize,
    /// Where control goes after the last of them, or `CORELLA_NONE`.
    pub next: u32,
}

#[repr(C)]
pub struct CorellaInstruction {
    /// It lasts as long as the library, and has no NUL.
    pub name: *const c_char,
    pub name_length: usize,
    pub line: u32,
}

/// `block` is there when `body` runs.
fn with_block<T>(
    graph: CorellaGraph,
    block: u32,
    body: impl FnOnce(&mut Graph, BlockId) -> ApiResult<T>,
) -> ApiResult<T> {
    let graph = handles::graph(graph)?;
    let graph = &mut *graph.borrow_mut();
    graph.get(BlockId(block)).ok_or_else(|| bad_argument("there is no such block"))?;
    body(graph, BlockId(block))
}

impl CorellaPlace {
    /// It is before an instruction, or with `may_be_end` after the last, when `body` runs.
    fn check<T>(
        self,
        may_be_end: bool,
        body: impl FnOnce(&mut Graph, BlockId) -> T,
    ) -> ApiResult<T> {
        with_block(self.graph, self.block, |graph, block| {
            let is_there = self.index < graph[block].steps.len() + usize::from(may_be_end);
            is_there
                .then(|| body(graph, block))
                .ok_or_else(|| bad_argument("there is no such instruction"))
        })
    }

    fn with_step<T>(self, body: impl FnOnce(&mut Step) -> T) -> ApiResult<T> {
        self.check(false, |graph, block| body(&mut graph[block].steps[self.index]))
    }
}

fn numbers(blocks: impl IntoIterator<Item = BlockId>) -> Vec<u32> {
    blocks.into_iter().map(|block| block.0).collect()
}

/// Copies a sub's code into a graph.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_graph(
    program: CorellaProgram,
    sub: u32,
    graph: Option<&mut MaybeUninit<CorellaGraph>>,
) -> CorellaStatus {
    give(graph, || {
        let graph = with_program(program, |program| Ok(program.graph(SubId(sub))?))?;
        hold(Held::Graph(Rc::new(RefCell::new(graph))))
    })
}

/// Replaces a sub's code. If the result does not verify, the program is left as it was.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_set_graph(
    program: CorellaProgram,
    sub: u32,
    graph: CorellaGraph,
) -> CorellaStatus {
    guard(|| {
        with_program(program, |it| Ok(it.set_graph(SubId(sub), &handles::graph(graph)?.borrow())?))
    })
}

/// Gives the blocks in the order of the code, which starts with the entry.
#[unsafe(no_mangle)]
pub extern "C" fn corella_graph_blocks(
    graph: CorellaGraph,
    blocks: Room<u32>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = || Ok(numbers(handles::graph(graph)?.borrow().ids()));
    give_list((blocks, capacity, count), read)
}

/// Gives the blocks that a handler, a continuation or a jump can enter.
#[unsafe(no_mangle)]
pub extern "C" fn corella_graph_address_taken(
    graph: CorellaGraph,
    blocks: Room<u32>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = || Ok(numbers(handles::graph(graph)?.borrow().address_taken()));
    give_list((blocks, capacity, count), read)
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_block_info(
    graph: CorellaGraph,
    block: u32,
    info: Option<&mut MaybeUninit<CorellaBlock>>,
) -> CorellaStatus {
    give(info, || {
        with_block(graph, block, |graph, block| {
            let Block { steps, next } = &graph[block];
            Ok(CorellaBlock { length: steps.len(), next: next.map_or(CORELLA_NONE, |next| next.0) })
        })
    })
}

/// Gives the blocks that a block branches or falls to.
#[unsafe(no_mangle)]
pub extern "C" fn corella_block_successors(
    graph: CorellaGraph,
    block: u32,
    blocks: Room<u32>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = || with_block(graph, block, |graph, block| Ok(numbers(graph.successors(block))));
    give_list((blocks, capacity, count), read)
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_block_set_next(
    graph: CorellaGraph,
    block: u32,
    next: u32,
) -> CorellaStatus {
    guard(|| {
        with_block(graph, block, |graph, block| {
            graph[block].next = optional(next).map(BlockId);
            Ok(())
        })
    })
}

/// Places an empty block after another in the code. Nothing leads to it until an edit says so.
#[unsafe(no_mangle)]
pub extern "C" fn corella_block_insert(
    graph: CorellaGraph,
    after: u32,
    block: Option<&mut MaybeUninit<u32>>,
) -> CorellaStatus {
    give(block, || {
        with_block(graph, after, |it, after| Ok(it.insert_block(after, Block::default()).0))
    })
}

/// Moves the instructions from `place` on to a new block, which the old one falls to.
#[unsafe(no_mangle)]
pub extern "C" fn corella_block_split(
    place: CorellaPlace,
    block: Option<&mut MaybeUninit<u32>>,
) -> CorellaStatus {
    give(block, || place.check(true, |graph, block| graph.split_block(block, place.index).0))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_block_remove(graph: CorellaGraph, block: u32) -> CorellaStatus {
    guard(|| with_block(graph, block, |graph, block| Ok(graph.remove_block(block))).map(drop))
}

/// Makes everything that leads to `from` lead to `to`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_block_redirect(graph: CorellaGraph, from: u32, to: u32) -> CorellaStatus {
    guard(|| handles::graph(graph).map(|it| it.borrow_mut().redirect(BlockId(from), BlockId(to))))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_info(
    place: CorellaPlace,
    info: Option<&mut MaybeUninit<CorellaInstruction>>,
) -> CorellaStatus {
    give(info, || {
        place.with_step(|Step { instruction, .. }| {
            let (name, line) = (instruction.name(), instruction.location.line);
            CorellaInstruction { name: name.as_ptr().cast(), name_length: name.len(), line }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_operands(
    place: CorellaPlace,
    operands: Room<CorellaOperand>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = || place.with_step(|step| flatten(&step.instruction.operands));
    give_list((operands, capacity, count), read)
}

/// Gives the annotations in force: each key as a string operand, followed by its value.
#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_annotations(
    place: CorellaPlace,
    operands: Room<CorellaOperand>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let pairs = |step: &mut Step| {
        step.annotations.iter().flat_map(|(key, value)| flatten([&(*key).into(), value])).collect()
    };
    give_list((operands, capacity, count), || place.with_step(pairs))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_set_annotations(
    place: CorellaPlace,
    operands: List<CorellaOperand>,
    count: Count,
) -> CorellaStatus {
    guard(|| {
        let operands = unflatten(operands.items(count)?)?;
        let pairs = operands.chunks(2).map(|pair| match pair {
            [Operand::Str(key), value] => Ok((*key, value.clone())),
            _ => Err(bad_argument("an annotation is a string and a value")),
        });
        let annotations = pairs.collect::<ApiResult<_>>()?;
        place.with_step(|step| step.annotations = annotations)
    })
}

fn instruction(name: Text, operands: List<CorellaOperand>, count: Count) -> ApiResult<Instruction> {
    Ok(Instruction::new(name.str()?, unflatten(operands.items(count)?)?)?)
}

/// Inserts before `place`, which may be the block's end, the op of this name that the operands fit.
#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_insert(
    place: CorellaPlace,
    name: Text,
    operands: List<CorellaOperand>,
    count: Count,
) -> CorellaStatus {
    guard(|| {
        let new = instruction(name, operands, count)?;
        place.check(true, |graph, block| graph[block].insert(place.index, new))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_replace(
    place: CorellaPlace,
    name: Text,
    operands: List<CorellaOperand>,
    count: Count,
) -> CorellaStatus {
    guard(|| {
        let new = instruction(name, operands, count)?;
        place.check(false, |graph, block| drop(graph[block].replace(place.index, new)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_instruction_remove(place: CorellaPlace) -> CorellaStatus {
    guard(|| place.check(false, |graph, block| drop(graph[block].remove(place.index))))
}
