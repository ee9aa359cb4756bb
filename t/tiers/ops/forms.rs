//! Every way to write every op, taken from the op table.

use pir::Op;
use pir::ops::{Direction, FAMILIES, Type};

/// The ops that are not tried here, and why.
pub const LEFT_OUT: [(&str, &str); 7] = [
    (
        "time get_id get_addr interpinfo stringinfo sysinfo stat lstat",
        "the answer differs between runs",
    ),
    ("sleep spawnw fdopen dlfunc dlvar new_callback", "they wait, or reach outside the process"),
    ("schedule schedule_local addhandler wait receive", "a task would run in a later trial"),
    ("end terminate runinterp", "they end or restart the program"),
    ("jump local_return", "an arbitrary address makes an endless loop"),
    ("trace", "it turns the JIT off"),
    ("debug_print", "it shows dead registers, which compiled code does not keep"),
];

/// Ops that take lists have a syntax of their own. These stand for them, and `t/rooting` has more.
const CALLS: [(&str, &str); 14] = [
    ("@0 = @1()", "VP"),
    ("@0 = @1(@2)", "PPV"),
    ("@0 = @1.'pop'()", "VP"),
    ("@0 = @1.'push'(@2)", "PPV"),
    ("@0 = @1.@2()", "PPP"),
    ("@0 = @1.@2()", "PPS"),
    ("@0 = same_int(@1)", "VV"),
    ("@0 = same_num(@1)", "VV"),
    ("@0 = same_string(@1)", "VV"),
    ("@0 = same_pmc(@1)", "VV"),
    ("@0 = through_tail_call(@1)", "VV"),
    ("@0 = first_of(@1 :flat)", "VP"),
    ("@0 = named_a(@1 :flat :named)", "VP"),
    ("@0 = by_type(@1, @2)", "SPV"),
];

#[derive(Clone)]
pub struct Form {
    /// The op's name, or none for one of the calls.
    pub name: &'static str,
    pub family: &'static str,
    /// With `@N` for operand `N`, and the label `taken`.
    pub statement: String,
    /// Each operand but a label, with the letter of its register.
    pub operands: Vec<(Direction, char)>,
    /// Whether all it does is to call one vtable entry of its first PMC input.
    pub is_one_entry: bool,
}

impl Form {
    /// The positions of the operands that it reads.
    pub fn inputs(&self) -> Vec<usize> {
        Vec::from_iter((0..self.operands.len()).filter(|&at| self.operands[at].0 != Direction::Out))
    }

    pub fn inputs_of(&self, letter: char) -> Vec<usize> {
        self.inputs().into_iter().filter(|&at| self.operands[at].1 == letter).collect()
    }

    pub fn has_result(&self) -> bool {
        self.operands.first().is_some_and(|first| first.0 != Direction::In)
    }
}

/// A `V` or a `K` can be a register of any kind.
fn with_each_kind(operands: &[(Direction, char)]) -> Vec<Vec<(Direction, char)>> {
    let mut lists = vec![Vec::new()];
    for &(direction, letter) in operands {
        let letters = if "VK".contains(letter) { "INSP".to_owned() } else { letter.into() };
        let extend = |list: &Vec<_>| {
            Vec::from_iter(letters.chars().map(|it| [&list[..], &[(direction, it)]].concat()))
        };
        lists = lists.iter().flat_map(extend).collect();
    }
    lists
}

fn of_op(op: Op) -> Vec<Form> {
    let info = op.info();
    let (mut statement, mut operands) = (info.name.to_owned(), Vec::new());
    for (at, &(direction, ty)) in info.operands.iter().enumerate() {
        let separator = if at == 0 { " " } else { ", " };
        statement += &match ty {
            Type::Args | Type::Params => return Vec::new(),
            Type::L | Type::A => format!("{separator}taken"),
            Type::K => format!("[@{}]", operands.len()),
            _ => format!("{separator}@{}", operands.len()),
        };
        if !matches!(ty, Type::L | Type::A) {
            operands.extend(ty.keyword().chars().map(|letter| (direction, letter)));
        }
    }
    let (name, family, is_one_entry) = (info.name, FAMILIES[op.position().0].0, info.via.is_some());
    let form =
        |operands| Form { name, family, statement: statement.clone(), operands, is_one_entry };
    with_each_kind(&operands).into_iter().map(form).collect()
}

pub fn all() -> Vec<Form> {
    let left_out = Vec::from_iter(LEFT_OUT.iter().flat_map(|(names, _)| names.split(' ')));
    for name in &left_out {
        assert!(!Op::named(name).is_empty(), "'{name}' is left out, but is no op");
    }
    let ops = Op::all().filter(|op| !left_out.contains(&op.info().name));
    let mut forms = Vec::from_iter(ops.flat_map(of_op));
    for (statement, letters) in CALLS {
        let directions = [Direction::Out].into_iter().chain(std::iter::repeat(Direction::In));
        for operands in with_each_kind(&Vec::from_iter(directions.zip(letters.chars()))) {
            forms.push(Form {
                name: "",
                family: "",
                statement: statement.into(),
                operands,
                is_one_entry: false,
            });
        }
    }
    forms
}
