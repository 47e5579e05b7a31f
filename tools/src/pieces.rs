//! The readout of the pieces of structures, for the viewer and as JSON.

use std::path::Path;

use glam::Vec3;
use serde_json::{Map, Value, json};
use throng_battle::Battle;
use throng_ecs::Entity;
use throng_physics::destruction::{PieceState, Readout, read_leaves, read_pieces};

use crate::failure::Failure;
use crate::outputs;

/// A piece's numbers, apart from the world.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub instance: Entity,
    pub number: u32,
    pub level: u32,
    pub is_leaf: bool,
    pub state: PieceState,
    pub position: Vec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub collision_impulse: f32,
    pub strain: f32,
    pub internal_strain: f32,
    pub threshold: f32,
    pub mass: f32,
}

pub const STATES: [PieceState; 5] = {
    use PieceState::{Disabled, Dynamic, Kinematic, Sleeping, Static};
    [Static, Kinematic, Dynamic, Sleeping, Disabled]
};

/// The leaves and the clusters that are whole, by instance and then by number.
pub fn read(battle: &Battle) -> Vec<Reading> {
    let mut all = Vec::new();
    read_pieces(battle.runner().world(), |piece| all.push(Reading::of(piece)));
    all.sort_by_key(|it| (it.instance.to_bits(), it.number));
    all
}

/// How many leaves are in each state that has any.
pub fn counts(battle: &Battle) -> Value {
    let mut states = Vec::new();
    read_leaves(battle.runner().world(), |leaf| states.push(leaf.state()));
    let counts = STATES.map(|state| (state, states.iter().filter(|&&it| it == state).count()));
    let present = counts.into_iter().filter(|&(_, count)| count > 0);
    present.map(|(state, count)| (state.to_string(), count.into())).collect::<Map<_, _>>().into()
}

/// Each piece has a line to itself.
pub fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let lines: Vec<String> = read(battle).iter().map(|it| format!("\n{}", it.json())).collect();
    let text =
        format!("{{\"tick\":{},\"pieces\":[{}\n]}}\n", battle.runner().tick(), lines.join(","));
    outputs::write(path, text.as_bytes()).map_err(|error| Failure::Write(path.into(), error))
}

impl Reading {
    fn of(piece: Readout<'_>) -> Self {
        let velocity = piece.velocity();
        Self {
            instance: piece.instance(),
            number: piece.number(),
            level: piece.piece().level(),
            is_leaf: piece.piece().is_leaf(),
            state: piece.state(),
            position: piece.position(),
            linear_velocity: velocity.linear,
            angular_velocity: velocity.angular,
            collision_impulse: piece.collision_impulse(),
            strain: piece.strain(),
            internal_strain: piece.internal_strain(),
            threshold: piece.threshold(),
            mass: piece.mass(),
        }
    }

    fn json(&self) -> Value {
        json!({
            "instance": self.instance.to_bits(),
            "number": self.number,
            "level": self.level,
            "leaf": self.is_leaf,
            "state": self.state.to_string(),
            "position": self.position.to_array(),
            "linear_velocity": self.linear_velocity.to_array(),
            "angular_velocity": self.angular_velocity.to_array(),
            "collision_impulse": self.collision_impulse,
            "strain": self.strain,
            "internal_strain": self.internal_strain,
            "threshold": self.threshold,
            "mass": self.mass,
        })
    }
}
