//! The [`Helper`](super::machine::Helper)s that fast paths call.
//!
//! They take words on trust, as the steps of a [`Machine`](super::Machine) do.

use crate::Vm;
use crate::code::sites::{Answers, ByClass, Offset};
use crate::types::Sub;
use crate::vm::Frame;
use pmc::heap::RawCell;
use pmc::prelude::*;
use pmc::string::Name;
use pmc::types::{NameSpace, OrderedHashIterator};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(always)]
fn pmc(word: usize) -> Pmc {
    // SAFETY: as the module says.
    unsafe { Pmc::from_raw(word as RawCell) }
}

#[inline(always)]
fn string(word: usize) -> Str {
    // SAFETY: as the module says.
    unsafe { Str::from_raw(word as RawCell) }
}

#[inline(always)]
fn name(word: usize) -> Name {
    string(word).into()
}

#[inline(always)]
fn dictionary<'a>(hash: usize) -> &'a Dictionary {
    // SAFETY: the object starts with one.
    unsafe { &*(hash as RawCell).add(1).cast() }
}

/// Makes room for one more element. Returns 1 if there is none to be had.
pub extern "C" fn grow_array(vm: &Vm, array: usize, holds_references: usize, _: usize) -> usize {
    let items = (array as RawCell).wrapping_add(1);
    // SAFETY: the object starts with a list of 8-byte elements, which are references or not.
    let grown = unsafe {
        match holds_references {
            0 => (*items.cast::<List<i64>>()).reserve(vm, 1),
            _ => (*items.cast::<List<Pmc>>()).reserve(vm, 1),
        }
    };
    grown.is_err().into()
}

/// Sets the length of an array, which is as for [`grow_array`]. Returns 1 if there is no room.
pub extern "C" fn resize_array(
    vm: &Vm,
    array: usize,
    holds_references: usize,
    len: usize,
) -> usize {
    let items = (array as RawCell).wrapping_add(1);
    // SAFETY: as there.
    let resized = unsafe {
        match holds_references {
            0 => (*items.cast::<List<i64>>()).resize(vm, len),
            _ => (*items.cast::<List<Pmc>>()).resize(vm, len),
        }
    };
    resized.is_err().into()
}

#[inline]
pub extern "C" fn is_namespace(_: &Vm, value: usize, _: usize, _: usize) -> usize {
    pmc(value).is::<NameSpace>().into()
}

pub extern "C" fn look_up_global(_: &Vm, namespace: usize, name: usize, _: usize) -> usize {
    let name = string(name);
    pmc(namespace).cast::<NameSpace>().map_or(Pmc::NULL, |found| found.lookup(name)).raw() as usize
}

/// What those below give for an int that is too long to be a [`Name`], or if there is no memory.
pub const NO_WAY: usize = 1;

/// The address of the entry for a string that is not null, or 0.
pub extern "C" fn find_by_name(_: &Vm, hash: usize, text: usize, _: usize) -> usize {
    // With the other names out of line, this saves no registers.
    #[inline(never)]
    extern "C" fn find_other(hash: usize, text: usize) -> usize {
        dictionary(hash).address(name(text))
    }
    match Name::of_short(string(text)) {
        Some(short) => dictionary(hash).address(short),
        None => find_other(hash, text),
    }
}

pub extern "C" fn find_by_int(_: &Vm, hash: usize, int: usize, _: usize) -> usize {
    Name::of_int(int as i64).map_or(NO_WAY, |name| dictionary(hash).address(name))
}

/// The address of the entry, which is added if it is missing.
pub extern "C" fn claim_by_name(vm: &Vm, hash: usize, text: usize, _: usize) -> usize {
    dictionary(hash).claim(vm, name(text)).unwrap_or(NO_WAY)
}

pub extern "C" fn claim_by_int(vm: &Vm, hash: usize, int: usize, _: usize) -> usize {
    Name::of_int(int as i64).and_then(|name| dictionary(hash).claim(vm, name)).unwrap_or(NO_WAY)
}

/// The code of a string that is not null. Compiled code has it ready for a constant key.
pub fn code_of(text: usize) -> usize {
    name(text).code() as usize
}

