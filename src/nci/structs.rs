//! Pointers that know the fields of what they point to.
//!
//! The *initializer* lists three ints for each field: its type, its count and its offset. Programs
//! change a count once C has told them how long an array is, so it is read at each access.

use super::data_type::DataType;
use super::memory::{Span, c_string};
use super::pointers::{Ptr, size_from};
use super::signature::Signature;
use super::{Nci, State, invalid, property};
use crate::Vm;
use pmc::prelude::*;
use pmc::types::{Hash, Key, OrderedHash};

/// A struct in memory that is C's to free. Its value as an int is its size.
#[pmc_type]
pub struct UnManagedStruct {
    base: Ptr,
    #[attribute(private, shared)]
    initializer: Field<Pmc>,
    /// The position of each field, by its name.
    #[attribute(private, shared)]
    names: Field<Pmc>,
    #[attribute(private)]
    size: Cell<i64>,
    #[attribute(private)]
    alignment: Cell<i64>,
}

/// One field, or one element of an array in a field.
#[derive(Clone, Copy)]
struct Member {
    ty: DataType,
    /// How many there are of it. It is 1 once an index has picked one.
    count: usize,
    /// The PMC that gives its type, whose properties say more.
    declaration: Pmc,
}

fn int_at(vm: &Vm, list: Pmc, index: i64) -> Res<i64> {
    list.get_keyed(vm, index.into(), Kind::Int)?.to_int(vm)
}

fn too_large(vm: &Vm) -> Throw {
    vm.error(ErrorKind::OutOfBounds, "The struct is too large")
}

impl Member {
    /// The field at this position, and its offset.
    fn read(vm: &Vm, initializer: Pmc, position: i64) -> Res<(Member, usize)> {
        let declaration =
            initializer.get_keyed(vm, (position * 3).into(), Kind::Pmc)?.to_pmc(vm)?;
        let number = declaration.get_integer(vm)?;
        let is_fit = |ty: &DataType| ty.size() > 0 || *ty == DataType::Struct;
        let illegal = || invalid(vm, format!("Illegal type ({number}) in initializer for struct"));
        let ty = DataType::numbered(number).filter(is_fit).ok_or_else(illegal)?;
        let count = size_from(vm, int_at(vm, initializer, position * 3 + 1)?)?.max(1);
        let offset = size_from(vm, int_at(vm, initializer, position * 3 + 2)?)?;
        Ok((Member { ty, count, declaration }, offset))
    }

    /// The struct that describes what it contains or points to.
    fn model(self, vm: &Vm) -> Res<Ref<UnManagedStruct>> {
        let missing = || invalid(vm, "A nested struct needs a '_struct' property on its type");
        property(vm, self.declaration, "_struct").cast().ok_or_else(missing)
    }

    /// The size and the alignment of one element.
    fn layout(self, vm: &Vm) -> Res<(usize, usize)> {
        if self.ty != DataType::Struct {
            return Ok((self.ty.size(), self.ty.size()));
        }
        let model = self.model(vm)?;
        let alignment = size_from(vm, model.alignment.get())?.max(1);
        let size = size_from(vm, model.size.get())?.checked_next_multiple_of(alignment);
        Ok((size.ok_or_else(|| too_large(vm))?, alignment))
    }

    /// Where the struct that it contains or points to is.
    fn enter(self, vm: &Vm, at: Span) -> Res<Span> {
        if self.ty == DataType::Struct {
            return Ok(at);
        }
        let (target, model) = (at.load_pointer(vm)?, self.model(vm)?);
        if target.address != 0 || !model.pmc().is::<ManagedStruct>() {
            return Ok(target);
        }
        let fresh = Span::allocate(vm, UnManagedStruct::padded_size(model))?;
        at.store_pointer(vm, fresh).map(|()| fresh)
    }

    fn is_text(self) -> bool {
        self.count > 1 && matches!(self.ty, DataType::Signed(8) | DataType::Unsigned(8))
    }
}

#[pmc_impl]
impl UnManagedStruct {
    /// What a pointer from C becomes. A null one is the null PMC.
    #[inline]
    pub fn from_c(vm: &Vm, address: usize) -> Pmc {
        if address == 0 { Pmc::NULL } else { Self::around(vm, Span::foreign(address)).pmc() }
    }

