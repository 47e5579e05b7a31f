//! Once a second, weighs what each regiment has to bear, and makes it waver, rout or rally.
//!
//! Its morale moves toward its nerve less its fears. The thresholds between its states overlap, so that none flickers.
//! A rout is a march away from the enemy that is put before the regiment's own orders, and a rally takes it out.

use std::f32::consts::{PI, TAU};

use throng_ecs::{Commands, World};
use throng_math::{Vec2, cos, max, min, sin};
use throng_tasks::Scratch;

use super::contact::Scout;
use super::muster::squads_by_regiment;
use crate::map::{Battlefield, FogOfWar};
use crate::rules::{Formation, Morale};
use crate::state::{
    Calendar, Event, Events, March, MoraleState, Movement, PeriodicTask, Regiment, RegimentId,
    Regiments, Roster, Spirit, Squad, SquadMember, Squads, Target, Task, take_up_posts,
};

/// A regiment wavers below the first, and is steady again above the second. It rallies above the second too.
const WAVERS: f32 = 0.25;
const STEADIES: f32 = 0.35;
/// The share of the way to its new level that morale goes in a second.
const RESPONSE: f32 = 0.25;
/// The share of a shock, and of recent losses, that is left after a second.
const FADING: f32 = 0.85;
/// The seconds of fighting in the front rank, and of running, that wear a unit out; and the seconds that rest it.
const FIGHTING_STAMINA: f32 = 60.0;
const RUNNING_STAMINA: f32 = 180.0;
const RESTING_SECONDS: f32 = 240.0;
/// Regiments are neighbours if their edges are within this many metres. Only so many on each side in x are looked at.
const NEIGHBOURHOOD: f32 = 30.0;
const MAX_NEIGHBOURS: usize = 64;
/// A routing regiment runs for at least this many seconds, and on while an enemy is within `DANGER` metres of its edge.
const LEAST_FLIGHT: u32 = 15;
const DANGER: f32 = 30.0;
/// It thinks about its refuge this often, in seconds. That is this many metres away, or as far as the map allows.
const REFUGE_PERIOD: u32 = 4;
const REFUGE_DISTANCE: f32 = 100.0;
const REFUGE_CHOICES: u8 = 16;
/// That distance grows by this many metres for each by which a regiment's radius exceeds `SMALL_RADIUS`.
const HALTING: f32 = 5.0;
const SMALL_RADIUS: f32 = 15.0;
/// A refuge is cut off by an enemy regiment within the angle that has this cosine.
const CUT_OFF: f32 = 0.8;
/// It is shattered by its third rout.
const MAX_ROUTS: u32 = 3;

/// A regiment, as its neighbours see it.
struct Body {
    index: usize,
    side: u8,
    centre: Vec2,
    radius: f32,
    members: f32,
    is_broken: bool,
    has_leader: bool,
    /// The mean numbers of its members, if it can break.
    rules: Option<Morale>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let has_morale = || world.resource::<Roster>().kinds.iter().any(|it| it.spec.morale.is_some());
    if !(Calendar::of(world).is_due(PeriodicTask::PitchCamps) && has_morale()) {
        return;
    }
    let battlefield = Battlefield::of(world);
    let roster = &*battlefield.roster;
    let (mut squads, mut regiments) =
        (world.resource_mut::<Squads>(), world.resource_mut::<Regiments>());
    let scratch = Scratch::new();
    let lists = squads_by_regiment(&squads, &regiments, &scratch);
    let own = |index: usize| lists[index].iter().filter_map(|&number| squads.0[number].as_ref());
    let all = regiments
        .0
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Body::of(index, it.as_ref()?, own(index), roster));
    let mut bodies = Vec::from_iter(all);
    bodies.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
    // An army of which every unit runs has nobody to rally on.
    let mut stands = [false; 256];
    squads
        .0
        .iter()
        .flatten()
        .for_each(|it| stands[usize::from(roster.side(it.team))] |= !it.is_routing());

    let (fog, members, mut flights) = (world.resource::<FogOfWar>(), world.lookup(), Vec::new());
    let scout = Scout { battlefield: &battlefield, fog: &fog, squads: &squads, members: &members };
    for (at, body) in bodies.iter().enumerate() {
        let (Some(rules), Some(regiment), Some(squad)) =
            (body.rules, &mut regiments.0[body.index], own(body.index).next())
        else {
            continue;
        };
        let near =
            &bodies[at.saturating_sub(MAX_NEIGHBOURS)..bodies.len().min(at + MAX_NEIGHBOURS)];
        let morale = weigh(regiment, &rules, body, near);
        let enemy = || scout.nearest(squad, body.centre, body.radius + DANGER);
        let (before, spirit) = (regiment.spirit.state, &mut regiment.spirit);
        spirit.change_state(morale, &rules, stands[usize::from(body.side)], || enemy().is_none());
        if spirit.state != before {
            let (regiment_id, state) = (RegimentId(body.index as u32 + 1), spirit.state);
            let event = Event::Morale {
                regiment: regiment_id,
                team: regiment.team,
                state,
                position: body.centre,
            };
            world.resource_mut::<Events>().0.push(event);
        }
        let is_stray = own(body.index).any(|it| !it.is_routing());
        if !spirit.state.is_broken() {
            flights.extend(before.is_broken().then_some((body.index, None)));
        } else if is_stray || spirit.seconds.is_multiple_of(REFUGE_PERIOD) {
            let enemy = enemy().or(is_stray.then_some(body.centre + regiment.facing));
            let last = squad.march().filter(|_| !is_stray).map_or(body.centre, |it| it.to);
            flights.extend(
                enemy.map(|enemy| {
                    (body.index, Some(refuge(body, enemy, last, &bodies, &battlefield)))
                }),
            );
        }
    }
    drop(members);
    let flights = flights
        .into_iter()
        .flat_map(|(index, to)| lists[index].iter().map(move |&squad| (squad, to)));
    set_flights(world, &mut squads, flights);
}

