//! Globals and lexicals with constant names.

use super::instances::constant_path;
use super::{Condition, FastPath, Machine, Seen, WORD};
use crate::Vm;
use crate::code::sites::LexicalSite;
use crate::code::{Code, CodeData, Pc, Register};
use crate::forms::LookUp;
use crate::forms::helpers::{is_namespace, look_up_global};
use crate::vm::frame::{FrameHeader, OUTER_OFFSET};
use pmc::prelude::*;
use pmc::types::{Global, NameSpace};
use std::marker::PhantomData;
use std::mem::offset_of;

const GLOBAL_VALUE: usize = WORD + offset_of!(Global, value);

/// The namespace that an op's path starts from.
pub trait Start {
    fn namespace(vm: &Vm, code: Code) -> Ref<NameSpace>;
}

pub struct Here;
pub struct Language;
pub struct Root;

impl Start for Here {
    fn namespace(vm: &Vm, code: Code) -> Ref<NameSpace> {
        code.namespace(vm)
    }
}

impl Start for Language {
    fn namespace(vm: &Vm, code: Code) -> Ref<NameSpace> {
        vm.hll_namespace(code.hll)
    }
}

impl Start for Root {
    fn namespace(vm: &Vm, _: Code) -> Ref<NameSpace> {
        vm.root_namespace()
    }
}

/// The `Global` that the operands from `FIRST` on name: a path or none, and then the name.
fn named_global<S: Start, const FIRST: usize>(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    let (mut namespace, mut name) = (S::namespace(vm, code), constant_path(code, pc, FIRST)?);
    if pc.kind(FIRST) == Kind::Pmc {
        namespace = namespace.find_path(vm, name).ok()??;
        name = constant_path(code, pc, FIRST + 1)?;
    }
    let Value::Str(name) = name else { return None };
    Some(namespace.find_global(name).map_or(Pmc::NULL, Ref::pmc))
}

/// The value of a `Global`, unless that is null.
#[inline(always)]
pub(super) fn global_value<M: Machine>(m: &M, look_up: LookUp) -> Option<M::Value> {
    let global = m.object(m.looked_up(look_up)?.non_null()?);
    m.expect_object(m.load(Kind::Pmc, global, GLOBAL_VALUE))
}

pub struct GetGlobal<S>(PhantomData<S>);

impl<S: Start> FastPath for GetGlobal<S> {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(named_global::<S, 1>)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(global_value(m, named_global::<S, 1>)?)
    }
}

fn own_namespace(vm: &Vm, code: Code, _: Pc) -> Option<Pmc> {
    Some(code.namespace(vm).pmc())
}

/// `get_global` of a name that varies. It needs no frame to know the namespace.
pub struct GetOwnGlobal;

impl FastPath for GetOwnGlobal {
    type Payload = ();
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(own_namespace)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let (namespace, name) = (m.object(m.looked_up(own_namespace)?), m.operand(1));
        m.fail_if(m.is_zero(name))?;
        m.give(m.call(look_up_global, [namespace, name, name]))
    }
}

/// `VALUE` is the operand that it stores.
pub struct SetGlobal<S, const VALUE: usize>(PhantomData<S>);

impl<S: Start, const VALUE: usize> FastPath for SetGlobal<S, VALUE> {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(named_global::<S, 0>)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let global = m.object(m.looked_up(named_global::<S, 0>)?.non_null()?);
        let value = m.operand(VALUE);
        // A namespace becomes a child rather than a variable's value.
        if !m.known_class(value).is_some_and(|word| m.vm().classes().box_words.contains(&word)) {
            m.fail_if(m.ask(is_namespace, [value; 3]))?;
        }
        m.store(Kind::Pmc, global, GLOBAL_VALUE, value);
        m.write_barrier(global);
        m.next()
    }
}

/// Checks that the scopes are those of the site's last search. Gives the last one that it reached,
/// unless that is the sub's own.
#[inline(always)]
fn follow_scopes<M: Machine>(m: &M, site: &LexicalSite) -> Option<Option<M::Value>> {
    let mut scope = None;
    for &id in site.path.borrow().iter() {
        let outer = m.expect_object(outer_of(m, scope))?;
        let code = m.load(Kind::Int, outer, offset_of!(FrameHeader, code));
        let actual = m.load_u32(code, Code::DATA_OFFSET + offset_of!(CodeData, id));
        m.fail_if(m.compare_with(Condition::NotEqual, actual, id as usize))?;
        scope = Some(outer);
    }
    Some(scope)
}

