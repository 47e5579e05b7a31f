//! Checks each order for units, and carries it out or refuses it whole.

use throng_ecs::{Commands, Encode, Entity, Resource, World};
use throng_math::Vec2;
use throng_sim::{Orders, Player};

use crate::command::assign::assign;
use crate::command::regiments::divide::divide;
use crate::command::selector::Selector;
use crate::command::unit_settings::{order_ability, set_stance};
use crate::map::FogOfWar;
use crate::rules::{Area, Formation, MAX_DIVISION, WIDTH};
use crate::state::orders::{Action, MarchOrder, Refusal, UnitOrder};
use crate::state::{
    Deployment, Event, Events, Group, Identity, Kind, March, Pace, Position, Roster, Spawns,
    SquadFinder, StructureTarget, Task, Team, UnitLookup, entry,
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
    let mut executor = Executor {
        world,
        roster: &roster,
        fog: &fog,
        selector: Selector::new(world, &roster),
        finder: SquadFinder::default(),
    };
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
    finder: SquadFinder,
}

impl Executor<'_> {
    fn carry_out(&mut self, player: Player, order: &UnitOrder) -> Result<(), Refusal> {
        if order.units.team.is_some_and(|team| self.roster.player(team) != player) {
            return Err(Refusal::NotYours);
        }
        let march = |order| self.check_march(order).map(Task::March).map(Some);
        let mut task = match order.action {
            Action::Move(to, formation) => march(MarchOrder::new(to, formation))?,
            Action::AttackMove(to, formation) => march(MarchOrder::new(to, formation).fighting())?,
            Action::March(order) => march(order)?,
            Action::Patrol(to) => {
                let march = self.check_march(MarchOrder::new(to, Formation::Loose).fighting())?;
                Some(Task::March(March { repeats: true, ..march }))
            }
            Action::Regiments(count, formation) => {
                (1..=MAX_DIVISION).contains(&count).then_some(()).ok_or(Refusal::Malformed)?;
                divide(self.world, &self.selector.select(&order.units, player)?, count, formation);
                self.finder = SquadFinder::default();
                return Ok(());
            }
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
        assign(self.world, &mut self.finder, &units, task, order.queued && task.is_some())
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

    fn check_march(&self, order: MarchOrder) -> Result<March, Refusal> {
        let MarchOrder { to, arrangement, facing, fights, own_pace } = order;
        let facing = facing.map(|it| it.try_normalize().ok_or(Refusal::Malformed)).transpose()?;
        let is_valid = Area::at(to).is_valid()
            && arrangement.width.is_none_or(|width| WIDTH.0.contains(&width))
            && arrangement
                .shape
                .is_none_or(|shape| usize::from(shape.0) < self.roster.rules.shapes.len());
        let pace = if own_pace { Pace::Own } else { Pace::Slowest };
        is_valid
            .then_some(March { facing, pace, ..March::in_ranks(to, arrangement, fights) })
            .ok_or(Refusal::Malformed)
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
