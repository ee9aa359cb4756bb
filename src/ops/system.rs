//! Questions about files and the machine, and running commands.

use crate::Vm;
use crate::os::error::describe;
use crate::os::file::Status;
use crate::os::{child, descriptor, system};
use crate::vm::Capability;
use crate::vm::io::system_calls::{checked, on_path, to_os_string};
use pmc::prelude::*;
use std::fs::{self, Metadata};
use std::io;
use std::process::Child;

/// The wait status of a program that could not be started.
const NOT_STARTED: i64 = 255 << 8;

pub fn stat(vm: &Vm, path: Str, question: i64) -> Res<i64> {
    on_path(vm, "stat", path, |path| answer(vm, fs::metadata(path), question))
}

pub fn lstat(vm: &Vm, path: Str, question: i64) -> Res<i64> {
    on_path(vm, "stat", path, |path| answer(vm, fs::symlink_metadata(path), question))
}

pub fn stat_descriptor(vm: &Vm, descriptor: i64, question: i64) -> Res<i64> {
    vm.require(Capability::Files)?;
    vm.publish_output()?;
    let copy = descriptor::duplicate(descriptor.try_into().unwrap_or(-1));
    checked(vm, "stat", answer(vm, copy.and_then(|copy| copy.metadata()), question))
}

/// The questions are numbered in `stat.pasm`.
fn answer(vm: &Vm, file: io::Result<Metadata>, question: i64) -> io::Result<i64> {
    if question == 0 {
        if let Err(error) = &file {
            vm.note_failure(error);
        }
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

fn wait_status(vm: &Vm, started: io::Result<Child>) -> Res<i64> {
    match started {
        Ok(command) => Ok(child::wait_status(vm.wait_for(command)?).into()),
        Err(error) => {
            vm.note_failure(&error);
            Ok(NOT_STARTED)
        }
    }
}

pub fn spawn_shell(vm: &Vm, line: Str) -> Res<i64> {
    vm.require(Capability::Commands)?;
    vm.publish_output()?;
    wait_status(vm, child::shell(&vm.io.environment, &to_os_string(line)).spawn())
}

pub fn spawn(vm: &Vm, words: Pmc) -> Res<i64> {
    vm.require(Capability::Commands)?;
    let word =
        |index| words.get_keyed(vm, Value::Int(index), Kind::Str)?.to_str(vm).map(to_os_string);
    let mut words =
        (0..words.elements(vm)?).map(word).collect::<Res<Vec<std::ffi::OsString>>>()?.into_iter();
    let program = words
        .next()
        .ok_or_else(|| vm.error(ErrorKind::NoSpawn, "Empty argument array for execvp"))?;
    vm.publish_output()?;
    wait_status(vm, child::spawn(&vm.io.environment, &program, words.as_slice()))
}

pub fn last_error(vm: &Vm) -> i64 {
    vm.io.last_failure.get().into()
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
        30..=33 => vm.string_info(question)?,
        34 => vm.str(&system::processor_model().unwrap_or_default()),
        _ => vm.empty_str(),
    })
}
