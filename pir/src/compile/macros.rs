//! The macro layer: `.include`, `.macro` and `.macro_const`. It works on text, below the grammar.

use super::error::{Diagnostic, Fault};
use super::reader::{self, Line, find_dot, find_unquoted, string_end, word};
use super::{Includes, Source};
use crate::Location;
use crate::bytecode::wire::{Reader, Wire, Writer};
use hashbrown::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

/// How deep macros and includes may nest.
const MAX_DEPTH: usize = 200;
/// How many bytes macros and repeated includes may add to a file.
const MAX_EXPANSION: usize = 64 << 20;
/// What a line and an include count as besides their text, so that empty ones cannot run for ever.
const LINE_COST: usize = 64;
const INCLUDE_COST: usize = 1024;

/// A file with its macros and includes expanded.
#[derive(Default)]
pub struct Expansion {
    pub text: String,
    /// The lines of `text`, none of them blank.
    pub lines: Vec<ExpandedLine>,
    pub files: Vec<String>,
    /// Each `.include`, in the order that they were met.
    inclusions: Vec<Inclusion>,
}

struct Inclusion {
    file: u32,
    directive: Location,
    /// How many lines had been written before it.
    lines_before: usize,
}

impl Expansion {
    /// The `.include`s by which `file` was last reached, as of the line with this index.
    pub fn included_from(&self, mut file: u32, line: usize) -> Vec<(String, u32)> {
        let mut chain = Vec::new();
        for inclusion in self.inclusions.iter().rev() {
            if inclusion.file == file && inclusion.lines_before <= line {
                file = inclusion.directive.file;
                let place = (self.files[file as usize].clone(), inclusion.directive.line);
                // Files that include each other are listed once.
                if !chain.contains(&place) {
                    chain.push(place);
                }
            }
        }
        chain
    }
}

pub struct ExpandedLine {
    pub span: Range<usize>,
    pub location: Location,
    pub origin: Option<Rc<MacroCall>>,
}

pub struct MacroCall {
    pub name: Rc<str>,
    pub location: Location,
}

/// The macros and macro constants that have been defined.
#[derive(Default)]
pub struct Macros {
    definitions: HashMap<Box<str>, Definition>,
    /// How many sources have been expanded with them.
    sources: usize,
    /// Definitions that are still as [`Macros::to_bytes`] gave them.
    saved: Vec<u8>,
}

impl Macros {
    /// Each name, and then a constant's value or a macro's parameters and lines.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        for (name, definition) in &self.definitions {
            out.bytes(name.as_bytes());
            matches!(definition, Definition::Macro(_)).write(&mut out);
            match definition {
                Definition::Constant(value) => out.bytes(value.as_bytes()),
                Definition::Macro(it) => {
                    let mut names: Vec<_> = it.parameters.keys().cloned().collect();
                    names.sort_by_key(|name| it.parameters[name]);
                    names.write(&mut out);
                    Vec::from_iter(it.body.iter().map(|line| line.text.to_string()))
                        .write(&mut out);
                }
            }
        }
        [&self.saved[..], &out.bytes].concat()
    }

    /// Few programs compile a second source, so the bytes are read only then.
    pub fn from_bytes(saved: Vec<u8>) -> Macros {
        Macros { saved, ..Macros::default() }
    }

    fn read_saved(&mut self) -> Option<()> {
        let saved = std::mem::take(&mut self.saved);
        let input = &mut Reader { rest: &saved, file: &Default::default() };
        while !input.rest.is_empty() {
            let name = String::read(input)?;
            let definition = if bool::read(input)? {
                let parameters = Vec::<String>::read(input)?.into_iter().zip(0..).collect();
                // A macro of an earlier source takes the place of its call.
                let line = |text: String| Line::new(text, Location::default());
                let body = Vec::read(input)?.into_iter().map(line).collect();
                let name = name.as_str().into();
                Definition::Macro(Rc::new(Macro { name, source: 0, parameters, body }))
            } else {
                Definition::Constant(String::read(input)?.into())
            };
            self.definitions.insert(name.into(), definition);
        }
        Some(())
    }
}

