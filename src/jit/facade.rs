//! The types that the JIT and its twin both show to the rest.

/// What became of a call from native code that was offered to compiled code.
pub enum FramelessCall {
    /// Nothing has run.
    Declined,
    /// Its results are left as any native call's are.
    Returned,
    /// `resume_after_exit` must follow.
    Exited,
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub compiles: usize,
    /// Exits for a failed guard or for code that had not run before.
    pub bailouts: usize,
    pub discards: usize,
    pub code_bytes: usize,
    pub time: std::time::Duration,
}
