//! Reading and writing handles. Most call the method of the same name, which a subclass may replace.

use crate::Vm;
use crate::os::descriptor::Standard;
use crate::types::{self, FileHandle, as_core};
use crate::vm::Capability;
use pmc::prelude::*;

#[inline(always)]
pub fn print(vm: &Vm, value: Value) -> Res<()> {
    vm.io.print(vm, Standard::Output, value.to_str(vm)?)
}

#[inline(always)]
pub fn say(vm: &Vm, value: Value) -> Res<()> {
    if value.is_null() {
        return Err(vm.error(ErrorKind::UnexpectedNull, "Null PMC in say"));
    }
    vm.io.say(vm, value.to_str(vm)?)
}

pub fn printerr(vm: &Vm, value: Value) -> Res<()> {
    vm.io.print(vm, Standard::Error, value.to_str(vm)?)
}

#[inline(always)]
pub fn print_to(vm: &Vm, handle: Pmc, value: Value) -> Res<()> {
    types::print_to(vm, handle, value.to_str(vm)?)
}

pub fn getstdin(vm: &Vm) -> Pmc {
    vm.io.handle(vm, Standard::Input)
}

pub fn getstdout(vm: &Vm) -> Pmc {
    vm.io.handle(vm, Standard::Output)
}

pub fn getstderr(vm: &Vm) -> Pmc {
    vm.io.handle(vm, Standard::Error)
}

pub fn setstdin(vm: &Vm, handle: Pmc) {
    vm.io.set_handle(Standard::Input, handle);
}

pub fn setstdout(vm: &Vm, handle: Pmc) {
    vm.io.set_handle(Standard::Output, handle);
}

pub fn setstderr(vm: &Vm, handle: Pmc) {
    vm.io.set_handle(Standard::Error, handle);
}

pub fn open_to_read(vm: &Vm, path: Str) -> Res<Pmc> {
    open(vm, path, vm.intern("r"))
}

pub fn open(vm: &Vm, path: Str, mode: Str) -> Res<Pmc> {
    if path.is_null() || mode.is_null() {
        return Err(vm.error(ErrorKind::UnexpectedNull, "Invalid open"));
    }
    FileHandle::open(vm.create(), vm, Some(path), Some(mode)).map(Ref::pmc)
}

pub fn fdopen(vm: &Vm, descriptor: i64, mode: Str) -> Res<Pmc> {
    vm.require(Capability::Files)?;
    Ok(FileHandle::on_descriptor(vm, descriptor, mode).map_or(Pmc::NULL, Ref::pmc))
}

/// The first result of a method.
fn ask<T: FromValue + Default>(vm: &Vm, handle: Pmc, method: &str, arguments: &[Value]) -> Res<T> {
    let results = vm.call_method(handle, method, arguments)?;
    results.first().map_or(Ok(T::default()), |&result| T::from_value(vm, result))
}

pub fn close(vm: &Vm, handle: Pmc) -> Res<()> {
    vm.call_method(handle, "close", &[]).map(drop)
}

pub fn read(vm: &Vm, count: i64) -> Res<Str> {
    read_from(vm, getstdin(vm), count)
}

pub fn read_from(vm: &Vm, handle: Pmc, count: i64) -> Res<Str> {
    match as_core::<FileHandle>(handle).filter(|file| !FileHandle::is_closed(*file, vm)) {
        Some(file) => FileHandle::read(file, vm, count),
        None => ask(vm, handle, "read", &[count.into()]),
    }
}

pub fn readline(vm: &Vm, handle: Pmc) -> Res<Str> {
    match as_core(handle) {
        Some(file) => FileHandle::readline(file, vm, None),
        None => ask(vm, handle, "readline", &[]),
    }
}

pub fn peek(vm: &Vm) -> Res<Str> {
    peek_at(vm, getstdin(vm))
}

pub fn peek_at(vm: &Vm, handle: Pmc) -> Res<Str> {
    ask(vm, handle, "peek", &[])
}

pub fn seek(vm: &Vm, handle: Pmc, offset: i64, whence: i64) -> Res<()> {
    move_to(vm, handle, offset, whence, "seek failed (32bit)")
}

pub fn seek_by_halves(vm: &Vm, handle: Pmc, high: i64, low: i64, whence: i64) -> Res<()> {
    move_to(vm, handle, high << 32 | low & 0xffff_ffff, whence, "seek failed (64bit)")
}

fn move_to(vm: &Vm, handle: Pmc, offset: i64, whence: i64, failure: &str) -> Res<()> {
    match as_core::<FileHandle>(handle) {
        Some(file) => file
            .move_to(vm, whence, offset)
            .map_err(|error| vm.system_error(ErrorKind::PioError, failure.into(), &error)),
        None if handle.is_null() => Err(vm.error(ErrorKind::PioError, failure)),
        None => vm.call_method(handle, "seek", &[whence.into(), offset.into()]).map(drop),
    }
}

pub fn tell(vm: &Vm, handle: Pmc) -> Res<i64> {
    ask(vm, handle, "tell", &[])
}
