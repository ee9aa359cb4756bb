//! Statements to a [`Program`].
//!
//! A first pass ([`outline`]) finds the subs, so that the second ([`body`]) can bind a name to a
//! sub that comes later in the file.

mod body;
mod calls;
mod outline;
mod select;

use super::error::{CompileError, Diagnostic, Fault, fault};
use super::known_lines::{Distinct, KnownLines};
use super::line_cache::LineCache;
use super::macros::Expansion;
use super::syntax::{LineParser, Rule, Statement, Token, kind_named};
use super::{Syntax, literal};
use crate::binding::SubIndex;
use crate::{Constant, Editor, Kind, Location, Operand, Program, StringId, SubId, Text};
use hashbrown::{HashMap, HashTable};
use std::cell::RefCell;

/// After this many errors the rest are not reported.
const MAX_ERRORS: usize = 30;

thread_local! {
    /// Kept from one compilation to the next, for programs that compile many small sources.
    static LINE_CACHE: RefCell<LineCache> = RefCell::default();
}

type Lowered<'a, T = ()> = Result<T, Fault<'a>>;

/// Where a line's parse is.
enum Parse {
    Known(&'static Distinct<'static>),
    /// The index of one that was made for this source.
    Own(usize),
}

pub fn lower(
    expansion: &Expansion,
    syntax: Syntax,
    includes: &dyn super::Includes,
    session: &mut super::Session,
) -> Result<Program, CompileError> {
    let mut errors = Errors { expansion, found: Vec::new() };
    let (own, parses) = LINE_CACHE.with_borrow_mut(|cache| parse(expansion, cache, &mut errors));
    // A line that did not parse may have declared what others use, so stop before blaming them.
    errors.check()?;
    let find = |parse| match parse {
        Parse::Known(line) => line,
        Parse::Own(index) => &own[index],
    };
    let lines: Vec<_> = parses.into_iter().map(find).collect();
    let mut unit = Unit {
        syntax,
        includes,
        session,
        lines: &lines,
        locations: Vec::with_capacity(lines.len()),
        errors,
        program: Editor::new(Program { files: expansion.files.clone(), ..Program::default() }),
        subs: SubIndex::default(),
        global_constants: HashMap::new(),
        annotations: Vec::new(),
    };
    let extents = unit.outline();
    unit.errors.check()?;
    body::lower_bodies(&mut unit, &extents);
    unit.errors.check()?;
    Ok(unit.program.finish())
}

/// Programs repeat most of their lines, so each is parsed only the first time that it is seen.
fn parse<'a>(
    expansion: &'a Expansion,
    cache: &mut LineCache,
    errors: &mut Errors,
) -> (Vec<Distinct<'a>>, Vec<Parse>) {
    /// A longer source is a library, whose lines would only crowd out those of templates.
    const LONGEST_TEMPLATE: usize = 5000;
    let count = expansion.lines.len();
    let (mut own, mut parses) = (Vec::with_capacity(count / 2), Vec::with_capacity(count));
    let (mut shared, mut unshared) = (KnownLines::shared(), KnownLines::default());
    let known = shared.as_deref_mut().unwrap_or(&mut unshared);
    let mut seen = HashTable::<u32>::with_capacity(count / 2);
    let mut parser = LineParser::default();
    for (number, line) in expansion.lines.iter().enumerate() {
        let text = &expansion.text[line.span.clone()];
        let hash = known.hash(text);
        if let Some(line) = known.get(hash, text) {
            parses.push(Parse::Known(line));
            continue;
        }
        let text_of = |own: &[Distinct<'a>], index: &u32| own[*index as usize].text;
        if let Some(&index) = seen.find(hash, |index| text_of(&own, index) == text) {
            parses.push(Parse::Own(index as usize));
            continue;
        }
        match parser.parse(text, cache) {
            Ok(parsed) => {
                parses.push(Parse::Own(own.len()));
                seen.insert_unique(hash, own.len() as u32, |index| {
                    known.hash(text_of(&own, index))
                });
                own.push(Distinct { text, parsed });
                if count <= LONGEST_TEMPLATE && known.is_worth_keeping(hash, text) {
                    known.keep(text, |text| LineParser::default().parse(text, cache).ok());
                }
            }
            Err(fault) => errors.add(number, line.location, &expansion.files, text, fault),
        }
        if errors.is_full() {
            break;
        }
    }
    (own, parses)
}

struct Errors<'a> {
    expansion: &'a Expansion,
    /// Each with the index of its line.
    found: Vec<(usize, Diagnostic)>,
}

