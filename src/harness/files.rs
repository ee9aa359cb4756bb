//! The files that the harness itself reads and writes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::interpreter::VM_EXTENSIONS;
use super::options::Options;
use super::{Context, Result, discover};
use crate::os::{console::complain, save};

/// The input after its byte order mark, if it has one.
fn utf8(input: impl Read) -> io::Result<impl BufRead> {
    let mut input = BufReader::new(input);
    match input.fill_buf()? {
        [0xEF, 0xBB, 0xBF, ..] => input.consume(3),
        start if pir::is_utf16(start) => {
            return Err(io::Error::other("it is in UTF-16 or is not text; save it as UTF-8"));
        }
        _ => {}
    }
    Ok(input)
}

/// Text that is left as bytes, since the names of files are.
pub(super) fn read_bytes(input: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    utf8(input)?.read_to_end(&mut text).map(|_| text)
}

/// A line ends in LF, CRLF or CR.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|&byte| byte == b'\n').map(|it| it.strip_suffix(b"\r").unwrap_or(it));
    lines.flat_map(|line| line.split(|&byte| byte == b'\r'))
}

/// The program that runs a `.tap` file. `words` is its command line.
pub(super) fn print_tap(words: Vec<OsString>) -> u8 {
    let (path, mut out) = (Path::new(&words[1]), io::stdout().lock());
    let copied = File::open(path).and_then(utf8).and_then(|mut tap| io::copy(&mut tap, &mut out));
    let printed = copied.and(out.flush()).cannot("read", path);
    if let Err(message) = &printed {
        complain(message);
    }
    printed.is_err().into()
}

/// Makes a report's folder before the run, so that a mistaken path shows at once.
pub(super) fn prepare_report(path: &Path, tests: &[PathBuf], options: &Options) -> Result<()> {
    // `--coverage t/*.t`, with the report's name forgotten, must not destroy a test.
    if path.is_file() && is_test(path, tests, options) {
        let cause = io::Error::other("it looks like a test; name a file for the report");
        return Err(cause).cannot("overwrite", path);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).cannot("write", path)?;
    save::check(path)
}

/// Whether the file is named like the tests are.
fn is_test(path: &Path, tests: &[PathBuf], options: &Options) -> bool {
    let has_extension = |extension: &&str| path.extension().is_some_and(|own| own == *extension);
    discover::has_test_extension(path, options)
        || VM_EXTENSIONS.iter().any(has_extension)
        || tests.iter().any(|test| match path.extension() {
            None => test == path,
            extension => test.extension() == extension,
        })
}
