//! The differences between two graphs, a line for each.
//!
//! The two are walked in step, breadth first. Attributes match by name, entries by key and elements
//! by index, so neither the format's version nor the order of a hash counts.

use super::visible;
use hashbrown::HashMap;
use pmc::image::Outline;
use pmc::image::catalog::{ClassEntry, flag};
use pmc::image::outline::{Content, Datum, Step};
use std::io::{self, Write};

/// A path shows this many of its last steps, and a string this many characters.
const SHOWN_STEPS: usize = 24;
const SHOWN_CHARS: usize = 60;

/// Two objects at one place.
struct Pair {
    numbers: [usize; 2],
    place: Place,
}

/// The position of the pair that holds it, unless it is the root, and the step from there.
#[derive(Clone)]
struct Place {
    holder: Option<usize>,
    step: String,
    depth: usize,
}

struct Comparison<'a, W> {
    sides: [&'a Outline; 2],
    pairs: Vec<Pair>,
    /// For each object of each side, the first pair that it is in.
    paired: [Vec<Option<usize>>; 2],
    out: W,
    differs: bool,
}

/// Returns whether there are any. `path` is where the two roots are in their images.
pub fn write(
    old: &Outline,
    new: &Outline,
    path: Option<&str>,
    out: &mut impl Write,
) -> io::Result<bool> {
    let sides = [old, new];
    let paired = sides.map(|side| vec![None; side.objects.len()]);
    let mut comparison = Comparison { sides, pairs: Vec::new(), paired, out, differs: false };
    let root =
        Place { holder: None, step: path.map(super::part::steps_of).unwrap_or_default(), depth: 1 };
    comparison.values([&old.root, &new.root], root)?;
    let mut next = 0;
    while next < comparison.pairs.len() {
        comparison.parts(next)?;
        next += 1;
    }
    Ok(comparison.differs)
}

/// All that tells a value from another, but for its parts. A string shows its characters `from` on.
fn describe(outline: &Outline, value: &Datum, from: usize, most: usize) -> String {
    let Datum::Object(number) = value else {
        return match value {
            Datum::Int(int) => int.to_string(),
            Datum::Float(num) => format!("{num:?}"),
            Datum::String(at) => {
                let mut chars = outline.strings[*at].text.chars().skip(from);
                let text = String::from_iter(chars.by_ref().take(most));
                let dots = |is_cut| if is_cut { "..." } else { "" };
                format!("{}'{text}'{}", dots(from > 0), dots(chars.next().is_some()))
            }
            Datum::Bytes(bytes) => {
                let shown =
                    bytes.iter().skip(from).take(most / 2).map(|byte| format!("{byte:02x}"));
                format!("{} bytes, from {from} on {}", bytes.len(), String::from_iter(shown))
            }
            _ => "null".into(),
        };
    };
    let object = &outline.objects[*number];
    let class = outline.class_name(object);
    match &object.content {
        Content::Scalar(_, value) => format!("{class} {}", describe(outline, value, from, most)),
        Content::Cataloged(class_entry, _) => match &outline.catalog.class_entries[*class_entry] {
            ClassEntry::Instance(it) if it.flags & flag::READ_ONLY != 0 => {
                format!("read-only {class}")
            }
            ClassEntry::Instance(_) => class,
            ClassEntry::Class(it) => format!("{class} {}", outline.catalog.classes[*it].name),
            ClassEntry::NameSpace(path) | ClassEntry::Role(path) => {
                format!("{class} {}", path.join(";"))
            }
            ClassEntry::Shared(position) => format!("{class} {position}"),
        },
    }
}

/// The value itself, or what a plain Integer, Float or String holds.
fn unboxed<'a>(outline: &'a Outline, value: &'a Datum) -> &'a Datum {
    match value {
        &Datum::Object(it) if let Content::Scalar(_, held) = &outline.objects[it].content => held,
        _ => value,
    }
}

/// Whether the two are equal numbers or strings, boxed alike. Most values are, and need no text.
fn are_equal_scalars(sides: [&Outline; 2], values: [&Datum; 2]) -> bool {
    let box_class = |at: usize| match values[at] {
        &Datum::Object(it) if let Content::Scalar(class, _) = sides[at].objects[it].content => {
            class
        }
        _ => "",
    };
    let is_equal = match [0, 1].map(|at| unboxed(sides[at], values[at])) {
        [Datum::Int(old), Datum::Int(new)] => old == new,
        [Datum::Float(old), Datum::Float(new)] => old.to_bits() == new.to_bits(),
        [&Datum::String(old), &Datum::String(new)] => {
            let (old, new) = (&sides[0].strings[old], &sides[1].strings[new]);
            old.text == new.text && old.encoding == new.encoding
        }
        _ => false,
    };
    is_equal && box_class(0) == box_class(1)
}

/// An object's values by their steps. A step that comes again has a count after it.
fn steps(outline: &Outline, number: usize) -> Vec<(String, &Datum)> {
    let (mut steps, mut counts) = (Vec::new(), HashMap::new());
    outline.for_each_value(&outline.objects[number], |step, value| {
        let mut name = step.to_string();
        if !matches!(step, Step::Index(..) | Step::Key(_, Datum::String(_) | Datum::Int(_))) {
            let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                name += &format!("#{count}");
            }
        }
        steps.push((name, value));
    });
    steps
}

