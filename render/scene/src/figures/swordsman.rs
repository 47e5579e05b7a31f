//! A knight on foot, with a great helm, a cape and a broadsword.

use super::biped::*;
use super::kit::{paint::*, *};

const RAISE: &[Move] = &[
    shift(HIPS, [-8, 0, 0]),
    turn(CHEST, [0, -14, -30]),
    turn(HEAD, [0, 10, 26]),
    shift(RIGHT_HAND, [-42, 2, 82]),
    turn(RIGHT_HAND, [0, -70, 0]),
    shift(HAND, [12, -12, 14]),
    shift(FOOT.twin(), [10, 0, 10]),
];

const CUT: &[Move] = &[
    shift(HIPS, [24, 0, -14]),
    turn(CHEST, [0, 24, 30]),
    turn(HEAD, [0, -16, -26]),
    turn(CAPE, [0, 20, 0]),
    shift(RIGHT_HAND, [48, -18, 26]),
    turn(RIGHT_HAND, [0, 88, -10]),
    shift(HAND, [-24, 10, 6]),
    turn(HAND, [0, 0, 50]),
    shift(FOOT.twin(), [50, 0, 0]),
];

const FOLLOW_THROUGH: &[Move] =
    &[shift(RIGHT_HAND, [-14, -14, -28]), turn(RIGHT_HAND, [0, 28, -25])];

pub fn figure(mesh: &mut Mesh) -> Figure {
    legs(mesh, CHARCOAL, IRON);
    tunic(mesh);
    arms(mesh, IRON, LEATHER);
    armour(mesh);
    shield(mesh);
    sword(mesh);
    mesh.unit(0.4, 1.0, &Motion { stride: STRIDE, idle, walk: jog, attack, die })
}

fn armour(mesh: &mut Mesh) {
    let helm = [[1, 0, -2, 17, 16], [1, 0, 28, 18, 17], [0, 0, 37, 11, 11]];
    mesh.stump(STEEL, HEAD, [6, 0, 0], &helm);
    mesh.stump(STEEL, HEAD, [0, 4, 4], &[[1, 0, -4, 17, 17], [1, 0, 35, 16, 16]]);
    mesh.tube(CHARCOAL, HEAD, [6, 0, 0], &[[4, 0, 16, 16, 17], [4, 0, 21, 16, 17]]);
    mesh.sheet(CHARCOAL, HEAD, 1..2, &[[16, -13, 16], [16, 13, 16], [16, 13, 22], [16, -13, 22]]);
    let plume = [[2, 0, 34, 0, 0], [-8, 0, 51, 10, 8], [-38, 0, 42, 0, 0]];
    mesh.tube(TEAM, HEAD, [5, 3, 0], &plume);
    mesh.pair(|mesh| {
        mesh.tube(STEEL, SHOULDER, [5, 3, 0], &[[0, 7, -1, 17, 16], [0, 5, 18, 0, 0]]);
        let half_cape = [[-9, 0, 2], [-2, 22, 0], [-18, 34, -92], [-30, 0, -98]];
        mesh.sheet(TEAM_DARK, CAPE, 0..1, &half_cape);
    });
    let coarse_cape = [[-5, -22, 0], [-5, 22, 0], [-22, 34, -94], [-22, -34, -94]];
    mesh.sheet(TEAM_DARK, CAPE, 1..2, &coarse_cape);
}

fn shield(mesh: &mut Mesh) {
    // Corners across and up its face, which looks ahead and a little to the left.
    let layer = |ahead: i32, corners: &[[i32; 2]]| {
        Vec::from_iter(corners.iter().map(|&[y, z]| [ahead - y / 2, 6 + y, z]))
    };
    let border = layer(11, &[[0, -48], [22, -16], [26, 34], [-26, 34], [-22, -16]]);
    let field = layer(13, &[[0, -39], [16, -14], [20, 28], [-20, 28], [-16, -14]]);
    mesh.sheet(LINEN, HAND, 0..2, &border);
    mesh.sheet(TEAM, HAND, 0..2, &field);
    mesh.sheet(GOLD, HAND, 0..1, &layer(15, &[[0, -16], [10, 3], [0, 20], [-10, 3]]));
    mesh.sheet(TEAM, HAND, 2..3, &layer(13, &[[0, -52], [30, 34], [-30, 34]]));
}

fn sword(mesh: &mut Mesh) {
    let blade = [[3, 0, 10, 7, 4], [12, 0, 88, 8, 4], [15, 0, 110, 0, 0]];
    mesh.tube(STEEL, RIGHT_HAND, [4, 0, 0], &blade);
    mesh.tube(STEEL, RIGHT_HAND, [0, 4, 3], &[[2, 0, 4, 9, 7], [15, 0, 118, 0, 0]]);
    mesh.solid(GOLD, RIGHT_HAND, [4, 0, 0], &[[2, 0, 8, 21, 6], [3, 0, 14, 21, 6]]);
}

fn attack(phase: f32) -> Pose {
    let cut = keyed(phase, &[(0.32, RAISE), (0.5, CUT), (0.62, CUT), (1.0, &[])]);
    [cut, keyed(phase, &[(0.5, &[]), (0.62, FOLLOW_THROUGH), (1.0, &[])])].concat()
}
