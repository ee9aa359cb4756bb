//! The runtime class, and how class objects are made.

use super::{Attribute, Layout};
use crate::heap;
use crate::object::{Behaviour, NativeType};
use crate::types::ClassObject;
use crate::vtable::{Entry, OVERRIDE_COUNT, VTable};
use crate::{Native, Pmc, Ref, Runtime, Str, Table};
use std::any::TypeId;
use std::cell::{self, Cell, OnceCell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::Rc;

/// The alignment frees the low bits of a class word for flags.
// Unrooted: `trace_members` shows the collector its subs, and its names are interned.
#[repr(C, align(64))]
pub struct ClassData {
    /// The class word and the forward to the slots.
    object: [Cell<usize>; 2],
    layout: OnceCell<Layout>,
    /// The entries in force, overrides included.
    pub vtable: VTable,
    /// The entries as the native bases have them, for an override to fall back on.
    pub native_vtable: VTable,
    /// The override in force for each name, once there has been one.
    pub(super) overrides: OnceCell<Box<[Cell<Pmc>; OVERRIDE_COUNT]>>,
    /// A bit for each [`Entry`] that a native base or an override fills, and for the former alone.
    pub(super) customized: Cell<u128>,
    pub(super) natively_customized: Cell<u128>,
    pub(super) dispatches_operators: Cell<bool>,
    /// Whether an instance's `proxy` has been read, so that its overrides may be forwarding.
    pub(crate) is_proxied: Cell<bool>,
    /// The class that programs see, if this is a variant of it.
    pub(super) variant_of: Cell<Option<Class>>,
    pub(super) variants: RefCell<Vec<super::variants::Variant>>,
    pub(super) succession: Cell<super::variants::Succession>,
    pub(super) native: Option<NativeType>,
    number: usize,
    full_name: Cell<Str>,
    pub(super) parents: RefCell<Vec<Class>>,
    pub(super) mixins: RefCell<Vec<Class>>,
    pub(super) children: RefCell<Vec<Class>>,
    pub(super) linearization: RefCell<Rc<[Class]>>,
    /// Made on demand, and dropped when an ancestor's parents change.
    pub(super) search_order: RefCell<Option<Rc<[Class]>>>,
    /// Likewise. The names are interned.
    pub(super) names: RefCell<Option<Table<Str, u8>>>,
    /// The overrides of `init` and its kin in the linearization, base first.
    pub(super) initializers: RefCell<Vec<(Entry, Pmc)>>,
    pub(super) own_attributes: RefCell<Vec<Attribute>>,
    pub(super) own_methods: RefCell<Table<Str, Pmc>>,
    /// Its runtime, until its native methods have been put in `own_methods`.
    awaits_methods: Cell<Option<NonNull<Runtime>>>,
    pub(super) own_overrides: RefCell<Table<Str, Pmc>>,
    pub(super) method_cache: super::methods::MethodCache,
}

/// A reference to a class. It stays valid as a [`Pmc`] does.
#[derive(Clone, Copy)]
pub struct Class(&'static ClassData);

impl Deref for Class {
    type Target = ClassData;

    #[inline(always)]
    fn deref(&self) -> &ClassData {
        self.0
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        self.word() == other.word()
    }
}

impl Eq for Class {}

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.word().hash(state);
    }
}

/// The class of the native type `T` itself.
pub struct ClassOf<T>(Class, PhantomData<T>);

impl<T> Clone for ClassOf<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ClassOf<T> {}

impl<T> Deref for ClassOf<T> {
    type Target = Class;

    #[inline(always)]
    fn deref(&self) -> &Class {
        &self.0
    }
}

impl Pmc {
    /// The class that this object *is*, if it is a class object.
    #[inline]
    pub fn as_class(self) -> Option<Class> {
        // SAFETY: `Class::allocate` puts every instance of a metaclass in the arena, and no
        // other object can be changed into one.
        self.class()?
            .layout()
            .is_metaclass
            .then(|| unsafe { Class::from_address(self.raw() as usize) })
    }
}

