//! Writes freeze images and bytecode files as Parrot 8.2 lays them out.

use std::collections::HashMap;

const OPS: &str = include_str!("../../pir/src/bytecode/parrot/ops.txt");

/// The machine that a file comes from.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub word_size: usize,
    pub big_endian: bool,
    /// 0 for doubles, and 1 or 2 for long doubles of 12 or 16 bytes.
    pub floats: u8,
}

pub const MACHINES: [Machine; 7] = [
    Machine { word_size: 8, big_endian: false, floats: 0 },
    Machine { word_size: 8, big_endian: true, floats: 0 },
    Machine { word_size: 4, big_endian: false, floats: 0 },
    Machine { word_size: 4, big_endian: true, floats: 0 },
    Machine { word_size: 4, big_endian: false, floats: 1 },
    Machine { word_size: 8, big_endian: false, floats: 2 },
    Machine { word_size: 4, big_endian: true, floats: 2 },
];

struct Words(Machine, Vec<u8>);

impl Words {
    fn header(machine: Machine) -> Words {
        let facts = [machine.word_size as u8, machine.big_endian.into(), machine.floats];
        Words(machine, [&b"\xFEPBC\r\n\x1A\n"[..], &facts, &[8, 2, 0, 13, 1], &[0; 16]].concat())
    }

    fn unit(&self, value: i64, size: usize) -> Vec<u8> {
        let mut bytes = value.to_le_bytes()[..size].to_vec();
        if self.0.big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn words(&mut self, values: &[i64]) {
        for &value in values {
            self.1.extend(self.unit(value, self.0.word_size));
        }
    }

    fn padded(&mut self, bytes: &[u8]) {
        self.1.extend(bytes);
        self.1.resize(self.1.len().next_multiple_of(self.0.word_size), 0);
    }

    fn count(&self) -> i64 {
        (self.1.len() / self.0.word_size) as i64
    }

    /// For a long double it must be a normal number.
    fn float(&mut self, value: f64) {
        let bits = value.to_bits();
        let mut bytes = self.unit(bits as i64, 8);
        if self.0.floats > 0 && !self.0.big_endian {
            let exponent = (bits >> 63 << 15) + (bits >> 52 & 0x7FF) + 16383 - 1023;
            bytes = [(1 << 63 | bits << 11).to_le_bytes(), exponent.to_le_bytes()].concat();
        }
        bytes.resize(8 + 4 * usize::from(self.0.floats), 0);
        self.padded(&bytes);
    }

    fn string(&mut self, encoding: i64, bytes: &[u8]) {
        self.words(&[encoding << 8, bytes.len() as i64]);
        self.padded(bytes);
    }

    fn text(&mut self, text: &str) {
        self.string(if text.is_ascii() { 0 } else { 3 }, text.as_bytes());
    }
}

/// One part of an object's body.
#[derive(Clone)]
pub enum Item {
    Word(i64),
    Float(f64),
    Text(String),
    NullText,
    /// An encoding's number, the bytes in a unit, and the units.
    Units(i64, usize, Vec<i64>),
    Object(usize),
    Null,
}
use Item::{Null, NullText, Object, Word};

pub fn text(text: &str) -> Item {
    Item::Text(text.into())
}

/// Each object's type and body, whose last item is its properties.
#[derive(Default)]
pub struct Graph(Vec<(i64, Vec<Item>)>);

impl Graph {
    pub fn add(&mut self, ty: i64, body: impl IntoIterator<Item = Item>) -> Item {
        self.0.push((ty, body.into_iter().chain([Null]).collect()));
        Object(self.0.len() - 1)
    }

    /// Replaces one item of an object's body.
    pub fn set(&mut self, object: &Item, position: usize, value: Item) {
        let &Object(object) = object else { panic!("only an object has a body") };
        self.0[object].1[position] = value;
    }

    pub fn integer(&mut self, value: i64) -> Item {
        self.add(84, [Word(value)])
    }

    pub fn string(&mut self, value: &str) -> Item {
        self.add(85, [text(value)])
    }

    pub fn integers(&mut self, values: &[i64]) -> Item {
        self.add(21, [values.len() as i64].iter().chain(values).copied().map(Word))
    }

    pub fn fixed_array(&mut self, items: &[Item]) -> Item {
        self.add(48, [&[Word(items.len() as i64)], items].concat())
    }

    pub fn array(&mut self, items: &[Item]) -> Item {
        self.add(49, [&[Word(items.len() as i64)], items, items].concat())
    }

