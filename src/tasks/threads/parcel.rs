//! A value on its way to another thread.
//!
//! It is *copied*, as a freeze image, or *shared*, as the name of an object that stays behind. An
//! image leaves out what cannot be frozen or must keep its identity, and each of those is a parcel too.

use super::inbox::lock;
use super::replica::lacking_class;
use super::{Export, Role, Threads};
use crate::Vm;
use crate::os::stream::Detached;
use crate::tasks::Deadline;
use crate::tasks::types::{Proxy, Select, Socket, Task};
use crate::types::{CallContext, Compiler, Continuation, FileHandle, LexPad, PackfileView, Sub};
use hashbrown::HashSet;
use pmc::Encoding;
use pmc::prelude::*;
use pmc::types::{Exception, Hash, MultiSub, NameSpace, NativeMethod, Role as RoleObject};
use std::sync::{Arc, Mutex};

/// A shared String that is longer than this is not sent until it is read.
const LONGEST_GLIMPSE: usize = 256;

pub enum Parcel {
    Null,
    Int(i64),
    Num(f64),
    Ascii(Box<str>),
    /// With its value, if it is a plain box, which spares asking for that.
    Shared(Arc<Export>, Option<Box<Parcel>>),
    /// A sub as it was loaded, by the numbers of its unit and of its place there.
    Code(usize, usize),
    /// A class that has no name, by the main thread's number for it.
    Class(usize),
    /// An instance of such a class, with the value of each attribute.
    Instance(usize, Vec<Parcel>),
    Socket(Mutex<Option<Detached>>, [i64; 3]),
    Image(Vec<u8>, Vec<Parcel>),
}

impl Parcel {
    /// A number that is the same for equal copies.
    pub fn fingerprint(&self) -> u64 {
        let hash = xxhash_rust::xxh3::xxh3_64_with_seed;
        match self {
            Parcel::Null | Parcel::Socket(..) | Parcel::Instance(..) => 0,
            Parcel::Class(number) => hash(&number.to_le_bytes(), u64::MAX),
            Parcel::Int(int) => hash(&int.to_le_bytes(), 1),
            Parcel::Num(num) => hash(&num.to_le_bytes(), 2),
            Parcel::Ascii(text) => hash(text.as_bytes(), 3),
            Parcel::Shared(name, _) => hash(&name.number.to_le_bytes(), 4),
            Parcel::Code(unit, index) => hash(&index.to_le_bytes(), 5 + *unit as u64),
            Parcel::Image(bytes, parts) => {
                let mix = |sum, part: &Parcel| hash(&part.fingerprint().to_le_bytes(), sum);
                parts.iter().fold(hash(bytes, 0), mix)
            }
        }
    }
}

/// The value of a plain Integer, Float or ASCII String.
fn scalar(vm: &Vm, object: Pmc, longest: usize) -> Option<Parcel> {
    let core = vm.core();
    if let Some(string) = object.exactly(core.string) {
        let text = string.str_val.get();
        let is_plain = !text.is_null() && text.encoding() == Encoding::Ascii;
        return (is_plain && text.len() <= longest).then(|| Parcel::Ascii(text.to_string().into()));
    }
    let int = object.exactly(core.integer).map(|it| Parcel::Int(it.iv.get()));
    int.or_else(|| object.exactly(core.float).map(|it| Parcel::Num(it.fv.get())))
}

/// Whether it is part of its thread's running state, so that there can be no copy of it.
pub fn is_bound_to_thread(object: Pmc) -> bool {
    object.is::<Proxy>()
        || object.is::<Task>()
        || object.is::<FileHandle>()
        || object.is::<Select>()
        || object.is::<Continuation>()
        || object.is::<CallContext>()
        || object.is::<LexPad>()
        || object.is::<NativeMethod>()
        || object.is::<Compiler>()
        || object.is::<PackfileView>()
}

fn is_code(object: Pmc) -> bool {
    object.cast::<Sub>().is_some_and(|sub| sub.code().is_some()) || object.is::<MultiSub>()
}

