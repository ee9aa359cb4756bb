//! What goes around an image's values: the version, the lengths and the checksums.
//!
//! Nothing is handed on until its checksum has proved right, and no byte past the image is read.

use super::{Counts, FRAME, VERSION, Writer};
use crate::heap::{HEAP_LIMIT_REACHED, Scratch};
use crate::image::{Fault, ImageResult};
use crc32fast::Hasher;
use std::io::{self, Read, Write};

const MAGIC: &[u8] = b"\x89COR";

/// Puts an image's bytes in frames, and sends those on.
pub struct Frames<'a> {
    to: &'a mut dyn Write,
    /// None before the first frame.
    checksum: Option<Hasher>,
    /// Once there is one, nothing more is sent.
    failure: Option<io::Error>,
}

impl<'a> Frames<'a> {
    pub fn new(to: &'a mut dyn Write) -> Frames<'a> {
        Frames { to, checksum: None, failure: None }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn send(&mut self, bytes: &[u8]) {
        if !self.has_failed() {
            self.failure = self.write(bytes, false).err();
        }
    }

    pub(super) fn send_last(mut self, bytes: &[u8]) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.write(bytes, true), Err)
    }

    fn write(&mut self, bytes: &[u8], is_last: bool) -> io::Result<()> {
        let mut head = [VERSION as u8; 8];
        head[..4].copy_from_slice(MAGIC);
        head[5..].copy_from_slice(&(bytes.len() << 1 | usize::from(is_last)).to_le_bytes()[..3]);
        let head = &head[if self.checksum.is_none() { 0 } else { 5 }..];
        let checksum = self.checksum.get_or_insert_with(Hasher::new);
        checksum.update(head);
        checksum.update(bytes);
        self.to.write_all(head)?;
        self.to.write_all(bytes)?;
        self.to.write_all(&checksum.clone().finalize().to_le_bytes())
    }
}

/// A whole image of version 1, which is what Parrot's are translated to.
pub fn version_1(catalog: &[u8], counts: Counts, objects: &[u8]) -> Vec<u8> {
    let mut head = Writer::default();
    head.bytes(MAGIC);
    for count in [1, catalog.len(), objects.len(), counts.objects, counts.strings] {
        head.count(count);
    }
    let mut image = [head.written(), catalog, objects, &[0; 4]].concat();
    if let Some((covered, checksum)) = image.split_last_chunk_mut() {
        *checksum = crc32fast::hash(covered).to_le_bytes();
    }
    image
}

/// The header of version 1.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub catalog_bytes: usize,
    pub counts: Counts,
}

/// Takes an image's bytes out of their frames. An image of version 1 counts as one frame.
pub(super) struct Envelope<'a> {
    from: &'a mut dyn Read,
    checksum: Hasher,
    /// How many bytes have been read.
    pub size: usize,
    pub header: Option<Header>,
    pub has_ended: bool,
}

fn foreign(start: &[u8]) -> Fault {
    Fault::whole(match start {
        [0xc2, 0x89, b'C', b'O'] | [0xc3, 0xbe, b'P', b'B'] => {
            "the image was converted to UTF-8: write and read it as binary"
        }
        b"\xfePBC" => "an image of Parrot's cannot be read from a stream: thaw it as a string",
        _ => "this is not a Corella freeze image",
    })
}

