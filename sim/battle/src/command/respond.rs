//! Units that are shot at from where they cannot see go after the shooter, with their neighbours. Idle units that
//! could do it no harm run from it.
//!
//! A response is a march that is put before the units' own orders, so it follows a route as any other does. Units
//! do not break the ranks of a formation that is on its way, or has an enemy near.

use std::collections::BTreeMap;

use throng_ecs::{Commands, Lookup, World};
use throng_math::Vec2;

use crate::map::{Battlefield, FogOfWar};
use crate::rules::{Formation, Stance};
use crate::state::orders::MAX_QUEUE;
use crate::state::{
    Conditions, Event, Events, FormationSlot, Identity, KindRules, March, Movement, Ranks,
    SquadMember, Squads, Target, Task, UnitLookup, UnitStance, Victim,
};

/// The units within this many metres of the one that was hit respond with it. A response also serves any other shooter
/// that is this near to its goal.
const NEIGHBOURHOOD: f32 = 12.0;
/// How far units run, in metres.
const FLIGHT: f32 = 20.0;
/// Each response needs a flow field, so a tick starts at most this many. It weighs at most `MAX_ALARMS` hits.
const MAX_RESPONSES: usize = 4;
const MAX_ALARMS: usize = 64;

type UnitStates<'w> = Lookup<
    'w,
    (
        &'static mut SquadMember,
        &'static FormationSlot,
        &'static Movement,
        &'static Conditions,
        &'static UnitStance,
        Option<&'static Target>,
    ),
>;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let battlefield = Battlefield::awake(world);
    let fog = world.resource::<FogOfWar>();
    let (roster, mut squads) = (&*battlefield.roster, world.resource_mut::<Squads>());
    if !squads.0.iter().flatten().any(|squad| may_respond(&squad.tasks)) {
        return;
    }
    let shoots = Vec::from_iter(
        roster
            .kinds
            .iter()
            .map(|it| !it.abilities.is_empty() || it.weapons.iter().any(|it| it.is_ranged)),
    );
    let lookup = UnitLookup::new(world, roster);
    let mut responder =
        Responder { battlefield: &battlefield, squads: &mut squads, units: world.lookup() };
    let (mut responses, mut alarms) = (0, 0);
    for event in &world.resource::<Events>().0 {
        let &Event::Hit { unit, by: Some(by), .. } = event else { continue };
        if !shoots[by.kind.index().min(shoots.len() - 1)]
            || battlefield.are_allies(unit.team, by.team)
        {
            continue;
        }
        let has_no_target =
            responder.units.get_mut(unit.entity).is_some_and(|(&mut member, .., target)| {
                target.is_none_or(|target| target.is_none())
                    && may_respond(responder.squads.tasks(member))
            });
        let pair = has_no_target
            .then(|| lookup.victim(unit.entity).zip(lookup.victim(by.entity)))
            .flatten();
        let Some((victim @ Victim { rules: Some(rules), .. }, shooter)) = pair else { continue };
        let (from, to) = (victim.body.position(), shooter.body.position());
        let will_find_it = from.distance(to) - victim.body.radius - shooter.body.radius
            <= rules.sight
            && can_answer(&battlefield, rules, &shooter)
            && fog.shows(roster.side(unit.team), to, shooter.body.radius)
            && battlefield.ground.is_open(from, to, rules);
        if !will_find_it && responder.plan(unit, rules, from, &shooter).is_some() {
            responses += usize::from(responder.raise_alarm(&victim, &shooter));
            alarms += 1;
        }
        if responses == MAX_RESPONSES || alarms == MAX_ALARMS {
            break;
        }
    }
}

/// Units that hold, pursue, or move without fighting have been told how to deal with enemies.
fn may_respond(tasks: &[Task]) -> bool {
    matches!(tasks.first(), None | Some(Task::March(March { fights: true, .. })))
}

