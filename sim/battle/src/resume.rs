//! Carries a battle on from a snapshot, which holds its map and rules too.

use throng_crowd::Simd;
use throng_ecs::World;
use throng_math::Vec2;
use throng_sim::{Snapshot, SnapshotError, Time};
use throng_state::Migration;

use crate::processors::apply_damage::{Hits, Toll};
use crate::processors::refresh_routes::{Quarry, Routes};
use crate::processors::track_progress::Progress;
use crate::rules::{ArmyRules, Goal, KindRules, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Kind, template};
use crate::{Battle, Scenario};

/// Saved battles. To roll back within one battle, use `Runner::capture` and `Runner::restore`.
impl Battle {
    /// The battle in a snapshot, and what had to be done to bring it up to this build.
    ///
    /// `set_up` makes a game's own changes, as it would to a new battle. What it does to the state
    /// then gives way to the snapshot.
    pub fn resume(
        mut snapshot: Snapshot,
        simd: Simd,
        set_up: impl FnOnce(&mut Self),
    ) -> Result<(Self, Vec<Migration>), SnapshotError> {
        // Any battle will do to hold the processors, and the defaults of fields added since.
        let mut scenario = Scenario::load("skirmish").expect("it is built in");
        scenario.scale_to(100).expect("that is within the limits");
        let mut battle = Self::new(&scenario, simd).expect("it is valid");
        set_up(&mut battle);

        let migrations = snapshot.migrate(battle.runner().world(), &[template()])?;
        battle.runner_mut().restore(&snapshot)?;
        let world = battle.runner_mut().world_mut();
        check(world).map_err(|cause| SnapshotError::Mismatch(cause.to_owned()))?;
        crate::battle::derive_resources(world);
        Ok((battle, migrations))
    }

    /// Whether it has the unit types and the number of armies that a scenario has.
    pub fn resembles(&self, scenario: &Scenario) -> bool {
        let (ours, theirs) = (self.runner().world().resource::<Rules>(), scenario.rules());
        let same_names =
            ours.kinds.iter().map(|it| &it.name).eq(theirs.kinds.iter().map(|it| &it.name));
        same_names && ours.armies.len() == theirs.armies.len()
    }

    /// Whether it began from exactly this scenario: its seed, map, unit types and armies.
    pub fn began_from(&self, scenario: &Scenario) -> bool {
        let world = self.runner().world();
        let is_ours = |theirs: Terrain| {
            let ours = world.resource::<Terrain>();
            ours.cell == theirs.cell && ours.costs == theirs.costs
        };
        *world.resource::<Rules>() == *scenario.rules() && scenario.terrain().is_ok_and(is_ours)
    }
}

/// A checksum finds accidents. This keeps a snapshot of something else from causing a panic.
fn check(world: &World) -> Result<(), &'static str> {
    let has_content = world.has_resource::<Rules>() && world.has_resource::<Terrain>();
    let has_routes = world.has_resource::<Quarry>() && world.has_resource::<Progress>();
    if !(has_content && has_routes && world.has_resource::<Hits>() && world.has_resource::<Toll>())
    {
        return Err("it is not that of a battle");
    }
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let is_near = |point: Vec2| point.abs().cmple(Vec2::splat(1e10)).all();
    let kind_is_sane = |kind: &KindRules| {
        let sizes = [kind.stride, kind.inverse_mass, kind.sight];
        (0.01..=100.0).contains(&kind.radius)
            && kind.inverse_mass >= 1e-9
            && sizes.iter().all(|size| (0.0..=1e4).contains(size))
    };
    let army_is_sane = |army: &ArmyRules| {
        let goal = if let Goal::Point(point) = army.goal { point } else { Vec2::ZERO };
        usize::from(army.kind.0) < rules.kinds.len()
            && [goal, army.area.low, army.area.high].into_iter().all(is_near)
    };
    let sane = rules.rate == world.resource::<Time>().rate()
        && rules.rate <= 1000
        && rules.contacts.iterations.is_none_or(|count| count <= 100)
        && rules.kinds.iter().all(kind_is_sane)
        && rules.armies.len() <= usize::from(u16::MAX)
        && rules.armies.iter().all(army_is_sane)
        && rules.armies.iter().any(|army| army.count > 0)
        && is_near(terrain.walls.extent())
        && Routes::count(&rules) <= Routes::most(&terrain)
        && world.resource::<Quarry>().fits(&rules)
        && world.resource::<Progress>().fits(&rules)
        && world
            .query::<&Kind>()
            .including_disabled()
            .iter()
            .all(|kind| usize::from(kind.0) < rules.kinds.len())
        && world
            .query::<&Army>()
            .including_disabled()
            .iter()
            .all(|army| usize::from(army.0) < rules.armies.len());
    if sane { Ok(()) } else { Err("its rules or its units are impossible") }
}
