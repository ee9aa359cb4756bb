//! Instructions as PIR statements.

use super::{Names, lexical_names};
use crate::ops::Type;
use crate::*;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;

pub(super) struct SubPrinter<'n> {
    names: &'n Names<'n>,
    id: SubId,
    label_prefix: &'static str,
    lexicals: HashSet<StringId>,
    parameter_names: HashMap<Register, String>,
    /// The numbers of the constants that the printed statements name.
    constants: BTreeSet<u32>,
    /// The statements of the instruction that is being printed.
    statements: Vec<String>,
}

impl<'n> SubPrinter<'n> {
    pub fn new(names: &'n Names<'n>, id: SubId, label_prefix: &'static str) -> Self {
        SubPrinter {
            names,
            id,
            label_prefix,
            lexicals: lexical_names(&names.program[id]),
            parameter_names: HashMap::new(),
            constants: BTreeSet::new(),
            statements: Vec::new(),
        }
    }

    fn sub(&self) -> &'n Sub {
        &self.names.program[self.id]
    }

    /// The `.param` lines that stand for the first instruction, if it is a `get_params`.
    pub fn parameters(&mut self) -> Vec<String> {
        let (sub, mut lines) = (self.sub(), Vec::new());
        for parameter in sub.parameters() {
            let Operand::Register(register) = parameter.value else { continue };
            let is_self = lines.is_empty() && (sub.method.is_some() || sub.vtable.is_some());
            self.parameter_names.entry(register).or_insert_with(|| match is_self {
                true => "self".into(),
                false => {
                    format!("{}{}", register.kind.letter().to_ascii_lowercase(), register.index)
                }
            });
            let declared = self.argument(parameter, true);
            lines.push(format!(".param {} {declared}", register.kind.keyword()));
        }
        lines
    }

    /// The `.lex` lines, and the `.const` lines for what has been printed.
    pub fn declarations(&mut self) -> Vec<String> {
        let (names, mut lines) = (self.names, Vec::new());
        for lexical in &self.sub().lexicals {
            let register = self.operand(&lexical.register.into());
            lines.push(format!(".lex {}, {register}", names.string(lexical.name)));
        }
        for &number in &self.constants {
            let (class, text) = match names.program[ConstantId(number)] {
                Constant::Sub(sub) => {
                    ("\"Sub\"".into(), names.constant_name(sub, self.id).unwrap_or_default())
                }
                Constant::Typed { class, text } => (names.string(class), names.string(text)),
            };
            lines.push(format!(".const {class} const{number} = {text}"));
        }
        lines
    }

    /// One statement, after any that put into a register what PIR cannot write in place.
    pub fn instruction(&mut self, instruction: &Instruction) -> Vec<String> {
        let statement = match (instruction.name(), &instruction.operands[..]) {
            ("return_values", [values]) => format!(".return {}", self.list(values, false)),
            ("yield_values", [values]) => format!(".yield {}", self.list(values, false)),
            ("get_results", [results]) => format!(".get_results {}", self.list(results, true)),
            (op, [Operand::List(list)]) => self.flagged_list(op, list),
            (_, [target @ .., arguments @ Operand::List(_), results @ Operand::List(list)]) => {
                let call = self.callee(instruction, target) + &self.list(arguments, false);
                match &list[..] {
                    [] => call,
                    _ => format!("{} = {call}", self.list(results, true)),
                }
            }
            (_, [target @ .., arguments @ Operand::List(_)]) => {
                let callee = self.callee(instruction, target);
                format!(".tailcall {callee}{}", self.list(arguments, false))
            }
            _ => self.op(instruction),
        };
        self.statements.push(statement);
        std::mem::take(&mut self.statements)
    }

    fn op(&mut self, instruction: &Instruction) -> String {
        let mut text = instruction.name().to_owned();
        let typed = instruction.operands.iter().zip(instruction.op.info().operands);
        for (position, (operand, &(_, ty))) in typed.enumerate() {
            text += match (position, ty) {
                (0, _) => " ",
                (_, Type::K) => "",
                _ => ", ",
            };
            text += &self.operand(operand);
        }
        text
    }

    /// What stands before a call's arguments.
    fn callee(&mut self, call: &Instruction, target: &[Operand]) -> String {
        if let Some(name) = self.names.callee_name(call, self.id, &self.lexicals) {
            return self.names.string(name);
        }
        match target {
            &[Operand::Str(name)]
                if self.lexicals.contains(&name)
                    || self.names.index.called(name, self.id).is_none() =>
            {
                self.names.string(name)
            }
            [name] if name.kind() == Some(Kind::Str) => {
                let name = self.operand(name);
                self.temporary(Kind::Pmc, "find_sub_not_null", &name)
            }
            _ => target.iter().map(|part| self.value(part)).collect::<Vec<_>>().join("."),
        }
    }

    fn temporary(&mut self, kind: Kind, op: &str, source: &str) -> String {
        let number = self.sub().registers[kind as usize] as usize + self.statements.len();
        let register = format!("${}{number}", kind.letter());
        self.statements.push(format!("{op} {register}, {source}"));
        register
    }

    /// An operand, for a place where a key cannot stand.
    fn value(&mut self, operand: &Operand) -> String {
        let text = self.operand(operand);
        if let Operand::Key(_) = operand { self.temporary(Kind::Pmc, "set", &text) } else { text }
    }

    pub fn operand(&mut self, operand: &Operand) -> String {
        match operand {
            Operand::Register(register) => match self.parameter_names.get(register) {
                Some(name) => name.clone(),
                None => format!("${}{}", register.kind.letter(), register.index),
            },
            Operand::Int(value) => value.to_string(),
            Operand::Num(value) if value.is_nan() => self.temporary(Kind::Num, "set", "\"NaN\""),
            Operand::Num(value) if value.is_infinite() => format!("{}e999", value.signum()),
            Operand::Num(value) => format!("{value:?}"),
            Operand::Str(id) => self.names.string(*id),
            Operand::Constant(ConstantId(number)) => {
                self.constants.insert(*number);
                format!("const{number}")
            }
            Operand::Label(target) => format!("{}{target}", self.label_prefix),
            Operand::Key(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.operand(part)).collect();
                format!("[{}]", parts.join(";"))
            }
            Operand::List(_) => self.list(operand, false),
        }
    }

    fn list(&mut self, list: &Operand, receives: bool) -> String {
        let Operand::List(list) = list else { return self.operand(list) };
        let items: Vec<_> = list.iter().map(|item| self.argument(item, receives)).collect();
        format!("({})", items.join(", "))
    }

    fn argument(&mut self, argument: &Argument, receives: bool) -> String {
        let mut text = self.operand(&argument.value);
        let ArgumentFlags { spread, named, optional, opt_flag, call_sig } = argument.flags;
        let flags = [
            (spread, if receives { " :slurpy" } else { " :flat" }),
            (named, " :named"),
            (optional, " :optional"),
            (opt_flag, " :opt_flag"),
            (call_sig, " :call_sig"),
        ];
        text.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag));
        if let Some(name) = argument.effective_name() {
            text += &format!(" :named({})", self.operand(name));
        }
        text
    }

    /// `set_args "flags", values...` and its kin.
    fn flagged_list(&mut self, op: &str, list: &[Argument]) -> String {
        let (mut flags, mut values) = (Vec::new(), String::new());
        for argument in list {
            let name =
                argument.effective_name().into_iter().map(|name| (ArgumentFlags::NAME_BIT, name));
            for (bits, value) in name.chain([(argument.effective_flags().bits(), &argument.value)])
            {
                flags.push(format!("{bits:#x}"));
                values += &format!(", {}", self.operand(value));
            }
        }
        format!("{op} \"{}\"{values}", flags.join(", "))
    }
}
