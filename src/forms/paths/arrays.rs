//! Arrays. An index that is negative or past the end is left to [`keyed`](super::keyed).

use super::{Condition, FastPath, Guard, Machine, Seen, WORD};
use crate::forms::helpers::{grow_array, resize_array};
use crate::forms::seen::starts_with;
use pmc::prelude::*;
use pmc::types::{ByteBuffer, FixedArray, PmcList, ResizableArray};
use pmc::{Entry, Override};
use std::marker::PhantomData;

pub type Get = (Read<Numbers>, Read<References>, Read<Boxes>, ReadFlag);
pub type Set = (Write<Numbers>, Write<References>, Write<Boxes>, WriteFlag);
pub type Push = (Append<Numbers>, Append<References>, Append<Boxes>);
pub type Pop = Remove<LAST>;
pub type Shift = Remove<FIRST_ELEMENT>;
type Remove<const END: bool> = (Take<Numbers, END>, Take<References, END>, Take<Boxes, END>);

const LAST: bool = true;
const FIRST_ELEMENT: bool = false;

pub(super) const BUFFER: usize = WORD + List::<Pmc>::BUFFER_OFFSET;
pub const FIRST: usize = WORD + List::<Pmc>::FIRST_OFFSET;
pub const LENGTH: usize = WORD + List::<Pmc>::LEN_OFFSET;
/// A buffer is its header, its capacity, and then the elements.
const CAPACITY: usize = WORD;
const BUFFER_START: usize = 2 * WORD;
/// Compiled code makes the first buffer of a new array itself: this large for a `push`, and at most
/// this large for a size that is given.
const FIRST_CAPACITY: usize = 4;
const MAX_FIRST_CAPACITY: usize = 12;

/// How an array holds the values that an op reads or writes.
pub trait Storage {
    const IS_BOXED: bool;
    const HOLDS_REFERENCES: bool;

    /// The kind of the elements, if an operand of this kind is held in this way.
    #[inline(always)]
    fn element(operand: Kind) -> Option<Kind> {
        let is_reference = matches!(operand, Kind::Str | Kind::Pmc);
        match (Self::IS_BOXED, operand) {
            (true, Kind::Pmc) => None,
            (true, _) => Some(Kind::Pmc),
            (false, _) => Some(operand).filter(|_| is_reference == Self::HOLDS_REFERENCES),
        }
    }
}

/// Ints or floats, as they are.
pub struct Numbers;
/// Strings or PMCs, as they are.
pub struct References;
/// Plain Integers, Floats or Strings, for an operand that is not a PMC.
pub struct Boxes;

impl Storage for Numbers {
    const IS_BOXED: bool = false;
    const HOLDS_REFERENCES: bool = false;
}

impl Storage for References {
    const IS_BOXED: bool = false;
    const HOLDS_REFERENCES: bool = true;
}

impl Storage for Boxes {
    const IS_BOXED: bool = true;
    const HOLDS_REFERENCES: bool = true;
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Resizable,
    Any,
}

macro_rules! array_of {
    ($value:expr, $size:expr, $element:ty) => {{
        let fixed = || starts_with::<FixedArray<$element>>($value).filter(|_| $size == Size::Any);
        starts_with::<ResizableArray<$element>>($value).or_else(fixed)
    }};
}

fn array_of(value: Value, size: Size, element: Kind) -> Option<Guard> {
    match element {
        Kind::Int => array_of!(value, size, i64),
        Kind::Num => array_of!(value, size, f64),
        Kind::Str => array_of!(value, size, Str),
        Kind::Pmc => array_of!(value, size, Pmc),
    }
}

fn array(seen: Seen, operand: usize, size: Size, element: Kind) -> Option<Guard> {
    let list = || {
        seen.starts_with::<PmcList>(operand)
            .filter(|_| size == Size::Resizable && element == Kind::Pmc)
    };
    array_of(seen.value(operand), size, element).or_else(list)
}

