//! The roots that an embedder holds.

use pmc::Value;
use pmc::heap::{Trace, Tracer};
use std::cell::RefCell;
use std::rc::Rc;

/// What one machine's handles refer to. They may outlive the machine, which alone reads this.
#[derive(Default)]
pub struct Roots {
    slots: RefCell<Vec<Value>>,
    free: RefCell<Vec<usize>>,
}

/// Keeps one value alive until it is dropped.
pub struct Root {
    slot: usize,
    pub roots: Rc<Roots>,
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.borrow().trace(tracer);
    }
}

impl Roots {
    fn free_slot(&self) -> usize {
        self.free.borrow_mut().pop().unwrap_or_else(|| {
            let mut slots = self.slots.borrow_mut();
            slots.push(Value::NULL);
            slots.len() - 1
        })
    }
}

impl Root {
    #[inline(always)]
    pub fn new(roots: &Rc<Roots>, value: Value) -> Rc<Root> {
        let slot = roots.free_slot();
        roots.slots.borrow_mut()[slot] = value;
        Rc::new(Root { slot, roots: roots.clone() })
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.roots.slots.borrow_mut()[self.slot] = Value::NULL;
        self.roots.free.borrow_mut().push(self.slot);
    }
}
