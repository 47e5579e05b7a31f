//! Refuses a save whose values are impossible. The checksum only detects corruption, so it lets such a save pass.
//!
//! A game may write a unit's `Kind`, and leave the unit with the weapons and abilities of its old type. So those numbers
//! need only be right for some type, and processors allow for that.

use throng_ecs::World;
use throng_sim::Time;

use crate::map::FogOfWar;
use crate::rules::Area;
use crate::state::{
    ActiveEffects, AttackCycle, Blow, Blows, Caster, EffectId, Kind, KindRules, Loot, Modifiers,
    Profile, Projectile, Roster, Source, Squads, Target, Task, Turrets,
};

pub(super) fn is_possible(world: &World) -> bool {
    let roster = world.resource::<Roster>();
    roster.rules.tick_rate == world.resource::<Time>().rate()
        && world.resource::<FogOfWar>().fits(&roster, &world.resource())
        && all::<Kind>(world, |kind| kind.index() < roster.kinds.len())
        && all::<Loot>(world, |it| usize::from(it.item) < roster.items.len())
        && goals_are_places(&world.resource())
        && weapons_exist(world, &roster)
        && shots_exist(world, &roster)
        && effects_exist(world, &roster)
}

fn goals_are_places(squads: &Squads) -> bool {
    let is_place = |point| Area::at(point).is_valid();
    squads.0.iter().flatten().all(|squad| {
        squad.camp.is_none_or(|camp| is_place(camp.centre))
            && squad
                .tasks
                .iter()
                .all(|task| !matches!(task, Task::March(march) if !is_place(march.to)))
    })
}

/// The weapons and abilities that units hold.
fn weapons_exist(world: &World, roster: &Roster) -> bool {
    let weapons = most(roster, |kind| kind.weapons.len());
    let abilities = most(roster, |kind| kind.abilities.len());
    let is_target = |target: &Target| usize::from(target.weapon) < weapons;
    let is_cycle = |cycle: &AttackCycle| cycle.weapon() < weapons;
    all(world, is_target)
        && all(world, is_cycle)
        && all::<Turrets>(world, |it| {
            it.0.iter().all(|it| is_target(&it.target) && is_cycle(&it.cycle))
        })
        && all::<Caster>(world, |it| usize::from(it.order.number) <= abilities)
}

/// The projectiles and blows that are under way.
fn shots_exist(world: &World, roster: &Roster) -> bool {
    let (blows, payloads) = (world.resource::<Blows>(), most(roster, |kind| kind.payloads.len()));
    // The shot of a unit with no weapon has payload 0.
    let is_source = |source: Source| usize::from(source.payload) < payloads.max(1);
    let is_type = |index: usize| index < roster.projectiles.len();
    let is_blow =
        |blow: &Blow| is_source(blow.source) && blow.projectile.is_none_or(|it| is_type(it.into()));
    all::<Projectile>(world, |it| is_type(it.type_index()) && is_source(it.source))
        && blows.on_units.iter().chain(&blows.on_structures).all(is_blow)
}

/// The effects, upgrades and profiles that are in force. Those in the queue are checked as they are applied.
fn effects_exist(world: &World, roster: &Roster) -> bool {
    let Modifiers { upgrades, profiles } = &*world.resource();
    let is_effect = |effect: &EffectId| effect.index() < roster.effects.len();
    let mut keys = profiles.iter().flatten();
    upgrades.iter().all(|upgrade| is_effect(&upgrade.effect))
        && keys
            .all(|key| key.kind.index() < roster.kinds.len() && key.effects.iter().all(is_effect))
        && all::<Profile>(world, |it| usize::from(it.0) <= profiles.len())
        && all::<ActiveEffects>(world, |own| own.all().all(|it| is_effect(&it.effect)))
}

/// The greatest count that any unit type has.
fn most(roster: &Roster, count: impl Fn(&KindRules) -> usize) -> usize {
    roster.kinds.iter().map(count).max().unwrap_or(0)
}

fn all<T: Send + Sync + 'static>(world: &World, test: impl Fn(&T) -> bool) -> bool {
    world.query::<&T>().including_disabled().iter().all(test)
}
