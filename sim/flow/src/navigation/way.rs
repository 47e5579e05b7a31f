//! Looks up a unit's direction in a field.

use throng_math::Vec2;

use super::cache::FieldCache;
use super::flow::FlowCell;
use super::heading::{Heading, round};
use super::ledger::FieldId;
use super::navigator::Navigator;
use super::tile::{SIDE, local_of};
use crate::Cell;

/// A unit also asks for the tile this many cells ahead of it, so that it is ready in time.
const LOOK_AHEAD: f32 = 8.0;

/// What a field tells a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Way {
    /// Go this way.
    Toward {
        /// Of unit length, to one part in 10,000.
        direction: Vec2,
        /// An estimate of the remaining cost, in cells of ordinary ground.
        distance: f32,
    },
    /// The unit is in the cell where its route ends.
    Arrived,
    /// The tile has not been computed yet.
    Pending,
    /// The field has no goal that the unit can reach.
    NoRoute,
}

impl Navigator {
    /// The way from a point, in cells. A unit where its class does not fit is led to where it does.
    ///
    /// It marks the tile as wanted, for [`note_use`](Self::note_use). Any number of threads may
    /// call it at once.
    #[inline(always)]
    pub fn way(&self, field: FieldId, point: Vec2) -> Way {
        let cache = self.caches.get(field.slot()).and_then(Option::as_ref);
        let Some(cache) = cache.filter(|cache| cache.id == field) else { return Way::NoRoute };
        let cell = self.cell_at(point);
        let Some(FlowCell { heading, distance }) = self.flow_cell(cache, cell) else {
            return Way::Pending;
        };
        let direction = match (heading.direction(), heading.side()) {
            (Some(direction), _) => direction,
            (None, Some(side)) => {
                let (dx, dy) = side.step();
                toward(centre(cell) + Vec2::new(dx.into(), dy.into()), point)
            }
            (None, None) => match heading.post() {
                Some(sides) => round_post(point - centre(cell), sides),
                None => return self.way_without_heading(cache, cell, point),
            },
        };
        let step = direction * LOOK_AHEAD;
        let (x, y) = (round(step.x), round(step.y));
        let ahead = Cell::new(cell.x.wrapping_add_signed(x), cell.y.wrapping_add_signed(y));
        if (ahead.x <= self.last.x) & (ahead.y <= self.last.y) {
            cache.request(self.tile_index(ahead));
        }
        Way::Toward { direction, distance }
    }

    /// The direction in the cell under a point, if its tile is ready and it has one. It marks nothing as
    /// wanted, so an overlay may call it.
    pub fn peek(&self, field: FieldId, point: Vec2) -> Option<Vec2> {
        let cache = self.caches.get(field.slot())?.as_ref().filter(|cache| cache.id == field)?;
        let cell = self.cell_at(point);
        let heading = cache.flow(self.tile_index(cell))?.at(local_of(cell)).heading;
        let step = heading.side().map(|side| side.step());
        (heading.direction().or(step.map(|(dx, dy)| Vec2::new(dx.into(), dy.into()))))
            .or(heading.post().map(|[out, _]| out))
    }

    #[inline(never)]
    fn way_without_heading(&self, cache: &FieldCache, cell: Cell, point: Vec2) -> Way {
        let Some(fit) = self.graphs[usize::from(cache.class)].nearest_fit(cell) else {
            return Way::NoRoute;
        };
        let Some(FlowCell { heading, distance }) = self.flow_cell(cache, fit) else {
            return Way::Pending;
        };
        match heading {
            Heading::UNREACHED if !cache.reaches_all_regions => Way::NoRoute,
            Heading::UNREACHED | Heading::PIT => Way::Pending,
            _ if fit == cell => Way::Arrived,
            _ => Way::Toward {
                direction: toward(centre(fit), point),
                distance: distance + centre(fit).distance(centre(cell)),
            },
        }
    }

    #[inline]
    fn flow_cell(&self, cache: &FieldCache, cell: Cell) -> Option<FlowCell> {
        let index = self.tile_index(cell);
        cache.request(index);
        Some(cache.flow(index)?.at(local_of(cell)))
    }

    /// The cell of the map that is nearest to a point. NaN counts as 0.
    #[inline]
    fn cell_at(&self, point: Vec2) -> Cell {
        Cell::new((point.x as u32).min(self.last.x), (point.y as u32).min(self.last.y))
    }

    #[inline]
    fn tile_index(&self, cell: Cell) -> usize {
        cell.y as usize / SIDE * self.tiling.columns + cell.x as usize / SIDE
    }
}

#[inline]
fn centre(cell: Cell) -> Vec2 {
    cell.corner() + 0.5
}

/// The direction along a circle around a corner of the cell, as far as the cell's middle line, and then straight out.
/// So a unit leaves by no other side.
fn round_post(from_centre: Vec2, [out, door]: [Vec2; 2]) -> Vec2 {
    if from_centre.dot(door) <= 0.0 {
        return out;
    }
    let from_post = from_centre - (out + door) * 0.5;
    (out * -from_post.dot(door) + door * from_post.dot(out)).normalize_or(out)
}

#[inline]
fn toward(target: Vec2, point: Vec2) -> Vec2 {
    (target - point).normalize_or(Vec2::X)
}
