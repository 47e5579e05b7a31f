//! A* over the coarse graph, outward from the goals, one step at a time.
//!
//! Across open tiles a node measures its cost from where the straight stretch began, not from the
//! last node, so that costs on open ground are circles and not polygons. Tiles rely on one thing
//! only: a settled node costs more than some goal or node in its patch, or than its twin.

use throng_math::Vec2;

use super::graph::Graph;
use super::ground::{UNREACHED, is_straight, straight, whole};
use super::portals::SPACING;
use super::queue::Queue;
use super::sweep::{PARTS, Potential, Prices, price};
use super::tile::{CellSet, Tile};
use super::work;
use crate::{Cell, CostGrid};

/// In the queue, in place of a node: the goals in this tile.
const GOALS: u8 = u8::MAX;
const UNTOUCHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Label {
    cost: u32,
    /// Where the last straight stretch of the route from the goal began.
    bend: [u16; 2],
    /// Whether that route has just crossed the border. If not, the node that it came from has
    /// already offered the rest of the tile a shorter one.
    has_crossed: bool,
    is_settled: bool,
}

#[derive(Debug)]
pub(super) struct Frontier {
    /// The corners of the rectangle that the search hurries toward.
    aim: [Vec2; 2],
    /// The whole cost that a cell's length toward `aim` is expected to have.
    rate: f32,
    /// By tile: where its nodes' labels start.
    first_label: Vec<u32>,
    labels: Vec<Label>,
    /// Tiles and nodes, by the estimated cost of the whole route through them.
    queue: Queue,
    /// How many low bits of an estimate make no difference to the order.
    coarseness: u32,
}

impl Frontier {
    pub fn new(graph: &Graph, wanted: (Tile, Tile), only_goal: Option<Cell>) -> Self {
        Self {
            aim: aim(wanted, only_goal),
            rate: haste(graph) * PARTS * price(graph.cheapest),
            first_label: vec![UNTOUCHED; graph.tiling.len()],
            labels: Vec::new(),
            queue: Queue::new(),
            coarseness: (whole(price(graph.cheapest)) / 8).ilog2(),
        }
    }

    /// The final cost of a node, if it has one yet.
    #[inline]
    pub fn settled(&self, graph: &Graph, tile: Tile, node: usize) -> Option<u32> {
        let first = self.first_label[graph.tiling.index(tile)];
        let label = (first != UNTOUCHED).then(|| self.labels[first as usize + node])?;
        label.is_settled.then_some(label.cost)
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }

    /// Queues the goals in a tile. They cost nothing more unless the search gets that far.
    pub fn add_goals(&mut self, tile: Tile) {
        let nearest = self.aim[0].clamp(point(tile.first_cell()), point(tile.last_cell()));
        self.push(0, nearest, tile, GOALS);
    }

    /// Takes one entry from the queue. Returns the work done.
    pub fn step(
        &mut self,
        costs: &CostGrid,
        graph: &Graph,
        goals_in: impl FnOnce(Tile) -> CellSet,
    ) -> u32 {
        let Some(entry) = self.queue.pop() else { return 0 };
        let [node, x, y, _] = entry.to_le_bytes();
        let tile = Tile { x, y };
        work::QUEUE
            + match node {
                GOALS => self.leave_goals(costs, graph, tile, &goals_in(tile)),
                node => self.settle(graph, tile, node.into()),
            }
    }

    fn leave_goals(&mut self, costs: &CostGrid, graph: &Graph, tile: Tile, goals: &CellSet) -> u32 {
        let (ground, first) = (graph.ground(tile), self.labels_of(graph, tile));
        let mut potential = Potential::unreached();
        goals.spots().for_each(|goal| potential.lower(goal, 0.0));
        let work = potential.spread(&Prices::new(costs, tile, &graph.footing(tile).fits));
        let only_goal = goals.spots().next().filter(|_| goals.spots().nth(1).is_none());
        for (index, node) in ground.nodes.iter().enumerate() {
            let cost = whole(potential.at(node.spot()));
            let line = only_goal.map(|goal| (straight(node.spot(), goal, ground.cheapest), goal));

            let (cost, bend) =
                line.filter(|line| is_straight(cost, line.0)).unwrap_or((cost, node.spot()));
            self.offer(graph, tile, first, index, (cost, point(tile.cell(bend))), false);
        }
        work + work::SCAN
    }

