//! Files in the gzip format, read and written as zlib's `gzopen` does.

use super::signal::without_sigpipe;
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

const BUFFER_SIZE: usize = 64 << 10;
const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Gives the data of each member in turn, and ignores what follows the last. A file that is not
/// compressed is given as it is.
pub struct Reader(BufReader<Source>);

enum Source {
    Plain(BufReader<File>),
    Member(Box<GzDecoder<BufReader<File>>>),
    Ended,
}

fn is_at_member(file: &mut BufReader<File>) -> io::Result<bool> {
    // The buffer may end between the two bytes.
    Ok(matches!(file.fill_buf()?, [first] if *first == MAGIC[0])
        || file.buffer().starts_with(&MAGIC))
}

impl Read for Source {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            let member = match self {
                Source::Plain(file) => return file.read(into),
                Source::Member(member) => member,
                Source::Ended => return Ok(0),
            };
            let count = member.read(into)?;
            if count > 0 || into.is_empty() {
                return Ok(count);
            }
            let has_another = is_at_member(member.get_mut())?;
            if let Source::Member(member) = std::mem::replace(self, Source::Ended)
                && has_another
            {
                *self = Source::Member(Box::new(GzDecoder::new(member.into_inner())));
            }
        }
    }
}

impl Reader {
    pub fn open(path: &Path) -> io::Result<Reader> {
        let mut file = BufReader::with_capacity(BUFFER_SIZE, File::open(path)?);
        let source = if file.fill_buf()?.starts_with(&MAGIC) {
            Source::Member(Box::new(GzDecoder::new(file)))
        } else {
            Source::Plain(file)
        };
        Ok(Reader(BufReader::with_capacity(BUFFER_SIZE, source)))
    }

    /// Fewer than `count` bytes only at the end.
    pub fn read(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(BUFFER_SIZE as u64) as usize);
        (&mut self.0).take(count).read_to_end(&mut bytes).map(|_| bytes)
    }
}

/// Writes one member. Dropping it finishes that, but reports no failure.
pub struct Writer(BufWriter<GzEncoder<File>>);

impl Writer {
    /// `level` is at most 9.
    pub fn open(path: &Path, appends: bool, level: Option<u32>) -> io::Result<Writer> {
        let file = File::options()
            .write(true)
            .create(true)
            .append(appends)
            .truncate(!appends)
            .open(path)?;
        let encoder = GzEncoder::new(file, level.map_or(Compression::default(), Compression::new));
        Ok(Writer(BufWriter::with_capacity(BUFFER_SIZE, encoder)))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        without_sigpipe(|| self.0.write_all(bytes))
    }

    /// Makes all that has been written readable from the file.
    pub fn flush(&mut self) -> io::Result<()> {
        without_sigpipe(|| self.0.flush())
    }

    pub fn close(self) -> io::Result<()> {
        let file = without_sigpipe(|| self.0.into_inner().map_err(|it| it.into_error())?.finish())?;
        super::descriptor::close(file)
    }
}
