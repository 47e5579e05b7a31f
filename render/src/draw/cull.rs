//! Frustum culling, and the choice of a level of detail for each slot.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};

use super::motion::CameraMotion;
use crate::camera::depth_range;
use crate::layer::{PAGE, Page, bit_runs};
use crate::{Batch, Detail, Frame, Pose, View};

/// The least size in pixels for each level of mesh, coarsest first.
const MESH_PIXELS: [f32; 3] = [14.0, 28.0, 56.0];
const SPRITE_PIXELS: f32 = 3.5;
/// Over the triangle budget, the distances at which meshes are drawn shrink by this factor, one step at a time.
const BUDGET_STEP: f32 = 0.917;
/// The most such steps. More would show sprites larger than their tiles allow.
const MAX_BUDGET_STEPS: u32 = 16;
/// A shadow extends up to this many times as far as its caster.
const SHADOW_REACH: f32 = 1.5;

/// Runs of slots.
pub(super) type Runs = Vec<Range<usize>>;

pub(super) struct Culler {
    sides: [Vec4; 4],
    camera_margin: CameraMotion,
    eye: Vec3,
    focal_length: f32,
    /// The factor by which the triangle budget has shrunk the distances at which meshes are drawn.
    mesh_range: f32,
}

impl Culler {
    pub fn new<M>(frame: &Frame<M>, view: &View, camera_margin: CameraMotion) -> Self {
        let View { camera, triangles, .. } = view;
        let (sides, eye, focal_length) = (camera.sides(), camera.eye(), camera.focal_length());
        let mut culler = Self { sides, camera_margin, eye, focal_length, mesh_range: 1.0 };
        let near: Vec<_> = frame.batches.iter().map(|batch| culler.near_pages(batch)).collect();
        for _ in 0..MAX_BUDGET_STEPS {
            let each = frame.batches.iter().zip(&near);
            let total: usize = each.map(|(batch, near)| culler.triangles(batch, near)).sum();
            if total <= *triangles as usize {
                break;
            }
            culler.mesh_range *= BUDGET_STEP;
        }
        culler
    }

    /// The slots in view, for each of a batch's levels.
    pub fn cull<M>(&self, batch: &Batch<M>) -> Vec<Runs> {
        dispatch!(Level::new(), _ => self.cull_pages(batch))
    }

    #[inline(always)]
    fn cull_pages<M>(&self, batch: &Batch<M>) -> Vec<Runs> {
        let (limits, layer) = (self.limits(batch), &batch.current);
        let mut levels = vec![Runs::new(); limits.len() + 1];
        for (at, (page, poses)) in layer.pages.iter().zip(layer.poses.chunks(PAGE)).enumerate() {
            let Some(PageView { distances, margin, is_partial }) = self.test_page(batch, at) else {
                continue;
            };
            let [near, far] =
                distances.map(|squared| limits.partition_point(|&limit| squared > limit));
            let columns = (is_partial || near < far).then(|| Columns::new(poses, self.eye));
            let mut left = page.live;
            if let Some(columns) = columns.as_ref().filter(|_| is_partial) {
                let depths = self.sides.map(|side| side.dot(self.eye.extend(1.0)) + margin);
                for (side, depth) in self.sides.iter().zip(depths) {
                    if depth_range(side, page.low, page.high)[0] < -margin {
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
        // Slots follow the rows across the map, so starting from the nearer end reduces overdraw.
        let distance =
            |run: &Range<usize>| layer.poses[run.start].position().distance_squared(self.eye);
        for runs in &mut levels {
            let (front, back) = runs.split_at(runs.len() / 2);
            let step = 1 + front.len() / 16;
            let total =
                |half: &[_]| half[..front.len()].iter().step_by(step).map(distance).sum::<f32>();
            if total(back) < total(front) {
                runs.reverse();
            }
        }
        levels
    }

    /// Tests a page's bounds against the frustum. Returns `None` if the whole page is outside.
    #[inline(always)]
    fn test_page<M>(&self, batch: &Batch<M>, at: usize) -> Option<PageView> {
        let page = Some(&batch.current.pages[at]).filter(|page| page.live != 0)?;
        let (low, high) = (page.low - self.eye, self.eye - page.high);
        let distances = [low.max(high).max(Vec3::ZERO), low.min(high)].map(Vec3::length_squared);
        let scales = batch.current.scales.iter().skip(at * PAGE).take(PAGE);
        let reach =
            SHADOW_REACH * batch.info.reach * scales.fold(1.0, |most: f32, it| most.max(it.abs()));
        let CameraMotion { metres, radians } = self.camera_margin;
        let camera_margin = metres + radians * (distances[1].sqrt() + metres);
        let margin = reach + batch.current.squared_step.sqrt() + camera_margin;
        let ranges = self.sides.map(|it| depth_range(&it, page.low, page.high));
        let is_partial = ranges.iter().any(|[least, _]| *least < -margin);
        let is_visible = ranges.iter().all(|[_, most]| *most >= -margin);
        is_visible.then_some(PageView { distances, margin, is_partial })
    }

    /// The square of the distance at which each level but the last ends.
    fn limits<M>(&self, batch: &Batch<M>) -> Vec<f32> {
        let (details, span) = (&batch.info.details, batch.info.size * self.focal_length);
        let meshes =
            MESH_PIXELS[..details.len() - 2].iter().rev().map(|it| self.mesh_range * span / it);
        meshes.chain([span / SPRITE_PIXELS]).map(|distance| distance * distance).collect()
    }

    /// The squared distance and the instance count of each page in view that may be drawn as meshes.
    fn near_pages<M>(&self, batch: &Batch<M>) -> Vec<(f32, usize)> {
        let limits = self.limits(batch);
        let near = |(at, page): (usize, &Page)| {
            let squared = (0.5 * (page.low + page.high)).distance_squared(self.eye);
            (squared <= limits[limits.len() - 2] && self.test_page(batch, at).is_some())
                .then_some((squared, page.live.count_ones() as usize))
        };
        batch.current.pages.iter().enumerate().filter_map(near).collect()
    }

    fn triangles<M>(&self, batch: &Batch<M>, near: &[(f32, usize)]) -> usize {
        let (limits, info) = (self.limits(batch), &batch.info);
        let of_page = |&(squared, count): &(f32, usize)| {
            let level = limits.partition_point(|&limit| squared > limit);
            let Detail::Mesh(mesh) = info.details[level].0 else { return 0 };
            count * info.model.levels()[usize::from(mesh)].len() / 3
        };
        near.iter().map(of_page).sum()
    }
}

struct PageView {
    /// The squared distances from the eye to the page's nearest and farthest points.
    distances: [f32; 2],
    /// An instance this far outside a side plane may still be visible.
    margin: f32,
    /// Whether part of the page is beyond the margin, so that each slot must be tested.
    is_partial: bool,
}

/// A page's positions relative to the eye, with an array for each axis so that tests vectorise.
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

fn add_runs(runs: &mut Runs, first: usize, mask: u64) {
    for slots in bit_runs(mask).map(|span| first + span.start..first + span.end) {
        match runs.last_mut() {
            Some(last) if last.end == slots.start => last.end = slots.end,
            _ => runs.push(slots),
        }
    }
}
