//! A bolt thrower on a post. It is also the model of a turret.

use super::kit::{paint::*, *};

const STOCK: Bone = Bone::on(&ROOT, [0, 0, 62]);
const ARM: Bone = Bone::on(&STOCK, [62, 18, 70]);
const TIP: Bone = Bone::on(&ARM, [34, 112, 70]);
const NOCK: Bone = Bone::on(&STOCK, [20, 0, 76]);
const BOLT: Bone = Bone::on(&NOCK, [20, 0, 78]);

const DRAWN: &[Move] =
    &[shift(NOCK, [-88, 0, 0]), turn(ARM, [0, 0, 24]), turn(ARM.twin(), [0, 0, 24])];
const RECOIL: &[Move] = &[shift(STOCK, [-16, 0, 0]), turn(STOCK, [0, -9, 0])];
const LOOSED: &[Move] = &[vanish(BOLT)];
const WRECK: &[Move] = &[shift(STOCK, [30, 20, -54]), turn(STOCK, [4, 2, 30]), vanish(BOLT)];

pub fn figure(mesh: &mut Mesh) -> Figure {
    mesh.stump(DARK_WOOD, ROOT, [6, 4, 0], &[[0, 0, 1, 44, 44], [0, 0, 16, 18, 18]]);
    mesh.tube(IRON, STOCK, [5, 3, 0], &[[0, 0, -50, 12, 12], [0, 0, 0, 12, 12]]);
    mesh.block(WOOD, STOCK, 0..3, [[-92, -10, -6], [86, 10, 10]]);
    mesh.pair(|mesh| {
        mesh.limb(LINEN, [ARM, TIP], [4, 3, 3], [9, 5]);
        mesh.limb(CHARCOAL, [NOCK, TIP], [3, 0, 0], [2, 2]);
        mesh.sheet(TEAM, STOCK, 0..3, &[[70, 12, 44], [60, 60, 34], [80, 60, -26], [92, 12, -26]]);
    });
    mesh.tube(STEEL, BOLT, [4, 3, 0], &[[0, 0, 0, 4, 4], [104, 0, 0, 6, 6], [136, 0, 0, 0, 0]]);
    let still = |_| Pose::new();
    mesh.unit(1.0, 1.0, &Motion { stride: 100.0, idle: still, walk: still, attack, die })
}

fn attack(phase: f32) -> Pose {
    [
        keyed(phase, &[(0.35, DRAWN), (0.44, DRAWN), (0.5, RECOIL), (0.62, RECOIL), (1.0, &[])]),
        keyed(phase, &[(0.45, &[]), (0.5, LOOSED), (0.88, LOOSED), (1.0, &[])]),
    ]
    .concat()
}

fn die(phase: f32) -> Pose {
    keyed(phase, &[(0.8, WRECK)])
}