fn can_answer(battlefield: &Battlefield<'_>, rules: &KindRules, shooter: &Victim<'_>) -> bool {
    !battlefield.roster.matchups(rules).against(shooter).0.is_empty()
}

struct Responder<'a> {
    battlefield: &'a Battlefield<'a>,
    squads: &'a mut Squads,
    units: UnitStates<'a>,
}

impl Responder<'_> {
    /// Sends the victim and its neighbours on their way. Returns whether any went.
    fn raise_alarm(&mut self, victim: &Victim<'_>, shooter: &Victim<'_>) -> bool {
        let (battlefield, centre) = (self.battlefield, victim.body.position());
        // The members of a squad share one plan.
        let mut moves = BTreeMap::<SquadMember, Option<SquadMember>>::new();
        battlefield.whole_space().touching(centre, NEIGHBOURHOOD, |index| {
            let (unit, rules) = (battlefield.grid.units[index].unit, battlefield.rules_of(index));
            let Some(old) =
                self.free_member(unit).filter(|_| battlefield.are_allies(unit.team, victim.team))
            else {
                return;
            };
            let new = *moves.entry(old).or_insert_with(|| {
                let tasks = self.plan(unit, rules, centre, shooter)?;
                Some(self.squads.find_or_add(
                    unit.team,
                    unit.kind,
                    self.squads.regiment(old),
                    &tasks,
                ))
            });
            if let Some((new, (member, ..))) = new.zip(self.units.get_mut(unit.entity)) {
                *member = new;
            }
        });
        moves.values().any(Option::is_some)
    }

    /// The squad of a unit that is free to respond.
    fn free_member(&mut self, unit: Identity) -> Option<SquadMember> {
        let (&mut member, _, movement, conditions, stance, _) = self.units.get_mut(unit.entity)?;
        (movement.is_free() && conditions.can_act() && stance.get() == Stance::Aggressive)
            .then_some(member)
    }

    /// The tasks with which a unit near `centre` responds; `None` if it does not.
    fn plan(
        &mut self,
        unit: Identity,
        rules: &KindRules,
        centre: Vec2,
        shooter: &Victim<'_>,
    ) -> Option<Vec<Task>> {
        let member = self.free_member(unit).filter(|_| rules.gait.speed > 0.0)?;
        let (post, there) = (self.units.get_mut(unit.entity)?.1.0, shooter.body.position());
        let squad = self
            .squads
            .get(member)
            .filter(|it| may_respond(&it.tasks) && it.tasks.len() + 2 <= MAX_QUEUE)
            .filter(|it| {
                it.ranks == Ranks::None || (it.progress.has_arrived && it.ranks == Ranks::Marching)
            })?;
        let response = |to, fights| {
            Task::March(March { is_response: true, ..March::new(to, Formation::Loose, fights) })
        };
        let under_way = squad.tasks.iter().map_while(|task| match task {
            Task::March(march) if march.is_response => Some(march.to),
            _ => None,
        });
        let under_way = Vec::from_iter(under_way);
        let orders = &squad.tasks[under_way.len()..];
        if !can_answer(self.battlefield, rules, shooter) {
            let away = centre + (centre - there).normalize_or(Vec2::X) * FLIGHT;
            return squad
                .tasks
                .is_empty()
                .then(|| vec![response(self.battlefield.ground.bounds().clamp(away), false)]);
        } else if under_way.first().is_some_and(|goal| goal.distance(there) <= NEIGHBOURHOOD) {
            return None;
        }
        // A shooter that keeps its distance can lead them no farther than their leash, beyond its own range.
        let longest = rules.leash + shooter.rules.map_or(0.0, |it| it.sight);
        match orders {
            [] => {
                let home = under_way.last().copied().unwrap_or(post);
                (home.distance(there) <= longest)
                    .then(|| vec![response(there, true), response(home, true)])
            }
            _ if under_way.is_empty() => {
                Some([response(there, true)].iter().chain(orders).copied().collect())
            }
            _ => None,
        }
    }
}
