//! [`Runtime`]: one heap with its classes and namespaces.

use crate::class::{Class, ClassOf};
use crate::heap::{Heap, Promises, Request, Trace, Tracer};
use crate::types::{self, NameSpace};
use crate::{Args, Behaviour, Entry, ErrorKind, Pmc, Ref, Res, Rooted, Str, Value, Values};
use hashbrown::{HashMap, HashTable};
use std::any::TypeId;
use std::cell::{Cell, RefCell};

/// The classes that hot paths need at hand.
pub struct CoreClasses {
    pub class: ClassOf<types::ClassObject>,
    pub object: ClassOf<types::Object>,
    pub integer: ClassOf<types::Integer>,
    pub float: ClassOf<types::Float>,
    pub string: ClassOf<types::StringPmc>,
    pub undef: ClassOf<types::Undef>,
    pub hash: ClassOf<types::Hash>,
    pub array: ClassOf<types::ResizableArray<Pmc>>,
    pub array_iterator: ClassOf<types::ArrayIterator>,
    pub hash_entry: ClassOf<types::HashIteratorKey>,
    pub hash_iterator: ClassOf<types::HashIterator>,
    pub native_method: ClassOf<types::NativeMethod>,
    pub key: ClassOf<types::Key>,
    pub exception: ClassOf<types::Exception>,
    pub namespace: ClassOf<NameSpace>,
    pub global: ClassOf<types::Global>,
}

pub struct Runtime {
    pub heap: Heap,
    pub random: crate::number::Random,
    epoch: Cell<u64>,
    /// What the epoch was just after the latest change of each kind.
    names_epoch: Cell<u64>,
    methods_epoch: Cell<u64>,
    /// How many times any class's methods have changed.
    pub(crate) method_version: Cell<u64>,
    pub characters: crate::string::Characters,
    pub(crate) byte_lengths: crate::string::ByteLengths,
    pub(crate) promises: Promises,
    pub(crate) control: crate::control::Control,
    empty_str: Cell<Str>,
    root_namespace: Cell<Pmc>,
    pub(crate) languages: crate::hll::Languages,
    pub(crate) operators: crate::vtable::operators::Operators,
    pub(crate) host_facts: crate::host::HostFacts,
    /// This list does not keep them alive.
    pub(crate) classes: RefCell<Vec<Class>>,
    pub(crate) classes_made: Cell<usize>,
    pub(crate) native_classes: RefCell<HashMap<TypeId, Class>>,
    pub(crate) recent_classes: crate::class::RecentClasses,
    pub(crate) deferred: RefCell<Vec<&'static [crate::DeferredType]>>,
    // Unrooted: interned strings are kept for ever.
    pub(crate) interned: RefCell<HashTable<Str>>,
    pub(crate) images: crate::image::Workspaces,
    _immovable: std::marker::PhantomPinned,
}

impl Runtime {
    pub(crate) fn blank(promises: Promises) -> Runtime {
        crate::string::seed_words();
        Runtime {
            heap: Heap::new(),
            random: Default::default(),
            epoch: Cell::new(1),
            names_epoch: Cell::new(1),
            methods_epoch: Cell::new(1),
            method_version: Cell::new(0),
            characters: Default::default(),
            byte_lengths: Default::default(),
            promises,
            control: Default::default(),
            empty_str: Cell::default(),
            root_namespace: Cell::default(),
            languages: Default::default(),
            operators: Default::default(),
            host_facts: Default::default(),
            classes: RefCell::default(),
            classes_made: Cell::new(0),
            native_classes: RefCell::new(HashMap::with_capacity(100)),
            recent_classes: Default::default(),
            deferred: RefCell::default(),
            interned: RefCell::new(HashTable::with_capacity(400)),
            images: Default::default(),
            _immovable: std::marker::PhantomPinned,
        }
    }

    /// The first half of booting, which must not use [`Runtime::core`].
    pub(crate) fn create_core_classes(&self) -> CoreClasses {
        self.empty_str.set(self.intern(""));
        types::create_classes(self);
        CoreClasses {
            class: self.class_of(),
            object: self.class_of(),
            integer: self.class_of(),
            float: self.class_of(),
            string: self.class_of(),
            undef: self.class_of(),
            hash: self.class_of(),
            array: self.class_of(),
            array_iterator: self.class_of(),
            hash_entry: self.class_of(),
            hash_iterator: self.class_of(),
            native_method: self.class_of(),
            key: self.class_of(),
            exception: self.class_of(),
            namespace: self.class_of(),
            global: self.class_of(),
        }
    }

    /// The second half.
    pub(crate) fn create_namespaces(&self) {
        let root = self.create::<NameSpace>();
        root.name.set(self.empty_str());
        self.heap.keep_forever(&root.pmc());
        self.root_namespace.set(root.pmc());
        self.register_hll(self.intern("parrot"));
        self.classes().into_iter().for_each(|class| self.publish_native_class(class));
    }

    /// Adds a native type, whose parent must be there already. PIR finds it by its name.
    pub fn define<T: Behaviour>(&self) -> ClassOf<T> {
        let class = self.create_native_class::<T>();
        self.publish_native_class(*class);
        class
    }

