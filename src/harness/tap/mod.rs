//! A streaming parser for the Test Anything Protocol, versions 12, 13 and 14.
//!
//! It takes bytes in pieces of any size, never fails, and holds a bounded amount of memory.
//! Versions 12 and 13 are judged as Perl's `prove` judges them. What version 14 adds applies
//! only to a stream that starts with `TAP version 14`.
//!
//! ```
//! use corella::harness::tap::Parser;
//!
//! let mut parser = Parser::default();
//! parser.feed(b"1..2\nok 1\nnot o", |_line| {});
//! parser.feed(b"k 2 - adds\n", |_line| {});
//! let summary = parser.finish(|_line| {});
//! assert_eq!((summary.run, summary.failed.len()), (2, 1));
//! assert!(!summary.passed());
//! ```

mod grammar;
mod lines;
mod parser;
mod summary;

pub use grammar::{Directive, Kind, Plan, TestPoint, unescape};
pub use lines::{LineSplitter, MAX_LINE};
pub use parser::{Line, Parser};
pub use summary::{Numbers, Summary};
