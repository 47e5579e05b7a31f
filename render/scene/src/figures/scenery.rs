//! What stands on the map. Each piece reaches below the ground, so that a slope shows no gap.

use throng_render::model::Vertex;

use super::kit::{paint::*, *};

pub fn wall(mesh: &mut Mesh) -> Figure {
    mesh.block(STONE, ROOT, 0..1, [[-50, -50, -50], [50, 50, 82]]);
    mesh.block(PALE_STONE, ROOT, 0..1, [[-50, -50, 82], [50, 50, 90]]);
    mesh.block(STONE, ROOT, 0..1, [[-27, -27, 90], [27, 27, 108]]);
    mesh.block(STONE, ROOT, 1..2, [[-50, -50, -50], [50, 50, 94]]);
    mesh.prop(0.5)
}

pub fn rock(mesh: &mut Mesh) -> Figure {
    mesh.rough(7.0, |mesh| {
        let boulder = [[0, 0, -30, 54, 54], [-2, 2, 26, 54, 51], [-7, 4, 64, 28, 31]];
        mesh.stump(GRANITE, ROOT, [7, 0, 0], &boulder);
        mesh.stump(GRANITE, ROOT, [0, 4, 0], &[[0, 0, -30, 60, 60], [-6, 4, 60, 36, 38]]);
    });
    mesh.prop(0.5)
}

pub fn pine(mesh: &mut Mesh) -> Figure {
    mesh.tube(LEATHER, ROOT, [5, 0, 0], &[[0, 0, -50, 34, 34], [0, 0, 190, 22, 22]]);
    mesh.tube(LEATHER, ROOT, [0, 3, 0], &[[0, 0, -50, 36, 36], [0, 0, 420, 0, 0]]);
    let tiers = [
        (NEEDLES, 140, 215),
        (NEEDLES, 300, 175),
        (YOUNG_NEEDLES, 460, 135),
        (YOUNG_NEEDLES, 610, 90),
    ];
    for ((paint, z, radius), sides) in tiers.into_iter().zip([8, 7, 7, 6]) {
        let cone = [[0, 0, z, radius, radius], [0, 0, z + 200 + radius, 0, 0]];
        mesh.rough(14.0, |mesh| mesh.solid(paint, ROOT, [sides, 0, 0], &cone));
    }
    mesh.tube(NEEDLES, ROOT, [0, 6, 0], &[[0, 0, 140, 215, 215], [0, 0, 760, 0, 0]]);
    mesh.tube(YOUNG_NEEDLES, ROOT, [0, 5, 0], &[[0, 0, 460, 135, 135], [0, 0, 900, 0, 0]]);
    mesh.prop(1.0)
}

pub fn oak(mesh: &mut Mesh) -> Figure {
    mesh.tube(LEATHER, ROOT, [5, 0, 0], &[[0, 0, -50, 56, 56], [10, 0, 340, 30, 30]]);
    mesh.tube(LEATHER, ROOT, [0, 3, 0], &[[0, 0, -50, 58, 58], [10, 0, 600, 0, 0]]);
    mesh.rough(26.0, |mesh| {
        crown(mesh, YOUNG_LEAVES, [0, 0, 530], 220);
        crown(mesh, LEAVES, [130, 105, 390], 165);
        crown(mesh, LEAVES, [-115, -115, 410], 175);
    });
    mesh.tube(LEAVES, ROOT, [0, 6, 0], &[[0, 0, 190, 0, 0], [0, 0, 470, 280, 280]]);
    mesh.tube(YOUNG_LEAVES, ROOT, [0, 6, 0], &[[0, 0, 470, 280, 280], [0, 0, 770, 0, 0]]);
    mesh.prop(1.0)
}

fn crown(mesh: &mut Mesh, paint: Vertex, [x, y, z]: [i32; 3], radius: i32) {
    let ring = |rise: i32, spread: i32| {
        [x, y, z + radius * rise / 100, radius * spread / 100, radius * spread / 100]
    };
    mesh.tube(paint, ROOT, [5, 0, 0], &[ring(-85, 0), ring(-35, 100), ring(55, 82), ring(95, 0)]);
}
