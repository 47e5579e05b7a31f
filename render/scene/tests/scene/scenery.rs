//! The ground, the props and the fog.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::vec2;
use throng_battle::Team;
use throng_render::Up;
use throng_state::Snapshot;

use crate::harness::{Harness, RATE, built_in};

/// The cells of a duel's map that have a prop.
fn cells_with_props(harness: &Harness) -> BTreeSet<[u32; 2]> {
    let places = harness.scene.backdrop().props.plain(Up::Z).map(|it| it.current.position);
    let on_map = places.filter(|[x, y, _]| (0.0..80.0).contains(x) && (0.0..40.0).contains(y));
    on_map.map(|[x, y, _]| [x as u32, y as u32]).collect()
}

#[test]
fn props_come_and_go_with_obstacles_and_are_remade_at_no_other_time() {
    let more = "[[obstacles]]\narea = [40, 2, 52, 4]\nuntil = 2\n[[obstacles]]\narea = [5, 5, 7, 7]\nfrom = 1";
    let (mut harness, mut counts, mut grounds) =
        (Harness::duel("", 4.0, more).0, Vec::new(), Vec::new());
    harness.step();
    let saved = Snapshot::of(harness.battle.runner().world()).unwrap();
    for tick in 0..4 * RATE {
        if tick == 3 * RATE {
            harness.battle.runner_mut().restore(&saved).unwrap();
        }
        harness.step();
        let cells = (0..80).flat_map(|x| (0..40).map(move |y| [x, y]));
        let solid = cells.filter(|&[x, y]| harness.battle.is_solid(vec2(x as f32, y as f32) + 0.5));
        assert_eq!(cells_with_props(&harness), solid.collect(), "tick {tick}");
        counts.push(cells_with_props(&harness).len());
        grounds.extend(harness.scene.backdrop().ground.clone());
    }
    counts.dedup();
    grounds.dedup_by(|a, b| Arc::ptr_eq(a, b));
    assert_eq!(counts[..4], [24, 28, 4, 24]);
    assert_eq!(grounds.len(), counts.len());
}

#[test]
fn units_stand_on_the_ground_that_is_drawn() {
    let harness = Harness::new(&built_in("valley", 300));
    let ground = harness.scene.backdrop().ground.clone().unwrap();
    assert!(ground.range()[1] > ground.range()[0] + 1.0);
    harness.battle.for_each_unit(|unit| {
        let altitude = harness.battle.rules().units[unit.kind].altitude.unwrap_or(0.0);
        assert!((ground.height_at(unit.position) + altitude - unit.z).abs() < 0.01, "{unit:?}");
    });
}

#[test]
fn the_veil_is_clear_where_a_team_sees_and_thickest_where_it_never_has() {
    let (mut harness, ..) = Harness::duel("vision = 6", 60.0, "[fog]\ncell = 2");
    harness.scene.set_viewer(Some(Team(0)));
    (0..8 * RATE).for_each(|_| _ = harness.step());
    let (fog, mut shades) = (harness.scene.backdrop().fog.clone().unwrap(), BTreeSet::new());
    assert_eq!((fog.cell, fog.veil.size()), (2.0, [40, 20]));
    harness.battle.view(Team(0), |view| {
        for (x, y) in (0..40).flat_map(|x| (0..20).map(move |y| (x, y))) {
            let middle = vec2(x as f32, y as f32) * 2.0 + 1.0;
            let opacity = fog.veil.pixel(x, y)[3];
            shades.insert((opacity, view.is_visible(middle), view.is_explored(middle)));
        }
    });
    assert_eq!(shades.first().unwrap().0, 0);
    let states = shades.iter().map(|it| (it.1, it.2));
    assert!(states.eq([(true, true), (false, true), (false, false)]), "{shades:?}");
}
