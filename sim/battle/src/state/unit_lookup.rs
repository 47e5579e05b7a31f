//! Reads a unit, or a place on a structure, by its id.

use throng_ecs::{Entity, Lookup, World};
use throng_math::{Vec2, Vec3};

use crate::state::{
    Capsule, Elevation, Identity, Kind, KindRules, Locomotion, Position, Profile, Roster,
    StructureTarget, Team,
};

/// Finds what is known of a unit from its entity.
pub(crate) struct UnitLookup<'w> {
    roster: &'w Roster,
    pub positions: Lookup<'w, &'static Position>,
    identities: Lookup<'w, (&'static Kind, &'static Team, &'static Profile)>,
    feet: Lookup<'w, (&'static Position, &'static Elevation)>,
    structures: Lookup<'w, &'static StructureTarget>,
}

/// Something that can be targeted.
#[derive(Clone, Copy)]
pub(crate) struct Victim<'r> {
    pub entity: Entity,
    pub team: Team,
    pub body: Capsule,
    /// `None` for a structure.
    pub rules: Option<&'r KindRules>,
}

impl<'w> UnitLookup<'w> {
    pub fn new(world: &'w World, roster: &'w Roster) -> Self {
        Self {
            roster,
            positions: world.lookup(),
            identities: world.lookup(),
            feet: world.lookup(),
            structures: world.lookup(),
        }
    }

    /// A unit's identity and numbers.
    #[inline]
    pub fn identify(&self, entity: Entity) -> Option<(Identity, &'w KindRules)> {
        let (&kind, &team, &profile) = self.identities.get(entity)?;
        Some((Identity::new(entity, kind, team), self.roster.of(kind, team, profile)))
    }

    #[inline]
    pub fn find(&self, entity: Entity) -> Option<(Identity, Capsule)> {
        let (identity, rules) = self.identify(entity)?;
        Some((identity, rules.body_at(self.foot(entity)?)))
    }

    #[inline]
    pub fn victim(&self, entity: Entity) -> Option<Victim<'w>> {
        let Some((unit, rules)) = self.identify(entity) else { return self.structure(entity) };
        let body = rules.body_at(self.foot(entity)?);
        Some(Victim { entity, team: unit.team, body, rules: Some(rules) })
    }

    #[inline]
    fn foot(&self, entity: Entity) -> Option<Vec3> {
        self.feet.get(entity).map(|(position, elevation)| position.0.extend(elevation.z))
    }

    /// Each place on a structure that can be targeted.
    pub fn all_structures(&self, world: &World) -> Vec<Victim<'w>> {
        let mut places = world.query::<Entity>().with::<StructureTarget>();
        places.iter().filter_map(|entity| self.structure(entity)).collect()
    }

    #[cold]
    fn structure(&self, entity: Entity) -> Option<Victim<'w>> {
        let &StructureTarget { z, radius, team, .. } = self.structures.get(entity)?;
        let foot = self.positions.get(entity)?.0.extend(z - radius);
        Some(Victim {
            entity,
            team,
            body: Capsule { foot, radius, height: 2.0 * radius },
            rules: None,
        })
    }
}

/// Finds how fast a unit moves.
pub(crate) struct VelocityLookup<'w> {
    rate: f32,
    locomotions: Lookup<'w, &'static Locomotion>,
}

impl<'w> VelocityLookup<'w> {
    pub fn new(world: &'w World, roster: &Roster) -> Self {
        Self { rate: roster.rate(), locomotions: world.lookup() }
    }

    /// In metres a second. Anything that cannot move has none.
    #[inline]
    pub fn of(&self, entity: Entity) -> Vec2 {
        self.locomotions.get(entity).map_or(Vec2::ZERO, |it| it.velocity * self.rate)
    }
}
