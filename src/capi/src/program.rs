//! Opening and writing a program, and its metadata. Strings, constants and subs go by number.

use crate::handles::{self, CorellaProgram, CorellaVm, Held, engine, hold};
use crate::operands::*;
use crate::outputs::*;
use crate::pointers::*;
use crate::status::*;
use corella::pir::{self, Constant, Editor, Program, StringId, Sub, SubFlags, SubId};
use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::rc::Rc;

/// In place of the number of a string, a sub or a block: there is none.
pub const CORELLA_NONE: u32 = 0xffffffff;

/// The flags of a sub.
pub const CORELLA_SUB_MAIN: u32 = 1;
pub const CORELLA_SUB_ANON: u32 = 2;
pub const CORELLA_SUB_IMMEDIATE: u32 = 4;
pub const CORELLA_SUB_POSTCOMP: u32 = 8;
pub const CORELLA_SUB_LEX: u32 = 16;
pub const CORELLA_SUB_COROUTINE: u32 = 32;

/// A sub's lists of strings: its path below its language's namespace,
pub const CORELLA_SUB_NAMESPACE: u32 = 0;
/// and its tags, with `load` for `:load` and `init` for `:init`.
pub const CORELLA_SUB_TAGS: u32 = 1;

#[repr(C)]
pub struct CorellaCounts {
    pub strings: u32,
    pub constants: u32,
    pub subs: u32,
}

/// But for `outer`, which is a sub's number, and `flags`, each field is a string's number.
#[repr(C)]
pub struct CorellaSub {
    pub name: u32,
    pub subid: u32,
    pub hll: u32,
    pub method: u32,
    pub vtable: u32,
    pub nsentry: u32,
    pub instance_of: u32,
    pub outer: u32,
    pub flags: u32,
}

/// A sub or, if `sub` is `CORELLA_NONE`, the two strings of `.const 'class_name' x = 'text'`.
#[repr(C)]
pub struct CorellaConstant {
    pub sub: u32,
    pub class_name: u32,
    pub text: u32,
}

pub fn optional(number: u32) -> Option<u32> {
    (number != CORELLA_NONE).then_some(number)
}

pub fn with_program<T>(
    program: CorellaProgram,
    body: impl FnOnce(&mut Editor) -> ApiResult<T>,
) -> ApiResult<T> {
    body(&mut handles::program(program)?.borrow_mut())
}

fn with_sub<T>(
    program: CorellaProgram,
    sub: u32,
    body: impl FnOnce(&mut Sub) -> ApiResult<T>,
) -> ApiResult<T> {
    let missing = || bad_argument("there is no such sub");
    with_program(program, |program| body(program.subs.get_mut(sub as usize).ok_or_else(missing)?))
}

pub fn copy_of(program: CorellaProgram) -> ApiResult<Program> {
    Ok(Program::clone(&handles::program(program)?.borrow()))
}

fn hold_program(program: Program) -> ApiResult<CorellaProgram> {
    hold(Held::Program(Rc::new(RefCell::new(Editor::new(program)))))
}

