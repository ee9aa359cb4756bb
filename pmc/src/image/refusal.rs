//! Saying where in a graph the object is that cannot be frozen.
//!
//! What was written may have gone down a stream, and was not written in order of distance. So the
//! graph is frozen once more, as a rehearsal that runs no PIR, and that image is searched.

use super::freeze::{Job, Sharing, freeze};
use super::{Fault, Memory, Outline};
use crate::{ErrorKind, Pmc, Rooted, Runtime, Throw, Value};
use hashbrown::HashMap;
use std::ops::Range;

/// The outline of a larger image would take gigabytes.
const LARGEST_SEARCHED: usize = 128 << 20;

#[derive(Clone)]
pub struct Refusal {
    pub object: Pmc,
    /// The object's number in the image.
    pub number: usize,
    pub class: String,
    pub fault: Fault,
}

/// What each object's overrides have pushed.
// Unrooted: the objects are only compared.
#[derive(Default)]
pub struct Pushed {
    values: Rooted<Value>,
    ranges: HashMap<Pmc, Range<usize>>,
}

impl Pushed {
    pub fn note(&mut self, object: Pmc, values: &[Value]) {
        if !values.is_empty() {
            self.ranges.insert(object, self.values.len()..self.values.len() + values.len());
            self.values.extend_from_slice(values);
        }
    }

    pub fn by(&self, object: Pmc) -> &[Value] {
        self.ranges.get(&object).map_or(&[], |range| &self.values[range.clone()])
    }
}

/// The error for a job that has refusals: the one nearest to the root, and the path to it.
#[cold]
pub fn explain(rt: &Runtime, root: Pmc, is_shared: Sharing, job: &mut Job) -> Throw {
    let first = job.refusals.swap_remove(0);
    job.refusals.clear();
    job.rehearsed = Some(first.clone());
    let mut image = Memory { bytes: Default::default(), limit: LARGEST_SEARCHED };
    let outline =
        freeze(rt, root, is_shared, job, &mut image).ok().map(|()| Outline::read(&image.bytes));
    let by_number: HashMap<usize, &Refusal> =
        job.refusals.iter().rev().map(|refusal| (refusal.number, refusal)).collect();
    let nearest =
        outline.and_then(|outline| outline.ok()?.nearest(|it| by_number.contains_key(&it)));
    let (Refusal { class, fault, .. }, path) = match nearest {
        Some((number, path)) => (by_number[&number], path),
        None => (&first, "an unknown place".into()),
    };
    rt.error(ErrorKind::InvalidOperation, format!("Cannot freeze the {class} at {path}: {fault}"))
}
