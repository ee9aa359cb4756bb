//! [`Stream`]: buffered bytes to and from a file, a pipe or an embedder's writer.

use super::outbox::{Outbox, Outboxes, SignalCell};
use super::wait::{Waiter, read_at_once, write_at_once};
use super::{descriptor, signal};
use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::{Child, Command};
use std::rc::Rc;

pub const BUFFER_SIZE: usize = 1 << 16;

/// When written bytes go to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Buffering {
    Unbuffered,
    Line,
    #[default]
    Full,
}

impl Buffering {
    pub const ALL: [Buffering; 3] = [Buffering::Unbuffered, Buffering::Line, Buffering::Full];

    pub fn name(self) -> &'static str {
        ["unbuffered", "line-buffered", "full-buffered"][self as usize]
    }
}

#[derive(Default)]
enum Device {
    #[default]
    Closed,
    File(Rc<File>),
    Writer(Box<dyn Write>),
}

impl Device {
    fn file(&self) -> io::Result<&File> {
        match self {
            Device::File(file) => Ok(file),
            _ => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }
}

/// The open file, pipe or socket of a stream, to wait for. It keeps that open.
#[derive(Clone)]
pub struct Descriptor(pub(super) Rc<File>);

impl Descriptor {
    pub fn number(&self) -> i32 {
        self.0.as_raw_fd()
    }
}

/// A socket on its way to another thread, with what has been read from it but not used.
pub struct Detached {
    socket: OwnedFd,
    unread: Vec<u8>,
}

#[derive(Default)]
pub struct Stream {
    device: Device,
    /// A socket's descriptor never blocks.
    is_socket: bool,
    is_plain_file: OnceCell<bool>,
    /// The command at the other end of a pipe.
    child: Option<Child>,
    /// The descriptor that the device is a copy of.
    original: Option<i32>,
    /// The path or the command that it was opened with, for messages.
    pub name: Option<OsString>,
    pub readable: bool,
    pub writable: bool,
    pub buffering: Buffering,
    /// Whether the last read came back empty, or took the last of a command's output.
    pub at_end: bool,
    input: Vec<u8>,
    consumed: usize,
    /// How many bytes the program has had in all.
    taken: u64,
    output: Rc<SignalCell<Outbox>>,
}

impl Stream {
    pub fn new(file: impl Into<OwnedFd>, readable: bool, writable: bool) -> Stream {
        let file = Rc::new(File::from(file.into()));
        Stream { device: Device::File(file), readable, writable, ..Stream::default() }
    }

    /// A stream on a copy of a descriptor, so that closing it leaves the original open.
    pub fn copy_of(descriptor: i32, readable: bool, writable: bool) -> io::Result<Stream> {
        let file = descriptor::duplicate(descriptor)?;
        Ok(Stream { original: Some(descriptor), ..Stream::new(file, readable, writable) })
    }

    pub(super) fn on_socket(socket: impl Into<OwnedFd>) -> Stream {
        let buffering = Buffering::Unbuffered;
        Stream { is_socket: true, buffering, ..Stream::new(socket, true, true) }
    }

    /// Closes a socket's stream but not the socket, which another thread can then take up.
    pub fn detach(&mut self) -> io::Result<Detached> {
        let (socket, unread) = (self.device.file()?.try_clone()?.into(), self.unread().to_vec());
        self.close().map(|()| Detached { socket, unread })
    }

    pub fn reattach(Detached { socket, unread }: Detached) -> Stream {
        Stream { input: unread, ..Stream::on_socket(socket) }
    }

    pub fn to_writer(writer: Box<dyn Write>) -> Stream {
        Stream { device: Device::Writer(writer), writable: true, ..Stream::default() }
    }

    /// Starts a command, and reads both its output and its errors.
    pub fn from_command(mut command: Command) -> io::Result<Stream> {
        let (reader, writer) = io::pipe()?;
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
        Ok(Stream { child: Some(child), ..Stream::new(reader, true, false) })
    }

    /// Starts a command, and writes its input.
    pub fn to_command(mut command: Command) -> io::Result<Stream> {
        let (reader, writer) = io::pipe()?;
        let child = command.stdin(reader).spawn()?;
        Ok(Stream { child: Some(child), ..Stream::new(writer, false, true) })
    }

