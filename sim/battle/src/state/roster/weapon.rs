//! A weapon as the processors need it, and a unit's choice among its weapons.

use throng_crowd::Turn;
use throng_math::{max, min};

use super::{KindRules, Roster, has_label, number};
use crate::rules::{Attack, Flight, HighGround, ProjectileType, UnitType};
use crate::state::{AttackTimes, Capsule, Magazines, Turrets, Victim};

/// An attack starts this far beyond its reach. Contacts keep units apart, so without this margin rounding would decide
/// whether a unit with no range can attack.
pub(crate) const RANGE_TOLERANCE: f32 = 0.002;
/// A weapon of more range than this is *ranged*, as is any with a projectile.
const MELEE_RANGE: f32 = 3.0;
/// A shooter comes within this share of the farthest that its ballistic projectile can fly.
const SURE_THROW: f32 = 0.97;

#[derive(Debug)]
pub(crate) struct Weapon {
    pub range: f32,
    pub least_range: f32,
    pub leeway: f32,
    pub times: AttackTimes,
    pub ammunition: Option<u32>,
    pub suicide: bool,
    pub on_the_move: bool,
    pub is_ranged: bool,
    /// Whether it holds back a shot at a target that earlier shots will kill.
    pub avoids_overkill: bool,
    pub turret: Option<Turn>,
    /// Its place in the unit's [`Turrets`] if it is on one, or else in its [`Magazines`].
    pub slot: usize,
    pub projectile: Option<u16>,
    pub high_ground: Option<HighGround>,
    pub breaks_structures: bool,
    /// For a ballistic projectile: the farthest that it flies on level ground.
    pub throw: Option<f32>,
    /// A target in plain view can be hit if its distance and its height above the shooter add up to less than this.
    pub sure_range: f32,
    /// Walkers stop at the edge of a cell that a structure closes, so its reach is longer by this against one.
    cell: f32,
    /// By kind: whether the filters let it be used on that kind.
    pub passes: Vec<bool>,
}

/// Some of a unit's weapons, as a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WeaponSet(pub u8);

