//! The first pass: where each sub starts and ends, what its header says, and how it is found.

use super::{Lowered, Unit};
use crate::compile::NameCheck;
use crate::compile::error::fault;
use crate::compile::syntax::{Flag, Rule, Statement, Term, Token, kind_named};
use crate::{Location, MultiType, StringId, Sub, SubId, Syntax};
use hashbrown::{HashMap, HashSet};
use std::ops::Range;

/// Every sub holds its own copy of the path, so its length must be bounded.
const MAX_NAMESPACE_DEPTH: usize = 256;

/// What the directives so far have set.
#[derive(Default)]
struct Scope {
    hll: Option<StringId>,
    namespace: Vec<StringId>,
    /// The lines of each sub. The last reaches to the end of the file until it is closed.
    extents: Vec<Range<usize>>,
    in_sub: bool,
    /// For a file that has used `.file` or `.line`: the file to report, and what to add to lines.
    renumbered: HashMap<u32, (u32, u32)>,
    file_numbers: HashMap<String, u32>,
    libraries: HashSet<StringId>,
}

impl Scope {
    fn close_sub(&mut self, end: usize) {
        if let (true, Some(extent)) = (self.in_sub, self.extents.last_mut()) {
            extent.end = end;
        }
        self.in_sub = false;
    }
}

impl<'a> Unit<'a> {
    /// Adds every sub, with no code, and gives the lines of each.
    pub(super) fn outline(&mut self) -> Vec<Range<usize>> {
        let mut scope = Scope::default();
        for (line, expanded) in self.errors.expansion.lines.iter().enumerate() {
            let written = expanded.location;
            self.locations.push(match scope.renumbered.get(&written.file) {
                Some(&(file, shift)) => Location { file, line: written.line.wrapping_add(shift) },
                None => written,
            });
            let outcome = self.outline_line(line, written, &mut scope);
            self.report(line, outcome);
        }
        if let (true, Syntax::Pir, Some(last)) = (scope.in_sub, self.syntax, scope.extents.last()) {
            self.report(
                last.start,
                fault("", "syntax error, unexpected end of file, expecting .end"),
            );
        }
        scope.extents
    }

