//! What a player tells units to do.
//!
//! ```
//! use throng_battle::orders::{Action, Selection, UnitOrder};
//! use throng_battle::rules::Formation;
//! use throng_battle::{Battle, Scenario, Simd};
//! use throng_math::vec2;
//! use throng_sim::Player;
//!
//! let mut battle = Battle::new(&Scenario::load("skirmish")?, Simd::detect())?;
//! let knights = Selection::all().only("knight");
//! for order in [
//!     UnitOrder::new(knights, Action::Group(1)),
//!     UnitOrder::new(Selection::group(1), Action::Move(vec2(70.0, 20.0), Formation::Wedge)),
//!     UnitOrder::new(Selection::group(1), Action::Seek).queued(),
//! ] {
//!     battle.runner_mut().submit(0, Player(0), &order)?;
//! }
//! battle.step(&mut ());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;

use throng_ecs::{Encode, Entity};
use throng_math::Vec2;
use throng_sim::Order;

use throng_schema::text::normal_name;

use crate::rules::{Area, Formation, Stance};
use crate::state::{AbilityId, Arrangement, Kind, RegimentId, ShapeId, Team};

/// The most ids in one order. To select more units, use a group, a region or [`Battle::select`](crate::Battle::select).
pub const MAX_IDS: usize = 1024;
/// The most bytes in which one selection from [`Battle::select`](crate::Battle::select) lists its
/// units. An order for it stays under 32 KiB.
pub const MAX_LIST_BYTES: usize = 32_000;
/// The most orders that a unit can have waiting, with the one under way.
pub const MAX_QUEUE: usize = 32;

/// An order for some of a player's units.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct UnitOrder {
    pub(crate) units: Selection,
    pub(crate) action: Action,
    pub(crate) queued: bool,
}

impl Order for UnitOrder {
    const NAME: &str = "battle::UnitOrder";
}

impl UnitOrder {
    /// An order that replaces all of the units' orders.
    pub fn new(units: Selection, action: Action) -> Self {
        Self { units, action, queued: false }
    }

    /// An order for new units, round a point that their team can see. The
    /// scenario must allow it with `may_spawn`.
    pub fn spawn(team: Team, kind: Kind, count: u32, at: Vec2, group: Option<u16>) -> Self {
        Self::new(Selection::all().of(team), Action::Spawn { kind, count, at, group })
    }

    /// The same order, to start when the units have finished their other orders. A hold or a seek never finishes, so
    /// this order replaces it.
    pub fn queued(self) -> Self {
        Self { queued: true, ..self }
    }
}

/// What units are told to do.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
#[non_exhaustive]
pub enum Action {
    /// Go to a point, and fight nobody on the way.
    Move(Vec2, Formation),
    /// Go to a point, fighting what they meet.
    AttackMove(Vec2, Formation),
    /// Pursue one enemy, until it is dead, hidden by fog or found to be out of reach.
    Attack(Entity),
    /// March on the nearest enemy, again and again. In fog with none in view, they explore.
    Seek,
    /// Stand, and strike what is in range.
    Hold,
    /// Forget all orders. They then chase what they see, or patrol if their type does.
    Stop,
    /// Attack-move to a point and back, for ever. Queued after a patrol, it adds a point to it.
    Patrol(Vec2),
    /// Become the only members of this group, from 1 up; 0 is no group. A unit is in one group at most.
    Group(u16),
    /// See [`UnitOrder::spawn`].
    #[non_exhaustive]
    Spawn {
        /// Their type.
        kind: Kind,
        /// How many.
        count: u32,
        /// Where.
        at: Vec2,
        /// The group that they join.
        group: Option<u16>,
    },
    /// Take a stance. Their other orders stay.
    Stance(Stance),
    /// Use an ability whose target is the unit itself.
    Use(AbilityId),
    /// Use an ability on a unit. Those out of range drop their orders, and go there first.
    UseOn(AbilityId, Entity),
    /// Use an ability on a point. Those out of range drop their orders, and go there first.
    UseAt(AbilityId, Vec2),
    /// A move or an attack-move with a facing, a width, a shape or a pace.
    March(MarchOrder),
    /// Become this many regiments, side by side, from 1 to 1,024. They keep their orders, and seek in this
    /// formation.
    Regiments(u16, Formation),
}

/// A march in formation.
///
/// ```
/// use throng_battle::orders::{Action, MarchOrder};
/// use throng_battle::rules::Formation;
/// use throng_math::vec2;
///
/// let march = MarchOrder::new(vec2(90.0, 40.0), Formation::Line).facing(vec2(0.0, 1.0)).width(60.0);
/// let action = Action::March(march.fighting());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub struct MarchOrder {
    pub(crate) to: Vec2,
    pub(crate) arrangement: Arrangement,
    pub(crate) facing: Option<Vec2>,
    pub(crate) fights: bool,
    pub(crate) own_pace: bool,
}

