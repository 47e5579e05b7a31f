//! Checks each order for units, and carries it out or refuses it whole.

use std::collections::BTreeMap;

use throng_ecs::{Commands, Encode, Entity, Resource, World};
use throng_math::Vec2;
use throng_sim::{Orders, Player};

use crate::command::selector::Selector;
use crate::command::unit_settings::{order_ability, set_stance};
use crate::map::FogOfWar;
use crate::rules::{Area, Formation};
use crate::state::orders::{Action, MAX_QUEUE, Refusal, UnitOrder};
use crate::state::{
    AbilityOrder, Caster, Conditions, Deployment, Event, Events, FormationSlot, Group, Identity,
    Kind, Leash, March, Movement, NextSearch, Position, Roster, Spawns, SquadMember, Squads,
    StructureTarget, Target, Task, Team, UnitLookup, entry,
};

/// How many units each team has spawned by order, by team.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Levies")]
pub(crate) struct OrderedSpawns(Vec<TeamCount>);

#[derive(Debug, Encode)]
struct TeamCount {
    team: Team,
    count: u32,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, fog) = (world.resource::<Roster>(), world.resource::<FogOfWar>());
    let mut executor =
        Executor { world, roster: &roster, fog: &fog, selector: Selector::new(world, &roster) };
    for (player, order) in world.resource::<Orders>().read::<UnitOrder>() {
        if let Err(reason) = executor.carry_out(player, &order) {
            world.resource_mut::<Events>().0.push(Event::Refused { player, reason });
        }
    }
}

struct Executor<'w> {
    world: &'w World,
    roster: &'w Roster,
    fog: &'w FogOfWar,
    selector: Selector<'w>,
}

