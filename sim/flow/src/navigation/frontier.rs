//! A* over the coarse graph, outward from the goals, one step at a time.
//!
//! As in Theta*, a node on open ground measures its cost from an *anchor*, where the straight stretch began, and not
//! from the last node. So lines of equal cost are circles and not polygons. Tiles rely on one thing only: a settled
//! node costs more than some goal or node in its patch, or than its twin.

use throng_math::Vec2;

use super::eikonal::{FIXED_ONE, Potential, Weights, weight};
use super::graph::Graph;
use super::portals::SPACING;
use super::queue::Queue;
use super::tile::{CellSet, Tile};
use super::tile_graph::{UNREACHED, is_straight, line_cost, to_fixed};
use super::work;
use crate::{Cell, CostGrid};

/// In the queue, in place of a node: the goals in this tile.
const GOALS: u8 = u8::MAX;
const UNTOUCHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Label {
    cost: u32,
    /// Where the last straight stretch of the route from the goal began.
    anchor: [u16; 2],
    /// Whether the route has just crossed the border. If not, the previous node has already relaxed the rest of the
    /// tile with a shorter route.
    has_crossed: bool,
    is_settled: bool,
}

#[derive(Debug)]
pub(super) struct Frontier {
    /// The corners of the rectangle that the heuristic measures the distance to.
    aim: [Vec2; 2],
    /// The heuristic's fixed-point cost for each cell of that distance.
    heuristic_rate: f32,
    /// By tile: where its nodes' labels start.
    first_label: Vec<u32>,
    labels: Vec<Label>,
    /// Tiles and nodes, by the estimated cost of the whole route through them.
    queue: Queue,
    /// How many low bits of an estimate make no difference to the order.
    ignored_bits: u32,
}

