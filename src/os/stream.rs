//! [`Stream`]: buffered bytes to and from a file, a pipe or an embedder's writer.

use super::{descriptor, signal};
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::{Child, ExitStatus};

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
    File(File),
    Writer(Box<dyn Write>),
}

#[derive(Default)]
pub struct Stream {
    device: Device,
    /// The command at the other end of a pipe.
    child: Option<Child>,
    /// The descriptor that the device is a copy of.
    original: Option<i32>,
    pub readable: bool,
    pub writable: bool,
    pub buffering: Buffering,
    /// Whether the last read came back empty.
    pub at_end: bool,
    input: Vec<u8>,
    consumed: usize,
    /// Written, but not yet given to the device.
    output: Vec<u8>,
}

impl Stream {
    pub fn new(file: impl Into<OwnedFd>, readable: bool, writable: bool) -> Stream {
        Stream { device: Device::File(file.into().into()), readable, writable, ..Stream::default() }
    }

    /// A stream on a copy of a descriptor, so that closing it leaves the original open.
    pub fn copy_of(descriptor: i32, readable: bool, writable: bool) -> io::Result<Stream> {
        let file = descriptor::duplicate(descriptor)?;
        Ok(Stream { original: Some(descriptor), ..Stream::new(file, readable, writable) })
    }

    pub fn to_writer(writer: Box<dyn Write>) -> Stream {
        Stream { device: Device::Writer(writer), writable: true, ..Stream::default() }
    }

    /// A stream on whichever of the child's output and input is a pipe.
    pub fn to_child(mut child: Child) -> Stream {
        let stream = match (child.stdout.take(), child.stdin.take()) {
            (Some(pipe), _) => Stream::new(pipe, true, false),
            (_, Some(pipe)) => Stream::new(pipe, false, true),
            _ => Stream::default(),
        };
        Stream { child: Some(child), ..stream }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.device, Device::Closed)
    }

    pub fn is_terminal(&self) -> bool {
        matches!(&self.device, Device::File(file) if file.is_terminal())
    }

    pub fn is_pipe(&self) -> bool {
        self.child.is_some()
    }

    pub fn descriptor(&self) -> Option<i32> {
        let Device::File(file) = &self.device else { return None };
        self.original.or(Some(file.as_raw_fd()))
    }

    fn file(&mut self) -> io::Result<&mut File> {
        match &mut self.device {
            Device::File(file) => Ok(file),
            _ => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }

    /// Buffers what `produce` appends. Returns its size, and whether a flush is due.
    #[inline]
    pub fn buffer(&mut self, produce: impl FnOnce(&mut Vec<u8>)) -> (usize, bool) {
        if !self.unread().is_empty() {
            // Writing goes where the program has read to. A terminal has no position to restore.
            let _ = self.seek(SeekFrom::Current(0));
        }
        let start = self.output.len();
        produce(&mut self.output);
        let is_due = match self.buffering {
            _ if self.output.len() >= BUFFER_SIZE => true,
            Buffering::Unbuffered => true,
            Buffering::Line => self.output[start..].contains(&b'\n'),
            Buffering::Full => false,
        };
        (self.output.len() - start, is_due)
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// After an error, what the device did not take is still buffered.
    pub fn flush(&mut self) -> io::Result<()> {
        let device: &mut dyn Write = match &mut self.device {
            Device::File(file) if !self.output.is_empty() => file,
            Device::Writer(writer) => writer,
            _ => return Ok(()),
        };
        signal::without_sigpipe(|| {
            while !self.output.is_empty() {
                match device.write(&self.output) {
                    Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                    Ok(taken) => drop(self.output.drain(..taken)),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            device.flush()
        })
    }

    /// Gives up on the buffered output, once its loss has been reported.
    pub fn discard_output(&mut self) {
        self.output.clear();
    }

    /// Closes the device. Flush first.
    pub fn close(&mut self) -> io::Result<()> {
        let Stream { device, child, .. } = std::mem::take(self);
        self.child = child;
        if let Device::File(file) = device { descriptor::close(file) } else { Ok(()) }
    }

    /// Waits for the command of a closed pipe.
    pub fn wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.take().map(|mut child| child.wait()).transpose()
    }

    /// The bytes that have come from the device, but that the program has not had yet.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    #[inline]
    pub fn consume(&mut self, size: usize) {
        self.consumed += size;
    }

    /// Adds to [`Stream::unread`]. Returns false at the end of the input.
    pub fn fill(&mut self) -> io::Result<bool> {
        self.flush()?;
        self.input.drain(..std::mem::take(&mut self.consumed));
        let mut input = std::mem::take(&mut self.input);
        let outcome = self.file().and_then(|file| read_more(file, &mut input));
        self.input = input;
        outcome
    }

    pub fn seek(&mut self, mut to: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        if let SeekFrom::Current(offset) = &mut to {
            *offset = offset.saturating_sub(self.unread().len() as i64);
        }
        let position = self.file()?.seek(to)?;
        self.input.clear();
        (self.consumed, self.at_end) = (0, false);
        Ok(position)
    }

    pub fn position(&mut self) -> io::Result<u64> {
        self.flush()?;
        Ok(self.file()?.stream_position()?.saturating_sub(self.unread().len() as u64))
    }
}

fn read_more(file: &mut File, input: &mut Vec<u8>) -> io::Result<bool> {
    let start = input.len();
    if start > pmc::string::MAX_STRING_LENGTH {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    pmc::heap::fallibly(|| input.try_reserve(BUFFER_SIZE))?;
    input.resize(start + BUFFER_SIZE, 0);
    let outcome = loop {
        match file.read(&mut input[start..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => break outcome,
        }
    };
    input.truncate(start + outcome.as_ref().unwrap_or(&0));
    Ok(outcome? > 0)
}
