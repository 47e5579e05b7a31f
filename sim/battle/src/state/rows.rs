//! Picks out the rows of a chunk that need work, without a branch for each row.

use throng_tasks::Scratch;

/// The rows below `count` that pass a test.
#[inline]
pub(crate) fn rows_where(
    scratch: &Scratch,
    count: usize,
    passes: impl Fn(usize) -> bool,
) -> &mut [usize] {
    rows_of(scratch, (0..count).map(passes))
}

/// The rows whose answers are true. A branch on the answer would often be mispredicted, so all answers are first
/// stored by a loop with no branch, which is vectorised if it zips slices.
#[inline]
pub(crate) fn rows_of(
    scratch: &Scratch,
    answers: impl ExactSizeIterator<Item = bool>,
) -> &mut [usize] {
    let bytes = scratch.filled(answers.len().next_multiple_of(64), 0);
    bytes.iter_mut().zip(answers).for_each(|(byte, answer)| *byte = answer.into());
    rows_of_ones(scratch, bytes.as_chunks().0)
}

/// The places of the bytes that are 1, among bytes that are 0 or 1.
fn rows_of_ones<'s>(scratch: &'s Scratch, blocks: &[[u8; 64]]) -> &'s mut [usize] {
    /// Brings the low bit of each byte of a word into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let masks = scratch.slice(blocks.iter().map(|&block| {
        let words: [[u8; 8]; 8] = bytemuck::cast(block);
        u64::from_le_bytes(
            words.map(|it| (u64::from_le_bytes(it).wrapping_mul(GATHER) >> 56) as u8),
        )
    }));
    let rows = scratch.filled(masks.iter().map(|mask| mask.count_ones() as usize).sum(), 0);
    let mut rest = &mut *rows;
    for (number, &(mut bits)) in masks.iter().enumerate() {
        for row in rest.split_off_mut(..bits.count_ones() as usize).expect("they were counted") {
            *row = 64 * number + bits.trailing_zeros() as usize;
            bits &= bits - 1;
        }
    }
    rows
}

/// Keeps the rows that pass a test, with no branch on the answer.
#[inline]
pub(crate) fn keep_rows(rows: &mut [usize], mut passes: impl FnMut(usize) -> bool) -> &mut [usize] {
    let mut kept = 0;
    for at in 0..rows.len() {
        rows[kept] = rows[at];
        kept += usize::from(passes(rows[at]));
    }
    &mut rows[..kept]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_are_those_that_a_plain_filter_keeps() {
        let (scratch, first, second) =
            (Scratch::new(), |row| row * row % 7 < 3, |row| row % 5 != 1);
        for count in [0, 1, 63, 64, 65, 1024] {
            let expected = Vec::from_iter((0..count).filter(|&row| first(row) && second(row)));
            assert_eq!(keep_rows(rows_where(&scratch, count, first), second), expected);
        }
    }
}
