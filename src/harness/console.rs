//! The harness's own output: colour, the progress bar, and holding back a parallel test's lines.

use std::env;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Seek, Write};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tempfile::SpooledTempFile;

use super::options::Options;
use super::variables::color_of;
use crate::os::wait::Blocking;

const FLUSH_AT: usize = 64 << 10;
/// Held-back output moves to a temporary file at this size.
const HELD_IN_MEMORY: usize = 256 << 10;
/// Held-back output past this size is dropped, so that a flood does not fill the disk.
const MAX_HELD: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Out,
    Err,
}

/// The values are ANSI colour codes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Color {
    Plain = 0,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

pub(super) struct Console {
    colored: bool,
    /// The ANSI codes that the user wants in place of a colour.
    replacements: [(Color, Option<String>); 2],
    bar: Option<ProgressBar>,
    /// Output not yet written, all for `channel`.
    pending: Vec<u8>,
    channel: Channel,
    /// The first write that failed.
    failure: Option<io::Error>,
}

impl Console {
    pub fn new(options: &Options, files: usize) -> Self {
        let terminal = io::stdout().is_terminal()
            && !options.ignores_terminal()
            && env::var_os("TERM").is_none_or(|t| t != "dumb");
        let no_color = options.nocolor || env::var_os("NO_COLOR").is_some_and(|v| !v.is_empty());
        let colored = options.color || (terminal && !no_color);
        let shows_bar = terminal && !(options.nocount || options.quiet || options.silent);
        let bar = if shows_bar { Some(progress_bar(files, colored)) } else { None };
        let bar = bar.filter(|bar| !bar.is_hidden());
        let replacements = [
            (Color::Red, color_of("HARNESS_SUMMARY_COLOR_FAIL")),
            (Color::Green, color_of("HARNESS_SUMMARY_COLOR_SUCCESS")),
        ];
        Self {
            colored,
            replacements,
            bar,
            pending: Vec::new(),
            channel: Channel::Out,
            failure: None,
        }
    }

    /// While there is a bar, flush only whole lines: it is drawn over the last one.
    pub fn bar(&self) -> Option<&ProgressBar> {
        self.bar.as_ref()
    }

    pub fn remove_bar(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// Whether output has been lost, as when a pager has quit or the disk is full.
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Writes what is pending, and returns the first failure.
    pub fn finish(mut self) -> io::Result<()> {
        self.remove_bar();
        self.flush();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Writes part of a line to standard output.
    pub fn text(&mut self, color: Color, text: &str) {
        self.write(Channel::Out, color, text.as_bytes());
    }

    /// Writes a line to standard output.
    pub fn say(&mut self, color: Color, text: &str) {
        self.line(Channel::Out, color, text.as_bytes());
    }

    pub fn line(&mut self, channel: Channel, color: Color, text: &[u8]) {
        self.write(channel, color, text);
        self.pending.push(b'\n');
        if self.pending.len() >= FLUSH_AT {
            self.flush();
        }
    }

    fn write(&mut self, channel: Channel, color: Color, text: &[u8]) {
        if channel != self.channel {
            self.flush();
            self.channel = channel;
        }
        if self.colored && color != Color::Plain {
            let chosen = self.replacements.iter().find(|(replaced, _)| *replaced == color);
            let codes = chosen.and_then(|(_, codes)| codes.clone());
            let codes = codes.unwrap_or_else(|| (color as u8).to_string());
            self.pending.extend(format!("\x1b[{codes}m").as_bytes());
            self.pending.extend(text);
            self.pending.extend(b"\x1b[0m");
        } else {
            self.pending.extend(text);
        }
    }

    /// Call before sleeping.
    pub fn settle(&mut self) {
        self.flush();
        // At the bar's end, an echoed `^C` would wrap and leave the bar on the screen.
        if self.bar.is_some() {
            let written = Blocking(io::stdout()).write_all(b"\r");
            self.failure = self.failure.take().or(written.err());
        }
    }

    fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        let write = || match self.channel {
            Channel::Out => Blocking(io::stdout()).write_all(&self.pending),
            Channel::Err => Blocking(io::stderr()).write_all(&self.pending),
        };
        let written = self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
        self.failure = self.failure.take().or(written.err());
        self.pending.clear();
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.remove_bar();
        self.flush();
    }
}

fn progress_bar(files: usize, colored: bool) -> ProgressBar {
    let bar = if colored { "{bar:24.cyan}" } else { "{bar:24}" };
    let template = format!("[{bar}] {{pos}}/{{len}} {{elapsed}} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::stdout())
        .with_style(style.progress_chars("=> "))
}

/// Lines kept until their test ends. Each is stored behind two bytes: its channel and its colour.
pub(super) struct HeldLines {
    store: BufWriter<SpooledTempFile>,
    size: usize,
    dropped: u64,
}

impl HeldLines {
    pub fn new() -> Self {
        Self { store: BufWriter::new(SpooledTempFile::new(HELD_IN_MEMORY)), size: 0, dropped: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn push(&mut self, channel: Channel, color: Color, text: &[u8]) {
        let parts = [&[channel as u8, color as u8], text, b"\n"];
        self.size = self.size.saturating_add(text.len() + 3);
        if self.size > MAX_HELD || parts.iter().any(|part| self.store.write_all(part).is_err()) {
            self.size = usize::MAX;
            self.dropped += 1;
        }
    }

    pub fn replay(self, console: &mut Console) {
        let dropped = self.dropped;
        if let Err(error) = self.copy_to(console) {
            console.say(Color::Yellow, &format!("(output lost: {error})"));
        } else if dropped > 0 {
            console.say(Color::Yellow, &format!("({dropped} more lines not shown)"));
        }
    }

    fn copy_to(self, console: &mut Console) -> io::Result<()> {
        let mut store = self.store.into_inner()?;
        store.rewind()?;
        for record in BufReader::new(store).split(b'\n') {
            if let [channel, color, text @ ..] = &record?[..] {
                let channel =
                    if *channel == Channel::Err as u8 { Channel::Err } else { Channel::Out };
                let colors = [Color::Red, Color::Green, Color::Yellow];
                let color = colors.into_iter().find(|&known| known as u8 == *color);
                console.line(channel, color.unwrap_or(Color::Plain), text);
            }
        }
        Ok(())
    }
}
