//! Roots held by native code that is waiting for a call into PIR to return.
//!
//! Almost any vtable call can run PIR, so rooting by hand would be forgotten somewhere. Instead
//! every word on the native stack that points into a cell keeps that cell. Only a Rust collection
//! on the native *heap* needs to be a [`Rooted`](super::Rooted).

use super::{Blocks, Heap, RawCell};
use std::cell::Cell;
use std::hint::black_box;

/// Safe on the 2 MiB stack of a spawned thread.
const DEFAULT_STACK_BUDGET: usize = 1 << 20;

#[derive(Default)]
pub(super) struct NativeStack {
    /// The address above every native frame that may hold a reference; 0 outside [`Heap::enter`].
    base: Cell<usize>,
    budget: Cell<Option<usize>>,
    floor: Cell<usize>,
    reserve: Cell<usize>,
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u64;
    black_box(&raw const marker) as usize
}

/// Runs `body` in a frame of its own.
#[inline(never)]
pub(super) fn below<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Zeroes what calls that have returned left on the stack.
#[inline(never)]
pub(super) fn wipe_below() {
    black_box(&mut [0usize; 2048]);
}

impl Heap {
    /// Runs `body`, whose local variables then count as roots.
    #[inline]
    pub fn enter<R>(&self, body: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Cell<usize>, usize);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let base = &self.native_stack.base;
        let _restore = Restore(base, base.replace(base.get().max(stack_position())));
        let budget = self.native_stack.budget.get().unwrap_or(DEFAULT_STACK_BUDGET);
        let floor = &self.native_stack.floor;
        let _restore = Restore(floor, floor.replace(base.get().saturating_sub(budget)));
        let reserve = &self.native_stack.reserve;
        let _restore = Restore(reserve, reserve.replace(floor.get() + budget / 4));
        below(body)
    }

    /// Sets how many bytes of native stack may be used below the outermost [`Heap::enter`].
    pub fn set_stack_budget(&self, bytes: usize) {
        self.native_stack.budget.set(Some(bytes));
    }

    /// Where the last part of the native stack begins. Any code that can do without the
    /// stack leaves that part to native code, which cannot.
    #[inline]
    pub fn stack_reserve(&self) -> &Cell<usize> {
        &self.native_stack.reserve
    }

    #[inline]
    pub fn stack_is_low(&self) -> bool {
        stack_position() < self.stack_reserve().get()
    }

    #[inline]
    pub fn stack_is_exhausted(&self) -> bool {
        stack_position() < self.native_stack.floor.get()
    }
}

impl NativeStack {
    /// Inside [`Heap::enter`], the cells that the stack or a register points into.
    #[inline(never)]
    pub fn cells(&self, blocks: &Blocks) -> Vec<RawCell> {
        let registers = preserved_registers();
        if self.base.get() == 0 {
            return Vec::new();
        }
        let span = blocks.span();
        // Most words are far from the heap.
        let is_near = |word: &usize| span.start < *word && *word <= span.end;
        let mut words: Vec<usize> = registers.into_iter().filter(is_near).collect();
        for at in (stack_position()..self.base.get()).step_by(size_of::<usize>()) {
            // SAFETY: the range is this thread's stack, between a live frame and this one.
            let word = unsafe { (at as *const usize).read_volatile() };
            if is_near(&word) {
                words.push(word);
            }
        }
        // An optimiser may keep only the address just past a cell's end.
        let addresses = words.into_iter().flat_map(|word| [word, word - 1]);
        addresses.map(|at| blocks.cell_containing(at)).filter(|cell| !cell.is_null()).collect()
    }
}

/// The registers that a caller may keep values in across a call. On AArch64 they include eight
/// float registers, where an optimiser may leave a reference that it is only copying.
#[inline(always)]
fn preserved_registers() -> [usize; if cfg!(target_arch = "aarch64") { 19 } else { 8 }] {
    let mut saved = [0; _];
    // SAFETY: the instructions only store registers into `saved`, which has room for them.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12", "mov [rax + 24], r13",
            "mov [rax + 32], r14", "mov [rax + 40], r15", "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            in("rax") saved.as_mut_ptr(), options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            "stp d8, d9, [x0, 88]", "stp d10, d11, [x0, 104]", "stp d12, d13, [x0, 120]",
            "stp d14, d15, [x0, 136]",
            in("x0") saved.as_mut_ptr(), options(nostack),
        );
    }
    saved
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("Corella runs on x86-64 and AArch64");
