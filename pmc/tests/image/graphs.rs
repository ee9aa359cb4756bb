//! Random graphs, and a comparison that does not go through an image.

use crate::{define, named};
use pmc::prelude::*;
use pmc::types::{ArrayElement, BigInt, BigNum, ByteBuffer, FixedArray, Hash, OrderedHash};
use pmc::{AttributeType, Chars, Encoding, Entry};
use proptest::prelude::*;
use std::collections::HashMap;

/// A graph is made from a stream of choices, so that any stream gives a valid one.
pub fn choices() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(any::<u64>(), 30..600)
}

/// Every native type whose instances can be frozen as data.
pub fn freezable_types(rt: &Runtime) -> Vec<Class> {
    let by_name_or_never = ["Class", "NameSpace", "Role", "NativePCCMethod", "Null"];
    let mut classes = rt.classes();
    classes.retain(|class| {
        class.native().is_some() && by_name_or_never.iter().all(|&name| class.full_name() != name)
    });
    classes
}

pub struct Maker<'a> {
    rt: &'a Runtime,
    choices: std::iter::Cycle<std::slice::Iter<'a, u64>>,
    pub classes: Vec<Class>,
    objects: Vec<Pmc>,
}

impl<'a> Maker<'a> {
    /// Defines some subclasses, of native types and of each other.
    pub fn new(rt: &'a Runtime, choices: &'a [u64]) -> Maker<'a> {
        let (choices, classes) = (choices.iter().cycle(), freezable_types(rt));
        let mut maker = Maker { rt, choices, classes, objects: Vec::new() };
        for number in 0..maker.below(12) {
            let names = &["a", "b", "c", "é"][..maker.below(5)];
            let types = ["", "Integer", "Float", "String", "Hash"];
            let attributes = Vec::from_iter(names.iter().map(|&name| (name, maker.pick(&types))));
            let class = define(rt, &format!("Class{number}"), &[], &attributes);
            for _ in 0..maker.below(3) {
                let latest = maker.classes.len() - 1;
                let at = if maker.below(2) == 0 { latest } else { maker.below(latest) };
                // Some pairs of parents have no order, and are refused.
                _ = class.add_parent(rt, maker.classes[at]);
            }
            maker.classes.push(class);
        }
        maker
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.choices.next().unwrap() % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn int(&mut self) -> i64 {
        *self.choices.next().unwrap() as i64 >> self.below(64)
    }

    fn float(&mut self) -> f64 {
        let any = f64::from_bits(self.int() as u64);
        self.pick(&[any, any, -0.0, f64::NAN, f64::INFINITY, 2.5])
    }

    fn text(&mut self) -> Str {
        use Encoding::*;
        let (encoding, limit) = self.pick(&[
            (Ascii, 0x80),
            (Ascii, 2),
            (Latin1, 0x100),
            (Binary, 0x100),
            (Utf8, 0x80),
            (Utf8, 0x11_0000),
            (Utf16, 0x3000),
            (Ucs2, 0xd000),
            (Ucs4, 0x11_0000),
        ]);
        let len = if self.below(60) == 0 { 2100 } else { self.pick(&[0, 1, 3, 40]) };
        let codes = Vec::from_iter((0..len).map(|_| self.below(limit) as u32));
        let text = self.rt.str_from_chars(Chars::Wide(&codes), encoding);
        self.pick(&[text, text, text, Str::NULL])
    }

    fn reference(&mut self) -> Pmc {
        let at = self.below(self.objects.len() + 2);
        self.objects.get(at).copied().unwrap_or_default()
    }

    fn blank(&mut self) -> Pmc {
        let (rt, core) = (self.rt, self.rt.core());
        let any = self.pick(&self.classes.clone());
        let back = self.below(4);
        let latest = self.classes[self.classes.len() - 1 - back];
        let common = [
            any,
            any,
            any,
            latest,
            latest,
            *core.integer,
            *core.string,
            *core.float,
            *core.hash,
            *core.array,
        ];
        let class = self.pick(&common);
        let object = class.allocate(rt);
        match self.below(12) {
            0 => return class.pmc(),
            1 => return class.object().namespace.get(),
            2..6 if class.has_native_base(*core.integer) => {
                let to = named(rt, self.pick(&["BigInt", "Float", "Complex"])).unwrap();
                object.change_native(rt, *core.integer, to).unwrap();
            }
            _ => {}
        }
        object
    }

    fn fill_array<E: ArrayElement>(&mut self, object: Pmc, element: fn(&mut Self) -> E) {
        let Some(array) = object.cast::<FixedArray<E>>() else { return };
        for _ in 0..self.pick(&[0, 1, 5, 19]) {
            let element = element(self);
            array.items.unshift(self.rt, element).unwrap();
        }
    }

