//! The skeleton, body and gait that figures on two legs share.

use throng_render::model::Vertex;

use super::kit::{paint::*, *};

pub const HIPS: Bone = Bone::on(&ROOT, [0, 0, 80]);
pub const CHEST: Bone = Bone::on(&HIPS, [0, 0, 92]);
pub const HEAD: Bone = Bone::on(&CHEST, [2, 0, 140]);
pub const CAPE: Bone = Bone::on(&CHEST, [-14, 0, 138]);
pub const SHOULDER: Bone = Bone::on(&CHEST, [0, 26, 128]);
pub const ELBOW: Bone = Bone::between(&SHOULDER, &HAND, [-3, 37, 101]);
/// The hand's parent is the hips, so that a twist of the chest does not spoil a weapon's aim.
pub const HAND: Bone = Bone::on(&HIPS, [25, 34, 97]);
pub const RIGHT_HAND: Bone = HAND.twin();
pub const THIGH: Bone = Bone::on(&HIPS, [0, 12, 76]);
pub const KNEE: Bone = Bone::between(&THIGH, &FOOT, [7, 14, 43]);
pub const FOOT: Bone = Bone::on(&ROOT, [0, 15, 9]);

/// Centimetres in two steps at a jog.
pub const STRIDE: f32 = 190.0;

/// Legs in hose and boots.
pub fn legs(mesh: &mut Mesh, hose: Vertex, boots: Vertex) {
    mesh.pair(|mesh| {
        mesh.limb(hose, [THIGH, KNEE], [5, 3, 0], [9, 9]);
        mesh.limb(boots, [KNEE, FOOT], [5, 3, 0], [10, 8]);
        mesh.solid(boots, FOOT, [4, 0, 0], &[[-9, 0, -1, 10, 10], [21, 1, -4, 6, 9]]);
        // A spike is the cheapest leg. Its point hides high in the body.
        mesh.limb(boots, [HEAD, FOOT], [0, 0, 3], [0, 13]);
    });
}

/// A belted tunic in the team's colour.
pub fn tunic(mesh: &mut Mesh) {
    mesh.solid(TEAM, HIPS, [6, 0, 0], &[[2, 0, -22, 26, 29], [0, 0, 12, 17, 20]]);
    mesh.tube(LEATHER, CHEST, [6, 0, 0], &[[0, 0, -4, 19, 22], [0, 0, 5, 19, 22]]);
    let chest = [[0, 0, 0, 16, 19], [1, 0, 36, 20, 27], [0, 0, 49, 11, 16]];
    mesh.stump(TEAM, CHEST, [6, 0, 0], &chest);
    let whole = [[0, 0, -34, 24, 28], [0, 0, 0, 18, 21], [0, 0, 46, 20, 29]];
    mesh.solid(TEAM, CHEST, [0, 4, 0], &whole);
    mesh.stump(TEAM, CHEST, [0, 0, 4], &[[0, 0, -34, 23, 28], [0, 0, 44, 16, 32]]);
}

/// Arms with the team's colour on the shoulders.
pub fn arms(mesh: &mut Mesh, forearms: Vertex, hands: Vertex) {
    mesh.pair(|mesh| {
        mesh.tube(TEAM, SHOULDER, [5, 0, 0], &[[0, 3, -2, 13, 13], [0, -2, 13, 0, 0]]);
        mesh.limb(TEAM, [SHOULDER, ELBOW], [5, 3, 0], [10, 9]);
        mesh.limb(forearms, [ELBOW, HAND], [4, 0, 0], [8, 7]);
        mesh.limb(forearms, [ELBOW, HAND], [0, 3, 0], [11, 0]);
        mesh.solid(hands, HAND, [4, 0, 0], &[[-5, 0, 0, 8, 8], [8, 0, 0, 7, 7]]);
    });
}

/// A bare head, open at the top for a hat.
pub fn face(mesh: &mut Mesh) {
    mesh.tube(SKIN, HEAD, [6, 4, 0], &[[1, 0, -2, 12, 12], [1, 0, 24, 17, 17]]);
    mesh.pair(|mesh| {
        mesh.sheet(CHARCOAL, HEAD, 0..1, &[[15, 3, 11], [15, 7, 11], [16, 7, 17], [16, 3, 17]]);
    });
}

/// Breathes and looks about.
pub fn idle(phase: f32) -> Pose {
    let breath = [shift(CHEST, [0, 0, 1]), turn(RIGHT_HAND, [0, 2, 0]), turn(CAPE, [0, 3, 0])];
    let glance = [turn(HEAD, [0, 0, 16]), shift(HIPS, [0, 2, 0]), shift(HAND, [0, 0, 2])];
    [wave(phase * 2.0, &breath), wave(phase, &glance)].concat()
}

/// The motion of the legs and trunk. Each foot is on the ground for the fraction `planted` of the cycle.
pub fn gait(phase: f32, stride: f32, planted: f32) -> Pose {
    [
        step(FOOT, phase, stride, planted, 24),
        step(FOOT.twin(), phase + 0.5, stride, planted, 24),
        vec![shift(HIPS, [0, 0, -5]), turn(CHEST, [0, 9, 0]), turn(HEAD, [0, -7, 0])],
        wave(phase * 2.0 + 0.4, &[shift(HIPS, [0, 0, 3]), turn(CAPE, [0, 7, 0])]),
        wave(phase + 0.3, &[turn(CHEST, [0, 0, 10]), turn(HEAD, [0, 0, -8])]),
    ]
    .concat()
}

/// A jog, with the weapon tipped forwards.
pub fn jog(phase: f32) -> Pose {
    let swing = [shift(HAND, [-10, 0, -3]), shift(RIGHT_HAND, [12, 0, 4])];
    let carriage = vec![turn(RIGHT_HAND, [0, 18, 0]), turn(CAPE, [0, 16, 0])];
    [gait(phase, STRIDE, 0.4), wave(phase + 0.3, &swing), carriage].concat()
}

/// Staggers, and falls flat on its back.
pub fn die(phase: f32) -> Pose {
    const STAGGER: &[Move] = &[
        shift(HIPS, [-8, 0, -14]),
        turn(CHEST, [0, -22, 12]),
        turn(HEAD, [0, -20, 0]),
        shift(HAND, [-8, 16, 30]),
        shift(RIGHT_HAND, [-8, 18, 36]),
        turn(RIGHT_HAND, [-25, -15, 0]),
    ];
    const FLAT: &[Move] = &[
        shift(ROOT, [55, 0, 17]),
        turn(ROOT, [0, -90, 12]),
        turn(HEAD, [0, 0, 40]),
        shift(HAND, [-26, 26, 6]),
        turn(HAND, [0, 0, -12]),
        shift(RIGHT_HAND, [-33, 32, 44]),
        turn(RIGHT_HAND, [-24, 0, 0]),
        shift(FOOT, [-6, 14, 14]),
        shift(FOOT.twin(), [-6, 6, 0]),
    ];
    let bounce = keyed(phase, &[(0.75, &[]), (0.85, &[shift(ROOT, [0, 0, 6])]), (1.0, &[])]);
    [keyed(phase, &[(0.25, STAGGER), (0.75, FLAT)]), bounce].concat()
}
