//! Lays out the slots of the regiments that need new ones, and gives each member its own.

use throng_ecs::{Entity, World};
use throng_math::{Vec2, max, min};
use throng_sim::for_each_task;

use super::lead_regiments::Formed;
use super::muster::is_same_task;
use super::steer::{TURNING_ABOUT, small_obstacle};
use crate::map::Battlefield;
use crate::rules::Formation;
use crate::state::{
    Anchor, Arrangement, Band, FormationSlot, Kind, KindRules, Layout, Locomotion, Position,
    SquadMember, Squads, Stage, Task, match_slots,
};

/// An anchor starts on a member if none is within this many metres of their centre.
const HOLLOW: f32 = 10.0;
/// A line that is given no width keeps the one that it has, down to this many ranks.
const LEAST_RANKS: f32 = 2.0;

pub(super) struct Job<'a, 'r> {
    formed: &'a mut Formed<'r>,
    members: Vec<Member>,
}

#[derive(Clone, Copy)]
struct Member {
    entity: Entity,
    kind: Kind,
    position: Vec2,
    slot: Vec2,
}

pub(super) fn form(
    world: &World,
    battlefield: &Battlefield<'_>,
    squads: &Squads,
    mut jobs: Vec<Job<'_, '_>>,
) {
    if jobs.is_empty() {
        return;
    }
    let (mut job_of, mut found) = (vec![None; squads.0.len()], Vec::new());
    for (number, job) in jobs.iter().enumerate() {
        job.formed.squads.iter().for_each(|&squad| job_of[squad] = Some(number));
    }
    let units = world.query::<(Entity, &SquadMember, &Kind, &Position)>();
    units.with::<Locomotion>().par_emit(&mut found, |chunk, found| {
        for (entity, member, &kind, &Position(position)) in chunk {
            if let Some(&Some(job)) = job_of.get(member.0 as usize) {
                found.push((job, Member { entity, kind, position, slot: Vec2::ZERO }));
            }
        }
    });
    found.into_iter().for_each(|(job, member): (usize, _)| jobs[job].members.push(member));
    for_each_task(&mut jobs, |job| job.run(battlefield));
    let mut slots = world.lookup::<&mut FormationSlot>();
    for member in jobs.iter().flat_map(|job| &job.members) {
        slots.get_mut(member.entity).into_iter().for_each(|slot| slot.0 = member.slot);
    }
}

impl<'a, 'r> Job<'a, 'r> {
    pub fn new(formed: &'a mut Formed<'r>) -> Self {
        Self { formed, members: Vec::new() }
    }

    fn run(&mut self, battlefield: &Battlefield<'_>) {
        let Battlefield { roster, ground, .. } = battlefield;
        let (is_new, mut anchor) = (
            self.formed.regiment.anchor.is_none_or(|it| !is_same_task(it.task, self.formed.task)),
            self.anchor(),
        );
        let band = |member: &Member| Band::of(&roster[member.kind], 0).key();
        self.members.sort_by_cached_key(|member| (band(member), member.kind));
        let types = self.members.chunk_by(|a, b| a.kind == b.kind || band(a) == band(b));
        let bands = Vec::from_iter(types.map(|own| Band::of(&roster[own[0].kind], own.len())));
        let mut arrangement = self.arrangement(&anchor, &bands, battlefield);

        let kinds = self.members.chunk_by(|a, b| a.kind == b.kind).max_by_key(|own| own.len());
        let main: Option<&KindRules> =
            kinds.map(|own| &roster[own[0].kind]).filter(|it| !it.gait.flies);
        let main = main.filter(|_| anchor.stage == Stage::Arrived);
        if let Some(kind) = main {
            let width = Layout::new(arrangement, &bands, &roster.rules).size().y;
            let run =
                |way| ground.free_run(kind, anchor.position, way, width, small_obstacle(width));
            let room = run(anchor.facing.perp()) + run(-anchor.facing.perp());
            arrangement.width = if room < width { Some(max(room, 0.1)) } else { arrangement.width };
        }
        let fits = |slot: Vec2| {
            let (kind, place) = (main.expect("it is asked only then"), anchor.place(slot));
            ground.walls_for(kind).fits(place, kind.gait.radius)
                && ground.fixtures.as_ref().is_none_or(|it| !it.is_solid(place))
        };
        let slots = Layout::new(arrangement, &bands, &roster.rules)
            .slots(main.map(|_| &fits as &dyn Fn(Vec2) -> bool));

        if is_new {
            let sum: f64 = slots.iter().flatten().map(|slot| f64::from(slot.x)).sum();
            anchor.position -= anchor.facing * (sum / self.members.len().max(1) as f64) as f32;
        }
        (anchor.low, anchor.high) = (Vec2::ZERO, Vec2::ZERO);
        for ((own, slots), band) in self
            .members
            .chunk_by_mut(|a, b| a.kind == b.kind || band(a) == band(b))
            .zip(slots)
            .zip(&bands)
        {
            let places = Vec::from_iter(own.iter().map(|member| anchor.local(member.position)));
            own.iter_mut()
                .zip(match_slots(&places, &slots))
                .for_each(|(member, slot)| member.slot = slot);
            for (slot, half) in slots.iter().map(|slot| (slot, 0.5 * band.spacing)) {
                anchor.low =
                    Vec2::new(min(anchor.low.x, slot.x - half), min(anchor.low.y, slot.y - half));
                anchor.high =
                    Vec2::new(max(anchor.high.x, slot.x + half), max(anchor.high.y, slot.y + half));
            }
        }
        (anchor.slots, anchor.faces_outward) =
            (self.members.len().max(1) as u32, arrangement.is(Formation::Ring));
        self.formed.regiment.anchor = Some(anchor);
    }

