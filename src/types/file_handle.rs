use super::Handle;
use crate::Vm;
use crate::os::child;
use crate::os::error::{self, describe};
use crate::os::stream::{BUFFER_SIZE, Buffering, Stream};
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use crate::vm::io::{Amount, Port, SharedStream};
use pmc::image::{Fault, ImageResult, ImageSink};
use pmc::prelude::*;
use pmc::types::ByteBuffer;
use pmc::{Chars, Encoding};
use std::fs::OpenOptions;
use std::io::{self, Seek, SeekFrom, Write};

/// A file, a standard stream, or a pipe to or from a command.
#[pmc_type]
pub struct FileHandle {
    base: Handle,
    stream: Boxed<Connection>,
    exit_status: Cell<i64>,
    /// What `buffer_type` and `buffer_size` were given.
    #[attribute(private)]
    buffer_type: Field<Str>,
    #[attribute(private)]
    buffer_size: Cell<i64>,
}

#[derive(Default)]
pub struct Connection(SharedStream);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Connection {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Self {
        Connection(self.0.clone())
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.0.borrow().is_open() { Err(Fault::new("it is open")) } else { to.empty() }
    }
}

/// What the letters of a mode ask for.
#[derive(Clone, Copy)]
struct Mode {
    read: bool,
    write: bool,
    append: bool,
    pipe: bool,
}

impl Mode {
    /// None if it neither reads nor writes.
    fn parse(letters: Str) -> Option<Mode> {
        let has = |letter: u8| letters.chars().find(Chars::Narrow(&[letter])).is_some();
        let (read, append, pipe) = (has(b'r'), has(b'a'), has(b'p'));
        let write = has(b'w') || append;
        (read || write).then_some(Mode { read, write, append, pipe })
    }

    fn open(self, vm: &Vm, path: Str) -> io::Result<Stream> {
        if self.pipe {
            let command = child::shell(&vm.io.environment, &to_os_string(path));
            return if self.read {
                Stream::from_command(command)
            } else {
                Stream::to_command(command)
            };
        }
        if let Some(text) = crate::loader::bundled_file(&path.to_string()).filter(|_| !self.write) {
            let mut copy = tempfile::tempfile()?;
            copy.write_all(text.as_bytes())?;
            return copy.rewind().map(|()| Stream::new(copy, true, false));
        }
        let file = OpenOptions::new()
            .read(self.read)
            .write(self.write)
            .create(self.write)
            .append(self.append)
            .truncate(self.write && !self.append)
            .open(to_os_string(path))?;
        let kind = file.metadata()?.file_type();
        if kind.is_dir() {
            return Err(error::is_a_directory());
        }
        let mut stream = Stream::new(file, self.read, self.write);
        if !kind.is_file() && !stream.is_sink() {
            // A terminal or a named pipe may lead to where standard output does.
            stream.buffering = Buffering::Line;
        }
        Ok(stream)
    }
}

#[pmc_impl]
impl FileHandle {
    pub fn around(vm: &Vm, stream: SharedStream) -> Ref<FileHandle> {
        let handle = vm.create::<FileHandle>();
        handle.stream.borrow_mut().0 = stream;
        handle
    }

    /// A handle on a copy of a descriptor, if that is open and the mode is valid.
    pub fn on_descriptor(vm: &Vm, descriptor: i64, letters: Str) -> Option<Ref<FileHandle>> {
        let mode = Mode::parse(letters)?;
        let mut stream =
            match Stream::copy_of(descriptor.try_into().unwrap_or(-1), mode.read, mode.write) {
                Ok(stream) => stream,
                Err(error) => {
                    vm.note_failure(&error);
                    return None;
                }
            };
        // Another handle may write to the same place.
        stream.buffering = Buffering::Unbuffered;
        let handle = FileHandle::around(vm, vm.io.adopt(vm, stream));
        handle.note_opening(vm, None, Some(letters));
        Some(handle)
    }

    #[inline]
    pub fn shared(&self) -> SharedStream {
        self.stream.borrow().0.clone()
    }

