//! Questions about files and the machine, and running commands.

use crate::Vm;
use crate::io::process::{self, checked, describe, on_path, to_os_string};
use crate::sys;
use pmc::prelude::*;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::process::ExitStatusExt;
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
    let copy = sys::duplicate(descriptor.try_into().unwrap_or(-1));
    checked(vm, "stat", answer(copy.and_then(|copy| File::from(copy).metadata()), question))
}

/// The questions are numbered in `stat.pasm`.
fn answer(file: io::Result<Metadata>, question: i64) -> io::Result<i64> {
    if question == 0 {
        return Ok(file.is_ok().into());
    }
    let file = file?;
    Ok(match question {
        1 => file.size() as i64,
        2 => file.is_dir().into(),
        3 => file.is_file().into(),
        4 => (file.file_type().is_char_device() || file.file_type().is_block_device()).into(),
        6 => file.atime(),
        7 => file.mtime(),
        8 => file.ctime(),
        10 => file.uid().into(),
        11 => file.gid().into(),
        12 => file.is_symlink().into(),
        -1 => file.dev() as i64,
        -2 => file.ino() as i64,
        -3 => file.mode().into(),
        -4 => file.nlink() as i64,
        -5 => file.rdev() as i64,
        -6 => file.blksize() as i64,
        -7 => file.blocks() as i64,
        _ => -1,
    })
}

fn wait_status(command: &mut Command) -> i64 {
    command.status().map_or(NOT_STARTED, |status| status.into_raw().into())
}

pub fn spawn_shell(vm: &Vm, line: Str) -> i64 {
    wait_status(&mut process::shell_command(vm, line))
}

pub fn spawn(vm: &Vm, words: Pmc) -> Res<i64> {
    let word =
        |index| words.get_keyed(vm, Value::Int(index), Kind::Str)?.to_str(vm).map(to_os_string);
    let mut words = (0..words.elements(vm)?).map(word).collect::<Res<Vec<_>>>()?.into_iter();
    let program = words
        .next()
        .ok_or_else(|| vm.error(ErrorKind::NoSpawn, "Empty argument array for execvp"))?;
    Ok(wait_status(process::command(vm, program).args(words)))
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
        31 | 32 => vm.str(&sys::system_version().unwrap_or_default()[question as usize - 31]),
        34 => vm.str(&processor_model().unwrap_or_default()),
        _ => vm.empty_str(),
    })
}

fn processor_model() -> Option<String> {
    let listing = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = listing.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}
