use super::policy::LARGEST_NURSERY;
use super::{CHUNK_SIZE, GRANULE, Heap, RawCell, record_header};
use crate::types::ResizableArray;
use crate::{Pmc, Ref, Runtime, Str};

/// What each of many cells of this size takes, once the heap is in its stride.
fn memory_for_each(bytes: usize) -> usize {
    let heap = Heap::new();
    let resident = || heap.blocks.borrow().resident_bytes();
    heap.alloc(bytes);
    let (first, mut count) = (resident(), 0);
    while resident() == first {
        heap.alloc(bytes);
        count += 1;
    }
    first / count
}

#[test]
fn a_cell_of_any_size_takes_at_most_half_as_much_again() {
    // Memory rises in steps, so the worst sizes are those just past one.
    let small = super::CELL_SIZES.map(|size| size + 1);
    let pages = (3..600).map(|pages| (pages << 12) + 1);
    let huge = (0..40).map(|step| (CHUNK_SIZE << (step / 8)) / 8 * (8 + step % 8) + 1);
    for bytes in small.into_iter().chain(pages).chain(huge) {
        let (taken, bytes) = (memory_for_each(bytes), bytes.next_multiple_of(GRANULE));
        assert!((bytes..=bytes * 3 / 2).contains(&taken), "{bytes} bytes take {taken}");
    }
}

fn runtime() -> std::pin::Pin<Box<Runtime>> {
    // SAFETY: no handle outlives it, and see `collect`.
    unsafe { Runtime::new() }
}

fn collect(rt: &Runtime, major: bool) {
    // SAFETY: the tests keep what they go on to use in an object that lives for ever.
    unsafe { rt.collect(major) }
}

fn lasting_array<E: crate::types::ArrayElement>(rt: &Runtime) -> Ref<ResizableArray<E>>
where
    ResizableArray<E>: crate::Native,
{
    let array = rt.create::<ResizableArray<E>>();
    rt.heap.keep_forever(&array);
    array
}

fn allocate_garbage(rt: &Runtime, bytes: usize, total: usize) {
    for _ in 0..total / bytes {
        // SAFETY: the cell is new.
        unsafe { rt.heap.alloc(bytes).write(record_header(0, 0)) };
    }
}

#[test]
fn any_address_in_a_cell_leads_to_it() {
    let heap = Heap::new();
    for bytes in [16, 48, 10_000, 13_000, 500_000, 600_000, 5_000_000] {
        let cell = heap.alloc(bytes);
        for offset in [0, bytes / 2, bytes - 1] {
            assert_eq!(heap.blocks.borrow().cell_containing(cell as usize + offset), cell);
        }
        let marks = cell as usize / CHUNK_SIZE * CHUNK_SIZE;
        assert_eq!(heap.blocks.borrow().cell_containing(marks + 9000), 0 as RawCell);
    }
}

#[test]
fn the_memory_of_one_size_serves_another() {
    const TOTAL: usize = 8 << 20;
    let rt = runtime();
    for bytes in [64, 100_000, 3000, 20_000, 16, 400_000, 256] {
        allocate_garbage(&rt, bytes, TOTAL);
        let resident = rt.heap.statistics().resident_bytes;
        assert!(resident <= TOTAL * 3 / 2 + CHUNK_SIZE, "{resident} bytes with cells of {bytes}");
        collect(&rt, false);
    }
}

#[test]
fn free_memory_goes_back_to_the_system() {
    for bytes in [256, 100_000, 3_000_000] {
        let rt = runtime();
        allocate_garbage(&rt, bytes, 24 << 20);
        collect(&rt, true);
        assert!(rt.heap.statistics().resident_bytes < 8 << 20);

        // With no full collection it does so once it has stayed unused.
        allocate_garbage(&rt, bytes, 24 << 20);
        for _ in 0..600 {
            collect(&rt, false);
            allocate_garbage(&rt, 8000, 1 << 20);
        }
        assert!(rt.heap.statistics().resident_bytes < 12 << 20);
    }
}

