//! Where each regiment stands in the order of battle.

use throng_math::{Vec2, max, min};

use super::situation::{OwnRegiment, Situation};
use crate::rules::Formation;
use crate::state::RegimentId;
use crate::state::orders::MarchOrder;

/// The line is this many times as wide as the enemy's, so that it overlaps both flanks.
const OVERLAP: f32 = 1.1;
/// But it has from this many ranks to this many.
const LEAST_RANKS: f32 = 5.0;
const MOST_RANKS: f32 = 40.0;
/// One in this many of its regiments is the reserve.
const RESERVE: usize = 5;
/// The metres between two rows, and between the line and the horse.
const INTERVAL: f32 = 4.0;
/// The horse pass this many metres from the enemy's flank and rear.
const WIDE_BERTH: f32 = 15.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Line,
    /// With flyers and the unarmed.
    Shooters,
    Horse,
}

pub(super) struct Post {
    pub regiment: RegimentId,
    pub march: MarchOrder,
    pub is_reserve: bool,
}

fn area(regiment: &OwnRegiment<'_>) -> f32 {
    let spacing = regiment.kind.spec.slot_spacing();
    regiment.report.members as f32 * spacing * spacing
}

/// The posts of an army whose front is this far along the axis.
pub(super) fn posts(situation: &Situation<'_>, front: f32) -> Vec<Post> {
    let with_role = |role| Vec::from_iter(situation.regiments.iter().filter(|it| it.role == role));
    let mut line = with_role(Role::Line);
    // The hindmost are kept back.
    line.sort_by(|a, b| {
        situation.local(b.report.centre).x.total_cmp(&situation.local(a.report.centre).x)
    });
    let reserve = line.split_off(line.len() - line.len() / RESERVE);
    let one_rank: f32 =
        line.iter().map(|it| it.report.members as f32 * it.kind.spec.slot_spacing()).sum();
    let wanted = OVERLAP * (situation.enemy_high.y - situation.enemy_low.y);
    let (left, right): (Vec<_>, Vec<_>) = with_role(Role::Horse)
        .into_iter()
        .partition(|it| situation.local(it.report.centre).y > 0.0);
    let wings = [(left, 1.0), (right, -1.0)].map(|(wing, side)| {
        let width = (2.0 * wing.iter().map(|it| area(it)).sum::<f32>()).sqrt();
        (wing, width, side)
    });
    // The horse need room on the map beside it.
    let room = situation.room - 2.0 * (max(wings[0].1, wings[1].1) + INTERVAL);
    let width = min(max(min(wanted, room), one_rank / MOST_RANKS), one_rank / LEAST_RANKS);

    let mut army = Rows { situation, posts: Vec::new() };
    let behind = army.row(line, Vec2::new(front, 0.0), width, false);
    // Those of the longest range stand last.
    let (far, near) = with_role(Role::Shooters)
        .into_iter()
        .partition(|it| it.kind.gait.flies || it.kind.gait.radius > 1.0);
    let behind = army.row(near, Vec2::new(behind, 0.0), width, false);
    let behind = army.row(reserve, Vec2::new(behind, 0.0), 0.5 * width, true);
    army.row(far, Vec2::new(behind, 0.0), width, false);
    for (wing, own, side) in wings {
        army.row(
            wing,
            Vec2::new(front - INTERVAL, side * (0.5 * (width + own) + INTERVAL)),
            own,
            false,
        );
    }
    army.posts
}

struct Rows<'a> {
    situation: &'a Situation<'a>,
    posts: Vec<Post>,
}

impl Rows<'_> {
    /// Stands regiments side by side, in their present order, behind the middle of a front. Returns where the next
    /// row's front is.
    fn row(
        &mut self,
        mut regiments: Vec<&OwnRegiment<'_>>,
        front: Vec2,
        width: f32,
        is_reserve: bool,
    ) -> f32 {
        let situation = self.situation;
        regiments.sort_by(|a, b| {
            situation.local(a.report.centre).y.total_cmp(&situation.local(b.report.centre).y)
        });
        let depth = regiments.iter().map(|it| area(it)).sum::<f32>() / max(width, 0.1);
        let mut edge = front.y - 0.5 * width;
        for regiment in &regiments {
            let own = area(regiment) / depth;
            let to = situation.on_map(Vec2::new(front.x - 0.5 * depth, edge + 0.5 * own));
            let march = MarchOrder::new(to, Formation::Line)
                .facing(situation.axis)
                .width(max(own, 0.1))
                .fighting();
            self.posts.push(Post { regiment: regiment.report.id, march, is_reserve });
            edge += own;
        }
        if regiments.is_empty() { front.x } else { front.x - depth - INTERVAL }
    }
}

/// The marches that take horse round the nearer flank of the enemy, and then into its rear with their ranks broken.
pub(super) fn way_round(situation: &Situation<'_>, horse: &OwnRegiment<'_>) -> [MarchOrder; 2] {
    let (low, high, berth) =
        (situation.enemy_low, situation.enemy_high, WIDE_BERTH + 0.5 * area(horse).sqrt());
    let across =
        if situation.local(horse.report.centre).y > 0.0 { high.y + berth } else { low.y - berth };
    let march = |x, y, formation| MarchOrder::new(situation.on_map(Vec2::new(x, y)), formation);
    [
        march(high.x, across, Formation::Block),
        march(0.5 * (low.x + high.x), 0.5 * (low.y + high.y), Formation::Loose).fighting(),
    ]
}