    /// A Hash or one of its kin, with the numbers of its key type and its value type.
    pub fn table(&mut self, ty: i64, types: [i64; 2], entries: &[(Item, Item)]) -> Item {
        let head = [entries.len() as i64, types[0], types[1]].map(Word);
        self.add(ty, head.into_iter().chain(entries.iter().cloned().flat_map(<[Item; 2]>::from)))
    }

    pub fn hash(&mut self, entries: &[(&str, Item)]) -> Item {
        let entries = Vec::from_iter(entries.iter().map(|(key, value)| (text(key), value.clone())));
        self.table(30, [2, 4], &entries)
    }

    /// Each part is the number of its kind, and its value.
    pub fn key(&mut self, parts: &[(i64, Item)]) -> Item {
        let items = parts.iter().flat_map(|(kind, value)| [Word(*kind), value.clone()]);
        self.add(3, [Word(parts.len() as i64)].into_iter().chain(items))
    }

    /// A PMCProxy if its first attribute is `proxy`.
    pub fn class(&mut self, path: &str, attributes: &[&str], parents: &[Item]) -> Item {
        let ty = if attributes.first() == Some(&"proxy") { 42 } else { 41 };
        let attributes = Vec::from_iter(attributes.iter().map(|&name| (name, self.hash(&[]))));
        let name = text(path.rsplit(';').next().unwrap());
        let head = [Word(95), name, text(path), self.hash(&attributes), self.array(parents)];
        let unused = [self.array(&[]), self.hash(&[]), self.hash(&[]), self.array(&[])];
        self.add(ty, head.into_iter().chain(unused))
    }

    pub fn instance(&mut self, class: &Item, attributes: &[Item]) -> Item {
        let attributes = self.array(attributes);
        self.add(63, [class.clone(), attributes])
    }

    pub fn sub(&mut self, sub: &Sub, code: [i64; 2]) -> Item {
        let lexicals = sub.lexicals.iter().map(|&(name, place)| (text(name), Word(place)));
        let lexicals = match Vec::from_iter(lexicals) {
            none if none.is_empty() => Null,
            entries => self.table(31, [2, 1], &entries),
        };
        let namespace = match sub.namespace {
            [] => Null,
            [name] => self.string(name),
            path => self.key(&Vec::from_iter(path.iter().map(|name| (4, text(name))))),
        };
        let name = text(sub.name);
        let method = if sub.compiler_flags & 4 == 0 { NullText } else { name.clone() };
        let body = [
            &[code[0], code[1], sub.flags].map(Word)[..],
            &[name.clone(), method, name.clone(), text(sub.hll)],
            &[sub.compiler_flags, sub.vtable, 8, 8, 8, 8].map(Word),
            &[name, namespace, sub.multi.clone(), sub.outer.clone(), lexicals],
        ];
        self.add(if sub.is_coroutine { 13 } else { 12 }, body.concat())
    }

    pub fn image(&self, machine: Machine, root: &Item) -> Vec<u8> {
        let mut out = Words::header(machine);
        self.write(&mut out, root, None, &mut HashMap::new(), 0);
        out.1
    }

    /// `earlier` has each object of the constants so far, with its constant and its place there.
    fn write(
        &self,
        out: &mut Words,
        root: &Item,
        strings: Option<&[String]>,
        earlier: &mut HashMap<usize, [i64; 2]>,
        constant: i64,
    ) {
        let (mut numbers, mut queue) = (HashMap::new(), std::collections::VecDeque::from([root]));
        while let Some(item) = queue.pop_front() {
            if let (Some(strings), Item::Text(_) | NullText | Item::Units(..)) = (strings, item) {
                let is_it = |known: &String| matches!(item, Item::Text(text) if text == known);
                let number = strings.iter().position(is_it);
                out.words(&[number.map_or(-1, |number| number as i64)]);
                if number.is_some() {
                    continue;
                }
            }
            match item {
                &Word(word) => out.words(&[word]),
                &Item::Float(float) => out.float(float),
                Item::Text(text) => out.text(text),
                NullText => out.words(&[-1]),
                Item::Units(encoding, size, units) => {
                    let bytes = Vec::from_iter(units.iter().flat_map(|&it| out.unit(it, *size)));
                    out.string(*encoding, &bytes);
                }
                Null => out.words(&[1]),
                Object(object) if numbers.contains_key(object) => out.words(&[numbers[object] + 1]),
                &Object(object) => {
                    let place = numbers.len() as i64;
                    let number = *numbers.entry(object).or_insert((place + 1) << 2);
                    if let Some(&[constant, place]) = earlier.get(&object) {
                        out.words(&[number + 2, constant, place]);
                    } else {
                        earlier.insert(object, [constant, place]);
                        out.words(&[number, self.0[object].0]);
                        queue.extend(&self.0[object].1);
                    }
                }
            }
        }
    }
}

/// A sub's header. It has eight registers of each kind.
pub struct Sub<'a> {
    pub name: &'a str,
    pub hll: &'a str,
    pub namespace: &'a [&'a str],
    pub flags: i64,
    pub compiler_flags: i64,
    pub vtable: i64,
    pub multi: Item,
    pub outer: Item,
    pub lexicals: &'a [(&'a str, i64)],
    pub is_coroutine: bool,
}

