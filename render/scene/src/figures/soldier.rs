//! A spearman with a round shield and a crested helmet.

use super::biped::*;
use super::kit::{paint::*, *};

const DRAW_BACK: &[Move] = &[
    shift(HIPS, [-10, 0, -5]),
    turn(CHEST, [0, -8, -35]),
    turn(HEAD, [0, 5, 30]),
    shift(RIGHT_HAND, [-58, 0, 48]),
    turn(RIGHT_HAND, [0, 92, 0]),
    shift(HAND, [14, -16, 12]),
    shift(FOOT, [12, 0, 8]),
];

const THRUST: &[Move] = &[
    shift(HIPS, [26, 0, -14]),
    turn(CHEST, [0, 20, 30]),
    turn(HEAD, [0, -15, -28]),
    shift(RIGHT_HAND, [46, -14, 34]),
    turn(RIGHT_HAND, [0, 96, 0]),
    shift(HAND, [-14, 8, 6]),
    turn(HAND, [0, 0, 35]),
    shift(FOOT, [50, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    legs(mesh, CHARCOAL, LEATHER);
    tunic(mesh);
    arms(mesh, SKIN, SKIN);
    face(mesh);
    helmet(mesh);
    shield(mesh);
    spear(mesh);
    mesh.unit(0.4, 1.0, &Motion { stride: STRIDE, idle, walk: jog, attack, die })
}

fn helmet(mesh: &mut Mesh) {
    let dome = [[-2, 0, 18, 23, 22], [-1, 0, 24, 18, 18], [0, 0, 34, 14, 14], [0, 0, 41, 0, 0]];
    mesh.solid(STEEL, HEAD, [6, 0, 0], &dome);
    mesh.tube(STEEL, HEAD, [0, 6, 0], &[[-1, 0, 19, 23, 22], [0, 0, 44, 0, 0]]);
    mesh.tube(STEEL, HEAD, [0, 0, 3], &[[0, 0, -24, 0, 0], [0, 0, 20, 21, 21], [0, 0, 46, 0, 0]]);
    mesh.sheet(TEAM, HEAD, 2..3, &[[14, 0, 50], [-16, 0, 52], [-26, 0, 20]]);
    mesh.tube(IRON, HEAD, [5, 0, 0], &[[-7, 0, 2, 14, 19], [-4, 0, 20, 15, 18]]);
    let crest = [[16, 0, 40, 0, 0], [4, 0, 44, 10, 5], [-16, 0, 39, 11, 5], [-32, 0, 18, 0, 0]];
    mesh.tube(TEAM, HEAD, [4, 0, 0], &crest);
    mesh.tube(TEAM, HEAD, [0, 3, 0], &[[18, 0, 42, 0, 0], [-6, 0, 41, 10, 6], [-32, 0, 22, 0, 0]]);
}

fn shield(mesh: &mut Mesh) {
    mesh.solid(LINEN, HAND, [8, 0, 0], &[[7, 3, 2, 35, 35], [12, 5, 3, 34, 34]]);
    mesh.tube(TEAM, HAND, [8, 6, 0], &[[12, 5, 3, 29, 29], [22, 9, 5, 0, 0]]);
    mesh.tube(GOLD, HAND, [5, 0, 0], &[[18, 7, 4, 10, 10], [28, 11, 6, 0, 0]]);
    mesh.solid(LINEN, HAND, [0, 6, 0], &[[11, 5, 3, 35, 35], [4, 2, 1, 0, 0]]);
    mesh.sheet(TEAM, HAND, 2..3, &[[20, 7, -36], [-3, 39, 2], [4, 1, 40], [27, -31, 2]]);
}

fn spear(mesh: &mut Mesh) {
    mesh.tube(WOOD, RIGHT_HAND, [4, 0, 0], &[[2, 0, -82, 3, 3], [2, 0, 122, 3, 3]]);
    mesh.tube(WOOD, RIGHT_HAND, [0, 3, 0], &[[2, 0, -95, 0, 0], [2, 0, 126, 4, 4]]);
    mesh.tube(WOOD, RIGHT_HAND, [0, 0, 3], &[[2, 0, -70, 5, 5], [2, 0, 165, 0, 0]]);
    let blade = [[2, 0, 112, 0, 0], [2, 0, 128, 7, 7], [2, 0, 162, 0, 0]];
    mesh.tube(STEEL, RIGHT_HAND, [4, 3, 0], &blade);
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.32, DRAW_BACK), (0.5, THRUST), (0.6, THRUST), (1.0, &[])])
}
