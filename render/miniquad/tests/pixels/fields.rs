//! The shader decodes each packed field, and no field disturbs another.

use glam::Vec3;
use throng_render::{Animation, BatchId, Detail, Flags, Instance, Marks, Status, team_colour};

use crate::harness::{DETAILS, Harness, MIDDLE, Patch, boxes, camera, cube, rgb, standing, unit};

const GREY: [u8; 4] = [110, 110, 110, 0];

fn with(change: impl FnOnce(&mut Instance)) -> Instance {
    let mut instance = standing(Vec3::ZERO);
    change(&mut instance);
    instance
}

fn marked(team: u16, dissolve: u16, flags: Flags) -> Instance {
    with(|it| it.marks = Marks::new(team, dissolve, flags))
}

/// It differs for frames that are 256 or 32,768 apart.
fn shift(frame: u16) -> Vec3 {
    Vec3::X * 0.7 * ((u32::from(frame) * 7 % 11) as f32 - 5.0)
}

fn slider(harness: &mut Harness) -> BatchId {
    harness.batches.batch(&boxes(GREY, 65_535, |frame| shift(frame as u16)), unit())
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn each_of_the_three_frames_is_read_in_all_of_its_16_bits() {
    let mut harness = Harness::new();
    let batch = slider(&mut harness);
    let plain = harness.patch_of(batch, standing(Vec3::ZERO));
    for frame in [1, 255, 256, 300, 32_767, 32_768, 40_000, 65_534] {
        for other in [0, 65_533] {
            for (which, fraction, weights) in
                [(0, 1.0, [255, 0]), (1, 0.0, [0, 255]), (2, 0.5, [255; 2])]
            {
                let mut frames = [other; 3];
                (frames[which], harness.view.fraction) = (frame, fraction);
                let patch = harness
                    .patch_of(batch, with(|it| it.animation = Animation::new(frames, weights)));
                harness.assert_at(&patch, MIDDLE + shift(frame));
                assert!(patch.colour().distance(plain.colour()) < 4.0, "{frames:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_two_weights_blend_the_frames_as_documented() {
    let mut harness = Harness::new();
    let (batch, frames) = (slider(&mut harness), [40_002, 304, 65_527]);
    let [a, b, c] = frames.map(shift);
    assert!(a.distance(c).min(b.distance(c)).min(a.distance(b)) > 1.0, "{a} {b} {c}");
    for weights in [[0, 0], [64, 0], [0, 64], [200, 30], [127, 128], [255, 170]] {
        for fraction in [0.0, 0.25, 1.0] {
            harness.view.fraction = fraction;
            let patch =
                harness.patch_of(batch, with(|it| it.animation = Animation::new(frames, weights)));
            let [before, now] = weights.map(|it| f32::from(it) / 255.0);
            harness.assert_at(&patch, MIDDLE + b.lerp(c, before).lerp(a.lerp(c, now), fraction));
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_hit_whitens_ice_is_blue_fire_is_red_and_poison_is_green_each_by_its_strength() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(GREY), unit());
    for detail in [Detail::Mesh(0), Detail::Sprite] {
        harness.zoom(batch, Vec3::Y, detail);
        let plain = harness.patch_of(batch, standing(Vec3::ZERO));
        for (byte, channel) in [None, Some(2), Some(0), Some(1)].into_iter().enumerate() {
            let changes = [1, 64, 127, 192, 255].map(|strength: u32| {
                let [hit, ice, fire, poison] = (strength << (8 * byte)).to_le_bytes();
                let patch = harness
                    .patch_of(batch, with(|it| it.status = Status { hit, ice, fire, poison }));
                assert_eq!((patch.area(), patch.middle()), (plain.area(), plain.middle()));
                patch.colour() - plain.colour()
            });
            assert!(changes.is_sorted_by(|a, b| a.length() < b.length()), "{changes:?}");
            assert!(changes[0].length() < 4.0 && changes[4].length() > 30.0, "{changes:?}");
            let full = changes[4];
            match channel {
                Some(channel) => assert_eq!(full.max_position(), channel, "{detail:?}"),
                None => assert!(full.min_element() > 0.6 * full.max_element(), "{full}"),
            }
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn every_bit_of_the_team_gives_its_colour_at_every_level() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube([200, 200, 200, 255]), unit());
    let white = harness.batches.batch(&cube([200, 200, 200, 0]), unit());
    for detail in DETAILS {
        harness.zoom(batch, Vec3::Y, detail);
        let plain = harness.patch_of(white, marked(1023, 0, Flags::NONE));
        for team in (0..10).map(|bit| 1 << bit).chain([0, 777, 1023]) {
            let patch = harness.patch_of(batch, marked(team, 0, Flags::NONE));
            let own = Vec3::from(team_colour(team).map(f32::from)) / 255.0;
            let seen = patch.colour() / plain.colour();
            assert!(seen.normalize().distance(own.normalize()) < 0.1, "{team}, {detail:?}: {seen}");
            assert_eq!(patch.area(), plain.area());
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn dissolve_is_the_share_of_pixels_that_is_gone() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(GREY), unit());
    harness.view.camera = camera(Vec3::Y, 3.0);
    let whole = harness.patch_of(batch, standing(Vec3::ZERO)).area();
    for dissolve in [0, 1, 128, 256, 511, 512, 768, 1023] {
        for (team, flags) in [(0, Flags::NONE), (1023, Flags::DEBUG)] {
            let left = harness.patch_of(batch, marked(team, dissolve, flags)).area() / whole;
            assert!((1.0 - left - f32::from(dissolve) / 1023.0).abs() < 0.07, "{dissolve}: {left}");
            assert_eq!(left == 0.0, dissolve == 1023);
        }
    }
    for detail in DETAILS {
        harness.zoom(batch, Vec3::Y, detail);
        assert_eq!(harness.patch_of(batch, marked(0, 1023, Flags::NONE)).area(), 0.0);
        assert!(harness.patch_of(batch, marked(0, 1, Flags::NONE)).area() > 0.0);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_debug_bit_shows_a_colour_for_each_level_whatever_the_other_fields() {
    let (mut harness, mut colours) = (Harness::new(), Vec::new());
    let batch = harness.batches.batch(&cube([255; 4]), unit());
    let mut busy = marked(1023, 3, Flags::DEBUG);
    busy.status = Status { hit: 255, ice: 255, fire: 255, poison: 255 };
    for step in 0..28 {
        harness.view.camera = camera(Vec3::Y, 3.0 * 1.25_f32.powi(step));
        let colour = harness.patch_of(batch, marked(0, 0, Flags::DEBUG)).colour();
        assert_eq!(harness.patch_of(batch, busy).colour(), colour);
        colours.push(colour);
    }
    colours.dedup();
    assert_eq!(colours.len(), harness.frame.batches()[0].details().count(), "{colours:?}");
    assert!((1..colours.len()).all(|at| !colours[..at].contains(&colours[at])));
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_two_bits_of_selection_each_have_a_look_of_their_own() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(GREY), unit());
    for detail in DETAILS {
        harness.zoom(batch, Vec3::Z, detail);
        let flags = [Flags::NONE, Flags::DEBUG, Flags::BEING_SELECTED, Flags::SELECTED];
        let patches = flags.map(|flags| harness.patch_of(batch, marked(0, 0, flags)));
        let colours = patches.each_ref().map(Patch::colour);
        assert!((1..4).all(|at| colours[..at].iter().all(|it| it.distance(colours[at]) > 8.0)));
        patches.iter().for_each(|patch| harness.assert_at(patch, MIDDLE));
        let has_ring = patches.each_ref().map(|it| it.area() > patches[0].area());
        assert!(detail != Detail::Mesh(0) || has_ring == [false, false, true, true]);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_bar_over_the_hurt_is_filled_by_the_share_of_their_health() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(GREY), unit());
    harness.view.camera = camera(Vec3::Y, 3.5);
    let mut picture = |health: f32| {
        harness.show(batch, &[with(|it| it.health = health)]);
        harness.picture()
    };
    let whole = picture(1.0);
    assert!(picture(0.0) == whole, "the dead have none");
    for health in [0.1, 0.5, 0.9] {
        let bar = Patch::between(&whole, &picture(health));
        let filled = bar.0.iter().filter(|it| it.1 == bar.0[0].1).count() as f32;
        assert!((filled / bar.area() - health).abs() < 0.05, "{filled} of {}", bar.area());
        let (place, sky) = (bar.middle(), rgb(whole.pixel(0, 0)));
        assert!(place.y < 128.0 && rgb(whole.pixel(128, place.y as u32)) == sky);
        assert!((place.x - 128.0).abs() < 1.0);
    }
}