    fn outline_line(&mut self, line: usize, written: Location, scope: &mut Scope) -> Lowered<'a> {
        let parsed = &self.lines[line].parsed;
        let is_pasm = self.syntax == Syntax::Pasm;
        match parsed.statement {
            Statement::Sub { directive, name, ref flags } => {
                let is_nested = scope.in_sub && !is_pasm;
                self.open_sub(line, scope, name, flags);
                if is_pasm != (directive == "pcc_sub") {
                    let syntax = if is_pasm { "PASM" } else { "PIR" };
                    return fault(directive, format!("syntax error, {syntax} has no .{directive}"));
                } else if is_nested {
                    return fault(directive, "syntax error, unexpected .sub, expecting .end");
                }
            }
            Statement::End if scope.in_sub && !is_pasm => scope.close_sub(line + 1),
            Statement::End => return fault("", "syntax error, unexpected .end"),
            Statement::Namespace(ref parts) if parts.len() > MAX_NAMESPACE_DEPTH => {
                return fault("", format!("namespaces nest more than {MAX_NAMESPACE_DEPTH} deep"));
            }
            Statement::Namespace(ref parts) => scope.namespace = self.path(parts)?,
            Statement::Setting { directive, value } => {
                let text = self.string(value)?;
                match directive {
                    "HLL" => {
                        scope.hll = Some(text);
                        scope.namespace.clear();
                    }
                    "file" => self.rename_file(written, text, scope),
                    _ => {
                        if let Err(fault) =
                            self.check_name(self.session.check_library, text, value.text)
                            && !self.includes.has_shared_object(&self.program[text].to_string())
                        {
                            return Err(fault);
                        }
                        if scope.libraries.insert(text) {
                            self.program.libraries.push(text);
                        }
                    }
                }
            }
            Statement::Line { number, file } => {
                let Ok(next) = number.text.parse::<u32>() else {
                    return fault(number.text, "the line number is out of range");
                };
                scope.renumbered.entry(written.file).or_insert((written.file, 0)).1 =
                    next.wrapping_sub(written.line).wrapping_sub(1);
                if let Some(file) = file {
                    let path = self.string(file)?;
                    self.rename_file(written, path, scope);
                }
            }
            _ if scope.in_sub => {}
            Statement::Constant { .. } if !is_pasm && parsed.labels.is_empty() => {}
            _ if is_pasm => {
                self.open_sub(line, scope, Token { rule: Rule::name, text: "" }, &[]);
                self.program.subs[0].flags.anon = true;
            }
            _ => return fault("", "syntax error, unexpected statement outside a .sub"),
        }
        Ok(())
    }

    fn check_name(&self, check: Option<NameCheck>, name: StringId, at: &'a str) -> Lowered<'a> {
        let Some(check) = check else { return Ok(()) };
        check(&self.program[name].to_string()).or_else(|message| fault(at, message))
    }

    fn rename_file(&mut self, written: Location, path: StringId, scope: &mut Scope) {
        let path = self.program[path].to_string();
        let files = &mut self.program.files;
        let file = *scope.file_numbers.entry(path).or_insert_with_key(|path| {
            files.push(path.clone());
            files.len() as u32 - 1
        });
        scope.renumbered.entry(written.file).or_default().0 = file;
    }

    fn path(&mut self, parts: &[Token<'a>]) -> Lowered<'a, Vec<StringId>> {
        parts.iter().map(|&part| self.string(part)).collect()
    }

    fn open_sub(&mut self, line: usize, scope: &mut Scope, name: Token<'a>, flags: &'a [Flag<'a>]) {
        scope.close_sub(line);
        scope.in_sub = true;
        scope.extents.push(line..self.lines.len());
        // The sub is added even with a bad name, so that each extent has one.
        let name = self.string(name).unwrap_or_else(|fault| {
            self.report(line, Err(fault));
            self.program.string("")
        });
        let mut sub = Sub {
            name,
            subid: name,
            hll: scope.hll,
            namespace: scope.namespace.clone(),
            location: self.locations[line],
            ..Sub::default()
        };
        for flag in flags {
            let outcome = self.apply_flag(&mut sub, flag);
            self.report(line, outcome);
        }
        self.subs.add(&sub);
        self.program.subs.push(sub);
    }

    fn apply_flag(&mut self, sub: &mut Sub, flag: &'a Flag<'a>) -> Lowered<'a> {
        if flag.name == ":multi" {
            let types = flag.values.iter().map(|term| self.multi_type(term));
            sub.multi = Some(types.collect::<Result<_, _>>()?);
            return Ok(());
        }
        let mut values = Vec::new();
        for term in &flag.values {
            let &Term::Value(token) = term else {
                return fault(flag.name, format!("syntax error, {} takes no key", flag.name));
            };
            values.push(self.string(token)?);
        }
        let given_name = values.first().copied().or(Some(sub.name));
        match (flag.name, &values[..]) {
            (":main", []) => sub.flags.main = true,
            (":anon", []) => sub.flags.anon = true,
            (":immediate", []) => sub.flags.immediate = true,
            (":postcomp", []) => sub.flags.postcomp = true,
            (":lex", []) => sub.flags.lex = true,
            (":load" | ":init", []) => sub.tags.push(self.program.string(&flag.name[1..])),
            (":tag", [_, ..]) => sub.tags.extend(values),
            (":method", [] | [_]) => sub.method = given_name,
            (":vtable", [] | [_]) => {
                let entry = given_name.unwrap_or(sub.name);
                self.check_name(self.session.check_vtable_entry, entry, flag.name)?;
                sub.vtable = Some(entry);
            }
            (":nsentry", [] | [_]) => sub.nsentry = given_name,
            (":subid", [] | [_]) => sub.subid = given_name.unwrap_or(sub.name),
            (":instanceof", &[class]) => sub.instance_of = Some(class),
            (":outer", &[outer]) => {
                sub.outer = self.subs.outer(outer);
                if sub.outer.is_none() {
                    let name = self.program[outer].to_string();
                    if !self.session.running_sub.contains(&name) {
                        return fault(flag.name, format!("Undefined :outer sub '{name}'."));
                    }
                    self.session.nested.push(SubId(self.program.subs.len() as u32));
                }
            }
            _ => return fault(flag.name, format!("syntax error, unexpected {}", flag.name)),
        }
        Ok(())
    }

    fn multi_type(&mut self, term: &'a Term<'a>) -> Lowered<'a, MultiType> {
        Ok(match term {
            Term::Value(Token { text: "_", .. }) => MultiType::Any,
            Term::Value(token) => match kind_named(token.text) {
                Some(kind) => MultiType::Native(kind),
                None => MultiType::Class(vec![self.string(*token)?]),
            },
            Term::Key(parts) | Term::Index(parts) => MultiType::Class(self.path(parts)?),
        })
    }
}
