//! Writes that would block.
//!
//! An op that writes cannot run again, so it finishes with its bytes still in the stream's buffer.
//! The scheduler sends them as the reader makes room, and the task waits for that before its next op.

use super::fiber::State;
use super::threads::Threads;
use super::{Manner, Scheduler};
use crate::os::poller::{EXCEPTION, READ, WRITE};
use crate::vm::io::SharedStream;
use crate::{Standard, Vm};
use hashbrown::HashMap;
use pmc::heap::Request;
use pmc::prelude::*;
use std::cell::RefCell;
use std::io;

#[derive(Default)]
pub struct Backlog {
    /// The streams whose readers are behind, by descriptor.
    streams: RefCell<HashMap<i32, SharedStream>>,
    /// The address of the fiber that has just added to one, and that descriptor.
    latest_write: Cell<Option<(usize, i32)>>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.streams.borrow().is_empty()
    }

    /// Sends what a descriptor has room for. Says whether it is done with. A stream that fails
    /// keeps its bytes, so the program's next use of it fails too.
    pub fn drain(&self, vm: &Vm, number: i32) -> bool {
        let mut streams = self.streams.borrow_mut();
        let Some(stream) = streams.get(&number) else { return true };
        let is_done = stream.borrow_mut().flush_now(&vm.io.waiter).unwrap_or(true);
        if is_done {
            streams.remove(&number);
        }
        is_done
    }
}

impl Scheduler {
    /// Sends what fits, and the rest later. Gives the stream's descriptor if some is left.
    fn send_or_postpone(&self, vm: &Vm, stream: &SharedStream) -> io::Result<Option<i32>> {
        let is_done = stream.borrow_mut().flush_now(&vm.io.waiter)?;
        let descriptor = if is_done { None } else { stream.borrow().own_descriptor() };
        let Some(descriptor) = descriptor else { return Ok(None) };
        if self.watch(vm, &descriptor).is_err() {
            return stream.borrow_mut().flush(&vm.io.waiter).map(|()| None);
        }
        self.backlog.streams.borrow_mut().insert(descriptor.number(), stream.clone());
        self.turns.keep_time(vm);
        Ok(Some(descriptor.number()))
    }

    /// Hands all that the program has written to the system, as far as that takes no waiting.
    pub fn publish_output(&self, vm: &Vm) {
        // A stream that fails keeps its bytes, and reports the error when it is itself flushed.
        vm.io.for_each_unflushed(|stream| _ = self.send_whole_lines(vm, stream));
    }

    /// The same before a read, which the user must see the prompt of.
    pub fn publish_prompt(&self, vm: &Vm) {
        vm.io.for_each_unflushed(|stream| _ = self.send_or_postpone(vm, stream));
    }

    /// The same, but for standard output and standard error.
    pub(super) fn publish_files(&self, vm: &Vm) {
        vm.io.for_each_unflushed(|stream| {
            if !vm.io.is_console(stream) {
                _ = self.send_or_postpone(vm, stream);
            }
        });
    }

    /// Like [`Scheduler::send_or_postpone`], but keeps the start of a line back while other
    /// threads' lines may land in the middle of it.
    fn send_whole_lines(&self, vm: &Vm, stream: &SharedStream) -> io::Result<Option<i32>> {
        let is_shared = |threads: &Threads| vm.io.is_console(stream) && threads.expects_lines();
        if !self.threads.get().is_some_and(|threads| is_shared(threads)) {
            return self.send_or_postpone(vm, stream);
        }
        let unfinished = stream.borrow_mut().take_unfinished_line();
        let outcome = self.send_or_postpone(vm, stream);
        stream.borrow_mut().buffer(|bytes| bytes.extend(unfinished));
        outcome
    }

    /// Writes another thread's lines, ahead of any that this one has only begun.
    pub(super) fn print_lines(&self, vm: &Vm, which: Standard, lines: &[u8]) -> Res<()> {
        let shared = vm.io.stream(which);
        let mut stream = shared.borrow_mut();
        if !stream.writable {
            return Ok(());
        }
        let unfinished = stream.take_unfinished_line();
        let (_, is_due) = stream.buffer(|bytes| bytes.extend_from_slice(lines));
        drop(stream);
        if is_due && which == Standard::Error {
            _ = self.send_whole_lines(vm, vm.io.stream(Standard::Output));
        }
        // Waiting here is what holds back workers that print faster than the reader reads.
        let flushed = if is_due { shared.borrow_mut().flush(&vm.io.waiter) } else { Ok(()) };
        shared.borrow_mut().buffer(|bytes| bytes.extend(unfinished));
        flushed.map_err(|error| vm.io.failed_write(vm, shared, &error))
    }

    /// Flushes a stream that the running op has written to.
    pub fn flush_after_write(&self, vm: &Vm, stream: &SharedStream) -> Res<()> {
        if !vm.io.is_standard_output(stream) {
            self.publish_before(vm, stream);
        }
        match self.send_whole_lines(vm, stream) {
            Ok(None) => {}
            Ok(Some(number)) => {
                let writer = self.current.get().key();
                self.backlog.latest_write.set(Some((writer, number)));
                vm.heap.requests().raise(Request::Schedule);
            }
            Err(error) => return Err(vm.io.failed_write(vm, stream, &error)),
        }
        Ok(())
    }

    /// A peer that hears from the program may look at its files next.
    fn publish_before(&self, vm: &Vm, stream: &SharedStream) {
        if stream.borrow().is_socket() {
            self.publish_output(vm);
        } else if self.threads.get().is_some_and(|threads| threads.expects_lines()) {
            _ = self.send_whole_lines(vm, vm.io.stream(Standard::Output));
        } else {
            vm.io.synchronize_output();
        }
    }

    /// Blocks the running task if its last op has left bytes unsent, and says whether it has.
    pub(super) fn await_backlog(&self, vm: &Vm) -> Res<bool> {
        let fiber = self.current.get();
        let written = self.backlog.latest_write.take();
        let Some((_, number)) = written.filter(|it| it.0 == fiber.key()) else {
            return Ok(false);
        };
        let stream = self.backlog.streams.borrow().get(&number).cloned();
        let Some(descriptor) = stream.and_then(|it| it.borrow().own_descriptor()) else {
            return Ok(false);
        };
        fiber.deadline.set(0);
        self.enlist(vm, fiber, &[(descriptor, WRITE)])?;
        fiber.set_state(State::Blocked);
        Ok(true)
    }

    /// Waits until a stream can be flushed at once, which includes failing.
    pub fn await_flush(&self, vm: &Vm, stream: &SharedStream) -> Res<()> {
        if !vm.io.is_standard_output(stream) && stream.borrow().has_output() {
            self.publish_before(vm, stream);
        }
        while let Ok(Some(_)) = self.send_or_postpone(vm, stream) {
            let Some(descriptor) = stream.borrow().own_descriptor() else { break };
            self.block_for(vm, descriptor, WRITE, Manner::Restart)?;
        }
        Ok(())
    }

    /// Wakes the tasks that wait for a descriptor, which is about to be closed.
    pub fn note_closing(&self, vm: &Vm, number: i32) {
        self.backlog.streams.borrow_mut().remove(&number);
        self.wake_on(vm, number, READ | WRITE | EXCEPTION);
    }
}
