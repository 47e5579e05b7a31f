//! The scenario's projectile types, `[projectiles.NAME]`.

use super::damage::DamageForm;
use super::spawn::SPAWNS;
use super::{DISTANCE, Damage, Impact, Look, Spawn};
use throng_schema::{Nested, Number, Optional, Switch, Whole, choice, table};

table! {
    /// A type of projectile. It passes through allies, unless its damage has `friendly_fire`.
    pub struct ProjectileType {
        /// Its path.
        flight: Flight = Flight::Ballistic => Flight::FORM,
        /// Its speed at launch. A curved one covers the straight distance at this speed.
        speed: f32 = 30.0 => Number(0.1..=10_000.0, "m/s"),
        /// Its size.
        radius: f32 = 0.05 => Number(0.0..=50.0, "m"),
        /// What a hit does. If left out, the damage of the attack that it came from.
        damage: Option<Damage> = None => Optional(DamageForm),
        /// What a hit does to a structure or a loose body. If left out, it only stops there.
        impact: Option<Impact> = None => Optional(Nested),
        /// How many units it passes through. It hits each once, and is removed by the next.
        penetration: u16 = 0 => Whole(0..=1000, ""),
        /// It is removed at this age.
        lifespan: f32 = 15.0 => Number(0.0..=3600.0, "s"),
        /// Whether damage with an area also goes off at the end of its lifespan.
        bursts: bool = false => Switch,
        /// It is aimed at a random point this near to its target.
        spread: f32 = 0.0 => DISTANCE,
        /// Whether it is aimed at where a moving target will be.
        leads: bool = true => Switch,
        /// Ballistic: whether it takes the higher of the two arcs.
        lob: bool = false => Switch,
        /// Curved: how far above the straight line it is half way.
        arc: f32 = 0.0 => Number(-500.0..=500.0, "m"),
        /// Curved: how far to the right of that line it is half way, as the viewer shows it.
        bend: f32 = 0.0 => Number(-500.0..=500.0, "m"),
        /// Homing: how fast it turns.
        turn_rate: f32 = 360.0 => Number(0.0..=100_000.0, "degrees a second"),
        /// What appears where it starts.
        on_birth: Vec<Spawn> = Vec::new() => SPAWNS,
        /// What appears where it hits a unit.
        on_hit: Vec<Spawn> = Vec::new() => SPAWNS,
        /// What appears where it ends, for any reason.
        on_removal: Vec<Spawn> = Vec::new() => SPAWNS,
        /// How it is drawn. It plays its idle clip.
        look: Option<Look> = None => Optional(Nested),
    }
}

choice! {
    /// The path of a projectile.
    #[derive(throng_ecs::Encode)]
    pub enum Flight {
        /// It lies on the ground where it was aimed, and hits units that touch it.
        Static = "static",
        /// A parabola through the aim, set by `arc` and `bend`. With neither, a straight line.
        Curved = "curved",
        /// Under gravity. If the aim is too far, it goes at 45°.
        Ballistic = "ballistic",
        /// It turns toward its target, and flies straight on if that dies. A spawned one takes the
        /// nearest enemy within 30 m.
        Homing = "homing",
    }
}
