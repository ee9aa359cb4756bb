//! JSON: the reader takes what serde_json takes, and what it takes is written back with no loss.

#![no_main]

use pmc::Runtime;
use pmc::serde::{from_json, to_json};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // SAFETY: nothing collects, so every handle stays valid.
    let rt = unsafe { Runtime::new() };
    let theirs = serde_json::from_slice::<serde_json::Value>(input);
    let Ok(graph) = from_json(&rt, input) else { return assert!(theirs.is_err()) };
    let text = to_json(&rt, graph, input.len().is_multiple_of(2)).expect("it is plain data");
    let again = from_json(&rt, text.as_bytes()).expect("what it writes is JSON");
    assert_eq!(to_json(&rt, again, false).ok(), to_json(&rt, graph, false).ok());
    if let Ok(theirs) = theirs {
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).ok(), Some(theirs));
    }
});
