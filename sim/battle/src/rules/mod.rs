//! What a scenario sets, as plain structs. Each field is a key of the file, with the same name,
//! unit and default; `docs/scenario-keys.md` lists them with their limits.
//!
//! Rules built in Rust are checked by writing and reading them, and a snapshot holds them as text. So there is one
//! set of limits, and a save opens for as long as its scenario does.
//!
//! ```
//! use throng_battle::rules::{Area, Army, Rules, UnitType};
//! use throng_battle::{Battle, Scenario, Simd};
//!
//! let mut ox = UnitType::default();
//! ox.radius = 0.9;
//! let mut herd = Army::default();
//! (herd.unit, herd.count, herd.area) = ("ox".into(), 40, Area::new(0.0, 0.0, 30.0, 30.0));
//!
//! let mut rules = Rules::default();
//! rules.map.size = Some([64, 64]);
//! rules.units.insert("ox".into(), ox);
//! rules.armies.push(herd);
//! let battle = Battle::new(&Scenario::new(rules)?, Simd::detect())?;
//! assert_eq!(battle.alive(), 40);
//! # Ok::<(), throng_battle::InputError>(())
//! ```

mod ability;
mod area;
mod army;
mod attack;
mod body;
mod damage;
mod declared;
mod defence;
mod effect;
mod field;
#[cfg(feature = "physics")]
pub(crate) mod field_effect;
mod filter;
mod ground;
mod label;
mod look;
mod map;
mod order;
mod projectile;
mod regiment;
mod script;
mod spawn;
mod structure;
mod team;
mod timetable;
mod trigger;
mod unit;

use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use ability::MAX_ABILITIES;
pub use ability::{Ability, AbilityTarget, Energy};
pub use area::Area;
pub use army::{Army, Goal, Stripes, Waves};
pub use attack::{Attack, HighGround, Stance, Targeting, Targets, Turret};
pub(crate) use attack::{MAX_BODY_WEAPONS, MAX_WEAPONS};
pub use body::{Impact, LooseBody, Material, Physics};
pub use damage::{Critical, Damage, Falloff, OverTime, Resistances, Slow};
pub use declared::{FragmentType, MarkType};
use defence::ARMOUR;
pub use defence::{Brace, Charge, DamageType, Defence, Shield};
use effect::EFFECTS;
pub use effect::{Aura, EffectType, NumberChange, Recipients};
pub use field::{FieldEffect, Graph, ScriptedField};
pub(crate) use filter::Filter;
pub(crate) use ground::MAX_PACE;
pub use ground::{GroundRules, GroundType, Grounds, Travel};
pub use look::{Asset, Clips, Look};
pub use map::{Boulders, Heights, Hills, Map, Obstacle, Rooms};
pub use order::{ScriptedOrder, Verb};
pub use projectile::{Flight, ProjectileType};
pub use regiment::{Formation, FormationShape, Morale, Place};
pub(crate) use regiment::{MAX_DIVISION, WIDTH};
pub use script::Script;
pub use spawn::{ItemType, Spawn};
pub use structure::{Anchor, BodyState, Cut, Placement, Solid, Structure};
pub use team::{Fog, Occupation, TeamRules, Upgrade, Victory};
use throng_ecs::{Encode, Resource};
use throng_flow::Navigator;
use throng_math::{Vec2, cos, sin};
use throng_sim::{FloatMode, Time};
pub(crate) use timetable::Timetable;
pub use trigger::{Node, Trigger};
pub use unit::{Appear, Patrol, Sleep, UnitType};

use throng_schema::{
    Document, Extensible, Form, InputError, List, Named, Needed, Nested, Number, OmitEmpty,
    Optional, Switch, Table, Value, Whole, choice, table,
};

/// The most units in a scenario's armies, and alive at one time.
pub(crate) const MAX_UNITS: u32 = 4_000_000;

