//! The types that hold an address.

use super::memory::{Span, c_string, text_of};
use super::signature::Signature;
use super::{Nci, State, invalid};
use crate::Vm;
use crate::types::ParrotInterpreter;
use crate::vm::Capability;
use pmc::prelude::*;
use pmc::types::{ByteBuffer, Integer, StringPmc};

/// The address that a pointer or a C function holds.
pub fn address_in(object: Pmc) -> Option<usize> {
    let pointer = object.cast::<Ptr>().map(|pointer| pointer.span().address);
    pointer.or_else(|| Some(object.cast::<Nci>()?.address()))
}

impl Span {
    /// Where a value points when C wants a pointer.
    pub fn of(vm: &Vm, value: Value) -> Res<Span> {
        let object = match value {
            Value::Int(address) => return Ok(Span::foreign(address as usize)),
            Value::Num(_) => return Err(invalid(vm, "A float is no pointer")),
            Value::Str(_) => return Span::of_text(vm, value),
            Value::Pmc(object) if object.is_null() => return Ok(Span::default()),
            Value::Pmc(object) => object,
        };
        if let Some(pointer) = object.cast::<Ptr>() {
            Ok(pointer.span())
        } else if object.is::<ByteBuffer>() {
            Ok(Span::whole(object))
        } else if let Some(function) = object.cast::<Nci>() {
            Ok(Span { size: Some(0), ..Span::foreign(function.address()) })
        } else if object.is::<ParrotInterpreter>() || State::of(vm).callbacks.is_user_data(object) {
            Ok(Span { size: Some(0), ..Span::foreign(object.raw().addr()) })
        } else if object.is::<Integer>() {
            Span::of(vm, object.get_integer(vm)?.into())
        } else if object.is::<StringPmc>() {
            Span::of_text(vm, value)
        } else {
            super::library::error_if_missing(vm, object)?;
            Err(invalid(vm, format!("A {} is no pointer", object.class_name())))
        }
    }

    /// Where a value points when C wants a string: at a copy of its text, unless it is a pointer.
    pub fn of_text(vm: &Vm, value: Value) -> Res<Span> {
        if is_pointer(value) {
            return Span::of(vm, value);
        }
        let text = value.to_str(vm)?;
        if text.is_null() {
            return Ok(Span::default());
        }
        let bytes = c_string(text);
        let copy = Span::allocate(vm, bytes.len())?;
        copy.write(vm, &bytes).map(|()| copy)
    }
}

/// Whether it is null, or an object that stands for memory.
pub fn is_pointer(value: Value) -> bool {
    matches!(value, Value::Pmc(it) if it.is_null() || it.is::<Ptr>() || it.is::<ByteBuffer>())
}

/// An address in C's memory.
#[pmc_type]
pub struct Ptr {
    #[attribute(private, transient)]
    address: Cell<i64>,
    /// One more than the size, so that a blank object has none.
    #[attribute(private, transient)]
    bound: Cell<i64>,
    #[attribute(private, transient, shared)]
    owner: Field<Pmc>,
}

#[pmc_impl]
impl Ptr {
    pub const ADDRESS_OFFSET: usize = std::mem::offset_of!(Ptr, address);

    pub fn span(&self) -> Span {
        let size = (self.bound.get() as usize).checked_sub(1);
        Span { address: self.address.get() as usize, size, owner: self.owner.get() }
    }

    pub fn point_at(&self, span: Span) {
        self.address.set(span.address as i64);
        self.bound.set(span.size.map_or(0, |size| size.saturating_add(1)) as i64);
        self.owner.set(span.owner);
    }

    /// A new pointer of type `T`.
    pub fn to<T: pmc::Native>(vm: &Vm, span: Span) -> Ref<T> {
        State::of(vm);
        let pointer = vm.create::<T>();
        if let Some(base) = pointer.pmc().cast::<Ptr>() {
            base.point_at(span);
        }
        pointer
    }

    #[vtable]
    fn init_int(this: Ref<Self>, vm: &Vm, address: i64) -> Res<()> {
        vm.require(Capability::NativeCalls)?;
        this.point_at(Span::foreign(address as usize));
        Ok(())
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, other: Pmc) -> Res<()> {
        vm.require(Capability::NativeCalls)?;
        let span = Span::of(vm, other.into())?;
        this.point_at(span);
        Ok(())
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.address.get() != 0
    }

    /// A plain pointer tells no size.
    #[vtable(restartable)]
    fn get_integer(_: Pmc, _: &Runtime) -> i64 {
        0
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, _: &Runtime, other: Pmc) -> bool {
        address_in(other) == Some(this.span().address)
    }

    /// An address means nothing to another process.
    #[vtable]
    fn freeze(this: Ref<Self>, rt: &Runtime, _: Pmc) -> Res<()> {
        refuse_freezing(rt, this.pmc())
    }

