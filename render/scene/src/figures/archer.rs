//! A hooded archer with a longbow, a quiver and a short sword.

use super::biped::*;
use super::kit::{paint::*, *};

const TOP_TIP: Bone = Bone::on(&HAND, [7, 34, 172]);
const LOW_TIP: Bone = Bone::on(&HAND, [7, 34, 22]);
const NOCK: Bone = Bone::on(&HAND, [7, 34, 97]);
const ARROW: Bone = Bone::on(&NOCK, [7, 33, 100]);
const SWORD: Bone = Bone::on(&RIGHT_HAND, [25, -34, 97]);

const AIM: &[Move] = &[
    turn(CHEST, [0, -4, -62]),
    turn(HEAD, [0, -14, 58]),
    shift(HAND, [40, -36, 56]),
    turn(HAND, [0, -20, 0]),
    shift(RIGHT_HAND, [20, -28, 48]),
    shift(FOOT, [20, 0, 0]),
    shift(FOOT.twin(), [-16, 0, 0]),
];
const PULL: &[Move] = &[shift(RIGHT_HAND, [-46, 10, -14]), turn(CHEST, [0, -6, 0])];
const TAUT: &[Move] = &[shift(NOCK, [-48, -8, 0])];
const LOOSED: &[Move] = &[vanish(ARROW)];

const SHEATHED: &[Move] = &[vanish(SWORD)];
const DRAW_BACK: &[Move] = &[
    shift(HIPS, [-8, 0, -4]),
    turn(CHEST, [0, -6, -32]),
    turn(HEAD, [0, 4, 28]),
    shift(RIGHT_HAND, [-48, 4, 30]),
    shift(HAND, [0, 10, 8]),
];
const STAB: &[Move] = &[
    shift(HIPS, [24, 0, -14]),
    turn(CHEST, [0, 20, 34]),
    turn(HEAD, [0, -14, -30]),
    shift(RIGHT_HAND, [50, -18, 30]),
    shift(HAND, [-44, 12, 6]),
    shift(FOOT.twin(), [48, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    legs(mesh, DARK_WOOD, LEATHER);
    tunic(mesh);
    // With no shield, it can afford to keep its belt in the middle level.
    mesh.tube(LEATHER, CHEST, [0, 4, 0], &[[0, 0, -4, 21, 24], [0, 0, 5, 20, 24]]);
    arms(mesh, LINEN, SKIN);
    face(mesh);
    hood(mesh);
    quiver(mesh);
    bow(mesh);
    mesh.tube(STEEL, SWORD, [3, 3, 0], &[[4, 0, 0, 7, 5], [78, 0, 6, 0, 0]]);
    let motion = Motion {
        stride: STRIDE,
        idle: |phase| sheathed(idle(phase)),
        walk: |phase| sheathed(jog(phase)),
        attack: |phase| sheathed(attack(phase)),
        die: |phase| sheathed(die(phase)),
    };
    mesh.unit_with_sidearm(0.4, 1.0, &motion, Some(stab))
}

fn hood(mesh: &mut Mesh) {
    let hood = [[-7, 0, -2, 16, 19], [-3, 0, 23, 21, 21], [-5, 0, 36, 14, 13], [-24, 0, 47, 0, 0]];
    mesh.tube(TEAM_DARK, HEAD, [6, 0, 0], &hood);
    let coarse = [[-12, 0, -14, 0, 0], [-3, 0, 20, 22, 22], [-14, 0, 48, 0, 0]];
    mesh.tube(TEAM_DARK, HEAD, [0, 5, 4], &coarse);
    mesh.tube(TEAM_DARK, CHEST, [7, 0, 0], &[[-2, 0, 28, 26, 34], [0, 0, 53, 12, 15]]);
}

fn quiver(mesh: &mut Mesh) {
    mesh.solid(LEATHER, CHEST, [5, 3, 0], &[[-25, 12, -8, 7, 7], [-29, -14, 48, 9, 9]]);
    mesh.stump(LINEN, CHEST, [4, 3, 0], &[[-28, -9, 38, 0, 0], [-31, -23, 68, 10, 10]]);
}

fn bow(mesh: &mut Mesh) {
    for up in [1, -1] {
        let stave = [[2, 0, 0, 4, 4], [0, 0, 38 * up, 5, 4], [-19, 0, 79 * up, 0, 0]];
        mesh.tube(WOOD, HAND, [4, 0, 0], &stave);
        mesh.tube(WOOD, HAND, [0, 3, 3], &[[6, 0, 0, 6, 6], [-16, 0, 80 * up, 0, 0]]);
    }
    mesh.limb(LINEN, [NOCK, TOP_TIP], [3, 0, 0], [1, 1]);
    mesh.limb(LINEN, [NOCK, LOW_TIP], [3, 0, 0], [1, 1]);
    mesh.tube(LINEN, ARROW, [3, 0, 0], &[[0, 0, 0, 3, 3], [84, 0, 0, 0, 0]]);
}

fn attack(phase: f32) -> Pose {
    [
        keyed(phase, &[(0.2, AIM), (0.7, AIM), (1.0, &[])]),
        keyed(phase, &[(0.18, &[]), (0.42, PULL), (0.7, PULL), (1.0, &[])]),
        keyed(phase, &[(0.18, &[]), (0.42, TAUT), (0.45, TAUT), (0.5, &[])]),
        keyed(phase, &[(0.45, &[]), (0.5, LOOSED), (0.88, LOOSED), (1.0, &[])]),
    ]
    .concat()
}

fn sheathed(pose: Pose) -> Pose {
    [&pose, SHEATHED].concat()
}

fn stab(phase: f32) -> Pose {
    [
        keyed(phase, &[(0.32, DRAW_BACK), (0.5, STAB), (0.62, STAB), (1.0, &[])]),
        keyed(phase, &[(0.0, SHEATHED), (0.1, &[]), (0.9, &[]), (1.0, SHEATHED)]),
    ]
    .concat()
}

/// The arrow would stand upright in a fallen archer's hand.
fn die(phase: f32) -> Pose {
    let dropped = keyed(phase, &[(0.25, LOOSED)]);
    [super::biped::die(phase), dropped, keyed(phase, &[(0.75, &[turn(HAND, [0, 0, 95])])])].concat()
}
