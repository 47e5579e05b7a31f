//! The roster is the rules as the processors need them: numbers for names, and ticks for seconds.
//!
//! Its *table* has a *row* of numbers for each unit type as the rules give it. After those comes a row for each set of
//! upgrades and effects that some units of a type are under. `roster[kind]` is the first sort of row, and is right for
//! what no effect can change: names, tags and size. [`Roster::of`] is the row of one unit.

pub(crate) mod custom_fragments;
mod kind;
mod matchups;
mod payload;
mod table;
mod weapon;

use std::ops::Index;

use throng_ecs::{Resource, Template, World};
use throng_flow::Navigator;
use throng_sim::Player;

pub(crate) use self::kind::*;
pub(crate) use self::matchups::*;
pub(crate) use self::payload::*;
use self::table::Table;
pub(crate) use self::weapon::*;
use crate::rules::{EffectType, ItemType, ProjectileType, Rules, TeamRules, UnitType};
use crate::state::{AbilityId, EffectId, Kind, ShapeId, Team, parts};

/// The most size classes of route. Each has a coarse graph of the whole map.
const MAX_WIDTHS: usize = 32;

#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Roster")]
pub(crate) struct Roster {
    pub rules: Rules,
    /// These five lists are sorted by name.
    pub kinds: Vec<KindRules>,
    pub projectiles: Vec<(String, ProjectileType)>,
    pub items: Vec<(String, ItemType)>,
    pub effects: Vec<(String, EffectType)>,
    pub abilities: Vec<String>,
    /// By kind.
    pub templates: Vec<Template>,
    /// The layer of costs and the width of each class of the navigator.
    pub classes: Vec<(usize, u32)>,
    table: Table,
    /// By team: its *side*, which is the lowest team in its alliance.
    sides: [u8; 256],
    /// By team: the player that commands it.
    players: [Player; 256],
}

/// The name of a unit type that cannot be used, and why.
pub(crate) type UnitTypeError = (String, String);

impl Roster {
    /// Also defines the types' tags and fragments in the world.
    pub fn new(rules: &Rules, world: &mut World) -> Result<Self, UnitTypeError> {
        let mut sides = std::array::from_fn(|team| team as u8);
        for alliance in &rules.alliances {
            let first = alliance.iter().copied().min().unwrap_or(0);
            alliance.iter().for_each(|&team| sides[usize::from(team)] = first);
        }
        let mut players = std::array::from_fn(|team| Player(team as u8));
        for rules in &rules.teams {
            players[usize::from(rules.team)] = Player(rules.player.unwrap_or(rules.team));
        }
        let mut abilities =
            Vec::from_iter(rules.units.values().flat_map(|unit| unit.abilities.keys().cloned()));
        abilities.sort();
        abilities.dedup();
        let mut roster = Self {
            rules: rules.clone(),
            kinds: Vec::new(),
            projectiles: rules.projectiles.clone().into_iter().collect(),
            items: rules.items.clone().into_iter().collect(),
            effects: rules.effects.clone().into_iter().collect(),
            abilities,
            templates: Vec::new(),
            classes: Vec::new(),
            table: Table::default(),
            sides,
            players,
        };
        for (name, spec) in &rules.units {
            roster.add_kind(name, spec, world).map_err(|cause| (name.clone(), cause))?;
        }
        Ok(roster)
    }

    #[inline]
    pub fn side(&self, team: Team) -> u8 {
        self.sides[usize::from(team.0)]
    }

    pub fn team(&self, team: Team) -> Option<&TeamRules> {
        self.rules.teams.iter().find(|rules| rules.team == team.0)
    }

    pub fn player(&self, team: Team) -> Player {
        self.players[usize::from(team.0)]
    }

    pub fn kind(&self, name: &str) -> Option<Kind> {
        let at = self.kinds.binary_search_by_key(&name, |kind| &kind.name);
        at.ok().map(|at| Kind(at as u16))
    }

    /// The number of one of the scenario's own formations.
    pub fn shape(&self, name: &str) -> Option<ShapeId> {
        self.rules.shapes.keys().position(|known| known == name).map(|at| ShapeId(at as u8))
    }

    pub fn effect(&self, name: &str) -> Option<EffectId> {
        number(&self.effects, name).map(EffectId)
    }

    pub fn ability(&self, name: &str) -> Option<AbilityId> {
        self.abilities.binary_search_by_key(&name, |it| it).ok().map(|at| AbilityId(at as u16))
    }

    /// Ticks in a second.
    #[inline]
    pub fn rate(&self) -> f32 {
        self.rules.tick_rate as f32
    }

    pub fn ticks(&self, seconds: f32) -> u64 {
        self.rules.ticks(seconds).into()
    }

    /// Whether any row passes a test. A processor that no unit needs returns at once.
    pub fn any(&self, test: impl Fn(&UnitType) -> bool) -> bool {
        self.rows().any(|row| test(&row.spec))
    }

    fn layer_of(&self, spec: &UnitType) -> usize {
        self.rules.travels().iter().position(|&travel| travel == spec.travel).unwrap_or(0)
    }

    fn add_kind(&mut self, name: &str, spec: &UnitType, world: &mut World) -> Result<(), String> {
        let kind = Kind(self.kinds.len() as u16);
        let class = spec.walks().then(|| self.class(spec)).transpose()?;
        let mut template = parts::template(spec, kind, &self.rules);
        custom_fragments::add(spec, &self.rules, world, &mut template)?;
        self.templates.push(template);
        self.kinds.push(KindRules { class, ..KindRules::new(kind, name, spec, &[], self) });
        Ok(())
    }

    fn class(&mut self, spec: &UnitType) -> Result<u8, String> {
        let key = (self.layer_of(spec), Navigator::class_key(spec.radius / self.rules.map.cell));
        if !self.classes.contains(&key) {
            self.classes.push(key);
        }
        let class = self.classes.iter().take(MAX_WIDTHS).position(|&known| known == key);
        let advice = "use larger cells, or fewer sizes of unit";
        class
            .map(|class| class as u8)
            .ok_or(format!("needs a route wider or narrower than {MAX_WIDTHS} others: {advice}"))
    }
}

/// A kind from another battle counts as the last, so that no snapshot or order can cause a panic.
impl Index<Kind> for Roster {
    type Output = KindRules;

    #[inline]
    fn index(&self, kind: Kind) -> &KindRules {
        &self.kinds[usize::from(kind.0).min(self.kinds.len() - 1)]
    }
}

/// The index of a name in a sorted list.
pub(crate) fn number<T>(named: &[(String, T)], name: &str) -> Option<u16> {
    named.binary_search_by_key(&name, |(name, _)| name).ok().map(|at| at as u16)
}
