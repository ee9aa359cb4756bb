//! The fast paths. Each does exactly what its op's handler would, or else nothing and returns `None`.
//!
//! They may rely on what [`super::specialize`] checked when it chose them.

use super::quick::{LEFT_IS_NUM, ON_EQUAL, RIGHT_IS_BOXED, RIGHT_IS_NUM};
use crate::Vm;
use crate::calls::{ReturnTo, Shape};
use crate::code::sites::{CallSite, Site};
use crate::code::{Destination, Pc};
use crate::vm::Frame;
use crate::vm::frame::{CAPTURED, CHAIN, COROUTINE};
use pmc::heap::write_barrier;
use pmc::number::{on_floats, on_ints};
use pmc::object::Element;
use pmc::prelude::*;
use pmc::types::{Global, NameSpace};

/// An instruction about to run in its frame. A fast path that returns may have changed the frame.
pub struct Running<'a> {
    pub vm: &'a Vm,
    pub frame: Frame,
    pub pc: Pc,
}

/// An object whose class word is the instruction's guard, or in its site.
#[derive(Clone, Copy)]
struct Guarded(Pmc);

enum Number {
    Int(i64),
    Num(f64),
}

const FIRST_SLOT: usize = size_of::<usize>();

impl Guarded {
    /// The slot at the offset that was found for this class word, as its own type or as bits.
    #[inline(always)]
    fn slot<'a, T>(self, offset: usize) -> &'a Cell<T> {
        // SAFETY: the object has the layout that the fast path was chosen for.
        unsafe { &*self.0.raw().byte_add(offset).cast() }
    }

    #[inline(always)]
    fn items<'a, E: Element>(self) -> &'a List<E> {
        // SAFETY: it starts with an array whose elements are of `E`'s size, and references if `E` is.
        unsafe { &*self.0.raw().byte_add(FIRST_SLOT).cast() }
    }
}

macro_rules! boxed_arithmetic {
    ($($new:ident $(, $in_place:ident)? = $op:ident;)*) => {$(
        #[inline(always)]
        pub fn $new(&mut self) -> Option<Pc> {
            match self.compute(1, BinaryOp::$op)? {
                Number::Int(int) => self.allocating(|vm| vm.new_integer(int)),
                Number::Num(num) => self.allocating(|vm| vm.new_float(num)),
            }
        }

        $(#[inline(always)]
        pub fn $in_place(&mut self) -> Option<Pc> {
            // The result is of the left operand's own type.
            let bits = match self.compute(0, BinaryOp::$op)? {
                Number::Int(int) => int as u64,
                Number::Num(num) => num.to_bits(),
            };
            Guarded(self.read(0)).slot(FIRST_SLOT).set(bits);
            self.next()
        })?
    )*};
}

macro_rules! calls {
    ($($call:ident, $tail_call:ident = $callee:ident;)*) => {$(
        #[inline(always)]
        pub fn $call(&mut self) -> Option<Pc> {
            self.call_sub(self.$callee()?)
        }

        #[inline(always)]
        pub fn $tail_call(&mut self) -> Option<Pc> {
            let next = Self::replace_frame(self.vm, self.frame, self.call_site(), self.$callee()?)?;
            self.frame = self.vm.frame();
            Some(next)
        }
    )*};
}

