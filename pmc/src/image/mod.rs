//! Freeze and thaw: any object graph to bytes and back. `docs/image-format.md` has the format.
//!
//! One implementation, driven by each class's layout, serves every type. A type adds code only
//! for a pointer attribute, through [`Data::freeze`](crate::Data::freeze) and its converse.
//!
//! ```
//! # extern crate corella_pmc as pmc;
//! // SAFETY: no handle outlives it, and nothing is collected.
//! let rt = unsafe { pmc::Runtime::new() };
//! let list = rt.new_array(&[rt.new_integer(7)]).unwrap();
//! list.items.push(&rt, list.pmc()).unwrap();
//!
//! let image = rt.freeze(list.pmc()).unwrap();
//! let copy = rt.thaw(&image).unwrap();
//! let items = &copy.cast::<pmc::types::FixedArray<pmc::Pmc>>().unwrap().items.to_vec();
//! assert_eq!(items[1], copy);
//! ```

pub mod catalog;
mod contents;
mod describe;
mod fault;
mod fetch;
mod finish;
mod format;
mod freeze;
mod options;
pub mod outline;
mod parrot;
mod queue;
mod refusal;
mod resolve;
mod slots;
mod texts;
mod thaw;

pub use contents::{ImageSink, ImageSource, Stored};
pub use fault::{Fault, ImageResult};
pub use format::{VERSION, take_image};
pub use options::ThawOptions;
pub use outline::Outline;
pub use parrot::is_parrot_file;

use crate::heap::Scratch;
use crate::string::MAX_STRING_LENGTH;
use crate::{Chars, Encoding, ErrorKind, Pmc, Res, Runtime, Str};
use freeze::{Job, Sharing, Stop};
use std::cell::Cell;
use std::io::{self, Read, Write};
use thaw::Request;

/// What a [`Host`](crate::Host) remembers during one freeze or thaw, so that closures that share
/// variables go on sharing them. The collector does not see it.
pub type Scopes = Option<Box<dyn std::any::Any>>;

/// A freeze or a thaw takes its workspace out while it runs, so that an override can start another.
#[derive(Default)]
pub(crate) struct Workspaces {
    freezing: Cell<Option<Box<freeze::FreezeWorkspace>>>,
    thawing: Cell<Option<Box<thaw::ThawWorkspace>>>,
    output: Cell<Scratch<u8>>,
}

impl Workspaces {
    /// Their buffers last until a major collection, as garbage would.
    pub fn release(&self) {
        drop((self.freezing.take(), self.thawing.take(), self.output.take()));
    }
}

/// Takes an image of up to `limit` bytes.
struct Memory {
    bytes: Scratch<u8>,
    limit: usize,
}

