//! The C calling convention, in both directions.
//!
//! On the supported systems, ints and pointers fill one row of registers, floats another, and what
//! is left over takes a word of stack each, in order. A function ignores the registers and words
//! that it has no parameter for. So one prototype that fills them all can call any function whose
//! parameters are scalars, and the Rust compiler does the rest. No code is generated at run time.

use crate::Vm;
use pmc::prelude::*;
use seq_macro::seq;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub const IS_SUPPORTED: bool = cfg!(any(
    all(target_arch = "x86_64", unix),
    all(target_arch = "aarch64", target_os = "linux", target_endian = "little")
));

pub const MAX_ARGUMENTS: usize = 32;
const INT_REGISTERS: usize = if cfg!(target_arch = "aarch64") { 8 } else { 6 };
const FLOAT_REGISTERS: usize = 8;

/// The floats' registers, then the ints' registers, then the stack.
pub type Words = [u64; FLOAT_REGISTERS + MAX_ARGUMENTS];
pub const BLANK: Words = [0; _];
pub const FIRST_INT: usize = FLOAT_REGISTERS;
/// A callback receives the floats' registers and six of the ints'.
pub const CALLBACK_WORDS: usize = FLOAT_REGISTERS + 6;

/// Gives each parameter in turn its position in [`Words`].
#[derive(Default)]
pub struct Places {
    floats: usize,
    ints: usize,
    stack: usize,
}

impl Places {
    pub fn take(&mut self, is_float: bool) -> usize {
        let (first, taken) = match is_float {
            true if self.floats < FLOAT_REGISTERS => (0, &mut self.floats),
            false if self.ints < INT_REGISTERS => (FIRST_INT, &mut self.ints),
            _ => (FIRST_INT + INT_REGISTERS, &mut self.stack),
        };
        *taken += 1;
        first + *taken - 1
    }

    pub fn uses_stack(&self) -> bool {
        self.stack > 0
    }
}

