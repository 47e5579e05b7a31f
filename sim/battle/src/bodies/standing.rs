//! Finds the pieces that still stand in each team's structures, and how well units can get at each.

use std::collections::{BTreeMap, BTreeSet};

use throng_ecs::{Entity, World};
use throng_flow::Cell;
use throng_math::{Vec3, min};
use throng_physics::Pose;
use throng_physics::destruction::{PieceState, Readout, read_pieces};
use throng_physics::fracture::Bounds;

use super::Building;
use crate::map::Ground;
use crate::rules::{Physics, Rules, Structure};
use crate::state::Team;

/// A piece that nothing holds has fallen once it is this many metres from where it was built.
const FALLEN: f32 = 0.5;

/// A structure that has a team.
pub(super) struct OwnedStructure<'r> {
    pub team: Team,
    /// Sorted by number.
    pub pieces: Vec<StandingPiece>,
    spec: &'r Structure,
    /// Where it was built.
    built: Pose,
}

/// A leaf that has neither broken off nor fallen.
#[derive(Clone, Copy, Debug)]
pub(super) struct StandingPiece {
    pub number: u32,
    pub centre: Vec3,
    /// Its internal strain, if that can break it off.
    pub wear: f32,
    bounds: Bounds,
}

/// How well units can get at a piece. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    /// It has open ground beside it, and is as low as a walker.
    OnFoot,
    /// It has open ground beside it, but is higher.
    FromAfar,
    /// It is within the structure or under the ground.
    Hidden,
}

/// By the structure's entity.
pub(super) fn owned_structures<'r>(
    world: &World,
    rules: &'r Rules,
) -> BTreeMap<Entity, OwnedStructure<'r>> {
    let mut structures = BTreeMap::new();
    for (entity, building, &built) in &mut world.query::<(Entity, &Building, &Pose)>() {
        if let Some(placement) = rules.placements.get(building.placement())
            && let Some(team) = placement.team.map(Team)
        {
            let spec = &rules.structures[&placement.structure];
            structures.insert(entity, OwnedStructure { team, pieces: Vec::new(), spec, built });
        }
    }
    // The numbers of the leaves in each cluster that has broken off, and can break no further.
    let mut broken = BTreeSet::new();
    read_pieces(world, |piece| {
        let Some(structure) = structures.get_mut(&piece.instance()) else { return };
        let (spec, is_leaf) = (structure.spec, piece.piece().is_leaf());
        // With no clustering, each piece counts as released from the start.
        let is_released = spec.clustering && piece.is_released();
        if is_leaf && !is_released && is_in_place(&piece, structure.built) {
            structure.pieces.push(StandingPiece {
                number: piece.number(),
                centre: piece.position(),
                wear: if spec.clustering { piece.internal_strain() } else { 0.0 },
                bounds: piece.bounds(),
            });
        } else if !is_leaf && is_released && piece.piece().level() == spec.max_level {
            broken.extend(piece.piece().span().map(|number| (piece.instance(), number)));
        }
    });
    for (&entity, structure) in &mut structures {
        structure.pieces.retain(|piece| !broken.contains(&(entity, piece.number)));
        structure.pieces.sort_by_key(|piece| piece.number);
    }
    structures
}

fn is_in_place(piece: &Readout<'_>, built: Pose) -> bool {
    match piece.state() {
        PieceState::Static | PieceState::Kinematic => true,
        PieceState::Disabled => false,
        _ => piece.position().distance(built.transform(piece.piece().centroid())) < FALLEN,
    }
}

impl StandingPiece {
    pub fn access(&self, ground: &Ground, rules: &Physics) -> Access {
        let level = ground.height_at(self.centre.truncate());
        if self.centre.z < level || self.ways_out(ground).next().is_none() {
            Access::Hidden
        } else if self.bounds.low.z < level + rules.step_height + rules.headroom {
            Access::OnFoot
        } else {
            Access::FromAfar
        }
    }

    /// Its half width. The bounds of a long piece that lies at a slant are much wider than the piece, so the distance to
    /// open ground limits this.
    pub fn radius(&self, ground: &Ground) -> f32 {
        let half_width = 0.5 * (self.bounds.high - self.bounds.low).truncate().min_element();
        self.ways_out(ground).filter(|&distance| distance > 0.0).fold(half_width, min)
    }

    /// The distances from its centre to open ground, along those of the map's axes that meet any just past the piece.
    fn ways_out<'a>(&'a self, ground: &'a Ground) -> impl Iterator<Item = f32> + 'a {
        let (centre, start) = (self.centre.truncate(), ground.cell_at(self.centre.truncate()));
        let sides = [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter();
        sides.filter_map(move |(axis, sign): (usize, i32)| {
            let edge = if sign < 0 { self.bounds.low[axis] } else { self.bounds.high[axis] };
            let farthest = (edge - centre[axis]).abs() + ground.cell;
            let next = |&cell: &Cell| {
                let mut place = [cell.x, cell.y];
                place[axis] = place[axis].checked_add_signed(sign)?;
                let is_on_map = place[0] < ground.costs.width() && place[1] < ground.costs.height();
                is_on_map.then_some(Cell::new(place[0], place[1]))
            };
            std::iter::successors(Some(start), next)
                .map(|cell| (cell, ground.area_of(cell).clamp(centre).distance(centre)))
                .take_while(|&(_, distance)| distance <= farthest)
                .find_map(|(cell, distance)| (!ground.costs.is_wall(cell)).then_some(distance))
        })
    }
}