    /// Lets a dying process write what it has buffered. It must be closed before it is dropped.
    pub fn enlist(&self, outboxes: &Outboxes) {
        if let Device::File(file) = &self.device {
            self.output.with(|output| output.file = Some(file.clone()));
            outboxes.add(self.output.clone());
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.device, Device::Closed)
    }

    pub fn is_terminal(&self) -> bool {
        matches!(&self.device, Device::File(file) if file.is_terminal())
    }

    pub fn is_socket(&self) -> bool {
        self.is_socket
    }

    /// Whether reading or writing it can wait for another program.
    pub fn can_block(&self) -> bool {
        let Device::File(file) = &self.device else { return false };
        let is_plain = || file.metadata().is_ok_and(|file| file.is_file());
        self.is_socket || !*self.is_plain_file.get_or_init(is_plain)
    }

    /// Whether it is a device that nobody watches, such as `/dev/null`.
    pub fn is_sink(&self) -> bool {
        use std::io::IsTerminal;
        use std::os::unix::fs::FileTypeExt;
        let Device::File(file) = &self.device else { return false };
        file.metadata().is_ok_and(|it| it.file_type().is_char_device()) && !file.is_terminal()
    }

    pub fn own_descriptor(&self) -> Option<Descriptor> {
        let Device::File(file) = &self.device else { return None };
        Some(Descriptor(file.clone()))
    }

    pub fn is_pipe(&self) -> bool {
        self.child.is_some()
    }

    pub fn descriptor(&self) -> Option<i32> {
        let Device::File(file) = &self.device else { return None };
        self.original.or(Some(file.as_raw_fd()))
    }

    /// Its descriptor, which the commands that are started from now on can use.
    pub fn share_descriptor(&self) -> Option<i32> {
        if self.original.is_none() {
            descriptor::share_with_commands(self.device.file().ok()?);
        }
        self.descriptor()
    }

    /// Buffers what `produce` appends. Returns its size, and whether a flush is due.
    #[inline]
    pub fn buffer(&mut self, produce: impl FnOnce(&mut Vec<u8>)) -> (usize, bool) {
        if !self.unread().is_empty() && !self.is_socket {
            // Writing goes where the program has read to. A terminal has no position to restore.
            let _ = self.seek_flushed(SeekFrom::Current(0));
        }
        self.output.with(|Outbox { bytes, .. }| {
            let start = bytes.len();
            produce(bytes);
            let is_due = match self.buffering {
                _ if bytes.len() >= BUFFER_SIZE => true,
                Buffering::Unbuffered => true,
                Buffering::Line => bytes[start..].contains(&b'\n'),
                Buffering::Full => false,
            };
            (bytes.len() - start, is_due)
        })
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        self.output.with(|output| !output.bytes.is_empty())
    }

    /// After an error, what the device did not take is still buffered.
    pub fn flush(&mut self, waiter: &Waiter) -> io::Result<()> {
        self.output.with(|output| match &mut self.device {
            Device::File(file) if !output.bytes.is_empty() => {
                signal::without_sigpipe(|| drain(output, |bytes| waiter.write(file, bytes)))
            }
            Device::Writer(writer) => signal::without_sigpipe(|| {
                drain(output, |bytes| write_uninterrupted(writer, bytes))?;
                writer.flush()
            }),
            _ => Ok(()),
        })
    }

