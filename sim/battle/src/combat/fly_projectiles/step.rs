//! One step of a projectile: where it goes, and what it meets.

use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, cos, sin};
use throng_tasks::ScratchVec;

use super::{FlightContext, FlightEventKind};
use crate::map::{Battlefield, Sweep};
use crate::rules::Flight;
use crate::state::{Identity, Projectile, Roster};

/// A projectile ends this many metres short of a wall or the ground, so that what it spawns is not inside them.
const SKIN: f32 = 0.01;
/// A homing projectile that is spawned with no target takes the nearest enemy within this many metres.
const HOMING_SIGHT: f32 = 30.0;

/// What the next step of a projectile certainly does not meet. Most steps meet nothing, and so need no sweep.
#[derive(Clone, Copy, Default)]
pub(super) struct Clearance {
    of_ground: bool,
    of_units: bool,
}

impl FlightContext<'_> {
    /// Each test has a short loop of its own, in which the cache misses of many projectiles overlap.
    pub(super) fn find_clearances(&self, projectiles: &[Projectile], clearances: &mut [Clearance]) {
        let Battlefield { roster, ground, .. } = self.battlefield;
        for (it, clearance) in projectiles.iter().zip(&mut *clearances) {
            clearance.of_ground =
                ground.is_short_and_clear(it.position, it.next_position(self.seconds));
        }
        for (projectile, clearance) in projectiles.iter().zip(clearances) {
            let spec = &roster.projectiles[projectile.sort as usize].1;
            // A homing projectile has yet to turn.
            if spec.flight == Flight::Homing {
                *clearance = Clearance::default();
                continue;
            }
            clearance.of_units = !self.battlefield.space().may_have_rival_along(
                projectile.position.truncate(),
                projectile.next_position(self.seconds).truncate(),
                spec.radius + self.longest_step,
                projectile.ignored_side(roster),
            );
        }
    }
}

impl Projectile {
    /// The side whose units it passes through.
    #[inline]
    fn ignored_side(&self, roster: &Roster) -> Option<u8> {
        let hits_allies = self.damage(roster).is_some_and(|damage| damage.friendly_fire);
        (!hits_allies).then(|| roster.side(self.by.team))
    }

    /// This is exact for a constant acceleration.
    #[inline]
    fn next_position(&self, seconds: f32) -> Vec3 {
        self.position + (self.velocity + self.acceleration * (0.5 * seconds)) * seconds
    }

    /// Takes one step. `touched` is scratch.
    pub(super) fn fly(
        &mut self,
        pierced: &mut Vec<Entity>,
        context: &FlightContext<'_>,
        clearance: Clearance,
        touched: &mut ScratchVec<'_, (f32, Identity)>,
        note: &mut impl FnMut(&Self, FlightEventKind),
    ) {
        let FlightContext { battlefield, unit_lookup, seconds, share_of_hits, .. } = context;
        let spec = &battlefield.roster.projectiles[self.sort as usize].1;
        if self.age == 0 && !spec.on_birth.is_empty() {
            note(self, FlightEventKind::Birth);
        }
        if self.age == 0 && spec.flight == Flight::Homing && self.target == Entity::NONE {
            let (at, side) = (self.position.truncate(), battlefield.roster.side(self.by.team));
            let is_fresh =
                |index: usize, _| battlefield.grid.units[index].unit.entity != self.spared;
            let nearest =
                battlefield.space().nearest_rival(at, HOMING_SIGHT, side, u32::MAX, is_fresh);
            self.target =
                nearest.map_or(Entity::NONE, |index| battlefield.grid.units[index].unit.entity);
        }
        if let Some((_, target)) =
            (spec.flight == Flight::Homing).then(|| unit_lookup.find(self.target)).flatten()
        {
            self.velocity = turn(
                self.velocity,
                target.middle() - self.position,
                spec.turn_rate.to_radians() * seconds,
            );
        }
        let end = self.next_position(*seconds);
        self.velocity += self.acceleration * seconds;
        self.age = self.age.saturating_add(1);

        let from = self.position;
        let ground =
            if clearance.of_ground { None } else { battlefield.ground.cast_past_bodies(from, end) };
        let body_hit = context.bodies.and_then(|trace| trace(from, end));
        let body_hit =
            body_hit.filter(|body_hit| ground.is_none_or(|share| body_hit.share < share));
        let blocked = body_hit.map(|body_hit| body_hit.share).or(ground);
        let sweep = Sweep {
            from,
            to: end,
            radius: spec.radius,
            limit: blocked.unwrap_or(1.0),
            longest_step: context.longest_step,
            ignored_side: self.ignored_side(&battlefield.roster),
        };
        // A unit will take a step too, and must not step over a projectile.
        let step = |Identity { entity, .. }| {
            let can_hit =
                ![self.by.entity, self.spared].contains(&entity) && !pierced.contains(&entity);
            can_hit.then(|| context.locomotions.get(entity).map_or(Vec2::ZERO, |it| it.velocity))
        };
        match clearance.of_units {
            true => touched.clear(),
            false => battlefield.sweep_among(&sweep, step, touched),
        }

        for &(share, unit) in touched.iter().take(*share_of_hits) {
            self.position = sweep.point_at(share);
            note(self, FlightEventKind::Hit(unit.entity));
            if pierced.len() >= usize::from(spec.penetration) {
                return note(self, FlightEventKind::Removal(false));
            }
            pierced.push(unit.entity);
        }
        if touched.len() + usize::from(blocked.is_some()) <= *share_of_hits {
            if let Some(share) = blocked {
                self.position = sweep.point_at(share).move_towards(from, SKIN);
                if let Some(body_hit) = body_hit {
                    note(self, FlightEventKind::Strike(body_hit));
                }
                return note(self, FlightEventKind::Removal(true));
            }
            self.position = end;
        }
        if self.age >= context.lifespans[self.sort as usize] {
            note(self, FlightEventKind::Removal(spec.bursts));
        } else if !battlefield.ground.bounds().contains(self.position.truncate()) {
            note(self, FlightEventKind::Removal(false));
        }
    }
}

/// A velocity, turned toward `wanted` by at most `limit` radians.
fn turn(velocity: Vec3, wanted: Vec3, limit: f32) -> Vec3 {
    let (speed, ahead) = (velocity.length(), velocity.normalize_or(Vec3::Z));
    let wanted = wanted.normalize_or(ahead);
    if limit >= std::f32::consts::PI || ahead.dot(wanted) >= cos(limit) {
        return wanted * speed;
    }
    let aside = wanted.reject_from_normalized(ahead).normalize_or(ahead.any_orthonormal_vector());
    (ahead * cos(limit) + aside * sin(limit)).normalize() * speed
}
