//! The letters between threads, and how a thread is told of one.

use super::{Export, Parcel};
use crate::Standard;
use crate::os::poller::Waker;
use pmc::heap::{Request, Requester};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// A sleeping thread is not woken for a [`Letter::Release`], until it has this many letters.
const MOST_UNREAD: usize = 1024;

/// A task, as it goes to the thread that is to run it.
pub struct Consignment {
    /// What the task will be known by.
    pub name: Arc<Export>,
    /// An instance of a subclass of Task, with its own attributes only.
    pub shell: Option<Parcel>,
    pub code: Parcel,
    pub data: Parcel,
    /// The object that `data` is a copy of.
    pub origin: Option<Parcel>,
    pub shared: Vec<Parcel>,
    pub messages: Vec<Parcel>,
}

/// What a Proxy wants of its object.
pub enum Question {
    /// A copy of it alone, whose references are shared.
    Snapshot,
    /// A copy of it and of all that it leads to.
    Copy,
    Count,
    Element(Parcel, pmc::Kind),
    Method(String),
    /// Calls it with these arguments, in a task.
    Call(Vec<Parcel>),
}

/// The results, or an exception.
pub type Answer = Result<Vec<Parcel>, Parcel>;

pub enum Letter {
    Start(Box<Consignment>),
    Message(Arc<Export>, Parcel),
    Kill(Arc<Export>),
    /// Asks for a [`Letter::Done`].
    Watch {
        task: Arc<Export>,
        watcher: Arc<Export>,
    },
    Done {
        task: Arc<Export>,
        watcher: Arc<Export>,
        failure: Parcel,
        flags: i64,
    },
    Ask {
        about: Arc<Export>,
        question: Question,
        from: Arc<Inbox>,
        ticket: u64,
    },
    Answer(u64, Answer),
    /// No other thread refers to the export with this number any more.
    Release(u64),
    /// A worker's output, for the main thread.
    Lines(Standard, Vec<u8>),
    /// A worker's task has ended the program with this status.
    Exit(i64),
    /// The program has ended.
    Stop,
}

/// Counts the threads that may yet do something unasked. At 0 the program is over, or in deadlock.
#[derive(Default)]
pub struct Activity {
    busy: AtomicUsize,
    pub main_waker: OnceLock<Arc<Waker>>,
}

impl Activity {
    pub fn has_ceased(&self) -> bool {
        self.busy.load(SeqCst) == 0
    }

    fn lose_one(&self) {
        if self.busy.fetch_sub(1, SeqCst) == 1 {
            self.wake_main();
        }
    }

    pub fn wake_main(&self) {
        if let Some(waker) = self.main_waker.get() {
            // It fails only if the descriptor is closed, and the waker owns that.
            _ = waker.wake();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Awake,
    Asleep,
    /// It sleeps, and only a letter can wake it. It does not count as busy.
    Stuck,
    Gone,
}

struct State {
    letters: VecDeque<Letter>,
    reader: Reader,
}

pub struct Inbox {
    state: Mutex<State>,
    bell: OnceLock<(Requester, Arc<Waker>)>,
    activity: Arc<Activity>,
    /// How many tasks from other threads it has that have not ended.
    pub load: AtomicUsize,
}

/// No lock here is held while code runs that could panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Inbox {
    pub fn new(activity: &Arc<Activity>) -> Arc<Inbox> {
        activity.busy.fetch_add(1, SeqCst);
        Arc::new(Inbox {
            state: Mutex::new(State { letters: VecDeque::new(), reader: Reader::Awake }),
            bell: OnceLock::new(),
            activity: activity.clone(),
            load: AtomicUsize::new(0),
        })
    }

    /// Says how to reach its thread, while that runs and while it sleeps.
    pub fn open(&self, requester: Requester, waker: Arc<Waker>) {
        self.bell.get_or_init(|| (requester, waker));
    }

    /// Says whether its thread is still there.
    pub fn post(&self, letter: Letter) -> bool {
        let mut state = lock(&self.state);
        let reader = state.reader;
        if reader == Reader::Gone {
            // Dropping a letter can post others.
            drop(state);
            return false;
        }
        let can_wait = matches!(letter, Letter::Release(_)) && state.letters.len() < MOST_UNREAD;
        state.letters.push_back(letter);
        if can_wait && reader != Reader::Awake {
            return true;
        }
        self.rouse(&mut state);
        drop(state);
        if let Some((requester, _)) = self.bell.get() {
            requester.raise(Request::Schedule);
        }
        if reader != Reader::Awake {
            self.ring();
        }
        true
    }

    /// Makes its thread look again at what it waits for.
    pub fn ring(&self) {
        if let Some((_, waker)) = self.bell.get() {
            _ = waker.wake();
        }
    }

    fn rouse(&self, state: &mut State) {
        if state.reader == Reader::Stuck {
            self.activity.busy.fetch_add(1, SeqCst);
        }
        state.reader = Reader::Awake;
    }

    /// Moves all its letters to the end of `fetched`. One lock for them all keeps senders going.
    pub fn fetch(&self, fetched: &mut VecDeque<Letter>) {
        let letters = &mut lock(&self.state).letters;
        if fetched.is_empty() {
            std::mem::swap(fetched, letters);
        } else {
            fetched.append(letters);
        }
    }

    /// Its thread is about to wait on its poller. Says whether it may, having no letters.
    pub fn fall_asleep(&self, is_stuck: bool) -> bool {
        let mut state = lock(&self.state);
        if !state.letters.is_empty() {
            return false;
        }
        if state.reader != Reader::Gone {
            state.reader = if is_stuck { Reader::Stuck } else { Reader::Asleep };
            if is_stuck {
                self.activity.lose_one();
            }
        }
        true
    }

    pub fn wake_up(&self) {
        let mut state = lock(&self.state);
        if state.reader != Reader::Gone {
            self.rouse(&mut state);
        }
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).reader == Reader::Gone
    }

    /// Refuses letters from now on, and drops those that are unread.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        let (unread, reader) = (std::mem::take(&mut state.letters), state.reader);
        state.reader = Reader::Gone;
        drop(state);
        drop(unread);
        self.load.store(0, SeqCst);
        if matches!(reader, Reader::Awake | Reader::Asleep) {
            self.activity.lose_one();
        }
    }
}
