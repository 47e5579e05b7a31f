//! One field's coarse search, run only as far as its tiles need.
//!
//! A search is a pure function of the graph, the goals and a [`Progress`]. The ledger stores the progress and not the
//! search, and any navigator can replay it.

use std::collections::{BTreeMap, BTreeSet};

use super::bytes::{Code, code_fields};
use super::eikonal::{Potential, Weights};
use super::frontier::Frontier;
use super::goals::Goals;
use super::graph::Graph;
use super::nearest::nearest_in;
use super::seeds::{Border, Seeds};
use super::tile::{CellSet, SIDE, Side, Tile, local_of};
use super::tile_graph::{UNREACHED, to_fixed};
use super::work;
use crate::{Cell, CostGrid};

/// How far a search has come.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Progress {
    /// The corners of the tiles that were wanted when it began.
    pub aim: (Tile, Tile),
    pub steps: u32,
    /// The tiles that brought new regions into it, each with the steps taken by then.
    pub joins: Vec<(u32, Tile)>,
}

code_fields!(Progress { aim, steps, joins });

#[derive(Debug)]
pub(super) struct Search {
    goals: Goals,
    pub progress: Progress,
    frontier: Frontier,
    /// The cells where routes end. The class fits in all of them.
    ends: BTreeMap<Tile, CellSet>,
    /// The regions that have an end.
    regions: BTreeSet<u32>,
}

impl Search {
    pub fn new(graph: &Graph, goals: &Goals, aim: (Tile, Tile), work: &mut u32) -> Self {
        let mut search = Self {
            goals: goals.clone(),
            progress: Progress { aim, steps: 0, joins: Vec::new() },
            frontier: Frontier::new(graph, aim, goals.only()),
            ends: BTreeMap::new(),
            regions: BTreeSet::new(),
        };
        *work += work::SCAN;
        for (tile, cells) in goals.sets().into_iter().filter(|it| graph.tiling.contains(it.0)) {
            let fits = &graph.clearance(tile).fits;
            search.add_ends(tile, &cells.and(fits));
            for local in cells.without(fits).cells() {
                graph.nearest_fit(tile.cell(local)).into_iter().for_each(|end| search.add_end(end));
                *work = work.saturating_add(4 * work::LOOK * (1 + graph.reach().min(1024)).pow(2));
            }
            *work = work.saturating_add(2 * work::QUEUE);
        }
        for (&tile, ends) in &search.ends {
            search.frontier.add_goals(tile);
            let patches = graph.patches(tile).filter(|(_, cells)| !cells.and(ends).is_empty());
            search.regions.extend(patches.map(|(region, _)| region));
        }
        search
    }

    /// Replays a search up to `progress`, continuing from `cached` if that is an earlier state of it. This counts as no
    /// work, as the work was counted when the progress was first made.
    pub fn resume(
        cached: Option<Self>,
        costs: &CostGrid,
        graph: &Graph,
        goals: &Goals,
        progress: &Progress,
    ) -> Self {
        let is_earlier_state = |search: &Self| {
            let so_far = &search.progress;
            let next_stop =
                progress.joins.get(so_far.joins.len()).map_or(progress.steps, |it| it.0);
            (&search.goals, so_far.aim) == (goals, progress.aim)
                && progress.joins.starts_with(&so_far.joins)
                && so_far.steps <= next_stop
        };
        let mut search = cached
            .filter(is_earlier_state)
            .unwrap_or_else(|| Self::new(graph, goals, progress.aim, &mut 0));
        let run_to = |search: &mut Self, steps: u32| {
            while search.progress.steps < steps && !search.frontier.is_exhausted() {
                search.step(costs, graph);
            }
        };
        for &(steps, tile) in &progress.joins[search.progress.joins.len()..] {
            run_to(&mut search, steps);
            if graph.tiling.contains(tile) {
                search.join(graph, tile, &mut 0);
            }
        }
        run_to(&mut search, progress.steps);
        search
    }

