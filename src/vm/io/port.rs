//! [`Port`]: strings to and from a stream, with errors as exceptions.

use super::SharedStream;
use crate::Vm;
use crate::os::error::message;
use crate::os::poller::READ;
use crate::os::stream::Stream;
use crate::tasks::Manner;
use pmc::prelude::*;
use pmc::types::Exception;
use pmc::{Chars, Encoding};
use std::cell::RefMut;
use std::io;

/// A read that runs again looks through the buffer again, so past this size it waits in place.
const MOST_TO_RESCAN: usize = 1 << 20;

/// How much to read.
#[derive(Clone, Copy)]
pub enum Amount {
    /// From a terminal or a socket, fewer if no more have come.
    Characters(usize),
    /// Up to and including this text.
    Through(Str),
    All,
}

/// With no encoding, it writes each string in that string's own, and reads UTF-8.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    vm: &'a Vm,
    stream: &'a SharedStream,
    encoding: Option<Encoding>,
    manner: Manner,
}

impl<'a> Port<'a> {
    #[inline]
    pub fn new(vm: &'a Vm, stream: &'a SharedStream, encoding: Option<Encoding>) -> Port<'a> {
        Port { vm, stream, encoding, manner: Manner::Restart }
    }

    /// For an op that has changed something before it reads, and so cannot run again.
    pub fn waiting_in_place(self) -> Port<'a> {
        Port { manner: Manner::InPlace, ..self }
    }

    /// The stream, if it is open in the direction that is asked for.
    #[inline]
    fn open_stream(self, to_write: bool) -> Res<RefMut<'a, Stream>> {
        let stream = self.stream.borrow_mut();
        let message = match to_write {
            true if stream.writable => return Ok(stream),
            false if stream.readable => return Ok(stream),
            _ if !stream.is_open() => "IO PMC FileHandle is not open",
            true => "IO PMC FileHandle is not in mode 2",
            false => "IO PMC FileHandle is not in mode 1",
        };
        Err(self.vm.error(ErrorKind::PioError, message))
    }

    /// Returns the number of bytes.
    #[inline]
    pub fn write(self, text: Str) -> Res<usize> {
        let encoding = match self.encoding {
            None | Some(Encoding::Binary) => text.encoding(),
            Some(encoding) => encoding.check_holds(self.vm, text.chars()).map(|()| encoding)?,
        };
        self.write_with(|output| encoding.encode(text.chars(), output))
    }

    /// Writes a string in its own encoding, and then the byte of a newline.
    #[inline]
    pub(super) fn write_line(self, text: Str) -> Res<()> {
        self.write_with(|output| {
            text.encoding().encode(text.chars(), output);
            output.push(b'\n');
        })?;
        Ok(())
    }

    pub fn write_bytes(self, bytes: &[u8]) -> Res<usize> {
        self.write_with(|output| output.extend_from_slice(bytes))
    }

    /// Writes bytes, and lets no other task run.
    pub fn write_exclusively(self, bytes: &[u8]) -> Res<()> {
        let (_, is_due) = self.open_stream(true)?.buffer(|output| output.extend_from_slice(bytes));
        if is_due { self.vm.io.flush(self.vm, self.stream) } else { Ok(()) }
    }

    /// Reads some bytes, or none at the end, and lets no other task run.
    pub fn read_exclusively(self, into: &mut [u8]) -> Res<usize> {
        if self.open_stream(false)?.unread().is_empty() {
            self.vm.io.synchronize();
            let filled = self.stream.borrow_mut().fill(&self.vm.io.waiter);
            self.vm.check_interrupt()?;
            filled.map_err(|error| self.read_error(&error))?;
        }
        let mut stream = self.stream.borrow_mut();
        let size = stream.unread().len().min(into.len());
        into[..size].copy_from_slice(&stream.unread()[..size]);
        stream.consume(size);
        stream.at_end = size == 0;
        Ok(size)
    }

    #[inline]
    fn write_with(self, produce: impl FnOnce(&mut Vec<u8>)) -> Res<usize> {
        // A flush may have to let other tasks run. Otherwise it can only throw, as an attempt may.
        if self.vm.tasks.existing().is_some() {
            self.vm.become_irrevocable()?;
        }
        self.vm.may_call_c_directly.set(false);
        let (size, is_due) = self.open_stream(true)?.buffer(produce);
        if is_due {
            self.vm.io.flush_after_write(self.vm, self.stream)?;
        }
        Ok(size)
    }

    pub fn read(self, amount: Amount) -> Res<Str> {
        self.take(amount, |bytes| self.decode(bytes))
    }

    /// The next character, which stays to be read.
    pub fn peek(self) -> Res<Str> {
        let (size, _) = self.await_input(Amount::Characters(1))?;
        self.decode(&self.stream.borrow().unread()[..size])
    }

    /// Consumes some input, even if `convert` refuses it, so that a program can go on past it.
    pub fn take<T>(self, amount: Amount, convert: impl FnOnce(&[u8]) -> Res<T>) -> Res<T> {
        let (size, is_last) = self.await_input(amount)?;
        let converted = convert(&self.stream.borrow().unread()[..size]);
        let mut stream = self.stream.borrow_mut();
        stream.consume(size);
        // As on Parrot, a command's output ends with the read that meets its end, and a file one later.
        stream.at_end = is_last && (size == 0 || stream.is_pipe());
        converted
    }

    fn decode(self, bytes: &[u8]) -> Res<Str> {
        let plainest = || if bytes.is_ascii() { Encoding::Ascii } else { Encoding::Utf8 };
        let encoding = self.encoding.unwrap_or_else(plainest);
        self.vm.str_from_bytes(bytes, encoding).map_err(|thrown| self.with_cause(thrown, encoding))
    }

    /// Adds to the error for bytes that do not decode where they came from, and what to do.
    #[cold]
    fn with_cause(self, thrown: Throw, encoding: Encoding) -> Throw {
        let exception = thrown.exception().and_then(Pmc::cast::<Exception>);
        if let Some(exception) =
            exception.filter(|it| it.kind.get() != ErrorKind::AllocationError as i64)
        {
            let stream = self.stream.borrow();
            let source = stream
                .name
                .as_ref()
                .map_or("the input".into(), |name| format!("'{}'", name.display()));
            exception.message.set(self.vm.str(&format!(
                "{}: {source} is not in {}; set the handle's encoding, such as 'iso-8859-1' or 'binary'",
                exception.message.get(),
                encoding.name(),
            )));
        }
        thrown
    }

    /// Buffers that much input, or all that there is. Returns its size, and whether the input ran out.
    fn await_input(self, amount: Amount) -> Res<(usize, bool)> {
        let encoding = self.encoding.unwrap_or(Encoding::Utf8);
        let mut encoded = Vec::new();
        let ending = match &amount {
            Amount::Through(text) => match text.chars() {
                Chars::Narrow(bytes) if encoding.unit() == 1 && bytes.is_ascii() => bytes,
                chars => {
                    encoding.check_holds(self.vm, chars)?;
                    encoding.encode(chars, &mut encoded);
                    &encoded
                }
            },
            _ => &[],
        };
        // What has been looked at is not looked at again, which keeps a long read linear.
        let (mut scanned, mut counted) = (0, 0);
        loop {
            let stream = self.open_stream(false)?;
            let unread = stream.unread();
            match amount {
                Amount::Characters(wanted) => {
                    let (count, size) = encoding.measure(&unread[scanned..], wanted - counted);
                    (counted, scanned) = (counted + count, scanned + size);
                    if counted == wanted
                        || counted > 0 && (stream.is_socket() || stream.is_terminal())
                    {
                        return Ok((scanned, false));
                    }
                }
                Amount::Through(_) => {
                    while let Some(at) =
                        Chars::Narrow(&unread[scanned..]).find(Chars::Narrow(ending))
                    {
                        if (scanned + at).is_multiple_of(encoding.unit()) {
                            return Ok((scanned + at + ending.len(), false));
                        }
                        scanned += at + 1;
                    }
                    scanned = unread.len().saturating_sub(ending.len());
                }
                Amount::All => {}
            }
            let (available, position) = (unread.len(), stream.position_in_input());
            drop(stream);
            let Some(filled) = self.fill()? else {
                // Another task may have read from it meanwhile.
                if self.stream.borrow().position_in_input() != position {
                    (scanned, counted) = (0, 0);
                }
                continue;
            };
            // The input may be endless, or may have ended only because the same Ctrl-C ended its writer.
            self.vm.check_interrupt()?;
            // The text will be a copy of the buffer.
            self.vm.require_memory(available)?;
            if !filled.map_err(|error| self.read_error(&error))? {
                return Ok((available, true));
            }
        }
    }

    /// Adds to the buffer, and says whether there was more. `None` if it has let other tasks run
    /// until there may be.
    fn fill(self) -> Res<Option<io::Result<bool>>> {
        let (vm, waiter) = (self.vm, &self.vm.io.waiter);
        let scheduler = vm.tasks.existing().filter(|_| self.stream.borrow().can_block());
        let Some(scheduler) = scheduler else {
            vm.io.synchronize();
            return Ok(Some(self.stream.borrow_mut().fill(waiter)));
        };
        if self.stream.borrow().is_socket() {
            scheduler.publish_output(vm);
        } else {
            scheduler.publish_prompt(vm);
        }
        let mut stream = self.stream.borrow_mut();
        let filled = stream.fill_now(waiter).transpose();
        if let (None, Some(descriptor)) = (&filled, stream.own_descriptor()) {
            let is_long = stream.unread().len() > MOST_TO_RESCAN;
            drop(stream);
            let manner = if is_long { Manner::InPlace } else { self.manner };
            scheduler.block_for(vm, descriptor, READ, manner)?;
        }
        Ok(filled)
    }

    fn read_error(self, error: &io::Error) -> Throw {
        let message = message("Read error", error, self.stream.borrow().name.as_deref());
        self.vm.system_error(ErrorKind::PioError, message, error)
    }
}
