//! What an ability is used on: the target of an order, or the best one for an automatic ability.

use throng_ecs::{Entity, Lookup, World};

use super::{Aim, User};
use crate::map::{Battlefield, FogOfWar};
use crate::rules::{Ability, AbilityTarget};
use crate::state::{AbilityOrder, ActiveEffects, EffectId, Health, Target, UnitLookup, Victim};

/// A search for an enemy ends after this many that will not do.
const PATIENCE: u32 = 32;

pub(super) struct Chooser<'w> {
    pub battlefield: &'w Battlefield<'w>,
    fog: &'w FogOfWar,
    units: UnitLookup<'w>,
    states: Lookup<'w, (&'static Health, Option<&'static Target>, Option<&'static ActiveEffects>)>,
}

impl<'w> Chooser<'w> {
    pub fn new(world: &'w World, battlefield: &'w Battlefield<'w>, fog: &'w FogOfWar) -> Self {
        Self {
            battlefield,
            fog,
            units: UnitLookup::new(world, &battlefield.roster),
            states: world.lookup(),
        }
    }

    /// The target of an order, and its distance from the user's surface. `None` once it is dead or in fog.
    pub fn locate(
        &self,
        user: &User<'_>,
        ability: &Ability,
        order: AbilityOrder,
    ) -> Option<(Aim, f32)> {
        let gap = |place| user.body.position().distance(place) - user.body.radius;
        if ability.target == AbilityTarget::Itself {
            return Some((Aim { unit: Some(user.unit.entity), point: user.body.middle() }, 0.0));
        } else if order.target == Entity::NONE {
            let point = order.point.extend(self.battlefield.height_at(order.point));
            return Some((Aim { unit: None, point }, gap(order.point)));
        }
        let victim = self
            .units
            .victim(order.target)
            .filter(|victim| self.may_be_target(user, ability, victim))?;
        Some((aim_at(ability, &victim), gap(victim.body.position()) - victim.body.radius))
    }

    /// The target on which an automatic ability does the most good, if it does any.
    pub fn choose(&self, user: &User<'_>, number: usize) -> Option<Aim> {
        let (battlefield, ability) = (self.battlefield, &user.rules.abilities[number].1);
        let effects = &user.rules.payloads[user.rules.weapons.len() + number].effects;
        let (space, position, reach) =
            (battlefield.space(), user.body.position(), ability.range + user.body.radius);
        let victim = match ability.target {
            AbilityTarget::Itself => self
                .units
                .victim(user.unit.entity)
                .filter(|it| self.need(ability, effects, it).is_some()),
            AbilityTarget::Ally => {
                let mut best: Option<((f32, f32), Victim<'_>)> = None;
                space.touching(position, reach, |index| {
                    let ally = battlefield.victim(index);
                    let need = self
                        .may_be_target(user, ability, &ally)
                        .then(|| self.need(ability, effects, &ally));
                    let order = need
                        .flatten()
                        .map(|share| (share, ally.body.position().distance_squared(position)));
                    if let Some(order) =
                        order.filter(|&order| best.is_none_or(|(least, _)| order < least))
                    {
                        best = Some((order, ally));
                    }
                });
                best.map(|(_, ally)| ally)
            }
            AbilityTarget::Enemy | AbilityTarget::Point => {
                let does_more = ability.damage.is_some()
                    || ability.projectile.is_some()
                    || !ability.spawn.is_empty();
                let will_do = |index, _| {
                    let enemy = battlefield.victim(index);
                    self.may_be_target(user, ability, &enemy)
                        && (does_more || self.lacks_any(effects, enemy.entity))
                        && (!user.rules.spec.targeting.line_of_sight
                            || battlefield.ground.is_visible(user.body.eye(), enemy.body.eye()))
                };
                let side = battlefield.roster.side(user.unit.team);
                space
                    .nearest_rival(position, reach, side, PATIENCE, will_do)
                    .map(|index| battlefield.victim(index))
            }
        };
        victim.map(|victim| aim_at(ability, &victim))
    }

    fn may_be_target(&self, user: &User<'_>, ability: &Ability, victim: &Victim<'_>) -> bool {
        let is_ally = self.battlefield.are_allies(user.unit.team, victim.team);
        let side = self.battlefield.roster.side(user.unit.team);
        victim.rules.is_some_and(|rules| rules.is_target_of(ability, is_ally))
            && (is_ally || self.fog.shows(side, victim.body.position(), victim.body.radius))
    }

    /// For a friend who would gain from an ability: its share of health if the ability heals it, or else 1.
    fn need(&self, ability: &Ability, effects: &[EffectId], friend: &Victim<'_>) -> Option<f32> {
        let (health, target, _) = self.states.get(friend.entity)?;
        let share = health.0 / friend.rules?.spec.health;
        if effects.iter().any(|effect| self.battlefield.roster.effects[effect.index()].1.heal > 0.0)
        {
            return (share < 1.0).then_some(share);
        }
        let does_more = ability.damage.is_some() || !ability.spawn.is_empty();
        let is_fighting = target.is_some_and(|target| !target.is_none());
        (is_fighting && (does_more || self.lacks_any(effects, friend.entity))).then_some(1.0)
    }

    /// Whether a unit could take another stack of one of these effects.
    fn lacks_any(&self, effects: &[EffectId], unit: Entity) -> bool {
        let active = self.states.get(unit).and_then(|(.., active)| active);
        effects.iter().any(|&effect| {
            let most = self.battlefield.roster.effects[effect.index()].1.stacks;
            active.is_none_or(|active| active.stacks(effect) < most.into())
        })
    }
}

fn aim_at(ability: &Ability, victim: &Victim<'_>) -> Aim {
    Aim {
        unit: (ability.target != AbilityTarget::Point).then_some(victim.entity),
        point: victim.body.middle(),
    }
}
