//! The roster is the rules as the processors need them: numbers for names, and ticks for seconds.

mod custom_fragments;

use std::f32::consts::PI;
use std::ops::Index;
use std::sync::Arc;

use throng_crowd::{Gait, Turn};
use throng_ecs::{Resource, Template, World};
use throng_flow::Navigator;
use throng_math::{Vec3, cos, max};
use throng_sim::Player;

use crate::rules::{Damage, ItemType, ProjectileType, Rules, TeamRules, UnitType};
use crate::state::{Capsule, Health, Kind, Stagger, Team, template};

/// The most size classes of route. Each has a coarse graph of the whole map.
const MAX_WIDTHS: usize = 32;

#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Roster")]
pub(crate) struct Roster {
    pub rules: Rules,
    /// These three lists are sorted by name.
    pub kinds: Vec<KindRules>,
    pub projectiles: Vec<(String, ProjectileType)>,
    pub items: Vec<(String, ItemType)>,
    /// The width of each size class of the navigator.
    pub widths: Vec<u32>,
    /// By team: its *side*, which is the lowest team in its alliance.
    sides: [u8; 256],
    /// By team: the player that commands it.
    players: [Player; 256],
}

/// One unit type. Lengths are in metres, and times in ticks.
#[derive(Debug)]
pub(crate) struct KindRules {
    pub gait: Gait,
    pub turn: Turn,
    pub height: f32,
    /// How far it looks for targets, between the two surfaces. It is at least its range.
    pub sight: f32,
    pub targeting_period: u32,
    /// The cosine of half its angle of view; `None` if it looks all round.
    pub cosine: Option<f32>,
    /// By kind: whether it may target units of that kind.
    pub can_target_kind: Vec<bool>,
    /// Whether it may target every kind, at any angle and height.
    pub targets_any: bool,
    pub weapon: Option<Weapon>,
    /// Its size class, as an index into [`Roster::widths`], for a type that follows flow fields.
    pub class: Option<u8>,
    pub name: String,
    pub spec: UnitType,
    pub template: Template,
}