impl WeaponSet {
    #[inline]
    pub fn only(weapon: u8) -> Self {
        Self(1 << (weapon % 8))
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The weapon for a target, and the greatest distance between the two centres at which it can be used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeaponChoice {
    pub weapon: u8,
    pub reach: f32,
    /// Whether the target is within that reach, and not within the weapon's least range.
    pub is_in_range: bool,
    pub is_too_near: bool,
}

impl Weapon {
    pub(super) fn all_of(spec: &UnitType, roster: &Roster) -> Vec<Self> {
        let weapon = |(at, attack): (usize, &Attack)| {
            let is_alike = |other: &&Attack| other.turret.is_some() == attack.turret.is_some();
            Self::new(attack, spec.weapons().take(at).filter(is_alike).count(), spec, roster)
        };
        spec.weapons().enumerate().map(weapon).collect()
    }

    fn new(attack: &Attack, slot: usize, spec: &UnitType, roster: &Roster) -> Self {
        let rules = &roster.rules;
        let shot = attack.projectile.as_ref().and_then(|name| rules.projectiles.get(name));
        let seconds = [attack.aim, attack.wind_up, attack.recover, attack.cooldown];
        let thrown = shot.filter(|shot| shot.flight == Flight::Ballistic);
        let is_ranged = shot.is_some() || attack.range > MELEE_RANGE;
        let damage = shot.and_then(|shot| shot.damage).or(attack.damage);
        let lies_in_wait = shot.is_some_and(|shot| shot.flight == Flight::Static);
        Self {
            range: attack.range,
            least_range: attack.least_range,
            leeway: attack.leeway,
            times: AttackTimes::new(seconds, rules.tick_rate),
            ammunition: attack.ammunition,
            suicide: attack.suicide,
            on_the_move: attack.on_the_move,
            is_ranged,
            avoids_overkill: is_ranged
                && !attack.suicide
                && !lies_in_wait
                && damage.is_some_and(|it| !it.has_area()),
            sure_range: shot.map_or(f32::INFINITY, |shot| sure_range(shot, rules.gravity)),
            cell: rules.map.cell,
            turret: attack.turret.map(|it| Turn::new(it.turn_rate.to_radians() / roster.rate())),
            slot,
            projectile: attack
                .projectile
                .as_ref()
                .and_then(|name| number(&roster.projectiles, name)),
            high_ground: attack.high_ground.filter(|_| spec.altitude.is_none()),
            breaks_structures: shot.map_or(attack.impact, |shot| shot.impact).is_some(),
            throw: thrown.map(|shot| shot.speed * shot.speed / rules.gravity),
            passes: rules
                .units
                .iter()
                .map(|(name, other)| passes(spec, Some(attack), name, other))
                .collect(),
        }
    }

    /// Its range from the highest ground.
    pub fn longest_range(&self) -> f32 {
        self.range + self.high_ground.map_or(0.0, |edge| edge.range * edge.most)
    }

    /// The metres of higher ground that count against a victim.
    #[inline]
    pub fn height_over(&self, own: &Capsule, victim: &Victim<'_>) -> f32 {
        self.high_ground.map_or(0.0, |edge| {
            let altitude = victim.rules.and_then(|rules| rules.spec.altitude).unwrap_or(0.0);
            min(max(0.0, own.foot.z - victim.body.foot.z + altitude), edge.most)
        })
    }

    /// The greatest distance between the two centres at which it can be used. `None` if the victim is too high.
    #[inline]
    pub fn reach(&self, own: &Capsule, victim: &Victim<'_>) -> Option<f32> {
        let gained =
            self.high_ground.map_or(0.0, |edge| edge.range * self.height_over(own, victim));
        let margin = if victim.rules.is_none() { self.cell } else { 0.0 };
        let reach = self.range + gained + margin + own.radius + victim.body.radius;
        let Some(throw) = self.throw else { return Some(reach) };
        // All that a ballistic projectile can reach lies under a parabola whose top is half its throw.
        let spare = throw - 2.0 * (victim.body.middle().z - own.eye().z);
        (spare > 0.0).then(|| min(reach, SURE_THROW * (throw * spare).sqrt()))
    }
}

/// A path that never dips below the line of sight needs no trace, and one well within the projectile's limits needs
/// no test of those.
fn sure_range(shot: &ProjectileType, gravity: f32) -> f32 {
    const MARGIN: f32 = 0.7;
    let flown = MARGIN * MARGIN * shot.speed * shot.lifespan;
    match shot.flight {
        Flight::Static => f32::INFINITY,
        Flight::Curved if shot.bend != 0.0 || shot.arc < 0.0 => 0.0,
        Flight::Curved | Flight::Homing => flown,
        Flight::Ballistic if shot.lob && 2.0 * shot.speed > gravity * shot.lifespan => 0.0,
        Flight::Ballistic => min(flown, MARGIN * shot.speed * shot.speed / gravity),
    }
}

/// Whether a unit's filters, and those of a weapon, let it target another type.
pub(super) fn passes(
    seeker: &UnitType,
    attack: Option<&Attack>,
    name: &str,
    other: &UnitType,
) -> bool {
    let is = |label: &String| has_label(name, other, label);
    let fits = |only: &[String], ignore: &[String]| {
        (only.is_empty() || only.iter().any(is)) && !ignore.iter().any(is)
    };
    let (filter, own) = (&seeker.targeting, attack.and_then(|attack| attack.targets.as_ref()));
    let reaches_up = seeker.altitude.is_some() || attack.is_some_and(|it| it.projectile.is_some());
    let is_in_layer = match other.altitude {
        Some(_) => own.and_then(|own| own.air).or(filter.air).unwrap_or(reaches_up),
        None => filter.ground && own.is_none_or(|own| own.ground),
    };
    other.targetable
        && is_in_layer
        && fits(&filter.only, &filter.ignore)
        && own.is_none_or(|own| fits(&own.only, &own.ignore))
}

impl KindRules {
    /// The weapons of a set, with their numbers.
    #[inline]
    pub fn weapons_in(&self, set: WeaponSet) -> impl Iterator<Item = (u8, &Weapon)> {
        (0..)
            .zip(&self.weapons)
            .filter(move |&(number, _)| !set.and(WeaponSet::only(number)).is_empty())
    }

    #[inline]
    pub fn weapons_where(&self, test: impl Fn(&Weapon) -> bool) -> WeaponSet {
        WeaponSet(
            self.weapons.iter().rev().fold(0, |set, weapon| set << 1 | u8::from(test(weapon))),
        )
    }

    /// The longest range of the weapons of a set, from the highest ground.
    #[inline]
    pub fn range_of(&self, set: WeaponSet) -> f32 {
        self.weapons_in(set).map(|(_, weapon)| weapon.longest_range()).fold(0.0, max)
    }

    /// The weapons that have ammunition left.
    #[inline]
    pub fn loaded(&self, magazines: Option<&Magazines>, turrets: Option<&Turrets>) -> WeaponSet {
        self.weapons_where(|weapon| {
            let spent = || match weapon.turret {
                Some(_) => turrets.and_then(|it| it.0.get(weapon.slot)).map(|it| it.spent),
                None => magazines.map(|it| it.spent[weapon.slot]),
            };
            weapon.ammunition.is_none_or(|most| spent().is_some_and(|spent| spent < most))
        })
    }

    /// Of the weapons in range, one on the body comes first, and then the shortest. With none in range, it is the one
    /// that reaches farthest, and last of all one for which the victim is too near.
    #[inline]
    pub fn choose_weapon(
        &self,
        set: WeaponSet,
        own: &Capsule,
        victim: &Victim<'_>,
    ) -> Option<WeaponChoice> {
        let distance = own.position().distance(victim.body.position());
        let mut best: Option<((u8, f32), WeaponChoice)> = None;
        for (number, weapon) in self.weapons_in(set) {
            let Some(reach) = weapon.reach(own, victim) else { continue };
            let gap = distance - own.radius - victim.body.radius;
            let is_too_near = weapon.least_range > 0.0 && gap < weapon.least_range;
            let is_in_range = !is_too_near && distance <= reach + RANGE_TOLERANCE;
            let order = match (is_in_range, is_too_near) {
                (true, _) => (u8::from(weapon.turret.is_some()), weapon.range),
                (false, false) => (2, -reach),
                (false, true) => (3, weapon.least_range),
            };
            if best.is_none_or(|(least, _)| order < least) {
                best =
                    Some((order, WeaponChoice { weapon: number, reach, is_in_range, is_too_near }));
            }
        }
        best.map(|(_, choice)| choice)
    }
}
