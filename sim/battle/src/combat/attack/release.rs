//! The end of a wind-up: a hit or a projectile.

use throng_ecs::{Entity, World};

use super::{AttackContext, Attacker, RANGE_TOLERANCE};
use crate::combat::find_targets::has_shot;
use crate::state::{
    Activity, Capsule, Casualties, Cause, Event, Events, Hit, Hits, Identity, Launch, Roster,
    Spawns, Statistics, Weapon, add,
};

/// The results of the attacks whose wind-up ends in one chunk.
pub(super) struct Releases {
    attacks: Vec<(Identity, Entity)>,
    hits: Vec<Hit>,
    launches: Vec<Launch>,
}

impl Releases {
    pub fn with_room_for(attacks: usize) -> Self {
        Self {
            attacks: Vec::with_capacity(attacks),
            hits: Vec::with_capacity(attacks),
            launches: Vec::new(),
        }
    }
}

impl Attacker<'_> {
    /// Turns its attack into a hit or a projectile.
    pub(super) fn release(
        &mut self,
        (by, own): (Identity, Capsule),
        (victim, body): (Identity, Capsule),
        context: &AttackContext<'_>,
        releases: &mut Releases,
    ) {
        let kind = &context.roster[by.kind];
        let Some(weapon) = &kind.weapon else { return };
        if !has_shot(kind, &own, &body, context.ground) {
            return self.disengage();
        }
        (self.cooldown.0, self.timer.0) = (weapon.rest, weapon.recover);
        *self.activity = if weapon.recover > 0 { Activity::RECOVERING } else { Activity::WAITING };
        let (from, target) = (own.eye(), victim.entity);
        releases.attacks.push((by, target));
        if let Some(sort) = weapon.projectile {
            let is_covered = kind.spec.targeting.line_of_sight
                && !context.ground.is_visible(from, body.middle());
            let aim = if is_covered { body.eye() } else { body.middle() };
            releases.launches.push(Launch { sort, by, from, aim, target, spared: Entity::NONE });
        } else {
            releases.hits.extend(strike(weapon, (by, &own), (target, &body)));
        }
    }
}

/// The hit of a weapon that launches nothing, unless its target has got away.
#[inline]
fn strike(
    weapon: &Weapon,
    (by, own): (Identity, &Capsule),
    (victim, body): (Entity, &Capsule),
) -> Option<Hit> {
    let (damage, from) = (weapon.damage.as_ref()?, own.eye());
    let gap = own.position().distance(body.position()) - own.radius - body.radius;
    let lands = gap <= weapon.range + weapon.leeway + 2.0 * RANGE_TOLERANCE
        || (weapon.suicide && damage.has_area());
    // From eye to eye, so that a beam is level between units of the same height.
    let direction = body.eye() - from;
    let at = if damage.beam > 0.0 {
        from + direction.normalize_or_zero() * own.radius
    } else if weapon.suicide {
        from.with_z(body.middle().z.clamp(own.foot.z, from.z))
    } else {
        body.middle()
    };
    lands.then(|| Hit { damage: damage.clone(), by: Some(by), victim, at, direction })
}

/// Queues the hits, projectiles and events, in the order of the chunks.
pub(super) fn deliver(releases: Vec<Releases>, world: &World, roster: &Roster) {
    let (mut hits, mut spawns) = (world.resource_mut::<Hits>(), world.resource_mut::<Spawns>());
    let (mut events, mut statistics) =
        (world.resource_mut::<Events>(), world.resource_mut::<Statistics>());
    // The first attacks of a battle all come in one tick, and a queue that doubled for them would stay that large.
    hits.0.reserve_exact(releases.iter().map(|own| own.hits.len()).sum());
    events.0.reserve_exact(releases.iter().map(|own| own.attacks.len() + own.hits.len()).sum());
    for mut own in releases {
        hits.0.append(&mut own.hits);
        spawns.launches.append(&mut own.launches);
        for (unit, target) in own.attacks {
            events.0.push(Event::Attacked { unit, target });
            add(&mut statistics.of(unit.team, unit.kind).attacks, 1);
            if roster[unit.kind].weapon.as_ref().is_some_and(|weapon| weapon.suicide) {
                world.resource_mut::<Casualties>().add(unit.entity, Cause::Suicide);
            }
        }
    }
}
