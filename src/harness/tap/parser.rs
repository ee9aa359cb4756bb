//! The rules that span lines: plans, numbering, YAML blocks and subtests.

use std::collections::BTreeSet;

use super::grammar::{self, Directive, Kind, Plan, TestPoint, unescape};
use super::{LineSplitter, Summary};

const SUBTEST_INDENT: usize = 4;
/// Lines indented deeper than this many subtests are not TAP.
const MAX_DEPTH: usize = 256;
/// How many tests of a version 14 stream may be ahead of their turn at once.
const MAX_EARLY: usize = 1 << 20;
/// How much of a line an error quotes.
const MAX_QUOTED: usize = 200;

/// One line of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// As printed, without the line ending.
    pub text: &'a [u8],
    /// How many subtests enclose it.
    pub depth: usize,
    pub kind: Kind<'a>,
    /// Whether it is a test point that counts as a failure.
    pub failed: bool,
}

/// Parses one stream.
#[derive(Default)]
pub struct Parser {
    lines: LineSplitter,
    stream: Stream,
    /// Whether the last byte was a CR that ended a line, so that an LF now ends none.
    after_cr: bool,
}

impl Parser {
    /// A parser that takes a stream with no version line to be of this version, from 12 to 14.
    pub fn assuming_version(version: u64) -> Parser {
        let stream = Stream { assumed_version: Some(version.clamp(12, 14)), ..Stream::default() };
        Parser { stream, ..Parser::default() }
    }

    /// Takes the next bytes, and calls `on_line` with each line that they complete.
    pub fn feed(&mut self, mut bytes: &[u8], mut on_line: impl FnMut(&Line)) {
        while !bytes.is_empty() {
            if std::mem::take(&mut self.after_cr) {
                bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let (piece, rest) = bytes.split_at(memchr::memchr(b'\r', bytes).unwrap_or(bytes.len()));
            self.lines.feed(piece, |text| on_line(&self.stream.line(text)));
            let Some(rest) = rest.strip_prefix(b"\r") else { return };
            // Only in version 14 does a CR alone end a line.
            self.after_cr = self.stream.version() == 14
                || self.lines.unfinished().len() < MAX_QUOTED
                    && grammar::version_number(self.lines.unfinished()) == Some(14);
            let ending = if self.after_cr { b"\n" } else { b"\r" };
            self.lines.feed(ending, |text| on_line(&self.stream.line(text)));
            bytes = rest;
        }
    }

    /// The counts so far. The plan is not checked until [`finish`](Self::finish).
    pub fn progress(&self) -> &Summary {
        &self.stream.summary
    }

    /// Ends the stream. `on_line` gets the last line, if that had no newline.
    pub fn finish(mut self, mut on_line: impl FnMut(&Line)) -> Summary {
        self.lines.finish(|text| on_line(&self.stream.line(text)));
        self.stream.finish()
    }
}

#[derive(Default)]
struct Stream {
    summary: Summary,
    /// Set by the version line. With neither, the version is 12.
    declared_version: Option<u64>,
    assumed_version: Option<u64>,
    strict: bool,
    /// Empty lines that strict version 13 refuses, unless they end the stream.
    blank_lines: u64,
    /// The plan came after some tests, so no more may follow.
    plan_closes: bool,
    planned_todo: BTreeSet<u64>,
    after_test_point: bool,
    /// The indentation of the open YAML block.
    yaml_indent: Option<usize>,
    /// The open subtests, outermost first.
    subtests: Vec<Subtest>,
    /// In version 14, every number up to this one has been seen, and so have those in `early`.
    seen_through: u64,
    early: BTreeSet<u64>,
}

#[derive(Default)]
struct Subtest {
    planned: Option<u64>,
    run: u64,
    failed: bool,
    /// What the comment that introduced it called it.
    name: Option<String>,
    /// Set by a pragma of its own. Otherwise it is as its parent.
    strict: Option<bool>,
}

impl Subtest {
    fn has_begun(&self) -> bool {
        self.run > 0 || self.planned.is_some()
    }

    /// Its name, if the test point that ends it has another.
    fn name_other_than(&self, test: &TestPoint) -> Option<&str> {
        let name = self.name.as_deref().filter(|_| self.has_begun() && test.directive.is_none())?;
        // A producer may add a note of its own, such as ` # time=3ms`.
        let description = unescape(test.description);
        let note = description.strip_prefix(name).map(str::trim_start);
        if note.is_some_and(|note| note.is_empty() || note.starts_with('#')) {
            None
        } else {
            Some(name)
        }
    }
}

impl Stream {
    fn version(&self) -> u64 {
        self.declared_version.or(self.assumed_version).unwrap_or(12)
    }

