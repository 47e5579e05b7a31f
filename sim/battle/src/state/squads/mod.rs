//! Units of one team, type and regiment that have the same orders.
//!
//! A unit holds only the number of its squad. So a queue of orders, a route and the progress along
//! it are kept once for thousands, and a squad takes up its next task without a unit being touched.

mod bend;
mod camp;
mod crowd_shape;
mod finder;
mod posts;
mod progress;

pub(crate) use bend::Bend;
pub(crate) use camp::Camp;
pub(crate) use crowd_shape::{CrowdFlow, CrowdShape};
pub(crate) use finder::SquadFinder;
pub(crate) use posts::take_up_posts;
pub(crate) use progress::{BestDistances, Gain, Progress, SquadSums};
use throng_ecs::{Encode, Entity, Fragment, Resource};
use throng_flow::FieldId;
use throng_math::Vec2;

use crate::rules::{Army, Formation, Goal, UnitType};
use crate::state::{Arrangement, Kind, RegimentId, Roster, ShapeId, Team};

/// A unit's squad, as an index into [`Squads`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Member")]
pub(crate) struct SquadMember(pub u32);

/// An entry is `None` once `track_progress` has found that its squad has no members.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Squads")]
pub(crate) struct Squads(pub Vec<Option<Squad>>);

#[derive(Clone, Debug, Default, Encode)]
pub(crate) struct Squad {
    pub team: Team,
    pub kind: Kind,
    /// The first task is under way. With none, the squad is idle.
    pub tasks: Vec<Task>,
    /// Whether `field` and `pursuit_point` have been set for that task.
    pub is_routed: bool,
    field: Option<u32>,
    /// In a pursuit (an `Attack` or a `Seek`): where the enemy was last seen, for units with no flow field to follow.
    pub pursuit_point: Option<Vec2>,
    /// In a pursuit: whether most of its units have no route to any goal.
    pub is_cut_off: bool,
    /// In a pursuit: whether it only wanders, as all the fog has been explored.
    pub is_aimless: bool,
    pub camp: Option<Camp>,
    pub progress: Progress,
    pub regiment: RegimentId,
    pub ranks: Ranks,
    /// Whether any member fought hand to hand at the last count.
    pub is_in_melee: bool,
    /// In a `Seek`: the direction in which most of its members' routes lead, if they agree.
    pub advance: Option<Vec2>,
    pub bends: Vec<Bend>,
}

/// Whether a squad's members have slots round their regiment's anchor, and how strictly they keep them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode)]
pub(crate) enum Ranks {
    #[default]
    None,
    /// They have slots, but go as a crowd until they reach them.
    Broken,
    /// They keep their slots, with no enemy near.
    Marching,
    /// They keep their slots, and step out of them only to fight.
    Fighting,
    /// They keep their slots, and stop only to shoot.
    FallingBack,
}

