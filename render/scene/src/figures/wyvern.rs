//! A wyvern, which is always flying.

use super::kit::{paint::*, *};

const BODY: Bone = Bone::on(&ROOT, [0, 0, 120]);
const NECK: Bone = Bone::on(&BODY, [55, 0, 126]);
const HEAD: Bone = Bone::on(&NECK, [125, 0, 166]);
const JAW: Bone = Bone::on(&HEAD, [132, 0, 156]);
const TAIL: Bone = Bone::on(&BODY, [-65, 0, 118]);
const TAIL_END: Bone = Bone::on(&TAIL, [-160, 0, 110]);
/// A wing's two panels only roll, so that they stay joined along x.
const WING: Bone = Bone::on(&BODY, [30, 22, 138]);
const WRIST: Bone = Bone::on(&WING, [70, 142, 138]);

const COIL: &[Move] = &[
    shift(BODY, [-24, 0, 26]),
    turn(BODY, [0, -24, 0]),
    turn(NECK, [0, -26, 0]),
    turn(HEAD, [0, 44, 0]),
    turn(TAIL, [0, 14, 0]),
];

const STRIKE: &[Move] = &[
    shift(BODY, [44, 0, -4]),
    turn(BODY, [0, 16, 0]),
    turn(NECK, [0, 30, 0]),
    turn(HEAD, [0, -30, 0]),
    turn(JAW, [0, 42, 0]),
    turn(TAIL, [0, 12, 0]),
];

const FALLEN: &[Move] = &[
    shift(BODY, [20, 0, -92]),
    turn(NECK, [0, 36, 28]),
    turn(HEAD, [30, -30, 20]),
    turn(TAIL, [0, -5, 22]),
    turn(TAIL_END, [0, 0, 34]),
    turn(WING, [-15, 0, -14]),
    turn(WRIST, [12, 0, 0]),
    turn(WING.twin(), [10, 0, 24]),
    turn(WRIST.twin(), [-30, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    body(mesh);
    head(mesh);
    mesh.pair(wing);
    mesh.unit(1.2, 1.0, &Motion { stride: 700.0, idle, walk, attack, die })
}

fn body(mesh: &mut Mesh) {
    let trunk = [[-72, 0, -2, 20, 21], [20, 0, -8, 43, 42], [66, 0, 8, 23, 24]];
    mesh.solid(SCALES, BODY, [7, 4, 0], &trunk);
    mesh.tube(SCALES, NECK, [6, 4, 0], &[[-4, 0, -2, 23, 22], [76, 0, 42, 14, 14]]);
    mesh.tube(SCALES, TAIL, [6, 3, 0], &[[4, 0, 0, 19, 19], [-99, 0, -8, 11, 11]]);
    mesh.tube(SCALES, TAIL_END, [6, 3, 0], &[[4, 0, 0, 11, 11], [-110, 0, 6, 0, 0]]);
    mesh.sheet(TEAM, TAIL_END, 0..3, &[[-84, 0, 6], [-68, 30, 10], [-140, 0, 8], [-68, -30, 10]]);
    let coarse = [[-270, 0, -6, 0, 0], [20, 0, 0, 42, 42], [150, 0, 52, 0, 0]];
    mesh.tube(SCALES, BODY, [0, 0, 4], &coarse);
    let spines = [
        (NECK, 30, 30),
        (BODY, 30, 28),
        (BODY, -8, 24),
        (BODY, -46, 17),
        (TAIL, -25, 10),
        (TAIL, -65, 4),
    ];
    for (bone, x, z) in spines {
        mesh.tube(TEAM, bone, [4, 0, 0], &[[x, 0, z, 15, 7], [x - 16, 0, z + 30, 0, 0]]);
    }
    mesh.sheet(TEAM, BODY, 1..2, &[[50, 0, 26], [10, 0, 54], [-70, 0, 36], [-70, 0, 12]]);
    mesh.pair(|mesh| {
        let leg = [[-22, 22, -8, 19, 14], [-42, 32, -48, 10, 9], [-78, 30, -62, 0, 0]];
        mesh.tube(SCALES, BODY, [5, 3, 0], &leg);
    });
}

fn head(mesh: &mut Mesh) {
    let skull = [[-10, 0, 0, 14, 16], [16, 0, 4, 20, 25], [70, 0, -4, 10, 14]];
    mesh.solid(SCALES, HEAD, [6, 0, 0], &skull);
    mesh.solid(SCALES, HEAD, [0, 4, 3], &[[0, 0, 2, 20, 22], [84, 0, -8, 0, 0]]);
    mesh.stump(LINEN, JAW, [4, 3, 0], &[[0, 0, -2, 9, 18], [54, 0, -7, 4, 10]]);
    mesh.pair(|mesh| {
        mesh.tube(LINEN, HEAD, [4, 3, 0], &[[12, 12, 14, 7, 7], [-36, 26, 42, 0, 0]]);
        mesh.tube(BLAZE, HEAD, [4, 0, 0], &[[24, 16, 12, 6, 6], [37, 21, 14, 0, 0]]);
    });
}

fn wing(mesh: &mut Mesh) {
    let inner = [[40, 120, 0], [0, 0, 0], [-92, -6, -8], [-66, 62, -6], [-92, 120, 0]];
    mesh.sheet(TEAM_DARK, WING, 0..3, &inner);
    let fingers = [[-132, 0, 0], [-118, 98, 0], [-40, 172, 0]];
    let outer = [[0; 3], fingers[0], [-96, 42, -8], fingers[1], [-62, 108, -8], fingers[2]];
    mesh.sheet(TEAM, WRIST, 0..3, &outer);

    mesh.limb(SCALES, [WING, WRIST], [5, 3, 0], [13, 8]);
    for ([x, y, z], sides) in fingers.into_iter().zip([[4, 0, 0], [4, 0, 0], [4, 3, 0]]) {
        mesh.tube(SCALES, WRIST, sides, &[[0, 0, 0, 7, 7], [x, y, z, 0, 0]]);
    }
    mesh.tube(LINEN, WRIST, [3, 0, 0], &[[0, 0, 0, 7, 7], [30, 6, 4, 0, 0]]);
}

/// The wrists and the tail trail behind the beat.
fn flap(beats: f32) -> Pose {
    let beat = [turn(WING, [34, 0, 0]), turn(WING.twin(), [34, 0, 0]), shift(BODY, [0, 0, -10])];
    let trail = [turn(WRIST, [26, 0, 0]), turn(WRIST.twin(), [26, 0, 0]), turn(TAIL, [0, 7, 0])];
    let whip = [turn(TAIL_END, [0, 10, 0]), turn(NECK, [0, 5, 0]), turn(HEAD, [0, -5, 0])];
    let raised = vec![turn(WING, [10, 0, 0]), turn(WING.twin(), [10, 0, 0])];
    [wave(beats, &beat), wave(beats - 0.2, &trail), wave(beats - 0.4, &whip), raised].concat()
}

fn idle(phase: f32) -> Pose {
    flap(phase * 2.0)
}

fn walk(phase: f32) -> Pose {
    [flap(phase), vec![turn(NECK, [0, 16, 0]), turn(HEAD, [0, -14, 0])]].concat()
}

fn attack(phase: f32) -> Pose {
    [flap(phase), keyed(phase, &[(0.3, COIL), (0.5, STRIKE), (0.62, STRIKE), (1.0, &[])])].concat()
}

fn die(phase: f32) -> Pose {
    [scaled(1.0 - phase, &flap(phase)), keyed(phase, &[(0.25, COIL), (0.85, FALLEN)])].concat()
}
