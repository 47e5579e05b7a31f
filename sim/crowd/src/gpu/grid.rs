//! Puts the balls in the order of their cells: by layer, then row, then column, then index.

use bytemuck::{Pod, Zeroable};
use throng_math::{Vec3, max};
use wgpu::Buffer;

use super::ball::{check_extent, check_length};
use super::kernel::{Kernel, Pass};
use super::sort::Sort;
use super::store::{Store, Vector};
use super::{Error, Gpu, Point};

/// The most cells along a side, and in all. On larger ground the cells grow.
const MAX_SIDE: f32 = 4096.0;
const MAX_CELLS: u64 = 1 << 24;
/// The range of the limit on how many candidates a ball tests in a row of three cells.
const MIN_PILE: f32 = 64.0;
const MAX_PILE: f32 = 1024.0;

/// As in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Cells {
    sides: [u32; 3],
    per_metre: f32,
    pile: u32,
}

#[derive(Debug)]
pub(super) struct Grid {
    pub cell: f32,
    sides: [u32; 3],
    kernels: [Kernel; 3],
    sort: Sort,
    pub cells: Buffer,
    /// The first rank of each cell, and then the end.
    pub starts: Buffer,
    /// By rank.
    pub balls: Buffer,
    pub inverse_masses: Buffer,
}

impl Grid {
    pub fn new<P: Point>(gpu: &Gpu, extent: P, cell: f32) -> Result<Self, Error> {
        check_extent(extent)?;
        check_length("a cell's side", cell)?;
        let (cell, sides) = divide(extent.widen(), cell);
        let (count, mut starts) = (sides.iter().product(), gpu.storage());
        gpu.reserve::<u32>(&mut starts, count + 1);
        let source = include_str!("shaders/grid.wgsl");
        Ok(Self {
            cell,
            sides,
            kernels: gpu.kernels::<P, 3>(source, ["place", "find_starts", "gather"]),
            sort: Sort::new(gpu, count),
            cells: gpu.uniform(),
            starts,
            balls: gpu.storage(),
            inverse_masses: gpu.storage(),
        })
    }

    /// Gets ready for the balls that have just been uploaded.
    pub fn fit<P: Point>(&mut self, Store { gpu, count, .. }: &Store<P>, least_radius: f32) {
        self.sort.reserve(gpu, *count);
        gpu.reserve::<Vector>(&mut self.balls, *count);
        gpu.reserve::<f32>(&mut self.inverse_masses, *count);
        // About four times as many of the smallest ball as three cells can hold without overlap.
        let across = self.cell / least_radius;
        let pile = across * across * if P::DIMENSIONS == 2 { 3.5 } else { 2.1 * across };
        let pile = pile.clamp(MIN_PILE, MAX_PILE) as u32;
        gpu.write(&self.cells, &[Cells { sides: self.sides, per_metre: 1.0 / self.cell, pile }]);
    }

    /// By rank: each ball's cell and index.
    pub fn entries(&self) -> &Buffer {
        self.sort.output()
    }

    pub fn build<P>(&self, store: &Store<P>, pass: &mut Pass<'_>) {
        let [place, find_starts, gather] = &self.kernels;
        let (settings, cells, balls) = ((0, &store.settings), (1, &self.cells), (2, &store.balls));
        pass.for_each(place, store.count, &[settings, cells, balls, (4, self.sort.input())]);
        self.sort.run(pass, &store.settings, store.count);

        let (entries, starts) = ((4, self.entries()), self.sides.iter().product::<u32>() + 1);
        pass.for_each(find_starts, starts, &[settings, cells, entries, (5, &self.starts)]);
        let (from, to) = ((3, &store.inverse_masses), (7, &self.inverse_masses));
        pass.for_each(gather, store.count, &[settings, balls, from, entries, (6, &self.balls), to]);
    }
}

/// The side of a cell, which is at least `cell`, and how many there are along each axis.
fn divide(extent: Vec3, cell: f32) -> (f32, [u32; 3]) {
    let mut cell = max(cell, extent.max_element() / MAX_SIDE);
    loop {
        let sides = (extent / cell).to_array().map(|side| (side.ceil() as u32).max(1));
        if sides.into_iter().map(u64::from).product::<u64>() <= MAX_CELLS {
            return (cell, sides);
        }
        cell *= 1.02;
    }
}
