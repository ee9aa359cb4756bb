//! Joining programs into one.

use crate::*;
use hashbrown::HashSet;

/// One program with the subs of all, in order, which behaves as if each had been loaded in turn.
///
/// Each sub keeps its subid, language and namespace, and still refers to the subs and constants
/// of the program that it came from. The main sub is that of the first program that has a `:main`,
/// or else the first sub.
pub fn merge(programs: impl IntoIterator<Item = Program>) -> Result<Program, VerifyError> {
    let mut merged = Editor::default();
    for program in programs {
        program.verify()?;
        append(&mut merged, program);
    }
    let mut merged = merged.finish();
    let mut libraries = HashSet::new();
    merged.libraries.retain(|&library| libraries.insert(library));
    let later_mains = merged.subs.iter_mut().filter(|sub| sub.flags.main).skip(1);
    later_mains.for_each(|sub| sub.flags.main = false);
    merged.verify_outline().map(|()| merged)
}

fn append(merged: &mut Editor, program: Program) {
    let Program { strings, mut constants, mut subs, files, mut libraries, variables: _ } = program;
    let ids = NewIds {
        strings: strings.into_iter().map(|text| merged.string(text)).collect(),
        first_constant: merged.constants.len() as u32,
        first_sub: merged.subs.len() as u32,
        first_file: merged.files.len() as u32,
    };
    ids.strings(&mut libraries);
    // A constant is an object that a program can change, so equal ones stay apart.
    for constant in &mut constants {
        match constant {
            Constant::Sub(sub) => sub.0 += ids.first_sub,
            Constant::Typed { class, text } => ids.strings([class, text]),
        }
    }
    subs.iter_mut().for_each(|sub| ids.sub(sub));
    merged.constants.extend(constants);
    merged.subs.extend(subs);
    merged.files.extend(files);
    merged.libraries.extend(libraries);
}

/// What one program's ids become.
struct NewIds {
    strings: Vec<StringId>,
    first_constant: u32,
    first_sub: u32,
    first_file: u32,
}

impl NewIds {
    fn strings<'a>(&self, ids: impl IntoIterator<Item = &'a mut StringId>) {
        ids.into_iter().for_each(|id| *id = self.strings[id.0 as usize]);
    }

    fn sub(&self, sub: &mut Sub) {
        // With no `..`, a new field cannot be forgotten here.
        let Sub {
            name,
            subid,
            hll,
            namespace,
            flags: _,
            method,
            vtable,
            nsentry,
            instance_of,
            multi,
            outer,
            tags,
            lexicals,
            registers: _,
            code,
            annotations,
            location,
        } = sub;
        self.strings([name, subid].into_iter().chain(namespace).chain(tags));
        self.strings([hll, method, vtable, nsentry, instance_of].into_iter().flatten());
        self.strings(lexicals.iter_mut().map(|lexical| &mut lexical.name));
        for ty in multi.iter_mut().flatten() {
            if let MultiType::Class(path) = ty {
                self.strings(path);
            }
        }
        if let Some(outer) = outer {
            outer.0 += self.first_sub;
        }
        for Annotation { key, value, .. } in annotations {
            self.strings([key]);
            self.operand(value);
        }
        location.file += self.first_file;
        for instruction in code.iter_mut() {
            instruction.location.file += self.first_file;
            instruction.operands.iter_mut().for_each(|operand| self.operand(operand));
        }
    }

    fn operand(&self, operand: &mut Operand) {
        match operand {
            Operand::Str(id) => self.strings([id]),
            Operand::Constant(id) => id.0 += self.first_constant,
            Operand::Key(parts) => parts.iter_mut().for_each(|part| self.operand(part)),
            Operand::List(arguments) => {
                for Argument { value, name, .. } in arguments {
                    [value].into_iter().chain(name).for_each(|operand| self.operand(operand));
                }
            }
            Operand::Register(_) | Operand::Int(_) | Operand::Num(_) | Operand::Label(_) => {}
        }
    }
}
