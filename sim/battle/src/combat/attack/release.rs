//! An attack on a target that is in range, and the end of its wind-up: a blow or a projectile.

use throng_ecs::Entity;
use throng_math::Vec3;
use throng_tasks::ScratchVec;

use super::AttackContext;
use crate::combat::aiming::Shot;
use crate::state::{
    AttackCycle, Blow, Capsule, Grade, Identity, KindRules, Launch, NextSearch, Notes, Phase,
    Profile, RANGE_TOLERANCE, Source, Target, Victim, WeaponSet,
};

/// The unit that attacks.
#[derive(Clone, Copy)]
pub(super) struct Shooter<'a> {
    pub unit: Identity,
    pub profile: Profile,
    pub rules: &'a KindRules,
    pub foot: Vec3,
}

/// An attack whose wind-up has ended.
#[derive(Clone, Copy)]
pub(super) struct Release {
    pub by: Identity,
    pub foot: Vec3,
    pub target: Entity,
    pub weapon: u8,
    pub is_suicide: bool,
    /// The health that it is expected to take, or 0 if it is never held back.
    pub claim: f32,
    pub delivery: Delivery,
}

#[derive(Clone, Copy)]
pub(super) enum Delivery {
    OnUnit(Blow),
    OnStructure(Blow),
    Projectile(Launch),
}

/// A weapon's target and timer, and the count of its attacks if it has one.
type WeaponState<'a> = (&'a mut Target, &'a mut AttackCycle, Option<&'a mut u32>);

impl Shooter<'_> {
    #[inline]
    pub fn body(&self) -> Capsule {
        self.rules.body_at(self.foot)
    }

    /// Advances an attack by a tick. `None` if the target turns out to be lost.
    #[inline(always)]
    pub fn attack(
        &self,
        (target, cycle, spent): WeaponState<'_>,
        is_facing: bool,
        next_search: &mut NextSearch,
        context: &AttackContext<'_>,
        releases: &mut ScratchVec<'_, Release>,
    ) -> Option<()> {
        let (weapon, now) = (&self.rules.weapons[cycle.weapon()], context.clock.now);
        if weapon.avoids_overkill && cycle.phase() == Phase::COOLING && cycle.end() <= now {
            let is_doomed = context.incoming.dooms(target.entity, &context.healths);
            if is_doomed && !target.grade.has(Grade::DOOMED) {
                context.clock.hasten(next_search, self.rules, self.foot.truncate());
            }
            target.grade = target.grade.with(Grade::DOOMED, is_doomed);
            if is_doomed {
                return Some(());
            }
        }
        match cycle.advance(now, &weapon.times, is_facing) {
            true => self.release((target, cycle, spent), context, releases),
            false => Some(()),
        }
    }

    /// A fast weapon may hit several times in a tick.
    fn release(
        &self,
        (target, cycle, mut spent): WeaponState<'_>,
        context: &AttackContext<'_>,
        releases: &mut ScratchVec<'_, Release>,
    ) -> Option<()> {
        let (aiming, own, now) = (&context.aiming, self.body(), context.clock.now);
        let (weapon, victim) =
            (&self.rules.weapons[cycle.weapon()], context.units.victim(target.entity)?);
        let is_usable = !aiming
            .roster
            .matchups(self.rules)
            .against(&victim)
            .0
            .and(WeaponSet::only(cycle.weapon))
            .is_empty();
        let is_seen = context.fog.shows(
            aiming.roster.side(self.unit.team),
            victim.body.position(),
            victim.body.radius,
        );
        // An effect, a slope or a change of type may have shortened the reach since the search.
        let reach = weapon.reach(&own, &victim)?;
        if reach < target.reach {
            target.reach = reach;
            let gap = own.position().distance(victim.body.position()) - reach;
            (weapon.suicide || gap <= weapon.leeway + RANGE_TOLERANCE).then_some(())?;
        }
        let shot = (is_usable && is_seen)
            .then(|| aiming.plan(self.rules, weapon, &own, &victim).ok())??;
        let claim = aiming.claim(self.rules, cycle.weapon, &victim);
        loop {
            let charge = self.rules.spec.charge.filter(|_| target.notes.has(Notes::CHARGING));
            let charge = charge.map_or(0.0, |charge| charge.damage);
            target.notes.set(Notes::CHARGING, false);
            releases.push(Release {
                by: self.unit,
                foot: self.foot,
                target: victim.entity,
                weapon: cycle.weapon,
                is_suicide: weapon.suicide,
                claim,
                delivery: self.delivery(cycle.weapon, &victim, shot, [charge, claim]),
            });
            let hits_again = cycle.hit(now, &weapon.times);
            if let Some((spent, most)) = spent.as_mut().zip(weapon.ammunition) {
                **spent = spent.saturating_add(1);
                if **spent >= most {
                    // The next tick finds another weapon for this target, or drops it.
                    cycle.cancel(now);
                    *target = Target::new(target.entity);
                    return Some(());
                }
            }
            if !hits_again || weapon.suicide {
                return Some(());
            }
        }
    }

    #[inline]
    fn delivery(
        &self,
        number: u8,
        victim: &Victim<'_>,
        shot: Shot,
        [charge, claim]: [f32; 2],
    ) -> Delivery {
        let (own, by, at) = (self.body(), self.unit, usize::from(number));
        let weapon = &self.rules.weapons[at];
        let edge =
            weapon.high_ground.map_or(0.0, |it| it.damage * weapon.height_over(&own, victim));
        let (from, source) =
            (own.eye(), Source { edge, profile: self.profile, payload: number.into() });
        if let Some(sort) = weapon.projectile {
            let Shot { aim, takes_other_arc } = shot;
            let launch = Launch::new(sort, by, source, from, aim);
            return Delivery::Projectile(Launch {
                target: victim.entity,
                claim,
                takes_other_arc,
                ..launch
            });
        }
        // From eye to eye, so that a beam is level between units of the same height.
        let (direction, middle) = (victim.body.eye() - from, victim.body.middle());
        let at = if self.rules.payloads[at].damage.is_some_and(|damage| damage.beam > 0.0) {
            from + direction.normalize_or_zero() * own.radius
        } else if weapon.suicide {
            from.with_z(middle.z.clamp(own.foot.z, from.z))
        } else {
            middle
        };
        let blow =
            Blow { by, source, projectile: None, victim: victim.entity, at, direction, charge };
        if victim.rules.is_some() { Delivery::OnUnit(blow) } else { Delivery::OnStructure(blow) }
    }
}