/// The kind of its elements, and whether it is resizable, if it is an array of any of the four.
pub(super) fn describe(value: Value) -> Option<(Kind, bool)> {
    let element =
        Kind::ALL.into_iter().rev().find(|&it| array_of(value, Size::Any, it).is_some())?;
    Some((element, array_of(value, Size::Resizable, element).is_some()))
}

/// The class word of an array of ints, floats, strings or PMCs.
pub(super) fn any_array(seen: Seen, operand: usize) -> Option<Guard> {
    Kind::ALL.into_iter().find_map(|element| array(seen, operand, Size::Any, element))
}

/// The class word of the first operand, if that array stores the operand at `value` as `S` says.
fn array_to_write<S: Storage>(seen: Seen, size: Size, value: usize) -> Option<Guard> {
    let kind = seen.kind(value);
    if S::IS_BOXED && !seen.boxes_plainly(kind) {
        return None;
    }
    array(seen, 0, size, S::element(kind)?)
}

#[inline(always)]
pub(super) fn check_index<M: Machine>(m: &M, array: M::Value, index: M::Value) -> Option<()> {
    m.fail_if(m.compare(Condition::OutOfBounds, Kind::Int, index, m.load(Kind::Int, array, LENGTH)))
}

#[inline(always)]
pub(super) fn address<M: Machine>(m: &M, array: M::Value, index: M::Value) -> M::Value {
    m.add(m.load(Kind::Int, array, FIRST), m.words(index))
}

#[inline(always)]
pub(super) fn checked_address<M: Machine>(
    m: &M,
    array: M::Value,
    index: M::Value,
) -> Option<M::Value> {
    check_index(m, array, index)?;
    Some(address(m, array, index))
}

/// The element at an address, as the kind of the instruction's result.
#[inline(always)]
pub(super) fn read<M: Machine, S: Storage>(m: &M, address: M::Value) -> Option<M::Value> {
    let want = m.kind(0);
    if S::IS_BOXED {
        return m.unbox(want, m.load(Kind::Pmc, address, 0), m.box_class(want));
    }
    Some(m.load(want, address, 0))
}

/// Makes an operand the element at an address.
#[inline(always)]
fn write<M: Machine, S: Storage>(m: &M, array: M::Value, address: M::Value, operand: usize) {
    let (kind, value) = (m.kind(operand), m.operand(operand));
    if S::IS_BOXED {
        m.store(Kind::Pmc, address, 0, m.new_box(kind, value));
    } else {
        m.store(kind, address, 0, value);
    }
    if S::HOLDS_REFERENCES {
        m.write_barrier_for_slot(m.load(Kind::Int, array, BUFFER), address);
    }
}

pub struct Read<S>(PhantomData<S>);

impl<S: Storage> FastPath for Read<S> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        let suits = seen.kind(2) == Kind::Int && seen.is_first_guess();
        array(seen, 1, Size::Any, S::element(seen.kind(0))?).filter(|_| suits)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(1), guard.0)?;
        m.give(read::<M, S>(m, checked_address(m, array, m.operand(2))?)?)
    }
}

pub struct Write<S>(PhantomData<S>);

impl<S: Storage> FastPath for Write<S> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        let suits = seen.kind(1) == Kind::Int && seen.is_first_guess();
        array_to_write::<S>(seen, Size::Any, 2).filter(|_| suits)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(0), guard.0)?;
        write::<M, S>(m, array, checked_address(m, array, m.operand(1))?, 2);
        m.next()
    }
}

/// The class word of an array of Booleans, which take a byte each, if the index and value are ints.
fn flags(seen: Seen, array: usize, value: usize) -> Option<Guard> {
    let are_ints = seen.kind(array + 1) == Kind::Int && seen.kind(value) == Kind::Int;
    array_of!(seen.value(array), Size::Any, bool).filter(|_| are_ints)
}

