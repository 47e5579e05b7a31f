//! Makes units.

use std::collections::BTreeMap;

use throng_ecs::{Bundle, Commands, Ref, RefMut, World};
use throng_math::{Purpose, Random, Vec2};

use crate::map::Ground;
use crate::rules::MAX_UNITS;
use crate::spawning::placement::Placer;
use crate::state::{
    Activity, Born, Conditions, Deployment, Elevation, Enlistment, Facing, FormationSlot, Health,
    Kind, LEAST_REGIMENT, Movement, Phase, Position, Profile, Regiment, RegimentId, Regiments,
    Roster, SpawnParams, SquadFinder, Squads, StalemateClock, Statistics, Task, Team, Ticket,
    UnitStance, add,
};

/// Records the spawns of one stage.
pub(crate) struct UnitSpawner<'w> {
    world: &'w World,
    commands: &'w mut Commands,
    roster: Ref<'w, Roster>,
    ground: Ref<'w, Ground>,
    squads: RefMut<'w, Squads>,
    finder: SquadFinder,
    statistics: RefMut<'w, Statistics>,
    born: Born,
    /// The regiments that this stage has made for armies with a number, by team and number.
    numbered: BTreeMap<(Team, u16), RegimentId>,
    /// How many more units the battle may have.
    room: usize,
}

impl<'w> UnitSpawner<'w> {
    pub fn new(world: &'w World, commands: &'w mut Commands, born: Born) -> Self {
        Self {
            world,
            commands,
            roster: world.resource(),
            ground: world.resource(),
            squads: world.resource_mut(),
            finder: SquadFinder::default(),
            statistics: world.resource_mut(),
            born,
            numbered: BTreeMap::new(),
            room: (MAX_UNITS as usize).saturating_sub(world.query::<&Born>().count()),
        }
    }

    /// Returns the index of the first deployment for which there was not enough room.
    pub fn deploy(&mut self, deployments: &[Deployment]) -> Option<usize> {
        const DEPLOY: Purpose = Purpose::new("battle::deploy");
        if deployments.is_empty() {
            return None;
        }
        let (roster, ground) = (self.world.resource::<Roster>(), self.world.resource::<Ground>());
        let (mut placer, mut short) = (Placer::new(&roster, &ground, self.born.0 > 0), None);
        self.world
            .query::<(&Position, &Kind)>()
            .iter()
            .for_each(|(at, &kind)| placer.take(&[at.0], kind));
        for batch in batches(deployments) {
            let first = &deployments[batch[0]];
            let mut random = Random::new(roster.rules.seed, self.born.0, batch[0] as u64, DEPLOY);
            let count: usize = batch.iter().map(|&number| deployments[number].count as usize).sum();
            let places = placer.place(
                first.params.kind,
                count.min(self.room),
                first.area,
                first.stripes,
                &mut random,
            );
            let mut places = &places[..];
            for number in batch {
                let Deployment { count, ref params, .. } = deployments[number];
                let own = places.split_off(..places.len().min(count as usize)).unwrap_or_default();
                short = short.or((own.len() < count as usize).then_some(number));
                self.add(params, own);
            }
        }
        short
    }

    /// The regiment of some new units, if they have one.
    fn enlist(&mut self, params: &SpawnParams, places: &[Vec2]) -> RegimentId {
        let Enlistment::New(arrangement, number) = params.regiment else { return RegimentId::NONE };
        let (count, spec) = (places.len() as u32, &self.roster[params.kind].spec);
        let needs_one = number.is_some() || !arrangement.is_loose() || spec.morale.is_some();
        if count == 0 || (count < LEAST_REGIMENT && !needs_one) {
            return RegimentId::NONE;
        }
        let mut regiments = self.world.resource_mut::<Regiments>();
        let mut add = || {
            let facing = params.facing.unwrap_or_else(|| {
                (self.ground.bounds().centre() - places[0]).normalize_or(Vec2::X)
            });
            regiments.add(Regiment { facing, ..Regiment::new(params.team, arrangement) })
        };
        let id = match number {
            Some(number) => *self.numbered.entry((params.team, number)).or_insert_with(add),
            None => add(),
        };
        let centre = places.iter().map(|&place| place / count as f32).sum();
        regiments.get_mut(id).into_iter().for_each(|regiment| regiment.enlist(count, centre));
        id
    }

    pub fn add(&mut self, params: &SpawnParams, places: &[Vec2]) {
        let places = &places[..places.len().min(self.room)];
        let regiment = self.enlist(params, places);
        let Some(template) =
            self.roster.templates.get(params.kind.index()).filter(|_| !places.is_empty())
        else {
            return;
        };
        let spec = &self.roster.of(params.kind, params.team, Profile(0)).spec;
        self.room -= places.len();
        add(&mut self.statistics.of(params.team, params.kind).spawned, places.len() as u64);
        let member = self.finder.find_or_add(
            &mut self.squads,
            (params.team, params.kind, regiment),
            &params.tasks,
        );
        let squad = self.squads.0[member.0 as usize].as_mut().expect("it was just found");
        squad.progress.members = squad.progress.members.saturating_add(places.len() as u32);
        let appear = spec.appear;
        let goal = match params.tasks.first() {
            Some(Task::March(march)) => march.to,
            _ => self.ground.bounds().centre(),
        };
        let wait = self.roster.ticks(appear.seconds);
        if wait > 0 {
            let mut clock = self.world.resource_mut::<StalemateClock>();
            clock.last_progress = clock.last_progress.max(self.born.0 + wait);
        }
        let conditions = match spec.sleep {
            _ if wait > 0 || appear.drop > 0.0 => Conditions::APPEARING,
            Some(_) => Conditions::ASLEEP,
            None => Conditions::NONE,
        };
        let activity = Activity::of(conditions, Movement::IDLE, Phase::COOLING);
        let stance = UnitStance::new(params.stance.unwrap_or(spec.stance));
        let shared = (
            params.team,
            params.group,
            member,
            self.born,
            Health(spec.health),
            conditions,
            activity,
            stance,
        );
        for &place in places {
            let z = self.ground.height_at(place) + spec.altitude.unwrap_or(0.0);
            let elevation = if appear.drop > 0.0 {
                Elevation::airborne(z + appear.drop, 0.0)
            } else {
                Elevation::resting(z)
            };
            let facing =
                Facing(params.facing.unwrap_or_else(|| (goal - place).normalize_or(Vec2::X)));
            let own = (Position(place), FormationSlot(place), elevation, facing).and(shared);
            match params.ticket {
                Some(number) => self.commands.spawn_from(template, own.and((Ticket(number),))),
                None => self.commands.spawn_from(template, own),
            };
        }
    }
}

/// The numbers of the deployments, in the batches in which they are placed. Those of a few units of one type and team in one
/// area are placed together, as each would search the same ground.
fn batches(deployments: &[Deployment]) -> Vec<Vec<usize>> {
    let (mut batches, mut shared) = (Vec::<Vec<usize>>::new(), BTreeMap::new());
    for (number, Deployment { params, count, area, stripes }) in
        deployments.iter().enumerate().filter(|it| it.1.area.is_valid())
    {
        let corners = [area.low, area.high].map(|corner| corner.to_array().map(f32::to_bits));
        let at = match *count < LEAST_REGIMENT && stripes.is_none() {
            true => *shared.entry((params.kind, params.team, corners)).or_insert(batches.len()),
            false => batches.len(),
        };
        batches.resize_with(batches.len().max(at + 1), Vec::new);
        batches[at].push(number);
    }
    batches
}
