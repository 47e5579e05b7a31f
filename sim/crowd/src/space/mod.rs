//! A spatial index of discs of many sizes.
//!
//! # Layout
//!
//! A grid's cells must be as wide as its largest disc. So the gaits are grouped into *tiers* of similar size and speed,
//! and each tier has its own [`Grid`].
//!
//! ```text
//! Space   labels     by index   each body's gait and side
//!         ranks      by index   each body's rank in the grid of its tier
//!         tier_map   by square  which tiers and sides are near; a search skips the others
//!         tiers[n]   params     the extremes of the tier's gaits
//!                    grid       by rank: positions, keys, indices, labels
//!                    sides      by rank: radii, ends of runs of one side; by block of 16 x 16 cells: sides and marks
//! ```
//!
//! # Invariants
//!
//! - Each body is in exactly one tier. Its index is the same everywhere, and its rank is within that tier's grid.
//! - Tiers are in order of their least radius. None mixes flyers and walkers.
//! - All of it follows from the offset and the bodies of the last build, so a snapshot needs none of it.
//! - The coarse maps are conservative: they may report a tier or a side that is not there, but never miss one.

mod nearest_rival;
mod queries;
mod read_ahead;
mod rivals;
mod shortlist;
mod sides;
mod tier;
mod tier_map;

use bytemuck::{Pod, Zeroable};
use throng_math::Vec2;
use throng_tasks::{Scratch, for_each_task};

pub use self::rivals::{Rival, RivalSearch};
pub use self::shortlist::Shortlist;
use self::tier::Presence;
pub(crate) use self::tier::{Tier, TierParams};
use self::tier_map::{Occupancy, TierMap};
use crate::grid::{Ranks, chunk_size};
use crate::{Gait, Grid, Simd};

/// A unit, as the index sees it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Body {
    /// Its centre.
    pub position: Vec2,
    /// An index into the gaits that [`Space::new`] was given.
    pub gait: u16,
    /// Bodies of other sides are its rivals.
    pub side: u8,
}

impl Body {
    /// A body, from its fields.
    #[inline]
    pub const fn new(position: Vec2, gait: u16, side: u8) -> Self {
        Self { position, gait, side }
    }
}

/// A body's gait and side, in one word.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Label(pub u32);

impl Label {
    /// The side is above this many bits of gait.
    pub const SIDE: u32 = u16::BITS;

    #[inline(always)]
    fn of(body: &Body) -> Self {
        Self(u32::from(body.side) << Self::SIDE | u32::from(body.gait))
    }

    #[inline(always)]
    pub fn gait(self) -> usize {
        (self.0 as u16).into()
    }

    #[inline(always)]
    pub fn side(self) -> u8 {
        (self.0 >> Self::SIDE) as u8
    }
}

/// Where all the bodies are. Every search covers walkers and flyers, and visits them in an order
/// that depends only on the input.
#[derive(Debug)]
pub struct Space {
    extent: Vec2,
    offset: Vec2,
    pub(crate) gaits: Vec<Gait>,
    /// By gait.
    used: Vec<Presence>,
    /// By gait. Only the entries of gaits in use are valid.
    pub(crate) tier_of: Vec<usize>,
    pub(crate) tiers: Vec<Tier>,
    /// By index.
    pub(crate) labels: Vec<Label>,
    pub(crate) ranks: Ranks,
    /// By chunk of the input and then by tier: the indices of the bodies. Unused if there is only one tier.
    members: Vec<Vec<Vec<u32>>>,
    tier_map: TierMap,
    pub(crate) simd: Simd,
}

impl Space {
    /// An empty space from the origin to `extent`. Bodies outside it are still found. Its
    /// searches use `simd`, and so does a [`Crowd`](crate::Crowd) that moves its bodies.
    ///
    /// # Panics
    /// Unless `extent` and each radius are positive, each speed is at least 0, and all are finite.
    pub fn new(extent: Vec2, gaits: &[Gait], simd: Simd) -> Self {
        assert!(extent.cmpgt(Vec2::ZERO).all() && extent.is_finite(), "a space of {extent}");
        for gait in gaits {
            let is_finite = (2.0 * gait.radius + gait.speed).is_finite();
            assert!(gait.radius > 0.0 && gait.speed >= 0.0 && is_finite, "{gait:?}");
        }
        Self {
            extent,
            offset: Vec2::ZERO,
            gaits: gaits.to_vec(),
            used: Vec::new(),
            tier_of: Vec::new(),
            tiers: Vec::new(),
            labels: Vec::new(),
            ranks: Ranks::default(),
            members: Vec::new(),
            tier_map: TierMap::default(),
            simd,
        }
    }

    /// The instructions that its searches use.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// The side of a cell in the grid of the smallest bodies, if there are any.
    pub fn least_cell(&self) -> Option<f32> {
        self.tiers.first().map(|tier| tier.grid.cell_size())
    }

    /// The greatest speed of the gaits that its bodies have.
    pub fn greatest_speed(&self) -> f32 {
        self.tiers.iter().map(|tier| tier.params.greatest_speed).fold(0.0, throng_math::max)
    }