    /// Searches until a tile's seeds are known, or `work` has reached `limit`.
    pub fn seeds(
        &mut self,
        costs: &CostGrid,
        graph: &Graph,
        tile: Tile,
        work: &mut u32,
        limit: u32,
    ) -> Option<Seeds> {
        let mut may_step = true;
        self.join(graph, tile, work);
        let mut border = vec![[UNREACHED; 2]; graph.tile_graph(tile).nodes.len()];
        for (node, pair) in border.iter_mut().enumerate() {
            if !self.regions.contains(&graph.region_of_node(tile, node)) {
                continue;
            }
            for (cost, (tile, node)) in pair.iter_mut().zip([(tile, node), graph.twin(tile, node)])
            {
                while self.frontier.settled(graph, tile, node).is_none()
                    && !self.frontier.is_exhausted()
                {
                    if !may_step {
                        return None;
                    }
                    *work = work.saturating_add(self.step(costs, graph));
                    may_step = *work < limit;
                }
                *cost = self.frontier.settled(graph, tile, node).unwrap_or(UNREACHED);
            }
        }
        let mut ends = self.ends.get(&tile).copied().unwrap_or_default();
        if let Goals::One(goal) = self.goals {
            for end in graph.pockets(tile).filter_map(|pocket| nearest_in(tile, &pocket, goal)) {
                ends.insert(local_of(end));
                *work = work.saturating_add(2 * work::QUEUE);
            }
        }
        *work = work.saturating_add(2 * work::LOOK * border.len() as u32);
        let has_goal = self.goals_in(graph, tile).is_some();
        let beside = |side: Side| {
            let goals = self.goals_in(graph, tile.beyond(side))?;
            Some((side as u8, by_goal(costs, graph, tile, side, &goals, work)))
        };
        let by_goal = Side::ALL.into_iter().filter_map(beside).collect();
        Some(Seeds::Border(Border { costs: border, ends, has_goal, by_goal }))
    }

    /// The goals that were asked for in a tile, if it has any.
    fn goals_in(&self, graph: &Graph, tile: Tile) -> Option<CellSet> {
        let Goals::One(goal) = self.goals else { return self.ends.get(&tile).copied() };
        (Tile::of(goal) == tile && graph.fits(goal)).then(|| CellSet::only(local_of(goal)))
    }

    /// Gives an end to each region in a tile that has none. A map can have thousands of regions,
    /// so this waits until a tile asks.
    fn join(&mut self, graph: &Graph, tile: Tile, work: &mut u32) {
        let Goals::One(goal) = self.goals else { return };
        let (known, mut spent) = (self.regions.len(), 0);
        for (region, _) in graph.patches(tile) {
            if self.regions.insert(region)
                && let Some(end) = graph.end_of(region, goal, &mut spent)
            {
                self.add_end(end);
                self.frontier.add_goals(Tile::of(end));
            }
        }
        if self.regions.len() > known {
            self.progress.joins.push((self.progress.steps, tile));
        }
        *work = work.saturating_add(spent);
    }

    fn step(&mut self, costs: &CostGrid, graph: &Graph) -> u32 {
        self.progress.steps += 1;
        self.frontier.step(costs, graph, |tile| self.ends[&tile])
    }

    fn add_end(&mut self, end: Cell) {
        self.ends.entry(Tile::of(end)).or_default().insert(local_of(end));
    }

    fn add_ends(&mut self, tile: Tile, cells: &CellSet) {
        if !cells.is_empty() {
            let ends = self.ends.entry(tile).or_default();
            *ends = ends.or(cells);
        }
    }
}

/// See [`Border::by_goal`].
fn by_goal(
    costs: &CostGrid,
    graph: &Graph,
    tile: Tile,
    side: Side,
    goals: &CellSet,
    work: &mut u32,
) -> Vec<u32> {
    let next = tile.beyond(side);
    let weights = Weights::new(costs, next, &graph.clearance(next).fits);
    let (potential, spent) = Potential::toward(goals.cells(), &weights);
    *work = work.saturating_add(spent);
    (0..SIDE).map(|along| to_fixed(potential.at(side.opposite().local(along)))).collect()
}
