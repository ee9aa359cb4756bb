//! [`Value`]: a handle that keeps its object alive and knows its engine.

use super::Entered;
use super::error::{Failure, MachineResult};
use crate::vm::Root;
use pmc::{Kind, Pmc, Value as Raw};
use std::rc::Rc;

/// An int, a float, a string, an object or null.
///
/// A string or an object stays alive while any clone of its `Value` does. It can be used only
/// through the engine that it came from: any other answers [`Error::Foreign`](super::Error).
#[derive(Clone, Default)]
pub struct Value {
    /// It is followed only once `root` has shown that its engine is the one in hand.
    raw: Raw,
    /// `None` for a number or a null.
    root: Option<Rc<Root>>,
}

/// Any number of arguments or results.
pub type Values = smallvec::SmallVec<[Value; 4]>;

impl Value {
    /// The null PMC.
    pub const NULL: Value = Value { raw: Raw::NULL, root: None };

    /// The kind of register that it fits.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.raw.kind()
    }

    /// Whether it is the null PMC or the null string.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.root.is_none() && matches!(self.raw, Raw::Str(_) | Raw::Pmc(_))
    }

    /// The number, if it is a native int. [`Engine::read`](super::Engine::read) converts anything.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Raw::Int(int) = self.raw { Some(int) } else { None }
    }

    /// The number, if it is a native float.
    #[inline]
    pub fn as_num(&self) -> Option<f64> {
        if let Raw::Num(num) = self.raw { Some(num) } else { None }
    }

    /// Whether the two are one object, or the same native number.
    pub fn is_same(&self, other: &Value) -> bool {
        let owner = |value: &Value| value.root.as_ref().map(|root| Rc::as_ptr(&root.roots));
        let key = |value: &Value| (owner(value), value.kind(), value.raw.to_bits());
        key(self) == key(other)
    }

    #[inline(always)]
    pub(super) fn rooting(Entered(vm): Entered, raw: Raw) -> Value {
        let is_cell = matches!(raw, Raw::Str(_) | Raw::Pmc(_)) && raw.to_bits() != 0;
        Value { raw, root: if is_cell { Some(Root::new(&vm.roots, raw)) } else { None } }
    }

    #[inline(always)]
    pub(super) fn raw(&self, Entered(vm): Entered) -> MachineResult<Raw> {
        match &self.root {
            Some(root) if !Rc::ptr_eq(&root.roots, &vm.roots) => Err(Failure::Foreign),
            _ => Ok(self.raw),
        }
    }

    #[inline(always)]
    pub(super) fn pmc(&self, entered: Entered) -> MachineResult<Pmc> {
        match self.raw(entered)? {
            Raw::Pmc(pmc) => Ok(pmc),
            native => Ok(native.to_pmc(entered.0)?),
        }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(int: i64) -> Value {
        Value { raw: Raw::Int(int), root: None }
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(num: f64) -> Value {
        Value { raw: Raw::Num(num), root: None }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.raw {
            Raw::Int(_) | Raw::Num(_) => self.raw.fmt(f),
            _ => write!(f, "{:?}({:#x})", self.kind(), self.raw.to_bits()),
        }
    }
}
