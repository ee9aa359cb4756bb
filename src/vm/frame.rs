//! Call frames.
//!
//! A frame is a record in the heap, so it never moves: the header below, then the P, S, I and N
//! registers, then the sub's constants. Every operand is therefore an offset into the frame.
//! On return a frame goes to its sub's pool, constants and all, unless something has captured it;
//! then it is left to the collector.
//!
//! Registers are written with no barrier. The collector keeps running frames remembered, and a
//! frame is remembered again whenever it resumes.

use crate::Vm;
use crate::code::{Code, Pc, Register};
use pmc::AttributeType;
use pmc::heap::{self, RawCell};
use pmc::object::Reference;
use pmc::prelude::*;
use std::mem::offset_of;
use std::ptr::NonNull;

/// Something refers to it, so it must not go back to the pool.
pub const CAPTURED: u32 = 1;
/// It may be returned from more than once, so its callers are all captured like this too.
pub const CHAIN: u32 = 2;
/// It returns to native code.
pub const CALLED_NATIVELY: u32 = 4;
pub const COROUTINE: u32 = 8;
/// A handler in it runs above nested loops that it has abandoned.
pub const ABOVE_ABANDONED_LOOPS: u32 = 16;
/// It is an override that has read a `proxy`. Its CallContext lists whose.
pub const FORWARDS: u32 = 32;

#[repr(C)]
pub struct FrameHeader {
    record: usize,
    /// The caller's instruction that made the call.
    pub return_to: Cell<Pc>,
    /// With [`CALLED_NATIVELY`], which native call it returns to.
    pub native_call: Cell<u64>,
    pub depth: Cell<u32>,
    pub flags: Cell<u32>,
    pub code: Code,
    /// While the frame is in the pool, the next free frame.
    caller: Cell<Option<Frame>>,
    pub sub: Cell<Pmc>,
    outer: Cell<Option<Frame>>,
    /// The latest [`InstalledHandler`](crate::types::InstalledHandler) that it has installed.
    pub handlers: Cell<Pmc>,
    /// Its CallContext, once a program has asked for one.
    context: Cell<Pmc>,
}

pub const FIRST_REFERENCE: usize = offset_of!(FrameHeader, code);
pub const CALLER_OFFSET: usize = offset_of!(FrameHeader, caller);
pub const OUTER_OFFSET: usize = offset_of!(FrameHeader, outer);
/// Reusing a frame zeroes it from here to the end of its registers, in steps of [`CLEAR_STEP`].
pub const FIRST_CLEARED: usize = offset_of!(FrameHeader, handlers);
pub const CLEAR_STEP: usize = 32;
pub const FIRST_REGISTER: usize = size_of::<FrameHeader>();
/// The latest handler, for code that treats it as one more register.
pub const HANDLERS: Register = Register { offset: FIRST_CLEARED as u32, kind: Kind::Pmc };

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Frame(NonNull<FrameHeader>);

/// A frame as a pointer attribute.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct FrameRef(pub Option<Frame>);

// SAFETY: a pointer to a record, or null.
unsafe impl Reference for FrameRef {
    const TYPE: AttributeType = AttributeType::Pointer;
}

impl std::ops::Deref for Frame {
    type Target = FrameHeader;

    #[inline(always)]
    fn deref(&self) -> &FrameHeader {
        // SAFETY: a frame stays valid as a `Pmc` does.
        unsafe { self.0.as_ref() }
    }
}

impl Trace for Frame {
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: a frame is an allocated cell.
        unsafe { tracer.mark(self.raw()) }
    }
}

impl Frame {
    /// # Safety
    /// It is never used.
    pub unsafe fn dangling() -> Frame {
        Frame(NonNull::dangling())
    }

    #[inline(always)]
    pub fn raw(self) -> RawCell {
        self.0.as_ptr().cast()
    }

    /// A frame for `code` with blank registers and no flags. The rest is for the caller to fill.
    #[inline(always)]
    pub fn acquire(vm: &Vm, code: Code) -> Frame {
        let Some(frame) = code.pool.get() else { return Frame::allocate(vm, code) };
        code.pool.set(frame.caller.get());
        let mut offset = FIRST_CLEARED;
        let end = code.registers_end.get() as usize;
        loop {
            // SAFETY: the linker pads the registers to whole steps, and there is at least one.
            // Volatile keeps this short loop from becoming a call.
            unsafe {
                let step = frame.raw().byte_add(offset).cast::<TwoWords>();
                step.write_volatile(std::mem::zeroed());
                step.add(1).write_volatile(std::mem::zeroed());
            }
            offset += CLEAR_STEP;
            if offset >= end {
                return frame;
            }
        }
    }

    #[inline(never)]
    fn allocate(vm: &Vm, code: Code) -> Frame {
        let skeleton = &code.body(vm).skeleton;
        code.start_pooling(vm);
        let cell = vm.heap.alloc(size_of_val(&**skeleton));
        // SAFETY: the cell is new and as large as the skeleton, which is a whole blank frame
        // of an even number of words.
        unsafe {
            for step in 0..skeleton.len() / 2 {
                cell.cast::<TwoWords>().add(step).write_volatile(
                    skeleton.as_ptr().cast::<TwoWords>().add(step).read_unaligned(),
                );
            }
            Frame(NonNull::new_unchecked(cell.cast()))
        }
    }

    /// Gives an uncaptured frame, which has stopped for good, back to its pool.
    #[inline(always)]
    pub fn recycle(self) {
        let code = self.code;
        self.caller.set(code.pool.replace(Some(self)));
    }

    /// Disposes of a frame that has returned or made a tail call.
    #[inline]
    pub fn retire(self) {
        let flags = self.flags.get();
        if flags & CAPTURED == 0 {
            self.flags.set(0);
            self.recycle();
        } else if flags & CHAIN == 0 {
            self.caller.set(None);
        }
    }

