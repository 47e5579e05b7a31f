//! What happened in a tick, for the host game.

use throng_ecs::{Encode, Entity, Resource};
use throng_math::{Vec2, Vec3};
use throng_sim::Player;

use crate::state::orders::Refusal;
use crate::state::{AbilityId, Elements, Identity, Kind, MoraleState, RegimentId, Team};

/// The resource that holds the events of the tick under way, or of the last one between ticks.
///
/// `Runner::advance` may run several ticks. To get the events of all of them, read this from a local processor in
/// `Stage::Network`.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Events")]
pub struct Events(pub(crate) Vec<Event>);

impl Events {
    /// The events in the order in which they happened.
    pub fn all(&self) -> &[Event] {
        &self.0
    }
}

/// Something that happened. Names are numbers, so only `Refused` and `Said`, which carry text, own any memory.
#[derive(Clone, Debug, PartialEq, Encode)]
#[non_exhaustive]
pub enum Event {
    /// A unit has begun its first tick in the battle. The units of tick 0 raise no event.
    #[non_exhaustive]
    Spawned {
        /// The unit.
        unit: Identity,
        /// Where its feet are.
        position: Vec3,
    },
    /// A unit attacked: it struck a blow, or launched a projectile.
    #[non_exhaustive]
    Attacked {
        /// The attacker.
        unit: Identity,
        /// What it aimed at.
        target: Entity,
        /// The weapon, as its place in [`UnitType::weapons`](crate::rules::UnitType::weapons).
        weapon: u8,
        /// Where the attacker's feet were.
        position: Vec3,
    },
    /// A unit was hit. Damage over time raises no events.
    ///
    /// Past 65,536 hits in a tick, and two more for each unit, one event sums each victim's further hits. It
    /// names the last attacker.
    #[non_exhaustive]
    Hit {
        /// The victim.
        unit: Identity,
        /// Who dealt it.
        by: Option<Identity>,
        /// The health that it lost.
        damage: f32,
        /// Whether it was a critical hit.
        critical: bool,
        /// Its types of damage.
        elements: Elements,
        /// The attacker's weapon, if the hit came from one.
        weapon: Option<u8>,
        /// Where the victim was hit.
        position: Vec3,
    },
    /// A unit died. Its entity is gone when the tick ends.
    #[non_exhaustive]
    Died {
        /// The unit.
        unit: Identity,
        /// Where its feet were.
        position: Vec3,
        /// Why.
        cause: Cause,
    },
    /// A projectile ended.
    #[non_exhaustive]
    Impact {
        /// Its entity, which is gone when the tick ends.
        projectile: Entity,
        /// The index of its type in `Rules::projectiles`.
        type_index: u16,
        /// The unit that it came from.
        by: Identity,
        /// Where.
        position: Vec3,
    },
    /// A unit picked up loot.
    #[non_exhaustive]
    Collected {
        /// The unit.
        unit: Identity,
        /// The index of the item's type in `Rules::items`.
        item_index: u16,
        /// How many.
        count: u32,
        /// Where they lay.
        position: Vec2,
    },
    /// A wave was sent.
    #[non_exhaustive]
    Wave {
        /// The army's index in the scenario, from 0.
        army: u32,
        /// Which of its waves, from 0.
        number: u64,
    },
    /// The units of one type that shared a march have finished it.
    #[non_exhaustive]
    Arrived {
        /// Their team.
        team: Team,
        /// Their type.
        kind: Kind,
        /// Where they were sent.
        to: Vec2,
    },
    /// An order was refused, and did nothing.
    #[non_exhaustive]
    Refused {
        /// Who gave it.
        player: Player,
        /// Why.
        reason: Refusal,
    },
    /// A script said something to the players.
    #[non_exhaustive]
    Said {
        /// One line.
        text: String,
    },
    /// A unit used an ability.
    #[non_exhaustive]
    Used {
        /// The unit.
        unit: Identity,
        /// The ability.
        ability: AbilityId,
        /// The unit that it was used on, unless that was a point.
        target: Option<Entity>,
        /// Where it was used.
        position: Vec3,
    },
    /// A unit that a script deployed has begun its first tick. The units of one deployment come one after another.
    ///
    /// It is raised only in a battle whose scripts or triggers handle it.
    #[non_exhaustive]
    Deployed {
        /// The unit.
        unit: Identity,
        /// The number that `deploy` returned.
        deployment: u32,
    },
    /// A regiment has begun to waver, has routed, or has steadied.
    #[non_exhaustive]
    Morale {
        /// The regiment.
        regiment: RegimentId,
        /// Its team.
        team: Team,
        /// How it is now.
        state: MoraleState,
        /// The mean of its members' positions.
        position: Vec2,
    },
}

/// Why a unit died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub enum Cause {
    /// Damage, from this unit if from any.
    Damage(Option<Identity>),
    /// Its own attack.
    Suicide,
    /// Its lifespan ran out.
    Age,
    /// It was below the kill height.
    Depth,
}
