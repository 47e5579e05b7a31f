//! Keeps a flow field for each squad that is going somewhere, and spends the tick's budget on them.

use std::cell::OnceCell;

use throng_ecs::{Commands, World};
use throng_flow::{Cell, FieldId};
use throng_math::Vec2;
use throng_sim::Time;
use throng_tasks::Scratch;

use crate::map::{Battlefield, Crowding, FogOfWar, OpenRoutes, Routes};
use crate::rules::MAX_UNITS;
use crate::state::{
    Calendar, Kind, Matchups, Position, Profile, Squad, SquadMember, Squads, Task, Team,
    UnitLookup, Victim, keep_rows, rows_where, take_up_posts,
};

/// The nearest goal to a squad is picked from an even sample of about this many.
const SAMPLE: usize = 4096;
/// The work that a tick spends on renewing pursuits, for each unit, so that it stays a small share.
const RENEWAL_PER_UNIT: u32 = 8;
/// However few the units, a tick may spend `route_budget` divided by this on renewing pursuits.
const LEAST_RENEWAL: u32 = 8;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (battlefield, fog) = (Battlefield::awake(world), world.resource::<FogOfWar>());
    let (mut fields, mut routes) =
        (world.resource_mut::<OpenRoutes>(), world.resource_mut::<Routes>());
    let (roster, tick) = (&*battlefield.roster, world.resource::<Time>().tick());
    let (unit_lookup, leaders) = (UnitLookup::new(world, roster), OnceCell::new());
    let is_routing = |squad: &Option<Squad>| squad.as_ref().is_some_and(Squad::is_routing);
    let scratch = Scratch::new();
    let routing = scratch.slice(world.resource::<Squads>().0.iter().map(is_routing));
    let finder = GoalFinder {
        world,
        routing,
        battlefield: &battlefield,
        fog: &fog,
        unit_lookup,
        leaders,
        tick,
    };
    let (calendar, mut pursuits) = (Calendar::of(world), Vec::<Pursuit<'_>>::new());
    let mut squads = world.resource_mut::<Squads>();
    let mut has_changed = tick.is_multiple_of(calendar.pursuit_period());
    let mut idle = Vec::new();
    routes.navigator.sync(&fields.0);

    for (place, number) in squads.0.iter_mut().zip(0..) {
        let Some(squad) = place else { continue };
        while matches!(squad.tasks.first(), Some(Task::Attack(_)))
            && finder.ordered_target(squad).is_none()
        {
            squad.finish_task();
            idle.extend(squad.keeps_posts().then_some(SquadMember(number)));
        }
        let is_new = !std::mem::replace(&mut squad.is_routed, true);
        has_changed |= is_new;
        match (squad.tasks.first(), roster[squad.kind].class) {
            (Some(Task::March(march)), Some(class)) if is_new => {
                squad.set_field(routes.open(
                    &mut fields,
                    class,
                    battlefield.ground.cell_at(march.to),
                ));
            }
            (Some(Task::Attack(_) | Task::Seek), class)
                if is_new || calendar.renews_pursuits(class) =>
            {
                has_changed = true;
                finder.join(&mut pursuits, squad, SquadMember(number), &mut fields, &routes);
            }
            _ => {}
        }
        squad.pursuit_point = finder.ordered_target(squad).or(squad.pursuit_point);
    }
    take_up_posts(world, &idle);
    for pursuit in pursuits {
        let Some(id) = pursuit.field else { continue };
        let goals = pursuit.goals.iter().map(|goal| goal.cell);
        routes.retarget(&mut fields, id, goals.chain(pursuit.approaches));
    }
    if has_changed {
        fields.0.keep_only(&squads.all_mut().filter_map(|squad| squad.field()).collect::<Vec<_>>());
    }
    let (units, budget) = (world.query::<&SquadMember>().count() as u32, roster.rules.route_budget);
    let pace = units.saturating_mul(RENEWAL_PER_UNIT).max(budget.div_ceil(LEAST_RENEWAL));
    routes.navigator.update_evenly(&mut fields.0, budget, pace);
}

/// Notes which tiles were asked for in this tick, so that the next tick computes them first.
pub(crate) fn note_use(world: &World, _: &mut Commands) {
    world.resource_mut::<Routes>().navigator.note_use(&mut world.resource_mut::<OpenRoutes>().0);
}

/// The goals of an `Attack` or a `Seek`. Squads share one if they have the same task, size class, side and targets.
struct Pursuit<'a> {
    key: (Task, Option<u8>, u8, &'a [bool], bool),
    field: Option<FieldId>,
    goals: Vec<Goal>,
    /// Whether the goal is only a guess, as all has been explored and no enemy is in view.
    is_aimless: bool,
    /// For squads that can reach no goal: the nearest that they can get to one.
    approaches: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Goal {
    point: Vec2,
    cell: Cell,
}

/// Finds the goals of pursuits.
struct GoalFinder<'a> {
    world: &'a World,
    battlefield: &'a Battlefield<'a>,
    fog: &'a FogOfWar,
    unit_lookup: UnitLookup<'a>,
    /// By squad: whether it runs away, and so is not sought.
    routing: &'a [bool],
    /// By squad: where its first member is.
    leaders: OnceCell<Vec<Option<Vec2>>>,
    tick: u64,
}

