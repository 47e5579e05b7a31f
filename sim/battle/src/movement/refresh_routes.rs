//! Keeps a flow field for each squad that is going somewhere, and spends the tick's budget on them.

use std::cell::OnceCell;

use throng_ecs::{Commands, World};
use throng_flow::{Cell, FieldId};
use throng_math::Vec2;
use throng_sim::Time;

use crate::map::{Battlefield, Fields, FogOfWar, Routes};
use crate::rules::MAX_UNITS;
use crate::state::{
    Calendar, Directory, Kind, Member, Position, Squad, Squads, Task, Team, rows_where,
};

/// The nearest goal to a squad is picked from an even sample of about this many.
const SAMPLE: usize = 4096;
/// The work that a tick spends on renewing hunts, for each unit, so that it stays a small share.
const RENEWAL_PER_UNIT: u32 = 8;
/// It may always spend this fraction of the budget.
const LEAST_RENEWAL: u32 = 8;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (field, fog) = (Battlefield::of(world), world.resource::<FogOfWar>());
    let (mut fields, mut routes) = (world.resource_mut::<Fields>(), world.resource_mut::<Routes>());
    let (roster, tick) = (&*field.roster, world.resource::<Time>().tick());
    let (directory, leaders) = (Directory::new(world, roster), OnceCell::new());
    let scout = Scout { world, field: &field, fog: &fog, directory, leaders, tick };
    let (calendar, mut hunts) = (Calendar::of(world), Vec::<Hunt<'_>>::new());
    let mut squads = world.resource_mut::<Squads>();
    let mut has_changed = tick.is_multiple_of(calendar.hunt_period());
    routes.navigator.sync(&fields.0);

    for (place, number) in squads.0.iter_mut().zip(0..) {
        let Some(squad) = place else { continue };
        while matches!(squad.tasks.first(), Some(Task::Attack(_))) && scout.quarry(squad).is_none()
        {
            squad.finish_task();
        }
        let is_new = !std::mem::replace(&mut squad.is_routed, true);
        has_changed |= is_new;
        match (squad.tasks.first(), roster[squad.kind].class) {
            (Some(Task::March(march)), Some(class)) if is_new => {
                squad.set_field(routes.open(&mut fields, class, field.ground.cell_at(march.to)));
            }
            (Some(Task::Attack(_) | Task::Seek), class) if is_new || calendar.hunts(class) => {
                has_changed = true;
                scout.join(&mut hunts, squad, Member(number), &mut fields, &routes);
            }
            _ => {}
        }
        squad.lure = scout.quarry(squad).or(squad.lure);
    }
    for hunt in hunts {
        let Some(id) = hunt.field else { continue };
        let goals = hunt.goals.iter().map(|goal| goal.cell);
        routes.retarget(&mut fields, id, goals.chain(hunt.approaches));
    }
    if has_changed {
        fields.0.keep_only(&squads.all_mut().filter_map(|squad| squad.field()).collect::<Vec<_>>());
    }
    let (units, budget) = (world.query::<&Member>().count() as u32, roster.rules.route_budget);
    let pace = units.saturating_mul(RENEWAL_PER_UNIT).max(budget.div_ceil(LEAST_RENEWAL));
    routes.navigator.update_evenly(&mut fields.0, budget, pace);
}

/// Notes which tiles were asked for in this tick, so that the next computes those first.
pub(crate) fn note_use(world: &World, _: &mut Commands) {
    world.resource_mut::<Routes>().navigator.note_use(&mut world.resource_mut::<Fields>().0);
}

/// Squads that agree in their task, class, side and prey share one of these.
struct Hunt<'a> {
    key: (Task, Option<u8>, u8, &'a [bool]),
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

/// Finds where a hunt should lead.
struct Scout<'a> {
    world: &'a World,
    field: &'a Battlefield<'a>,
    fog: &'a FogOfWar,
    directory: Directory<'a>,
    /// By squad: where its first member is.
    leaders: OnceCell<Vec<Option<Vec2>>>,
    tick: u64,
}

impl<'a> Scout<'a> {
    fn join(
        &self,
        hunts: &mut Vec<Hunt<'a>>,
        squad: &mut Squad,
        member: Member,
        fields: &mut Fields,
        routes: &Routes,
    ) {
        let Battlefield { roster, ground, .. } = self.field;
        let kind = &roster[squad.kind];
        let key = (squad.tasks[0], kind.class, roster.side(squad.team), &kind.prey[..]);
        let at = hunts.iter().position(|hunt| hunt.key == key).unwrap_or_else(|| {
            let field = kind
                .class
                .map(|class| squad.field().unwrap_or_else(|| fields.0.open_moving(class)));
            let (goals, is_aimless) = self.goals(squad);
            hunts.push(Hunt { key, field, goals, is_aimless, approaches: Vec::new() });
            hunts.len() - 1
        });
        let hunt = &mut hunts[at];
        squad.is_aimless = hunt.is_aimless;
        match hunt.field.zip(kind.class) {
            None => squad.lure = self.nearest(&hunt.goals, member).map(|[_, goal]| goal),
            Some((field, class)) => {
                squad.set_field(field);
                let way = squad.is_cut_off.then(|| self.nearest(&hunt.goals, member)).flatten();
                let cells = way.map(|way| way.map(|point| ground.cell_at(point)));
                hunt.approaches.extend(
                    cells.and_then(|[from, goal]| routes.nearest_reachable(class, from, goal)),
                );
            }
        }
    }

    /// Where the unit is that a squad was told to attack, while it can see it and could target it.
    fn quarry(&self, squad: &Squad) -> Option<Vec2> {
        let Some(&Task::Attack(quarry)) = squad.tasks.first() else { return None };
        let ((unit, body), roster) = (self.directory.find(quarry)?, &self.field.roster);
        let is_seen = self.fog.shows(roster.side(squad.team), body.position(), body.radius);
        (is_seen && roster[squad.kind].preys_on(unit.kind)).then(|| body.position())
    }

    /// That unit; or every enemy that the squad could target; or with none in view, the fog.
    fn goals(&self, squad: &Squad) -> (Vec<Goal>, bool) {
        let (roster, ground, fog) = (&*self.field.roster, &*self.field.ground, self.fog);
        let goal = |point: Vec2| Goal { point, cell: ground.cell_at(point) };
        if let Some(quarry) = self.quarry(squad) {
            return (vec![goal(quarry)], false);
        }
        let (side, kind, mut goals) = (roster.side(squad.team), &roster[squad.kind], Vec::new());
        let mut units = self.world.query::<(&Position, &Kind, &Team)>().with::<Member>();
        units.par_emit(&mut goals, |chunk, goals| {
            let (positions, kinds, teams) = chunk.slices();
            let is_prey =
                |row: usize| (roster.side(teams[row]) != side) & kind.preys_on(kinds[row]);
            let seen = rows_where(positions.len(), is_prey)
                .into_iter()
                .filter(|&row| fog.shows(side, positions[row].0, roster[kinds[row]].gait.radius));
            let all: Vec<Goal> = seen.map(|row| goal(positions[row].0)).collect();
            // Rows lie in the order of the grid, so this drops most repeats of a cell.
            let fresh = rows_where(all.len(), |at| at == 0 || all[at].cell != all[at - 1].cell);
            goals.extend(fresh.into_iter().map(|at| all[at]));
        });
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
    fn nearest(&self, goals: &[Goal], member: Member) -> Option<[Vec2; 2]> {
        let leaders = self.leaders.get_or_init(|| {
            let mut leaders = Vec::new();
            for (member, position) in &mut self.world.query::<(&Member, &Position)>() {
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
