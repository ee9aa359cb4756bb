//! The protocol's framing: a `Content-Length` header, an empty line, and JSON.

use serde_json::{Value as Json, json};
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// `None` at the end of the input, or if that is not the protocol.
pub fn read_message(input: &mut impl BufRead) -> Option<Json> {
    let mut length = None;
    for line in input.lines() {
        match line.ok()?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some(_) => {}
            None => break,
        }
    }
    serde_json::from_reader(input.take(length?)).ok()
}

/// Sends messages, from any thread.
#[derive(Clone)]
pub struct Sender(Arc<Mutex<(File, u64)>>);

impl Sender {
    pub fn new(output: File) -> Sender {
        Sender(Arc::new(Mutex::new((output, 0))))
    }

    fn send(&self, mut message: Json) {
        let (output, sequence) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *sequence += 1;
        message["seq"] = json!(sequence);
        let text = message.to_string();
        // If the editor has gone, the end of its input ends the adapter.
        _ = output.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes());
    }

    pub fn event(&self, name: &str, body: Json) {
        self.send(json!({"type": "event", "event": name, "body": body}));
    }

    pub fn respond(&self, request: &Json, outcome: Result<Json, String>) {
        let mut response = json!({
            "type": "response",
            "request_seq": request["seq"],
            "command": request["command"],
            "success": outcome.is_ok(),
        });
        match outcome {
            Ok(body) => response["body"] = body,
            Err(message) => response["message"] = json!(message),
        }
        self.send(response);
    }
}

/// Turns what the program writes into events.
pub struct Output {
    sender: Sender,
    category: &'static str,
    /// The start of a character whose end is still to come.
    unfinished: Vec<u8>,
}

impl Output {
    pub fn new(sender: &Sender, category: &'static str) -> Output {
        Output { sender: sender.clone(), category, unfinished: Vec::new() }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut text = std::mem::take(&mut self.unfinished);
        text.extend(bytes);
        let unfinished = text.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.unfinished = text.split_off(text.len() - unfinished);
        let output = String::from_utf8_lossy(&text);
        self.sender.event("output", json!({"category": self.category, "output": output}));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
