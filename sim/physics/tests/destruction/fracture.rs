//! Fracture against closed forms, sampling and brute force.

use glam::Quat;
use throng_ecs::Encode;
use throng_math::{Vec3, vec3};
use throng_physics::fracture::{Blueprint, Bounds, Collection, Cut, Face, Piece, Solid};

use crate::harness::footing;
use crate::nodes::points;

fn cube() -> Solid {
    Solid::cuboid(Vec3::ZERO, Vec3::splat(2.0))
}

pub fn build(solid: Solid) -> Collection {
    Blueprint::new(3).solid(solid).build().unwrap()
}

fn grid(side: u32, step: f32) -> impl Iterator<Item = Vec3> {
    let at = move |n: u32| ((n % side) as f32 - (side - 1) as f32 / 2.0) * step;
    (0..side.pow(3)).map(move |n| vec3(at(n), at(n / side), at(n / side / side)))
}

fn triangles(piece: &Piece, face: &Face) -> Vec<[Vec3; 3]> {
    face.triangles().map(|it| it.map(|at| piece.mesh().vertices()[at as usize])).collect()
}

fn area(piece: &Piece, face: &Face) -> f32 {
    triangles(piece, face).iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// How far a point is outside the piece's furthest face; negative inside.
fn height(piece: &Piece, point: Vec3) -> f32 {
    let corner = |face: &Face| piece.mesh().vertices()[face.corners()[0] as usize];
    let heights = piece.mesh().faces().iter().map(|face| face.normal().dot(point - corner(face)));
    heights.max_by(f32::total_cmp).unwrap()
}

/// Solids with their volumes and surface areas.
pub fn samples() -> Vec<(Solid, f32, f32)> {
    let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis * 2.0, axis * -2.0, axis, axis * 2.0]);
    let turn = Quat::from_scaled_axis(vec3(0.3, 0.5, -0.2));
    let turned_corners = grid(3, 1.0).map(|point| turn * point);
    let shapes = [
        (cube(), 64.0, 96.0),
        (Solid::rotated_cuboid(Vec3::X, turn, vec3(2.0, 0.02, 1.0)), 0.32, 16.48),
        (Solid::hull(tips), 32.0 / 3.0, 16.0 * 3.0_f32.sqrt()),
        (Solid::hull(turned_corners), 8.0, 24.0),
    ];
    let shaken = grid(3, 1.0).zip(points(27, 3e-6)).map(|(site, error)| site + error);
    let cuts = [
        vec![],
        vec![Cut::voronoi(40)],
        vec![Cut::slices([3, 2, 4], 1.0)],
        vec![Cut::slices([2, 1, 2], 0.0), Cut::voronoi(3), Cut::slices([2, 2, 1], 0.5)],
        vec![Cut::voronoi_at(grid(3, 1.0).chain(grid(3, 1.0))), Cut::voronoi_at(grid(2, 2.0))],
        vec![Cut::voronoi_at(shaken)],
        vec![Cut::voronoi_at((0..60).map(|n| Vec3::X * 0.002 * n as f32))],
        vec![Cut::voronoi_at([Vec3::ZERO, Vec3::X * 3.999, Vec3::X * 90.0]), Cut::voronoi(1)],
    ];
    let cut = |(solid, volume, area): &(Solid, f32, f32), cuts: &Vec<Cut>| {
        (cuts.iter().cloned().fold(solid.clone(), Solid::cut), *volume, *area)
    };
    shapes.iter().flat_map(|shape| cuts.iter().map(move |cuts| cut(shape, cuts))).collect()
}

#[test]
fn fracture_keeps_the_volume_the_centroid_and_the_outer_surface() {
    for (solid, volume, surface) in samples() {
        let collection = build(solid.clone());
        let leaves = || collection.leaves().map(|(_, leaf)| leaf);
        let found: f32 = leaves().map(Piece::volume).sum();
        assert!((found / volume - 1.0).abs() < 1e-4, "{found} m³ in {solid:?}");
        let outer = |leaf: &Piece| -> f32 {
            leaf.mesh().faces().iter().filter(|it| it.is_outer()).map(|it| area(leaf, it)).sum()
        };
        let found: f32 = leaves().map(outer).sum();
        assert!((found / surface - 1.0).abs() < 1e-4, "{found} m² in {solid:?}");
        for cluster in collection.pieces() {
            let held = collection.leaves().filter(|(number, _)| cluster.span().contains(number));
            let moment: Vec3 = held.map(|(_, leaf)| leaf.centroid() * leaf.volume()).sum();
            assert!((moment / cluster.volume()).abs_diff_eq(cluster.centroid(), 1e-3));
        }
    }
}

