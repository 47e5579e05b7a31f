//! Keeps the *proxies* of each team's structures: the entities that units target in a structure's place.
//!
//! A proxy is on one standing piece, and stays there while that stands. When the piece falls, the proxy moves to the
//! nearest free piece, so its attackers widen the same breach. It is despawned if there is none. Only the pieces with
//! the best [`Access`](super::standing::Access) in a structure take a proxy.

use std::collections::BTreeMap;

use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::{Vec3, min};
use throng_physics::destruction::BreakEvents;
use throng_sim::Time;

use super::block_ways::is_survey_due;
use super::pieces::is_any_moving;
use super::standing::{OwnedStructure, StandingPiece, owned_structures};
use crate::map::Ground;
use crate::rules::Rules;
use crate::state::{Position, Roster, Squads, StalemateClock, StructureTarget, Task};

/// The most proxies on one structure.
const MAX_PROXIES: usize = 16;

/// The piece that a proxy is on.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::TargetPiece")]
#[repr(C)]
struct TargetPiece {
    number: u32,
    /// The piece's wear when it was last looked at.
    wear: f32,
}

/// All the fragments of a proxy.
type Proxy = (Position, StructureTarget, TargetPiece);

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let mut proxies = world.query::<(Entity, &Position, &StructureTarget, &TargetPiece)>();
    let has_broken = || !world.resource::<BreakEvents>().all().is_empty();
    if proxies.iter().next().is_none()
        || !(is_survey_due(world) || has_broken() || is_any_moving(world))
    {
        return;
    }
    let mut by_structure = BTreeMap::<Entity, Vec<(Entity, Proxy)>>::new();
    for (entity, &position, &target, &piece) in &mut proxies {
        by_structure.entry(target.structure).or_default().push((entity, (position, target, piece)));
    }
    drop(proxies);

    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let structures = owned_structures(world, &roster.rules);
    for (entity, proxies) in by_structure {
        match structures.get(&entity) {
            Some(structure) => {
                let placer = Placer { entity, structure, ground: &ground, rules: &roster.rules };
                placer.update(&proxies, world, commands);
            }
            None => proxies.iter().for_each(|&(proxy, _)| commands.despawn(proxy)),
        }
    }
}

/// Gives the structures of a new battle their proxies.
pub(super) fn place_first(world: &World, commands: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    for (&entity, structure) in &owned_structures(world, &roster.rules) {
        let placer = Placer { entity, structure, ground: &ground, rules: &roster.rules };
        placer.spread(placer.free_pieces(&[]), &[], commands);
    }
}

/// Places the proxies of one structure.
struct Placer<'a> {
    entity: Entity,
    structure: &'a OwnedStructure<'a>,
    ground: &'a Ground,
    rules: &'a Rules,
}

impl Placer<'_> {
    fn update(&self, proxies: &[(Entity, Proxy)], world: &World, commands: &mut Commands) {
        let (pieces, mut taken) = (&self.structure.pieces, Vec::new());
        // Each proxy, with its place.
        let (mut kept, mut fallen) = (Vec::new(), Vec::new());
        for &(entity, old @ (position, target, on)) in proxies {
            let Ok(at) = pieces.binary_search_by_key(&on.number, |piece| piece.number) else {
                fallen.push((entity, position.0.extend(target.z)));
                continue;
            };
            taken.push(pieces[at]);
            kept.push((entity, pieces[at].centre));
            // Wear leads to a break in the end, so it delays a stalemate as damage does.
            if pieces[at].wear > on.wear {
                world.resource_mut::<StalemateClock>().last_damage =
                    Some(world.resource::<Time>().tick());
            }
            let new = self.proxy_on(&pieces[at]);
            if new != old {
                write(world, entity, new);
            }
        }
        if fallen.is_empty() {
            return;
        }
        let mut free = self.free_pieces(&taken);
        for (entity, place) in fallen {
            match least(free.iter().map(|piece| piece.centre.distance(place))) {
                Some(nearest) => {
                    write(world, entity, self.proxy_on(&free[nearest]));
                    kept.push((entity, free[nearest].centre));
                    taken.push(free.remove(nearest));
                }
                None => {
                    commands.despawn(entity);
                    if let Some(next) = least(kept.iter().map(|(_, it)| it.distance(place))) {
                        redirect_orders(world, entity, kept[next].0);
                    }
                }
            }
        }
        self.spread(free, &taken, commands);
    }

    /// The pieces with the best access, but for those that are taken.
    fn free_pieces(&self, taken: &[StandingPiece]) -> Vec<StandingPiece> {
        let (pieces, physics) = (&self.structure.pieces, self.rules.physics.unwrap_or_default());
        let accesses = Vec::from_iter(pieces.iter().map(|it| it.access(self.ground, &physics)));
        let best = accesses.iter().min();
        let is_free = |piece: &StandingPiece| taken.iter().all(|it| it.number != piece.number);
        let usable = pieces.iter().zip(&accesses).filter(|&(_, access)| Some(access) == best);
        usable.map(|(piece, _)| *piece).filter(is_free).collect()
    }

    /// Spawns proxies up to the limit, each on the free piece that is farthest from all the others.
    fn spread(
        &self,
        mut free: Vec<StandingPiece>,
        taken: &[StandingPiece],
        commands: &mut Commands,
    ) {
        let mut places: Vec<Vec3> = taken.iter().map(|piece| piece.centre).collect();
        while places.len() < MAX_PROXIES {
            let gap = |piece: &StandingPiece| {
                places.iter().map(|place| place.distance(piece.centre)).fold(f32::MAX, min)
            };
            let Some(farthest) = least(free.iter().map(|piece| -gap(piece))) else { return };
            commands.spawn(self.proxy_on(&free[farthest]));
            places.push(free.remove(farthest).centre);
        }
    }

    fn proxy_on(&self, piece: &StandingPiece) -> Proxy {
        let target = StructureTarget {
            structure: self.entity,
            z: piece.centre.z,
            radius: piece.radius(self.ground),
            team: self.structure.team,
            spare: [0; 3],
        };
        (
            Position(piece.centre.truncate()),
            target,
            TargetPiece { number: piece.number, wear: piece.wear },
        )
    }
}

fn write(world: &World, entity: Entity, proxy: Proxy) {
    let mut proxies = world.lookup::<(&mut Position, &mut StructureTarget, &mut TargetPiece)>();
    let (position, target, piece) = proxies.get_mut(entity).expect("the walk found it");
    (*position, *target, *piece) = proxy;
}

/// An order to attack a proxy lasts as long as its structure has any.
fn redirect_orders(world: &World, from: Entity, to: Entity) {
    let mut squads = world.resource_mut::<Squads>();
    let tasks = squads.all_mut().flat_map(|squad| &mut squad.tasks);
    tasks.filter(|task| **task == Task::Attack(from)).for_each(|task| *task = Task::Attack(to));
}

/// The index of the first of the least values.
fn least(values: impl Iterator<Item = f32>) -> Option<usize> {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