impl Class {
    /// # Safety
    /// `address` is that of a class object.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Class {
        // SAFETY: as for the caller.
        Class(unsafe { &*(address as *const ClassData) })
    }

    /// The class word of an instance that has no flags.
    #[inline(always)]
    pub fn word(self) -> usize {
        std::ptr::from_ref(self.0) as usize
    }

    /// The class object.
    #[inline(always)]
    pub fn pmc(self) -> Pmc {
        // SAFETY: a class starts as an object does.
        unsafe { Pmc::from_raw(self.word() as heap::RawCell) }
    }

    /// The class object's native struct, which has its name, namespace and roles.
    pub fn object(self) -> Ref<ClassObject> {
        self.pmc().cast().expect("a class object is an instance of Class")
    }

    /// How many classes were made before it.
    pub fn number(self) -> usize {
        self.0.number
    }

    /// The name with its namespaces below the language's, such as `Farm;Goat`.
    #[inline]
    pub fn full_name(self) -> Str {
        self.identity().0.full_name.get()
    }

    pub fn set_full_name(self, rt: &Runtime, name: Str) {
        self.0.full_name.set(rt.intern_str(name));
        self.forget_names(rt);
    }

    /// Its declaration, if it is a native type.
    #[inline]
    pub fn native(self) -> Option<&'static NativeType> {
        self.0.native.as_ref()
    }

    /// The layout of its instances. Asking for it seals it.
    #[inline(always)]
    pub fn layout(self) -> &'static Layout {
        self.0.layout.get().unwrap_or_else(|| self.seal())
    }

    #[cold]
    fn seal(self) -> &'static Layout {
        let layout = self.0.layout.get_or_init(|| Layout::build(self));
        self.note_external(layout.slots.len() * super::collect::BYTES_PER_SLOT);
        layout
    }

    pub fn is_sealed(self) -> bool {
        self.0.layout.get().is_some()
    }

    /// The layout that it would have if it were sealed now.
    pub fn preview_layout(self) -> Layout {
        Layout::build(self)
    }

    pub fn own_attributes(self) -> cell::Ref<'static, Vec<Attribute>> {
        self.0.own_attributes.borrow()
    }

    pub fn own_methods(self) -> cell::Ref<'static, Table<Str, Pmc>> {
        self.make_native_methods();
        self.0.own_methods.borrow()
    }

    /// Gives it the methods that its type declares. Most are never used, so they are made on demand.
    pub(crate) fn add_native_methods(self, rt: &Runtime) {
        self.awaits_methods.set(Some(rt.into()));
    }

    #[inline]
    pub(super) fn make_native_methods(self) {
        let Some(rt) = self.awaits_methods.take() else { return };
        // SAFETY: a runtime never moves, and its classes end with it.
        let rt = unsafe { rt.as_ref() };
        for &(name, _, function) in self.native().map_or(&[][..], |native| native.methods) {
            let name = rt.intern(name);
            self.0.own_methods.borrow_mut().insert(name, rt.new_declared_method(name, function));
        }
        self.write_barrier();
    }

    pub fn own_overrides(self) -> cell::Ref<'static, Table<Str, Pmc>> {
        self.0.own_overrides.borrow()
    }

    /// Whether a native base or an override fills this entry.
    #[inline(always)]
    pub fn customizes(self, entry: Entry) -> bool {
        self.0.customized.get() & entry.bit() != 0
    }

    /// A blank instance. No `init` runs.
    #[inline(always)]
    pub fn allocate(self, rt: &Runtime) -> Pmc {
        if self.layout().is_watched.get() {
            return self.allocate_watched(rt);
        }
        Pmc::from_skeleton(rt, self)
    }

    #[inline(never)]
    fn allocate_watched(self, rt: &Runtime) -> Pmc {
        let object = if self.layout().is_metaclass {
            Class::create(rt, None).complete(rt, self).pmc()
        } else {
            Pmc::from_skeleton(rt, self)
        };
        if self.customizes(Entry::destroy) {
            rt.heap.destroy_later(object);
        }
        object
    }

    /// A class whose object still lacks its class word and slots.
    #[cold]
    fn create(rt: &Runtime, native: Option<NativeType>) -> Class {
        let mut classes = rt.classes.borrow_mut();
        let data = ClassData {
            object: Default::default(),
            layout: OnceCell::new(),
            vtable: VTable::default(),
            native_vtable: VTable::default(),
            overrides: OnceCell::new(),
            customized: Cell::new(0),
            natively_customized: Cell::new(0),
            dispatches_operators: Cell::new(false),
            is_proxied: Cell::new(false),
            variant_of: Cell::new(None),
            variants: RefCell::default(),
            succession: Cell::default(),
            native,
            number: rt.classes_made.replace(rt.classes_made.get() + 1),
            full_name: Cell::new(rt.intern("")),
            parents: RefCell::default(),
            mixins: RefCell::default(),
            children: RefCell::default(),
            linearization: RefCell::default(),
            search_order: RefCell::default(),
            names: RefCell::default(),
            initializers: RefCell::default(),
            own_attributes: RefCell::default(),
            own_methods: RefCell::default(),
            awaits_methods: Cell::new(None),
            own_overrides: RefCell::default(),
            method_cache: Default::default(),
        };
        let cell = rt.heap.alloc_class(size_of::<ClassData>()).cast::<ClassData>();
        // SAFETY: the cell is new. Cells of this size are aligned, because the first one is.
        let class = unsafe {
            cell.write(data);
            Class(&*cell)
        };
        class.linearization.replace(Rc::new([class]));
        classes.push(class);
        if rt.operators.are_defined() {
            class.dispatch_operators();
        }
        class
    }

    fn complete(self, rt: &Runtime, metaclass: Class) -> Class {
        // SAFETY: the class object's two words are still blank, and the slots are new.
        unsafe { self.pmc().forward(metaclass, Pmc::from_skeleton(rt, metaclass)) };
        // This makes it old at the next minor collection, which does not look for classes.
        rt.heap.keep_for_cache(self.pmc());
        self.note_external(self.external_size());
        self.object().name.set(self.full_name());
        self
    }

    /// Call after storing a reference in the runtime class.
    pub(crate) fn write_barrier(self) {
        self.pmc().write_barrier();
    }

    /// Counts memory that it has taken outside the heap towards the next collection.
    pub(super) fn note_external(self, bytes: usize) {
        // SAFETY: a class is an allocated cell.
        unsafe { heap::heap_of(self.pmc().raw()) }.note_external(bytes);
    }
}

