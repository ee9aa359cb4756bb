//! The pointers to code and to instructions.

use super::{CodeData, Form, Instruction, Unit};
use hashbrown::HashMap;
use pmc::AttributeType;
use pmc::heap::{RawCell, record_header};
use pmc::object::Reference;
use pmc::prelude::*;
use std::cell::RefCell;
use std::ptr::NonNull;
use std::rc::Rc;

/// Code lies in the heap, so a frame or a Sub that refers to it keeps its whole unit alive.
#[repr(C)]
struct CodeRecord {
    record: usize,
    unit: Pmc,
    namespace: Pmc,
    data: CodeData,
}

/// A reference to one sub's code. It stays valid as a [`Pmc`] does.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Code(NonNull<CodeRecord>);

/// Code as a pointer attribute.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct CodeRef(pub Option<Code>);

// SAFETY: a pointer to a record, or null.
unsafe impl Reference for CodeRef {
    const TYPE: AttributeType = AttributeType::Pointer;
}

impl std::ops::Deref for Code {
    type Target = CodeData;

    #[inline(always)]
    fn deref(&self) -> &CodeData {
        &self.record().data
    }
}

impl CodeData {
    /// The value at this place in its frames, if that is a constant.
    pub fn constant(&self, register: super::Register) -> Option<Value> {
        let body =
            self.linked().filter(|_| self.is_constant(register) && self.has_register(register))?;
        let bits = body.skeleton[register.offset as usize / size_of::<usize>()].get();
        // SAFETY: the linker put a value of this kind there, which the unit keeps alive.
        Some(unsafe { Value::from_bits(register.kind, bits as u64) })
    }
}

impl Code {
    /// The distance from a `Code` to its [`CodeData`], for generated code.
    pub const DATA_OFFSET: usize = std::mem::offset_of!(CodeRecord, data);

    #[inline(always)]
    fn record(&self) -> &CodeRecord {
        // SAFETY: the record is alive as long as anything refers to it.
        unsafe { self.0.as_ref() }
    }

    pub fn raw(self) -> RawCell {
        self.0.as_ptr().cast()
    }

    pub fn unit(self) -> Ref<Unit> {
        self.record().unit.cast().expect("programs cannot reach a unit to change its class")
    }

    pub(super) fn namespace_pmc(self) -> Pmc {
        self.record().namespace
    }
}

/// The code of a unit, which drops it.
#[derive(Default)]
pub struct OwnedCode {
    code: Vec<Code>,
    linked: Rc<LinkedCode>,
}

/// All the code that is linked and alive, by id.
pub type LinkedCode = RefCell<HashMap<u32, Code>>;

impl OwnedCode {
    /// `unit` is the object that holds `self`.
    pub(super) fn add(
        &mut self,
        vm: &crate::Vm,
        unit: Ref<Unit>,
        namespace: Pmc,
        data: CodeData,
    ) -> Code {
        let cell = vm.heap.alloc(size_of::<CodeRecord>()).cast::<CodeRecord>();
        // SAFETY: the cell is new, and its header names the two references.
        let code = unsafe {
            cell.write(CodeRecord {
                record: record_header(1, 2),
                unit: unit.pmc(),
                namespace,
                data,
            });
            Code(NonNull::new_unchecked(cell))
        };
        self.code.push(code);
        self.linked = vm.linked_code.clone();
        code
    }

    pub fn all(&self) -> &[Code] {
        &self.code
    }
}

// SAFETY: it traces what each piece of code refers to.
unsafe impl Data for OwnedCode {
    fn trace(&self, tracer: &mut Tracer) {
        for code in &self.code {
            tracer.count_external(code.external_bytes.get());
            if tracer.is_major() {
                code.instructions().trace(tracer);
                if let Some(compiled) = code.machine_code.owner.get() {
                    compiled.trace(tracer);
                }
            }
            // SAFETY: code is an allocated record.
            unsafe { tracer.mark(code.raw()) };
        }
    }

    fn duplicate(&self, _: &Runtime) -> OwnedCode {
        OwnedCode::default()
    }
}

impl Drop for OwnedCode {
    fn drop(&mut self) {
        for code in &self.code {
            self.linked.borrow_mut().remove(&code.id);
            // SAFETY: the unit is dead, so its code is too, and no cell has been reused yet.
            unsafe { code.0.as_ptr().drop_in_place() };
        }
    }
}

/// The class of a class word that a cache or compiled code holds, unless that is null's.
#[inline(always)]
pub fn class_of_word(class_word: usize) -> Option<Class> {
    let address = class_word & !pmc::object::FLAGS;
    // SAFETY: whatever holds a class word keeps its class alive.
    if address == 0 { None } else { Some(unsafe { Class::from_address(address) }) }
}

/// The address of an instruction. It is valid as long as the code that it is part of.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Pc(NonNull<Instruction>);

impl std::ops::Deref for Pc {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        // SAFETY: a `Pc` is only held together with a frame of its code, and linked code ends in
        // an instruction that never goes on to the next.
        unsafe { self.0.as_ref() }
    }
}

struct Immutable(Instruction);

// SAFETY: nothing ever writes to the one instruction that is shared.
unsafe impl Sync for Immutable {}

static LEAVE: Immutable = Immutable(Instruction::new(Form::LEAVE));

impl Pc {
    /// Where the instruction's last operand leads, if that is a label.
    pub fn label(self) -> Option<Pc> {
        let (last, others) = self.info().operands.split_last()?;
        // SAFETY: its row has a label there.
        if last.1 == pir::ops::Type::L { Some(unsafe { self.target(others.len()) }) } else { None }
    }

    /// The instruction that ends the innermost interpreter loop.
    #[inline(always)]
    pub fn leave() -> Pc {
        Pc::of(&LEAVE.0)
    }

    #[inline(always)]
    pub fn of(instruction: &Instruction) -> Pc {
        Pc(instruction.into())
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub fn next(self) -> Pc {
        // SAFETY: the linker ends all code with an instruction that nothing goes on from.
        Pc(unsafe { self.0.add(1) })
    }

    /// # Safety
    /// The operand is a label.
    #[inline(always)]
    pub unsafe fn target(self, operand: usize) -> Pc {
        // SAFETY: the linker stores a label as the distance to an instruction of the same code.
        Pc(unsafe { self.0.byte_offset(self.operands[operand] as i32 as isize) })
    }
}
