//! Keyed access in general: keys of several parts, boxed keys, and elements that are missing or
//! need converting. The instruction's site lists the steps.

mod plan;

use super::conversions::{can_convert, convert};
use super::{Condition, FastPath, Guard, Machine, Payload, Seen, WORD, arrays, attributes, hashes};
use crate::code::class_of_word;
use crate::code::sites::{Container, KeyStep, KeyedSite, Part};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::HashIteratorKey;
use std::mem::offset_of;

pub type Get = (arrays::Get, hashes::Get, attributes::ReadByKey, Read);
pub type Set = (arrays::Set, hashes::Set, attributes::WriteByKey, Write);
pub type Exists = (hashes::Exists, Test);

#[derive(Clone, Copy)]
pub struct Path {
    /// The class word of the outermost container.
    guard: Guard,
    /// Whether it provides for a negative index, a missing element and an Integer read as a float.
    /// That costs code, so it waits for a miss.
    is_lenient: bool,
}

impl Payload for Path {
    fn pack(self) -> (Guard, u16) {
        (self.guard, self.is_lenient.into())
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Path {
        Path { guard, is_lenient: detail != 0 }
    }
}

/// The container that the last part of a key leads into, and that part.
struct Last<M: Machine> {
    container: Container,
    object: M::Value,
    key: (M::Value, Kind),
    position: Option<u16>,
}

impl Container {
    #[inline(always)]
    fn element(self) -> Kind {
        match self {
            Container::Array { element, .. } => element,
            Container::Bytes => Kind::Int,
            _ => Kind::Pmc,
        }
    }
}

impl Path {
    /// For the container at this operand, if the innermost one `suits`.
    fn learn(
        seen: Seen,
        operand: usize,
        entry: Entry,
        suits: impl FnOnce(Container) -> bool,
    ) -> Option<Path> {
        let steps = plan::steps(seen, operand, entry)?;
        steps.last().filter(|last| suits(last.container))?;
        let site: &KeyedSite = seen.site()?;
        let classes = steps.iter().filter_map(|step| class_of_word(step.class_word));
        classes.for_each(|class| seen.vm.heap.keep_for_cache(class.pmc()));
        let (guard, before) = (Guard(steps[0].class_word), site.steps.replace(steps));
        let was_lenient = !before.is_empty() && Path::of(&seen.pc).is_lenient;
        let is_lenient = was_lenient || seen.pc.misses.get() > 0;
        if is_lenient && !was_lenient && guard.0 == seen.pc.guard.get() {
            seen.pc.misses.set(0);
        }
        Some(Path { guard, is_lenient })
    }

    #[inline(always)]
    fn follow<M: Machine>(self, m: &M, operand: usize) -> Option<Last<M>> {
        let pc = m.pc();
        let site: &KeyedSite = pc.site.of_kind()?;
        let (steps, mut inner) = (site.steps.borrow(), m.operand(operand));
        for (index, step) in steps.iter().enumerate() {
            let (container, object) = (step.container, m.expect_class(inner, step.class_word)?);
            if let Container::Delegate(offset) = container {
                inner = m.load(Kind::Pmc, object, offset.into());
                continue;
            }
            if container == Container::Hash {
                hashes::expect_plain(m, object)?;
            }
            let last = Last {
                container,
                object,
                key: (part(m, step)?, step.kind),
                position: step.position,
            };
            if index + 1 == steps.len() {
                return Some(last);
            }
            let (address, offset) = last.locate(m, self.is_lenient, false)?;
            inner = m.load(Kind::Pmc, address, offset);
        }
        None
    }
}

#[inline(always)]
fn part<M: Machine>(m: &M, step: &KeyStep) -> Option<M::Value> {
    match step.part {
        Part::Constant(bits) => Some(m.constant(bits)),
        Part::Native(register) => Some(m.register(register)),
        Part::Boxed(register) => m.unbox(step.kind, m.register(register), m.box_class(step.kind)),
        Part::Entry(register) => {
            let entry = m.expect_class(m.register(register), m.vm().core().hash_entry.word())?;
            Some(m.load(Kind::Str, entry, WORD + offset_of!(HashIteratorKey, name)))
        }
    }
}

impl<M: Machine> Last<M> {
    /// An array's index, counted from the start. One that is before the start is left to the op.
    #[inline(always)]
    fn index(&self, m: &M, is_lenient: bool) -> Option<M::Value> {
        let index = self.key.0;
        if !is_lenient {
            return Some(index);
        }
        let from_end = || {
            let index = m.add(index, m.load(Kind::Int, self.object, arrays::LENGTH));
            m.fail_if(m.compare_with(Condition::Less, index, 0))?;
            Some(index)
        };
        m.rarely(m.compare_with(Condition::Less, index, 0), from_end, || index)
    }