/// The classes of native types, each in a place that is known when compiling.
pub(crate) struct RecentClasses([Cell<(TypeId, Option<Class>)>; 256]);

impl Default for RecentClasses {
    fn default() -> RecentClasses {
        RecentClasses([const { Cell::new((TypeId::of::<()>(), None)) }; 256])
    }
}

impl RecentClasses {
    #[inline(always)]
    fn place<T: Native>(&self) -> &Cell<(TypeId, Option<Class>)> {
        const fn hash(name: &[u8]) -> u8 {
            match name {
                [] => 0,
                [first, rest @ ..] => hash(rest).wrapping_mul(31).wrapping_add(*first),
            }
        }
        &self.0[const { hash(T::NAME.as_bytes()) as usize }]
    }
}

impl Runtime {
    /// Makes the class of a native type, with no name in any namespace and no methods yet.
    /// The first must be Class, and a parent must come before its children.
    pub(crate) fn create_native_class<T: Behaviour>(&self) -> ClassOf<T> {
        let class = Class::create(self, Some(NativeType::of::<T>()));
        class.0.full_name.set(self.intern(T::NAME));
        let owned = |attribute| Attribute { owner: Some(class), ..attribute };
        class.own_attributes.replace(T::attributes(self).into_iter().map(owned).collect());
        if let Some(parent) = T::PARENT {
            let parent =
                *self.native_classes.borrow().get(&parent).expect("the parent is defined first");
            class.link_native_parent(parent);
        }
        class.resolve_vtable();
        self.native_classes.borrow_mut().insert(TypeId::of::<T>(), class);
        self.recent_classes.place::<T>().set((TypeId::of::<T>(), Some(class)));
        self.heap.keep_forever(&class);
        ClassOf(class.complete(self, *self.class_of::<ClassObject>()), PhantomData)
    }

    /// # Panics
    /// If `T` was never defined.
    #[inline]
    pub fn class_of<T: Native>(&self) -> ClassOf<T> {
        match self.recent_classes.place::<T>().get() {
            (id, Some(class)) if id == TypeId::of::<T>() => ClassOf(class, PhantomData),
            _ => self.search_for_class(),
        }
    }

    #[cold]
    fn search_for_class<T: Native>(&self) -> ClassOf<T> {
        let class = self.native_classes.borrow().get(&TypeId::of::<T>()).copied();
        self.recent_classes.place::<T>().set((TypeId::of::<T>(), class));
        let class = class.unwrap_or_else(|| panic!("the native type {} is not defined", T::NAME));
        ClassOf(class, PhantomData)
    }

    /// A new class with no name and no parents.
    pub fn new_class(&self) -> Class {
        Class::create(self, None).complete(self, *self.core().class)
    }

    /// # Safety
    /// A major collection has marked all that is alive, and finalised all that is not.
    pub(crate) unsafe fn drop_dead_classes(&self) {
        for class in self.unlist_dead_classes() {
            // SAFETY: nothing refers to it any more.
            unsafe { (class.word() as *mut ClassData).drop_in_place() };
        }
    }

    pub(crate) fn drop_classes(&mut self) {
        for class in self.classes.take() {
            // SAFETY: the runtime is ending and every object is finalised, so nothing uses it again.
            unsafe { (class.word() as *mut ClassData).drop_in_place() };
        }
    }
}
