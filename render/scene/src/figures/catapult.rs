//! A wheeled catapult that flies a banner.

use std::f32::consts::TAU;

use super::kit::{paint::*, *};

const WHEEL_RADIUS: i32 = 44;

const FRAME: Bone = Bone::on(&ROOT, [0, 0, 48]);
const ARM: Bone = Bone::on(&FRAME, [10, 0, 66]);
const SHOT: Bone = Bone::on(&ARM, [-150, 0, 132]);
const MAST: Bone = Bone::on(&FRAME, [42, 56, 170]);
const FRONT_WHEEL: Bone = Bone::on(&ROOT, [84, 76, WHEEL_RADIUS]);
const BACK_WHEEL: Bone = Bone::on(&ROOT, [-84, 76, WHEEL_RADIUS]);

const WOUND: &[Move] = &[turn(ARM, [0, -14, 0])];
const THROWN: &[Move] = &[turn(ARM, [0, 76, 0])];
const KICK: &[Move] = &[turn(ROOT, [0, 5, 0]), shift(ROOT, [6, 0, 8])];
const EMPTY: &[Move] = &[vanish(SHOT)];

const WRECK: &[Move] = &[
    shift(FRAME, [0, 0, -34]),
    turn(FRAME, [12, 5, 8]),
    turn(ARM, [0, -20, 28]),
    turn(MAST, [95, 0, -30]),
    vanish(SHOT),
    shift(FRONT_WHEEL, [24, 40, -34]),
    turn(FRONT_WHEEL, [-86, 0, 0]),
    shift(FRONT_WHEEL.twin(), [10, 46, -34]),
    turn(FRONT_WHEEL.twin(), [-90, 0, 0]),
    shift(BACK_WHEEL, [-8, 12, -10]),
    turn(BACK_WHEEL, [40, 0, 15]),
    shift(BACK_WHEEL.twin(), [-26, 50, -34]),
    turn(BACK_WHEEL.twin(), [-90, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    frame(mesh);
    mesh.pair(|mesh| [FRONT_WHEEL, BACK_WHEEL].into_iter().for_each(|hub| wheel(mesh, hub)));
    arm(mesh);
    mesh.tube(DARK_WOOD, MAST, [4, 3, 3], &[[0, 0, -10, 5, 5], [0, 0, 135, 0, 0]]);
    mesh.sheet(TEAM, MAST, 0..3, &[[0, 0, 126], [0, 0, 52], [-130, 14, 86]]);
    let stride = TAU * WHEEL_RADIUS as f32;
    mesh.unit(1.4, 1.0, &Motion { stride, idle, walk, attack, die })
}

fn frame(mesh: &mut Mesh) {
    mesh.pair(|mesh| {
        mesh.block(WOOD, FRAME, 0..2, [[-130, 44, -10], [126, 66, 14]]);
        mesh.tube(WOOD, FRAME, [4, 3, 0], &[[42, 55, 10, 13, 13], [42, 55, 116, 12, 12]]);
        mesh.tube(DARK_WOOD, FRAME, [4, 0, 0], &[[-40, 55, 8, 9, 9], [38, 55, 100, 9, 9]]);
        mesh.solid(TEAM, FRAME, [6, 0, 0], &[[30, 67, 58, 28, 28], [30, 80, 59, 0, 0]]);
    });
    for x in [-112, 100] {
        mesh.block(DARK_WOOD, FRAME, 0..1, [[x - 10, -46, -8], [x + 10, 46, 10]]);
    }
    mesh.block(DARK_WOOD, FRAME, 1..2, [[-122, -46, -8], [-102, 46, 10]]);
    mesh.block(WOOD, FRAME, 2..3, [[-118, -54, -10], [124, 54, 12]]);
    mesh.tube(LINEN, FRAME, [6, 0, 0], &[[10, -46, 14, 17, 17], [10, 46, 14, 17, 17]]);
    mesh.solid(IRON, FRAME, [5, 0, 0], &[[-82, -46, 16, 11, 11], [-82, 46, 16, 11, 11]]);
    mesh.solid(TEAM_DARK, FRAME, [6, 4, 3], &[[42, -72, 120, 16, 16], [42, 72, 120, 16, 16]]);

    // The front shield is the largest face, so it carries the team's colour.
    mesh.sheet(TEAM, FRAME, 0..3, &[[54, -62, 124], [54, 62, 124], [128, 66, 14], [128, -66, 14]]);
    mesh.sheet(LINEN, FRAME, 0..2, &[[71, 0, 104], [94, 26, 70], [117, 0, 36], [94, -26, 70]]);
}

fn wheel(mesh: &mut Mesh, hub: Bone) {
    let rim = WHEEL_RADIUS;
    mesh.solid(DARK_WOOD, hub, [8, 0, 0], &[[0, -8, 0, rim, rim], [0, 8, 0, rim, rim]]);
    mesh.solid(DARK_WOOD, hub, [0, 6, 0], &[[0, -4, 0, rim, rim], [0, 16, 0, 0, 0]]);
    mesh.sheet(DARK_WOOD, hub, 2..3, &[[48, 0, 0], [0, 0, 48], [-48, 0, 0], [0, 0, -48]]);
    mesh.block(WOOD, hub, 0..1, [[-38, 8, -6], [38, 11, 6]]);
    mesh.block(WOOD, hub, 0..1, [[-6, 8, -38], [6, 12, 38]]);
    mesh.tube(IRON, hub, [5, 0, 0], &[[0, 8, 0, 14, 14], [0, 26, 0, 0, 0]]);
}

fn arm(mesh: &mut Mesh) {
    mesh.tube(WOOD, ARM, [4, 3, 3], &[[8, 0, -2, 13, 13], [-145, 0, 40, 9, 9]]);
    mesh.solid(TEAM_DARK, ARM, [7, 4, 0], &[[-166, 0, 34, 20, 20], [-160, 0, 58, 34, 34]]);
    let stone = [[0, 0, -12, 22, 22], [2, 0, 10, 24, 24], [4, 0, 26, 0, 0]];
    mesh.rough(3.0, |mesh| mesh.tube(GRANITE, SHOT, [6, 4, 0], &stone));
    mesh.tube(TEAM_DARK, ARM, [0, 0, 3], &[[-163, 0, 44, 32, 32], [-156, 0, 86, 0, 0]]);
}

fn idle(phase: f32) -> Pose {
    wave(phase * 2.0, &[turn(MAST, [0, 0, 16])])
}

fn walk(phase: f32) -> Pose {
    let wheels = [FRONT_WHEEL, FRONT_WHEEL.twin(), BACK_WHEEL, BACK_WHEEL.twin()];
    let jolt = [turn(FRAME, [1, 0, 0]), turn(ARM, [0, 2, 0])];
    let roll = scaled(phase, &wheels.map(|hub| turn(hub, [0, 360, 0])));
    [roll, wave(phase * 3.0, &jolt), idle(phase)].concat()
}

fn attack(phase: f32) -> Pose {
    [
        keyed(phase, &[(0.3, WOUND), (0.38, WOUND), (0.5, THROWN), (0.66, THROWN), (1.0, &[])]),
        keyed(phase, &[(0.45, &[]), (0.56, KICK), (0.72, &[])]),
        keyed(phase, &[(0.5, &[]), (0.51, EMPTY), (0.88, EMPTY), (1.0, &[])]),
    ]
    .concat()
}

fn die(phase: f32) -> Pose {
    keyed(phase, &[(0.2, KICK), (0.8, WRECK)])
}