    fn settle(&mut self, graph: &Graph, tile: Tile, node: usize) -> u32 {
        let (ground, first) = (graph.ground(tile), self.labels_of(graph, tile));
        let label = self.labels[first + node];
        if label.is_settled {
            return 0;
        }
        self.labels[first + node].is_settled = true;
        let place = |node: usize| point(tile.cell(ground.nodes[node].spot()));
        let here = place(node);
        if !label.has_crossed {
            let (next, twin) = graph.twin(tile, node);
            let there = point(next.cell(graph.ground(next).nodes[twin].spot()));
            let route = label.extend(here, there, ground.nodes[node].costs[1]);
            let first = self.labels_of(graph, next);
            self.offer(graph, next, first, twin, route, true);
            return 4 * work::LOOK;
        }
        let mut work = work::EDGE * ground.nodes.len() as u32;
        for (other, edge) in ground.edges_to(node).iter().enumerate() {
            let (rival, cost) =
                (self.labels[first + other], label.cost.saturating_add(edge.cost()));
            if edge.is_straight() && !rival.is_settled {
                let route = label.extend(here, place(other), ground.cheapest);
                self.offer(graph, tile, first, other, route, false);
                work += 2 * work::LOOK;
            } else if cost < rival.cost {
                self.offer(graph, tile, first, other, (cost, place(other)), false);
            }
        }
        work
    }

    #[inline]
    fn offer(
        &mut self,
        graph: &Graph,
        tile: Tile,
        first_label: usize,
        node: usize,
        (cost, bend): (u32, Vec2),
        has_crossed: bool,
    ) {
        let label = &mut self.labels[first_label + node];
        if cost < label.cost && !label.is_settled {
            *label = Label { cost, bend: [bend.x as u16, bend.y as u16], has_crossed, ..*label };
            let place = point(tile.cell(graph.ground(tile).nodes[node].spot()));
            self.push(cost, place, tile, node as u8);
        }
    }

    #[inline]
    fn push(&mut self, cost: u32, place: Vec2, tile: Tile, node: u8) {
        let left = place.distance(place.max(self.aim[0]).min(self.aim[1])) * self.rate;
        let name = u32::from_le_bytes([node, tile.x, tile.y, 0]);
        self.queue.push((u64::from(cost) + u64::from(left as u32)) >> self.coarseness, name);
    }

    #[inline]
    fn labels_of(&mut self, graph: &Graph, tile: Tile) -> usize {
        let first = &mut self.first_label[graph.tiling.index(tile)];
        if *first == UNTOUCHED {
            *first = self.labels.len() as u32;
            let blank =
                Label { cost: UNREACHED, bend: [0; 2], has_crossed: false, is_settled: false };
            self.labels.extend(graph.ground(tile).nodes.iter().map(|_| blank));
        }
        *first as usize
    }
}

impl Label {
    /// The cost and the bend of this route, carried on over even ground from `here` to `there`.
    #[inline]
    fn extend(&self, here: Vec2, there: Vec2, cost: u8) -> (u32, Vec2) {
        let bend = Vec2::new(self.bend[0].into(), self.bend[1].into());
        let (before, after, hop) =
            (here.distance(bend), there.distance(bend), there.distance(here));
        // A line that passes this node closely is taken to be as clear as the node's own.
        let leeway =
            if hop < 2.0 { hop } else { throng_math::min(0.4 * hop, 0.53 * SPACING as f32) };
        let miss = (there - bend).perp_dot(here - bend).abs();
        let (length, bend) = if after >= before && miss <= leeway * after {
            (after - before, bend)
        } else {
            (hop, here)
        };
        (self.cost.saturating_add(whole(length * price(cost)).max(1)), bend)
    }
}

/// The rectangle to hurry toward, so as to settle all of the wanted tiles soonest.
///
/// Aimed at the tiles themselves, a search reaches their near side and must then fatten all along
/// its length to reach the far one. Aimed at a point well behind them, it sweeps over them.
fn aim((low, high): (Tile, Tile), only_goal: Option<Cell>) -> [Vec2; 2] {
    let [low, high] = [low.first_cell(), high.last_cell()].map(point);
    let (centre, width) = ((low + high) * 0.5, low.distance(high));
    match only_goal.map(|goal| centre - point(goal)).filter(|line| line.length() > width) {
        Some(line) => [centre + line * (2.0 * width / line.length()); 2],
        None => [low, high],
    }
}

/// What the estimate of the cost left is scaled by.
///
/// On open ground it is a little under the truth, or nodes settle before the neighbours that keep
/// their routes straight. Where nearly every tile has obstacles, no route is straight, and expecting
/// some detours makes the search several times narrower.
fn haste(graph: &Graph) -> f32 {
    0.97 + 0.09 * throng_math::max(0.0, 2.0 * graph.rough_share() - 1.0)
}

#[inline]
fn point(cell: Cell) -> Vec2 {
    Vec2::new(cell.x as f32, cell.y as f32)
}
