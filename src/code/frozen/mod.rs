//! Subs in freeze images: a reference to loaded code, and the variables that were captured.
//!
//! Both are written as ordinary arrays, so closures that share a scope share one array:
//!
//! ```text
//! code:  [full name, the sub's fingerprint, its program's fingerprint, its position there]
//! scope: [code, a Hash of its lexicals, the outer scope or null]
//! ```
//!
//! If names have been added to a scope's DynLexPad, a Hash of those is its fourth element.

mod fingerprint;
mod loaded;
mod named;

pub use loaded::{Identity, LoadedUnits};

use super::{Code, CodeRef};
use crate::Vm;
use crate::types::{DynLexPad, Sub};
use crate::vm::Frame;
use hashbrown::{HashMap, HashSet};
use loaded::Found;
use named::{SubsByName, full_name};
use pmc::image::{Fault, ImageResult, Scopes};
use pmc::prelude::*;
use pmc::types::{FixedArray, Hash};

type ThawOptions = pmc::image::ThawOptions<Pmc>;

/// The array that stands for each piece of code and each frame, by its address.
// Unrooted: the arrays are part of the graph, which the freeze keeps.
#[derive(Default)]
struct Frozen {
    arrays: HashMap<usize, Pmc>,
    /// An override may drop a closure, whose frame's address must not come to mean another.
    frames: Rooted<Frame>,
}

// Unrooted: no PIR runs while the graph is read.
#[derive(Default)]
struct Thawed {
    /// Each with whether it was bound by its name.
    code: HashMap<Pmc, (Code, bool)>,
    frames: HashMap<Pmc, Frame>,
    by_name: Option<SubsByName<String>>,
    by_parrots_names: Option<SubsByName<Vec<String>>>,
}

fn memory<T: Default + 'static>(scopes: &mut Scopes) -> ImageResult<&mut T> {
    scopes.get_or_insert_with(|| Box::new(T::default())).downcast_mut().ok_or_else(Fault::misfit)
}

fn array(vm: &Vm, items: &[Pmc]) -> ImageResult<Pmc> {
    vm.new_array(items).map(Ref::pmc).map_err(|_| Fault::new("out of memory"))
}

fn parts<const N: usize>(array: Pmc) -> ImageResult<[Pmc; N]> {
    let array = array.cast::<FixedArray<Pmc>>().filter(|array| array.items.len() == N);
    array.and_then(|array| (*array.items.to_vec()).try_into().ok()).ok_or_else(malformed)
}

fn malformed() -> Fault {
    Fault::damaged("a reference to code in it is malformed")
}

/// What a plain Integer, Float or String holds.
fn unboxed(vm: &Vm, boxed: Pmc, kind: Kind) -> ImageResult<Value> {
    let core = vm.core();
    let value = match kind {
        Kind::Int => boxed.exactly(core.integer).map(|it| it.iv.get().into()),
        Kind::Num => boxed.exactly(core.float).map(|it| it.fv.get().into()),
        Kind::Str => boxed.exactly(core.string).map(|it| it.str_val.get().into()),
        Kind::Pmc => Some(boxed.into()),
    };
    value.ok_or_else(malformed)
}

impl Frozen {
    fn code(&mut self, vm: &Vm, code: Code) -> ImageResult<Pmc> {
        if let Some(&known) = self.arrays.get(&(code.raw() as usize)) {
            return Ok(known);
        }
        let unit = code.unit();
        // Code compiled at run time may soon have no other reference than the image.
        if !std::mem::replace(&mut unit.identity.borrow_mut().is_permanent, true) {
            vm.heap.keep_forever(&unit.pmc());
        }
        let name = vm.new_string(vm.str(&full_name(code)));
        let numbers = unit.fingerprints(|subs, whole| [subs[code.index], whole, code.index as i64]);
        let [sub, whole, index] = numbers.map(|number| vm.new_integer(number));
        let frozen = array(vm, &[name, sub, whole, index])?;
        self.arrays.insert(code.raw() as usize, frozen);
        Ok(frozen)
    }

