//! Sums of long integers. The library's loop saves and restores the carry every two words, which
//! takes longer than adding them. This one keeps it in the processor's flag for eight.

use crate::BinaryOp;
use dashu_int::{IBig, Word};
use std::cell::RefCell;

/// In words. Below this range copying the result costs more than is saved, and above it the copy no
/// longer stays in the cache.
const WORTHWHILE: std::ops::Range<usize> = 32..1 << 14;

/// `left + right` or `left - right`, if both are long, and about as long as each other.
#[inline(always)]
pub fn long_sum(left: &IBig, op: BinaryOp, right: &IBig) -> Option<IBig> {
    let lengths = [left, right].map(|it| it.as_sign_words().1.len());
    let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    if WORTHWHILE.contains(&shorter) && longer < 2 * shorter {
        Some(sum(left, op, right))
    } else {
        None
    }
}

fn sum(left: &IBig, op: BinaryOp, right: &IBig) -> IBig {
    thread_local!(static SCRATCH: RefCell<Vec<Word>> = const { RefCell::new(Vec::new()) });
    let (mut large, mut small) = (left.as_sign_words(), right.as_sign_words());
    if op == BinaryOp::Subtract {
        small.0 = -small.0;
    }
    let order = large.1.len().cmp(&small.1.len());
    if order.then_with(|| large.1.iter().rev().cmp(small.1.iter().rev())).is_lt() {
        (large, small) = (small, large);
    }
    SCRATCH.with_borrow_mut(|words| {
        words.resize(large.1.len() + 1, 0);
        if large.0 == small.0 {
            chain(words, large.1, small.1, Word::carrying_add);
        } else {
            chain(words, large.1, small.1, Word::borrowing_sub);
        }
        IBig::from_sign_words(large.0, words)
    })
}

/// `result` has one word more than `large`, for the last carry.
#[inline(always)]
fn chain(
    result: &mut [Word],
    large: &[Word],
    small: &[Word],
    step: impl Fn(Word, Word, bool) -> (Word, bool),
) {
    let (chunks, mut carry) = (small.as_chunks::<8>().0, false);
    let operands = large.as_chunks::<8>().0.iter().zip(chunks);
    for (to, (left, right)) in result.as_chunks_mut::<8>().0.iter_mut().zip(operands) {
        for at in 0..8 {
            (to[at], carry) = step(left[at], right[at], carry);
        }
    }
    for at in chunks.len() * 8..large.len() {
        (result[at], carry) = step(large[at], small.get(at).copied().unwrap_or(0), carry);
    }
    result[large.len()] = carry.into();
}

#[cfg(test)]
mod tests {
    use super::*;
    use dashu_base::Sign;
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    #[test]
    fn agrees_with_the_library() {
        let integer = || {
            let words = prop::collection::vec(prop::sample::select(&[0, 1, Word::MAX][..]), 0..20);
            (any::<bool>(), words)
                .prop_map(|(sign, words)| IBig::from_sign_words(Sign::from(sign), &words))
        };
        let outcome = TestRunner::deterministic().run(&(integer(), integer()), |(left, right)| {
            assert_eq!(sum(&left, BinaryOp::Add, &right), &left + &right);
            assert_eq!(sum(&left, BinaryOp::Subtract, &right), &left - &right);
            assert_eq!(sum(&left, BinaryOp::Subtract, &left), IBig::ZERO);
            Ok(())
        });
        outcome.unwrap();
    }
}
