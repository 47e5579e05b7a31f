//! An army's flow field for the preview, computed by the engine's own navigator.

use glam::Vec2;
use throng_battle::rules::Goal;
use throng_battle::{Battle, Team};
use throng_flow::{Cell, FieldId, Ledger, Navigator, Way};

/// A tile is ready one update after it is requested, unless the budget runs out.
const MAX_ROUNDS: usize = 64;

/// The centres of evenly spaced cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleGrid {
    /// The corners of the area that the grid covers, in metres.
    pub corners: [Vec2; 2],
    /// In cells.
    pub spacing: u32,
}

#[derive(Debug)]
pub struct Flow {
    navigator: Navigator,
    ledger: Ledger,
    field: FieldId,
    cell: f32,
    /// The map's last cell.
    last: Vec2,
}

impl Flow {
    /// The field to an army's goal, or to the enemy if it has no goal. A flying army has no field.
    pub fn of(battle: &Battle, army: usize) -> Option<Self> {
        let (rules, costs) = (battle.rules(), battle.map().costs().clone());
        let (army, cell) = (rules.armies.get(army)?, rules.map.cell);
        let unit = Some(&rules.units[&army.unit]).filter(|unit| unit.altitude.is_none())?;
        let last = Vec2::new(costs.width() as f32, costs.height() as f32) - 1.0;
        let cell_at = |position: Vec2| {
            let at = (position / cell).clamp(Vec2::ZERO, last).as_uvec2();
            Cell::new(at.x, at.y)
        };
        let mut ledger = Ledger::default();
        let field = match army.goal {
            Some(Goal::Point(point)) => ledger.open(0, cell_at(point)),
            _ => {
                let (field, mut goals) = (ledger.open_moving(0), Vec::new());
                battle.view(Team(army.team), |view| {
                    battle.for_each_unit(|it| {
                        goals.extend(view.is_enemy(it.team).then(|| cell_at(it.position)))
                    });
                    let enemies = rules.armies.iter().filter(|it| view.is_enemy(Team(it.team)));
                    let waves = enemies.filter(|it| it.waves.is_some());
                    goals.extend(waves.map(|it| cell_at(it.area.low.midpoint(it.area.high))));
                });
                ledger.retarget(field, &goals);
                field
            }
        };
        let navigator = Navigator::new(costs, &[Navigator::class_key(unit.radius / cell)]);
        Some(Self { navigator, ledger, field, cell, last })
    }

    /// Each point of the grid that has a route, and the field's direction there.
    pub fn arrows(&mut self, SampleGrid { corners, spacing }: SampleGrid) -> Vec<(Vec2, Vec2)> {
        let [low, high] =
            corners.map(|it| (it / self.cell).clamp(Vec2::ZERO, self.last).as_uvec2());
        let along =
            |low: u32, high: u32| (low..=high).filter(move |at| at % spacing == spacing / 2);
        let rows = along(low.y, high.y).map(|y| along(low.x, high.x).map(move |x| (x, y)));
        let points: Vec<_> =
            rows.flatten().map(|(x, y)| Vec2::new(x as f32, y as f32) + 0.5).collect();
        for _ in 0..MAX_ROUNDS {
            self.navigator.update(&mut self.ledger, 16 * Navigator::DEFAULT_BUDGET);
            let waiting =
                points.iter().filter(|&&it| self.navigator.way(self.field, it) == Way::Pending);
            let is_ready = waiting.count() == 0;
            self.navigator.note_use(&mut self.ledger);
            if is_ready {
                break;
            }
        }
        let arrow =
            |point: Vec2| Some((point * self.cell, self.navigator.peek(self.field, point)?));
        points.into_iter().filter_map(arrow).collect()
    }
}
