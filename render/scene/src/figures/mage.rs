//! A bearded mage with a robe, a pointed hat and a staff.

use super::biped::*;
use super::kit::{paint::*, *};

const GATHER: &[Move] = &[
    shift(HIPS, [-6, 0, 2]),
    turn(CHEST, [0, -14, -12]),
    turn(HEAD, [0, -12, 10]),
    shift(RIGHT_HAND, [-18, 4, 72]),
    turn(RIGHT_HAND, [0, -28, 0]),
    shift(HAND, [-8, 26, 58]),
];

const CAST: &[Move] = &[
    shift(HIPS, [16, 0, -8]),
    turn(CHEST, [0, 18, 24]),
    turn(HEAD, [0, -14, -20]),
    shift(RIGHT_HAND, [44, -12, 34]),
    turn(RIGHT_HAND, [0, 58, 0]),
    shift(HAND, [-48, 20, 14]),
    shift(FOOT.twin(), [30, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    robe(mesh);
    arms(mesh, LINEN, SKIN);
    face(mesh);
    mesh.tube(LINEN, HEAD, [4, 3, 0], &[[9, 0, 9, 11, 15], [26, 0, -30, 0, 0]]);
    hat(mesh);
    staff(mesh);
    mesh.unit(0.4, 1.0, &Motion { stride: STRIDE, idle, walk: jog, attack, die })
}

fn robe(mesh: &mut Mesh) {
    mesh.tube(TEAM, HIPS, [8, 5, 0], &[[-2, 0, -58, 31, 32], [0, 0, 14, 18, 21]]);
    mesh.solid(LINEN, HIPS, [8, 0, 0], &[[-2, 0, -68, 33, 34], [-2, 0, -58, 31, 32]]);
    mesh.tube(GOLD, CHEST, [8, 5, 0], &[[0, 0, -4, 21, 24], [0, 0, 5, 20, 23]]);
    mesh.stump(TEAM, CHEST, [6, 4, 0], &[[0, 0, -2, 17, 20], [0, 0, 42, 19, 26]]);
    mesh.tube(TEAM_DARK, CHEST, [8, 5, 0], &[[-2, 0, 30, 25, 34], [0, 0, 53, 11, 14]]);
    mesh.stump(TEAM, HIPS, [0, 0, 4], &[[-2, 0, -72, 31, 32], [0, 0, 58, 15, 27]]);
    mesh.pair(|mesh| {
        mesh.limb(CHARCOAL, [HIPS, FOOT], [4, 0, 0], [0, 8]);
        mesh.solid(LEATHER, FOOT, [4, 3, 0], &[[-8, 0, -1, 9, 9], [28, 1, -5, 0, 0]]);
    });
}

fn hat(mesh: &mut Mesh) {
    mesh.solid(TEAM_DARK, HEAD, [8, 6, 0], &[[0, 0, 22, 35, 35], [-2, 0, 34, 0, 0]]);
    mesh.tube(GOLD, HEAD, [6, 4, 0], &[[-1, 0, 26, 19, 19], [-2, 0, 34, 16, 16]]);
    mesh.tube(TEAM, HEAD, [6, 0, 0], &[[-2, 0, 33, 16, 16], [-5, 0, 58, 8, 8], [-21, 0, 77, 0, 0]]);
    mesh.tube(TEAM, HEAD, [0, 4, 0], &[[-2, 0, 33, 16, 16], [-13, 0, 78, 0, 0]]);
    mesh.tube(TEAM_DARK, HEAD, [0, 0, 5], &[[0, 0, 22, 31, 31], [-8, 0, 66, 0, 0]]);
    mesh.tube(LINEN, HEAD, [0, 0, 3], &[[20, 0, -34, 0, 0], [4, 0, 24, 16, 18]]);
}

fn staff(mesh: &mut Mesh) {
    let shaft = [[2, 0, -92, 3, 3], [2, 0, 78, 4, 4], [2, 0, 92, 9, 9]];
    mesh.stump(DARK_WOOD, RIGHT_HAND, [4, 0, 0], &shaft);
    mesh.tube(DARK_WOOD, RIGHT_HAND, [0, 3, 3], &[[2, 0, -97, 0, 0], [2, 0, 96, 6, 6]]);
    let crystal = [[2, 0, 88, 0, 0], [2, 0, 107, 13, 13], [2, 0, 130, 0, 0]];
    mesh.tube(CRYSTAL, RIGHT_HAND, [5, 3, 3], &crystal);
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.32, GATHER), (0.5, CAST), (0.65, CAST), (1.0, &[])])
}
