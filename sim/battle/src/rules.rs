//! What the scenario fixes for the whole battle, apart from the ground.

use std::ops::Index;

use throng_ecs::{Encode, Resource};
use throng_math::{Vec2, max};

use crate::unit::{Army, Kind, Team};

#[derive(Clone, Debug, PartialEq, Encode, Resource)]
#[channel(content, name = "battle::Rules")]
pub(crate) struct Rules {
    pub seed: u64,
    /// Ticks in a second.
    pub rate: u32,
    pub contacts: Contacts,
    pub kinds: Vec<KindRules>,
    pub armies: Vec<ArmyRules>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
pub(crate) struct Contacts {
    pub gauss_seidel: bool,
    /// `None` leaves it to the speed of the units.
    pub iterations: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Encode)]
pub(crate) struct KindRules {
    pub name: String,
    pub radius: f32,
    pub inverse_mass: f32,
    /// Metres in a tick.
    pub stride: f32,
    pub health: f32,
    /// How far from its surface it notices an enemy's.
    pub sight: f32,
    pub attack: Option<Attack>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct Attack {
    /// Between the two surfaces.
    pub range: f32,
    pub damage: f32,
    /// Ticks from one hit to the next.
    pub cooldown: u32,
}

#[derive(Clone, Debug, PartialEq, Encode)]
pub(crate) struct ArmyRules {
    pub kind: Kind,
    pub team: Team,
    pub count: u32,
    pub area: Area,
    pub stripes: Option<Stripes>,
    pub goal: Goal,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct Area {
    pub low: Vec2,
    pub high: Vec2,
}

/// The parts of an area that an army starts in, measured along x from the area's low side.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct Stripes {
    pub width: f32,
    pub period: f32,
    pub offset: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) enum Goal {
    /// Stand, and strike what comes within reach.
    Hold,
    /// March here, fighting what comes within sight.
    Point(Vec2),
    /// March on the nearest enemy, wherever it is.
    Enemy,
}

impl Rules {
    /// The greatest of some measure among the kinds that the armies use.
    pub fn greatest(&self, measure: impl Fn(&KindRules) -> f32) -> f32 {
        let fielded = self.armies.iter().filter(|army| army.count > 0);
        fielded.map(|army| measure(&self[army.kind])).fold(0.0, max)
    }

    /// The teams of the armies that `include` picks, each once, in order.
    pub fn teams(&self, include: impl Fn(&ArmyRules) -> bool) -> Vec<Team> {
        let mut teams: Vec<_> =
            self.armies.iter().filter(|army| include(army)).map(|army| army.team).collect();
        teams.sort();
        teams.dedup();
        teams
    }

    pub fn ticks(&self, seconds: u32) -> u64 {
        u64::from(seconds * self.rate)
    }
}

impl Index<Kind> for Rules {
    type Output = KindRules;

    #[inline]
    fn index(&self, kind: Kind) -> &KindRules {
        &self.kinds[usize::from(kind.0)]
    }
}

impl Index<Army> for Rules {
    type Output = ArmyRules;

    #[inline]
    fn index(&self, army: Army) -> &ArmyRules {
        &self.armies[usize::from(army.0)]
    }
}

impl Area {
    pub fn size(self) -> Vec2 {
        self.high - self.low
    }

    pub fn centre(self) -> Vec2 {
        (self.low + self.high) * 0.5
    }

    /// Its nearest point.
    #[inline]
    pub fn clamp(self, point: Vec2) -> Vec2 {
        Vec2::new(point.x.clamp(self.low.x, self.high.x), point.y.clamp(self.low.y, self.high.y))
    }

    /// Larger by `margin` on every side.
    #[inline]
    pub fn grow(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }
}
