//! Input and output: the open streams, and the order in which their bytes leave.
//!
//! Output is buffered. So that nobody can tell, standard output is flushed before any other stream
//! is, and everything is flushed before the program waits or lets something else look at files.

mod port;
pub mod system_calls;

pub use port::{Amount, Port};

use crate::Vm;
use crate::os::descriptor::Standard;
use crate::os::environment::Environment;
use crate::os::error::describe_write;
use crate::os::outbox::Outboxes;
use crate::os::stream::{BUFFER_SIZE, Buffering, Stream};
use crate::os::wait::{Blocking, Waiter};
use crate::types::FileHandle;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;

/// A handle and its clones share one stream.
pub type SharedStream = Rc<RefCell<Stream>>;

/// The error is a message for the user.
type ExitHook = Box<dyn FnOnce(&Vm) -> Result<(), String>>;

#[derive(Default)]
pub struct Streams {
    standard: [OnceCell<SharedStream>; 3],
    /// The handles that stand for those, once the program has asked for or replaced one.
    handles: [Cell<Option<Pmc>>; 3],
    /// The other streams that can be written. They outlive their handles until they are flushed.
    writers: RefCell<Vec<SharedStream>>,
    /// Why closing a stream that had no handle left failed. [`Streams::flush_all`] reports it.
    unreported: Cell<Option<String>>,
    /// The system's number for the program's last failure, which `err` gives.
    pub last_failure: Cell<i32>,
    pub outboxes: Outboxes,
    pub waiter: Waiter,
    pub environment: Environment,
    exit_hooks: RefCell<Vec<ExitHook>>,
    /// Runs when nobody reads standard output any more.
    pub on_closed_pipe: OnceCell<fn(&Vm)>,
}

impl Trace for Streams {
    fn trace(&self, tracer: &mut Tracer) {
        self.handles.iter().filter_map(Cell::get).for_each(|handle| handle.trace(tracer));
    }
}

impl Streams {
    #[inline]
    pub fn stream(&self, which: Standard) -> &SharedStream {
        self.standard[which as usize].get_or_init(|| {
            let is_input = which == Standard::Input;
            let mut stream = Stream::copy_of(which as i32, is_input, !is_input).unwrap_or_default();
            if which == Standard::Error {
                stream.buffering = Buffering::Unbuffered;
            } else if stream.is_terminal() {
                stream.buffering = Buffering::Line;
            }
            if !is_input {
                stream.enlist(&self.outboxes);
            }
            Rc::new(stream.into())
        })
    }

    /// Sends standard output or standard error to `writer` from now on.
    pub fn redirect(&self, which: Standard, writer: Box<dyn Write>) -> io::Result<()> {
        let mut stream = self.stream(which).borrow_mut();
        let flushed = stream.flush(&self.waiter).and(stream.close());
        *stream = Stream::to_writer(writer);
        if which == Standard::Error {
            stream.buffering = Buffering::Unbuffered;
        }
        flushed
    }

    /// Gives a new machine's standard output or standard error to `writer`, with no buffer between.
    pub fn write_through(&self, which: Standard, writer: Box<dyn Write>) {
        let mut stream = Stream::to_writer(writer);
        stream.buffering = Buffering::Unbuffered;
        self.standard[which as usize].get_or_init(|| Rc::new(stream.into()));
    }

    /// Has standard output written line by line, as on a terminal.
    pub fn buffer_lines(&self) {
        self.stream(Standard::Output).borrow_mut().buffering = Buffering::Line;
    }

    /// The object that the program uses for a standard stream.
    pub fn handle(&self, vm: &Vm, which: Standard) -> Pmc {
        self.handles[which as usize].get().unwrap_or_else(|| {
            let handle = FileHandle::around(vm, self.stream(which).clone()).pmc();
            self.set_handle(which, handle);
            handle
        })
    }

    pub fn set_handle(&self, which: Standard, handle: Pmc) {
        self.handles[which as usize].set(Some(handle));
    }

    pub fn is_any_standard(&self, stream: &SharedStream) -> bool {
        self.standard.iter().filter_map(OnceCell::get).any(|standard| Rc::ptr_eq(standard, stream))
    }