#[test]
fn a_store_into_a_large_array_or_hash_does_not_rescan_it() {
    let rt = runtime();
    let (array, hash) = (lasting_array::<Pmc>(&rt), rt.new_hash());
    rt.heap.keep_forever(&hash);
    array.items.resize(&rt, 2_000_000).unwrap();
    (0..100_000).for_each(|key| hash.insert(&rt, rt.str(&key.to_string()), Pmc::NULL));
    collect(&rt, true);
    assert!(rt.heap.budget.get() <= LARGEST_NURSERY);

    array.items.set(1_999_999, rt.new_integer(1));
    hash.insert(&rt, rt.str("5"), rt.new_integer(2));
    hash.insert(&rt, rt.str("new"), rt.new_integer(3));
    rt.heap.verify();
    let (before, mut tracer) = (rt.heap.statistics(), rt.heap.start_marking(false, &[]));
    tracer.drain();
    let marked = rt.heap.finish_marking(tracer);
    assert!(marked.visits < 20, "{} of {}", marked.visits, before.live_bytes);
    assert_eq!(marked.cell_bytes, 3 * 16 + 32);
}

#[test]
fn what_is_stored_in_a_large_array_or_hash_survives() {
    const LEN: usize = 3000;
    let rt = runtime();
    rt.heap.collector.torture.set(true);
    let (array, hash) = (lasting_array::<Pmc>(&rt), rt.new_hash());
    rt.heap.keep_forever(&hash);
    let (mut items, mut entries) = (Vec::new(), std::collections::BTreeMap::new());
    let mut state = 1_usize;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % below
    };
    for round in 0..150 {
        // Few stores are remembered one by one, and many have the whole rescanned.
        for _ in 0..if round == 0 { 2 * LEN } else { [1, 5, 100, 900][random(4)] } {
            let (int, at, key) = (random(1000) as i64, random(items.len() + 1), random(LEN));
            let (boxed, name) = (rt.new_integer(int), rt.str(&key.to_string()));
            match random(40) {
                0 => {
                    let end = items.len().min(at + random(3));
                    array.items.splice(&rt, at..end, &[boxed]).unwrap();
                    items.splice(at..end, [int]);
                }
                1..20 if array.items.set(at, boxed) => items[at] = int,
                _ if items.len() < LEN => {
                    array.items.push(&rt, boxed).map(|()| items.push(int)).unwrap()
                }
                _ => {}
            }
            if random(if round % 50 > 40 { 1 } else { 5 }) == 0 {
                assert_eq!(hash.remove(name), entries.remove(&key).is_some());
            } else {
                hash.insert(&rt, name, rt.new_integer(int));
                entries.insert(key, int);
            }
        }
        collect(&rt, false);
        let int_in = |boxed: Pmc| boxed.get_integer(&rt).unwrap();
        assert!(array.items.iter().map(int_in).eq(items.iter().copied()));
        for (key, &int) in &entries {
            assert_eq!(hash.get(rt.str(&key.to_string())).map(int_in), Some(int));
        }
    }
}

#[test]
fn small_pieces_let_go_of_their_source() {
    for (unit, major) in [("0123456789", false), ("01234\u{263a}6789", false), ("0123456789", true)]
    {
        let rt = runtime();
        let pieces = lasting_array::<Str>(&rt);
        collect(&rt, true);
        let before = rt.heap.statistics().live_bytes;
        let source = rt.str(unit).repeat(&rt, 100_000).unwrap();
        for start in [0, 500_000, 999_900] {
            pieces.items.push(&rt, source.slice(&rt, start..start + 100)).unwrap();
        }
        if major {
            pieces.items.push(&rt, source).unwrap();
            collect(&rt, false);
            pieces.items.pop();
        }
        collect(&rt, major);
        assert!(rt.heap.statistics().live_bytes < before + 2000);
        allocate_garbage(&rt, 16, 1 << 20);
        rt.heap.verify();
        collect(&rt, false);
        assert!(pieces.items.iter().all(|piece| piece == unit.repeat(10).as_str()));
    }
}

#[test]
fn pieces_that_cover_their_source_go_on_sharing_it() {
    let rt = runtime();
    let pieces = lasting_array::<Str>(&rt);
    let source = rt.str("x").repeat(&rt, 100_000).unwrap();
    for start in (0..100_000).step_by(100) {
        pieces.items.push(&rt, source.slice(&rt, start..100_000)).unwrap();
    }
    collect(&rt, true);
    collect(&rt, true);
    assert!(rt.heap.statistics().live_bytes < 1 << 20);
    assert_eq!(pieces.items.get(999).unwrap(), "x".repeat(100).as_str());
}
