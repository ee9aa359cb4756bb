//! The linker: lays out a sub's frame and turns its instructions into their runnable form.

use super::sites::{CallSite, KeyedSite, Lists, SitePlace};
use super::{Body, Code, Destination, DynamicKey, Form, Instruction, Register, Unit};
use crate::Vm;
use crate::vm::calls::{Argument, ArgumentList, Parameter, ParameterList};
use crate::vm::frame::{CLEAR_STEP, FIRST_CLEARED, FIRST_REFERENCE, FIRST_REGISTER};
use hashbrown::HashMap;
use pir::Operand;
use pir::ops::{Direction, Type};
use pmc::heap::record_header;
use pmc::prelude::*;
use pmc::types::Key;
use pmc::{Entry, Override};
use std::ops::RangeInclusive;

const WORD: usize = size_of::<usize>();

struct Linker<'a> {
    vm: &'a Vm,
    unit: Ref<Unit>,
    /// The word where each kind's registers start, in [`Kind`]'s order.
    first_register: [usize; 4],
    /// The P register that the next dynamic key is built in.
    next_spare: u32,
    words: Vec<usize>,
    kinds: Vec<Option<Kind>>,
    literals: HashMap<(Kind, u64), Register>,
    constants: Vec<(pir::ConstantId, Register)>,
    dynamic_keys: Vec<DynamicKey>,
    loops: Vec<RangeInclusive<u32>>,
    /// The instruction being linked.
    index: usize,
}

pub fn link(vm: &Vm, code: Code) -> Body {
    let sub = code.source();
    let (source, flaw) = match sub.code.read_once() {
        Ok(source) => (source, None),
        Err(error) => (sub.code[..].into(), Some(error)),
    };
    let mut linker = Linker::new(vm, code, &source);
    let mut instructions = Vec::with_capacity(source.len() + 2);
    let mut takes_parameters_late = false;
    for (index, instruction) in source.iter().enumerate() {
        linker.index = index;
        instructions.push(linker.instruction(instruction));
        takes_parameters_late |= index > 0 && instruction.op.info().facts.takes_parameters;
    }
    if let Some(error) = flaw {
        // What stands in for the sub's code starts with a `die`.
        let message = vm.intern(&format!("Cannot run '{}': {error}", code.program[sub.name]));
        instructions[0].operands[0] = linker.literal(message.into()).offset;
    }
    // Resuming after the last op, such as a `rethrow` that failed, ends the run.
    instructions.push(linker.instruction(&super::unit::bare_instruction("end")));
    // This is `Body::pass_results_on`.
    instructions.push(linker.instruction(&super::unit::bare_instruction("returncc")));

    let parameters = source.first().filter(|first| first.op.info().facts.takes_parameters);
    let mut lexicals = Table::with_capacity(sub.lexicals.len());
    for lexical in &sub.lexicals {
        lexicals.insert(linker.string(lexical.name), linker.register(lexical.register));
    }
    let parameters = parameters.map(|first| linker.parameters(&first.operands[0]));
    linker.words.resize(linker.words.len().next_multiple_of(2), 0);
    linker.loops.sort_unstable_by_key(|range| (*range.start(), *range.end()));
    Body {
        instructions: instructions.into(),
        parameters,
        takes_parameters_late,
        lexicals,
        loops: linker.loops.into(),
        first_register: linker.first_register,
        skeleton: linker.words.into_iter().map(Cell::new).collect(),
        kinds: linker.kinds.into(),
        dynamic_keys: linker.dynamic_keys.into(),
        constants: linker.constants.into(),
    }
}

fn kind(kind: pir::Kind) -> Kind {
    Kind::ALL[kind as usize]
}

/// How many keys in the operand have a register among their parts.
fn dynamic_keys(operand: &Operand) -> u32 {
    match operand {
        Operand::Key(parts) => parts.iter().any(|part| matches!(part, Operand::Register(_))).into(),
        Operand::List(items) => items.iter().map(|item| dynamic_keys(&item.value)).sum(),
        _ => 0,
    }
}

