//! An armoured wagon. Its flat roof is its highest point, so that a turret can stand on it.

use std::f32::consts::TAU;

use super::kit::{paint::*, *};

const WHEEL_RADIUS: i32 = 46;

const HULL: Bone = Bone::on(&ROOT, [0, 0, 44]);
const RAM: Bone = Bone::on(&HULL, [60, 0, 72]);
const FRONT_WHEEL: Bone = Bone::on(&ROOT, [70, 80, WHEEL_RADIUS]);
const BACK_WHEEL: Bone = Bone::on(&ROOT, [-70, 80, WHEEL_RADIUS]);

const DRAWN: &[Move] = &[shift(RAM, [-30, 0, 0])];
const THRUST: &[Move] = &[shift(RAM, [60, 0, 0]), shift(ROOT, [10, 0, 0])];

const WRECK: &[Move] = &[
    shift(HULL, [0, 0, -70]),
    turn(HULL, [14, 6, 10]),
    shift(FRONT_WHEEL, [24, 44, -29]),
    turn(FRONT_WHEEL, [-86, 0, 0]),
    shift(FRONT_WHEEL.twin(), [8, 50, -29]),
    turn(FRONT_WHEEL.twin(), [-90, 0, 0]),
    shift(BACK_WHEEL, [-14, 46, -29]),
    turn(BACK_WHEEL, [-88, 0, 0]),
    shift(BACK_WHEEL.twin(), [-28, 48, -29]),
    turn(BACK_WHEEL.twin(), [-90, 0, 0]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    hull(mesh);
    mesh.pair(|mesh| [FRONT_WHEEL, BACK_WHEEL].into_iter().for_each(|hub| wheel(mesh, hub)));
    mesh.tube(IRON, RAM, [5, 3, 0], &[[-20, 0, 0, 11, 11], [80, 0, 0, 13, 13], [112, 0, 0, 0, 0]]);
    let stride = TAU * WHEEL_RADIUS as f32;
    mesh.unit(1.2, 1.0, &Motion { stride, idle: |_| Pose::new(), walk, attack, die })
}

fn hull(mesh: &mut Mesh) {
    mesh.block(WOOD, HULL, 0..2, [[-112, -66, 0], [100, 66, 84]]);
    mesh.block(TEAM, HULL, 0..2, [[-118, -72, 84], [104, 72, 100]]);
    mesh.block(TEAM, HULL, 2..3, [[-118, -72, 0], [104, 72, 100]]);
    mesh.sheet(
        TEAM_DARK,
        HULL,
        0..3,
        &[[104, -70, 92], [104, 70, 92], [138, 62, 0], [138, -62, 0]],
    );
    mesh.pair(|mesh| {
        for x in [-108, -6, 90] {
            mesh.block(IRON, HULL, 0..1, [[x - 6, 60, 0], [x + 6, 69, 84]]);
        }
        for x in [-56, 42] {
            mesh.solid(LINEN, HULL, [6, 0, 0], &[[x, 67, 62, 20, 20], [x, 78, 63, 0, 0]]);
        }
    });
}

fn wheel(mesh: &mut Mesh, hub: Bone) {
    let rim = WHEEL_RADIUS;
    mesh.solid(DARK_WOOD, hub, [8, 0, 0], &[[0, -9, 0, rim, rim], [0, 9, 0, rim, rim]]);
    mesh.solid(DARK_WOOD, hub, [0, 6, 0], &[[0, -4, 0, rim, rim], [0, 16, 0, 0, 0]]);
    mesh.sheet(DARK_WOOD, hub, 2..3, &[[48, 0, 0], [0, 0, 48], [-48, 0, 0], [0, 0, -48]]);
    mesh.block(IRON, hub, 0..1, [[-40, 9, -5], [40, 12, 5]]);
    mesh.block(IRON, hub, 0..1, [[-5, 9, -40], [5, 13, 40]]);
}

fn walk(phase: f32) -> Pose {
    let wheels = [FRONT_WHEEL, FRONT_WHEEL.twin(), BACK_WHEEL, BACK_WHEEL.twin()];
    scaled(phase, &wheels.map(|hub| turn(hub, [0, 360, 0])))
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.35, DRAWN), (0.5, THRUST), (0.6, THRUST), (1.0, &[])])
}

fn die(phase: f32) -> Pose {
    keyed(phase, &[(0.8, WRECK)])
}