impl Frontier {
    pub fn new(graph: &Graph, wanted: (Tile, Tile), only_goal: Option<Cell>) -> Self {
        Self {
            aim: aim(wanted, only_goal),
            heuristic_rate: heuristic_weight(graph) * FIXED_ONE * weight(graph.cheapest),
            first_label: vec![UNTOUCHED; graph.tiling.len()],
            labels: Vec::new(),
            queue: Queue::new(),
            ignored_bits: (to_fixed(weight(graph.cheapest)) / 8).ilog2(),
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

    /// Queues the goals in a tile. They take no more work unless the search reaches them.
    pub fn add_goals(&mut self, tile: Tile) {
        let nearest = self.aim[0].clamp(tile.first_cell().corner(), tile.last_cell().corner());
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
        let work = match node {
            GOALS => self.expand_goals(costs, graph, tile, &goals_in(tile)),
            node => self.settle(costs, graph, tile, node.into()),
        };
        work::QUEUE + work
    }

    fn expand_goals(
        &mut self,
        costs: &CostGrid,
        graph: &Graph,
        tile: Tile,
        goals: &CellSet,
    ) -> u32 {
        let (tile_graph, first) = (graph.tile_graph(tile), self.labels_of(graph, tile));
        let weights = Weights::new(costs, tile, &graph.clearance(tile).fits);
        let (potential, work) = Potential::toward(goals.cells(), &weights);
        let only_goal = goals.cells().next().filter(|_| goals.cells().nth(1).is_none());
        for (index, node) in tile_graph.nodes.iter().enumerate() {
            let cost = to_fixed(potential.at(node.local()));
            let line =
                only_goal.map(|goal| (line_cost(node.local(), goal, tile_graph.cheapest), goal));
            let (cost, anchor) =
                line.filter(|line| is_straight(cost, line.0)).unwrap_or((cost, node.local()));
            self.relax(graph, tile, first, index, (cost, tile.cell(anchor).corner()), false);
        }
        work + work::SCAN
    }

    fn settle(&mut self, costs: &CostGrid, graph: &Graph, tile: Tile, node: usize) -> u32 {
        let (tile_graph, first) = (graph.tile_graph(tile), self.labels_of(graph, tile));
        let label = self.labels[first + node];
        if label.is_settled {
            return 0;
        }
        self.labels[first + node].is_settled = true;
        let place = |node: usize| tile.cell(tile_graph.nodes[node].local()).corner();
        let here = place(node);
        if !label.has_crossed {
            let (next, twin) = graph.twin(tile, node);
            let there = next.cell(graph.tile_graph(next).nodes[twin].local()).corner();
            let route = label.extend(here, there, tile_graph.nodes[node].costs[1]);
            let first = self.labels_of(graph, next);
            self.relax(graph, next, first, twin, route, true);
            return 4 * work::LOOK;
        }
        let mut work = work::EDGE * tile_graph.nodes.len() as u32;
        for (other, edge) in graph.edges_to(costs, tile, node).iter().enumerate() {
            let (old, cost) = (self.labels[first + other], label.cost.saturating_add(edge.cost()));
            if edge.is_straight() && !old.is_settled {
                let route = label.extend(here, place(other), tile_graph.cheapest);
                self.relax(graph, tile, first, other, route, false);
                work += 2 * work::LOOK;
            } else if cost < old.cost {
                self.relax(graph, tile, first, other, (cost, place(other)), false);
            }
        }
        work
    }

    #[inline]
    fn relax(
        &mut self,
        graph: &Graph,
        tile: Tile,
        first_label: usize,
        node: usize,
        (cost, anchor): (u32, Vec2),
        has_crossed: bool,
    ) {
        let label = &mut self.labels[first_label + node];
        if cost < label.cost && !label.is_settled {
            *label =
                Label { cost, anchor: [anchor.x as u16, anchor.y as u16], has_crossed, ..*label };
            let place = tile.cell(graph.tile_graph(tile).nodes[node].local()).corner();
            self.push(cost, place, tile, node as u8);
        }
    }

    #[inline]
    fn push(&mut self, cost: u32, place: Vec2, tile: Tile, node: u8) {
        let left = place.distance(place.max(self.aim[0]).min(self.aim[1])) * self.heuristic_rate;
        let name = u32::from_le_bytes([node, tile.x, tile.y, 0]);
        self.queue.push((u64::from(cost) + u64::from(left as u32)) >> self.ignored_bits, name);
    }

    #[inline]
    fn labels_of(&mut self, graph: &Graph, tile: Tile) -> usize {
        let first = &mut self.first_label[graph.tiling.index(tile)];
        if *first == UNTOUCHED {
            *first = self.labels.len() as u32;
            let blank =
                Label { cost: UNREACHED, anchor: [0; 2], has_crossed: false, is_settled: false };
            self.labels.extend(graph.tile_graph(tile).nodes.iter().map(|_| blank));
        }
        *first as usize
    }
}

impl Label {
    /// The cost and the anchor of this route, extended over uniform ground from `here` to `there`.
    #[inline]
    fn extend(&self, here: Vec2, there: Vec2, cost: u8) -> (u32, Vec2) {
        let anchor = Vec2::new(self.anchor[0].into(), self.anchor[1].into());
        let (before, after, hop) =
            (here.distance(anchor), there.distance(anchor), there.distance(here));
        // A line that passes this node closely is taken to be as clear as the node's own.
        let tolerance =
            if hop < 2.0 { hop } else { throng_math::min(0.4 * hop, 0.53 * SPACING as f32) };
        let miss = (there - anchor).perp_dot(here - anchor).abs();
        let is_straight = after >= before && miss <= tolerance * after;
        let (length, anchor) = if is_straight { (after - before, anchor) } else { (hop, here) };
        (self.cost.saturating_add(to_fixed(length * weight(cost)).max(1)), anchor)
    }
}

/// The rectangle to aim the heuristic at, so that all of the wanted tiles settle soonest.
///
/// Aimed at the tiles themselves, a search reaches their near side, and must then widen along its whole length to reach
/// the far side. Aimed at a point well behind them, it sweeps over them.
fn aim((low, high): (Tile, Tile), only_goal: Option<Cell>) -> [Vec2; 2] {
    let [low, high] = [low.first_cell(), high.last_cell()].map(Cell::corner);
    let (centre, width) = ((low + high) * 0.5, low.distance(high));
    match only_goal.map(|goal| centre - goal.corner()).filter(|line| line.length() > width) {
        Some(line) => [centre + line * (2.0 * width / line.length()); 2],
        None => [low, high],
    }
}

/// The factor on the heuristic, as in weighted A*.
///
/// On open ground it is a little under 1, or nodes settle before the neighbours that keep their routes straight. Where
/// nearly every tile has obstacles, no route is straight, and a higher weight makes the search several times narrower.
fn heuristic_weight(graph: &Graph) -> f32 {
    0.97 + 0.09 * throng_math::max(0.0, 2.0 * graph.obstructed_share() - 1.0)
}