    pub fn around(vm: &Vm, span: Span) -> Ref<Self> {
        let pointer = State::of(vm).unmanaged.create(vm);
        pointer.point_at(span);
        pointer
    }

    /// With the padding at its end, which C may write.
    fn padded_size(this: Ref<Self>) -> usize {
        let (size, alignment) = (this.size.get().max(0), this.alignment.get().max(1));
        (size as usize).next_multiple_of(alignment as usize)
    }

    /// Takes an initializer, and writes in it each offset that it leaves as zero.
    #[vtable(name = "init_pmc")]
    #[vtable(name = "set_pmc")]
    fn lay_out(this: Pmc, vm: &Vm, initializer: Pmc) -> Res<()> {
        let length = initializer.elements(vm)?;
        if length % 3 != 0 {
            return Err(invalid(vm, "Illegal initializer for struct"));
        }
        let (mut end, mut size, mut alignment) = (0usize, 0, 1);
        for position in 0..length / 3 {
            let (member, mut offset) = Member::read(vm, initializer, position)?;
            let (stride, boundary) = member.layout(vm)?;
            if offset == 0 {
                offset = end.next_multiple_of(boundary);
                initializer.set_keyed(vm, (position * 3 + 2).into(), (offset as i64).into())?;
            }
            let after = stride.checked_mul(member.count).and_then(|all| all.checked_add(offset));
            end = after.filter(|&end| end <= isize::MAX as usize).ok_or_else(|| too_large(vm))?;
            (size, alignment) = (size.max(end), alignment.max(boundary));
        }
        let names = vm.new_hash();
        if let Some(entries) = initializer.cast::<OrderedHash>().map(|hash| hash.entries()) {
            for (position, &(name, _)) in entries.iter().step_by(3).enumerate() {
                names.insert(vm, name, vm.new_integer(position as i64));
            }
        }
        let this = this.expect::<Self>(vm)?;
        this.initializer.set(initializer);
        this.names.set(names.pmc());
        this.size.set(size as i64);
        this.alignment.set(alignment as i64);
        Ok(())
    }

    /// The field that one part of a key means, and its offset.
    fn field(this: Ref<Self>, vm: &Vm, part: Value) -> Res<(Member, usize)> {
        let (initializer, names) = (this.initializer.get(), this.names.get());
        if initializer.is_null() {
            return Err(invalid(vm, "Missing struct initializer"));
        }
        let position = match part {
            Value::Int(position) => position,
            Value::Pmc(boxed) if boxed.is::<pmc::types::Integer>() => boxed.get_integer(vm)?,
            name => {
                let name = name.to_str(vm)?;
                let found = names.cast::<Hash>().and_then(|names| names.get(name));
                let missing = format!("The struct has no field '{name}'");
                found.ok_or_else(|| vm.error(ErrorKind::KeyNotFound, missing))?.get_integer(vm)?
            }
        };
        let count = initializer.elements(vm)? / 3;
        if !(0..count).contains(&position) {
            let message = format!("Non existent elements in struct ix = {position} n={count}");
            return Err(vm.error(ErrorKind::OutOfBounds, message));
        }
        Member::read(vm, initializer, position)
    }

