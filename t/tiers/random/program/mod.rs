//! Random PIR programs that end, and print all that they compute.
//!
//! Loops count down, and a sub calls only those that were made before it, as far as its share of
//! the running time allows.

mod blocks;
mod escapes;
mod subs;

pub use escapes::generate_escapes;

use super::statements::*;
use fastrand::Rng;

const KINDS: [(char, &str); 4] = [('i', "int"), ('n', "num"), ('s', "string"), ('p', "pmc")];
/// Roughly how many statements one call of a sub may run.
const BUDGET: usize = 150;
const ROUNDS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Plain,
    Optional,
    Named,
    Slurpy,
    OtherNamed,
    Signature,
}

#[derive(Clone, Default)]
struct Signature {
    parameters: Vec<(char, Passing)>,
    results: Vec<char>,
}

#[derive(Clone)]
struct Callee {
    /// A template that calls it, up to the arguments.
    call: String,
    signature: Signature,
    cost: usize,
}

/// The sub being written.
#[derive(Default)]
struct Scope {
    /// How many variables it has of each kind.
    width: usize,
    /// Whether it keeps to what compiled code can do with no frame.
    is_light: bool,
    /// Whether it sees the lexicals `a` and `b`.
    has_lexicals: bool,
    results: Option<Vec<char>>,
    /// How often the statement being written runs in one call.
    repeats: usize,
    cost: usize,
}

struct Generator {
    rng: Rng,
    text: String,
    serial: usize,
    callees: Vec<Callee>,
    has_objects: bool,
    scope: Scope,
}

pub fn generate(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    generator.program();
    generator.text
}

/// A program whose time goes to one sub of about this many statements.
pub fn generate_long(seed: u64, statements: usize) -> String {
    let mut generator = Generator::new(seed);
    generator.long_program(statements);
    generator.text
}

fn plain(parameters: &str, results: &str) -> Signature {
    Signature {
        parameters: parameters.chars().map(|kind| (kind, Passing::Plain)).collect(),
        results: results.chars().collect(),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
            text: include_str!("../world.pir").to_owned(),
            serial: 100_000,
            callees: Vec::new(),
            has_objects: false,
            scope: Scope::default(),
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng.usize(..odds) == 0
    }

    fn kind(&mut self) -> char {
        self.pick(&['i', 'i', 'p', 'p', 'p', 'n', 's'])
    }

    /// Usually the same kind, so that some values need converting.
    fn kind_like(&mut self, kind: char) -> char {
        if self.one_in(5) { self.kind() } else { kind }
    }

    fn fill(&mut self, hole: &str) -> String {
        match hole {
            "i" | "n" | "s" | "p" => format!("{hole}{}", self.rng.usize(..self.scope.width)),
            "I" | "N" | "S" if self.rng.bool() => self.fill(&hole.to_lowercase()),
            "I" => self.pick(INTS).into(),
            "N" => self.pick(NUMS).into(),
            "S" => self.pick(STRINGS).into(),
            "P" => self.fill("p"),
            "v" | "V" => {
                let kind = self.kind();
                self.fill(&if hole == "v" { kind } else { kind.to_ascii_uppercase() }.to_string())
            }
            "k" => self.rng.usize(1..9).to_string(),
            choices => self.pick(&Vec::from_iter(choices.split('|'))).into(),
        }
    }

    fn number(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn emit(&mut self, template: &str) {
        let number = self.number().to_string();
        let mut pieces = template.split(['{', '}']);
        let mut text = String::new();
        while let Some(literal) = pieces.next() {
            text += literal;
            text.extend(pieces.next().map(|hole| self.fill(hole)));
        }
        self.text += &(text.replace('#', &number).replace("; ", "\n") + "\n");
        self.scope.cost += self.scope.repeats;
    }

    fn emit_one_of(&mut self, before: &str, templates: &[&str]) {
        let template = self.pick(templates);
        self.emit(&format!("{before}{template}"));
    }
}
