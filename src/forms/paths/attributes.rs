//! Attributes with constant names.

use super::conversions::{can_convert, convert};
use super::instances::named_class_at;
use super::{FastPath, Guard, Machine, Payload, Seen};
use crate::Vm;
use crate::code::sites::{AttributeSite, Offset, Site};
use crate::code::{Code, Pc};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::Exception;

/// The first class word that an instruction has seen, and where the attribute is in its objects.
/// The instruction's site has the others too.
#[derive(Clone, Copy)]
pub struct Attribute(Guard, Offset);

impl Payload for Attribute {
    fn pack(self) -> (Guard, u16) {
        (self.0, self.1.0)
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Attribute {
        Attribute(guard, Offset(detail))
    }
}

impl Attribute {
    /// For the operand at `object`, and a slot of this kind. The operand at `name` may follow that
    /// of the class which declares the attribute.
    fn learn(
        seen: Seen,
        object: usize,
        name: usize,
        kind: Kind,
        entry: Entry,
    ) -> Option<Attribute> {
        let owner = if name == object + 1 { None } else { Some(seen.look_up(owner)?.as_class()?) };
        let name = seen.constant_name(name)?;
        let (object, class) = seen.object(object).filter(|(_, class)| !class.customizes(entry))?;
        let slot = class.layout().find(owner, name)?;
        let is_write = matches!(entry, Entry::set_attr_str | Entry::set_attr_keyed);
        if is_write && slot.attribute.flags.read_only || slot.attribute.ty != kind.into() {
            return None;
        }
        let offset = Offset(u16::try_from(slot.offset()).ok()?);
        let AttributeSite { offsets, owner: known_owner } = seen.site()?;
        if let Some(owner) = owner.map(Class::pmc) {
            if known_owner.latest() != owner {
                offsets.clear();
                seen.pc.guard.set(0);
            }
            known_owner.set(seen.vm, owner);
        }
        if offsets.add(seen.vm, object.class_word(), offset, Pmc::NULL) {
            seen.pardon();
        }
        Some(match Attribute::of(&seen.pc) {
            Attribute(Guard(0), _) => Attribute(Guard(object.class_word()), offset),
            first => first,
        })
    }

    /// The object, and the offset of its attribute.
    #[inline(always)]
    fn find<M: Machine>(self, m: &M, operand: usize, name: usize) -> Option<(M::Value, M::Value)> {
        let pc = m.pc();
        let site = || pc.site.of_kind::<AttributeSite>();
        if name != operand + 1 && m.looked_up(owner)? != site()?.owner.latest() {
            return None;
        }
        let first = (self.0.0, self.1);
        m.offset_by_class(m.operand(operand), first, || Some(&site()?.offsets))
    }
}

/// The class that a constant key names as the one that declares the attribute.
fn owner(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    let has_result = pc.info().operands[0].0 == pir::ops::Direction::Out;
    named_class_at(vm, code, pc, 1 + usize::from(has_result))
}

/// `LAST` is the number of the op's last operand, which is 3 if it names a class.
pub type Get<const LAST: usize> = (Read<LAST, false>, Read<LAST, true>);
pub type Set<const LAST: usize> = (Write<LAST, false>, Write<LAST, true>);

/// With `IS_BOXED` the slot is a PMC, and the operand is not.
pub struct Read<const LAST: usize, const IS_BOXED: bool>;

impl<const LAST: usize, const IS_BOXED: bool> FastPath for Read<LAST, IS_BOXED> {
    type Payload = Attribute;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = LAST == 2;