impl Ranks {
    #[inline]
    pub fn are_kept(self) -> bool {
        matches!(self, Self::Marching | Self::Fighting | Self::FallingBack)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) enum Task {
    /// Stand, and strike what comes within range.
    Hold,
    March(March),
    /// Pursue one unit, until it is dead or hidden.
    Attack(Entity),
    /// March on the nearest enemy, wherever it is.
    Seek,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct March {
    pub to: Vec2,
    pub formation: Formation,
    /// Whether the units stop for enemies on the way.
    pub fights: bool,
    /// Whether the march goes to the back of the queue when it is done.
    pub repeats: bool,
    /// Whether the units set out on their own, when they were shot at. They forget such a march once it is done.
    pub is_response: bool,
    /// Whether the units run because their regiment has routed. It is a response that only a rally ends.
    pub is_flight: bool,
    pub shape: Option<ShapeId>,
    pub width: Option<f32>,
    /// The direction that a formation faces at the end. With `None`, the way that it came.
    pub facing: Option<Vec2>,
    pub pace: Pace,
}

/// How fast a formation goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
pub(crate) enum Pace {
    /// As its slowest type does.
    #[default]
    Slowest,
    /// As its fastest type does, and the others follow.
    Own,
    /// No faster than this many metres a second either, to keep up with other regiments.
    AtMost(f32),
}

impl March {
    pub fn new(to: Vec2, formation: Formation, fights: bool) -> Self {
        Self {
            to,
            formation,
            fights,
            repeats: false,
            is_response: false,
            is_flight: false,
            shape: None,
            width: None,
            facing: None,
            pace: Pace::Slowest,
        }
    }

    pub fn in_ranks(
        to: Vec2,
        Arrangement { formation, shape, width }: Arrangement,
        fights: bool,
    ) -> Self {
        Self { shape, width, ..Self::new(to, formation, fights) }
    }

    pub fn arrangement(&self) -> Arrangement {
        Arrangement { formation: self.formation, shape: self.shape, width: self.width }
    }
}

impl Task {
    /// Whether it is a march on which the units stop for nobody.
    #[inline]
    pub fn is_plain_move(&self) -> bool {
        matches!(self, Self::March(March { fights: false, .. }))
    }

    /// Equal for equal tasks, and seldom for others.
    pub fn digest(&self) -> u64 {
        match self {
            Self::Hold | Self::Seek => 0,
            // Adding 0 makes the two zeros one.
            Self::March(march) => {
                u64::from((march.to.x + 0.0).to_bits()) << 32
                    | u64::from((march.to.y + 0.0).to_bits())
            }
            Self::Attack(target) => target.to_bits(),
        }
    }

    pub fn is_flight(&self) -> bool {
        matches!(self, Self::March(March { is_flight: true, .. }))
    }

    /// What an army does until it is given orders.
    pub fn first_of(army: &Army, spec: &UnitType, roster: &Roster) -> Vec<Self> {
        match army.goal {
            Some(Goal::Point(to)) => {
                vec![Self::March(March::in_ranks(to, Arrangement::of(army, roster), true))]
            }
            Some(Goal::Enemy) => vec![Self::Seek],
            None if spec.patrol.is_some() || spec.sleep.is_some() => Vec::new(),
            None => vec![Self::Hold],
        }
    }
}

impl Squads {
    #[inline]
    pub fn get(&self, member: SquadMember) -> Option<&Squad> {
        self.0.get(member.0 as usize)?.as_ref()
    }

    #[inline]
    pub fn task(&self, member: SquadMember) -> Option<&Task> {
        self.get(member)?.tasks.first()
    }

    pub fn tasks(&self, member: SquadMember) -> &[Task] {
        self.get(member).map_or(&[], |squad| &squad.tasks)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Squad> {
        self.0.iter_mut().flatten()
    }

    /// Keeps the counts of members right until `track_progress` next takes them.
    pub fn transfer(&mut self, from: SquadMember, to: Option<SquadMember>, count: u32) {
        let mut change = |member: SquadMember, by: fn(u32, u32) -> u32| {
            if let Some(Some(squad)) = self.0.get_mut(member.0 as usize) {
                squad.progress.members = by(squad.progress.members, count);
            }
        };
        change(from, u32::saturating_sub);
        to.into_iter().for_each(|to| change(to, u32::saturating_add));
    }

    pub fn regiment(&self, member: SquadMember) -> RegimentId {
        self.get(member).map_or(RegimentId::NONE, |squad| squad.regiment)
    }

    /// The squad with these orders, which is made if there is none.
    pub fn find_or_add(
        &mut self,
        team: Team,
        kind: Kind,
        regiment: RegimentId,
        tasks: &[Task],
    ) -> SquadMember {
        SquadFinder::default().find_or_add(self, (team, kind, regiment), tasks)
    }
}

impl Squad {
    fn new(team: Team, kind: Kind, regiment: RegimentId, tasks: Vec<Task>) -> Self {
        Self { team, kind, regiment, tasks, ..Self::default() }
    }

    #[inline]
    pub fn field(&self) -> Option<FieldId> {
        self.field.map(FieldId::from_bits)
    }

    pub fn set_field(&mut self, field: FieldId) {
        self.field = Some(field.to_bits());
    }

    #[inline]
    pub fn march(&self) -> Option<&March> {
        match self.tasks.first() {
            Some(Task::March(march)) => Some(march),
            _ => None,
        }
    }

    #[inline]
    pub fn is_routing(&self) -> bool {
        self.tasks.first().is_some_and(Task::is_flight)
    }

    /// Whether each member's place is its post: it has no orders, or holds.
    #[inline]
    pub fn keeps_posts(&self) -> bool {
        matches!(self.tasks.first(), None | Some(Task::Hold))
    }

    /// Whether its crowd has come to rest at its last goal. Its members then have posts there.
    #[inline]
    pub fn is_encamped(&self) -> bool {
        self.camp.is_some() && self.progress.has_arrived && self.progress.has_stalled
    }

    /// Whether a response is over, and each member walks back to its own post.
    #[inline]
    pub fn is_going_home(&self) -> bool {
        matches!(self.tasks[..], [Task::March(March { is_response: true, fights: true, .. })])
    }

    /// Goes on to the next task. The last march stays, as the place to return to after a fight.
    pub fn finish_task(&mut self) {
        match &mut self.tasks[..] {
            [] => return,
            [Task::March(march)] if !march.is_response => return march.fights = true,
            [Task::March(March { repeats: true, .. }), ..] => self.tasks.rotate_left(1),
            _ => _ = self.tasks.remove(0),
        }
        self.start_again();
    }

    /// Forgets all that it has of its first task, which is a new one.
    pub fn start_again(&mut self) {
        let members = self.progress.members;
        *self = Self::new(self.team, self.kind, self.regiment, std::mem::take(&mut self.tasks));
        self.progress.members = members;
    }
}
