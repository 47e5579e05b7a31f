//! How far a unit may go after a target.

use throng_ecs::Entity;
use throng_math::min;

use crate::rules::Stance;
use crate::state::{KindRules, Ranks, Squad, Task};

/// The share of its leash that a defensive unit uses.
const DEFENSIVE_LEASH: f32 = 0.25;
/// While any of its squad is in a melee, a unit that holds goes this many metres from its post to fight.
const HOLDING_LEASH: f32 = 8.0;
/// A unit in a formation steps this many metres out of its place to fight,
/// and as far again as it goes in this many seconds.
const STEP_UP: f32 = 1.5;
const STEP_UP_SECONDS: f32 = 0.5;

/// How far from its anchor a chase of this target may lead a unit; `None` if it must stay in its place or on its way.
#[inline]
pub(super) fn leash_length(
    rules: &KindRules,
    squad: Option<&Squad>,
    stance: Stance,
    target: Entity,
) -> Option<f32> {
    let steps_up = || Some(min(rules.leash, STEP_UP + STEP_UP_SECONDS * rules.spec.speed));
    match (squad.and_then(|squad| squad.tasks.first()), stance) {
        _ if rules.gait.speed == 0.0 => None,
        (Some(&Task::Attack(ordered)), _) => (ordered == target).then_some(f32::INFINITY),
        (_, Stance::HoldFire) => None,
        (Some(Task::Hold), _) => {
            Some(min(rules.leash, HOLDING_LEASH)).filter(|_| squad.is_some_and(|it| it.is_in_melee))
        }
        (Some(task), _) if task.is_plain_move() => None,
        _ if squad.is_some_and(|it| it.ranks == Ranks::FallingBack) => None,
        _ if squad.is_some_and(|it| it.ranks.are_kept()) => steps_up(),
        (Some(Task::Seek), _) => Some(f32::INFINITY),
        (_, Stance::Aggressive) => Some(rules.leash),
        (_, Stance::Defensive) => Some(DEFENSIVE_LEASH * rules.leash),
    }
}
