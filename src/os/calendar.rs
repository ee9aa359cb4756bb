//! Dates and times of day, in UTC and in the local zone.

use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::sync::RwLock;

/// Held for reading by the calls in which C reads the process's environment.
pub(super) static ENVIRONMENT: RwLock<()> = RwLock::new(());

#[derive(Clone, Copy)]
pub struct Date {
    pub second: i64,
    pub minute: i64,
    pub hour: i64,
    pub day: i64,
    /// January is 1.
    pub month: i64,
    pub year: i64,
    /// Sunday is 0.
    pub weekday: i64,
    /// The first of January is 0.
    pub day_of_year: i64,
    pub is_summer_time: bool,
}

/// The date of a time in seconds since 1970. None if its year is out of range.
pub fn date(seconds: i64, local: bool) -> Option<Date> {
    let convert = if local { libc::localtime_r } else { libc::gmtime_r };
    let _reading = ENVIRONMENT.read();
    let mut fields = MaybeUninit::uninit();
    // SAFETY: the result is null, or points at the filled structure.
    let time = unsafe { convert(&seconds, fields.as_mut_ptr()).as_ref() }?;
    Some(Date {
        second: time.tm_sec.into(),
        minute: time.tm_min.into(),
        hour: time.tm_hour.into(),
        day: time.tm_mday.into(),
        month: i64::from(time.tm_mon) + 1,
        year: i64::from(time.tm_year) + 1900,
        weekday: time.tm_wday.into(),
        day_of_year: time.tm_yday.into(),
        is_summer_time: time.tm_isdst > 0,
    })
}

/// Makes local times follow this value of `TZ`. Only for a process that Corella owns.
pub(super) fn set_time_zone(zone: Option<&OsStr>) {
    unsafe extern "C" {
        safe fn tzset();
    }
    let _writing = ENVIRONMENT.write();
    // SAFETY: the `corella` command's other threads read the environment from C only with the lock.
    unsafe {
        match zone {
            Some(zone) => std::env::set_var("TZ", zone),
            None => std::env::remove_var("TZ"),
        }
    }
    tzset();
}
