//! A lancer on a horse that wears the team's cloth.

use super::kit::{paint::*, *};

const STRIDE: f32 = 420.0;

const HORSE: Bone = Bone::on(&ROOT, [0, 0, 112]);
const NECK: Bone = Bone::on(&HORSE, [48, 0, 124]);
const TAIL: Bone = Bone::on(&HORSE, [-78, 0, 132]);
const FORE_TOP: Bone = Bone::on(&HORSE, [48, 18, 96]);
const FORE_KNEE: Bone = Bone::between(&FORE_TOP, &FORE_HOOF, [55, 18, 52]);
const FORE_HOOF: Bone = Bone::on(&ROOT, [48, 18, 10]);
const HIND_TOP: Bone = Bone::on(&HORSE, [-54, 19, 98]);
const HOCK: Bone = Bone::between(&HIND_TOP, &HIND_HOOF, [-70, 19, 54]);
const HIND_HOOF: Bone = Bone::on(&ROOT, [-58, 19, 10]);

const SEAT: Bone = Bone::on(&HORSE, [-4, 0, 144]);
const HEAD: Bone = Bone::on(&SEAT, [-1, 0, 200]);
const SHOULDER: Bone = Bone::on(&SEAT, [-3, 26, 188]);
const HAND: Bone = Bone::on(&SEAT, [24, 36, 162]);
const LANCE: Bone = HAND.twin();

const REAR: &[Move] = &[
    turn(HORSE, [0, -24, 0]),
    shift(HORSE, [-14, 0, 20]),
    shift(FORE_HOOF, [20, 0, 78]),
    shift(FORE_HOOF.twin(), [6, 0, 58]),
    turn(SEAT, [0, 16, -18]),
    shift(LANCE, [-34, 4, 16]),
    turn(LANCE, [0, 88, -14]),
];

const THRUST: &[Move] = &[
    turn(HORSE, [0, 5, 0]),
    shift(HORSE, [20, 0, -6]),
    shift(FORE_HOOF, [36, 0, 0]),
    shift(FORE_HOOF.twin(), [24, 0, 0]),
    turn(NECK, [0, 18, 0]),
    turn(SEAT, [0, 16, 8]),
    shift(LANCE, [28, 2, 14]),
    turn(LANCE, [0, 80, 0]),
];

const FALLEN: &[Move] = &[
    shift(ROOT, [0, -90, 28]),
    turn(ROOT, [-90, 0, 0]),
    turn(NECK, [-12, 30, 0]),
    turn(SEAT, [-6, -28, 0]),
    shift(LANCE, [8, -42, 0]),
    turn(LANCE, [5, 55, 0]),
    shift(FORE_HOOF, [26, 0, 10]),
    shift(FORE_HOOF.twin(), [-10, -26, 22]),
    shift(HIND_HOOF.twin(), [-24, -26, 8]),
];

pub fn figure(mesh: &mut Mesh) -> Figure {
    horse(mesh);
    mesh.pair(|mesh| {
        leg(mesh, [FORE_TOP, FORE_KNEE, FORE_HOOF]);
        leg(mesh, [HIND_TOP, HOCK, HIND_HOOF]);
    });
    knight(mesh);
    lance(mesh);
    mesh.unit(0.7, 1.0, &Motion { stride: STRIDE, idle, walk, attack, die })
}

fn horse(mesh: &mut Mesh) {
    let cloth = [[-4, 0, -30, 86, 37], [-4, 0, 14, 82, 33], [-6, 0, 33, 66, 17]];
    mesh.stump(TEAM, HORSE, [8, 6, 0], &cloth);
    mesh.tube(LINEN, HORSE, [8, 0, 0], &[[-4, 0, -41, 87, 38], [-4, 0, -30, 86, 37]]);
    mesh.tube(CHESTNUT, HORSE, [8, 0, 0], &[[-4, 0, -46, 0, 0], [-4, 0, -41, 87, 38]]);
    mesh.stump(TEAM, HORSE, [0, 0, 4], &[[-4, 0, -38, 92, 40], [-4, 0, 28, 76, 26]]);
    mesh.block(LEATHER, HORSE, 0..1, [[-32, -25, 16], [22, 25, 37]]);

    mesh.stump(CHESTNUT, NECK, [6, 4, 0], &[[0, 0, -4, 28, 21], [38, 0, 58, 15, 12]]);
    let head = [[30, 0, 62, 11, 10], [48, 0, 52, 18, 14], [82, 0, 24, 10, 9]];
    mesh.solid(CHESTNUT, NECK, [6, 0, 0], &head);
    mesh.solid(CHESTNUT, NECK, [0, 4, 0], &[[34, 0, 60, 17, 15], [82, 0, 24, 10, 10]]);
    let coarse_neck = [[-14, 0, -20, 0, 0], [34, 0, 48, 22, 18], [88, 0, 24, 0, 0]];
    mesh.tube(CHESTNUT, NECK, [0, 0, 3], &coarse_neck);
    mesh.tube(STEEL, NECK, [4, 0, 0], &[[42, 0, 72, 0, 0], [57, 0, 60, 7, 12], [88, 0, 33, 0, 0]]);
    let mane = [[-28, 0, 12, 0, 0], [2, 0, 46, 12, 7], [36, 0, 78, 0, 0]];
    mesh.tube(CHARCOAL, NECK, [4, 3, 0], &mane);
    mesh.pair(|mesh| {
        mesh.tube(CHESTNUT, NECK, [3, 0, 0], &[[36, 8, 64, 5, 4], [34, 12, 86, 0, 0]])
    });
    let tail = [[6, 0, 6, 0, 0], [-22, 0, -12, 12, 10], [-34, 0, -72, 0, 0]];
    mesh.tube(CHARCOAL, TAIL, [5, 3, 0], &tail);
}