impl Errors<'_> {
    fn is_full(&self) -> bool {
        self.found.len() > MAX_ERRORS
    }

    fn add(&mut self, line: usize, at: Location, files: &[String], text: &str, mut fault: Fault) {
        if self.is_full() {
            return;
        }
        if self.found.len() == MAX_ERRORS {
            fault.message = "Too many errors. Correct some first.".into();
        }
        let mut diagnostic = fault.place(&files[at.file as usize], at.line, text);
        let written = self.expansion.lines[line].location;
        diagnostic.included_from = self.expansion.included_from(written.file, line);
        diagnostic.note = self.expansion.lines[line].origin.as_ref().map(|call| {
            let path = &files[call.location.file as usize];
            format!("in macro '.{}', called at {path}:{}", call.name, call.location.line)
        });
        self.found.push((line, diagnostic));
    }

    fn check(&mut self) -> Result<(), CompileError> {
        if self.found.is_empty() {
            return Ok(());
        }
        self.found.sort_by_key(|&(line, _)| line);
        Err(CompileError { diagnostics: self.found.drain(..).map(|(_, found)| found).collect() })
    }
}

/// What the subs of a file share.
struct Unit<'a> {
    syntax: Syntax,
    includes: &'a dyn super::Includes,
    session: &'a mut super::Session,
    /// Every line of the expansion.
    lines: &'a [&'a Distinct<'a>],
    /// Each line's place, as `.line` and `.file` would have it.
    locations: Vec<Location>,
    errors: Errors<'a>,
    program: Editor,
    subs: SubIndex,
    global_constants: HashMap<&'a str, Operand>,
    /// The annotations in force, which carry over from one sub to the next.
    annotations: Vec<(StringId, Operand)>,
}

impl<'a> Unit<'a> {
    fn statement(&self, line: usize) -> &'a Statement<'a> {
        &self.lines[line].parsed.statement
    }

    #[inline(always)]
    fn report(&mut self, line: usize, outcome: Lowered) {
        if let Err(fault) = outcome {
            let text = self.lines[line].text;
            self.errors.add(line, self.locations[line], &self.program.files, text, fault);
        }
    }

    /// The string that a string token or a bare name spells.
    fn string(&mut self, token: Token<'a>) -> Lowered<'a, StringId> {
        let text = match token.rule {
            Rule::string => literal::string(token.text)?,
            Rule::name => Text::from(token.text),
            _ => return fault(token.text, "syntax error, expecting a string"),
        };
        Ok(self.program.string(text))
    }

    fn literal(&mut self, token: Token<'a>) -> Lowered<'a, Operand> {
        match token.rule {
            Rule::int => literal::integer(token.text),
            Rule::num => literal::float(token.text),
            Rule::string => self.string(token).map(Operand::Str),
            _ => match self.global_constants.get(token.text) {
                Some(value) => Ok(value.clone()),
                None => fault(token.text, "syntax error, expecting a literal"),
            },
        }
    }

    /// The value of `.const class name = value`. `None` if it names a sub that is not in the file.
    fn constant_value(
        &mut self,
        class: Token<'a>,
        value: Token<'a>,
        within: Option<SubId>,
    ) -> Lowered<'a, Option<Operand>> {
        Ok(Some(match (kind_named(class.text), self.literal(value)?) {
            (Some(Kind::Int), Operand::Num(value)) => Operand::Int(value as i64),
            (Some(Kind::Num), Operand::Int(value)) => Operand::Num(value as f64),
            (Some(Kind::Str), Operand::Int(_) | Operand::Num(_)) => {
                self.program.string(value.text).into()
            }
            (Some(kind), literal) if literal.kind() == Some(kind) => literal,
            (Some(_), _) => {
                return fault(
                    value.text,
                    format!("wrong .const value for the type {}", class.text),
                );
            }
            (None, literal) => {
                let class = self.string(class)?;
                let text = match literal {
                    Operand::Str(text) => text,
                    _ => self.program.string(value.text),
                };
                let is_list = *self.program[class].bytes == *b"FixedIntegerArray";
                if is_list && literal::integer_list(&self.program[text]).is_none() {
                    return fault(
                        value.text,
                        "FixedIntegerArray initialization needs a list such as '(1, 2)'",
                    );
                }
                // The code that PCT generates leaves the type of a sub empty.
                if !matches!(&*self.program[class].bytes, b"Sub" | b"Coroutine" | b"") {
                    return Ok(Some(self.program.constant(Constant::Typed { class, text }).into()));
                }
                let Some(sub) = self.subs.constant(text, within) else { return Ok(None) };
                self.program.constant(Constant::Sub(sub)).into()
            }
        }))
    }

    fn global_constant(
        &mut self,
        class: Token<'a>,
        name: Token<'a>,
        value: Token<'a>,
        within: Option<SubId>,
    ) -> Lowered<'a> {
        let Some(constant) = self.constant_value(class, value, within)? else {
            return fault(value.text, format!("no sub {} in this file", value.text));
        };
        self.global_constants.insert(name.text, constant);
        Ok(())
    }
}
