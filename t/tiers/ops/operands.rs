//! The values that ops are tried on. `driver.pir` makes a PMC from its name.

use super::forms::Form;
use std::process::Command;
use std::sync::LazyLock;

/// None is so large that an op would take long to make that many of something, yet not refuse.
pub const INTS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "8",
    "63",
    "64",
    "1000",
    "-1",
    "-2",
    "-8",
    "9223372036854775807",
    "-9223372036854775808",
];
pub const NUMS: &[&str] =
    &["0.0", "-0.0", "1.0", "2.5", "-3.75", "0.1", "1e19", "-1e308", "NaN", "Inf", "-Inf"];
/// None names a folder, or is a mode that opens a pipe. The driver turns the last two into others.
pub const STRINGS: &[&str] = &[
    "Integer",
    "",
    "0",
    "a",
    "ab",
    "12",
    "-2.5",
    "%d%s",
    "Plain",
    "Convertible",
    "(wide)",
    "(null)",
];

/// The types that a program's hot code is likely to have seen. Each has a maker in the driver.
pub const COMMON: &[&str] = &[
    "Integer",
    "Float",
    "String",
    "Boolean",
    "Undef",
    "ResizablePMCArray",
    "ResizableIntegerArray",
    "ResizableFloatArray",
    "ResizableStringArray",
    "FixedPMCArray",
    "Hash",
    "ArrayIterator",
    "HashIterator",
    "Sub",
    "Plain",
    "SubInteger",
    "Spy",
    "Convertible",
];

/// The driver's other makers.
const SPECIAL: &[&str] = &[
    "null",
    "zero",
    "largest",
    "smallest",
    "nan",
    "numeral",
    "empty_array",
    "empty_hash",
    "ended_iterator",
    "read_only",
    "with_property",
    "SubFloat",
    "SubArray",
    "SubHash",
    "overflowed",
    "SpyInteger",
    "SpyArray",
    "Thrower",
    "array_of_spies",
    "hash_of_spies",
    "key_with_spy",
    "iterator_of_spies",
    "closure",
];

/// These would take any int for an address, and show addresses that differ between runs.
const ADDRESSES: [&str; 8] =
    ["Ptr", "PtrBuf", "PtrObj", "Pointer", "UnManagedStruct", "ManagedStruct", "NCI", "Callback"];

/// These know the time, or start tasks that would run in a later trial.
const SCHEDULING: [&str; 4] = ["Task", "Scheduler", "Alarm", "Timer"];

/// Those above, and every other core type.
pub static PMCS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    let reference = command.args(["reference", "types"]).output().unwrap().stdout;
    let reference = String::from_utf8(reference).unwrap().leak();
    let core = reference.lines().filter_map(|line| line.strip_prefix("## "));
    let known = [COMMON, &ADDRESSES, &SCHEDULING].concat();
    let others = Vec::from_iter(core.filter(|name| !known.contains(name)));
    assert!(others.len() > 40);
    [COMMON, SPECIAL, &others].concat()
});

pub fn of(form: &Form, letter: char) -> &'static [&'static str] {
    match letter {
        'I' => INTS,
        'N' => NUMS,
        // A new class or namespace named Integer would hide the core one from the driver.
        'S' if ["newclass", "subclass"].contains(&form.name) => &STRINGS[1..],
        'S' if form.name.starts_with("set_") && form.name.ends_with("global") => &STRINGS[1..8],
        'S' => STRINGS,
        _ => &PMCS,
    }
}

/// The value as a constant in PIR, if it can be one.
pub fn literal(letter: char, value: &str) -> Option<String> {
    match letter {
        'I' => Some(value.into()),
        'N' if value.contains(['0', '1', '5']) => Some(value.into()),
        'S' if !value.starts_with('(') => Some(format!("'{value}'")),
        _ => None,
    }
}
