//! The built-in computer player.
//!
//! It divides its army into regiments, and scouts until it sees an enemy. It then forms a line, with a reserve
//! and its shooters behind and its horse on the wings. It waits for an enemy that comes on, and else advances by stages. When the lines meet, the horse ride round
//! the enemy's flanks, and the reserve goes in once the line is hard pressed. At the end all break ranks and pursue.

mod deployment;
mod situation;

use throng_ecs::Encode;
use throng_math::Vec2;

use self::deployment::{Post, Role};
use self::situation::Situation;
use crate::command::controller::{Controller, Outbox, View};
use crate::rules::{Formation, MAX_DIVISION};
use crate::state::orders::{Action, Selection, UnitOrder};
use crate::state::{MoraleState, RegimentId};

/// An army is divided into about this many regiments, of at least this many members.
const REGIMENTS: u32 = 16;
const LEAST_MEMBERS: u32 = 200;
/// The horse set out once the enemy is within this many metres of the line. The line seeks this many seconds later.
const ATTACKING_GAP: f32 = 25.0;
const STANDING_SECONDS: u32 = 12;
/// The line first forms this many metres ahead of its foremost regiment.
const FORMING_ROOM: f32 = 8.0;
/// It does not halt again on a way that is shorter than this.
const LAST_ADVANCE: f32 = 90.0;
/// It waits for its slowest regiment for this many seconds beyond the time that a march should take.
const PATIENCE: f32 = 15.0;
/// The enemy approaches if it comes at this share of the line's own pace.
const APPROACHING: f32 = 0.3;
/// The reserve goes in when a regiment of the line has lost this share, or after this many seconds of battle.
const HARD_PRESSED: f32 = 0.2;
const RESERVE_SECONDS: u32 = 45;
/// All pursue once they are this many times as many as the enemy in view, or after this many seconds with no melee.
const OVERWHELMING: usize = 3;
const LULL_SECONDS: u32 = 40;

#[derive(Debug, Default, Encode)]
pub(crate) struct Commander {
    phase: Phase,
    /// The seconds that the phase has lasted, and the seconds since any regiment was in a melee.
    seconds: u32,
    lull: u32,
    /// The team's total of spawned units at the last `think`. A rise means that new units have no orders.
    spawned: u64,
    /// Where the middle of the enemy was a second ago.
    enemy: Vec2,
    /// The regiments that are kept back.
    reserve: Vec<RegimentId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
enum Phase {
    #[default]
    Mustering,
    Deploying,
    Scouting,
    /// For at most this many seconds.
    Advancing(u32),
    Fighting,
    Pursuing,
}

impl Controller for Commander {
    const NAME: &str = "commander";

    fn think(&mut self, view: &View<'_>, orders: &mut Outbox<'_>) {
        let spawned =
            view.tallies().iter().fold(0, |sum: u64, tally| sum.saturating_add(tally.spawned));
        let (situation, has_newcomers) =
            (Situation::of(view), std::mem::replace(&mut self.spawned, spawned) < spawned);
        let mut staff = Staff { view, situation: &situation, orders };
        self.seconds = self.seconds.saturating_add(1);
        let is_in_melee = situation.regiments.iter().any(|it| it.report.in_melee > 0);
        self.lull = if is_in_melee || self.phase != Phase::Fighting { 0 } else { self.lull + 1 };
        let enemy = situation.on_map(0.5 * (situation.enemy_low + situation.enemy_high));
        let is_approached = (std::mem::replace(&mut self.enemy, enemy) - enemy).dot(situation.axis)
            > APPROACHING * situation.pace();
        let phase = match self.phase {
            _ if situation.members == 0 => Phase::Mustering,
            Phase::Mustering => staff.muster(),
            Phase::Deploying if situation.enemies.is_empty() => staff.probe(),
            Phase::Scouting if situation.enemies.is_empty() => {
                if has_newcomers || situation.regiments.iter().all(|it| it.awaits_orders) {
                    staff.pursue();
                }
                Phase::Scouting
            }
            Phase::Deploying | Phase::Scouting => self.advance(&mut staff, true),
            Phase::Advancing(_) if situation.enemies.is_empty() => Phase::Deploying,
            Phase::Advancing(_) if situation.gap() < ATTACKING_GAP => self.attack(&mut staff),
            // An enemy that comes on by itself is better met standing.
            Phase::Advancing(_) if is_approached && situation.has_line_arrived() => self.phase,
            Phase::Advancing(most) if self.seconds >= most || situation.has_line_arrived() => {
                self.seconds = 0;
                self.advance(&mut staff, false)
            }
            Phase::Fighting
                if situation.members >= OVERWHELMING * situation.enemies.len()
                    || self.lull > LULL_SECONDS =>
            {
                staff.pursue()
            }
            Phase::Fighting => self.fight(&mut staff),
            Phase::Pursuing if has_newcomers || situation.has_ranks() => staff.pursue(),
            phase => phase,
        };
        if std::mem::discriminant(&std::mem::replace(&mut self.phase, phase))
            != std::mem::discriminant(&phase)
        {
            self.seconds = 0;
        }
    }
}

impl Commander {
    fn advance(&mut self, staff: &mut Staff<'_, '_>, is_first: bool) -> Phase {
        let (situation, gap) = (staff.situation, staff.situation.gap());
        if !situation.is_field_open(staff.view) {
            return staff.pursue();
        }
        let distance = match is_first {
            true => situation.enemy_low.x - gap + FORMING_ROOM,
            false if gap < LAST_ADVANCE => situation.enemy_low.x,
            false => 0.4 * gap,
        };
        let posts = deployment::posts(situation, distance);
        for Post { regiment, march, .. } in &posts {
            staff.give(Selection::regiment(*regiment), Action::March(*march));
        }
        self.reserve =
            posts.iter().filter(|post| post.is_reserve).map(|post| post.regiment).collect();
        Phase::Advancing((distance / situation.pace() + PATIENCE) as u32)
    }

