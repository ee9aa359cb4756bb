//! What must hold of any bytecode file and of any freeze image, ours or Parrot's.

use crate::{briefly, check_tools};
use corella::pir::{NoIncludes, Program, Source, Syntax, compile};
use corella::{Engine, Value};
use pmc::image::Outline;
use std::cell::RefCell;

/// This opens a file as the command does, with each sub verified at its first call.
const CALL_EVERY_SUB: &str = "
.sub call_every_sub
    .param string file
    $P0 = new 'PackfileView'
    $P0.'deserialize'(file)
    $P0 = $P0.'all_subs'()
    push_eh next
  next:
    unless $P0 goto done
    $P1 = shift $P0
    $P1()
    goto next
  done:
.end";

thread_local! {
    /// Most images are refused, and starting an engine for each would take nearly all the time.
    static REFUSER: RefCell<Engine> = RefCell::default();
    static EXERCISE: Program = {
        let source = Source::new("exercise.pir", include_str!("../examples/exercise.pir"));
        compile(&source, Syntax::Pir, &NoIncludes).expect("exercise.pir compiles")
    };
}

/// The file is refused, or holds a program that is safe to list, link and run.
pub fn check_bytecode(file: &[u8]) {
    match Program::from_bytes(file) {
        Ok(program) => check_tools(&program),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    if Program::from_bytes_lazily(file).is_ok() {
        briefly(|engine| {
            engine.load_source(CALL_EVERY_SUB)?;
            engine.call(&engine.global("call_every_sub")?, file)
        });
    }
}

/// The image is refused, or gives objects that are safe to use.
pub fn check_image(image: &[u8]) {
    if Outline::read(image).is_err() {
        let is_refused = REFUSER.with_borrow(|engine| engine.thaw(image).is_err());
        return assert!(is_refused, "`corella image` shows whatever thaws");
    }
    // The classes that refused images have made last as long as their engine.
    if image.len().is_multiple_of(8) {
        REFUSER.take();
    }
    briefly(|engine| {
        let graph: Value = engine.thaw(image)?;
        engine.collect_garbage()?;
        engine.load(EXERCISE.with(Program::clone))?;
        engine.call(&engine.global("exercise")?, (&graph, 2))
    });
}
