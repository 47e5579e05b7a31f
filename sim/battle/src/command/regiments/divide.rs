//! Forms some units into regiments of their own.

use std::collections::BTreeMap;

use throng_ecs::World;
use throng_math::{Vec2, max, min};

use crate::rules::Formation;
use crate::state::{
    Arrangement, FormationSlot, Identity, Position, Regiment, Regiments, Squad, SquadMember, Squads,
};

/// Cuts the units across the longer side of their box into `count` regiments. Routing units are left out.
pub(crate) fn divide(world: &World, units: &[Identity], count: u16, formation: Formation) {
    let (mut squads, mut regiments) =
        (world.resource_mut::<Squads>(), world.resource_mut::<Regiments>());
    let mut own = world.lookup::<(&Position, &mut SquadMember, &mut FormationSlot)>();
    let place = |&unit: &Identity| {
        let (position, &mut member, _) = own.get_mut(unit.entity)?;
        (!squads.get(member).is_some_and(Squad::is_routing)).then_some((unit, position.0, member))
    };
    let mut units = Vec::from_iter(units.iter().filter_map(place));
    let extent = |axis: usize| {
        let along = units.iter().map(|(_, position, _)| position[axis]);
        along.clone().fold(f32::MIN, max) - along.fold(f32::MAX, min)
    };
    let (axis, count) = (usize::from(extent(1) > extent(0)), usize::from(count).min(units.len()));
    units.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    for number in 0..count {
        let share = |number: usize| (number as u64 * units.len() as u64 / count as u64) as usize;
        let part = &units[share(number)..share(number + 1)];
        // It has the morale of the regiment that its first unit came from.
        let new = regiments.split(squads.regiment(part[0].2), part.len() as u32);
        let id = regiments
            .add(new.unwrap_or_else(|| Regiment::new(part[0].0.team, Arrangement::default())));
        let regiment = regiments.get_mut(id).expect("it was just added");
        (regiment.arrangement, regiment.members) =
            (Arrangement::plain(formation), part.len() as u32);
        regiment.centre = part.iter().map(|it| it.1 / part.len() as f32).sum::<Vec2>();
        let mut moves = BTreeMap::new();
        for &(unit, position, old) in part {
            let new = *moves.entry(old).or_insert_with(|| {
                let tasks = squads.tasks(old).to_vec();
                squads.find_or_add(unit.team, unit.kind, id, &tasks)
            });
            let (_, member, slot) = own.get_mut(unit.entity).expect("it was found before");
            *member = new;
            squads.transfer(old, Some(new), 1);
            if !squads.get(new).is_some_and(Squad::keeps_posts) {
                slot.0 = position;
            }
        }
    }
}
