//! The second pass: each sub's variables, labels and statements.

use super::calls::LongForm;
use super::{Lowered, Unit};
use crate::compile::error::{fault, suggestion};
use crate::compile::syntax::{Item, Rule, Statement, Term, Token};
use crate::*;
use hashbrown::{HashMap, HashSet};
use std::ops::Range;

/// Few subs have more variables, or more labels.
const USUAL_NAMES: usize = 56;

/// The sub that is being lowered.
pub struct Body<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub id: SubId,
    pub location: Location,
    pub code: Vec<Instruction>,
    pub long_form: Option<LongForm<'a>>,
    /// Variables, `$` registers and constants, by name.
    symbols: HashMap<&'a str, Operand>,
    /// Each label's number, which an [`Operand::Label`] holds until the sub is finished.
    pub labels: HashMap<&'a str, u32>,
    label_positions: Vec<Option<u32>>,
    pub lexical_names: HashSet<StringId>,
    parameters: Vec<Argument>,
    /// The PMC constants that need a register.
    reassigned: HashSet<&'a str>,
}

pub fn lower_bodies<'a>(unit: &mut Unit<'a>, extents: &[Range<usize>]) {
    let mut body = Body {
        unit,
        id: SubId(0),
        location: Location::default(),
        code: Vec::new(),
        long_form: None,
        symbols: HashMap::with_capacity(USUAL_NAMES),
        labels: HashMap::with_capacity(USUAL_NAMES),
        label_positions: Vec::new(),
        lexical_names: HashSet::new(),
        parameters: Vec::new(),
        reassigned: HashSet::new(),
    };
    let mut done = 0;
    for (extent, id) in extents.iter().zip(0..) {
        for line in done..extent.start {
            if let Statement::Constant { class, name, value, .. } = *body.unit.statement(line) {
                let outcome = body.unit.global_constant(class, name, value, None);
                body.unit.report(line, outcome);
            }
        }
        body.lower(SubId(id), extent.clone());
        done = extent.end;
    }
}

