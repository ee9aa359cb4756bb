//! `corella prefix`: sets up a folder that stands in for an installed Parrot.

mod parrot;

use super::parrot_tools::{NO_C_EXTENSIONS, TOOLS};
use super::{new_vm, print, with_vm};
use crate::os::console::parse_options;
use crate::os::error::describe;
use crate::os::{file, save};
use crate::vm::config;
use crate::vm::installation::Installation;
use clap::Parser;
use parrot::Parrot;
use pmc::prelude::*;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// They would give Parrot's config. Without them, `config.pbc` is the bundled library.
const CONFIG_FILES: [&str; 3] = ["library/config.pbc", "library/config.pir", "include/config.fpmc"];

/// The headers that C extensions and embedders start from.
const HEADERS: [&str; 5] = ["api.h", "dynext.h", "embed.h", "extend.h", "parrot.h"];

/// The error is a message for the user.
type Result<T> = std::result::Result<T, String>;

/// Set up a folder with Parrot's libraries and commands, all run by Corella
#[derive(Parser)]
#[command(name = "corella prefix", no_binary_name = true, version)]
pub(super) struct Options {
    /// Where Parrot 8.2 is installed, such as /usr/local [default: that of the parrot on PATH]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The folder to set up, or to bring up to date
    #[arg(value_name = "PREFIX")]
    prefix: PathBuf,
}

enum Entry {
    File(Vec<u8>),
    Executable(Vec<u8>),
    LinkToVm,
    Folder,
}

/// What to write, by its full path.
type Plan = BTreeMap<PathBuf, Entry>;

/// `args` are those after `prefix`. Returns the exit status.
pub fn main(args: impl Iterator<Item = OsString>) -> u8 {
    let options = parse_options(args);
    with_vm(new_vm(), |vm| {
        let report = set_up(&options).map_err(|message| vm.error(ErrorKind::PioError, message))?;
        print(vm, &report).map(|()| 0)
    })
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("Cannot read '{}': {}", path.display(), describe(&error))
}

/// Returns what to tell the user.
fn set_up(options: &Options) -> Result<Vec<u8>> {
    let parrot = match &options.from {
        Some(folder) => Parrot::at(folder).ok_or_else(|| {
            let folder = folder.display();
            format!("No Parrot is installed in '{folder}': it has no lib/parrot/VERSION/library")
        })?,
        None => Parrot::on_path().ok_or("No installed Parrot is on PATH: name one with --from")?,
    };
    let prefix = std::path::absolute(&options.prefix).map_err(unreadable(&options.prefix))?;
    let target = Installation::in_prefix(prefix.components().collect());
    let plan = plan(&parrot, &target)?;
    if !target.runtime().is_dir()
        && let Some(taken) = plan.keys().find(|path| path.symlink_metadata().is_ok())
    {
        return Err(format!(
            "Cannot set up a prefix there: it would replace '{}'",
            taken.display()
        ));
    }
    // It comes first, so that a second try goes on from where one that failed stopped.
    write(&target.runtime(), &Entry::Folder)?;
    plan.iter().try_for_each(|(path, entry)| write(path, entry))?;
    let heading = format!("Set up from the Parrot in {}. To use it:\n", parrot.prefix.display());
    Ok([heading.as_bytes(), b"export PATH=", &shell_word(&target.bin)?, b":\"$PATH\"\n"].concat())
}

/// Reads everything before anything is written.
fn plan(parrot: &Parrot, target: &Installation) -> Result<Plan> {
    let (runtime, vm) = (target.runtime(), target.bin.join(&target.vm_name));
    let mut plan = Plan::new();
    for (name, bytes) in parrot.files()? {
        if !CONFIG_FILES.iter().any(|config| name == Path::new(config)) {
            plan.insert(runtime.join(name), Entry::File(bytes));
        }
    }
    for folder in ["dynext", "include", "languages", "library"] {
        plan.insert(runtime.join(folder), Entry::Folder);
    }

    // These are scripts and not links, as a project that installs its own `winxed` writes into it.
    for (name, bytecode) in parrot.programs()? {
        if !TOOLS.iter().any(|(tool, _)| name == *tool) {
            let program = runtime.join("bin").join(&name).with_added_extension("pbc");
            let words = [shell_word(&vm)?, shell_word(&program)?].join(&b' ');
            let script = [b"#!/bin/sh\nexec ", &words[..], b" \"$@\"\n"].concat();
            plan.insert(target.bin.join(name), Entry::Executable(script));
            plan.insert(program, Entry::File(bytecode));
        }
    }
    plan.extend(TOOLS.map(|(name, _)| (target.bin.join(name), Entry::LinkToVm)));
    let own = config::executable();
    plan.insert(vm, Entry::Executable(fs::read(&own).map_err(unreadable(&own))?));

    let perl_config = runtime.join("tools/lib/Parrot/Config/Generated.pm");
    plan.insert(perl_config, Entry::File(perl_config_module(target)));
    for tool in ["pmc2c.pl", "ops2c.pl"] {
        let script = format!("#!/usr/bin/env perl\ndie \"{NO_C_EXTENSIONS}\\n\";\n");
        plan.insert(runtime.join("tools/build").join(tool), Entry::Executable(script.into()));
    }
    for header in HEADERS {
        let text = format!("#error \"{NO_C_EXTENSIONS}\"\n");
        plan.insert(target.headers().join("parrot").join(header), Entry::File(text.into()));
    }
    Ok(plan)
}

fn shell_word(path: &Path) -> Result<Vec<u8>> {
    let word = shlex::bytes::try_quote(path.as_os_str().as_encoded_bytes());
    word.map(Vec::from).map_err(|error| format!("Cannot use '{}': {error}", path.display()))
}

/// The config as Parrot's Perl modules read it, for `Configure.pl` and Perl tests.
fn perl_config_module(target: &Installation) -> Vec<u8> {
    let mut text = b"package Parrot::Config::Generated;\nour %PConfig = (\n".to_vec();
    for (key, value) in config::entries(target) {
        text.extend(format!("  '{key}' => '").bytes());
        for &byte in value.as_encoded_bytes() {
            if matches!(byte, b'\'' | b'\\') {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.extend(b"',\n");
    }
    text.extend(b");\nour %PConfig_Temp = ();\n1;\n");
    text
}

fn write(path: &Path, entry: &Entry) -> Result<()> {
    let failed = |error| format!("Cannot write '{}': {}", path.display(), describe(&error));
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
    match entry {
        // Makefiles rebuild what depends on a file whose time has changed.
        Entry::File(bytes) if fs::read(path).is_ok_and(|old| old == *bytes) => Ok(()),
        Entry::File(bytes) => save::write(path, bytes),
        Entry::Executable(bytes) => save::write_executable(path, bytes),
        Entry::LinkToVm if path.symlink_metadata().is_ok() => Ok(()),
        Entry::LinkToVm => file::make_symbolic_link("parrot".as_ref(), path).map_err(failed),
        Entry::Folder => fs::create_dir_all(path).map_err(failed),
    }
}
