//! How often a marching unit reads its route. On open ground and far from its goal, a heading lasts for several ticks.

use throng_crowd::{Gait, Walls};
use throng_math::{Vec2, max};

use crate::movement::path_following::PathFollower;
use crate::state::{Roster, Squad, Stagger, Task};

/// A heading whose squared length is more than this is at full speed.
const FULL_SPEED: f32 = 0.99;
/// The ticks for which a coasting unit keeps its heading, and does so near a wall.
const COASTING_PERIOD: u32 = 2 * Stagger::PERIOD;
const NEAR_WALL_PERIOD: u32 = 2;
/// A wall is near if it is within this many steps of a unit's edge.
const WALL_STEPS: f32 = Stagger::PERIOD as f32;

/// When the members of a squad need new headings.
#[derive(Clone, Copy)]
pub(super) enum Updates {
    Always,
    /// They stand at their posts until `keep_posts` or a chase sends them back there.
    WhenOffPost,
    /// They move with a formation, so a heading lasts until the unit's next turn.
    InTurns,
    Coasting(Coasting),
}

impl Updates {
    pub fn of(squad: Option<&Squad>, paths: &PathFollower<'_>) -> Self {
        let Some(squad) = squad else { return Self::Always };
        match paths.anchor_of(squad) {
            Some(anchor) if squad.ranks.are_kept() && !anchor.is_still() => Self::InTurns,
            Some(_) => Self::Always,
            None if squad.keeps_posts() && paths.roster[squad.kind].spec.patrol.is_none() => {
                Self::WhenOffPost
            }
            None => Coasting::of(squad, paths.roster).map_or(Self::Always, Self::Coasting),
        }
    }

    /// The most ticks for which a unit on its way may keep the heading that it has just taken.
    #[inline]
    pub fn period(&self, position: Vec2, slot: Vec2, heading: Vec2, walls: &Walls) -> u32 {
        match self {
            Self::InTurns => Stagger::PERIOD,
            Self::Coasting(it) if it.allows(position, slot, heading) => {
                let is_near_wall = |place: Vec2| walls.room(place) <= it.radius + it.lead;
                if is_near_wall(position) {
                    NEAR_WALL_PERIOD
                } else if is_near_wall(position + heading * it.lead) {
                    Stagger::PERIOD
                } else {
                    COASTING_PERIOD
                }
            }
            _ => 1,
        }
    }
}

/// Where the members of a squad may keep their headings between their staggered updates.
#[derive(Clone, Copy)]
pub(super) struct Coasting {
    /// Where they stop, or `None` if each has its own post. It is infinitely far for a search.
    goal: Option<Vec2>,
    /// The least distance from that goal, in metres.
    distance: f32,
    radius: f32,
    /// The metres in [`WALL_STEPS`].
    lead: f32,
}

impl Coasting {
    /// `None` for a squad that is going nowhere.
    fn of(squad: &Squad, roster: &Roster) -> Option<Self> {
        let (goal, crowd) = match (squad.tasks.first()?, &squad.camp) {
            (Task::Hold, _) => return None,
            _ if squad.is_going_home() => (None, 0.0),
            (Task::March(_), Some(camp)) => (Some(camp.centre), camp.core),
            (Task::March(march), None) => (Some(march.to), 0.0),
            (Task::Attack(_) | Task::Seek, _) => {
                (Some(squad.pursuit_point.unwrap_or(Vec2::INFINITY)), 0.0)
            }
        };
        let Gait { radius, speed, braking, turn, .. } = roster[squad.kind].gait;
        // Nearer than this, a unit may have to slow down, to stop or to turn.
        let slowing = speed * max(0.5 * speed / braking + 0.5, 2.0 / turn);
        let distance = crowd + slowing + speed * COASTING_PERIOD as f32;
        Some(Self { goal, distance, radius, lead: speed * WALL_STEPS })
    }

    #[inline]
    fn allows(&self, position: Vec2, slot: Vec2, heading: Vec2) -> bool {
        (heading.length_squared() > FULL_SPEED)
            & (position.distance_squared(self.goal.unwrap_or(slot)) > self.distance * self.distance)
    }
}
