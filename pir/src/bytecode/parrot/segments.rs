//! The directory of a file, and the segments that it lists.

use super::decode::{Code, LargeInts};
use super::{Loaded, Loader, constants, ops};
use crate::{Annotation, LoadError, MAX_ANNOTATION_KEYS, Operand, StringId};
use hashbrown::HashMap;
use parrot_image::{Constants, Words};

const CONSTANTS: i64 = 2;
const CODE: i64 = 3;
const LINES: i64 = 4;
const ANNOTATIONS: i64 = 5;

/// Every segment starts with an array of words. What follows that depends on its type.
#[derive(Clone, Copy)]
struct Segment<'a> {
    array: Words<'a>,
    rest: Words<'a>,
}

pub struct Segments<'a> {
    header: &'a [u8],
    pub constants: Words<'a>,
    code: Segment<'a>,
    lines: Option<Segment<'a>>,
    annotations: Option<Segment<'a>>,
}

impl<'a> Segment<'a> {
    fn read(mut words: Words<'a>) -> Loaded<Segment<'a>> {
        let size = words.index()?;
        let mut rest = words.split_off(size.saturating_sub(1))?;
        rest.split_off(2)?;
        let length = rest.count()?;
        Ok(Segment { array: rest.split_off(length)?, rest })
    }

    fn array<T>(mut self, keep: impl FnMut(i64) -> T) -> Loaded<Vec<T>> {
        Ok(self.array.words(self.array.left(), keep)?)
    }
}

/// The string constant whose number comes next.
fn string(words: &mut Words, table: &Constants) -> Loaded<StringId> {
    let number = words.index()?;
    if number < table.strings { Ok(StringId(number as u32)) } else { Err(LoadError::Damaged) }
}

impl<'a> Segments<'a> {
    pub fn read(file: &'a [u8]) -> Loaded<Segments<'a>> {
        let mut directory = Words::after_header(file)?;
        let header = &file[..file.len() - directory.rest.len()];
        let whole = Words { rest: file, ..directory };
        // A freeze image has the same header, and then a reference to its root.
        if directory.split_off(4)?.word()? != 1 {
            return Err(LoadError::NotBytecode);
        }
        let mut directory = Segment::read(directory)?.rest;
        let mut found = [None; ANNOTATIONS as usize + 1];
        for _ in 0..directory.count()? {
            let (ty, _name) = (directory.index()?, directory.text()?);
            let (offset, _size) = (directory.index()?, directory.index()?);
            if let Some(place @ None) = found.get_mut(ty) {
                let mut from = whole;
                from.split_off(offset)?;
                *place = Some(Segment::read(from)?);
            }
        }
        let required = |ty: i64| found[ty as usize].ok_or(LoadError::Damaged);
        Ok(Segments {
            header,
            constants: required(CONSTANTS)?.rest,
            code: required(CODE)?,
            lines: found[LINES as usize],
            annotations: found[ANNOTATIONS as usize],
        })
    }

    /// The constant table, in the form that the VM can thaw.
    pub fn constants_image(&self) -> Vec<u8> {
        [self.header, self.constants.rest].concat()
    }

    /// In order, each with its position in the file's code as its `start`.
    pub fn annotations(&self, table: &Constants) -> Loaded<Vec<Annotation>> {
        let Some(Segment { array: mut entries, rest: mut keys }) = self.annotations else {
            return Ok(Vec::new());
        };
        let (mut all, key_count) = (Vec::with_capacity(entries.left() / 2), keys.count()?);
        if key_count > MAX_ANNOTATION_KEYS {
            let message = format!("it has more than {MAX_ANNOTATION_KEYS} annotation keys");
            return Err(LoadError::Unsupported(message));
        }
        // Each key's entries follow those of the key before it.
        for _ in 0..key_count {
            let (key, ty) = (string(&mut keys, table)?, keys.word()?);
            let (_first, count) = (keys.index()?, keys.index()?);
            for _ in 0..count {
                let start = entries.index()?.try_into().map_err(|_| LoadError::Damaged)?;
                let value = match ty {
                    1 => Operand::Int(entries.word()?),
                    2 => Operand::Str(string(&mut entries, table)?),
                    _ => return Err(LoadError::Damaged),
                };
                all.push(Annotation { start, key, value });
            }
        }
        all.sort_by_key(|annotation| annotation.start);
        Ok(all)
    }
}

impl Loader<'_> {
    /// The file's code, the position of its main sub among the constants, and its `.loadlib`s.
    pub(super) fn code(&mut self, segments: &Segments) -> Loaded<(Code, i64, Vec<String>)> {
        let mut words = segments.code.rest;
        let (main, library_count) = (words.word()?, words.count()?);
        let (op_count, op_library_count) = (words.count()?, words.count()?);
        let mut libraries = Vec::new();
        for _ in 0..library_count {
            libraries.extend(words.text()?.map(|name| name.to_string()));
        }
        let mut ops = vec![None; op_count];
        for _ in 0..op_library_count {
            let name = String::from_utf8_lossy(words.c_string()?);
            let _version = words.split_off(2)?;
            let library = ops::Library::named(&name).ok_or_else(|| {
                let name = name.escape_debug();
                LoadError::Unsupported(format!("it needs the ops of '{name}', a C extension"))
            })?;
            for _ in 0..words.count()? {
                let place = ops.get_mut(words.index()?).ok_or(LoadError::Damaged)?;
                *place = Some(library.op(words.index()?).ok_or(LoadError::Damaged)?);
            }
            libraries.extend((name != "core_ops").then(|| name.into_owned()));
        }
        let (mut large_ints, line) =
            (LargeInts::default(), |word: i64| word.try_into().unwrap_or(0));
        let code = Code {
            words: segments.code.array(|word| large_ints.narrow(word))?,
            large_ints,
            ops,
            floats: self.table.floats.clone(),
            constants: constants::outline(self)?,
            lines: segments.lines.map_or(Ok(Vec::new()), |lines| lines.array(line))?,
            files: self.add_files(segments.lines)?,
        };
        Ok((code, main, libraries))
    }

    /// Where the code of each source file starts, with that file's number.
    fn add_files(&mut self, lines: Option<Segment>) -> Loaded<Vec<(usize, u32)>> {
        let (mut starts, mut numbers) = (Vec::new(), HashMap::new());
        let program = &mut self.program;
        if let Some(Segment { rest: mut words, .. }) = lines {
            for _ in 0..words.count()? {
                let (start, name) = (words.index()?, string(&mut words, self.table)?);
                let number = numbers.entry(name).or_insert_with(|| {
                    program.files.push(program[name].to_string());
                    program.files.len() as u32 - 1
                });
                starts.push((start, *number));
            }
        }
        if program.files.is_empty() {
            program.files.push("(file unknown)".into());
        }
        Ok(starts)
    }
}
