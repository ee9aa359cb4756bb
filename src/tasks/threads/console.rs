//! A worker's standard output and standard error. The main thread writes them, a line at a time.

use super::inbox::Letter;
use super::pool::Pool;
use crate::os::stream::BUFFER_SIZE;
use crate::{Standard, Vm};
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

/// A worker pauses while the main thread is this far behind.
const MOST_UNPRINTED: usize = 4 << 20;
const STREAMS: [Standard; 2] = [Standard::Output, Standard::Error];

pub struct Console {
    pool: Arc<Pool>,
    /// The address of the running fiber.
    running: Rc<Cell<usize>>,
    /// The start of each task's next line, by that address and the stream.
    unfinished: RefCell<HashMap<(usize, usize), Vec<u8>>>,
}

struct Writer(Rc<Console>, Standard);

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.add(self.1, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Console {
    pub fn install(vm: &Vm, pool: &Arc<Pool>) -> Rc<Console> {
        let running = vm.scheduler().running.clone();
        let console =
            Rc::new(Console { pool: pool.clone(), running, unfinished: RefCell::default() });
        for which in STREAMS {
            vm.io.write_through(which, Box::new(Writer(console.clone(), which)));
        }
        console
    }

    fn add(&self, which: Standard, bytes: &[u8]) {
        let (mut unfinished, key) =
            (self.unfinished.borrow_mut(), (self.running.get(), which as usize));
        let mut text = unfinished.remove(&key).unwrap_or_default();
        text.extend_from_slice(bytes);
        let after_newline =
            memchr::memrchr(b'\n', bytes).map(|at| text.len() - bytes.len() + at + 1);
        let whole = after_newline.unwrap_or(if text.len() < BUFFER_SIZE { 0 } else { text.len() });
        let rest = if whole == 0 { std::mem::take(&mut text) } else { text.split_off(whole) };
        if !rest.is_empty() {
            unfinished.insert(key, rest);
        }
        self.send(which, text);
    }

    fn send(&self, which: Standard, text: Vec<u8>) {
        if text.is_empty() {
            return;
        }
        while self.pool.unprinted.load(SeqCst) > MOST_UNPRINTED && !self.pool.main.is_closed() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.pool.unprinted.fetch_add(text.len(), SeqCst);
        self.pool.main.post(Letter::Lines(which, text));
    }

    /// Sends what a fiber has printed since its last newline.
    pub fn end_lines_of(&self, address: usize) {
        for which in STREAMS {
            let rest = self.unfinished.borrow_mut().remove(&(address, which as usize));
            self.send(which, rest.unwrap_or_default());
        }
    }

    pub fn end_all_lines(&self) {
        let addresses: Vec<usize> = self.unfinished.borrow().keys().map(|key| key.0).collect();
        addresses.into_iter().for_each(|address| self.end_lines_of(address));
    }
}