impl<'a> GoalFinder<'a> {
    fn join(
        &self,
        pursuits: &mut Vec<Pursuit<'a>>,
        squad: &mut Squad,
        member: SquadMember,
        fields: &mut OpenRoutes,
        routes: &Routes,
    ) {
        let Battlefield { roster, ground, .. } = self.battlefield;
        let kind = &roster[squad.kind];
        let matchups = self.matchups_of(squad);
        let key = (
            squad.tasks[0],
            kind.class,
            roster.side(squad.team),
            &matchups.seeks[..],
            matchups.seeks_structures(),
        );
        let at = pursuits.iter().position(|pursuit| pursuit.key == key).unwrap_or_else(|| {
            let field = kind
                .class
                .map(|class| squad.field().unwrap_or_else(|| fields.0.open_moving(class)));
            let (goals, is_aimless) = self.goals(squad);
            pursuits.push(Pursuit { key, field, goals, is_aimless, approaches: Vec::new() });
            pursuits.len() - 1
        });
        let pursuit = &mut pursuits[at];
        squad.is_aimless = pursuit.is_aimless;
        match pursuit.field.zip(kind.class) {
            None => {
                squad.pursuit_point = self.nearest(&pursuit.goals, member).map(|[_, goal]| goal)
            }
            Some((field, class)) => {
                squad.set_field(field);
                let way = squad.is_cut_off.then(|| self.nearest(&pursuit.goals, member)).flatten();
                let cells = way.map(|way| way.map(|point| ground.cell_at(point)));
                pursuit.approaches.extend(
                    cells.and_then(|[from, goal]| routes.nearest_reachable(class, from, goal)),
                );
            }
        }
    }

    fn matchups_of(&self, squad: &Squad) -> &'a Matchups {
        let roster = &self.battlefield.roster;
        roster.matchups(roster.of(squad.kind, squad.team, Profile(0)))
    }

    /// The position of what a squad was ordered to attack, while the squad can see and target it.
    fn ordered_target(&self, squad: &Squad) -> Option<Vec2> {
        let Some(&Task::Attack(ordered_target)) = squad.tasks.first() else { return None };
        self.unit_lookup
            .victim(ordered_target)
            .and_then(|victim| self.place_if_sought(squad, &victim))
    }

    fn place_if_sought(&self, squad: &Squad, victim: &Victim<'_>) -> Option<Vec2> {
        let (roster, matchups, place) =
            (&self.battlefield.roster, self.matchups_of(squad), victim.body.position());
        let is_sought =
            victim.rules.map_or(matchups.seeks_structures(), |it| matchups.seeks[it.kind.index()]);
        let side = roster.side(squad.team);
        (is_sought
            && side != roster.side(victim.team)
            && self.fog.shows(side, place, victim.body.radius))
        .then_some(place)
    }

    /// The ordered target; or else each visible enemy that the squad could target; or else unexplored ground.
    fn goals(&self, squad: &Squad) -> (Vec<Goal>, bool) {
        let (roster, ground, fog) =
            (&*self.battlefield.roster, &*self.battlefield.ground, self.fog);
        let goal = |point: Vec2| Goal { point, cell: ground.cell_at(point) };
        if let Some(ordered_target) = self.ordered_target(squad) {
            return (vec![goal(ordered_target)], false);
        }
        let (side, seeks, mut goals) =
            (roster.side(squad.team), &self.matchups_of(squad).seeks, Vec::new());
        let mut units = self.world.query::<(&Position, &Kind, &Team, &SquadMember)>();
        let routing = &self.routing;
        units.par_emit(&mut goals, |chunk, goals| {
            let (positions, kinds, teams, members) = chunk.slices();
            let is_target = |row: usize| {
                (roster.side(teams[row]) != side)
                    & seeks[kinds[row].index()]
                    & (routing.get(members[row].0 as usize) != Some(&true))
            };
            let is_seen =
                |row: usize| fog.shows(side, positions[row].0, roster[kinds[row]].gait.radius);
            let scratch = Scratch::new();
            let seen = keep_rows(rows_where(&scratch, positions.len(), is_target), is_seen);
            let all = scratch.slice(seen.iter().map(|&row| goal(positions[row].0)));
            // Rows lie in the order of the grid, so this drops most repeats of a cell.
            let fresh =
                rows_where(&scratch, all.len(), |at| at == 0 || all[at].cell != all[at - 1].cell);
            goals.extend(fresh.iter().map(|&at| all[at]));
        });
        // A fight in a door would otherwise draw both armies for ever, as neither pays the toll to reach it.
        let mouths = self.world.resource::<Crowding>().mouths(ground);
        let is_clear = |goal: &Goal| mouths.binary_search(&[goal.cell.y, goal.cell.x]).is_err();
        if !mouths.is_empty() && goals.iter().any(is_clear) {
            goals.retain(is_clear);
        }
        let structures = self.unit_lookup.all_structures(self.world);
        goals.extend(structures.iter().filter_map(|it| self.place_if_sought(squad, it)).map(goal));
        if goals.is_empty() {
            goals.extend(fog.unexplored(side, ground).into_iter().map(goal));
        }
        let is_aimless = goals.is_empty();
        if is_aimless {
            goals.extend(fog.hidden_place(side, ground, self.tick / roster.ticks(60.0)).map(goal));
        }
        (goals, is_aimless)
    }

    /// Where a squad's first member is, and the goal that is nearest to that.
    fn nearest(&self, goals: &[Goal], member: SquadMember) -> Option<[Vec2; 2]> {
        let leaders = self.leaders.get_or_init(|| {
            let mut leaders = Vec::new();
            for (member, position) in &mut self.world.query::<(&SquadMember, &Position)>() {
                let at = (member.0 as usize).min(MAX_UNITS as usize);
                leaders.resize(leaders.len().max(at + 1), None);
                leaders[at].get_or_insert(position.0);
            }
            leaders
        });
        let leader = (*leaders.get(member.0 as usize)?)?;
        let distance = |goal: &&Goal| goal.point.distance_squared(leader);
        let goal = goals
            .iter()
            .step_by(1 + goals.len() / SAMPLE)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Some([leader, goal?.point])
    }
}
