//! Picks the row of the op table that an instruction means.

use super::Lowered;
use super::body::Body;
use crate::compile::error::{Fault, fault, suggestion};
use crate::compile::syntax::{Rule, Term, Token};
use crate::ops::{Direction, Type};
use crate::{Instruction, Kind, Op, Operand};
use smallvec::SmallVec;

/// An operand whose meaning may depend on the row: one name can be a variable and a label.
struct Candidate<'a> {
    value: Option<Operand>,
    /// Empty unless it is a bare name.
    name: &'a str,
    is_index: bool,
}

type Candidates<'a> = SmallVec<[Candidate<'a>; 5]>;

impl From<Operand> for Candidate<'_> {
    fn from(value: Operand) -> Self {
        Candidate { value: Some(value), name: "", is_index: false }
    }
}

impl Candidate<'_> {
    /// A loose fit also takes an int for a float, and a label that a variable hides.
    fn fits(&self, (direction, ty): (Direction, Type), loosely: bool) -> bool {
        match (&self.value, ty) {
            (value, Type::L | Type::A) => !self.name.is_empty() && (loosely || value.is_none()),
            (None, _) => false,
            _ if self.is_index != (ty == Type::K) => false,
            (Some(value), Type::N) if loosely && value.kind() == Some(Kind::Int) => {
                direction == Direction::In
            }
            (Some(value), _) => value.fits(direction, ty),
        }
    }

    /// Its part of an op's full name in Parrot, such as the `ic` of `add_i_ic`.
    fn suffix(&self) -> String {
        let letter = |value: &Operand| value.kind().map_or('p', Kind::letter).to_ascii_lowercase();
        match &self.value {
            _ if self.is_index => "_k".into(),
            None => "_ic".into(),
            Some(register @ Operand::Register(_)) => format!("_{}", letter(register)),
            Some(constant) => format!("_{}c", letter(constant)),
        }
    }
}

/// The rows of an op, which may be written with its operand types, as in `set_i_ic`.
fn rows(mut name: &str) -> &'static [Op] {
    const SUFFIXES: [&str; 12] =
        ["i", "ic", "n", "nc", "s", "sc", "p", "pc", "k", "kc", "ki", "kic"];
    const MOST_OPERANDS: usize = 8;
    for _ in 0..=MOST_OPERANDS {
        if let rows @ [_, ..] = Op::named(name) {
            return rows;
        }
        match name.rsplit_once('_') {
            Some((stem, suffix)) if SUFFIXES.contains(&suffix) => name = stem,
            _ => break,
        }
    }
    &[]
}

fn find_row(name: &str, candidates: &[Candidate]) -> Option<Op> {
    let rows = rows(name);
    let fitting = |loosely, last_resort| {
        rows.iter().copied().find(|row| {
            let wanted = row.info().operands;
            row.info().facts.last_resort == last_resort
                && wanted.len() == candidates.len()
                && candidates.iter().zip(wanted).all(|(given, &slot)| given.fits(slot, loosely))
        })
    };
    fitting(false, false).or_else(|| fitting(true, false)).or_else(|| fitting(true, true))
}

/// The comparison that gives the same answer when the operands at and after an index are swapped.
fn mirror(name: &str) -> Option<(&'static str, usize)> {
    Some(match name {
        "gt" => ("lt", 0),
        "ge" => ("le", 0),
        "isgt" => ("islt", 1),
        "isge" => ("isle", 1),
        _ => return None,
    })
}