    /// Follows a key through fields, arrays and nested structs.
    fn find(this: Ref<Self>, vm: &Vm, key: Value) -> Res<(Member, Span)> {
        let (mut model, mut base, mut key) = (this, this.span(), key);
        loop {
            let (part, mut rest) = Key::split(key);
            let (mut member, offset) = Self::field(model, vm, part)?;
            let mut at = base.offset(vm, offset)?;
            let is_nested = matches!(member.ty, DataType::Struct | DataType::StructPointer);
            if !rest.is_null() && (member.count > 1 || !is_nested) {
                let (index, further) = Key::split(rest.into());
                let index = index.to_int(vm)?;
                if !(0..member.count as i64).contains(&index) {
                    let message = format!(
                        "Non existent array element in struct: index {index} of {}",
                        member.count
                    );
                    return Err(vm.error(ErrorKind::OutOfBounds, message));
                }
                at = at.offset(vm, member.layout(vm)?.0.saturating_mul(index as usize))?;
                (member.count, rest) = (1, further);
            }
            if rest.is_null() {
                return Ok((member, at));
            }
            if !is_nested {
                return Err(invalid(vm, format!("A {} has no fields", member.ty.name())));
            }
            vm.check_interrupt()?;
            (model, base, key) = (member.model(vm)?, member.enter(vm, at)?, rest.into());
        }
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let (member, at) = Self::find(this, vm, key)?;
        let signature = property(vm, member.declaration, "_signature");
        let value = match member.ty {
            _ if want == Kind::Str && member.is_text() => {
                at.limit(vm, member.count)?.text(vm)?.into()
            }
            ty if want == Kind::Str && ty != DataType::CString && ty != DataType::Handle(want) => {
                return Err(invalid(vm, "returning unhandled string type in struct"));
            }
            ty if want == Kind::Int && ty.is_pointer() => {
                (at.load_pointer(vm)?.address as i64).into()
            }
            DataType::Struct | DataType::StructPointer => {
                let (inner, model) = (Self::around(vm, member.enter(vm, at)?), member.model(vm)?);
                inner.initializer.set(model.initializer.get());
                inner.names.set(model.names.get());
                inner.size.set(model.size.get());
                inner.alignment.set(model.alignment.get());
                inner.into()
            }
            DataType::FunctionPointer if !signature.is_null() => {
                let signature = Signature::parse(vm, signature.into())?;
                Nci::new(vm, at.load_pointer(vm)?.address, signature, Str::NULL).into()
            }
            ty if ty.is_pointer() => Self::around(vm, at.load_pointer(vm)?).into(),
            ty => at.load(vm, ty, 0)?,
        };
        value.convert(vm, want)
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, vm: &Vm, key: Value, value: Value) -> Res<()> {
        let (member, at) = Self::find(this, vm, key)?;
        match value {
            Value::Str(text) if member.is_text() => {
                at.limit(vm, member.count)?.write(vm, &c_string(text))
            }
            _ => at.store(vm, member.ty, 0, value),
        }
    }

    #[vtable(restartable)]
    fn defined(this: Ref<Self>, _: &Runtime) -> bool {
        this.span().address != 0
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.size.get()
    }

    #[vtable]
    fn set_integer_native(this: Ref<Self>, vm: &Vm, size: i64) -> Res<()> {
        size_from(vm, size).map(|_| this.size.set(size))
    }
}

/// A struct in memory of its own, which starts as zeros. Setting it to an int sets its size.
#[pmc_type(provides = "scalar")]
pub struct ManagedStruct {
    base: UnManagedStruct,
}

#[pmc_impl]
impl ManagedStruct {
    fn resize(this: Ref<Self>, vm: &Vm, size: usize) -> Res<()> {
        let old = this.span();
        if old.size != Some(size) {
            this.point_at(if size == 0 { Span::default() } else { old.resized_copy(vm, size)? });
        }
        Ok(())
    }

    /// Memory that is large enough already stays where it is, since C may have its address.
    #[vtable(name = "init_pmc")]
    #[vtable(name = "set_pmc")]
    fn lay_out(this: Pmc, vm: &Vm, initializer: Pmc) -> Res<()> {
        UnManagedStruct::lay_out(this, vm, initializer)?;
        let this = this.expect::<Self>(vm)?;
        let needed = UnManagedStruct::padded_size(this.base());
        Self::resize(this, vm, needed.max(this.span().size.unwrap_or(0)))
    }

    #[vtable]
    #[vtable(name = "init_int")]
    fn set_integer_native(this: Ref<Self>, vm: &Vm, size: i64) -> Res<()> {
        Self::resize(this, vm, size_from(vm, size)?).map(|()| this.size.set(size))
    }

    #[vtable]
    fn clone(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        let old = this.span();
        let new = old.size.map_or(Ok(old), |size| old.resized_copy(vm, size))?;
        let copy = this.pmc().generic_clone(vm)?;
        copy.expect::<Ptr>(vm)?.point_at(new);
        Ok(copy)
    }
}
