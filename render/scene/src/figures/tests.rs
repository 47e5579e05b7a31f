//! What the renderer and the scene rely on in every figure.

use std::sync::Arc;

use glam::Vec3;
use throng_render::model::Model;

use super::{figure, names};

fn units() -> impl Iterator<Item = &'static str> {
    names().take(11)
}

fn model(name: &str) -> Arc<Model> {
    figure(name).unwrap().model
}

fn points(model: &Model, clip: &str, phase: f32) -> Vec<Vec3> {
    let frame = model.clip(clip).unwrap().frame_at(phase);
    (0..model.vertices().len() as u32).map(|vertex| model.position(frame, vertex)).collect()
}

fn furthest_apart(these: &[Vec3], those: &[Vec3]) -> f32 {
    these.iter().zip(those).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

#[test]
fn every_name_bakes_within_its_budget() {
    for name in names() {
        let budgets: &[usize] = match name {
            "rider" | "giant" | "catapult" | "wyvern" | "wagon" => &[750, 190, 56],
            _ if units().any(|unit| unit == name) => &[420, 110, 32],
            "ball" => &[20],
            "arrow" => &[20, 4],
            "wall" => &[36, 10],
            "rock" => &[40, 10],
            _ => &[70, 15],
        };
        let counts = Vec::from_iter(model(name).levels().iter().map(|level| level.len() / 3));
        assert_eq!(counts.len(), budgets.len(), "{name}");
        assert!(counts.iter().zip(budgets).all(|(count, most)| count <= most), "{name} {counts:?}");
    }
    assert!(figure("unicorn").is_none());
}

#[test]
fn units_have_the_four_clips_and_the_archer_a_fifth() {
    for name in units() {
        let model = model(name);
        let clips = Vec::from_iter(model.clips().iter().map(|it| (it.name(), it.frames())));
        let mut expected = vec![("idle", 17), ("walk", 33), ("attack", 17), ("die", 13)];
        expected.extend((name == "archer").then_some(("sidearm", 17)));
        assert_eq!(clips, expected, "{name}");
    }
}

#[test]
fn clips_join_without_a_jump() {
    for name in units() {
        let model = model(name);
        let stance = points(&model, "idle", 0.0);
        let sidearm =
            model.clip("sidearm").into_iter().flat_map(|_| [("sidearm", 0.0), ("sidearm", 1.0)]);
        let ends = [("idle", 1.0), ("attack", 0.0), ("attack", 1.0), ("die", 0.0)];
        for (clip, phase) in ends.into_iter().chain(sidearm) {
            let gap = furthest_apart(&stance, &points(&model, clip, phase));
            assert!(gap < 0.02, "{name} is {gap} m from its stance at {phase} of {clip}");
        }
        assert_eq!(points(&model, "walk", 0.0), points(&model, "walk", 1.0), "{name}");
        assert!(furthest_apart(&stance, &points(&model, "attack", 0.5)) > 0.5, "{name}");
    }
}

#[test]
fn planted_feet_keep_pace_with_the_ground() {
    for name in ["soldier", "swordsman", "archer", "mage", "rider", "giant", "beast"] {
        let figure = figure(name).unwrap();
        let [before, after] = [1.0, 3.0].map(|frame| points(&figure.model, "walk", frame / 32.0));
        let ground = Vec3::NEG_X * figure.stride / 16.0;
        let planted =
            |(from, to): (&Vec3, &Vec3)| from.z < 0.03 && to.distance(from + ground) < 0.02;
        assert!(before.iter().zip(&after).any(planted), "{name}");
    }
}

#[test]
fn the_dead_lie_low_on_the_ground() {
    for name in units() {
        let model = model(name);
        let mean_height = |points: &[Vec3]| points.iter().sum::<Vec3>().z / points.len() as f32;
        let (alive, dead) = (points(&model, "idle", 0.0), points(&model, "die", 1.0));
        assert!(mean_height(&dead) < mean_height(&alive) / 2.0, "{name} is still up");
        let flattened = dead.iter().filter(|point| point.z < 0.001).count();
        assert!(flattened < dead.len() / 4, "{name} has {flattened} vertices in the ground");
        assert!(model.bounds()[0].z >= 0.0, "{name}");
    }
}

#[test]
fn every_level_of_a_unit_shows_its_team_from_above() {
    for name in units() {
        let model = model(name);
        let points = points(&model, "idle", 0.0);
        for (number, level) in model.levels().iter().enumerate() {
            let (mut team, mut all) = (0.0, 0.0);
            for corners in level.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|at| points[corners[at] as usize]);
                let seen = (b - a).cross(c - a).dot(Vec3::new(-1.0, 0.0, 1.0)).max(0.0);
                team += seen * f32::from(model.vertices()[corners[0] as usize].team_mask) / 255.0;
                all += seen;
            }
            assert!(team / all > 0.15, "level {number} of {name} has {}", team / all);
        }
    }
}

#[test]
fn a_wall_fills_its_cell() {
    let [low, high] = model("wall").bounds();
    assert_eq!((low, high.x, high.y), (Vec3::splat(-0.5), 0.5, 0.5));
}
