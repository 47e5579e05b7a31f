//! The point and the direction that a regiment's slots are measured from.

use throng_ecs::Encode;
use throng_math::{Vec2, max};

use crate::state::Task;

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Anchor {
    /// The task that it carries out: a march or a seek.
    pub task: Task,
    pub stage: Stage,
    pub position: Vec2,
    pub facing: Vec2,
    /// Its step and its turn in each tick, in metres and radians.
    pub velocity: Vec2,
    pub spin: f32,
    /// The cost of the rest of its route, in metres of open ground; `None` until it is known.
    pub left: Option<f32>,
    /// The direction that it is to face at the end.
    pub last_facing: Vec2,
    /// The corners of the box round its slots.
    pub low: Vec2,
    pub high: Vec2,
    /// What the slots' distances across are multiplied by, where the way is a little too narrow.
    pub squeeze: f32,
    /// Whether its members face away from it, as in a ring.
    pub faces_outward: bool,
    /// The members that the slots were laid out for. At 0 they are laid out again.
    pub slots: u32,
    /// The rotation that it makes on the spot when they are, as a unit vector.
    pub turn: Vec2,
    /// The metres that it has gone out of its way after enemies.
    pub strayed: f32,
    /// The seconds that it has been at this stage.
    pub seconds: u32,
}

/// How far a formation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub(crate) enum Stage {
    Marching,
    /// The way is too narrow. The members go as a crowd, and the anchor looks ahead for room.
    Filing,
    /// The anchor waits where there is room, and the members take their slots as they come.
    Gathering,
    /// It skirmishes, and an enemy is too near.
    FallingBack,
    Arrived,
}

impl Anchor {
    pub fn new(task: Task, position: Vec2, facing: Vec2) -> Self {
        Self {
            task,
            stage: Stage::Marching,
            position,
            facing,
            velocity: Vec2::ZERO,
            spin: 0.0,
            left: None,
            last_facing: facing,
            low: Vec2::ZERO,
            high: Vec2::ZERO,
            squeeze: 1.0,
            faces_outward: false,
            slots: 0,
            turn: Vec2::X,
            strayed: 0.0,
            seconds: 0,
        }
    }

    /// Where a slot is on the map.
    #[inline]
    pub fn place(&self, slot: Vec2) -> Vec2 {
        self.position + self.facing.rotate(Vec2::new(slot.x, slot.y * self.squeeze))
    }

    /// A point of the map in the anchor's frame.
    #[inline]
    pub fn local(&self, point: Vec2) -> Vec2 {
        let offset = point - self.position;
        Vec2::new(self.facing.dot(offset), self.facing.perp_dot(offset))
    }

    /// The step that the slot at this place takes in a tick.
    #[inline]
    pub fn velocity_at(&self, place: Vec2) -> Vec2 {
        self.velocity + (place - self.position).perp() * self.spin
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.velocity == Vec2::ZERO && self.spin == 0.0
    }

    pub fn width(&self) -> f32 {
        self.high.y - self.low.y
    }

    pub fn depth(&self) -> f32 {
        self.high.x - self.low.x
    }

    /// No slot is farther from it than this.
    #[inline]
    pub fn reach(&self) -> f32 {
        Vec2::new(max(-self.low.x, self.high.x), max(-self.low.y, self.high.y)).length()
    }

    pub fn enter(&mut self, stage: Stage) {
        if std::mem::replace(&mut self.stage, stage) != stage {
            self.seconds = 0;
        }
    }
}