#[test]
fn each_mesh_is_closed_convex_and_as_large_as_its_piece() {
    for (solid, ..) in samples() {
        for piece in build(solid.clone()).pieces() {
            let all = piece.mesh().faces().iter().flat_map(|face| triangles(piece, face));
            let (mut volume, mut opening) = (0.0, Vec3::ZERO);
            for [a, b, c] in all {
                opening += (b - a).cross(c - a);
                volume += (a - piece.centroid()).dot((b - a).cross(c - a)) / 6.0;
            }
            assert!(opening.length() < 1e-3, "{opening} in {solid:?}");
            assert!((volume / piece.volume() - 1.0).abs() < 1e-3, "{solid:?}");
            for &vertex in piece.mesh().vertices() {
                assert!(height(piece, vertex).abs() < 1e-4, "{solid:?}");
                assert!(piece.bounds().touches(Bounds::new(vertex, vertex)));
            }
        }
    }
}

#[test]
fn pieces_do_not_overlap() {
    for (solid, ..) in samples() {
        let collection = build(solid.clone());
        let centroids = collection.leaves().map(|(_, leaf)| leaf.centroid());
        for point in points(300, 2.0).chain(centroids) {
            let holders = collection.leaves().filter(|(_, leaf)| height(leaf, point) < -1e-4);
            assert!(holders.count() <= 1, "{point} in {solid:?}");
        }
    }
}