const SECONDS: Number = Number(0.0..=86_400.0, "s");
const PHASE: Number = Number(0.0..=3600.0, "s");
const FACTOR: Number = Number(0.0..=1000.0, "");
const ANGLE_OF_VIEW: Number = Number(0.0..=360.0, "degrees");
const FACING: Number = Number(-360.0..=360.0, "degrees");
const SHARE: Number = Number(0.0..=1.0, "");
const DISTANCE: Number = Number(0.0..=500.0, "m");
const HEIGHT: Number = Number(-10_000.0..=10_000.0, "m");
const TEAM: Whole<u8> = Whole(0..=u8::MAX, "");
const COUNT: Whole<u32> = Whole(0..=MAX_UNITS, "");
const GROUP: Whole<u16> = Whole(1..=u16::MAX, "");

table! {
    /// The top level of a scenario.
    pub struct Rules where Rules::check {
        /// Decides generated ground, where units start, and every roll.
        seed: u64 = 0 => Whole(0..=u64::MAX, ""),
        /// Times are rounded to whole ticks, but the times of an attack carry their fractions over.
        tick_rate: u32 = Time::DEFAULT_RATE => Whole(1..=240, "ticks a second"),
        /// The ground.
        map: Map = Map::default() => Needed(Nested),
        /// The unit types. With `extends = "NAME"`, one starts as a copy of another.
        units: BTreeMap<String, UnitType> = BTreeMap::new() => Needed(Named(Extensible("units"))),
        /// The projectile types. These take `extends` too.
        projectiles: BTreeMap<String, ProjectileType> = BTreeMap::new() => Named(Extensible("projectiles")),
        /// The scenario's own types of damage.
        damage_types: BTreeMap<String, DamageType> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// The effects. These take `extends` too.
        effects: BTreeMap<String, EffectType> = BTreeMap::new() => OmitEmpty(Named(Extensible("effects"))),
        /// The types of loot.
        items: BTreeMap<String, ItemType> = BTreeMap::new() => Named(Nested),
        /// The types of ground.
        grounds: Grounds = Grounds::default() => OmitEmpty(ground::OverDefaults),
        /// The scenario's own formations.
        shapes: BTreeMap<String, FormationShape> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// The scenario's own fragments, for unit types and scripts.
        fragments: BTreeMap<String, FragmentType> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// The scenario's own tags. A unit type's tag that is not declared here is in the `sim` channel.
        tags: BTreeMap<String, MarkType> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// The scenario's own flags.
        flags: BTreeMap<String, MarkType> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// Game logic. The scripts run in this order, and share their `state`.
        scripts: Vec<Script> = Vec::new() => OmitEmpty(List(Nested, 16)),
        /// Game logic with no code. Triggers run in this order, after the scripts.
        triggers: Vec<Trigger> = Vec::new() => OmitEmpty(List(Nested, 256)),
        /// The most work that the scripts may do in a turn. If left out, a million steps.
        script_steps: Option<u32> = None => Optional(Whole(1000..=10_000_000, "steps")),
        /// The armies, which come at the start or in waves.
        armies: Vec<Army> = Vec::new() => Needed(List(Nested, 1024)),
        /// Lists of teams that are friends, see together and win together. All others are enemies.
        alliances: Vec<Vec<u8>> = Vec::new() => List(List(TEAM, 256), 128),
        /// Who commands each team. A team that is not listed obeys the player with its number.
        teams: Vec<TeamRules> = Vec::new() => List(Nested, 256),
        /// Orders that are given at set ticks.
        orders: Vec<ScriptedOrder> = Vec::new() => List(Nested, 4096),
        /// Walls and costly ground that come and go.
        obstacles: Vec<Obstacle> = Vec::new() => List(Nested, 1024),
        /// The types of destructible structure.
        structures: BTreeMap<String, Structure> = BTreeMap::new() => OmitEmpty(Named(Nested)),
        /// Where structures stand.
        placements: Vec<Placement> = Vec::new() => OmitEmpty(List(Nested, 1024)),
        /// Loose rigid bodies.
        bodies: Vec<LooseBody> = Vec::new() => OmitEmpty(List(Nested, 4096)),
        /// Fields that strain, push or change structures at set times.
        fields: Vec<ScriptedField> = Vec::new() => OmitEmpty(List(Nested, 256)),
        /// How bodies move and meet units. If left out, a battle with bodies has the defaults.
        physics: Option<Physics> = None => Optional(Nested),
        /// Fog of war.
        fog: Option<Fog> = None => Optional(Nested),
        /// Ways to win. The first that is met ends the battle.
        victories: Vec<Victory> = Vec::new() => List(Nested, 64),
        /// Whether the last alliance with units, or with an army to come, wins.
        last_standing: bool = true => Switch,
        /// The battle is a draw after this long with no damage and no progress. 0 is never.
        stalemate: f32 = 60.0 => SECONDS,
        /// The battle is a draw at this time.
        time_limit: Option<f32> = None => Optional(SECONDS),
        /// The gravity that pulls ballistic projectiles, bodies, and units that are in the air.
        gravity: f32 = 9.81 => Number(0.1..=1000.0, "m/s²"),
        /// A unit whose feet are below this dies. Routes avoid such ground.
        kill_height: Option<f32> = None => Optional(HEIGHT),
        /// How overlapping units are pushed apart.
        contacts: Contacts = Contacts::default() => Nested,
        /// The work spent on flow fields in a tick. More makes new routes ready sooner.
        route_budget: u32 = Navigator::DEFAULT_BUDGET => Whole(1..=1_000_000_000, ""),
    }
}