    /// Writes to whatever stands for standard output or standard error.
    #[inline]
    pub fn print(&self, vm: &Vm, which: Standard, text: Str) -> Res<()> {
        match self.handles[which as usize].get() {
            None => Port::new(vm, self.stream(which), None).write(text).map(drop),
            Some(handle) => crate::types::print_to(vm, handle, text),
        }
    }

    /// Writes a line to whatever stands for standard output.
    #[inline]
    pub fn say(&self, vm: &Vm, text: Str) -> Res<()> {
        if self.handles[Standard::Output as usize].get().is_none() {
            return Port::new(vm, self.stream(Standard::Output), None).write_line(text);
        }
        self.print(vm, Standard::Output, text)?;
        self.print(vm, Standard::Output, vm.chr(b'\n'.into())?)
    }

    /// Writes a message of the VM's own. It is not lost if the program's handle refuses it.
    pub fn write_error(&self, vm: &Vm, text: &str) {
        let printed = self.print(vm, Standard::Error, vm.str(text));
        if printed.is_err() && vm.check_interrupt().is_ok() {
            self.write_diagnostic(text);
        }
    }

    /// Writes to the process's own standard error, after what has been printed. No PIR runs.
    pub fn write_diagnostic(&self, text: &str) {
        self.synchronize_output();
        // There is nowhere left to report a failure.
        let _ = Blocking(io::stderr()).write_all(text.as_bytes());
    }

    /// Has `hook` run when the command ends, even if a closed pipe or a signal ends it.
    pub fn at_exit(&self, hook: impl FnOnce(&Vm) -> Result<(), String> + 'static) {
        self.exit_hooks.borrow_mut().push(Box::new(hook));
    }

    /// Closes the program's files and runs those hooks. Returns whether all of that worked.
    pub fn before_exit(&self, vm: &Vm) -> bool {
        let mut report = String::new();
        for shared in self.writers.take() {
            let mut stream = shared.borrow_mut();
            let flushed = stream.flush(&self.waiter);
            // A reader that has gone is why the run ends quietly, if it does.
            let is_loss = |error: &io::Error| error.kind() != io::ErrorKind::BrokenPipe;
            if let Some(error) = flushed.and(stream.close()).err().filter(is_loss) {
                report += &(describe_write(&error, stream.name.as_deref()) + "\n");
            }
        }
        let failures = self.exit_hooks.take().into_iter().filter_map(|hook| hook(vm).err());
        report.extend(failures.map(|message| message + "\n"));
        self.write_diagnostic(&report);
        report.is_empty()
    }

    /// Takes charge of a newly opened stream.
    pub fn adopt(&self, vm: &Vm, stream: Stream) -> SharedStream {
        // Forgotten handles hold descriptors until they are collected.
        vm.heap.note_external(BUFFER_SIZE);
        let stream = Rc::new(RefCell::new(stream));
        if stream.borrow().writable {
            stream.borrow().enlist(&self.outboxes);
            self.writers.borrow_mut().push(stream.clone());
        }
        stream
    }

    fn outputs(&self) -> Vec<SharedStream> {
        let standard = self.standard[1..].iter().filter_map(OnceCell::get);
        standard.chain(&*self.writers.borrow()).cloned().collect()
    }

    /// Calls `flush` on each stream that has bytes in its buffer, standard output first.
    pub fn for_each_unflushed(&self, flush: impl FnMut(&SharedStream)) {
        let (standard, writers) = (self.standard[1..].iter(), self.writers.borrow());
        let all = standard.filter_map(OnceCell::get).chain(&*writers);
        all.filter(|stream| stream.borrow().has_output()).for_each(flush);
    }

    fn is_standard(&self, which: Standard, stream: &SharedStream) -> bool {
        self.standard[which as usize].get().is_some_and(|own| Rc::ptr_eq(own, stream))
    }

    /// Whether it is standard output or standard error.
    pub fn is_console(&self, stream: &SharedStream) -> bool {
        self.is_standard_output(stream) || self.is_standard(Standard::Error, stream)
    }

    pub fn is_standard_output(&self, stream: &SharedStream) -> bool {
        self.is_standard(Standard::Output, stream)
    }

