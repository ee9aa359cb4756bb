//! Lexicals and closures.

use crate::Vm;
use crate::code::Register;
use crate::types::{DynLexPad, LexPad, Sub};
use crate::vm::Frame;
use pmc::prelude::*;
use pmc::types::MultiSub;

fn read(vm: &Vm, found: Option<(Frame, Register)>) -> Res<Pmc> {
    found.map_or(Ok(Pmc::NULL), |(frame, register)| frame.get(register).to_pmc(vm))
}

fn wrong_kind(vm: &Vm, name: Str) -> Throw {
    vm.error(
        ErrorKind::LexNotFound,
        format!("Lexical '{name}' is of wrong register type in lexical lookup"),
    )
}

pub fn find_lex(vm: &Vm, name: Str, want: Kind) -> Res<Value> {
    if let Some(pad) = DynLexPad::holding(vm, vm.frame().scopes(), name) {
        return pad.get_keyed(vm, name.into(), want);
    }
    match vm.frame().find_lexical(vm, name) {
        Some((frame, register)) if register.kind == want => Ok(frame.get(register)),
        Some(_) => Err(wrong_kind(vm, name)),
        None => LexPad::replaced_with(vm, name)?
            .map_or(Ok(want.zero()), |pad| pad.get_keyed(vm, name.into(), want)),
    }
}

pub fn store_lex(vm: &Vm, name: Str, value: Value) -> Res<()> {
    if let Some(pad) = DynLexPad::holding(vm, vm.frame().scopes(), name) {
        return pad.set_keyed(vm, name.into(), value);
    }
    match vm.frame().find_lexical(vm, name) {
        Some((frame, register)) if register.kind == value.kind() => {
            frame.store_lexical(vm, register, value)
        }
        Some(_) => Err(wrong_kind(vm, name)),
        None => match LexPad::replaced_with(vm, name)? {
            Some(pad) => pad.set_keyed(vm, name.into(), value),
            None => {
                let missing =
                    || vm.error(ErrorKind::LexNotFound, format!("Lexical '{name}' not found"));
                DynLexPad::for_new_names(vm)?.ok_or_else(missing)?.set_keyed(vm, name.into(), value)
            }
        },
    }
}

fn in_callers(vm: &Vm, name: Str) -> Option<(Frame, Register)> {
    Frame::first_declaring(vm, vm.frame().caller()?.chain(), name)
}

pub fn find_dynamic_lex(vm: &Vm, name: Str) -> Res<Pmc> {
    if let Some(pad) = DynLexPad::holding(vm, vm.frame().chain().skip(1), name) {
        return pad.get_keyed(vm, name.into(), Kind::Pmc)?.to_pmc(vm);
    }
    read(vm, in_callers(vm, name))
}

pub fn store_dynamic_lex(vm: &Vm, name: Str, value: Pmc) -> Res<()> {
    if let Some(pad) = DynLexPad::holding(vm, vm.frame().chain().skip(1), name) {
        return pad.set_keyed(vm, name.into(), value.into());
    }
    let missing =
        || vm.error(ErrorKind::LexNotFound, format!("Lexical '{name}' not found in dynamic scope"));
    let (frame, register) = in_callers(vm, name).ok_or_else(missing)?;
    frame.store_lexical(vm, register, value.into())
}

pub fn find_caller_lex(vm: &Vm, name: Str) -> Res<Pmc> {
    let scopes = vm.frame().chain().skip(1).flat_map(Frame::scopes);
    if let Some(pad) = DynLexPad::holding(vm, scopes, name) {
        return pad.get_keyed(vm, name.into(), Kind::Pmc)?.to_pmc(vm);
    }
    read(vm, vm.frame().chain().skip(1).find_map(|frame| frame.find_lexical(vm, name)))
}

/// Of a MultiSub, it captures the candidates whose `:outer` is the running sub.
#[inline]
pub fn capture_lex(vm: &Vm, target: Pmc) -> Res<()> {
    let frame = vm.frame();
    let Some(multi) = target.cast::<MultiSub>() else {
        let not_sub =
            || vm.error(ErrorKind::InvalidOperation, "Attempting to do sub operation on non-Sub.");
        let sub = target.cast::<Sub>().ok_or_else(not_sub)?;
        if !sub.outer_sub.get().is_null() {
            sub.outer_frame.set(frame.capture());
        }
        return Ok(());
    };
    for sub in multi.items.iter().filter_map(Pmc::cast::<Sub>) {
        if sub.outer_sub.get().cast::<Sub>().and_then(|outer| outer.code()) == Some(frame.code) {
            sub.outer_frame.set(frame.capture());
        }
    }
    Ok(())
}

#[inline]
pub fn newclosure(vm: &Vm, sub: Pmc) -> Res<Pmc> {
    if let Some(closure) = Sub::close_over(vm, sub, vm.frame()) {
        return Ok(closure);
    }
    let closure = sub.clone_object(vm)?;
    capture_lex(vm, closure).map(|()| closure)
}