table! {
    /// The contact solver.
    #[derive(Copy)]
    pub struct Contacts {
        /// How corrections are combined.
        method: ContactMethod = ContactMethod::Jacobi => ContactMethod::FORM,
        /// Passes in a tick. If left out, faster units get more, from 2 to 8.
        iterations: Option<u32> = None => Optional(Whole(1..=32, "")),
    }
}

choice! {
    /// How the contact solver combines corrections.
    #[derive(throng_ecs::Encode)]
    pub enum ContactMethod {
        /// Runs on threads and SIMD.
        Jacobi = "jacobi",
        /// Is stiffer, but scalar and on one thread.
        GaussSeidel = "gauss-seidel",
    }
}

impl Rules {
    /// The rules as a scenario file, with every default written out.
    pub fn to_toml(&self) -> String {
        // In a host's mode a tiny number may equal 0, and its key be left out.
        let _mode = FloatMode::standard();
        self.pairs().join("\n") + "\n"
    }

    pub(crate) fn read(root: &Value<'_>) -> Result<Self, InputError> {
        let _mode = FloatMode::standard();
        Nested.read(root, None)
    }

    /// Reads rules from text that has no file. `name` is for messages.
    pub(crate) fn reread(text: &str, name: &str) -> Result<Self, InputError> {
        Self::read(&Document::parse(text, Path::new(name))?.root())
    }

    /// The whole ticks nearest to a time.
    pub fn ticks(&self, seconds: f32) -> u32 {
        (seconds * self.tick_rate as f32).round() as u32
    }

    /// The ways in which the unit types walk; at least one. Each has its own *layer* of route costs.
    pub(crate) fn travels(&self) -> Vec<Travel> {
        let walkers = self.units.values().filter(|unit| unit.walks());
        let mut travels = Vec::from_iter(walkers.map(|unit| unit.travel));
        travels.sort_by_key(|&travel| travel as u8);
        travels.dedup();
        travels.extend(travels.is_empty().then_some(Travel::Foot));
        travels
    }

