//! Classes that constants name, and new objects.

use super::variables::{Language, Root};
use super::{Condition, FastPath, Guard, Machine, Payload, Role, Seen, WORD};
use crate::Vm;
use crate::code::{Code, Pc, class_of_word};
use crate::forms::adapt::adapt_and_step;
use crate::forms::helpers::construct;
use crate::forms::{Running, Step};
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::prelude::*;
use pmc::types::{Exception, Key, Null};
use pmc::{Entry, Severity};
use std::marker::PhantomData;
use std::mem::offset_of;

pub(in crate::forms) type New<L> =
    (NewPlain<L>, NewInitialized<L>, NewContinuation<L>, NewException<L>, Construct<L>);

pub(in crate::forms) type NewWith<L> = (NewTypedHandler<L>, NewException<L>, Construct<L>);

/// The operand, if it is a constant name or key.
pub(super) fn constant_path(code: Code, pc: Pc, operand: usize) -> Option<Value> {
    match code.constant(pc.register(operand))? {
        Value::Pmc(key) if key.is::<Key>() => Some(key.into()),
        name @ Value::Str(_) => Some(name),
        _ => None,
    }
}

/// The class that a constant operand names in the code's language, or null.
pub(super) fn named_class_at(vm: &Vm, code: Code, pc: Pc, operand: usize) -> Option<Pmc> {
    let found = vm.find_class_from(code.hll, constant_path(code, pc, operand)?).ok()?;
    Some(found).filter(|found| found.is_null() || found.as_class().is_some())
}

/// How an op finds the class that its second operand names.
pub trait FindsClass {
    /// Whether the operand may be the class itself.
    const TAKES_CLASS: bool;

    fn named_class(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc>;
}

impl FindsClass for Language {
    const TAKES_CLASS: bool = true;

    fn named_class(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
        named_class_at(vm, code, pc, 1)
    }
}

impl FindsClass for Root {
    const TAKES_CLASS: bool = false;

    fn named_class(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
        vm.root_namespace().class_object_at(vm, constant_path(code, pc, 1)?).ok()
    }
}

pub(in crate::forms) struct GetClass;

impl FastPath for GetClass {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(Language::named_class)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(m.object(m.looked_up(Language::named_class)?))
    }
}

/// The class that `new` is about to make in the usual way, if that `suits`.
fn choose_class<L: FindsClass>(seen: Seen, suits: impl Fn(Class) -> bool) -> Option<Guard> {
    let named = seen.look_up(L::named_class);
    let class = match (named, seen.value(1)) {
        (Some(class), _) => class.as_class()?,
        (None, Value::Pmc(class)) if L::TAKES_CLASS => class.as_class()?,
        _ => return None,
    };
    if class.has_custom_instantiate()
        || class.layout().is_metaclass
        || class.is_outdated()
        || class.is_a(*seen.vm.class_of::<Null>())
        || !suits(class)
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
pub fn class_to_make<M: Machine, L: FindsClass>(m: &M) -> Option<Class> {
    let class = class_of_word(Guard::of(&m.pc()).0)?;
    if m.pc().site().is_none() {
        m.fail_if(m.compare(Condition::NotEqual, Kind::Pmc, m.operand(1), m.object(class.pmc())))?;
    } else if m.looked_up(L::named_class)? != class.pmc() {
        return None;
    }
    Some(class)
}

pub(in crate::forms) struct NewPlain<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for NewPlain<L> {
    type Payload = Guard;

    fn choose(seen: Seen) -> Option<Guard> {
        choose_class::<L>(seen, |class| !class.customizes(Entry::init))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(m.new_instance(class_to_make::<M, L>(m)?))
    }
}

pub(in crate::forms) struct NewContinuation<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for NewContinuation<L> {
    type Payload = Guard;
    const ROLE: Role = Role::OwnChain;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        let classes = seen.vm.classes();
        let is_plain =
            |class| class == *classes.exception_handler || class == *classes.continuation;
        choose_class::<L>(seen, |class| is_plain(class) && !class.overrides(Entry::init))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(super::handlers::new_continuation(m, class_to_make::<M, L>(m)?)?)
    }
}

/// A plain ExceptionHandler, with the type or the list of types that it catches.
pub(in crate::forms) struct NewTypedHandler<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for NewTypedHandler<L> {
    type Payload = Guard;
    const ROLE: Role = Role::OwnChain;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        let handler = *seen.vm.classes().exception_handler;
        choose_class::<L>(seen, |class| class == handler && !overrides_any_init(class))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(super::handlers::new_typed_handler(m, class_to_make::<M, L>(m)?)?)
    }
}

