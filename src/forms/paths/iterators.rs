//! ArrayIterators that go forwards.

use super::arrays::{self, Boxes, Numbers, References, Storage};
use super::conversions::{can_convert, convert};
use super::hash_iterators::{NextEntry, NextName};
use super::{Condition, FastPath, Guard, Machine, Payload, Seen, WORD};

use pmc::Native;
use pmc::prelude::*;
use pmc::types::ArrayIterator;

use std::marker::PhantomData;
use std::mem::offset_of;

pub type Shift = (
    Advance<Numbers>,
    Advance<References>,
    Advance<Boxes>,
    arrays::Shift,
    AdvanceAny,
    (NextName, NextEntry),
);

const ARRAY: usize = WORD + offset_of!(ArrayIterator, array);
const POSITION: usize = WORD + offset_of!(ArrayIterator, position);
const LENGTH: usize = WORD + offset_of!(ArrayIterator, length);
const REVERSE: usize = WORD + offset_of!(ArrayIterator, reverse);

/// The operand, if it is such an iterator.
fn forwards(seen: Seen, operand: usize) -> Option<(Guard, Ref<ArrayIterator>)> {
    let class = seen.vm.core().array_iterator;
    let iterator = seen.object(operand)?.0.exactly(class)?;
    if iterator.reverse.get() == 0 { Some((Guard(class.word()), iterator)) } else { None }
}

/// The iterator, its position, and how many elements are left.
#[inline(always)]
fn progress<M: Machine>(m: &M, operand: usize, guard: Guard) -> Option<[M::Value; 3]> {
    let iterator = m.expect_class(m.operand(operand), guard.0)?;
    m.fail_if(m.load(Kind::Int, iterator, REVERSE))?;
    let position = m.load(Kind::Int, iterator, POSITION);
    Some([iterator, position, m.subtract(m.load(Kind::Int, iterator, LENGTH), position)])
}

/// `iter` of an array.
pub struct Iterate;

impl FastPath for Iterate {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        // A subclass's iterator has to be told to ignore the overrides.
        seen.object(1)?.1.native()?;
        arrays::any_array(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(1), guard.0)?;
        let mut slots = [m.constant(0); ArrayIterator::SLOTS];
        slots[ARRAY / WORD - 1] = array;
        slots[LENGTH / WORD - 1] = m.load(Kind::Int, array, arrays::LENGTH);
        m.give(m.allocate(*m.vm().core().array_iterator, slots))
    }
}

/// Branches if whether any element is left equals `TRUTH`.
pub struct Test<const TRUTH: bool>;

impl<const TRUTH: bool> FastPath for Test<TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        Some(forwards(seen, 0)?.0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let [_, _, left] = progress(m, 0, guard)?;
        let condition = if TRUTH { Condition::Greater } else { Condition::LessOrEqual };
        m.branch_if(m.compare_with(condition, left, 0), 1)
    }
}

/// `shift`, over a plain resizable array.
pub struct Advance<S>(PhantomData<S>);

impl<S: Storage> FastPath for Advance<S> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        let (guard, iterator) = forwards(seen, 1)?;
        let class = seen.vm.classes().resizable_arrays[S::element(seen.kind(0))? as usize];
        if iterator.array.get().class_word() == class.word() { Some(guard) } else { None }
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let [iterator, position, left] = progress(m, 1, guard)?;
        m.fail_if(m.compare_with(Condition::LessOrEqual, left, 0))?;
        let element = if S::IS_BOXED { Kind::Pmc } else { m.kind(0) };
        let class = m.vm().classes().resizable_arrays[element as usize];
        let array = m.expect_class(m.load(Kind::Pmc, iterator, ARRAY), class.word())?;
        let result = arrays::read::<M, S>(m, arrays::checked_address(m, array, position)?)?;
        m.store(Kind::Int, iterator, POSITION, m.add(position, m.constant(1)));
        m.give(result)
    }
}

/// The class word of the array that an iterator walks, and the kind of its elements.
#[derive(Clone, Copy)]
pub struct Walked(Guard, Kind);

impl Payload for Walked {
    fn pack(self) -> (Guard, u16) {
        (self.0, self.1 as u16)
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Walked {
        Walked(guard, Kind::ALL[usize::from(detail) % 4])
    }
}

/// `shift`, over any other array.
pub struct AdvanceAny;

impl FastPath for AdvanceAny {
    type Payload = Walked;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Walked> {
        let array = forwards(seen, 1)?.1.array.get();
        let (element, _) = arrays::describe(array.into())?;
        let suits = can_convert(seen, element, seen.kind(0))
            && !array.class()?.overrides(pmc::Entry::get_keyed);
        Some(Walked(Guard(array.class_word()), element)).filter(|_| suits)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Walked(guard, element): Walked) -> Option<M::Next> {
        let [iterator, position, left] =
            progress(m, 1, Guard(m.vm().core().array_iterator.word()))?;
        m.fail_if(m.compare_with(Condition::LessOrEqual, left, 0))?;
        let array = m.expect_class(m.load(Kind::Pmc, iterator, ARRAY), guard.0)?;
        let value = m.load(element, arrays::checked_address(m, array, position)?, 0);
        let result = convert(m, value, (element, m.kind(0)), true)?;
        m.store(Kind::Int, iterator, POSITION, m.add(position, m.constant(1)));
        m.give(result)
    }
}
