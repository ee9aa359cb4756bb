//! The conversions that run no PIR, as steps.

use super::{Machine, Seen};
use pmc::Conversion;
use pmc::prelude::*;

/// Whether [`convert`] has steps for these kinds, in the running language.
pub fn can_convert(seen: Seen, from: Kind, to: Kind) -> bool {
    Conversion::between(seen.vm, Some(seen.frame.code.hll), from, to) != Conversion::General
}

/// It unboxes only the plain box of the wanted kind or, if `is_lenient`, an Integer as a float too.
#[inline(always)]
pub fn convert<M: Machine>(
    m: &M,
    value: M::Value,
    (from, to): (Kind, Kind),
    is_lenient: bool,
) -> Option<M::Value> {
    let unbox = |kind| m.unbox(kind, value, m.box_class(kind));
    match (from, to) {
        _ if from == to => Some(value),
        (Kind::Int, Kind::Num) => Some(m.int_to_num(value)),
        (_, Kind::Pmc) => Some(m.new_box(from, value)),
        (Kind::Pmc, Kind::Num) if is_lenient => {
            m.or_else(to, || unbox(to), || Some(m.int_to_num(unbox(Kind::Int)?)))
        }
        (Kind::Pmc, _) => unbox(to),
        _ => None,
    }
}