impl Body {
    fn of<'a>(
        index: usize,
        regiment: &Regiment,
        squads: impl Iterator<Item = &'a Squad>,
        roster: &Roster,
    ) -> Option<Self> {
        let (mut sums, mut members, mut fearful, mut area, mut has_leader) =
            ([0.0; 8], 0.0, 0.0, 0.0, false);
        for squad in squads {
            let (spec, count) = (&roster[squad.kind].spec, squad.progress.members as f32);
            (members, area) =
                (members + count, area + count * spec.slot_spacing() * spec.slot_spacing());
            let Some(it) = spec.morale else { continue };
            let numbers = [
                it.nerve,
                it.losses,
                it.flanks,
                it.charges,
                it.fatigue,
                it.neighbours,
                it.leadership,
                it.shatters,
            ];
            sums.iter_mut().zip(numbers).for_each(|(sum, number)| *sum += count * number);
            (fearful, has_leader) = (fearful + count, has_leader || (it.leader && count > 0.0));
        }
        let [nerve, losses, flanks, charges, fatigue, neighbours, leadership, shatters] =
            sums.map(|sum| sum / fearful);
        let mean = Morale {
            nerve,
            losses,
            flanks,
            charges,
            fatigue,
            neighbours,
            leadership,
            leader: false,
            shatters,
        };
        let is_broken = regiment.spirit.state.is_broken();
        (members > 0.0).then(|| Self {
            index,
            side: roster.side(regiment.team),
            centre: regiment.centre,
            radius: regiment.anchor.map_or((area / PI).sqrt(), |anchor| anchor.reach()),
            members,
            is_broken,
            has_leader,
            rules: (2.0 * fearful > members || (is_broken && fearful > 0.0)).then_some(mean),
        })
    }
}

/// Brings a regiment's memories and its morale up to date, and returns the morale.
fn weigh(regiment: &mut Regiment, rules: &Morale, own: &Body, near: &[Body]) -> f32 {
    let (census, spirit) = (regiment.census, &mut regiment.spirit);
    let (deaths, charged) =
        (std::mem::take(&mut spirit.deaths) as f32, std::mem::take(&mut spirit.charged) as f32);
    let lost = (1.0 - spirit.losses) * deaths / (own.members + deaths);
    (spirit.losses, spirit.recent_losses) =
        (spirit.losses + lost, spirit.recent_losses * FADING + lost);
    let has_lost_leader =
        std::mem::replace(&mut spirit.has_leader, own.has_leader) && !own.has_leader;
    let new_shock = rules.charges * min(10.0 * charged / own.members, 1.0)
        + if has_lost_leader { 2.0 * rules.leadership } else { 0.0 };
    spirit.shock = spirit.shock * FADING + new_shock;
    let effort = (census.in_melee as f32 / FIGHTING_STAMINA
        + census.running as f32 / RUNNING_STAMINA)
        / own.members;
    let rest = if census.in_melee + census.running == 0 { 1.0 / RESTING_SECONDS } else { 0.0 };
    spirit.fatigue = min(max(spirit.fatigue + effort - rest, 0.0), 1.0);

    let is_neighbour = |it: &&Body| {
        it.index != own.index
            && it.side == own.side
            && it.centre.distance(own.centre) < it.radius + own.radius + NEIGHBOURHOOD
    };
    let (mut steady, mut broken, mut is_led) = (0.0, 0.0, own.has_leader);
    for other in near.iter().filter(is_neighbour) {
        *if other.is_broken { &mut broken } else { &mut steady } += other.members;
        is_led |= other.has_leader && !other.is_broken;
    }
    // A few who run, or a few at its back, do not shake a large regiment.
    let example = (0.25 * steady - broken) / max(steady + broken, own.members);
    let outflanked = (census.on_flanks + 2 * census.in_rear) as f32
        / max(census.in_melee as f32, 2.0 * own.members.sqrt());
    let fears = rules.losses * (spirit.losses + 2.0 * spirit.recent_losses)
        + rules.flanks * outflanked
        + rules.fatigue * spirit.fatigue;
    let level = rules.nerve - fears - spirit.shock
        + rules.neighbours * example
        + if is_led { rules.leadership } else { 0.0 };
    let morale = spirit.morale.get_or_insert(rules.nerve);
    *morale += RESPONSE * (level - *morale);
    *morale
}