    /// Writes what the device takes without waiting for a reader. Says whether that was all.
    pub fn flush_now(&mut self, waiter: &Waiter) -> io::Result<bool> {
        if !self.can_block() {
            return self.flush(waiter).map(|()| true);
        }
        let mut file = self.device.file()?;
        let write = |bytes: &[u8]| match self.is_socket {
            true => write_uninterrupted(&mut file, bytes),
            false => match write_at_once(file, bytes)? {
                0 => Err(io::ErrorKind::WouldBlock.into()),
                taken => Ok(taken),
            },
        };
        match self.output.with(|output| signal::without_sigpipe(|| drain(output, write))) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Takes what has been buffered since the last newline, unless that fills the buffer.
    pub fn take_unfinished_line(&mut self) -> Vec<u8> {
        self.output.with(|output| {
            let whole = memchr::memrchr(b'\n', output.unsent()).map_or(0, |at| at + 1);
            let is_short = output.unsent().len() - whole < BUFFER_SIZE;
            if is_short { output.bytes.split_off(output.sent + whole) } else { Vec::new() }
        })
    }

    /// Gives up on the buffered output, once its loss has been reported.
    pub fn discard_output(&mut self) {
        self.output.with(Outbox::clear);
    }

    /// Closes the device. Flush first.
    pub fn close(&mut self) -> io::Result<()> {
        let Stream { device, child, name, output, .. } = std::mem::take(self);
        (self.child, self.name) = (child, name);
        output.with(std::mem::take);
        match device {
            Device::File(file) => Rc::into_inner(file).map_or(Ok(()), descriptor::close),
            _ => Ok(()),
        }
    }

    /// The command of a closed pipe, to wait for.
    pub fn take_child(&mut self) -> Option<Child> {
        self.child.take()
    }

    /// The bytes that have come from the device, but that the program has not had yet.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    #[inline]
    pub fn consume(&mut self, size: usize) {
        self.consumed += size;
        self.taken += size as u64;
    }

    /// A number that changes whenever input is consumed.
    pub fn position_in_input(&self) -> u64 {
        self.taken
    }

    /// Adds to [`Stream::unread`]. Returns false at the end of the input.
    pub fn fill(&mut self, waiter: &Waiter) -> io::Result<bool> {
        self.flush(waiter)?;
        let (file, input) = (self.device.file()?, &mut self.input);
        input.drain(..std::mem::take(&mut self.consumed));
        let start = input.len();
        if start > pmc::string::MAX_STRING_LENGTH {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        pmc::heap::fallibly(|| input.try_reserve(BUFFER_SIZE))?;
        input.resize(start + BUFFER_SIZE, 0);
        let outcome = waiter.read(file, &mut input[start..]);
        input.truncate(start + outcome.as_ref().unwrap_or(&0));
        Ok(outcome? > 0)
    }

    /// [`Stream::fill`], or `None` if that would wait. The buffer grows only by what has come, so
    /// that an idle connection takes no memory.
    pub fn fill_now(&mut self, waiter: &Waiter) -> io::Result<Option<bool>> {
        let (file, input) = (self.device.file()?, &mut self.input);
        input.drain(..std::mem::take(&mut self.consumed));
        if input.len() > pmc::string::MAX_STRING_LENGTH {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let mut scratch = waiter.scratch.borrow_mut();
        scratch.resize(BUFFER_SIZE, 0);
        let Some(size) = read_at_once(file, &mut scratch, self.is_socket)? else { return Ok(None) };
        pmc::heap::fallibly(|| input.try_reserve(size))?;
        input.extend_from_slice(&scratch[..size]);
        Ok(Some(size > 0))
    }

    pub fn seek(&mut self, to: SeekFrom, waiter: &Waiter) -> io::Result<u64> {
        self.flush(waiter)?;
        self.seek_flushed(to)
    }

    fn seek_flushed(&mut self, mut to: SeekFrom) -> io::Result<u64> {
        if let SeekFrom::Current(offset) = &mut to {
            *offset = offset.saturating_sub(self.unread().len() as i64);
        }
        let position = self.device.file()?.seek(to)?;
        self.input.clear();
        (self.consumed, self.at_end) = (0, false);
        Ok(position)
    }

    pub fn position(&mut self, waiter: &Waiter) -> io::Result<u64> {
        self.flush(waiter)?;
        Ok(self.device.file()?.stream_position()?.saturating_sub(self.unread().len() as u64))
    }
}

fn drain(output: &mut Outbox, mut write: impl FnMut(&[u8]) -> io::Result<usize>) -> io::Result<()> {
    while !output.unsent().is_empty() {
        match write(output.unsent())? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            taken => output.sent += taken.min(output.unsent().len()),
        }
    }
    output.clear();
    Ok(())
}

fn write_uninterrupted(writer: &mut dyn Write, bytes: &[u8]) -> io::Result<usize> {
    loop {
        match writer.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