/// The slots that an image would hold.
fn stored_slots(class: Class) -> impl Iterator<Item = &'static pmc::class::Slot> {
    class.layout().slots.iter().filter(|slot| slot.is_frozen())
}

/// Whether every thread has its own by the same name.
fn goes_by_name(object: Pmc) -> bool {
    let has_place = |namespace: Pmc| {
        namespace.cast::<NameSpace>().is_some_and(|namespace| namespace.class_object() == object)
    };
    match object.as_class() {
        Some(class) => class.native().is_some() || has_place(class.object().namespace.get()),
        None => {
            object.is::<NameSpace>()
                || object.cast::<RoleObject>().is_some_and(|role| has_place(role.namespace.get()))
        }
    }
}

impl Threads {
    /// A loaded sub, which every thread has.
    fn loaded_sub(&self, object: Pmc) -> Option<Parcel> {
        let code = object.cast::<Sub>()?.code()?;
        let unit = code.unit();
        if unit.subs.get(code.index) != Some(object) {
            return None;
        }
        let number = match &self.role {
            Role::Main(original) => original.number_of(unit),
            Role::Worker(replica, _) => replica.number_of(unit),
        };
        Some(Parcel::Code(number?, code.index))
    }

    /// The same, unless it has closed over a scope, which must go with it.
    fn unchanged_sub(&self, object: Pmc) -> Option<Parcel> {
        self.loaded_sub(object).filter(|_| !object.cast().is_some_and(Vm::is_closure))
    }

    fn image(
        &self,
        vm: &Vm,
        root: Pmc,
        is_left_out: &dyn Fn(Pmc) -> bool,
        pack: impl Fn(Pmc) -> Res<Parcel>,
    ) -> Res<Parcel> {
        let (bytes, left_out) = vm.freeze_without(root, is_left_out)?;
        Ok(Parcel::Image(bytes, left_out.into_iter().map(pack).collect::<Res<_>>()?))
    }

    fn by_name(&self, vm: &Vm, object: Pmc) -> Parcel {
        Parcel::Shared(self.export(vm, object), scalar(vm, object, LONGEST_GLIMPSE).map(Box::new))
    }

    /// A copy of all that it leads to.
    pub(super) fn copy(&self, vm: &Vm, object: Pmc) -> Res<Parcel> {
        self.copy_with(vm, object, Pmc::NULL, false)
    }

    /// A copy that takes any open sockets with it.
    pub(super) fn hand_over(&self, vm: &Vm, object: Pmc) -> Res<Parcel> {
        self.copy_with(vm, object, Pmc::NULL, true)
    }

    /// `own` is copied even if it is bound to its thread.
    pub(super) fn copy_with(&self, vm: &Vm, object: Pmc, own: Pmc, moves: bool) -> Res<Parcel> {
        if object.is_null() {
            return Ok(Parcel::Null);
        }
        if let Some(scalar) = scalar(vm, object, usize::MAX) {
            return Ok(scalar);
        }
        let is_left_out =
            |it: Pmc| it != own && (is_bound_to_thread(it) || self.unchanged_sub(it).is_some());
        let pack = |it: Pmc| {
            let socket = if moves { Socket::detach(it, vm)? } else { None };
            let moved = socket.map(|(socket, kind)| Parcel::Socket(Mutex::new(Some(socket)), kind));
            Ok(moved.or_else(|| self.unchanged_sub(it)).unwrap_or_else(|| self.by_name(vm, it)))
        };
        if is_left_out(object) { pack(object) } else { self.image(vm, object, &is_left_out, pack) }
    }

    pub(super) fn copy_value(&self, vm: &Vm, value: Value) -> Res<Parcel> {
        self.copy(vm, plainly_boxed(vm, value))
    }

