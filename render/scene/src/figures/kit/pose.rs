//! Poses, and the ways to make one from the phase of a clip.

use std::f32::consts::{PI, TAU};

use super::Bone;

/// Movements away from rest. They add up, so two poses combine by concatenation.
pub type Pose = Vec<Move>;

/// A movement of one bone. It is mirrored for a bone on the right, so +y is always outwards.
#[derive(Clone, Copy)]
pub struct Move {
    pub(super) bone: Bone,
    pub(super) shift: [i32; 3],
    pub(super) turn: [i32; 3],
    pub(super) vanish: bool,
    pub(super) weight: f32,
}

/// Moves a bone along its parent's axes.
pub const fn shift(bone: Bone, shift: [i32; 3]) -> Move {
    Move { bone, shift, turn: [0; 3], vanish: false, weight: 1.0 }
}

/// Rolls a bone to the right, then pitches it forwards, then turns it to the left.
pub const fn turn(bone: Bone, turn: [i32; 3]) -> Move {
    Move { turn, ..shift(bone, [0; 3]) }
}

/// Shrinks a bone's parts to nothing.
pub const fn vanish(bone: Bone) -> Move {
    Move { vanish: true, ..shift(bone, [0; 3]) }
}

/// The movements, each multiplied by `factor`.
pub fn scaled(factor: f32, moves: &[Move]) -> Pose {
    moves.iter().map(|it| Move { weight: it.weight * factor, ..*it }).collect()
}

/// Swings to the movements and to their opposite, once a cycle.
pub fn wave(cycles: f32, moves: &[Move]) -> Pose {
    scaled((cycles * TAU).sin(), moves)
}

/// Eases from rest through each key in turn, and stays at the last.
pub fn keyed(phase: f32, keys: &[(f32, &[Move])]) -> Pose {
    let (mut start, mut from): (f32, &[Move]) = (0.0, &[]);
    for &(end, to) in keys {
        if phase < end {
            let factor = ease((phase - start) / (end - start));
            return [scaled(1.0 - factor, from), scaled(factor, to)].concat();
        }
        (start, from) = (end, to);
    }
    from.to_vec()
}

/// A foot that stays fixed to the ground for the first `planted` of each cycle, then swings forwards at a height of
/// `lift`.
pub fn step(foot: Bone, cycles: f32, stride: f32, planted: f32, lift: i32) -> Pose {
    let phase = cycles.rem_euclid(1.0);
    let swung = ((phase - planted) / (1.0 - planted)).max(0.0);
    let ahead = stride * (planted / 2.0 - phase.min(planted) + planted * ease(swung));
    let raised = [shift(foot, [0, 0, lift]), turn(foot, [0, 35, 0])];
    [scaled(ahead, &[shift(foot, [1, 0, 0])]), scaled((swung * PI).sin(), &raised)].concat()
}

fn ease(factor: f32) -> f32 {
    factor * factor * (3.0 - 2.0 * factor)
}
