//! Makes the queued changes to effects and upgrades, and ends the effects that have run out.
//!
//! A unit whose effects have changed gets another profile, and keeps its share of health. This runs before the grid is
//! built, so a unit has the same numbers for the whole of a tick.

mod profiles;

use throng_ecs::{Commands, Entity, World};
use throng_tasks::Scratch;

use self::profiles::ProfileTable;
use crate::rules::EffectType;
use crate::state::{
    ActiveEffect, ActiveEffects, ChangeKind, Conditions, EffectChange, EffectId, Effects,
    EffectsEnd, Health, Kind, Modifiers, Profile, ProfileKey, Roster, Team, now, rows_of,
};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let Effects { changes, upgrades } = std::mem::take(&mut *world.resource_mut::<Effects>());
    let (mut roster, mut modifiers) =
        (world.resource_mut::<Roster>(), world.resource_mut::<Modifiers>());
    if roster.effects.is_empty() {
        return;
    }
    let (now, upgrades_before) = (now(world), modifiers.upgrades.len());
    upgrades.into_iter().for_each(|upgrade| roster.add_upgrade(&mut modifiers, upgrade));
    let mut changed = end_effects(world, now);
    change_effects(&changes, world, &roster, now, &mut changed);
    if modifiers.upgrades.len() > upgrades_before {
        changed.extend(world.query::<Entity>().with::<Profile>().including_disabled().iter());
    }
    changed.sort();
    changed.dedup();

    let full_healths = set_profiles(&changed, world, &roster, &mut modifiers);
    profiles::drop_unused(world, &mut modifiers, now);
    roster.update_table(&modifiers);
    let mut units = world.lookup::<(&Kind, &Team, &Profile, &mut Health)>();
    let mut with_health = |unit: Entity, change: &dyn Fn(&mut Health, f32)| {
        if let Some((&kind, &team, &profile, health)) = units.get_mut(unit) {
            change(health, roster.of(kind, team, profile).spec.health);
        }
    };
    for (unit, before) in full_healths {
        with_health(unit, &|health, full| {
            health.0 = if full == before { health.0 } else { health.0 / before * full }
        });
    }
    for EffectChange { unit, effect, .. } in
        changes.into_iter().filter(|it| it.how != ChangeKind::Remove)
    {
        if let Some((_, spec)) = roster.effects.get(effect.index()).filter(|(_, it)| it.heal > 0.0)
        {
            with_health(unit, &|health, full| health.restore(spec.heal, full));
        }
    }
}

/// Returns the units that it has changed.
fn end_effects(world: &World, now: u32) -> Vec<Entity> {
    let mut ended = Vec::new();
    world.query::<(Entity, &EffectsEnd)>().par_emit(&mut ended, |chunk, ended| {
        let (entities, ends) = chunk.slices();
        let (scratch, has_ended) = (Scratch::new(), ends.iter().map(|end| end.0 <= now));
        ended.extend(rows_of(&scratch, has_ended).iter().map(|&row| entities[row]));
    });
    let mut units = world.lookup::<(&mut ActiveEffects, &mut EffectsEnd)>();
    for &unit in &ended {
        if let Some((effects, end)) = units.get_mut(unit) {
            effects
                .0
                .iter_mut()
                .filter(|it| it.end <= now)
                .for_each(|it| *it = ActiveEffect::default());
            *end = effects.first_end();
        }
    }
    ended
}

fn change_effects(
    changes: &[EffectChange],
    world: &World,
    roster: &Roster,
    now: u32,
    changed: &mut Vec<Entity>,
) {
    let mut units = world.lookup::<(&mut ActiveEffects, &mut EffectsEnd)>();
    for &EffectChange { unit, effect, how } in changes {
        let spec =
            roster.effects.get(effect.index()).map(|(_, spec)| spec).filter(|spec| spec.lasts());
        let Some((spec, (effects, end))) = spec.zip(units.get_mut(unit)) else { continue };
        let stacks_before = effects.stacks(effect);
        let ticks = spec.seconds.map(|seconds| roster.rules.ticks(seconds).max(1));
        match how {
            ChangeKind::Apply => {
                effects.add(effect, spec, true, now.saturating_add(ticks.unwrap_or(u32::MAX)))
            }
            ChangeKind::Aura => effects.add(
                effect,
                spec,
                false,
                now.saturating_add(ticks.unwrap_or(0).max(roster.rules.tick_rate + 1)),
            ),
            ChangeKind::Remove => effects
                .0
                .iter_mut()
                .filter(|it| it.effect == effect)
                .for_each(|it| *it = ActiveEffect::default()),
        }
        *end = effects.first_end();
        changed.extend((effects.stacks(effect) != stacks_before).then_some(unit));
    }
}

/// Returns each unit with the full health that it had.
fn set_profiles(
    changed: &[Entity],
    world: &World,
    roster: &Roster,
    modifiers: &mut Modifiers,
) -> Vec<(Entity, f32)> {
    if changed.is_empty() {
        return Vec::new();
    }
    let mut units =
        world.lookup::<(&Kind, &Team, Option<&ActiveEffects>, &mut Profile, &mut Conditions)>();
    let mut table = ProfileTable::new(modifiers);
    let update = |&unit: &Entity| {
        let (&kind, &team, active, profile, conditions) = units.get_mut(unit)?;
        let before = roster.of(kind, team, *profile).spec.health;
        let (mut effects, mut is_stunned) = (Vec::new(), false);
        for it in active.into_iter().flat_map(ActiveEffects::all) {
            let Some((_, spec)) = roster.effects.get(it.effect.index()) else { continue };
            is_stunned |= spec.stun;
            let stacks =
                if spec.changes.is_empty() { 0 } else { it.stacks.min(spec.stacks.into()) };
            effects.extend(std::iter::repeat_n(it.effect, stacks.into()));
        }
        effects.sort();
        *profile = table.find_or_add(ProfileKey { team, kind, effects });
        conditions.set(Conditions::STUNNED, is_stunned);
        Some((unit, before))
    };
    changed.iter().filter_map(update).collect()
}

impl ActiveEffects {
    fn add(&mut self, effect: EffectId, spec: &EffectType, stacks: bool, end: u32) {
        if let Some(own) = self.0.iter_mut().find(|it| it.stacks > 0 && it.effect == effect) {
            own.stacks = own.stacks.saturating_add(stacks.into()).min(spec.stacks.into());
            own.end = own.end.max(end);
        } else if let Some(free) = self.0.iter_mut().min_by_key(|it| (it.stacks > 0, it.end)) {
            *free = ActiveEffect { effect, stacks: 1, end };
        }
    }

    fn first_end(&self) -> EffectsEnd {
        self.all().map(|it| it.end).min().map_or(EffectsEnd::NEVER, EffectsEnd)
    }
}
