use super::{FileHandle, as_core, print_to};
use crate::Vm;
use crate::os::error::describe;
use crate::os::save;
use crate::os::wait::Blocking;
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use crate::vm::io::{Amount, Port, SharedStream};
use pmc::Encoding;
use pmc::image::{Fault, ImageResult, ImageSink, ThawOptions, take_image};
use pmc::prelude::*;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

/// Freezes to handles and files, and thaws with options: for a program that has changed, or for an
/// image from a stranger.
#[pmc_type]
pub struct ImageCodec {
    options: Boxed<Options>,
}

#[derive(Default)]
pub struct Options(ThawOptions<Pmc>);

#[allow(unsafe_code)]
// SAFETY: the converters are its only handles.
unsafe impl Data for Options {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.converters().trace(tracer);
    }

    fn duplicate(&self, _: &Runtime) -> Options {
        Options(self.0.clone())
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.0 == ThawOptions::new() { to.empty() } else { Err(Fault::new("it has options")) }
    }
}

/// Makes a stream of a function that may throw. The exception outranks whatever error it leads to.
struct Relay<F> {
    transfer: F,
    thrown: Option<Throw>,
}

impl<F> Relay<F> {
    fn run<T>(transfer: F, work: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let mut relay = Relay { transfer, thrown: None };
        let outcome = work(&mut relay);
        relay.thrown.map_or(outcome, Err)
    }

    fn note<T>(&mut self, outcome: Res<T>) -> io::Result<T> {
        outcome.map_err(|thrown| {
            self.thrown = Some(thrown);
            io::ErrorKind::Other.into()
        })
    }
}

impl<F: FnMut(&mut [u8]) -> Res<usize>> Read for Relay<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let outcome = (self.transfer)(into);
        self.note(outcome)
    }
}

impl<F: FnMut(&[u8]) -> Res<()>> Write for Relay<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outcome = (self.transfer)(bytes);
        self.note(outcome).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The handle's stream, if a freeze or a thaw can use it as it goes. No PIR may run meanwhile,
/// which rules out a handle of the program's own, and one that other tasks would have to wait for.
fn direct_stream(vm: &Vm, handle: Pmc) -> Option<SharedStream> {
    let stream = as_core::<FileHandle>(handle)?.shared();
    let holds_up_tasks = vm.tasks.existing().is_some() && stream.borrow().can_block();
    (!holds_up_tasks).then_some(stream)
}

/// Reads some bytes from any handle. PIR may run.
fn read_any(vm: &Vm, handle: Pmc, into: &mut [u8]) -> Res<usize> {
    let bytes = if let Some(file) = as_core::<FileHandle>(handle) {
        let stream = file.shared();
        let port = Port::new(vm, &stream, Some(Encoding::Binary)).waiting_in_place();
        port.read(Amount::Characters(into.len()))?
    } else {
        let results = vm.call_method(handle, "read", &[(into.len() as i64).into()])?;
        results.first().filter(|it| !it.is_null()).map_or(Ok(Str::NULL), |it| it.to_str(vm))?
    };
    if bytes.len() > into.len() || bytes.chars().needs_wide() {
        let message = "Cannot thaw: the handle does not give bytes: set its encoding to 'binary'";
        return Err(vm.error(ErrorKind::PioError, message));
    }
    into.iter_mut().zip(bytes.chars().iter()).for_each(|(byte, code)| *byte = code as u8);
    Ok(bytes.len())
}

/// Freezes `root` to a file, which at every moment holds its old contents or the whole image.
pub fn save_image(vm: &Vm, path: &Path, root: Pmc) -> Res<()> {
    let mut thrown = None;
    let saved = save::replace_durably(path, |file| {
        let mut failure = None;
        let write = |bytes: &[u8]| {
            vm.check_interrupt()?;
            let written = file.write_all(bytes).map_err(|error| failure = Some(error));
            written.map_err(|()| vm.error(ErrorKind::PioError, "Cannot write"))
        };
        let frozen = Relay::run(write, |stream| vm.freeze_to(root, stream));
        thrown = frozen.err().filter(|_| failure.is_none());
        failure.or(thrown.map(|_| io::ErrorKind::Other.into())).map_or(Ok(()), Err)
    });
    thrown.map_or_else(|| saved.map_err(|message| vm.error(ErrorKind::PioError, message)), Err)
}

/// The graph in a file that holds one image, ours or Parrot's.
pub fn load_image(vm: &Vm, path: &Path, options: &ThawOptions<Pmc>) -> Res<Pmc> {
    let unreadable = |error: io::Error| {
        let message = format!("Cannot read '{}': {}", path.display(), describe(&error));
        vm.system_error(ErrorKind::PioError, message, &error)
    };
    let mut file = BufReader::new(Blocking(File::open(path).map_err(unreadable)?));
    let read =
        |into: &mut [u8]| vm.check_interrupt().and_then(|()| file.read(into).map_err(unreadable));
    Relay::run(read, |stream| vm.thaw_all_of(stream, options))
}

#[pmc_impl]
impl ImageCodec {
    /// Calls `thaw` with a copy of the options, since a converter may change them.
    fn thawing<T>(
        this: Ref<Self>,
        vm: &Vm,
        thaw: impl FnOnce(&ThawOptions<Pmc>) -> Res<T>,
    ) -> Res<T> {
        vm.heap.make_way_for(0);
        vm.collect_if_due()?;
        let options = this.options.borrow().0.clone();
        let _kept: Rooted<Pmc> = Rooted::from_slice(options.converters());
        thaw(&options)
    }

