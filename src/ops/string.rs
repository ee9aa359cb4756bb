//! Building, cutting and searching strings.

use crate::Vm;
use pmc::Chars;
use pmc::prelude::*;

pub fn empty(vm: &Vm) -> Str {
    vm.empty_str()
}

#[inline(always)]
pub fn concat(vm: &Vm, left: Str, right: Str) -> Res<Str> {
    left.concat(vm, right)
}

pub fn concat_pmc(vm: &Vm, left: Pmc, right: impl Into<Value>) -> Res<Pmc> {
    left.concatenate(vm, right.into())
}

#[inline]
pub fn append(vm: &Vm, target: Pmc, more: impl Into<Value>) -> Res<()> {
    target.i_concatenate(vm, more.into())
}

pub fn repeat(vm: &Vm, text: Str, count: i64) -> Res<Str> {
    text.repeat(vm, count)
}

pub fn repeat_pmc(vm: &Vm, text: Pmc, count: impl Into<Value>) -> Res<Pmc> {
    text.repeat(vm, count.into())
}

pub fn repeat_in_place(vm: &Vm, target: Pmc, count: impl Into<Value>) -> Res<()> {
    target.i_repeat(vm, count.into())
}

#[inline(always)]
pub fn length(_: &Vm, text: Str) -> i64 {
    text.len() as i64
}

pub fn bytelength(vm: &Vm, text: Str) -> i64 {
    text.byte_len(vm) as i64
}

#[inline(always)]
pub fn ord_first(vm: &Vm, text: Str) -> Res<i64> {
    text.ord(vm, 0)
}

#[inline(always)]
pub fn ord(vm: &Vm, text: Str, offset: i64) -> Res<i64> {
    text.ord(vm, offset)
}

pub fn chr(vm: &Vm, code: i64) -> Res<Str> {
    vm.chr(code)
}

pub fn substr_to_end(vm: &Vm, text: Str, offset: i64) -> Res<Str> {
    text.substr(vm, offset, text.len() as i64)
}

pub fn substr(vm: &Vm, text: Str, offset: i64, length: i64) -> Res<Str> {
    text.substr(vm, offset, length)
}

pub fn substr_pmc(vm: &Vm, text: Pmc, offset: i64, length: i64) -> Res<Str> {
    text.substr(vm, offset, length)
}

pub fn replace(vm: &Vm, text: Str, offset: i64, length: i64, new: Str) -> Res<Str> {
    text.replace(vm, offset, length, new)
}

pub fn chopn(vm: &Vm, text: Str, count: i64) -> Res<Str> {
    text.require_non_null(vm)?;
    let size = count.unsigned_abs() as usize;
    Ok(text.slice(vm, 0..if count < 0 { size } else { text.len().saturating_sub(size) }))
}

#[inline]
pub fn index_from_start(vm: &Vm, text: Str, needle: Str) -> Res<i64> {
    index(vm, text, needle, 0)
}

#[inline]
pub fn index(vm: &Vm, text: Str, needle: Str, start: i64) -> Res<i64> {
    text.require_non_null(vm)?;
    let found = text.chars().slice(start as usize..usize::MAX).find(needle.chars());
    Ok(found.map_or(-1, |at| start + at as i64))
}

pub fn rindex_from_end(vm: &Vm, text: Str, needle: Str) -> i64 {
    rindex(vm, text, needle, text.len() as i64)
}

pub fn rindex(_: &Vm, text: Str, needle: Str, last: i64) -> i64 {
    if last as usize > text.len() {
        return -1;
    }
    let found = text.chars().slice(0..last as usize + needle.len()).rfind(needle.chars());
    found.map_or(-1, |at| at as i64)
}

pub fn join(vm: &Vm, separator: Str, array: Pmc) -> Res<Str> {
    separator.join(vm, array)
}

pub fn split(vm: &Vm, separator: Str, text: Str) -> Res<Pmc> {
    text.split(vm, separator)
}

pub fn sprintf(vm: &Vm, format: Str, arguments: Pmc) -> Res<Str> {
    format.sprintf(vm, arguments)
}

pub fn sprintf_pmc(vm: &Vm, target: Pmc, format: Pmc, arguments: Pmc) -> Res<()> {
    target.set_string_native(vm, format.get_string(vm)?.sprintf(vm, arguments)?)
}

pub fn stringinfo(vm: &Vm, text: Str, question: i64) -> Res<i64> {
    Ok(match (question, text.chars()) {
        _ if text.is_null() => 0,
        (1, _) => text.raw() as i64,
        (2, Chars::Narrow(bytes)) => bytes.as_ptr() as i64,
        (2, Chars::Wide(codes)) => codes.as_ptr() as i64,
        (3 | 5, _) => text.byte_len(vm) as i64,
        (4, _) => 0,
        (6, _) => text.len() as i64,
        _ => {
            let message = format!("stringinfo: unknown info type: {question}");
            return Err(vm.error(ErrorKind::InvalidOperation, message));
        }
    })
}

pub fn pin(_: &Vm, _: Str) {}