impl Running<'_> {
    /// An operand, as its own type or as bits.
    #[inline(always)]
    fn read<T>(&self, operand: usize) -> T {
        // SAFETY: each fast path reads its operands as the types of the rows that it is chosen for.
        unsafe { self.frame.read(self.pc.operands[operand]) }
    }

    /// Stores the first operand, and goes on.
    #[inline(always)]
    fn give<T>(&self, result: T) -> Option<Pc> {
        // SAFETY: as in `read`.
        unsafe { self.frame.write(self.pc.operands[0], result) };
        self.next()
    }

    #[inline(always)]
    fn next(&self) -> Option<Pc> {
        Some(self.pc.next())
    }

    #[inline(always)]
    fn branch_if(&self, taken: bool, label: usize) -> Option<Pc> {
        if taken {
            // SAFETY: the op's row has a label here.
            return Some(unsafe { self.pc.target(label) });
        }
        // Keeps this a jump that the processor can predict, rather than a conditional move.
        std::hint::cold_path();
        self.next()
    }

    #[inline(always)]
    fn guarded(&self, operand: usize) -> Option<Guarded> {
        let object: Pmc = self.read(operand);
        (!object.is_null() && object.class_word() == self.pc.guard.get()).then_some(Guarded(object))
    }

    /// Leaves it to the handler, which is a safepoint, when the collector is waiting.
    #[inline(always)]
    fn may_allocate(&self) -> Option<()> {
        (!self.vm.heap.wants_collection().get()).then_some(())
    }

    #[inline(always)]
    fn allocating(&self, make: impl FnOnce(&Vm) -> Pmc) -> Option<Pc> {
        self.may_allocate()?;
        self.give(make(self.vm))
    }

    #[inline(always)]
    fn call_site<'a>(&self) -> &'a CallSite {
        // SAFETY: the linker gives every op with a list a call site, which lives as long as the code.
        unsafe {
            let Some(Site::Call(site)) = self.pc.site() else { std::hint::unreachable_unchecked() };
            &*std::ptr::from_ref(site)
        }
    }

    #[inline(always)]
    fn looked_up(&self) -> Option<Pmc> {
        if let Site::Lookup(cache) = self.pc.site()? { cache.get(self.vm) } else { None }
    }

    #[inline(always)]
    pub fn jump(&mut self) -> Option<Pc> {
        self.branch_if(true, 0)
    }

    /// `detail` is the callee's operand.
    #[inline(always)]
    fn given_callee(&self) -> Option<Pmc> {
        Some(self.read(usize::from(self.pc.detail.get() & 1)))
    }

    #[inline(always)]
    fn named_callee(&self) -> Option<Pmc> {
        let site = self.call_site();
        let is_not_lexical = site.lexical.cached(self.frame)?.is_none();
        let global = site.global.get(self.vm).filter(|_| is_not_lexical)?;
        Some(global.exactly::<Global>(self.vm.core().global)?.value.get())
    }

    #[inline(always)]
    fn method(&self) -> Option<Pmc> {
        let site = self.call_site();
        site.methods
            .get(self.read::<Pmc>(0).class_word())
            .filter(|_| site.epoch.get() == self.vm.epoch().get())
    }

    calls! {
        call, tail_call = given_callee;
        call_named, tail_call_named = named_callee;
        call_method, tail_call_method = method;
    }

    #[inline(never)]
    fn replace_frame(vm: &Vm, frame: Frame, site: &CallSite, callee: Pmc) -> Option<Pc> {
        let sub = callee.exactly(vm.classes().sub)?;
        let code = sub.code().filter(|code| code.shape.get() == site.arguments.shape)?;
        let is_usual = frame.flags.get() & !CAPTURED == 0
            && !frame.outlasts_tail_call()
            && !vm.heap.wants_collection().get();
        let to = ReturnTo::of(frame)
            .filter(|to| is_usual && to.frame.depth.get() < vm.recursion_limit.get())?;
        site.note_callee(code.id);
        vm.enter_within_limit(sub, code, to).copy_registers(frame, site.arguments.moves_to(&code));
        frame.retire();
        Some(code.entry.get())
    }

    #[inline(always)]
    fn call_sub(&mut self, callee: Pmc) -> Option<Pc> {
        let (vm, site, caller) = (self.vm, self.call_site(), self.frame);
        let Some(sub) = callee.exactly(vm.classes().sub) else { return self.resume(callee) };
        let code = sub.code()?;
        if caller.depth.get() >= vm.recursion_limit.get() {
            return None;
        }
        if code.pool.get().is_none() {
            self.may_allocate()?;
        }
        if code.shape.get() != site.arguments.shape {
            let to = ReturnTo { frame: caller, pc: self.pc, native_call: 0 };
            self.frame = vm.enter_by_simple_plan(site, sub, code, to)?;
            return Some(code.entry.get());
        }
        site.note_callee(code.id);
        self.frame = vm.enter_within_limit(
            sub,
            code,
            ReturnTo { frame: caller, pc: self.pc, native_call: 0 },
        );
        self.frame.copy_registers(caller, site.arguments.moves_to(&code));
        Some(code.entry.get())
    }

    /// Resumes a suspended coroutine that no continuation can reach, if it ignores the arguments.
    #[inline(always)]
    fn resume(&mut self, callee: Pmc) -> Option<Pc> {
        let coroutine = callee.exactly(self.vm.classes().coroutine)?;
        let frame =
            coroutine.frame.get().0.filter(|frame| frame.flags.get() == CAPTURED | COROUTINE)?;
        let site = self.call_site();
        if frame.caller().is_some()
            || site.arguments.shape == Shape::IRREGULAR_ARGUMENTS
            || frame.code.linked()?.takes_parameters_late
        {
            return None;
        }
        let next = frame.code.try_instruction_at(coroutine.address.get())?;
        site.calls_others.set(true);
        ReturnTo { frame: self.frame, pc: self.pc, native_call: 0 }.attach(frame);
        self.vm.resume(frame);
        self.frame = frame;
        Some(next)
    }

    #[inline(always)]
    pub fn yield_one(&mut self) -> Option<Pc> {
        let (frame, call) = (self.frame, self.frame.return_to.get());
        let coroutine = frame.sub.get().exactly(self.vm.classes().coroutine)?;
        let is_usual =
            frame.flags.get() == CAPTURED | COROUTINE && coroutine.frame.get().0 == Some(frame);
        let caller = frame
            .caller()
            .filter(|_| is_usual && call.destination == Destination::register(self.pc.kind(0)))?;
        coroutine.address.set(frame.code.address_of(self.pc.next()));
        frame.set_caller(None);
        // SAFETY: the call keeps the offset of its result, whose kind is this value's.
        unsafe {
            caller.write::<u64>(call.operands[crate::code::Instruction::RESULT], self.read(0))
        };
        self.vm.frame.set(caller);
        self.frame = caller;
        Some(call.next())
    }

    #[inline(always)]
    pub fn return_one(&mut self) -> Option<Pc> {
        let (call, mut result) = (self.frame.return_to.get(), self.read::<u64>(0));
        if call.destination != Destination::register(self.pc.kind(0)) {
            let Some(want) = call.destination.kind() else { return self.return_nothing() };
            result = self.vm.simply_converted(self.frame.get(self.pc.register(0)), want)?;
        }
        self.leave_frame()?;
        // SAFETY: the call keeps the offset of its result, whose kind is this value's.
        unsafe { self.frame.write(call.operands[crate::code::Instruction::RESULT], result) };
        Some(call.next())
    }

    /// Copies as many values as the call wants, if they are of the kinds that it wants.
    #[inline(always)]
    pub fn return_list(&mut self) -> Option<Pc> {
        let (callee, call) = (self.frame, self.frame.return_to.get());
        if call.destination == Destination::Nowhere {
            return self.return_nothing();
        }
        let Site::Call(site) = call.site().filter(|_| call.destination != Destination::Pending)?
        else {
            return None;
        };
        let (values, results) = (&self.call_site().arguments, &site.results);
        let unwanted = values.items.len().checked_sub(results.items.len())?;
        if values.shape.without_last(unwanted) != results.shape
            || unwanted > 0 && self.vm.errors_enabled(crate::vm::RESULT_COUNT_ERRORS)
        {
            return None;
        }
        self.leave_frame()?;
        let pairs = values.items.iter().zip(&results.items);
        self.frame.copy_registers(
            callee,
            pairs.map(|(from, to)| (from.register.offset, to.register.offset)),
        );
        Some(call.next())
    }

    #[inline(always)]
    pub fn return_nothing(&mut self) -> Option<Pc> {
        let call = self.frame.return_to.get();
        (call.destination == Destination::Nowhere).then(|| self.leave_frame())??;
        Some(call.next())
    }

    #[inline(always)]
    fn leave_frame(&mut self) -> Option<()> {
        let (frame, caller) = (self.frame, self.frame.caller()?);
        match frame.flags.get() {
            0 => frame.recycle(),
            CAPTURED => frame.set_caller(None),
            // A continuation may have come back to it long after its caller last ran.
            flags if flags == CAPTURED | CHAIN => caller.write_barrier(),
            _ => return None,
        }
        self.frame = caller;
        self.vm.frame.set(caller);
        Some(())
    }

    #[inline(always)]
    pub fn unbox(&mut self) -> Option<Pc> {
        self.give(self.guarded(1)?.slot::<u64>(FIRST_SLOT).get())
    }

    #[inline(always)]
    pub fn unbox_int_as_num(&mut self) -> Option<Pc> {
        self.give(self.guarded(1)?.slot::<i64>(FIRST_SLOT).get() as f64)
    }

    #[inline(always)]
    pub fn store_in_box(&mut self) -> Option<Pc> {
        self.guarded(0)?.slot::<u64>(FIRST_SLOT).set(self.read(1));
        self.next()
    }

    #[inline(always)]
    pub fn if_box(&mut self) -> Option<Pc> {
        self.branch_if(self.guarded(0)?.slot::<i64>(FIRST_SLOT).get() != 0, 1)
    }

    #[inline(always)]
    pub fn unless_box(&mut self) -> Option<Pc> {
        self.branch_if(self.guarded(0)?.slot::<i64>(FIRST_SLOT).get() == 0, 1)
    }

    #[inline(always)]
    fn step_box(&self, step: i64) -> Option<Pc> {
        let value = self.guarded(0)?.slot::<i64>(FIRST_SLOT);
        value.set(value.get().checked_add(step)?);
        self.next()
    }

    #[inline(always)]
    pub fn inc_box(&mut self) -> Option<Pc> {
        self.step_box(1)
    }

    #[inline(always)]
    pub fn dec_box(&mut self) -> Option<Pc> {
        self.step_box(-1)
    }

    #[inline(always)]
    pub fn box_int(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_integer(self.read(1)))
    }

    #[inline(always)]
    pub fn box_num(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_float(self.read(1)))
    }

    #[inline(always)]
    pub fn box_str(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_string(self.read(1)))
    }

    /// The numbers in the operand at `left` and in the next, if they are held as `detail` says.
    #[inline(always)]
    fn number_bits(&self, left: usize) -> Option<(u64, u64)> {
        let (detail, core) = (self.pc.detail.get(), self.vm.core());
        let mut right = self.read(left + 1);
        if detail & RIGHT_IS_BOXED != 0 {
            let class_word =
                if detail & RIGHT_IS_NUM == 0 { core.integer.word() } else { core.float.word() };
            let boxed = Some(self.read::<Pmc>(left + 1))
                .filter(|boxed| boxed.class_word() == class_word)?;
            right = Guarded(boxed).slot(FIRST_SLOT).get();
        }
        Some((self.guarded(left)?.slot(FIRST_SLOT).get(), right))
    }

    #[inline(always)]
    fn compute(&self, left: usize, op: BinaryOp) -> Option<Number> {
        let ((left, right), detail) = (self.number_bits(left)?, self.pc.detail.get());
        if detail & (LEFT_IS_NUM | RIGHT_IS_NUM) == 0 && op != BinaryOp::Divide {
            return on_ints(op, left as i64, right as i64).map(Number::Int);
        }
        let float = |bits: u64, flag: u16| {
            if detail & flag == 0 { bits as i64 as f64 } else { f64::from_bits(bits) }
        };
        on_floats(op, float(left, LEFT_IS_NUM), float(right, RIGHT_IS_NUM)).map(Number::Num)
    }

    boxed_arithmetic! {
        add_boxed, add_to_box = Add;
        sub_boxed, sub_from_box = Subtract;
        mul_boxed, mul_box_by = Multiply;
        div_boxed = Divide;
        mod_boxed = Modulus;
    }

    #[inline(always)]
    pub fn compare_boxed(&mut self) -> Option<Pc> {
        let (left, right) = self.number_bits(0)?;
        let order = match self.pc.detail.get() & LEFT_IS_NUM {
            0 => (left as i64).cmp(&(right as i64)),
            _ => f64::from_bits(left).partial_cmp(&f64::from_bits(right))?,
        };
        let outcome = ON_EQUAL >> u16::from(order.is_lt()) << u16::from(order.is_gt());
        self.branch_if(self.pc.detail.get() & outcome != 0, 2)
    }

    #[inline(always)]
    fn element<E: Element>(&self) -> Option<E> {
        self.guarded(1)?.items().get(self.read(2))
    }

    #[inline(always)]
    pub fn get_number_at(&mut self) -> Option<Pc> {
        self.give(self.element::<i64>()?)
    }

    #[inline(always)]
    pub fn get_reference_at(&mut self) -> Option<Pc> {
        self.give(self.element::<Pmc>()?.non_null()?)
    }

    #[inline(always)]
    pub fn get_boxed_int_at(&mut self) -> Option<Pc> {
        self.give(self.element::<Pmc>()?.exactly(self.vm.core().integer)?.iv.get())
    }

    #[inline(always)]
    pub fn get_boxed_num_at(&mut self) -> Option<Pc> {
        self.give(self.element::<Pmc>()?.exactly(self.vm.core().float)?.fv.get())
    }

    #[inline(always)]
    pub fn set_number_at(&mut self) -> Option<Pc> {
        self.guarded(0)?.items::<i64>().set(self.read(1), self.read(2)).then(|| self.pc.next())
    }

    #[inline(always)]
    pub fn set_reference_at(&mut self) -> Option<Pc> {
        self.guarded(0)?.items::<Pmc>().set(self.read(1), self.read(2)).then(|| self.pc.next())
    }

    #[inline(always)]
    pub fn elements(&mut self) -> Option<Pc> {
        self.give(self.guarded(1)?.items::<i64>().len())
    }

    #[inline(always)]
    fn push<E: Element>(&self) -> Option<Pc> {
        self.may_allocate()?;
        self.guarded(0)?.items::<E>().push(self.vm, self.read(1)).ok()?;
        self.next()
    }

    /// A number operand in a new Integer or Float.
    #[inline(always)]
    fn boxed(&self, operand: usize) -> Option<Pmc> {
        self.may_allocate()?;
        let is_int = self.pc.kind(operand) == Kind::Int;
        Some(if is_int {
            self.vm.new_integer(self.read(operand))
        } else {
            self.vm.new_float(self.read(operand))
        })
    }

    #[inline(always)]
    pub fn set_boxed_at(&mut self) -> Option<Pc> {
        self.guarded(0)?.items().set(self.read(1), self.boxed(2)?).then(|| self.pc.next())
    }

    #[inline(always)]
    pub fn push_boxed(&mut self) -> Option<Pc> {
        self.guarded(0)?.items().push(self.vm, self.boxed(1)?).ok()?;
        self.next()
    }

    /// Gives the element at `index`, which `remove` then takes out.
    #[inline(always)]
    fn take(
        &self,
        index: impl FnOnce(usize) -> usize,
        remove: fn(&List<i64>) -> Option<i64>,
    ) -> Option<Pc> {
        let array = self.guarded(1)?;
        let bits = self.element_as_wanted(array, index(array.items::<i64>().len()))?;
        remove(array.items());
        self.give(bits)
    }

    /// An element of an array whose kind is `detail`, as the kind of the result.
    #[inline(always)]
    fn element_as_wanted(&self, array: Guarded, index: usize) -> Option<u64> {
        let (core, element) = (self.vm.core(), || array.items::<Pmc>().get(index)?.non_null());
        Some(match (self.pc.kind(0), self.pc.detail.get() == Kind::Pmc as u16) {
            (Kind::Int | Kind::Num, false) => array.items::<i64>().get(index)? as u64,
            (Kind::Int, true) => element()?.exactly(core.integer)?.iv.get() as u64,
            (Kind::Num, true) => element()?.exactly(core.float)?.fv.get().to_bits(),
            (Kind::Str, true) => element()?.exactly(core.string)?.str_val.get().raw() as u64,
            _ => element()?.raw() as u64,
        })
    }

    #[inline(always)]
    pub fn shift_iterator(&mut self) -> Option<Pc> {
        let iterator = self.read::<Pmc>(1).exactly(self.vm.core().array_iterator)?;
        let (array, position) = (iterator.array.get(), iterator.position.get());
        let expected = self.vm.classes().resizable_arrays[usize::from(self.pc.detail.get() & 3)];
        if array.class_word() != expected.word()
            || iterator.reverse.get() != 0
            || iterator.remaining() <= 0
        {
            return None;
        }
        let bits = self.element_as_wanted(Guarded(array), position as usize)?;
        iterator.position.set(position + 1);
        self.give(bits)
    }

    #[inline(always)]
    pub fn get_flag_at(&mut self) -> Option<Pc> {
        self.give(i64::from(self.element::<bool>()?))
    }

    #[inline(always)]
    pub fn set_flag_at(&mut self) -> Option<Pc> {
        self.guarded(0)?.items().set(self.read(1), self.read::<i64>(2) != 0).then(|| self.pc.next())
    }

    #[inline(always)]
    pub fn iterate(&mut self) -> Option<Pc> {
        let array = self.guarded(1)?;
        self.allocating(|vm| {
            let iterator = vm.core().array_iterator.create(vm);
            iterator.array.set(array.0);
            iterator.length.set(array.items::<i64>().len() as i64);
            iterator.pmc()
        })
    }

    #[inline(always)]
    fn iterator_has_more(&self) -> Option<bool> {
        Some(self.read::<Pmc>(0).exactly(self.vm.core().array_iterator)?.remaining() > 0)
    }

    #[inline(always)]
    pub fn if_iterator(&mut self) -> Option<Pc> {
        self.branch_if(self.iterator_has_more()?, 1)
    }

    #[inline(always)]
    pub fn unless_iterator(&mut self) -> Option<Pc> {
        self.branch_if(!self.iterator_has_more()?, 1)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Pc> {
        self.take(|length| length.wrapping_sub(1), List::pop)
    }

    #[inline(always)]
    pub fn shift(&mut self) -> Option<Pc> {
        self.take(|_| 0, List::shift)
    }

    #[inline(always)]
    pub fn push_handler(&mut self) -> Option<Pc> {
        self.may_allocate()?;
        crate::ops::exceptions::push_label(
            self.vm,
            self.frame.code.address_of(self.branch_if(true, 0)?),
        );
        self.next()
    }

    #[inline(always)]
    pub fn pop_handler(&mut self) -> Option<Pc> {
        crate::ops::exceptions::pop_handler(self.vm).ok()?;
        self.next()
    }

    #[inline(always)]
    pub fn push_number(&mut self) -> Option<Pc> {
        self.push::<i64>()
    }

    #[inline(always)]
    pub fn push_reference(&mut self) -> Option<Pc> {
        self.push::<Pmc>()
    }

    #[inline(always)]
    fn attribute(&self, operand: usize) -> Option<(Pmc, &Cell<u64>)> {
        let object = self.read::<Pmc>(operand).non_null()?;
        let offset = match self.pc.site() {
            _ if object.class_word() == self.pc.guard.get() => self.pc.detail.get(),
            Some(Site::Attribute(offsets)) => offsets.get(object.class_word())?,
            _ => return None,
        };
        Some((object, Guarded(object).slot(offset.into())))
    }

    #[inline(always)]
    pub fn get_attribute(&mut self) -> Option<Pc> {
        self.give(self.attribute(1)?.1.get())
    }

    #[inline(always)]
    pub fn set_attribute(&mut self) -> Option<Pc> {
        let (object, slot) = self.attribute(0)?;
        slot.set(self.read(2));
        // SAFETY: the object is an allocated cell.
        unsafe { write_barrier(object.raw()) };
        self.next()
    }

    #[inline(always)]
    fn expected_class(&self, class: Pmc) -> Option<Class> {
        // SAFETY: the guard is the address of a class.
        (class.raw() as usize == self.pc.guard.get())
            .then(|| unsafe { Class::from_address(self.pc.guard.get()) })
    }

    /// The class in the guard, if that is what `new`'s operand stands for.
    #[inline(always)]
    pub fn class_to_make(&self) -> Option<Class> {
        self.expected_class(if self.pc.site().is_some() { self.looked_up()? } else { self.read(1) })
    }

    #[inline(always)]
    pub fn new_object(&mut self) -> Option<Pc> {
        let class = self.class_to_make()?;
        self.allocating(|vm| class.allocate(vm))
    }

    #[inline(always)]
    pub fn get_class(&mut self) -> Option<Pc> {
        self.give(self.looked_up()?)
    }

    #[inline(always)]
    pub fn get_global(&mut self) -> Option<Pc> {
        self.give(self.looked_up()?.exactly(self.vm.core().global)?.value.get().non_null()?)
    }

    /// `detail` is the value's operand.
    #[inline(always)]
    pub fn set_global(&mut self) -> Option<Pc> {
        let value = self.read::<Pmc>(usize::from(self.pc.detail.get() & 3));
        let global = self.looked_up()?.exactly(self.vm.core().global)?;
        (!value.is::<NameSpace>()).then(|| global.value.set(value))?;
        self.next()
    }

    #[inline(always)]
    fn lexical(&self, value: usize) -> Option<(Frame, u32)> {
        let Site::Lexical(site) = self.pc.site()? else { return None };
        let (scope, register) = site.cached(self.frame)??;
        (register.kind == self.pc.kind(value)).then_some((scope, register.offset))
    }

    #[inline(always)]
    pub fn find_lexical(&mut self) -> Option<Pc> {
        let (scope, offset) = self.lexical(0)?;
        // SAFETY: the site has checked that the scope's code is the one with this register.
        self.give(unsafe { scope.read::<u64>(offset) })
    }

    #[inline(always)]
    pub fn store_lexical(&mut self) -> Option<Pc> {
        let (scope, offset) = self.lexical(1)?;
        // SAFETY: as in `find_lexical`.
        unsafe { scope.write::<u64>(offset, self.read(1)) };
        scope.write_barrier();
        self.next()
    }
}

/// The class of a class word that an instruction or a site has noted, unless that was null's.
#[cfg(feature = "jit")]
pub fn guarded_class(class_word: usize) -> Option<Class> {
    let address = class_word & !pmc::object::FLAGS;
    // SAFETY: classes are never freed.
    (address != 0).then(|| unsafe { Class::from_address(address) })
}
