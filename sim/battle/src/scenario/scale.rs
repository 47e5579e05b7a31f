//! The same battle with more or fewer units.

use throng_schema::InputError;
use throng_sim::FloatMode;

use super::Scenario;
use crate::rules::{Area, Rules, WIDTH};

impl Scenario {
    /// Scales the armies to exactly `units` in all, each keeping its share. An army with waves counts as its first
    /// wave. A generated map is scaled with them, and so is every area and point on it, so that the density stays the
    /// same. Structures and loose bodies move, and keep their size. The map is not scaled if there are scripts or
    /// triggers, as their coordinates cannot be changed.
    pub fn scale_to(&mut self, units: u32) -> Result<(), InputError> {
        if !(1..=Self::MAX_UNITS).contains(&units) {
            let cause =
                format!("cannot have {units} units: the limits are 1 and {}", Self::MAX_UNITS);
            return Err(InputError::new(&self.name, None, cause));
        }
        let _mode = FloatMode::standard();
        let mut rules = self.rules.clone();
        let armies = &mut rules.armies;
        let total: u64 = armies.iter().map(|army| u64::from(army.count)).sum();
        // Rounding the running total, and not each army, makes the counts add up.
        let (mut old_sum, mut new_sum) = (0, 0);
        for army in armies.iter_mut() {
            old_sum += u64::from(army.count);
            army.count = ((old_sum * u64::from(units) + total / 2) / total) as u32 - new_sum;
            new_sum += army.count;
        }

        if rules.map.heights.is_none() && rules.map.size.is_some() && !rules.is_scripted() {
            stretch(&mut rules, (units as f32 / total as f32).sqrt());
        }
        self.rules = super::checked(rules, &self.name)?;
        Ok(())
    }
}

fn stretch(rules: &mut Rules, factor: f32) {
    rules.map.size =
        rules.map.size.map(|size| size.map(|cells| (cells as f32 * factor).ceil() as u32));
    let scale = |area: &mut Area| *area = Area { low: area.low * factor, high: area.high * factor };
    let (areas, points) = rules.team_places_mut();
    areas.into_iter().for_each(scale);
    points.into_iter().for_each(|point| *point *= factor);
    let widths = rules
        .armies
        .iter_mut()
        .map(|it| &mut it.width)
        .chain(rules.orders.iter_mut().map(|it| &mut it.width));
    widths
        .flatten()
        .for_each(|width| *width = (*width * factor).clamp(*WIDTH.0.start(), *WIDTH.0.end()));
    rules.obstacles.iter_mut().for_each(|obstacle| scale(&mut obstacle.area));
    rules.placements.iter_mut().for_each(|placement| placement.at *= factor);
    rules.bodies.iter_mut().for_each(|body| body.at *= factor);
    rules.fields.iter_mut().for_each(|field| field.at *= factor);
}