    /// Flushes every stream that will have it, and lets go of those that are done with.
    ///
    /// A stream that fails keeps its bytes, and reports the error when it is itself flushed.
    pub fn synchronize(&self) {
        self.synchronize_output();
        self.writers.borrow_mut().retain(|shared| {
            let mut stream = shared.borrow_mut();
            let is_wanted = Rc::strong_count(shared) > 1 || stream.is_pipe();
            if stream.flush(&self.waiter).is_err() || stream.is_open() && is_wanted {
                return true;
            }
            if let Err(error) = stream.close() {
                self.unreported.set(Some(describe_write(&error, stream.name.as_deref())));
            }
            false
        });
    }

    /// The same before the VM itself reads a file, which needs nothing if none is being written.
    pub fn synchronize_files(&self) {
        if !self.writers.borrow().is_empty() {
            self.synchronize();
        }
    }

    /// Flushes standard output if it will have it.
    pub fn synchronize_output(&self) {
        if let Some(output) = self.standard[Standard::Output as usize].get() {
            let _ = output.borrow_mut().flush(&self.waiter);
        }
    }

    /// Flushes one stream. An error is raised once, and the bytes that it concerns are dropped.
    pub fn flush(&self, vm: &Vm, stream: &SharedStream) -> Res<()> {
        self.synchronize_output();
        let flushed = stream.borrow_mut().flush(&self.waiter);
        flushed.map_err(|error| self.failed_write(vm, stream, &error))
    }

    /// Flushes a stream that an op has just written to. With tasks, only the writer waits.
    #[inline(never)]
    fn flush_after_write(&self, vm: &Vm, stream: &SharedStream) -> Res<()> {
        match vm.tasks.existing() {
            Some(scheduler) => scheduler.flush_after_write(vm, stream),
            None => self.flush(vm, stream),
        }
    }

    /// What to throw when a flush has failed.
    pub fn failed_write(&self, vm: &Vm, stream: &SharedStream, error: &io::Error) -> Throw {
        let thrown = write_error(vm, stream, error);
        if error.kind() != io::ErrorKind::Interrupted {
            stream.borrow_mut().discard_output();
        }
        if error.kind() == io::ErrorKind::BrokenPipe
            && (stream.borrow().descriptor() == Some(Standard::Output as i32)
                || self.is_standard_output(stream))
        {
            // Nobody is reading, and a handler that caught this might go on printing for ever.
            if let Some(hook) = self.on_closed_pipe.get() {
                hook(vm);
            }
            return thrown.past_handlers();
        }
        thrown
    }

    /// Flushes and closes one stream. It is closed even if that fails, unless by an interrupt.
    pub fn close(&self, vm: &Vm, stream: &SharedStream) -> Res<()> {
        let flushed = self.flush(vm, stream);
        if stream.borrow().has_output() {
            return flushed;
        }
        let number = stream.borrow().own_descriptor().map(|descriptor| descriptor.number());
        if let (Some(scheduler), Some(number)) = (vm.tasks.existing(), number) {
            scheduler.note_closing(vm, number);
        }
        let closed = stream.borrow_mut().close();
        flushed.and_then(|()| closed.map_err(|error| write_error(vm, stream, &error)))
    }

    /// Whether standard output has bytes in its buffer.
    #[inline]
    pub fn has_waiting_output(&self) -> bool {
        self.standard[Standard::Output as usize].get().is_some_and(|it| it.borrow().has_output())
    }

    /// Flushes standard output, if anything waits there.
    #[inline]
    pub fn flush_output(&self, vm: &Vm) -> Res<()> {
        if self.has_waiting_output() {
            self.flush(vm, self.stream(Standard::Output))
        } else {
            Ok(())
        }
    }

    /// Flushes every open handle, and returns the first error.
    pub fn flush_all(&self, vm: &Vm) -> Res<()> {
        let outcomes: Vec<_> = self.outputs().iter().map(|stream| self.flush(vm, stream)).collect();
        outcomes.into_iter().collect::<Res<()>>()?;
        self.unreported.take().map_or(Ok(()), |message| Err(vm.error(ErrorKind::PioError, message)))
    }
}

fn write_error(vm: &Vm, stream: &SharedStream, error: &io::Error) -> Throw {
    let message = describe_write(error, stream.borrow().name.as_deref());
    vm.system_error(ErrorKind::PioError, message, error)
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.synchronize();
    }
}
