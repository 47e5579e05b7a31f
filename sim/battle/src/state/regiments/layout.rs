//! The slots of a formation, in its own frame: `x` is forward and `y` is across.
//!
//! The types with one place and one spacing are a *band* of ranks. The bands follow each other from front to back, and an *outline*
//! says how far each rank reaches to the sides.

use std::f32::consts::{PI, TAU};

use throng_math::{Vec2, cos, max, min, sin};

use super::Arrangement;
use crate::rules::{Formation, Place, Rules};
use crate::state::KindRules;

/// A line is this many times as wide as it is deep, and a column this many times as deep as it is wide.
const LINE_ASPECT: f32 = 16.0;
const COLUMN_ASPECT: f32 = 6.0;
/// Skirmishers stand this many times their spacing apart.
const OPEN_ORDER: f32 = 2.0;
/// Where walls take slots, a band may have this many times the ranks that it has on open ground.
const MAX_DEEPENING: usize = 6;

/// The members that have one place and one spacing.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    pub count: usize,
    pub spacing: f32,
    pub place: Place,
}

impl Band {
    pub fn of(kind: &KindRules, count: usize) -> Self {
        let usual = if kind.is_shooter { Place::Rear } else { Place::Front };
        Self { count, spacing: kind.spec.slot_spacing(), place: kind.spec.place.unwrap_or(usual) }
    }

    /// Bands are in the order of these keys, and types with equal keys share one.
    pub fn key(&self) -> (u8, u32) {
        (self.place as u8, self.spacing.to_bits())
    }

    fn area(&self) -> f32 {
        self.count as f32 * self.spacing * self.spacing
    }
}

enum Outline<'a> {
    Rectangle,
    /// With the metres that it widens to each side for each metre of depth.
    Wedge(f32),
    Ring,
    /// With the depth of a row.
    Picture(&'a [String], f32),
}

pub(crate) struct Layout<'a> {
    outline: Outline<'a>,
    bands: Vec<Band>,
    /// The area and the width of all but the wings.
    area: f32,
    width: f32,
}

impl<'a> Layout<'a> {
    /// `bands` are in order from front to back.
    pub fn new(arrangement: Arrangement, bands: &[Band], rules: &'a Rules) -> Self {
        let rows = arrangement.shape.and_then(|id| rules.shapes.values().nth(id.0.into()));
        let has_wings =
            !arrangement.is(Formation::Ring) && bands.iter().any(|it| it.place != Place::Wings);
        let open = if arrangement.is(Formation::Skirmish) { OPEN_ORDER } else { 1.0 };
        let bands = Vec::from_iter(bands.iter().map(|band| Band {
            spacing: band.spacing * open,
            place: if has_wings { band.place } else { Place::Front },
            ..*band
        }));
        let (wings, body): (Vec<Band>, Vec<Band>) =
            bands.iter().partition(|it| it.place == Place::Wings);
        let area = max(body.iter().map(Band::area).sum(), 0.01);
        let of_wings: f32 = wings.iter().map(|band| (2.0 * band.area()).sqrt()).sum();
        let given = arrangement.width.map(|width| max(width - of_wings, 0.1));
        let width = |aspect: f32| given.unwrap_or((aspect * area).sqrt());
        let (outline, width) = match (rows.map(|shape| &shape.rows[..]), arrangement.formation) {
            (Some(rows), _) => {
                let columns = rows[0].len() as f32;
                let filled = rows.iter().map(|row| row.matches('#').count()).sum::<usize>() as f32;
                let width = width(columns * columns / filled);
                (Outline::Picture(rows, area * columns / (filled * width)), width)
            }
            (_, Formation::Wedge) => {
                let width = width(4.0);
                (Outline::Wedge(0.25 * width * width / area), width)
            }
            (_, Formation::Ring) => (Outline::Ring, max(width(2.4), (4.0 * area / PI).sqrt())),
            (_, Formation::Line | Formation::Skirmish) => (Outline::Rectangle, width(LINE_ASPECT)),
            (_, Formation::Column) => (Outline::Rectangle, width(1.0 / COLUMN_ASPECT)),
            (_, Formation::Block | Formation::Loose) => (Outline::Rectangle, width(1.0)),
        };
        // Any wider, and a single rank would not fill it.
        let in_one_rank = body.iter().map(|band| band.count as f32 * band.spacing).sum();
        Self { outline, bands, area, width: min(width, max(in_one_rank, 0.1)) }
    }

    /// About how deep and how wide it is.
    pub fn size(&self) -> Vec2 {
        let wings = self.bands.iter().filter(|band| band.place == Place::Wings);
        let width = self.width + wings.map(|band| (2.0 * band.area()).sqrt()).sum::<f32>();
        let depth = match self.outline {
            Outline::Rectangle => self.area / self.width,
            Outline::Wedge(_) => 2.0 * self.area / self.width,
            Outline::Ring => self.width,
            Outline::Picture(rows, depth) => rows.len() as f32 * depth,
        };
        Vec2::new(depth, width)
    }