pub fn sub(name: &str) -> Sub<'_> {
    Sub {
        name,
        hll: "parrot",
        namespace: &[],
        flags: 0,
        compiler_flags: 0,
        vtable: -1,
        multi: Null,
        outer: Null,
        lexicals: &[],
        is_coroutine: false,
    }
}

/// The library and the number of the op with this full name.
pub fn op_number(full_name: &str) -> (&'static str, i64) {
    let found = OPS.split('[').filter_map(|it| it.split_once("]\n")).find_map(|(library, ops)| {
        let mut names =
            ops.lines().filter_map(|line| line.split_once(' ')).flat_map(|(op, all)| {
                all.split(' ').map(move |variant| format!("{op}_{variant}").replace("_-", ""))
            });
        Some((library, names.position(|name| name == full_name)? as i64))
    });
    found.unwrap_or_else(|| panic!("there is no op {full_name}"))
}

fn position_in<T: PartialEq>(all: &mut Vec<T>, item: T) -> i64 {
    let position = all.iter().position(|known| *known == item).unwrap_or(all.len());
    all.extend((position == all.len()).then_some(item));
    position as i64
}

/// A bytecode file in the making.
#[derive(Default)]
pub struct Packfile {
    pub graph: Graph,
    /// A library to claim for every op, in place of its own.
    pub op_library: Option<&'static str>,
    floats: Vec<f64>,
    strings: Vec<String>,
    constants: Vec<(String, Item)>,
    tags: Vec<i64>,
    ops: Vec<(&'static str, i64)>,
    code: Vec<i64>,
    lines: Vec<i64>,
    /// Positions in the code, each with the value of `line`.
    annotations: Vec<i64>,
}

impl Packfile {
    pub fn constant(&mut self, name: &str, value: Item) -> i64 {
        self.constants.push((name.into(), value));
        self.constants.len() as i64 - 1
    }

    fn string(&mut self, text: &str) -> i64 {
        position_in(&mut self.strings, text.into())
    }

    fn constant_named(&self, name: &str) -> i64 {
        self.constants.iter().position(|(known, _)| known == name).expect(name) as i64
    }

    pub fn tag(&mut self, sub: &str, tag: &str) {
        let entry = [self.string(tag), self.constant_named(sub)];
        self.tags.extend(entry);
    }

    /// Adds a sub as a constant of its name. The one named `main` is the main sub.
    pub fn sub(&mut self, sub: Sub, code: &str) -> Item {
        let span = self.code(code);
        let object = self.graph.sub(&sub, span);
        self.constant(sub.name, object.clone());
        object
    }