    fn scope(&mut self, vm: &Vm, innermost: Option<Frame>) -> ImageResult<Pmc> {
        let mut new = Vec::new();
        let mut outer = Pmc::NULL;
        for frame in innermost.iter().flat_map(|frame| frame.scopes()) {
            if let Some(&known) = self.arrays.get(&(frame.raw() as usize)) {
                outer = known;
                break;
            }
            new.push(frame);
        }
        for frame in new.into_iter().rev() {
            let lexicals = vm.new_hash();
            for (&name, &register) in frame.code.body(vm).lexicals.iter() {
                let value = match frame.get(register) {
                    Value::Int(int) => vm.new_integer(int),
                    Value::Num(num) => vm.new_float(num),
                    Value::Str(text) => vm.new_string(text),
                    Value::Pmc(pmc) => pmc,
                };
                lexicals.insert(vm, name, value);
            }
            let mut scope =
                Rooted::<Pmc, 4>::from_slice(&[self.code(vm, frame.code)?, lexicals.pmc(), outer]);
            let added = DynLexPad::added_to(frame);
            if !added.is_empty() {
                let hash = vm.new_hash();
                added.into_iter().for_each(|(name, value)| hash.insert(vm, name, value));
                scope.push(hash.pmc());
            }
            outer = array(vm, &scope)?;
            self.arrays.insert(frame.raw() as usize, outer);
            self.frames.push(frame);
        }
        Ok(outer)
    }
}

/// Refuses a sub that the options do not allow.
fn require_allowed(code: Code, options: &ThawOptions) -> ImageResult<()> {
    if options.allows_sub(|| full_name(code)) {
        return Ok(());
    }
    let name = full_name(code);
    Err(Fault::new(format!(
        "the image has the sub '{name}', which is not allowed; use the thaw option allow_sub('{name}')"
    )))
}

/// Whether the `:outer` of `inner` is `outer`.
fn encloses(outer: Code, inner: Code) -> bool {
    outer.unit().pmc() == inner.unit().pmc()
        && inner.source().outer.is_some_and(|id| id.0 as usize == outer.index)
}

impl Thawed {
    /// The loaded code that `frozen` stands for, and whether it was bound by its name.
    fn code(&mut self, vm: &Vm, frozen: Pmc, options: &ThawOptions) -> ImageResult<(Code, bool)> {
        if let Some(&known) = self.code.get(&frozen) {
            return Ok(known);
        }
        let [name, print, program, index] = parts(frozen)?;
        let number = |boxed| unboxed(vm, boxed, Kind::Int).map(|int| int.to_bits() as i64);
        let same = vm.loaded_units.find(number(print)?, number(program)?, number(index)? as usize);
        let Value::Str(name) = unboxed(vm, name, Kind::Str)? else { return Err(malformed()) };
        let name = name.to_string();
        let bound = match (same, options.binding_of(&name)) {
            (Found::One(code), new) if new.is_none_or(|new| new == full_name(code)) => {
                (code, false)
            }
            (_, Some(new)) => (self.named(vm, new)?, true),
            (same, None) => {
                let cause = match same {
                    Found::Several => format!("several loaded subs could be the sub '{name}'"),
                    _ => format!("the sub '{name}' is not loaded, or its code has changed"),
                };
                let remedy = format!("use the thaw option bind_sub('{name}', NAME)");
                return Err(Fault::new(format!("{cause}; {remedy}")));
            }
        };
        self.code.insert(frozen, bound);
        Ok(bound)
    }

    fn named(&mut self, vm: &Vm, name: &str) -> ImageResult<Code> {
        match self.by_name.get_or_insert_with(|| SubsByName::for_options(vm)).get(&name.into()) {
            Found::One(code) => Ok(code),
            Found::Nothing => Err(Fault::new(format!("no sub called '{name}' is loaded"))),
            Found::Several => Err(Fault::new(format!(
                "several loaded subs are called '{name}'; give one a :subid, and bind to that"
            ))),
        }
    }

