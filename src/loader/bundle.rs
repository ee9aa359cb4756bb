//! What a standalone executable carries: a program, and the libraries that it loads.

use super::SearchList;
use super::libraries::{language_file, stem};
use super::parts::{join, split};
use crate::Vm;
use hashbrown::HashMap;
use pir::{Instruction, Operand, Program, StringId};
use pmc::prelude::*;
use std::path::PathBuf;

/// What the paths of the libraries in a bundle start with.
const IN_BUNDLE: &str = "bundle:";

#[derive(Default)]
pub struct Bundle {
    /// The prefix that has the libraries which the bundle lacks.
    pub prefix: Option<PathBuf>,
    pub main: Vec<u8>,
    libraries: Vec<Library>,
}

pub(super) struct Library {
    /// Each name that it is loaded by, with no suffix.
    names: Vec<String>,
    pub bytecode: Vec<u8>,
}

/// A `load_bytecode` or `load_language` in a program.
struct Load {
    list: SearchList,
    /// `None` if the program computes it.
    name: Option<String>,
    /// Whether it is in a sub that runs at the start and catches nothing.
    is_required: bool,
}

impl Library {
    pub fn path(&self) -> String {
        format!("{IN_BUNDLE}{}.pbc", self.names[0])
    }
}

impl Bundle {
    pub fn of(main: &Program) -> Bundle {
        Bundle { main: main.to_bytes(), ..Bundle::default() }
    }

    pub(super) fn library(&self, name: &str) -> Option<&Library> {
        self.libraries.iter().find(|library| library.names.iter().any(|it| it == stem(name)))
    }

    /// A list of the prefix, the main program, and each library as a list of its code and names.
    pub fn to_bytes(&self) -> Vec<u8> {
        let prefix = self.prefix.as_deref().map_or(&[][..], |it| it.as_os_str().as_encoded_bytes());
        let libraries = self.libraries.iter().map(|Library { names, bytecode }| {
            join([&bytecode[..]].into_iter().chain(names.iter().map(String::as_bytes)))
        });
        let libraries: Vec<Vec<u8>> = libraries.collect();
        join([prefix, &self.main].into_iter().chain(libraries.iter().map(Vec::as_slice)))
    }

    /// `None` if the bytes are damaged. Each program has a checksum of its own.
    pub fn from_bytes(bytes: &[u8]) -> Option<Bundle> {
        let parts = split(bytes)?;
        let ([prefix, main], libraries) = parts.split_first_chunk()?;
        let library = |bytes: &&[u8]| {
            let parts = split(bytes).filter(|parts| parts.len() > 1)?;
            let names = parts[1..].iter().map(|name| String::from_utf8(name.to_vec()).ok());
            Some(Library { names: names.collect::<Option<_>>()?, bytecode: parts[0].into() })
        };
        Some(Bundle {
            prefix: (!prefix.is_empty()).then(|| crate::os::name::from_bytes(prefix).into()),
            main: main.to_vec(),
            libraries: libraries.iter().map(library).collect::<Option<_>>()?,
        })
    }
}

fn loads_in(program: &Program) -> Result<Vec<Load>, pir::LoadError> {
    let mut loads = Vec::<Load>::new();
    let has_main = program.subs.iter().any(|sub| sub.flags.main);
    for (index, sub) in program.subs.iter().enumerate() {
        let code = sub.code.read_once()?;
        let runs_at_start = sub.flags.main || !sub.tags.is_empty() || (index == 0 && !has_main);
        // After a label or a handler, the load may be skipped or its failure caught.
        let mut is_required = runs_at_start;
        for instruction in code.iter() {
            let has_label = instruction.operands.iter().any(|it| matches!(it, Operand::Label(_)));
            is_required &= !has_label;
            let list = match instruction.op.info().name {
                "load_bytecode" => SearchList::Library,
                "load_language" => SearchList::Language,
                _ => continue,
            };
            let Some(operand) = instruction.operands.last() else { continue };
            let names = literals(operand, &code);
            if names.is_empty() {
                loads.push(Load { list, name: None, is_required });
            }
            // A register may have held its literals for some other use.
            let is_required = is_required && matches!(operand, Operand::Str(_));
            let names = names.iter().map(|&name| Some(program[name].to_string()));
            loads.extend(names.map(|name| Load { list, name, is_required }));
        }
    }
    Ok(loads)
}

/// The literal that an operand is, or those that `code` sets its register to, as compilers do.
fn literals(operand: &Operand, code: &[Instruction]) -> Vec<StringId> {
    if let Operand::Str(text) = operand {
        return vec![*text];
    }
    let literal = |instruction: &Instruction| match &instruction.operands[..] {
        [to, Operand::Str(text)] if to == operand && instruction.op.info().name == "set" => {
            Some(*text)
        }
        _ => None,
    };
    code.iter().filter_map(literal).collect()
}

impl Vm {
    /// Bundles a program with the libraries that it names, those in `extra`, and what they name in
    /// turn. Nothing runs. `warn` hears of each load that the bundle may not serve.
    pub(crate) fn bundle(
        &self,
        (path, main): (String, Program),
        extra: &[String],
        mut warn: impl FnMut(String),
    ) -> Res<Bundle> {
        let mut bundle = Bundle::of(&main);
        let mut index_of_path = HashMap::new();
        let mut extra_loads = extra.iter().map(|name| {
            let is_language = matches!(
                self.find_library(&language_file(name), SearchList::Language),
                Ok(Some(_))
            );
            let list = if is_language { SearchList::Language } else { SearchList::Library };
            Load { list, name: Some(name.clone()), is_required: true }
        });
        let mut pending: Vec<(String, Program)> = vec![(path, main)];
        while let Some((user, program)) = pending.pop() {
            let mut loads = loads_in(&program).map_err(|error| self.unloadable(&user, &error))?;
            if extra.is_empty() && loads.iter().any(|load| load.name.is_none()) {
                warn(format!("'{user}' computes the name of a library: add that with --with"));
            }
            loads.extend(&mut extra_loads);
            for Load { list, name, is_required } in loads {
                let Some(name) = name else { continue };
                let file = if list == SearchList::Language { language_file(&name) } else { name };
                if bundle.library(&file).is_some() {
                    continue;
                }
                let missing = format!("Cannot find '{file}', which '{user}' loads");
                let Some((path, program)) = self.find_library(&file, list)? else {
                    if is_required {
                        return Err(self.missing_library(&file, list, &missing)?);
                    }
                    warn(format!("{missing}. It is left out"));
                    continue;
                };
                let index = *index_of_path.entry(path.clone()).or_insert_with(|| {
                    let bytecode = program.to_bytes();
                    bundle.libraries.push(Library { names: Vec::new(), bytecode });
                    pending.push((path, program));
                    bundle.libraries.len() - 1
                });
                bundle.libraries[index].names.push(stem(&file).into());
            }
        }
        Ok(bundle)
    }
}
