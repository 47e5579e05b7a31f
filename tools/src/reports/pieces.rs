//! The pieces of structures, as JSON.

use std::path::Path;

use serde_json::{Map, Value, json};
use throng_battle::Battle;
use throng_frontend::{Failure, PIECE_STATES, outputs};
use throng_physics::destruction::{Readout, read_leaves, read_pieces};

/// The number of leaf pieces in each state. States with none are left out.
pub fn counts(battle: &Battle) -> Value {
    let mut states = Vec::new();
    read_leaves(battle.runner().world(), |leaf| states.push(leaf.state()));
    let counts =
        PIECE_STATES.map(|state| (state, states.iter().filter(|&&it| it == state).count()));
    let present = counts.into_iter().filter(|&(_, count)| count > 0);
    present.map(|(state, count)| (state.to_string(), count.into())).collect::<Map<_, _>>().into()
}

/// Writes the file of `--pieces`, with one piece on each line.
pub fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let mut pieces = Vec::new();
    read_pieces(battle.runner().world(), |piece| {
        pieces.push(((piece.instance().to_bits(), piece.number()), to_json(piece)));
    });
    pieces.sort_by_key(|&(order, _)| order);
    let lines = Vec::from_iter(pieces.iter().map(|(_, json)| format!("\n{json}")));
    let text =
        format!("{{\"tick\":{},\"pieces\":[{}\n]}}\n", battle.runner().tick(), lines.join(","));
    outputs::write(path, text.as_bytes()).map_err(|error| Failure::Write(path.into(), error))
}

fn to_json(piece: Readout<'_>) -> Value {
    json!({
        "instance": piece.instance().to_bits(),
        "number": piece.number(),
        "level": piece.piece().level(),
        "leaf": piece.piece().is_leaf(),
        "state": piece.state().to_string(),
        "position": piece.position().to_array(),
        "linear_velocity": piece.velocity().linear.to_array(),
        "angular_velocity": piece.velocity().angular.to_array(),
        "collision_impulse": piece.collision_impulse(),
        "strain": piece.strain(),
        "internal_strain": piece.internal_strain(),
        "threshold": piece.threshold(),
        "mass": piece.mass(),
    })
}
