//! Units of one team and type that have the same orders.
//!
//! A unit holds only the number of its squad. So a queue of orders, a route and the progress along
//! it are kept once for thousands, and a squad takes up its next task without a unit being touched.

mod camp;
mod crowd_shape;
mod progress;

pub(crate) use camp::Camp;
pub(crate) use crowd_shape::{CrowdFlow, CrowdShape};
pub(crate) use progress::{BestDistances, Gain, Progress, SquadSums};
use throng_ecs::{Encode, Entity, Fragment, Resource};
use throng_flow::FieldId;
use throng_math::Vec2;

use crate::rules::{Army, Formation, Goal, UnitType};
use crate::state::{Kind, Team};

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
}

impl March {
    pub fn new(to: Vec2, formation: Formation, fights: bool) -> Self {
        Self { to, formation, fights, repeats: false, is_response: false }
    }
}

impl Task {
    /// Whether it is a march on which the units stop for nobody.
    #[inline]
    pub fn is_plain_move(&self) -> bool {
        matches!(self, Self::March(March { fights: false, .. }))
    }

    /// What an army does until it is given orders.
    pub fn first_of(army: &Army, spec: &UnitType) -> Vec<Self> {
        match army.goal {
            Some(Goal::Point(to)) => {
                vec![Self::March(March::new(to, army.formation, true))]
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

    /// The squad with these orders, which is made if there is none.
    pub fn find_or_add(&mut self, team: Team, kind: Kind, tasks: &[Task]) -> SquadMember {
        let is_it =
            |squad: &Squad| (squad.team, squad.kind) == (team, kind) && squad.tasks == tasks;
        let found = self.0.iter().position(|place| place.as_ref().is_some_and(is_it));
        let at = found.or_else(|| self.0.iter().position(Option::is_none)).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        // New members add to the distance that is left, so the old measurement no longer counts.
        self.0[at].get_or_insert_with(|| Squad::new(team, kind, tasks.to_vec())).progress.restart();
        SquadMember(at as u32)
    }
}

impl Squad {
    fn new(team: Team, kind: Kind, tasks: Vec<Task>) -> Self {
        Self { team, kind, tasks, ..Self::default() }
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

    /// Whether each member has its own formation slot.
    #[inline]
    pub fn has_slots(&self) -> bool {
        self.camp.as_ref().is_some_and(|camp| camp.front.is_some())
            && self.march().is_some_and(|march| march.formation != Formation::Loose)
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
        *self = Self::new(self.team, self.kind, std::mem::take(&mut self.tasks));
    }
}