    fn set(this: Ref<Self>, change: impl FnOnce(&mut ThawOptions<Pmc>)) -> Ref<Self> {
        change(&mut this.options.borrow_mut().0);
        this
    }

    /// Writes a graph's image to a handle, as bytes. More images can follow it.
    #[method]
    fn write(_: Pmc, vm: &Vm, handle: Pmc, root: Pmc) -> Res<()> {
        if let Some(stream) = direct_stream(vm, handle) {
            let write = |bytes: &[u8]| Port::new(vm, &stream, None).write_exclusively(bytes);
            return Relay::run(write, |stream| vm.freeze_to(root, stream));
        }
        match as_core::<FileHandle>(handle).map(|file| file.shared()) {
            Some(stream) => Port::new(vm, &stream, None).write_bytes(&vm.freeze(root)?).map(drop),
            None => print_to(vm, handle, vm.freeze_to_str(root)?),
        }
    }

    /// The graph of a handle's next image. At the end it gives the second argument, or else throws.
    #[method]
    fn read(this: Ref<Self>, vm: &Vm, handle: Pmc, at_end: Option<Pmc>) -> Res<Pmc> {
        let graph = Self::thawing(this, vm, |options| {
            if let Some(stream) = direct_stream(vm, handle) {
                let read = |into: &mut [u8]| Port::new(vm, &stream, None).read_exclusively(into);
                return Relay::run(read, |stream| vm.thaw_from(stream, options));
            }
            let mut size = 0;
            let read = |into: &mut [u8]| {
                size += into.len();
                vm.require_memory(size).and_then(|()| read_any(vm, handle, into))
            };
            let image = Relay::run(read, |stream| Ok(take_image(stream)))?;
            vm.thaw_from(&mut &image[..], options)
        })?;
        let ended = || vm.error(ErrorKind::PioError, "Cannot thaw: the handle has no more images");
        graph.or(at_end).ok_or_else(ended)
    }

    /// Writes a graph's image to a path. Whatever happens, that has the old file or the whole new one.
    #[method]
    fn save(_: Pmc, vm: &Vm, path: Str, root: Pmc) -> Res<()> {
        vm.require(Capability::Files)?;
        vm.publish_output()?;
        save_image(vm, to_os_string(path).as_ref(), root)
    }

    /// The graph of the image at a path.
    #[method]
    fn load(this: Ref<Self>, vm: &Vm, path: Str) -> Res<Pmc> {
        vm.require(Capability::Files)?;
        vm.publish_output()?;
        Self::thawing(this, vm, |options| load_image(vm, to_os_string(path).as_ref(), options))
    }

    /// The graph of the image in a string.
    #[method]
    fn thaw(this: Ref<Self>, vm: &Vm, image: Str) -> Res<Pmc> {
        Self::thawing(this, vm, |options| vm.thaw_str(image, options))
    }

    /// Says that the class, role or namespace with the first name now has the second.
    #[method]
    fn rename_class(this: Ref<Self>, _: &Vm, old: Str, new: Str) -> Ref<Self> {
        Self::set(this, |it| _ = it.rename_class(&old.to_string(), &new.to_string()))
    }

    /// Takes a class's name, and the old and the new name of one of its attributes.
    #[method]
    fn rename_attribute(this: Ref<Self>, _: &Vm, class: Str, old: Str, new: Str) -> Ref<Self> {
        let [class, old, new] = [class, old, new].map(|name| name.to_string());
        Self::set(this, |it| _ = it.rename_attribute(&class, &old, &new))
    }

    /// Takes the names of a class and of an attribute whose stored values are to be discarded.
    #[method]
    fn drop_attribute(this: Ref<Self>, _: &Vm, class: Str, attribute: Str) -> Ref<Self> {
        Self::set(this, |it| _ = it.drop_attribute(&class.to_string(), &attribute.to_string()))
    }

    /// Takes the names of a class and an attribute, and a sub from a stored value to the one to keep.
    #[method]
    fn convert(this: Ref<Self>, _: &Vm, class: Str, attribute: Str, converter: Pmc) -> Ref<Self> {
        Self::set(this, |it| _ = it.convert(&class.to_string(), &attribute.to_string(), converter))
    }

    /// Binds a stored sub to the loaded one of its name, or of a second name, whatever its code.
    #[method]
    fn bind_sub(this: Ref<Self>, _: &Vm, old: Str, new: Option<Str>) -> Ref<Self> {
        Self::set(this, |it| _ = it.bind_sub(&old.to_string(), &new.unwrap_or(old).to_string()))
    }

    /// Refuses all but numbers, strings, arrays and hashes, and what is allowed by name.
    #[method]
    fn allow_only_data(this: Ref<Self>, _: &Vm) -> Ref<Self> {
        Self::set(this, |it| _ = it.allow_only_data())
    }

    /// Allows a class by its name, and refuses what is neither plain data nor allowed.
    #[method]
    fn allow_class(this: Ref<Self>, _: &Vm, class: Str) -> Ref<Self> {
        Self::set(this, |it| _ = it.allow_class(&class.to_string()))
    }

    /// Allows a sub by its name, and refuses what is neither plain data nor allowed.
    #[method]
    fn allow_sub(this: Ref<Self>, _: &Vm, sub: Str) -> Ref<Self> {
        Self::set(this, |it| _ = it.allow_sub(&sub.to_string()))
    }
}