    fn attack(&mut self, staff: &mut Staff<'_, '_>) -> Phase {
        let situation = staff.situation;
        for regiment in
            situation.regiments.iter().filter(|it| !self.reserve.contains(&it.report.id))
        {
            let own = Selection::regiment(regiment.report.id);
            if regiment.role == Role::Horse {
                let [round, charge] = deployment::way_round(situation, regiment).map(Action::March);
                staff.give(own.clone(), round);
                [charge, Action::Seek]
                    .into_iter()
                    .for_each(|it| staff.orders.give(&UnitOrder::new(own.clone(), it).queued()));
            } else if regiment.role == Role::Shooters {
                staff.give(own, Action::Seek);
            }
        }
        Phase::Fighting
    }

    fn fight(&mut self, staff: &mut Staff<'_, '_>) -> Phase {
        let regiments = &staff.situation.regiments;
        let is_pressed = regiments
            .iter()
            .filter(|it| it.role == Role::Line)
            .any(|it| it.report.state != MoraleState::Steady || it.report.losses > HARD_PRESSED);
        if is_pressed || self.seconds >= RESERVE_SECONDS {
            self.reserve.drain(..).for_each(|id| staff.give(Selection::regiment(id), Action::Seek));
        }

        for regiment in regiments.iter().filter(|it| {
            it.awaits_orders
                && !self.reserve.contains(&it.report.id)
                && self.seconds >= STANDING_SECONDS
        }) {
            staff.give(Selection::regiment(regiment.report.id), Action::Seek);
        }
        staff.enlist_the_rest();
        Phase::Fighting
    }
}

/// Gives one second's orders.
struct Staff<'a, 'o> {
    view: &'a View<'a>,
    situation: &'a Situation<'a>,
    orders: &'a mut Outbox<'o>,
}

impl Staff<'_, '_> {
    fn give(&mut self, units: Selection, action: Action) {
        self.orders.give(&UnitOrder::new(units.of(self.view.team()), action));
    }

    fn muster(&mut self) -> Phase {
        let size = (self.situation.members as u32 / REGIMENTS).max(LEAST_MEMBERS);
        for regiment in &self.situation.regiments {
            let count = ((regiment.report.members + size / 2) / size).min(MAX_DIVISION.into());
            if count > 1 {
                self.give(
                    Selection::regiment(regiment.report.id),
                    Action::Regiments(count as u16, Formation::Loose),
                );
            }
        }
        self.enlist_the_rest();
        Phase::Deploying
    }

    /// Makes a regiment of the units of each type that have none.
    fn enlist_the_rest(&mut self) {
        for units in self.situation.unattached.values() {
            self.give(
                Selection::ids(units.iter().copied()),
                Action::Regiments(1, Formation::Loose),
            );
        }
    }

    /// Marches the whole army together to the far side of the map, where an enemy is most likely.
    fn probe(&mut self) -> Phase {
        let far_side = self.view.extent() - self.situation.origin;
        self.give(Selection::all(), Action::AttackMove(far_side, Formation::Line));
        Phase::Scouting
    }

    fn pursue(&mut self) -> Phase {
        for regiment in
            self.situation.regiments.iter().filter(|it| it.report.formation != Formation::Loose)
        {
            self.give(
                Selection::regiment(regiment.report.id),
                Action::Regiments(1, Formation::Loose),
            );
        }
        self.give(Selection::all(), Action::Seek);
        Phase::Pursuing
    }
}
