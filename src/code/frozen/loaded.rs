//! Finding loaded code by its fingerprints.

use super::fingerprint::{self, Fingerprint};
use crate::code::{Code, Unit};
use hashbrown::HashMap;
use pmc::prelude::*;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// What a unit keeps for freezing. It is dropped as soon as the unit is found dead.
#[derive(Default)]
pub struct Identity {
    alive: Rc<()>,
    /// Of each sub, and last of the whole program. Empty until they are needed.
    fingerprints: Vec<i64>,
    pub(super) is_permanent: bool,
}

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Identity {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Identity {
        Identity::default()
    }
}

impl Unit {
    /// Calls `with` on the fingerprints of its subs and that of its program.
    pub(super) fn fingerprints<T>(&self, with: impl FnOnce(&[i64], i64) -> T) -> T {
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

/// A unit that may have died. It is used only while it is alive, and then no PIR runs.
#[derive(Clone)]
struct Loaded {
    alive: Weak<()>,
    unit: Ref<Unit>,
    /// Rises in the order of loading.
    serial: u64,
}

impl Loaded {
    fn is_alive(&self) -> bool {
        self.alive.strong_count() > 0
    }
}

/// The units that a thaw can find code in. It does not keep them alive.
#[derive(Default)]
pub struct LoadedUnits(RefCell<Units>);

#[derive(Default)]
struct Units {
    all: Vec<Loaded>,
    count: u64,
    /// Those that are not in the two indexes, the latest last. Fingerprints are costly to take.
    unindexed: Vec<Loaded>,
    /// The latest last.
    by_program: HashMap<i64, Vec<Loaded>>,
    /// Each with the sub's position.
    by_sub: HashMap<i64, Vec<(Loaded, usize)>>,
}

/// What a search has found.
pub enum Found {
    Nothing,
    One(Code),
    Several,
}

impl Units {
    fn index(&mut self, loaded: &Loaded) {
        loaded.unit.fingerprints(|subs, whole| {
            let same = self.by_program.entry(whole).or_default();
            same.insert(same.partition_point(|it| it.serial < loaded.serial), loaded.clone());
            for (position, &print) in subs.iter().enumerate() {
                self.by_sub.entry(print).or_default().push((loaded.clone(), position));
            }
        });
    }

    /// The latest unit of a program. If there is none, every unit has been indexed.
    fn latest_of(&mut self, program: i64) -> Option<Ref<Unit>> {
        loop {
            let latest = self.by_program.get_mut(&program).and_then(|same| {
                while same.pop_if(|it| !it.is_alive()).is_some() {}
                same.last()
            });
            match self.unindexed.pop_if(|it| latest.is_none_or(|known| known.serial < it.serial)) {
                Some(later) if later.is_alive() => self.index(&later),
                Some(_) => {}
                None => return latest.map(|loaded| loaded.unit),
            }
        }
    }
}

impl LoadedUnits {
    pub(in crate::code) fn add(&self, unit: Ref<Unit>) {
        let Units { all, count, unindexed, by_program, by_sub } = &mut *self.0.borrow_mut();
        if all.len() == all.capacity() {
            all.retain(Loaded::is_alive);
            all.reserve(all.len());
            unindexed.clone_from(all);
            (*by_program, *by_sub) = Default::default();
        }
        *count += 1;
        let alive = Rc::downgrade(&unit.identity.borrow().alive);
        all.push(Loaded { alive, unit, serial: *count });
        unindexed.extend(all.last().cloned());
    }

    /// The earliest first.
    pub fn all(&self) -> Rooted<Ref<Unit>> {
        self.0.borrow().all.iter().filter(|it| it.is_alive()).map(|it| it.unit).collect()
    }

    /// The sub at `position` in its program or, if that has changed, the one that is still the same.
    pub(super) fn find(&self, sub: i64, program: i64, position: usize) -> Found {
        let units = &mut *self.0.borrow_mut();
        let has_it =
            |unit: &Ref<Unit>| unit.fingerprints(|subs, _| subs.get(position) == Some(&sub));
        let (unit, position) = if let Some(unit) = units.latest_of(program).filter(has_it) {
            (unit, position)
        } else {
            let Some(same) = units.by_sub.get_mut(&sub) else { return Found::Nothing };
            same.retain(|(loaded, _)| loaded.is_alive());
            match &same[..] {
                [] => return Found::Nothing,
                [(loaded, position)] => (loaded.unit, *position),
                _ => return Found::Several,
            }
        };
        unit.code_at(position).map_or(Found::Nothing, Found::One)
    }
}