#[inline(always)]
fn outer_of<M: Machine>(m: &M, scope: Option<M::Value>) -> M::Value {
    match scope {
        Some(scope) => m.load(Kind::Int, scope, OUTER_OFFSET),
        None => m.outer_frame(),
    }
}

/// Checks that still no lexical has the name that the site looked for.
#[inline(always)]
pub(super) fn expect_no_lexical<M: Machine>(m: &M, site: &LexicalSite) -> Option<()> {
    if site.found.get()?.is_some() {
        return None;
    }
    m.fail_if(outer_of(m, follow_scopes(m, site)?))
}

fn choose_lexical(seen: Seen, name: usize, value: usize) -> Option<()> {
    let name = seen.constant_name(name).filter(|_| !seen.vm.has_added_lexicals.get())?;
    let site: &LexicalSite = seen.site()?;
    let (_, register) = site.find(seen.vm, seen.frame, || name)?;
    if register.kind == seen.kind(value) { Some(()) } else { None }
}

/// The scope and the register that the site has found, if it is of the kind at `value`.
#[inline(always)]
fn lexical<M: Machine>(m: &M, value: usize) -> Option<(Option<M::Value>, Register)> {
    let pc = m.pc();
    let site: &LexicalSite = pc.site.of_kind()?;
    let register = site.found.get()?.filter(|register| register.kind == m.kind(value))?;
    Some((follow_scopes(m, site)?, register))
}

#[inline(always)]
fn lexical_value<M: Machine>(m: &M) -> Option<M::Value> {
    Some(match lexical(m, 0)? {
        (Some(scope), register) => m.load(register.kind, scope, register.offset as usize),
        (None, register) => m.register(register),
    })
}

pub struct FindLexical;

impl FastPath for FindLexical {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        choose_lexical(seen, 1, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(lexical_value(m)?)
    }
}

pub struct StoreLexical;

impl FastPath for StoreLexical {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        choose_lexical(seen, 0, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        match lexical(m, 1)? {
            (Some(scope), register) => {
                m.store(register.kind, scope, register.offset as usize, m.operand(1));
                if matches!(register.kind, Kind::Str | Kind::Pmc) {
                    m.write_barrier(scope);
                }
            }
            (None, register) => m.set_register(register, m.operand(1)),
        }
        m.next()
    }
}

pub type FindName = (FindLexicalName, FindGlobalName);

pub struct FindLexicalName;

impl FastPath for FindLexicalName {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        choose_lexical(seen, 1, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(m.expect_object(lexical_value(m)?)?)
    }
}

fn nearest_global(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    let Value::Str(name) = code.constant(pc.register(1))? else { return None };
    Some(vm.nearest_global(code, name)?.pmc())
}

pub struct FindGlobalName;

impl FastPath for FindGlobalName {
    type Payload = ();

    /// [`FindLexicalName`] has searched the scopes.
    fn choose(seen: Seen) -> Option<()> {
        let site: &LexicalSite = seen.pc.site.of_kind()?;
        if site.found.get()?.is_some() || seen.vm.has_added_lexicals.get() {
            return None;
        }
        if site.global.get(seen.vm).is_none() {
            seen.pardon();
        }
        site.global.set(seen.vm, seen.look_up(nearest_global)?);
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let pc = m.pc();
        let site: &LexicalSite = pc.site.of_kind()?;
        expect_no_lexical(m, site)?;
        m.give(global_value(m, nearest_global)?)
    }
}

fn named_namespace<S: Start>(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    let found = S::namespace(vm, code).find_path(vm, constant_path(code, pc, 1)?).ok()?;
    Some(found?.pmc())
}

pub struct GetNamespace<S>(PhantomData<S>);

impl<S: Start> FastPath for GetNamespace<S> {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.remember(seen.look_up(named_namespace::<S>)?)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(m.object(m.looked_up(named_namespace::<S>)?))
    }
}
