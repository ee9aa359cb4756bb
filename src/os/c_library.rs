//! The C library's loader and allocator.

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL};
use std::error::Error;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::path::Path;
use std::sync::Once;

/// It is never unloaded, since its threads and exit handlers may outlive every use of it.
pub struct SharedObject(ManuallyDrop<Library>);

impl SharedObject {
    /// The executable, and the libraries that it has loaded for all to see.
    pub fn process() -> SharedObject {
        SharedObject(ManuallyDrop::new(Library::this()))
    }

    /// Runs the library's own code. The error is the system's explanation.
    pub fn open(path: &Path, is_global: bool) -> Result<SharedObject, String> {
        let flags = RTLD_LAZY | if is_global { RTLD_GLOBAL } else { RTLD_LOCAL };
        // SAFETY: whoever names a library trusts it, as they would a command.
        match unsafe { Library::open(Some(path), flags) } {
            Ok(library) => Ok(SharedObject(ManuallyDrop::new(library))),
            Err(error) => Err(error.source().unwrap_or(&error).to_string()),
        }
    }

    /// The address of a function or a variable.
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        // SAFETY: the symbol is only taken as an address.
        let symbol = unsafe { self.0.get::<*mut u8>(name) }.ok()?;
        Some(symbol.expose_provenance()).filter(|&address| address != 0)
    }
}

/// Memory from `calloc`, which is aligned for any of C's types.
#[derive(Default)]
pub struct Allocation(Range<usize>);

impl Allocation {
    pub fn zeroed(size: usize) -> Option<Allocation> {
        // SAFETY: any size may be asked for.
        let start = unsafe { libc::calloc(size.max(1), 1) }.expose_provenance();
        if start == 0 { None } else { Some(Allocation(start..start + size)) }
    }

    /// # Safety
    /// The address is null, or is from `malloc` and has no other owner.
    pub unsafe fn adopt(address: usize) -> Allocation {
        Allocation(address..address)
    }

    pub fn addresses(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it owns the memory, or else the address is null.
        unsafe { libc::free(std::ptr::with_exposed_provenance_mut(self.0.start)) }
    }
}

/// Makes what C prints go out at once, and so in order with what the program prints.
pub fn unbuffer_standard_output() {
    unsafe extern "C" {
        #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    static DONE: Once = Once::new();
    // SAFETY: the C library keeps the stream valid, and needs no buffer for this mode.
    DONE.call_once(|| _ = unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0) });
}
