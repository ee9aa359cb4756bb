//! Freezing and thawing.

use super::error::MachineResult;
use super::{Engine, Entered, Result, Value};
use crate::types::{load_image, save_image};
use pmc::{Pmc, Res};
use std::cell::Cell;
use std::io::{self, Read, Write};
use std::path::Path;

/// How the program has changed since a freeze, and what an image may hold. A converter is any
/// callable, such as an [`Engine::function`].
pub type ThawOptions = pmc::image::ThawOptions<Value>;

/// A host's stream. The graph is not rooted while it is in use, so the engine is shut meanwhile.
struct Shut<'a, S> {
    stream: S,
    is_poisoned: &'a Cell<bool>,
}

impl<S> Shut<'_, S> {
    fn with<T>(&mut self, work: impl FnOnce(&mut S) -> T) -> T {
        self.is_poisoned.set(true);
        let outcome = work(&mut self.stream);
        self.is_poisoned.set(false);
        outcome
    }
}

impl<S: Read> Read for Shut<'_, S> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.with(|stream| stream.read(into))
    }
}

impl<S: Write> Write for Shut<'_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(S::flush)
    }
}

/// Calls `thaw` with the options as the machine takes them. `options` keeps the converters alive.
fn thawing<T>(
    entered: Entered,
    options: &ThawOptions,
    thaw: impl FnOnce(&pmc::image::ThawOptions<Pmc>) -> Res<T>,
) -> MachineResult<T> {
    Ok(thaw(&options.try_map(|converter| converter.pmc(entered))?)?)
}

impl Engine {
    /// The image of everything that `value` leads to. It is how a graph gets to another engine.
    ///
    /// ```
    /// use corella::{Engine, Serde};
    ///
    /// let engine = Engine::new();
    /// let image = engine.freeze(&engine.value(Serde(["oat", "rye"]))?)?;
    /// let worker = std::thread::spawn(move || {
    ///     let engine = Engine::new();
    ///     engine.get::<String>(&engine.thaw(&image)?, 1)
    /// });
    /// assert_eq!(worker.join().unwrap()?, "rye");
    /// # Ok::<(), corella::Error>(())
    /// ```
    pub fn freeze(&self, value: &Value) -> Result<Vec<u8>> {
        self.enter(|entered @ Entered(vm)| Ok(vm.freeze(value.pmc(entered)?)?))
    }

    /// Writes the image as it is made, and does not flush. While `stream` runs, any use of the
    /// engine gives [`Error::Poisoned`](super::Error).
    pub fn freeze_to(&self, value: &Value, stream: impl Write) -> Result<()> {
        let stream = &mut Shut { stream, is_poisoned: &self.0.is_poisoned };
        self.enter(|entered @ Entered(vm)| Ok(vm.freeze_to(value.pmc(entered)?, stream)?))
    }

    /// Writes the image to a file, which at every moment holds its old contents or the whole image.
    pub fn save_image(&self, value: &Value, path: impl AsRef<Path>) -> Result<()> {
        self.enter(|entered @ Entered(vm)| Ok(save_image(vm, path.as_ref(), value.pmc(entered)?)?))
    }

    /// The graph in an image that is trusted.
    pub fn thaw(&self, image: &[u8]) -> Result<Value> {
        self.thaw_with(image, &ThawOptions::new())
    }

    /// [`Engine::thaw`], for a program that has changed or an image from a stranger.
    pub fn thaw_with(&self, image: &[u8], options: &ThawOptions) -> Result<Value> {
        self.enter(|entered @ Entered(vm)| {
            let graph = thawing(entered, options, |options| vm.thaw_with(image, options))?;
            Ok(Value::rooting(entered, graph.into()))
        })
    }

    /// The graph of the next image in `stream`, or `None` at its end. It reads no byte past the
    /// image. While `stream` runs, any use of the engine gives [`Error::Poisoned`](super::Error).
    pub fn thaw_from(&self, stream: impl Read, options: &ThawOptions) -> Result<Option<Value>> {
        let stream = &mut Shut { stream, is_poisoned: &self.0.is_poisoned };
        self.enter(|entered @ Entered(vm)| {
            let graph = thawing(entered, options, |options| vm.thaw_from(stream, options))?;
            Ok(graph.map(|graph| Value::rooting(entered, graph.into())))
        })
    }

    /// The graph in a file that holds one image.
    pub fn load_image(&self, path: impl AsRef<Path>, options: &ThawOptions) -> Result<Value> {
        self.enter(|entered @ Entered(vm)| {
            let graph =
                thawing(entered, options, |options| load_image(vm, path.as_ref(), options))?;
            Ok(Value::rooting(entered, graph.into()))
        })
    }
}
