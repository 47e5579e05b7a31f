//! Once a second, makes a [`Camp`] (the ground where marching units stop) at each goal, and assigns formation slots.

use std::collections::BTreeMap;

use throng_ecs::{Commands, World};
use throng_math::{Vec2, max};
use throng_sim::for_each_task;

use crate::map::{Ground, Routes};
use crate::movement::formation::{Layout, SPACING};
use crate::rules::Formation;
use crate::state::{
    Calendar, Camp, CrowdShape, FormationSlot, PeriodicTask, Position, Roster, Squad, SquadMember,
    Squads,
};

/// The squads that march to one point in one formation. Enemies can share a loose camp, but not a formation.
#[derive(Default)]
struct MarchGroup<'s> {
    squads: Vec<(SquadMember, &'s mut Squad)>,
    /// The square metres that the squads' units take up.
    room: f32,
    /// The members' positions, in iteration order. It is filled only for a new camp or for formation slots.
    units: Vec<Vec2>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    if !Calendar::of(world).is_due(PeriodicTask::PitchCamps) {
        return;
    }
    let mut squads = world.resource_mut::<Squads>();
    let count = squads.0.len();
    let mut group_of = vec![None; count];
    let mut groups = gather(&mut squads, &roster);
    for (number, group) in groups.iter().enumerate().filter(|(_, group)| group.needs_units()) {
        group.squads.iter().for_each(|(member, _)| group_of[member.0 as usize] = Some(number));
    }
    let group_of = |member: &SquadMember| *group_of.get(member.0 as usize)?;
    let mut starts = vec![None; count];
    if groups.iter().any(MarchGroup::needs_units) {
        world.query::<(&SquadMember, &Position)>().with::<FormationSlot>().iter().for_each(
            |(member, position)| {
                if let Some(group) = group_of(member) {
                    groups[group].units.push(position.0);
                    starts[member.0 as usize].get_or_insert(position.0);
                }
            },
        );
    }

    let (roster, ground, routes) = (&*roster, &*ground, &*world.resource::<Routes>());
    for_each_task(&mut groups, |group| {
        group.pitch(&starts, roster, ground, routes);
        match group.formation() {
            Formation::Loose => group.set_flow(ground.cell),
            formation => group.form_up(formation, roster, ground),
        }
    });

    let mut places: Vec<_> = groups.iter().map(|group| group.units.iter()).collect();
    if places.iter().any(|places| places.len() > 0) {
        world.query::<(&SquadMember, &mut FormationSlot)>().with::<Position>().iter().for_each(
            |(member, slot)| {
                if let Some(&place) = group_of(member).and_then(|group| places[group].next()) {
                    slot.0 = place;
                }
            },
        );
    }
}

fn gather<'s>(squads: &'s mut Squads, roster: &Roster) -> Vec<MarchGroup<'s>> {
    let mut groups = BTreeMap::<_, MarchGroup<'s>>::new();
    for (place, number) in squads.0.iter_mut().zip(0..) {
        let Some((march, squad)) = place.as_mut().and_then(|squad| Some((*squad.march()?, squad)))
        else {
            continue;
        };
        let gait = &roster[squad.kind].gait;
        let side = (march.formation != Formation::Loose).then(|| roster.side(squad.team));
        let key = (march.to.to_array().map(f32::to_bits), march.formation as u8, side, gait.flies);
        let group = groups.entry(key).or_default();
        group.room += squad.progress.members as f32 * 4.0 * gait.radius * gait.radius;
        group.squads.push((SquadMember(number), squad));
    }
    groups.into_values().collect()
}

impl MarchGroup<'_> {
    fn formation(&self) -> Formation {
        self.squads[0].1.march().map_or(Formation::Loose, |march| march.formation)
    }

    fn needs_units(&self) -> bool {
        let has_ranks = self.formation() != Formation::Loose;
        self.squads.iter().any(|(_, squad)| {
            squad.camp.is_none_or(|camp| {
                camp.room < self.room
                    || (has_ranks && (camp.room > self.room || squad.progress.is_forming))
            })
        })
    }

    /// `starts` has the position of one member of each squad whose camp may need it.
    fn pitch(
        &mut self,
        starts: &[Option<Vec2>],
        roster: &Roster,
        ground: &Ground,
        routes: &Routes,
    ) {
        let room = self.room;
        for (member, squad) in
            self.squads.iter_mut().filter(|(_, it)| it.camp.is_none_or(|camp| camp.room < room))
        {
            let (Some(start), Some(march)) = (starts[member.0 as usize], squad.march()) else {
                continue;
            };
            let (kind, goal) = (&roster[squad.kind], ground.bounds().clamp(march.to));
            let end = kind.class.and_then(|class| {
                routes.nearest_reachable(class, ground.cell_at(start), ground.cell_at(goal))
            });
            let camp = match end {
                Some(end) => Camp::pitch(goal, end, kind.gait.radius, room, ground),
                None => Camp::unwalled(goal, room, ground),
            };
            if squad.camp.is_some_and(|old| old.centre != camp.centre) {
                squad.progress.restart();
            }
            squad.camp = Some(Camp { front: squad.camp.and_then(|old| old.front), ..camp });
        }
    }

    /// Sets the flow of a loose camp. It has no formation slots, so `units` is left empty.
    fn set_flow(&mut self, cell: f32) {
        self.units.clear();
        let mut shape = CrowdShape::default();
        self.squads.iter().for_each(|(_, squad)| shape.merge(&squad.progress.shape));
        for camp in self.camps() {
            (camp.flow, camp.core) =
                (shape.flow(), Camp::LEAST_CORE + shape.reach() * camp.radius * cell);
        }
    }

    /// Replaces the position of each unit by its formation slot.
    fn form_up(&mut self, formation: Formation, roster: &Roster, ground: &Ground) {
        let centre = self.camps().next().map(|camp| camp.centre);
        let Some(centre) = centre.filter(|_| !self.units.is_empty()) else {
            return self.units.clear();
        };
        let known = self.camps().find_map(|camp| camp.front);
        let front = known.unwrap_or_else(|| {
            self.units.iter().map(|&unit| centre - unit).sum::<Vec2>().normalize_or(Vec2::X)
        });
        let radius =
            self.squads.iter().map(|(_, squad)| roster[squad.kind].gait.radius).fold(0.0, max);
        let flies = roster[self.squads[0].1.kind].gait.flies;
        let fits = |slot: Vec2| {
            if flies { ground.bounds().contains(slot) } else { ground.walls.fits(slot, radius) }
        };
        Layout { formation, centre, front, spacing: SPACING * radius }
            .assign(&mut self.units, fits);

        let reach =
            self.units.iter().map(|unit| unit.distance_squared(centre)).fold(0.0, max).sqrt()
                / ground.cell;
        let room = self.room;
        self.camps().for_each(|camp| {
            *camp =
                Camp { front: Some(front), radius: max(camp.radius, reach + 1.0), room, ..*camp }
        });
    }

    fn camps(&mut self) -> impl Iterator<Item = &mut Camp> {
        self.squads.iter_mut().filter_map(|(_, squad)| squad.camp.as_mut())
    }
}