    /// Moves the cells of later builds back by this share of their side, from 0 to 1 along each axis.
    ///
    /// Searches find the same bodies at any offset. But the cell edges decide which distant neighbours a fast unit
    /// avoids or collides with, so an offset that never changes can favour one side of a battle.
    ///
    /// # Panics
    /// If it is not within those limits.
    pub fn set_offset(&mut self, offset: Vec2) {
        let is_valid = offset.cmpge(Vec2::ZERO).all() && offset.cmple(Vec2::ONE).all();
        assert!(is_valid, "an offset of {offset}");
        self.offset = offset;
    }

    /// Replaces the bodies. A body's index is its position in this slice.
    ///
    /// # Panics
    /// If a body's gait is not in the list, or there are 2³¹ bodies or more.
    pub fn build(&mut self, bodies: &[Body]) {
        self.ranks.resize(bodies.len());
        let scratch = Scratch::new();
        let used = self.store_labels(bodies, &scratch);
        if used != self.used {
            (self.tiers, self.tier_of) = tier::plan(self.extent, &self.gaits, used);
            self.used = used.to_vec();
        }
        self.tiers.iter_mut().for_each(|tier| tier.grid.layout.set_offset(self.offset));
        let describe = |body: &Body| (body.position, Label::of(body).0);
        if let [Tier { grid, .. }] = &mut self.tiers[..] {
            grid.build_from(bodies, &self.ranks, |_, indices| indices, describe);
        } else {
            self.find_members();
            for_each_task(self.tiers.iter_mut().enumerate(), |(tier, Tier { grid, .. })| {
                let members =
                    |chunk: usize, _| self.members[chunk][tier].iter().map(|&index| index as usize);
                grid.build_from(bodies, &self.ranks, members, describe);
            });
        }
        for_each_task(self.tiers.iter_mut(), |tier| tier.sides.build(&tier.grid, &self.gaits));
        self.tier_map.build(self.extent, &self.tiers);
    }

    /// A function that numbers positions in the order of the fullest tier. Bodies sorted by it are
    /// indexed and moved faster.
    pub fn sort_key(&self) -> impl Fn(Vec2) -> u32 + Copy + Send + Sync + use<> {
        match self.tiers.iter().max_by_key(|tier| tier.grid.len()) {
            Some(tier) => tier.grid.sort_key(),
            None => Grid::new(self.extent, self.extent.x).sort_key(),
        }
    }

    /// Stores the bodies' labels, and returns how common each gait is.
    fn store_labels<'s>(&mut self, bodies: &[Body], scratch: &'s Scratch) -> &'s [Presence] {
        self.labels.resize(bodies.len(), Label::default());
        let (gaits, size) = (self.gaits.len(), chunk_size(bodies.len()));
        let mut chunk_counts = scratch.list(bodies.chunks(size).map(|_| scratch.filled(gaits, 0)));
        let tasks = self.labels.chunks_mut(size).zip(bodies.chunks(size)).zip(&mut chunk_counts);
        for_each_task(tasks, |((labels, bodies), totals)| {
            labels.iter_mut().zip(bodies).for_each(|(label, body)| *label = Label::of(body));
            // The chunks' counts share cache lines, so a task writes there only once.
            let scratch = Scratch::new();
            let counts = scratch.filled(gaits, 0);
            for run in labels.chunks(64) {
                // Most runs have one gait, which this vectorised loop detects.
                let first = run[0].gait();
                match run.iter().fold(0, |others, label| others | (label.0 ^ run[0].0)) as u16 {
                    0 => counts[first] += run.len(),
                    _ => run.iter().for_each(|label| counts[label.gait()] += 1),
                }
            }
            totals.copy_from_slice(counts);
        });
        let count = |gait: usize| chunk_counts.iter().map(|counts| counts[gait]).sum();
        scratch.slice((0..gaits).map(|gait| Presence::of(count(gait), bodies.len())))
    }

    fn find_members(&mut self) {
        let (size, tiers, tier_of) =
            (chunk_size(self.labels.len()), self.tiers.len(), &self.tier_of);
        self.members.resize_with(self.labels.len().div_ceil(size), Vec::new);
        let tasks = self.members.iter_mut().zip(self.labels.chunks(size)).enumerate();
        for_each_task(tasks, |(chunk, (members, labels))| {
            members.resize_with(tiers, Vec::new);
            members.iter_mut().for_each(Vec::clear);
            for (label, index) in labels.iter().zip((chunk * size) as u32..) {
                members[tier_of[label.gait()]].push(index);
            }
        });
    }

    /// The tiers and sides that may have a body's edge within `gap` of a point.
    #[inline]
    pub(crate) fn near(&self, centre: Vec2, gap: f32) -> Occupancy {
        self.tier_map.near(centre, gap)
    }

    /// The number of the tier of a gait; `None` if no body has it.
    #[inline]
    pub(crate) fn tier_of(&self, gait: usize) -> Option<usize> {
        (*self.used.get(gait)? != Presence::None).then(|| self.tier_of[gait])
    }
}
