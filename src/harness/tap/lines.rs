//! Cuts a stream of bytes into lines.

/// The bytes of a line past this many are dropped.
pub const MAX_LINE: usize = 1 << 20;

/// Yields the same lines, without their LF or CRLF, however the input is divided.
#[derive(Default)]
pub struct LineSplitter {
    unfinished: Vec<u8>,
}

impl LineSplitter {
    /// Calls `on_line` with each line that `bytes` completes.
    pub fn feed(&mut self, bytes: &[u8], mut on_line: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            let piece = &bytes[start..end];
            start = end + 1;
            if self.unfinished.is_empty() {
                on_line(without_cr(&piece[..piece.len().min(MAX_LINE)]));
            } else {
                self.keep(piece);
                self.finish(&mut on_line);
            }
        }
        self.keep(&bytes[start..]);
    }

    /// Calls `on_line` with the last line, if it had no newline.
    pub fn finish(&mut self, mut on_line: impl FnMut(&[u8])) {
        if !self.unfinished.is_empty() {
            on_line(without_cr(&self.unfinished));
            self.unfinished.clear();
        }
    }

    /// The start of a line whose end has not come.
    pub(super) fn unfinished(&self) -> &[u8] {
        &self.unfinished
    }

    fn keep(&mut self, piece: &[u8]) {
        let room = MAX_LINE - self.unfinished.len();
        self.unfinished.extend_from_slice(&piece[..piece.len().min(room)]);
    }
}

fn without_cr(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}
