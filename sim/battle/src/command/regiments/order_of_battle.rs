//! Turns one march for several regiments into a march for each, so that they end in the order in which they stand.
//!
//! Their places turn with the army's front. Regiments that are level with each other make a *row*. Where their new
//! shapes would overlap, they move apart along it, and the rows move apart from front to back.

use throng_math::{Vec2, max, min};

use crate::rules::{Area, Rules};
use crate::state::{Arrangement, Band, Layout, March, Pace};

/// The metres between two regiments, at the least.
const INTERVAL: f32 = 2.0;
/// An army has no front if the mean of its facings is shorter than this.
const AGREEMENT: f32 = 0.5;

/// The part of one regiment that the order is for.
pub(crate) struct Contingent {
    pub centre: Vec2,
    pub facing: Vec2,
    pub bands: Vec<Band>,
    /// That of its slowest type, in metres a second.
    pub speed: f32,
}

/// A regiment's rectangle in the army's frame: `x` is forward and `y` is across.
struct Block {
    number: usize,
    centre: Vec2,
    size: Vec2,
    width: Option<f32>,
}

pub(crate) fn marches(contingents: &[Contingent], march: March, rules: &Rules) -> Vec<March> {
    let weight = |it: &Contingent| it.bands.iter().map(|band| band.count).sum::<usize>() as f32;
    let total: f32 = contingents.iter().map(weight).sum();
    let mean = |value: &dyn Fn(&Contingent) -> Vec2| {
        contingents.iter().map(|it| value(it) * (weight(it) / total)).sum::<Vec2>()
    };
    let (centre, faced) = (mean(&|it| it.centre), mean(&|it| it.facing));
    let facing =
        march.facing.unwrap_or((march.to - centre).normalize_or(faced.normalize_or(Vec2::X)));
    let front = if faced.length() < AGREEMENT { facing } else { faced.normalize() };
    let size = |number: usize, width| {
        Layout::new(Arrangement { width, ..march.arrangement() }, &contingents[number].bands, rules)
            .size()
    };
    let block = |(number, it): (usize, &Contingent)| {
        let offset = it.centre - centre;
        // An army that turns about keeps its flanks where they are, so that they need not cross.
        let across = front.perp_dot(offset) * if front.dot(facing) < -0.5 { -1.0 } else { 1.0 };
        Block {
            number,
            centre: Vec2::new(front.dot(offset), across),
            size: size(number, None),
            width: None,
        }
    };
    let mut blocks = Vec::from_iter(contingents.iter().enumerate().map(block));
    blocks.sort_by(|a, b| b.centre.x.total_cmp(&a.centre.x));

    let (mut rest, mut limit) = (&mut blocks[..], f32::INFINITY);
    while let Some(first) = rest.first() {
        let is_level = |it: &&Block| {
            first.centre.x - it.centre.x <= 0.25 * (first.size.x + it.size.x) + INTERVAL
        };
        let count = rest.iter().take_while(is_level).count().max(1);
        let row = rest.split_off_mut(..count).expect("they were counted");
        row.sort_by(|a, b| a.centre.y.total_cmp(&b.centre.y));
        if let Some(width) = march.width {
            let (natural, room) = (
                row.iter().map(|it| it.size.y).sum::<f32>(),
                width - INTERVAL * (count - 1) as f32,
            );
            // The front row takes the whole width, and those behind it at most that.
            if limit == f32::INFINITY || natural > room {
                let area: f32 = row.iter().map(|it| it.size.element_product()).sum();
                for it in row.iter_mut() {
                    it.width = Some(max(room * it.size.element_product() / area, 0.1));
                    (it.size, it.centre.y) = (size(it.number, it.width), 0.0);
                }
            }
        }
        limit = place_row(row, limit);
    }

    let middle: f32 =
        blocks.iter().map(|it| it.centre.x * (weight(&contingents[it.number]) / total)).sum();
    let slowest = contingents.iter().map(|it| it.speed).fold(f32::MAX, min);
    let pace = if march.pace == Pace::Own { Pace::Own } else { Pace::AtMost(slowest) };
    blocks.sort_by_key(|block| block.number);
    let own = |block: &Block| {
        let to = march.to + facing.rotate(block.centre - Vec2::X * middle);
        let to = if Area::at(to).is_valid() { to } else { march.to };
        March { to, facing: Some(facing), width: block.width, pace, ..march }
    };
    blocks.iter().map(own).collect()
}

/// Dresses a row's fronts, at most at `limit`, and parts its regiments. Returns the limit for the next row.
fn place_row(row: &mut [Block], limit: f32) -> f32 {
    let front = min(
        limit,
        row.iter().map(|it| it.centre.x + 0.5 * it.size.x).sum::<f32>() / row.len() as f32,
    );
    let middle = |row: &[Block]| {
        let (first, last) = (&row[0], &row[row.len() - 1]);
        0.5 * (first.centre.y + last.centre.y) + 0.25 * (last.size.y - first.size.y)
    };
    let (before, mut edge) =
        (0.5 * (row[0].centre.y + row[row.len() - 1].centre.y), f32::NEG_INFINITY);
    for block in row.iter_mut() {
        block.centre =
            Vec2::new(front - 0.5 * block.size.x, max(block.centre.y, edge + 0.5 * block.size.y));
        edge = block.centre.y + 0.5 * block.size.y + INTERVAL;
    }
    let shift = before - middle(row);
    row.iter_mut().for_each(|block| block.centre.y += shift);
    front - row.iter().map(|it| it.size.x).fold(0.0, max) - INTERVAL
}
