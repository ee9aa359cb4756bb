//! One op at one place in a program, and the operands that it meets there in turn.

use super::forms::Form;
use fastrand::Rng;
use std::fmt::Write;

/// What surrounds the op.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Nothing. The driver's handler resumes it, and then its result register is read.
    Resumed,
    /// Nothing. The driver's handler abandons it.
    Abandoned,
    /// A loop that runs it three times. The driver's handler resumes it.
    Looping,
    /// A handler of the same sub, which reads the result register.
    Caught,
    /// A handler of the same sub, which resumes it.
    CaughtAndResumed,
}

impl Shape {
    pub fn any(rng: &mut Rng) -> Shape {
        use Shape::*;
        [Resumed, Resumed, Resumed, Abandoned, Looping, Caught, CaughtAndResumed][rng.usize(..7)]
    }
}

/// Where an input comes from.
#[derive(Clone)]
pub enum Source {
    Parameter,
    Constant(String),
    /// A box that the sub makes of a parameter of this kind, and that compiled code may do without.
    Boxed(char),
}

#[derive(Clone)]
pub struct Site {
    pub form: Form,
    pub shape: Shape,
    /// By operand.
    pub sources: Vec<Source>,
    /// Each has a value for each parameter.
    pub trials: Vec<Vec<&'static str>>,
}

fn keyword(letter: char) -> &'static str {
    match letter {
        'I' => "int",
        'N' => "num",
        'S' => "string",
        _ => "pmc",
    }
}

impl Site {
    pub fn new(form: &Form, shape: Shape) -> Site {
        let sources = vec![Source::Parameter; form.operands.len()];
        Site { form: form.clone(), shape, sources, trials: Vec::new() }
    }

    /// The operand that each parameter stands for, and its kind.
    pub fn parameters(&self) -> Vec<(usize, char)> {
        let parameter = |at: usize| match self.sources[at] {
            Source::Parameter => Some((at, self.form.operands[at].1)),
            Source::Boxed(letter) => Some((at, letter)),
            Source::Constant(_) => None,
        };
        self.form.inputs().into_iter().filter_map(parameter).collect()
    }

    pub fn statement(&self) -> String {
        let mut statement = self.form.statement.clone();
        for (at, source) in self.sources.iter().enumerate() {
            let operand = match source {
                Source::Constant(literal) => literal.clone(),
                _ => format!("${}{at}", self.form.operands[at].1),
            };
            statement = statement.replace(&format!("@{at}"), &operand);
        }
        statement
    }

    /// The sub that holds the op. It returns the result register, and a float that tells whether
    /// it branched and what its boxes now hold.
    fn probe(&self, number: usize) -> String {
        let (mut code, mut setup, mut boxes) = (String::new(), String::new(), String::new());
        writeln!(code, ".sub probe{number}\n.param int serial").unwrap();
        let mut result = "0".to_owned();
        if self.form.has_result() {
            let letter = self.form.operands[0].1;
            result = format!("${letter}0");
            // An old value that is dead, unless the op throws.
            let verb = if letter == 'P' { "box" } else { "set" };
            writeln!(setup, "$I9 = serial + 5000\n{verb} {result}, $I9").unwrap();
        }
        for (at, letter) in self.parameters() {
            writeln!(code, ".param {} given{at}", keyword(letter)).unwrap();
            if let Source::Boxed(_) = self.sources[at] {
                writeln!(setup, "$P{at} = box given{at}").unwrap();
                writeln!(boxes, "$N8 = $P{at}\n$N9 += $N8").unwrap();
            } else {
                writeln!(setup, "${letter}{at} = given{at}").unwrap();
            }
        }
        let (statement, leave) = (self.statement(), format!("{boxes}.return ({result}, $N9)"));
        let body = format!("{statement}\ngoto next\ntaken: $N9 += 0.5\nnext:");
        let caught = format!("push_eh caught\n{body}\npop_eh\n{leave}\ncaught: .get_results ($P9)");
        let body = match self.shape {
            Shape::Resumed | Shape::Abandoned => format!("{body}\n{leave}"),
            Shape::Looping => format!("again:\n{body}\ninc $I8\nif $I8 < 3 goto again\n{leave}"),
            Shape::Caught => format!("{caught}\nfinalize $P9\npop_eh\nnote_error($P9)\n{leave}"),
            Shape::CaughtAndResumed => format!("{caught}\n$P9 = resumption($P9)\n$P9()"),
        };
        format!("{code}{setup}{body}\n.end\n")
    }

    /// The sub that calls the probe for each trial that is left.
    fn runner(&self, number: usize) -> String {
        let (mut loads, mut arguments) = (String::new(), "serial".to_owned());
        for (at, letter) in self.parameters() {
            writeln!(loads, "${letter}{} = inputs[at]\ninc at", at + 1).unwrap();
            write!(arguments, ", ${letter}{}", at + 1).unwrap();
        }
        let result = if self.form.has_result() { self.form.operands[0].1 } else { 'I' };
        format!(
            ".sub runner{number}\n.start_trial()\n{loads}\
             (${result}0, $N9) = probe{number}({arguments})\n.end_trial(${result}0, $N9)\n.end\n"
        )
    }

    /// Its subs, and the statement that runs its trials.
    pub fn code(&self, number: usize) -> (String, String) {
        let kinds = String::from_iter(self.parameters().into_iter().map(|(_, letter)| letter));
        let (values, count) = (self.trials.concat().join("|"), self.trials.len());
        let resumes = u8::from(self.shape != Shape::Abandoned);
        (
            self.probe(number) + &self.runner(number),
            format!("try('runner{number}', {resumes}, {count}, '{kinds}', '{values}|')\n"),
        )
    }
}
