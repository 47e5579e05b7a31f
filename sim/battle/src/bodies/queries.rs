//! Shows the units to the traces, sweeps and overlaps of physics.

use throng_math::max;
use throng_physics::{Pose, Region, Thing, Things, Volume};

use super::{UNITS, solid};
use crate::map::Battlefield;
use crate::state::Capsule;

/// Each unit is a capsule of the object type [`UNITS`], and blocks every channel.
impl Things for Battlefield<'_> {
    fn near(&self, region: &Region, found: &mut dyn FnMut(Thing)) {
        let radius = region.half_size.truncate().length();
        self.space().along(region.from.truncate(), region.to.truncate(), radius, |index| {
            let (unit, body) = self.unit(index);
            let (volume, pose) = volume(&body);
            found(Thing::new(unit.entity, volume, pose, solid(UNITS)));
        });
    }
}

pub(super) fn volume(unit: &Capsule) -> (Volume, Pose) {
    let half_height = max(0.0, 0.5 * unit.height - unit.radius);
    (Volume::Capsule { radius: unit.radius, half_height }, Pose::at(unit.middle()))
}
