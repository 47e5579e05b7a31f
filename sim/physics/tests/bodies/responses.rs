//! The response table, groups, usage and masks.

use Response::{Block, Ignore, Overlap};

use crate::harness::*;

const TABLE: [(Response, Response, Response); 9] = [
    (Ignore, Ignore, Ignore),
    (Ignore, Overlap, Ignore),
    (Ignore, Block, Ignore),
    (Overlap, Ignore, Ignore),
    (Overlap, Overlap, Overlap),
    (Overlap, Block, Overlap),
    (Block, Ignore, Ignore),
    (Block, Overlap, Overlap),
    (Block, Block, Block),
];

/// Each row of the table, with each of the 32 channels on each side. Every other channel gets
/// another response.
fn cases() -> impl Iterator<Item = ([Collision; 2], Response)> {
    (0..32).flat_map(|number| {
        let [a, b] = [number, (number * 5 + 3) % 32].map(channel);
        let side = |own, other, response| {
            let rest = Responses::all(if response == Block { Ignore } else { Block });
            Collision::new(own, rest.with(other, response))
        };
        TABLE.map(|(first, second, both)| ([side(a, b, first), side(b, a, second)], both))
    })
}

/// Drops a ball on a static trigger, and says what became of it.
fn drop_ball(change: impl Fn(&mut Body, &mut Body)) -> Response {
    let mut harness = Harness::new();
    let mut block = harness.body(cube(), Motion::STATIC);
    let mut ball = harness.body(Shape::sphere(0.25), Motion::DYNAMIC);
    block.flags = BodyFlags::TRIGGER;
    change(&mut block, &mut ball);
    let (block, ball) = (harness.put(block, Vec3::ZERO), harness.put(ball, Vec3::Z));
    let events = harness.gather(12, PhysicsEvents::triggers);
    let events: Vec<_> = events.iter().map(|it| (it.trigger, it.other, it.entered)).collect();
    match (harness.position(ball).z > 0.7, events.is_empty()) {
        (true, true) => Block,
        (false, true) => Ignore,
        (is_held, false) => {
            assert!(!is_held);
            assert_eq!(events, [(block, ball, true), (block, ball, false)]);
            Overlap
        }
    }
}

#[test]
fn the_weaker_response_wins_between_bodies() {
    for (sides, expected) in cases() {
        assert_eq!(drop_ball(|a, b| [a.collision, b.collision] = sides), expected, "{sides:?}");
    }
}

#[test]
fn the_weaker_response_wins_in_queries_and_an_object_query_takes_no_notice() {
    let mut harness = Harness::new();
    let block = harness.add(cube(), Motion::STATIC, Vec3::ZERO);
    let (from, to, ball) = (Vec3::X * -3.0, Vec3::X * 3.0, Volume::Sphere(0.2));
    for ([own, target], expected) in cases() {
        harness.edit::<Body>(block).collision = target;
        let things = vec![Thing::new(block, Volume::Sphere(0.5), Pose::IDENTITY, target)];
        let filters = [
            (Filter::responding(own.channel, own.responses), expected),
            (Filter::channel(own.channel), target.responses.to(own.channel)),
            (Filter::objects([target.channel]), Block),
            (Filter::objects((0..32).map(channel).filter(|&it| it != target.channel)), Ignore),
        ];
        for (filter, expected) in filters {
            let empty = CollisionWorld::default();
            for (world, filter) in
                [(&*harness.collision(), filter), (&empty, filter.including(&things))]
            {
                let singles = [
                    world.trace(from, to, &filter).unwrap().is_some(),
                    world.sweep(ball, Pose::at(from), to, &filter).unwrap().is_some(),
                    world.overlap(ball, Pose::IDENTITY, &filter).unwrap().is_some(),
                ];
                assert_eq!(singles, [expected == Block; 3]);
                let multis = [
                    world.trace_all(from, to, &filter).unwrap().pop().map(|it| it.blocks),
                    world
                        .sweep_all(ball, Pose::at(from), to, &filter)
                        .unwrap()
                        .pop()
                        .map(|it| it.blocks),
                    world
                        .overlap_all(ball, Pose::IDENTITY, &filter)
                        .unwrap()
                        .pop()
                        .map(|it| it.blocks),
                ];
                assert_eq!(multis, [(expected != Ignore).then_some(expected == Block); 3]);
            }
        }
    }
}

#[test]
fn groups_keep_bodies_from_colliding() {
    let cases = [
        (0, 0, Block),
        (0, 2, Block),
        (2, 2, Block),
        (1, 2, Ignore),
        (-1, 0, Ignore),
        (-1, -1, Ignore),
    ];
    for (first, second, expected) in cases {
        assert_eq!(drop_ball(|a, b| (a.group, b.group) = (first, second)), expected);
    }
}

#[test]
fn usage_decides_between_the_solver_and_queries() {
    for (usage, holds, is_found) in
        [(Usage::BOTH, Block, true), (Usage::PHYSICS, Block, false), (Usage::QUERY, Ignore, true)]
    {
        assert_eq!(drop_ball(|block, _| block.usage = usage), holds);
        let mut harness = Harness::new();
        let block = harness.add(cube(), Motion::STATIC, Vec3::ZERO);
        harness.edit::<Body>(block).usage = usage;
        assert_eq!(
            harness.collision().trace(Vec3::Z, -Vec3::Z, &any()).unwrap().is_some(),
            is_found
        );
    }
}

#[test]
fn an_ignore_mask_skips_what_shares_a_bit_with_it() {
    let mut harness = Harness::new();
    let block = harness.add(cube(), Motion::STATIC, Vec3::ZERO);
    harness.edit::<Body>(block).collision.mask = 0b0110;
    for (mask, is_found) in [(0, true), (0b1001, true), (0b0011, false)] {
        let hit = harness.collision().trace(Vec3::Z, -Vec3::Z, &any().ignoring_mask(mask)).unwrap();
        assert_eq!(hit.is_some(), is_found);
    }
}
