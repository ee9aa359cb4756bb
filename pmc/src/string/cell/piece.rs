//! Pieces that outlive the string that they were cut from.
//!
//! A substring shares its source's characters, so that cutting is O(1). But a small piece must not
//! keep a large source alive. The collector therefore follows a piece to its owner only at the
//! end, and if the live pieces are together much smaller than that, it copies them instead.

use super::{HEADER_WORDS, Header, Str, WIDE, width};
use crate::heap::{self, Heap, PIECE, RawCell, Tracer, record_header};
use hashbrown::HashMap;

/// What a copy takes besides its characters: its header, and about half a granule.
const COPY_OVERHEAD: usize = 2 * size_of::<usize>();

/// Whether copies of `bytes` in all would save enough of the owner's memory.
///
/// # Safety
/// `owner` is an allocated cell.
#[inline(always)]
pub(super) unsafe fn is_small_part(bytes: usize, owner: RawCell) -> bool {
    const NOT_WORTH_SAVING: usize = 128;
    // SAFETY: as for the caller.
    bytes + bytes / 2 + NOT_WORTH_SAVING < unsafe { heap::cell_size(owner) }
}

/// Pieces whose owners a collection is about to free, and their characters.
#[derive(Default)]
pub(crate) struct Detached {
    pieces: Vec<Str>,
    bytes: Vec<u8>,
}

impl Str {
    fn stored_bytes(self) -> usize {
        self.header().map_or(0, |header| header.len as usize * width(header.record & WIDE != 0))
    }
}

impl Detached {
    /// Takes the live pieces whose owners are unmarked. It marks the owners that are worth keeping.
    pub fn among(mut pieces: Vec<Str>, tracer: &mut Tracer) -> Detached {
        if pieces.is_empty() {
            return Detached::default();
        }
        let mut used = HashMap::<RawCell, usize>::new();
        for piece in &pieces {
            *used.entry(piece.owner()).or_default() += piece.stored_bytes() + COPY_OVERHEAD;
        }
        let mut bytes = Vec::new();
        // SAFETY: nothing has been freed yet, so each owner is there with its characters.
        pieces.retain(|piece| unsafe {
            let is_copied = is_small_part(used[&piece.owner()], piece.owner());
            if is_copied {
                bytes.extend(std::slice::from_raw_parts((*piece.0).data, piece.stored_bytes()));
            } else {
                tracer.mark(piece.owner());
            }
            is_copied
        });
        Detached { pieces, bytes }
    }

    /// Gives each piece an owner of its own. Call it as soon as the heap can allocate again.
    pub fn rehouse(self, heap: &Heap) {
        let mut rest = &self.bytes[..];
        for piece in self.pieces {
            let bytes;
            (bytes, rest) = rest.split_at(piece.stored_bytes());
            let owner = heap.alloc(size_of::<usize>() + bytes.len());
            // SAFETY: the new cell has room for a header and the bytes. The piece is alive, and no
            // native code holds it, or its old owner would have been marked.
            unsafe {
                owner.write(record_header(0, 0));
                let data = owner.add(1).cast::<u8>();
                data.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                let header = piece.raw().cast::<Header>();
                (*header).record &= !PIECE;
                (*header).data = data;
                piece.raw().add(HEADER_WORDS).write(owner as usize);
                heap::write_barrier(piece.raw());
            }
        }
    }
}
