//! When a unit dies in a formation, or in a line that holds, the one behind it steps up, and so on to the last rank.

use throng_ecs::{Commands, Entity, Lookup, World};
use throng_math::Vec2;

use crate::map::Battlefield;
use crate::state::{
    Anchor, Event, Events, Facing, FormationSlot, Health, Leash, Movement, Regiments, SquadMember,
    Squads, Task, is_dormant, now,
};

/// The one behind a place is at least this many spacings behind it, and at most this many from it.
const BEHIND: f32 = 0.4;
const BESIDE: f32 = 2.2;
/// It is looked for within the first of these metres from its place, and then, as it may have stepped out, the second.
const ASTRAY: [f32; 2] = [1.0, 5.0];
/// At most this many step up for one death.
const LONGEST_FILE: usize = 32;

type Units<'w> = Lookup<
    'w,
    (
        &'static SquadMember,
        &'static Health,
        &'static Facing,
        &'static mut FormationSlot,
        &'static mut Movement,
        Option<&'static mut Leash>,
    ),
>;

/// The members of one squad, who may step toward a front.
struct File<'a> {
    member: SquadMember,
    anchor: Option<&'a Anchor>,
    front: Vec2,
    spacing: f32,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let kills_dormant =
        |event: &Event| matches!(event, Event::Died { unit, .. } if is_dormant(world, unit.entity));
    let battlefield =
        Battlefield::awake_unless(world, || world.resource::<Events>().0.iter().any(kills_dormant));
    let mut squads = world.resource_mut::<Squads>();
    let (mut regiments, mut units): (_, Units<'_>) =
        (world.resource_mut::<Regiments>(), world.lookup());
    for event in &world.resource::<Events>().0 {
        let Event::Died { unit, .. } = event else { continue };
        let Some((&member, _, &Facing(faced), &mut FormationSlot(mut vacancy), ..)) =
            units.get_mut(unit.entity)
        else {
            continue;
        };
        squads.transfer(member, None, 1);
        let Some(squad) = squads.get(member) else { continue };
        if let Some(regiment) = regiments.get_mut(squad.regiment) {
            regiment.spirit.deaths = regiment.spirit.deaths.saturating_add(1);
        }
        let anchor = regiments.anchor(squad.regiment).filter(|_| squad.ranks.are_kept());
        if anchor.is_none() && !(squad.is_in_melee && squad.tasks.first() == Some(&Task::Hold)) {
            continue;
        }
        // A unit faces its enemy, but the files of a formation run straight back from its front.
        let front = anchor
            .filter(|it| !it.faces_outward && it.facing.dot(faced) > 0.3)
            .map_or(faced, |it| it.facing);
        let file = File {
            member,
            anchor,
            front,
            spacing: battlefield.roster[squad.kind].spec.slot_spacing(),
        };
        for _ in 0..LONGEST_FILE {
            let next = ASTRAY
                .into_iter()
                .find_map(|astray| file.next(vacancy, astray, &battlefield, &mut units));
            let Some(next) = next else { break };
            let (.., slot, movement, leash) = units.get_mut(next).expect("it was just found");
            std::mem::swap(&mut slot.0, &mut vacancy);
            let kept_until = now(world).saturating_add(battlefield.roster.rules.tick_rate);
            if let Some(leash) = leash {
                *leash = Leash {
                    anchor: file.place(slot.0),
                    kept_until: leash.kept_until.max(kept_until),
                };
            }
            if *movement == Movement::IDLE && anchor.is_none() {
                *movement = Movement::RETURNING;
            }
        }
    }
}

impl File<'_> {
    fn place(&self, slot: Vec2) -> Vec2 {
        self.anchor.map_or(slot, |anchor| anchor.place(slot))
    }

    /// The living member whose place is most nearly straight behind a vacant one.
    fn next(
        &self,
        vacancy: Vec2,
        astray: f32,
        battlefield: &Battlefield<'_>,
        units: &mut Units<'_>,
    ) -> Option<Entity> {
        let (vacant, mut best) = (self.place(vacancy), (None, f32::INFINITY));
        let behind = vacant - self.front * self.spacing;
        battlefield.space().touching(behind, self.spacing + astray, |index| {
            let entity = battlefield.grid.units[index].unit.entity;
            let Some((&member, health, _, slot, ..)) = units.get_mut(entity) else { return };
            let place = self.place(slot.0);
            let is_behind = (vacant - place).dot(self.front) > BEHIND * self.spacing
                && vacant.distance(place) < BESIDE * self.spacing;
            if member == self.member
                && health.0 > 0.0
                && is_behind
                && place.distance(behind) < best.1
            {
                best = (Some(entity), place.distance(behind));
            }
        });
        best.0
    }
}
