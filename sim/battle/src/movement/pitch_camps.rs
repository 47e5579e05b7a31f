//! Once a second, makes a [`Camp`] (the ground where a crowd stops) at the goal of each march that has no formation.

use std::collections::BTreeMap;

use throng_ecs::{Commands, World};
use throng_math::Vec2;
use throng_sim::for_each_task;

use crate::map::{Ground, Routes};
use crate::state::{
    Calendar, Camp, CrowdShape, PeriodicTask, Position, Roster, Squad, SquadMember, Squads,
};

/// The squads that march to one point. Enemies can share a camp.
#[derive(Default)]
struct MarchGroup<'s> {
    squads: Vec<(SquadMember, &'s mut Squad)>,
    /// The square metres that the squads' units take up.
    room: f32,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    if !Calendar::of(world).is_due(PeriodicTask::PitchCamps) {
        return;
    }
    let mut squads = world.resource_mut::<Squads>();
    let mut starts = vec![None; squads.0.len()];
    let mut groups = gather(&mut squads, &roster);
    if groups
        .iter()
        .any(|group| group.squads.iter().any(|(_, squad)| needs_camp(squad, group.room)))
    {
        for (member, position) in &mut world.query::<(&SquadMember, &Position)>() {
            starts
                .get_mut(member.0 as usize)
                .into_iter()
                .for_each(|it| _ = it.get_or_insert(position.0));
        }
    }
    let (roster, ground, routes) = (&*roster, &*ground, &*world.resource::<Routes>());
    for_each_task(&mut groups, |group| {
        group.pitch(&starts, roster, ground, routes);
        group.set_flow(ground.cell);
    });
}

fn needs_camp(squad: &Squad, room: f32) -> bool {
    squad.camp.is_none_or(|camp| camp.room < room)
}

fn gather<'s>(squads: &'s mut Squads, roster: &Roster) -> Vec<MarchGroup<'s>> {
    let mut groups = BTreeMap::<_, MarchGroup<'s>>::new();
    for (squad, number) in squads.0.iter_mut().zip(0..) {
        let Some(squad) = squad else { continue };
        let Some(march) = squad.march().filter(|march| march.arrangement().is_loose()) else {
            continue;
        };
        let gait = &roster[squad.kind].gait;
        let group = groups.entry((march.to.to_array().map(f32::to_bits), gait.flies)).or_default();
        group.room += squad.progress.members as f32 * 4.0 * gait.radius * gait.radius;
        group.squads.push((SquadMember(number), squad));
    }
    groups.into_values().collect()
}

impl MarchGroup<'_> {
    /// `starts` has the position of one member of each squad whose camp may need it.
    fn pitch(
        &mut self,
        starts: &[Option<Vec2>],
        roster: &Roster,
        ground: &Ground,
        routes: &Routes,
    ) {
        let room = self.room;
        for (member, squad) in self.squads.iter_mut().filter(|(_, it)| needs_camp(it, room)) {
            let (Some(start), Some(march)) = (starts[member.0 as usize], squad.march()) else {
                continue;
            };
            let (kind, goal) = (&roster[squad.kind], ground.bounds().clamp(march.to));
            let end = kind.class.and_then(|class| {
                routes.nearest_reachable(class, ground.cell_at(start), ground.cell_at(goal))
            });
            let camp = match end {
                Some(end) => Camp::pitch(goal, end, kind, room, ground),
                None => Camp::unwalled(goal, room, ground),
            };
            if squad.camp.replace(camp).is_some_and(|old| old.centre != camp.centre) {
                squad.progress.restart();
            }
        }
    }

    fn set_flow(&mut self, cell: f32) {
        let mut shape = CrowdShape::default();
        self.squads.iter().for_each(|(_, squad)| shape.merge(&squad.progress.shape));
        for camp in self.squads.iter_mut().filter_map(|(_, squad)| squad.camp.as_mut()) {
            (camp.flow, camp.core) =
                (shape.flow(), Camp::LEAST_CORE + shape.reach() * camp.radius * cell);
        }
    }
}
