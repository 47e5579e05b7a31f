//! A coarse map of what is near each point.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use throng_math::{Vec2, max};

/// A mark spreads this many cells each way.
const SPREAD: usize = 2;
/// Cells are large enough for there to be at most about this many for each unit.
const CELLS_FOR_UNIT: f32 = 2.0;

/// Bits are marked at points, from any thread. A union does not depend on their order.
pub(super) struct Marks {
    layout: Layout,
    cells: Vec<AtomicU16>,
}

/// The union of the bits that were marked within some reach of each point, and maybe of a few beyond it.
pub(super) struct Proximity {
    layout: Layout,
    cells: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Layout {
    per_metre: f32,
    columns: usize,
    rows: usize,
}

impl Layout {
    #[inline]
    fn index(self, point: Vec2) -> usize {
        let [x, y] = (point * self.per_metre).to_array().map(|cells| cells as u32 as usize);
        y.min(self.rows - 1) * self.columns + x.min(self.columns - 1)
    }
}

impl Marks {
    pub fn new(extent: Vec2, reach: f32, units: usize) -> Self {
        let least = (extent.element_product() / (CELLS_FOR_UNIT * units.max(1) as f32)).sqrt();
        let per_metre = max(reach / SPREAD as f32, least).recip();
        let [columns, rows] = (extent * per_metre).to_array().map(|cells| cells as usize + 1);
        let cells = (0..columns * rows).map(|_| AtomicU16::new(0)).collect();
        Self { layout: Layout { per_metre, columns, rows }, cells }
    }

    #[inline]
    pub fn mark(&self, point: Vec2, bits: u16) {
        let cell = &self.cells[self.layout.index(point)];
        if bits & !cell.load(Relaxed) != 0 {
            cell.fetch_or(bits, Relaxed);
        }
    }

    pub fn spread(self) -> Proximity {
        let mut cells = Vec::from_iter(self.cells.into_iter().map(AtomicU16::into_inner));
        let (columns, mut across) = (self.layout.columns, cells.clone());
        for (row, own) in across.chunks_mut(columns).zip(cells.chunks(columns)) {
            join_shifted(row, own, 1);
        }
        cells.copy_from_slice(&across);
        join_shifted(&mut cells, &across, columns);
        Proximity { layout: self.layout, cells }
    }
}

/// Joins to each cell those that are up to `SPREAD` strides before it and after it.
fn join_shifted(cells: &mut [u16], others: &[u16], stride: usize) {
    for shift in (1..=SPREAD).map(|cells| (cells * stride).min(others.len())) {
        cells.iter_mut().zip(&others[shift..]).for_each(|(cell, other)| *cell |= other);
        cells[shift..].iter_mut().zip(others).for_each(|(cell, other)| *cell |= other);
    }
}

impl Proximity {
    #[inline]
    pub fn at(&self, point: Vec2) -> u16 {
        self.cells[self.layout.index(point)]
    }
}

#[cfg(test)]
mod tests {
    use throng_math::{Purpose, Random};

    use super::*;

    #[test]
    fn it_has_every_mark_within_reach_and_none_that_is_far() {
        let (extent, reach) = (Vec2::new(300.0, 90.0), 14.0);
        let mut random = Random::new(1, 0, 0, Purpose::new("test"));
        let mut point = || Vec2::new(random.fraction(), random.fraction()) * extent;
        let (marks, marked) = (Marks::new(extent, reach, 1000), [(); 16].map(|()| point()));
        marked.iter().zip(0..).for_each(|(&place, bit)| marks.mark(place, 1 << bit));
        let proximity = marks.spread();
        for probe in (0..2000).map(|_| point()) {
            for (place, bit) in marked.iter().zip(0..) {
                let (distance, is_near) =
                    ((*place - probe).abs().max_element(), proximity.at(probe) >> bit & 1 == 1);
                assert!(
                    if is_near { distance <= 1.5 * reach } else { distance > reach },
                    "{distance}"
                );
            }
        }
    }
}
