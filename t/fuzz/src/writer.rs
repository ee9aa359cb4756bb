//! Writes random statements that compile, which changing bytes at random seldom does.

use corella::pir::ops::{Direction, Type};
use corella::pir::{Kind, Op};
use fastrand::Rng;
use std::sync::LazyLock;

const REFERENCE: &str = include_str!("../../../docs/types.md");
const INTS: [i64; 12] = [0, 1, 2, 3, -1, -2, 7, 64, 256, 1 << 32, i64::MAX, i64::MIN];
const NUMS: [&str; 5] = ["0.0", "-0.5", "2.5", "1e19", "1e308"];
const TEXTS: [&str; 8] = ["", "a", "Own", "main", "0", "-7", "%s%d", r"\x{1f600}z"];

/// The names in the reference to the types.
struct Words {
    classes: Vec<&'static str>,
    methods: Vec<&'static str>,
    attributes: Vec<&'static str>,
    vtable_entries: Vec<&'static str>,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let after = |start| REFERENCE.lines().filter_map(move |line| line.strip_prefix(start));
    let quoted = |start| after(start).flat_map(|line| line.split('`').skip(1).step_by(2)).collect();
    Words {
        classes: after("## ").collect(),
        methods: after("- `").filter_map(|line| line.split('(').next()).collect(),
        attributes: quoted("- Attributes: "),
        vtable_entries: quoted("- Vtable: "),
    }
});

pub struct Writer(pub Rng);

impl Writer {
    /// Adds statements to one of the subs in `source`, or a vtable override at its end.
    pub fn extend(&mut self, source: &[u8]) -> Vec<u8> {
        let mut lines: Vec<&[u8]> = source.split_inclusive(|&byte| byte == b'\n').collect();
        let (at, text) = if self.0.u8(..8) == 0 {
            (lines.len(), self.vtable_override())
        } else {
            let count = self.0.usize(1..4);
            let at = self.0.usize(1..lines.len().max(2)).min(lines.len());
            let statements: String = (0..count).map(|_| self.attempt()).collect();
            (at, if self.0.u8(..4) == 0 { self.looping(&statements) } else { statements })
        };
        lines.insert(at, text.as_bytes());
        lines.concat()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn vtable_override(&mut self) -> String {
        let (name, body) = (self.pick(&WORDS.vtable_entries), self.attempt());
        format!(
            ".namespace ['Own']\n.sub '{name}' :vtable\n.param pmc rest :slurpy\n\
             $P0 = self\n$P1 = rest[0]\n{body}.return ($P1)\n.end\n"
        )
    }

    /// Enough trips for the loop to be compiled at a small threshold, and entered while it runs.
    fn looping(&mut self, body: &str) -> String {
        let id = self.0.u16(100..);
        format!("$I{id} = 40\nt{id}:\n{body}dec $I{id}\nif $I{id} > 0 goto t{id}\n")
    }

    /// A statement, mostly with a handler that lets the program go on whatever it throws. A sub
    /// with no handler can be compiled to run with no frame.
    fn attempt(&mut self) -> String {
        let label = format!("l{:x}", self.0.u16(..));
        let statement = self.statement(&label);
        // The tiers are compared by what they print.
        let kind = self.pick(&Kind::ALL);
        let mut registers = statement.split([' ', ',', '[']).filter(|word| word.starts_with('$'));
        let shown = registers.next().map_or_else(|| self.register(kind), str::to_owned);
        match self.0.u8(..4) {
            0 => format!("{statement}\n{label}:\n"),
            _ => format!("push_eh {label}\n{statement}\nsay {shown}\n{label}: pop_eh\n"),
        }
    }

    fn statement(&mut self, label: &str) -> String {
        let [target, object] = [(); 2].map(|()| self.register(Kind::Pmc));
        let class = self.pick(&WORDS.classes);
        match self.0.u8(..12) {
            0 | 1 => format!("{target} = new '{class}'"),
            2 => format!("$P9 = subclass '{class}', 'Own'\n{target} = new $P9"),
            3 => format!("{target} = {object}({})", self.values(0..3, ", ")),
            4..=6 => {
                let method = self.pick(&WORDS.methods);
                format!("{target} = {object}.'{method}'({})", self.values(0..4, ", "))
            }
            _ => self.op(label),
        }
    }

    fn op(&mut self, label: &str) -> String {
        let op = self.0.choice(Op::all().collect::<Vec<_>>()).expect("there are ops");
        let mut text = op.info().name.to_owned();
        for (position, &(direction, ty)) in op.info().operands.iter().enumerate() {
            let kind = ty.kind().unwrap_or_else(|| self.pick(&Kind::ALL));
            text += [" ", ", "][usize::from(position > 0 && ty != Type::K)];
            text += &match ty {
                Type::K => format!("[{}]", self.values(1..3, "; ")),
                Type::L | Type::A => label.to_owned(),
                _ if direction == Direction::In => self.value(kind),
                _ => self.register(kind),
            };
        }
        text
    }

    fn values(&mut self, count: std::ops::Range<usize>, separator: &str) -> String {
        let kinds: Vec<Kind> = (0..self.0.usize(count)).map(|_| self.pick(&Kind::ALL)).collect();
        kinds.into_iter().map(|kind| self.value(kind)).collect::<Vec<_>>().join(separator)
    }

    fn value(&mut self, kind: Kind) -> String {
        match (kind, self.0.u8(..4)) {
            (Kind::Pmc, _) | (_, 0) => self.register(kind),
            (Kind::Int, _) => self.pick(&INTS).to_string(),
            (Kind::Num, _) => self.pick(&NUMS).to_owned(),
            (Kind::Str, 1) => format!("\"{}\"", self.pick(&TEXTS)),
            (Kind::Str, _) => {
                let list = self.pick(&[&WORDS.classes, &WORDS.attributes, &WORDS.vtable_entries]);
                format!("'{}'", self.pick(list))
            }
        }
    }

    fn register(&mut self, kind: Kind) -> String {
        format!("${}{}", kind.letter(), self.0.u8(..3))
    }
}