impl Executor<'_> {
    fn carry_out(&mut self, player: Player, order: &UnitOrder) -> Result<(), Refusal> {
        if order.units.team.is_some_and(|team| self.roster.player(team) != player) {
            return Err(Refusal::NotYours);
        }
        let march = |to: Vec2, formation, fights, repeats| {
            Area::at(to)
                .is_valid()
                .then_some(Task::March(March { repeats, ..March::new(to, formation, fights) }))
                .ok_or(Refusal::Malformed)
        };
        let mut task = match order.action {
            Action::Move(to, formation) => Some(march(to, formation, false, false)?),
            Action::AttackMove(to, formation) => Some(march(to, formation, true, false)?),
            Action::Patrol(to) => Some(march(to, Formation::Loose, true, true)?),
            Action::Attack(target) => Some(Task::Attack(target)),
            Action::Seek => Some(Task::Seek),
            Action::Hold => Some(Task::Hold),
            Action::Stop => None,
            Action::Group(number) => {
                return self.selector.regroup(&order.units, player, Group(number));
            }
            Action::Stance(stance) => {
                set_stance(self.world, &self.selector.select(&order.units, player)?, stance);
                return Ok(());
            }
            Action::Use(ability) | Action::UseOn(ability, _) | Action::UseAt(ability, _) => {
                let units = self.selector.select(&order.units, player)?;
                return order_ability(self.world, &units, ability, order.action);
            }
            Action::Spawn { kind, count, at, group } => {
                let team = order.units.team.ok_or(Refusal::Malformed)?;
                return self.spawn(team, kind, count, at, group);
            }
        };
        let units = self.selector.select(&order.units, player)?;
        if let Some(Task::Attack(target)) = &mut task {
            *target = self.place_on_structure(*target, &units).unwrap_or(*target);
            self.check_target(*target, &units)?;
        }
        self.assign(&units, task, order.queued && task.is_some())
    }

    /// If `target` is a structure: the place on it that is nearest to the first of the units.
    fn place_on_structure(&self, target: Entity, units: &[Identity]) -> Option<Entity> {
        let from = self.world.get::<Position>(units.first()?.entity).ok()?.0;
        let mut places = self.world.query::<(Entity, &StructureTarget, &Position)>();
        let own = places.iter().filter(|(_, place, _)| place.structure == target);
        let distances =
            own.map(|(entity, _, position)| (entity, position.0.distance_squared(from)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(entity, _)| entity)
    }

    fn check_target(&self, target: Entity, units: &[Identity]) -> Result<(), Refusal> {
        let victim =
            UnitLookup::new(self.world, self.roster).victim(target).ok_or(Refusal::NoTarget)?;
        let may = |side: u8| {
            side != self.roster.side(victim.team)
                && self.fog.shows(side, victim.body.position(), victim.body.radius)
        };
        let all_may = units.iter().all(|unit| may(self.roster.side(unit.team)));
        if all_may { Ok(()) } else { Err(Refusal::NoTarget) }
    }

    fn assign(&self, units: &[Identity], task: Option<Task>, queued: bool) -> Result<(), Refusal> {
        let mut squads = self.world.resource_mut::<Squads>();
        let mut own = self.world.lookup::<(
            &Position,
            &mut SquadMember,
            (&mut FormationSlot, &mut Movement, &mut Conditions),
            (Option<(&mut Target, &mut NextSearch)>, Option<&mut Leash>, Option<&mut Caster>),
        )>();
        // Units of one squad stay together, so each squad's new orders are worked out once.
        let (mut plans, mut sum) =
            (BTreeMap::<(SquadMember, Team, Kind), Vec<Task>>::new(), [0.0_f64; 2]);
        for unit in units {
            let Some((position, &mut member, ..)) = own.get_mut(unit.entity) else { continue };
            plans
                .entry((member, unit.team, unit.kind))
                .or_insert_with(|| if queued { squads.tasks(member).to_vec() } else { Vec::new() });
            sum = [sum[0] + f64::from(position.0.x), sum[1] + f64::from(position.0.y)];
        }
        let centre = Vec2::from_array(sum.map(|sum| (sum / units.len() as f64) as f32));
        let is_fresh = |tasks: &[Task]| matches!(tasks, [] | [Task::Hold | Task::Seek]);
        let plans: Vec<_> = plans
            .into_iter()
            .map(|(key, tasks)| (key, is_fresh(&tasks), extend(tasks, task, centre)))
            .collect();
        if plans.iter().any(|(.., tasks)| tasks.len() > MAX_QUEUE) {
            return Err(Refusal::TooLong);
        }
        let find_or_add = |(key @ (_, team, kind), is_fresh, tasks): (_, bool, Vec<Task>)| {
            (key, (squads.find_or_add(team, kind, &tasks), is_fresh))
        };
        let moves: BTreeMap<(SquadMember, Team, Kind), (SquadMember, bool)> =
            plans.into_iter().map(find_or_add).collect();
        for unit in units {
            let Some((position, member, (slot, movement, conditions), (arms, leash, caster))) =
                own.get_mut(unit.entity)
            else {
                continue;
            };
            let Some(&(new, is_fresh)) = moves.get(&(*member, unit.team, unit.kind)) else {
                continue;
            };
            let has_changed = std::mem::replace(member, new) != new;
            conditions.set(Conditions::ASLEEP, false);
            if !is_fresh {
                continue;
            }
            slot.0 = position.0;
            leash.into_iter().for_each(|leash| *leash = Leash::default());
            caster.into_iter().for_each(|caster| caster.order = AbilityOrder::default());
            // A marching unit would otherwise keep its heading until its next staggered update.
            if movement.is_free() {
                *movement = Movement::IDLE;
            }
            let Some((target, next_search)) = arms else { continue };
            // An order that allows fighting does not end a fight. Otherwise repeating it would undo every wind-up.
            let breaks_off = match task {
                Some(Task::March(march)) => !march.fights && !movement.is_free(),
                Some(Task::Attack(ordered_target)) => ordered_target != target.entity,
                _ => false,
            };
            if breaks_off {
                *target = Target::NONE;
            }
            if has_changed && self.roster[unit.kind].search_period.is_none() {
                *next_search = NextSearch::default();
            }
        }
        Ok(())
    }

    fn spawn(
        &self,
        team: Team,
        kind: Kind,
        count: u32,
        at: Vec2,
        group: Option<u16>,
    ) -> Result<(), Refusal> {
        let allowed = self.roster.team(team).map_or(0, |rules| rules.may_spawn);
        let counts = &mut self.world.resource_mut::<OrderedSpawns>().0;
        let used = counts.iter().find(|it| it.team == team).map_or(0, |it| it.count);
        let total = used
            .checked_add(count)
            .filter(|&total| total <= allowed && allowed > 0)
            .ok_or(Refusal::NoAllowance)?;
        if usize::from(kind.0) >= self.roster.kinds.len() || !Area::at(at).is_valid() {
            return Err(Refusal::Malformed);
        } else if !self.fog.shows(self.roster.side(team), at, 0.0) {
            return Err(Refusal::Hidden);
        }
        entry(counts, TeamCount { team, count: 0 }, |it| it.team).count = total;
        let mut deployment = Deployment::idle(team, kind, count, Area::at(at));
        deployment.params.group = Group(group.unwrap_or(0));
        self.world.resource_mut::<Spawns>().musters.push(deployment);
        Ok(())
    }
}

/// A queue with one more task.
fn extend(mut tasks: Vec<Task>, task: Option<Task>, centre: Vec2) -> Vec<Task> {
    tasks.pop_if(|last| matches!(last, Task::Hold | Task::Seek));
    let last = tasks
        .iter()
        .rev()
        .find_map(|task| if let Task::March(march) = task { Some(*march) } else { None });
    match (task, last) {
        // The last point of a patrol is where it started, which closes the loop.
        (
            Some(task @ Task::March(March { repeats: true, .. })),
            Some(March { repeats: true, .. }),
        ) => {
            tasks.insert(tasks.len() - 1, task);
        }
        (Some(Task::March(out @ March { repeats: true, .. })), last) => {
            let back = March { to: last.map_or(centre, |last| last.to), ..out };
            tasks.extend([out, back].map(Task::March));
        }
        _ => {
            // A patrol with a task queued after it runs once more, and then ends.
            for task in &mut tasks {
                if let Task::March(march) = task {
                    march.repeats = false;
                }
            }
            tasks.extend(task);
        }
    }
    tasks
}
