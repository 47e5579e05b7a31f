//! Packs ascending ranges of numbers into few bits: each gap and each length is an Elias gamma code.

use std::ops::Range;

/// Two codes of at most 65 bits.
const MAX_RUN_BYTES: usize = 17;

/// Packs runs that are not empty, do not touch, and end by 2³², into codes of at most `limit` bytes.
pub(crate) fn pack(runs: &[Range<u64>], limit: usize) -> Vec<Vec<u8>> {
    let (mut codes, mut runs) = (Vec::new(), runs.iter().peekable());
    while runs.peek().is_some() {
        // A gap is counted from the number after the last run's end, as a code cannot be 0.
        let (mut writer, mut earliest) = (Writer::default(), 0);
        while let Some(run) = runs.next_if(|_| writer.bytes.len() + MAX_RUN_BYTES <= limit) {
            writer.gamma(run.start - earliest + 1);
            writer.gamma(run.end - run.start);
            earliest = run.end + 1;
        }
        codes.push(writer.bytes);
    }
    codes
}

/// The runs in one code; `None` if the code is malformed. There are at most four runs for each byte.
pub(crate) fn unpack(bytes: &[u8]) -> Option<Vec<Range<u64>>> {
    let (mut reader, mut runs, mut earliest) = (Reader { bytes, bits: 0 }, Vec::new(), 0);
    while !reader.is_at_padding() {
        let start = earliest + reader.gamma()? - 1;
        let end = Some(start + reader.gamma()?).filter(|&end| end <= 1 << 32)?;
        runs.push(start..end);
        earliest = end + 1;
    }
    Some(runs)
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    /// A zero for each binary digit after the first, and then the digits.
    fn gamma(&mut self, number: u64) {
        let width = number.ilog2();
        self.bits += width as usize;
        for digit in (0..=width).rev() {
            self.bytes.resize(self.bits / 8 + 1, 0);
            self.bytes[self.bits / 8] |= u8::from(number >> digit & 1 == 1) << (self.bits % 8);
            self.bits += 1;
        }
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    bits: usize,
}

impl Reader<'_> {
    fn is_at_padding(&self) -> bool {
        match self.bytes[self.bits / 8..] {
            [] => true,
            [last] => !self.bits.is_multiple_of(8) && last >> (self.bits % 8) == 0,
            _ => false,
        }
    }

    fn gamma(&mut self) -> Option<u64> {
        let width = (0..=32).find(|_| self.bit() == Some(1))?;
        (0..width).try_fold(1, |number, _| Some(number << 1 | self.bit()?))
    }

    fn bit(&mut self) -> Option<u64> {
        let bit = self.bytes.get(self.bits / 8)? >> (self.bits % 8) & 1;
        self.bits += 1;
        Some(bit.into())
    }
}
