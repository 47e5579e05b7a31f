//! Units of one team and type that have the same orders.
//!
//! A unit holds only the number of its squad. So a queue of orders, a route and the progress along
//! it are kept once for thousands, and a squad takes up its next task without a unit being touched.

mod camp;
mod crowd_shape;
mod progress;

pub(crate) use camp::Camp;
pub(crate) use crowd_shape::{Flow, Huddle};
pub(crate) use progress::{Count, Gain, Progress, Record};
use throng_ecs::{Encode, Entity, Fragment, Resource};
use throng_flow::FieldId;
use throng_math::Vec2;

use crate::rules::{Army, Formation, Goal, UnitType};
use crate::state::{Kind, Team};

/// A position in [`Squads`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Member")]
pub(crate) struct Member(pub u32);

/// A place is empty once its squad has been found to have no members.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Squads")]
pub(crate) struct Squads(pub Vec<Option<Squad>>);

#[derive(Clone, Debug, Encode)]
pub(crate) struct Squad {
    pub team: Team,
    pub kind: Kind,
    /// The first is under way. With none, the squad is idle.
    pub tasks: Vec<Task>,
    /// Whether `field` and `lure` have been set for that task.
    pub is_routed: bool,
    field: Option<u32>,
    /// For a hunt: where the quarry was last seen, for those that have no field to follow.
    pub lure: Option<Vec2>,
    /// For a hunt: whether most of it has been found to have no way to any goal.
    pub is_cut_off: bool,
    /// For a hunt: whether it is only wandering in fog that has all been explored.
    pub is_aimless: bool,
    pub camp: Option<Camp>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) enum Task {
    /// Stand, and strike what comes within range.
    Hold,
    March(March),
    /// Hunt one unit, until it is dead or hidden.
    Attack(Entity),
    /// March on the nearest enemy, wherever it is.
    Seek,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(crate) struct March {
    pub to: Vec2,
    pub formation: Formation,
    /// Whether they stop for enemies on the way.
    pub fights: bool,
    /// Whether it goes to the back of the queue when it is done.
    pub repeats: bool,
}

impl Task {
    /// What an army does until it is given orders.
    pub fn first_of(army: &Army, spec: &UnitType) -> Vec<Self> {
        match army.goal {
            Some(Goal::Point(to)) => {
                vec![Self::March(March {
                    to,
                    formation: army.formation,
                    fights: true,
                    repeats: false,
                })]
            }
            Some(Goal::Enemy) => vec![Self::Seek],
            None if spec.patrol.is_some() || spec.sleep.is_some() => Vec::new(),
            None => vec![Self::Hold],
        }
    }
}

impl Squads {
    #[inline]
    pub fn get(&self, member: Member) -> Option<&Squad> {
        self.0.get(member.0 as usize)?.as_ref()
    }

    #[inline]
    pub fn task(&self, member: Member) -> Option<&Task> {
        self.get(member)?.tasks.first()
    }

    pub fn tasks(&self, member: Member) -> &[Task] {
        self.get(member).map_or(&[], |squad| &squad.tasks)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Squad> {
        self.0.iter_mut().flatten()
    }

    /// The squad with these orders, which is made if there is none.
    pub fn enlist(&mut self, team: Team, kind: Kind, tasks: &[Task]) -> Member {
        let is_it =
            |squad: &Squad| (squad.team, squad.kind) == (team, kind) && squad.tasks == tasks;
        let found = self.0.iter().position(|place| place.as_ref().is_some_and(is_it));
        let at = found.or_else(|| self.0.iter().position(Option::is_none)).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        // Newcomers add to the way that is left, so the old measure no longer counts.
        self.0[at].get_or_insert_with(|| Squad::new(team, kind, tasks.to_vec())).progress.restart();
        Member(at as u32)
    }
}

impl Squad {
    fn new(team: Team, kind: Kind, tasks: Vec<Task>) -> Self {
        let (is_routed, field, lure, is_cut_off, is_aimless, camp, progress) = Default::default();
        Self { team, kind, tasks, is_routed, field, lure, is_cut_off, is_aimless, camp, progress }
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

    /// Whether each member has its own place in a formation.
    #[inline]
    pub fn has_posts(&self) -> bool {
        self.camp.as_ref().is_some_and(|camp| camp.front.is_some())
            && self.march().is_some_and(|march| march.formation != Formation::Loose)
    }

    /// Goes on to the next task. The last march stays, as the place to return to after a fight.
    pub fn finish_task(&mut self) {
        match &mut self.tasks[..] {
            [] => return,
            [Task::March(march)] => return march.fights = true,
            [Task::March(March { repeats: true, .. }), ..] => self.tasks.rotate_left(1),
            _ => _ = self.tasks.remove(0),
        }
        *self = Self::new(self.team, self.kind, std::mem::take(&mut self.tasks));
    }
}
