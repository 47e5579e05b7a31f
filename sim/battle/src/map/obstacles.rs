//! The list of obstacles: areas whose cost differs from the terrain's.

use throng_ecs::{Encode, Resource};
use throng_flow::CostGrid;

use crate::rules::{Area, GroundType, Obstacle, Placement, Rules};

/// The resource that lists the obstacles. A change takes effect when the next tick begins.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Obstacles")]
pub struct Obstacles {
    /// The obstacles as they are to be from the next tick on, oldest first.
    pub(super) wanted: Vec<PlacedObstacle>,
    /// The obstacles that are in the ground and the routes now.
    pub(crate) placed: Vec<PlacedObstacle>,
    added: u64,
}

/// Names an obstacle that a game has added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub struct ObstacleId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct PlacedObstacle {
    id: ObstacleId,
    pub area: Area,
    pub cost: u8,
    pub speed: Option<f32>,
    pub ground: Option<GroundType>,
}

impl PlacedObstacle {
    fn plain(id: ObstacleId, area: Area, cost: u8) -> Self {
        Self { id, area, cost, speed: None, ground: None }
    }

    fn of(id: ObstacleId, &Obstacle { area, cost, speed, ground, .. }: &Obstacle) -> Self {
        Self {
            id,
            area,
            cost: if ground.is_some() { CostGrid::OPEN } else { cost.max(1) },
            speed,
            ground,
        }
    }
    /// Whether it only marks ground that a rigid body blocks, and so is not a built wall.
    pub fn is_footprint(&self) -> bool {
        self.id == Obstacles::FOOTPRINT
    }
}

impl Obstacles {
    /// The ids of the scenario's obstacles start here, and a game's own at 0.
    const SCRIPTED: u64 = 1 << 63;
    /// All clearings share one id, and all footprints another.
    const CLEARING: ObstacleId = ObstacleId(u64::MAX - 1);
    const FOOTPRINT: ObstacleId = ObstacleId(u64::MAX);

    /// Gives every cell that an area overlaps a cost from 1 to 254, or 255 for a wall. Where obstacles overlap, the
    /// newest sets the cost. An area with NaN or with its corners swapped is empty.
    pub fn add(&mut self, area: Area, cost: u8) -> ObstacleId {
        self.put(&Obstacle { area, cost, ..Obstacle::default() })
    }

    /// The same for a type of ground.
    pub fn add_ground(&mut self, area: Area, ground: GroundType) -> ObstacleId {
        self.put(&Obstacle { area, ground: Some(ground), ..Obstacle::default() })
    }

    /// Adds an obstacle now, whatever its times are.
    pub(crate) fn put(&mut self, obstacle: &Obstacle) -> ObstacleId {
        let id = ObstacleId(self.added % Self::SCRIPTED);
        self.added = id.0 + 1;
        self.wanted.extend(obstacle.area.is_valid().then_some(PlacedObstacle::of(id, obstacle)));
        id
    }

    /// Removes an obstacle, and says whether it was there.
    pub fn remove(&mut self, id: ObstacleId) -> bool {
        self.wanted.extract_if(.., |obstacle| obstacle.id == id).count() > 0
    }

    /// The obstacles that are there before the armies deploy.
    pub(crate) fn at_start(rules: &Rules) -> Self {
        let mut obstacles = Self::default();
        obstacles.follow(rules, 0);
        let clearings = rules.placements.iter().filter_map(Placement::clearing);
        let open = |area| PlacedObstacle::plain(Self::CLEARING, area, CostGrid::OPEN);
        obstacles.wanted.extend(clearings.map(open));
        Self { placed: obstacles.wanted.clone(), ..obstacles }
    }

    /// Replaces the areas that rigid bodies block.
    #[cfg(feature = "physics")]
    pub(crate) fn set_footprints(&mut self, areas: impl Iterator<Item = Area>) {
        self.wanted.retain(|obstacle| !obstacle.is_footprint());
        self.wanted
            .extend(areas.map(|area| PlacedObstacle::plain(Self::FOOTPRINT, area, CostGrid::WALL)));
    }

    /// Adds and removes the scenario's obstacles that begin or end in this tick.
    pub(super) fn follow(&mut self, rules: &Rules, tick: u64) {
        let is_now = |seconds: f32| u64::from(rules.ticks(seconds)) == tick;
        for (obstacle, id) in rules.obstacles.iter().zip((Self::SCRIPTED..).map(ObstacleId)) {
            let is_over = obstacle.until.is_some_and(|until| u64::from(rules.ticks(until)) <= tick);
            if obstacle.until.is_some_and(is_now) {
                self.remove(id);
            } else if is_now(obstacle.from) && !is_over && self.wanted.iter().all(|it| it.id != id)
            {
                self.wanted.push(PlacedObstacle::of(id, obstacle));
            }
        }
    }
}
