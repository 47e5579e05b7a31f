//! Decides which slots are in view, and at which level of detail.

use std::ops::Range;

use glam::{Vec3, Vec4};

use crate::layer::{PAGE, Page, ones};
use crate::{Batch, Detail, Frame, View};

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
    eye: Vec3,
    focal_length: f32,
    /// What the budget leaves of the distances at which meshes are drawn.
    share: f32,
}

impl Culler {
    pub fn new<M>(frame: &Frame<M>, View { camera, triangles, .. }: &View) -> Self {
        let (sides, eye, focal_length) = (camera.sides(), camera.eye(), camera.focal_length());
        let mut culler = Self { sides, eye, focal_length, share: 1.0 };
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
        let (limits, layer) = (self.limits(batch), &batch.current);
        let level = |squared: f32| limits.iter().filter(|&&limit| squared > limit).count();
        let mut levels = vec![Runs::new(); limits.len() + 1];
        let mut masks = vec![0_u64; levels.len()];
        for (at, page) in layer.pages.iter().enumerate() {
            let (first, reach) = (at * PAGE, reach(batch, at));
            let [least, most] = self.depth_inside(page);
            if page.live == 0 || most < -reach {
                continue;
            }
            let [near, far] = self.squared_distances(page).map(level);
            if least >= -reach && near == far {
                add_runs(&mut levels[near], first, page.live);
                continue;
            }
            for slot in ones(page.live) {
                let point = layer.poses[first + slot].position();
                let is_inside =
                    |all: bool, side: &Vec4| all & (side.dot(point.extend(1.0)) >= -reach);
                let is_seen = least >= -reach || self.sides.iter().fold(true, is_inside);
                let own = if near == far { near } else { level(point.distance_squared(self.eye)) };
                masks[own] |= u64::from(is_seen) << slot;
            }
            for (runs, mask) in levels.iter_mut().zip(&mut masks) {
                add_runs(runs, first, std::mem::take(mask));
            }
        }
        levels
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
            (squared <= limits[limits.len() - 2] && self.depth_inside(page)[1] >= -reach(batch, at))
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

    /// Bounds on how far inside the picture's nearest side any point of a page is.
    fn depth_inside(&self, page: &Page) -> [f32; 2] {
        let (middle, half) =
            ((0.5 * (page.low + page.high)).extend(1.0), 0.5 * (page.high - page.low));
        self.sides.iter().fold([f32::MAX; 2], |[least, most], side| {
            let (depth, spread) = (side.dot(middle), side.truncate().abs().dot(half));
            [least.min(depth - spread), most.min(depth + spread)]
        })
    }

    /// To the nearest and the farthest point of a page.
    fn squared_distances(&self, page: &Page) -> [f32; 2] {
        let (low, high) = (page.low - self.eye, self.eye - page.high);
        [low.max(high).max(Vec3::ZERO), low.min(high)].map(Vec3::length_squared)
    }
}

/// How far from its position anything in a page can show, at any moment of the tick.
fn reach<M>(batch: &Batch<M>, page: usize) -> f32 {
    let scales = batch.current.scales.iter().skip(page * PAGE).take(PAGE);
    let scale = scales.fold(1.0, |most: f32, scale| most.max(scale.abs()));
    SHADOW * batch.recipe.reach * scale + 3_f32.sqrt() * batch.current.pages[page].step
}

fn add_runs(runs: &mut Runs, first: usize, mask: u64) {
    let (starts, ends) = (mask & !(mask << 1), mask & !(mask >> 1));
    for (start, end) in ones(starts).zip(ones(ends)) {
        match runs.last_mut() {
            Some(last) if last.end == first + start => last.end = first + end + 1,
            _ => runs.push(first + start..first + end + 1),
        }
    }
}