fn overrides_any_init(class: Class) -> bool {
    [Entry::init, Entry::init_int, Entry::init_pmc].into_iter().any(|entry| class.overrides(entry))
}

/// A plain Exception, with its type or without.
pub(in crate::forms) struct NewException<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for NewException<L> {
    type Payload = Guard;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        let suits = !has_initializer(seen.pc) || seen.kind(2) == Kind::Int;
        let exception = *seen.vm.class_of::<Exception>();
        choose_class::<L>(seen, |class| suits && class == exception && !overrides_any_init(class))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        let exception = m.new_instance(class_to_make::<M, L>(m)?);
        let severity = m.constant(Severity::Error as usize);
        m.store(Kind::Int, exception, WORD + offset_of!(Exception, severity), severity);
        if has_initializer(m.pc()) {
            m.store(Kind::Int, exception, WORD + offset_of!(Exception, kind), m.operand(2));
        }
        m.give(exception)
    }
}

/// It runs a lone `init` override as a plain call.
pub(in crate::forms) struct NewInitialized<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for NewInitialized<L> {
    type Payload = Guard;
    const ROLE: Role = Role::Initializer { is_from_root: !L::TAKES_CLASS };
    const OTHERWISE: Step = new_initialized::<L>;

    fn choose(seen: Seen) -> Option<Guard> {
        choose_class::<L>(seen, |class| only_initializer(class).is_some())
    }

    /// `init` can throw, so all is left to [`new_initialized`].
    #[inline(always)]
    fn run<M: Machine>(_: &M, _: Guard) -> Option<M::Next> {
        None
    }
}

fn new_initialized<L: FindsClass>(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let class = class_to_make::<_, L>(&Running { vm, frame, pc });
    // A plain call needs the object in its register first, which a handler here would see.
    let initializer = class.and_then(only_initializer).filter(|_| frame.handlers.get().is_null());
    let (Some(class), Some(initializer)) = (class, initializer) else {
        return instantiate::<L>(vm, frame, pc);
    };
    vm.pc.set(pc);
    vm.safepoint()?;
    let object = class.allocate(vm);
    frame.set(vm, pc.register(0), object.into())?;
    pc.calls_back.set(true);
    vm.invoke_callable(initializer, Args::positional(&[object.into()]), ReturnTo::here(vm))
}

/// Any other `new`, with an initializer or without. It saves the search for the class.
pub(in crate::forms) struct Construct<L>(PhantomData<L>);

impl<L: FindsClass> FastPath for Construct<L> {
    type Payload = Guard;
    const IS_INLINED: bool = false;
    const OTHERWISE: Step = instantiate::<L>;

    fn choose(seen: Seen) -> Option<Guard> {
        let guard = choose_class::<L>(seen, |_| true)?;
        let class = class_of_word(guard.0)?;
        if overrides_any_init(class) {
            seen.pc.calls_back.set(true);
        }
        Some(guard)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        if m.pc().calls_back.get() {
            return None;
        }
        let class = m.object(class_to_make::<M, L>(m)?.pmc());
        let (kind, initializer) =
            if has_initializer(m.pc()) { (m.kind(2), m.operand(2)) } else { (Kind::Num, class) };
        let made = m.call(construct, [class, initializer, m.constant(m.hll() * 4 + kind as usize)]);
        m.forget_epoch();
        m.give(m.expect_object(made)?)
    }
}

#[inline(always)]
fn has_initializer(pc: Pc) -> bool {
    // No register is at offset 0.
    pc.offset(2) != 0
}

fn instantiate<L: FindsClass>(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let Some(class) = class_to_make::<_, L>(&Running { vm, frame, pc }) else {
        return adapt_and_step(vm, frame, pc);
    };
    vm.pc.set(pc);
    vm.safepoint()?;
    pc.calls_back.set(true);
    let initializer = if has_initializer(pc) { Some(frame.get(pc.register(2))) } else { None };
    let object = class.instantiate(vm, initializer)?;
    frame.set(vm, pc.register(0), object.into())?;
    Ok(pc.next())
}

/// The `init` override that is all that `new` runs for this class.
#[inline]
pub fn only_initializer(class: Class) -> Option<Pmc> {
    let mut initializers = class.initializers(Entry::init);
    let first = initializers.next().filter(|_| !class.natively_customizes(Entry::init));
    first.filter(|_| initializers.next().is_none())
}
