//! The code that makes a list of values, and the code that receives it.
//!
//! Whatever its kind, the value at position `i` reads as the int `base + i`.

use fastrand::Rng;
use std::fmt::Write;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Plain,
    Optional,
    Slurpy,
    Flat,
    FlatToSlurpy,
    Named,
    FlatNamed,
    SlurpyNamed,
    Signature,
}

impl Style {
    pub const UNNAMED: [Style; 5] =
        [Style::Plain, Style::Optional, Style::Slurpy, Style::Flat, Style::FlatToSlurpy];
    pub const ALL: [Style; 9] = [
        Style::Plain,
        Style::Optional,
        Style::Slurpy,
        Style::Flat,
        Style::FlatToSlurpy,
        Style::Named,
        Style::FlatNamed,
        Style::SlurpyNamed,
        Style::Signature,
    ];
}

/// A register's letter, and the code that gives register `@` the value `$I100` at position `#`.
const MAKERS: [(char, &str); 7] = [
    ('I', "@ = $I100"),
    ('N', "@ = $I100"),
    ('S', "@ = $I100"),
    ('P', "@ = box $I100"),
    ('P', "$S100 = $I100; @ = box $S100; null $S100"),
    ('P', "@ = stock[#]"),
    ('P', "@ = stock[#]"),
];

/// What is special about a style applies to the values from `split` on.
pub struct Values {
    style: Style,
    split: usize,
    makers: Vec<(char, &'static str)>,
    receivers: Vec<char>,
}

/// A register, and its flags.
type Item = (String, String);

impl Values {
    pub fn new(rng: &mut Rng, style: Style, count: usize) -> Values {
        let mut makers = Vec::from_iter((0..count).map(|_| MAKERS[rng.usize(..MAKERS.len())]));
        let mut receivers =
            Vec::from_iter((0..count).map(|_| ['I', 'N', 'S', 'P', 'P'][rng.usize(..5)]));
        // A call with no other conversion is the kind that compiled code makes with no frame.
        let is_matched = rng.bool();
        if is_matched {
            receivers = makers.iter().map(|maker| maker.0).collect();
        }
        // Most is in flight when the very first conversion runs an override.
        if count > 0 && (is_matched || rng.bool()) {
            (makers[0], receivers[0]) = (MAKERS[5], if is_matched { 'I' } else { 'S' });
        }
        Values { style, split: rng.usize(..=count / 2), makers, receivers }
    }

    fn sent(&self, at: usize) -> String {
        format!("${}{}", self.makers[at].0, 200 + at)
    }

    fn rest(&self) -> Range<usize> {
        self.split..self.makers.len()
    }

    pub fn make(&self) -> String {
        let mut code = String::new();
        for (at, (_, maker)) in self.makers.iter().enumerate() {
            let maker = maker.replace('@', &self.sent(at)).replace('#', &at.to_string());
            write!(code, "$I100 = base + {at}; {maker}; ").unwrap();
        }
        code += "stock = 0; ";
        let (class, store) = match self.style {
            Style::Flat | Style::FlatToSlurpy => ("ResizablePMCArray", "push $P101, "),
            Style::FlatNamed => ("Hash", "$P101['n#'] = "),
            _ => return code,
        };
        write!(code, "$P101 = new '{class}'; ").unwrap();
        for at in self.rest() {
            let (store, value) = (store.replace('#', &at.to_string()), self.sent(at));
            write!(code, "{store}{value}; null {value}; ").unwrap();
        }
        code
    }

    /// Lets the next collecting override empty the aggregate that is about to be flattened.
    pub fn expose(&self) -> &'static str {
        match self.style {
            Style::Flat | Style::FlatToSlurpy | Style::FlatNamed => {
                "$P102 = get_root_global ['parrot'], 'fragile'; push $P102, $P101"
            }
            _ => "",
        }
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut list = Vec::from_iter((0..self.split).map(|at| self.sent(at)));
        match self.style {
            Style::Flat | Style::FlatToSlurpy => list.push("$P101 :flat".into()),
            Style::FlatNamed => list.push("$P101 :flat :named".into()),
            Style::Named | Style::SlurpyNamed => {
                list.extend(self.rest().rev().map(|at| format!("'n{at}' => {}", self.sent(at))))
            }
            _ => list.extend(self.rest().map(|at| self.sent(at))),
        }
        list
    }

    fn received(&self, at: usize) -> String {
        format!("{}{at}", self.receivers[at].to_ascii_lowercase())
    }

    /// The first letter of each name is its kind.
    pub fn parameters(&self) -> Vec<Item> {
        let item = |name: &str, flags: &str| (name.to_owned(), flags.to_owned());
        let mut list = Vec::from_iter((0..self.split).map(|at| item(&self.received(at), "")));
        match self.style {
            Style::Signature => return vec![item("p_rest", ":call_sig")],
            Style::Slurpy | Style::FlatToSlurpy => list.push(item("p_rest", ":slurpy")),
            Style::SlurpyNamed => list.push(item("p_rest", ":slurpy :named")),
            Style::Named | Style::FlatNamed => list.extend(
                self.rest().map(|at| item(&self.received(at), &format!(":named('n{at}')"))),
            ),
            Style::Optional => {
                for at in self.rest() {
                    list.push(item(&self.received(at), ":optional"));
                    list.push(item(&format!("i_has{at}"), ":opt_flag"));
                }
                list.push(item("p_missing", ":optional"));
            }
            Style::Plain | Style::Flat => {
                list.extend(self.rest().map(|at| item(&self.received(at), "")))
            }
        }
        list
    }

    pub fn record(&self) -> String {
        let mut code = "$P103 = get_root_global ['parrot'], 'seen'; ".to_owned();
        for at in 0..self.makers.len() {
            let value = match self.style {
                // A signature also holds what the route passes before the values.
                Style::Signature => {
                    let from_end = self.makers.len() - at;
                    write!(code, "$I103 = elements p_rest; $I103 -= {from_end}; ").unwrap();
                    "p_rest[$I103]".to_owned()
                }
                _ if at < self.split => self.received(at),
                Style::Slurpy | Style::FlatToSlurpy => format!("p_rest[{}]", at - self.split),
                Style::SlurpyNamed => format!("p_rest['n{at}']"),
                _ => self.received(at),
            };
            write!(code, "$I103 = {value}; push $P103, $I103; ").unwrap();
        }
        code
    }
}

pub fn declare(directive: &str, (name, flags): &Item) -> String {
    let kind = match &name[..1] {
        "i" => "int",
        "n" => "num",
        "s" => "string",
        _ => "pmc",
    };
    format!("{directive} {kind} {name} {}; ", if directive == ".param" { flags } else { "" })
}
