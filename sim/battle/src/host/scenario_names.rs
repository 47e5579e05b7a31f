//! Checks the names in a scenario that only a battle can resolve, as a game may have added them.

use throng_ecs::Channel;
use throng_schema::InputError;

use crate::host::Battle;
use crate::scenario::Scenario;

impl Scenario {
    /// Fails if it names a controller, or a trigger names a fragment, that a battle made from it lacks.
    /// A game may add these, so call it once the battle is set up.
    pub fn check_names(&self, battle: &Battle) -> Result<(), InputError> {
        if let Some(name) = battle.missing_controller() {
            return Err(self.controller_error(&name));
        }
        let world = battle.runner().world();
        let is_usable =
            |name: &str| world.schema(name).is_some_and(|it| it.channel() == Channel::Sim);
        for (at, trigger) in self.rules().triggers.iter().enumerate() {
            if let Some(name) = trigger.fragment_names().find(|name| !is_usable(name)) {
                return Err(self.trigger_error(at, name));
            }
        }
        Ok(())
    }
}