#[inline(always)]
fn flag_address<M: Machine>(m: &M, operand: usize, guard: Guard) -> Option<M::Value> {
    let (array, index) = (m.expect_class(m.operand(operand), guard.0)?, m.operand(operand + 1));
    check_index(m, array, index)?;
    Some(m.add(m.load(Kind::Int, array, FIRST), index))
}

pub struct ReadFlag;

impl FastPath for ReadFlag {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        flags(seen, 1, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.give(m.load_u8(flag_address(m, 1, guard)?, 0))
    }
}

pub struct WriteFlag;

impl FastPath for WriteFlag {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        flags(seen, 0, 2)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let address = flag_address(m, 0, guard)?;
        m.store_u8(address, 0, m.flag_to_int(m.compare_with(Condition::NotEqual, m.operand(2), 0)));
        m.next()
    }
}

pub struct Elements;

impl FastPath for Elements {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        any_array(seen, 1).or_else(|| {
            seen.starts_with::<ByteBuffer>(1)
                .filter(|_| seen.pc.via == Some(Override::of(Entry::elements)))
        })
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.give(m.load(Kind::Int, m.expect_class(m.operand(1), guard.0)?, LENGTH))
    }
}

pub struct Append<S>(PhantomData<S>);

impl<S: Storage> FastPath for Append<S> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        array_to_write::<S>(seen, Size::Resizable, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(0), guard.0)?;
        write::<M, S>(m, array, extend(m, array, S::HOLDS_REFERENCES)?, 1);
        m.next()
    }
}

/// Gives an array its first buffer, if it is known to have none.
#[inline(always)]
fn furnish<M: Machine>(
    m: &M,
    array: M::Value,
    holds_references: bool,
    capacity: usize,
) -> Option<()> {
    m.known(m.load(Kind::Int, array, BUFFER)).filter(|&buffer| buffer == 0)?;
    let [buffer, first] = m.new_buffer(holds_references, capacity)?;
    m.store(Kind::Int, array, BUFFER, buffer);
    m.store(Kind::Int, array, FIRST, first);
    m.write_barrier(array);
    Some(())
}

/// Makes an array one element longer, and gives that one's address.
#[inline(always)]
pub(super) fn extend<M: Machine>(
    m: &M,
    array: M::Value,
    holds_references: bool,
) -> Option<M::Value> {
    furnish(m, array, holds_references, FIRST_CAPACITY);
    let (buffer, length) = (m.load(Kind::Int, array, BUFFER), m.load(Kind::Int, array, LENGTH));
    let after_last = address(m, array, length);
    let end_of_buffer = || {
        let bytes = m.words(m.load(Kind::Int, buffer, CAPACITY));
        m.add(m.add(buffer, bytes), m.constant(BUFFER_START))
    };
    let end = m.rarely(m.is_zero(buffer), || Some(after_last), end_of_buffer)?;
    let grown = || {
        m.fail_if(m.call(grow_array, [array, m.constant(holds_references.into()), array]))?;
        Some(address(m, array, length))
    };
    let is_full = m.compare(Condition::Equal, Kind::Int, after_last, end);
    let place = m.rarely(is_full, grown, || after_last)?;
    m.store(Kind::Int, array, LENGTH, m.add(length, m.constant(1)));
    Some(place)
}

pub type SetLength = (Resize<true>, Resize<false>);

/// Shortens a resizable array, or gives a fixed one its size.
pub struct Resize<const IS_RESIZABLE: bool>;

