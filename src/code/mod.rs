//! Linked code: what a [`pir::Program`] becomes so that it can run.
//!
//! A [`Unit`] is one loaded program. Each of its subs has a [`Code`], whose [`Body`] is linked on
//! the first call, one [`Instruction`] for each of the program's.

mod annotations;
pub mod frozen;
#[allow(unsafe_code)]
mod handle;
mod instruction;
mod link;
mod load;
mod machine_code;
mod results;
pub mod sites;
mod unit;

pub use handle::{Code, CodeRef, LinkedCode, Pc, class_of_word};
pub use instruction::{Destination, Form, Instruction, Register};
pub use load::idle_code;
pub use machine_code::{CompilerState, MachineCode};
pub use results::runs_when_compiled;
pub use unit::{Unit, make_string};

use crate::Vm;
use crate::vm::Frame;
use crate::vm::calls::{Kinds, Parameter, ParameterList};
use pmc::prelude::*;
use pmc::types::NameSpace;
use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// One sub's code. The fields that a call reads come first, and are set when it is linked.
#[repr(C)]
pub struct CodeData {
    /// Unique in this VM, even after the code has been collected.
    pub id: u32,
    /// The kinds of its parameters if all are plain, so that matching arguments can be copied.
    pub parameter_kinds: Cell<Kinds>,
    /// The first free frame.
    pub pool: Cell<Option<Frame>>,
    /// The first instruction after `get_params`.
    pub entry: Cell<Pc>,
    /// The offset in a frame just past the registers.
    pub registers_end: Cell<u32>,
    /// Whether it has an `:outer` or is one.
    pub is_scoped: Cell<bool>,
    /// Whether an `:outer` names it.
    pub encloses: Cell<bool>,
    /// Whether the VM has it listed as having a pool to empty.
    pub is_pooling: Cell<bool>,
    /// [`Body::bit_of`] each of its lexicals, so that a search passes most frames at a glance.
    pub lexical_bits: Cell<u64>,
    pub hll: usize,
    /// The offsets of its parameters, if they are all plain.
    pub parameter_offsets: [Cell<u32>; Kinds::MAX_LENGTH],
    pub program: Rc<pir::Program>,
    /// Its position among the program's subs.
    pub index: usize,
    /// How often the profiler has found it running.
    pub samples: std::sync::atomic::AtomicU32,
    /// Roughly what it takes outside the heap. A program's first sub counts what they all share.
    external_bytes: Cell<usize>,
    body: OnceCell<Body>,
    annotations_by_key: OnceCell<annotations::ByKey>,
    pub machine_code: MachineCode,
}

pub struct Body {
    pub instructions: Box<[Instruction]>,
    /// A blank frame, constants included.
    pub skeleton: Box<[Cell<usize>]>,
    /// `None` if it does not start with `get_params`.
    pub parameters: Option<ParameterList>,
    /// Whether it has a `get_params` that is not its first op.
    pub takes_parameters_late: bool,
    // Unrooted: the unit keeps its strings.
    pub lexicals: Table<Str, Register>,
    /// The kind of each register and constant, in frame order.
    pub kinds: Box<[Option<Kind>]>,
    /// The word of a frame where the registers of each kind start.
    pub first_register: [usize; 4],
    /// From the target of each backward branch to the branch, in order.
    pub loops: Box<[RangeInclusive<u32>]>,
    /// The keys with registers among their parts, each with the index of its instruction.
    pub dynamic_keys: Box<[DynamicKey]>,
    /// Where each of the program's PMC constants is in a frame.
    constants: Box<[(pir::ConstantId, Register)]>,
}

impl Body {
    /// The place of one of the sub's registers.
    pub fn register(&self, kind: Kind, index: usize) -> Register {
        let word = self.first_register[kind as usize] + index;
        Register { offset: (word * size_of::<usize>()) as u32, kind }
    }

    #[inline(always)]
    pub fn bit_of(name: Str) -> u64 {
        1 << (name.hash_code() % u64::BITS)
    }

    /// Whether it has a `get_params` anywhere.
    pub fn takes_parameters(&self) -> bool {
        self.parameters.is_some() || self.takes_parameters_late
    }

    /// The longest loop that starts at this instruction.
    pub fn loop_at(&self, head: usize) -> Option<RangeInclusive<usize>> {
        let after = self.loops.partition_point(|range| *range.start() as usize <= head);
        let last = self.loops[..after].last().filter(|range| *range.start() as usize == head)?;
        Some(head..=*last.end() as usize)
    }

    /// An instruction after the sub's own, which returns the pending results.
    pub fn pass_results_on(&self) -> Pc {
        self.instructions.last().map_or(Pc::leave(), Pc::of)
    }
}

/// A key that is built into a spare register before its instruction runs.
pub struct DynamicKey {
    pub instruction: usize,
    pub parts: Box<[Register]>,
    pub target: Register,
}

impl CodeData {
    /// The sub as the compiler made it.
    pub fn source(&self) -> &pir::Sub {
        &self.program.subs[self.index]
    }

    pub fn linked(&self) -> Option<&Body> {
        self.body.get()
    }

    pub fn instructions(&self) -> &[Instruction] {
        self.linked().map_or(&[], |body| &body.instructions)
    }

