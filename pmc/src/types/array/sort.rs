//! A stable sort for comparators that are PIR: slow, fallible, and perhaps inconsistent.
//!
//! Every index stays in range whatever they answer, and the result is always a permutation.
//! Calls are what it saves: sorted input takes one per element, and random input about 2% more
//! than any sort needs.

/// Up to this length binary insertion, which compares less than merging does, is used.
const INSERTION_LIMIT: usize = 96;

/// `is_after(a, b)` says whether `a` belongs after `b`. After an error `items` is unspecified.
/// On the way some items are missing from it, so the caller keeps them alive by other means.
pub fn merge_sort<T: Copy, E>(
    items: &mut [T],
    mut is_after: impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    sort(items, &mut Vec::<T>::new(), &mut is_after)
}

fn sort<T: Copy, E>(
    items: &mut [T],
    spare: &mut Vec<T>,
    is_after: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    if items.len() <= INSERTION_LIMIT {
        return insertion_sort(items, is_after);
    }
    let middle = items.len() / 2;
    sort(&mut items[..middle], spare, is_after)?;
    sort(&mut items[middle..], spare, is_after)?;
    if !is_after(items[middle - 1], items[middle])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right, mut out) = (0, middle, 0);
    while left < middle && right < items.len() {
        let takes_right = is_after(spare[left], items[right])?;
        items[out] = if takes_right { items[right] } else { spare[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        out += 1;
    }
    items[out..right].copy_from_slice(&spare[left..]);
    Ok(())
}

fn insertion_sort<T: Copy, E>(
    items: &mut [T],
    is_after: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    let mut run = 1;
    while run < items.len() && !is_after(items[run - 1], items[run])? {
        run += 1;
    }
    for next in run..items.len() {
        let item = items[next];
        // The one that ended the run is known to belong before its neighbour.
        let (mut low, mut high) = (0, next - usize::from(next == run));
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if is_after(items[middle], item)? { (low, middle) } else { (middle + 1, high) };
        }
        items.copy_within(low..next, low + 1);
        items[low] = item;
    }
    Ok(())
}

/// Sorts stably by a 96-bit number that rises with the items, which takes no branches. Only those
/// with the same number are left to `break_ties`.
pub fn sort_by_rank<T: Copy>(
    items: &mut [T],
    rank: impl Fn(T) -> u128,
    break_ties: impl Fn(&mut [T]),
) {
    // An array has fewer than 2^32 elements.
    let mut keys: Vec<u128> =
        items.iter().zip(0..).map(|(&item, at)| rank(item) << 32 | at).collect();
    keys.sort_unstable();
    let (unsorted, mut start) = (items.to_vec(), 0);
    items.iter_mut().zip(&keys).for_each(|(item, &key)| *item = unsorted[key as u32 as usize]);
    for ties in keys.chunk_by(|one, other| one >> 32 == other >> 32).map(<[u128]>::len) {
        if ties > 1 {
            break_ties(&mut items[start..start + ties]);
        }
        start += ties;
    }
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

    fn scrambled(len: u64) -> Vec<u64> {
        std::iter::successors(Some(48271), |state| Some(state * 48271 % 2147483647))
            .take(len as usize)
            .collect()
    }

    fn count_calls(items: &mut [u64], is_after: impl Fn(u64, u64) -> bool) -> usize {
        let mut calls = 0;
        let counting = |a, b| {
            calls += 1;
            Ok::<_, ()>(is_after(a, b))
        };
        merge_sort(items, counting).unwrap();
        calls
    }

    #[test]
    fn is_stable_at_every_length() {
        for len in 0..400 {
            let (mut items, mut expected) = (scrambled(len), scrambled(len));
            count_calls(&mut items, |a, b| a % 10 > b % 10);
            expected.sort_by_key(|item| item % 10);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn keeps_every_item_whatever_the_comparator_says() {
        let (mut items, mut expected) = (scrambled(1000), scrambled(1000));
        count_calls(&mut items, |a, b| (a ^ b) % 3 == 0);
        items.sort_unstable();
        expected.sort_unstable();
        assert_eq!(items, expected);
    }

    #[test]
    fn compares_little() {
        let mut items = scrambled(5000);
        let lower_bound: f64 = (1..=5000).map(|n| f64::from(n).log2()).sum();
        assert!((count_calls(&mut items, |a, b| a > b) as f64) < lower_bound * 1.02);
        assert_eq!(count_calls(&mut items, |a, b| a > b), 4999);
    }
}
