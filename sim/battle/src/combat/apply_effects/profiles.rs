//! Gives each combination of team, type and effects a number, and frees the numbers that are out of use.

use std::collections::BTreeMap;

use throng_ecs::World;

use crate::state::{Blows, Modifiers, Profile, ProfileKey, Projectile, Spawns};

/// The most profiles at one time. A unit that would need another has the numbers of its plain type.
const MAX_PROFILES: usize = 16_384;
/// The ticks between two searches for profiles that are out of use. They start once there are `KEPT` profiles.
const SWEEP_PERIOD: u32 = 256;
const KEPT: usize = 64;

pub(super) struct ProfileTable<'a> {
    profiles: &'a mut Vec<Option<ProfileKey>>,
    numbers: BTreeMap<ProfileKey, Profile>,
    /// No entry before this one is free.
    first_free: usize,
}

impl<'a> ProfileTable<'a> {
    pub fn new(modifiers: &'a mut Modifiers) -> Self {
        let used = modifiers.profiles.iter().zip(1..=u16::MAX);
        let numbers =
            used.filter_map(|(key, number)| Some((key.clone()?, Profile(number)))).collect();
        Self { profiles: &mut modifiers.profiles, numbers, first_free: 0 }
    }

    pub fn find_or_add(&mut self, key: ProfileKey) -> Profile {
        if key.effects.is_empty() {
            return Profile(0);
        }
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.first_free +=
                self.profiles[self.first_free..].iter().take_while(|it| it.is_some()).count();
            if self.first_free >= MAX_PROFILES {
                return Profile(0);
            }
            self.profiles.resize(self.profiles.len().max(self.first_free + 1), None);
            self.profiles[self.first_free] = Some(key.clone());
            Profile(self.first_free as u16 + 1)
        })
    }
}

/// A shot keeps the profile that its shooter had, so shots count as uses too.
pub(super) fn drop_unused(world: &World, modifiers: &mut Modifiers, now: u32) {
    if modifiers.profiles.len() < KEPT || !now.is_multiple_of(SWEEP_PERIOD) {
        return;
    }
    let mut is_used = vec![false; 1 << u16::BITS];
    let mut mark = |profile: Profile| is_used[usize::from(profile.0)] = true;
    world.query::<&Profile>().including_disabled().iter().for_each(|&profile| mark(profile));
    world.query::<&Projectile>().including_disabled().iter().for_each(|it| mark(it.source.profile));
    world.resource::<Spawns>().launches.iter().for_each(|it| mark(it.source.profile));
    world.resource::<Blows>().on_units.iter().for_each(|it| mark(it.source.profile));
    let unused = modifiers.profiles.iter_mut().zip(&is_used[1..]).filter(|(_, is_used)| !**is_used);
    unused.for_each(|(key, _)| *key = None);
    while modifiers.profiles.pop_if(|key| key.is_none()).is_some() {}
}
