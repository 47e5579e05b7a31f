//! Gives units a task, by moving them to the squads that have it.

use std::collections::BTreeMap;

use throng_ecs::World;
use throng_math::Vec2;

use crate::command::regiments::order_of_battle::{self, Contingent};
use crate::state::orders::{MAX_QUEUE, Refusal};
use crate::state::{
    AbilityOrder, Band, Caster, Conditions, Facing, FormationSlot, Identity, Kind, LEAST_REGIMENT,
    Leash, March, Movement, NextSearch, Position, RegimentId, Regiments, Roster, Squad,
    SquadFinder, SquadMember, Squads, Target, Task, Team,
};

/// The units of one squad that an order is for. They stay together, so their new orders are worked out once.
#[derive(Default)]
struct Party {
    count: u32,
    positions: [f64; 2],
    facings: Vec2,
    /// The tasks that they keep, and then all that they are to have.
    tasks: Vec<Task>,
    /// Whether the order starts at once.
    is_fresh: bool,
    regiment: RegimentId,
}

type Parties = BTreeMap<(SquadMember, Team, Kind), Party>;

/// Routing units take no orders.
pub(super) fn assign(
    world: &World,
    finder: &mut SquadFinder,
    units: &[Identity],
    task: Option<Task>,
    queued: bool,
) -> Result<(), Refusal> {
    let (roster, mut squads) = (world.resource::<Roster>(), world.resource_mut::<Squads>());
    let mut parties = gather(world, &squads, units, queued);
    let centre = centre_of(parties.values());
    if parties.values().any(|party| extend(party.tasks.clone(), task, centre).len() > MAX_QUEUE) {
        return Err(Refusal::TooLong);
    }
    let formed = match task {
        Some(Task::March(march)) if !march.arrangement().is_loose() => Some(march),
        _ => None,
    };
    choose_regiments(&mut parties, &mut world.resource_mut(), formed.is_some());
    let marches = formed.map(|march| marches_of(&parties, march, &roster)).unwrap_or_default();
    let find_or_add = |(key @ (old, team, kind), party): (_, Party)| {
        let tasks = extend(
            party.tasks,
            marches.get(&party.regiment).copied().map(Task::March).or(task),
            centre,
        );
        let new = finder.find_or_add(&mut squads, (team, kind, party.regiment), &tasks);
        squads.transfer(old, Some(new), party.count);
        (key, (new, party.is_fresh))
    };
    let moves: BTreeMap<(SquadMember, Team, Kind), (SquadMember, bool)> =
        parties.into_iter().map(find_or_add).collect();

    let mut own = world.lookup::<(
        &Position,
        &mut SquadMember,
        (&mut FormationSlot, &mut Movement, &mut Conditions),
        (Option<(&mut Target, &mut NextSearch)>, Option<&mut Leash>, Option<&mut Caster>),
    )>();
    for unit in units {
        let Some((position, member, (slot, movement, conditions), (arms, leash, caster))) =
            own.get_mut(unit.entity)
        else {
            continue;
        };
        let Some(&(new, is_fresh)) = moves.get(&(*member, unit.team, unit.kind)) else {
            continue;
        };
        let has_changed = std::mem::replace(member, new) != new;
        conditions.set(Conditions::ASLEEP, false);
        if !is_fresh {
            continue;
        }
        slot.0 = position.0;
        leash.into_iter().for_each(|leash| *leash = Leash::default());
        caster.into_iter().for_each(|caster| caster.order = AbilityOrder::default());
        // A marching unit would otherwise keep its heading until its next staggered update.
        if movement.is_free() {
            *movement = Movement::IDLE;
        }
        let Some((target, next_search)) = arms else { continue };
        // An order that allows fighting does not end a fight. Otherwise repeating it would undo every wind-up.
        let breaks_off = match task {
            Some(Task::March(march)) => !march.fights && !movement.is_free(),
            Some(Task::Attack(ordered_target)) => ordered_target != target.entity,
            _ => false,
        };
        if breaks_off {
            *target = Target::NONE;
        }
        if has_changed && roster[unit.kind].search_period.is_none() {
            *next_search = NextSearch::default();
        }
    }
    Ok(())
}

fn gather(world: &World, squads: &Squads, units: &[Identity], queued: bool) -> Parties {
    let (own, mut parties) = (world.lookup::<(&SquadMember, &Position, &Facing)>(), Parties::new());
    for unit in units {
        let Some((&member, position, facing)) = own.get(unit.entity) else { continue };
        if squads.get(member).is_some_and(Squad::is_routing) {
            continue;
        }
        let party = parties.entry((member, unit.team, unit.kind)).or_insert_with(|| {
            let tasks = if queued { squads.tasks(member).to_vec() } else { Vec::new() };
            let is_fresh = matches!(tasks[..], [] | [Task::Hold | Task::Seek]);
            Party { tasks, is_fresh, regiment: squads.regiment(member), ..Party::default() }
        });
        party.count += 1;
        party.positions = [0, 1].map(|axis| party.positions[axis] + f64::from(position.0[axis]));
        party.facings += facing.0;
    }
    parties
}

