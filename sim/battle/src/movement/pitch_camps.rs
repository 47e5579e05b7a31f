//! Once a second, makes room at each goal for all who march there, and gives formations their posts.

use std::collections::BTreeMap;

use rayon::prelude::*;
use throng_ecs::{Commands, World};
use throng_math::{Vec2, max};
use throng_sim::par_tasks;

use crate::map::{Ground, Routes};
use crate::movement::formation::{Layout, SPACING};
use crate::rules::Formation;
use crate::state::{Calendar, Camp, Chore, Huddle, Member, Position, Post, Roster, Squad, Squads};

/// The squads that march to one point in one formation. Enemies share a loose camp, but not ranks.
#[derive(Default)]
struct Party<'s> {
    squads: Vec<(Member, &'s mut Squad)>,
    /// The square metres that they take up.
    room: f32,
    /// Where its members are, in walk order, if it needs them for a new camp or for posts.
    units: Vec<Vec2>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    if !Calendar::of(world).is_due(Chore::PitchCamps) {
        return;
    }
    let mut squads = world.resource_mut::<Squads>();
    let count = squads.0.len();
    let mut party_of = vec![None; count];
    let mut parties = gather(&mut squads, &roster);
    for (number, party) in parties.iter().enumerate().filter(|(_, party)| party.needs_units()) {
        party.squads.iter().for_each(|(member, _)| party_of[member.0 as usize] = Some(number));
    }
    let party_of = |member: &Member| *party_of.get(member.0 as usize)?;
    let mut starts = vec![None; count];
    if parties.iter().any(Party::needs_units) {
        world.query::<(&Member, &Position)>().with::<Post>().iter().for_each(
            |(member, position)| {
                if let Some(party) = party_of(member) {
                    parties[party].units.push(position.0);
                    starts[member.0 as usize].get_or_insert(position.0);
                }
            },
        );
    }

    let (roster, ground, routes) = (&*roster, &*ground, &*world.resource::<Routes>());
    par_tasks(&mut parties).for_each(|party| {
        party.pitch(&starts, roster, ground, routes);
        match party.formation() {
            Formation::Loose => party.huddle(ground.cell),
            formation => party.form_up(formation, roster, ground),
        }
    });

    let mut places: Vec<_> = parties.iter().map(|party| party.units.iter()).collect();
    if places.iter().any(|places| places.len() > 0) {
        world.query::<(&Member, &mut Post)>().with::<Position>().iter().for_each(
            |(member, post)| {
                if let Some(&place) = party_of(member).and_then(|party| places[party].next()) {
                    post.0 = place;
                }
            },
        );
    }
}

fn gather<'s>(squads: &'s mut Squads, roster: &Roster) -> Vec<Party<'s>> {
    let mut parties = BTreeMap::<_, Party<'s>>::new();
    for (place, number) in squads.0.iter_mut().zip(0..) {
        let Some((march, squad)) = place.as_mut().and_then(|squad| Some((*squad.march()?, squad)))
        else {
            continue;
        };
        let gait = &roster[squad.kind].gait;
        let side = (march.formation != Formation::Loose).then(|| roster.side(squad.team));
        let key = (march.to.to_array().map(f32::to_bits), march.formation as u8, side, gait.flies);
        let party = parties.entry(key).or_default();
        party.room += squad.progress.members as f32 * 4.0 * gait.radius * gait.radius;
        party.squads.push((Member(number), squad));
    }
    parties.into_values().collect()
}

impl Party<'_> {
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
                None => Camp::aloft(goal, room, ground),
            };
            if squad.camp.is_some_and(|old| old.centre != camp.centre) {
                squad.progress.restart();
            }
            squad.camp = Some(Camp { front: squad.camp.and_then(|old| old.front), ..camp });
        }
    }

    /// Nobody in a loose camp has a post, so this leaves no units.
    fn huddle(&mut self, cell: f32) {
        self.units.clear();
        let mut huddle = Huddle::default();
        self.squads.iter().for_each(|(_, squad)| huddle.merge(&squad.progress.huddle));
        for camp in self.camps() {
            (camp.flow, camp.core) =
                (huddle.flow(), Camp::LEAST_CORE + huddle.reach() * camp.radius * cell);
        }
    }

    /// Replaces the position of each unit by its post.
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
        let fits = |post: Vec2| {
            if flies { ground.bounds().contains(post) } else { ground.walls.fits(post, radius) }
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
