//! The arrays of one draw call.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};

use super::Highlights;
use super::cull::Runs;
use crate::layer::Layer;
use crate::{Array, Batch, BatchId, Detail, Flags, Marks};

/// The instances of one batch that are in view at one level of detail.
///
/// A list of sprites or points may also hold free slots, whose token is 0. Those are not drawn.
#[derive(Debug)]
pub struct DrawList {
    batch: BatchId,
    level: usize,
    detail: Detail,
    runs: Runs,
    /// The number of slots in `runs`.
    len: usize,
    /// The layers of this tick and the last.
    layers: [Arc<Layer>; 2],
    highlights: Highlights,
    arrays: Vec<Compacted>,
    carried: Option<u64>,
}

#[derive(Debug)]
struct Compacted {
    array: Array,
    /// Empty if the layer's own array can be used with no copy.
    words: Vec<u32>,
    revision: u64,
}

impl DrawList {
    pub(super) fn new() -> Self {
        Self {
            batch: BatchId(0),
            level: 0,
            detail: Detail::Point,
            runs: Runs::new(),
            len: 0,
            layers: Default::default(),
            highlights: Highlights::default(),
            arrays: Vec::new(),
            carried: None,
        }
    }

    /// The batch that the list draws.
    pub fn batch(&self) -> BatchId {
        self.batch
    }

    /// The level of detail, as a position in [`Batch::details`].
    pub fn level(&self) -> usize {
        self.level
    }

    /// What the instances are drawn as.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// How many elements each array has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each array that the material reads at this level, with its bytes and a revision that changes when the bytes do.
    /// Upload an array only when its revision changes.
    pub fn arrays(&self) -> impl Iterator<Item = (Array, &[u8], u64)> {
        self.arrays.iter().map(|Compacted { array, words, revision }| {
            let whole = || &layer_bytes(&self.layers, *array)[..self.len * array.stride()];
            let bytes = if words.is_empty() { whole() } else { cast_slice(words) };
            (*array, bytes, *revision)
        })
    }

    /// An earlier revision of [`Array::Pose`] whose bytes equal the present [`Array::Previous`], if there is one. A
    /// back end that still holds that buffer can skip the upload.
    pub fn carried_poses(&self) -> Option<u64> {
        self.carried
    }

    pub(super) fn update<M>(
        &mut self,
        batch: &Batch<M>,
        level: usize,
        mut runs: Runs,
        highlights: &Highlights,
        revision: u64,
    ) {
        let (detail, arrays) = &batch.info.details[level];
        let layers = [batch.current.clone(), batch.previous.clone()];
        let count = |runs: &Runs| runs.iter().map(ExactSizeIterator::len).sum::<usize>();
        let live = || layers[0].pages.iter().map(|it| it.live.count_ones() as usize).sum::<usize>();
        let (seen, slots) = (count(&runs), layers[0].owners.len());
        // Drawing a few free slots, which the shader discards, costs less than copying all the other slots.
        if !matches!(detail, Detail::Mesh(_)) && 4 * seen > 3 * slots && seen == live() {
            runs = std::iter::once(0..slots).collect();
        }
        if self.is_for(batch) && runs == self.runs {
            return self.highlight(highlights, revision);
        }
        // The last tick's poses can serve as the previous poses, if the list has the same slots.
        let can_reuse = Arc::ptr_eq(&self.layers[0], &batch.previous) && runs == self.runs;
        self.carried = self.arrays.first().filter(|_| can_reuse).map(|poses| poses.revision);

        (self.batch, self.level, self.detail, self.len) =
            (batch.id(), level, *detail, count(&runs));
        (self.runs, self.highlights) = (runs, highlights.clone());
        let blank = || Compacted { array: Array::Pose, words: Vec::new(), revision: 0 };
        self.arrays.resize_with(arrays.len(), blank);
        for (own, &array) in self.arrays.iter_mut().zip(arrays) {
            (own.array, own.revision) = (array, revision);
            own.fill(&layers, &self.runs, level, highlights);
        }
        self.layers = layers;
    }

    pub(super) fn is_for<M>(&self, batch: &Batch<M>) -> bool {
        Arc::ptr_eq(&self.layers[0], &batch.current)
    }

    pub(super) fn highlight(&mut self, highlights: &Highlights, revision: u64) {
        let marks = self.arrays.iter_mut().find(|own| own.array == Array::Marks);
        if let Some(marks) = marks.filter(|_| !self.highlights.is_same(highlights)) {
            marks.fill(&self.layers, &self.runs, self.level, highlights);
            (marks.revision, self.highlights) = (revision, highlights.clone());
        }
    }
}

impl Compacted {
    fn fill(
        &mut self,
        layers: &[Arc<Layer>; 2],
        runs: &Runs,
        level: usize,
        highlights: &Highlights,
    ) {
        self.gather(layer_bytes(layers, self.array), runs);
        if self.array != Array::Marks {
            return;
        }
        let marks: &mut [Marks] = cast_slice_mut(&mut self.words);
        for marks in &mut *marks {
            *marks = marks.or_fields(level as u16, highlights.everyone);
        }
        let Some(table) = &highlights.by_entity else { return };
        let owners = runs.iter().flat_map(|run| &layers[0].owners[run.clone()]);
        for (marks, owner) in marks.iter_mut().zip(owners) {
            let own = table.get(owner.index() as usize).filter(|(entity, _)| entity == owner);
            *marks = marks.or_fields(0, own.map_or(Flags::NONE, |&(_, flags)| flags));
        }
    }

    fn gather(&mut self, source: &[u8], runs: &Runs) {
        let (source, stride): (&[u32], usize) = (cast_slice(source), self.array.stride() / 4);
        self.words.clear();
        let is_front =
            matches!(&runs[..], [run] if run.start == 0 && run.end * stride <= source.len());
        if is_front && self.array != Array::Marks {
            return;
        }
        for run in runs {
            let end = self.words.len() + run.len() * stride;
            let [from, to] = [run.start, run.end].map(|slot| (slot * stride).min(source.len()));
            self.words.extend_from_slice(&source[from..to]);
            // A slot beyond the end of the previous layer counts as free in it.
            self.words.resize(end, 0);
        }
    }
}

fn layer_bytes([current, previous]: &[Arc<Layer>; 2], array: Array) -> &[u8] {
    if array == Array::Previous { previous.bytes(array) } else { current.bytes(array) }
}