fn centre_of<'a>(parties: impl Iterator<Item = &'a Party> + Clone) -> Vec2 {
    let count: f64 = parties.clone().map(|party| f64::from(party.count)).sum();
    Vec2::from_array(
        [0, 1]
            .map(|axis| (parties.clone().map(|it| it.positions[axis]).sum::<f64>() / count) as f32),
    )
}

/// An order for a part of a regiment detaches that part. Parts too small to be regiments form up together.
fn choose_regiments(parties: &mut Parties, regiments: &mut Regiments, is_formed: bool) {
    let mut counts = BTreeMap::<RegimentId, u32>::new();
    parties.values().for_each(|party| *counts.entry(party.regiment).or_default() += party.count);
    let is_pooled =
        is_formed && counts.values().filter(|&&count| count < LEAST_REGIMENT).count() > 1;
    let choose = |(id, count): (RegimentId, u32)| {
        let is_whole =
            regiments.get(id).is_some_and(|it| 4 * u64::from(count) >= 3 * u64::from(it.members));
        let new = match count < LEAST_REGIMENT {
            true if is_pooled || !is_whole => RegimentId::NONE,
            false if !is_whole => {
                regiments.split(id, count).map_or(RegimentId::NONE, |new| regiments.add(new))
            }
            _ => id,
        };
        (id, new)
    };
    let chosen = BTreeMap::from_iter(counts.into_iter().map(choose));
    parties.values_mut().for_each(|party| party.regiment = chosen[&party.regiment]);
}

/// The march of each regiment, if there are several. One that has marches queued starts from the last of them.
fn marches_of(parties: &Parties, march: March, roster: &Roster) -> BTreeMap<RegimentId, March> {
    let mut by_regiment = BTreeMap::<RegimentId, Vec<(Kind, &Party)>>::new();
    parties.iter().for_each(|(&(.., kind), party)| {
        by_regiment.entry(party.regiment).or_default().push((kind, party))
    });
    if by_regiment.len() < 2 {
        return BTreeMap::new();
    }
    let contingent = |own: &Vec<(Kind, &Party)>| {
        let parties = own.iter().map(|&(_, party)| party);
        let last = last_march(&own[0].1.tasks);
        let speeds =
            own.iter().map(|&(kind, _)| roster[kind].spec.speed).filter(|&speed| speed > 0.0);
        Contingent {
            centre: last.map_or_else(|| centre_of(parties.clone()), |last| last.to),
            facing: last
                .and_then(|last| last.facing)
                .unwrap_or(parties.map(|it| it.facings).sum::<Vec2>().normalize_or_zero()),
            bands: own
                .iter()
                .map(|&(kind, party)| Band::of(&roster[kind], party.count as usize))
                .collect(),
            speed: speeds.fold(f32::MAX, throng_math::min),
        }
    };
    let contingents = Vec::from_iter(by_regiment.values().map(contingent));
    by_regiment
        .into_keys()
        .zip(order_of_battle::marches(&contingents, march, &roster.rules))
        .collect()
}

fn last_march(tasks: &[Task]) -> Option<March> {
    tasks
        .iter()
        .rev()
        .find_map(|task| if let Task::March(march) = task { Some(*march) } else { None })
}

/// A queue with one more task.
fn extend(mut tasks: Vec<Task>, task: Option<Task>, centre: Vec2) -> Vec<Task> {
    tasks.pop_if(|last| matches!(last, Task::Hold | Task::Seek));
    let last = last_march(&tasks);
    match (task, last) {
        // The last point of a patrol is where it started, which closes the loop.
        (
            Some(task @ Task::March(March { repeats: true, .. })),
            Some(March { repeats: true, .. }),
        ) => {
            tasks.insert(tasks.len() - 1, task);
        }
        (Some(Task::March(out @ March { repeats: true, .. })), last) => {
            let back = March { to: last.map_or(centre, |last| last.to), ..out };
            tasks.extend([out, back].map(Task::March));
        }
        _ => {
            // A patrol with a task queued after it runs once more, and then ends.
            for task in &mut tasks {
                if let Task::March(march) = task {
                    march.repeats = false;
                }
            }
            tasks.extend(task);
        }
    }
    tasks
}