    #[inline]
    fn with_port<T>(&self, vm: &Vm, work: impl FnOnce(Port) -> Res<T>) -> Res<T> {
        work(Port::new(vm, &self.shared(), self.chosen_encoding(vm)?))
    }

    /// Makes it stand for a stream that has just been opened.
    pub fn attach(&self, stream: SharedStream) {
        self.stream.borrow_mut().0 = stream;
        self.apply_buffer_type();
    }

    /// Lets other tasks run until flushing it would not wait.
    fn await_flush(this: Ref<Self>, vm: &Vm) -> Res<()> {
        vm.tasks.existing().map_or(Ok(()), |scheduler| scheduler.await_flush(vm, &this.shared()))
    }

    fn apply_buffer_type(&self) {
        let name = self.buffer_type.get();
        if let Some(chosen) = Buffering::ALL.into_iter().find(|kind| name == kind.name()) {
            self.shared().borrow_mut().buffering = chosen;
        }
    }

    /// Moves by `offset` from the start (0), the position (1) or the end (2).
    pub fn move_to(&self, vm: &Vm, whence: i64, offset: i64) -> io::Result<()> {
        let to = match whence {
            0 if offset >= 0 => SeekFrom::Start(offset as u64),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(error::invalid_argument()),
        };
        self.shared().borrow_mut().seek(to, &vm.io.waiter).map(drop)
    }

    #[vtable]
    fn get_bool(this: Ref<Self>, vm: &Vm) -> bool {
        !Self::eof(this, vm)
    }

    /// Opens a path in a mode made of `r` (read), `w` (write), `a` (append), `b` (binary) and `p` (command).
    #[method]
    pub fn open(this: Ref<Self>, vm: &Vm, path: Option<Str>, mode: Option<Str>) -> Res<Ref<Self>> {
        if !Self::is_closed(this, vm) {
            return Err(vm.error(ErrorKind::PioError, "Cannot reopen already open FileHandle"));
        }
        let (letters, path) = (this.note_opening(vm, path, mode), this.filename.get());
        if path.is_null() {
            return Err(vm.error(ErrorKind::PioError, "Cannot open FileHandle, no path"));
        }
        let invalid = || vm.error(ErrorKind::InvalidOperation, "Invalid mode for file open");
        let mode = Mode::parse(letters).ok_or_else(invalid)?;
        if mode.pipe && mode.read && mode.write {
            return Err(vm.error(ErrorKind::PioError, format!("Invalid pipe mode: {letters}")));
        }
        vm.require(if mode.pipe { Capability::Commands } else { Capability::Files })?;
        vm.publish_output()?;
        let mut opened = mode.open(vm, path);
        if opened.as_ref().is_err_and(error::is_out_of_descriptors) {
            // Handles that were dropped without being closed still hold their descriptors.
            vm.collect_garbage(true)?;
            vm.publish_output()?;
            opened = mode.open(vm, path);
        }
        let mut stream = opened.map_err(|error| {
            let (reason, number) = (describe(&error), error.raw_os_error().unwrap_or(0));
            let message =
                format!("Unable to open filehandle from path '{path}': {reason}({number})");
            vm.system_error(ErrorKind::PioError, message, &error)
        })?;
        stream.name = Some(to_os_string(path));
        this.attach(vm.io.adopt(vm, stream));
        Ok(this)
    }

    /// Flushes and closes it, and waits for its command if it has one. Gives -1 if it was not open,
    /// and for a standard stream, which is flushed and stays open.
    #[method]
    pub fn close(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Self::await_flush(this, vm)?;
        if Self::is_closed(this, vm) {
            return Ok(-1);
        }
        let stream = this.shared();
        if vm.io.is_any_standard(&stream) {
            return vm.io.flush(vm, &stream).map(|()| -1);
        }
        let closed = vm.io.close(vm, &stream);
        if !Self::is_closed(this, vm) {
            return closed.map(|()| 0);
        }
        let command = stream.borrow_mut().take_child();
        if let Some(command) = command {
            let status = vm.wait_for(command)?;
            this.exit_status.set(status.code().unwrap_or(1).into());
        }
        closed.map(|()| 0)
    }

