//! The toll on a narrow way: the time that a unit must wait to pass it.

use std::collections::BTreeMap;

use throng_flow::Cell;
use throng_math::min;

use super::queues::{NarrowWay, Queue};
use crate::map::{Ground, Toll, cells};

/// The metres that a unit could walk while it waits, for each square metre of queue over the width of the way.
const WAIT: f32 = 2.5;
/// The share of the way to the present wait that a toll goes at each look, and toward 0 once its queue is gone.
const RISE: f32 = 0.05;
const FALL: f32 = 0.1;
/// A toll changes once it is this many cells, and this share of itself, from what it should be.
const LEAST_CHANGE: f32 = 1.0;
const LEAST_SHARE: f32 = 0.02;

pub(super) fn measure(tolls: &mut Vec<Toll>, queues: &[Queue], ground: &Ground) {
    let mut waits = BTreeMap::<[u32; 2], f32>::new();
    for queue in queues {
        if let Some(NarrowWay { width, across }) = queue.narrow_way {
            cells(across).for_each(|cell| {
                *waits.entry([cell.y, cell.x]).or_default() += WAIT * queue.area / width
            });
        }
    }
    for toll in tolls.iter_mut() {
        toll.wait += match waits.remove(&toll.cell) {
            Some(wait) => RISE * (wait - toll.wait),
            None => -FALL * toll.wait,
        };
    }
    tolls.retain(|toll| toll.delay > 0 || toll.wait > 0.1 * ground.cell);
    tolls.extend(waits.into_iter().map(|(cell, wait)| Toll {
        cell,
        wait: RISE * wait,
        delay: 0,
        peak: 0,
    }));
    tolls.sort_by_key(|toll| toll.cell);
}

/// Sets the delays of at most about `most` cells: those that are most out of date. Returns the cells that changed.
pub(super) fn renew(tolls: &mut [Toll], most: usize, ground: &Ground) -> Vec<Cell> {
    let wanted = |toll: &Toll| min(toll.wait / ground.cell, u8::MAX.into());
    let error = |toll: &Toll| (wanted(toll) - f32::from(toll.delay)).abs();
    let is_due = |toll: &&mut Toll| {
        error(toll) >= LEAST_CHANGE + LEAST_SHARE * f32::from(toll.delay)
            || (toll.delay > 0 && wanted(toll) < 0.5)
    };
    let mut due = Vec::from_iter(tolls.iter_mut().filter(is_due));
    due.sort_by(|a, b| error(b).total_cmp(&error(a)));
    // The cells of one way have equal errors, and must change together.
    let least = due.get(most).map_or(0.0, |toll| error(toll));
    due.retain(|toll| error(toll) >= least);
    due.iter_mut().for_each(|toll| toll.delay = wanted(toll).round() as u8);
    due.iter()
        .map(|toll| Cell::new(toll.cell[1], toll.cell[0]))
        .filter(|&it| ground.costs.contains(it))
        .collect()
}
