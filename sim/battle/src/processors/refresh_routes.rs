//! Keeps a flow field for each squad that is going somewhere, and spends the tick's budget on them.

use throng_ecs::{Commands, Encode, Resource, World};
use throng_flow::{Cell, FieldId, Ledger, Navigator};
use throng_math::Vec2;
use throng_sim::Time;

use super::lift_fog::FogOfWar;
use crate::battlefield::Battlefield;
use crate::ground::Ground;
use crate::roster::Roster;
use crate::squads::{Member, Squad, Squads, Task};
use crate::unit::{Directory, Position};

/// Which fields are open, and which of their tiles are ready.
#[derive(Debug, Default, Resource)]
#[channel(sim, name = "battle::Fields")]
pub(crate) struct Fields(pub Ledger);

impl Encode for Fields {
    fn encode(&self, output: &mut Vec<u8>) {
        self.0.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Ledger::decode(input).map(Self)
    }
}

/// The tiles themselves, which follow from the [`Fields`] and the ground.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Routes")]
pub(crate) struct Routes(pub Navigator);

/// Ticks from one look at where the hunted are to the next.
pub(crate) fn period(roster: &Roster) -> u64 {
    roster.ticks(2.0)
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (field, fog) = (Battlefield::of(world), world.resource::<FogOfWar>());
    let (ledger, squads) =
        (&mut world.resource_mut::<Fields>().0, &mut *world.resource_mut::<Squads>());
    let (roster, tick) = (&*field.roster, world.resource::<Time>().tick());
    let scout =
        Scout { world, field: &field, fog: &fog, directory: Directory::new(world, roster), tick };
    let (is_due, mut hunts) =
        (tick.is_multiple_of(period(roster)), Vec::<(Hunt<'_>, FieldId)>::new());
    let mut has_changed = is_due;

    for (place, number) in squads.0.iter_mut().zip(0..) {
        let Some(squad) = place else { continue };
        while matches!(squad.tasks.first(), Some(Task::Attack(_))) && scout.quarry(squad).is_none()
        {
            squad.finish_task();
        }
        let (is_new, class) = (!squad.is_routed, roster[squad.kind].class);
        has_changed |= is_new;
        match (squad.tasks.first().copied(), class) {
            (Some(Task::March(march)), Some(class)) if is_new => {
                squad.set_field(Some(ledger.open(class, field.ground.cell_at(march.to))));
            }
            (Some(task @ (Task::Attack(_) | Task::Seek)), Some(class)) if is_new || is_due => {
                let hunt = Hunt {
                    task,
                    class,
                    side: roster.side(squad.team),
                    prey: &roster[squad.kind].prey,
                };
                let shared = hunts.iter().find(|(other, _)| *other == hunt).map(|&(_, id)| id);
                let id = shared.unwrap_or_else(|| {
                    let id = squad.field().unwrap_or_else(|| ledger.open_moving(class));
                    ledger.retarget(id, &scout.cells(squad));
                    hunts.push((hunt, id));
                    id
                });
                squad.set_field(Some(id));
            }
            (Some(Task::Seek), None) if (is_new || is_due) && roster[squad.kind].gait.flies => {
                squad.lure = scout.nearest_goal(squad, Member(number));
            }
            _ => {}
        }
        squad.lure = scout.quarry(squad).or(squad.lure);
        squad.is_routed = true;
    }
    if has_changed {
        ledger.keep_only(&squads.all_mut().filter_map(|squad| squad.field()).collect::<Vec<_>>());
    }
    world.resource_mut::<Routes>().0.update(ledger, roster.rules.route_budget);
}

/// Notes which tiles were asked for in this tick, so that the next computes those first.
pub(crate) fn note_use(world: &World, _: &mut Commands) {
    world.resource_mut::<Routes>().0.note_use(&mut world.resource_mut::<Fields>().0);
}

/// Squads that agree in all of this share a field.
#[derive(PartialEq)]
struct Hunt<'a> {
    task: Task,
    class: u8,
    side: u8,
    prey: &'a [bool],
}

/// Finds where a hunt should lead.
struct Scout<'a> {
    world: &'a World,
    field: &'a Battlefield<'a>,
    fog: &'a FogOfWar,
    directory: Directory<'a>,
    tick: u64,
}

impl Scout<'_> {
    /// Where the unit is that a squad was told to attack, while it can be seen.
    fn quarry(&self, squad: &Squad) -> Option<Vec2> {
        let Some(&Task::Attack(quarry)) = squad.tasks.first() else { return None };
        let (_, body) = self.directory.find(quarry)?;
        self.fog
            .shows(self.field.roster.side(squad.team), body.position(), body.radius)
            .then(|| body.position())
    }

    /// That unit; or every enemy that the squad could target; or with none in view, the fog.
    fn goals(&self, squad: &Squad) -> Vec<Vec2> {
        if let Some(quarry) = self.quarry(squad) {
            return vec![quarry];
        }
        let Battlefield { grid, roster, ground } = self.field;
        let (side, kind) = (roster.side(squad.team), &roster[squad.kind]);
        let enemies = grid.bodies.iter().zip(&grid.units).filter(|(body, listing)| {
            let other = listing.unit.kind;
            body.side != side
                && kind.preys_on(other)
                && self.fog.shows(side, body.position, roster[other].gait.radius)
        });
        let enemies: Vec<Vec2> = enemies.map(|(body, _)| body.position).collect();
        if enemies.is_empty() {
            self.fog.places_to_scout(side, ground, self.tick / roster.ticks(60.0))
        } else {
            enemies
        }
    }

    fn cells(&self, squad: &Squad) -> Vec<Cell> {
        let ground: &Ground = &self.field.ground;
        let mut cells: Vec<Cell> =
            self.goals(squad).into_iter().map(|goal| ground.cell_at(goal)).collect();
        cells.dedup();
        cells
    }

    /// The goal that is nearest to the first member of a squad.
    fn nearest_goal(&self, squad: &Squad, member: Member) -> Option<Vec2> {
        let mut units = self.world.query::<(&Member, &Position)>();
        let leader = units.iter().find(|&(&its, _)| its == member)?.1.0;
        let distance = |goal: &Vec2| goal.distance_squared(leader);
        self.goals(squad).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
