//! Case, character classes, Unicode and encodings.

use crate::Vm;
use pmc::Encoding;
use pmc::prelude::*;
use pmc::string::Case;

pub fn upcase(vm: &Vm, text: Str) -> Res<Str> {
    text.to_case(vm, Case::Upper)
}

pub fn downcase(vm: &Vm, text: Str) -> Res<Str> {
    text.to_case(vm, Case::Lower)
}

pub fn titlecase(vm: &Vm, text: Str) -> Res<Str> {
    text.to_case(vm, Case::Title)
}

pub fn foldcase(vm: &Vm, text: Str) -> Res<Str> {
    text.to_case(vm, Case::Fold)
}

#[inline]
pub fn is_cclass(vm: &Vm, classes: i64, text: Str, offset: i64) -> Res<bool> {
    text.require_text(vm)?;
    Ok(text.chars().is_in_class(offset as usize, classes))
}

pub fn find_cclass(vm: &Vm, classes: i64, text: Str, offset: i64, count: i64) -> Res<i64> {
    find_class(vm, classes, text, offset, count, true)
}

pub fn find_not_cclass(vm: &Vm, classes: i64, text: Str, offset: i64, count: i64) -> Res<i64> {
    find_class(vm, classes, text, offset, count, false)
}

/// A negative offset or count reaches the end of the string.
#[inline(always)]
fn find_class(vm: &Vm, classes: i64, text: Str, offset: i64, count: i64, wanted: bool) -> Res<i64> {
    if text.is_null() {
        return Ok(-1);
    }
    text.require_text(vm)?;
    let start = text.len().min(offset as usize);
    let stretch = text.chars().slice(start..start.saturating_add(count as usize));
    Ok((start + stretch.find_class(classes, wanted)) as i64)
}

pub fn escape(vm: &Vm, text: Str) -> Res<Str> {
    text.escape(vm)
}

pub fn compose(vm: &Vm, text: Str) -> Res<Str> {
    text.compose(vm)
}

pub fn find_codepoint(_: &Vm, name: Str) -> i64 {
    let name = name.to_string();
    // Unicode 1.0 wrote some controls with their abbreviation, as in `LINE FEED (LF)`.
    let plain = name.split_once(" (").map_or(&*name, |(plain, _)| plain);
    // No name starts with a hyphen, and on one the library overflows.
    let character = if plain.starts_with('-') { None } else { unicode_names2::character(plain) };
    character.map_or(-1, |character| u32::from(character).into())
}

pub fn encoding(_: &Vm, text: Str) -> i64 {
    if text.is_null() { -1 } else { text.encoding() as i64 }
}

pub fn encodingname(vm: &Vm, number: i64) -> Str {
    Encoding::numbered(number).map_or(Str::NULL, |encoding| vm.intern(encoding.name()))
}

pub fn find_encoding(vm: &Vm, name: Str) -> Res<i64> {
    let missing = || vm.error(ErrorKind::InvalidEncoding, format!("encoding '{name}' not found"));
    Ok(Encoding::named(&name.to_string()).ok_or_else(missing)? as i64)
}

pub fn trans_encoding(vm: &Vm, text: Str, number: i64) -> Res<Str> {
    let missing = || vm.error(ErrorKind::InvalidEncoding, format!("encoding #{number} not found"));
    text.transcode(vm, Encoding::numbered(number).ok_or_else(missing)?)
}
