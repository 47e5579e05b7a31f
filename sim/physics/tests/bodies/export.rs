//! The collision file.

use twox_hash::XxHash3_64;

use crate::harness::*;

const SAMPLE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/collision-1.collision");
/// The height and the surface of the sample's body number n, at x = 10 n + 0.25 and y = 0.
const TOPS: [(f32, u32); 7] =
    [(0.25, 0), (1.5, 0), (1.0, 0), (0.75, 0), (0.0, 8), (2.0, 0), (0.5, 3)];

fn sample() -> Harness {
    let mut harness = Harness::new();
    let over = Pose::at(Vec3::X * 0.25);
    let palette = [7, 8].map(|surface| Material::default().with_surface(surface));
    let marked = cube().made_of(Material::default().with_surface(3));
    let setups = [
        BodySetup::new([Shape::sphere(0.25).at(over)]),
        BodySetup::new([cube()]),
        BodySetup::new([Shape::capsule(0.5, 0.5).at(over)]),
        BodySetup::new([wedge().at(Pose::at(Vec3::Y * -1e-4))]),
        BodySetup::new([cube()]).with_complex([square(1.0).painted(palette, [1, 0])]),
        BodySetup::new([Shape::height_field(2, Vec2::splat(2.0), [2.0; 4]).at(Pose::at(-Vec3::Y))]),
        BodySetup::new([cube().at(Pose::at(Vec3::Z)), marked]),
    ];
    let bodies = Vec::from_iter(setups.iter().zip(0..).map(|(setup, number)| {
        let body = Body::new(add_setup(harness.world(), setup).unwrap(), Motion::STATIC);
        harness.put(body, Vec3::X * 10.0 * number as f32)
    }));
    harness.edit::<Body>(bodies[1]).scale = vec3(-1.0, 2.0, 3.0);
    harness.edit::<Body>(bodies[2]).collision.channel = channel(31);
    harness.world_mut().insert(bodies[6], Subset(vec![1])).unwrap();
    harness
}

fn tops(world: &CollisionWorld, filter: &Filter<'_>) -> [Option<Hit>; 7] {
    std::array::from_fn(|number| {
        let x = 10.0 * number as f32 + 0.25;
        world.trace(vec3(x, 0.0, 9.0), vec3(x, 0.0, -9.0), filter).unwrap()
    })
}

#[test]
fn a_saved_world_answers_as_the_live_one_does() {
    let (folder, live) = (tempfile::tempdir().unwrap(), sample().collision());
    let path = folder.path().join("map.collision");
    live.save(&path).unwrap();
    let loaded = CollisionWorld::load(&path).unwrap();
    for filter in [any(), any().complex(), Filter::objects([channel(31)])] {
        assert_eq!(tops(&loaded, &filter), tops(&live, &filter));
    }
    assert_eq!(loaded.to_bytes().unwrap(), live.to_bytes().unwrap());
    let error = live.save(folder.path()).unwrap_err().to_string();
    assert_eq!(error, format!("{}: it is not a regular file", folder.path().display()));
}

#[test]
fn the_file_of_version_1_still_opens() {
    let world = CollisionWorld::load(SAMPLE).unwrap();
    for (hit, (height, surface)) in tops(&world, &any().complex()).into_iter().zip(TOPS) {
        close(hit.unwrap().point.z, height, 1e-3);
        assert_eq!(hit.unwrap().material.surface, surface);
    }
    assert_eq!(tops(&world, &Filter::objects([channel(31)])).iter().flatten().count(), 1);
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let file = sample().collision().to_bytes().unwrap();
    let error = |bytes: &[u8]| CollisionWorld::from_bytes(bytes).unwrap_err().to_string();
    let flipped = |at: usize| {
        let mut copy = file.clone();
        copy[at] ^= 2;
        copy
    };
    assert_eq!(error(b"[map]"), "this is not a Throng collision file");
    assert_eq!(
        error(&flipped(8)),
        "the collision file has format version 3; this program reads version 1"
    );
    for at in 16..file.len() {
        assert_eq!(error(&file[..at]), "the collision file is damaged: it is cut short");
        assert_eq!(error(&flipped(at)), "the collision file is damaged: its checksum is wrong");
    }

    let huge = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(huge.path(), &file).unwrap();
    huge.as_file().set_len(2 << 30).unwrap();
    let error = CollisionWorld::load(huge.path()).unwrap_err().to_string();
    assert!(error.ends_with("the collision file is larger than 1 GiB"), "{error}");
}

#[test]
fn a_changed_file_with_a_right_checksum_is_refused_or_can_be_queried() {
    let file = sample().collision().to_bytes().unwrap();
    let (end, mut outcomes) = (file.len() - 8, [0; 2]);
    for (at, byte) in
        (16..end).flat_map(|at| [0, 1, 2, 0x44, 0x7f, 0xc0, 0xff].map(|byte| (at, byte)))
    {
        let mut copy = file[..end].to_vec();
        copy[at] = byte;
        copy.extend(XxHash3_64::oneshot(&copy).to_le_bytes());
        let loaded = CollisionWorld::from_bytes(&copy);
        outcomes[usize::from(loaded.is_ok())] += 1;
        if let Ok(world) = loaded {
            let (ball, all) =
                (Volume::Sphere(1.0), Filter::objects((0..32).map(channel)).complex());
            let swept =
                world.sweep_all(ball, Pose::at(Vec3::X * -5.0), Vec3::X * 70.0, &all).unwrap();
            assert!(
                swept
                    .iter()
                    .chain(tops(&world, &all).iter().flatten())
                    .all(|it| it.point.is_finite())
            );
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