/// Compiles source or opens bytecode. The VM only finds the includes: any VM can run the program.
#[unsafe(no_mangle)]
pub extern "C" fn corella_compile(
    vm: CorellaVm,
    name: Text,
    contents: List<u8>,
    length: Count,
    program: Option<&mut MaybeUninit<CorellaProgram>>,
) -> CorellaStatus {
    give(program, || {
        let (name, contents) = (name.str()?, contents.items(length)?);
        hold_program(engine(vm)?.compile(name, contents)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_compile_file(
    vm: CorellaVm,
    path: Text,
    program: Option<&mut MaybeUninit<CorellaProgram>>,
) -> CorellaStatus {
    give(program, || hold_program(engine(vm)?.compile_file(path.os_str()?)?))
}

/// Runs the `:immediate` and `:postcomp` subs, and gives a new program that holds their results.
#[unsafe(no_mangle)]
pub extern "C" fn corella_run_immediates(
    vm: CorellaVm,
    program: CorellaProgram,
    finished: Option<&mut MaybeUninit<CorellaProgram>>,
) -> CorellaStatus {
    give(finished, || hold_program(engine(vm)?.run_immediates(copy_of(program)?)?))
}

/// Gives a new program with the subs of all these, each keeping its subid, language and namespace.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_merge(
    programs: List<CorellaProgram>,
    count: Count,
    merged: Option<&mut MaybeUninit<CorellaProgram>>,
) -> CorellaStatus {
    give(merged, || {
        let programs = programs.items(count)?.iter().map(|&program| copy_of(program));
        hold_program(pir::merge(programs.collect::<ApiResult<Vec<_>>>()?)?)
    })
}

/// Verifies a program and writes its bytecode. A failure leaves an old file as it was.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_write(program: CorellaProgram, path: Text) -> CorellaStatus {
    guard(|| with_program(program, |it| Ok(corella::save_program(it, path.os_str()?)?)))
}

/// Verifies a program and gives its bytecode.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_bytecode(
    program: CorellaProgram,
    bytecode: Option<&mut MaybeUninit<CorellaBytes>>,
) -> CorellaStatus {
    give(bytecode, || {
        with_program(program, |it| CorellaBytes::new(it.verify().map(|()| it.to_bytes())?))
    })
}

/// Verifies a program and gives PIR that compiles again.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_disassemble(
    program: CorellaProgram,
    listing: Option<&mut MaybeUninit<CorellaBytes>>,
) -> CorellaStatus {
    give(listing, || {
        with_program(program, |it| CorellaBytes::new(it.verify().map(|()| pir::disassemble(it))?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_program_counts(
    program: CorellaProgram,
    counts: Option<&mut MaybeUninit<CorellaCounts>>,
) -> CorellaStatus {
    give(counts, || {
        with_program(program, |it| {
            let lengths = [it.strings.len(), it.constants.len(), it.subs.len()];
            let [strings, constants, subs] = lengths.map(|length| length as u32);
            Ok(CorellaCounts { strings, constants, subs })
        })
    })
}

/// Gives a string as UTF-8.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_string(
    program: CorellaProgram,
    string: u32,
    text: Option<&mut MaybeUninit<CorellaBytes>>,
) -> CorellaStatus {
    give(text, || {
        with_program(program, |program| {
            let found = program.strings.get(string as usize);
            CorellaBytes::new(
                found.ok_or_else(|| bad_argument("there is no such string"))?.to_string(),
            )
        })
    })
}

/// Gives the number of a string, which is added if it is new.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_add_string(
    program: CorellaProgram,
    text: Utf8,
    length: Count,
    string: Option<&mut MaybeUninit<u32>>,
) -> CorellaStatus {
    give(string, || with_program(program, |program| Ok(program.string(text.str(length)?).0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_program_constant(
    program: CorellaProgram,
    number: u32,
    constant: Option<&mut MaybeUninit<CorellaConstant>>,
) -> CorellaStatus {
    give(constant, || {
        let [sub, class_name, text] =
            with_program(program, |program| match program.constants.get(number as usize) {
                Some(Constant::Sub(sub)) => Ok([sub.0, CORELLA_NONE, CORELLA_NONE]),
                Some(Constant::Typed { class, text }) => Ok([CORELLA_NONE, class.0, text.0]),
                None => Err(bad_argument("there is no such constant")),
            })?;
        Ok(CorellaConstant { sub, class_name, text })
    })
}

/// Gives the number of a constant, which is added if it is new.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_add_constant(
    program: CorellaProgram,
    constant: CorellaConstant,
    number: Option<&mut MaybeUninit<u32>>,
) -> CorellaStatus {
    let typed =
        Constant::Typed { class: StringId(constant.class_name), text: StringId(constant.text) };
    let constant = optional(constant.sub).map_or(typed, |sub| Constant::Sub(SubId(sub)));
    give(number, || with_program(program, |program| Ok(program.constant(constant).0)))
}

/// Gives the first sub with this subid or else this name, or `CORELLA_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_program_find_sub(
    program: CorellaProgram,
    name: Text,
    sub: Option<&mut MaybeUninit<u32>>,
) -> CorellaStatus {
    give(sub, || {
        with_program(program, |it| Ok(it.find_sub(name.str()?).map_or(CORELLA_NONE, |id| id.0)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_info(
    program: CorellaProgram,
    sub: u32,
    info: Option<&mut MaybeUninit<CorellaSub>>,
) -> CorellaStatus {
    let number = |id: Option<StringId>| id.map_or(CORELLA_NONE, |id| id.0);
    give(info, || {
        with_sub(program, sub, |sub| {
            let SubFlags { main, anon, immediate, postcomp, lex, coroutine } = sub.flags;
            Ok(CorellaSub {
                name: sub.name.0,
                subid: sub.subid.0,
                hll: number(sub.hll),
                method: number(sub.method),
                vtable: number(sub.vtable),
                nsentry: number(sub.nsentry),
                instance_of: number(sub.instance_of),
                outer: sub.outer.map_or(CORELLA_NONE, |outer| outer.0),
                flags: pack([main, anon, immediate, postcomp, lex, coroutine]),
            })
        })
    })
}

/// Like any change to metadata, it is verified when the program is written, loaded or run.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_set_info(
    program: CorellaProgram,
    sub: u32,
    info: CorellaSub,
) -> CorellaStatus {
    let is_set = |flag: u32| info.flags & flag != 0;
    guard(|| {
        with_sub(program, sub, |sub| {
            (sub.name, sub.subid) = (StringId(info.name), StringId(info.subid));
            [sub.hll, sub.method, sub.vtable, sub.nsentry, sub.instance_of] =
                [info.hll, info.method, info.vtable, info.nsentry, info.instance_of]
                    .map(|number| optional(number).map(StringId));
            sub.outer = optional(info.outer).map(SubId);
            sub.flags = SubFlags {
                main: is_set(CORELLA_SUB_MAIN),
                anon: is_set(CORELLA_SUB_ANON),
                immediate: is_set(CORELLA_SUB_IMMEDIATE),
                postcomp: is_set(CORELLA_SUB_POSTCOMP),
                lex: is_set(CORELLA_SUB_LEX),
                coroutine: is_set(CORELLA_SUB_COROUTINE),
            };
            Ok(())
        })
    })
}

fn strings_of(sub: &mut Sub, which: u32) -> ApiResult<&mut Vec<StringId>> {
    match which {
        CORELLA_SUB_NAMESPACE => Ok(&mut sub.namespace),
        CORELLA_SUB_TAGS => Ok(&mut sub.tags),
        _ => Err(bad_argument("a sub has no such list")),
    }
}

/// `which` is `CORELLA_SUB_NAMESPACE` or `CORELLA_SUB_TAGS`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_strings(
    program: CorellaProgram,
    sub: u32,
    which: u32,
    strings: Room<u32>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = |sub: &mut Sub| Ok(strings_of(sub, which)?.iter().map(|id| id.0).collect());
    give_list((strings, capacity, count), || with_sub(program, sub, read))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_set_strings(
    program: CorellaProgram,
    sub: u32,
    which: u32,
    strings: List<u32>,
    count: Count,
) -> CorellaStatus {
    guard(|| {
        let new = strings.items(count)?.iter().copied().map(StringId).collect();
        with_sub(program, sub, |sub| strings_of(sub, which).map(|old| *old = new))
    })
}

/// Gives the items of the list of parameters. To change them, replace the `get_params` instruction.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_parameters(
    program: CorellaProgram,
    sub: u32,
    items: Room<CorellaOperand>,
    capacity: Count,
    count: Option<&mut MaybeUninit<usize>>,
) -> CorellaStatus {
    let read = |sub: &mut Sub| Ok(flatten_list(sub.parameters()));
    give_list((items, capacity, count), || with_sub(program, sub, read))
}

/// Adds a register of this kind.
#[unsafe(no_mangle)]
pub extern "C" fn corella_sub_new_register(
    program: CorellaProgram,
    sub: u32,
    kind: u32,
    operand: Option<&mut MaybeUninit<CorellaOperand>>,
) -> CorellaStatus {
    let add = |sub: &mut Sub| Ok(flatten([&sub.new_register(kind_of(kind)?).into()])[0]);
    give(operand, || with_sub(program, sub, add))
}
