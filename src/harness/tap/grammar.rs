//! Says what one line of TAP is, with no regard to the lines around it.

/// What a line means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    /// `TAP version 14`
    Version(u64),
    Plan(Plan<'a>),
    Test(TestPoint<'a>),
    /// The text after the `#`.
    Comment(&'a [u8]),
    /// A line of a YAML block, its markers included.
    Yaml,
    /// The reason after `Bail out!`.
    BailOut(&'a [u8]),
    /// The list after `pragma`, such as `+strict`.
    Pragma(&'a [u8]),
    /// Anything that is not TAP.
    Unknown,
}

/// `1..N`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan<'a> {
    pub count: u64,
    /// The reason, possibly empty, when everything is skipped.
    pub skip_all: Option<&'a [u8]>,
    /// The numbers in version 12's `1..3 todo 2 3`.
    pub(super) todo_list: &'a [u8],
}

/// `ok` or `not ok`. Its texts are as printed: see [`unescape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestPoint<'a> {
    pub ok: bool,
    pub number: Option<u64>,
    pub description: &'a [u8],
    pub directive: Option<Directive>,
    /// The text after the directive.
    pub reason: &'a [u8],
    has_dash: bool,
}

impl TestPoint<'_> {
    /// The line with its number, single spaces, and its directive in capitals.
    pub fn normalized(&self) -> Vec<u8> {
        let status = if self.ok { "ok" } else { "not ok" };
        let mut line = format!("{status} {}", self.number.unwrap_or_default()).into_bytes();
        if !self.description.is_empty() {
            line.extend(
                [if self.has_dash { &b" - "[..] } else { b" " }, self.description].concat(),
            );
        }
        if let Some(directive) = self.directive {
            let keyword = if directive == Directive::Skip { b" # SKIP " } else { b" # TODO " };
            line.extend([keyword, self.reason].concat());
        }
        line
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Skip,
    Todo,
}

/// Turns `\#` into `#` and `\\` into `\`.
pub fn unescape(text: &[u8]) -> String {
    let mut plain = Vec::with_capacity(text.len());
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| byte == b'\\' && matches!(next, b'\\' | b'#'));
        plain.push(escaped.unwrap_or(byte));
    }
    String::from_utf8_lossy(&plain).into_owned()
}

/// Classifies a line whose subtest indentation has been removed.
pub(super) fn classify(line: &[u8], version: u64) -> Kind<'_> {
    let kind = match line.first() {
        Some(b'o' | b'n') => test_point(line, version).map(Kind::Test),
        Some(b'#') => Some(Kind::Comment(line[1..].trim_ascii())),
        Some(b'1') => plan(line, version).map(Kind::Plan),
        Some(b'T' | b't') => version_number(line).map(Kind::Version),
        Some(b'p') if version >= 13 => pragma(line).map(Kind::Pragma),
        Some(b' ' | b'\t') if version >= 14 && line.trim_ascii_start().starts_with(b"#") => {
            Some(classify(line.trim_ascii_start(), version))
        }
        _ => bail_out(line, version).map(Kind::BailOut),
    };
    kind.unwrap_or(Kind::Unknown)
}

fn test_point(line: &[u8], version: u64) -> Option<TestPoint<'_>> {
    let negated = line.strip_prefix(b"not ");
    let stands_alone = |rest: &[u8]| rest.first().is_none_or(u8::is_ascii_whitespace);
    let rest = negated.unwrap_or(line).strip_prefix(b"ok")?;
    if !ends_word(rest) || version >= 14 && !stands_alone(rest) {
        return None;
    }
    let numbered = number(rest.trim_ascii()).filter(|(_, rest)| version < 14 || stands_alone(rest));
    let (number, rest) = numbered.map_or((None, rest), |(n, rest)| (Some(n), rest));
    let (description, directive, reason) = match directive(rest, version) {
        Some((hash, directive, reason)) => (&rest[..hash], Some(directive), reason),
        None => (rest, None, &[][..]),
    };
    let description = description.trim_ascii();
    let undashed = description.strip_prefix(b"-").filter(|rest| stands_alone(rest));
    let (has_dash, description) =
        (undashed.is_some(), undashed.unwrap_or(description).trim_ascii());
    Some(TestPoint { ok: negated.is_none(), number, description, directive, reason, has_dash })
}

