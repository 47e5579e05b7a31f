//! A hulking giant with a club, modelled at a man's size.

use super::biped::{self, CHEST, FOOT, HIPS, KNEE, THIGH, gait};
use super::kit::{paint::*, *};

const SCALE: f32 = 5.0;
const STRIDE: f32 = 120.0;

const HEAD: Bone = Bone::on(&CHEST, [24, 0, 150]);
const SHOULDER: Bone = Bone::on(&CHEST, [4, 41, 144]);
const ELBOW: Bone = Bone::between(&SHOULDER, &FIST, [-4, 56, 108]);
const FIST: Bone = Bone::on(&HIPS, [22, 56, 76]);
const CLUB: Bone = FIST.twin();

const HEAVE: &[Move] = &[
    shift(HIPS, [-8, 0, 0]),
    turn(CHEST, [0, -18, -22]),
    shift(CLUB, [-34, -14, 132]),
    turn(CLUB, [0, -125, 0]),
    shift(FIST, [24, 0, 44]),
    shift(FOOT, [14, 0, 18]),
];

const SMASH: &[Move] = &[
    shift(HIPS, [12, 0, -18]),
    turn(CHEST, [0, 38, 22]),
    turn(HEAD, [0, -24, -16]),
    shift(CLUB, [36, -30, -6]),
    turn(CLUB, [0, 56, -14]),
    shift(FIST, [-34, 8, 24]),
    shift(FOOT, [34, 4, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    trunk(mesh);
    head(mesh);
    mesh.pair(limbs);
    club(mesh);
    mesh.unit(2.5, SCALE, &Motion { stride: STRIDE, idle, walk, attack, die })
}

fn trunk(mesh: &mut Mesh) {
    let belly = [[2, 0, -6, 24, 27], [6, 0, 12, 30, 32], [4, 0, 48, 29, 41]];
    mesh.tube(GIANT_HIDE, CHEST, [8, 5, 0], &belly);
    let mantle = [[-2, 0, 34, 33, 42], [1, 0, 60, 30, 47], [3, 0, 75, 16, 24]];
    mesh.stump(TEAM, CHEST, [8, 5, 0], &mantle);
    mesh.tube(LEATHER, HIPS, [8, 5, 0], &[[2, 0, 2, 28, 32], [3, 0, 13, 29, 32]]);
    mesh.tube(GOLD, HIPS, [5, 0, 0], &[[30, 0, 7, 9, 9], [37, 0, 7, 0, 0]]);
    mesh.rough(2.5, |mesh| {
        mesh.solid(TEAM, HIPS, [9, 5, 0], &[[0, 0, -28, 31, 37], [2, 0, 8, 25, 29]]);
    });
    mesh.tube(TEAM, HIPS, [0, 0, 4], &[[0, 0, -28, 32, 40], [2, 0, 84, 0, 0]]);
    mesh.tube(GIANT_HIDE, CHEST, [0, 0, 4], &[[4, 0, -6, 26, 28], [2, 0, 52, 32, 48]]);
    mesh.tube(TEAM, CHEST, [0, 0, 4], &[[2, 0, 50, 35, 56], [2, 0, 80, 0, 0]]);
}

fn head(mesh: &mut Mesh) {
    let skull = [[7, 0, -6, 15, 16], [5, 0, 18, 15, 14], [2, 0, 28, 8, 8]];
    mesh.solid(GIANT_HIDE, HEAD, [6, 0, 0], &skull);
    mesh.stump(GIANT_HIDE, HEAD, [0, 4, 4], &[[7, 0, -6, 16, 16], [4, 0, 26, 13, 13]]);
    mesh.solid(LEATHER, HEAD, [5, 3, 0], &[[13, 0, 3, 12, 16], [23, 0, -28, 0, 0]]);
    mesh.block(LEATHER, HEAD, 0..1, [[14, -11, 15], [22, 11, 19]]);
    mesh.tube(GIANT_HIDE, HEAD, [3, 0, 0], &[[18, 0, 10, 5, 4], [27, 0, 7, 0, 0]]);
    mesh.pair(|mesh| {
        mesh.sheet(CHARCOAL, HEAD, 0..1, &[[20, 4, 11], [20, 8, 11], [20, 8, 15], [20, 4, 15]]);
        let horn = [[3, 9, 19, 5, 5], [4, 22, 27, 4, 4], [10, 24, 43, 0, 0]];
        mesh.tube(LINEN, HEAD, [4, 0, 0], &horn);
        mesh.tube(LINEN, HEAD, [0, 3, 0], &[[3, 11, 19, 5, 5], [8, 26, 41, 0, 0]]);
    });
}

fn limbs(mesh: &mut Mesh) {
    mesh.limb(GIANT_HIDE, [THIGH, KNEE], [6, 3, 0], [14, 14]);
    mesh.limb(LEATHER, [KNEE, FOOT], [6, 4, 0], [14, 12]);
    mesh.solid(GIANT_HIDE, FOOT, [4, 0, 0], &[[-12, 0, 0, 11, 14], [26, 3, -4, 6, 16]]);
    mesh.limb(LEATHER, [THIGH, FOOT], [0, 0, 3], [15, 14]);

    let pauldron = [[0, 7, -3, 22, 20], [0, 6, 12, 17, 15], [0, 2, 19, 0, 0]];
    mesh.tube(IRON, SHOULDER, [6, 0, 0], &pauldron);
    mesh.tube(IRON, SHOULDER, [0, 4, 0], &[[0, 7, 0, 23, 21], [0, 5, 22, 0, 0]]);
    mesh.tube(LINEN, SHOULDER, [4, 0, 0], &[[0, 9, 12, 6, 6], [-2, 19, 33, 0, 0]]);
    mesh.limb(GIANT_HIDE, [SHOULDER, ELBOW], [6, 4, 0], [16, 13]);
    mesh.limb(GIANT_HIDE, [ELBOW, FIST], [6, 0, 0], [15, 11]);
    mesh.limb(GIANT_HIDE, [ELBOW, FIST], [0, 4, 0], [14, 14]);
    let fist = [[-6, 0, 8, 11, 11], [1, 0, -1, 16, 15], [9, 0, -11, 11, 11]];
    mesh.solid(GIANT_HIDE, FIST, [5, 0, 0], &fist);
    mesh.limb(GIANT_HIDE, [SHOULDER, FIST], [0, 0, 3], [15, 13]);
}

fn club(mesh: &mut Mesh) {
    let log = [[-14, 0, -9, 5, 5], [28, 0, 18, 7, 7], [72, 0, 46, 17, 17], [84, 0, 54, 10, 10]];
    mesh.solid(DARK_WOOD, CLUB, [6, 0, 0], &log);
    mesh.stump(DARK_WOOD, CLUB, [0, 5, 4], &[[-22, 0, -14, 0, 0], [81, 0, 52, 16, 16]]);
    mesh.tube(IRON, CLUB, [6, 0, 0], &[[58, 0, 37, 16, 16], [67, 0, 43, 18, 18]]);
    for [x, y, z] in [[16, 0, -25], [-16, 0, 25], [0, 30, 0], [0, -30, 0]] {
        mesh.tube(STEEL, CLUB, [3, 0, 0], &[[63, 0, 40, 8, 8], [63 + x, y, 40 + z, 0, 0]]);
    }
}

fn idle(phase: f32) -> Pose {
    let sway = [turn(HEAD, [0, 0, 18]), turn(CLUB, [0, 4, 0]), shift(FIST, [3, 0, 0])];
    [biped::idle(phase), wave(phase, &sway)].concat()
}

fn walk(phase: f32) -> Pose {
    let swing = [shift(FIST, [-22, 0, 0]), shift(CLUB, [14, 0, 4])];
    let roll = [turn(CHEST, [5, 0, 0]), shift(HIPS, [0, 3, 0])];
    [gait(phase, STRIDE, 0.55), wave(phase + 0.25, &swing), wave(phase, &roll)].concat()
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.33, HEAVE), (0.5, SMASH), (0.66, SMASH), (1.0, &[])])
}

fn die(phase: f32) -> Pose {
    const SPRAWL: &[Move] = &[
        shift(ROOT, [0, 0, 8]),
        shift(HEAD, [-8, 0, 8]),
        shift(FIST, [-32, 26, 34]),
        shift(CLUB, [-32, 34, 50]),
        turn(CLUB, [0, 0, 90]),
    ];
    [biped::die(phase), keyed(phase, &[(0.75, SPRAWL)])].concat()
}
