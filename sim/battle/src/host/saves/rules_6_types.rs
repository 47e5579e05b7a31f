//! The types that a save under rules 6 holds, where they differ from today's. They must never change.
//!
//! Such a save has no type trees, so only the order of fields and variants here must be as it was. A field has today's
//! name, by which a migration matches it.

use throng_ecs::{Encode, Entity, Fragment};
use throng_math::{Vec2, Vec3};
use throng_sim::Player;

use crate::map::ObstacleId;
use crate::rules::{Area, Formation, Stripes};
use crate::state::orders::Refusal;
use crate::state::{Cause, CrowdFlow, CrowdShape, Elements, Group, Identity, Kind, Team};

/// The values of `battle::Activity`, which was a unit's only state. Any other value is idle.
pub(super) mod activity {
    pub const APPEARING: u8 = 0;
    pub const AIRBORNE: u8 = 1;
    pub const ASLEEP: u8 = 2;
    pub const RECOVERING: u8 = 3;
    pub const WINDING_UP: u8 = 4;
    pub const AIMING: u8 = 5;
    pub const WAITING: u8 = 6;
    pub const CHASING: u8 = 7;
    pub const APPROACHING: u8 = 8;
    pub const PATROLLING: u8 = 9;
}

/// The ticks that were left of the activity. Each tick counted one off, and the activity ended in the tick that left 0.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Timer")]
pub(super) struct Timer(pub u32);

/// The ticks until the unit could aim again, counted in the same way.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Cooldown")]
pub(super) struct Cooldown(pub u32);

#[derive(Encode)]
pub(super) enum Event {
    Spawned { unit: Identity },
    Attacked { unit: Identity, target: Entity },
    Hit { unit: Identity, by: Option<Identity>, damage: f32, critical: bool, elements: Elements },
    Died { unit: Identity, position: Vec3, cause: Cause },
    Impact { projectile: Entity, kind: String, position: Vec3 },
    Collected { unit: Identity, item: String, count: u32 },
    Wave { army: u32, number: u64 },
    Arrived { team: Team, kind: Kind, to: Vec2 },
    Refused { player: Player, reason: Refusal },
    Said { text: String },
}

#[derive(Encode)]
pub(super) struct Squad {
    team: Team,
    kind: Kind,
    tasks: Vec<Task>,
    is_routed: bool,
    field: Option<u32>,
    pursuit_point: Option<Vec2>,
    is_cut_off: bool,
    is_aimless: bool,
    camp: Option<Camp>,
    progress: Progress,
}

#[derive(Encode)]
struct Camp {
    centre: Vec2,
    radius: f32,
    room: f32,
    core: f32,
    flow: CrowdFlow,
    front: Option<Vec2>,
}

#[derive(Encode)]
struct Progress {
    members: u32,
    mark: Option<u64>,
    chase_mark: Option<u64>,
    idle_seconds: u32,
    has_stalled: bool,
    is_forming: bool,
    has_arrived: bool,
    shape: CrowdShape,
}

#[derive(Encode)]
pub(super) struct PlacedObstacle {
    id: ObstacleId,
    area: Area,
    cost: u8,
}

#[derive(Encode)]
enum Task {
    Hold,
    March(March),
    Attack(Entity),
    Seek,
}

#[derive(Encode)]
struct March {
    to: Vec2,
    formation: Formation,
    fights: bool,
    repeats: bool,
}

#[derive(Encode)]
struct SpawnParams {
    team: Team,
    kind: Kind,
    tasks: Vec<Task>,
    group: Group,
    facing: Option<Vec2>,
}

#[derive(Encode)]
pub(super) struct Deployment {
    params: SpawnParams,
    count: u32,
    area: Area,
    stripes: Option<Stripes>,
}

#[derive(Encode)]
pub(super) struct DroppedUnit {
    params: SpawnParams,
    from: Vec2,
    to: Vec2,
}

#[derive(Encode)]
pub(super) struct Launch {
    sort: u16,
    by: Identity,
    from: Vec3,
    aim: Vec3,
    target: Entity,
    spared: Entity,
}