impl<'a> Envelope<'a> {
    /// Appends the first frame to `window`.
    pub fn open(from: &'a mut dyn Read, window: &mut Scratch<u8>) -> ImageResult<Envelope<'a>> {
        let checksum = Hasher::new();
        let mut envelope = Envelope { from, checksum, size: 0, header: None, has_ended: false };
        let mut start = [0; MAGIC.len()];
        let outcome = envelope.read(&mut start);
        match &start[..envelope.size] {
            [] if outcome.as_ref().is_err_and(|fault| !fault.is_from_stream()) => {
                return Err(Fault::whole("the image is empty"));
            }
            start if !MAGIC.starts_with(start) => return Err(foreign(start)),
            _ => outcome?,
        }
        envelope.checksum.update(MAGIC);
        match envelope.number()? as u64 {
            1 => envelope.whole_of_version_1(window)?,
            VERSION => envelope.next_frame(window)?,
            version => {
                return Err(Fault::whole(format!(
                    "the image has format version {version}, and this Corella reads up to version {VERSION}"
                )));
            }
        }
        Ok(envelope)
    }

    fn read(&mut self, mut bytes: &mut [u8]) -> ImageResult<()> {
        while !bytes.is_empty() {
            let count = match self.from.read(bytes) {
                Ok(0) => {
                    let size = self.size;
                    return Err(Fault::whole(format!(
                        "the image is truncated: it breaks off after {size} bytes"
                    )));
                }
                Ok(count) => count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
                Err(error) => return Err(Fault::from_stream(&error)),
            };
            self.size += count;
            bytes = &mut bytes[count..];
        }
        Ok(())
    }

    fn covered<const N: usize>(&mut self) -> ImageResult<[u8; N]> {
        let mut bytes = [0; N];
        self.read(&mut bytes)?;
        self.checksum.update(&bytes);
        Ok(bytes)
    }

    fn number(&mut self) -> ImageResult<usize> {
        let number = super::read::uint_from(|| self.covered().map(|[byte]| byte))?;
        Ok(usize::try_from(number).unwrap_or(usize::MAX))
    }

    /// Appends `len` bytes, as they arrive, and compares the checksum that follows them.
    fn contents(&mut self, mut len: usize, window: &mut Scratch<u8>) -> ImageResult<()> {
        while len > 0 {
            let part = len.min(FRAME);
            window.try_reserve(part).ok_or_else(|| Fault::whole(HEAP_LIMIT_REACHED))?;
            let bytes = window.extend_with(part, 0);
            self.read(bytes)?;
            self.checksum.update(bytes);
            len -= part;
        }
        let mut stored = [0; 4];
        self.read(&mut stored)?;
        if stored != self.checksum.clone().finalize().to_le_bytes() {
            return Err(Fault::damaged("its checksum is wrong"));
        }
        Ok(())
    }

    pub fn next_frame(&mut self, window: &mut Scratch<u8>) -> ImageResult<()> {
        let [low, middle, high] = self.covered()?;
        let head = u32::from_le_bytes([low, middle, high, 0]) as usize;
        if head >> 1 > FRAME {
            return Err(Fault::damaged("a frame in it is too long"));
        }
        self.has_ended = head & 1 != 0;
        self.contents(head >> 1, window)
    }

    /// Checks that the stream ends where the image does.
    pub fn require_end(&mut self) -> ImageResult<()> {
        let mut excess = 0;
        loop {
            match self.from.read(&mut [0; 64]) {
                Ok(0) if excess == 0 => return Ok(()),
                Ok(0) => return Err(Fault::excess(Some(excess))),
                Ok(_) if excess > FRAME => return Err(Fault::excess(None)),
                Ok(count) => excess += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Fault::from_stream(&error)),
            }
        }
    }

    fn whole_of_version_1(&mut self, window: &mut Scratch<u8>) -> ImageResult<()> {
        let (catalog_bytes, object_bytes) = (self.number()?, self.number()?);
        let counts = Counts { objects: self.number()?, strings: self.number()? };
        (self.header, self.has_ended) = (Some(Header { catalog_bytes, counts }), true);
        self.contents(catalog_bytes.saturating_add(object_bytes), window)
    }
}

/// The bytes of the next image in `stream`, as far as they are in order, and none past it. Nothing
/// is thawed, so `stream` may run PIR. A thaw of the result says what is wrong, if anything is.
pub fn take_image(stream: &mut dyn Read) -> Vec<u8> {
    struct Copying<'a>(&'a mut dyn Read, Vec<u8>);
    impl Read for Copying<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            let count = self.0.read(into)?;
            self.1.extend_from_slice(&into[..count]);
            Ok(count)
        }
    }
    let (mut copying, mut window) = (Copying(stream, Vec::new()), Scratch::default());
    if let Ok(mut envelope) = Envelope::open(&mut copying, &mut window) {
        while !envelope.has_ended && envelope.next_frame(&mut window).is_ok() {
            window.clear();
        }
    }
    copying.1
}
