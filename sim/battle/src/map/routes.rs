//! The flow fields, in metres and in the map's coordinates.
//!
//! Tiles start at one corner of the map, and their small errors would favour one side of it. So the
//! seed decides which corner that is, and over many seeds no side has an advantage.

use throng_ecs::{Encode, Resource};
use throng_flow::{Cell, CostGrid, FieldId, Ledger, Navigator, Way};
use throng_math::{Purpose, Random, Vec2};

use crate::map::{Ground, cells};
use crate::state::Roster;

/// Which fields are open, and which of their tiles are ready.
#[derive(Debug, Default, Resource)]
#[channel(sim, name = "battle::Fields")]
pub(crate) struct OpenRoutes(pub Ledger);

impl Encode for OpenRoutes {
    fn encode(&self, output: &mut Vec<u8>) {
        self.0.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Ledger::decode(input).map(Self)
    }
}

/// The tiles themselves, which follow from the [`OpenRoutes`] and the ground.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Routes")]
pub(crate) struct Routes {
    pub navigator: Navigator,
    frame: Frame,
    /// The parts of the [`Crowding`](crate::map::Crowding) that are in the navigator's costs.
    pub(super) tolls: Vec<([u32; 2], u8)>,
    pub(super) fixtures: Vec<[u32; 2]>,
    /// The metres of open ground that one unit of the navigator's costs stands for.
    metres: f32,
}

/// Converts between the map's cells and the navigator's, which may be mirrored.
#[derive(Clone, Copy, Debug)]
struct Frame {
    /// For each axis: the index of the last cell, if that axis is mirrored.
    mirrors: [Option<u32>; 2],
    /// A point is at `origin + point * sign / cell`.
    origin: Vec2,
    sign: Vec2,
    cell: f32,
}

impl Routes {
    pub fn new(roster: &Roster, ground: &Ground) -> Self {
        const MIRROR: Purpose = Purpose::new("battle::mirror");
        let mut random = Random::new(roster.rules.seed, 0, 0, MIRROR);
        let mirrors = [ground.costs.width(), ground.costs.height()]
            .map(|side| (random.below(2) == 1).then_some(side - 1));
        let origin = mirrors.map(|last| last.map_or(0.0, |last| (last + 1) as f32)).into();
        let sign = mirrors.map(|last| if last.is_some() { -1.0 } else { 1.0 }).into();
        let frame = Frame { mirrors, origin, sign, cell: ground.cell };
        let layer = |layer: usize| {
            let mut costs = ground.costs.clone();
            ground
                .costs
                .cells()
                .for_each(|cell| costs.set(frame.flip(cell), ground.route_cost(layer, cell)));
            costs
        };
        Self {
            navigator: Navigator::with_layers(
                (0..ground.layers()).map(layer).collect(),
                &roster.classes,
            ),
            frame,

            tolls: Vec::new(),
            fixtures: Vec::new(),
            metres: ground.cell / f32::from(ground.open_cost()),
        }
    }

    /// Samples a flow field. The distance is in metres of open ground.
    #[inline(always)]
    pub fn way(&self, field: FieldId, point: Vec2) -> Way {
        let Frame { origin, sign, cell, .. } = self.frame;
        match self.navigator.way(field, origin + point * sign / cell) {
            Way::Toward { direction, distance } => {
                Way::Toward { direction: direction * sign, distance: distance * self.metres }
            }
            other => other,
        }
    }

    /// The direction in the cell under a point. Unlike [`way`](Self::way), it asks for no tile.
    pub fn peek(&self, field: FieldId, point: Vec2) -> Option<Vec2> {
        let Frame { origin, sign, cell, .. } = self.frame;
        Some(self.navigator.peek(field, origin + point * sign / cell)? * sign)
    }

    pub fn nearest_reachable(&self, class: u8, from: Cell, goal: Cell) -> Option<Cell> {
        let end =
            self.navigator.nearest_reachable(class, self.frame.flip(from), self.frame.flip(goal));
        end.map(|end| self.frame.flip(end))
    }

    pub fn open(&self, fields: &mut OpenRoutes, class: u8, goal: Cell) -> FieldId {
        fields.0.open(class, self.frame.flip(goal))
    }

    pub fn retarget(
        &self,
        fields: &mut OpenRoutes,
        field: FieldId,
        goals: impl Iterator<Item = Cell>,
    ) {
        let goals: Vec<Cell> = goals.map(|goal| self.frame.flip(goal)).collect();
        fields.0.retarget(field, &goals);
    }

    /// Makes the fields out of date, as the costs in a block are about to change.
    pub fn outdate(&self, fields: &mut OpenRoutes, block: [Cell; 2]) {
        let [low, high] = self.frame.flip_block(block);
        fields.0.costs_changed(low, high);
    }

    pub fn copy_costs(&mut self, ground: &Ground, block: [Cell; 2]) {
        for cell in cells(block) {
            let toll = self
                .tolls
                .binary_search_by_key(&[cell.y, cell.x], |it| it.0)
                .map_or(0, |at| self.tolls[at].1);
            let delay = toll.saturating_mul(ground.open_cost());
            let is_closed = self.fixtures.binary_search(&[cell.y, cell.x]).is_ok();
            for layer in 0..ground.layers() {
                let cost = match ground.route_cost(layer, cell) {
                    cost if is_closed || cost == CostGrid::WALL => CostGrid::WALL,
                    cost => cost.saturating_add(delay).min(CostGrid::WALL - 1),
                };
                self.navigator.set_cost_in(layer, self.frame.flip(cell), cost);
            }
        }
    }
}

impl Frame {
    fn flip_block(&self, block: [Cell; 2]) -> [Cell; 2] {
        let [a, b] = block.map(|corner| self.flip(corner));
        [Cell::new(a.x.min(b.x), a.y.min(b.y)), Cell::new(a.x.max(b.x), a.y.max(b.y))]
    }
    #[inline]
    fn flip(&self, Cell { x, y }: Cell) -> Cell {
        let [across, down] = self.mirrors;
        Cell::new(across.map_or(x, |last| last - x), down.map_or(y, |last| last - y))
    }
}
