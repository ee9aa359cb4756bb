//! Facts about the machine and this process.

use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;

/// How far the main thread's stack may grow.
pub fn stack_size() -> Option<usize> {
    getrlimit(Resource::RLIMIT_STACK).ok()?.0.try_into().ok()
}

/// The operating system's version and its release number.
pub fn version() -> Option<[String; 2]> {
    let names = nix::sys::utsname::uname().ok()?;
    Some([names.version(), names.release()].map(|name| name.to_string_lossy().into()))
}

pub fn user_id() -> u32 {
    nix::unistd::getuid().as_raw()
}

pub fn processor_model() -> Option<String> {
    let listing = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = listing.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

/// User and system seconds of this process, then of its finished children.
pub fn cpu_seconds() -> [[f64; 2]; 2] {
    [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].map(|who| {
        let times = getrusage(who).map(|usage| [usage.user_time(), usage.system_time()]);
        times.map_or([0.0; 2], |times| times.map(|time| time.num_microseconds() as f64 / 1e6))
    })
}

/// How long the processor has worked for this thread.
pub fn thread_time() -> std::time::Duration {
    ClockId::CLOCK_THREAD_CPUTIME_ID.now().map(Into::into).unwrap_or_default()
}

/// A monotonic clock and the time of day, as they can be read most quickly.
#[cfg(target_os = "linux")]
const COARSE_CLOCKS: [ClockId; 2] =
    [ClockId::CLOCK_MONOTONIC_COARSE, ClockId::CLOCK_REALTIME_COARSE];
#[cfg(not(target_os = "linux"))]
const COARSE_CLOCKS: [ClockId; 2] = [ClockId::CLOCK_MONOTONIC, ClockId::CLOCK_REALTIME];

/// A monotonic time, which may be a few milliseconds behind.
#[inline]
pub fn coarse_time() -> std::time::Duration {
    COARSE_CLOCKS[0].now().map(Into::into).unwrap_or_default()
}

/// The time since 1970 began, which may be as far behind.
#[inline]
pub fn coarse_time_of_day() -> std::time::Duration {
    COARSE_CLOCKS[1].now().map(Into::into).unwrap_or_default()
}
