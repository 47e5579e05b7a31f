//! Brings up to date a battle that was saved under rules version 1 or 2.
//!
//! Those had armies in place of squads, and held their rules in a binary form. The types here are
//! theirs, and must keep their encodings.

use throng_ecs::{Encode, Entity, Fragment, Resource, World};
use throng_math::Vec2;
use throng_sim::{Snapshot, SnapshotError};
use throng_state::Migration;

use crate::Simd;
use crate::battle::furnish;
use crate::processors::afflict::Haste;
use crate::processors::fall::Elevation;
use crate::processors::judge::Lull;
use crate::processors::march::Post;
use crate::processors::move_units::{Facing, Stride};
use crate::processors::spawn::Muster;
use crate::resume::mismatch;
use crate::roster::Roster;
use crate::rules::{self, Area, ContactMethod, Damage, Goal, Rules, Stripes, UnitType};
use crate::squads::{Member, Squads};
use crate::statistics::Statistics;
use crate::terrain::Terrain;
use crate::unit::{Activity, Born, Group, Kind, Team, Timer};

#[derive(Encode, Resource)]
#[channel(content, name = "battle::Rules")]
struct OldRules {
    seed: u64,
    rate: u32,
    contacts: Contacts,
    kinds: Vec<OldKind>,
    armies: Vec<OldArmy>,
}

#[derive(Encode)]
struct Contacts {
    gauss_seidel: bool,
    iterations: Option<u32>,
}

#[derive(Encode)]
struct OldKind {
    name: String,
    radius: f32,
    inverse_mass: f32,
    stride: f32,
    health: f32,
    sight: f32,
    attack: Option<OldAttack>,
}

#[derive(Encode)]
struct OldAttack {
    range: f32,
    damage: f32,
    cooldown: u32,
}

#[derive(Encode)]
struct OldArmy {
    kind: Kind,
    team: Team,
    count: u32,
    area: Area,
    stripes: Option<Stripes>,
    goal: OldGoal,
}

#[derive(Encode)]
enum OldGoal {
    Hold,
    Point(Vec2),
    Enemy,
}

#[derive(Encode, Resource)]
#[channel(sim, name = "battle::Toll")]
struct Toll {
    deaths: u64,
    last_damage: Option<u64>,
}

#[derive(Encode, Resource)]
#[channel(sim, name = "battle::Quarry")]
struct Quarry(Vec<Vec<[u16; 2]>>);

#[derive(Encode, Resource)]
#[channel(sim, name = "battle::Progress")]
struct Progress {
    /// These are measured again, so only their size matters.
    armies: Vec<[u8; 68]>,
    last_progress: u64,
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim, name = "battle::Army")]
struct Army(u16);

#[derive(Clone, Copy, Fragment)]
#[channel(sim, name = "battle::Pace")]
struct Pace(f32);

/// Leaves any other snapshot as it is.
pub(crate) fn from_rules_2(snapshot: &mut Snapshot) -> Result<Vec<Migration>, SnapshotError> {
    let Some(old) = snapshot.resource::<OldRules>() else { return Ok(Vec::new()) };
    let impossible = || mismatch("its rules or its units are impossible");
    let terrain = snapshot.resource::<Terrain>().ok_or_else(impossible)?;
    let rules = old
        .convert(&terrain)
        .and_then(|rules| Rules::reread(&rules.to_toml(), "").ok())
        .ok_or_else(impossible)?;
    let lull =
        snapshot.resource::<Toll>().zip(snapshot.resource::<Progress>()).ok_or_else(impossible)?;

    let mut world = World::new();
    let mut migrations = snapshot.migrate(&world, &[])?;
    snapshot.restore(&mut world)?;
    furnish(&mut world, rules, terrain, Simd::OFF).map_err(|_| impossible())?;
    world.insert_resource(Lull {
        last_damage: lull.0.last_damage,
        last_progress: lull.1.last_progress,
        ..Lull::default()
    });
    world.remove_resource::<OldRules>();
    world.remove_resource::<Toll>();
    world.remove_resource::<Quarry>();
    world.remove_resource::<Progress>();
    convert_units(&mut world).ok_or_else(impossible)?;

    snapshot.capture(&world)?;
    migrations.push(Migration::new("it was saved under rules version 2 or earlier, and plays on under today's; kills and damage count from now"));
    Ok(migrations)
}

