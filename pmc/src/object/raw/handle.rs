//! [`Pmc`]: the pointer to an object, and its class word.

use crate::class::Class;
use crate::heap::{self, RawCell, Trace, Tracer};
use crate::{Entry, Runtime, Value};
use hashbrown::HashMap;
use std::ptr::null_mut;

/// The slots are in the cell that the first slot points at.
pub const MOVED: usize = 1;
pub const HAS_PROPERTIES: usize = 2;
pub const READ_ONLY: usize = 4;
/// It is on the collector's list of objects to finalise, whatever its class needs.
const LISTED: usize = 8;
/// The bits of a class word that are not the class.
pub const FLAGS: usize = 63;

/// A reference to an object, or null. Equality is identity.
///
/// It stays valid while it is in a register, in another live object, in a local variable below
/// [`Heap::enter`](crate::heap::Heap::enter), or in a [`Rooted`](crate::Rooted).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Pmc(RawCell);

impl Default for Pmc {
    fn default() -> Pmc {
        Pmc::NULL
    }
}

impl Trace for Pmc {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: a `Pmc` is null or an allocated cell.
        unsafe { tracer.mark(self.0) }
    }
}

impl Value {
    /// The word that a register or slot holds for it.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        // SAFETY: every variant is a tag and one whole word.
        unsafe { std::mem::transmute::<Value, [u64; 2]>(self)[1] }
    }

    /// A copy, read a word at a time. Reading it whole would stall if it has just been written so.
    #[inline(always)]
    pub fn reread(&self) -> Value {
        let words = std::ptr::from_ref(self).cast::<u64>();
        // SAFETY: every variant is a tag and one whole word.
        unsafe { std::mem::transmute([words.read_volatile(), words.add(1).read_volatile()]) }
    }

    /// The reverse of [`Value::to_bits`].
    ///
    /// # Safety
    /// For a string or a PMC, `bits` is null or the address of a live one.
    #[inline(always)]
    pub unsafe fn from_bits(kind: crate::Kind, bits: u64) -> Value {
        // SAFETY: the tags are the kinds' numbers, and the caller vouches for the word.
        unsafe { std::mem::transmute([kind as u64, bits]) }
    }
}

impl Pmc {
    pub const NULL: Pmc = Pmc(null_mut());

    /// # Safety
    /// `cell` is null or a live object.
    #[inline(always)]
    pub unsafe fn from_raw(cell: RawCell) -> Pmc {
        Pmc(cell)
    }

