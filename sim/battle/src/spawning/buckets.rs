//! A coarse index of bodies that can be added to, one at a time.

use throng_crowd::Body;
use throng_math::{Vec2, max};

use crate::rules::Area;

/// A bucket is at least this many metres wide, and there are at most this many along a side.
const LEAST_SIDE: f32 = 8.0;
const MAX_ACROSS: f32 = 128.0;
const NONE: u32 = u32::MAX;

/// Each bucket is a linked list.
pub(super) struct Buckets {
    per_metre: f32,
    across: usize,
    /// By bucket, row after row: its latest body.
    heads: Vec<u32>,
    /// Each body, and the one before it in its bucket.
    bodies: Vec<(Body, u32)>,
}

impl Buckets {
    pub fn new(extent: Vec2) -> Self {
        let longest = max(extent.x, extent.y);
        let per_metre = max(LEAST_SIDE, longest / MAX_ACROSS).recip();
        let across = (longest * per_metre) as usize + 1;
        Self { per_metre, across, heads: vec![NONE; across * across], bodies: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, body: Body) {
        let [x, y] = self.bucket_at(body.position);
        let before =
            std::mem::replace(&mut self.heads[y * self.across + x], self.bodies.len() as u32);
        self.bodies.push((body, before));
    }

    /// Replaces `found` by the bodies whose centres are in an area.
    pub fn find(&self, area: Area, found: &mut Vec<Body>) {
        found.clear();
        let ([left, top], [right, bottom]) = (self.bucket_at(area.low), self.bucket_at(area.high));
        for bucket in (top..=bottom).flat_map(|y| (left..=right).map(move |x| y * self.across + x))
        {
            let mut next = self.heads[bucket];
            while let Some(&(body, before)) = self.bodies.get(next as usize) {
                found.extend(area.contains(body.position).then_some(body));
                next = before;
            }
        }
    }

    #[inline]
    fn bucket_at(&self, point: Vec2) -> [usize; 2] {
        (point * self.per_metre)
            .to_array()
            .map(|buckets| (buckets as u32 as usize).min(self.across - 1))
    }
}
