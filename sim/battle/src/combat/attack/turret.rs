//! Turrets. Each turns to a target of its own and attacks it, whatever the unit's body does.

use throng_crowd::turn_toward;
use throng_ecs::{Entity, World};
use throng_math::Vec2;

use super::release::{Release, Shooter};
use super::{AttackContext, FACING_COSINE};
use crate::state::{
    Conditions, Elevation, Facing, Identity, Kind, NextSearch, Position, Profile, RANGE_TOLERANCE,
    Target, TaskOutputs, Team, TurretState, Turrets, Weapon, WeaponSet,
};

pub(super) fn advance_all<'o>(
    world: &World,
    context: &AttackContext<'_>,
    outputs: &'o TaskOutputs,
) -> &'o [&'o [Release]] {
    let mut units = world.query::<(
        (Entity, &Kind, &Team, &Profile),
        (&Position, &Elevation, &Facing, &Conditions),
        (&mut Turrets, &mut NextSearch),
    )>();
    outputs.of_chunks(&mut units, |chunk, releases| {
        let now = context.clock.now;
        for (
            (entity, &kind, &team, &profile),
            (position, elevation, facing, conditions),
            (turrets, next_search),
        ) in chunk
        {
            let (unit, rules) =
                (Identity::new(entity, kind, team), context.aiming.roster.of(kind, team, profile));
            let shooter = Shooter { unit, profile, rules, foot: position.0.extend(elevation.z) };
            for turret in &mut turrets.0 {
                let Some(weapon) = rules.weapons.get(turret.cycle.weapon()) else { continue };
                turret.cycle.recover(now, &weapon.times);
                let offset = conditions
                    .can_act()
                    .then(|| turret.offset_to_target(&shooter, weapon, context))
                    .flatten();
                let goes_on = offset.and_then(|offset| {
                    let is_facing =
                        turret.turn(weapon, offset.rotate(Vec2::new(facing.0.x, -facing.0.y)));
                    let state = (&mut turret.target, &mut turret.cycle, Some(&mut turret.spent));
                    shooter.attack(state, is_facing, next_search, context, releases)
                });
                if goes_on.is_none() {
                    turret.cycle.cancel(now);
                    if !std::mem::replace(&mut turret.target, Target::NONE).is_none() {
                        context.clock.hasten(next_search, rules, position.0);
                    } else if conditions.can_act() {
                        turret.turn(weapon, Vec2::X);
                    }
                }
            }
        }
    })
}

impl TurretState {
    /// `None` unless it has a target in range, and ammunition.
    fn offset_to_target(
        &mut self,
        shooter: &Shooter<'_>,
        weapon: &Weapon,
        context: &AttackContext<'_>,
    ) -> Option<Vec2> {
        let (victim, own) = (context.units.victim(self.target.entity)?, shooter.body());
        let choice =
            shooter.rules.choose_weapon(WeaponSet::only(self.cycle.weapon), &own, &victim)?;
        (self.target.weapon, self.target.reach) = (choice.weapon, choice.reach);
        let offset = victim.body.position() - own.position();
        let is_within_leeway = offset.length() <= choice.reach + weapon.leeway + RANGE_TOLERANCE;
        let is_loaded = weapon.ammunition.is_none_or(|most| self.spent < most);
        (is_loaded && (choice.is_in_range || (self.cycle.is_committed() && is_within_leeway)))
            .then_some(offset)
    }

    /// Turns toward an offset in the frame of the unit's body. Returns whether the turret then faces it.
    fn turn(&mut self, weapon: &Weapon, offset: Vec2) -> bool {
        self.facing =
            weapon.turret.map_or(self.facing, |limit| turn_toward(self.facing, offset, limit));
        self.facing.dot(offset) >= FACING_COSINE * offset.length()
    }
}
