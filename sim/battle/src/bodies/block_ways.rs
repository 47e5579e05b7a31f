//! Blocks the cells in which a structure stands or heavy rubble rests, and frees the others again.

use std::collections::BTreeSet;

use throng_ecs::{Commands, Encode, Entity, Resource, World};
use throng_flow::Cell;
use throng_math::{Vec2, Vec3};
use throng_physics::{CollisionWorld, Filter, Pose, Volume};
use throng_sim::Time;
use twox_hash::XxHash3_64;

use super::pieces::{Piece, by_body, pieces};
use super::{LOOSE, Loose, PIECES};
use crate::map::cells;
use crate::map::{Ground, Obstacles};
use crate::rules::{Area, Physics};
use crate::state::Roster;

/// The seconds between two *surveys*, which find the blocked cells. Each change makes flow fields out of date.
const PERIOD: f32 = 0.5;
/// A body that only touches a cell's edge does not block it. This is the share of the cell's side that counts.
const CORE: f32 = 0.95;

/// A hash of the blocking pieces at the last survey, so that a scene at rest is not measured again.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Survey")]
pub(super) struct BlockerDigest(u64);

pub(crate) fn run(world: &World, _: &mut Commands) {
    if is_survey_due(world) {
        survey(world);
    }
}

pub(super) fn is_survey_due(world: &World) -> bool {
    let period = world.resource::<Roster>().ticks(PERIOD).max(1);
    world.resource::<Time>().tick().is_multiple_of(period)
}

pub(super) fn survey(world: &World) {
    let rules = world.resource::<Roster>().rules.physics.unwrap_or_default();
    let blockers = blockers(world, &rules);
    let (mut bytes, mut loose) = (Vec::new(), world.lookup::<(&Loose, &Pose)>());
    for piece in &blockers {
        piece.body.encode(&mut bytes);
        piece.bounds.encode(&mut bytes);
        // The bounds of a loose body stay the same as it turns.
        if let Some((_, pose)) = loose.get_mut(piece.body) {
            pose.encode(&mut bytes);
        }
    }
    let digest = XxHash3_64::oneshot(&bytes);
    if std::mem::replace(&mut world.resource_mut::<BlockerDigest>().0, digest) != digest {
        let ground = world.resource::<Ground>();
        let closed = closed_cells(&blockers, &CollisionWorld::of(world), &ground, &rules);
        let runs = closed.chunk_by(|a, b| Cell::new(a.x + 1, a.y) == *b).map(|run| {
            let [low, high] = [run[0], run[run.len() - 1]].map(|it| ground.area_of(it).centre());
            Area { low, high }
        });
        world.resource_mut::<Obstacles>().set_footprints(runs);
    }
}

fn blockers(world: &World, rules: &Physics) -> Vec<Piece> {
    let is_heavy = |mass: f32| mass >= rules.blocking_mass;
    let is_slow = |piece: &Piece| piece.velocity.linear.length() < rules.resting_speed;
    let pieces = pieces(world, |it| !it.is_dynamic || it.lone_mass.is_none_or(is_heavy));
    let blocks = |&(own, mass): &(&[Piece], f32)| {
        !own[0].is_dynamic || (is_heavy(mass) && own.iter().all(is_slow))
    };
    by_body(&pieces).filter(blocks).flat_map(|(own, _)| own).copied().collect()
}

/// The cells in which a blocker reaches into the space that walkers need, row after row.
fn closed_cells(
    blockers: &[Piece],
    shapes: &CollisionWorld,
    ground: &Ground,
    rules: &Physics,
) -> Vec<Cell> {
    let half = 0.5 * Vec2::splat(CORE * ground.cell).extend(rules.headroom);
    let middle = |cell| -> Vec3 {
        let place = ground.area_of(cell).centre();
        place.extend(ground.height_at(place) + rules.step_height + half.z)
    };
    let mut near = BTreeSet::new();
    for Piece { bounds, .. } in blockers {
        let area = Area { low: bounds.low.truncate(), high: bounds.high.truncate() };
        let heights = bounds.low.z - half.z..bounds.high.z + half.z;
        let under = ground.block_of(area).into_iter().flat_map(cells);
        near.extend(under.filter(|&it| heights.contains(&middle(it).z)).map(|it| (it.y, it.x)));
    }
    let bodies: BTreeSet<Entity> = blockers.iter().map(|piece| piece.body).collect();
    let filter = Filter::objects([PIECES, LOOSE]);
    let is_closed = |&cell: &Cell| {
        let found = shapes.overlap_all(Volume::Cuboid(half), Pose::at(middle(cell)), &filter);
        found.is_ok_and(|all| all.iter().any(|it| bodies.contains(&it.entity)))
    };
    near.into_iter().map(|(y, x)| Cell::new(x, y)).filter(is_closed).collect()
}