    /// The regiment's anchor, or a new one among its members if it has a new task.
    fn anchor(&mut self) -> Anchor {
        let (regiment, task) = (&mut *self.formed.regiment, self.formed.task);
        let old = regiment.anchor;
        if let Some(anchor) = old.filter(|it| is_same_task(it.task, task)) {
            return Anchor { facing: anchor.facing.rotate(anchor.turn), turn: Vec2::X, ..anchor };
        }
        let count = self.members.len().max(1);
        let sum =
            |axis: usize| self.members.iter().map(|it| f64::from(it.position[axis])).sum::<f64>();
        let centre = Vec2::from_array([0, 1].map(|axis| (sum(axis) / count as f64) as f32));
        let places = self.members.iter().map(|member| member.position);
        let nearest =
            places.min_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre)));
        let position =
            nearest.filter(|it| it.distance(centre) > HOLLOW && old.is_none()).unwrap_or(centre);
        (regiment.members, regiment.centre) = (count as u32, centre);
        regiment.census = Default::default();

        let faced = old.map_or(regiment.facing, |it| it.facing);
        let (way, last) = match task {
            Task::March(march) => {
                let way = (march.to - position).normalize_or(faced);
                (
                    way,
                    march.facing.unwrap_or(if march.to.distance(position) < 1.0 {
                        faced
                    } else {
                        way
                    }),
                )
            }
            _ => (faced, faced),
        };
        // A new shape forms up toward where it is going. One that is kept wheels, or turns about.
        let keeps_shape = |old: &Anchor| match (old.task, task) {
            (Task::March(old), Task::March(new)) => {
                (old.formation, old.shape) == (new.formation, new.shape)
            }
            _ => true,
        };
        let facing = match old.filter(keeps_shape) {
            None if last.dot(way) > TURNING_ABOUT => last,
            None => way,
            Some(_) => faced,
        };
        Anchor { last_facing: last, ..Anchor::new(task, position, facing) }
    }

    /// A line that stands wider than it would be laid out stays so.
    fn arrangement(
        &mut self,
        anchor: &Anchor,
        bands: &[Band],
        battlefield: &Battlefield<'_>,
    ) -> Arrangement {
        let (arrangement, rules) = (self.formed.regiment.arrangement, &battlefield.roster.rules);
        if arrangement.width.is_some() || !arrangement.is(Formation::Line) {
            return arrangement;
        }
        let squares = self.members.iter().map(|it| anchor.local(it.position)).map(|it| it * it);
        let variance = squares.sum::<Vec2>() / self.members.len().max(1) as f32;
        let (size, natural) =
            (variance.map(|it| (12.0 * it).sqrt()), Layout::new(arrangement, bands, rules).size());
        let widest =
            bands.iter().map(|band| band.count as f32 * band.spacing).sum::<f32>() / LEAST_RANKS;
        let is_wider = size.y > 1.1 * natural.y && size.x < 1.5 * natural.x && widest > natural.y;
        Arrangement { width: is_wider.then(|| min(size.y, widest)), ..arrangement }
    }
}