    /// Gives it its methods and its namespace. A name that starts with `(` is kept from PIR.
    fn publish_native_class(&self, class: Class) {
        class.add_native_methods(self);
        if class.full_name().chars().get(0) != Some('('.into()) {
            self.hll_namespace(0).make_child(self, class.full_name()).attach_class(self, class);
        }
    }

    /// Every class that has not been freed, in the order of their making. The list keeps none alive.
    pub fn classes(&self) -> Vec<Class> {
        self.classes.borrow().clone()
    }

    #[inline(always)]
    pub fn empty_str(&self) -> Str {
        self.empty_str.get()
    }

    pub fn root_namespace(&self) -> Ref<NameSpace> {
        self.root_namespace.get().cast().unwrap_or_else(|| self.create())
    }

    /// The one rule for inline caches: what a lookup found holds as long as this number does.
    #[inline(always)]
    pub fn epoch(&self) -> &Cell<u64> {
        &self.epoch
    }

    /// The epoch for a cache of a class, a namespace or a global. A change of methods leaves it.
    #[inline(always)]
    pub fn names_epoch(&self) -> u64 {
        self.names_epoch.get()
    }

    /// The epoch for a cache of methods or of a multi's candidates. A new global leaves it.
    #[inline(always)]
    pub fn methods_epoch(&self) -> u64 {
        self.methods_epoch.get()
    }

    /// Call after changing what a class, a method, a global's name or a multi resolves to.
    pub fn invalidate_caches(&self) {
        self.advance(&self.names_epoch);
        self.advance(&self.methods_epoch);
    }

    /// Call instead if only a global has come or gone, or the properties of a class.
    pub(crate) fn invalidate_globals(&self) {
        self.advance(&self.names_epoch);
    }

    /// Call instead if only a class's methods have changed.
    pub(crate) fn invalidate_methods(&self) {
        self.advance(&self.methods_epoch);
    }

    fn advance(&self, narrower: &Cell<u64>) {
        self.epoch.update(|epoch| epoch + 1);
        narrower.set(self.epoch.get());
    }

    /// Call after changing what an object that may exist already does for an op, or what a
    /// language boxes values in. A host then forgets whatever it guards by a class alone.
    pub fn invalidate_guards(&self) {
        self.heap.requests().raise(Request::ForgetGuards);
    }

    /// Calls a sub or any other callable, which may collect garbage.
    #[inline]
    pub fn call(&self, callable: Pmc, args: &[Value]) -> Res<Values> {
        self.call_with(callable, Args::positional(args))
    }

    /// Gives the first result as an int, or 0 if there is none.
    #[inline(always)]
    pub fn call_for_int(&self, callable: Pmc, args: &[Value]) -> Res<i64> {
        match self.host() {
            Some(host) => host.invoke_for_int(callable, args),
            None => self.call(callable, args)?.first().map_or(Ok(0), |first| first.to_int(self)),
        }
    }

    #[inline]
    pub fn call_with(&self, callable: Pmc, args: Args) -> Res<Values> {
        match self.host() {
            Some(host) => host.invoke(callable, args),
            None if callable
                .class()
                .is_some_and(|class| class.natively_customizes(Entry::invoke)) =>
            {
                callable.invoke(self, args)
            }
            None => Err(self.not_implemented(callable, "invoke")),
        }
    }

    /// Calls `object.name(args)`.
    pub fn call_method(&self, object: Pmc, name: &str, args: &[Value]) -> Res<Values> {
        let method = self.require_method(object, self.intern(name))?;
        let all: Rooted<Value, 6> = [object.into()].iter().chain(args).copied().collect();
        self.call(method, &all)
    }

    /// The method that a call of `name` on `object` runs.
    pub fn require_method(&self, object: Pmc, name: Str) -> Res<Pmc> {
        if object.is_null() {
            let message = format!("Method '{name}' not found for invocant of class 'Null'");
            return Err(self.error(ErrorKind::MethodNotFound, message));
        }
        object.find_method(self, name)?.non_null().ok_or_else(|| {
            // As on Parrot, a class or a namespace goes by the class that it stands for.
            let named = object.cast::<NameSpace>().map_or(object, |inner| inner.class_object());
            let Some(class) = named.as_class().or(named.class()) else {
                return self.error(
                    ErrorKind::MethodNotFound,
                    format!("Method '{name}' not found for non-object"),
                );
            };
            let invocant = class.full_name();
            let message = format!("Method '{name}' not found for invocant of class '{invocant}'");
            let error = self.error(ErrorKind::MethodNotFound, message);
            types::MissingName::attach(self, error, name, Some(class))
        })
    }

    /// Shows the tracer the roots that the heap does not know of itself.
    pub(crate) fn trace_roots(&self, tracer: &mut Tracer) {
        self.languages.trace(tracer);
        self.host_facts.trace(tracer);
        if let Some(host) = self.host() {
            host.trace_roots(tracer);
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.heap.finalize_all();
        self.drop_classes();
    }
}
