//! The functions of Parrot's C library that bindings find with `dlfunc`, to convert strings.

use super::memory::{Span, c_string, free_for_c, text_of};
use super::pointers::size_from;
use super::structs::UnManagedStruct;
use crate::Vm;
use crate::os::c_library::Allocation;
use pmc::prelude::*;
use pmc::{Context, IntoValues, NativeFn, Parameter, Unpacker};

pub fn find(name: Str) -> Option<NativeFn> {
    let all: [(&str, NativeFn); 3] = [
        ("Parrot_str_to_cstring", to_c_string),
        ("Parrot_str_free_cstring", free_c_string),
        ("Parrot_str_new", new_string),
    ];
    all.into_iter().find(|entry| name == entry.0).map(|entry| entry.1)
}

/// Takes the interpreter and a string. The copy lasts until the program or C frees it.
fn to_c_string(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, args) = (Vm::of(rt)?, &mut Unpacker::new(args));
    let (_, text) = (Value::take(rt, args)?, Str::take(rt, args)?);
    if text.is_null() {
        return Pmc::NULL.into_values();
    }
    let bytes = c_string(text);
    let memory = Allocation::zeroed(bytes.len()).ok_or_else(|| vm.heap_limit_reached())?;
    let copy = Span { size: Some(bytes.len()), ..Span::foreign(memory.addresses().start) };
    copy.write(vm, &bytes)?;
    std::mem::forget(memory);
    UnManagedStruct::around(vm, copy).into_values()
}

fn free_c_string(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, pointer) = (Vm::of(rt)?, Value::take(rt, &mut Unpacker::new(args))?);
    free_for_c(vm, Span::of(vm, pointer)?).into_values()
}

/// Takes the interpreter, a pointer, and a length that is zero for a C string.
fn new_string(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, args) = (Vm::of(rt)?, &mut Unpacker::new(args));
    let (_, pointer, length) =
        (Value::take(rt, args)?, Value::take(rt, args)?, i64::take(rt, args)?);
    let start = Span::of(vm, pointer)?;
    let bytes = match size_from(vm, length)? {
        _ if start.address == 0 => Vec::new(),
        0 => start.read_c_string(vm)?,
        length => start.read(vm, length)?,
    };
    text_of(vm, &bytes).into_values()
}
