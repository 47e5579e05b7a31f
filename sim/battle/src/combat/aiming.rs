//! Whether an attack can land, and where a shot must be aimed.

use throng_math::{Vec3, max, min};

use crate::map::{Ground, Trajectory};
use crate::rules::{Flight, ProjectileType};
use crate::state::{Capsule, KindRules, Roster, VelocityLookup, Victim, Weapon};

/// An arc is traced as this many chords. They lie under a ballistic arc, so the test errs toward holding fire.
const CHORDS: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shot {
    pub aim: Vec3,
    /// Whether a ballistic projectile takes the arc that its type does not prefer.
    pub takes_other_arc: bool,
}

/// Why an attack cannot land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hindrance {
    /// The unit needs a line of sight and has none, or the victim is outside its limit of height.
    Hidden,
    /// No path of its projectile gets there.
    NoPath,
}

pub(super) struct Aiming<'w> {
    pub roster: &'w Roster,
    pub ground: &'w Ground,
    pub velocities: VelocityLookup<'w>,
}

impl Aiming<'_> {
    /// Whether a unit's `targeting` lets it see a victim. Fog is not tested.
    #[inline]
    pub fn sees(&self, rules: &KindRules, own: &Capsule, victim: &Victim<'_>) -> bool {
        is_level_with(rules, own, victim)
            && (!rules.spec.targeting.line_of_sight
                || self.is_clear(own.eye(), victim.body.eye(), victim))
    }

    /// How to hit a victim that is in range.
    #[inline]
    pub fn plan(
        &self,
        rules: &KindRules,
        weapon: &Weapon,
        own: &Capsule,
        victim: &Victim<'_>,
    ) -> Result<Shot, Hindrance> {
        let (from, [middle, eye]) = (own.eye(), [victim.body.middle(), victim.body.eye()]);
        let direct = |aim| Shot { aim, takes_other_arc: false };
        let spec = weapon.projectile.map(|sort| &self.roster.projectiles[usize::from(sort)].1);
        let Some(spec) = spec.filter(|spec| spec.flight != Flight::Static) else {
            return self.sees(rules, own, victim).then(|| direct(middle)).ok_or(Hindrance::Hidden);
        };
        let is_sure = from.distance(eye) + max(0.0, eye.z - from.z) < weapon.sure_range;
        if !is_level_with(rules, own, victim) {
            return Err(Hindrance::Hidden);
        } else if is_sure && self.is_clear(from, middle, victim) {
            return Ok(direct(middle));
        }
        match self.is_clear(from, eye, victim) {
            true if is_sure => Ok(direct(eye)),
            false if rules.spec.targeting.line_of_sight => Err(Hindrance::Hidden),
            _ => self.find_path(spec, from, victim).ok_or(Hindrance::NoPath),
        }
    }

    fn find_path(&self, spec: &ProjectileType, from: Vec3, victim: &Victim<'_>) -> Option<Shot> {
        let drift = self.velocities.of(victim.entity).extend(0.0);
        let arcs = if spec.flight == Flight::Ballistic { &[false, true][..] } else { &[false] };
        let aims = [victim.body.middle(), victim.body.eye()];
        let mut shots =
            arcs.iter().flat_map(|&takes_other_arc| aims.map(|aim| Shot { aim, takes_other_arc }));
        // A projectile that goes off at the end of its life, or leaves something there, is meant to end early.
        let lifespan =
            if spec.bursts || !spec.on_removal.is_empty() { f32::INFINITY } else { spec.lifespan };
        // The share of the way after which a wide projectile touches its victim.
        let share = max(0.0, 1.0 - (spec.radius + victim.body.radius) / from.distance(aims[0]));
        // A projectile with an impact is worth shooting at a structure that is in the way.
        let through_bodies = spec.impact.is_some() || victim.rules.is_none();
        shots.find(|shot| {
            let lob = spec.lob != shot.takes_other_arc;
            let path =
                Trajectory::leading(spec, self.roster.rules.gravity, lob, shot.aim - from, drift);
            let at = |chord: u8| {
                from + path.offset_at(path.seconds * f32::from(chord) / f32::from(CHORDS))
            };
            path.reaches
                && share * path.seconds <= lifespan
                && (0..CHORDS)
                    .all(|chord| self.cast(at(chord), at(chord + 1), through_bodies).is_none())
        })
    }

    #[inline]
    fn is_clear(&self, from: Vec3, to: Vec3, victim: &Victim<'_>) -> bool {
        match victim.rules {
            Some(_) => self.ground.is_visible(from, to),
            // The cells that a structure closes do not hide the structure.
            None => self.cast(from, to, true).is_none(),
        }
    }

    fn cast(&self, from: Vec3, to: Vec3, through_bodies: bool) -> Option<f32> {
        match through_bodies {
            false => self.ground.cast(from, to),
            true => self.ground.cast_past_bodies(from, to),
        }
    }

    /// The health that one attack is expected to take from a victim. It is 0 for a weapon that never holds back.
    #[inline]
    pub fn claim(&self, rules: &KindRules, weapon: u8, victim: &Victim<'_>) -> f32 {
        let (weapon, payload) =
            (&rules.weapons[usize::from(weapon)], &rules.payloads[usize::from(weapon)]);
        let (Some(damage), Some(other), true) =
            (&payload.damage, victim.rules, weapon.avoids_overkill)
        else {
            return 0.0;
        };
        let spec = weapon.projectile.map(|sort| &self.roster.projectiles[usize::from(sort)].1);
        let chance =
            spec.map_or(1.0, |spec| min(1.0, (victim.body.radius + spec.radius) / spec.spread));
        let unblocked = other.spec.shield.map_or(1.0, |shield| 1.0 - shield.block);
        payload.harm(damage, 0.0, 1.0, other) * chance * unblocked
    }
}

#[inline]
fn is_level_with(rules: &KindRules, own: &Capsule, victim: &Victim<'_>) -> bool {
    rules
        .spec
        .targeting
        .height
        .is_none_or(|height| (victim.body.foot.z - own.foot.z).abs() <= height)
}
