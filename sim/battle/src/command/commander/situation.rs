//! What the commander knows of both armies, in the frame of the line between them.

use std::collections::BTreeMap;

use throng_ecs::Entity;
use throng_math::{Vec2, max, min};

use super::deployment::Role;
use crate::command::controller::View;
use crate::map::Ground;
use crate::rules::Formation;
use crate::state::orders::MAX_IDS;
use crate::state::{KindRules, RegimentId, RegimentReport};

/// Units are horse if they are this many times as fast as the largest regiment.
const FAST: f32 = 1.5;
/// The enemy's flanks are taken to leave out one in this many of its units each, and its front and rear one in this many.
const OUTLIERS: usize = 25;
const VANGUARD: usize = 7;
/// Its shape is taken from an even sample of at most this many.
const SAMPLE: usize = 2048;

pub(super) struct Situation<'a> {
    /// The team's regiments that take orders.
    pub regiments: Vec<OwnRegiment<'a>>,
    /// By type: some of its units that are in no regiment.
    pub unattached: BTreeMap<String, Vec<Entity>>,
    /// How many of its units stand, and where the enemies are that it sees standing.
    pub members: usize,
    pub enemies: Vec<Vec2>,
    /// The middle of its line, and the direction of the enemy from there.
    pub origin: Vec2,
    pub axis: Vec2,
    /// The width of the map across that direction.
    pub room: f32,
    /// The corners of the box round the enemy. `x` is along the axis, and `y` is across it.
    pub enemy_low: Vec2,
    pub enemy_high: Vec2,
}

pub(super) struct OwnRegiment<'a> {
    pub report: RegimentReport<'a>,
    pub kind: &'a KindRules,
    pub role: Role,
    /// Whether it has finished its marches, and does not seek.
    pub awaits_orders: bool,
}

impl<'a> Situation<'a> {
    pub fn of(view: &View<'a>) -> Self {
        let mut unattached = BTreeMap::<String, Vec<Entity>>::new();
        let (mut members, mut enemies) = (0, Vec::new());
        view.for_each_unit(|unit| match unit.is_routing {
            false if view.is_enemy(unit.team) => enemies.push(unit.position),
            false if unit.team == view.team() => {
                members += 1;
                if unit.regiment == RegimentId::NONE {
                    let own = unattached.entry(unit.kind.to_owned()).or_default();
                    own.extend((own.len() < MAX_IDS).then_some(unit.id));
                }
            }
            _ => {}
        });
        let mut regiments = Vec::new();
        view.for_each_regiment(|report| {
            let kind = view.roster.kind(report.kind).map(|kind| &view.roster[kind]);
            if let Some(kind) = kind.filter(|it| {
                report.team == view.team() && !report.state.is_broken() && it.gait.speed > 0.0
            }) {
                regiments.push(OwnRegiment {
                    report,
                    kind,
                    role: Role::Line,
                    awaits_orders: report.has_arrived && !report.is_seeking,
                });
            }
        });
        give_roles(&mut regiments);

        let line = regiments
            .iter()
            .filter(|it| it.role == Role::Line)
            .map(|it| (it.report.centre, it.report.members as f32));
        let (sum, count) =
            line.fold((Vec2::ZERO, 0.0), |(sum, count), it| (sum + it.0 * it.1, count + it.1));
        let sample = Vec::from_iter(enemies.iter().copied().step_by(1 + enemies.len() / SAMPLE));
        let (origin, centre) =
            (sum / max(count, 1.0), sample.iter().sum::<Vec2>() / sample.len().max(1) as f32);
        let axis = (centre - origin).normalize_or(Vec2::X);
        let room = (view.extent() * axis.perp()).length();
        let edges = |way: Vec2, outliers: usize| {
            let mut along = Vec::from_iter(sample.iter().map(|&it| way.dot(it - origin)));
            along.sort_by(f32::total_cmp);
            let (outer, at) =
                (along.len() / outliers, |at: usize| along.get(at).copied().unwrap_or(0.0));
            [at(outer), at(along.len().wrapping_sub(outer + 1))]
        };
        let ([near, far], [right, left]) = (edges(axis, VANGUARD), edges(axis.perp(), OUTLIERS));
        let (enemy_low, enemy_high) = (Vec2::new(near, right), Vec2::new(far, left));
        Self { regiments, unattached, members, enemies, origin, axis, room, enemy_low, enemy_high }
    }

    pub fn local(&self, point: Vec2) -> Vec2 {
        Vec2::new(self.axis.dot(point - self.origin), self.axis.perp_dot(point - self.origin))
    }

    pub fn on_map(&self, local: Vec2) -> Vec2 {
        self.origin + self.axis.rotate(local)
    }

    pub fn line(&self) -> impl Iterator<Item = &OwnRegiment<'a>> + Clone {
        self.regiments.iter().filter(|it| it.role == Role::Line)
    }

    /// The metres from the foremost regiment of the line to the enemy.
    pub fn gap(&self) -> f32 {
        self.enemy_low.x - self.line().map(|it| self.local(it.report.centre).x).fold(0.0, max)
    }

    /// The speed of the slowest regiment of the line.
    pub fn pace(&self) -> f32 {
        self.line().map(|it| it.kind.spec.speed).fold(f32::MAX, min)
    }

    pub fn has_line_arrived(&self) -> bool {
        self.line().all(|it| it.report.has_arrived)
    }

    pub fn has_ranks(&self) -> bool {
        self.regiments.iter().any(|it| it.report.formation != Formation::Loose)
    }

    /// Whether a line can reach the enemy. Where a long wall is in the way, an army does better as a crowd.
    pub fn is_field_open(&self, view: &View<'_>) -> bool {
        let (ground, width) =
            (view.world.resource::<Ground>(), self.enemy_high.y - self.enemy_low.y);
        let distance = max(self.enemy_low.x, 0.0);
        self.line().next().is_some_and(|it| {
            ground.free_run(it.kind, self.origin, self.axis, distance, max(0.5 * width, 8.0))
                >= 0.9 * distance
        })
    }
}

/// With no foot, the largest regiment and those like it are the line.
fn give_roles(regiments: &mut [OwnRegiment<'_>]) {
    let is_foot = |it: &&OwnRegiment<'_>| {
        !it.kind.is_shooter && !it.kind.gait.flies && !it.kind.weapons.is_empty()
    };
    let strength = |kind: &KindRules| {
        regiments
            .iter()
            .filter(|it| it.kind.kind == kind.kind)
            .map(|it| it.report.members)
            .sum::<u32>()
    };
    let main = regiments.iter().max_by_key(|it| (is_foot(it), strength(it.kind))).map(|it| it.kind);
    let Some(main) = main else { return };
    for regiment in regiments {
        regiment.role = match regiment.kind {
            kind if kind.kind == main.kind => Role::Line,
            kind if kind.is_shooter || kind.gait.flies || kind.weapons.is_empty() => Role::Shooters,
            kind if kind.spec.speed >= FAST * main.spec.speed => Role::Horse,
            _ => Role::Line,
        };
    }
}
