use super::{FileHandle, StringHandle};
use crate::Vm;
use pmc::Encoding;
use pmc::prelude::*;

/// The parent of the types that can be read and written.
#[pmc_type(provides = "Handle")]
pub struct Handle {
    pub filename: Field<Str>,
    pub mode: Field<Str>,
    pub encoding: Field<Str>,
    record_separator: Field<Str>,
}

/// What the `print` op does. Any object with a `print` or `puts` method can stand for a handle.
pub fn print_to(vm: &Vm, handle: Pmc, text: Str) -> Res<()> {
    if handle.is_null() {
        let message = "Attempt to write a string to a null or invalid PMC";
        return Err(vm.error(ErrorKind::PioError, message));
    }
    if text.is_null() {
        return Ok(());
    }
    if let Some(file) = as_core::<FileHandle>(handle) {
        return FileHandle::print(file, vm, text).map(drop);
    }
    if let Some(buffer) = as_core::<StringHandle>(handle) {
        return StringHandle::print(buffer, vm, text).map(drop);
    }
    vm.become_irrevocable()?;
    let has = |name| handle.find_method(vm, vm.intern(name)).map(|method| !method.is_null());
    let method = if !has("print")? && has("puts")? { "puts" } else { "print" };
    vm.call_method(handle, method, &[text.into()]).map(drop)
}

/// The `T` that it is, unless its class is a program's, whose methods may differ.
#[inline]
pub fn as_core<T: pmc::Native>(handle: Pmc) -> Option<Ref<T>> {
    handle.class()?.native().and(handle.cast())
}

#[pmc_impl]
impl Handle {
    #[inline]
    pub fn chosen_encoding(&self, rt: &Runtime) -> Res<Option<Encoding>> {
        let name = self.encoding.get();
        if name.is_empty() { Ok(None) } else { rt.require_encoding(name).map(Some) }
    }

    /// Remembers what `open` was given, and returns the mode, which is `r` at first.
    pub fn note_opening(&self, rt: &Runtime, filename: Option<Str>, mode: Option<Str>) -> Str {
        if let Some(filename) = filename.filter(|filename| !filename.is_null()) {
            self.filename.set(filename);
        }
        let known =
            [mode.unwrap_or_default(), self.mode.get()].into_iter().find(|mode| !mode.is_null());
        self.mode.set(known.unwrap_or_else(|| rt.intern("r")));
        if self.mode.get().to_string().contains('b') {
            self.encoding.set(rt.intern(Encoding::Binary.name()));
        }
        self.mode.get()
    }

    /// What ends a line.
    pub fn separator(&self, rt: &Runtime) -> Str {
        if self.record_separator.get().is_null() {
            self.record_separator.set(rt.intern("\n"));
        }
        self.record_separator.get()
    }

    /// What ends a line for a `readline` that was given `ending`.
    pub fn line_ending(&self, rt: &Runtime, ending: Option<Str>) -> Str {
        ending.filter(|ending| !ending.is_empty()).unwrap_or_else(|| self.separator(rt))
    }

    #[vtable]
    fn init(this: Pmc, rt: &Runtime) -> Res<()> {
        if this.class() == Some(*rt.class_of::<Handle>()) {
            return Err(
                rt.error(ErrorKind::InvalidOperation, "Handle cannot be instantiated directly")
            );
        }
        Ok(())
    }

    #[vtable]
    fn init_pmc(this: Pmc, rt: &Runtime, _initializer: Pmc) -> Res<()> {
        Self::init(this, rt)
    }

    /// Whether it is a terminal.
    #[method]
    fn isatty(_: Pmc, _: &Runtime) -> bool {
        false
    }

    /// Its file descriptor, or -1.
    #[method]
    fn get_fd(_: Pmc, _: &Runtime) -> i64 {
        -1
    }

    /// The mode that it was last opened in.
    #[method]
    fn mode(this: Ref<Self>, _: &Runtime) -> Str {
        this.mode.get()
    }

    /// Gives or sets the name of the encoding that it reads and writes. It is null at first.
    #[method]
    fn encoding(this: Ref<Self>, rt: &Runtime, name: Option<Str>) -> Res<Str> {
        if let Some(name) = name {
            if !name.is_empty() {
                rt.require_encoding(name)?;
            }
            this.encoding.set(name);
        }
        Ok(this.encoding.get())
    }

    /// Gives or sets the text that ends a line.
    #[method]
    fn record_separator(this: Ref<Self>, rt: &Runtime, separator: Option<Str>) -> Str {
        if let Some(separator) = separator {
            this.record_separator.set(separator);
        }
        this.separator(rt)
    }
}
