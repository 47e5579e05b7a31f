//! Walls made from a seed. The same seed gives the same map on every machine.

use throng_math::{Purpose, Random};

use crate::{Cell, CostGrid, Regions};

/// Divides the map into square rooms, with walls one cell thick every `size` cells and a gap of
/// `door` cells between each pair of neighbours. `size` counts as at least 2, and `door` as 1.
pub fn rooms(grid: &mut CostGrid, size: u32, door: u32, seed: u64) {
    const DOORS: Purpose = Purpose::new("flow::doors");
    let (size, door) = (size.max(2) as usize, door.max(1));
    let mut random = Random::new(seed, 0, 0, DOORS);
    for upright in [true, false] {
        let (across, along) =
            if upright { (grid.width(), grid.height()) } else { (grid.height(), grid.width()) };
        for line in (0..across - 1).step_by(size).skip(1) {
            let mut corners = (0..along - 1).step_by(size).skip(1);
            let mut start = 0;
            while start < along {
                // One room's wall, with the corner that ends it.
                let end = corners.next().unwrap_or(along);
                let width = door.min(end - start);
                let first = start + random.below(end - start - width + 1);
                for at in (start..=end).filter(|at| !(first..first + width).contains(at)) {
                    let cell = if upright { Cell::new(line, at) } else { Cell::new(at, line) };
                    grid.set(cell, CostGrid::WALL);
                }
                start = end + 1;
            }
        }
    }
}

/// Scatters square boulders, `size` cells wide, over about the share `cover` of the map. Ground
/// that they cut off from the largest region is filled in, so all that is left is connected.
pub fn boulders(grid: &mut CostGrid, cover: f32, size: u32, seed: u64) {
    const BOULDERS: Purpose = Purpose::new("flow::boulders");
    let size = size.max(1);
    for cell in grid.cells() {
        let place = u64::from(cell.x / size) << 32 | u64::from(cell.y / size);
        if Random::new(seed, 0, place, BOULDERS).fraction() < cover {
            grid.set(cell, CostGrid::WALL);
        }
    }
    let regions = Regions::new(grid);
    let largest = (0..regions.sizes().len()).max_by_key(|&region| regions.sizes()[region]);
    let is_cut_off = |&cell: &Cell| regions.of(cell).is_some_and(|region| Some(region) != largest);
    for cell in grid.cells().filter(is_cut_off).collect::<Vec<_>>() {
        grid.set(cell, CostGrid::WALL);
    }
}
