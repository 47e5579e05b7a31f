//! The map's cells, as they are read or painted, and the pictures that hold them.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use throng_battle::{InputError, Scenario};
use throng_flow::{CostGrid, HeightMap, Picture};
use throng_math::{max, min};
use toml_edit::Item;

use super::tree::KeyPath;

/// The heights of black and white in a new picture. Level ground is then exactly 0.
const FIRST_RANGE: [f32; 2] = [-20.0, 80.0];
/// The scenario's limit on the heights of black and white.
pub const MAX_HEIGHT: f32 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    Costs,
    Heights,
}

/// The cost and the height of each cell. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    /// In cells.
    pub size: UVec2,
    /// The side of a cell, in metres.
    pub cell: f32,
    pub costs: Arc<Vec<u8>>,
    pub relief: Option<HeightLayer>,
    /// For each painted layer, the file name that the text gives its picture.
    pub(super) painted: [Option<String>; 2],
}

/// Heights as a 16-bit picture holds them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightLayer {
    /// The heights of black and of white.
    pub range: [f32; 2],
    pub levels: Arc<Vec<u16>>,
}

impl Layer {
    pub const ALL: [Self; 2] = [Self::Costs, Self::Heights];

    /// The scenario key that names the layer's picture.
    pub fn key_path(self) -> KeyPath {
        match self {
            Self::Costs => KeyPath::of(&["map", "file"]),
            Self::Heights => KeyPath::of(&["map", "heights", "file"]),
        }
    }

    /// A file name for the layer's picture, beside a scenario. Numbers start at 1.
    pub fn file_name(self, scenario: &Path, number: u32) -> String {
        let stem = scenario.file_stem().unwrap_or_default().to_string_lossy().replace('\\', "-");
        let word = if self == Self::Costs { "costs" } else { "heights" };
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        format!("{stem}.{word}{suffix}.png")
    }
}

impl Ground {
    /// The ground that is shown until a map can be read.
    pub fn blank() -> Self {
        let costs = Arc::new(vec![CostGrid::OPEN; 64 * 64]);
        Self { size: UVec2::splat(64), cell: 1.0, costs, relief: None, painted: [None, None] }
    }

    /// The text of a scenario with only the map and the seed of `root`, so that errors in other keys do not matter.
    pub fn map_only_text(root: &Item) -> String {
        let line = |key| Some(format!("{key} ={}\n", root.get(key)?.clone().into_value().ok()?));
        let rest =
            "units.a = {}\narmies = [{ unit = 'a', team = 0, count = 1, area = [0, 0, 1, 1] }]";
        ["seed", "map"].into_iter().filter_map(line).collect::<String>() + rest
    }

    /// The ground that `root` describes. Painted layers are kept if the text still names their pictures.
    pub fn reread(&self, root: &Item, path: &Path) -> Result<Self, InputError> {
        let mut scenario = Scenario::parse(&Self::map_only_text(root), path)?;
        self.supply(&mut scenario, path);
        let ((costs, heights), map) = (scenario.cells()?, &scenario.rules().map);
        let painted = Layer::ALL.map(|layer| self.name_in(root, layer).map(str::to_owned));
        let range = map.heights.as_ref().map(|it| [it.low, it.high]);
        let relief = match (&self.relief, range, &painted[Layer::Heights as usize]) {
            (Some(old), Some(range), Some(_)) => Some(HeightLayer { range, ..old.clone() }),
            _ => heights.map(|heights| HeightLayer::of(&heights, range)),
        };
        let size = UVec2::new(costs.width(), costs.height());
        Ok(Self { size, cell: map.cell, costs: Arc::new(costs.costs().to_vec()), relief, painted })
    }

    /// The map's size in metres.
    pub fn extent(&self) -> Vec2 {
        self.size.as_vec2() * self.cell
    }

    /// The cost and the height at a position, if that is on the map.
    pub fn at(&self, position: Vec2) -> Option<(u8, f32)> {
        let cell = (position / self.cell).as_uvec2();
        (position.cmpge(Vec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| {
            let index = (cell.y * self.size.x + cell.x) as usize;
            (self.costs[index], self.relief.as_ref().map_or(0.0, |it| it.height(index)))
        })
    }

    /// The name of a layer's picture, if it is painted and the file names it.
    pub fn name_in(&self, root: &Item, layer: Layer) -> Option<&str> {
        let written = layer.key_path().find(root)?.as_str()?;
        self.painted[layer as usize].as_deref().filter(|&name| name == written)
    }

    /// Gives the painted pictures to a scenario that was read from `path`, exactly as they would be saved.
    pub fn supply(&self, scenario: &mut Scenario, path: &Path) {
        for (layer, name) in Layer::ALL.into_iter().zip(&self.painted) {
            if let Some(name) = name {
                let picture = Picture::decode(&self.png(layer)).expect("it was just encoded");
                scenario.supply_picture(path.with_file_name(name), picture);
            }
        }
    }

    pub fn png(&self, layer: Layer) -> Vec<u8> {
        let heights = self.relief.as_ref().filter(|_| layer == Layer::Heights);
        let pixels: Vec<u8> = match heights {
            Some(heights) => heights.levels.iter().flat_map(|it| it.to_be_bytes()).collect(),
            None => self.costs.iter().map(|cost| !cost).collect(),
        };
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size.x, self.size.y);
        encoder.set_depth(heights.map_or(png::BitDepth::Eight, |_| png::BitDepth::Sixteen));
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut it| it.write_image_data(&pixels));
        written.expect("there is a pixel for each cell");
        bytes
    }
}

impl HeightLayer {
    pub fn flat(cells: usize) -> Self {
        Self { range: FIRST_RANGE, levels: Arc::new(vec![level(FIRST_RANGE, 0.0); cells]) }
    }

    fn of(heights: &HeightMap, range: Option<[f32; 2]>) -> Self {
        let heights = heights.heights();
        let range = range.filter(|[low, high]| low < high);
        let range = range.unwrap_or_else(|| widened(FIRST_RANGE, heights.iter().copied()));
        Self { range, levels: Arc::new(heights.iter().map(|&it| level(range, it)).collect()) }
    }

    pub fn height(&self, index: usize) -> f32 {
        let [low, high] = self.range;
        low + (high - low) * (f32::from(self.levels[index]) / f32::from(u16::MAX))
    }

    /// Sets the heights of some cells, and widens the range if they need it.
    pub fn set(&mut self, heights: &[(usize, f32)]) {
        let range = widened(self.range, heights.iter().map(|&(_, height)| height));
        if range != self.range {
            let levels = (0..self.levels.len()).map(|index| level(range, self.height(index)));
            *self = Self { range, levels: Arc::new(levels.collect()) };
        }
        let levels = Arc::make_mut(&mut self.levels);
        heights.iter().for_each(|&(index, height)| levels[index] = level(range, height));
    }
}

fn level([low, high]: [f32; 2], height: f32) -> u16 {
    ((height - low) / (high - low) * f32::from(u16::MAX)).round() as u16
}

/// A range that holds all the heights. It has room to spare, as each change of range rounds every height again.
fn widened([a, b]: [f32; 2], heights: impl Iterator<Item = f32>) -> [f32; 2] {
    let [mut low, mut high] = [min(a, b), max(a, b)];
    for height in heights {
        let room = max(high - low, 10.0);
        if height < low {
            low = max((height - room).floor(), -MAX_HEIGHT);
        } else if height > high {
            high = min((height + room).ceil(), MAX_HEIGHT);
        }
    }
    [low, high]
}
