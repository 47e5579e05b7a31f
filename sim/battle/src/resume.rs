//! Carries a battle on from a snapshot, which holds its map and rules too.

use throng_crowd::Simd;
use throng_ecs::World;
use throng_sim::{FloatMode, Snapshot, SnapshotError, Time};
use throng_state::Migration;

use crate::battle::furnish;
use crate::fog::FogOfWar;
use crate::processors::collect_loot::Loot;
use crate::processors::fly_projectiles::Projectile;
use crate::processors::place_obstacles;
use crate::roster::Roster;
use crate::rules::{Area, Rules, RulesInForce, TeamRules};
use crate::squads::{Squads, Task};
use crate::terrain::Terrain;
use crate::unit::{Kind, template};
use crate::{Battle, Scenario, upgrade};

/// Saved battles. To roll back within one battle, use `Runner::capture` and `Runner::restore`.
impl Battle {
    /// The battle in a snapshot, and what had to be done to bring it up to this build.
    ///
    /// `set_up` makes a game's own changes, as it would to a new battle, though this one has no units
    /// yet. What it does to the state then gives way to the snapshot.
    pub fn resume(
        mut snapshot: Snapshot,
        simd: Simd,
        set_up: impl FnOnce(&mut Self),
    ) -> Result<(Self, Vec<Migration>), SnapshotError> {
        let _mode = FloatMode::standard();
        let mut migrations = upgrade::from_rules_2(&mut snapshot)?;
        let content = snapshot.resource::<RulesInForce>().zip(snapshot.resource::<Terrain>());
        let (RulesInForce(rules), terrain) =
            content.ok_or_else(|| mismatch("it is not that of a battle"))?;
        let mut world = World::new();
        furnish(&mut world, rules, terrain, simd)
            .map_err(|(kind, cause)| mismatch(&format!("the unit `{kind}` {cause}")))?;
        // The snapshot says where the scripts came from.
        #[cfg(feature = "script")]
        crate::scripts::install(&mut world, Vec::new()).map_err(|it| mismatch(&it.to_string()))?;
        let mut battle = Self::holding(world);
        set_up(&mut battle);

        migrations.extend(snapshot.migrate(battle.runner().world(), &[template()])?);
        battle.runner_mut().restore(&snapshot)?;
        if !is_possible(battle.runner().world()) {
            return Err(mismatch("its rules or its units are impossible"));
        }
        place_obstacles::catch_up(battle.runner().world());
        #[cfg(feature = "script")]
        crate::scripts::drop_folders(battle.runner().world());
        Ok((battle, migrations))
    }

    /// Whether it has the unit types and the number of armies that a scenario has.
    pub fn resembles(&self, scenario: &Scenario) -> bool {
        let (ours, theirs) =
            (&self.runner().world().resource::<RulesInForce>().0, scenario.rules());
        ours.units.keys().eq(theirs.units.keys()) && ours.armies.len() == theirs.armies.len()
    }

    /// Whether it began from this scenario: its map, and the value of every key but the looks and the
    /// controllers, which a viewer may change.
    pub fn began_from(&self, scenario: &Scenario) -> bool {
        let world = self.runner().world();
        scenario.terrain().is_ok_and(|terrain| {
            *world.resource::<Terrain>() == terrain
                && scenario.rules_on(&terrain).map(unled) == Ok(unled(self.rules().clone()))
        })
    }
}

fn unled(mut rules: Rules) -> Rules {
    rules.teams.iter_mut().for_each(|team| team.controller = None);
    rules.teams.retain(|it| *it != TeamRules { team: it.team, ..TeamRules::default() });
    rules
}

pub(crate) fn mismatch(cause: &str) -> SnapshotError {
    SnapshotError::Mismatch(cause.to_owned())
}

/// A checksum finds accidents. This keeps a snapshot of something else from causing a panic.
fn is_possible(world: &World) -> bool {
    let (roster, squads) = (world.resource::<Roster>(), world.resource::<Squads>());
    let is_place = |point| Area::at(point).is_valid();
    let goals_are_places = squads.0.iter().flatten().all(|squad| {
        squad.camp.is_none_or(|camp| is_place(camp.centre))
            && squad
                .tasks
                .iter()
                .all(|task| !matches!(task, Task::March(march) if !is_place(march.to)))
    });
    goals_are_places
        && roster.rules.tick_rate == world.resource::<Time>().rate()
        && world.resource::<FogOfWar>().fits(&roster, &world.resource())
        && world
            .query::<&Kind>()
            .including_disabled()
            .iter()
            .all(|kind| usize::from(kind.0) < roster.kinds.len())
        && world
            .query::<&Projectile>()
            .including_disabled()
            .iter()
            .all(|it| (it.sort as usize) < roster.projectiles.len())
        && world
            .query::<&Loot>()
            .including_disabled()
            .iter()
            .all(|it| usize::from(it.item) < roster.items.len())
}
