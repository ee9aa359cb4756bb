//! Where a program's output goes.

use super::{Engine, Entered, Result};
use crate::Standard;
use crate::vm::io::system_calls::checked;
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

/// Collects what is written to it or to a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Capture(Rc<RefCell<Vec<u8>>>);

impl Capture {
    /// What has been written since the last take.
    pub fn take(&self) -> Vec<u8> {
        self.0.take()
    }

    /// The same, read as UTF-8, with U+FFFD for what is not.
    pub fn take_text(&self) -> String {
        String::from_utf8_lossy(&self.take()).into_owned()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Engine {
    /// Collects the program's standard output from now on.
    pub fn capture_output(&self) -> Result<Capture> {
        let capture = Capture::default();
        self.redirect_output(capture.clone()).map(|()| capture)
    }

    pub fn redirect_output(&self, writer: impl Write + 'static) -> Result<()> {
        self.redirect(Standard::Output, Box::new(writer))
    }

    pub fn redirect_errors(&self, writer: impl Write + 'static) -> Result<()> {
        self.redirect(Standard::Error, Box::new(writer))
    }

    fn redirect(&self, which: Standard, writer: Box<dyn Write>) -> Result<()> {
        self.enter(|Entered(vm)| Ok(checked(vm, "write", vm.io.redirect(which, writer))?))
    }

    /// Writes out what the program's open files have buffered.
    pub fn flush(&self) -> Result<()> {
        self.enter(|Entered(vm)| Ok(vm.io.flush_all(vm)?))
    }
}