    /// The C string that it points to, or else this many bytes, in the named encoding. By default
    /// that is UTF-8, or binary if the bytes are not.
    #[method]
    fn as_string(this: Ref<Self>, vm: &Vm, encoding: Option<Str>, length: Option<i64>) -> Res<Str> {
        let bytes = match length {
            Some(length) => this.span().read(vm, size_from(vm, length)?)?,
            None => this.span().read_c_string(vm)?,
        };
        match encoding.filter(|name| !name.is_null()) {
            Some(name) => vm.str_from_bytes(&bytes, vm.require_encoding(name)?),
            None => Ok(text_of(vm, &bytes)),
        }
    }
}

pub fn refuse_freezing(rt: &Runtime, object: Pmc) -> Res<()> {
    if address_in(object) == Some(0) {
        return Ok(());
    }
    let message = format!("Cannot freeze a {}: it holds an address", object.class_name());
    Err(rt.error(ErrorKind::InvalidOperation, message))
}

pub fn size_from(vm: &Vm, size: i64) -> Res<usize> {
    let negative = |_| vm.error(ErrorKind::OutOfBounds, format!("{size} is not a size or a count"));
    usize::try_from(size).map_err(negative)
}

/// A pointer and the size of what it points to, which is its value as an int. Zero is unknown.
#[pmc_type]
pub struct PtrBuf {
    base: Ptr,
}

#[pmc_impl]
impl PtrBuf {
    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.span().size.unwrap_or(0) as i64
    }

    #[vtable]
    fn set_integer_native(this: Ref<Self>, vm: &Vm, size: i64) -> Res<()> {
        let size = Some(size_from(vm, size)?).filter(|&size| size > 0);
        this.point_at(Span { size, ..this.span() });
        Ok(())
    }
}

/// A PtrBuf with functions that copy and free what it points to.
#[pmc_type]
pub struct PtrObj {
    base: PtrBuf,
    #[attribute(private, transient, shared)]
    clone_function: Field<Pmc>,
    #[attribute(private, transient, shared)]
    mark_function: Field<Pmc>,
    #[attribute(private, transient, shared)]
    destroy_function: Field<Pmc>,
}

/// Gives the old content of a field, and stores any new one.
fn exchange(field: &Field<Pmc>, new: Option<Pmc>) -> Pmc {
    let old = field.get();
    field.set(new.unwrap_or(old));
    old
}

#[pmc_impl]
impl PtrObj {
    /// A C function of any arity but one takes Parrot's arguments: the interpreter, the object and
    /// the pointer.
    fn apply(this: Ref<Self>, vm: &Vm, function: Pmc) -> Res<Values> {
        let is_unary = function.cast::<Nci>().is_some_and(|it| it.arity() == Some(1));
        let Some(address) = address_in(function).filter(|_| !is_unary) else {
            return vm.call(function, &[this.into()]);
        };
        let function = Nci::new(vm, address, Signature::of_letters(vm, "pPPp", false)?, Str::NULL);
        let interpreter = vm.singleton(crate::vm::Singleton::Interpreter)?;
        vm.call(function, &[interpreter.into(), this.into(), this.into()])
    }

    #[vtable]
    fn clone(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        let old = this.span();
        let new = if let Some(function) = this.clone_function.get().non_null() {
            let copied = Self::apply(this, vm, function)?.first().copied().unwrap_or_default();
            Span { size: old.size, ..Span::of(vm, copied)? }
        } else if old.address == 0 {
            old
        } else if let Some(size) = old.room().filter(|_| !old.owner.is_null()) {
            old.resized_copy(vm, size)?
        } else {
            return Err(vm.error(ErrorKind::Unimplemented, "clone not implemented for PtrObj"));
        };
        let copy = this.pmc().generic_clone(vm)?;
        copy.expect::<Ptr>(vm)?.point_at(new);
        Ok(copy)
    }

    #[vtable]
    fn destroy(this: Ref<Self>, vm: &Vm) -> Res<()> {
        match exchange(&this.destroy_function, Some(Pmc::NULL)).non_null() {
            Some(function) if this.span().address != 0 => Self::apply(this, vm, function).map(drop),
            _ => Ok(()),
        }
    }

    /// Gives the function that `clone` calls with the pointer, and may set another.
    #[method]
    fn clone_func(this: Ref<Self>, _: &Runtime, function: Option<Pmc>) -> Pmc {
        exchange(&this.clone_function, function)
    }

    /// The same for a function that is never called, since C's memory needs no marking.
    #[method]
    fn mark_func(this: Ref<Self>, _: &Runtime, function: Option<Pmc>) -> Pmc {
        exchange(&this.mark_function, function)
    }

    /// The same for the function that is called once the object is unreachable.
    #[method]
    fn destroy_func(this: Ref<Self>, _: &Runtime, function: Option<Pmc>) -> Pmc {
        exchange(&this.destroy_function, function)
    }
}

/// A pointer whose value as a number is its address.
#[pmc_type]
pub struct Pointer {
    base: Ptr,
}

#[pmc_impl]
impl Pointer {
    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.span().address as i64
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.span().address as f64
    }

    #[vtable(restartable)]
    #[vtable(name = "get_repr", restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&format!("Pointer = {:#x}", this.span().address))
    }

    #[vtable(restartable)]
    fn is_same(this: Ref<Self>, _: &Runtime, other: Pmc) -> bool {
        other.cast::<Pointer>().is_some_and(|other| other.span().address == this.span().address)
    }
}
