//! The clock and the calendar.

use crate::Vm;
use crate::sys;
use pmc::prelude::*;
use pmc::types::FixedArray;
use std::time::{Duration, UNIX_EPOCH};

pub fn seconds(_: &Vm) -> f64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

pub fn whole_seconds(vm: &Vm) -> i64 {
    seconds(vm) as i64
}

pub fn sleep(vm: &Vm, seconds: f64) -> Res<()> {
    if seconds < 0.0 {
        return Err(vm.error(ErrorKind::NegSleep, "Cannot go back in time"));
    }
    let endless = |_| vm.error(ErrorKind::InvalidOperation, "Cannot sleep for that long");
    let duration = Duration::try_from_secs_f64(seconds).map_err(endless)?;
    vm.io.synchronize();
    std::thread::sleep(duration);
    Ok(())
}

pub fn sleep_whole(vm: &Vm, seconds: i64) -> Res<()> {
    sleep(vm, seconds as f64)
}

/// In the order of `tm.pasm`, with the real month and year.
fn fields(vm: &Vm, seconds: i64, local: bool) -> Res<[i64; 9]> {
    let time = sys::calendar(seconds, local).ok_or_else(|| {
        vm.error(ErrorKind::OutOfBounds, format!("time {seconds} is out of range"))
    })?;
    let libc::tm {
        tm_sec,
        tm_min,
        tm_hour,
        tm_mday,
        tm_mon,
        tm_year,
        tm_wday,
        tm_yday,
        tm_isdst,
        ..
    } = time;
    let mut fields =
        [tm_sec, tm_min, tm_hour, tm_mday, tm_mon + 1, tm_year, tm_wday, tm_yday, tm_isdst]
            .map(i64::from);
    fields[5] += 1900;
    Ok(fields)
}

fn to_line(vm: &Vm, fields: [i64; 9]) -> Str {
    let [second, minute, hour, day, month, year, weekday, ..] = fields;
    let weekday = &"SunMonTueWedThuFriSat"[weekday as usize * 3..][..3];
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[(month as usize - 1) * 3..][..3];
    vm.str(&format!("{weekday} {month} {day:2} {hour:02}:{minute:02}:{second:02} {year}\n"))
}

fn to_array(vm: &Vm, fields: [i64; 9]) -> Res<Pmc> {
    let array = vm.create::<FixedArray<i64>>();
    array.items.extend(vm, &fields).map(|()| array.pmc())
}

pub fn gmtime(vm: &Vm, seconds: i64) -> Res<Str> {
    Ok(to_line(vm, fields(vm, seconds, false)?))
}

pub fn localtime(vm: &Vm, seconds: i64) -> Res<Str> {
    Ok(to_line(vm, fields(vm, seconds, true)?))
}

pub fn decodetime(vm: &Vm, seconds: i64) -> Res<Pmc> {
    to_array(vm, fields(vm, seconds, false)?)
}

pub fn decodelocaltime(vm: &Vm, seconds: i64) -> Res<Pmc> {
    to_array(vm, fields(vm, seconds, true)?)
}
