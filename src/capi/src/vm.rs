//! Making a VM, running programs on it, and calls in both directions.

use crate::handles::{self, CorellaProgram, CorellaVm, Held, engine, hold};
use crate::memory::*;
use crate::status::*;
use crate::values::{CorellaValue, give_value};
use corella::pir::Program;
use corella::{Each, Engine, Value, Values};
use std::ffi::{c_char, c_void};
use std::io::{self, Write};

/// A sub that is written in C. It returns `CORELLA_OK`, or else the last error is thrown.
///
/// Corella releases the handles in `args` and in `result`, which starts as null, when it returns.
/// It must not leave by `longjmp` or by a C++ exception.
pub type CorellaFunction = Option<
    unsafe extern "C" fn(
        vm: CorellaVm,
        context: *mut c_void,
        args: *const CorellaValue,
        count: usize,
        result: *mut CorellaValue,
    ) -> CorellaStatus,
>;

/// Takes a program's output, and returns whether it could. It must not call Corella.
pub type CorellaWriter =
    Option<unsafe extern "C" fn(context: *mut c_void, data: *const c_char, length: usize) -> bool>;

/// Makes a VM, which belongs to this thread.
#[unsafe(no_mangle)]
pub extern "C" fn corella_new_vm(vm: Option<&mut CorellaVm>) -> CorellaStatus {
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

/// Makes `folder` the first place where includes, libraries and languages are looked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_search_first(
    vm: CorellaVm,
    folder: *const c_char,
) -> CorellaStatus {
    // SAFETY: the header's rule for pointers.
    guard(|| Ok(engine(vm)?.search_first(unsafe { text(folder) }?)?))
}

struct Writer<F>(F);

impl<F: Fn(&[u8]) -> bool> Write for Writer<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).then_some(bytes.len()).ok_or(io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sends standard output (`stream` 1) or standard error (2) to `writer` from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_redirect(
    vm: CorellaVm,
    stream: u32,
    writer: CorellaWriter,
    context: *mut c_void,
) -> CorellaStatus {
    guard(|| {
        let (engine, writer) = (engine(vm)?, required(writer)?);
        // SAFETY: the caller's function takes its own context.
        let writer =
            Writer(move |it: &[u8]| unsafe { writer(context, it.as_ptr().cast(), it.len()) });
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

fn copy_of(program: CorellaProgram) -> Outcome<Program> {
    Ok(Program::clone(&handles::program(program)?.borrow()))
}

/// Puts a program's subs in their namespaces and runs its `:load` subs.
#[unsafe(no_mangle)]
pub extern "C" fn corella_load(vm: CorellaVm, program: CorellaProgram) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.load(copy_of(program)?)?))
}

/// Runs a program's `:init` subs and then its main sub.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_run(
    vm: CorellaVm,
    program: CorellaProgram,
    arguments: *const *const c_char,
    count: usize,
) -> CorellaStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let words = unsafe { list(arguments, count)?.iter().map(|&word| os_text(word)) };
        Ok(engine(vm)?.run(copy_of(program)?, &words.collect::<Outcome<Vec<_>>>()?)?)
    })
}

/// Finds a sub or a variable. A `;` follows each namespace, as in `Geometry;origin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_global(
    vm: CorellaVm,
    path: *const c_char,
    value: Option<&mut CorellaValue>,
) -> CorellaStatus {
    // SAFETY: the header's rule for pointers.
    give_value(vm, value, |engine| Ok(engine.global(unsafe { text(path) }?)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_set_global(
    vm: CorellaVm,
    path: *const c_char,
    value: CorellaValue,
) -> CorellaStatus {
    // SAFETY: the header's rule for pointers.
    guard(|| Ok(engine(vm)?.set_global(unsafe { text(path) }?, value.get()?)?))
}

/// Gives the object behind the VM's latest exception or `exit`, or null.
#[unsafe(no_mangle)]
pub extern "C" fn corella_last_exception(
    vm: CorellaVm,
    exception: Option<&mut CorellaValue>,
) -> CorellaStatus {
    give_value(vm, exception, |engine| Ok(engine.last_exception()))
}

fn values_of(args: &[CorellaValue]) -> Outcome<Values> {
    args.iter().map(CorellaValue::get).collect()
}

/// Where a call's results go.
struct Results {
    vm: CorellaVm,
    next: *mut CorellaValue,
    left: usize,
    failure: Option<Failure>,
}

impl Results {
    /// The pointer is by the header's rule.
    #[inline(always)]
    unsafe fn new(vm: CorellaVm, next: *mut CorellaValue, left: usize) -> Outcome<Results> {
        required((left == 0 || !next.is_null()).then_some(Results {
            vm,
            next,
            left,
            failure: None,
        }))
    }

    #[inline(always)]
    fn push(&mut self, value: Value) {
        if self.left > 0 {
            // SAFETY: there is room for `left` more.
            if let Err(failure) = unsafe { &mut *self.next }.set(self.vm, value) {
                self.failure = Some(failure);
            }
            (self.next, self.left) = (self.next.wrapping_add(1), self.left - 1);
        }
    }

    #[inline(always)]
    fn finish(&mut self) -> Outcome<()> {
        (0..self.left).for_each(|_| self.push(Value::NULL));
        if self.failure.is_none() { Ok(()) } else { self.failure.take().map_or(Ok(()), Err) }
    }
}

/// Calls a sub. Results past `result_count` are dropped, and missing ones are null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_call(
    vm: CorellaVm,
    callable: CorellaValue,
    args: *const CorellaValue,
    count: usize,
    results: *mut CorellaValue,
    result_count: usize,
) -> CorellaStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let mut results = unsafe { Results::new(vm, results, result_count) }?;
        // SAFETY: as above. Its last use comes before the first result, which may overwrite it.
        let args = unsafe { list(args, count) }?;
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
pub unsafe extern "C" fn corella_call_method(
    vm: CorellaVm,
    object: CorellaValue,
    name: *const c_char,
    args: *const CorellaValue,
    count: usize,
    results: *mut CorellaValue,
    result_count: usize,
) -> CorellaStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (name, args, mut results) = unsafe {
            (text(name)?, values_of(list(args, count)?)?, Results::new(vm, results, result_count)?)
        };
        let values: Values = engine(vm)?.call_method(&object.get()?, name, args)?;
        values.into_iter().for_each(|result| results.push(result));
        results.finish()
    })
}

/// Makes a sub of `function`, and stores it as a global.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn corella_define_function(
    vm: CorellaVm,
    path: *const c_char,
    function: CorellaFunction,
    context: *mut c_void,
) -> CorellaStatus {
    guard(|| {
        let function = required(function)?;
        let serve = move |args: Values| {
            let args = args.into_iter().map(|arg| CorellaValue::new(vm, arg));
            let args = args.collect::<Outcome<Vec<_>>>()?;
            let mut result = CorellaValue::default();
            let outcome = call_host(|| {
                // SAFETY: the caller's function takes its own context.
                CORELLA_OK
                    == unsafe { function(vm, context, args.as_ptr(), args.len(), &mut result) }
            });
            let value = outcome.map_err(Failure::from).and_then(|()| result.get());
            // The result may be one of the arguments, and so be released already.
            let held = args.iter().chain([&result]).filter(|value| value.has_handle());
            held.for_each(|value| drop(handles::release(value.handle)));
            value
        };
        let body = move |_: &Engine, args| serve(args).map_err(Failure::into_error);
        // SAFETY: the header's rule for pointers.
        Ok(engine(vm)?.define_function(unsafe { text(path) }?, body)?)
    })
}
