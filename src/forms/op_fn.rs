//! For each row of the op table, the code that reads its operands, calls its function and stores
//! the result.

use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::calls::{ArgumentList, ParameterList};
use crate::{Vm, ops};
use pir::Op;
use pmc::IntoRes;
use pmc::prelude::*;

/// Runs the instruction in the running frame, and returns the next one.
///
/// # Safety
/// The instruction belongs to the frame's code, and was linked from its row.
pub type OpFn = unsafe fn(&Vm, Frame, Pc) -> Res<Pc>;

/// Reads an instruction's operands in order. Each method is named after a type of the op table.
struct Operands<'a> {
    frame: Frame,
    pc: &'a Pc,
    next: usize,
}

#[allow(non_snake_case)]
impl<'a> Operands<'a> {
    #[inline(always)]
    fn advance(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    #[inline(always)]
    fn typed<T>(&mut self) -> T {
        let offset = self.pc.offset(self.advance());
        // SAFETY: its row gives this operand the type `T`, and the program is verified.
        unsafe { self.frame.read(offset) }
    }

    #[inline(always)]
    fn I(&mut self) -> i64 {
        self.typed()
    }

    #[inline(always)]
    fn N(&mut self) -> f64 {
        self.typed()
    }

    #[inline(always)]
    fn S(&mut self) -> Str {
        self.typed()
    }

    #[inline(always)]
    fn P(&mut self) -> Pmc {
        self.typed()
    }

    #[inline(always)]
    fn V(&mut self) -> Value {
        let kind = self.pc.kind(self.next);
        // SAFETY: the linker noted the operand's kind.
        unsafe { Value::from_bits(kind, self.typed()) }
    }

    #[inline(always)]
    fn K(&mut self) -> Value {
        self.V()
    }

    #[inline(always)]
    fn L(&mut self) -> Pc {
        // SAFETY: its row makes this operand a label.
        unsafe { self.pc.target(self.advance()) }
    }

    #[inline(always)]
    fn A(&mut self) -> i64 {
        let target = self.L();
        self.frame.code.address_of(target)
    }

    #[inline(always)]
    fn Args(&mut self) -> &'a ArgumentList {
        &self.pc.lists().arguments
    }

    #[inline(always)]
    fn Params(&mut self) -> &'a ParameterList {
        &self.pc.lists().results
    }

    /// Stores the first operand, which its row gives the type `T`.
    #[inline(always)]
    fn store<T>(&self, value: impl Output<T>) -> Res<Pc> {
        // SAFETY: as in `typed`.
        unsafe { self.frame.write(self.pc.operands[0], value.output()?) };
        Ok(self.pc.next())
    }
}

/// What an op's function may return for an `out` operand of type `T`.
trait Output<T> {
    fn output(self) -> Res<T>;
}

macro_rules! outputs {
    ($($from:ty => $to:ty),*) => {$(
        impl Output<$to> for $from {
            #[inline(always)]
            fn output(self) -> Res<$to> {
                Ok(self.into())
            }
        }

        impl Output<$to> for Res<$from> {
            #[inline(always)]
            fn output(self) -> Res<$to> {
                self.map(Into::into)
            }
        }
    )*};
}

outputs!(u64 => u64, i64 => i64, bool => i64, f64 => f64, Str => Str, Pmc => Pmc);

#[rustfmt::skip]
macro_rules! rust_type {
    (I) => { i64 }; (N) => { f64 }; (S) => { Str }; (P) => { Pmc };
}

/// The body of an [`OpFn`], by the row's effect and operands.
macro_rules! perform {
    ($vm:ident $read:ident $function:path, $effect:ident; out V $(, in $type:ident)*) => {{
        let target = $read.pc.register($read.advance());
        let value: Value = $function($vm $(, $read.$type())*, target.kind).into_res()?;
        $read.store::<u64>(value.convert($vm, target.kind).map(Value::to_bits))
    }};
    ($vm:ident $read:ident $function:path, $effect:ident; out $out:ident $(, in $type:ident)*) => {{
        $read.advance();
        let value = $function($vm $(, $read.$type())*);
        $read.store::<rust_type!($out)>(value)
    }};
    ($vm:ident $read:ident $function:path, $effect:ident; inout $out:ident $(, in $type:ident)*) => {{
        let value = $function($vm, $read.$out() $(, $read.$type())*);
        $read.store::<rust_type!($out)>(value)
    }};
    ($vm:ident $read:ident $function:path, $effect:ident; $(in $type:ident),*) => {
        perform!(@inputs $vm $read $function, $effect [] $($type)*)
    };
    (@inputs $vm:ident $read:ident $function:path, $effect:ident [$($input:ident)*] L) => {{
        let taken: bool = $function($vm $(, $read.$input())*).into_res()?;
        Ok(if taken { $read.L() } else { std::hint::cold_path(); $read.pc.next() })
    }};
    (@inputs $vm:ident $read:ident $function:path, $effect:ident [$($input:ident)*] $next:ident $($rest:ident)*) => {
        perform!(@inputs $vm $read $function, $effect [$($input)* $next] $($rest)*)
    };
    (@inputs $vm:ident $read:ident $function:path, control [$($input:ident)*]) => {
        $function($vm $(, $read.$input())*)
    };
    (@inputs $vm:ident $read:ident $function:path, leaves [$($input:ident)*]) => {
        $function($vm $(, $read.$input())*)
    };
    (@inputs $vm:ident $read:ident $function:path, $effect:ident [$($input:ident)*]) => {
        IntoRes::<()>::into_res($function($vm $(, $read.$input())*)).map(|()| $read.pc.next())
    };
}

macro_rules! rows {
    ($($(#[doc = $doc:literal])* $name:ident($($direction:tt $type:ident),*)
        = $($function:ident)::+, $effect:ident $(via $entry:ident)?
        $(, facts $($fact:ident)+)? $(, primitive $primitive:ident)? $(, forms $forms:ty)?;)*) => {
        &[$({
            #[inline(always)]
            #[allow(unused_mut, unused_variables)]
            unsafe fn run(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
                let mut read = Operands { frame, pc: &pc, next: 0 };
                perform!(vm read ops::$($function)::+, $effect; $($direction $type),*)
            }
            run
        }),*]
    };
}

macro_rules! families {
    ($($family:ident)*) => {
        const FAMILIES: &[&[OpFn]] = &[$(pir::$family!(rows)),*];
    };
}
pir::op_families!(families);

/// That of the op with this number. Used in a constant, it can be inlined.
pub const fn op_fn(number: u16) -> OpFn {
    let (family, row) = Op::from_number(number).position();
    FAMILIES[family][row]
}

static BY_NUMBER: [OpFn; Op::COUNT] = {
    let (mut all, mut number) = ([op_fn(0); Op::COUNT], 0);
    while number < Op::COUNT {
        all[number] = op_fn(number as u16);
        number += 1;
    }
    all
};

/// Runs an instruction of the frame's code with its op's function.
#[inline(always)]
pub(super) fn perform(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    // SAFETY: the linker took the number from the instruction's own row.
    unsafe { BY_NUMBER.get_unchecked(usize::from(pc.op))(vm, frame, pc) }
}