    /// The slots of each band. On open ground the middle of their box is the origin. One that fails `fits` is replaced by one in a
    /// further rank.
    pub fn slots(&self, fits: Option<&dyn Fn(Vec2) -> bool>) -> Vec<Vec<Vec2>> {
        let mut slots = self.behind_the_front(&|_| true);
        let along = slots.iter().flatten().map(|slot| slot.x);
        let middle = 0.5 * (along.clone().fold(f32::MIN, max) + along.fold(f32::MAX, min));
        let shift =
            if matches!(self.outline, Outline::Ring) { Vec2::ZERO } else { Vec2::X * -middle };
        if let Some(fits) = fits {
            slots = self.behind_the_front(&|slot| fits(slot + shift));
        }
        for (slots, band) in slots.iter_mut().zip(&self.bands) {
            slots.iter_mut().for_each(|slot| *slot += shift);
            slots.resize(band.count, Vec2::ZERO);
        }
        slots
    }

    /// The same, with the front at `x = 0`, and with fewer slots where too few fit.
    fn behind_the_front(&self, fits: &dyn Fn(Vec2) -> bool) -> Vec<Vec<Vec2>> {
        let mut all = vec![Vec::new(); self.bands.len()];
        let (mut depth, mut edge) = (0.0, 0.5 * self.width);
        let mut order = Vec::from_iter(self.bands.iter().zip(&mut all));
        // A ring grows outward, so that it never runs out of room.
        if matches!(self.outline, Outline::Ring) {
            order.reverse();
        }
        for (band, slots) in order {
            if band.place == Place::Wings {
                edge += lay_wings(band, edge, fits, slots);
                continue;
            }
            let usual =
                (self.size().x / band.spacing) as usize + band.count.div_ceil(self.files(band)) + 4;
            for _ in 0..MAX_DEEPENING * usual {
                if slots.len() == band.count {
                    break;
                }
                let mut row = self.rank(band, depth);
                row.retain(|&slot| fits(slot));
                take_some(
                    &row,
                    band.count - slots.len(),
                    slots.is_empty() && self.bands.len() > 1,
                    slots,
                );
                depth += band.spacing;
            }
        }
        all
    }

    fn files(&self, band: &Band) -> usize {
        ((self.width / band.spacing).round() as usize).clamp(1, 1 << 22)
    }

    /// The slots of the rank that starts at this depth, from side to side.
    fn rank(&self, band: &Band, depth: f32) -> Vec<Vec2> {
        let (spacing, middle) = (band.spacing, depth + 0.5 * band.spacing);
        let row = |files: usize| {
            (0..files).map(move |file| {
                Vec2::new(-middle, spacing * (file as f32 - 0.5 * (files - 1) as f32))
            })
        };
        match self.outline {
            Outline::Rectangle => row(self.files(band)).collect(),
            Outline::Wedge(slope) => {
                row(2 * ((depth * slope / spacing + 0.01) as usize).min(band.count) + 1).collect()
            }
            Outline::Picture(rows, row_depth) => {
                let (line, files) = (
                    rows[((middle / row_depth) as usize).min(rows.len() - 1)].as_bytes(),
                    self.files(band),
                );
                // A rank of fewer files than the picture has columns must not miss every mark.
                let is_marked = |file: usize| {
                    let first = file * line.len() / files;
                    line[first..((file + 1) * line.len() / files).max(first + 1)].contains(&b'#')
                };
                row(files)
                    .enumerate()
                    .filter(|&(file, _)| is_marked(file))
                    .map(|(_, slot)| slot)
                    .collect()
            }
            Outline::Ring => {
                let radius =
                    max(0.0, 0.25 * self.width * self.width - self.area / PI).sqrt() + middle;
                let count = ((TAU * radius / spacing) as usize).max(1);
                let angles = (0..count).map(|at| TAU * at as f32 / count as f32);
                angles.map(|angle| Vec2::new(cos(angle), sin(angle)) * radius).collect()
            }
        }
    }
}

/// Adds at most `wanted` slots of a rank: those in its middle, or else some that are evenly spread along it.
fn take_some(row: &[Vec2], wanted: usize, is_spread: bool, slots: &mut Vec<Vec2>) {
    let count = wanted.min(row.len());
    match is_spread {
        true => slots.extend((0..count).map(|at| row[(2 * at + 1) * row.len() / (2 * count)])),
        false => slots.extend(&row[(row.len() - count) / 2..][..count]),
    }
}

/// Lays out a square block beyond each `edge`, and returns the width of one.
fn lay_wings(band: &Band, edge: f32, fits: &dyn Fn(Vec2) -> bool, slots: &mut Vec<Vec2>) -> f32 {
    let files = (0.5 * band.count as f32).sqrt().ceil() as usize;
    let slot = |at: usize| {
        let (side, rank, file) =
            (if at.is_multiple_of(2) { 1.0 } else { -1.0 }, at / 2 / files, at / 2 % files);
        Vec2::new(
            -(rank as f32 + 0.5) * band.spacing,
            side * (edge + (file as f32 + 0.5) * band.spacing),
        )
    };
    slots.extend((0..MAX_DEEPENING * band.count).map(slot).filter(|&it| fits(it)).take(band.count));
    files as f32 * band.spacing
}
