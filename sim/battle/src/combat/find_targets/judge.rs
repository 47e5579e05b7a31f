//! Whether one enemy will do as the target of one seeker, and how well.

use throng_ecs::{Entity, Lookup, Ref, World};
use throng_math::{Vec2, Vec3, max};

use super::seeker::Seeker;
use crate::combat::aiming::{Aiming, Hindrance};
use crate::combat::tally_shots::Incoming;
use crate::map::{Battlefield, FogOfWar, is_ahead};
use crate::state::{
    Grade, Health, KindRules, RANGE_TOLERANCE, Target, UnitLookup, VelocityLookup, Victim,
};

/// A shooter with no path for its shot walks on to this share of the distance, and tries again.
const NEARER: f32 = 0.8;

/// All that a search reads.
pub(super) struct Judge<'w> {
    pub battlefield: &'w Battlefield<'w>,
    pub fog: &'w FogOfWar,
    pub aiming: Aiming<'w>,
    pub structures: Vec<Victim<'w>>,
    units: UnitLookup<'w>,
    healths: Lookup<'w, &'static Health>,
    incoming: Ref<'w, Incoming>,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub target: Target,
    /// Whether the seeker would have to move, though the enemy is within its range. Another may be better.
    pub is_awkward: bool,
}

impl<'w> Judge<'w> {
    pub fn new(world: &'w World, battlefield: &'w Battlefield<'w>, fog: &'w FogOfWar) -> Self {
        let (roster, ground) = (&*battlefield.roster, &*battlefield.ground);
        let units = UnitLookup::new(world, roster);
        Self {
            battlefield,
            fog,
            aiming: Aiming { roster, ground, velocities: VelocityLookup::new(world, roster) },
            structures: units.all_structures(world),
            units,
            healths: world.lookup(),
            incoming: world.resource(),
        }
    }

    /// The health that a unit will have once the shots on their way have landed.
    #[inline]
    pub fn health_left(&self, unit: Entity) -> f32 {
        self.healths.get(unit).map_or(0.0, |health| health.0) - self.incoming.to(unit)
    }

    /// For an enemy that no search of the grid has found, and so may be dead, in fog or out of sight.
    pub fn consider_by_id(
        &self,
        seeker: &Seeker,
        rules: &KindRules,
        enemy: Entity,
    ) -> Option<Target> {
        let victim =
            self.units.victim(enemy).filter(|victim| self.is_in_view(seeker, rules, victim))?;
        self.consider(seeker, rules, &victim).map(|candidate| candidate.target)
    }

    /// False only if a search would find nothing.
    #[inline]
    pub fn may_find_any(&self, seeker: &Seeker, rules: &KindRules) -> bool {
        let gap = max(seeker.sight, rules.range_of(seeker.weapons)) + rules.gait.radius;
        let (space, place) = (self.battlefield.space(), seeker.foot.truncate());
        !self.structures.is_empty()
            || space.may_have_rival_near(place, gap + RANGE_TOLERANCE, seeker.side)
    }

    pub fn is_in_view(&self, seeker: &Seeker, rules: &KindRules, victim: &Victim<'_>) -> bool {
        let (place, radius) = (victim.body.position(), victim.body.radius);
        let gap = place.distance(seeker.foot.truncate()) - radius - rules.gait.radius;
        let margin = if victim.rules.is_none() { self.aiming.ground.cell } else { 0.0 };
        gap <= max(seeker.sight, rules.range_of(seeker.weapons)) + margin + RANGE_TOLERANCE
            && self.aiming.roster.side(victim.team) != seeker.side
            && self.fog.shows(seeker.side, place, radius)
    }

    /// `None` unless the seeker can attack the enemy from where it is, or may walk straight to where it can.
    #[inline]
    pub fn consider(
        &self,
        seeker: &Seeker,
        rules: &KindRules,
        victim: &Victim<'_>,
    ) -> Option<Candidate> {
        let (usable, grade) = self.aiming.roster.matchups(rules).against(victim);
        let own = rules.body_at(seeker.foot);
        let choice = rules.choose_weapon(usable.and(seeker.weapons), &own, victim)?;
        let (from, to, mut reach) = (own.position(), victim.body.position(), choice.reach);
        if choice.is_in_range {
            match self.aiming.plan(rules, &rules.weapons[usize::from(choice.weapon)], &own, victim)
            {
                Ok(_) => {
                    let target = Target::with(victim.entity, choice.weapon, reach, grade);
                    return Some(Candidate { target, is_awkward: false });
                }
                Err(Hindrance::Hidden) => return None,
                Err(Hindrance::NoPath) => reach = NEARER * from.distance(to),
            }
        }
        // The way to a structure ends at the cells that it closes.
        let end = match victim.rules {
            Some(_) => to,
            None => to.move_towards(from, choice.reach),
        };
        let may_chase = seeker.sight >= 0.0
            && to.distance_squared(seeker.anchor)
                <= (seeker.leash + reach) * (seeker.leash + reach)
            && self.aiming.ground.is_open(from, end, rules)
            && !self.is_walled_off(from, end.move_towards(from, reach), rules, victim.entity)
            && (choice.is_in_range || self.aiming.sees(rules, &own, victim));
        may_chase.then(|| Candidate {
            target: Target::with(
                victim.entity,
                choice.weapon,
                reach,
                grade.with(Grade::OUT_OF_RANGE, true),
            ),
            is_awkward: choice.is_in_range || choice.is_too_near,
        })
    }

    /// Whether a unit of speed 0, other than the enemy itself, stands on the straight way to it.
    #[inline]
    fn is_walled_off(&self, from: Vec2, to: Vec2, rules: &KindRules, enemy: Entity) -> bool {
        let (Battlefield { grid, ground, .. }, mut is_blocked) = (self.battlefield, false);
        if !rules.gait.flies
            && ground.fixtures.as_ref().is_some_and(|cells| !cells.is_clear(from, to))
        {
            self.battlefield.space().along(from, to, 0.5 * rules.gait.radius, |index| {
                let gait = &self.battlefield.rules_of(index).gait;
                is_blocked |= gait.inverse_mass == 0.0
                    && !gait.flies
                    && grid.units[index].unit.entity != enemy;
            });
        }
        is_blocked
    }

    /// Whether a place passes the filters that depend on where the seeker is and which way it faces.
    #[inline]
    pub fn is_in_sector(seeker: &Seeker, rules: &KindRules, foot: Vec3) -> bool {
        let offset = foot - seeker.foot;
        (seeker.turret.is_some() || is_ahead(seeker.facing, offset.truncate(), rules.cosine))
            && rules.spec.targeting.height.is_none_or(|height| offset.z.abs() <= height)
    }
}