    fn line<'a>(&mut self, text: &'a [u8]) -> Line<'a> {
        if !text.is_empty() {
            for _ in 0..std::mem::take(&mut self.blank_lines) {
                self.summary.error(format_args!("Unknown TAP token: \"\""));
            }
        }
        let indent = text.len() - text.trim_ascii_start().len();
        if self.is_yaml(&text[indent..], indent) {
            return Line { text, depth: self.subtests.len(), kind: Kind::Yaml, failed: false };
        }
        let spaces = text.iter().take_while(|&&byte| byte == b' ').count();
        let depth = (spaces / SUBTEST_INDENT).min(MAX_DEPTH);
        let mut kind = grammar::classify(&text[depth * SUBTEST_INDENT..], self.version());
        let mut failed = false;
        match &mut kind {
            Kind::Test(test) if depth == 0 => failed = self.test(test),
            Kind::Test(test) => failed = self.nested_test(test, depth),
            Kind::Plan(plan) if depth == 0 => self.plan(plan),
            Kind::Plan(plan) => self.subtest(depth).planned = Some(plan.count),
            Kind::Version(version) if depth == 0 => self.declare_version(*version),
            Kind::Pragma(list) => self.pragma(list, depth),
            Kind::Comment(text) if self.version() == 14 => self.comment(text, depth),
            Kind::BailOut(reason) => {
                self.summary.bail_out.get_or_insert_with(|| unescape(reason));
            }
            _ => {}
        }
        if self.is_strict(depth) {
            self.refuse_junk(text, depth, &kind);
        }
        if !matches!(kind, Kind::Comment(_)) && indent < text.len() {
            self.after_test_point = matches!(kind, Kind::Test(_));
        }
        Line { text, depth, kind, failed }
    }

    /// Tracks YAML blocks. Their content is shown to the user, never interpreted.
    fn is_yaml(&mut self, content: &[u8], indent: usize) -> bool {
        if let Some(block_indent) = self.yaml_indent {
            if indent == block_indent && content.trim_ascii_end() == b"..." {
                self.yaml_indent = None;
            }
            if indent >= block_indent || content.is_empty() {
                return true;
            }
            self.abandon_yaml();
        }
        let opens = indent > 0
            && match self.version() {
                13 => content.starts_with(b"---"),
                14 => self.after_test_point && content.trim_ascii_end() == b"---",
                _ => false,
            };
        if opens {
            self.yaml_indent = Some(indent);
            self.after_test_point = false;
        }
        opens
    }

    fn abandon_yaml(&mut self) {
        if self.yaml_indent.take().is_some() {
            self.summary.error(format_args!("YAML block is not closed by '...'"));
        }
    }

    fn refuse_junk(&mut self, text: &[u8], depth: usize, kind: &Kind) {
        if text.is_empty() && self.version() < 14 {
            self.blank_lines += 1;
            return;
        }
        let junk = match self.version() {
            14 => *kind == Kind::Unknown && !text.trim_ascii().is_empty(),
            _ => *kind == Kind::Unknown || depth > 0,
        };
        if junk {
            let quoted = String::from_utf8_lossy(&text[..text.len().min(MAX_QUOTED)]);
            self.summary.error(format_args!("Unknown TAP token: \"{quoted}\""));
        }
    }

    fn declare_version(&mut self, version: u64) {
        let summary = &mut self.summary;
        if self.declared_version.is_some() || summary.planned.is_some() || summary.run > 0 {
            let message = "If TAP version is present it must be the first line of output";
            return summary.error(format_args!("{message}"));
        }
        match version {
            ..13 => summary.error(format_args!(
                "Explicit TAP version must be at least 13. Got version {version}"
            )),
            15.. => summary.error(format_args!(
                "TAP specified version {version} but we don't know about versions later than 14"
            )),
            _ => {}
        }
        self.declared_version = Some(version.clamp(12, 14));
    }

    fn pragma(&mut self, list: &[u8], depth: usize) {
        for pragma in list.split(|&byte| byte == b',') {
            let [sign @ (b'+' | b'-'), b's', b't', b'r', b'i', b'c', b't'] = pragma.trim_ascii()
            else {
                continue;
            };
            if depth == 0 {
                self.strict = *sign == b'+';
            } else if self.version() == 14 {
                self.subtest(depth).strict = Some(*sign == b'+');
            }
        }
    }

    fn is_strict(&self, depth: usize) -> bool {
        let enclosing = self.subtests.iter().take(depth).rev();
        enclosing.filter_map(|subtest| subtest.strict).next().unwrap_or(self.strict)
    }

    fn comment(&mut self, text: &[u8], depth: usize) {
        // Within a subtest that is under way, it is only a comment.
        let has_begun = self.subtests.get(depth).is_some_and(Subtest::has_begun);
        if let (Some(name), false, ..MAX_DEPTH) = (grammar::subtest_name(text), has_begun, depth) {
            self.subtests.truncate(depth);
            self.subtest(depth + 1).name = Some(unescape(name));
        }
    }

    fn plan(&mut self, plan: &Plan) {
        if self.summary.planned.is_some() {
            self.summary.error(format_args!("More than one plan found in TAP output"));
            // As in Perl, of several plans that end the stream, the last is checked.
            if !self.plan_closes {
                return;
            }
        }
        self.summary.planned = Some(plan.count);
        self.summary.skip_all = plan.skip_all.map(unescape);
        self.plan_closes = self.summary.run > 0;
        let words = plan.todo_list.split(u8::is_ascii_whitespace);
        self.planned_todo = words.filter_map(|word| Some(grammar::number(word)?.0)).collect();
    }

    /// Counts a top-level test point, gives it its number, and says whether it failed.
    fn test(&mut self, test: &mut TestPoint) -> bool {
        if test.number.is_some_and(|number| self.planned_todo.remove(&number)) {
            test.directive = Some(Directive::Todo);
        }
        self.summary.run += 1;
        let planned = self.summary.planned;
        if let (true, Some(count)) = (std::mem::take(&mut self.plan_closes), planned) {
            self.summary.error(format_args!(
                "Plan (1..{count}) must be at the beginning or end of the TAP output"
            ));
        }
        let number = *test.number.get_or_insert(self.summary.run);
        self.check_order(number);
        let failed = self.fails(test, 0) || planned.is_some_and(|count| self.summary.run > count);
        if failed {
            self.summary.failed.push(number);
        }
        match test.directive {
            Some(Directive::Skip) => self.summary.skipped += 1,
            Some(Directive::Todo) => {
                self.summary.todo += 1;
                if test.ok {
                    self.summary.todo_passed.push(number);
                }
            }
            None => {}
        }
        failed
    }

    /// Version 14 takes each number once, in any order. Earlier versions want them in order.
    fn check_order(&mut self, number: u64) {
        let expected = self.summary.run;
        let in_order = match self.version() {
            14 if number == self.seen_through + 1 => {
                self.seen_through = number;
                while self.early.remove(&(self.seen_through + 1)) {
                    self.seen_through += 1;
                }
                true
            }
            14 => {
                number > self.seen_through
                    && self.early.len() < MAX_EARLY
                    && self.early.insert(number)
            }
            _ => number == expected,
        };
        if !in_order {
            self.summary.error(format_args!(
                "Tests out of sequence.  Found ({number}) but expected ({expected})"
            ));
        }
    }

    fn nested_test(&mut self, test: &TestPoint, depth: usize) -> bool {
        let failed = self.fails(test, depth);
        let subtest = self.subtest(depth);
        subtest.run += 1;
        subtest.failed |= failed;
        failed
    }

    /// Judges a test point, and closes the subtest that it sums up.
    fn fails(&mut self, test: &TestPoint, depth: usize) -> bool {
        let subtest = self.subtests.get(depth);
        let subtest_failed = subtest.is_some_and(|subtest| {
            subtest.failed || subtest.planned.is_some_and(|count| count != subtest.run)
        });
        if let Some(name) = subtest.and_then(|subtest| subtest.name_other_than(test)) {
            let description = unescape(test.description);
            self.summary.error(format_args!(
                "Subtest '{name:.MAX_QUOTED$}' ends with the test '{description:.MAX_QUOTED$}'"
            ));
        }
        self.subtests.truncate(depth);
        match (test.directive, self.version()) {
            (Some(Directive::Todo), _) | (Some(Directive::Skip), 14) => false,
            (_, 14) => !test.ok || subtest_failed,
            _ => !test.ok,
        }
    }

    fn subtest(&mut self, depth: usize) -> &mut Subtest {
        self.subtests.resize_with(depth, Subtest::default);
        &mut self.subtests[depth - 1]
    }

    fn finish(mut self) -> Summary {
        self.abandon_yaml();
        let run = self.summary.run;
        if !self.early.is_empty() {
            self.summary.error(format_args!("Test {} is missing", self.seen_through + 1));
        }
        match self.summary.planned {
            None => self.summary.error(format_args!("No plan found in TAP output")),
            Some(planned) if planned != run => self
                .summary
                .error(format_args!("Bad plan.  You planned {planned} tests but ran {run}.")),
            Some(_) => {}
        }
        self.summary
    }
}
