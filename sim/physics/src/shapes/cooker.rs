//! *Cooks* shapes (builds convex hulls and cleans meshes), and caches the results by the shapes' content.

use std::collections::BTreeMap;

use throng_ecs::{Encode, Resource};

use super::content_key;
use super::geometry::Geometry;
use crate::error::Result;
use crate::format::Format;
use crate::{BodySetup, PhysicsError, Shape};

const FORMAT: Format = Format::new("cooking cache", b"\x89THRCOK\n", 1);
/// The version of the cooking algorithm. It changes whenever cooking may give another result, which makes older results
/// stale. Each version has a sample in `tests/formats`, which a test compares with what is cooked now.
const RECIPE: &str = "2";

/// The resource that cooks the hulls and meshes of [`add_setup`](crate::add_setup).
///
/// A result is cached under the hash of its input, so a changed shape is cooked again. One result serves every scale,
/// mirrored or not. Replace the resource to start from a saved cache.
#[derive(Clone, Debug, Default, Resource)]
#[channel(derived, name = "physics::Cooker")]
pub struct Cooker {
    cache: BTreeMap<u128, Geometry>,
    is_disabled: bool,
    cooked: u64,
}

#[derive(Encode)]
struct Saved {
    recipe: String,
    keys: Vec<u128>,
    results: Vec<Geometry>,
}

impl Cooker {
    /// An enabled cooker with an empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// A disabled cooker refuses a hull or mesh that is not in its cache. Peers must then have the same cache.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.is_disabled = !enabled;
    }

    /// How many hulls and meshes were not in the cache, and had to be cooked.
    pub fn cooked(&self) -> u64 {
        self.cooked
    }

    /// Cooks a setup ahead of its use.
    pub fn prepare(&mut self, setup: &BodySetup) -> Result<()> {
        self.cook(setup).map(drop)
    }

    /// The cache, as a file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.save(RECIPE)
    }

    /// An enabled cooker with a saved cache. Results from a release that cooked in another way are left out.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Saved { recipe, keys, results } = FORMAT.open(bytes)?;
        if recipe != RECIPE {
            return Ok(Self::new());
        }
        if keys.len() != results.len() {
            return Err(FORMAT.damaged("its lengths are wrong"));
        }
        results.iter().try_for_each(Geometry::check_cooked).map_err(|it| FORMAT.damaged(it))?;
        Ok(Self { cache: keys.into_iter().zip(results).collect(), ..Self::new() })
    }

    fn save(&self, recipe: &str) -> Result<Vec<u8>> {
        let (keys, results) = self.cache.clone().into_iter().unzip();
        FORMAT.seal(&Saved { recipe: recipe.to_owned(), keys, results })
    }

    pub(super) fn cook(&mut self, setup: &BodySetup) -> Result<BodySetup> {
        setup.check_count()?;
        let mut cooked = setup.clone();
        for (number, shape) in cooked.simple.iter_mut().chain(&mut cooked.complex).enumerate() {
            self.cook_shape(number, shape)
                .map_err(|it| it.within(format_args!("shape {number}")))?;
        }
        Ok(cooked)
    }

    fn cook_shape(&mut self, number: usize, shape: &mut Shape) -> Result<()> {
        shape.check_raw()?;
        if !shape.geometry.needs_cooking() {
            return Ok(());
        }
        let key = content_key(&shape.geometry);
        shape.geometry = match self.cache.get(&key) {
            Some(cooked) => cooked.clone(),
            None if self.is_disabled => return Err(PhysicsError::NotCooked(number)),
            None => {
                let cooked = shape.geometry.cook()?;
                self.cooked += 1;
                self.cache.entry(key).or_insert(cooked).clone()
            }
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn results_of_another_recipe_are_cooked_again() {
        let setup = BodySetup::new([Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])]);
        let mut cooker = Cooker::new();
        cooker.prepare(&setup).unwrap();
        for (recipe, cooked) in [(RECIPE, 0), ("0", 1)] {
            let mut loaded = Cooker::from_bytes(&cooker.save(recipe).unwrap()).unwrap();
            loaded.prepare(&setup).unwrap();
            assert_eq!(loaded.cooked(), cooked);
        }
    }
}
