//! Subs in freeze images: a reference to loaded code, and the variables that were captured.
//!
//! Both are written as ordinary arrays, so closures that share a scope share one array:
//!
//! ```text
//! code:  [name, the sub's fingerprint, its program's fingerprint, its position there]
//! scope: [code, a Hash of its lexicals, the outer scope or null]
//! ```

mod fingerprint;
mod named;

use super::{Code, CodeRef, Unit};
use crate::Vm;
use crate::types::Sub;
use crate::vm::Frame;
use fingerprint::Fingerprint;
use hashbrown::{HashMap, HashSet};
use pmc::image::{Fault, ImageResult, Scopes};
use pmc::prelude::*;
use pmc::types::{FixedArray, Hash};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// What a unit keeps for freezing. It is dropped as soon as the unit is found dead.
#[derive(Default)]
pub struct Identity {
    alive: Rc<()>,
    /// Of each sub, and last of the whole program. Empty until they are needed.
    fingerprints: Vec<i64>,
    is_permanent: bool,
}

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Identity {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Identity {
        Identity::default()
    }
}

/// The units that a thaw can find code in. It does not keep them alive.
// Unrooted: a unit is used only while its `Weak` says that it is alive, and then no PIR runs.
#[derive(Default)]
pub struct LoadedUnits(RefCell<Vec<(Weak<()>, Ref<Unit>)>>);

impl LoadedUnits {
    pub(super) fn add(&self, unit: Ref<Unit>) {
        let mut units = self.0.borrow_mut();
        if units.len() == units.capacity() {
            units.retain(|(alive, _)| alive.strong_count() > 0);
        }
        units.push((Rc::downgrade(&unit.identity.borrow().alive), unit));
    }

    /// The latest first.
    fn all(&self) -> Rooted<Ref<Unit>> {
        let units = self.0.borrow();
        units.iter().rev().filter(|(alive, _)| alive.strong_count() > 0).map(|it| it.1).collect()
    }
}

impl Unit {
    /// Calls `with` on the fingerprints of its subs and that of its program.
    fn fingerprints<T>(&self, with: impl FnOnce(&[i64], i64) -> T) -> T {
        let prints = &mut self.identity.borrow_mut().fingerprints;
        if prints.is_empty() {
            let mut whole = Fingerprint::new();
            for code in self.code() {
                let print = fingerprint::of_sub(&code.program, code.source());
                whole.number(print);
                prints.push(print as i64);
            }
            prints.push(whole.0 as i64);
        }
        let last = prints.len() - 1;
        with(&prints[..last], prints[last])
    }
}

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
    code: HashMap<Pmc, Code>,
    frames: HashMap<Pmc, Frame>,
    by_name: Option<named::SubsByName>,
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
        let name = vm.new_string(unit.string(vm, code.source().name));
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
            outer = array(vm, &[self.code(vm, frame.code)?, lexicals.pmc(), outer])?;
            self.arrays.insert(frame.raw() as usize, outer);
            self.frames.push(frame);
        }
        Ok(outer)
    }
}

impl Thawed {
    fn code(&mut self, vm: &Vm, frozen: Pmc) -> ImageResult<Code> {
        if let Some(&known) = self.code.get(&frozen) {
            return Ok(known);
        }
        let [name, print, program, index] = parts(frozen)?;
        let number = |boxed| unboxed(vm, boxed, Kind::Int).map(|int| int.to_bits() as i64);
        let (print, program, index) = (number(print)?, number(program)?, number(index)? as usize);
        let units = vm.loaded_units.all();
        let is_original = |subs: &[i64], whole| whole == program && subs.get(index) == Some(&print);
        // In a program that has changed, the one sub that is still the same.
        let found = match units.iter().find(|unit| unit.fingerprints(is_original)) {
            Some(&unit) => vec![(unit, index)],
            None => Vec::from_iter(units.iter().flat_map(|&unit| {
                let same = |subs: &[i64], _| {
                    Vec::from_iter((0..subs.len()).filter(|&at| subs[at] == print))
                };
                unit.fingerprints(same).into_iter().map(move |at| (unit, at))
            })),
        };
        let Value::Str(name) = unboxed(vm, name, Kind::Str)? else { return Err(malformed()) };
        let code = match found[..] {
            [(unit, index)] => unit.code_at(index).ok_or_else(malformed)?,
            [] => {
                return Err(Fault::new(format!(
                    "the sub '{name}' is not loaded, or its code has changed"
                )));
            }
            _ => return Err(Fault::new(format!("several loaded subs could be the sub '{name}'"))),
        };
        self.code.insert(frozen, code);
        Ok(code)
    }

    fn scope(&mut self, vm: &Vm, mut frozen: Pmc) -> ImageResult<Option<Frame>> {
        let (mut new, mut seen) = (Vec::new(), HashSet::new());
        while !frozen.is_null() && !self.frames.contains_key(&frozen) {
            let [code, lexicals, outer] = parts(frozen)?;
            if !seen.insert(frozen) {
                return Err(malformed());
            }
            new.push((frozen, code, lexicals.cast::<Hash>().ok_or_else(malformed)?));
            frozen = outer;
        }
        let mut scope = self.frames.get(&frozen).copied();
        for (frozen, code, lexicals) in new.into_iter().rev() {
            let code = self.code(vm, code)?;
            let frame = Frame::acquire(vm, code);
            frame.set_caller(None);
            frame.set_outer(scope);
            frame.sub.set(code.unit().subs.get(code.index).unwrap_or_default());
            frame.capture();
            frame.write_barrier();
            for (name, boxed) in lexicals.entries() {
                let register = code.lexical(vm, name).ok_or_else(malformed)?;
                let value = unboxed(vm, boxed, register.kind)?;
                frame.store_lexical(vm, register, value).map_err(|_| malformed())?;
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

pub fn thaw_sub(vm: &Vm, sub: Pmc, reference: &[Value], scopes: &mut Scopes) -> ImageResult<()> {
    let thawed = memory::<Thawed>(scopes)?;
    let (code, scope) = match *reference {
        [] => return Ok(()),
        [Value::Pmc(code), Value::Pmc(scope)] => (thawed.code(vm, code)?, thawed.scope(vm, scope)?),
        _ => (
            thawed.by_name.get_or_insert_with(|| named::SubsByName::new(vm)).find(reference)?,
            None,
        ),
    };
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
