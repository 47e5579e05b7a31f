//! Sprites of a box with a colour for each side.

use glam::{Vec2, Vec3, vec2, vec3};
use throng_render::model::{Baker, Sprites, Vertex};

/// Red in front, green on its left, blue behind, yellow on its right, and a white top that takes the
/// team's colour. In the last frame it has moved to its left.
fn sprites() -> Sprites {
    let colours = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [255; 3]];
    let paint =
        |colour| Vertex { colour, team_mask: colour.into_iter().min().unwrap(), uv: [0.0; 2] };
    let vertices = colours.into_iter().flat_map(|colour| [paint(colour); 4]).collect();
    let indices = (0..5).flat_map(|side| [0, 1, 2, 0, 2, 3].map(|it| 4 * side + it)).collect();
    let mut baker = Baker::new(vertices, vec![indices]);
    let pose = |phase: f32, corners: &mut Vec<Vec3>, _: &mut Vec<Vec3>| {
        for out in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y, Vec3::Z] {
            let up = if out == Vec3::Z { Vec3::X } else { Vec3::Z };
            let (right, middle) = (up.cross(out), out + vec3(0.0, 0.5 * phase, 1.0));
            corners.extend([-right - up, right - up, right + up, up - right].map(|it| middle + it));
        }
    };
    baker.clip("slide", 1.0, 2, pose).unwrap();
    Sprites::new(&baker.bake().unwrap(), Vec3::ONE)
}

/// The pixels of a tile that have a hue, from its middle and with y down.
fn find(sprites: &Sprites, [tile, row]: [u32; 2], hue: [u8; 3]) -> Vec<(Vec2, u8)> {
    let side = Sprites::TILE;
    let matching = |(x, y): (u32, u32)| {
        let [red, green, blue, alpha] = sprites.sheet().pixel(tile * side + x, row * side + y);
        let place = vec2(x as f32, y as f32) + 0.5 - 0.5 * side as f32;
        ([red, green, blue].map(|it| u8::from(it > 0)) == hue).then_some((place, alpha))
    };
    (0..side * side).map(|at| (at % side, at / side)).filter_map(matching).collect()
}

fn middle(pixels: &[(Vec2, u8)]) -> Vec2 {
    pixels.iter().map(|it| it.0).sum::<Vec2>() / pixels.len() as f32
}

#[test]
fn each_tile_shows_the_sides_that_face_it_where_they_are() {
    let sprites = sprites();
    let (hues, metre) =
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]], Sprites::TILE as f32 / sprites.side());
    for yaw in 0..Sprites::YAWS {
        for (side, hue) in hues.into_iter().enumerate() {
            let angle =
                std::f32::consts::TAU * (side as f32 / 4.0 - yaw as f32 / Sprites::YAWS as f32);
            let pixels = find(&sprites, [yaw, 0], hue);
            assert_eq!(!pixels.is_empty(), angle.cos() > 0.1, "side {side} from {yaw}");
            assert!(pixels.is_empty() || (middle(&pixels).x - metre * angle.sin()).abs() < 1.0);
            assert!(pixels.iter().all(|it| it.1 == 128));
        }
    }
}

#[test]
fn higher_views_show_more_of_the_top_and_later_rows_show_later_frames() {
    let sprites = sprites();
    let top = |pitch: u32, row: u32| find(&sprites, [pitch * Sprites::YAWS, row], [1; 3]);
    assert!((1..Sprites::PITCHES).all(|it| top(it, 0).len() > top(it - 1, 0).len()));
    assert!(middle(&top(0, 0)).y < -2.0 && top(0, 0).iter().all(|it| it.1 == 255));
    let shift = (middle(&top(1, 1)) - middle(&top(1, 0))) * sprites.side() / Sprites::TILE as f32;
    assert!(shift.distance(vec2(0.5, 0.0)) < 0.15, "{shift}");
}
