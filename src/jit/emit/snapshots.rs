//! Describing values so that a deoptimisation can rebuild them.

use super::cells::{VirtualCell, words_of};
use super::ir::{Value, WORD};
use super::state::Content;
use super::{Emitter, Place};
use crate::code::Pc;
use crate::jit::compiled::{CellOrigins, Origin};

/// Gathers the values to save, and the virtual cells that are made of them.
pub struct Describer<'a> {
    places: &'a [Place],
    virtual_cells: &'a [VirtualCell],
    saved: Vec<Content>,
    cells: Vec<(u32, Box<[Origin]>)>,
    /// Where a promise was made that no deoptimisation from here could keep.
    broken_promise: Option<Pc>,
}

impl<'a> Describer<'a> {
    pub fn new(places: &'a [Place], virtual_cells: &'a [VirtualCell]) -> Self {
        let (saved, cells, broken_promise) = Default::default();
        Describer { places, virtual_cells, saved, cells, broken_promise }
    }

    /// How many words it takes to save them.
    pub fn words(&self) -> usize {
        self.saved.len()
    }

    pub fn origin(&mut self, content: Content) -> Origin {
        match content {
            Content::Constant(bits) => Origin::Constant(bits),
            Content::Spilled(place, kind) => Origin::Spilled(kind, place),
            Content::Cell { id, offset } => Origin::Cell(self.cell(id), offset),
            Content::Box { kind, .. } => Origin::Box(kind, self.save(content)),
            Content::Value(_) | Content::InFrame => Origin::Saved(self.save(content)),
            Content::Promise { site, activation } => {
                let depth = self.places.iter().position(|place| Some(place.id) == activation);
                if depth.is_none() {
                    self.broken_promise = Some(site);
                }
                Origin::Frame(depth.unwrap_or(0), site)
            }
        }
    }

    fn save(&mut self, content: Content) -> usize {
        self.saved.iter().position(|&saved| saved == content).unwrap_or_else(|| {
            self.saved.push(content);
            self.saved.len() - 1
        })
    }

    fn cell(&mut self, id: u32) -> usize {
        self.cells.iter().position(|cell| cell.0 == id).unwrap_or_else(|| {
            let words = words_of(self.virtual_cells, id).iter();
            let origins = words.map(|word| self.origin(word.content)).collect();
            self.cells.push((id, origins));
            self.cells.len() - 1
        })
    }
}

impl Emitter<'_> {
    /// Stores what the origins refer to from this address on, and gives those of the cells.
    pub fn save_described(&mut self, described: Describer, address: Value) -> CellOrigins {
        if let Some(site) = described.broken_promise {
            self.refuse(site);
        }
        for (index, content) in described.saved.into_iter().enumerate() {
            if let Content::Value(value) | Content::Box { number: value, .. } = content {
                self.unseen(|emitter| emitter.store(value, address, index * WORD));
            }
        }
        described.cells.into_iter().map(|cell| cell.1).collect()
    }
}
