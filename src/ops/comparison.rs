//! Comparisons of strings and of PMCs.
//!
//! An int on the right of a PMC is boxed and goes to the PMC's own comparison. Next to a float or
//! a string, the PMC is read as one.

use crate::Vm;
use pmc::number::{order, unboxed};
use pmc::prelude::*;
use pmc::types::{BigInt, BigNum, Float};

/// The five other tests, from the `equal` and `compare` in scope.
macro_rules! derived_tests {
    ($right:ty) => {
        #[inline(always)]
        pub fn not_equal(vm: &Vm, left: Pmc, right: $right) -> Res<bool> {
            Ok(!equal(vm, left, right)?)
        }
        derived_tests!($right, less < less_or_equal <= greater > greater_or_equal >=);
    };
    ($right:ty, $($name:ident $operator:tt)*) => {$(
        #[inline(always)]
        pub fn $name(vm: &Vm, left: Pmc, right: $right) -> Res<bool> {
            Ok(compare(vm, left, right)? $operator 0)
        }
    )*};
}

#[inline(always)]
pub fn equal(vm: &Vm, left: Pmc, right: Value) -> Res<bool> {
    match (unboxed(vm, left.into()), unboxed(vm, right)) {
        (Value::Int(left), Value::Int(right)) => Ok(left == right),
        (Value::Num(left), Value::Num(right)) => Ok(left == right),
        _ => equal_slowly(vm, left, right),
    }
}

fn equal_slowly(vm: &Vm, left: Pmc, right: Value) -> Res<bool> {
    match right {
        Value::Int(int) => left.is_equal(vm, vm.new_integer(int)),
        Value::Num(num) => Ok(left.get_number(vm)? == num),
        Value::Str(text) => Ok(left.get_string(vm)? == text),
        Value::Pmc(pmc) => left.is_equal(vm, pmc),
    }
}

#[inline(always)]
pub fn compare(vm: &Vm, left: Pmc, right: Value) -> Res<i64> {
    match (unboxed(vm, left.into()), unboxed(vm, right)) {
        (Value::Int(left), Value::Int(right)) => Ok(order(left, right)),
        (Value::Num(left), Value::Num(right)) => Ok(order(left, right)),
        _ => compare_slowly(vm, left, right),
    }
}

fn compare_slowly(vm: &Vm, left: Pmc, right: Value) -> Res<i64> {
    match right {
        Value::Int(int) => left.compare(vm, vm.new_integer(int)),
        Value::Num(num) => Ok(order(left.get_number(vm)?, num)),
        Value::Str(text) => Ok(strings::compare(vm, left.get_string(vm)?, text)),
        Value::Pmc(pmc) => left.compare(vm, pmc),
    }
}

derived_tests!(Value);

/// Unlike the branches, `cmp` reads the PMC as an int, unless that would lose some of a number.
#[inline(always)]
pub fn compare_with_int(vm: &Vm, left: Pmc, right: i64) -> Res<i64> {
    if left.is::<Float>() || left.is::<BigInt>() || left.is::<BigNum>() {
        return compare_slowly(vm, left, right.into());
    }
    Ok(order(left.get_integer(vm)?, right))
}

pub fn compare_to_pmc(vm: &Vm, left: Pmc, right: Pmc) -> Res<Pmc> {
    left.cmp_pmc(vm, right)
}

#[inline(always)]
pub fn same_address(_: &Vm, left: Pmc, right: Pmc) -> bool {
    left == right
}

#[inline(always)]
pub fn other_address(_: &Vm, left: Pmc, right: Pmc) -> bool {
    left != right
}

#[inline(always)]
pub fn same(vm: &Vm, left: Pmc, right: Pmc) -> Res<bool> {
    Ok(left == right || !left.is_null() && left.is_same(vm, right)?)
}

#[inline(always)]
pub fn not_same(vm: &Vm, left: Pmc, right: Pmc) -> Res<bool> {
    Ok(!same(vm, left, right)?)
}

pub mod as_numbers {
    use super::{Pmc, Res, Vm};

    pub fn equal(vm: &Vm, left: Pmc, right: Pmc) -> Res<bool> {
        left.is_equal_num(vm, right)
    }

    pub fn compare(vm: &Vm, left: Pmc, right: Pmc) -> Res<i64> {
        left.cmp_num(vm, right)
    }

    derived_tests!(Pmc);
}

pub mod as_strings {
    use super::{Pmc, Res, Vm};

    pub fn equal(vm: &Vm, left: Pmc, right: Pmc) -> Res<bool> {
        left.is_equal_string(vm, right)
    }

    pub fn compare(vm: &Vm, left: Pmc, right: Pmc) -> Res<i64> {
        left.cmp_string(vm, right)
    }

    derived_tests!(Pmc);
}

/// String registers compare by code point, and a null one as if it were empty.
pub mod strings {
    use super::{Str, Vm};

    macro_rules! tests {
        ($($name:ident $operator:tt)*) => {$(
            #[inline(always)]
            pub fn $name(_: &Vm, left: Str, right: Str) -> bool {
                left $operator right
            }
        )*};
    }

    tests!(equal == not_equal != less < less_or_equal <= greater > greater_or_equal >=);

    #[inline(always)]
    pub fn compare(_: &Vm, left: Str, right: Str) -> i64 {
        left.cmp(&right) as i64
    }

    #[inline(always)]
    pub fn same(_: &Vm, left: Str, right: Str) -> bool {
        left.is_same(right)
    }

    #[inline(always)]
    pub fn not_same(_: &Vm, left: Str, right: Str) -> bool {
        !left.is_same(right)
    }
}