impl<const IS_RESIZABLE: bool> FastPath for Resize<IS_RESIZABLE> {
    /// With 1 if the elements are references.
    type Payload = (Guard, u16);
    const GUARDED_OPERAND: Option<usize> = Some(0);
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<(Guard, u16)> {
        let (element, _) = describe(seen.value(0)).filter(|found| found.1 == IS_RESIZABLE)?;
        Some((any_array(seen, 0)?, matches!(element, Kind::Str | Kind::Pmc).into()))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (guard, holds_references): (Guard, u16)) -> Option<M::Next> {
        let (array, wanted) = (m.expect_class(m.operand(0), guard.0)?, m.operand(1));
        if let Some(size @ 1..=MAX_FIRST_CAPACITY) = m.known(wanted)
            && furnish(m, array, holds_references != 0, size).is_some()
        {
            m.store(Kind::Int, array, LENGTH, wanted);
            return m.next();
        }
        let length = m.load(Kind::Int, array, LENGTH);
        let limit = if IS_RESIZABLE {
            m.add(length, m.constant(1))
        } else {
            m.fail_if(length)?;
            m.constant(pmc::object::MAX_LIST_LENGTH)
        };
        m.fail_if(m.compare(Condition::OutOfBounds, Kind::Int, wanted, limit))?;
        m.fail_if(m.call(resize_array, [array, m.constant(holds_references.into()), wanted]))?;
        m.next()
    }
}

pub type Prepend = (Unshift<Numbers>, Unshift<References>);

/// It leaves making room to the op.
pub struct Unshift<S>(PhantomData<S>);

impl<S: Storage> FastPath for Unshift<S> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        array_to_write::<S>(seen, Size::Resizable, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(0), guard.0)?;
        let start = m.add(m.load(Kind::Int, array, BUFFER), m.constant(BUFFER_START));
        let place = m.subtract(m.load(Kind::Int, array, FIRST), m.constant(WORD));
        m.fail_if(m.compare(Condition::Less, Kind::Int, place, start))?;
        m.store(Kind::Int, array, FIRST, place);
        m.store(Kind::Int, array, LENGTH, m.add(m.load(Kind::Int, array, LENGTH), m.constant(1)));
        write::<M, S>(m, array, place, 1);
        m.next()
    }
}

/// `pop` or `shift`.
pub struct Take<S, const END: bool>(PhantomData<S>);

impl<S: Storage, const END: bool> FastPath for Take<S, END> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        array(seen, 1, Size::Resizable, S::element(seen.kind(0))?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let array = m.expect_class(m.operand(1), guard.0)?;
        let length = m.load(Kind::Int, array, LENGTH);
        m.fail_if(m.compare_with(Condition::Equal, length, 0))?;
        let shorter = m.subtract(length, m.constant(1));
        let place =
            if END == LAST { address(m, array, shorter) } else { m.load(Kind::Int, array, FIRST) };
        let result = read::<M, S>(m, place)?;
        // Outside its elements a buffer is zero.
        m.store(Kind::Int, place, 0, m.constant(0));
        m.store(Kind::Int, array, LENGTH, shorter);
        if END == FIRST_ELEMENT {
            m.store(Kind::Int, array, FIRST, m.add(place, m.constant(WORD)));
        }
        m.give(result)
    }
}

/// A new ResizableIntegerArray of one element, if the machine makes buffers.
#[inline(always)]
pub(super) fn one_int<M: Machine>(m: &M, int: M::Value) -> Option<M::Value> {
    let [buffer, first] = m.new_buffer(false, 1)?;
    m.store(Kind::Int, first, 0, int);
    let mut slots = [m.constant(1); 3];
    (slots[BUFFER / WORD - 1], slots[FIRST / WORD - 1]) = (buffer, first);
    Some(m.allocate(*m.vm().classes().integer_array, slots))
}

/// The elements of a plain ResizablePMCArray of this length.
pub fn flatten<M: Machine>(m: &M, array: M::Value, length: usize) -> Option<Vec<M::Value>> {
    let array = m.expect_class(array, m.vm().core().array.word())?;
    m.fail_if(m.compare_with(Condition::NotEqual, m.load(Kind::Int, array, LENGTH), length))?;
    let first = m.load(Kind::Int, array, FIRST);
    Some(
        (0..length)
            .map(|index| m.load(Kind::Pmc, m.add(first, m.constant(index * WORD)), 0))
            .collect(),
    )
}
