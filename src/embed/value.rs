//! [`Value`]: a handle that keeps its object alive and knows its engine.

use super::Entered;
use super::error::{Failure, Outcome};
use pmc::heap::{Trace, Tracer};
use pmc::{Kind, Pmc, Value as Raw};
use std::cell::RefCell;
use std::rc::Rc;

/// An int, a float, a string, an object or null.
///
/// A string or an object stays alive while any clone of its `Value` does. It can be used only
/// through the engine that it came from: any other answers [`Error::Foreign`](super::Error).
#[derive(Clone, Default)]
pub struct Value(Content);

/// Any number of arguments or results.
pub type Values = smallvec::SmallVec<[Value; 4]>;

#[derive(Clone, Default)]
enum Content {
    #[default]
    Null,
    Int(i64),
    Num(f64),
    Rooted(Rc<Root>),
}

/// What one machine's handles refer to. They may outlive the machine, which alone reads this.
#[derive(Default)]
pub struct Roots {
    slots: RefCell<Vec<Raw>>,
    free: RefCell<Vec<usize>>,
}

struct Root {
    raw: Raw,
    slot: usize,
    roots: Rc<Roots>,
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.borrow().trace(tracer);
    }
}

impl Root {
    fn new(roots: &Rc<Roots>, raw: Raw) -> Rc<Root> {
        let mut slots = roots.slots.borrow_mut();
        let slot = roots.free.borrow_mut().pop().unwrap_or_else(|| {
            slots.push(Raw::NULL);
            slots.len() - 1
        });
        slots[slot] = raw;
        Rc::new(Root { raw, slot, roots: roots.clone() })
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.roots.slots.borrow_mut()[self.slot] = Raw::NULL;
        self.roots.free.borrow_mut().push(self.slot);
    }
}

impl Value {
    /// The null PMC.
    pub const NULL: Value = Value(Content::Null);

    /// The kind of register that it fits.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.identity().kind()
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.0, Content::Null)
    }

    /// The number, if it is a native int. [`Engine::read`](super::Engine::read) converts anything.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Content::Int(int) = self.0 { Some(int) } else { None }
    }

    /// The number, if it is a native float.
    #[inline]
    pub fn as_num(&self) -> Option<f64> {
        if let Content::Num(num) = self.0 { Some(num) } else { None }
    }

    /// Whether the two are one object, or the same native number.
    pub fn is_same(&self, other: &Value) -> bool {
        let owner = |value: &Value| match &value.0 {
            Content::Rooted(root) => Some(Rc::as_ptr(&root.roots)),
            _ => None,
        };
        let key = |value: &Value| (owner(value), value.kind(), value.identity().to_bits());
        key(self) == key(other)
    }

    /// It may dangle, so it must not be followed.
    #[inline(always)]
    fn identity(&self) -> Raw {
        match &self.0 {
            Content::Null => Raw::NULL,
            Content::Int(int) => Raw::Int(*int),
            Content::Num(num) => Raw::Num(*num),
            Content::Rooted(root) => root.raw,
        }
    }

    #[inline(always)]
    pub(super) fn rooting(Entered(vm): Entered, raw: Raw) -> Value {
        Value(match raw {
            Raw::Int(int) => Content::Int(int),
            Raw::Num(num) => Content::Num(num),
            Raw::Str(text) => Content::Rooted(Root::new(&vm.roots, text.into())),
            Raw::Pmc(pmc) if pmc.is_null() => Content::Null,
            Raw::Pmc(pmc) => Content::Rooted(Root::new(&vm.roots, pmc.into())),
        })
    }

    #[inline(always)]
    pub(super) fn raw(&self, entered: Entered) -> Outcome<Raw> {
        let mut raw = Raw::NULL;
        self.store(entered, &mut raw).map(|()| raw)
    }

    /// Each arm writes for itself, which spares a copy that would stall the processor.
    #[inline(always)]
    pub(super) fn store(&self, Entered(vm): Entered, place: &mut Raw) -> Outcome<()> {
        match &self.0 {
            Content::Int(int) => *place = Raw::Int(*int),
            Content::Num(num) => *place = Raw::Num(*num),
            Content::Null => *place = Raw::NULL,
            Content::Rooted(root) if Rc::ptr_eq(&root.roots, &vm.roots) => *place = root.raw,
            Content::Rooted(_) => return Err(Failure::Foreign),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pmc(&self, entered @ Entered(vm): Entered) -> Outcome<Pmc> {
        match &self.0 {
            Content::Rooted(root)
                if let Raw::Pmc(pmc) = root.raw
                    && Rc::ptr_eq(&root.roots, &vm.roots) =>
            {
                Ok(pmc)
            }
            _ => Ok(self.raw(entered)?.to_pmc(vm)?),
        }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(int: i64) -> Value {
        Value(Content::Int(int))
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(num: f64) -> Value {
        Value(Content::Num(num))
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Content::Null => f.write_str("Null"),
            Content::Int(int) => write!(f, "Int({int})"),
            Content::Num(num) => write!(f, "Num({num})"),
            Content::Rooted(root) => write!(f, "{:?}({:#x})", self.kind(), root.raw.to_bits()),
        }
    }
}
