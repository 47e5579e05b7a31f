//! The queues that lead from a hit to its results: hits, then afflictions, knockbacks and casualties.

use throng_ecs::{Encode, Entity, Plain, Resource};
use throng_math::{Vec2, Vec3, max};

use crate::rules::Damage;
use crate::state::{Cause, Elements, Identity, Profile};

/// The most slows on one unit, and the most doses of damage over time.
const MAX_STACK: usize = 32;

/// The resource that queues hits. They land in the next `Damage` stage.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Hits")]
pub struct Hits(pub(crate) Vec<Hit>);

impl Hits {
    /// Hits one unit, whatever the damage's radius and beam. Knockback is along `direction`.
    pub fn strike(
        &mut self,
        by: Option<Identity>,
        victim: Entity,
        direction: Vec2,
        damage: Damage,
    ) {
        let damage = Damage { radius: 0.0, beam: 0.0, ..damage.bounded() };
        self.0.push(Hit { damage, by, victim, at: Vec3::ZERO, direction: direction.extend(0.0) });
    }

    /// Hits all units within the damage's radius of a point, or on its beam from there along `direction`.
    /// With no attacker, it spares nobody.
    pub fn blast(&mut self, by: Option<Identity>, at: Vec3, direction: Vec3, damage: Damage) {
        self.0.push(Hit { damage: damage.bounded(), by, victim: Entity::NONE, at, direction });
    }
}

/// A hit that brings its own damage.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Hit {
    pub damage: Damage,
    pub by: Option<Identity>,
    /// The victim, if the damage has no area.
    pub victim: Entity,
    pub at: Vec3,
    /// The direction of the beam or the knockback. It need not be a unit vector.
    pub direction: Vec3,
}

/// The hits of units' weapons and abilities. They land after the [`Hits`].
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Blows")]
pub(crate) struct Blows {
    pub on_units: Vec<Blow>,
    /// Their victims are [`StructureTarget`](crate::state::StructureTarget)s.
    pub on_structures: Vec<Blow>,
}

/// A hit whose damage is in the roster.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Blow {
    pub by: Identity,
    pub source: Source,
    /// The type of the projectile that carried it.
    pub projectile: Option<u16>,
    /// These three are as in a [`Hit`].
    pub victim: Entity,
    pub at: Vec3,
    pub direction: Vec3,
    /// The normal damage that a charge adds.
    pub charge: f32,
}

/// The weapon or ability that a blow or a projectile came from. The default is the first weapon of a plain unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
#[repr(C)]
pub(crate) struct Source {
    /// The share that higher ground adds to the damage.
    pub edge: f32,
    /// The profile that the attacker had then.
    pub profile: Profile,
    /// An index into the attacker's payloads.
    pub payload: u16,
}

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Affliction {
    pub victim: Identity,
    pub effect: Effect,
    pub ticks: u32,
}

/// The victim's resistances have been applied to these numbers.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) enum Effect {
    Slow(f32),
    /// The damage in a tick, who caused it, and what it is made of.
    Harm(f32, Option<Identity>, Elements),
}

/// All slows and damage over time. Few units have any at one time, so they are a list and not a fragment.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Afflictions")]
pub(crate) struct Afflictions(pub Vec<Affliction>);

impl Afflictions {
    /// Keeps each unit's latest [`MAX_STACK`] of each type. The list stays sorted, so the next sort is quick.
    pub fn drop_oldest(&mut self) {
        let stack = |it: &Affliction| (it.victim.entity, matches!(it.effect, Effect::Slow(_)));
        self.0.sort_by_key(stack);
        if self.0.windows(MAX_STACK + 1).any(|run| stack(&run[0]) == stack(&run[MAX_STACK])) {
            let stacks = self.0.chunk_by(|a, b| stack(a) == stack(b));
            self.0 = stacks
                .flat_map(|own| &own[own.len().saturating_sub(MAX_STACK)..])
                .copied()
                .collect();
        }
    }
}

/// A push on a unit, with its resistance applied. `knock_back` carries it out.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Knockback {
    pub unit: Entity,
    pub offset: Vec2,
    pub launch: f32,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Shoves")]
pub(crate) struct Knockbacks(pub Vec<Knockback>);

impl Knockbacks {
    /// Leaves one knockback for each unit: the sum of its offsets, with its strongest launch.
    pub fn sum_by_unit(&mut self) {
        self.0.sort_by_key(|knockback| knockback.unit);
        self.0.dedup_by(|later, sum| {
            if later.unit == sum.unit {
                sum.offset += later.offset;
                sum.launch = max(sum.launch, later.launch);
            }
            later.unit == sum.unit
        });
    }
}

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Casualty {
    pub entity: Entity,
    pub cause: Cause,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Casualties")]
pub(crate) struct Casualties(pub Vec<Casualty>);

impl Casualties {
    /// A unit may be added for several causes. The first cause is the one reported.
    pub fn add(&mut self, entity: Entity, cause: Cause) {
        self.0.push(Casualty { entity, cause });
    }
}
