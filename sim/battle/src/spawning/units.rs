//! Makes units.

use throng_ecs::{Commands, Ref, RefMut, World};
use throng_math::{Purpose, Random, Vec2};

use crate::map::Ground;
use crate::rules::MAX_UNITS;
use crate::spawning::placement::Site;
use crate::state::{
    Activity, Born, Elevation, Facing, Kind, Lull, Muster, Position, Post, Roster, Squads,
    Statistics, Task, Timer, Troop, add,
};

/// Records the spawns of one stage.
pub(crate) struct Recruits<'w> {
    world: &'w World,
    commands: &'w mut Commands,
    roster: Ref<'w, Roster>,
    ground: Ref<'w, Ground>,
    squads: RefMut<'w, Squads>,
    statistics: RefMut<'w, Statistics>,
    born: Born,
    /// How many more there may be.
    room: usize,
}

impl<'w> Recruits<'w> {
    pub fn new(world: &'w World, commands: &'w mut Commands, born: Born) -> Self {
        Self {
            world,
            commands,
            roster: world.resource(),
            ground: world.resource(),
            squads: world.resource_mut(),
            statistics: world.resource_mut(),
            born,
            room: (MAX_UNITS as usize).saturating_sub(world.query::<&Born>().count()),
        }
    }

    /// Returns the position of the first muster for which there was not enough room.
    pub fn muster(&mut self, musters: &[Muster]) -> Option<usize> {
        const DEPLOY: Purpose = Purpose::new("battle::deploy");
        if musters.is_empty() {
            return None;
        }
        let (roster, ground) = (self.world.resource::<Roster>(), self.world.resource::<Ground>());
        let (mut site, mut short) = (Site::new(&roster, &ground), None);
        self.world
            .query::<(&Position, &Kind)>()
            .iter()
            .for_each(|(at, &kind)| site.take(&[at.0], kind));
        for (number, muster) in musters.iter().enumerate().filter(|(_, it)| it.area.is_valid()) {
            let mut random = Random::new(roster.rules.seed, self.born.0, number as u64, DEPLOY);
            let count = (muster.count as usize).min(self.room);
            let places =
                site.place(muster.troop.kind, count, muster.area, muster.stripes, &mut random);
            short = short.or((places.len() < muster.count as usize).then_some(number));
            self.add(&muster.troop, &places);
        }
        short
    }

    pub fn add(&mut self, troop: &Troop, places: &[Vec2]) {
        let places = &places[..places.len().min(self.room)];
        let Some(spec) =
            self.roster.kinds.get(usize::from(troop.kind.0)).filter(|_| !places.is_empty())
        else {
            return;
        };
        self.room -= places.len();
        add(&mut self.statistics.of(troop.team, troop.kind).spawned, places.len() as u64);
        let member = self.squads.enlist(troop.team, troop.kind, &troop.tasks);
        let appear = spec.spec.appear;
        let goal = match troop.tasks.first() {
            Some(Task::March(march)) => march.to,
            _ => self.ground.bounds().centre(),
        };
        let timer = Timer(self.roster.rules.ticks(appear.seconds));
        if timer.0 > 0 {
            let mut lull = self.world.resource_mut::<Lull>();
            lull.last_progress = lull.last_progress.max(self.born.0 + u64::from(timer.0));
        }
        let activity = match timer.0 > 0 || appear.drop > 0.0 {
            true => Activity::APPEARING,
            false => Activity::first_of(&spec.spec),
        };
        for &place in places {
            let z = self.ground.height_at(place) + spec.spec.altitude.unwrap_or(0.0);
            let elevation = if appear.drop > 0.0 {
                Elevation::airborne(z + appear.drop, 0.0)
            } else {
                Elevation::resting(z)
            };
            let facing =
                Facing(troop.facing.unwrap_or_else(|| (goal - place).normalize_or(Vec2::X)));
            let Troop { team, group, .. } = *troop;
            let own = (
                Position(place),
                Post(place),
                elevation,
                facing,
                team,
                group,
                member,
                self.born,
                activity,
                timer,
            );
            self.commands.spawn_from(&spec.template, own);
        }
    }
}