    /// Whether it is not open.
    #[method]
    pub fn is_closed(this: Ref<Self>, _: &Vm) -> bool {
        !this.shared().borrow().is_open()
    }

    /// Whether it is closed, its last read found nothing left, or that took the last of a command's output.
    #[method]
    fn eof(this: Ref<Self>, vm: &Vm) -> bool {
        Self::is_closed(this, vm) || this.shared().borrow().at_end
    }

    /// The exit status of its command, once it is closed.
    #[method]
    fn exit_status(this: Ref<Self>, _: &Vm) -> i64 {
        this.exit_status.get()
    }

    /// Whether it is a terminal.
    #[method]
    fn isatty(this: Ref<Self>, _: &Vm) -> bool {
        this.shared().borrow().is_terminal()
    }

    /// Its file descriptor, or -1. Commands that are started from now on can use it.
    #[method]
    #[method(name = "handle")]
    fn get_fd(this: Ref<Self>, _: &Vm) -> i64 {
        this.shared().borrow().share_descriptor().unwrap_or(-1).into()
    }

    /// Writes a value, and gives the number of bytes.
    #[method]
    #[method(name = "puts")]
    pub fn print(this: Ref<Self>, vm: &Vm, text: Str) -> Res<i64> {
        Ok(this.with_port(vm, |port| port.write(text))? as i64)
    }

    /// Writes a ByteBuffer, or that many of its first bytes, and gives their number.
    #[method]
    fn write_bytes(
        this: Ref<Self>,
        vm: &Vm,
        buffer: Ref<ByteBuffer>,
        count: Option<i64>,
    ) -> Res<i64> {
        let bytes: Vec<u8> = buffer.bytes.iter().take(count.unwrap_or(-1) as usize).collect();
        Ok(this.with_port(vm, |port| port.write_bytes(&bytes))? as i64)
    }

    /// Hands what has been written to the system.
    #[method]
    pub fn flush(this: Ref<Self>, vm: &Vm) -> Res<()> {
        Self::await_flush(this, vm)?;
        if Self::is_closed(this, vm) {
            return Err(vm.error(ErrorKind::PioError, "Cannot flush a closed handle"));
        }
        vm.io.flush(vm, &this.shared())
    }

    /// Reads up to that many characters, or all if the count is negative.
    #[method]
    pub fn read(this: Ref<Self>, vm: &Vm, count: i64) -> Res<Str> {
        if count == 0 {
            return Ok(vm.empty_str());
        }
        this.with_port(vm, |port| port.read(Amount::Characters(count as usize)))
    }

    /// Reads up to that many bytes, or a buffer's worth, into a new ByteBuffer.
    #[method]
    fn read_bytes(this: Ref<Self>, vm: &Vm, count: Option<i64>) -> Res<Ref<ByteBuffer>> {
        let count = count.and_then(|count| count.try_into().ok()).unwrap_or(BUFFER_SIZE);
        let (buffer, stream) = (vm.create::<ByteBuffer>(), this.shared());
        let port = Port::new(vm, &stream, Some(Encoding::Binary));
        port.take(Amount::Characters(count), |bytes| buffer.bytes.extend(vm, bytes))
            .map(|()| buffer)
    }

    /// Reads up to and including the record separator, or the given ending.
    #[method]
    pub fn readline(this: Ref<Self>, vm: &Vm, ending: Option<Str>) -> Res<Str> {
        let ending = this.line_ending(vm, ending);
        this.with_port(vm, |port| port.read(Amount::Through(ending)))
    }