impl OldRules {
    fn convert(&self, terrain: &Terrain) -> Option<Rules> {
        let (mut rules, rate) = (Rules::default(), self.rate as f32);
        (rules.seed, rules.tick_rate, rules.contacts.iterations) =
            (self.seed, self.rate, self.contacts.iterations);
        rules.contacts.method = if self.contacts.gauss_seidel {
            ContactMethod::GaussSeidel
        } else {
            ContactMethod::Jacobi
        };
        (rules.map.size, rules.map.cell) =
            (Some([terrain.costs.width(), terrain.costs.height()]), terrain.cell);
        for kind in &self.kinds {
            let attack = kind.attack.as_ref().map(|attack| rules::Attack {
                range: attack.range,
                damage: Some(Damage::normal(attack.damage)),
                cooldown: attack.cooldown as f32 / rate,
                ..Default::default()
            });
            let OldKind { radius, health, sight, .. } = *kind;
            // Rounding may have taken these just past their limits.
            let (mass, speed) = (
                Some((1.0 / kind.inverse_mass).clamp(0.01, 1e6)),
                (kind.stride * rate).clamp(0.0, 100.0),
            );
            rules.units.insert(
                kind.name.clone(),
                UnitType { radius, health, sight, mass, speed, attack, ..Default::default() },
            );
        }
        for &OldArmy { kind, team, count, area, stripes, ref goal } in &self.armies {
            let goal = match *goal {
                OldGoal::Hold => None,
                OldGoal::Point(point) => Some(Goal::Point(point)),
                OldGoal::Enemy => Some(Goal::Enemy),
            };
            let unit = self.kinds.get(usize::from(kind.0))?.name.clone();
            rules.armies.push(rules::Army {
                unit,
                team: team.0,
                count,
                area,
                stripes,
                goal,
                ..Default::default()
            });
        }
        Some(rules)
    }
}

fn convert_units(world: &mut World) -> Option<()> {
    fn add<T: Clone + Send + Sync + 'static>(world: &mut World, value: T) {
        world.insert_all(world.query::<&Army>().including_disabled().select(), value);
    }
    add(world, Elevation::resting(0.0));
    add(world, Facing(Vec2::X));
    add(world, Born(0));
    add(world, Member::default());
    add(world, Group(0));
    add(world, Post(Vec2::ZERO));
    add(world, Activity::IDLE);
    add(world, Timer(0));
    add(world, Haste::FULL);
    add(world, Stride::default());
    {
        let roster = world.resource::<Roster>();
        let (mut squads, mut statistics) =
            (world.resource_mut::<Squads>(), world.resource_mut::<Statistics>());
        let enlist = |army: &rules::Army| {
            let troop = Muster::of(army, &roster).troop;
            let tally = statistics.of(troop.team, troop.kind);
            tally.spawned += u64::from(army.count);
            tally.deaths += u64::from(army.count);
            (troop.team, troop.kind, squads.enlist(troop.team, troop.kind, &troop.tasks))
        };
        let armies: Vec<(Team, Kind, Member)> = roster.rules.armies.iter().map(enlist).collect();
        for (army, kind, member) in
            &mut world.query::<(&Army, &mut Kind, &mut Member)>().including_disabled()
        {
            let team;
            (team, *kind, *member) = *armies.get(usize::from(army.0))?;
            let tally = statistics.of(team, *kind);
            tally.deaths = tally.deaths.checked_sub(1)?;
        }
    }
    world.remove_all::<Pace>(world.query::<Entity>().with::<Pace>().including_disabled().select());
    world.remove_all::<Army>(world.query::<Entity>().with::<Army>().including_disabled().select());
    Some(())
}
