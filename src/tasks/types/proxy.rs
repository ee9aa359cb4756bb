use crate::Vm;
use crate::tasks::Deadline;
use crate::tasks::threads::{Export, Import, Parcel, Question, Threads};
use pmc::prelude::*;
use pmc::types::{Key, NativeMethod};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A snapshot is good for this long, or for this many times as long as it took to get.
const SHORTEST_LIFE: Duration = Duration::from_millis(1);
const LIFE_PER_COST: u32 = 20;

/// Stands for an object of another thread, and can only be read. It answers from a recent copy of
/// that object alone. A native method runs on the object's own thread.
#[pmc_type]
pub struct Proxy {
    #[attribute(shared)]
    import: Boxed<Import>,
    /// That copy, which is read-only. Null if the object cannot be copied.
    #[attribute(private, shared, fresh, transient)]
    pub snapshot: Field<Pmc>,
    /// It is good while the thread's generation is this one, and until a time on the coarse clock.
    #[attribute(private, fresh, transient)]
    generation: Cell<i64>,
    #[attribute(private, fresh, transient)]
    fresh_until: Cell<i64>,
    /// How many single elements it has asked for since.
    #[attribute(private, fresh, transient)]
    questions: Cell<i64>,
}

/// An operand as a native type can use it.
fn plain(vm: &Vm, value: Value) -> Res<Value> {
    match value {
        Value::Pmc(object) => {
            object.cast().map_or(Ok(value), |it| Proxy::read(it, vm).map(Into::into))
        }
        native => Ok(native),
    }
}

/// Defines the entries that the snapshot answers as they are.
macro_rules! forwarding {
    ($($entry:ident as $method:ident($($name:ident: $type:ty),*) -> $result:ty;)*
     @compare $($comparison:ident as $compare:ident -> $answer:ty;)*
     @own $($own:tt)*) => {
        #[pmc_impl]
        impl Proxy {
            $(
                #[vtable]
                fn $entry(this: Ref<Self>, vm: &Vm $(, $name: $type)*) -> Res<$result> {
                    Self::read(this, vm)?.$method(vm $(, $name)*)
                }
            )*
            $(
                #[vtable]
                fn $comparison(this: Ref<Self>, vm: &Vm, other: Pmc) -> Res<$answer> {
                    let other = plain(vm, other.into())?.to_pmc(vm)?;
                    Self::read(this, vm)?.$compare(vm, other)
                }
            )*
            $($own)*
        }
    };
}

