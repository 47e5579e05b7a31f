//! Units regain energy, and use their abilities: those that they are told to, and the automatic ones.

mod choose;
mod deliver;

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec2, Vec3, max, min};

use self::choose::Chooser;
use crate::combat::find_targets::SEARCH_PERIOD;
use crate::map::{Battlefield, FogOfWar};
use crate::rules::{Ability, Formation, Stance};
use crate::state::{
    AbilityOrder, Capsule, Caster, Conditions, Elevation, FormationSlot, Identity, Kind, KindRules,
    March, Position, Profile, SquadMember, Squads, Stagger, Task, Team, UnitStance, now,
};

/// A unit with abilities.
#[derive(Clone, Copy)]
struct User<'a> {
    unit: Identity,
    profile: Profile,
    rules: &'a KindRules,
    body: Capsule,
}

/// What an ability is used on.
#[derive(Clone, Copy)]
struct Aim {
    unit: Option<Entity>,
    point: Vec3,
}

/// What a unit does about its abilities in a tick.
enum Step<'a> {
    /// It uses the ability at this place among its own.
    Use(User<'a>, usize, Aim),
    /// It sets out for a place, or with `None` stops, so as to obey an order to use an ability.
    Walk(User<'a>, Option<Vec2>),
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    if world.query::<&Caster>().is_empty() {
        return;
    }
    let (battlefield, fog, now) =
        (Battlefield::of(world), world.resource::<FogOfWar>(), now(world));
    let (roster, mut steps) = (&*battlefield.roster, Vec::new());
    let (chooser, squads) = (Chooser::new(world, &battlefield, &fog), world.resource::<Squads>());
    let stagger = Stagger::new(roster.rules.seed, now.into(), SEARCH_PERIOD);
    let mut units = world.query::<(
        (Entity, &Kind, &Team, &Profile, &Position, &Elevation),
        (&Conditions, &UnitStance, &SquadMember, &mut Caster),
    )>();
    units.par_emit(&mut steps, |chunk, steps| {
        for (
            (entity, &kind, &team, &profile, position, elevation),
            (conditions, stance, &member, caster),
        ) in chunk
        {
            let rules = roster.of(kind, team, profile);
            let body = rules.body_at(position.0.extend(elevation.z));
            let user = User { unit: Identity::new(entity, kind, team), profile, rules, body };
            let energy_before = caster.energy;
            if let Some(energy) = rules.spec.energy {
                caster.energy =
                    min(caster.energy + energy.regeneration / roster.rate(), energy.most);
            }
            if !conditions.can_act() {
                continue;
            }
            if caster.order.number > 0 {
                caster.obey(user, &squads, member, &chooser, now, steps);
                continue;
            }
            for (number, (_, ability)) in rules.abilities.iter().enumerate() {
                // An ability is tried as soon as it can be used, so that its rate does not depend on the stagger.
                let is_due = stagger.include(entity)
                    || caster.ready[number] == now
                    || energy_before < ability.cost;
                let is_allowed = ability.target.is_friendly() || stance.get() != Stance::HoldFire;
                if ability.automatic
                    && is_due
                    && is_allowed
                    && caster.can_use(number, ability, now)
                    && let Some(aim) = chooser.choose(&user, number)
                {
                    caster.pay(number, ability, now, roster.rate());
                    steps.push(Step::Use(user, number, aim));
                }
            }
        }
    });
    drop((units, chooser, squads));
    for step in steps {
        match step {
            Step::Use(user, number, aim) => {
                deliver::deliver(&user, number, aim, world, &battlefield)
            }
            Step::Walk(user, to) => walk(&user, to, world),
        }
    }
}

impl Caster {
    /// A cooldown that follows another at once starts from its true end, so that no rounding adds up.
    fn pay(&mut self, number: usize, ability: &Ability, now: u32, rate: f32) {
        self.energy -= ability.cost;
        let carried = if self.ready[number] == now { self.fractions[number] } else { 0.0 };
        let ticks = carried + ability.cooldown * rate;
        let whole = max(1.0, ticks.round());
        self.ready[number] = now.saturating_add(whole as u32);
        self.fractions[number] = max(-0.5, ticks - whole);
    }

    fn obey<'a>(
        &mut self,
        user: User<'a>,
        squads: &Squads,
        member: SquadMember,
        chooser: &Chooser<'_>,
        now: u32,
        steps: &mut Vec<Step<'a>>,
    ) {
        let number = usize::from(self.order.number - 1);
        let ability = user
            .rules
            .abilities
            .get(number)
            .map(|(_, it)| it)
            .filter(|it| self.can_use(number, it, now));
        if let Some((ability, (aim, gap))) =
            ability.and_then(|it| Some((it, chooser.locate(&user, it, self.order)?)))
        {
            let squad = squads.get(member).filter(|_| self.order.walks == 1);
            let goal = squad.and_then(|squad| squad.march()).map(|march| march.to);
            let is_far =
                |goal: Vec2| goal.distance(aim.point.truncate()) > max(0.5 * ability.range, 1.0);
            if gap <= ability.range {
                self.pay(number, ability, now, chooser.battlefield.roster.rate());
                steps.push(Step::Use(user, number, aim));
            } else if user.rules.gait.speed > 0.0 && goal.is_none_or(is_far) {
                self.order.walks = 1;
                return steps.push(Step::Walk(user, Some(aim.point.truncate())));
            } else if squad.is_some_and(|squad| !squad.progress.has_arrived) {
                return;
            }
        }
        steps.extend((self.order.walks == 1).then_some(Step::Walk(user, None)));
        self.order = AbilityOrder::default();
    }
}

fn walk(user: &User<'_>, to: Option<Vec2>, world: &World) {
    let task = to.map(|to| Task::March(March::new(to, Formation::Loose, false)));

    if let Some((member, slot)) =
        world.lookup::<(&mut SquadMember, &mut FormationSlot)>().get_mut(user.unit.entity)
    {
        let mut squads = world.resource_mut::<Squads>();
        let regiment = squads.regiment(*member);
        *member = squads.find_or_add(user.unit.team, user.unit.kind, regiment, task.as_slice());
        slot.0 = user.body.position();
    }
}
