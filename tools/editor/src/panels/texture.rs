//! A texture of the ground from above, with a pixel for each cell. Only the rows that change are redrawn.

use std::ops::Range;
use std::sync::Arc;

use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use throng_flow::CostGrid;

use crate::model::Ground;

const GRASS: Color32 = Color32::from_rgb(84, 120, 68);
const PEAK: Color32 = Color32::from_rgb(190, 186, 130);
const HOLLOW: Color32 = Color32::from_rgb(36, 78, 72);
const MUD: Color32 = Color32::from_rgb(104, 70, 38);
const WALL: Color32 = Color32::from_rgb(196, 200, 208);
const CLOSED: Color32 = Color32::from_rgb(176, 64, 48);

pub struct GroundTexture {
    handle: TextureHandle,
    /// The ground that the texture shows.
    ground: Ground,
    closed: Arc<[bool]>,
}

impl GroundTexture {
    pub fn updated(
        old: Option<Self>,
        context: &Context,
        ground: &Ground,
        closed: &Arc<[bool]>,
    ) -> Self {
        // The preview may still be of an earlier map.
        let closed = if closed.len() == ground.costs.len() { closed.clone() } else { [].into() };
        let outline = |it: &Ground| (it.size, it.cell, it.relief.as_ref().map(|it| it.range));
        let (height, options) = (ground.size.y as usize, TextureOptions::NEAREST);
        let handle = match old.filter(|old| outline(&old.ground) == outline(ground)) {
            None => context.load_texture("ground", image(ground, &closed, 0..height), options),
            Some(mut old) => {
                let reliefs = old.ground.relief.as_ref().zip(ground.relief.as_ref());
                let changes = [
                    changed_rows(&old.ground.costs, &ground.costs, height),
                    changed_rows(&old.closed, &closed, height),
                    reliefs.and_then(|(old, new)| changed_rows(&old.levels, &new.levels, height)),
                ];
                // A height shades the rows beside it too.
                let widen = |it: Range<usize>| it.start.saturating_sub(1)..height.min(it.end + 1);
                let rows = changes.into_iter().flatten().map(widen);
                if let Some(rows) = rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) {
                    old.handle.set_partial([0, rows.start], image(ground, &closed, rows), options);
                }
                old.handle
            }
        };
        Self { handle, ground: ground.clone(), closed }
    }

    pub fn id(&self) -> TextureId {
        self.handle.id()
    }
}

fn changed_rows<T: PartialEq>(old: &[T], new: &[T], height: usize) -> Option<Range<usize>> {
    if old.len() != new.len() {
        return Some(0..height);
    } else if std::ptr::eq(old, new) || new.is_empty() {
        return None;
    }
    let rows = || old.chunks(new.len() / height).zip(new.chunks(new.len() / height));
    Some(rows().position(|(a, b)| a != b)?..rows().rposition(|(a, b)| a != b)? + 1)
}

fn image(ground: &Ground, closed: &[bool], rows: Range<usize>) -> ColorImage {
    let width = ground.size.x as usize;
    let pixel = |index: usize| {
        let cost = ground.costs[index];
        if cost == CostGrid::WALL {
            return WALL;
        }
        let mut colour = GRASS;
        if let Some(relief) = &ground.relief {
            let here = relief.height(index);
            let west = if index.is_multiple_of(width) { here } else { relief.height(index - 1) };
            let north = if index < width { here } else { relief.height(index - width) };
            let tint = if here > 0.0 { PEAK } else { HOLLOW };
            colour = colour.lerp_to_gamma(tint, here.abs() / (here.abs() + 12.0));
            // The light is from the north-west.
            let slope = (2.0 * here - west - north) / ground.cell;
            let light = if slope > 0.0 { Color32::WHITE } else { Color32::BLACK };
            colour = colour.lerp_to_gamma(light, 0.4 * slope.abs() / (slope.abs() + 0.7));
        }
        if cost > CostGrid::OPEN {
            colour =
                colour.lerp_to_gamma(MUD, 0.3 + 0.7 * f32::from(cost) / (f32::from(cost) + 30.0));
        }
        if closed.get(index) == Some(&true) { colour.lerp_to_gamma(CLOSED, 0.6) } else { colour }
    };
    let pixels = (rows.start * width..rows.end * width).map(pixel).collect();
    ColorImage::new([width, rows.len()], pixels)
}
