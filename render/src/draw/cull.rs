//! Decides which slots are in view, and at which level of detail.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};

use super::drift::Drift;
use crate::layer::{PAGE, Page, spans};
use crate::{Batch, Detail, Frame, Pose, View};

/// The least height in pixels for the coarsest mesh, the next finer, and the one before that.
const MESH_PIXELS: [f32; 3] = [14.0, 28.0, 56.0];
const SPRITE_PIXELS: f32 = 3.5;
/// Over the budget, meshes give way in steps of this much, at most so many times. A sprite can be
/// only so large.
const THRIFT: (f32, i32) = (0.917, 16);
/// A shadow reaches this many times as far as what casts it.
const SHADOW: f32 = 1.5;

/// Runs of slots.
pub(super) type Runs = Vec<Range<usize>>;

pub(super) struct Culler {
    sides: [Vec4; 4],
    slack: Drift,
    eye: Vec3,
    focal_length: f32,
    /// What the budget leaves of the distances at which meshes are drawn.
    share: f32,
}

impl Culler {
    pub fn new<M>(frame: &Frame<M>, View { camera, triangles, .. }: &View, slack: Drift) -> Self {
        let (sides, eye, focal_length) = (camera.sides(), camera.eye(), camera.focal_length());
        let mut culler = Self { sides, slack, eye, focal_length, share: 1.0 };
        let near: Vec<_> = frame.batches.iter().map(|batch| culler.near_pages(batch)).collect();
        for _ in 0..THRIFT.1 {
            let each = frame.batches.iter().zip(&near);
            if each.map(|(it, near)| culler.triangles(it, near)).sum::<usize>()
                <= *triangles as usize
            {
                break;
            }
            culler.share *= THRIFT.0;
        }
        culler
    }

    /// The slots in view, for each of a batch's levels.
    pub fn sort<M>(&self, batch: &Batch<M>) -> Vec<Runs> {
        dispatch!(Level::new(), _ => self.sort_pages(batch))
    }

    #[inline(always)]
    fn sort_pages<M>(&self, batch: &Batch<M>) -> Vec<Runs> {
        let (limits, layer) = (self.limits(batch), &batch.current);
        let mut levels = vec![Runs::new(); limits.len() + 1];
        for (at, (page, poses)) in layer.pages.iter().zip(layer.poses.chunks(PAGE)).enumerate() {
            let Some(Placing { distances, margin, is_cut }) = self.place(batch, at) else {
                continue;
            };
            let [near, far] =
                distances.map(|squared| limits.partition_point(|&limit| squared > limit));
            let columns = (is_cut || near < far).then(|| Columns::new(poses, self.eye));
            let mut left = page.live;
            if let Some(columns) = columns.as_ref().filter(|_| is_cut) {
                let depths = self.sides.map(|side| side.dot(self.eye.extend(1.0)) + margin);
                for (side, depth) in self.sides.iter().zip(depths) {
                    if depth_range(side, page)[0] < -margin {
                        left &=
                            columns.bits(|x, y, z| x * side.x + y * side.y + z * side.z >= -depth);
                    }
                }
            }
            for level in near..=far {
                let beyond = columns.as_ref().filter(|_| level < far).map_or(0, |columns| {
                    columns.bits(|x, y, z| x * x + y * y + z * z > limits[level])
                });
                add_runs(&mut levels[level], at * PAGE, left & !beyond);
                left &= beyond;
            }
        }
        // Slots follow the rows across the map. From the nearer end, less is drawn only to be hidden.
        let distance =
            |run: &Range<usize>| layer.poses[run.start].position().distance_squared(self.eye);
        for runs in &mut levels {
            let (front, back) = runs.split_at(runs.len() / 2);
            let total = |half: &[Range<usize>]| {
                half.iter()
                    .take(front.len())
                    .step_by(1 + front.len() / 16)
                    .map(distance)
                    .sum::<f32>()
            };
            if total(back) < total(front) {
                runs.reverse();
            }
        }
        levels
    }