    /// The areas and points that belong to a team: those of its armies, orders and victories.
    pub fn team_places_mut(&mut self) -> (Vec<&mut Area>, Vec<&mut Vec2>) {
        let (mut areas, mut points) = (Vec::new(), Vec::new());
        for army in &mut self.armies {
            areas.push(&mut army.area);
            if let Some(Goal::Point(point)) = &mut army.goal {
                points.push(point);
            }
        }
        for order in &mut self.orders {
            areas.extend(&mut order.region);
            points.extend(&mut order.to);
        }
        areas
            .extend(self.victories.iter_mut().filter_map(|it| Some(&mut it.occupy.as_mut()?.area)));
        (areas, points)
    }

    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let total: u64 = self.armies.iter().map(|army| u64::from(army.count)).sum();
        table.refuse_if(total == 0, "armies", "must have at least one unit")?;
        let cause = format!("have {total} units; the limit is {MAX_UNITS}");
        table.refuse_if(total > MAX_UNITS.into(), "armies", &cause)?;
        let cause = format!("are more than {}", regiment::MAX_SHAPES);
        table.refuse_if(self.shapes.len() > regiment::MAX_SHAPES, "shapes", &cause)?;
        let twice = |mut teams: Vec<u8>| {
            teams.sort();
            teams.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
        };
        if let Some(team) = twice(self.alliances.concat()) {
            return Err(table.fault_in("alliances", &format!("name team {team} twice")));
        } else if let Some(team) = twice(self.teams.iter().map(|it| it.team).collect()) {
            return Err(table.fault_in("teams", &format!("has team {team} twice")));
        }
        self.check_teams(table)?;
        self.check_declared(table)?;
        self.check_scripts(table)?;
        self.check_bodies(table)
    }

    /// Refuses an order or a victory that could never do anything.
    fn check_teams(&self, table: &Value<'_>) -> Result<(), InputError> {
        let may_spawn = |team: u8| self.teams.iter().any(|it| it.team == team && it.may_spawn > 0);
        let is_fielded = |team: u8| {
            // A script may deploy any team.
            may_spawn(team) || self.armies.iter().any(|it| it.team == team) || self.is_scripted()
        };
        let orders = self.orders.iter().map(|it| (it.team, it.action == Verb::Spawn));
        let victories = self.victories.iter().map(|it| (it.team, false));
        let items = [table.items_in("orders"), table.items_in("victories")].concat();
        for ((team, spawns), item) in orders.chain(victories).zip(items) {
            item.refuse_if(spawns && !may_spawn(team), "team", "has no `may_spawn` in [[teams]]")?;
            item.refuse_if(!is_fielded(team), "team", "has no army")?;
        }
        Ok(())
    }
}

/// Refuses a table at `key` that has an entry whose name is not `known`.
fn check_names(
    table: &Value<'_>,
    key: &str,
    what: &str,
    known: &[String],
) -> Result<(), InputError> {
    match table.entries_in(key).into_iter().find(|(name, _)| !known.contains(name)) {
        Some((name, entry)) => {
            Err(entry.unknown(what, &name, &Vec::from_iter(known.iter().map(String::as_str))))
        }
        None => Ok(()),
    }
}

/// The unit vector at an angle in degrees, from +x toward +y.
pub(crate) fn direction_of(degrees: f32) -> Vec2 {
    Vec2::new(cos(degrees.to_radians()), sin(degrees.to_radians()))
}

fn check_period(from: f32, until: Option<f32>, table: &Value<'_>) -> Result<(), InputError> {
    table.refuse_if(until.is_some_and(|until| until <= from), "until", "must be after `from`")
}

/// The rules of the battle under way. Its map is only a size, as the terrain holds the cells.
#[derive(Clone, Debug, PartialEq, Resource)]
#[channel(content, name = "battle::Scenario")]
pub(crate) struct RulesInForce(pub Rules);

impl Encode for RulesInForce {
    fn encode(&self, output: &mut Vec<u8>) {
        self.0.to_toml().encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Rules::reread(&String::decode(input)?, "").ok().map(Self)
    }
}
