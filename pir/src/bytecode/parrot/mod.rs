//! Parrot 8.2's bytecode files, read as a [`Program`].
//!
//! A file has a table of constants, among which are its subs, and one run of code for all of them.
//! Loading makes the subs' headers, and goes through the code once for a [`plan`] of each sub,
//! which tells how many instructions and registers it will have. A sub's instructions are
//! [`decode`]d on first use.

mod catalog;
mod constants;
mod decode;
mod headers;
mod ops;
mod plan;
mod segments;

pub use catalog::{CatalogOperand, OpCatalog};
pub use decode::Stored;

use super::{Instructions, LoadError};
use crate::{Annotation, Encoding, Program, StringId, Text};
use decode::Code;
use hashbrown::HashMap;
use parrot_image::{Constants, TextId};
use plan::{Extent, Plan};
use segments::Segments;
use std::sync::Arc;

type Loaded<T> = Result<T, LoadError>;
/// A sub's extent, and its number of instructions.
type CountedExtent = (Extent, usize);

impl From<parrot_image::Error> for LoadError {
    fn from(error: parrot_image::Error) -> LoadError {
        use parrot_image::Error;
        match error {
            Error::OtherVersion(version) => LoadError::ParrotVersion(version),
            Error::UnknownType(_) => LoadError::Unsupported(error.to_string()),
            Error::Truncated | Error::Damaged(_) => LoadError::Damaged,
        }
    }
}

/// A program in the making.
struct Loader<'a> {
    table: &'a Constants<'a>,
    /// Its first strings are the table's texts, at the same positions.
    program: Program,
    /// The strings that the file gives as numbers, such as the names of vtable entries.
    implied_strings: HashMap<&'static str, StringId>,
    /// How many more items may be copied from what several subs or ops can share, such as a key.
    /// It keeps the work in step with the size of the file.
    allowance: usize,
}

pub fn read(file: &[u8]) -> Loaded<Program> {
    let segments = Segments::read(file)?;
    let table = Constants::read(segments.constants)?;
    let strings = table.graph.texts.iter().map(text).collect();
    let mut loader = Loader {
        table: &table,
        program: Program { strings, ..Program::default() },
        implied_strings: HashMap::new(),
        allowance: (1 << 20) + file.len(),
    };
    let (mut code, main, libraries) = loader.code(&segments)?;
    for name in libraries {
        let name = loader.add_string(name.as_str().into());
        loader.program.libraries.push(name);
    }
    let subs = loader.add_subs(main)?;
    let annotations = segments.annotations(&table)?;
    let (extents, used) = loader.survey(&code, &subs.spans, &annotations)?;
    loader.add_constants(&mut code, &segments, &subs, &used)?;

    let (code, mut program) = (Arc::new(code), loader.program);
    for (sub, (extent, count)) in program.subs.iter_mut().zip(extents) {
        sub.code = Instructions::from_parrot(Stored { code: code.clone(), extent }, count);
    }
    Ok(program)
}

fn text(text: &parrot_image::Text) -> Text {
    Text { encoding: Encoding::ALL[text.encoding as usize], bytes: (*text.bytes).into() }
}

fn string_id(TextId(position): TextId) -> StringId {
    StringId(position)
}

impl Loader<'_> {
    fn spend(&mut self, items: usize) -> Loaded<()> {
        self.allowance = self.allowance.checked_sub(items).ok_or(LoadError::Damaged)?;
        Ok(())
    }

    fn add_string(&mut self, text: Text) -> StringId {
        self.program.strings.push(text);
        StringId(self.program.strings.len() as u32 - 1)
    }

    fn implied_string(&mut self, name: &'static str) -> StringId {
        if let Some(&known) = self.implied_strings.get(name) {
            return known;
        }
        let text = Text::from(name);
        let known = self.program.strings.iter().position(|known| *known == text);
        let id = known.map_or_else(|| self.add_string(text), |at| StringId(at as u32));
        self.implied_strings.insert(name, id);
        id
    }

    /// A null name counts as an empty one.
    fn name(&mut self, text: Option<TextId>) -> StringId {
        text.map_or_else(|| self.implied_string(""), string_id)
    }

    /// Completes each sub's header from its plan. Gives the subs' extents with their numbers of
    /// instructions, and for each PMC constant whether the code uses it as a value.
    ///
    /// The `start` of these annotations is a position in the file's code.
    fn survey(
        &mut self,
        code: &Code,
        spans: &[std::ops::Range<usize>],
        mut annotations: &[Annotation],
    ) -> Loaded<(Vec<CountedExtent>, Vec<bool>)> {
        let mut used = vec![false; code.constants.len()];
        let (mut plan, mut extents) = (Plan::default(), Vec::with_capacity(spans.len()));
        let (mut in_force, mut position, mut first_op) = (Vec::new(), 0, 0);
        for (index, span) in spans.iter().enumerate() {
            // The code of an `:immediate` sub stays in the file when its result has replaced it.
            first_op += code.count_ops(position..span.start)?;
            let sub = &self.program.subs[index];
            let extent = Extent::new(span.clone(), first_op, sub);
            plan.make(code, &extent, &mut self.allowance)?;
            plan.constants.iter().for_each(|&constant| used[constant] = true);
            (position, first_op) = (span.end, first_op + plan.op_count());

            let before = annotations.partition_point(|it| (it.start as usize) <= span.start);
            for Annotation { key, value, .. } in &annotations[..before] {
                crate::cfg::annotate(&mut in_force, *key, value);
            }
            annotations = &annotations[before..];
            self.spend(in_force.len())?;
            let inherited = in_force.iter().cloned();
            let inherited = inherited.map(|(key, value)| Annotation { start: 0, key, value });
            let own = annotations.iter().take_while(|it| (it.start as usize) < span.end);
            let own = own.filter_map(|it| {
                Some(Annotation { start: plan.instruction_from(it.start as usize)?, ..it.clone() })
            });

            let sub = &mut self.program.subs[index];
            sub.annotations = inherited.chain(own).collect();
            sub.location = code.location(span.start, extent.first_op);
            plan.complete_header(sub)?;
            extents.push((extent, plan.instruction_count));
        }
        Ok((extents, used))
    }
}
