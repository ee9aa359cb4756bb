//! `corella image`: shows a freeze image without its program.

mod dot;
mod json;
mod summary;

use crate::os::console::{complain, output_failed, parse_options};
use crate::os::error::describe;
use crate::os::wait::Blocking;
use clap::Parser;
use pmc::image::Outline;
use std::ffi::OsString;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

/// Show a freeze image: its classes, counts and sizes, or all of its graph
#[derive(Parser)]
#[command(name = "corella image", no_binary_name = true, version)]
struct Options {
    /// The image; `-` reads standard input
    file: PathBuf,
    /// Print every object as JSON, with references for sharing and cycles
    #[arg(long, conflicts_with = "dot")]
    json: bool,
    /// Print the graph for Graphviz
    #[arg(long)]
    dot: bool,
}

/// `args` are those after `image`.
pub fn main(args: impl Iterator<Item = OsString>) -> u8 {
    let options: Options = parse_options(args);
    let image = read(&options.file);
    match image.and_then(|image| Outline::read(&image).map_err(io::Error::other)) {
        Ok(outline) => {
            show(&outline, &options).map_or_else(|error| output_failed(&error, 1), |()| 0)
        }
        Err(error) => {
            complain(&format!("corella image: {}: {}", options.file.display(), describe(&error)));
            1
        }
    }
}

fn show(outline: &Outline, options: &Options) -> io::Result<()> {
    let out = &mut BufWriter::new(Blocking(io::stdout()));
    match options {
        Options { json: true, .. } => json::write(outline, out)?,
        Options { dot: true, .. } => dot::write(outline, out)?,
        _ => summary::write(outline, out)?,
    }
    out.flush()
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    if file != "-" {
        return std::fs::read(file);
    }
    let mut image = Vec::new();
    Blocking(io::stdin()).read_to_end(&mut image).map(|_| image)
}

/// An image's text with its control characters spelled out, so that it stays on its line.
fn visible(text: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(show).collect()
}
