//! The small things that a battle makes: missiles, fire, loot, and the marks of auras and stuns.

use super::kit::{paint::*, *};

/// The root and the tip of each tongue of a flame.
const TONGUES: [[Bone; 2]; 5] = [
    [Bone::on(&ROOT, [0, 0, 5]), Bone::on(&ROOT, [0, 0, 170])],
    [Bone::on(&ROOT, [48, 14, 5]), Bone::on(&ROOT, [56, 16, 105])],
    [Bone::on(&ROOT, [-16, 50, 5]), Bone::on(&ROOT, [-20, 58, 85])],
    [Bone::on(&ROOT, [-50, -12, 5]), Bone::on(&ROOT, [-56, -14, 115])],
    [Bone::on(&ROOT, [12, -50, 5]), Bone::on(&ROOT, [14, -58, 90])],
];

const FLAG: Bone = Bone::on(&ROOT, [0, 0, 330]);

pub fn arrow(mesh: &mut Mesh) -> Figure {
    mesh.tube(WOOD, ROOT, [3, 0, 0], &[[-48, 0, 0, 2, 2], [34, 0, 0, 2, 2]]);
    mesh.solid(STEEL, ROOT, [3, 0, 0], &[[32, 0, 0, 5, 5], [50, 0, 0, 0, 0]]);
    mesh.sheet(LINEN, ROOT, 0..1, &[[-20, 0, 0], [-50, 9, 0], [-50, -9, 0]]);
    mesh.sheet(LINEN, ROOT, 0..1, &[[-20, 0, 0], [-50, 0, 9], [-50, 0, -9]]);
    mesh.solid(LINEN, ROOT, [0, 3, 0], &[[-50, 0, 0, 4, 4], [50, 0, 0, 0, 0]]);
    mesh.prop(0.05)
}

pub fn ball(mesh: &mut Mesh) -> Figure {
    let sphere = [[0, 0, -100, 0, 0], [0, 0, -46, 86, 86], [0, 0, 46, 86, 86], [0, 0, 100, 0, 0]];
    mesh.rough(8.0, |mesh| mesh.tube(WHITE, ROOT, [5, 0, 0], &sphere));
    mesh.prop(1.0)
}

pub fn flame(mesh: &mut Mesh) -> Figure {
    mesh.limb(BLAZE, TONGUES[0], [5, 3, 0], [44, 0]);
    for tongue in &TONGUES[1..] {
        mesh.limb(EMBER, *tongue, [4, 3, 0], [34, 0]);
    }
    mesh.moving_prop(1.0, flicker)
}

fn flicker(phase: f32) -> Pose {
    let tongues = TONGUES.into_iter().zip([0.0, 0.4, 0.8, 0.2, 0.6]).map(|([_, tip], lag)| {
        let leap = wave(phase * 2.0 + lag, &[shift(tip, [0, 0, 30])]);
        [leap, wave(phase * 3.0 - lag, &[shift(tip, [12, 9, 0])])].concat()
    });
    tongues.flatten().collect()
}

pub fn loot(mesh: &mut Mesh) -> Figure {
    mesh.block(DARK_WOOD, ROOT, 0..2, [[-22, -32, 0], [22, 32, 30]]);
    mesh.solid(WOOD, ROOT, [4, 0, 0], &[[-22, 0, 30, 6, 41], [-36, 0, 68, 6, 41]]);
    mesh.pair(|mesh| mesh.block(GOLD, ROOT, 0..1, [[-24, 16, 0], [24, 23, 31]]));
    mesh.tube(GOLD, ROOT, [6, 4, 0], &[[0, 0, 30, 21, 31], [0, 0, 50, 0, 0]]);
    mesh.tube(GOLD, ROOT, [5, 0, 0], &[[32, 10, 0, 16, 20], [28, 8, 13, 0, 0]]);
    mesh.prop(0.4)
}

pub fn banner(mesh: &mut Mesh) -> Figure {
    mesh.tube(DARK_WOOD, ROOT, [4, 3, 0], &[[0, 0, 60, 4, 4], [0, 0, 390, 3, 3]]);
    mesh.tube(GOLD, ROOT, [4, 0, 0], &[[0, 0, 384, 0, 0], [0, 0, 396, 9, 9], [0, 0, 422, 0, 0]]);
    let cloth = [[-95, 0, 0], [-140, 8, 50], [0, 0, 50], [0, 0, -50], [-140, 8, -50]];
    mesh.sheet(TEAM, FLAG, 0..2, &cloth);
    mesh.pair(|mesh| {
        mesh.sheet(GOLD, FLAG, 0..1, &[[-18, 4, 0], [-46, 5, 30], [-74, 5, 0], [-46, 5, -30]]);
    });
    mesh.moving_prop(0.4, |phase| wave(phase, &[turn(FLAG, [0, 0, 14])]))
}

/// Three stars that circle.
pub fn stars(mesh: &mut Mesh) -> Figure {
    for [x, y] in [[36, 0], [-18, 31], [-18, -31]] {
        let star = [[x, y, -15, 0, 0], [x, y, 0, 10, 10], [x, y, 15, 0, 0]];
        mesh.tube(BLAZE, ROOT, [4, 0, 0], &star);
        mesh.tube(BLAZE, ROOT, [0, 3, 0], &[[x, y, -8, 13, 13], [x, y, 18, 0, 0]]);
    }
    mesh.moving_prop(0.4, |phase| scaled(phase, &[turn(ROOT, [0, 0, 360])]))
}
