//! The system calls that the standard library lacks.

use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

pub fn duplicate(descriptor: i32) -> io::Result<OwnedFd> {
    // SAFETY: any number may be asked for, and the copy is a new descriptor that nothing else owns.
    unsafe {
        match libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) {
            -1 => Err(io::Error::last_os_error()),
            copy => Ok(OwnedFd::from_raw_fd(copy)),
        }
    }
}

/// Makes a write to a closed pipe an error, even in a host that lets `SIGPIPE` end it.
pub fn without_sigpipe<T>(write: impl FnOnce() -> T) -> T {
    // SAFETY: with no new action, the call only fills `action`.
    static IS_IGNORED: LazyLock<bool> = LazyLock::new(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGPIPE, null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    });
    if *IS_IGNORED {
        return write();
    }
    // SAFETY: the sets are plain data, and only this thread's mask changes, until it is restored.
    unsafe {
        let [mut pipe, mut old, mut pending]: [libc::sigset_t; 3] = std::mem::zeroed();
        libc::sigemptyset(&mut pipe);
        libc::sigaddset(&mut pipe, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &pipe, &mut old);
        let outcome = write();
        libc::sigpending(&mut pending);
        if libc::sigismember(&pending, libc::SIGPIPE) == 1 {
            libc::sigwait(&pipe, &mut 0);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &old, null_mut());
        outcome
    }
}

/// `access` is `R_OK`, `W_OK` or `X_OK`.
pub fn can_access(path: &OsStr, access: i32) -> bool {
    // SAFETY: the path is a C string.
    CString::new(path.as_bytes())
        .is_ok_and(|path| unsafe { libc::access(path.as_ptr(), access) == 0 })
}

/// Sets the mask, and returns the old one.
pub fn umask(mask: i64) -> i64 {
    // SAFETY: it has no preconditions.
    unsafe { libc::umask(mask as libc::mode_t) }.into()
}

/// How far the main thread's stack may grow.
pub fn stack_size() -> Option<usize> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only fills the structure.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) } == 0;
    limit.rlim_cur.try_into().ok().filter(|_| is_known)
}

pub fn user_id() -> i64 {
    // SAFETY: it has no preconditions.
    unsafe { libc::getuid() }.into()
}

/// Every name in a directory, `.` and `..` too, in the system's order.
pub fn directory_names(path: &OsStr) -> io::Result<Vec<Vec<u8>>> {
    let path = CString::new(path.as_bytes())?;
    // SAFETY: the directory is used only while it is open, and each entry only until the next.
    unsafe {
        let directory = libc::opendir(path.as_ptr());
        if directory.is_null() {
            return Err(io::Error::last_os_error());
        }
        let entries = std::iter::repeat_with(|| libc::readdir(directory));
        let names = entries
            .take_while(|entry| !entry.is_null())
            .map(|entry| CStr::from_ptr((&raw const (*entry).d_name).cast()).to_bytes().to_vec())
            .collect();
        libc::closedir(directory);
        Ok(names)
    }
}

/// The operating system's version and its release number.
pub fn system_version() -> Option<[String; 2]> {
    let mut names = MaybeUninit::uninit();
    // SAFETY: on success the structure is filled with C strings.
    unsafe {
        let names: &libc::utsname =
            (libc::uname(names.as_mut_ptr()) == 0).then(|| names.assume_init_ref())?;
        Some(
            [&names.version, &names.release]
                .map(|name| CStr::from_ptr(name.as_ptr()).to_string_lossy().into()),
        )
    }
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
