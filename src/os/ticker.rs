//! The clock that ends a task's turn. It is a thread, so that no signal is taken from a host.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

/// Rings once each time that it is set. Its thread ends when it is dropped.
pub struct Ticker {
    delays: Sender<Duration>,
    has_rung: Arc<AtomicBool>,
}

impl Ticker {
    pub fn start(ring: impl Fn() + Send + 'static) -> io::Result<Ticker> {
        let (delays, set) = mpsc::channel();
        let has_rung = Arc::new(AtomicBool::new(false));
        let ticker = Ticker { delays, has_rung: has_rung.clone() };
        std::thread::Builder::new().name("ticker".into()).spawn(move || {
            for delay in set {
                std::thread::sleep(delay);
                has_rung.store(true, SeqCst);
                ring();
            }
        })?;
        Ok(ticker)
    }

    pub fn set(&self, delay: Duration) {
        // The thread lasts as long as this end of the channel.
        _ = self.delays.send(delay);
    }

    /// Whether it has rung since this was last asked.
    pub fn has_rung(&self) -> bool {
        self.has_rung.swap(false, SeqCst)
    }
}
