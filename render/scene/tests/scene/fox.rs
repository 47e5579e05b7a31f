//! Khronos's sample fox as a unit.

use std::path::PathBuf;

use throng_battle::Event;

use crate::harness::{Harness, RATE};

#[test]
#[ignore = "needs Fox.glb in the folder that GLTF_MODELS names"]
fn the_fox_runs_attacks_and_surveys_at_the_height_of_its_body() {
    let path = PathBuf::from(std::env::var_os("GLTF_MODELS").unwrap()).join("Fox.glb");
    let keys = format!(
        "height = 1.2
        attack = {{ range = 1, damage = 400, wind_up = 0.4, cooldown = 1 }}
        look.model = '{}'
        look.hit = 0.6
        look.clips = {{ idle = 'Survey', walk = 'Run', attack = 'Walk' }}",
        path.display()
    );
    let (mut harness, fox, _) = Harness::duel(&keys, 12.0, "");
    let batch = &harness.frame.batches()[harness.seen(fox).batch.index()];
    let [low, high] = batch.model().bounds_at_rest().map(|it| it * batch.material().scale);
    assert!(low.z.abs() < 0.05 && (high.z - 1.2).abs() < 0.05, "{low} {high}");
    assert!(high.x - low.x > 3.0 * (high.y - low.y), "it faces along x");

    assert_eq!(harness.seen(fox).clip, "Survey");
    (0..RATE).for_each(|_| _ = harness.step());
    assert_eq!(harness.seen(fox).clip, "Run");
    for _ in 0..3 {
        harness.until(|it| matches!(it, Event::Attacked { .. }));
        assert_eq!(harness.seen(fox).clip, "Walk");
        assert!((harness.seen(fox).phase - 0.6).abs() < 0.51 * harness.frame_share(fox, "Walk"));
    }
    (0..5 * RATE).for_each(|_| _ = harness.step());
    let before = harness.seen(fox).phase;
    (0..3).for_each(|_| _ = harness.step());
    assert!(harness.seen(fox).clip == "Survey" && harness.seen(fox).phase != before);
}