impl<'a> Body<'_, 'a> {
    pub fn op(&mut self, name: &'a str, terms: &'a [Term<'a>]) -> Lowered<'a> {
        match name {
            "set_args" | "set_returns" | "get_params" | "get_results" => {
                return self.flagged_list(name, terms);
            }
            "yield" => self.sub().flags.coroutine = true,
            "tell" if terms.len() == 3 => return self.tell_in_halves(terms),
            _ => {}
        }
        let mut candidates = Candidates::new();
        for term in terms {
            candidates.push(self.candidate(term)?);
        }
        self.select(name, &mut candidates)
    }

    /// `tell high, low, handle` is the one op with two results, so it becomes three.
    fn tell_in_halves(&mut self, terms: &'a [Term<'a>]) -> Lowered<'a> {
        self.op("tell", &terms[1..])?;
        let [high, low] = [self.candidate(&terms[0])?, self.candidate(&terms[1])?];
        self.select("shr", &mut [high, low, Operand::Int(32).into()])?;
        let low = self.candidate(&terms[1])?;
        self.select("band", &mut [low, Operand::Int(u32::MAX.into()).into()])
    }

    /// `target = head ...`, where `terms` holds the target and what follows `head`.
    pub fn assign(&mut self, head: Token<'a>, terms: &'a [Term<'a>]) -> Lowered<'a> {
        let is_op = || head.rule == Rule::name && !rows(head.text).is_empty();
        let source = self.lookup(head)?;
        let (source, key) = match (source, &terms[1..]) {
            (Some(source), []) => (source, None),
            (Some(source), [Term::Key(key)]) => (source, Some(key)),
            (None, [] | [Term::Key(_)]) if !is_op() => return self.undefined(head.text),
            (Some(_), _) if !is_op() => {
                let message = format!("syntax error, expecting an operator after {}", head.text);
                return fault(head.text, message);
            }
            _ => return self.op(head.text, terms),
        };
        let mut candidates = Candidates::new();
        candidates.push(self.candidate(&terms[0])?);
        candidates.push(source.into());
        if let Some(key) = key {
            candidates.push(Candidate { is_index: true, ..self.key(key)?.into() });
        }
        self.select("set", &mut candidates)
    }

    /// Emits the op that fits operands which are already resolved.
    pub fn emit<const N: usize>(&mut self, name: &'a str, operands: [Operand; N]) -> Lowered<'a> {
        self.select(name, &mut operands.map(Candidate::from))
    }

    /// Emits an op that has one row, with operands that are known to fit it.
    pub fn emit_known<const N: usize>(&mut self, name: &str, operands: [Operand; N]) {
        let operands = operands.into_iter().collect();
        self.code.push(Instruction { op: Op::named(name)[0], operands, location: self.location });
    }

    fn candidate(&mut self, term: &'a Term<'a>) -> Lowered<'a, Candidate<'a>> {
        Ok(match term {
            &Term::Value(token) => {
                let name = if token.rule == Rule::name { token.text } else { "" };
                Candidate { value: self.lookup(token)?, name, is_index: false }
            }
            Term::Key(parts) => self.key(parts)?.into(),
            Term::Index(parts) => Candidate { is_index: true, ..self.key(parts)?.into() },
        })
    }

    fn key(&mut self, parts: &[Token<'a>]) -> Lowered<'a, Operand> {
        let mut key = Vec::with_capacity(parts.len());
        for &part in parts {
            key.push(self.value(part)?);
        }
        Ok(Operand::Key(key.into()))
    }

    fn select(&mut self, name: &'a str, candidates: &mut [Candidate<'a>]) -> Lowered<'a> {
        let found = find_row(name, candidates).or_else(|| {
            let (mirrored, at) = mirror(name).filter(|_| candidates.len() == 3)?;
            candidates.swap(at, at + 1);
            find_row(mirrored, candidates).or_else(|| {
                candidates.swap(at, at + 1);
                None
            })
        });
        let Some(op) = found else { return self.explain_mismatch(name, candidates) };
        let mut operands = SmallVec::with_capacity(candidates.len());
        for (candidate, &(_, ty)) in candidates.iter_mut().zip(op.info().operands) {
            operands.push(match (ty, candidate.value.take()) {
                (Type::L | Type::A, _) | (_, None) => self.label(candidate.name)?,
                (Type::N, Some(Operand::Int(value))) => Operand::Num(value as f64),
                (Type::N, Some(int)) if int.kind() == Some(Kind::Int) => {
                    let float = Operand::Register(self.sub().new_register(Kind::Num));
                    self.emit("set", [float.clone(), int])?;
                    float
                }
                (_, Some(value)) => value,
            });
        }
        self.code.push(Instruction { op, operands, location: self.location });
        Ok(())
    }

    fn label(&self, name: &'a str) -> Lowered<'a, Operand> {
        self.labels.get(name).map(|&number| Ok(Operand::Label(number))).unwrap_or_else(|| {
            let hint = suggestion(name, self.labels.keys().copied());
            fault(name, format!("undefined label: no label offset defined for '{name}'{hint}"))
        })
    }

    fn explain_mismatch(&self, name: &'a str, candidates: &[Candidate<'a>]) -> Lowered<'a> {
        let rows = rows(name);
        if rows.is_empty() {
            let hint = suggestion(name, Op::all().map(|op| op.info().name));
            return fault(name, format!("syntax error, unknown op '{name}'{hint}"));
        }
        let takes = |position: usize, wanted: &[Type]| {
            let mut types = rows.iter().filter_map(|row| row.info().operands.get(position));
            types.any(|(_, ty)| wanted.contains(ty))
        };
        let undefined = candidates.iter().enumerate().find(|(position, candidate)| {
            candidate.value.is_none() && !takes(*position, &[Type::L, Type::A])
        });
        let suffixes: String = candidates.iter().map(Candidate::suffix).collect();
        let count = candidates.len();
        let missing = format!("The opcode '{name}{suffixes}' ({name}<{count}>) was not found");
        match undefined {
            None => fault(name, missing + ". Check the type and number of the arguments"),
            Some((position, candidate)) if takes(position, &[Type::I, Type::V]) => {
                self.undefined(candidate.name)
            }
            // Parrot takes the name for a label, and so blames the op.
            Some((_, candidate)) => self.undefined(candidate.name).map_err(|cause| Fault {
                message: format!("{missing}: {}", cause.message),
                ..cause
            }),
        }
    }
}
