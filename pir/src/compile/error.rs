//! Compile errors, and how they are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt;
use std::ops::Range;

/// Why a file did not compile: one or more diagnostics, in source order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl CompileError {
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The first diagnostic's message, without its place.
    pub fn message(&self) -> &str {
        &self.diagnostics[0].message
    }
}

impl From<Diagnostic> for CompileError {
    fn from(diagnostic: Diagnostic) -> CompileError {
        CompileError { diagnostics: vec![diagnostic] }
    }
}

impl From<Box<Diagnostic>> for CompileError {
    fn from(diagnostic: Box<Diagnostic>) -> CompileError {
        CompileError::from(*diagnostic)
    }
}

impl std::error::Error for CompileError {}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub path: String,
    pub line: u32,
    /// The line, after macro expansion.
    pub text: String,
    /// The bytes of `text` that are at fault.
    pub span: Range<usize>,
    pub note: Option<String>,
    /// The path and line of each `.include` that led to the file, the innermost first.
    pub included_from: Vec<(String, u32)>,
}

impl Diagnostic {
    /// Counts characters, from 1.
    pub fn column(&self) -> usize {
        self.text.char_indices().take_while(|&(at, _)| at < self.span.start).count() + 1
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Tools and tests that were written for Parrot match on the first two lines.
        writeln!(f, "error:imcc:{}", self.message)?;
        write!(f, "\tin file '{}' line {}, column {}", self.path, self.line, self.column())?;
        for (path, line) in &self.included_from {
            write!(f, "\n\tincluded from '{path}' line {line}")?;
        }
        if !self.text.is_empty() {
            // The space gives "unexpected end of line" something to point at.
            let snippet = Snippet::source(format!("{} ", self.text))
                .line_start(self.line as usize)
                .annotation(AnnotationKind::Primary.span(self.span.clone()));
            let excerpt = Group::with_level(Level::ERROR)
                .element(snippet)
                .elements(self.note.iter().map(|note| Level::NOTE.message(note)));
            write!(f, "\n{}", Renderer::plain().render(&[excerpt]))?;
        }
        Ok(())
    }
}

/// An error within one line, before it is given its place.
#[derive(Debug)]
pub(super) struct Fault<'a> {
    pub message: String,
    /// The slice of the line that is at fault.
    pub at: &'a str,
}

pub(super) fn fault<T>(at: &str, message: impl Into<String>) -> Result<T, Fault<'_>> {
    Err(Fault { message: message.into(), at })
}

impl Fault<'_> {
    /// Points at the whole statement if the fault lies outside `text`.
    pub fn place(self, path: &str, line: u32, text: &str) -> Diagnostic {
        let start = (self.at.as_ptr() as usize).checked_sub(text.as_ptr() as usize);
        let span = start
            .map(|start| start..start + self.at.len())
            .filter(|span| span.end <= text.len())
            .unwrap_or(text.len() - text.trim_start().len()..text.len());
        let (path, text) = (path.to_owned(), text.to_owned());
        Diagnostic {
            message: self.message,
            path,
            line,
            text,
            span,
            note: None,
            included_from: Vec::new(),
        }
    }
}

/// Names the candidate that `word` most likely misspells, as the end of a message.
pub fn suggestion<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    const LONGEST_WORD: usize = 64;
    let allowed = word.len().div_ceil(4);
    candidates
        .filter(|name| word.len() <= LONGEST_WORD && name.len().abs_diff(word.len()) <= allowed)
        .map(|name| (strsim::osa_distance(word, name), name))
        .filter(|&(distance, _)| distance <= allowed && distance < word.len())
        .min()
        .map_or_else(String::new, |(_, name)| format!(" (did you mean '{name}'?)"))
}