    fn choose(seen: Seen) -> Option<Attribute> {
        let entry = if LAST == 2 { Entry::get_attr_str } else { Entry::get_attr_keyed };
        Attribute::learn(seen, 1, LAST, slot_kind::<IS_BOXED>(seen, 0)?, entry)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, attribute: Attribute) -> Option<M::Next> {
        let (object, offset) = attribute.find(m, 1, LAST)?;
        if IS_BOXED {
            return m.give(convert(
                m,
                m.load_attribute(Kind::Pmc, object, offset),
                (Kind::Pmc, m.kind(0)),
                false,
            )?);
        }
        m.give(m.load_attribute(m.kind(0), object, offset))
    }
}

pub struct Write<const LAST: usize, const IS_BOXED: bool>;

impl<const LAST: usize, const IS_BOXED: bool> FastPath for Write<LAST, IS_BOXED> {
    type Payload = Attribute;
    const GUARDED_OPERAND: Option<usize> = Some(0);
    const IS_INLINED: bool = LAST == 2;

    fn choose(seen: Seen) -> Option<Attribute> {
        let entry = if LAST == 2 { Entry::set_attr_str } else { Entry::set_attr_keyed };
        let kind = slot_kind::<IS_BOXED>(seen, LAST)
            .filter(|&it| can_convert(seen, seen.kind(LAST), it))?;
        Attribute::learn(seen, 0, LAST - 1, kind, entry)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, attribute: Attribute) -> Option<M::Next> {
        let (object, offset) = attribute.find(m, 0, LAST - 1)?;
        if IS_BOXED {
            m.store_attribute(Kind::Pmc, object, offset, m.new_box(m.kind(LAST), m.operand(LAST)));
        } else {
            m.store_attribute(m.kind(LAST), object, offset, m.operand(LAST));
        }
        if IS_BOXED || matches!(m.kind(LAST), Kind::Str | Kind::Pmc) {
            m.write_barrier(object);
        }
        m.next()
    }
}

/// The kind of slot for the operand. A site's offsets are all for one kind, so once it has some,
/// that stays the same.
fn slot_kind<const IS_BOXED: bool>(seen: Seen, operand: usize) -> Option<Kind> {
    let is_settled = matches!(seen.pc.site(), Some(Site::Attribute(AttributeSite { offsets: all, .. })) if all.count() > 0);
    if is_settled && !seen.is_current || IS_BOXED && seen.kind(operand) == Kind::Pmc {
        return None;
    }
    Some(if IS_BOXED { Kind::Pmc } else { seen.kind(operand) })
}

/// The attribute of an Exception that the constant key after it names, if it is of this kind.
fn exception_attribute(seen: Seen, operand: usize, kind: Kind, entry: Entry) -> Option<Attribute> {
    let guard = seen.starts_with::<Exception>(operand).filter(|_| seen.is_first_guess())?;
    let (_, class) = seen.object(operand).filter(|(_, class)| !class.overrides(entry))?;
    let slot = class.layout().find(None, seen.constant_name(operand + 1)?)?;
    if slot.attribute.flags.read_only || slot.attribute.ty != kind.into() {
        return None;
    }
    Some(Attribute(guard, Offset(u16::try_from(slot.offset()).ok()?)))
}

/// As in `$I0 = exception['type']`.
pub struct ReadByKey;

impl FastPath for ReadByKey {
    type Payload = Attribute;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Attribute> {
        exception_attribute(seen, 1, seen.kind(0), Entry::get_keyed)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Attribute(guard, offset): Attribute) -> Option<M::Next> {
        let exception = m.expect_class(m.operand(1), guard.0)?;
        let value = m.load(m.kind(0), exception, offset.0.into());
        // A null string reads as an empty one.
        m.give(if m.kind(0) == Kind::Str { m.expect_object(value)? } else { value })
    }
}

pub struct WriteByKey;

impl FastPath for WriteByKey {
    type Payload = Attribute;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Attribute> {
        exception_attribute(seen, 0, seen.kind(2), Entry::set_keyed)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Attribute(guard, offset): Attribute) -> Option<M::Next> {
        let exception = m.expect_class(m.operand(0), guard.0)?;
        m.store(m.kind(2), exception, offset.0.into(), m.operand(2));
        if matches!(m.kind(2), Kind::Str | Kind::Pmc) {
            m.write_barrier(exception);
        }
        m.next()
    }
}
