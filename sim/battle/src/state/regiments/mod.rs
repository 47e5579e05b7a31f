//! Regiments: bodies of units, of any types, that keep one formation and share one morale.
//!
//! ```text
//! unit  --SquadMember-->  squad  --RegimentId-->  regiment
//!       FormationSlot     one type, one queue     arrangement, census, spirit
//!                         of tasks; Ranks         anchor, while it is in formation
//! ```
//!
//! A regiment lists no units, so regiments merge without a unit being touched. While it has an [`Anchor`], that follows
//! the route, and each member of a squad in [`Ranks`](crate::state::Ranks) walks to its slot in the anchor's frame.

mod anchor;
mod layout;
mod matching;
mod report;

use throng_ecs::{Encode, Resource};
use throng_math::Vec2;

pub(crate) use self::anchor::{Anchor, Stage};
pub(crate) use self::layout::{Band, Layout};
pub(crate) use self::matching::match_slots;
pub use self::report::RegimentReport;
pub(crate) use self::report::for_each_regiment;
use crate::rules::{Army, Formation};
use crate::state::{Roster, Team};

/// Fewer units than this are no regiment of their own, unless they need one for a formation or for morale.
pub(crate) const LEAST_REGIMENT: u32 = 16;

/// Names a regiment. Once a regiment is gone, a later one may get its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode)]
pub struct RegimentId(pub(crate) u32);

impl RegimentId {
    /// No regiment.
    pub const NONE: Self = Self(0);

    /// The id as a number. That of `NONE` is 0.
    pub fn number(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }
}

/// One of a scenario's own formations. [`Battle::shape`](crate::Battle::shape) finds one by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub struct ShapeId(pub(crate) u8);

/// Whether a regiment stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode)]
#[non_exhaustive]
pub enum MoraleState {
    /// It does as it is told. So does every regiment that has no `morale`.
    #[default]
    Steady,
    /// It does not advance, and in formation it gives ground.
    Wavering,
    /// It runs, and takes no orders until it rallies.
    Routing,
    /// It runs, and never rallies.
    Shattered,
}

impl MoraleState {
    /// Whether it is routing or shattered.
    pub fn is_broken(self) -> bool {
        self >= Self::Routing
    }
}

/// By id, less 1. An entry is `None` once no squad names it.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Regiments")]
pub(crate) struct Regiments(pub Vec<Option<Regiment>>);

#[derive(Clone, Debug, Default, Encode)]
pub(crate) struct Regiment {
    /// The team of its first members. Others may be allies.
    pub team: Team,
    /// That of its last march, in which it also seeks.
    pub arrangement: Arrangement,
    pub members: u32,
    /// The mean of its members' positions, and the direction of its front.
    pub centre: Vec2,
    pub facing: Vec2,
    pub census: Census,
    pub spirit: Spirit,
    pub anchor: Option<Anchor>,
}

/// The shape of a formation.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct Arrangement {
    pub formation: Formation,
    /// It takes the place of `formation`.
    pub shape: Option<ShapeId>,
    pub width: Option<f32>,
}

/// Sums over some units, which `track_progress` takes once a second.
#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Census {
    pub positions: Vec2,
    pub facings: Vec2,
    pub aggressive: u32,
    pub running: u32,
    pub shooting: u32,
    /// How many fight hand to hand, and how many of those face their regiment's flanks and its rear.
    pub in_melee: u32,
    pub on_flanks: u32,
    pub in_rear: u32,
    /// How many have slots, the offsets from them to their slots, and the lengths of those.
    pub in_ranks: u32,
    pub lags: Vec2,
    pub disorder: f32,
    /// How many of those are out of place.
    pub stragglers: u32,
}