pub extern "C" fn find_by_code(_: &Vm, hash: usize, text: usize, code: usize) -> usize {
    dictionary(hash).address(Name::with_code(string(text), code as u64))
}

pub extern "C" fn claim_by_code(vm: &Vm, hash: usize, text: usize, code: usize) -> usize {
    dictionary(hash).claim(vm, Name::with_code(string(text), code as u64)).unwrap_or(NO_WAY)
}

pub extern "C" fn remove_by_name(_: &Vm, hash: usize, text: usize, _: usize) -> usize {
    dictionary(hash).remove(name(text));
    0
}

pub extern "C" fn remove_by_int(_: &Vm, hash: usize, int: usize, _: usize) -> usize {
    let Some(name) = Name::of_int(int as i64) else { return NO_WAY };
    dictionary(hash).remove(name);
    0
}

/// Of the iterator of a Hash or an OrderedHash.
pub extern "C" fn has_more_names(vm: &Vm, iterator: usize, _: usize, _: usize) -> usize {
    let has_more = match pmc(iterator).exactly(vm.core().hash_iterator) {
        Some(plain) => plain.has_more(),
        None => pmc(iterator).cast::<OrderedHashIterator>().is_some_and(|it| it.has_more()),
    };
    has_more.into()
}

/// Null, with the iterator unchanged, unless the next key is a string.
pub extern "C" fn next_name(vm: &Vm, iterator: usize, _: usize, _: usize) -> usize {
    let name = match pmc(iterator).exactly(vm.core().hash_iterator) {
        Some(plain) => plain.next_name(),
        None => pmc(iterator).cast::<OrderedHashIterator>().and_then(|it| it.next_name()),
    };
    name.unwrap_or_default().raw() as usize
}

/// Attempts `new`, and gives null if that fails. The last word is the language, times four, plus the
/// kind of the initializer, which for a float means that there is none.
pub extern "C" fn construct(vm: &Vm, class: usize, initializer: usize, packed: usize) -> usize {
    let kind = Some(Kind::ALL[packed % 4]).filter(|&kind| kind != Kind::Num);
    // SAFETY: as the module says.
    let initializer = kind.map(|kind| unsafe { Value::from_bits(kind, initializer as u64) });
    let make = || pmc(class).as_class()?.instantiate(vm, initializer).ok();
    // An embedder's `init` that panics does so again in the op's own function.
    let made = vm.attempt_in(packed / 4, || catch_unwind(AssertUnwindSafe(make)));
    made.ok().flatten().unwrap_or_default().raw() as usize
}

#[inline(always)]
fn frame(word: usize) -> Frame {
    // SAFETY: as the module says.
    unsafe { std::mem::transmute::<usize, Frame>(word) }
}

pub extern "C" fn capture_chain(_: &Vm, running: usize, _: usize, _: usize) -> usize {
    frame(running).capture_chain();
    running
}

/// What a handler of this type of exception keeps, or null.
pub extern "C" fn list_of_one_type(vm: &Vm, kind: usize, _: usize, _: usize) -> usize {
    crate::types::type_list(vm, &[Value::Int(kind as i64)]).unwrap_or_default().raw() as usize
}

/// A closure of a plain Sub that has an `:outer`.
pub extern "C" fn close_over(vm: &Vm, sub: usize, scope: usize, _: usize) -> usize {
    Sub::close_over(vm, pmc(sub), frame(scope)).unwrap_or_default().raw() as usize
}

/// For a site that has met too many classes to test for each. 0 if it has not met this one.
pub extern "C" fn offset_for_class(_: &Vm, offsets: &ByClass<Offset>, class_word: usize) -> usize {
    offsets.get(class_word).map_or(0, |offset| offset.0.into())
}

/// Likewise, but all ones if it has not, or in another epoch.
pub extern "C" fn answer_for_class(vm: &Vm, answers: &Answers, class_word: usize) -> u64 {
    answers.get(vm, class_word).map_or(u64::MAX, Value::to_bits)
}

pub extern "C" fn character(vm: &Vm, text: usize, index: usize, _: usize) -> usize {
    // SAFETY: as the module says.
    unsafe { Str::from_raw(text as RawCell) }.slice(vm, index..index + 1).raw() as usize
}
