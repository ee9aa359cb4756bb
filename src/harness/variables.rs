//! The `HARNESS_*` variables of Perl's prove.

use std::env;
use std::ffi::OsString;

use super::Result;
use crate::os::name;

/// `HARNESS_OPTIONS=j` with no number.
const USUAL_JOBS: &str = "9";

/// The variable's value, if Perl would call that true.
fn value_of(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.is_empty() && value != "0")
}

pub(super) fn is_set(variable: &str) -> bool {
    value_of(variable).is_some()
}

/// The variable's words, as a shell would split them.
pub(super) fn words_of(variable: &str) -> Vec<OsString> {
    let text = env::var_os(variable).unwrap_or_default();
    let words = shlex::bytes::split(text.as_encoded_bytes()).unwrap_or_default();
    words.iter().map(|word| name::from_bytes(word).into()).collect()
}

/// The options that the variables stand for.
pub(super) fn as_options() -> Result<Vec<OsString>> {
    let flags = [
        ("HARNESS_TIMER", "--timer"),
        ("HARNESS_COLOR", "--color"),
        ("HARNESS_IGNORE_EXIT", "--ignore-exit"),
    ];
    let flags = flags.into_iter().filter(|(variable, _)| is_set(variable));
    let mut words: Vec<String> = flags.map(|(_, flag)| flag.into()).collect();
    if let Some(level) = value_of("HARNESS_VERBOSE") {
        let flag = match level.parse::<i32>() {
            Ok(..-1) => "-Q",
            Ok(-1) => "-q",
            _ => "-v",
        };
        words.push(flag.into());
    }
    words.extend(value_of("HARNESS_SUBCLASS").map(|class| format!("--harness={class}")));
    let items = value_of("HARNESS_OPTIONS").unwrap_or_default();
    for item in items.split(':').filter(|item| !item.is_empty()) {
        words.push(match item.split_at_checked(1) {
            Some(("j", "" | "0")) => format!("--jobs={USUAL_JOBS}"),
            Some(("j", count)) if count.parse::<usize>().is_ok() => format!("--jobs={count}"),
            Some(("c", "")) => "--color".into(),
            Some(("f", class)) => format!("--formatter={}", class.replace('-', "::")),
            Some(("a", file)) => format!("--archive={file}"),
            _ => return Err(format!("Unknown HARNESS_OPTIONS item: {item}")),
        });
    }
    Ok(words.into_iter().map(OsString::from).collect())
}

/// The ANSI codes for a variable that names colours as Perl's Term::ANSIColor does, such as
/// `bold bright_red on_black`. `None` if a name is unknown.
pub(super) fn color_of(variable: &str) -> Option<String> {
    const COLORS: [&str; 8] =
        ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
    const STYLES: [&str; 9] =
        ["clear", "bold", "dark", "italic", "underline", "blink", "", "reverse", "concealed"];
    const FAMILIES: [(&str, usize); 4] =
        [("", 30), ("on_", 40), ("bright_", 90), ("on_bright_", 100)];
    let code = |word: &str| {
        let in_family = |(prefix, first): (&str, usize)| {
            let name = word.strip_prefix(prefix)?;
            Some(first + COLORS.iter().position(|color| *color == name)?)
        };
        let style = STYLES.iter().position(|style| *style == word);
        Some(style.or_else(|| FAMILIES.into_iter().find_map(in_family))?.to_string())
    };
    let names = value_of(variable)?.to_lowercase();
    Some(names.split_whitespace().map(code).collect::<Option<Vec<_>>>()?.join(";"))
}