impl Write for Memory {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        self.write_all(more).map(|()| more.len())
    }

    fn write_all(&mut self, more: &[u8]) -> io::Result<()> {
        if self.bytes.len() + more.len() > self.limit
            || self.bytes.try_reserve(more.len()).is_none()
        {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.extend_from_slice(more);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Runtime {
    /// The image of everything that `root` leads to.
    pub fn freeze(&self, root: Pmc) -> Res<Vec<u8>> {
        self.freeze_in_memory(root, None, &mut Job::default(), usize::MAX, |image| {
            Ok(image.to_vec())
        })
    }

    /// [`Runtime::freeze`], but for the subs in `offered`, which the image only refers to. Also gives
    /// the positions of those that [`Runtime::thaw_sharing`] needs, in the order that it needs them.
    pub fn freeze_sharing(&self, root: Pmc, offered: &[Pmc]) -> Res<(Vec<u8>, Vec<usize>)> {
        // Unrooted: the caller keeps them.
        let positions: hashbrown::HashMap<Pmc, usize> = offered.iter().copied().zip(0..).collect();
        let (image, used) = self.freeze_without(root, &|object| positions.contains_key(&object))?;
        Ok((image, used.iter().map(|object| positions[object]).collect()))
    }

    /// The same for the objects that pass a test, which runs no PIR. Gives those objects.
    pub fn freeze_without(
        &self,
        root: Pmc,
        is_shared: &dyn Fn(Pmc) -> bool,
    ) -> Res<(Vec<u8>, crate::Rooted<Pmc>)> {
        let (mut job, copy) = (Job::default(), |image: &mut Scratch<u8>| Ok(image.to_vec()));
        let image = self.freeze_in_memory(root, Some(is_shared), &mut job, usize::MAX, copy)?;
        Ok((image, job.shared))
    }

    /// [`Runtime::freeze`], as a binary string.
    pub fn freeze_to_str(&self, root: Pmc) -> Res<Str> {
        let limit = MAX_STRING_LENGTH.min(self.heap.limit());
        self.freeze_in_memory(root, None, &mut Job::default(), limit, |image| {
            self.heap.in_bulk(|| self.take_str(image, Encoding::Binary))
        })
    }

    /// [`Runtime::freeze`], a frame at a time. `stream` must run no PIR, and is not flushed.
    pub fn freeze_to(&self, root: Pmc, stream: &mut dyn Write) -> Res<()> {
        self.run_job(root, None, &mut Job::default(), stream, |error| {
            self.error(ErrorKind::PioError, format!("Cannot freeze: {error}"))
        })
    }

    fn freeze_in_memory<T>(
        &self,
        root: Pmc,
        is_shared: Sharing,
        job: &mut Job,
        limit: usize,
        take: impl FnOnce(&mut Scratch<u8>) -> Res<T>,
    ) -> Res<T> {
        let mut image = Memory { bytes: self.images.output.take(), limit };
        image.bytes.clear();
        self.run_job(root, is_shared, job, &mut image, |_| {
            let message = "Cannot freeze: the image is too large for memory; write it to a handle";
            self.error(ErrorKind::AllocationError, message)
        })?;
        let taken = take(&mut image.bytes);
        self.images.output.set(image.bytes);
        taken
    }

    fn run_job(
        &self,
        root: Pmc,
        is_shared: Sharing,
        job: &mut Job,
        to: &mut dyn Write,
        unwritable: impl FnOnce(io::Error) -> crate::Throw,
    ) -> Res<()> {
        self.heap.enter(|| freeze::freeze(self, root, is_shared, job, to)).map_err(
            |stop| match stop {
                Stop::Refused => refusal::explain(self, root, is_shared, job),
                Stop::Thrown(throw) => throw,
                Stop::Unwritable(error) => unwritable(error),
                Stop::TooManyObjects => {
                    self.error(ErrorKind::AllocationError, "Cannot freeze: too many objects")
                }
            },
        )
    }

    /// The graph in `image`, ours or Parrot 8.2's. The classes that the program lacks are made.
    pub fn thaw(&self, image: &[u8]) -> Res<Pmc> {
        self.thaw_with(image, &ThawOptions::new())
    }

    /// [`Runtime::thaw`], for a program that has changed or an image that it does not trust.
    pub fn thaw_with(&self, image: &[u8], options: &ThawOptions<Pmc>) -> Res<Pmc> {
        self.thaw_whole(image, options, &[], parrot::translate)
    }

    /// The graph that [`Runtime::freeze_sharing`] froze. Given the header and the constant table of
    /// one of Parrot's bytecode files, and its subs, it gives an array of the constants.
    pub fn thaw_sharing(&self, image: &[u8], shared: &[Pmc]) -> Res<Pmc> {
        self.thaw_whole(image, &ThawOptions::new(), shared, parrot::translate_constants)
    }

    fn thaw_whole(
        &self,
        image: &[u8],
        options: &ThawOptions<Pmc>,
        shared: &[Pmc],
        translate: fn(&[u8]) -> ImageResult<parrot::Translation>,
    ) -> Res<Pmc> {
        let translation = is_parrot_file(image).then(|| translate(image)).transpose();
        let translation = translation.map_err(|fault| fault.into_thaw_error(self))?;
        let mut image = translation.as_ref().map_or(image, |translation| &translation.image);
        // Parrot runs no override when it freezes, so none has pushed anything.
        let runs_overrides = translation.is_none();
        thaw::thaw(self, &mut image, &Request { options, shared, runs_overrides, is_alone: true })
    }

    /// The graph of the next image in `stream`, or `None` at its end. It reads no byte past the
    /// image. `stream` must run no PIR.
    pub fn thaw_from(&self, stream: &mut dyn Read, options: &ThawOptions<Pmc>) -> Res<Option<Pmc>> {
        let mut first = Vec::new();
        if self.read_up_to(stream, 1, &mut first)? == 0 {
            return Ok(None);
        }
        let request = Request { options, shared: &[], runs_overrides: true, is_alone: false };
        thaw::thaw(self, &mut first.chain(stream), &request).map(Some)
    }

    /// [`Runtime::thaw_with`], for a stream that holds one image and must run no PIR.
    pub fn thaw_all_of(&self, stream: &mut dyn Read, options: &ThawOptions<Pmc>) -> Res<Pmc> {
        let mut start = Vec::new();
        self.read_up_to(stream, 4, &mut start)?;
        if is_parrot_file(&start) {
            self.read_up_to(stream, MAX_STRING_LENGTH.min(self.heap.limit()), &mut start)?;
            return self.thaw_with(&start, options);
        }
        let request = Request { options, shared: &[], runs_overrides: true, is_alone: true };
        thaw::thaw(self, &mut start.chain(stream), &request)
    }

    fn read_up_to(&self, stream: &mut dyn Read, most: usize, into: &mut Vec<u8>) -> Res<usize> {
        let read = stream.take(most as u64).read_to_end(into);
        read.map_err(|error| Fault::from_stream(&error).into_thaw_error(self))
    }

    /// [`Runtime::thaw_with`], from a string whose characters are the bytes.
    pub fn thaw_str(&self, image: Str, options: &ThawOptions<Pmc>) -> Res<Pmc> {
        match image.chars() {
            Chars::Narrow(bytes) => self.thaw_with(bytes, options),
            Chars::Wide(codes) => {
                let bytes: Result<Vec<u8>, _> = codes.iter().map(|&code| code.try_into()).collect();
                let text = Fault::whole("this is text, not a Corella freeze image");
                self.thaw_with(&bytes.map_err(|_| text.into_thaw_error(self))?, options)
            }
        }
    }
}
