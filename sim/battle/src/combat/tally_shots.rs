//! Sums the damage that is on its way to each unit, so that nobody shoots at one that is as good as dead.

use throng_ecs::{Commands, Entity, Lookup, Resource, World};

use crate::state::{Health, Projectile};

/// The sums of this tick. `attack` adds its own shots to them.
#[derive(Debug, Default, Resource)]
#[channel(derived, name = "battle::Incoming")]
pub(super) struct Incoming {
    /// By entity index.
    sums: Vec<(Entity, f32)>,
    /// The indices whose sums are not 0.
    used: Vec<u32>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let incoming = &mut *world.resource_mut::<Incoming>();
    incoming.used.drain(..).for_each(|index| incoming.sums[index as usize] = (Entity::NONE, 0.0));
    world.query::<&Projectile>().iter().for_each(|it| {
        if it.age < it.claim_ends && it.claim > 0.0 && world.contains(it.target) {
            incoming.add(it.target, it.claim);
        }
    });
}

impl Incoming {
    /// The target must be alive.
    #[inline]
    pub fn add(&mut self, target: Entity, claim: f32) {
        let index = target.index() as usize;
        if index >= self.sums.len() {
            self.sums.resize(index + 1, (Entity::NONE, 0.0));
        }
        let (owner, sum) = &mut self.sums[index];
        if std::mem::replace(owner, target) != target {
            self.used.push(target.index());
        }
        *sum += claim;
    }

    #[inline]
    pub fn to(&self, target: Entity) -> f32 {
        self.sums.get(target.index() as usize).filter(|it| it.0 == target).map_or(0.0, |it| it.1)
    }

    /// Whether the shots on their way will kill a unit.
    #[inline]
    pub fn dooms(&self, target: Entity, healths: &Lookup<'_, &'static Health>) -> bool {
        let sum = self.to(target);
        sum > 0.0 && healths.get(target).is_some_and(|health| health.0 <= sum)
    }
}