    /// Shows a prompt on standard error, and reads a line without its ending. Null at the end of input.
    #[method]
    fn readline_interactive(this: Ref<Self>, vm: &Vm, prompt: Option<Str>) -> Res<Value> {
        vm.io.write_error(vm, &prompt.unwrap_or_default().to_string());
        let through = Amount::Through(vm.intern("\n"));
        let line = this.with_port(vm, |port| port.waiting_in_place().read(through))?;
        let ending =
            line.chars().iter().rev().take_while(|&code| matches!(code, 0x0a | 0x0d)).count();
        Ok(if line.is_empty() {
            Value::NULL
        } else {
            line.slice(vm, 0..line.len() - ending).into()
        })
    }

    /// Reads all that is left. Given a path, an unopened handle reads that whole file.
    #[method]
    fn readall(this: Ref<Self>, vm: &Vm, path: Option<Str>) -> Res<Str> {
        if path.unwrap_or_default().is_null() {
            return this.with_port(vm, |port| port.read(Amount::All));
        }
        Self::open(this, vm, path, Some(vm.intern("r")))?;
        let text = this.with_port(vm, |port| port.waiting_in_place().read(Amount::All));
        Self::close(this, vm).and(text)
    }

    /// The next character, which stays to be read. Null if it is closed.
    #[method]
    fn peek(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        if Self::is_closed(this, vm) {
            Ok(Str::NULL)
        } else {
            this.with_port(vm, |port| port.peek())
        }
    }

    /// Moves from the start (0), the position (1) or the end (2) by an offset, plus 2 GiB times any third argument.
    #[method]
    fn seek(
        this: Ref<Self>,
        vm: &Vm,
        whence: i64,
        offset: i64,
        overflow: Option<i64>,
    ) -> Res<Ref<Self>> {
        let offset = offset.wrapping_add(overflow.unwrap_or(0) << 31);
        let failed = |error| {
            let message =
                error::message("seek failed", &error, this.shared().borrow().name.as_deref());
            vm.system_error(ErrorKind::InvalidOperation, message, &error)
        };
        this.move_to(vm, whence, offset).map(|()| this).map_err(failed)
    }

    /// Its position in bytes, and the high half of that. A pipe's is -1.
    #[method]
    fn tell(this: Ref<Self>, vm: &Vm) -> Values {
        let known = this.shared().borrow_mut().position(&vm.io.waiter);
        if let Err(error) = &known {
            vm.note_failure(error);
        }
        let position =
            known.map_or(if Self::is_closed(this, vm) { 0 } else { -1 }, |bytes| bytes as i64);
        [position.into(), (position >> 32).into()].into()
    }

    /// Gives or sets its buffering: `unbuffered`, `line-buffered` or `full-buffered`.
    #[method]
    fn buffer_type(this: Ref<Self>, vm: &Vm, name: Option<Str>) -> Res<Str> {
        if let Some(name) = name {
            this.buffer_type.set(name);
            this.apply_buffer_type();
            vm.io.flush(vm, &this.shared())?;
        }
        Ok(vm.intern(this.shared().borrow().buffering.name()))
    }

    /// Gives or notes the size of its buffer. 0 turns buffering off.
    #[method]
    fn buffer_size(this: Ref<Self>, vm: &Vm, size: Option<i64>) -> Res<i64> {
        if let Some(size) = size {
            this.buffer_size.set(size);
        }
        let unbuffered = vm.intern(Buffering::Unbuffered.name());
        let kind = Self::buffer_type(this, vm, (size == Some(0)).then_some(unbuffered))?;
        Ok(match this.buffer_size.get() {
            size @ 1.. => size,
            _ if kind == unbuffered => 0,
            _ => BUFFER_SIZE as i64,
        })
    }

    /// Does nothing, as on Parrot: reads and writes always wait.
    #[method]
    #[method(name = "setasync")]
    fn setblocking(this: Pmc, _: &Vm) -> Pmc {
        this
    }

    /// As on Parrot, any key reads as 0.
    #[vtable]
    fn get_keyed(this: Pmc, vm: &Vm, _: Value, want: Kind) -> Res<Value> {
        if want == Kind::Int {
            Ok(Value::Int(0))
        } else {
            Err(vm.not_implemented(this, "get_pmc_keyed"))
        }
    }
}
