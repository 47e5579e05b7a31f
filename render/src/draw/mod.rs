//! Culls a frame, and compacts what is left into arrays for each batch and level of detail.

mod cull;
mod list;
mod view;

use cull::Culler;
pub use list::DrawList;
pub use view::{Highlights, View};

use crate::Frame;

/// What to draw of the frames of one [`Batches`](crate::Batches). It is kept from one picture to the
/// next, so that it knows what has changed.
#[derive(Debug, Default)]
pub struct DrawLists {
    /// By batch, and then by level.
    lists: Vec<Vec<DrawList>>,
}

impl DrawLists {
    /// Nothing to draw.
    pub fn new() -> Self {
        Self::default()
    }

    /// Brings the lists up to date. It runs on the calling thread alone, so it never waits for a tick.
    pub fn update<M>(&mut self, frame: &Frame<M>, view: &View) {
        let culler = Culler::new(frame, view);
        self.lists.resize_with(frame.batches.len(), Vec::new);
        for (batch, lists) in frame.batches.iter().zip(&mut self.lists) {
            let runs = culler.sort(batch);
            lists.resize_with(runs.len(), DrawList::new);
            for (level, (list, runs)) in lists.iter_mut().zip(runs).enumerate() {
                list.update(batch, level, runs, &view.highlights);
            }
        }
    }

    /// The lists that have something in them. Each is one draw call.
    pub fn iter(&self) -> impl Iterator<Item = &DrawList> {
        self.lists.iter().flatten().filter(|list| !list.is_empty())
    }
}
