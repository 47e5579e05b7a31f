//! Culls a frame, and compacts what is left into arrays for each batch and level of detail.

mod cull;
mod drift;
mod list;
mod view;

use cull::Culler;
use drift::Drift;
pub use list::DrawList;
pub use view::{Highlights, View};

use crate::{Camera, Frame};

/// What to draw of the frames of one [`Batches`](crate::Batches). It is kept from one picture to the
/// next, so that it knows what has changed.
#[derive(Debug, Default)]
pub struct DrawLists {
    /// By batch, and then by level.
    lists: Vec<Vec<DrawList>>,
    /// That of the last update.
    camera: Option<Camera>,
    /// The camera and the triangles that the lists were made for, and how far it may move.
    made_for: Option<(Camera, u32, Drift)>,
    /// It counts the updates, so a list that is dropped and made again repeats no revision.
    revision: u64,
}

impl DrawLists {
    /// Nothing to draw.
    pub fn new() -> Self {
        Self::default()
    }

    /// Brings the lists up to date. It runs on the calling thread alone, so it never waits for a tick.
    ///
    /// While the camera moves they take in a margin round the picture, and are kept until the frame
    /// changes or the camera leaves that.
    pub fn update<M>(&mut self, frame: &Frame<M>, view: &View) {
        let View { camera, triangles, highlights, .. } = view;
        self.revision += 1;
        let moved = self.camera.replace(*camera).map(|last| Drift::between(&last, camera));
        let has = |(batch, lists): (_, &Vec<DrawList>)| {
            lists.first().is_some_and(|list| list.is_of(batch))
        };
        let still_holds = self.lists.len() == frame.batches.len()
            && frame.batches.iter().zip(&self.lists).all(has)
            && self.made_for.is_some_and(|(old, budget, slack)| {
                budget == *triangles && Drift::between(&old, camera).is_within(slack)
            });
        if still_holds {
            let lists = self.lists.iter_mut().flatten();
            return lists.for_each(|list| list.highlight(highlights, self.revision));
        }
        let slack = moved.unwrap_or_default().foreseen(camera);
        let culler = Culler::new(frame, view, slack);
        self.made_for = Some((*camera, *triangles, slack));
        self.lists.resize_with(frame.batches.len(), Vec::new);
        for (batch, lists) in frame.batches.iter().zip(&mut self.lists) {
            let runs = culler.sort(batch);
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