impl<W: Write> Comparison<'_, W> {
    fn path(&self, place: &Place) -> String {
        let up = |place: &&Place| place.holder.map(|holder| &self.pairs[holder].place);
        let places = std::iter::successors(Some(place), up).take(SHOWN_STEPS);
        let steps = Vec::from_iter(places.map(|place| place.step.as_str()));
        let hidden = match place.depth.saturating_sub(SHOWN_STEPS) {
            0 => String::new(),
            hidden => format!(" ({hidden} more steps) "),
        };
        format!("root{hidden}{}", String::from_iter(steps.into_iter().rev()))
    }

    fn report(&mut self, place: &Place, change: &str) -> io::Result<()> {
        self.differs = true;
        writeln!(self.out, "{}", visible(&format!("{}: {change}", self.path(place))))
    }

    /// Reports how two values differ, if they do in more than their parts.
    fn heads(&mut self, values: [&Datum; 2], place: &Place) -> io::Result<bool> {
        let sides = self.sides;
        if are_equal_scalars(sides, values) {
            return Ok(false);
        }
        let both = |from, most| [0, 1].map(|at| describe(sides[at], values[at], from, most));
        let first_change = match [0, 1].map(|at| unboxed(sides[at], values[at])) {
            [&Datum::String(old), &Datum::String(new)] => {
                let (old, new) = (&sides[0].strings[old], &sides[1].strings[new]);
                if old.text == new.text && old.encoding != new.encoding {
                    let (old, new) = (old.encoding.name(), new.encoding.name());
                    return self.report(place, &format!("encoding {old} -> {new}")).map(|()| true);
                }
                (old.text != new.text).then(|| {
                    old.text.chars().zip(new.text.chars()).take_while(|(a, b)| a == b).count()
                })
            }
            [Datum::Bytes(old), Datum::Bytes(new)] if old != new => {
                Some(old.iter().zip(new).take_while(|(a, b)| a == b).count())
            }
            _ => None,
        };
        let [old, new] =
            both(first_change.unwrap_or(0).saturating_sub(SHOWN_CHARS / 3), SHOWN_CHARS);
        if old == new && first_change.is_none() {
            return Ok(false);
        }
        self.report(place, &format!("{old} -> {new}")).map(|()| true)
    }

    fn values(&mut self, values: [&Datum; 2], place: Place) -> io::Result<()> {
        let [&Datum::Object(old), &Datum::Object(new)] = values else {
            return self.heads(values, &place).map(drop);
        };
        let numbers = [old, new];
        let earlier = [0, 1].map(|at| self.paired[at][numbers[at]]);
        if earlier.iter().flatten().any(|&pair| self.pairs[pair].numbers == numbers) {
            return Ok(());
        }
        let is_reported = self.heads(values, &place)?;
        for (earlier, change) in earlier.into_iter().zip(["no longer", "now"]) {
            if let Some(pair) = earlier.filter(|_| !is_reported) {
                let other = self.path(&self.pairs[pair].place);
                self.report(&place, &format!("{change} the same object as {other}"))?;
            }
        }
        // Each pair has an object that is in no earlier one, which keeps the work linear.
        if earlier.contains(&None) {
            for (paired, number) in self.paired.iter_mut().zip(numbers) {
                paired[number].get_or_insert(self.pairs.len());
            }
            self.pairs.push(Pair { numbers, place });
        }
        Ok(())
    }

    fn parts(&mut self, pair: usize) -> io::Result<()> {
        let (sides, Pair { numbers, place }) = (self.sides, &self.pairs[pair]);
        let objects = [0, 1].map(|at| &sides[at].objects[numbers[at]]);
        if objects.iter().all(|object| matches!(object.content, Content::Scalar(..))) {
            return Ok(());
        }
        let depth = place.depth + 1;
        let place = |step: &str| Place { holder: Some(pair), step: step.into(), depth };
        let [old, new] = [0, 1].map(|at| steps(sides[at], numbers[at]));
        if old.iter().map(|part| &part.0).eq(new.iter().map(|part| &part.0)) {
            return old.into_iter().zip(new).try_for_each(|((step, old), (_, new))| {
                self.values([old, new], Place { holder: Some(pair), step, depth })
            });
        }
        let is_same_class = sides[0].class_name(objects[0]) == sides[1].class_name(objects[1]);
        let mut unmatched: HashMap<&str, &Datum> =
            new.iter().map(|(step, it)| (&**step, *it)).collect();
        // Objects of two classes that have no part in common have been reported as a whole.
        if !is_same_class && !old.iter().any(|(step, _)| unmatched.contains_key(&**step)) {
            return Ok(());
        }
        for (step, value) in &old {
            if let Some(other) = unmatched.remove(&**step) {
                self.values([value, other], place(step))?;
            } else if !matches!(value, Datum::Null) || !step.starts_with('.') {
                self.report(
                    &place(step),
                    &format!("removed {}", describe(sides[0], value, 0, SHOWN_CHARS)),
                )?;
            }
        }
        for (step, value) in new.iter().filter(|(step, _)| unmatched.contains_key(&**step)) {
            if !matches!(value, Datum::Null) || !step.starts_with('.') {
                self.report(
                    &place(step),
                    &format!("added {}", describe(sides[1], value, 0, SHOWN_CHARS)),
                )?;
            }
        }
        Ok(())
    }
}
