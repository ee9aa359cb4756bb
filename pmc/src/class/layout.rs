//! Attribute descriptors, and the layout that a class's instances get from them.

use super::{AttributeType, Class, Tables, TypeSizes};
use crate::Str;
use crate::object::PointerOps;
use crate::table::widen;
use crate::types::ClassObject;
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::any::TypeId;
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AttributeFlags {
    /// PIR can neither see, read nor write it.
    pub private: bool,
    /// PIR cannot write it.
    pub read_only: bool,
    /// A clone refers to the same PMC instead of to a clone of it.
    pub shared: bool,
    /// A clone starts with it blank.
    pub fresh: bool,
    /// It is not frozen.
    pub transient: bool,
    /// Unsafe code relies on it, so only its own type writes it.
    pub trusted: bool,
}

/// An attribute's descriptor. Its strings are interned.
#[derive(Clone, Copy)]
pub struct Attribute {
    pub name: Str,
    pub ty: AttributeType,
    /// The type that `add_attribute` was given, or null.
    pub declared_type: Str,
    pub flags: AttributeFlags,
    /// The class that declares it, once it has been added to one.
    pub owner: Option<Class>,
    pub(crate) pointer: Option<&'static PointerOps>,
}

impl Attribute {
    pub fn new(name: Str, ty: AttributeType) -> Attribute {
        let flags = AttributeFlags::default();
        Attribute { name, ty, declared_type: Str::NULL, flags, owner: None, pointer: None }
    }

    /// Whether both come from one declaration.
    #[inline]
    pub fn is_same_as(&self, other: &Attribute) -> bool {
        self.owner == other.owner && self.name.is_same(other.name) && self.ty == other.ty
    }
}

/// An attribute and where it is in an instance.
#[derive(Clone, Copy)]
pub struct Slot {
    pub attribute: Attribute,
    pub index: usize,
}

impl Slot {
    /// Its distance in bytes from the class word, in an object that has not moved.
    pub fn offset(&self) -> usize {
        (1 + self.index) * size_of::<usize>()
    }
}

const DISPLAYED: usize = 4;

/// The native structs come first, in method resolution order. The attributes that subclasses add
/// follow, the most basic class's first.
pub struct Layout {
    /// A blank instance, in whole granules. `new` copies it.
    pub(crate) skeleton: Box<[[usize; 2]]>,
    /// Each native struct and the slot where it starts.
    natives: SmallVec<[(TypeId, usize); 3]>,
    /// Those that start at the first slot, by how many types each extends, so that a cast is one
    /// comparison.
    display: [TypeId; DISPLAYED],
    /// Whether any is not in the display.
    has_other_natives: bool,
    pub(crate) needs_drop: bool,
    /// Its instances are class objects.
    pub is_metaclass: bool,
    /// Each instance goes on a list: that of the classes, or that of the objects with a `destroy`.
    pub(crate) is_watched: Cell<bool>,
    /// Cloning an instance may clone what it refers to.
    pub clones_deeply: bool,
    /// A shallow clone is a copy of its words.
    pub(crate) copies_bitwise: bool,
    pub tables: Tables,
    pub(crate) pointers: Vec<(usize, &'static PointerOps)>,
    pub slots: Vec<Slot>,
    /// The position in `slots` of the most derived public attribute of each name.
    // Unrooted: the names are interned.
    by_name: HashTable<(Str, usize)>,
}

impl Layout {
    pub(super) fn build(class: Class) -> Layout {
        let order = class.linearization();
        let mut attributes = Vec::new();
        let mut natives = SmallVec::new();
        for base in order.iter().filter(|base| base.native().is_some()) {
            // A struct contains its parent's, so an ancestor met later is already placed.
            if natives.iter().any(|&(id, _)| Some(id) == base.native().map(|native| native.id)) {
                continue;
            }
            let chain = base.linearization();
            let ids = chain.iter().filter_map(|link| link.native());
            natives.extend(ids.map(|native| (native.id, attributes.len())));
            chain
                .iter()
                .rev()
                .for_each(|link| attributes.extend(link.own_attributes().iter().copied()));
        }
        for added in order.iter().rev().filter(|base| base.native().is_none()) {
            attributes.extend(added.own_attributes().iter().copied());
        }
        Layout::from_attributes(class, &attributes, natives)
    }

