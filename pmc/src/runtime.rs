//! [`Runtime`]: one heap with its classes and namespaces, and the seam to an interpreter.

use crate::class::{Class, ClassOf};
use crate::heap::{Heap, Promises, Trace, Tracer};
use crate::image::{Fault, Outcome, Scopes};
use crate::types::{self, NameSpace};
use crate::{Args, Behaviour, Entry, ErrorKind, Pmc, Ref, Res, Str, Value, Values};
use hashbrown::{HashMap, HashTable};
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};

/// What the object model needs from an interpreter.
pub trait Host: Any {
    /// Calls anything callable, and waits for its results.
    fn invoke(&self, callable: Pmc, args: Args) -> Res<Values>;
    fn trace_roots(&self, tracer: &mut Tracer);
    /// The number of the language that is running.
    fn current_hll(&self) -> usize;
    /// An override has changed for objects that may exist already, or a type map has.
    fn behaviour_changed(&self) {}
    /// A class has got `sub` as an override of `add` or the like.
    fn arithmetic_overridden(&self, _sub: Pmc) {}

    /// Whether the instances of `class` are subs, which freeze as references to loaded code.
    fn is_code(&self, _class: Class) -> bool {
        false
    }

    /// The values that identify a sub's code and hold what it has captured. No PIR may run.
    fn freeze_code(&self, _sub: Pmc, _scopes: &mut Scopes) -> Outcome<Vec<Value>> {
        Err(Fault::native_state())
    }

    /// Binds a blank sub to what [`Host::freeze_code`] described. No PIR may run.
    fn thaw_code(&self, _sub: Pmc, _reference: &[Value], _scopes: &mut Scopes) -> Outcome<()> {
        Err(Fault::misfit())
    }

    /// Call it before asking what is running, and before any change. It fails if compiled code
    /// has left the running sub without a frame, and the op then starts again with one.
    fn require_frames(&self) -> Res<()> {
        Ok(())
    }

    /// The sub that is running, or null.
    fn running_sub(&self) -> Pmc {
        Pmc::NULL
    }

    /// Prints `message` if this flag of `warnings.pasm` is on.
    fn warn(&self, _flag: i64, _message: &str) {}

    /// The context of the sub that threw an exception, or null.
    fn thrower(&self, _exception: Ref<types::Exception>) -> Pmc {
        Pmc::NULL
    }

    /// The namespace of the sub that is running, or null.
    fn running_namespace(&self) -> Pmc {
        Pmc::NULL
    }
    /// Whether an Integer that overflows raises an error, rather than becoming a BigInt.
    fn forbids_overflow(&self) -> bool {
        false
    }
}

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
    pub key: ClassOf<types::Key>,
    pub exception: ClassOf<types::Exception>,
    pub namespace: ClassOf<NameSpace>,
    pub global: ClassOf<types::Global>,
}

pub struct Runtime {
    pub heap: Heap,
    pub random: crate::number::Random,
    epoch: Cell<u64>,
    pub(crate) promises: Promises,
    empty_str: Cell<Str>,
    root_namespace: Cell<Pmc>,
    pub(crate) languages: crate::hll::Languages,
    pub(crate) operators: crate::vtable::operators::Operators,
    /// The last sub to read `proxy`, and whose. They are only ever compared.
    pub(crate) proxy_reader: Cell<(Pmc, Pmc)>,
    pub(crate) classes: RefCell<Vec<Class>>,
    pub(crate) native_classes: RefCell<HashMap<TypeId, Class>>,
    pub(crate) interned: RefCell<HashTable<Str>>,
    pub(crate) images: crate::image::Workspaces,
    _immovable: std::marker::PhantomPinned,
}

impl Runtime {
    pub(crate) fn blank(promises: Promises) -> Runtime {
        Runtime {
            heap: Heap::new(),
            random: Default::default(),
            epoch: Cell::new(1),
            promises,
            empty_str: Cell::default(),
            root_namespace: Cell::default(),
            languages: Default::default(),
            operators: Default::default(),
            proxy_reader: Cell::default(),
            classes: RefCell::default(),
            native_classes: RefCell::new(HashMap::with_capacity(100)),
            interned: RefCell::new(HashTable::with_capacity(800)),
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
        for &(name, _, function) in class.native().map_or(&[][..], |native| native.methods) {
            let name = self.intern(name);
            class.set_method(self, name, self.new_native_method(name, function));
        }
        if class.full_name().chars().get(0) != Some('('.into()) {
            self.hll_namespace(0).make_child(self, class.full_name()).attach_class(self, class);
        }
    }

    /// Every class, in the order of their making.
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

    /// Call after changing what a class, a method, a global's name or a multi resolves to.
    pub fn invalidate_caches(&self) {
        self.epoch.set(self.epoch.get() + 1);
    }

    /// The host, once it knows exactly what is running.
    pub(crate) fn host_with_frames(&self) -> Res<Option<&dyn Host>> {
        self.host().map(|host| host.require_frames().map(|()| host)).transpose()
    }

    /// Calls a sub or any other callable, which may collect garbage.
    #[inline]
    pub fn call(&self, callable: Pmc, args: &[Value]) -> Res<Values> {
        self.call_with(callable, Args::positional(args))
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
        let all: smallvec::SmallVec<[Value; 6]> =
            [object.into()].iter().chain(args).copied().collect();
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
            let invocant = match named.as_class().or(named.class()) {
                Some(class) => format!("invocant of class '{}'", class.full_name()),
                None => "non-object".into(),
            };
            self.error(
                ErrorKind::MethodNotFound,
                format!("Method '{name}' not found for {invocant}"),
            )
        })
    }

    /// Shows the tracer the roots that the heap does not know of itself.
    pub(crate) fn trace_roots(&self, tracer: &mut Tracer) {
        self.languages.trace(tracer);
        self.host().inspect(|host| host.trace_roots(tracer));
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.heap.finalize_all();
        self.drop_classes();
    }
}