enum Definition {
    Constant(Box<str>),
    Macro(Rc<Macro>),
}

#[derive(Clone)]
struct Macro {
    name: Rc<str>,
    /// Which of the [`Macros::sources`] defined it, and so whose files its lines are in.
    source: usize,
    /// Each parameter's position.
    parameters: HashMap<String, usize>,
    body: Vec<Line<'static>>,
}

pub fn expand(
    source: &Source,
    includes: &dyn Includes,
    macros: &mut Macros,
) -> Expanded<Expansion> {
    macros.read_saved();
    macros.sources += 1;
    let mut expander = Expander {
        includes,
        out: Expansion::default(),
        file_numbers: HashMap::new(),
        macros,
        open_line: None,
        call: None,
        calls_made: 0,
        depth: 0,
        spent: 0,
    };
    expander.file(source, None)?;
    Ok(expander.out)
}

/// A position in a run of lines, which is never empty.
struct Cursor<'a> {
    line: &'a Line<'a>,
    /// What is left of `line`.
    rest: &'a str,
    following: std::slice::Iter<'a, Line<'a>>,
}

impl<'a> Cursor<'a> {
    fn next_line(&mut self) -> bool {
        let Some(line) = self.following.next() else { return false };
        (self.line, self.rest) = (line, &line.text);
        true
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_ascii_start();
    }

    /// Skips spaces and line ends. False at the end of the input.
    fn skip_blanks(&mut self) -> bool {
        self.skip_spaces();
        while self.rest.is_empty() && self.next_line() {
            self.skip_spaces();
        }
        !self.rest.is_empty()
    }

    /// Takes `symbol` if it comes next on the line.
    fn eat(&mut self, symbol: char) -> bool {
        let Some(rest) = self.rest.trim_ascii_start().strip_prefix(symbol) else { return false };
        self.rest = rest;
        true
    }

    fn identifier(&mut self) -> Option<&'a str> {
        self.skip_spaces();
        let name = word(self.rest);
        if name.starts_with(|c: char| !c.is_ascii_digit()) {
            Some(self.take(name.len()))
        } else {
            None
        }
    }

    /// Takes `length` bytes as a line of their own.
    fn fragment(&mut self, length: usize) -> Line<'a> {
        Line::new(self.take(length), self.line.location)
    }
}

struct Expander<'i> {
    includes: &'i dyn Includes,
    out: Expansion,
    file_numbers: HashMap<String, u32>,
    macros: &'i mut Macros,
    /// The output line that is being written.
    open_line: Option<ExpandedLine>,
    /// The innermost macro call that is being expanded.
    call: Option<Rc<MacroCall>>,
    calls_made: usize,
    depth: usize,
    spent: usize,
}

type Expanded<T = ()> = Result<T, Box<Diagnostic>>;

