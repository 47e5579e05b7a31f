//! Runs scripts and triggers with [`throng_script`]. A battle whose rules have no scripts has none of this.

mod event_maps;
pub(crate) mod forecast;
mod functions;
pub(crate) mod script_events;
pub(crate) mod script_hits;
pub(crate) mod script_orders;
mod tables;

use throng_ecs::{Encode, Resource, World};
use throng_schema::InputError;
use throng_script::{Library, Memory, ScriptError, Scripts};
use throng_sim::Player;

use crate::map::ObstacleId;
use crate::rules::Rules;
use crate::scenario::Origin;
use crate::state::orders::UnitOrder;
use crate::state::{Outcome, Roster};

#[derive(Debug, Resource)]
#[channel(derived, name = "battle::Scripts")]
struct Compiled {
    scripts: Scripts,
    /// The origins with their whole paths. A battle that comes from a snapshot has none.
    origins: Origins,
}

/// What the scripts have told the battle.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Directions")]
struct ScriptOutput {
    /// These orders wait for the next `Orders` stage.
    orders: Vec<PlayerOrder>,
    caption: String,
    is_draw: bool,
}

#[derive(Debug, Encode)]
struct PlayerOrder {
    player: Player,
    order: UnitOrder,
}

/// The numbers by which scripts know their deployments and their obstacles. Both count from 1.
#[derive(Clone, Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::ScriptHandles")]
struct Handles {
    last_deployment: u32,
    last_obstacle: i64,
    /// The obstacles that scripts have added and not removed.
    obstacles: Vec<ScriptObstacle>,
}

#[derive(Clone, Copy, Debug, Encode)]
struct ScriptObstacle {
    number: i64,
    id: ObstacleId,
}

/// Where each script came from. The resource is saved, so that any machine can name the file of a failure. The paths
/// have no folders, which often hold the user's name. No file's name may change a hash.
#[derive(Clone, Debug, Encode, Resource)]
#[channel(net, name = "battle::Origins")]
struct Origins(Vec<Origin>);

impl Origins {
    fn locate(&self, error: &ScriptError) -> InputError {
        let unknown = Origin::whole(format!("script {}", error.script() + 1));
        let Origin { file, lines: [first, last] } = self.0.get(error.script()).unwrap_or(&unknown);
        // A string in TOML can hold more lines than it takes up.
        let line = first.saturating_add((error.line() as u32).saturating_sub(1)).min(*last);
        // The file name and the cause may have come from another machine.
        InputError::new(one_line(file), Some(line as usize), one_line(error.cause()))
    }
}

/// Compiles the scripts, if the rules have any.
pub(crate) fn install(world: &mut World, origins: Vec<Origin>) -> Result<(), InputError> {
    let origins = Origins(origins);
    let compiled = compile(&world.resource::<Roster>().rules);
    if let Some(scripts) = compiled.transpose().map_err(|error| origins.locate(&error))? {
        world.insert_resource(Compiled { scripts, origins: origins.clone() });
        world.insert_resource(Memory::default());
        world.insert_resource(ScriptOutput::default());
        world.insert_resource(Handles::default());
        world.insert_resource(script_hits::DamageUnderReview::default());
        world.insert_resource(forecast::Forecast::default());
        world.insert_resource(origins);
        drop_folders(world);
    }
    Ok(())
}

/// Takes the folders out of the saved origins, wherever those came from.
pub(crate) fn drop_folders(world: &World) {
    if world.has_resource::<Origins>() {
        world.resource_mut::<Origins>().0.iter_mut().for_each(Origin::drop_folders);
    }
}

fn compile(rules: &Rules) -> Option<Result<Scripts, ScriptError>> {
    rules.is_scripted().then(|| {
        let triggers =
            Vec::from_iter(rules.triggers.iter().zip(1..).map(|(it, at)| it.script(at, rules)));
        let scripts = rules.scripts.iter().map(|it| it.text.as_deref().unwrap_or(""));
        let texts = Vec::from_iter(scripts.chain(triggers.iter().map(String::as_str)));
        let mut library = Library::new();
        // The processors trust the rest of the engine's fragments to be sound.
        library.guard_writes(|name| name == "battle::Health" || !Rules::is_reserved(name));
        library.guard_moves(|name| !Rules::is_reserved(name));
        script_orders::add_handlers(&mut library);
        script_events::add_handlers(&mut library);
        script_hits::add_to(&mut library);
        functions::add(&mut library);
        let steps = rules.script_steps.unwrap_or(Scripts::DEFAULT_STEPS);
        Scripts::new(library, &texts, rules.seed, steps)
    })
}

/// A failure or a draw. A victory that a script declares is in the `Verdict`, as any other is.
pub(crate) fn outcome(world: &World) -> Option<Outcome> {
    if !world.has_resource::<Compiled>() {
        None
    } else if world.resource::<Memory>().failure().is_some() {
        Some(Outcome::ScriptFailed)
    } else {
        world.resource::<ScriptOutput>().is_draw.then_some(Outcome::Draw)
    }
}

/// Text that is safe to show in a terminal, and short enough to read.
fn one_line(text: &str) -> String {
    text.chars().take(400).map(|symbol| if symbol.is_control() { ' ' } else { symbol }).collect()
}

pub(crate) fn failure(world: &World) -> Option<InputError> {
    let error =
        world.has_resource::<Compiled>().then(|| world.resource::<Memory>().failure())??;
    let (own, saved) = (&world.resource::<Compiled>().origins, &*world.resource::<Origins>());
    Some(if own.0.is_empty() { saved } else { own }.locate(&error))
}

pub(crate) fn caption(world: &World) -> String {
    let caption = || one_line(&world.resource::<ScriptOutput>().caption);
    if world.has_resource::<Compiled>() { caption() } else { String::new() }
}
