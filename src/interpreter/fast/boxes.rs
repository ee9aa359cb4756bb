//! Integers, Floats and Strings: boxing, unboxing and arithmetic.

use super::{FIRST_SLOT, Guarded, Running};
use crate::code::Pc;
use crate::interpreter::quick::{LEFT_IS_NUM, ON_EQUAL, RIGHT_IS_BOXED, RIGHT_IS_NUM};
use pmc::number::{on_floats, on_ints};
use pmc::{BinaryOp, Pmc};

enum Number {
    Int(i64),
    Num(f64),
}

macro_rules! boxed_arithmetic {
    ($($new:ident $(, $in_place:ident)? = $op:ident;)*) => {$(
        #[inline(always)]
        pub fn $new(&mut self) -> Option<Pc> {
            match self.compute(1, BinaryOp::$op)? {
                Number::Int(int) => self.allocating(|vm| vm.new_integer(int)),
                Number::Num(num) => self.allocating(|vm| vm.new_float(num)),
            }
        }

        $(#[inline(always)]
        pub fn $in_place(&mut self) -> Option<Pc> {
            // The result is of the left operand's own type.
            let bits = match self.compute(0, BinaryOp::$op)? {
                Number::Int(int) => int as u64,
                Number::Num(num) => num.to_bits(),
            };
            Guarded(self.read(0)).slot(FIRST_SLOT).set(bits);
            self.next()
        })?
    )*};
}

impl Running<'_> {
    #[inline(always)]
    pub fn unbox(&mut self) -> Option<Pc> {
        self.give(self.guarded(1)?.slot::<u64>(FIRST_SLOT).get())
    }

    #[inline(always)]
    pub fn unbox_int_as_num(&mut self) -> Option<Pc> {
        self.give(self.guarded(1)?.slot::<i64>(FIRST_SLOT).get() as f64)
    }

    #[inline(always)]
    pub fn store_in_box(&mut self) -> Option<Pc> {
        self.guarded(0)?.slot::<u64>(FIRST_SLOT).set(self.read(1));
        self.next()
    }

    #[inline(always)]
    pub fn if_box(&mut self) -> Option<Pc> {
        self.branch_if(self.guarded(0)?.slot::<i64>(FIRST_SLOT).get() != 0, 1)
    }

    #[inline(always)]
    pub fn unless_box(&mut self) -> Option<Pc> {
        self.branch_if(self.guarded(0)?.slot::<i64>(FIRST_SLOT).get() == 0, 1)
    }

    #[inline(always)]
    fn step_box(&self, step: i64) -> Option<Pc> {
        let value = self.guarded(0)?.slot::<i64>(FIRST_SLOT);
        value.set(value.get().checked_add(step)?);
        self.next()
    }

    #[inline(always)]
    pub fn inc_box(&mut self) -> Option<Pc> {
        self.step_box(1)
    }

    #[inline(always)]
    pub fn dec_box(&mut self) -> Option<Pc> {
        self.step_box(-1)
    }

    #[inline(always)]
    pub fn box_int(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_integer(self.read(1)))
    }

    #[inline(always)]
    pub fn box_num(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_float(self.read(1)))
    }

    #[inline(always)]
    pub fn box_str(&mut self) -> Option<Pc> {
        self.allocating(|vm| vm.new_string(self.read(1)))
    }

    /// The numbers in the operand at `left` and in the next, if they are held as `detail` says.
    #[inline(always)]
    fn number_bits(&self, left: usize) -> Option<(u64, u64)> {
        let (detail, core) = (self.pc.detail.get(), self.vm.core());
        let mut right = self.read(left + 1);
        if detail & RIGHT_IS_BOXED != 0 {
            let class_word =
                if detail & RIGHT_IS_NUM == 0 { core.integer.word() } else { core.float.word() };
            let boxed = Some(self.read::<Pmc>(left + 1))
                .filter(|boxed| boxed.class_word() == class_word)?;
            right = Guarded(boxed).slot(FIRST_SLOT).get();
        }
        Some((self.guarded(left)?.slot(FIRST_SLOT).get(), right))
    }

    #[inline(always)]
    fn compute(&self, left: usize, op: BinaryOp) -> Option<Number> {
        let ((left, right), detail) = (self.number_bits(left)?, self.pc.detail.get());
        if detail & (LEFT_IS_NUM | RIGHT_IS_NUM) == 0 && op != BinaryOp::Divide {
            return on_ints(op, left as i64, right as i64).map(Number::Int);
        }
        let float = |bits: u64, flag: u16| {
            if detail & flag == 0 { bits as i64 as f64 } else { f64::from_bits(bits) }
        };
        on_floats(op, float(left, LEFT_IS_NUM), float(right, RIGHT_IS_NUM)).map(Number::Num)
    }

    boxed_arithmetic! {
        add_boxed, add_to_box = Add;
        sub_boxed, sub_from_box = Subtract;
        mul_boxed, mul_box_by = Multiply;
        div_boxed = Divide;
        mod_boxed = Modulus;
    }

    #[inline(always)]
    pub fn compare_boxed(&mut self) -> Option<Pc> {
        let (left, right) = self.number_bits(0)?;
        let order = match self.pc.detail.get() & LEFT_IS_NUM {
            0 => (left as i64).cmp(&(right as i64)),
            _ => f64::from_bits(left).partial_cmp(&f64::from_bits(right))?,
        };
        let outcome = ON_EQUAL >> u16::from(order.is_lt()) << u16::from(order.is_gt());
        self.branch_if(self.pc.detail.get() & outcome != 0, 2)
    }
}