forwarding! {
    get_integer as get_integer() -> i64;
    get_number as get_number() -> f64;
    get_string as get_string() -> Str;
    get_repr as get_repr() -> Str;
    get_pmc as get_pmc() -> Pmc;
    get_iter as get_iter() -> Pmc;
    get_namespace as get_namespace() -> Pmc;
    get_attr_str as get_attr_str(name: Str) -> Pmc;
    get_attr_keyed as get_attr_keyed(class: Pmc, name: Str) -> Pmc;
    inspect as inspect() -> Pmc;
    inspect_str as inspect_str(what: Str) -> Pmc;
    substr as substr(offset: i64, length: i64) -> Str;
    exists_keyed as exists_keyed(key: Value) -> bool;
    defined_keyed as defined_keyed(key: Value) -> bool;
    absolute as absolute() -> Pmc;
    neg as neg() -> Pmc;

    @compare
    is_equal as is_equal -> bool;
    is_equal_num as is_equal_num -> bool;
    is_equal_string as is_equal_string -> bool;
    cmp as compare -> i64;
    cmp_num as cmp_num -> i64;
    cmp_string as cmp_string -> i64;
    cmp_pmc as cmp_pmc -> Pmc;

    @own
    #[vtable]
    fn get_bool(this: Ref<Self>, vm: &Vm) -> Res<bool> {
        Self::look(this, vm)?.map_or(Ok(true), |snapshot| snapshot.get_bool(vm))
    }

    #[vtable]
    fn defined(this: Ref<Self>, vm: &Vm) -> Res<bool> {
        Self::look(this, vm)?.map_or(Ok(true), |snapshot| snapshot.defined(vm))
    }

    #[vtable]
    fn name(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        Self::look(this, vm)?.map_or(Ok(vm.intern("Proxy")), |snapshot| snapshot.name(vm))
    }

    #[vtable]
    fn get_class(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        let own = this.pmc().class().map_or(Pmc::NULL, Class::pmc);
        Self::look(this, vm)?.map_or(Ok(own), |snapshot| snapshot.get_class(vm))
    }

    #[vtable]
    fn isa(this: Ref<Self>, vm: &Vm, name: Str) -> Res<bool> {
        Ok(name == "Proxy" || Self::look(this, vm)?.map_or(Ok(false), |it| it.isa(vm, name))?)
    }

    #[vtable]
    fn isa_pmc(this: Ref<Self>, vm: &Vm, class: Pmc) -> Res<bool> {
        let is_own = vm.find_class(class.into())? == Some(*vm.class_of::<Proxy>());
        Ok(is_own || Self::look(this, vm)?.map_or(Ok(false), |it| it.isa_pmc(vm, class))?)
    }

    #[vtable]
    fn does(this: Ref<Self>, vm: &Vm, role: Str) -> Res<bool> {
        Self::look(this, vm)?.map_or(Ok(false), |snapshot| snapshot.does(vm, role))
    }

    #[vtable]
    fn arithmetic(this: Ref<Self>, vm: &Vm, op: BinaryOp, right: Value) -> Res<Pmc> {
        let right = plain(vm, right)?;
        Self::read(this, vm)?.arithmetic(vm, op, right)
    }

    #[vtable]
    fn concatenate(this: Ref<Self>, vm: &Vm, right: Value) -> Res<Pmc> {
        Self::read(this, vm)?.concatenate(vm, right)
    }

    #[vtable]
    fn repeat(this: Ref<Self>, vm: &Vm, count: Value) -> Res<Pmc> {
        Self::read(this, vm)?.repeat(vm, count)
    }

    #[vtable]
    fn elements(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        if Self::asks_singly(this, vm) {
            return Self::ask(this, vm, Question::Count)?.get_integer(vm);
        }
        Self::read(this, vm)?.elements(vm)
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        if Self::asks_singly(this, vm) {
            let key = Key::wrap(vm, plain(vm, key)?);
            let key = vm.scheduler().threads(vm)?.pack_arguments(vm, &[key.into()])?.remove(0);
            return Value::Pmc(Self::ask(this, vm, Question::Element(key, want))?).convert(vm, want);
        }
        Self::read(this, vm)?.get_keyed(vm, key, want)
    }

    /// A copy of the object and of all that it leads to, which this thread can change.
    #[vtable]
    fn clone(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        Self::ask(this, vm, Question::Copy)
    }

    #[vtable]
    fn find_method(this: Ref<Self>, vm: &Vm, name: Str) -> Res<Pmc> {
        if let Some(snapshot) = Self::look(this, vm)? {
            let method = snapshot.find_method(vm, name)?;
            if !method.is::<NativeMethod>() {
                return Ok(method);
            }
        }
        Self::ask(this, vm, Question::Method(name.to_string()))
    }

    /// Calls the object on its own thread, with copies of the arguments.
    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, args: Args) -> Res<Values> {
        if !args.named.is_empty() {
            let message = "Cannot pass named arguments to another thread";
            return Err(vm.error(ErrorKind::InvalidOperation, message));
        }
        let (threads, name) = Self::route(this, vm)?;
        let question = Question::Call(threads.pack_arguments(vm, args.positional)?);
        let fresh = |result| threads.unpack_as_of(vm, result, Some(Self::fresh_until(Duration::ZERO)));
        threads.ask(vm, name, question)?.iter().map(|result| fresh(result).map(Value::Pmc)).collect()
    }
}

impl Proxy {
    pub fn of(vm: &Vm, import: Import) -> Ref<Proxy> {
        let proxy = vm.define_once::<Proxy>().create(vm);
        *proxy.import.borrow_mut() = import;
        // That refuses every entry that would write.
        proxy.pmc().set_read_only(true);
        proxy.pmc().cast().unwrap_or(proxy)
    }

