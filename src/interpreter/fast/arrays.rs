//! Arrays and their iterators.

use super::{Guarded, Running};
use crate::code::Pc;
use pmc::object::Element;
use pmc::{Kind, List, Pmc};

impl Running<'_> {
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
    pub fn push_number(&mut self) -> Option<Pc> {
        self.push::<i64>()
    }

    #[inline(always)]
    pub fn push_reference(&mut self) -> Option<Pc> {
        self.push::<Pmc>()
    }
}