impl MarchOrder {
    /// What [`Action::Move`] does.
    pub fn new(to: Vec2, formation: Formation) -> Self {
        Self {
            to,
            arrangement: Arrangement::plain(formation),
            facing: None,
            fights: false,
            own_pace: false,
        }
    }

    /// The units fight what they meet.
    pub fn fighting(self) -> Self {
        Self { fights: true, ..self }
    }

    /// The formation ends facing this direction, which may have any length but 0.
    pub fn facing(self, direction: Vec2) -> Self {
        Self { facing: Some(direction), ..self }
    }

    /// The whole front is this many metres wide.
    pub fn width(self, metres: f32) -> Self {
        Self { arrangement: Arrangement { width: Some(metres), ..self.arrangement }, ..self }
    }

    /// Each regiment takes one of the scenario's own shapes, in place of the formation.
    pub fn shape(self, shape: ShapeId) -> Self {
        Self { arrangement: Arrangement { shape: Some(shape), ..self.arrangement }, ..self }
    }

    /// Each type goes at its own speed, and not at that of the slowest.
    pub fn at_own_pace(self) -> Self {
        Self { own_pace: true, ..self }
    }
}

/// Which units an order is for. It is resolved inside the simulation, in the order's tick, among the
/// units of the player who gave it.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct Selection {
    pub(crate) scope: Scope,
    pub(crate) team: Option<Team>,
    pub(crate) label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Encode)]
pub(crate) enum Scope {
    All,
    Group(u16),
    Ids(Vec<Entity>),
    Region(Area),
    Picked(Picked),
    Regiment(RegimentId),
}

impl Selection {
    /// All of the player's units.
    pub fn all() -> Self {
        Self { scope: Scope::All, team: None, label: None }
    }

    /// The units in a group.
    pub fn group(number: u16) -> Self {
        Self { scope: Scope::Group(number), ..Self::all() }
    }

    /// The members of a regiment.
    pub fn regiment(id: RegimentId) -> Self {
        Self { scope: Scope::Regiment(id), ..Self::all() }
    }

    /// Up to [`MAX_IDS`] units. The dead are skipped; if any is another player's, the order is refused.
    pub fn ids(ids: impl IntoIterator<Item = Entity>) -> Self {
        Self { scope: Scope::Ids(ids.into_iter().collect()), ..Self::all() }
    }

    /// The units whose centres are in an area.
    pub fn region(area: Area) -> Self {
        Self { scope: Scope::Region(area), ..Self::all() }
    }

    /// Keeps only the units of this team.
    pub fn of(self, team: Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Keeps only the units of the type with this name, or with this tag.
    pub fn only(self, label: &str) -> Self {
        Self { label: Some(normal_name(label)), ..self }
    }
}

/// Why an order was refused.
#[derive(Clone, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub enum Refusal {
    /// It names a unit or a team of another player.
    NotYours,
    /// Its target is dead, hidden by fog, or not one that the order can have.
    NoTarget,
    /// It would spawn in fog.
    Hidden,
    /// It would spawn more than the scenario allows.
    NoAllowance,
    /// It has more than [`MAX_IDS`] ids or [`MAX_LIST_BYTES`], or would make a queue longer than
    /// [`MAX_QUEUE`].
    TooLong,
    /// It has a point beyond 10⁶ m or at NaN, a type, tag or shape that this battle lacks, a facing, width
    /// or count that cannot be, or an unreadable list of units.
    Malformed,
    /// A game's own validator refused it, for this reason.
    Game(String),
    /// None of its units has that ability cooled down and paid for.
    NotReady,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotYours => "those are another player's units",
            Self::NoTarget => "there is no such enemy in view",
            Self::Hidden => "that place is in fog",
            Self::NoAllowance => "the scenario does not allow that many to be spawned",
            Self::TooLong => "it names too many units, or their queue is full",
            Self::Malformed => "it names a place, type or tag that cannot be",
            Self::Game(reason) => reason,
            Self::NotReady => "none of those units can use that ability now",
        })
    }
}

/// Any set of units, as runs of entity indices, and the tick in which it was picked.
///
/// A run may cover indices that were free or another player's. A unit that has such an index later is younger than
/// the pick, or is not the player's, so it is still left out. Units born in the tick of the pick may not all have
/// existed yet, so they are listed separately, and exactly.
#[derive(Clone, Debug, PartialEq, Encode)]
pub(crate) struct Picked {
    pub tick: u64,
    /// The runs, as `command/picked.rs` encodes them.
    pub code: Vec<u8>,
}
