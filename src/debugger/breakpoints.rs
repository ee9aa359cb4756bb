//! Where the user wants the program to stop.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Trigger {
    Line {
        file: String,
        line: u32,
    },
    /// A sub's name, or the end of its full name, as in `Shape;area`.
    Sub(String),
    /// Any exception but a control exception or an `exit`.
    Throw,
    Uncaught,
    /// A line of TAP that says `not ok`.
    Failure,
}

impl std::fmt::Display for Trigger {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Trigger::Line { file, line } => write!(f, "at {file}:{line}"),
            Trigger::Sub(name) => write!(f, "in {name}"),
            Trigger::Throw => write!(f, "on a throw"),
            Trigger::Uncaught => write!(f, "on an uncaught exception"),
            Trigger::Failure => write!(f, "on a failed assertion"),
        }
    }
}

pub struct Breakpoint {
    pub number: usize,
    pub trigger: Trigger,
    /// PIR that must be true for it to count.
    pub condition: RefCell<Option<String>>,
    pub is_enabled: Cell<bool>,
    /// It is deleted once it has stopped the program.
    pub is_temporary: Cell<bool>,
    pub hits: Cell<u64>,
    /// How many more hits to pass over.
    pub ignored: Cell<u64>,
}

pub struct Breakpoints {
    all: RefCell<Vec<Rc<Breakpoint>>>,
    next_number: Cell<usize>,
    /// Counts additions and removals.
    version: Cell<u64>,
}

/// Number 0 is there from the start.
impl Default for Breakpoints {
    fn default() -> Breakpoints {
        let (all, next_number, version) = Default::default();
        let breakpoints = Breakpoints { all, next_number, version };
        breakpoints.add(Trigger::Uncaught, None);
        breakpoints
    }
}

impl Breakpoints {
    pub fn add(&self, trigger: Trigger, condition: Option<String>) -> Rc<Breakpoint> {
        let breakpoint = Rc::new(Breakpoint {
            number: self.next_number.replace(self.next_number.get() + 1),
            trigger,
            condition: condition.into(),
            is_enabled: true.into(),
            is_temporary: false.into(),
            hits: 0.into(),
            ignored: 0.into(),
        });
        self.all.borrow_mut().push(breakpoint.clone());
        self.version.update(|version| version + 1);
        breakpoint
    }

    pub fn remove_where(&self, is_unwanted: impl Fn(&Breakpoint) -> bool) {
        self.all.borrow_mut().retain(|breakpoint| !is_unwanted(breakpoint));
        self.version.update(|version| version + 1);
    }

    pub fn all(&self) -> Vec<Rc<Breakpoint>> {
        self.all.borrow().clone()
    }

    pub fn on(&self, trigger: &Trigger) -> Vec<Rc<Breakpoint>> {
        self.all.borrow().iter().filter(|it| it.trigger == *trigger).cloned().collect()
    }

    pub fn version(&self) -> u64 {
        self.version.get()
    }
}

/// Whether the user means the sub with this full name.
pub fn names_sub(wanted: &str, full_name: &str) -> bool {
    let wanted = wanted.strip_prefix("parrot;").unwrap_or(wanted);
    full_name.strip_suffix(wanted).is_some_and(|before| before.is_empty() || before.ends_with(';'))
}