    /// Estimates afresh what it takes outside the heap, and counts any growth towards a collection.
    fn measure(&self, vm: &Vm) {
        let mut bytes = if self.index == 0 { self.program.size_in_memory() } else { 0 };
        if let Some(body) = self.linked() {
            bytes += size_of::<pir::Sub>() + size_of_val(&*self.source().annotations);
            let sites: usize = body.instructions.iter().map(|op| op.site.size()).sum();
            // Each counts twice: instructions get sites when they run, and sites point to lists.
            bytes +=
                2 * size_of_val(&*body.instructions) + size_of_val(&*body.skeleton) + 2 * sites;
        }
        vm.heap.note_external(bytes.saturating_sub(self.external_bytes.replace(bytes)));
    }

    /// Its first instruction, where errors in its parameters are reported.
    #[inline]
    pub fn start(&self) -> Pc {
        self.instructions().first().map_or(Pc::leave(), Pc::of)
    }

    /// What its leading `get_params` fills.
    pub fn parameters(&self) -> &[Parameter] {
        self.linked().and_then(|body| body.parameters.as_ref()).map_or(&[], |list| &list.items)
    }

    /// Whether this place in its frames holds a constant.
    pub fn is_constant(&self, register: Register) -> bool {
        register.offset >= self.registers_end.get()
    }

    pub fn has_register(&self, register: Register) -> bool {
        let kind = self
            .linked()
            .and_then(|body| body.kinds.get(register.offset as usize / size_of::<usize>()));
        kind == Some(&Some(register.kind))
    }

    /// Its registers of one kind, and then its constants.
    pub fn registers_of(&self, kind: Kind) -> impl Iterator<Item = Register> {
        let kinds = self.linked().into_iter().flat_map(|body| body.kinds.iter().enumerate());
        kinds
            .filter(move |(_, found)| **found == Some(kind))
            .map(move |(word, _)| Register { offset: (word * size_of::<usize>()) as u32, kind })
    }

    /// The position of one of its instructions.
    #[inline]
    pub fn index_of(&self, pc: Pc) -> usize {
        pc.address().wrapping_sub(self.instructions().as_ptr() as usize) / size_of::<Instruction>()
    }

    /// What `set_addr` gives for one of its instructions.
    #[inline]
    pub fn address_of(&self, pc: Pc) -> i64 {
        self.start_address() | self.index_of(pc) as u32 as i64
    }

    #[inline]
    pub fn start_address(&self) -> i64 {
        i64::from(self.id) << 32
    }

    /// The instruction at an address, which may be any number that a program has made up.
    #[inline]
    pub fn instruction_at(&self, rt: &Runtime, address: i64) -> Res<Pc> {
        let foreign =
            || rt.error(ErrorKind::InvalidOperation, "Address must be within the current sub");
        self.try_instruction_at(address).ok_or_else(foreign)
    }

    #[inline(always)]
    pub fn try_instruction_at(&self, address: i64) -> Option<Pc> {
        self.instructions()
            .get(address as u32 as usize)
            .filter(|_| self.owns_address(address))
            .map(Pc::of)
    }

    #[inline]
    pub fn owns_address(&self, address: i64) -> bool {
        address >> 32 == i64::from(self.id)
    }

    /// The file and line of one of its instructions.
    pub fn location(&self, pc: Pc) -> (&str, u32) {
        let source = self.source();
        let location = source.code.get(self.index_of(pc)).map_or(source.location, |op| op.location);
        (self.program.files.get(location.file as usize).map_or("", |file| file), location.line)
    }
}

impl Code {
    /// Links it if that has not been done.
    #[inline]
    pub fn body(&self, vm: &Vm) -> &Body {
        self.linked().unwrap_or_else(|| self.link(vm))
    }

    #[cold]
    fn link(&self, vm: &Vm) -> &Body {
        let body = self.body.get_or_init(|| link::link(vm, *self));
        self.lexical_bits.set(body.lexicals.iter().fold(0, |all, it| all | Body::bit_of(*it.0)));
        self.measure(vm);
        vm.linked_code.borrow_mut().insert(self.id, *self);
        self.entry.set(Pc::of(&body.instructions[usize::from(body.parameters.is_some())]));
        self.parameter_kinds.set(match &body.parameters {
            _ if self.source().flags.coroutine || body.takes_parameters_late => {
                Kinds::IRREGULAR_PARAMETERS
            }
            Some(parameters) => parameters.kinds,
            None => Kinds::EMPTY,
        });
        let parameters = body.parameters.iter().flat_map(|list| &list.items);
        self.parameter_offsets
            .iter()
            .zip(parameters)
            .for_each(|(to, from)| to.set(from.register.offset));
        vm.executor.note_linked(*self);
        body
    }

    #[inline(never)]
    pub fn lexical(self, vm: &Vm, name: Str) -> Option<Register> {
        self.body(vm).lexicals.get(&name).copied()
    }

    /// The namespace that it was compiled in.
    pub fn namespace(self, vm: &Vm) -> Ref<NameSpace> {
        self.namespace_pmc().cast().unwrap_or_else(|| vm.hll_namespace(self.hll))
    }

    /// Notes that it has an outer scope or is one. Compiled code may have assumed otherwise.
    pub fn make_scoped(self, vm: &Vm) {
        if !self.is_scoped.replace(true) && self.linked().is_some() {
            vm.invalidate_guards();
        }
    }

    /// Likewise for being the `:outer` of another.
    pub fn make_enclosing(self, vm: &Vm) {
        if !self.encloses.replace(true) && self.linked().is_some() {
            vm.invalidate_guards();
        }
    }

    pub fn empty_pool(self) {
        self.pool.set(None);
        self.is_pooling.set(false);
    }

    /// Has the next collection empty its pool.
    pub(crate) fn start_pooling(self, vm: &Vm) {
        if !self.is_pooling.replace(true) {
            vm.pooling.borrow_mut().push(self);
        }
    }
}
