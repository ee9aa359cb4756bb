//! Parrot's commands, which this program is when it is started by one of their names.

use super::{bundle, merge, new_vm, print, run, with_vm};
use crate::Vm;
use crate::loader::Bundle;
use crate::os::console::{complain, parse_options};
use crate::vm::config;
use clap::{ArgAction, Parser};
use pmc::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const NO_C_EXTENSIONS: &str = "This build compiles C against the internals of Parrot, which \
                                   Corella does not have: ops and PMCs written in C cannot be used";

/// Takes the command line with the program's name, and returns the exit status.
type Tool = fn(Vec<OsString>) -> u8;

/// All but `parrot` itself.
pub const TOOLS: [(&str, Tool); 6] = [
    ("parrot_config", parrot_config),
    ("pbc_merge", |words| merge::main(words.into_iter().skip(1))),
    ("pbc_to_exe", pbc_to_exe),
    ("pbc_disassemble", pbc_disassemble),
    ("parrot-ops2c", refuse_c),
    ("parrot_nci_thunk_gen", refuse_c),
];

/// Builds read Parrot's version from the start of this line.
pub fn print_version() -> u8 {
    let (parrot, corella) = (config::PARROT_VERSION.join("."), env!("CARGO_PKG_VERSION"));
    let line = format!("This is Parrot version {parrot} as Corella {corella} implements it\n");
    with_vm(new_vm(), |vm| print(vm, line.as_bytes()).map(|()| 0))
}

fn refuse_c(_: Vec<OsString>) -> u8 {
    complain(NO_C_EXTENSIONS);
    1
}

/// Print values of the config hash
#[derive(Parser)]
#[command(name = "parrot_config", arg_required_else_help = true)]
struct ConfigOptions {
    /// Print every key and its value
    #[arg(long)]
    dump: bool,
    /// One key gives its value alone
    #[arg(value_name = "KEY")]
    keys: Vec<String>,
}

fn parrot_config(words: Vec<OsString>) -> u8 {
    let ConfigOptions { dump, keys } = parse_options(words);
    with_vm(new_vm(), |vm| {
        let entries = config::entries(&vm.installation());
        let all = entries.keys().filter(|_| dump).copied();
        for key in all.chain(keys.iter().map(String::as_str)) {
            let line = match entries.get(key).map(|value| value.as_encoded_bytes()) {
                Some(value) if keys.len() == 1 && !dump => [value, b"\n"].concat(),
                Some(value) => [key.as_bytes(), b" => '", value, b"'\n"].concat(),
                // Scripts probe for keys, and know this answer, whose status is 0.
                None => format!(" no such key: '{key}'\n").into(),
            };
            print(vm, &line)?;
        }
        Ok(0)
    })
}

/// Make an executable of a program, which loads its libraries from this prefix as it runs
#[derive(Parser)]
#[command(name = "pbc_to_exe", args_override_self = true)]
struct ExeOptions {
    /// Start the executable's name with installable_
    #[arg(short, long)]
    install: bool,
    /// The executable to write [default: FILE without its extension]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(hide = true, short = 'v', long = "verbose")]
    _verbose: bool,
    #[arg(hide = true, short = 'R', long = "runcore", alias = "gc")]
    _tuning: Option<String>,
    /// Bytecode, PIR or PASM
    file: PathBuf,
}

/// The libraries stay outside, as builds make or install them after the executable.
fn pbc_to_exe(words: Vec<OsString>) -> u8 {
    let ExeOptions { install, output, file, .. } = parse_options(words);
    let output = output.unwrap_or_else(|| {
        let mut name = OsString::from(if install { "installable_" } else { "" });
        name.push(file.file_stem().unwrap_or_default());
        file.with_file_name(name)
    });
    with_vm(new_vm(), |vm| {
        let mut bundle = Bundle::of(&bundle::read_program(vm, &file)?);
        bundle.prefix = Some(vm.installation().prefix);
        bundle::write(vm, &bundle, &output, &file).map(|()| 0)
    })
}

/// Print bytecode as PIR that compiles again
#[derive(Parser)]
#[command(name = "pbc_disassemble", disable_help_flag = true)]
struct DisassembleOptions {
    /// Print only the string constants
    #[arg(short, long)]
    header_only: bool,
    /// Write to this file
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[arg(hide = true, short = 'b', long = "bare")]
    _bare: bool,
    /// Print help
    #[arg(short = '?', long = "help", action = ArgAction::Help)]
    _help: (),
    /// Bytecode, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

fn pbc_disassemble(words: Vec<OsString>) -> u8 {
    let DisassembleOptions { header_only, output, file, .. } = parse_options(words);
    with_vm(new_vm(), |vm| {
        run::write(vm, &output, &file, listing(vm, &file, header_only)?.as_bytes()).map(|()| 0)
    })
}

fn listing(vm: &Vm, file: &Path, only_strings: bool) -> Res<String> {
    let program = vm.read_program(file)?;
    if !only_strings {
        return Ok(pir::disassemble(&program));
    }
    let line = |(index, text): (usize, &pir::Text)| {
        format!("STR_CONST({index}): {}\n", text.to_string().escape_debug())
    };
    Ok(program.strings.iter().enumerate().map(line).collect())
}
