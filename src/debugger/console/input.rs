//! Where commands come from: the command line, and then a terminal or a pipe.

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const PROMPT: &str = "(corella) ";

pub struct Input {
    given: VecDeque<String>,
    editor: Option<DefaultEditor>,
    history: Option<PathBuf>,
}

fn history_file() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let folder =
        chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("corella");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("debug-history"))
}

impl Input {
    pub fn new(given: Vec<String>) -> Input {
        let mut editor = if io::stdin().is_terminal() { DefaultEditor::new().ok() } else { None };
        let history = editor.as_ref().and_then(|_| history_file());
        if let Some((editor, history)) = editor.as_mut().zip(history.as_ref()) {
            // There is none the first time.
            _ = editor.load_history(history);
        }
        Input { given: given.into(), editor, history }
    }

    /// `None` at the end of the input.
    pub fn next_line(&mut self) -> Option<String> {
        if let Some(line) = self.given.pop_front() {
            return Some(line);
        }
        let Some(editor) = &mut self.editor else { return io::stdin().lines().next()?.ok() };
        loop {
            match editor.readline(PROMPT) {
                Ok(line) => {
                    // Debugging goes on without a history that cannot be saved.
                    _ = editor.add_history_entry(&line);
                    _ = self.history.as_ref().map(|file| editor.append_history(file));
                    return Some(line);
                }
                Err(ReadlineError::Interrupted) => {}
                Err(_) => return None,
            }
        }
    }
}
