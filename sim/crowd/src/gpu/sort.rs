//! Sorts entries by key, a byte at a time.
//!
//! Counting into cells with atomics would be quicker, but would leave the order within a cell, and
//! so the last bits of each sum, to chance. This sort is stable, and a pile costs it no more.

use throng_math::Vec3;
use wgpu::Buffer;

use super::Gpu;
use super::kernel::{Kernel, Pass};

/// These are as in `sort.wgsl`.
const DIGITS: u32 = 256;
const TILE: u32 = 1024;
const FEW_DIGITS: u32 = 8;

/// A key, and the index of a ball.
type Entry = [u32; 2];

#[derive(Debug)]
pub(super) struct Sort {
    kernels: [Kernel; 3],
    /// For each round, where its byte is in a key.
    shifts: Vec<Buffer>,
    /// Each round reads one and writes the other.
    entries: [Buffer; 2],
    tallies: Buffer,
    totals: Buffer,
}

impl Sort {
    /// For keys that are less than `keys`.
    pub fn new(gpu: &Gpu, keys: u32) -> Self {
        let shift = |bits: u32| {
            let buffer = gpu.uniform();
            gpu.write(&buffer, &[bits]);
            buffer
        };
        let mut totals = gpu.storage();
        gpu.reserve::<u32>(&mut totals, DIGITS);
        let source = include_str!("shaders/sort.wgsl");
        Self {
            kernels: gpu.kernels::<Vec3, 3>(source, ["tally", "accumulate", "scatter"]),
            shifts: (0..keys.next_power_of_two().ilog2()).step_by(8).map(shift).collect(),
            entries: [gpu.storage(), gpu.storage()],
            tallies: gpu.storage(),
            totals,
        }
    }

    pub fn reserve(&mut self, gpu: &Gpu, count: u32) {
        self.entries.iter_mut().for_each(|entries| gpu.reserve::<Entry>(entries, count));
        gpu.reserve::<u32>(&mut self.tallies, DIGITS * count.div_ceil(TILE));
    }

    /// Where the entries must be put.
    pub fn input(&self) -> &Buffer {
        &self.entries[0]
    }

    /// Where they are once sorted.
    pub fn output(&self) -> &Buffer {
        &self.entries[self.shifts.len() % 2]
    }

    pub fn run(&self, pass: &mut Pass<'_>, settings: &Buffer, count: u32) {
        let ([tally, accumulate, scatter], tiles) = (&self.kernels, count.div_ceil(TILE));
        let (settings, tallies, totals) = ((0, settings), (4, &self.tallies), (5, &self.totals));
        for (round, shift) in self.shifts.iter().enumerate() {
            let (from, to) = ((2, &self.entries[round % 2]), (3, &self.entries[1 - round % 2]));
            pass.run(tally, tiles, &[settings, (1, shift), from, tallies]);
            pass.run(accumulate, DIGITS / FEW_DIGITS, &[settings, tallies, totals]);
            pass.run(scatter, tiles, &[settings, (1, shift), from, to, tallies, totals]);
        }
    }
}