/// The prototype is variadic so that a variadic function is told how many floats to expect.
///
/// # Safety
/// `address` is a C function that takes these words, and whose result is in the register of an `R`.
#[inline(always)]
unsafe fn call_as<R>(address: usize, words: &[u64], uses_stack: bool) -> R {
    let (float, int) = (|at: usize| f64::from_bits(words[at]), |at: usize| words[FIRST_INT + at]);
    // SAFETY: as for the caller.
    unsafe {
        let function: unsafe extern "C" fn(f64, ...) -> R = std::mem::transmute(address);
        macro_rules! call {
            ($($ints:tt)*) => {
                function(
                    float(0), float(1), float(2), float(3), float(4), float(5), float(6), float(7),
                    $($ints)*
                )
            };
        }
        if uses_stack {
            seq!(N in 0..32 { call!(#(int(N),)*) })
        } else {
            seq!(N in 0..8 { call!(#(int(N),)*) })
        }
    }
}

/// The first of [`Words`], which are all that a call with no arguments on the stack reads.
pub const REGISTER_WORDS: usize = FLOAT_REGISTERS + 8;

/// Calls C where no callback can come. The fast path has checked that the host allows it.
#[inline]
pub(super) fn call_directly(
    address: usize,
    words: &[u64; REGISTER_WORDS],
    gives_float: bool,
) -> u64 {
    // SAFETY: as in `call`.
    unsafe {
        if gives_float {
            call_as::<f64>(address, words, false).to_bits()
        } else {
            call_as(address, words, false)
        }
    }
}

/// How many ints [`relay`] passes on.
pub const RELAYED_INTS: usize = 5;

/// The address of a function that takes those ints, a C function and any floats, and calls that.
/// Compiled code cannot itself tell a variadic function to expect floats.
pub fn relay(gives_float: bool) -> usize {
    macro_rules! relay {
        ($($int:ident)*; $($float:ident)*) => {
            unsafe extern "C" fn jump<R>($($int: u64,)* address: usize, $($float: f64),*) -> R {
                // SAFETY: as in `call`.
                unsafe {
                    let function: unsafe extern "C" fn(f64, ...) -> R = std::mem::transmute(address);
                    function($($float,)* $($int),*)
                }
            }
        };
    }
    relay!(i0 i1 i2 i3 i4; f0 f1 f2 f3 f4 f5 f6 f7);
    if gives_float { jump::<f64> as *const () } else { jump::<u64> as *const () }
        .expose_provenance()
}

/// A call into C that has not returned.
struct Call<'a> {
    vm: &'a Vm,
    /// How a callback failed. It waits here, since nothing may unwind through C.
    thrown: Cell<Option<Throw>>,
    panic: Cell<Option<Box<dyn Any + Send>>>,
    has_failed: Cell<bool>,
}

thread_local! {
    /// The call whose C code is running on this thread, or null.
    static RUNNING: Cell<*const Call<'static>> = const { Cell::new(std::ptr::null()) };
}

/// Calls C, and gives the bits of its result, or what a callback threw meanwhile.
#[inline]
pub fn call(
    vm: &Vm,
    address: usize,
    words: &Words,
    signature: &super::signature::Signature,
) -> Res<u64> {
    vm.require(crate::vm::Capability::NativeCalls)?;
    let call = Call { vm, thrown: None.into(), panic: None.into(), has_failed: false.into() };
    let outer = RUNNING.replace((&raw const call).cast());
    // SAFETY: the host has chosen to take the program's word for the function's signature.
    let result = unsafe {
        if signature.result.is_float() {
            call_as::<f64>(address, words, signature.uses_stack).to_bits()
        } else {
            call_as::<u64>(address, words, signature.uses_stack)
        }
    };
    RUNNING.set(outer);
    if let Some(panic) = call.panic.take() {
        resume_unwind(panic);
    }
    call.thrown.get().map_or(Ok(result), Err)
}

/// Serves a callback with the machine that is waiting for C on this thread. `None` if there is no
/// such machine or `serve` declines. Once one callback has failed, the rest give zero unserved.
pub fn with_caller(serve: impl FnOnce(&Vm) -> Res<Option<u64>>) -> Option<u64> {
    let running = RUNNING.replace(std::ptr::null());
    // SAFETY: `call` is further up this thread's stack, and takes the pointer back before it ends.
    let call = unsafe { running.as_ref() }?;
    let mut result = Some(0);
    if !call.has_failed.replace(true) {
        match catch_unwind(AssertUnwindSafe(|| call.vm.catch(|| serve(call.vm)))) {
            Ok(Ok(Ok(served))) => {
                call.has_failed.set(false);
                result = served;
            }
            Ok(Ok(Err(exception))) => call.thrown.set(Some(Throw::new(exception))),
            Ok(Err(thrown)) => call.thrown.set(Some(thrown)),
            Err(panic) => call.panic.set(Some(panic)),
        }
    }
    RUNNING.set(running);
    result
}

/// The entry points that give an int, a pointer or nothing come first, and then those for a float.
pub const INT_ENTRY_POINTS: usize = 224;
pub const ENTRY_POINTS: usize = 256;

macro_rules! entry_points {
    ($($int:ident)*; $($float:ident)*) => {
        extern "C" fn giving_int<const NUMBER: usize>($($int: u64,)* $($float: f64),*) -> u64 {
            enter($($int,)* $($float,)* NUMBER)
        }

        extern "C" fn giving_float<const NUMBER: usize>($($int: u64,)* $($float: f64),*) -> f64 {
            f64::from_bits(enter($($int,)* $($float,)* NUMBER))
        }

        /// The number comes last, so that an entry point leaves every register where it is.
        #[inline(never)]
        extern "C" fn enter($($int: u64,)* $($float: f64,)* number: usize) -> u64 {
            super::callback::receive(number, &[$($float.to_bits(),)* $($int),*])
        }
    };
}

entry_points!(i0 i1 i2 i3 i4 i5; f0 f1 f2 f3 f4 f5 f6 f7);

/// The address at which C calls the callback with this number.
pub fn entry_point(number: usize) -> usize {
    let ints = seq!(N in 0..224 { [#(giving_int::<N> as *const (),)*] });
    let floats = seq!(N in 224..256 { [#(giving_float::<N> as *const (),)*] });
    ints.get(number).unwrap_or_else(|| &floats[number - INT_ENTRY_POINTS]).expose_provenance()
}
