use super::Handle;
use crate::Vm;
use crate::os::error::{invalid_argument, message};
use crate::os::gzip::{Reader, Writer};
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use pmc::image::{Fault, ImageResult, ImageSink};
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

/// What `version` answers. Programs ask in order to rule out an old zlib.
const ZLIB_VERSION: &str = "1.2.13";
/// zlib's code for a stream that is in no state for the call.
const STREAM_ERROR: i64 = -2;
/// About what an open file holds outside the heap.
const STREAM_WEIGHT: usize = 256 << 10;

/// A file in the gzip format, and zlib's functions on strings. It needs `loadlib 'gziphandle'`.
#[pmc_type]
pub struct GzipHandle {
    base: Handle,
    stream: Boxed<SharedStream>,
}

#[derive(Default)]
enum Stream {
    #[default]
    Closed,
    Reading {
        reader: Box<Reader>,
        at_end: bool,
    },
    Writing(Box<Writer>),
}

impl Stream {
    /// A mode has `r`, `w` or `a`, and may have a level of compression.
    fn open(path: &Path, mode: &str) -> io::Result<Stream> {
        let level = mode.chars().rev().find_map(|letter| letter.to_digit(10));
        match mode.chars().rfind(|letter| "rwa".contains(*letter)).filter(|_| !mode.contains('+')) {
            Some('r') => Ok(Stream::Reading { reader: Reader::open(path)?.into(), at_end: false }),
            Some(letter) => Ok(Stream::Writing(Writer::open(path, letter == 'a', level)?.into())),
            None => Err(invalid_argument()),
        }
    }

    fn close(self) -> io::Result<i64> {
        match self {
            Stream::Closed => Ok(STREAM_ERROR),
            Stream::Reading { .. } => Ok(0),
            Stream::Writing(writer) => writer.close().map(|()| 0),
        }
    }
}

/// A clone is another handle on the same stream.
#[derive(Default)]
struct SharedStream(Rc<RefCell<Stream>>);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for SharedStream {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Self {
        SharedStream(self.0.clone())
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        match *self.0.borrow() {
            Stream::Closed => to.empty(),
            _ => Err(Fault::new("it is open")),
        }
    }
}

/// [`Str::to_bytes`], with no copy where the characters are the bytes.
fn bytes_of<'a>(rt: &Runtime, text: &'a Str) -> Cow<'a, [u8]> {
    match text.chars() {
        Chars::Narrow(bytes) if text.byte_len(rt) == bytes.len() => bytes.into(),
        _ => text.to_bytes().into(),
    }
}

/// All that a compressor or a decompressor gives, as a binary string.
fn transformed(rt: &Runtime, mut source: impl Read) -> Res<Str> {
    let mut bytes: Vec<u8> = Vec::new();
    source.read_to_end(&mut bytes).map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => rt.error(ErrorKind::AllocationError, "not enough memory"),
        _ => rt.error(ErrorKind::LibraryError, "input data corrupted"),
    })?;
    rt.str_from_bytes(&bytes, Encoding::Binary)
}

#[pmc_impl]
impl GzipHandle {
    fn shared(&self) -> Rc<RefCell<Stream>> {
        self.stream.borrow().0.clone()
    }

    fn checked<T>(&self, vm: &Vm, action: &str, outcome: io::Result<T>) -> Res<T> {
        outcome.map_err(|error| {
            let path = to_os_string(self.filename.get());
            vm.system_error(ErrorKind::LibraryError, message(action, &error, [&*path]), &error)
        })
    }

    #[vtable]
    fn get_bool(this: Ref<Self>, rt: &Runtime) -> bool {
        !Self::eof(this, rt)
    }

