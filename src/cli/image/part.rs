//! The part of a graph that is under a path.

use pmc::image::Outline;
use pmc::image::outline::{Content, Datum, Object};

/// How many steps an error offers.
const OFFERED_STEPS: usize = 8;

/// The value at `path`, which is written as errors and differences write it: `root['pens'][2].gate`.
fn find<'a>(outline: &'a Outline, path: &str) -> Result<&'a Datum, String> {
    let steps = steps_of(path);
    let (mut value, mut rest) = (&outline.root, steps.as_str());
    while !rest.is_empty() {
        let (mut longest, mut offered) = (None, Vec::new());
        if let &Datum::Object(number) = value {
            outline.for_each_value(&outline.objects[number], |step, held| {
                let step = step.to_string();
                // Of two attributes with one name, the later is the one that programs see.
                if let Some(after) = rest.strip_prefix(&step).filter(|after| starts_a_step(after))
                    && longest.is_none_or(|(_, known): (_, &str)| after.len() <= known.len())
                {
                    longest = Some((held, after));
                }
                if offered.len() <= OFFERED_STEPS {
                    offered.push(if offered.len() < OFFERED_STEPS { step } else { "...".into() });
                }
            });
        }
        (value, rest) = longest.ok_or_else(|| {
            let reached = &steps[..steps.len() - rest.len()];
            let has = if offered.is_empty() { "no parts".into() } else { offered.join(" ") };
            format!("there is nothing at root{steps}: root{reached} has {has}")
        })?;
    }
    Ok(value)
}

/// A path may leave out `root`, and then the dot of its first attribute.
pub fn steps_of(path: &str) -> String {
    let steps = path.strip_prefix("root").filter(|rest| starts_a_step(rest)).unwrap_or(path);
    if starts_a_step(steps) { steps.into() } else { format!(".{steps}") }
}

fn starts_a_step(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['.', '['])
}

/// Gives objects and strings new numbers as it meets them.
struct Renumbering {
    objects: Vec<Option<usize>>,
    strings: Vec<Option<usize>>,
    /// The old numbers, by the new ones. An object has how many references lead to it.
    met_objects: Vec<(usize, usize)>,
    met_strings: Vec<usize>,
}

impl Renumbering {
    fn apply(&mut self, datum: &mut Datum) {
        match datum {
            Datum::Object(number) => {
                *number = *self.objects[*number].get_or_insert_with(|| {
                    self.met_objects.push((*number, 0));
                    self.met_objects.len() - 1
                });
                self.met_objects[*number].1 += 1;
            }
            Datum::String(number) => {
                *number = *self.strings[*number].get_or_insert_with(|| {
                    self.met_strings.push(*number);
                    self.met_strings.len() - 1
                });
            }
            Datum::List(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Datum::Map(entries) => entries.iter_mut().for_each(|(key, value)| {
                self.apply(key);
                self.apply(value);
            }),
            Datum::Null | Datum::Int(_) | Datum::Float(_) | Datum::Bytes(_) => {}
        }
    }
}

/// An outline of all that the value at `path` leads to, with that as its root.
pub fn under(mut outline: Outline, path: &str) -> Result<Outline, String> {
    let mut root = find(&outline, path)?.clone();
    let mut numbers = Renumbering {
        objects: vec![None; outline.objects.len()],
        strings: vec![None; outline.strings.len()],
        met_objects: Vec::new(),
        met_strings: Vec::new(),
    };
    numbers.apply(&mut root);
    let mut objects: Vec<Object> = Vec::new();
    while let Some(&(old, _)) = numbers.met_objects.get(objects.len()) {
        let old = &mut outline.objects[old];
        let mut content = std::mem::replace(&mut old.content, Content::Scalar("", Datum::Null));
        match &mut content {
            Content::Scalar(_, value) => numbers.apply(value),
            Content::Cataloged(_, parts) => parts.iter_mut().for_each(|part| numbers.apply(part)),
        }
        objects.push(Object { content, bytes: old.bytes, references: 0 });
    }
    for (object, &(_, references)) in objects.iter_mut().zip(&numbers.met_objects) {
        object.references = references;
    }
    let strings = numbers.met_strings.iter().map(|&old| outline.strings[old].clone()).collect();
    Ok(Outline { root, objects, strings, ..outline })
}
