//! Floats print as the C library prints them.

use corella_pmc::Runtime;
use corella_pmc::string::number::format_float;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::ffi::{CString, c_char, c_int};

unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

fn runtime() -> std::pin::Pin<Box<Runtime>> {
    // SAFETY: no handle outlives it, and nothing collects.
    unsafe { Runtime::new() }
}

fn in_c(format: &str, num: f64) -> String {
    let (format, mut text) = (CString::new(format).unwrap(), vec![0u8; 2048]);
    // SAFETY: the format takes one double, and the size is the buffer's.
    let length = unsafe { snprintf(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), num) };
    String::from_utf8(text[..length as usize].into()).unwrap()
}

/// Compares `print`, and each conversion at this precision.
fn compare(rt: &Runtime, num: f64, flags: &str, precision: u64) {
    assert_eq!(format_float(rt, num).to_string(), in_c("%.15g", num), "{num:e}");
    let arguments = rt.new_array(&[num]).unwrap().pmc();
    for conversion in ['e', 'E', 'f', 'g', 'G'] {
        let format = format!("%{flags}.{precision}{conversion}");
        let ours = rt.str(&format).sprintf(rt, arguments).unwrap().to_string();
        assert_eq!(ours, in_c(&format, num), "{format} of {num:e}");
    }
}

/// Each round has a double of any size, an everyday one, a tie, and a near-tie with its neighbours.
fn compare_random(rounds: usize) {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut below = |limit: u64| random.next_u64() % limit;
    for _ in 0..rounds.div_ceil(500) {
        let rt = runtime();
        for _ in 0..500 {
            let flags = ["", "", "+", " 24", "-24", "024"][below(6) as usize];
            let any = f64::from_bits(below(f64::INFINITY.to_bits()) | below(2) << 63);
            compare(&rt, any, flags, below(25));
            let everyday = f64::from_bits((980 << 52) + below(110 << 52));
            compare(&rt, everyday, flags, below(25));
            let places = below(12);
            compare(&rt, below(1 << 20) as f64 / f64::from(2 << places), flags, places);
            let count = 1 + below(17);
            let digits = 10u64.pow(count as u32 - 1) + below(9 * 10u64.pow(count as u32 - 1));
            let places = below(22);
            let near: f64 = format!("{digits}.5e-{places}").parse().unwrap();
            for num in [near.next_down(), near, near.next_up()] {
                compare(&rt, num, flags, [count - 1, count, places][below(3) as usize]);
            }
        }
    }
}

#[test]
fn random_floats_and_near_ties_round_as_in_c() {
    compare_random(2000);
}

#[test]
#[ignore = "takes minutes"]
fn a_million_of_each_kind_round_as_in_c() {
    compare_random(1_000_000);
}

#[test]
fn the_edges_round_as_in_c() {
    let rt = runtime();
    let powers = (-8..24).map(|power| format!("1e{power}").parse::<f64>().unwrap());
    let powers = powers.flat_map(|num| [num.next_down(), num, num.next_up()]);
    for num in powers.chain([0.0, -0.0, 0.5, 2.5, 9.5, 99.95, 5e-324, f64::MIN_POSITIVE, f64::MAX])
    {
        for precision in [0, 1, 2, 6, 14, 15, 16, 19, 20, 22, 23, 1200] {
            compare(&rt, num, "", precision);
        }
    }
    for num in [0.0, 0.5, 1.0, 120.0, 1e-9, 1e30] {
        for precision in [0, 1, 6] {
            compare(&rt, num, "#", precision);
        }
    }
}