    /// Opens a path in the mode `r`, which is the default, `w` or `a`. A digit sets the level of
    /// compression. A file that is not compressed is read as it is.
    #[method]
    fn open(this: Ref<Self>, vm: &Vm, path: Str, mode: Option<Str>) -> Res<Ref<Self>> {
        vm.require(Capability::Files)?;
        Self::close(this, vm)?;
        let mode = this.note_opening(vm, Some(path), mode.or(Some(vm.intern("rb"))));
        vm.publish_output()?;
        let path = to_os_string(path);
        let opened = Stream::open(path.as_ref(), &mode.to_string());
        let stream = Rc::new(RefCell::new(this.checked(vm, "gzopen fails", opened)?));
        vm.heap.note_external(STREAM_WEIGHT);
        if let Stream::Writing(_) = *stream.borrow() {
            let stream = Rc::downgrade(&stream);
            vm.io.at_exit(move |_| {
                let closed = stream.upgrade().map_or(Ok(0), |stream| stream.take().close());
                closed.map(drop).map_err(|error| message("gzclose fails", &error, [&*path]))
            });
        }
        this.stream.borrow_mut().0 = stream;
        Ok(this)
    }

    /// Finishes the file. Gives 0, or -2 if it was not open.
    #[method]
    fn close(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        this.checked(vm, "gzclose fails", this.shared().take().close())
    }

    /// Whether a read has asked for more than was left.
    #[method]
    fn eof(this: Ref<Self>, _: &Runtime) -> bool {
        matches!(*this.shared().borrow(), Stream::Reading { at_end: true, .. })
    }

    /// Makes what has been written readable from the file. Gives 0, or -2 if it is not writing.
    #[method]
    fn flush(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        let flushed = match &mut *this.shared().borrow_mut() {
            Stream::Writing(writer) => writer.flush().map(|()| 0),
            _ => Ok(STREAM_ERROR),
        };
        this.checked(vm, "gzflush fails", flushed)
    }

    /// Writes a value, and gives the number of its bytes.
    #[method]
    #[method(name = "puts")]
    fn print(this: Ref<Self>, vm: &Vm, text: Str) -> Res<i64> {
        let bytes = bytes_of(vm, &text);
        let written = match &mut *this.shared().borrow_mut() {
            Stream::Writing(writer) => writer.write(&bytes).map(|()| bytes.len() as i64),
            _ => Err(io::Error::other("it is not open for writing")),
        };
        this.checked(vm, "gzwrite fails", written)
    }

    /// Reads up to that many bytes, or all if the count is negative. Null if there are none.
    #[method]
    fn read(this: Ref<Self>, vm: &Vm, count: i64) -> Res<Value> {
        let read = match &mut *this.shared().borrow_mut() {
            Stream::Reading { reader, at_end } => {
                let read = reader.read(count as u64);
                *at_end |= !read.as_ref().is_ok_and(|bytes| bytes.len() as i64 == count);
                read
            }
            _ => Err(io::Error::other("it is not open for reading")),
        };
        let bytes = this.checked(vm, "gzread fails", read)?;
        if bytes.is_empty() {
            return Ok(Value::Str(Str::NULL));
        }
        vm.str_from_bytes(&bytes, Encoding::Binary).map(Value::Str)
    }

    /// A version of zlib that it behaves like.
    #[method]
    fn version(_: Pmc, rt: &Runtime) -> Str {
        rt.intern(ZLIB_VERSION)
    }

    /// A string's bytes in the zlib format.
    #[method]
    fn compress(_: Pmc, rt: &Runtime, text: Str) -> Res<Str> {
        transformed(rt, ZlibEncoder::new(&*bytes_of(rt, &text), Compression::default()))
    }

    /// The reverse of `compress`, as a binary string.
    #[method]
    fn uncompress(_: Pmc, rt: &Runtime, compressed: Str) -> Res<Str> {
        transformed(rt, ZlibDecoder::new(&*bytes_of(rt, &compressed)))
    }

    /// Carries a CRC-32, which starts at 0, on through a string's bytes.
    #[method]
    fn crc32(_: Pmc, rt: &Runtime, so_far: i64, text: Str) -> i64 {
        let mut checksum = crc32fast::Hasher::new_with_initial(so_far as u32);
        checksum.update(&bytes_of(rt, &text));
        checksum.finalize().into()
    }
}