    /// An exception, or if its payload cannot be frozen, its message.
    pub(super) fn copy_exception(&self, vm: &Vm, exception: Pmc) -> Parcel {
        let copy = |object| vm.catch(|| self.copy(vm, object)).ok()?.ok();
        let plain = || {
            let known = exception.cast::<Exception>()?;
            let (severity, kind) = (known.severity.get(), known.kind.get());
            copy(vm.new_exception(severity, kind, known.message.get()).pmc())
        };
        copy(exception).or_else(plain).unwrap_or(Parcel::Null)
    }

    /// The name of an object. Code goes itself, but shares what it has captured.
    pub(super) fn share(&self, vm: &Vm, object: Pmc) -> Res<Parcel> {
        if object.is_null() {
            return Ok(Parcel::Null);
        }
        if !is_code(object) && !goes_by_name(object) {
            let number = object.as_class().map(|class| self.number_class(vm, class)).transpose()?;
            return Ok(number.flatten().map_or_else(|| self.by_name(vm, object), Parcel::Class));
        }
        let object = object.cast().map_or(object, |sub| vm.with_scope(sub));
        if let Some(sub) = self.unchanged_sub(object) {
            return Ok(sub);
        }
        self.share_within(vm, object, &[object], |it| self.unchanged_sub(it))
    }

    pub(super) fn share_value(&self, vm: &Vm, value: Value) -> Res<Parcel> {
        match value {
            Value::Pmc(object) => self.share(vm, object),
            native => self.copy_value(vm, native),
        }
    }

    /// An array of what [`Threads::share`] gives for each, but with loaded subs as they are. The
    /// closures among them go on sharing their scopes.
    pub(super) fn share_all(&self, vm: &Vm, objects: &[Pmc]) -> Res<Parcel> {
        let array = vm.new_array(objects)?.pmc();
        self.share_within(vm, array, objects, |it| self.loaded_sub(it))
    }

    /// Copies `root`, and the code that `objects` are or lead to. The rest of those is shared.
    fn share_within(
        &self,
        vm: &Vm,
        root: Pmc,
        objects: &[Pmc],
        as_loaded: impl Fn(Pmc) -> Option<Parcel>,
    ) -> Res<Parcel> {
        // Unrooted: the objects keep all these, and no PIR runs until the set is only compared with.
        let (mut seen, mut shared) = (HashSet::<Pmc>::new(), HashSet::<Pmc>::new());
        let (mut pending, mut scopes) = (Rooted::<Pmc>::from_slice(objects), HashSet::new());
        while let Some(object) = pending.pop() {
            if object.is_null() || !seen.insert(object) || goes_by_name(object) {
                continue;
            }
            if !is_code(object) || as_loaded(object).is_some() {
                shared.insert(object);
                continue;
            }
            if let Some(multi) = object.cast::<MultiSub>() {
                pending.extend(multi.items.iter());
            } else if let Some(sub) = object.cast() {
                vm.list_captured(sub, &mut scopes, &mut pending);
            }
            if let Some(properties) = object.properties().cast::<Hash>() {
                pending.extend(properties.entries().into_iter().map(|entry| entry.1));
            }
        }
        let is_left_out =
            |it| shared.contains(&it) || is_bound_to_thread(it) || as_loaded(it).is_some();
        let pack = |it| Ok(as_loaded(it).unwrap_or_else(|| self.by_name(vm, it)));
        self.image(vm, root, &is_left_out, pack)
    }

    /// A copy of the object alone. What it refers to is shared.
    pub(super) fn snapshot(&self, vm: &Vm, object: Pmc) -> Res<Parcel> {
        if let Some(scalar) = scalar(vm, object, usize::MAX) {
            return Ok(scalar);
        }
        if is_bound_to_thread(object) || is_code(object) || object.as_class().is_some() {
            return Ok(Parcel::Null);
        }
        if let Some(instance) = self.nameless_instance(vm, object)? {
            return Ok(instance);
        }
        let properties = object.properties();
        self.image(vm, object, &|it| it != object && it != properties, |it| self.share(vm, it))
    }

