//! The same battle with more or fewer units.

use super::{Scenario, Source};
use crate::InputError;
use crate::rules::Goal;

impl Scenario {
    /// Scales the armies to exactly `units` in all, each keeping its share. A generated map is
    /// scaled with them, areas and goals included, so that the density stays the same.
    pub fn scale_to(&mut self, units: u32) -> Result<(), InputError> {
        if !(1..=Self::MAX_UNITS).contains(&units) {
            let cause =
                format!("cannot have {units} units: the limits are 1 and {}", Self::MAX_UNITS);
            return Err(InputError::new(&self.name, None, cause));
        }
        let armies = &mut self.rules.armies;
        let total: u64 = armies.iter().map(|army| u64::from(army.count)).sum();
        // Rounding the running total, and not each army, makes the counts add up.
        let (mut before, mut given) = (0, 0);
        for army in armies.iter_mut() {
            before += u64::from(army.count);
            army.count = ((before * u64::from(units) + total / 2) / total) as u32 - given;
            given += army.count;
        }

        if let Source::Generated(map) = &mut self.map.source {
            let factor = (units as f32 / total as f32).sqrt();
            map.size = map.size.map(|cells| (cells as f32 * factor).ceil() as u32);
            for army in armies {
                army.area.low *= factor;
                army.area.high *= factor;
                if let Goal::Point(point) = &mut army.goal {
                    *point *= factor;
                }
            }
        }
        Ok(())
    }
}