impl Expander<'_> {
    fn fail<T>(&self, line: &Line, at: &str, message: impl Into<String>) -> Expanded<T> {
        let path = &self.out.files[line.location.file as usize];
        let fault = Fault { message: message.into(), at };
        Err(self
            .within(line.location.file, fault.place(path, line.location.line, &line.text).into()))
    }

    fn within(&self, file: u32, mut diagnostic: Box<Diagnostic>) -> Box<Diagnostic> {
        diagnostic.included_from = self.out.included_from(file, usize::MAX);
        diagnostic
    }

    fn spend(&mut self, line: &Line, bytes: usize) -> Expanded {
        self.spent += bytes;
        if self.spent <= MAX_EXPANSION {
            return Ok(());
        }
        let limit = MAX_EXPANSION >> 20;
        self.fail(line, "", format!("macros and includes expand to more than {limit} MB"))
    }

    fn nested(&mut self, line: &Line, inner: impl FnOnce(&mut Self) -> Expanded) -> Expanded {
        if self.depth == MAX_DEPTH {
            let message = format!("macros and includes nest more than {MAX_DEPTH} deep");
            return self.fail(line, "", message);
        }
        self.depth += 1;
        inner(self)?;
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn write(&mut self, text: &str, location: Location) {
        if self.open_line.is_none() {
            let start = self.out.text.len();
            let origin = self.call.clone();
            self.open_line = Some(ExpandedLine { span: start..start, location, origin });
        }
        self.out.text.push_str(text);
    }

    #[inline]
    fn end_line(&mut self) {
        let Some(mut line) = self.open_line.take() else { return };
        if self.out.text[line.span.start..].trim_ascii_end().is_empty() {
            self.out.text.truncate(line.span.start);
        } else {
            line.span.end = self.out.text.len();
            self.out.lines.push(line);
            self.out.text.push('\n');
        }
    }

    fn file(&mut self, source: &Source, directive: Option<Location>) -> Expanded {
        let file = *self.file_numbers.entry_ref(source.path.as_str()).or_insert_with(|| {
            self.out.files.push(source.path.clone());
            self.out.files.len() as u32 - 1
        });
        if let Some(directive) = directive {
            let lines_before = self.out.lines.len();
            self.out.inclusions.push(Inclusion { file, directive, lines_before });
        }
        let text = reader::decode(source).map_err(|error| self.within(file, error))?;
        let lines =
            reader::lines(&text, &source.path, file).map_err(|error| self.within(file, error))?;
        self.out.text.reserve(text.len());
        self.out.lines.reserve(lines.len());
        self.lines(&lines)?;
        self.end_line();
        Ok(())
    }

    /// Expands a run of lines. The last is left open, for what follows a macro call.
    fn lines(&mut self, lines: &[Line]) -> Expanded {
        let Some((line, following)) = lines.split_first() else { return Ok(()) };
        let mut input = Cursor { line, rest: &line.text, following: following.iter() };
        loop {
            while !input.line.is_plain
                && let Some(dot) = find_dot(input.rest)
            {
                self.write(input.take(dot), input.line.location);
                self.dotted(&mut input)?;
            }
            self.write(input.rest, input.line.location);
            if !input.next_line() {
                return Ok(());
            }
            self.end_line();
        }
    }

    /// Handles the `.name` that the input starts with.
    fn dotted(&mut self, input: &mut Cursor) -> Expanded {
        let name = word(&input.rest[1..]);
        let dotted = input.take(1 + name.len());
        match name {
            "include" => return self.include(input),
            "macro" => return self.define_macro(input),
            "macro_const" => return self.define_constant(input),
            "" if is_macro_label(input.rest) => {
                return self.fail(input.line, dotted, "Invalid LABEL outside of macro");
            }
            _ => {}
        }
        match self.macros.definitions.get(name) {
            Some(Definition::Macro(called)) if called.source != self.macros.sources => {
                let mut moved = Macro::clone(called);
                moved.body.iter_mut().for_each(|line| line.location = input.line.location);
                self.call(&moved, input)
            }
            Some(Definition::Macro(called)) => self.call(&called.clone(), input),
            Some(Definition::Constant(value)) => {
                let length = value.len();
                push_token(&mut self.out.text, value);
                self.spend(input.line, length)
            }
            None => {
                self.out.text.push_str(dotted);
                Ok(())
            }
        }
    }

    fn include(&mut self, input: &mut Cursor) -> Expanded {
        input.skip_spaces();
        let (line, rest) = (input.line, input.rest);
        let quoted = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        let name = quoted.and_then(|quote| Some(rest[1..].split_once(quote)?.0));
        let Some(name) = name else {
            return self.fail(line, rest, "syntax error, .include needs a file name in quotes");
        };
        input.take(name.len() + 2);
        let including = &self.out.files[line.location.file as usize];
        let source = self.includes.find(name, including).or_else(|e| self.fail(line, name, e))?;
        self.spend(line, INCLUDE_COST)?;
        if self.file_numbers.contains_key(&source.path) {
            let lines = source.bytes.iter().filter(|&&byte| byte == b'\n').count();
            self.spend(line, lines * LINE_COST + source.bytes.len())?;
        }
        self.end_line();
        self.nested(line, |this| this.file(&source, Some(line.location)))
    }

    fn define_constant(&mut self, input: &mut Cursor) -> Expanded {
        let Some(name) = input.identifier() else {
            return self.fail(input.line, input.rest, "Constant names must be identifiers");
        };
        input.skip_spaces();
        let length = find_unquoted(input.rest, 0, |byte| byte.is_ascii_whitespace());
        let value = input.take(length.unwrap_or(input.rest.len()));
        let value = match value.strip_prefix('.').and_then(|name| self.macros.definitions.get(name))
        {
            Some(Definition::Constant(value)) => value.clone(),
            _ if value.is_empty() => {
                let message = "Constant value must be a number, string or register";
                return self.fail(input.line, value, message);
            }
            _ => value.into(),
        };
        self.spend(input.line, value.len())?;
        self.macros.definitions.insert(name.into(), Definition::Constant(value));
        Ok(())
    }

    fn define_macro(&mut self, input: &mut Cursor) -> Expanded {
        let header = input.line;
        let Some(name) = input.identifier() else {
            return self.fail(header, input.rest, "Macro names must be identifiers");
        };
        let unfinished = format!("End of file reached while reading the macro '{name}'");
        let mut parameters = HashMap::new();
        if input.eat('(') {
            while input.skip_blanks() && !input.eat(')') {
                let separated = parameters.is_empty() || (input.eat(',') && input.skip_blanks());
                let parameter = input.identifier().filter(|_| separated);
                let position = parameters.len();
                if parameter.is_none_or(|p| parameters.insert(p.to_owned(), position).is_some()) {
                    let message =
                        format!("Parameter definition in '{name}' must be IDENT, once each");
                    return self.fail(input.line, parameter.unwrap_or(input.rest), message);
                }
            }
        }
        let mut body = Vec::new();
        loop {
            let end = dotted_words(input.rest).find(|&(_, word)| word == "endm");
            let Line { text, location, .. } = input.fragment(end.map_or(input.rest.len(), |e| e.0));
            body.push(Line::new(text.into_owned(), location));
            if end.is_some() {
                input.take(".endm".len());
                break;
            }
            if !input.next_line() {
                return self.fail(header, name, unfinished);
            }
        }
        let definition = Macro { name: name.into(), source: self.macros.sources, parameters, body };
        self.macros.definitions.insert(name.into(), Definition::Macro(Rc::new(definition)));
        Ok(())
    }

    fn call(&mut self, called: &Macro, input: &mut Cursor) -> Expanded {
        let (line, name, wanted) = (input.line, &called.name, called.parameters.len());
        let arguments = if input.eat('(') {
            arguments(input)
        } else if wanted == 0 {
            Some(Vec::new())
        } else {
            return self.fail(line, "", format!("Macro '{name}' needs {wanted} arguments"));
        };
        let Some(mut arguments) = arguments else {
            let message = format!("End of file reached while reading arguments in '{name}'");
            return self.fail(line, "", message);
        };
        if wanted == 1 && arguments.is_empty() {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let given = arguments.len();
            let message = format!("Macro '{name}' requires {wanted} arguments, but {given} given");
            return self.fail(line, "", message);
        }
        let body = self.substitute(called, &arguments)?;
        let call = MacroCall { name: name.clone(), location: line.location };
        let caller = self.call.replace(Rc::new(call));
        self.nested(line, |this| this.lines(&body))?;
        self.call = caller;
        Ok(())
    }

    /// Gives a macro's body with its arguments in place, and new names for its labels and locals.
    fn substitute(
        &mut self,
        called: &Macro,
        arguments: &[Vec<Line>],
    ) -> Expanded<Vec<Line<'static>>> {
        self.calls_made += 1;
        let number = self.calls_made;
        let unique = |name: &str| format!("local__{}__{name}__{number}", called.name);
        let mut locals = HashSet::new();
        let mut out = Vec::with_capacity(called.body.len());
        for line in &called.body {
            let mut input = Cursor { line, rest: &line.text, following: [].iter() };
            let (mut text, mut location) = (String::new(), line.location);
            while let Some(dot) = find_dot(input.rest) {
                text.push_str(input.take(dot));
                let name = word(&input.rest[1..]);
                let dotted = input.take(1 + name.len());
                if let Some(&position) = called.parameters.get(name) {
                    for (index, part) in arguments[position].iter().enumerate() {
                        self.spend(line, LINE_COST + part.text.len())?;
                        if index > 0 {
                            out.push(Line::new(std::mem::take(&mut text), location));
                            location = part.location;
                        }
                        push_token(&mut text, &part.text);
                    }
                    continue;
                }
                let renamed = match name {
                    "" | "label" if is_macro_label(input.rest.trim_ascii_start()) => {
                        input.eat('$');
                        input.take(word(input.rest).len())
                    }
                    "macro_local" => {
                        text.extend([".local ", input.identifier().unwrap_or_default(), " "]);
                        let by_label = input.eat('$');
                        let local = input.identifier().unwrap_or_default();
                        if !by_label {
                            locals.insert(local);
                        }
                        local
                    }
                    _ if locals.contains(name) => name,
                    _ => {
                        text.push_str(dotted);
                        continue;
                    }
                };
                self.spend(line, called.name.len())?;
                push_token(&mut text, &unique(renamed));
            }
            self.spend(line, LINE_COST + line.text.len())?;
            out.push(Line::new(text + input.rest, location));
        }
        Ok(out)
    }
}