/// The operands with their types. A key of one part that indexes something is just that part.
fn typed_operands(instruction: &pir::Instruction) -> impl Iterator<Item = (Type, &Operand)> {
    instruction.op.info().operands.iter().zip(&instruction.operands).map(|(&(_, ty), operand)| {
        match operand {
            Operand::Key(parts) if ty == Type::K && parts.len() == 1 => (ty, &parts[0]),
            _ => (ty, operand),
        }
    })
}

impl Linker<'_> {
    fn new<'a>(vm: &'a Vm, code: Code, source: &[pir::Instruction]) -> Linker<'a> {
        let sub = code.source();
        let spares = source
            .iter()
            .filter(|op| {
                op.operands.iter().any(|it| matches!(it, Operand::Key(_) | Operand::List(_)))
            })
            .map(|op| typed_operands(op).map(|(_, operand)| dynamic_keys(operand)).sum());
        let mut counts = sub.registers;
        counts[Kind::Pmc as usize] += spares.max().unwrap_or(0);

        let mut kinds = vec![None; FIRST_REGISTER / WORD];
        let mut first_register = [0; 4];
        for kind in [Kind::Pmc, Kind::Str, Kind::Int, Kind::Num] {
            first_register[kind as usize] = kinds.len();
            kinds.resize(kinds.len() + counts[kind as usize] as usize, Some(kind));
        }
        let end = FIRST_CLEARED + (kinds.len() * WORD - FIRST_CLEARED).next_multiple_of(CLEAR_STEP);
        kinds.resize(end / WORD, None);
        code.registers_end.set(end as u32);

        let first_reference = FIRST_REFERENCE / WORD;
        let references = first_register[Kind::Int as usize] - first_reference;
        // About every other instruction brings a constant.
        let constants = source.len() / 2;
        let mut words = Vec::with_capacity(kinds.len() + constants);
        words.resize(kinds.len(), 0);
        kinds.reserve(constants);
        words[0] = record_header(first_reference as u8, references as u32);
        words[std::mem::offset_of!(crate::vm::frame::FrameHeader, return_to) / WORD] =
            super::Pc::leave().address();
        words[first_reference] = code.raw() as usize;
        Linker {
            vm,
            unit: code.unit(),
            first_register,
            next_spare: 0,
            words,
            kinds,
            literals: HashMap::with_capacity(constants),
            constants: Vec::new(),
            dynamic_keys: Vec::new(),
            loops: Vec::new(),
            index: 0,
        }
    }

    fn string(&self, id: pir::StringId) -> Str {
        self.unit.string(self.vm, id)
    }

    fn register(&self, register: pir::Register) -> Register {
        let kind = kind(register.kind);
        Register {
            offset: ((self.first_register[kind as usize] + register.index as usize) * WORD) as u32,
            kind,
        }
    }

    /// A new constant in the frame. The unit keeps what it refers to alive.
    fn append(&mut self, value: Value) -> Register {
        self.words.push(value.to_bits() as usize);
        self.kinds.push(Some(value.kind()));
        Register { offset: ((self.words.len() - 1) * WORD) as u32, kind: value.kind() }
    }

    fn literal(&mut self, value: Value) -> Register {
        let identity = (value.kind(), value.to_bits());
        if let Some(&known) = self.literals.get(&identity) {
            return known;
        }
        let register = self.append(value);
        self.literals.insert(identity, register);
        register
    }

    fn value_of(&self, operand: &Operand) -> Value {
        match *operand {
            Operand::Int(int) => int.into(),
            Operand::Num(num) => num.into(),
            Operand::Str(id) => self.string(id).into(),
            Operand::Constant(id) => self.unit.constant(id).into(),
            _ => Value::NULL,
        }
    }

    fn place(&mut self, ty: Type, operand: &Operand) -> Register {
        match operand {
            &Operand::Register(register) => self.register(register),
            &Operand::Int(int) if ty == Type::N => self.literal(Value::Num(int as f64)),
            &Operand::Constant(id) => {
                let known = self.constants.iter().rev().take(16).find(|constant| constant.0 == id);
                if let Some(&(_, register)) = known {
                    return register;
                }
                let register = self.append(self.value_of(operand));
                self.constants.push((id, register));
                self.unit.note_linked(id);
                register
            }
            Operand::Key(parts) if dynamic_keys(operand) > 0 => {
                // The spare registers are the last P registers, just before the S ones.
                self.next_spare += 1;
                let word = self.first_register[Kind::Str as usize] - self.next_spare as usize;
                let target = Register { offset: (word * WORD) as u32, kind: Kind::Pmc };
                let parts = parts.iter().map(|part| self.place(Type::V, part)).collect();
                self.dynamic_keys.push(DynamicKey { instruction: self.index, parts, target });
                target
            }
            Operand::Key(parts) => {
                let parts: Rooted<Value, 4> =
                    parts.iter().map(|part| self.value_of(part)).collect();
                let key = Key::from_parts(self.vm, &parts);
                self.unit.keep(key);
                self.append(key.into())
            }
            _ => self.literal(self.value_of(operand)),
        }
    }

    fn arguments(&mut self, object: Option<Register>, list: &Operand) -> ArgumentList {
        let Operand::List(items) = list else { return ArgumentList::new(Vec::new()) };
        let mut arguments = Vec::with_capacity(usize::from(object.is_some()) + items.len());
        arguments.extend(object.map(Argument::plain));
        for item in items {
            arguments.push(Argument {
                register: self.place(Type::V, &item.value),
                name: item.effective_name().map(|name| self.place(Type::S, name)),
                has_dynamic_name: matches!(item.name, Some(Operand::Register(_))),
                flags: item.effective_flags(),
            });
        }
        ArgumentList::new(arguments)
    }

    fn parameters(&mut self, list: &Operand) -> ParameterList {
        let Operand::List(items) = list else { return ParameterList::new(Vec::new()) };
        let parameter = |item: &pir::Argument| Parameter {
            register: self.place(Type::V, &item.value),
            name: if let Some(Operand::Str(id)) = item.name { Some(self.string(id)) } else { None },
            flags: item.effective_flags(),
        };
        ParameterList::new(items.iter().map(parameter).collect())
    }

    /// The distance to one of the instruction's labels.
    fn label(&mut self, source: &pir::Instruction, target: u32) -> u32 {
        let here = self.index as u32;
        if target <= here && source.branch_targets().any(|it| it == target) {
            self.loops.push(target..=here);
        }
        target.wrapping_sub(here).wrapping_mul(size_of::<Instruction>() as u32)
    }

    fn instruction(&mut self, source: &pir::Instruction) -> Instruction {
        let info = source.op.info();
        let mut linked = Instruction::new(Form::FRESH);
        linked.op = source.op.number();
        let (mut arguments, mut results) = (None, None);
        self.next_spare = 0;
        for (position, (ty, operand)) in typed_operands(source).enumerate() {
            let word = match (ty, operand) {
                (Type::Args, _) => {
                    let object = if info.facts.method { Some(linked.register(0)) } else { None };
                    arguments = Some(self.arguments(object, operand));
                    continue;
                }
                (Type::Params, _) => {
                    results = Some(self.parameters(operand));
                    continue;
                }
                (_, &Operand::Label(target)) => self.label(source, target),
                _ => {
                    let register = self.place(ty, operand);
                    linked.kinds |= ((register.kind as u16) << (2 * position)) as u8;
                    register.offset
                }
            };
            match linked.operands.get_mut(position) {
                Some(place) => *place = word,
                None => linked.site = SitePlace::for_fifth_operand(word),
            }
        }

        let result = match &results {
            Some(list) => list.single(),
            None if info.operands.len() > Instruction::RESULT => None,
            None => info
                .via
                .and(info.operands.first())
                .filter(|first| first.0 == Direction::Out)
                .map(|_| linked.register(0)),
        };
        linked.destination = match (result, &results) {
            (Some(register), _) => {
                linked.operands[Instruction::RESULT] = register.offset;
                Destination::register(register.kind)
            }
            (None, Some(list)) if !list.items.is_empty() => Destination::List,
            (None, None) if info.facts.tail => Destination::Caller,
            (None, None) if info.effect == pir::ops::Effect::Control => Destination::Pending,
            _ => Destination::Nowhere,
        };
        // The place of a result would overwrite a fourth operand.
        linked.via = info
            .via
            .filter(|_| info.operands.len() <= Instruction::RESULT)
            .and_then(|via| override_for(via, info.operands, &linked));
        if info.facts.is_test() {
            linked.destination = Destination::Test;
        }
        if arguments.is_some() || results.is_some() {
            let has_constant_name =
                source.operands.iter().any(|operand| matches!(operand, Operand::Str(_)));
            let arguments = arguments.unwrap_or_else(|| ArgumentList::new(Vec::new()));
            // A return keeps its only value at hand.
            if let Some(only) = arguments.single().filter(|_| info.operands.len() == 1) {
                (linked.operands[0], linked.kinds) = (only.offset, only.kind as u8);
            }
            let results = results.unwrap_or_else(|| ParameterList::new(Vec::new()));
            let lists = Lists { arguments, results };
            linked.site = match info.operands.len() {
                1 => SitePlace::with(lists),
                _ => SitePlace::with(CallSite::new(lists, has_constant_name)),
            };
        }
        let is_index = |(ty, operand): (Type, &Operand)| ty == Type::K && dynamic_keys(operand) > 0;
        match self.dynamic_keys.last() {
            Some(key) if self.next_spare == 1 && typed_operands(source).any(is_index) => {
                let site = KeyedSite { parts: key.parts.clone(), steps: Default::default() };
                linked.site = SitePlace::with(site);
            }
            _ if self.next_spare > 0 => linked.set_form(Form::BUILD_KEYS),
            _ => {}
        }
        if self.vm.is_observed.get() {
            linked.dispatch.set(Form::OBSERVED);
        }
        linked
    }
}