impl<'a> Body<'_, 'a> {
    pub fn sub(&mut self) -> &mut Sub {
        &mut self.unit.program[self.id]
    }

    fn lower(&mut self, id: SubId, lines: Range<usize>) {
        self.start(id, lines.len());
        let takes_arguments = self.survey(lines.clone());
        if takes_arguments {
            self.emit_known("get_params", [Operand::List(Box::default())]);
        }
        for line in lines.clone() {
            if self.unit.errors.is_full() {
                return;
            }
            self.location = self.unit.locations[line];
            let outcome = self.line(line);
            self.unit.report(line, outcome);
        }
        if self.long_form.take().is_some() {
            let message = "syntax error, a .begin_call, .begin_return or .begin_yield is not ended";
            self.unit.report(lines.end - 1, fault("", message));
        }
        if takes_arguments {
            self.code[0].operands[0] = Operand::List(std::mem::take(&mut self.parameters).into());
        }
        if self.sub().registers.iter().any(|&count| count > MAX_REGISTERS) {
            let message = format!("the sub has more than {MAX_REGISTERS} variables of one type");
            self.unit.report(lines.start, fault("", message));
        }
        if self.code.len() >= MAX_INSTRUCTIONS {
            let message = format!("the sub has more than {MAX_INSTRUCTIONS} instructions");
            self.unit.report(lines.start, fault("", message));
        }
        if self.unit.session.keeps_names {
            self.keep_names();
        }
        self.finish();
    }

    fn keep_names(&mut self) {
        let registers = self.symbols.iter().filter_map(|(&name, operand)| match operand {
            &Operand::Register(register) => Some((name.to_owned(), register)),
            _ => None,
        });
        let mut names: Vec<_> = registers.collect();
        names.sort_by(|one, other| one.0.cmp(&other.0));
        self.unit.program.variables.push(names);
    }

    fn start(&mut self, id: SubId, line_count: usize) {
        self.id = id;
        self.location = self.sub().location;
        self.code = Vec::with_capacity(line_count);
        // Clearing costs as much as the tables' capacity, which one huge sub must not set for all.
        self.symbols.clear();
        self.symbols.shrink_to(line_count.max(256));
        self.labels.clear();
        self.labels.shrink_to(line_count.max(256));
        self.label_positions.clear();
        self.lexical_names = HashSet::new();
        self.reassigned = HashSet::new();
        let inherited = self.unit.annotations.iter().cloned();
        self.sub().annotations =
            inherited.map(|(key, value)| Annotation { start: 0, key, value }).collect();
    }

    /// Numbers the labels and declares `self`. True if the sub starts with `get_params`.
    fn survey(&mut self, lines: Range<usize>) -> bool {
        let (mut first_parameter, mut has_own_get_params) = (None, false);
        let (mut has_pmc_constants, mut has_yielded) = (false, false);
        for line in lines.clone() {
            let parsed = &self.unit.lines[line].parsed;
            for label in &parsed.labels {
                self.labels.insert(label, self.label_positions.len() as u32);
                self.label_positions.push(None);
            }
            match parsed.statement {
                Statement::Transfer { directive: "yield", .. }
                | Statement::LongForm { directive: "end_yield", .. }
                | Statement::Op { name: "yield", .. } => has_yielded = true,
                Statement::Declare { is_parameter: true, ref variables, .. } if !has_yielded => {
                    first_parameter.get_or_insert(variables[0].value.text);
                }
                Statement::Constant { class, name, .. } => {
                    has_pmc_constants |= class.rule == Rule::string && name.rule == Rule::name;
                }
                Statement::Op { name: "get_params", .. } => has_own_get_params = true,
                Statement::Sub { directive: "pcc_sub", name, .. } => {
                    self.labels.insert(name.text, self.label_positions.len() as u32);
                    self.label_positions.push(Some(0));
                }
                _ => {}
            }
        }
        if has_pmc_constants {
            self.find_reassigned_constants(lines);
        }
        let (sub, has_parameters) = (self.sub(), first_parameter.is_some());
        if (sub.method.is_none() && sub.vtable.is_none()) || first_parameter == Some("self") {
            return has_parameters;
        }
        let invocant = Operand::Register(sub.new_register(Kind::Pmc));
        self.symbols.insert("self", invocant.clone());
        let takes_arguments = has_parameters || !has_own_get_params;
        if takes_arguments {
            self.parameters.push(invocant.into());
        }
        takes_arguments
    }

    /// A PMC constant's name may be assigned to, and is then a variable like any other.
    fn find_reassigned_constants(&mut self, lines: Range<usize>) {
        let mut constants = HashSet::new();
        for line in lines {
            let mut written = |token: &Token<'a>| {
                if token.rule == Rule::name && constants.remove(token.text) {
                    self.reassigned.insert(token.text);
                }
            };
            match self.unit.statement(line) {
                Statement::Constant { class, name, .. } if class.rule == Rule::string => {
                    constants.insert(name.text);
                }
                Statement::Assign { terms, .. } => terms[0].token().into_iter().for_each(written),
                Statement::Op { name, operands } => {
                    let writes = |op: &Op| op.info().writes_first_operand();
                    let first =
                        operands.first().and_then(Term::token).filter(|t| t.rule == Rule::name);
                    first
                        .filter(|_| Op::named(name).iter().any(writes))
                        .into_iter()
                        .for_each(written);
                }
                Statement::Call(call) => {
                    call.results.iter().flatten().for_each(|item| written(&item.value));
                }
                Statement::Lex { variable, .. } => written(variable),
                _ => {}
            }
        }
    }

    fn finish(&mut self) {
        let end = self.code.len() as u32;
        let last_leaves = self.code.last().is_some_and(|last| !last.op.falls_through());
        if !last_leaves || self.label_positions.contains(&Some(end)) {
            match self.unit.syntax {
                Syntax::Pir => self.emit_known("return_values", [Operand::List(Box::default())]),
                Syntax::Pasm => self.emit_known("end", []),
            }
        }
        let mut code = std::mem::take(&mut self.code);
        for label in code.iter_mut().flat_map(Instruction::labels_mut) {
            *label = self.label_positions[*label as usize].unwrap_or_default();
        }
        let sub = self.sub();
        sub.annotations.retain(|annotation| (annotation.start as usize) < code.len());
        code.shrink_to_fit();
        sub.code = code.into();
    }

    fn line(&mut self, line: usize) -> Lowered<'a> {
        let parsed = &self.unit.lines[line].parsed;
        for &label in &parsed.labels {
            let position = &mut self.label_positions[self.labels[label] as usize];
            if position.replace(self.code.len() as u32).is_some() {
                return fault(label, format!("Label '{label}' already defined"));
            }
        }
        match parsed.statement {
            Statement::Op { name, ref operands } => self.op(name, operands),
            Statement::Assign { head, ref terms } => self.assign(head, terms),
            Statement::Call(ref call) => self.call(call),
            Statement::Transfer { directive, ref items } => self.transfer(directive, items),
            Statement::LongForm { directive, ref items } => self.long_form(directive, items),
            Statement::Declare { is_parameter, kind, ref variables } => {
                variables.iter().try_for_each(|item| self.declare(is_parameter, kind, item))
            }
            Statement::Constant { is_global: true, class, name, value } => {
                self.unit.global_constant(class, name, value, Some(self.id))
            }
            Statement::Constant { class, name, value, .. } => self.constant(class, name, value),
            Statement::Lex { name, variable } => self.lexical(name, variable),
            Statement::Annotate { key, value } => self.annotate(key, value),
            Statement::Empty
            | Statement::Sub { .. }
            | Statement::End
            | Statement::Namespace(_)
            | Statement::Setting { .. }
            | Statement::Line { .. } => Ok(()),
        }
    }

    fn declare(&mut self, is_parameter: bool, kind: Kind, item: &'a Item<'a>) -> Lowered<'a> {
        let name = item.value.text;
        match self.symbols.get(name) {
            Some(Operand::Register(register)) if register.kind == kind => {}
            Some(_) => return duplicated(name),
            None => {
                let register = self.sub().new_register(kind);
                self.symbols.insert(name, Operand::Register(register));
            }
        }
        if is_parameter {
            let parameter = self.argument(item, true)?;
            if self.sub().flags.coroutine {
                self.add_resumption_parameter(parameter);
            } else {
                self.parameters.push(parameter);
            }
        } else if let Some(flag) = item.flags.iter().find(|flag| flag.name != ":unique_reg") {
            return fault(flag.name, format!("syntax error, unexpected {}", flag.name));
        }
        Ok(())
    }

    /// The `.param`s after a yield take the arguments of the call that resumes it.
    fn add_resumption_parameter(&mut self, parameter: Argument) {
        let earlier = self.code.pop_if(|last| last.op.info().facts.takes_parameters);
        let mut parameters = match earlier.as_ref().map(|op| &op.operands[0]) {
            Some(Operand::List(list)) => list.to_vec(),
            _ => Vec::new(),
        };
        parameters.push(parameter);
        self.emit_known("get_params", [Operand::List(parameters.into())]);
    }

    fn constant(&mut self, class: Token<'a>, name: Token<'a>, value: Token<'a>) -> Lowered<'a> {
        let constant = self.unit.constant_value(class, value, Some(self.id))?;
        let register = match self.lookup(name)? {
            Some(Operand::Register(register)) => Some(register),
            _ if self.reassigned.contains(name.text) => {
                let register = self.sub().new_register(Kind::Pmc);
                self.symbols.insert(name.text, register.into());
                Some(register)
            }
            _ => None,
        };
        match (constant, register) {
            (Some(constant), None) => {
                self.symbols.insert(name.text, constant);
                Ok(())
            }
            (_, Some(register)) if register.kind != Kind::Pmc || class.rule != Rule::string => {
                duplicated(name.text)
            }
            (Some(constant), Some(register)) => self.emit("set", [register.into(), constant]),
            // A sub of another file is looked up when the declaration is reached.
            (None, register) => {
                let register = register.unwrap_or_else(|| self.sub().new_register(Kind::Pmc));
                self.symbols.insert(name.text, register.into());
                let sub_name = self.unit.literal(value)?;
                self.emit("find_sub_not_null", [register.into(), sub_name])
            }
        }
    }

    fn lexical(&mut self, name: Token<'a>, variable: Token<'a>) -> Lowered<'a> {
        let register = self.register(variable)?;
        let id = self.unit.string(name)?;
        if !self.lexical_names.insert(id) {
            let message = format!("Multiple declarations of lexical '{}'", self.unit.program[id]);
            return fault(name.text, message);
        }
        self.sub().lexicals.push(Lexical { name: id, register });
        Ok(())
    }

    fn annotate(&mut self, key_token: Token<'a>, value_token: Token<'a>) -> Lowered<'a> {
        let key = self.unit.string(key_token)?;
        let value @ (Operand::Int(_) | Operand::Str(_)) = self.value(value_token)? else {
            return fault(value_token.text, "an annotation's value must be an integer or a string");
        };
        let in_force = &mut self.unit.annotations;
        if !cfg::annotate(in_force, key, &value) {
            return Ok(());
        } else if in_force.len() > MAX_ANNOTATION_KEYS {
            let message = format!("more than {MAX_ANNOTATION_KEYS} different annotation keys");
            return fault(key_token.text, message);
        }
        let start = self.code.len() as u32;
        let annotations = &mut self.sub().annotations;
        let mut here = annotations.iter_mut().rev().take_while(|known| known.start == start);
        match here.find(|known| known.key == key) {
            Some(replaced) => replaced.value = value,
            None => annotations.push(Annotation { start, key, value }),
        }
        Ok(())
    }

    /// What a token stands for. `None` for a name that is not a variable or a constant.
    pub fn lookup(&mut self, token: Token<'a>) -> Lowered<'a, Option<Operand>> {
        let Token { rule: Rule::name | Rule::register, text } = token else {
            return self.unit.literal(token).map(Some);
        };
        if let Some(known) = self.symbols.get(text) {
            return Ok(Some(known.clone()));
        }
        let letter = match (self.unit.syntax, text.as_bytes()) {
            (Syntax::Pir, [b'$', letter, ..]) => Some(letter),
            (Syntax::Pasm, [b'$', ..]) => {
                return fault(text, format!("'{text}' is not a valid register name in pasm mode"));
            }
            (Syntax::Pasm, [letter, digits @ ..]) if !digits.is_empty() => {
                digits.iter().all(u8::is_ascii_digit).then_some(letter)
            }
            _ => None,
        };
        let kind = Kind::ALL.into_iter().find(|kind| Some(&(kind.letter() as u8)) == letter);
        let Some(kind) = kind else { return Ok(self.unit.global_constants.get(text).cloned()) };
        let register = Operand::Register(self.sub().new_register(kind));
        self.symbols.insert(text, register.clone());
        Ok(Some(register))
    }

    pub fn value(&mut self, token: Token<'a>) -> Lowered<'a, Operand> {
        self.lookup(token)?.map_or_else(|| self.undefined(token.text), Ok)
    }

    pub fn undefined<T>(&self, name: &'a str) -> Lowered<'a, T> {
        let hint = suggestion(name, self.symbols.keys().copied());
        fault(name, format!("undefined identifier '{name}'{hint}"))
    }

    pub fn register(&mut self, token: Token<'a>) -> Lowered<'a, Register> {
        match self.value(token)? {
            Operand::Register(register) => Ok(register),
            _ => fault(token.text, format!("{} is a constant, and cannot be changed", token.text)),
        }
    }
}

fn duplicated<T>(name: &str) -> Lowered<'_, T> {
    fault(name, format!("syntax error, duplicated IDENTIFIER '{name}'"))
}