    /// An address, and the element's offset from it. If `may_be_missing` the address may be 0.
    #[inline(always)]
    fn locate(&self, m: &M, is_lenient: bool, may_be_missing: bool) -> Option<(M::Value, usize)> {
        let object = self.object;
        match self.container {
            Container::Array { is_resizable, .. } => {
                let index = self.index(m, is_lenient)?;
                let inside = || arrays::checked_address(m, object, index);
                if is_resizable && is_lenient && may_be_missing {
                    return Some((m.or_else(Kind::Int, inside, || Some(m.constant(0)))?, 0));
                }
                Some((inside()?, 0))
            }
            Container::Bytes => {
                arrays::check_index(m, object, self.key.0)?;
                Some((m.add(m.load(Kind::Int, object, arrays::FIRST), self.key.0), 0))
            }
            _ => {
                let entry = hashes::entry(m, object, self.key, self.position, false)?;
                Some((if may_be_missing { entry } else { m.expect_object(entry)? }, hashes::VALUE))
            }
        }
    }
}

pub struct Read;

impl FastPath for Read {
    type Payload = Path;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = false;
    const READS_KEY_PARTS: bool = true;

    fn choose(seen: Seen) -> Option<Path> {
        let suits = |last: Container| can_convert(seen, last.element(), seen.kind(0));
        Path::learn(seen, 1, Entry::get_keyed, suits)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, path: Path) -> Option<M::Next> {
        let (last, is_lenient) = (path.follow(m, 1)?, path.is_lenient);
        let kinds @ (element, want) = (last.container.element(), m.kind(0));
        // What is missing reads as the zero of its own kind or, for a PMC, of any.
        let may_be_missing = is_lenient
            && last.container != Container::Bytes
            && (element == want || element == Kind::Pmc);
        let (address, offset) = last.locate(m, is_lenient, may_be_missing)?;
        let present = |address| match last.container {
            Container::Bytes => convert(m, m.load_u8(address, 0), kinds, false),
            _ => convert(m, m.load(element, address, offset), kinds, is_lenient),
        };
        if !may_be_missing {
            return m.give(present(address)?);
        }
        let missing = || {
            m.fail_if(address)?;
            Some(m.constant(if want == Kind::Str { m.vm().empty_str().raw() as usize } else { 0 }))
        };
        m.give(m.or_else(want, || present(m.expect_object(address)?), missing)?)
    }
}

pub struct Write;

impl FastPath for Write {
    type Payload = Path;
    const GUARDED_OPERAND: Option<usize> = Some(0);
    const IS_INLINED: bool = false;
    const READS_KEY_PARTS: bool = true;

    fn choose(seen: Seen) -> Option<Path> {
        let suits = |last: Container| can_convert(seen, seen.kind(2), last.element());
        Path::learn(seen, 0, Entry::set_keyed, suits)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, path: Path) -> Option<M::Next> {
        let last = path.follow(m, 0)?;
        let (object, element) = (last.object, last.container.element());
        let converted = || convert(m, m.operand(2), (m.kind(2), element), path.is_lenient);
        match last.container {
            Container::Array { is_resizable, .. } => {
                let (value, index) = (converted()?, last.index(m, path.is_lenient)?);
                let holds_references = matches!(element, Kind::Str | Kind::Pmc);
                let inside = || arrays::checked_address(m, object, index);
                let at_end = || {
                    let length = m.load(Kind::Int, object, arrays::LENGTH);
                    m.fail_if(m.compare(Condition::NotEqual, Kind::Int, index, length))?;
                    arrays::extend(m, object, holds_references)
                };
                let may_grow = is_resizable && path.is_lenient;
                let address =
                    if may_grow { m.or_else(Kind::Int, inside, at_end)? } else { inside()? };
                m.store(element, address, 0, value);
                if holds_references {
                    m.write_barrier_for_slot(m.load(Kind::Int, object, arrays::BUFFER), address);
                }
            }
            Container::Bytes => m.store_u8(last.locate(m, false, false)?.0, 0, converted()?),
            _ => {
                let value = hashes::boxed(m, 2)?;
                let entry = hashes::entry(m, object, last.key, last.position, true)?;
                hashes::store(m, object, entry, value);
            }
        }
        m.next()
    }
}

pub struct Test;

impl FastPath for Test {
    type Payload = Path;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = false;
    const READS_KEY_PARTS: bool = true;

    fn choose(seen: Seen) -> Option<Path> {
        Path::learn(seen, 1, Entry::exists_keyed, |last| last != Container::Bytes)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, path: Path) -> Option<M::Next> {
        let last = path.follow(m, 1)?;
        let (mut found, _) = last.locate(m, true, true)?;
        // In an array, null counts as missing.
        if let Container::Array { element: Kind::Pmc, .. } = last.container {
            found = hashes::value_or_null(m, found, 0)?;
        }
        m.give(m.flag_to_int(m.compare_with(Condition::NotEqual, found, 0)))
    }
}

/// From a Hash, which may be nested in others.
pub struct Delete;

impl FastPath for Delete {
    type Payload = Path;
    const GUARDED_OPERAND: Option<usize> = Some(0);
    const IS_INLINED: bool = false;
    const READS_KEY_PARTS: bool = true;

    fn choose(seen: Seen) -> Option<Path> {
        let steps = plan::steps(seen, 0, Entry::delete_keyed)?;
        let are_hashes = steps.iter().all(|step| step.container == Container::Hash);
        Path::learn(seen, 0, Entry::delete_keyed, |_| are_hashes)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, path: Path) -> Option<M::Next> {
        let last = path.follow(m, 0)?;
        hashes::remove(m, last.object, last.key)?;
        m.next()
    }
}
