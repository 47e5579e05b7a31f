//! Lets a tick skip the units that nothing can disturb: those that stand, and those that march in step on open ground.
//!
//! Such a unit gets the tag [`Resting`] or [`Carried`], which moves it to chunks that most processors never visit. It is still found by
//! every query of the battlefield, is seen, lifts fog, and can be hit.
//!
//! | A unit wakes when | Noticed by | Within |
//! |---|---|---|
//! | Its orders or its own state change | [`wake_the_stirred`], or `movement/carry.rs` | That tick |
//! | An enemy, a wall or a unit out of step with it may come near | `survey.rs`, which looks that far ahead | [`PERIOD`] ticks |
//! | An obstacle is placed or a unit spawns near it | The same, at once | That tick |
//!
//! Tags change at the flush, so a unit that is woken acts from the next tick on. They are state, and so are saved.

mod proximity;
mod stillness;
mod survey;

use rayon::prelude::*;
use throng_ecs::{Commands, Entity, World};
use throng_sim::{Time, par_tasks};

use self::stillness::{Stillness, StillnessColumns};
use self::survey::{CLEAR_SHARE, Survey};
use crate::map::{Battlefield, Ground, UnitGrid};
use crate::state::{
    Born, Carried, Dormancy, Regiments, Resting, Roster, Routine, Routines, SquadMember, Squads,
    wake,
};

/// The ticks between two surveys. While no unit is dormant, they are twice as many.
const PERIOD: u64 = 8;
/// The tick of that period in which there is one.
const TURN: u64 = 7;
/// At most this many units fall dormant at one survey, as each must be moved to another chunk.
const MAX_FALLING: usize = 1 << 16;
const ROWS_IN_TASK: usize = 1024;
/// While any unit is dormant, a tick may need two grids. So none falls dormant unless one in this many can, and at
/// least this many. All wake once they are fewer than half of that.
const WORTHWHILE_SHARE: usize = 3;
const WORTHWHILE_COUNT: usize = 512;

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let tick = world.resource::<Time>().tick();
    let dormant = world.query::<&Born>().dormant().count();
    if dormant == 0 && tick % (2 * PERIOD) != TURN {
        return;
    }
    let (roster, squads, regiments) =
        (world.resource::<Roster>(), world.resource::<Squads>(), world.resource::<Regiments>());
    let routines = Routines::new(&squads, &regiments, &roster);
    wake_the_stirred(world, &routines, commands);

    let enough = (world.query::<&Born>().count() / WORTHWHILE_SHARE).max(WORTHWHILE_COUNT);
    let with_routines =
        squads.0.iter().zip(&routines.0).filter(|(_, routine)| !matches!(routine, Routine::None));
    let hopeful: usize = with_routines
        .filter_map(|(squad, _)| squad.as_ref())
        .map(|it| it.progress.members as usize)
        .sum();

    let is_due = tick % PERIOD == TURN
        || world.resource::<Ground>().has_changed
        || world.resource::<UnitGrid>().has_newcomers;
    if !is_due || (dormant == 0 && hopeful < enough) {
        return;
    }
    let survey = Survey::new(world, &routines);
    let ([stirred, out_of_step], [rest, march]) =
        (survey.disturbed(world), survey.undisturbed(world));
    let count =
        dormant.saturating_sub(stirred.len() + out_of_step.len()) + rest.len() + march.len();
    if count < if dormant == 0 { enough } else { enough / 2 } {
        commands.remove_all::<Resting>(|world| world.query::<Entity>().with::<Resting>().select());
        return commands
            .remove_all::<Carried>(|world| world.query::<Entity>().with::<Carried>().select());
    }
    wake::<Resting>(stirred, commands);
    wake::<Carried>(out_of_step, commands);
    let (grid, marchers) = (world.resource::<UnitGrid>(), march.len().min(MAX_FALLING));
    put_to_sleep(
        march[..marchers].iter().map(|&row| grid.units[row].unit.entity).collect(),
        Carried,
        commands,
    );
    rest_or_part(world, &rest[..rest.len().min(MAX_FALLING - marchers)], commands);
}

fn put_to_sleep<Tag: Clone + Send + Sync + 'static>(
    units: Vec<Entity>,
    tag: Tag,
    commands: &mut Commands,
) {
    if !units.is_empty() {
        commands.insert_all(move |world| world.query::<Entity>().only(&units).select(), tag);
    }
}

/// Lets the units in these rows of the grid rest. But one that has been put down on a dormant unit stands still only because
/// contacts do not know of that, and so wakes it.
fn rest_or_part(world: &World, rows: &[usize], commands: &mut Commands) {
    let battlefield = Battlefield::awake_unless(world, || !rows.is_empty());
    let (battlefield, grid) = (&battlefield, &*battlefield.grid);
    let sort_out = |rows: &[usize]| {
        let (mut clear, mut trodden_on) = (Vec::new(), Vec::new());
        for &row in rows {
            let (gait, before) = (&battlefield.rules_of(row).gait, trodden_on.len());
            if grid.has_dormant() {
                battlefield.space().touching(
                    grid.bodies[row].position,
                    CLEAR_SHARE * gait.radius,
                    |other| {
                        let is_under = grid.is_dormant(other)
                            && battlefield.rules_of(other).gait.flies == gait.flies;
                        trodden_on.extend(is_under.then(|| grid.units[other].unit.entity));
                    },
                );
            }
            clear.extend((trodden_on.len() == before).then(|| grid.units[row].unit.entity));
        }
        (clear, trodden_on)
    };
    let (clear, trodden_on): (Vec<_>, Vec<_>) =
        par_tasks(rows.par_chunks(ROWS_IN_TASK)).map(sort_out).unzip();
    put_to_sleep(clear.concat(), Resting, commands);
    wake::<Resting>(trodden_on.concat(), commands);
}

/// Wakes the resting units that have been given orders, a heading or a target, or have been moved or stunned.
fn wake_the_stirred(world: &World, routines: &Routines<'_>, commands: &mut Commands) {
    let units = world.query::<(Entity, &SquadMember, StillnessColumns)>();
    let mut stirred = Vec::new();
    units.with::<Resting>().par_emit(&mut stirred, |chunk, stirred| {
        let (entities, members, columns) = chunk.slices();
        let (units, mut first) = (Stillness::new(columns), 0);
        for run in members.chunk_by(|a, b| a == b) {
            let rows = first..first + run.len();
            first = rows.end;
            let rests = |rows| matches!(routines.of(run[0]), Routine::Rest(anchor) if units.holds(rows, anchor));
            if !rests(rows.clone()) {
                stirred.extend(rows.filter(|&row| !rests(row..row + 1)).map(|row| entities[row]));
            }
        }
    });
    wake::<Resting>(stirred, commands);
}
