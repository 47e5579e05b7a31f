//! The two queues of hits as one, and the units that a hit reaches.

use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, max};

use crate::map::Battlefield;
use crate::rules::{Damage, Falloff};
use crate::state::{Blow, Hit, Identity, Payload, Roster};

/// The hits, and then the blows.
pub(super) struct Queue<'a> {
    pub hits: &'a [Hit],
    pub blows: &'a [Blow],
    pub roster: &'a Roster,
}

/// A [`Hit`] or a [`Blow`].
pub(super) struct Strike<'a> {
    pub damage: &'a Damage,
    pub payload: &'a Payload,
    pub by: Option<Identity>,
    pub weapon: Option<u8>,
    /// An ability that launches nothing has given its effects already.
    pub gives_effects: bool,
    /// Whether it comes from a projectile or a ranged weapon, so that cover counts against it.
    pub is_shot: bool,
    pub victim: Entity,
    /// `None` if it is wherever the victim is.
    pub at: Option<Vec3>,
    pub direction: Vec3,
    pub edge: f32,
    pub charge: f32,
}

/// How a hit reaches one of its victims.
#[derive(Clone, Copy)]
pub(super) struct VictimShare {
    pub victim: Identity,
    pub position: Vec3,
    /// The share of the damage that falloff leaves.
    pub strength: f32,
    pub away: Vec2,
}

impl<'a> Queue<'a> {
    pub fn len(&self) -> usize {
        self.hits.len() + self.blows.len()
    }

    #[inline]
    pub fn victim(&self, number: usize) -> Entity {
        self.hits
            .get(number)
            .map_or_else(|| self.blows[number - self.hits.len()].victim, |hit| hit.victim)
    }

    /// `None` for a blow with no damage.
    #[inline(always)]
    pub fn get(&self, number: usize) -> Option<Strike<'a>> {
        if let Some(&Hit { ref damage, by, victim, at, direction }) = self.hits.get(number) {
            let (payload, at) = (Payload::PLAIN, damage.has_area().then_some(at));
            return Some(Strike {
                damage,
                payload,
                by,
                weapon: None,
                gives_effects: false,
                is_shot: false,
                victim,
                at,
                direction,
                edge: 0.0,
                charge: 0.0,
            });
        }
        let Blow { by, source, projectile, victim, at, direction, charge } =
            self.blows[number - self.hits.len()];
        let (payload, damage) = self.roster.payload(by, source, projectile);
        let weapon = (usize::from(source.payload) < self.roster[by.kind].weapons.len())
            .then_some(source.payload as u8);
        Some(Strike {
            damage: damage?,
            payload,
            by: Some(by),
            weapon,
            gives_effects: weapon.is_some() || projectile.is_some(),
            is_shot: projectile.is_some()
                || weapon.is_some_and(|it| self.roster[by.kind].weapons[usize::from(it)].is_ranged),
            victim,
            at: Some(at),
            direction,
            edge: source.edge,
            charge,
        })
    }
}

impl Strike<'_> {
    /// An upper bound on the number of its victims.
    #[inline]
    pub fn most_victims(&self, battlefield: &Battlefield<'_>) -> usize {
        let Some(at) = self.at.filter(|_| self.damage.has_area()) else { return 1 };
        let (start, end, radius) = (at.truncate(), self.end(at).truncate(), self.damage.radius);
        battlefield.space().max_in_box(start.min(end) - radius, start.max(end) + radius)
    }

    /// Where its beam would end, with no wall in the way.
    fn end(&self, at: Vec3) -> Vec3 {
        at + self.direction.normalize_or_zero() * self.damage.beam
    }

    /// Visits the victims of damage with an area.
    pub fn spread(
        &self,
        at: Vec3,
        battlefield: &Battlefield<'_>,
        mut visit: impl FnMut(VictimShare),
    ) {
        let Damage { radius, beam, falloff, friendly_fire, .. } = *self.damage;
        let is_harmed = |unit: Identity| {
            self.by.is_none_or(|by| {
                by.entity != unit.entity
                    && (friendly_fire || !battlefield.are_allies(by.team, unit.team))
            })
        };
        let strength = |share: f32| match (falloff, max(0.0, 1.0 - share)) {
            (Falloff::None, _) => 1.0,
            (Falloff::Linear, left) => left,
            (Falloff::Squared, left) => left * left,
        };
        let along = self.direction.truncate().normalize_or_zero();
        if beam > 0.0 {
            for contact in battlefield.sweep(at, self.end(at), radius, is_harmed) {
                let (position, strength) = (contact.point, strength(contact.distance / beam));
                contact.unit.into_iter().for_each(|victim| {
                    visit(VictimShare { victim, position, strength, away: along })
                });
            }
        } else {
            battlefield.in_sphere(at, radius, |victim, body, gap| {
                if is_harmed(victim) {
                    let away = (body.position() - at.truncate()).normalize_or(along);
                    visit(VictimShare {
                        victim,
                        position: body.middle(),
                        strength: strength(gap / radius),
                        away,
                    });
                }
            });
        }
    }
}
