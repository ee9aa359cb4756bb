//! `corella image`: shows a freeze image without its program.

mod diff;
mod dot;
mod json;
mod part;
mod summary;

use crate::os::console::{complain, output_failed, parse_options};
use crate::os::error::describe;
use crate::os::wait::Blocking;
use clap::Parser;
use pmc::image::{Outline, is_parrot_file};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// Show a freeze image: its classes, counts and sizes, its graph, or how another differs
#[derive(Parser)]
#[command(name = "corella image", no_binary_name = true, version)]
pub(super) struct Options {
    /// The image; `-` reads standard input
    file: PathBuf,
    /// Print every object as JSON, with references for sharing and cycles
    #[arg(long, conflicts_with = "dot")]
    json: bool,
    /// Print the graph for Graphviz
    #[arg(long)]
    dot: bool,
    /// Show only what this leads to, such as "root['pens'][2].gate"
    #[arg(long)]
    path: Option<String>,
    /// List what is different in this image; the status is 0 if nothing is, 1 if anything is, or 2
    #[arg(long, value_name = "NEWER", conflicts_with_all = ["json", "dot"])]
    diff: Option<PathBuf>,
    /// Which image to take from a file that has several, counting from 1
    #[arg(long, value_name = "N")]
    nth: Option<NonZeroUsize>,
}

/// `args` are those after `image`.
pub fn main(args: impl Iterator<Item = OsString>) -> u8 {
    let options: Options = parse_options(args);
    let failure = if options.diff.is_some() { 2 } else { 1 };
    let open = |file: &Path| {
        let outline = read(file, options.nth).map_err(|error| describe(&error));
        let part = |outline| match &options.path {
            Some(path) => part::under(outline, path),
            None => Ok(outline),
        };
        let fail = |why: String| format!("corella image: {}: {}", file.display(), visible(&why));
        outline.and_then(part).map_err(fail)
    };
    match open(&options.file)
        .and_then(|it| Ok((it, options.diff.as_deref().map(open).transpose()?)))
    {
        Ok((outline, newer)) => {
            let shown = show(&outline, newer.as_ref(), &options);
            shown.map_or_else(|error| output_failed(&error, failure), u8::from)
        }
        Err(message) => {
            complain(&message);
            failure
        }
    }
}

/// Returns whether `newer` differs.
fn show(outline: &Outline, newer: Option<&Outline>, options: &Options) -> io::Result<bool> {
    let (out, mut differs) = (&mut BufWriter::new(Blocking(io::stdout())), false);
    match (newer, options) {
        (Some(newer), _) => differs = diff::write(outline, newer, options.path.as_deref(), out)?,
        (_, Options { json: true, .. }) => json::write(outline, out)?,
        (_, Options { dot: true, .. }) => dot::write(outline, out)?,
        _ => summary::write(outline, out)?,
    }
    out.flush().map(|()| differs)
}

fn read(file: &Path, nth: Option<NonZeroUsize>) -> io::Result<Outline> {
    let mut source: Box<dyn Read> =
        if file == "-" { Box::new(Blocking(io::stdin())) } else { Box::new(File::open(file)?) };
    let mut start = Vec::new();
    source.by_ref().take(4).read_to_end(&mut start)?;
    if is_parrot_file(&start) && nth.is_none_or(|nth| nth.get() == 1) {
        source.read_to_end(&mut start)?;
        return Outline::read(&start).map_err(io::Error::other);
    }
    let stream = &mut BufReader::new(start.chain(source));
    for count in 1.. {
        let outline = Outline::read_from(stream).map_err(io::Error::other)?;
        match nth.map(NonZeroUsize::get) {
            Some(nth) if nth == count => return Ok(outline),
            Some(_) if stream.fill_buf()?.is_empty() => break,
            Some(_) => {}
            None if stream.fill_buf()?.is_empty() => return Ok(outline),
            None => {
                return Err(io::Error::other(
                    "more follows the first image: choose one with --nth",
                ));
            }
        }
    }
    Err(io::Error::other("it does not have that many images"))
}

/// An image's text with its control characters spelled out, so that it stays on its line.
fn visible(text: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(show).collect()
}
