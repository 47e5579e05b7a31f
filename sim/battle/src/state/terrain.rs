//! The map as the scenario gives it, before slopes and obstacles are applied.

use throng_ecs::{Encode, Resource};
use throng_flow::{CostGrid, HeightMap};

#[derive(Clone, Debug, PartialEq, Resource)]
#[channel(content, name = "battle::Terrain")]
pub(crate) struct Terrain {
    pub costs: CostGrid,
    /// The side of a cell, in metres.
    pub cell: f32,
    pub heights: Option<HeightMap>,
}

/// The heights come last, and are left out for a flat map.
impl Encode for Terrain {
    fn encode(&self, output: &mut Vec<u8>) {
        [self.costs.width(), self.costs.height()].encode(output);
        self.cell.encode(output);
        output.extend_from_slice(self.costs.costs());
        self.heights.iter().flat_map(HeightMap::heights).for_each(|height| height.encode(output));
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let [width, height] = Encode::decode(input)?;
        let cell = f32::decode(input).filter(|cell| (0.1..=64.0).contains(cell))?;
        let mut costs = CostGrid::new(width, height).ok()?;
        let bytes = input.split_off(..costs.costs().len())?;
        costs.cells().zip(bytes).for_each(|(cell, &cost)| costs.set(cell, cost));
        let heights = (!input.is_empty())
            .then(|| HeightMap::new(&costs, |_| f32::decode(input).unwrap_or(f32::NAN)));
        let is_sane = heights.iter().flat_map(HeightMap::heights).all(|height| height.abs() < 1e5);
        is_sane.then_some(Self { costs, cell, heights })
    }
}