    /// Where a page is, unless none of it can be seen.
    #[inline(always)]
    fn place<M>(&self, batch: &Batch<M>, at: usize) -> Option<Placing> {
        let page = Some(&batch.current.pages[at]).filter(|page| page.live != 0)?;
        let (low, high) = (page.low - self.eye, self.eye - page.high);
        let distances = [low.max(high).max(Vec3::ZERO), low.min(high)].map(Vec3::length_squared);
        let scales = batch.current.scales.iter().skip(at * PAGE).take(PAGE);
        let reach =
            SHADOW * batch.recipe.reach * scales.fold(1.0, |most: f32, it| most.max(it.abs()));
        let slack =
            self.slack.metres + self.slack.radians * (distances[1].sqrt() + self.slack.metres);
        let (margin, ranges) = (
            reach + batch.current.squared_step.sqrt() + slack,
            self.sides.map(|it| depth_range(&it, page)),
        );
        let is_cut = ranges.iter().any(|[least, _]| *least < -margin);
        ranges.iter().all(|[_, most]| *most >= -margin).then_some(Placing {
            distances,
            margin,
            is_cut,
        })
    }

    /// The square of the distance at which each level but the last ends.
    fn limits<M>(&self, batch: &Batch<M>) -> Vec<f32> {
        let (details, span) = (&batch.recipe.details, batch.recipe.size * self.focal_length);
        let meshes = MESH_PIXELS[..details.len() - 2].iter().rev().map(|it| self.share * span / it);
        meshes.chain([span / SPRITE_PIXELS]).map(|distance| distance * distance).collect()
    }

    /// The squared distance and the count of each page in view that may be drawn as meshes.
    fn near_pages<M>(&self, batch: &Batch<M>) -> Vec<(f32, usize)> {
        let limits = self.limits(batch);
        let near = |(at, page): (usize, &Page)| {
            let squared = (0.5 * (page.low + page.high)).distance_squared(self.eye);
            (squared <= limits[limits.len() - 2] && self.place(batch, at).is_some())
                .then_some((squared, page.live.count_ones() as usize))
        };
        batch.current.pages.iter().enumerate().filter_map(near).collect()
    }

    fn triangles<M>(&self, batch: &Batch<M>, near: &[(f32, usize)]) -> usize {
        let (limits, recipe) = (self.limits(batch), &batch.recipe);
        let of_page = |&(squared, count): &(f32, usize)| match recipe.details
            [limits.partition_point(|&limit| squared > limit)]
        .0
        {
            Detail::Mesh(level) => count * recipe.model.levels()[usize::from(level)].len() / 3,
            _ => 0,
        };
        near.iter().map(of_page).sum()
    }
}

struct Placing {
    /// Squared, to its nearest and its farthest point.
    distances: [f32; 2],
    /// What is this far outside a side may still show.
    margin: f32,
    /// Whether some of it is farther out than that.
    is_cut: bool,
}

/// A page's positions from the eye, an axis to an array, so that a test of all is vectorised.
struct Columns([[f32; PAGE]; 3]);

impl Columns {
    #[inline(always)]
    fn new(poses: &[Pose], eye: Vec3) -> Self {
        let mut columns = [[0.0; PAGE]; 3];
        for (slot, pose) in poses.iter().take(PAGE).enumerate() {
            [columns[0][slot], columns[1][slot], columns[2][slot]] =
                (pose.position() - eye).to_array();
        }
        Self(columns)
    }

    /// A bit for each slot that passes.
    #[inline(always)]
    fn bits(&self, test: impl Fn(f32, f32, f32) -> bool) -> u64 {
        let [xs, ys, zs] = &self.0;
        let mut passes = [0; PAGE];
        for slot in 0..PAGE {
            passes[slot] = test(xs[slot], ys[slot], zs[slot]).into();
        }
        // The product gathers the lowest bit of each of eight bytes in its top byte.
        let eight =
            |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        passes.as_chunks().0.iter().rev().fold(0, |bits, bytes| bits << 8 | eight(bytes))
    }
}

/// Bounds on how far inside a side the points of a page are.
fn depth_range(side: &Vec4, page: &Page) -> [f32; 2] {
    let (middle, half) = (0.5 * (page.low + page.high), 0.5 * (page.high - page.low));
    let (depth, spread) = (side.dot(middle.extend(1.0)), side.truncate().abs().dot(half));
    [depth - spread, depth + spread]
}

fn add_runs(runs: &mut Runs, first: usize, mask: u64) {
    for slots in spans(mask).map(|span| first + span.start..first + span.end) {
        match runs.last_mut() {
            Some(last) if last.end == slots.start => last.end = slots.end,
            _ => runs.push(slots),
        }
    }
}
