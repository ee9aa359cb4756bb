//! Noticing a failed assertion in what a test prints, whichever library prints it.

use super::session::Bell;
use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

/// A directive comes within this many bytes of the start of its line.
const LONGEST_LINE: usize = 4096;

/// Passes standard output on, and reads its lines as TAP.
pub struct FailureWatch {
    pub output: Box<dyn Write>,
    pub line: Vec<u8>,
    pub has_failed: Rc<Cell<bool>>,
    pub bell: Bell,
}

fn is_failure(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).replace("\\#", "").to_ascii_lowercase();
    let Some(rest) = line.trim_start().strip_prefix("not ok") else { return false };
    let is_todo = rest.split('#').skip(1).any(|comment| comment.trim_start().starts_with("todo"));
    !is_todo && !rest.starts_with(char::is_alphanumeric)
}

impl Write for FailureWatch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes)?;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(LONGEST_LINE.saturating_sub(self.line.len())));
            if piece.ends_with(b"\n") && is_failure(&std::mem::take(&mut self.line)) {
                self.has_failed.set(true);
                self.bell.ring();
            }
        }
        self.output.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
