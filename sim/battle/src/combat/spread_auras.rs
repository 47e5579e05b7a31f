//! Once a second, gives the effect of each aura to the units near it.

use std::collections::BTreeMap;

use throng_ecs::{Commands, World};

use crate::map::Battlefield;
use crate::rules::Recipients;
use crate::state::{
    Calendar, ChangeKind, Conditions, EffectChange, EffectId, Effects, HasAura, Kind, PeriodicTask,
    Position, Profile, Team,
};

pub(crate) fn run(world: &World, _: &mut Commands) {
    if !Calendar::of(world).is_due(PeriodicTask::SpreadAuras)
        || world.query::<&Kind>().with::<HasAura>().is_empty()
    {
        return;
    }
    let (battlefield, mut effects) = (Battlefield::of(world), world.resource_mut::<Effects>());
    let (roster, grid) = (&*battlefield.roster, &*battlefield.grid);
    // Auras do not stack, so this notes who has got each effect, by index of the grid.
    let mut given = BTreeMap::<EffectId, Vec<bool>>::new();
    let mut bearers =
        world.query::<(&Kind, &Team, &Profile, &Position, &Conditions)>().with::<HasAura>();
    for (&kind, &team, &profile, position, conditions) in &mut bearers {
        for aura in roster
            .of(kind, team, profile)
            .spec
            .auras
            .iter()
            .filter(|_| !conditions.has(Conditions::APPEARING))
        {
            let effect = roster.effect(&aura.effect).expect("the rules were checked");
            let given = given.entry(effect).or_insert_with(|| vec![false; grid.units.len()]);
            battlefield.space().touching(position.0, aura.radius, |index| {
                let unit = grid.units[index].unit;
                let is_recipient = match aura.on {
                    Recipients::Allies => battlefield.are_allies(team, unit.team),
                    Recipients::Enemies => !battlefield.are_allies(team, unit.team),
                    Recipients::All => true,
                };
                if !given[index] && is_recipient && roster[unit.kind].is_any_of(&aura.only) {
                    given[index] = true;
                    effects.changes.push(EffectChange {
                        unit: unit.entity,
                        effect,
                        how: ChangeKind::Aura,
                    });
                }
            });
        }
    }
}