    /// One that only keeps a name, whichever thread that belongs to.
    pub fn holding(vm: &Vm, name: &Arc<Export>) -> Pmc {
        Proxy::of(vm, Import::of(name)).pmc()
    }

    pub fn export_of(object: Pmc) -> Option<Arc<Export>> {
        object.cast::<Proxy>()?.import.borrow().export.clone()
    }

    /// When a snapshot that has taken this long to get is too old.
    pub fn fresh_until(cost: Duration) -> Deadline {
        Deadline::coarsely_now().plus((cost * LIFE_PER_COST).max(SHORTEST_LIFE).as_secs_f64())
    }

    pub fn remember(&self, snapshot: Pmc, generation: i64, until: Deadline) {
        snapshot.set_read_only(true);
        self.snapshot.set(snapshot);
        self.generation.set(generation);
        self.fresh_until.set(until.0);
        self.questions.set(0);
    }

    pub fn forget_if_stale(&self, vm: &Vm) {
        if !self.is_fresh(vm) {
            self.snapshot.clear();
        }
    }

    fn route(this: Ref<Self>, vm: &Vm) -> Res<(&Threads, Arc<Export>)> {
        let blank = || vm.error(ErrorKind::InvalidOperation, "The Proxy stands for no object");
        let name = Self::export_of(this.pmc()).ok_or_else(blank)?;
        Ok((vm.scheduler().threads(vm)?, name))
    }

    fn ask(this: Ref<Self>, vm: &Vm, question: Question) -> Res<Pmc> {
        let (threads, name) = Self::route(this, vm)?;
        let answer = threads.ask(vm, name, question)?;
        let fresh_until = Some(Self::fresh_until(Duration::ZERO));
        threads.unpack_as_of(vm, answer.first().unwrap_or(&Parcel::Null), fresh_until)
    }

    #[inline]
    fn is_fresh(&self, vm: &Vm) -> bool {
        let generation = vm.scheduler().threads.get().map(|threads| threads.generation.get());
        generation == Some(self.generation.get())
            && Deadline::coarsely_now().0 < self.fresh_until.get()
    }

    /// Whether to ask for one element. It does so until that has cost as much as a snapshot would.
    #[inline]
    fn asks_singly(this: Ref<Self>, vm: &Vm) -> bool {
        if this.is_fresh(vm) {
            return false;
        }
        let cost = Self::export_of(this.pmc()).map_or(0, |name| name.snapshot_cost.load(Relaxed));
        this.questions.update(|count| count + 1);
        this.questions.get() as usize <= cost
    }

    /// A recent snapshot, unless there can be none.
    #[inline]
    fn look(this: Ref<Self>, vm: &Vm) -> Res<Option<Pmc>> {
        if !this.is_fresh(vm) {
            Self::refresh(this, vm)?;
        }
        Ok(this.snapshot.get().non_null())
    }

    #[cold]
    fn refresh(this: Ref<Self>, vm: &Vm) -> Res<()> {
        if Self::export_of(this.pmc()).is_none() {
            return Ok(());
        }
        let (threads, name) = Self::route(this, vm)?;
        let (generation, started) = (threads.generation.get(), Instant::now());
        let answer = threads.ask(vm, name.clone(), Question::Snapshot)?;
        // Unpacking takes about as long again.
        let until = Self::fresh_until(2 * started.elapsed());
        let glimpses = Some(until).filter(|_| generation == threads.generation.get());
        let snapshot =
            threads.unpack_as_of(vm, answer.first().unwrap_or(&Parcel::Null), glimpses)?;
        threads.note_snapshot(vm, &name, until);
        this.remember(snapshot, generation, until);
        Ok(())
    }

    #[inline]
    fn read(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        let message = "The Proxy's object cannot be read from this thread";
        Self::look(this, vm)?.ok_or_else(|| vm.error(ErrorKind::InvalidOperation, message))
    }
}