impl Spirit {
    fn change_state(
        &mut self,
        morale: f32,
        rules: &Morale,
        army_stands: bool,
        is_safe: impl Fn() -> bool,
    ) {
        use MoraleState::{Routing, Shattered, Steady, Wavering};
        let has_run = self.seconds >= LEAST_FLIGHT;
        let state = match self.state {
            Steady | Wavering if morale < 0.0 => Routing,
            Steady if morale < WAVERS => Wavering,
            Wavering if morale > STEADIES => Steady,
            Routing if self.routs >= MAX_ROUTS || self.losses >= rules.shatters => Shattered,
            Routing if has_run && !army_stands => Shattered,
            Routing if has_run && morale > STEADIES && is_safe() => Steady,
            state => state,
        };
        self.routs = self.routs.saturating_add((state == Routing && self.state != Routing).into());
        self.seconds = if state == self.state { self.seconds.saturating_add(1) } else { 0 };
        self.state = state;
    }
}

/// The point to run to: far, away from the nearest enemy, and past no enemy regiment. The `last` one is kept until it is
/// near or cut off, or a rout would zigzag.
fn refuge(
    own: &Body,
    enemy: Vec2,
    last: Vec2,
    all: &[Body],
    battlefield: &Battlefield<'_>,
) -> Vec2 {
    let (bounds, away) = (battlefield.ground.bounds(), (own.centre - enemy).normalize_or(Vec2::X));
    let is_threat = |it: &&Body| {
        it.side != own.side
            && !it.is_broken
            && it.centre.distance(own.centre) < it.radius + REFUGE_DISTANCE
    };
    let threats = Vec::from_iter(all.iter().filter(is_threat).take(MAX_NEIGHBOURS));
    let toward = |way: Vec2| {
        threats
            .iter()
            .map(|it| way.dot((it.centre - own.centre).normalize_or_zero()))
            .fold(0.0, max)
    };
    let onward = (last - own.centre).normalize_or_zero();
    // The first men of a large regiment stop far short of a refuge, and would bar the way of the rest.
    let halt = max(own.radius, HALTING * (own.radius - SMALL_RADIUS));
    if last.distance(own.centre) > halt + 0.5 * DANGER && toward(onward) < CUT_OFF {
        return last;
    }
    let choice = |number: u8| {
        let angle = TAU * f32::from(number) / f32::from(REFUGE_CHOICES);
        let way = away.rotate(Vec2::new(cos(angle), sin(angle)));
        bounds.clamp(own.centre + way * (REFUGE_DISTANCE + halt))
    };
    let worth = |&point: &Vec2| {
        let (way, distance) = (point - own.centre).normalize_and_length();

        // A regiment that is cornered gains nothing from the last few metres, and must break out along an edge.
        let gain = max(distance - own.radius - DANGER, 0.01 * distance);
        gain * (1.0 + way.dot(away)) * (1.1 - toward(way)) * (2.0 + way.dot(onward))
    };
    (0..REFUGE_CHOICES)
        .map(choice)
        .max_by(|a, b| worth(a).total_cmp(&worth(b)))
        .unwrap_or(own.centre)
}

/// Sends each squad to a refuge, or with none gives it its own orders back.
fn set_flights(
    world: &World,
    squads: &mut Squads,
    flights: impl Iterator<Item = (usize, Option<Vec2>)>,
) {
    let (mut broken, mut rallied) = (vec![false; squads.0.len()], Vec::new());
    for (number, refuge) in flights {
        let Some(squad) = &mut squads.0[number] else { continue };
        broken[number] = refuge.is_some() && !squad.is_routing();
        squad.tasks.retain(|task| !matches!(task, Task::March(march) if march.is_response));
        let flight = |to| {
            Task::March(March {
                is_response: true,
                is_flight: true,
                ..March::new(to, Formation::Loose, false)
            })
        };
        squad.tasks.splice(..0, refuge.map(flight));
        squad.start_again();
        rallied.extend(squad.keeps_posts().then_some(SquadMember(number as u32)));
    }
    rallied.sort();
    take_up_posts(world, &rallied);
    if broken.contains(&true) {
        world.query::<(&SquadMember, &mut Target, &mut Movement)>().par_for_each(|chunk| {
            for (member, target, movement) in chunk {
                if broken.get(member.0 as usize) == Some(&true) {
                    (*target, *movement) = (Target::NONE, Movement::IDLE);
                }
            }
        });
    }
}
