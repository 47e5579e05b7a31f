//! Keeps a flow field for each goal: one for each point, and one for each team that seeks enemies.

use rayon::prelude::*;
use throng_ecs::{Commands, Encode, Resource, World};
use throng_flow::{Cell, Regions};
use throng_math::Vec2;
use throng_sim::Time;

use crate::route::Route;
use crate::rules::{ArmyRules, Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Position, Team};

/// For each team that seeks enemies, the cells in which they were last seen. The fields toward them
/// outlive the positions that they came from, so this is state.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Quarry")]
pub(crate) struct Quarry(Vec<Vec<[u16; 2]>>);

impl Quarry {
    pub fn fits(&self, rules: &Rules) -> bool {
        self.0.len() <= seekers(rules).len()
    }
}

#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Routes")]
pub(crate) struct Routes {
    /// The routes to points, then those to enemies.
    routes: Vec<Route>,
    /// By army: a position in `routes`.
    of_army: Vec<Option<usize>>,
    /// The quarry that the routes to enemies were made from.
    made_from: Quarry,
}

impl Routes {
    pub fn new(rules: &Rules, terrain: &Terrain) -> Self {
        let (points, seekers) = (points(rules), seekers(rules));
        let regions = Regions::new(&terrain.costs);
        let routes =
            points.par_iter().map(|&point| Route::to_point(point, rules, terrain, &regions));
        let number = |army: &ArmyRules| match army.goal {
            Goal::Hold => None,
            Goal::Point(point) => points.iter().position(|&each| each == point),
            Goal::Enemy => Some(points.len() + seekers.binary_search(&army.team).ok()?),
        };
        let of_army = rules.armies.iter().map(number).collect();
        Self { routes: routes.collect(), of_army, made_from: Quarry::default() }
    }

    /// How many fields these rules need.
    pub fn count(rules: &Rules) -> usize {
        points(rules).len() + seekers(rules).len()
    }

    /// How many fields a map this large may have. They take five bytes a cell.
    pub fn most(terrain: &Terrain) -> usize {
        (1 << 28) / terrain.costs.costs().len()
    }

    #[inline]
    pub fn of(&self, army: Army) -> Option<&Route> {
        self.routes.get(self.of_army[usize::from(army.0)]?)
    }
}

/// Ticks from one look at where the enemies are to the next.
pub(crate) fn period(rules: &Rules) -> u64 {
    rules.ticks(2)
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (mut quarry, mut routes) = (world.resource_mut::<Quarry>(), world.resource_mut::<Routes>());
    if world.resource::<Time>().tick().is_multiple_of(period(&rules)) {
        quarry.0 = seekers(&rules)
            .into_par_iter()
            .map(|team| enemy_cells(team, world, &terrain))
            .collect();
    }
    if routes.made_from.0 != quarry.0 {
        let to_enemies = |cells: &Vec<[u16; 2]>| {
            Route::to_cells(cells.iter().map(|&[x, y]| Cell::new(x.into(), y.into())), &terrain)
        };
        routes.routes.retain(Route::has_camp);
        routes.routes.par_extend(quarry.0.par_iter().map(to_enemies));
        routes.made_from.0.clone_from(&quarry.0);
    }
}

/// Each point that an army marches to, once.
fn points(rules: &Rules) -> Vec<Vec2> {
    let mut points = Vec::new();
    for army in &rules.armies {
        match army.goal {
            Goal::Point(point) if !points.contains(&point) => points.push(point),
            _ => {}
        }
    }
    points
}

fn seekers(rules: &Rules) -> Vec<Team> {
    rules.teams(|army| army.goal == Goal::Enemy)
}

fn enemy_cells(seeker: Team, world: &World, terrain: &Terrain) -> Vec<[u16; 2]> {
    let (mut seen, mut cells) = (vec![false; terrain.costs.costs().len()], Vec::new());
    world.query::<(&Position, &Team)>().with::<Army>().iter().for_each(|(position, &team)| {
        if team != seeker {
            let Cell { x, y } = terrain.cell_at(position.0);
            if !std::mem::replace(&mut seen[(y * terrain.costs.width() + x) as usize], true) {
                cells.push([x as u16, y as u16]);
            }
        }
    });
    cells
}