    fn fill(&mut self, object: Pmc) {
        let rt = self.rt;
        for slot in object.class().unwrap().layout().slots.iter().filter(|slot| slot.is_frozen()) {
            let value = match slot.attribute.ty {
                AttributeType::Int => self.int().into(),
                AttributeType::Float => self.float().into(),
                AttributeType::String => self.text().into(),
                AttributeType::Pmc | AttributeType::Pointer => self.reference().into(),
            };
            object.write_slot(slot, value);
        }
        self.fill_array(object, Self::reference);
        self.fill_array(object, Self::text);
        self.fill_array(object, Self::int);
        self.fill_array(object, Self::float);
        self.fill_array(object, |maker| maker.below(2) == 0);
        for _ in 0..self.pick(&[0, 2, 12]) {
            let (key, value) = (self.text(), self.reference());
            object.cast::<Hash>().inspect(|hash| hash.insert(rt, key, value));
            if object.class() == named(rt, "OrderedHash") {
                _ = object.set_keyed(rt, key.into(), value.into());
            }
        }
        if let Some(big) = object.cast::<BigInt>() {
            big.set(rt, dashu_int::IBig::from(self.int()).pow(self.below(9)));
        }
        if let Some(big) = object.cast::<BigNum>() {
            big.set(rt, format!("{}e{}", self.int(), self.int() % 99).parse().unwrap()).unwrap();
        }
        if object.class() == named(rt, "ByteBuffer") {
            (0..self.below(9)).for_each(|_| object.push(rt, (self.int() & 255).into()).unwrap());
        }
        if self.below(8) == 0 {
            let properties = rt.new_hash();
            properties.insert(rt, rt.str("note"), self.reference());
            object.set_properties(rt, properties.pmc());
        }
        object.set_read_only(self.below(8) == 0);
    }

    /// An array of up to 40 objects that refer to each other.
    pub fn graph(&mut self) -> Pmc {
        self.objects = Vec::from_iter((0..=self.below(40)).map(|_| self.blank()));
        for object in self.objects.clone().into_iter().filter(|&object| !is_named(object)) {
            self.fill(object);
        }
        self.rt.new_array(&self.objects).unwrap().pmc()
    }
}

fn is_named(object: Pmc) -> bool {
    object.is_null() || object.as_class().is_some() || object.is::<pmc::types::NameSpace>()
}

/// A line for each object that `root` leads to, numbered as they are met. Two graphs are
/// isomorphic if their listings are equal, even in different runtimes.
pub fn listing(rt: &Runtime, root: Pmc) -> Vec<String> {
    let (mut order, mut numbers) = (vec![root], HashMap::from([(root, 0)]));
    let mut lines = Vec::new();
    while let Some(&object) = order.get(lines.len()) {
        let mut line = object.class_name();
        for value in contents(rt, object) {
            line += &match value {
                Value::Int(int) => format!(" {int}"),
                Value::Num(num) => format!(" f{:x}", num.to_bits()),
                Value::Str(text) if text.is_null() => " null".into(),
                Value::Str(text) => {
                    format!(" {:?}{:x?}", text.encoding(), Vec::from_iter(text.chars().iter()))
                }
                Value::Pmc(pmc) => {
                    let number = numbers.entry(pmc).or_insert_with(|| {
                        order.push(pmc);
                        order.len() - 1
                    });
                    format!(" #{number}")
                }
            };
        }
        lines.push(line);
    }
    lines
}

fn contents(rt: &Runtime, object: Pmc) -> Vec<Value> {
    fn elements<E: ArrayElement>(object: Pmc) -> Vec<Value> {
        let array = object.cast::<FixedArray<E>>();
        array.map(|array| array.items.iter().map(E::into).collect()).unwrap_or_default()
    }
    if is_named(object) {
        return Vec::from_iter(object.non_null().map(|it| it.get_string(rt).unwrap().into()));
    }
    let class = object.class().unwrap();
    let mut values = vec![object.is_read_only().into(), object.properties().into()];
    values.push(class.customizes(Entry::get_integer).into());
    let mut slots = Vec::from_iter(class.layout().slots.iter().filter(|slot| slot.is_frozen()));
    // A changed native base may come in another place among several.
    slots.sort_by_key(|slot| slot.attribute.owner.map(|owner| owner.full_name().to_string()));
    values.extend(slots.into_iter().map(|slot| object.read_slot(slot)));
    let arrays =
        [elements::<Pmc>, elements::<Str>, elements::<i64>, elements::<f64>, elements::<bool>];
    values.extend(arrays.iter().flat_map(|elements| elements(object)));
    let hashed = object.cast::<Hash>().map(|hash| hash.entries());
    let ordered = object.cast::<OrderedHash>().map(|hash| hash.entries());
    for (key, value) in hashed.into_iter().chain(ordered).flatten() {
        values.extend([Value::Str(key), value.into()]);
    }
    let digits = object.cast::<BigInt>().map(|big| big.get().to_string());
    let decimal = object.cast::<BigNum>().map(|big| big.get().to_string());
    values.extend(digits.into_iter().chain(decimal).map(|text| Value::Str(rt.str(&text))));
    if object.is::<ByteBuffer>() && class.native().is_some() {
        let byte = |at: i64| object.get_keyed(rt, at.into(), Kind::Int).unwrap();
        values.extend((0..object.elements(rt).unwrap()).map(byte));
    }
    values
}
