//! Making a VM, running programs on it, and calls in both directions.

use crate::handles::{self, CorellaProgram, CorellaVm, Held, engine, hold};
use crate::outputs::*;
use crate::pointers::*;
use crate::program::copy_of;
use crate::status::*;
use crate::values::{CorellaValue, give_value};
use corella::{Capability, Each, Engine, Value, Values};
use std::mem::MaybeUninit;

/// Makes a VM, which belongs to this thread.
#[unsafe(no_mangle)]
pub extern "C" fn corella_new_vm(vm: Option<&mut MaybeUninit<CorellaVm>>) -> CorellaStatus {
    give(vm, || hold(Held::Vm(Engine::new())))
}

/// Makes a program that keeps more than this many bytes alive throw. Zero is no limit.
#[unsafe(no_mangle)]
pub extern "C" fn corella_set_heap_limit(vm: CorellaVm, bytes: usize) -> CorellaStatus {
    guard(|| engine(vm).map(|engine| engine.set_heap_limit((bytes > 0).then_some(bytes))))
}

/// Sets how much of the thread's stack a call may use. At first it is 1 MiB.
#[unsafe(no_mangle)]
pub extern "C" fn corella_set_stack_budget(vm: CorellaVm, bytes: usize) -> CorellaStatus {
    guard(|| engine(vm).map(|engine| engine.set_stack_budget(bytes)))
}

/// Lets `schedule` start up to this many threads, in place of one for each core. With 0 its tasks
/// stay on this one. Set it before any code runs.
#[unsafe(no_mangle)]
pub extern "C" fn corella_set_thread_count(vm: CorellaVm, count: usize) -> CorellaStatus {
    guard(|| engine(vm).map(|engine| engine.set_thread_count(count)))
}

/// What a program can do outside its VM: call C, which alone is denied at first,
pub const CORELLA_NATIVE_CALLS: u32 = 0;
/// use files,
pub const CORELLA_FILES: u32 = 1;
/// run commands,
pub const CORELLA_COMMANDS: u32 = 2;
/// or use sockets.
pub const CORELLA_SOCKETS: u32 = 3;

/// Lets programs do something, or makes them throw when they try.
#[unsafe(no_mangle)]
pub extern "C" fn corella_allow(vm: CorellaVm, capability: u32, allowed: bool) -> CorellaStatus {
    guard(|| {
        let capability = match capability {
            CORELLA_NATIVE_CALLS => Capability::NativeCalls,
            CORELLA_FILES => Capability::Files,
            CORELLA_COMMANDS => Capability::Commands,
            CORELLA_SOCKETS => Capability::Sockets,
            _ => return Err(bad_argument("there is no such capability")),
        };
        let set = if allowed { Engine::allow } else { Engine::deny };
        engine(vm).map(|engine| set(&engine, capability))
    })
}

/// Makes `folder` the first place where includes, libraries and languages are looked for.
#[unsafe(no_mangle)]
pub extern "C" fn corella_search_first(vm: CorellaVm, folder: Text) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.search_first(folder.str()?)?))
}

/// Sends standard output (`stream` 1) or standard error (2) to `writer` from now on.
#[unsafe(no_mangle)]
pub extern "C" fn corella_redirect(
    vm: CorellaVm,
    stream: u32,
    writer: CorellaWriter,
    context: Context,
) -> CorellaStatus {
    guard(|| {
        let (engine, writer) = (engine(vm)?, writer.bind(context)?);
        match stream {
            1 => Ok(engine.redirect_output(writer)?),
            2 => Ok(engine.redirect_errors(writer)?),
            _ => Err(bad_argument("the stream is neither 1 nor 2")),
        }
    })
}

/// Writes out what the program's open files have buffered.
#[unsafe(no_mangle)]
pub extern "C" fn corella_flush(vm: CorellaVm) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.flush()?))
}

/// Puts a program's subs in their namespaces and runs its `:load` subs.
#[unsafe(no_mangle)]
pub extern "C" fn corella_load(vm: CorellaVm, program: CorellaProgram) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.load(copy_of(program)?)?))
}

/// Runs a program's `:init` subs and then its main sub.
#[unsafe(no_mangle)]
pub extern "C" fn corella_run(
    vm: CorellaVm,
    program: CorellaProgram,
    arguments: List<Text>,
    count: Count,
) -> CorellaStatus {
    guard(|| {
        let words = arguments.items(count)?.iter().map(Text::os_str);
        Ok(engine(vm)?.run(copy_of(program)?, &words.collect::<ApiResult<Vec<_>>>()?)?)
    })
}

