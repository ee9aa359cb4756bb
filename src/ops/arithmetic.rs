//! Arithmetic on PMCs. The rules are in [`pmc::number`].

use crate::Vm;
use pmc::number;
use pmc::prelude::*;

macro_rules! binary {
    ($($op:ident: $new:ident, $in_place:ident;)*) => {$(
        #[inline(always)]
        pub fn $new(vm: &Vm, left: Pmc, right: Value) -> Res<Pmc> {
            number::arithmetic(vm, left, BinaryOp::$op, right)
        }

        #[inline(always)]
        pub fn $in_place(vm: &Vm, left: Pmc, right: Value) -> Res<()> {
            number::in_place(vm, left, BinaryOp::$op, right)
        }
    )*};
}

binary! {
    Add: add, add_in_place;
    Subtract: subtract, subtract_in_place;
    Multiply: multiply, multiply_in_place;
    Divide: divide, divide_in_place;
    FloorDivide: floor_divide, floor_divide_in_place;
    Modulus: modulus, modulus_in_place;
}

pub fn increment(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.increment(vm)
}

pub fn decrement(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.decrement(vm)
}

pub fn negate(vm: &Vm, pmc: Pmc) -> Res<Pmc> {
    match number::unboxed(vm, pmc.into()) {
        Value::Int(int) if int != i64::MIN => Ok(vm.new_integer(-int)),
        Value::Num(num) => Ok(vm.new_float(-num)),
        _ => pmc.neg(vm),
    }
}

pub fn negate_in_place(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.i_neg(vm)
}

pub fn absolute(vm: &Vm, pmc: Pmc) -> Res<Pmc> {
    match number::unboxed(vm, pmc.into()) {
        Value::Int(int) if int != i64::MIN => Ok(vm.new_integer(int.abs())),
        Value::Num(num) => Ok(vm.new_float(num.abs())),
        _ => pmc.absolute(vm),
    }
}

pub fn absolute_in_place(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.i_absolute(vm)
}
