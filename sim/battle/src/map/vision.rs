//! Draws what many units see into the cells of the fog.
//!
//! The eyes of one row that see equally far are drawn together, as runs of cells. From the farthest row that they see
//! to their own, the runs grow and merge. So a dense army costs little more than its outline.

/// No eye sees more cells than this. It is more than the diagonal of the largest fog.
const MAX_REACH: u32 = 4096;

/// A side, a reach in cells, a row and a column, which sort in that order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Eye(u64);

impl Eye {
    #[inline]
    pub fn new(side: u8, reach: u32, [column, row]: [u32; 2]) -> Self {
        Self(
            u64::from(side) << 48
                | u64::from(reach.min(MAX_REACH)) << 32
                | u64::from(row << 16 | column),
        )
    }

    pub fn side(self) -> u8 {
        (self.0 >> 48) as u8
    }

    fn reach(self) -> u32 {
        (self.0 >> 32) as u16 as u32
    }

    fn row(self) -> u32 {
        self.0 as u32 >> 16
    }

    fn column(self) -> u32 {
        self.0 as u16 as u32
    }
}

/// Sets the bit of each cell that has a point within an eye's reach of some point of that eye's cell. `eyes` is sorted.
pub(super) fn reveal(bits: &mut [u64], [columns, rows]: [u32; 2], eyes: &[Eye]) {
    let mut runs = Vec::new();
    for own in eyes.chunk_by(|a, b| (a.reach(), a.row()) == (b.reach(), b.row())) {
        let (reach, y) = (own[0].reach(), own[0].row());
        runs.clear();
        runs.extend(own.iter().map(|eye| [eye.column(); 2]));
        for away in (0..=(reach + 1).min(y.max(rows - 1 - y))).rev() {
            let rise = away.saturating_sub(1);
            let half = (reach * reach - rise * rise).isqrt() + 1;
            runs.dedup_by(|later, earlier| {
                let touches = later[0] <= earlier[1] + 2 * half + 1;
                earlier[1] = if touches { later[1] } else { earlier[1] };
                touches
            });
            for row in [y.wrapping_sub(away), y + away].into_iter().filter(|&row| row < rows) {
                for &[first, last] in &runs {
                    set(
                        bits,
                        [first.saturating_sub(half), (last + half).min(columns - 1)]
                            .map(|x| row * columns + x),
                    );
                }
            }
        }
    }
}

#[inline]
fn set(bits: &mut [u64], [first, last]: [u32; 2]) {
    for word in first / 64..=last / 64 {
        let (low, high) = (first.saturating_sub(64 * word), (last - 64 * word).min(63));
        bits[word as usize] |= u64::MAX << low & u64::MAX >> (63 - high);
    }
}

#[cfg(test)]
mod tests {
    use throng_math::{Purpose, Random};

    use super::*;

    #[test]
    fn a_cell_is_seen_if_the_gap_to_an_eyes_cell_is_within_its_reach() {
        for seed in 0..60 {
            let mut random = Random::new(seed, 0, 0, Purpose::new("test"));
            let (columns, rows) = (1 + random.below(150), 1 + random.below(40));
            let mut eyes = Vec::from_iter((0..=seed).map(|_| {
                Eye::new(
                    0,
                    [0, 2, 9][random.below(3) as usize],
                    [random.below(columns), random.below(rows)],
                )
            }));
            eyes.sort();
            let mut bits = vec![0; (columns * rows).div_ceil(64) as usize];
            reveal(&mut bits, [columns, rows], &eyes);
            for cell in 0..columns * rows {
                let gap = |a: u32, b: u32| a.abs_diff(b).saturating_sub(1).pow(2);
                let sees = |eye: &Eye| {
                    gap(eye.column(), cell % columns) + gap(eye.row(), cell / columns)
                        <= eye.reach().pow(2)
                };
                assert_eq!(
                    bits[cell as usize / 64] >> (cell % 64) & 1 == 1,
                    eyes.iter().any(sees),
                    "{seed}, {cell}"
                );
            }
        }
    }
}
