//! A spatial index of discs of many sizes.
//!
//! A grid's cells must be as wide as its largest disc, so each tier of sizes has its own. The tiers
//! follow from the bodies of the last build alone, never from those before.

mod queries;
mod rivals;
mod tier;

use rayon::prelude::*;
use throng_math::Vec2;

pub(crate) use self::tier::{Class, Tier};
use crate::grid::MIN_TASK;
use crate::{Gait, Grid};

/// A unit, as the index sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// Its centre.
    pub position: Vec2,
    /// A position in the list that [`Space::new`] was given.
    pub gait: u16,
    /// Bodies of other sides are its rivals.
    pub side: u8,
}

/// Where all the bodies are. Every search covers walkers and flyers, and visits them in an order
/// that depends only on the input.
#[derive(Debug)]
pub struct Space {
    extent: Vec2,
    gaits: Vec<Gait>,
    /// By gait: whether any body has it.
    used: Vec<bool>,
    /// By gait, for those in use.
    tier_of: Vec<usize>,
    /// In order of their least radius.
    tiers: Vec<Tier>,
    bodies: Vec<Body>,
}

impl Space {
    /// An empty space from the origin to `extent`. Bodies outside it are still found.
    ///
    /// # Panics
    /// Unless `extent` and each radius are positive, each speed is at least 0, and all are finite.
    pub fn new(extent: Vec2, gaits: &[Gait]) -> Self {
        assert!(extent.cmpgt(Vec2::ZERO).all() && extent.is_finite(), "a space of {extent}");
        for gait in gaits {
            let is_finite = (2.0 * gait.radius + gait.speed).is_finite();
            assert!(gait.radius > 0.0 && gait.speed >= 0.0 && is_finite, "{gait:?}");
        }
        let (used, tier_of, tiers, bodies) = Default::default();
        Self { extent, gaits: gaits.to_vec(), used, tier_of, tiers, bodies }
    }

    /// The side of a cell in the grid of the smallest bodies, if there are any.
    pub fn least_cell(&self) -> Option<f32> {
        self.tiers.first().map(|tier| tier.grid.cell_side())
    }

    /// Replaces the bodies. A body's index is its position in this slice.
    ///
    /// # Panics
    /// If a body's gait is not in the list, or there are 2³¹ bodies or more.
    pub fn build(&mut self, bodies: &[Body]) {
        let used = self.copy(bodies);
        if used != self.used {
            (self.tiers, self.tier_of) = tier::plan(self.extent, &self.gaits, &used);
            self.used = used;
        }
        let is_alone = self.tiers.len() == 1;
        for (number, Tier { grid, rivals, .. }) in self.tiers.iter_mut().enumerate() {
            let is_member = |body: &Body| self.tier_of[usize::from(body.gait)] == number;
            grid.build_from(bodies, |body| (is_alone || is_member(body)).then_some(body.position));
            rivals.build(grid, bodies);
        }
    }

    /// A function that numbers positions in the order of the fullest tier. Bodies sorted by it are
    /// indexed and moved faster.
    pub fn sort_key(&self) -> impl Fn(Vec2) -> u32 + Copy + Send + Sync + use<> {
        match self.tiers.iter().max_by_key(|tier| tier.grid.len()) {
            Some(tier) => tier.grid.sort_key(),
            None => Grid::new(self.extent, self.extent.x).sort_key(),
        }
    }

    /// Keeps the bodies, and says which gaits they use.
    fn copy(&mut self, bodies: &[Body]) -> Vec<bool> {
        self.bodies.resize(bodies.len(), Body::default());
        let (gaits, size) = (self.gaits.len(), (8 * MIN_TASK).max(self.gaits.len()));
        let parts: Vec<Vec<bool>> = (self.bodies.par_chunks_mut(size).zip(bodies.par_chunks(size)))
            .map(|(copy, bodies)| {
                copy.copy_from_slice(bodies);
                let mut used = vec![false; gaits];
                bodies.iter().for_each(|body| used[usize::from(body.gait)] = true);
                used
            })
            .collect();
        (0..gaits).map(|gait| parts.iter().any(|used| used[gait])).collect()
    }

    #[inline]
    pub(crate) fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    #[inline]
    pub(crate) fn gaits(&self) -> &[Gait] {
        &self.gaits
    }

    /// The number of the tier of a gait; `None` if no body has it.
    pub(crate) fn tier_of(&self, gait: usize) -> Option<usize> {
        self.used.get(gait)?.then(|| self.tier_of[gait])
    }

    #[inline]
    pub(crate) fn body(&self, index: usize) -> Body {
        self.bodies[index]
    }

    #[inline]
    pub(crate) fn gait(&self, index: usize) -> &Gait {
        &self.gaits[usize::from(self.bodies[index].gait)]
    }
}
