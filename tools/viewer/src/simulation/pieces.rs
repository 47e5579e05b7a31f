//! The pieces of structures, copied out of the world for the overlay.

use glam::Vec3;
use throng_battle::Battle;
use throng_ecs::Entity;
use throng_physics::destruction::{PieceState, Readout, read_pieces};

/// A copy of one piece's values.
#[derive(Clone, Copy, Debug)]
pub struct PieceInfo {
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

/// The leaves, and the clusters that are still whole.
pub fn read(battle: &Battle) -> Vec<PieceInfo> {
    let mut all = Vec::new();
    read_pieces(battle.runner().world(), |piece| all.push(PieceInfo::of(piece)));
    all
}

impl PieceInfo {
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
}
