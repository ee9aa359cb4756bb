//! Attributes, classes and new objects.

use super::{Condition, FastPath, Guard, Machine, Payload, Role, Seen};
use crate::Vm;
use crate::code::sites::{ByClass, CLASSES_PER_SITE, Offset, Site};
use crate::code::{Code, Pc, class_of_word};
use crate::forms::adapt::adapt_and_step;
use crate::forms::{Running, Step};
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{Key, Null};

pub(in crate::forms) type New = (NewPlain, NewInitialized);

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
    /// For the operand at `object`, whose name is the next, and a slot of the kind at `value`.
    fn learn(seen: Seen, object: usize, value: usize, entry: Entry) -> Option<Attribute> {
        let name = seen.constant_name(object + 1)?;
        let (object, class) = seen.object(object).filter(|(_, class)| !class.customizes(entry))?;
        let slot = class.layout().find(None, name)?;
        let is_refused = entry == Entry::set_attr_str && slot.attribute.flags.read_only;
        if is_refused || slot.attribute.ty != seen.kind(value).into() {
            return None;
        }
        let offset = Offset(u16::try_from(slot.offset()).ok()?);
        let Site::Attribute(offsets) = seen.site(|| Site::Attribute(ByClass::new(offset))) else {
            return None;
        };
        offsets.add(seen.vm, object.class_word(), offset);
        // Learning one more class is no miss, until the site is full.
        if offsets.additions.get() <= CLASSES_PER_SITE {
            seen.pc.misses.update(|misses| misses.saturating_sub(1));
        }
        Some(match Attribute::of(&seen.pc) {
            Attribute(Guard(0), _) => Attribute(Guard(object.class_word()), offset),
            first => first,
        })
    }

    /// The object, and the address of its attribute.
    #[inline(always)]
    fn find<M: Machine>(self, m: &M, operand: usize) -> Option<(M::Value, M::Value)> {
        let pc = m.pc();
        let cache = || if let Site::Attribute(all) = pc.site()? { Some(all) } else { None };
        let (object, offset) = m.offset_by_class(m.operand(operand), (self.0.0, self.1), cache)?;
        Some((object, m.add(object, offset)))
    }
}

pub(in crate::forms) struct GetAttribute;

impl FastPath for GetAttribute {
    type Payload = Attribute;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Attribute> {
        Attribute::learn(seen, 1, 0, Entry::get_attr_str)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, attribute: Attribute) -> Option<M::Next> {
        let (_, address) = attribute.find(m, 1)?;
        m.give(m.load(m.kind(0), address, 0))
    }
}

pub(in crate::forms) struct SetAttribute;

impl FastPath for SetAttribute {
    type Payload = Attribute;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Attribute> {
        Attribute::learn(seen, 0, 2, Entry::set_attr_str)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, attribute: Attribute) -> Option<M::Next> {
        let (object, address) = attribute.find(m, 0)?;
        m.store(m.kind(2), address, 0, m.operand(2));
        if matches!(m.kind(2), Kind::Str | Kind::Pmc) {
            m.write_barrier(object);
        }
        m.next()
    }
}

/// The operand, if it is a constant name or key.
pub(super) fn constant_path(code: Code, pc: Pc, operand: usize) -> Option<Value> {
    match code.constant(pc.register(operand))? {
        Value::Pmc(key) if key.is::<Key>() => Some(key.into()),
        name @ Value::Str(_) => Some(name),
        _ => None,
    }
}

fn named_class(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    Some(vm.find_class(constant_path(code, pc, 1)?).ok()?.map_or(Pmc::NULL, Class::pmc))
}

pub(in crate::forms) struct GetClass;

impl FastPath for GetClass {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(named_class)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(m.object(m.looked_up(named_class)?))
    }
}

/// The class that `new` is about to make in the usual way, if whether it has an `init` is as said.
fn choose_class(seen: Seen, has_init: bool) -> Option<Guard> {
    let named = seen.look_up(named_class);
    let class = match (named, seen.value(1)) {
        (Some(class), _) | (None, Value::Pmc(class)) => class.as_class()?,
        _ => return None,
    };
    if class.has_custom_instantiate()
        || class.layout().is_metaclass
        || class.is_outdated()
        || class.is_a(*seen.vm.class_of::<Null>())
        || class.customizes(Entry::init) != has_init
    {
        return None;
    }
    if let Some(named) = named {
        seen.remember(named)?;
    }
    Some(Guard(class.word()))
}

/// The class in the guard of a `new`, if its operand still stands for that.
#[inline(always)]
pub fn class_to_make<M: Machine>(m: &M) -> Option<Class> {
    let class = class_of_word(Guard::of(&m.pc()).0)?;
    if m.pc().site().is_none() {
        m.fail_if(m.compare(Condition::NotEqual, Kind::Pmc, m.operand(1), m.object(class.pmc())))?;
    } else if m.looked_up(named_class)? != class.pmc() {
        return None;
    }
    Some(class)
}

pub(in crate::forms) struct NewPlain;

impl FastPath for NewPlain {
    type Payload = Guard;

    fn choose(seen: Seen) -> Option<Guard> {
        choose_class(seen, false)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(m.new_instance(class_to_make(m)?))
    }
}

/// It saves the search for the class, and runs a lone `init` override as a plain call.
pub(in crate::forms) struct NewInitialized;

impl FastPath for NewInitialized {
    type Payload = Guard;
    const ROLE: Role = Role::Initializer;
    const OTHERWISE: Step = new_initialized;

    fn choose(seen: Seen) -> Option<Guard> {
        choose_class(seen, true)
    }

    /// `init` can throw, so all is left to [`new_initialized`].
    #[inline(always)]
    fn run<M: Machine>(_: &M, _: Guard) -> Option<M::Next> {
        None
    }
}

fn new_initialized(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let Some(class) = class_to_make(&Running { vm, frame, pc }) else {
        return adapt_and_step(vm, frame, pc);
    };
    vm.pc.set(pc);
    vm.safepoint()?;
    // A plain call needs the object in its register first, which a handler here would see.
    let Some(initializer) = only_initializer(class).filter(|_| frame.handlers.get().is_null())
    else {
        frame.set(vm, pc.register(0), class.instantiate(vm, None)?.into())?;
        return Ok(pc.next());
    };
    let object = class.allocate(vm);
    frame.set(vm, pc.register(0), object.into())?;
    pc.calls_back.set(true);
    vm.invoke_callable(initializer, Args::positional(&[object.into()]), ReturnTo::here(vm))
}

/// The `init` override that is all that `new` runs for this class.
#[inline]
pub fn only_initializer(class: Class) -> Option<Pmc> {
    let mut initializers = class.initializers(Entry::init);
    let first = initializers.next().filter(|_| !class.natively_customizes(Entry::init));
    first.filter(|_| initializers.next().is_none())
}