    /// The frame that `frozen` stands for, which the sub `inner` has captured.
    fn scope(
        &mut self,
        vm: &Vm,
        (mut frozen, mut inner): (Pmc, Code),
        options: &ThawOptions,
    ) -> ImageResult<Option<Frame>> {
        let (mut new, mut seen) = (Vec::new(), HashSet::new());
        while !frozen.is_null() {
            let [code, lexicals, outer] =
                parts(frozen).or_else(|_| parts(frozen).map(|[a, b, c, _]| [a, b, c]))?;
            let (code, is_by_name) = self.code(vm, code, options)?;
            if !encloses(code, inner) {
                require_allowed(code, options)?;
            }
            if self.frames.contains_key(&frozen) {
                break;
            }
            if !seen.insert(frozen) {
                return Err(malformed());
            }
            new.push((frozen, code, is_by_name, lexicals.cast::<Hash>().ok_or_else(malformed)?));
            (frozen, inner) = (outer, code);
        }
        let mut scope = self.frames.get(&frozen).copied();
        for (frozen, code, is_by_name, lexicals) in new.into_iter().rev() {
            let frame = Frame::acquire(vm, code);
            frame.set_caller(None);
            frame.set_outer(scope);
            frame.sub.set(code.unit().subs.get(code.index).unwrap_or_default());
            frame.capture();
            frame.write_barrier();
            for (name, boxed) in lexicals.entries() {
                let register = match code.lexical(vm, name) {
                    Some(register) => register,
                    // The sub has changed, and has no such variable now.
                    None if is_by_name => continue,
                    None => return Err(malformed()),
                };
                let value = unboxed(vm, boxed, register.kind).map_err(|_| {
                    let sub = full_name(code);
                    Fault::new(format!("the lexical '{name}' of the sub '{sub}' has another type"))
                })?;
                frame.store_lexical(vm, register, value).map_err(|_| malformed())?;
            }
            if let Ok([_, _, _, added]) = parts(frozen) {
                let added = added.cast::<Hash>().ok_or_else(malformed)?.entries();
                DynLexPad::restore(vm, frame, &added).ok_or_else(malformed)?;
            }
            self.frames.insert(frozen, frame);
            scope = Some(frame);
        }
        Ok(scope)
    }
}

pub fn freeze_sub(vm: &Vm, sub: Pmc, scopes: &mut Scopes) -> ImageResult<Values> {
    let sub = sub.cast::<Sub>().ok_or_else(Fault::native_state)?;
    let Some(code) = sub.code() else { return Ok(Values::new()) };
    let frozen = memory::<Frozen>(scopes)?;
    Ok([frozen.code(vm, code)?.into(), frozen.scope(vm, sub.outer_frame.get().0)?.into()].into())
}

pub fn thaw_sub(
    vm: &Vm,
    sub: Pmc,
    reference: &[Value],
    options: &ThawOptions,
    scopes: &mut Scopes,
) -> ImageResult<()> {
    let thawed = memory::<Thawed>(scopes)?;
    let (code, scope) = match *reference {
        [] => return Ok(()),
        [Value::Pmc(code), Value::Pmc(scope)] => (thawed.code(vm, code, options)?.0, scope),
        _ => {
            let subs = thawed.by_parrots_names.get_or_insert_with(|| SubsByName::for_parrot(vm));
            (subs.find(reference)?, Pmc::NULL)
        }
    };
    require_allowed(code, options)?;
    let scope = thawed.scope(vm, (scope, code), options)?;
    let sub = sub.cast::<Sub>().ok_or_else(malformed)?;
    sub.code.set(CodeRef(Some(code)));
    sub.namespace.set(code.namespace(vm).pmc());
    sub.hll.set(code.hll as i64);
    if let Some(loaded) = code.unit().subs.get(code.index).and_then(Pmc::cast::<Sub>) {
        sub.outer_sub.set(loaded.outer_sub.get());
        if let [Value::Str(_), ..] = reference {
            sub.method_name.set(loaded.method_name.get());
            sub.ns_entry_name.set(loaded.ns_entry_name.get());
            sub.vtable_name.set(loaded.vtable_name.get());
            sub.multi_signature.set(loaded.multi_signature.get());
        }
    }
    if let Some(scope) = scope {
        code.make_scoped(vm);
        sub.outer_frame.set(scope.capture());
    }
    Ok(())
}
