//! The system calls that the standard library lacks, as safe functions.

pub mod process;
pub mod sampler;
pub mod signal;

use nix::dir::Dir;
use nix::fcntl::OFlag;
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::stat::Mode;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd};

pub fn duplicate(descriptor: i32) -> io::Result<OwnedFd> {
    // SAFETY: any number may be asked for, and the copy is a new descriptor that nothing else owns.
    unsafe {
        match libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) {
            -1 => Err(io::Error::last_os_error()),
            copy => Ok(OwnedFd::from_raw_fd(copy)),
        }
    }
}

/// Dropping a file would hide the error, and a network disk may not report being full until now.
pub fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}

/// How far the main thread's stack may grow.
pub fn stack_size() -> Option<usize> {
    getrlimit(Resource::RLIMIT_STACK).ok()?.0.try_into().ok()
}

/// Every name in a directory, `.` and `..` too, in the system's order.
pub fn directory_names(path: &OsStr) -> io::Result<Vec<Vec<u8>>> {
    let directory = Dir::open(path, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty())?;
    directory.into_iter().map(|entry| Ok(entry?.file_name().to_bytes().into())).collect()
}

/// The operating system's version and its release number.
pub fn system_version() -> Option<[String; 2]> {
    let names = nix::sys::utsname::uname().ok()?;
    Some([names.version(), names.release()].map(|name| name.to_string_lossy().into()))
}

/// Makes local times follow this value of `TZ`. Only for a process that Corella owns.
pub fn set_time_zone(zone: Option<&OsStr>) {
    unsafe extern "C" {
        safe fn tzset();
    }
    // SAFETY: the `corella` command has no other thread that reads the environment from C.
    unsafe {
        match zone {
            Some(zone) => std::env::set_var("TZ", zone),
            None => std::env::remove_var("TZ"),
        }
    }
    tzset();
}

/// A time's fields in UTC or in the local zone. None if its year is out of range.
pub fn calendar(seconds: i64, local: bool) -> Option<libc::tm> {
    let convert = if local { libc::localtime_r } else { libc::gmtime_r };
    let mut fields = MaybeUninit::uninit();
    // SAFETY: the result is null, or points at the filled structure.
    unsafe { convert(&seconds, fields.as_mut_ptr()).as_ref().copied() }
}