/// An attack, with its times in ticks.
#[derive(Debug)]
pub(crate) struct Weapon {
    pub range: f32,
    pub leeway: f32,
    pub aim: u32,
    pub wind_up: u32,
    pub recover: u32,
    /// The ticks from a hit until it can aim again.
    pub rest: u32,
    pub suicide: bool,
    pub projectile: Option<u16>,
    pub damage: Option<Arc<Damage>>,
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
        let mut roster = Self {
            rules: rules.clone(),
            kinds: Vec::new(),
            projectiles: rules.projectiles.clone().into_iter().collect(),
            items: rules.items.clone().into_iter().collect(),
            widths: Vec::new(),
            sides,
            players,
        };
        for (name, spec) in &rules.units {
            let kind = roster.compile(name, spec, world).map_err(|cause| (name.clone(), cause))?;
            roster.kinds.push(kind);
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

    pub fn gaits(&self) -> Vec<Gait> {
        self.kinds.iter().map(|kind| kind.gait).collect()
    }

    /// Ticks in a second.
    #[inline]
    pub fn rate(&self) -> f32 {
        self.rules.tick_rate as f32
    }

    pub fn ticks(&self, seconds: f32) -> u64 {
        self.rules.ticks(seconds).into()
    }

    /// Whether any unit type passes a test. A processor that no type needs returns at once.
    pub fn any(&self, test: impl Fn(&UnitType) -> bool) -> bool {
        self.kinds.iter().any(|kind| test(&kind.spec))
    }

    fn compile(
        &mut self,
        name: &str,
        spec: &UnitType,
        world: &mut World,
    ) -> Result<KindRules, String> {
        let (gait, weapon) = (self.gait(spec), self.weapon(spec));
        let class =
            (!gait.flies && gait.speed > 0.0).then(|| self.class(gait.radius)).transpose()?;
        let mut template = template();
        template.with(Health(spec.health)).with(Kind(self.kinds.len() as u16));
        custom_fragments::add(spec, &self.rules, world, &mut template)?;
        let period = spec.targeting.cooldown.map(|seconds| self.rules.ticks(seconds).max(1));
        let angle = spec.targeting.angle;
        let can_target_kind: Vec<bool> =
            self.rules.units.iter().map(|(name, other)| can_target(spec, name, other)).collect();
        Ok(KindRules {
            gait,
            turn: Turn::new(gait.turn),
            height: spec.body_height(),
            sight: max(spec.sight, weapon.as_ref().map_or(0.0, |weapon| weapon.range)),
            targeting_period: period.unwrap_or(Stagger::PERIOD),
            cosine: (angle < 360.0).then(|| cos(0.5 * angle.to_radians())),
            targets_any: angle >= 360.0
                && spec.targeting.height.is_none()
                && !can_target_kind.contains(&false),
            can_target_kind,
            weapon,
            class,
            name: name.to_owned(),
            spec: spec.clone(),
            template,
        })
    }

    fn gait(&self, spec: &UnitType) -> Gait {
        let (mut gait, rate) = (Gait::new(spec.radius, spec.speed / self.rate()), self.rate());
        gait.inverse_mass = 1.0 / spec.mass.unwrap_or(500.0 * spec.radius * spec.radius);
        gait.acceleration = spec.acceleration / (rate * rate);
        gait.braking = spec.braking / (rate * rate);
        gait.turn = spec.turn_rate.map_or(PI, |degrees| degrees.to_radians() / rate);
        (gait.flies, gait.avoids) = (spec.altitude.is_some(), spec.avoids);
        gait
    }

    fn weapon(&self, spec: &UnitType) -> Option<Weapon> {
        let attack = spec.attack.as_ref()?;
        let [aim, wind_up, recover, cooldown] =
            [attack.aim, attack.wind_up, attack.recover, attack.cooldown]
                .map(|it| self.rules.ticks(it));
        Some(Weapon {
            range: attack.range,
            leeway: attack.leeway,
            aim,
            wind_up,
            recover,
            rest: recover + cooldown,
            suicide: attack.suicide,
            projectile: attack.projectile.as_ref().and_then(|name| number(&self.projectiles, name)),
            damage: attack.damage.map(Arc::new),
        })
    }

    fn class(&mut self, radius: f32) -> Result<u8, String> {
        let width = Navigator::class_key(radius / self.rules.map.cell);
        if !self.widths.contains(&width) {
            self.widths.push(width);
        }
        let class = self.widths.iter().take(MAX_WIDTHS).position(|&known| known == width);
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

impl KindRules {
    #[inline]
    pub fn body_at(&self, foot: Vec3) -> Capsule {
        Capsule { foot, radius: self.gait.radius, height: self.height }
    }

    /// Whether this is its name or one of its tags.
    pub fn is(&self, label: &str) -> bool {
        has_label(&self.name, &self.spec, label)
    }

    #[inline]
    pub fn can_target(&self, other: Kind) -> bool {
        self.can_target_kind.get(usize::from(other.0)) == Some(&true)
    }
}

/// The index of a name in a sorted list.
pub(crate) fn number<T>(named: &[(String, T)], name: &str) -> Option<u16> {
    named.binary_search_by_key(&name, |(name, _)| name).ok().map(|at| at as u16)
}

fn has_label(name: &str, spec: &UnitType, label: &str) -> bool {
    name == label || spec.tags.contains(label)
}

fn can_target(seeker: &UnitType, name: &str, other: &UnitType) -> bool {
    let (filter, is) = (&seeker.targeting, |label: &String| has_label(name, other, label));
    let shoots = seeker.attack.as_ref().is_some_and(|attack| attack.projectile.is_some());
    let air = filter.air.unwrap_or(shoots || seeker.altitude.is_some());
    (if other.altitude.is_some() { air } else { filter.ground })
        && (filter.only.is_empty() || filter.only.iter().any(is))
        && !filter.ignore.iter().any(is)
}