#[test]
fn each_point_belongs_to_its_nearest_site() {
    for sites in [points(50, 1.9).collect::<Vec<_>>(), grid(4, 1.0).collect()] {
        let collection = build(cube().cut(Cut::voronoi_at(sites.repeat(2))));
        assert_eq!(collection.pieces().len(), sites.len());
        for point in points(3_000, 2.0) {
            let distance = |at: &usize| sites[*at].distance(point);
            let nearest = (0..sites.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            assert!(height(&collection.pieces()[nearest.unwrap()], point) < 1e-4, "{point}");
        }
    }
}

fn keep(tower_group: u32) -> Blueprint {
    let wall =
        Solid::cuboid(Vec3::Z, vec3(4.0, 1.0, 1.0)).cut(Cut::voronoi(4)).cut(Cut::voronoi(4));
    let tower = Solid::rotated_cuboid(Vec3::Z * 3.0, Quat::from_rotation_z(0.4), Vec3::splat(1.0));
    let tower = tower.cut(Cut::slices([2, 2, 2], 0.6)).group(tower_group);
    Blueprint::new(5).solid(wall).solid(tower)
}

#[test]
fn the_graph_joins_the_leaves_that_share_a_face() {
    let collection = keep(0).build().unwrap();
    let (mut joined, side) = (0, 60);
    for (a, one) in collection.leaves() {
        // Points just outside the faces, each with the area that it stands for.
        let mut probes = Vec::new();
        for face in one.mesh().faces() {
            for [p, q, r] in triangles(one, face) {
                let share = (q - p).cross(r - p).length() / (side * side) as f32;
                for (i, j) in (0..side).flat_map(|i| (0..side - i).map(move |j| (i, j))) {
                    let [u, v] = [i, j].map(|it| (it as f32 + 0.4) / side as f32);
                    let weight = if i + j == side - 1 { share / 2.0 } else { share };
                    probes.push((p + (q - p) * u + (r - p) * v + face.normal() * 1e-4, weight));
                }
            }
        }
        for (b, other) in collection.leaves().filter(|&(b, _)| b > a) {
            let inside = |point| other.bounds().touches(Bounds::new(point, point));
            let hits = probes.iter().filter(|it| inside(it.0) && height(other, it.0) < 0.0);
            let sampled: f32 = hits.map(|it| it.1).sum();
            let connection = collection.connections().iter().find(|it| it.pieces() == [a, b]);
            let listed = connection.map_or(0.0, |it| it.area());
            assert!((listed - sampled).abs() < 0.01 + 0.05 * listed, "{listed} m², not {sampled}");
            joined += usize::from(listed > 0.0 && one.solid() != other.solid());
        }
    }
    assert!(joined >= 4, "the tower stands on the wall");
}

#[test]
fn cells_of_a_grid_join_across_faces_but_not_edges_or_corners() {
    for cut in [Cut::voronoi_at(grid(4, 1.0)), Cut::slices([4; 3], 0.0)] {
        let collection = build(cube().cut(cut));
        let are_neighbours = |a: &Piece, b: &Piece| a.centroid().distance(b.centroid()) < 1.01;
        let mut expected = Vec::new();
        for (a, one) in collection.leaves() {
            let later = collection.leaves().filter(|it| it.0 > a && are_neighbours(one, it.1));
            expected.extend(later.map(|(b, _)| [a, b]));
        }
        assert_eq!(expected.len(), 3 * 3 * 16);
        assert!(collection.connections().iter().map(|it| it.pieces()).eq(expected));
        assert!(collection.connections().iter().all(|it| (it.area() - 1.0).abs() < 1e-5));
    }
}

#[test]
fn groups_the_switch_anchors_and_thresholds_are_kept() {
    let apart = keep(1).build().unwrap();
    let solids = |pair: [u32; 2]| pair.map(|number| apart.pieces()[number as usize].solid());
    let kinds: Vec<_> = apart.connections().iter().map(|it| solids(it.pieces())).collect();
    assert!(kinds.contains(&[0, 0]) && kinds.contains(&[1, 1]) && !kinds.contains(&[0, 1]));
    assert_eq!(keep(0).clustering(false).build().unwrap().connections(), []);

    let collection = keep(0).anchor(footing()).thresholds([7.0, 3.0]).build().unwrap();
    assert!(collection.pieces().iter().all(|it| it.is_anchored() == (it.bounds().low.z < 0.1)));
    assert_eq!([0, 1, 2, 7].map(|level| collection.threshold(level)), [7.0, 3.0, 3.0, 3.0]);
}

#[test]
fn a_bad_blueprint_is_refused_with_its_place() {
    let one = |solid| Blueprint::new(0).solid(solid);
    let fine = Cut::slices([10; 3], 0.0);
    let cases = [
        (Blueprint::new(0), "solids: there must be 1 to 1024"),
        (one(cube()).solid(Solid::cuboid(Vec3::X, Vec3::ONE)), "solids[1]: it overlaps solids[0]"),
        (
            one(Solid::hull([Vec3::ZERO, Vec3::X, Vec3::Y, vec3(1.0, 1.0, 0.0)])),
            "solids[0]: it is flat",
        ),
        (one(Solid::hull([Vec3::X; 5])), "solids[0]: it is flat"),
        (one(Solid::hull([])), "solids[0]: it is flat"),
        (one(Solid::hull(grid(5, 1.0))), "solids[0]: a hull can have at most 64 points"),
        (one(Solid::cuboid(Vec3::NAN, Vec3::ONE)), "solids[0]: it is not within 1000 m"),
        (one(Solid::cuboid(Vec3::X, -Vec3::ONE)), "solids[0]: its size must be above 0"),
        (one(cube().cut(Cut::voronoi(0))), "solids[0].cuts[0]: it has 0 cells"),
        (one(cube().cut(Cut::slices([u32::MAX; 3], 0.0))), "solids[0].cuts[0]: it has 7"),
        (one(cube().cut(Cut::slices([2; 3], f32::NAN))), "solids[0].cuts[0]: the jitter is NaN"),
        (one(cube().cut(fine).cut(Cut::slices([3; 3], 0.0))), "solids[0]: its cuts take the coll"),
        (one(cube()).thresholds([1.0, 0.0]), "thresholds: "),
        (one(cube()).anchor(Bounds::new(Vec3::ONE, Vec3::ZERO)), "anchors[0]: "),
        ((0..1025).fold(one(cube()), |it, _| it.anchor(footing())), "anchors: there can be at"),
    ];
    for (blueprint, expected) in cases {
        let error = blueprint.build().unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_collection_survives_encoding_and_a_broken_tree_does_not() {
    let (collection, mut bytes) = (keep(0).build().unwrap(), Vec::new());
    collection.encode(&mut bytes);
    assert_eq!(Collection::decode(&mut &bytes[..]), Some(collection));
    // After the count and the first piece's lack of a parent come its span and its level.
    for at in 9..21 {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        assert_eq!(Collection::decode(&mut &damaged[..]), None, "byte {at}");
    }
}