    /// The frame that it will return to. Only meaningful while it runs, or with [`CHAIN`].
    #[inline(always)]
    pub fn caller(self) -> Option<Frame> {
        self.caller.get()
    }

    /// Only for a frame that is running or about to.
    #[inline(always)]
    pub fn set_caller(self, caller: Option<Frame>) {
        self.caller.set(caller);
    }

    /// Itself, its caller, and so on. Only meaningful while it runs, or with [`CHAIN`].
    pub fn chain(self) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self), |frame| frame.caller())
    }

    /// The frame of the enclosing sub.
    #[inline(always)]
    pub fn outer(self) -> Option<Frame> {
        self.outer.get()
    }

    /// Only for a frame that is running or about to. `outer` is captured and not inside this one.
    #[inline(always)]
    pub fn set_outer(self, outer: Option<Frame>) {
        self.outer.set(outer);
    }

    /// Itself and the frames of the enclosing subs.
    pub fn scopes(self) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self), |frame| frame.outer())
    }

    pub fn context(self) -> Pmc {
        self.context.get()
    }

    pub fn set_context(self, context: Pmc) {
        self.context.set(context);
        self.write_barrier();
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline(always)]
    pub fn add_flags(self, flags: u32) {
        self.flags.set(self.flags.get() | flags);
    }

    /// Lets it outlive its call, as the scope of a closure.
    #[inline(always)]
    pub fn capture(self) -> FrameRef {
        self.add_flags(CAPTURED);
        FrameRef(Some(self))
    }

    /// Lets control come back to it at any time. Only for a running frame.
    #[inline]
    pub fn capture_chain(self) -> FrameRef {
        for frame in self.chain().take_while(|frame| !frame.has(CHAIN)) {
            frame.add_flags(CAPTURED | CHAIN);
        }
        FrameRef(Some(self))
    }

    /// Call when it resumes, or after storing a reference in it while it is not running.
    #[inline(always)]
    pub fn write_barrier(self) {
        // SAFETY: a frame is an allocated cell.
        unsafe { heap::write_barrier(self.raw()) }
    }

    pub fn trace_running(self, tracer: &mut Tracer) {
        for frame in self.chain() {
            // SAFETY: a frame is an allocated record.
            unsafe { tracer.mark_running(frame.raw()) };
        }
    }

    /// # Safety
    /// Its code has a register or constant of type `T` at this offset.
    #[inline(always)]
    pub unsafe fn read<T>(self, offset: u32) -> T {
        // SAFETY: as for the caller.
        unsafe { self.raw().byte_add(offset as usize).cast::<T>().read() }
    }

    /// # Safety
    /// Its code has a register of type `T` at this offset.
    #[inline(always)]
    pub unsafe fn write<T>(self, offset: u32, value: T) {
        // SAFETY: as for the caller.
        unsafe { self.raw().byte_add(offset as usize).cast::<T>().write(value) }
    }

    /// Reads one of its own code's registers.
    #[inline(always)]
    pub fn get(self, register: Register) -> Value {
        debug_assert!(self.code.has_register(register));
        // SAFETY: only the linker makes registers, and each is used with its own code's frames.
        unsafe {
            match register.kind {
                Kind::Int => Value::Int(self.read(register.offset)),
                Kind::Num => Value::Num(self.read(register.offset)),
                Kind::Str => Value::Str(self.read(register.offset)),
                Kind::Pmc => Value::Pmc(self.read(register.offset)),
            }
        }
    }

    /// Writes one of its own code's registers, converting the value. There is no barrier.
    #[inline(always)]
    pub fn set(self, rt: &Runtime, register: Register, value: Value) -> Res<()> {
        debug_assert!(self.code.has_register(register));
        // SAFETY: as in `get`.
        unsafe {
            match register.kind {
                Kind::Int => self.write(register.offset, value.to_int(rt)?),
                Kind::Num => self.write(register.offset, value.to_num(rt)?),
                Kind::Str => self.write(register.offset, value.to_str(rt)?),
                Kind::Pmc => self.write(register.offset, value.to_pmc(rt)?),
            }
        }
        Ok(())
    }

    /// [`Frame::set`], if the value needs no conversion.
    #[inline(always)]
    pub fn set_exactly(self, register: Register, value: &Value) -> bool {
        debug_assert!(self.code.has_register(register));
        let fits = value.kind() == register.kind;
        if fits {
            // SAFETY: as in `get`, and the value is of the register's kind.
            unsafe { self.write(register.offset, value.to_bits()) };
        }
        fits
    }

    /// A step of a route: copies a register, or sets an int to 1 if `from` is 0.
    #[inline(always)]
    pub fn copy_register_or_one(self, source: Frame, from: u32, to: u32) {
        // SAFETY: a route is only used with frames of the two subs that it was made for.
        unsafe {
            self.write::<u64>(to, std::hint::select_unpredictable(from == 0, 1, source.read(from)));
        }
    }

    /// Copies each `(from, to)` pair of offsets, which a call plan found to be of one kind.
    #[inline(always)]
    pub fn copy_registers(self, source: Frame, moves: impl Iterator<Item = (u32, u32)>) {
        for (from, to) in moves {
            // SAFETY: a plan is only used with frames of the two subs that it was made for.
            unsafe { self.write::<u64>(to, source.read(from)) };
        }
    }
}

#[cfg(target_arch = "x86_64")]
type TwoWords = std::arch::x86_64::__m128i;
#[cfg(not(target_arch = "x86_64"))]
type TwoWords = u128;

const _: () = assert!(FIRST_CLEARED.is_multiple_of(16) && 2 * size_of::<TwoWords>() == CLEAR_STEP);
