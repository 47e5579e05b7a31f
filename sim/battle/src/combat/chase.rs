//! How far a unit may go after a target.

use throng_ecs::Entity;

use crate::rules::Stance;
use crate::state::{KindRules, Task};

/// The share of its leash that a defensive unit uses.
const DEFENSIVE_LEASH: f32 = 0.25;

/// How far from its anchor a chase of this target may lead a unit; `None` if it must stay in its place or on its way.
#[inline]
pub(super) fn leash_length(
    rules: &KindRules,
    task: Option<&Task>,
    stance: Stance,
    target: Entity,
) -> Option<f32> {
    match (task, stance) {
        _ if rules.gait.speed == 0.0 => None,
        (Some(&Task::Attack(ordered)), _) => (ordered == target).then_some(f32::INFINITY),
        (Some(Task::Hold), _) | (_, Stance::HoldFire) => None,
        (Some(task), _) if task.is_plain_move() => None,
        (Some(Task::Seek), _) => Some(f32::INFINITY),
        (_, Stance::Aggressive) => Some(rules.leash),
        (_, Stance::Defensive) => Some(DEFENSIVE_LEASH * rules.leash),
    }
}
