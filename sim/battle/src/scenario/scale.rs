//! The same battle with more or fewer units.

use throng_schema::InputError;
use throng_sim::FloatMode;

use super::Scenario;
use crate::rules::{Area, Goal, Rules};

impl Scenario {
    /// Scales the armies to exactly `units` in all, each keeping its share. An army with waves
    /// counts once. A generated map is scaled with them, and so is every area and point on it, so
    /// that the density stays the same. Structures and loose bodies move with it, and keep their size.
    /// With scripts or triggers the map stays as it is, as the places in them cannot be moved.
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
        let (mut before, mut given) = (0, 0);
        for army in armies.iter_mut() {
            before += u64::from(army.count);
            army.count = ((before * u64::from(units) + total / 2) / total) as u32 - given;
            given += army.count;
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
    let (mut areas, mut points) = (Vec::<&mut Area>::new(), Vec::new());
    for army in &mut rules.armies {
        areas.push(&mut army.area);
        if let Some(Goal::Point(point)) = &mut army.goal {
            points.push(point);
        }
    }
    for order in &mut rules.orders {
        areas.extend(&mut order.region);
        points.extend(&mut order.to);
    }
    points.extend(rules.placements.iter_mut().map(|placement| &mut placement.at));
    points.extend(rules.bodies.iter_mut().map(|body| &mut body.at));
    points.extend(rules.fields.iter_mut().map(|field| &mut field.at));
    areas.extend(rules.obstacles.iter_mut().map(|obstacle| &mut obstacle.area));
    areas.extend(
        rules.victories.iter_mut().filter_map(|victory| Some(&mut victory.occupy.as_mut()?.area)),
    );
    points.extend(areas.into_iter().flat_map(|area| [&mut area.low, &mut area.high]));
    points.into_iter().for_each(|point| *point *= factor);
}