    fn from_attributes(
        class: Class,
        attributes: &[Attribute],
        natives: SmallVec<[(TypeId, usize); 3]>,
    ) -> Layout {
        let tables =
            Tables::build(attributes.iter().map(|attribute| attribute.ty), TypeSizes::NATIVE);
        let slot = |(&attribute, &index)| Slot { attribute, index };
        let slots: Vec<Slot> = attributes.iter().zip(&tables.indexes).map(slot).collect();
        let pointers: Vec<_> =
            slots.iter().filter_map(|slot| Some((slot.index, slot.attribute.pointer?))).collect();
        let public =
            attributes.iter().enumerate().filter(|(_, attribute)| !attribute.flags.private);

        let mut by_name = HashTable::with_capacity(attributes.len());
        for (position, &Attribute { name, .. }) in public {
            let hash = |entry: &(Str, usize)| widen(entry.0.hash_code());
            by_name
                .entry(widen(name.hash_code()), |entry| entry.0 == name, hash)
                .insert((name, position));
        }
        // Rounding up leaves every object a slot to forward through.
        let mut skeleton = vec![[0; 2]; (1 + tables.index_to_type.len()).div_ceil(2)];
        skeleton[0][0] = class.word();
        let may_own = |attribute: &Attribute| match attribute.pointer {
            Some(ops) => ops.may_own_objects,
            None => attribute.ty == AttributeType::Pmc,
        };
        let is_metaclass = natives.iter().any(|&(id, _)| id == TypeId::of::<ClassObject>());
        let mut display = [TypeId::of::<()>(); DISPLAYED];
        for native in class.linearization().iter().filter_map(|base| base.native()) {
            if natives.contains(&(native.id, 0)) && native.depth < DISPLAYED {
                display[native.depth] = native.id;
            }
        }
        Layout {
            display,
            has_other_natives: natives.iter().any(|(id, _)| !display.contains(id)),
            skeleton: skeleton.into(),
            needs_drop: pointers.iter().any(|(_, ops)| ops.needs_drop),
            is_metaclass,
            is_watched: Cell::new(is_metaclass || class.customizes(crate::Entry::destroy)),
            clones_deeply: attributes
                .iter()
                .any(|a| may_own(a) && !a.flags.shared && !a.flags.fresh),
            copies_bitwise: attributes.iter().all(|attribute| {
                !attribute.flags.fresh && attribute.pointer.is_none_or(|ops| ops.copies_bitwise)
            }),
            by_name,
            natives,
            tables,
            pointers,
            slots,
        }
    }

    /// The slot where the native struct `T` starts.
    #[inline(always)]
    pub fn start_of<T: crate::Native>(&self) -> Option<usize> {
        if self.display.get(T::DEPTH) == Some(&TypeId::of::<T>()) {
            return Some(0);
        }
        if self.has_other_natives { self.native_index(TypeId::of::<T>()) } else { None }
    }

    /// The same for the native struct with this id.
    #[cold]
    pub fn native_index(&self, id: TypeId) -> Option<usize> {
        self.natives.iter().find(|native| native.0 == id).map(|native| native.1)
    }

    /// The public attribute of this name: the one that `owner` declares, or the most derived.
    #[inline]
    pub fn find(&self, owner: Option<Class>, name: Str) -> Option<&Slot> {
        let entry = self.by_name.find(
            widen(name.hash_code()),
            #[inline(always)]
            |entry| entry.0 == name,
        )?;
        let found = &self.slots[entry.1];
        if owner.is_none() || found.attribute.owner == owner {
            return Some(found);
        }
        self.slots.iter().find(|Slot { attribute, .. }| {
            attribute.owner == owner && attribute.name == name && !attribute.flags.private
        })
    }

    /// The size of an instance in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&*self.skeleton)
    }

    /// Whether allocating is nothing but a copy of the skeleton, which is the class word and zeros.
    pub fn is_plain(&self) -> bool {
        !self.needs_drop && !self.is_watched.get()
    }
}
