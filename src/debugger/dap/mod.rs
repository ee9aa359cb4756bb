//! The Debug Adapter Protocol, on standard input and output.
//!
//! A thread reads the requests. The program's thread serves them when it is stopped, or else at
//! its next loop or call.

mod configure;
mod examine;
mod wire;

use super::breakpoints::{Breakpoints, Trigger};
use super::session::{Bell, Session};
use super::stop::{Reason, Stop};
use super::{FrontEnd, Outcome, Resume, Start};
use crate::Standard;
use crate::os::descriptor;
use examine::Examiner;
use serde_json::{Value as Json, json};
use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use wire::{Output, Sender};

/// The program is one thread to the editor, whichever of its tasks is running.
const THREAD: u32 = 1;

pub struct Adapter {
    requests: Receiver<Json>,
    sender: Sender,
    bell: Arc<OnceLock<Bell>>,
    breakpoints: Breakpoints,
    /// The `launch` request. It is answered once the program has compiled.
    launch: RefCell<Json>,
    /// What the editor calls the first line.
    first_line: std::cell::Cell<u32>,
}

fn command_of(request: &Json) -> &str {
    request["command"].as_str().unwrap_or_default()
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

impl Adapter {
    /// Takes over the standard streams, so that nothing else can write between the messages.
    pub fn connect() -> io::Result<Adapter> {
        let mut input = BufReader::new(descriptor::duplicate(Standard::Input as i32)?);
        let sender = Sender::new(descriptor::duplicate(Standard::Output as i32)?);
        descriptor::replace(Standard::Input, io::pipe()?.0)?;
        for (stream, category) in [(Standard::Output, "stdout"), (Standard::Error, "stderr")] {
            // What commands and C code print comes this way.
            let ((mut reader, writer), mut events) = (io::pipe()?, Output::new(&sender, category));
            descriptor::replace(stream, writer)?;
            std::thread::spawn(move || io::copy(&mut reader, &mut events));
        }
        let ((queue, requests), bell) = (mpsc::channel(), Arc::<OnceLock<Bell>>::default());
        let (replies, ringer) = (sender.clone(), bell.clone());
        std::thread::spawn(move || {
            // These three cannot wait for a program that may be asleep.
            while let Some(request) = wire::read_message(&mut input) {
                match command_of(&request) {
                    "disconnect" => {
                        replies.respond(&request, Ok(json!({})));
                        break;
                    }
                    "threads" => {
                        let threads = json!({"threads": [{"id": THREAD, "name": "main"}]});
                        replies.respond(&request, Ok(threads));
                    }
                    "pause" => {
                        replies.respond(&request, Ok(json!({})));
                        ringer.get().map(Bell::pause);
                    }
                    _ => {
                        _ = queue.send(request);
                        ringer.get().map(Bell::ring);
                    }
                }
            }
            std::process::exit(0);
        });
        let (breakpoints, launch) = Default::default();
        Ok(Adapter { requests, sender, bell, breakpoints, launch, first_line: 1.into() })
    }

    /// Waits for `launch`, and gives what it asks for as the words of `corella debug`.
    pub fn wait_for_launch(&self) -> Outcome<Vec<OsString>> {
        for request in &self.requests {
            if command_of(&request) != "launch" {
                self.sender.respond(&request, self.configure(None, &request));
                continue;
            }
            self.launch.replace(request.clone());
            let arguments = &request["arguments"];
            if let Some(folder) = arguments["cwd"].as_str() {
                let failed = |error| format!("Cannot change to the folder '{folder}': {error}");
                std::env::set_current_dir(folder).map_err(failed)?;
            }
            let program = arguments["program"].as_str().ok_or("The settings name no 'program'")?;
            let words = |name: &str| items(&arguments[name]).filter_map(Json::as_str);
            let all = words("options").chain(["--", program]).chain(words("args"));
            return Ok(all.map(OsString::from).collect());
        }
        Err("The editor has gone".into())
    }

    /// Answers what comes after the run, until the editor disconnects.
    pub fn linger(&self) {
        self.requests
            .iter()
            .for_each(|it| self.sender.respond(&it, Err("The program has ended".into())));
    }

    fn announce(&self, stop: &Stop) {
        let (reason, text) = match &stop.reason {
            Reason::Entry => ("entry", None),
            Reason::Step | Reason::Finished(_) => ("step", None),
            Reason::Pause | Reason::Trap => ("pause", None),
            Reason::BadCondition(_, fault) => {
                ("breakpoint", Some(format!("The condition failed: {fault}")))
            }
            Reason::Breakpoint(breakpoint) => match breakpoint.trigger {
                Trigger::Line { .. } => ("breakpoint", None),
                Trigger::Sub(_) => ("function breakpoint", None),
                Trigger::Failure => ("exception", Some("An assertion has failed".into())),
                Trigger::Throw | Trigger::Uncaught => ("exception", stop.exception_message()),
            },
        };
        let mut body = json!({"reason": reason, "threadId": THREAD, "allThreadsStopped": true});
        if let Some(text) = text {
            (body["description"], body["text"]) = (json!(text), json!(text));
        }
        self.sender.event("stopped", body);
    }
}

impl FrontEnd for Adapter {
    fn breakpoints(&self) -> &Breakpoints {
        &self.breakpoints
    }

    fn attached(&self, session: &Session) {
        self.bell.get_or_init(|| session.bell.clone());
        // Nothing has been written, so there is nothing to fail.
        _ = session.vm.io.redirect(Standard::Output, self.output());
        _ = session.vm.io.redirect(Standard::Error, Box::new(Output::new(&self.sender, "stderr")));
    }

    fn before_run(&self, session: &Session) -> Option<Start> {
        let launch = self.launch.borrow();
        self.sender.respond(&launch, Ok(json!({})));
        self.sender.event("initialized", json!({}));
        for request in &self.requests {
            self.sender.respond(&request, self.configure(Some(session), &request));
            if command_of(&request) == "configurationDone" {
                break;
            }
        }
        if launch["arguments"]["noDebug"] == true {
            self.breakpoints.remove_where(|_| true);
        } else if launch["arguments"]["stopOnEntry"] == true {
            return Some(Start::AtFirstLine);
        }
        Some(Start::Run)
    }

    fn cannot_run(&self, message: &str) {
        self.sender.respond(&self.launch.borrow(), Err(message.into()));
    }

    fn stopped(&self, stop: &Stop) -> Resume {
        self.announce(stop);
        let mut examiner = Examiner::new(stop, self.first_line.get());
        for request in &self.requests {
            let resume = match command_of(&request) {
                "continue" => Resume::Continue,
                "next" | "stepIn" if request["arguments"]["granularity"] == "instruction" => {
                    Resume::Instruction
                }
                "next" => Resume::Next(stop.first_frame()),
                "stepIn" => Resume::Step,
                "stepOut" => Resume::Finish(stop.first_frame()),
                _ => {
                    let answer = examiner.answer(command_of(&request), &request["arguments"]);
                    let answer =
                        answer.unwrap_or_else(|| self.configure(Some(stop.session), &request));
                    self.sender.respond(&request, answer);
                    continue;
                }
            };
            self.sender.respond(&request, Ok(json!({"allThreadsContinued": true})));
            return resume;
        }
        Resume::Quit
    }

    fn attend(&self, session: &Session) {
        for request in self.requests.try_iter() {
            self.sender.respond(&request, self.configure(Some(session), &request));
        }
    }

    fn exited(&self, status: u8) -> bool {
        self.sender.event("exited", json!({"exitCode": status}));
        self.sender.event("terminated", json!({}));
        false
    }

    fn output(&self) -> Box<dyn Write> {
        Box::new(Output::new(&self.sender, "stdout"))
    }
}