    #[inline(always)]
    pub fn raw(self) -> RawCell {
        self.0
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// `None` for null.
    #[inline(always)]
    pub fn non_null(self) -> Option<Pmc> {
        (!self.is_null()).then_some(self)
    }

    /// The class with the flags, or 0 for null.
    #[inline(always)]
    pub fn class_word(self) -> usize {
        // SAFETY: every object starts with its class word.
        if self.is_null() { 0 } else { unsafe { *self.0 } }
    }

    /// The class word without the flags that only the heap cares about.
    pub(crate) fn visible_class_word(self) -> usize {
        self.class_word() & !(MOVED | LISTED)
    }

    /// The class that gives it its layout and behaviour, or `None` for null.
    /// [`Class::identity`] of that is the class that programs see.
    #[inline(always)]
    pub fn class(self) -> Option<Class> {
        // SAFETY: without its flags, a class word is the address of a class.
        self.non_null().map(|_| unsafe { Class::from_address(*self.0 & !FLAGS) })
    }

    #[inline(always)]
    pub fn is_read_only(self) -> bool {
        self.class_word() & READ_ONLY != 0
    }

    pub fn set_read_only(self, read_only: bool) {
        self.set_flag(READ_ONLY, read_only);
    }

    fn set_flag(self, flag: usize, on: bool) {
        if !self.is_null() {
            // SAFETY: the class word is there, and these flags do not change the layout.
            unsafe { *self.0 = *self.0 & !flag | if on { flag } else { 0 } }
        }
    }

    /// The Hash of its properties, or null.
    pub fn properties(self) -> Pmc {
        self.with_property_table(|table| table.get(&self).copied()).flatten().unwrap_or_default()
    }

    /// Applies `action` to the heap's table of properties, if this object is in it.
    fn with_property_table<R>(self, action: impl FnOnce(&mut HashMap<Pmc, Pmc>) -> R) -> Option<R> {
        if self.class_word() & HAS_PROPERTIES == 0 {
            return None;
        }
        // SAFETY: an object with a flag is not null, and its block is there until it is finalised.
        let table = unsafe { heap::heap_of(self.0) }.properties();
        Some(action(&mut table.borrow_mut()))
    }

    /// Call after storing a reference in its own cell, or in something that is traced with that.
    #[inline(always)]
    pub(crate) fn write_barrier(self) {
        if !self.is_null() {
            // SAFETY: it is an allocated cell.
            unsafe { heap::write_barrier(self.0) }
        }
    }

    /// Replaces the Hash of its properties; null removes it.
    pub fn set_properties(self, rt: &Runtime, properties: Pmc) {
        let Some(class) = self.class() else { return };
        // A host that copies classes need then watch only those that have properties.
        if class.layout().is_metaclass {
            rt.invalidate_globals();
        }
        if properties.is_null() {
            rt.heap.properties().borrow_mut().remove(&self);
        } else {
            if !self.is_listed(class) {
                rt.heap.finalize_later(self);
            }
            self.set_flag(LISTED, true);
            rt.heap.properties().borrow_mut().insert(self, properties);
            self.write_barrier();
        }
        self.set_flag(HAS_PROPERTIES, !properties.is_null());
    }

    fn is_listed(self, class: Class) -> bool {
        let word = self.class_word();
        word & LISTED != 0 || word & MOVED == 0 && class.layout().needs_drop
    }

    /// The cell that holds the slots.
    #[inline(always)]
    pub(super) fn storage(self) -> RawCell {
        // SAFETY: the first slot of a moved object points at its slots' cell.
        if self.class_word() & MOVED == 0 { self.0 } else { unsafe { *self.0.add(1) as RawCell } }
    }

    /// That cell as an object, which no program may see.
    #[inline(always)]
    pub(super) fn holder(self) -> Pmc {
        Pmc(self.storage())
    }

    /// A copy of the class's skeleton, in an ordinary cell.
    #[inline(always)]
    pub(crate) fn from_skeleton(rt: &Runtime, class: Class) -> Pmc {
        let layout = class.layout();
        let object = Pmc(rt.heap.alloc(size_of_val(&*layout.skeleton)));
        // SAFETY: the cell is new and of the skeleton's size.
        unsafe { object.copy_skeleton(class) };
        if layout.needs_drop {
            rt.heap.finalize_later(object);
        }
        object
    }

    /// # Safety
    /// The cell has room for the skeleton, and holds nothing that needs dropping.
    #[inline(always)]
    unsafe fn copy_skeleton(self, class: Class) {
        for (index, pair) in class.layout().skeleton.iter().enumerate() {
            // SAFETY: as for the caller. Volatile keeps this short loop from becoming a call.
            unsafe {
                self.0
                    .cast::<u128>()
                    .add(index)
                    .write_volatile(std::mem::transmute::<[usize; 2], u128>(*pair))
            };
        }
    }

    /// A copy of an instance of `class`, if copying its words is all that takes.
    #[inline(always)]
    pub(in crate::object) fn bitwise_copy(self, rt: &Runtime, class: Class) -> Option<Pmc> {
        let layout = Some(class.layout())
            .filter(|layout| layout.copies_bitwise && !layout.is_watched.get())?;
        let copy = rt.heap.alloc(layout.size());
        // SAFETY: both cells have this layout, and no slot owns anything.
        unsafe {
            copy.copy_from_nonoverlapping(self.storage(), layout.size() / size_of::<usize>());
            *copy = class.word();
        }
        Some(Pmc(copy))
    }

    /// An object of one slot, made with no look at the class.
    ///
    /// # Safety
    /// `class` has one slot, of the type that `bits` holds.
    #[inline(always)]
    pub(super) unsafe fn with_one_slot(rt: &Runtime, class: Class, bits: usize) -> Pmc {
        let cell = rt.heap.alloc(2 * size_of::<usize>());
        // SAFETY: the cell is new and two words long.
        unsafe { cell.cast::<[usize; 2]>().write([class.word(), bits]) };
        Pmc(cell)
    }

    /// [`Pmc::reset_as`] for the usual change, of one core scalar of a single slot into another.
    /// Returns false, having done nothing, for any other.
    #[inline(always)]
    pub(crate) fn overwrite_scalar(self, class: Class) -> bool {
        let is_simple = |class: Class| {
            class.native().is_some_and(|native| native.is_scalar)
                && class.layout().is_plain()
                && class.layout().skeleton.len() == 1
        };
        let suits = self.class_word() & FLAGS == 0
            && self.class().is_some_and(is_simple)
            && is_simple(class);
        if suits {
            // SAFETY: the skeletons are of one size, and the old slot owns nothing.
            unsafe { self.0.cast::<[usize; 2]>().write([class.word(), 0]) };
        }
        suits
    }

    /// Makes it a blank instance of `class`, at the same address and with the same
    /// properties. A class object keeps its slots out of line.
    pub(crate) fn reset_as(self, rt: &Runtime, class: Class) {
        let Some(old) = self.class() else { return };
        let listed = self.is_listed(old);
        let kept_flags = self.class_word() & (HAS_PROPERTIES | READ_ONLY);
        if class.customizes(Entry::destroy) && !old.customizes(Entry::destroy) {
            rt.heap.destroy_later(self);
        }
        self.drop_pointers();
        let layout = class.layout();
        // SAFETY: the old slots are dropped, and the cell gets a whole valid object again: the
        // skeleton if that fits, and otherwise a forward to a new one.
        unsafe {
            let fits = size_of_val(&*layout.skeleton) <= heap::cell_size(self.0);
            let inline = fits && !old.layout().is_metaclass;
            if inline {
                self.copy_skeleton(class);
            } else {
                self.forward(class, Pmc::from_skeleton(rt, class));
            }
            let listed_by_class = inline && layout.needs_drop;
            if listed_by_class && !listed {
                rt.heap.finalize_later(self);
            }
            *self.0 |= kept_flags | if listed && !listed_by_class { LISTED } else { 0 };
        }
    }

    /// # Safety
    /// The cell is allocated and holds nothing that needs dropping. `slots` is an instance of
    /// `class` that nothing else refers to.
    pub(crate) unsafe fn forward(self, class: Class, slots: Pmc) {
        // SAFETY: every cell has at least two words.
        unsafe {
            self.0.cast::<[usize; 2]>().write([class.word() | MOVED, slots.0 as usize]);
            heap::write_barrier(self.0);
        }
    }

    pub(crate) fn finalize(self) {
        self.with_property_table(|table| table.remove(&self));
        self.drop_pointers();
    }
}

impl Trace for Class {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.pmc().trace(tracer);
    }
}
