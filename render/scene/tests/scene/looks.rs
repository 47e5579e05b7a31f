//! What a scenario says about its art.

use glam::Vec3;
use throng_scene::Art;

use crate::harness::{Harness, duel};

#[test]
fn a_bad_look_is_refused_with_its_line_its_type_and_its_cause() {
    let cases = [
        ("model = 'dragon'", "`dragon` is neither"),
        ("model = 'missing.glb'", "missing.glb"),
        ("clips = { walk = 'Trot' }", "no clip `Trot`"),
        ("team_mask = 'cloth'", "`team_mask` needs"),
    ];
    for (keys, cause) in cases {
        let (good, bad) = ("look = { model = 'giant' }", format!("look = {{ {keys} }}"));
        let bad_unit = duel(&format!("speed = 2\n{bad}"), 4.0, good);
        let bad_projectile = duel(good, 4.0, &format!("[projectiles.dart]\n{bad}"));
        let scenarios = [
            (bad_unit, "duel.toml:5", "units.hero"),
            (bad_projectile, "duel.toml:8", "projectiles.dart"),
        ];
        for (scenario, line, name) in scenarios {
            let message = Art::load(&scenario).unwrap_err().to_string();
            assert!([line, name, cause].iter().all(|it| message.contains(it)), "{message}");
        }
    }
}

#[test]
fn a_look_gives_its_own_type_a_scale_and_a_tint() {
    let (harness, hero, dummy) =
        Harness::duel("look = { scale = 2.5, tint = [10, 20, 30] }", 4.0, "");
    let [own, other] =
        [hero, dummy].map(|id| harness.frame.batches()[harness.seen(id).batch.index()].material());
    assert_eq!((own.scale, own.tint), (Vec3::splat(2.5), [10, 20, 30]));
    assert!(other.scale.x < 1.5 && other.tint == [255; 3]);
}