    /// An image would have a class with no name made anew, without its methods and properties.
    /// P6object's prototypes are of such classes.
    fn nameless_instance(&self, vm: &Vm, object: Pmc) -> Res<Option<Parcel>> {
        let Some(class) = object.class().filter(|class| !goes_by_name(class.pmc())) else {
            return Ok(None);
        };
        if stored_slots(class).any(|slot| slot.attribute.flags.trusted) {
            return Ok(None);
        }
        let values: Rooted<Value> =
            stored_slots(class).map(|slot| object.read_slot(slot)).collect();
        let Some(number) = self.number_class(vm, class)? else { return Ok(None) };
        let values = values.into_iter().map(|value| self.share_value(vm, value));
        Ok(Some(Parcel::Instance(number, values.collect::<Res<_>>()?)))
    }

    /// `None` for a class that a worker has made.
    fn number_class(&self, vm: &Vm, class: Class) -> Res<Option<usize>> {
        match &self.role {
            Role::Main(original) => original.describe_class(vm, self, class).map(Some),
            Role::Worker(replica, _) => Ok(replica.number_of_class(class)),
        }
    }

    fn numbered_class(&self, vm: &Vm, number: usize) -> Res<Class> {
        match &self.role {
            Role::Main(original) => original.class(number).ok_or_else(|| lacking_class(vm)),
            Role::Worker(replica, _) => replica.class(vm, number),
        }
    }

    /// The values that come with shared objects are good until `fresh_until`.
    pub(in crate::tasks) fn unpack_as_of(
        &self,
        vm: &Vm,
        parcel: &Parcel,
        fresh_until: Option<Deadline>,
    ) -> Res<Pmc> {
        Ok(match parcel {
            Parcel::Null => Pmc::NULL,
            Parcel::Int(int) => vm.new_integer(*int),
            Parcel::Num(num) => vm.new_float(*num),
            Parcel::Ascii(text) => {
                vm.new_string(vm.str_from_bytes(text.as_bytes(), Encoding::Ascii)?)
            }
            Parcel::Shared(name, glimpse) => {
                let object = self.import(vm, name);
                if let (Some(glimpse), Some(until)) = (glimpse, fresh_until)
                    && !self.owns(name)
                {
                    let value = self.unpack(vm, glimpse)?;
                    self.proxy(vm, name).remember(value, self.generation.get(), until);
                }
                object
            }
            &Parcel::Code(number, index) => {
                let unit = match &self.role {
                    Role::Main(original) => original.unit(number),
                    Role::Worker(replica, _) => replica.unit(number),
                };
                let missing =
                    || vm.error(ErrorKind::LibraryError, "This thread could not load the sub");
                unit.and_then(|unit| unit.subs.get(index)).ok_or_else(missing)?
            }
            Parcel::Class(number) => self.numbered_class(vm, *number)?.pmc(),
            Parcel::Instance(number, values) => {
                let class = self.numbered_class(vm, *number)?;
                let object = class.allocate(vm);
                for (slot, value) in stored_slots(class).zip(values) {
                    let value = Value::Pmc(self.unpack_as_of(vm, value, fresh_until)?);
                    let kind = slot.attribute.ty.kind().unwrap_or(Kind::Pmc);
                    object.write_slot(slot, value.convert(vm, kind)?);
                }
                object
            }
            Parcel::Socket(socket, kind) => Socket::adopt(vm, lock(socket).take(), *kind),
            Parcel::Image(bytes, parts) => {
                let unpack = |part| self.unpack_as_of(vm, part, fresh_until);
                vm.thaw_sharing(bytes, &parts.iter().map(unpack).collect::<Res<Rooted<Pmc>>>()?)?
            }
        })
    }

    pub(in crate::tasks) fn unpack(&self, vm: &Vm, parcel: &Parcel) -> Res<Pmc> {
        self.unpack_as_of(vm, parcel, None)
    }
}

/// A box that is of no language's own type.
pub(super) fn plainly_boxed(vm: &Vm, value: Value) -> Pmc {
    match value {
        Value::Int(int) => vm.new_integer(int),
        Value::Num(num) => vm.new_float(num),
        Value::Str(text) => vm.new_string(text),
        Value::Pmc(object) => object,
    }
}