/// Only the first delimiting `#` can start a directive. Returns its position too.
fn directive(text: &[u8], version: u64) -> Option<(usize, Directive, &[u8])> {
    let hash = memchr::memchr_iter(b'#', text).find(|&at| is_delimiter(text, at, version))?;
    let (directive, rest) = keyword(&text[hash + 1..])?;
    if version < 14 && !ends_word(rest) {
        return None;
    }
    let reason = if version >= 14 { after_word(rest) } else { rest };
    Some((hash, directive, reason.trim_ascii()))
}

/// In version 14, the `#` of `List#skipWhile` or of `issue #12` is part of the description.
fn is_delimiter(text: &[u8], at: usize, version: u64) -> bool {
    let (before, after) = (&text[..at], &text[at + 1..]);
    let backslashes = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
    let is_blank = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_whitespace);
    match (version, backslashes) {
        _ if !backslashes.is_multiple_of(2) => false,
        (..14, _) => true,
        (_, 0) => is_blank(before.last()) && (is_blank(after.first()) || keyword(after).is_some()),
        _ => is_blank(after.first()),
    }
}

fn keyword(comment: &[u8]) -> Option<(Directive, &[u8])> {
    let comment = comment.trim_ascii_start();
    let skip = strip_keyword(comment, b"skip").map(|rest| (Directive::Skip, rest));
    skip.or_else(|| Some((Directive::Todo, strip_keyword(comment, b"todo")?)))
}

/// The name, possibly empty, in a comment that introduces a subtest.
pub(super) fn subtest_name(comment: &[u8]) -> Option<&[u8]> {
    match comment.strip_prefix(b"Subtest")? {
        [] => Some(&[]),
        rest => rest.strip_prefix(b":").map(<[u8]>::trim_ascii),
    }
}

fn plan(line: &[u8], version: u64) -> Option<Plan<'_>> {
    let (count, tail) = number(line.strip_prefix(b"1..")?)?;
    let tail = tail.trim_ascii();
    let comment = tail.strip_prefix(b"#").map(<[u8]>::trim_ascii);
    let after_skip = comment.and_then(|comment| strip_keyword(comment, b"skip"));
    let plan = |skip_all| Plan { count, skip_all, todo_list: &[] };
    let skip_if_empty = |reason| plan((count == 0).then_some(reason));
    match version {
        _ if tail.is_empty() => Some(skip_if_empty(tail)),
        14 => Some(skip_if_empty(after_skip.map(after_word).or(comment)?)),
        13 => after_skip.filter(|rest| ends_word(rest)).map(|rest| plan(Some(rest.trim_ascii()))),
        _ if count == 0 => Some(skip_if_empty(after_skip.map(after_word).unwrap_or_default())),
        _ => {
            let todo_list = after_space(tail.strip_prefix(b"todo")?)?;
            number(todo_list).map(|_| Plan { todo_list, ..plan(None) })
        }
    }
}

pub(super) fn version_number(line: &[u8]) -> Option<u64> {
    let rest = after_space(strip_keyword(line, b"tap")?)?;
    let (version, rest) = number(after_space(strip_keyword(rest, b"version")?)?)?;
    rest.trim_ascii().is_empty().then_some(version)
}

fn pragma(line: &[u8]) -> Option<&[u8]> {
    after_space(line.strip_prefix(b"pragma")?).filter(|list| matches!(list, [b'+' | b'-', _, ..]))
}

fn bail_out(line: &[u8], version: u64) -> Option<&[u8]> {
    let line = line.trim_ascii();
    let reason = match version {
        14 => strip_keyword(line, b"bail out!"),
        _ => line.strip_prefix(b"Bail out!"),
    };
    reason.map(<[u8]>::trim_ascii)
}

/// Splits off leading digits. A number too large to hold saturates.
pub(super) fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
    let append = |n: u64, digit: &u8| n.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| (digits.iter().fold(0, append), rest))
}

/// `strip_prefix`, in any letter case.
fn strip_keyword<'a>(text: &'a [u8], keyword: &[u8]) -> Option<&'a [u8]> {
    let (head, rest) = text.split_at_checked(keyword.len())?;
    head.eq_ignore_ascii_case(keyword).then_some(rest)
}

fn ends_word(rest: &[u8]) -> bool {
    !rest.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// What follows at least one blank.
fn after_space(text: &[u8]) -> Option<&[u8]> {
    text.first()?.is_ascii_whitespace().then(|| text.trim_ascii_start())
}

/// Drops the end of a keyword, such as the `ped:` of `Skipped:`, and the blanks after it.
fn after_word(text: &[u8]) -> &[u8] {
    text[text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()..].trim_ascii_start()
}
