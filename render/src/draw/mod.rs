//! Culls a frame, and compacts the visible slots into a draw list for each batch and level of detail.
//!
//! ```text
//! slots of a batch   0 1 2 3 4 5 6 7 8
//! level of detail    0 0 - 1 1 - - 0 0      "-" is culled or free
//! list for level 0   runs [0..2] [7..9]  -> poses [0 1 7 8], marks [0 1 7 8], ...
//! list for level 1   runs [3..5]         -> poses [3 4], marks [3 4], ...
//! ```
//!
//! - A list has one array for each that the material reads at its level. All have the same slots in the same order.
//! - A list that is one run from slot 0 borrows the layer's own arrays. Marks are always copied, as the level and the
//!   highlights are added to them.
//! - An array's revision changes whenever its bytes do, and is never used again.

mod cull;
mod list;
mod motion;
mod view;

use cull::Culler;
pub use list::DrawList;
use motion::CameraMotion;
pub use view::{Highlights, View};

use crate::{Camera, Frame};

/// The draw lists for the frames of one [`Batches`](crate::Batches). Keep it from one picture to the next, so that it
/// can tell what has changed.
#[derive(Debug, Default)]
pub struct DrawLists {
    /// By batch, and then by level.
    lists: Vec<Vec<DrawList>>,
    /// The camera of the last update.
    camera: Option<Camera>,
    /// The camera and the triangle budget that the lists were built for, and how far the camera may move.
    built_for: Option<(Camera, u32, CameraMotion)>,
    /// Counts the updates, so that a list that is dropped and rebuilt repeats no revision.
    revision: u64,
}

impl DrawLists {
    /// Nothing to draw.
    pub fn new() -> Self {
        Self::default()
    }

    /// Brings the lists up to date. It runs on the calling thread alone, so it never waits for a tick.
    ///
    /// While the camera moves, the lists include a margin round the picture. They are kept until the frame changes or
    /// the camera leaves that margin.
    pub fn update<M>(&mut self, frame: &Frame<M>, view: &View) {
        let View { camera, triangles, highlights, .. } = view;
        self.revision += 1;
        let moved = self.camera.replace(*camera).map(|last| CameraMotion::between(&last, camera));
        let has = |(batch, lists): (_, &Vec<DrawList>)| {
            lists.first().is_some_and(|list| list.is_for(batch))
        };
        let is_current = self.lists.len() == frame.batches.len()
            && frame.batches.iter().zip(&self.lists).all(has)
            && self.built_for.is_some_and(|(old, budget, camera_margin)| {
                budget == *triangles && CameraMotion::between(&old, camera).is_within(camera_margin)
            });
        if is_current {
            let lists = self.lists.iter_mut().flatten();
            return lists.for_each(|list| list.highlight(highlights, self.revision));
        }
        let camera_margin = moved.unwrap_or_default().margin(camera);
        let culler = Culler::new(frame, view, camera_margin);
        self.built_for = Some((*camera, *triangles, camera_margin));
        self.lists.resize_with(frame.batches.len(), Vec::new);
        for (batch, lists) in frame.batches.iter().zip(&mut self.lists) {
            let runs = culler.cull(batch);
            lists.resize_with(runs.len(), DrawList::new);
            for (level, (list, runs)) in lists.iter_mut().zip(runs).enumerate() {
                list.update(batch, level, runs, highlights, self.revision);
            }
        }
    }

    /// The lists that have something in them. Each is one draw call.
    pub fn iter(&self) -> impl Iterator<Item = &DrawList> {
        self.lists.iter().flatten().filter(|list| !list.is_empty())
    }
}
