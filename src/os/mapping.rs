//! A file mapped into memory, which no change to the file can make unsafe.
//!
//! Touching a page that the file has lost, or that the disk cannot read or store, raises `SIGBUS`.
//! Each access tells the handler which mapping it is in. The handler puts blank memory there, so
//! that the access can finish, and the access then reports the loss. Any other `SIGBUS` goes to
//! the handler that was there before.

use memmap2::{MmapOptions, MmapRaw};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, compiler_fence};

/// Small enough to stay in the cache between its two copies.
const PIECE_SIZE: usize = 8 << 10;

thread_local! {
    /// The mapping that this thread is reading or writing, or null.
    static IN_USE: Cell<*const Mapping> = const { Cell::new(ptr::null()) };
}

static EARLIER_ACTION: OnceLock<nix::Result<SigAction>> = OnceLock::new();

pub struct Mapping {
    memory: MmapRaw,
    is_writable: bool,
    is_lost: Cell<bool>,
}

/// Why an access failed.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    OutOfBounds,
    ReadOnly,
    /// A page of the file has gone, at this access or an earlier one.
    Lost,
}

impl Mapping {
    /// Maps all of a plain file. What is written goes to the file.
    pub fn open(path: &Path, is_writable: bool) -> io::Result<Mapping> {
        // Opening a named pipe would wait for a writer.
        let file = File::options()
            .read(true)
            .write(is_writable)
            .custom_flags(libc::O_NONBLOCK)
            .open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let flags = SaFlags::SA_SIGINFO | SaFlags::SA_ONSTACK;
        let action = SigAction::new(SigHandler::SigAction(on_bus_error), flags, SigSet::empty());
        // SAFETY: the handler does only what is safe at any point.
        (*EARLIER_ACTION.get_or_init(|| unsafe { sigaction(Signal::SIGBUS, &action) }))?;
        let options = MmapOptions::new();
        let memory =
            if is_writable { options.map_raw(&file) } else { options.map_raw_read_only(&file) }?;
        Ok(Mapping { memory, is_writable, is_lost: Cell::new(false) })
    }

    /// The size that the file had when it was mapped.
    pub fn size(&self) -> usize {
        self.memory.len()
    }

    /// Gives `touch` the address of `count` bytes.
    #[inline(always)]
    fn access<T>(
        &self,
        start: usize,
        count: usize,
        touch: impl FnOnce(*mut u8) -> T,
    ) -> Result<T, Refusal> {
        if start.checked_add(count).is_none_or(|end| end > self.size()) {
            return Err(Refusal::OutOfBounds);
        }
        IN_USE.set(self);
        compiler_fence(Ordering::SeqCst);
        let result = touch(self.memory.as_mut_ptr().wrapping_add(start));
        compiler_fence(Ordering::SeqCst);
        IN_USE.set(ptr::null());
        if self.is_lost.get() { Err(Refusal::Lost) } else { Ok(result) }
    }

    #[inline]
    pub fn get(&self, position: usize) -> Result<u8, Refusal> {
        // SAFETY: the byte is mapped.
        self.access(position, 1, |byte| unsafe { byte.read_volatile() })
    }

    #[inline]
    pub fn set(&self, position: usize, value: u8) -> Result<(), Refusal> {
        if !self.is_writable {
            return Err(Refusal::ReadOnly);
        }
        // SAFETY: the byte is mapped for writing.
        self.access(position, 1, |byte| unsafe { byte.write_volatile(value) })
    }

    /// Hands the bytes to `take` in pieces. Those are copies, since the file may change at any time.
    pub fn read(&self, range: Range<usize>, mut take: impl FnMut(&[u8])) -> Result<(), Refusal> {
        let mut piece = MaybeUninit::<[u8; PIECE_SIZE]>::uninit();
        let to = piece.as_mut_ptr().cast::<u8>();
        for start in range.clone().step_by(PIECE_SIZE) {
            let count = PIECE_SIZE.min(range.end - start);
            // SAFETY: the bytes are mapped, and the piece has room for them.
            self.access(start, count, |from| unsafe { ptr::copy_nonoverlapping(from, to, count) })?;
            // SAFETY: they have just been written.
            take(unsafe { std::slice::from_raw_parts(to, count) });
        }
        Ok(())
    }

    /// Puts blank memory in place of the file, if `address` is in it.
    fn abandon_for(&self, address: usize) -> bool {
        let (start, size) = (self.memory.as_mut_ptr(), self.size());
        if address.wrapping_sub(start as usize) >= size {
            return false;
        }
        self.is_lost.set(true);
        let access = libc::PROT_READ | if self.is_writable { libc::PROT_WRITE } else { 0 };
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
        // SAFETY: the range is this mapping's own, and nothing refers to what it holds.
        unsafe { libc::mmap(start.cast(), size, access, flags, -1, 0) != libc::MAP_FAILED }
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `info`, and a mapping outlives each access to it.
    let (address, in_use) = unsafe { ((*info).si_addr() as usize, IN_USE.get().as_ref()) };
    if in_use.is_some_and(|mapping| mapping.abandon_for(address)) {
        return;
    }
    match EARLIER_ACTION.get().and_then(|action| action.ok()).map(|action| action.handler()) {
        Some(SigHandler::SigAction(earlier)) => earlier(signal, info, context),
        Some(SigHandler::Handler(earlier)) => earlier(signal),
        _ => {
            super::signal::handle(Signal::SIGBUS, SigHandler::SigDfl);
            let _ = nix::sys::signal::raise(Signal::SIGBUS);
        }
    }
}