fn leg(mesh: &mut Mesh, [top, knee, hoof]: [Bone; 3]) {
    mesh.limb(CHESTNUT, [top, knee], [5, 3, 0], [15, 8]);
    mesh.limb(CHESTNUT, [knee, hoof], [5, 3, 0], [8, 7]);
    mesh.solid(LINEN, hoof, [4, 0, 0], &[[2, 0, -10, 12, 11], [0, 0, 8, 8, 8]]);
    mesh.limb(CHESTNUT, [top, hoof], [0, 0, 3], [12, 8]);
}

fn knight(mesh: &mut Mesh) {
    let chest = [[0, 0, -2, 18, 21], [1, 0, 42, 20, 27], [1, 0, 57, 11, 16]];
    mesh.stump(TEAM, SEAT, [6, 0, 0], &chest);
    mesh.stump(TEAM, SEAT, [0, 4, 3], &[[0, 0, -4, 18, 22], [1, 0, 55, 19, 29]]);
    let cape = [[-15, -22, 54], [-15, 22, 54], [-56, 28, 6], [-56, -28, 6]];
    mesh.sheet(TEAM_DARK, SEAT, 0..2, &cape);
    mesh.stump(STEEL, HEAD, [6, 0, 0], &[[1, 0, -2, 16, 15], [1, 0, 25, 17, 16], [0, 0, 38, 0, 0]]);
    mesh.stump(STEEL, HEAD, [0, 4, 0], &[[1, 0, -2, 17, 16], [1, 0, 32, 14, 14]]);
    mesh.tube(STEEL, HEAD, [0, 0, 4], &[[1, 0, -2, 21, 21], [1, 0, 44, 0, 0]]);
    mesh.tube(CHARCOAL, HEAD, [6, 0, 0], &[[4, 0, 14, 15, 16], [4, 0, 19, 15, 16]]);
    mesh.tube(TEAM, HEAD, [5, 3, 0], &[[2, 0, 33, 0, 0], [-8, 0, 49, 9, 8], [-40, 0, 40, 0, 0]]);
    mesh.pair(|mesh| {
        mesh.tube(STEEL, SHOULDER, [5, 3, 0], &[[0, 5, -2, 15, 15], [0, 3, 16, 0, 0]]);
        mesh.limb(IRON, [SHOULDER, HAND], [5, 3, 0], [10, 8]);
        mesh.tube(IRON, SEAT, [5, 0, 0], &[[0, 12, 6, 12, 12], [26, 37, -16, 10, 10]]);
        mesh.solid(IRON, SEAT, [4, 3, 0], &[[24, 36, -8, 10, 10], [18, 41, -62, 11, 8]]);
    });
    mesh.solid(TEAM, HAND, [6, 0, 0], &[[-4, 8, 0, 27, 27], [1, 20, 3, 0, 0]]);
}

fn lance(mesh: &mut Mesh) {
    mesh.tube(LINEN, LANCE, [4, 3, 3], &[[0, 0, -50, 6, 6], [0, 0, 236, 0, 0]]);
    mesh.solid(STEEL, LANCE, [5, 0, 0], &[[0, 0, 6, 13, 13], [0, 0, 36, 0, 0]]);
    mesh.tube(STEEL, LANCE, [4, 0, 0], &[[0, 0, 196, 0, 0], [0, 0, 208, 5, 5], [0, 0, 240, 0, 0]]);
    let swallowtail = [[-46, 3, 172], [-80, -5, 192], [0, 0, 194], [0, 0, 150], [-80, -5, 152]];
    mesh.sheet(TEAM, LANCE, 0..2, &swallowtail);
    mesh.sheet(TEAM, LANCE, 2..3, &[[0, 0, 196], [0, 0, 148], [-90, -5, 172]]);
}

fn idle(phase: f32) -> Pose {
    let shuffle = [turn(NECK, [0, 7, 5]), turn(HEAD, [0, 0, 16]), turn(LANCE, [0, 2, 0])];
    [wave(phase, &shuffle), wave(phase * 2.0, &[turn(TAIL, [18, 0, 0]), turn(LANCE, [0, 0, 14])])]
        .concat()
}

/// A gallop: the hind hooves land one after the other, then the fore, then it flies.
fn walk(phase: f32) -> Pose {
    let hooves =
        [(HIND_HOOF, 0.0), (HIND_HOOF.twin(), 0.12), (FORE_HOOF, 0.36), (FORE_HOOF.twin(), 0.48)];
    let rock = [turn(HORSE, [0, 6, 0]), turn(SEAT, [0, -8, 0]), turn(NECK, [0, 9, 0])];
    [
        hooves.map(|(hoof, lands)| step(hoof, phase - lands, STRIDE, 0.24, 40)).concat(),
        vec![shift(HORSE, [0, 0, -4]), turn(NECK, [0, 12, 0]), turn(TAIL, [0, 50, 0])],
        vec![turn(SEAT, [0, 10, 0]), turn(LANCE, [0, 24, 0])],
        wave(phase - 0.35, &rock),
        wave(phase - 0.6, &[shift(HORSE, [0, 0, 7]), turn(TAIL, [0, -14, 0])]),
    ]
    .concat()
}

fn attack(phase: f32) -> Pose {
    keyed(phase, &[(0.3, REAR), (0.5, THRUST), (0.62, THRUST), (1.0, &[])])
}

fn die(phase: f32) -> Pose {
    keyed(phase, &[(0.3, REAR), (0.85, FALLEN)])
}
