//! A spatial index of discs of many sizes.
//!
//! A grid's cells must be as wide as its largest disc, so each tier of sizes has its own. The tiers
//! follow from the bodies of the last build alone, never from those before.

mod hunt;
mod overview;
mod queries;
mod read_ahead;
mod rivals;
mod tier;

use rayon::prelude::*;
use throng_math::Vec2;
use throng_tasks::par_tasks;

use self::overview::{Overview, Square};
use self::tier::Presence;
pub(crate) use self::tier::{Class, Tier};
use crate::grid::part_size;
use crate::{Gait, Grid, Simd};

/// A unit, as the index sees it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Body {
    /// Its centre.
    pub position: Vec2,
    /// A position in the list that [`Space::new`] was given.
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
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Label(pub u32);

impl Label {
    /// The side is above this many bits of gait.
    const SIDE: u32 = u16::BITS;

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
    gaits: Vec<Gait>,
    /// By gait.
    used: Vec<Presence>,
    /// By gait, for those in use.
    tier_of: Vec<usize>,
    /// In order of their least radius.
    tiers: Vec<Tier>,
    /// By index.
    labels: Vec<Label>,
    /// By part of the input, and then by tier: the indices of its bodies. One tier needs none.
    members: Vec<Vec<Vec<u32>>>,
    overview: Overview,
    simd: Simd,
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
        let (used, tier_of, tiers, labels, members, overview) = Default::default();
        Self {
            extent,
            offset: Vec2::ZERO,
            gaits: gaits.to_vec(),
            used,
            tier_of,
            tiers,
            labels,
            members,
            overview,
            simd,
        }
    }

    /// The side of a cell in the grid of the smallest bodies, if there are any.
    pub fn least_cell(&self) -> Option<f32> {
        self.tiers.first().map(|tier| tier.grid.cell_size())
    }

    /// Moves the cells of later builds back by this share of their side, from 0 to 1 along each axis.
    ///
    /// Searches find the same bodies at any offset. But which far neighbours a fast unit minds or meets depends
    /// on where the edges of cells fall, and an offset that never changes can favour one side of a battle.
    ///
    /// # Panics
    /// If it is not within those limits.
    pub fn set_offset(&mut self, offset: Vec2) {
        assert!(
            offset.cmpge(Vec2::ZERO).all() && offset.cmple(Vec2::ONE).all(),
            "an offset of {offset}"
        );
        self.offset = offset;
    }

    /// Replaces the bodies. A body's index is its position in this slice.
    ///
    /// # Panics
    /// If a body's gait is not in the list, or there are 2³¹ bodies or more.
    pub fn build(&mut self, bodies: &[Body]) {
        let used = self.label(bodies);
        if used != self.used {
            (self.tiers, self.tier_of) = tier::plan(self.extent, &self.gaits, &used);
            self.used = used;
        }
        self.tiers.iter_mut().for_each(|tier| tier.grid.set_offset(self.offset));
        let describe = |body: &Body| (body.position, Label::of(body).0);
        if let [Tier { grid, .. }] = &mut self.tiers[..] {
            grid.build_from(bodies, |_, indices| indices, describe);
        } else {
            self.find_members();
            par_tasks(&mut self.tiers).enumerate().for_each(|(tier, Tier { grid, .. })| {
                let members =
                    |part: usize, _| self.members[part][tier].iter().map(|&index| index as usize);
                grid.build_from(bodies, members, describe);
            });
        }
        par_tasks(&mut self.tiers).for_each(|tier| tier.rivals.build(&tier.grid, &self.gaits));
        self.overview.build(self.extent, &self.tiers);
    }

    /// A function that numbers positions in the order of the fullest tier. Bodies sorted by it are
    /// indexed and moved faster.
    pub fn sort_key(&self) -> impl Fn(Vec2) -> u32 + Copy + Send + Sync + use<> {
        match self.tiers.iter().max_by_key(|tier| tier.grid.len()) {
            Some(tier) => tier.grid.sort_key(),
            None => Grid::new(self.extent, self.extent.x).sort_key(),
        }
    }

    /// Keeps the labels of the bodies, and says how many have each gait.
    fn label(&mut self, bodies: &[Body]) -> Vec<Presence> {
        self.labels.resize(bodies.len(), Label::default());
        let (gaits, size) = (self.gaits.len(), part_size(bodies.len()));
        let parts = par_tasks(self.labels.par_chunks_mut(size)).zip(bodies.par_chunks(size));
        let label = |(labels, bodies): (&mut [Label], &[Body])| {
            labels.iter_mut().zip(bodies).for_each(|(label, body)| *label = Label::of(body));
            let mut counts = vec![0; gaits];
            for run in labels.chunks(64) {
                // Most runs are of one gait, and a vector loop shows that.
                let first = run[0].gait();
                match run.iter().fold(0, |others, label| others | (label.0 ^ run[0].0)) as u16 {
                    0 => counts[first] += run.len(),
                    _ => run.iter().for_each(|label| counts[label.gait()] += 1),
                }
            }
            counts
        };
        let parts: Vec<Vec<usize>> = parts.map(label).collect();
        let count = |gait: usize| parts.iter().map(|counts| counts[gait]).sum();
        (0..gaits).map(|gait| Presence::of(count(gait), bodies.len())).collect()
    }

    fn find_members(&mut self) {
        let (size, tiers, tier_of) =
            (part_size(self.labels.len()), self.tiers.len(), &self.tier_of);
        self.members.resize_with(self.labels.len().div_ceil(size), Vec::new);
        let parts = par_tasks(&mut self.members).zip(self.labels.par_chunks(size)).enumerate();
        parts.for_each(|(part, (members, labels))| {
            members.resize_with(tiers, Vec::new);
            members.iter_mut().for_each(Vec::clear);
            for (label, index) in labels.iter().zip((part * size) as u32..) {
                members[tier_of[label.gait()]].push(index);
            }
        });
    }

    /// What may have an edge within `gap` of a point.
    #[inline]
    pub(crate) fn near(&self, centre: Vec2, gap: f32) -> Square {
        self.overview.near(centre, gap)
    }

    #[inline]
    pub(crate) fn simd(&self) -> Simd {
        self.simd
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
    #[inline]
    pub(crate) fn tier_of(&self, gait: usize) -> Option<usize> {
        (*self.used.get(gait)? != Presence::None).then(|| self.tier_of[gait])
    }

    #[inline]
    pub(crate) fn labels(&self) -> &[Label] {
        &self.labels
    }
}