/// A regiment's morale, and what it remembers for it.
#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Spirit {
    pub state: MoraleState,
    /// `None` if it cannot break.
    pub morale: Option<f32>,
    /// The seconds that it has been in this state.
    pub seconds: u32,
    pub routs: u32,
    /// The share of its members that it has lost: in all, and of late.
    pub losses: f32,
    pub recent_losses: f32,
    /// The morale that charges and a leader's death have cost it of late.
    pub shock: f32,
    /// From 0 to 1.
    pub fatigue: f32,
    pub has_leader: bool,
    /// How many members have died, and have been struck by a charge, since morale was last weighed.
    pub deaths: u32,
    pub charged: u32,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self::plain(Formation::Loose)
    }
}

impl Arrangement {
    pub fn plain(formation: Formation) -> Self {
        Self { formation, shape: None, width: None }
    }

    pub fn of(army: &Army, roster: &Roster) -> Self {
        let shape = army.shape.as_ref().and_then(|name| roster.shape(name));
        Self { formation: army.formation, shape, width: army.width }
    }

    #[inline]
    pub fn is_loose(&self) -> bool {
        self.formation == Formation::Loose && self.shape.is_none()
    }

    pub fn is(&self, formation: Formation) -> bool {
        self.formation == formation && self.shape.is_none()
    }
}

impl Census {
    pub fn merge(&mut self, other: &Self) {
        self.positions += other.positions;
        self.facings += other.facings;
        self.aggressive += other.aggressive;
        self.running += other.running;
        self.shooting += other.shooting;
        self.in_melee += other.in_melee;
        self.on_flanks += other.on_flanks;
        self.in_rear += other.in_rear;
        self.in_ranks += other.in_ranks;
        self.lags += other.lags;
        self.disorder += other.disorder;
        self.stragglers += other.stragglers;
    }

    /// The mean metres from a member to its slot.
    pub fn mean_disorder(&self) -> f32 {
        self.disorder / self.in_ranks.max(1) as f32
    }
}

impl Regiments {
    #[inline]
    pub fn get(&self, id: RegimentId) -> Option<&Regiment> {
        self.0.get(id.index())?.as_ref()
    }

    pub fn get_mut(&mut self, id: RegimentId) -> Option<&mut Regiment> {
        self.0.get_mut(id.index())?.as_mut()
    }

    #[inline]
    pub fn anchor(&self, id: RegimentId) -> Option<&Anchor> {
        self.get(id)?.anchor.as_ref()
    }

    /// Whether a regiment no longer counts among its side's units.
    pub fn is_shattered(&self, id: RegimentId) -> bool {
        self.get(id).is_some_and(|regiment| regiment.spirit.state == MoraleState::Shattered)
    }

    pub fn add(&mut self, regiment: Regiment) -> RegimentId {
        self.add_after(RegimentId::NONE, regiment)
    }

    /// For a run of additions: it looks for a free id only after the last one.
    pub fn add_after(&mut self, last: RegimentId, regiment: Regiment) -> RegimentId {
        let at = last.0 as usize
            + self.0[last.0 as usize..].iter().take_while(|it| it.is_some()).count();
        self.0.resize(self.0.len().max(at + 1), None);
        self.0[at] = Some(regiment);
        RegimentId(at as u32 + 1)
    }

    /// A new regiment for some members of another, which keeps its formation and its morale.
    pub fn split(&mut self, from: RegimentId, members: u32) -> Option<Regiment> {
        let old = self.get_mut(from)?;
        old.members = old.members.saturating_sub(members);
        let spirit = Spirit { deaths: 0, charged: 0, ..old.spirit };
        Some(Regiment { members, spirit, census: Census::default(), anchor: None, ..old.clone() })
    }
}

impl Regiment {
    pub fn new(team: Team, arrangement: Arrangement) -> Self {
        Self { team, arrangement, facing: Vec2::X, ..Self::default() }
    }

    /// Counts in some new members.
    pub fn enlist(&mut self, members: u32, centre: Vec2) {
        self.members = self.members.saturating_add(members);
        self.centre = self.centre.lerp(centre, members as f32 / self.members.max(1) as f32);
    }
}
