//! What a fast path can look at when it is being chosen.

use super::machine::LookUp;
use super::payload::Guard;
use crate::Vm;
use crate::code::Pc;
use crate::code::sites::{SiteKind, UntilEpoch};
use crate::vm::Frame;
use pmc::object::MOVED;
use pmc::prelude::*;
use pmc::{Conversion, Native};
use std::any::TypeId;

/// An instruction, with the operands that it is about to run on.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub vm: &'a Vm,
    pub frame: Frame,
    pub pc: Pc,
    /// Whether the fast path that is looking is the one that the instruction has.
    pub is_current: bool,
}

impl Seen<'_> {
    pub fn kind(&self, operand: usize) -> Kind {
        self.pc.kind(operand)
    }

    pub fn value(&self, operand: usize) -> Value {
        self.frame.get(self.pc.register(operand))
    }

    pub fn constant_name(&self, operand: usize) -> Option<Str> {
        match self.frame.code.constant(self.pc.register(operand))? {
            Value::Str(name) => Some(name),
            _ => None,
        }
    }

    /// The operand and its class, unless it has moved or is read-only.
    pub fn object(&self, operand: usize) -> Option<(Pmc, Class)> {
        ordinary(self.value(operand))
    }

    /// Whether no fast path has failed the instruction yet.
    pub fn is_first_guess(&self) -> bool {
        self.pc.misses.get() == 0 && self.pc.site().is_none()
    }

    /// Takes back the latest miss, from which the instruction has learned.
    pub fn pardon(&self) {
        // Compiled code counts one as it exits, and the interpreter another.
        self.pc.misses.update(|misses| misses.saturating_sub(2));
    }

    /// The operand's class word, if the object starts with a `T` and behaves as one.
    pub fn starts_with<T: Native>(&self, operand: usize) -> Option<Guard> {
        starts_with::<T>(self.value(operand))
    }

    /// The operand's class word, if it is a plain instance of this very class.
    pub fn exactly(&self, operand: usize, class: Class) -> Option<Guard> {
        let (object, _) = self.object(operand)?;
        if object.class_word() == class.word() { Some(Guard(class.word())) } else { None }
    }

    /// Whether the running language boxes this kind in a plain Integer, Float or String.
    pub fn boxes_plainly(&self, kind: Kind) -> bool {
        Conversion::between(self.vm, Some(self.frame.code.hll), kind, Kind::Pmc) == Conversion::Box
    }

    /// The instruction's site, which is made if it has none. `None` if it has one of another kind.
    pub fn site<T: SiteKind + Default>(&self) -> Option<&T> {
        self.pc.site.or_blank()
    }

    pub fn look_up(&self, look_up: LookUp) -> Option<Pmc> {
        look_up(self.vm, self.frame.code, self.pc)
    }

    /// Puts an answer in the instruction's site, for `Machine::looked_up`.
    pub fn remember(&self, found: Pmc) -> Option<()> {
        self.site::<UntilEpoch>()?.set(self.vm, found);
        Some(())
    }
}

/// The object and its class, unless it has moved or is read-only.
pub fn ordinary(value: Value) -> Option<(Pmc, Class)> {
    let Value::Pmc(object) = value else { return None };
    let class = object.class()?;
    if object.class_word() & MOVED != 0 || object.is_read_only() {
        return None;
    }
    Some((object, class))
}

/// The object's class word, if it starts with a `T` and behaves as one.
pub fn starts_with<T: Native>(value: Value) -> Option<Guard> {
    let (object, class) = ordinary(value)?;
    if class.layout().start_of::<T>()? != 0 {
        return None;
    }
    // A native type that extends another may have changed any entry.
    let first_native = class.linearization().iter().find_map(|base| Some(base.native()?.id))?;
    if first_native == TypeId::of::<T>() { Some(Guard(object.class_word())) } else { None }
}
