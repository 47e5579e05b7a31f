//! The small things that a battle makes: missiles, fire and loot.

use super::kit::{paint::*, *};

/// The root and the tip of each tongue of a flame.
const TONGUES: [[Bone; 2]; 5] = [
    [Bone::on(&ROOT, [0, 0, 5]), Bone::on(&ROOT, [0, 0, 170])],
    [Bone::on(&ROOT, [48, 14, 5]), Bone::on(&ROOT, [56, 16, 105])],
    [Bone::on(&ROOT, [-16, 50, 5]), Bone::on(&ROOT, [-20, 58, 85])],
    [Bone::on(&ROOT, [-50, -12, 5]), Bone::on(&ROOT, [-56, -14, 115])],
    [Bone::on(&ROOT, [12, -50, 5]), Bone::on(&ROOT, [14, -58, 90])],
];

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