/// The one override that an op with `via` and operands of these kinds calls.
fn override_for(
    via: &str,
    operands: &[(Direction, Type)],
    linked: &Instruction,
) -> Option<Override> {
    let mut selectors = smallvec::SmallVec::<[usize; 4]>::new();
    let entry = match Override::named(via) {
        Some(name) if matches!(name.entry(), Entry::arithmetic | Entry::i_arithmetic) => {
            // Each operator has three names, one for each kind of right operand.
            selectors.push((name.index() - Override::of(name.entry()).index()) / 3);
            name.entry()
        }
        Some(name) => name.entry(),
        // These are families, whose names depend on the kinds.
        None => match via {
            "get_keyed" => Entry::get_keyed,
            "set_keyed" => Entry::set_keyed,
            "push" => Entry::push,
            "unshift" => Entry::unshift,
            "pop" => Entry::pop,
            "shift" => Entry::shift,
            _ => return None,
        },
    };
    let has_result = operands[0].0 == Direction::Out;
    let inputs = 1 + usize::from(has_result)..operands.len();
    // Next to a native value a PMC is compared in other ways.
    if matches!(entry, Entry::cmp | Entry::is_equal) && linked.kind(inputs.start) != Kind::Pmc {
        return None;
    }
    selectors.extend(inputs.map(|position| linked.kind(position) as usize));
    if matches!(entry, Entry::get_keyed | Entry::pop | Entry::shift) {
        selectors.push(linked.kind(0) as usize);
    }
    Some(Override::select(entry, &selectors))
}
