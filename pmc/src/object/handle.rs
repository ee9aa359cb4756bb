//! [`Pmc`]: the pointer to an object, and all raw access to its words.

use crate::class::{AttributeType, Class, Slot};
use crate::heap::{self, RawCell, Trace, Tracer};
use crate::{Runtime, Str, Value};
use std::ptr::null_mut;

/// The slots are in the cell that the first slot points at.
pub const MOVED: usize = 1;
const HAS_PROPERTIES: usize = 2;
pub const READ_ONLY: usize = 4;
/// It is on the collector's list of objects to finalise, whatever its class needs.
const LISTED: usize = 8;
/// The bits of a class word that are not the class.
pub const FLAGS: usize = 63;

/// A reference to an object, or null. Equality is identity.
///
/// It stays valid while it is in a register, in another live object, in a local variable below
/// [`Heap::enter`](crate::heap::Heap::enter), or pinned.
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
        if self.class_word() & HAS_PROPERTIES == 0 {
            return Pmc::NULL;
        }
        // SAFETY: it is an allocated cell.
        let table = unsafe { heap::heap_of(self.0) }.properties();
        table.borrow().get(&self).copied().unwrap_or_default()
    }

    /// Replaces the Hash of its properties; null removes it.
    pub fn set_properties(self, rt: &Runtime, properties: Pmc) {
        let Some(class) = self.class() else { return };
        if properties.is_null() {
            rt.heap.properties().borrow_mut().remove(&self);
        } else {
            if !self.is_listed(class) {
                rt.heap.finalize_later(self);
            }
            self.set_flag(LISTED, true);
            rt.heap.properties().borrow_mut().insert(self, properties);
            // SAFETY: it is an allocated cell.
            unsafe { heap::write_barrier(self.0) };
        }
        self.set_flag(HAS_PROPERTIES, !properties.is_null());
    }

    fn is_listed(self, class: Class) -> bool {
        let word = self.class_word();
        word & LISTED != 0 || word & MOVED == 0 && class.layout().needs_drop
    }

    /// The cell that holds the slots. The object is not null.
    #[inline(always)]
    pub(crate) fn storage(self) -> RawCell {
        // SAFETY: the first slot of a moved object points at its slots' cell.
        if self.class_word() & MOVED == 0 { self.0 } else { unsafe { *self.0.add(1) as RawCell } }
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
    pub(super) fn bitwise_copy(self, rt: &Runtime, class: Class) -> Option<Pmc> {
        let layout =
            Some(class.layout()).filter(|layout| layout.copies_bitwise && !layout.is_metaclass)?;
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
    pub(crate) unsafe fn with_one_slot(rt: &Runtime, class: Class, bits: usize) -> Pmc {
        let cell = rt.heap.alloc(2 * size_of::<usize>());
        // SAFETY: the cell is new and two words long.
        unsafe { cell.cast::<[usize; 2]>().write([class.word(), bits]) };
        Pmc(cell)
    }

    /// Makes it a blank instance of `class`, at the same address and with the same
    /// properties. A class object keeps its slots out of line.
    pub(crate) fn reset_as(self, rt: &Runtime, class: Class) {
        let Some(old) = self.class() else { return };
        let listed = self.is_listed(old);
        let kept_flags = self.class_word() & (HAS_PROPERTIES | READ_ONLY);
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

    /// The address of `slot`, if that belongs to the object's present layout.
    #[inline]
    fn address_of(self, slot: &Slot) -> Option<*mut usize> {
        let types = &self.class()?.layout().tables.index_to_type;
        let matches = *types.get(slot.index)? == Some(slot.attribute.ty);
        matches.then(|| self.storage().wrapping_add(1 + slot.index))
    }

    /// Reads a slot of its layout, private or not. A pointer reads as null.
    #[inline]
    pub fn read_slot(self, slot: &Slot) -> Value {
        let Some(address) = self.address_of(slot) else { return Value::NULL };
        // SAFETY: the slot is in the object and of this type.
        unsafe {
            match slot.attribute.ty {
                AttributeType::Int => Value::Int(*address.cast()),
                AttributeType::Float => Value::Num(*address.cast()),
                AttributeType::String => Value::Str(*address.cast::<Str>()),
                AttributeType::Pmc => Value::Pmc(*address.cast()),
                AttributeType::Pointer => Value::NULL,
            }
        }
    }

    /// Writes a slot of its layout, private or not. Returns false, having done nothing, unless
    /// the value has the slot's type and no unsafe code trusts the slot.
    #[inline]
    pub fn write_slot(self, slot: &Slot, value: Value) -> bool {
        let Some(address) = self.address_of(slot) else { return false };
        if slot.attribute.ty != value.kind().into() || slot.attribute.flags.trusted {
            return false;
        }
        // SAFETY: the slot is in the object and of the value's type.
        unsafe {
            *address = value.to_bits() as usize;
            heap::write_barrier(self.storage());
        }
        true
    }

    /// Copies `count` slots from `from` in `source` to `to` in this object, duplicating what
    /// pointer attributes own. Does nothing unless both stretches have the same attributes.
    pub(super) fn copy_slots(
        self,
        rt: &Runtime,
        to: usize,
        source: Pmc,
        from: usize,
        count: usize,
    ) {
        let (Some(class), Some(source_class)) = (self.class(), source.class()) else { return };
        let targets = class.layout().slots.iter().skip(to);
        let origins = source_class.layout().slots.iter().skip(from);
        for (target, origin) in targets.zip(origins).take(count) {
            let attribute = &target.attribute;
            if attribute.flags.fresh || !attribute.is_same_as(&origin.attribute) {
                continue;
            }
            // SAFETY: the slots are in their objects and come from one declaration. The
            // trusted slots that follow a pointer are written by its `duplicate`.
            unsafe {
                let to = self.storage().add(1 + target.index);
                let from = source.storage().add(1 + origin.index);
                match attribute.pointer {
                    Some(ops) => (ops.duplicate)(rt, from, to),
                    None if attribute.flags.trusted => {}
                    None => *to = *from,
                }
            }
        }
        // SAFETY: the storage is an allocated cell.
        unsafe { heap::write_barrier(self.storage()) };
    }

    /// Shows `visit` each reference that a deep clone replaces.
    pub(super) fn visit_owned(self, visit: &mut dyn FnMut(&mut Pmc)) {
        let Some(class) = self.class() else { return };
        for slot in class.layout().slots.iter().filter(|slot| !slot.attribute.flags.shared) {
            // SAFETY: the slot is in the object, and of the type that it is used as.
            unsafe {
                let address = self.storage().add(1 + slot.index);
                match slot.attribute.pointer {
                    Some(ops) => (ops.visit_owned)(address, visit),
                    None if slot.attribute.ty == AttributeType::Pmc => visit(&mut *address.cast()),
                    None => {}
                }
            }
        }
        // SAFETY: the storage is an allocated cell.
        unsafe { heap::write_barrier(self.storage()) };
    }

    /// The generic mark.
    #[inline(always)]
    pub(crate) fn trace_slots(self, tracer: &mut Tracer) {
        let word = self.class_word();
        if word & (HAS_PROPERTIES | MOVED) != 0 {
            self.properties().trace(tracer);
            if let Some(class) = self.as_class() {
                class.trace_members(tracer);
            }
            if word & MOVED != 0 {
                return Pmc(self.storage()).trace(tracer);
            }
        }
        let Some(class) = self.class() else { return };
        let layout = class.layout();
        // SAFETY: the tables describe this object's slots.
        unsafe {
            for &index in &layout.tables.mark_walk {
                tracer.mark(*self.0.add(1 + index) as RawCell);
            }
            for &(index, ops) in &layout.pointers {
                (ops.trace)(self.0.add(1 + index), tracer);
            }
        }
    }

    /// Drops what its inline pointer attributes own. Moved slots are finalised in their own cell.
    fn drop_pointers(self) {
        let Some(class) = self.class().filter(|_| self.class_word() & MOVED == 0) else { return };
        for &(index, ops) in &class.layout().pointers {
            if let Some(drop) = ops.drop {
                // SAFETY: the slot is this object's, and dropping leaves it null.
                unsafe { drop(self.0.add(1 + index)) };
            }
        }
    }

    pub(crate) fn finalize(self) {
        if self.class_word() & HAS_PROPERTIES != 0 {
            // SAFETY: the cell's block is still there.
            unsafe { heap::heap_of(self.0) }.properties().borrow_mut().remove(&self);
        }
        self.drop_pointers();
    }
}