    /// Assembles ops by their full names, each ended by `;` and on a line of its own in the file.
    ///
    /// An operand is a number, a `'string`, a `@constant` or a `:label`. In a list it is
    /// `flags=operand`. `label:` sets a label, and `#7` annotates what follows with the line 7.
    pub fn code(&mut self, text: &str) -> [i64; 2] {
        let (start, mut labels, mut jumps) = (self.code.len(), HashMap::new(), Vec::new());
        for statement in text.split(';').filter(|it| !it.trim().is_empty()) {
            let (mut words, at) = (statement.split_whitespace().peekable(), self.code.len() as i64);
            while let Some(mark) = words.next_if(|it| it.ends_with(':') || it.starts_with('#')) {
                match mark.strip_prefix('#') {
                    Some(line) => self.annotations.extend([at, line.parse().unwrap()]),
                    None => _ = labels.insert(mark.trim_end_matches(':'), at),
                }
            }
            let (name, operands) = (words.next().unwrap(), Vec::from_iter(words));
            self.code.push(position_in(&mut self.ops, op_number(name)));
            self.lines.push(self.lines.len() as i64 + 1);
            if ["set_args_pc", "set_returns_pc", "get_params_pc", "get_results_pc"].contains(&name)
            {
                let flags = operands.iter().map(|it| it.split_once('=').unwrap().0);
                let flags = Vec::from_iter(flags.map(|it| i64::from_str_radix(it, 16).unwrap()));
                let flags = self.graph.integers(&flags);
                let constant = self.constant("", flags);
                self.code.push(constant);
            }
            for operand in operands {
                let operand = operand.split_once('=').map_or(operand, |(_, value)| value);
                let word = match operand.split_at(1) {
                    ("'", text) => self.string(text),
                    ("@", name) => self.constant_named(name),
                    (":", label) => {
                        jumps.push((self.code.len(), label));
                        -at
                    }
                    _ => operand.parse().unwrap_or_else(|_| {
                        position_in(&mut self.floats, operand.parse().unwrap())
                    }),
                };
                self.code.push(word);
            }
        }
        jumps.iter().for_each(|(word, label)| self.code[*word] += labels[label]);
        [start as i64, self.code.len() as i64]
    }

    #[allow(clippy::wrong_self_convention, reason = "it adds two strings to the table")]
    pub fn to_bytes(&mut self, machine: Machine) -> Vec<u8> {
        let [file, line] = ["made.pir", "line"].map(|text| self.string(text));
        let segment = |array: &[i64], rest: &dyn Fn(&mut Words)| {
            let mut body = Words(machine, Vec::new());
            body.words(&[0, 0, array.len() as i64]);
            body.words(array);
            rest(&mut body);
            let mut whole = Words(machine, Vec::new());
            whole.words(&[body.count() + 1]);
            whole.padded(&body.1);
            whole
        };
        let annotated = self.annotations.len() as i64 / 2;
        let segments = [
            (3, segment(&self.code, &|out| self.write_op_table(out))),
            (2, segment(&[], &|out| self.write_constants(out))),
            (4, segment(&self.lines, &|out| out.words(&[1, 0, file]))),
            (5, segment(&self.annotations, &|out| out.words(&[1, line, 1, 0, annotated]))),
        ];
        let directory = |mut offset: i64| {
            let mut entries = Words(machine, Vec::new());
            entries.words(&[segments.len() as i64]);
            for (ty, segment) in &segments {
                entries.words(&[*ty]);
                entries.text("a segment");
                entries.words(&[offset, segment.count()]);
                offset += segment.count();
            }
            segment(&[], &|out| out.padded(&entries.1))
        };
        let mut out = Words::header(machine);
        out.words(&[1, 0, 0, 0]);
        out.padded(&directory(out.count() + directory(0).count()).1);
        segments.iter().for_each(|(_, segment)| out.padded(&segment.1));
        out.1
    }

    fn write_op_table(&self, out: &mut Words) {
        let main = self.constants.iter().position(|(name, _)| name == "main");
        let libraries = std::collections::BTreeSet::from_iter(self.ops.iter().map(|op| op.0));
        out.words(&[main.map_or(-1, |at| at as i64), 0]);
        out.words(&[self.ops.len() as i64, libraries.len() as i64]);
        for library in libraries {
            let ops = self.ops.iter().zip(0..).filter(|(op, _)| op.0 == library);
            out.padded(format!("{}\0", self.op_library.unwrap_or(library)).as_bytes());
            out.words(&[13, 1, ops.clone().count() as i64]);
            ops.for_each(|(op, place)| out.words(&[place, op.1]));
        }
    }

    fn write_constants(&self, out: &mut Words) {
        out.words(&[self.floats.len(), self.strings.len(), self.constants.len()].map(|n| n as i64));
        self.floats.iter().for_each(|&float| out.float(float));
        self.strings.iter().for_each(|text| out.text(text));
        let mut earlier = HashMap::new();
        for ((_, root), number) in self.constants.iter().zip(0..) {
            let mut image = Words(out.0, Vec::new());
            self.graph.write(&mut image, root, Some(&self.strings), &mut earlier, number);
            out.words(&[image.1.len() as i64]);
            out.padded(&image.1);
        }
        out.words(&[self.tags.len() as i64 / 2]);
        out.words(&self.tags);
    }
}
