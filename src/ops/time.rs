//! The clock and the calendar.

use crate::Vm;
use crate::os::calendar::{self, Date};
use crate::tasks::Manner;
use crate::vm::io::system_calls::checked;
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
    if let Some(scheduler) = vm.tasks.existing() {
        return scheduler.sleep(vm, seconds, Manner::Restart);
    }
    vm.publish_output()?;
    checked(vm, "sleep", vm.io.waiter.sleep(duration))
}

pub fn sleep_whole(vm: &Vm, seconds: i64) -> Res<()> {
    sleep(vm, seconds as f64)
}

fn date(vm: &Vm, seconds: i64, local: bool) -> Res<Date> {
    calendar::date(seconds, local)
        .ok_or_else(|| vm.error(ErrorKind::OutOfBounds, format!("time {seconds} is out of range")))
}

fn to_line(vm: &Vm, date: Date) -> Str {
    let Date { second, minute, hour, day, month, year, weekday, .. } = date;
    let weekday = &"SunMonTueWedThuFriSat"[weekday as usize * 3..][..3];
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[(month as usize - 1) * 3..][..3];
    vm.str(&format!("{weekday} {month} {day:2} {hour:02}:{minute:02}:{second:02} {year}\n"))
}

fn to_array(vm: &Vm, date: Date) -> Res<Pmc> {
    let Date { second, minute, hour, day, month, year, weekday, day_of_year, is_summer_time } =
        date;
    // In the order of `tm.pasm`.
    let fields =
        [second, minute, hour, day, month, year, weekday, day_of_year, is_summer_time.into()];
    let array = vm.create::<FixedArray<i64>>();
    array.items.extend(vm, &fields).map(|()| array.pmc())
}

pub fn gmtime(vm: &Vm, seconds: i64) -> Res<Str> {
    Ok(to_line(vm, date(vm, seconds, false)?))
}

pub fn localtime(vm: &Vm, seconds: i64) -> Res<Str> {
    Ok(to_line(vm, date(vm, seconds, true)?))
}

pub fn decodetime(vm: &Vm, seconds: i64) -> Res<Pmc> {
    to_array(vm, date(vm, seconds, false)?)
}

pub fn decodelocaltime(vm: &Vm, seconds: i64) -> Res<Pmc> {
    to_array(vm, date(vm, seconds, true)?)
}
