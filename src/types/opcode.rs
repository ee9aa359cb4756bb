use super::op_lib::catalog;
use crate::Vm;
use pir::ops::Direction;
use pir::{CatalogOperand, OpCatalog};
use pmc::prelude::*;
use pmc::types::FixedArray;

/// One op of an OpLib. It reads as its full name or its number. Its elements are the types of its
/// operands: 0, 1, 2 or 3 for an int, a string, a PMC or a float, plus 16 if constant and 32 if a key.
#[pmc_type]
pub struct Opcode {
    #[attribute(read_only)]
    library: Field<Str>,
    #[attribute(read_only)]
    op_number: Cell<i64>,
}

#[pmc_impl]
impl Opcode {
    pub fn of(vm: &Vm, library: Str, number: usize) -> Pmc {
        let op = vm.define_once::<Opcode>().create(vm);
        op.library.set(library);
        op.op_number.set(number as i64);
        op.pmc()
    }

    /// An image may have held any number.
    fn ask<T>(&self, vm: &Vm, of: impl FnOnce(&'static OpCatalog, usize) -> Option<T>) -> Res<T> {
        let number = self.op_number.get();
        of(catalog(vm, self.library.get())?, number as usize).ok_or_else(|| {
            vm.error(ErrorKind::OutOfBounds, format!("Opcode: Opcode {number} not found"))
        })
    }

    fn per_operand(&self, vm: &Vm, fact: fn(&CatalogOperand) -> i64) -> Res<Ref<FixedArray<i64>>> {
        let facts: Vec<i64> = self.ask(vm, OpCatalog::operands)?.iter().map(fact).collect();
        let array = vm.create::<FixedArray<i64>>();
        array.items.extend(vm, &facts).map(|()| array)
    }

    #[vtable]
    fn init(_: Pmc, vm: &Vm) -> Res<()> {
        Err(vm.error(ErrorKind::InvalidOperation, "Opcode must be created from OpLib"))
    }

    /// A subclass's instance is made from the Opcode that it stands for.
    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, model: Pmc) -> Res<()> {
        let Some(model) = model.cast::<Self>() else { return Self::init(this.pmc(), vm) };
        this.library.set(model.library.get());
        this.op_number.set(model.op_number.get());
        Ok(())
    }

    #[vtable]
    fn set_integer_native(_: Pmc, vm: &Vm, _: i64) -> Res<()> {
        Err(vm.error(ErrorKind::InvalidOperation, "Opcode has already been initialized"))
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.op_number.get()
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.op_number.get() as f64
    }

    #[vtable]
    fn get_string(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        Ok(vm.str(this.ask(vm, |ops, number| ops.full_names().get(number))?))
    }

    #[vtable]
    fn elements(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(this.ask(vm, OpCatalog::operands)?.len() as i64)
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, index: Value, want: Kind) -> Res<Value> {
        let index = index.to_int(vm)? as usize;
        let operands = this.ask(vm, OpCatalog::operands)?;
        Value::Int(operands.get(index).map_or(-1, |operand| operand.type_bits)).convert(vm, want)
    }

    /// The name that PIR gives it, such as `add`.
    #[method]
    fn family_name(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        Ok(vm.intern(this.ask(vm, OpCatalog::family_name)?))
    }

    /// Whether it may go on at a distance from itself.
    #[method]
    fn jump(this: Ref<Self>, vm: &Vm) -> Res<bool> {
        this.ask(vm, |ops, number| Some(ops.branches(number)))
    }

    /// For each operand, whether the op reads the register (1), writes it (2) or does both (3).
    #[method]
    fn dirs(this: Ref<Self>, vm: &Vm) -> Res<Ref<FixedArray<i64>>> {
        this.per_operand(vm, |operand| match operand.direction {
            Direction::In => 1,
            Direction::Out => 2,
            Direction::InOut => 3,
        })
    }

    /// For each operand, whether it is a label.
    #[method]
    fn labels(this: Ref<Self>, vm: &Vm) -> Res<Ref<FixedArray<i64>>> {
        this.per_operand(vm, |operand| operand.is_label.into())
    }
}
