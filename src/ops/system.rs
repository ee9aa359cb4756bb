//! Questions about files and the machine, and running commands.

use crate::Vm;
use crate::os::error::describe;
use crate::os::file::Status;
use crate::os::{child, descriptor, system};
use crate::vm::io::system_calls::{checked, command, on_path, shell_command, to_os_string};
use pmc::prelude::*;
use std::fs::{self, Metadata};
use std::io;
use std::process::Command;

/// The wait status of a program that could not be started.
const NOT_STARTED: i64 = 255 << 8;

pub fn stat(vm: &Vm, path: Str, question: i64) -> Res<i64> {
    on_path(vm, "stat", path, |path| answer(fs::metadata(path), question))
}

pub fn lstat(vm: &Vm, path: Str, question: i64) -> Res<i64> {
    on_path(vm, "stat", path, |path| answer(fs::symlink_metadata(path), question))
}

pub fn stat_descriptor(vm: &Vm, descriptor: i64, question: i64) -> Res<i64> {
    vm.io.synchronize();
    let copy = descriptor::duplicate(descriptor.try_into().unwrap_or(-1));
    checked(vm, "stat", answer(copy.and_then(|copy| copy.metadata()), question))
}

/// The questions are numbered in `stat.pasm`.
fn answer(file: io::Result<Metadata>, question: i64) -> io::Result<i64> {
    if question == 0 {
        return Ok(file.is_ok().into());
    }
    let file = file?;
    let status = Status::of(&file);
    Ok(match question {
        1 => status.size,
        2 => file.is_dir().into(),
        3 => file.is_file().into(),
        4 => status.is_device.into(),
        6 => status.accessed,
        7 => status.modified,
        8 => status.changed,
        10 => status.user,
        11 => status.group,
        12 => file.is_symlink().into(),
        -1 => status.device,
        -2 => status.inode,
        -3 => status.mode,
        -4 => status.links,
        -5 => status.device_type,
        -6 => status.block_size,
        -7 => status.blocks,
        _ => -1,
    })
}

fn wait_status(command: &mut Command) -> i64 {
    command.status().map_or(NOT_STARTED, |status| child::wait_status(status).into())
}

pub fn spawn_shell(vm: &Vm, line: Str) -> i64 {
    wait_status(&mut shell_command(vm, line))
}

pub fn spawn(vm: &Vm, words: Pmc) -> Res<i64> {
    let word =
        |index| words.get_keyed(vm, Value::Int(index), Kind::Str)?.to_str(vm).map(to_os_string);
    let mut words =
        (0..words.elements(vm)?).map(word).collect::<Res<Vec<std::ffi::OsString>>>()?.into_iter();
    let program = words
        .next()
        .ok_or_else(|| vm.error(ErrorKind::NoSpawn, "Empty argument array for execvp"))?;
    Ok(wait_status(command(vm, program).args(words)))
}

pub fn last_error(_: &Vm) -> i64 {
    io::Error::last_os_error().raw_os_error().unwrap_or(0).into()
}

pub fn last_error_message(vm: &Vm) -> Str {
    error_message(vm, last_error(vm))
}

pub fn error_message(vm: &Vm, number: i64) -> Str {
    vm.str(&describe(&io::Error::from_raw_os_error(number as i32)))
}

/// The questions are numbered in `sysinfo.pasm`, and `interpinfo` answers most of them too.
pub fn int_info(vm: &Vm, question: i64) -> Res<i64> {
    if matches!(question, 16..=20) { vm.integer_info(question) } else { Ok(-1) }
}

pub fn text_info(vm: &Vm, question: i64) -> Res<Str> {
    Ok(match question {
        30 | 33 => vm.string_info(question)?,
        31 | 32 => vm.str(&system::version().unwrap_or_default()[question as usize - 31]),
        34 => vm.str(&system::processor_model().unwrap_or_default()),
        _ => vm.empty_str(),
    })
}
