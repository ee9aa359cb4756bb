//! Freeze and thaw: any object graph to bytes and back. `docs/freezing.md` has the format.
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
mod format;
mod freeze;
mod numbering;
pub mod outline;
mod parrot;
mod queue;
mod resolve;
mod slots;
mod thaw;

pub use contents::{ImageSink, ImageSource, Stored};
pub use format::{Image, VERSION};
pub use outline::Outline;

use crate::{Chars, ErrorKind, Pmc, Res, Runtime, Str, Throw};
use std::cell::Cell;
use thaw::Overrides;

/// Why something cannot be frozen, or an image not thawed.
#[derive(Clone, Debug)]
#[allow(clippy::box_collection, reason = "one word keeps results in registers")]
pub struct Fault(Box<String>);

pub type ImageResult<T> = Result<T, Fault>;

impl Fault {
    /// `reason` is a clause, such as `it is open`.
    #[cold]
    pub fn new(reason: impl Into<String>) -> Fault {
        Fault(Box::new(reason.into()))
    }

    #[cold]
    pub fn damaged(how: &str) -> Fault {
        Fault::new(format!("the image is damaged: {how}"))
    }

    /// For contents that the attribute cannot hold.
    #[cold]
    pub fn misfit() -> Fault {
        Fault::new("the stored value does not fit")
    }

    /// For a pointer attribute whose type has no way to store it.
    #[cold]
    pub fn native_state() -> Fault {
        Fault::new("it holds state of the running process")
    }

    fn into_thaw_error(self, rt: &Runtime) -> Throw {
        rt.error(ErrorKind::MalformedPackfile, format!("Cannot thaw: {self}"))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// What a [`Host`](crate::Host) remembers during one freeze or thaw, so that closures that share
/// variables go on sharing them. The collector does not see it.
pub type Scopes = Option<Box<dyn std::any::Any>>;

/// A freeze or a thaw takes its workspace out while it runs, so that an override can start another.
#[derive(Default)]
pub(crate) struct Workspaces {
    freezing: Cell<Option<Box<freeze::FreezeWorkspace>>>,
    thawing: Cell<Option<Box<thaw::ThawWorkspace>>>,
}

impl Workspaces {
    /// Their buffers last until a major collection, as garbage would.
    pub fn release(&self) {
        drop((self.freezing.take(), self.thawing.take()));
    }
}

impl Runtime {
    /// The image of everything that `root` leads to.
    pub fn freeze(&self, root: Pmc) -> Res<Vec<u8>> {
        self.freeze_with(root, |image| Ok(image.to_vec()))
    }

    /// [`Runtime::freeze`], but for the subs in `offered`, which the image only refers to. Also gives
    /// the positions of those that [`Runtime::thaw_sharing`] needs, in the order that it needs them.
    pub fn freeze_sharing(&self, root: Pmc, offered: &[Pmc]) -> Res<(Vec<u8>, Vec<usize>)> {
        let offered = offered.iter().copied().zip(0..).collect();
        let mut sharing = freeze::Sharing { offered, used: Vec::new() };
        let finish = |image: Image| Ok(image.to_vec());
        let image = self.heap.enter(|| freeze::freeze(self, root, Some(&mut sharing), finish))?;
        Ok((image, sharing.used))
    }

    /// [`Runtime::freeze`], as a binary string.
    pub fn freeze_to_str(&self, root: Pmc) -> Res<Str> {
        self.freeze_with(root, |image| image.to_str(self))
    }

    /// [`Runtime::freeze`], for a caller that puts the bytes somewhere itself.
    pub fn freeze_with<T>(&self, root: Pmc, finish: impl FnOnce(Image) -> Res<T>) -> Res<T> {
        self.heap.enter(|| freeze::freeze(self, root, None, finish))
    }

    /// The graph in `image`, ours or Parrot 8.2's. The classes that the program lacks are made.
    pub fn thaw(&self, image: &[u8]) -> Res<Pmc> {
        if parrot::is_parrot_file(image) {
            return self.thaw_translated(parrot::translate(image), &[]);
        }
        thaw::thaw(self, image, &[], Overrides::Run)
    }

    /// The graph that [`Runtime::freeze_sharing`] froze. Given the header and the constant table of
    /// one of Parrot's bytecode files, and its subs, it gives an array of the constants.
    pub fn thaw_sharing(&self, image: &[u8], shared: &[Pmc]) -> Res<Pmc> {
        if parrot::is_parrot_file(image) {
            return self.thaw_translated(parrot::translate_constants(image), shared);
        }
        thaw::thaw(self, image, shared, Overrides::Run)
    }

    fn thaw_translated(&self, from: ImageResult<parrot::Translation>, shared: &[Pmc]) -> Res<Pmc> {
        let translation = from.map_err(|fault| fault.into_thaw_error(self))?;
        // Parrot runs no override when it freezes, so none has pushed anything.
        thaw::thaw(self, &translation.image, shared, Overrides::Skip)
    }

    /// [`Runtime::thaw`], from a string whose characters are the bytes.
    pub fn thaw_str(&self, image: Str) -> Res<Pmc> {
        match image.chars() {
            Chars::Narrow(bytes) => self.thaw(bytes),
            Chars::Wide(codes) => {
                let bytes: Result<Vec<u8>, _> = codes.iter().map(|&code| code.try_into()).collect();
                let text = Fault::new("this is text, not a Corella freeze image");
                self.thaw(&bytes.map_err(|_| text.into_thaw_error(self))?)
            }
        }
    }
}