/// Appends what a `.name` stands for. It never joins the word before it, as in `op.CONSTANT`.
fn push_token(text: &mut String, token: &str) {
    if text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
        text.push(' ');
    }
    text.push_str(token);
}

/// Whether `text` starts with `$name`, as opposed to a register.
fn is_macro_label(text: &str) -> bool {
    text.strip_prefix('$').is_some_and(|rest| match word(rest).as_bytes() {
        [] => false,
        [b'I' | b'N' | b'S' | b'P', digits @ ..] => {
            digits.is_empty() || !digits.iter().all(u8::is_ascii_digit)
        }
        _ => true,
    })
}

/// Each `.word` outside strings, with the index of its dot.
fn dotted_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let next = |from| find_unquoted(text, from, |byte| byte == b'.');
    std::iter::successors(next(0), move |dot| next(dot + 1)).map(|at| (at, word(&text[at + 1..])))
}

/// Reads a macro call's arguments, up to its closing parenthesis. `None` if there is none.
fn arguments<'a>(input: &mut Cursor<'a>) -> Option<Vec<Vec<Line<'a>>>> {
    let mut arguments = Vec::new();
    while input.skip_blanks() {
        if arguments.is_empty() && input.eat(')') {
            return Some(arguments);
        }
        arguments.push(if input.eat('{') { braced(input)? } else { vec![bare(input)] });
        input.skip_blanks();
        if input.eat(')') {
            return Some(arguments);
        }
        input.eat(',');
    }
    None
}

/// Reads up to the brace that closes one which was just taken.
fn braced<'a>(input: &mut Cursor<'a>) -> Option<Vec<Line<'a>>> {
    let (mut lines, mut depth, mut from) = (Vec::new(), 1usize, 0);
    loop {
        if let Some(at) = find_unquoted(input.rest, from, |byte| byte == b'{' || byte == b'}') {
            depth = if input.rest.as_bytes()[at] == b'{' { depth + 1 } else { depth - 1 };
            if depth == 0 {
                lines.push(input.fragment(at));
                input.take(1);
                return Some(lines);
            }
            from = at + 1;
        } else {
            lines.push(input.fragment(input.rest.len()));
            if !input.next_line() {
                return None;
            }
            from = 0;
        }
    }
}

/// Reads up to a comma, a closing parenthesis or the end of the line.
fn bare<'a>(input: &mut Cursor<'a>) -> Line<'a> {
    let bytes = input.rest.as_bytes();
    let (mut at, mut depth) = (0, 0usize);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b',' | b')' if depth == 0 => break,
            b'"' | b'\'' => at = string_end(bytes, at) - 1,
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    input.fragment(input.rest[..at].trim_ascii_end().len())
}