/// Finds a sub or a variable. A `;` follows each namespace, as in `Geometry;origin`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_global(
    vm: CorellaVm,
    path: Text,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.global(path.str()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_set_global(
    vm: CorellaVm,
    path: Text,
    value: CorellaValue,
) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.set_global(path.str()?, value.get()?)?))
}

/// Gives the object behind the VM's latest exception or `exit`, or null.
#[unsafe(no_mangle)]
pub extern "C" fn corella_last_exception(
    vm: CorellaVm,
    exception: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, exception, |engine| Ok(engine.last_exception()))
}

fn values_of(args: &[CorellaValue]) -> ApiResult<Values> {
    args.iter().map(CorellaValue::get).collect()
}

/// Where a call's results go.
struct Results {
    vm: CorellaVm,
    slots: Slots<CorellaValue>,
    failure: Option<Failure>,
}

impl Results {
    #[inline(always)]
    fn new(vm: CorellaVm, room: Room<CorellaValue>, count: Count) -> ApiResult<Results> {
        Ok(Results { vm, slots: room.slots(count)?, failure: None })
    }

    #[inline(always)]
    fn push(&mut self, value: Value) {
        if let Some(slot) = self.slots.next_slot()
            && let Err(failure) = slot.write(CorellaValue::default()).fill(self.vm, value)
        {
            self.failure = Some(failure);
        }
    }

    #[inline(always)]
    fn finish(&mut self) -> ApiResult<()> {
        while let Some(slot) = self.slots.next_slot() {
            slot.write(CorellaValue::default());
        }
        if self.failure.is_none() { Ok(()) } else { self.failure.take().map_or(Ok(()), Err) }
    }
}

/// Calls a sub. Results past `result_count` are dropped, and missing ones are null.
#[unsafe(no_mangle)]
pub extern "C" fn corella_call(
    vm: CorellaVm,
    callable: CorellaValue,
    args: List<CorellaValue>,
    count: Count,
    results: Room<CorellaValue>,
    result_count: Count,
) -> CorellaStatus {
    guard(|| {
        let mut results = Results::new(vm, results, result_count)?;
        // Its last use comes before the first result, which may overwrite it.
        let args = args.items(count)?;
        let (engine, callable) = handles::engine_and_value(vm, callable.handle)?;
        if args.iter().all(CorellaValue::is_number) {
            let args = Each(args.iter().map(CorellaValue::number));
            engine.call_into(
                &callable,
                args,
                #[inline(always)]
                |result| results.push(result),
            )?;
        } else {
            engine.call_into(&callable, values_of(args)?, |result| results.push(result))?;
        }
        results.finish()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_call_method(
    vm: CorellaVm,
    object: CorellaValue,
    name: Text,
    args: List<CorellaValue>,
    count: Count,
    results: Room<CorellaValue>,
    result_count: Count,
) -> CorellaStatus {
    guard(|| {
        let (name, args) = (name.str()?, values_of(args.items(count)?)?);
        let mut results = Results::new(vm, results, result_count)?;
        let values: Values = engine(vm)?.call_method(&object.get()?, name, args)?;
        values.into_iter().for_each(|result| results.push(result));
        results.finish()
    })
}

/// Makes a sub of `function`, and stores it as a global.
#[unsafe(no_mangle)]
pub extern "C" fn corella_define_function(
    vm: CorellaVm,
    path: Text,
    function: CorellaFunction,
    context: Context,
) -> CorellaStatus {
    guard(|| {
        let function = function.bind(vm, context)?;
        let serve = move |args: Values| {
            let args = args.into_iter().map(|arg| CorellaValue::new(vm, arg));
            let args = args.collect::<ApiResult<Vec<_>>>()?;
            let mut result = CorellaValue::default();
            let outcome = call_host(|| function(&args, &mut result));
            let value = outcome.map_err(Failure::from).and_then(|()| result.get());
            // The result may be one of the arguments, and so be released already.
            let held = args.iter().chain([&result]).filter(|value| value.has_handle());
            held.for_each(|value| drop(handles::release(value.handle)));
            value
        };
        let body = move |_: &Engine, args| serve(args).map_err(Failure::into_error);
        Ok(engine(vm)?.define_function(path.str()?, body)?)
    })
}
