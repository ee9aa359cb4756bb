//! One handler for each row of the op table.

use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::calls::{ArgumentList, ParameterList};
use crate::{Vm, ops};
use pmc::IntoRes;
use pmc::prelude::*;

/// Runs the instruction in the running frame, and returns the next one.
///
/// # Safety
/// The instruction belongs to the frame's code, and was linked from the handler's row.
pub type Handler = unsafe fn(&Vm, Frame, Pc) -> Res<Pc>;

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
        // SAFETY: the handler's row gives this operand the type `T`, and the program is verified.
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
        // SAFETY: the handler's row makes this operand a label.
        unsafe { self.pc.target(self.advance()) }
    }

    #[inline(always)]
    fn A(&mut self) -> i64 {
        let target = self.L();
        self.frame.code.address_of(target)
    }

    #[inline(always)]
    fn Args(&mut self) -> &'a ArgumentList {
        &self.pc.call_site().arguments
    }

    #[inline(always)]
    fn Params(&mut self) -> &'a ParameterList {
        &self.pc.call_site().results
    }

    /// Stores the first operand, which the handler's row gives the type `T`.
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

/// The body of a handler, by the row's effect and operands.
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

/// A row's name, its operand types with a space before each, and its handler.
type Row = (&'static str, &'static str, Handler);

macro_rules! rows {
    ($($(#[doc = $doc:literal])* $name:ident($($direction:tt $type:ident),*)
        = $($function:ident)::+, $effect:ident $(via $entry:ident)?
        $(, facts $($fact:ident)+)? $(, primitive $primitive:ident)? $(, forms $forms:ty)?;)*) => {
        &[$((stringify!($name), concat!($(" ", stringify!($type)),*), {
            #[inline(always)]
            #[allow(unused_mut, unused_variables)]
            unsafe fn handler(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
                let mut read = Operands { frame, pc: &pc, next: 0 };
                perform!(vm read ops::$($function)::+, $effect; $($direction $type),*)
            }
            handler
        })),*]
    };
}

macro_rules! families {
    ($($family:ident)*) => {
        const FAMILIES: &[&[Row]] = &[$(pir::$family!(rows)),*];
    };
}
pir::op_families!(families);

/// Where each family starts in [`HANDLERS`], and at the end its length.
const FAMILY_STARTS: [usize; FAMILIES.len() + 1] = {
    let mut starts = [0; FAMILIES.len() + 1];
    let mut family = 0;
    while family < FAMILIES.len() {
        starts[family + 1] = starts[family] + FAMILIES[family].len();
        family += 1;
    }
    starts
};

pub const COUNT: usize = FAMILY_STARTS[FAMILIES.len()];

#[allow(clippy::large_const_arrays, reason = "it is only read at compile time")]
const ROWS: [Row; COUNT] = {
    let mut rows = [FAMILIES[0][0]; COUNT];
    let (mut family, mut index) = (0, 0);
    while index < COUNT {
        if index == FAMILY_STARTS[family + 1] {
            family += 1;
        } else {
            rows[index] = FAMILIES[family][index - FAMILY_STARTS[family]];
            index += 1;
        }
    }
    rows
};

static HANDLERS: [Handler; COUNT] = {
    let mut handlers = [ROWS[0].2; COUNT];
    let mut index = 0;
    while index < COUNT {
        handlers[index] = ROWS[index].2;
        index += 1;
    }
    handlers
};

#[inline(always)]
pub fn handler(pc: Pc) -> Handler {
    // SAFETY: the linker took the index from the op's row.
    unsafe { *HANDLERS.get_unchecked(usize::from(pc.handler)) }
}

/// Runs an instruction of the frame's code with its own handler.
#[inline(always)]
pub(super) fn perform(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    // SAFETY: it is the instruction's own handler.
    unsafe { handler(pc)(vm, frame, pc) }
}

/// [`perform`], inlined, for an instruction that is of this row or of one that does the same.
#[inline(always)]
pub(super) fn perform_row<const ROW: u16>(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    // SAFETY: `specialize` gives a row's quick form only to such instructions.
    unsafe { (const { ROWS[ROW as usize].2 })(vm, frame, pc) }
}

pub fn handler_index(op: pir::Op) -> u16 {
    let (family, row) = op.position();
    (FAMILY_STARTS[family] + row) as u16
}

/// The index of the row that reads like `add I I I`. It fails to compile if there is none.
pub const fn row_index(signature: &str) -> u16 {
    const fn same(left: &[u8], right: &[u8]) -> bool {
        let mut at = 0;
        while at < left.len() && at < right.len() && left[at] == right[at] {
            at += 1;
        }
        at == left.len() && at == right.len()
    }
    let rows = &ROWS;
    let mut index = 0;
    loop {
        let (name, types, _) = rows[index];
        if let Some((start, rest)) = signature.as_bytes().split_at_checked(name.len())
            && same(start, name.as_bytes())
            && same(rest, types.as_bytes())
        {
            return index as u16;
        }
        index += 1;
    }
}

/// The handler of a row, known at compile time so that it can be inlined.
#[cfg(feature = "jit")]
pub const fn handler_of(signature: &str) -> Handler {
    ROWS[row_index(signature) as usize].2
}

/// An op's name, and the types of its operands with a space before each.
pub fn signature(handler: u16) -> (&'static str, &'static str) {
    static SIGNATURES: [(&str, &str); COUNT] = {
        let mut signatures = [("", ""); COUNT];
        let mut index = 0;
        while index < COUNT {
            signatures[index] = (ROWS[index].0, ROWS[index].1);
            index += 1;
        }
        signatures
    };
    SIGNATURES[usize::from(handler)]
}
