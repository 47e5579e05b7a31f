//! A hunched ghoul with long claws.

use super::biped::{CHEST, FOOT, HIPS, STRIDE, THIGH, gait};
use super::kit::{paint::*, *};

const HEAD: Bone = Bone::on(&CHEST, [40, 0, 120]);
const JAW: Bone = Bone::on(&HEAD, [44, 0, 112]);
const SHOULDER: Bone = Bone::on(&CHEST, [24, 25, 118]);
const ELBOW: Bone = Bone::between(&SHOULDER, &CLAW, [12, 44, 86]);
const CLAW: Bone = Bone::on(&HIPS, [44, 38, 60]);
const KNEE: Bone = Bone::between(&THIGH, &FOOT, [22, 22, 46]);

const REAR: &[Move] = &[
    shift(HIPS, [-10, 0, 4]),
    turn(CHEST, [0, -34, 0]),
    turn(HEAD, [0, 14, 0]),
    turn(JAW, [0, 35, 0]),
    shift(CLAW, [-24, 18, 112]),
    turn(CLAW, [0, -110, 0]),
    shift(CLAW.twin(), [-24, 18, 112]),
    turn(CLAW.twin(), [0, -110, 0]),
];

const RAKE: &[Move] = &[
    shift(HIPS, [30, 0, -10]),
    turn(CHEST, [0, 16, 0]),
    turn(HEAD, [0, -20, 0]),
    turn(JAW, [0, 30, 0]),
    shift(CLAW, [46, -18, 40]),
    turn(CLAW, [0, -25, -20]),
    shift(CLAW.twin(), [46, -18, 40]),
    turn(CLAW.twin(), [0, -25, -20]),
    shift(FOOT, [48, 0, 0]),
];

const SPRAWL: &[Move] = &[
    shift(ROOT, [-60, 0, 17]),
    turn(ROOT, [0, 90, -15]),
    turn(CHEST, [0, -42, 0]),
    turn(HEAD, [30, -35, 0]),
    shift(CLAW, [-36, 14, 92]),
    turn(CLAW, [0, -120, 0]),
    shift(CLAW.twin(), [-34, 30, 30]),
    turn(CLAW.twin(), [0, 50, 0]),
    shift(FOOT, [0, 16, 8]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    trunk(mesh);
    head(mesh);
    mesh.pair(limbs);
    mesh.unit(0.4, 1.0, &Motion { stride: STRIDE, idle, walk, attack, die })
}

fn trunk(mesh: &mut Mesh) {
    let back = [[-4, 0, -14, 14, 17], [12, 0, 20, 24, 30], [35, 0, 35, 14, 20]];
    mesh.solid(TEAM, CHEST, [6, 4, 0], &back);
    mesh.stump(TEAM, CHEST, [0, 0, 4], &[[-8, 0, -32, 18, 21], [28, 0, 32, 22, 32]]);
    mesh.rough(4.0, |mesh| {
        mesh.solid(TEAM_DARK, HIPS, [7, 4, 0], &[[-2, 0, -22, 20, 25], [-2, 0, 8, 15, 17]]);
    });
    for [x, z] in [[-10, 10], [-3, 28], [13, 39]] {
        mesh.tube(LINEN, CHEST, [4, 3, 0], &[[x, 0, z, 7, 6], [x - 20, 0, z + 22, 0, 0]]);
    }
}

fn head(mesh: &mut Mesh) {
    let skull = [[-4, 0, 6, 10, 10], [10, 0, 8, 16, 16], [33, 0, 0, 7, 10]];
    mesh.solid(GHOUL_HIDE, HEAD, [5, 0, 0], &skull);
    mesh.solid(GHOUL_HIDE, HEAD, [0, 4, 3], &[[0, 0, 7, 17, 18], [44, 0, -4, 0, 0]]);
    mesh.stump(CHARCOAL, JAW, [4, 0, 0], &[[0, 0, 0, 7, 13], [26, 0, -5, 4, 9]]);
    mesh.pair(|mesh| {
        mesh.tube(GHOUL_HIDE, HEAD, [3, 3, 0], &[[8, 11, 12, 6, 6], [-4, 32, 28, 0, 0]]);
        mesh.tube(BLAZE, HEAD, [4, 0, 0], &[[20, 7, 10, 5, 5], [28, 10, 13, 0, 0]]);
        mesh.tube(LINEN, JAW, [3, 0, 0], &[[24, 7, -4, 3, 3], [31, 10, 11, 0, 0]]);
    });
}

fn limbs(mesh: &mut Mesh) {
    mesh.limb(GHOUL_HIDE, [THIGH, KNEE], [5, 3, 0], [12, 8]);
    mesh.limb(GHOUL_HIDE, [KNEE, FOOT], [5, 3, 0], [8, 6]);
    mesh.solid(GHOUL_HIDE, FOOT, [3, 0, 0], &[[-7, 0, -3, 7, 6], [24, 3, -7, 3, 10]]);
    mesh.limb(GHOUL_HIDE, [THIGH, FOOT], [0, 0, 3], [10, 8]);
    mesh.limb(GHOUL_HIDE, [SHOULDER, ELBOW], [5, 3, 0], [11, 7]);
    mesh.limb(GHOUL_HIDE, [ELBOW, CLAW], [5, 3, 0], [7, 10]);
    mesh.limb(GHOUL_HIDE, [SHOULDER, CLAW], [0, 0, 3], [17, 0]);
    for y in [-1, 0, 1] {
        let talon = [[0, 5 * y, 0, 5, 5], [20, 11 * y, -8, 4, 3], [32, 13 * y, -30, 0, 0]];
        mesh.tube(LINEN, CLAW, [3, 0, 0], &talon);
    }
    mesh.tube(LINEN, CLAW, [0, 3, 0], &[[0, 0, 0, 8, 12], [32, 0, -26, 0, 0]]);
}

fn idle(phase: f32) -> Pose {
    let pant = [turn(CHEST, [0, 4, 0]), turn(JAW, [0, 8, 0]), shift(CLAW, [0, 0, 3])];
    let sniff = [turn(HEAD, [10, 0, 24]), shift(HIPS, [0, 4, 0])];
    [wave(phase * 2.0, &pant), wave(phase, &sniff)].concat()
}

fn walk(phase: f32) -> Pose {
    let paw = [shift(CLAW, [-28, 0, -8]), shift(CLAW.twin(), [28, 0, 8])];
    [gait(phase, STRIDE, 0.4), wave(phase + 0.3, &paw)].concat()
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.32, REAR), (0.5, RAKE), (0.6, RAKE), (1.0, &[])])
}

fn die(phase: f32) -> Pose {
    keyed(phase, &[(0.3, REAR), (0.85, SPRAWL)])
}
