//! The built-in computer player.
//!
//! It scouts until it sees an enemy, forms its army into a block just out of that enemy's range, and then charges, so
//! that its units arrive together and not one by one.

use throng_ecs::Encode;
use throng_math::{Vec2, max};

use crate::command::controller::{Controller, Outbox, View};
use crate::rules::Formation;
use crate::state::orders::{Action, Selection, UnitOrder};

/// The front of the block forms up this many metres beyond the enemy's range.
const STAND_OFF: f32 = 15.0;
/// The commander charges once its army has got no nearer to the rally point for this many seconds.
const PATIENCE: u32 = 4;
/// Getting nearer takes at least this many metres in a second, on average.
const LEAST_GAIN: f32 = 0.2;

#[derive(Debug, Default, Encode)]
pub(crate) struct Commander {
    stance: Stance,
    /// The team's total of spawned units at the last `think`. A rise means that new units have no orders.
    spawned: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
enum Stance {
    #[default]
    Waiting,
    Scouting,
    /// With the army's least mean distance from the point so far, and the seconds since then.
    Rallying {
        at: Vec2,
        best: f32,
        idle: u32,
    },
    Charging,
}

/// What the commander needs to know of both sides.
#[derive(Default)]
struct Situation {
    own: Vec<Vec2>,
    /// The square metres that the team's units take up in a block.
    room: f32,
    /// The position and range of each visible enemy.
    enemies: Vec<(Vec2, f32)>,
    is_fighting: bool,
}

impl Controller for Commander {
    const NAME: &str = "commander";

    fn think(&mut self, view: &View<'_>, orders: &mut Outbox<'_>) {
        let situation = Situation::of(view);
        let (stance, spawned) = (
            self.stance.next(&situation),
            view.tallies().iter().fold(0, |sum: u64, tally| sum.saturating_add(tally.spawned)),
        );
        let has_changed = std::mem::discriminant(&stance) != std::mem::discriminant(&self.stance);
        if has_changed || spawned > self.spawned {
            let action = match stance {
                Stance::Rallying { at, .. } => Action::AttackMove(at, Formation::Block),
                _ => Action::Seek,
            };
            orders.give(&UnitOrder::new(Selection::all().of(view.team()), action));
        }
        *self = Self { stance, spawned };
    }
}

impl Stance {
    fn next(self, situation: &Situation) -> Self {
        match self {
            _ if situation.own.is_empty() => Self::Waiting,
            _ if situation.is_fighting => Self::Charging,
            Self::Rallying { idle: PATIENCE.., .. } => Self::Charging,
            Self::Rallying { at, best, idle } => match situation.mean(|unit| unit.distance(at)) {
                distance if distance + LEAST_GAIN < best => {
                    Self::Rallying { at, best: distance, idle: 0 }
                }
                _ => Self::Rallying { at, best, idle: idle + 1 },
            },
            Self::Charging => Self::Charging,
            Self::Waiting | Self::Scouting => situation
                .rally_point()
                .map_or(Self::Scouting, |at| Self::Rallying { at, best: f32::MAX, idle: 0 }),
        }
    }
}

impl Situation {
    fn of(view: &View<'_>) -> Self {
        let mut situation = Self::default();
        view.for_each_unit(|unit| {
            if unit.team == view.team() {
                situation.own.push(unit.position);
                situation.room += 9.0 * unit.radius * unit.radius;
                situation.is_fighting |= unit.activity.is_engaged();
            } else if view.is_enemy(unit.team) {
                situation.enemies.push((unit.position, unit.range.unwrap_or(0.0)));
            }
        });
        situation
    }

    fn mean(&self, measure: impl Fn(Vec2) -> f32) -> f32 {
        let sum: f64 = self.own.iter().map(|&unit| f64::from(measure(unit))).sum();
        (sum / self.own.len() as f64) as f32
    }

    /// A point just short of the first enemy range that the army would enter. It is never behind the army.
    fn rally_point(&self) -> Option<Vec2> {
        let centre = Vec2::new(self.mean(|unit| unit.x), self.mean(|unit| unit.y));
        let gap = |&(enemy, range): &(Vec2, f32)| enemy.distance(centre) - range;
        let nearest = self.enemies.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let advance = max(0.0, gap(nearest) - STAND_OFF - 0.5 * self.room.sqrt());
        Some(centre + (nearest.0 - centre).normalize_or_zero() * advance)
    }
}
