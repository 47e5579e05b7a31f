//! Reads a unit by its id.

use throng_ecs::{Entity, Lookup, World};

use crate::state::{Capsule, Elevation, Identity, Kind, Position, Roster, Team};

/// Finds the identity and body of a unit from its entity.
pub(crate) struct UnitLookup<'w> {
    roster: &'w Roster,
    pub positions: Lookup<'w, &'static Position>,
    elevations: Lookup<'w, &'static Elevation>,
    kinds: Lookup<'w, &'static Kind>,
    teams: Lookup<'w, &'static Team>,
}

impl<'w> UnitLookup<'w> {
    pub fn new(world: &'w World, roster: &'w Roster) -> Self {
        let (positions, elevations) = (world.lookup(), world.lookup());
        Self { roster, positions, elevations, kinds: world.lookup(), teams: world.lookup() }
    }

    #[inline]
    pub fn identify(&self, entity: Entity) -> Option<Identity> {
        Some(Identity::new(entity, *self.kinds.get(entity)?, *self.teams.get(entity)?))
    }

    #[inline]
    pub fn find(&self, entity: Entity) -> Option<(Identity, Capsule)> {
        let identity = self.identify(entity)?;
        let foot = self.positions.get(entity)?.0.extend(self.elevations.get(entity)?.z);
        Some((identity, self.roster[identity.kind].body_at(foot)))
    }
}
