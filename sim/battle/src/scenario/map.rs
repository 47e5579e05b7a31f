//! Reads or generates the terrain that `[map]` stands for.

use throng_ecs::Encode;
use throng_flow::{CostGrid, HeightMap, generate};
use throng_schema::InputError;
use throng_sim::FloatMode;

use super::Scenario;
use crate::rules::{Map, Rules};
use crate::scenario::files::read_map;
use crate::state::Terrain;

/// Beyond this many metres, an `f32` position is coarser than a millimetre.
const MAX_EXTENT: f32 = 16_384.0;

impl Scenario {
    /// The canonical bytes of its rules and of its map, to compare with another machine's copy.
    /// Paths, looks and the layout of the files make no difference.
    pub fn content(&self) -> Result<[Vec<u8>; 2], InputError> {
        let (terrain, mut map) = (self.terrain()?, Vec::new());
        terrain.encode(&mut map);
        Ok([self.rules_on(&terrain)?.to_toml().into_bytes(), map])
    }

    pub(crate) fn terrain(&self) -> Result<Terrain, InputError> {
        let _mode = FloatMode::standard();
        let (map, lines) = (&self.rules.map, &self.lines);
        let picture = map.heights.as_ref().map(|heights| self.picture(&heights.file)).transpose();
        let picture =
            picture.map_err(|cause| self.named_at(lines.heights, "map.heights.file", cause))?;
        let costs = match &map.file {
            Some(path) if self.pictures.contains_key(path) => self.pictures[path].costs(),
            Some(path) => {
                read_map(path).map_err(|cause| self.named_at(lines.map_file, "map.file", cause))?
            }
            None => self
                .generate(map.size.or(picture.as_ref().map(|it| it.size())).unwrap_or_default())?,
        };

        let size = [costs.width(), costs.height()];
        let extent = size[0].max(size[1]) as f32 * map.cell;
        if extent > MAX_EXTENT {
            let cause = format!("the map is {extent} m across; the limit is {MAX_EXTENT} m");
            return Err(InputError::new(&self.name, lines.map, cause));
        }
        if let Some([width, height]) =
            picture.as_ref().map(|it| it.size()).filter(|&pixels| pixels != size)
        {
            let cause = format!(
                "the heights are {width} x {height} pixels, but the map is {} x {} cells",
                size[0], size[1]
            );
            return Err(InputError::new(&self.name, lines.heights, cause));
        }
        let painted =
            picture.zip(map.heights.as_ref()).map(|(picture, it)| picture.heights(it.low, it.high));
        let hills = map
            .hills
            .map(|hills| HeightMap::hills(&costs, hills.height, hills.size, self.rules.seed));
        Ok(Terrain { costs, cell: map.cell, heights: painted.or(hills) })
    }

    /// The rules without the terrain's paths, the scripts' paths and the looks, which must not change a hash.
    pub(crate) fn rules_on(&self, terrain: &Terrain) -> Result<Rules, InputError> {
        let size = Some([terrain.costs.width(), terrain.costs.height()]);
        let map = self.rules.map.clone();
        Ok(Rules {
            map: Map {
                size,
                file: None,
                rooms: None,
                boulders: None,
                heights: None,
                hills: None,
                ..map
            },
            scripts: self.scripts()?,
            ..self.rules.clone().without_looks()
        })
    }

    fn generate(&self, [width, height]: [u32; 2]) -> Result<CostGrid, InputError> {
        let costs = CostGrid::new(width, height);
        let mut costs = costs
            .map_err(|cause| InputError::new(&self.name, self.lines.map, cause.to_string()))?;
        if let Some(rooms) = self.rules.map.rooms {
            generate::rooms(&mut costs, rooms.size, rooms.door, self.rules.seed);
        }
        if let Some(boulders) = self.rules.map.boulders {
            generate::boulders(&mut costs, boulders.cover, boulders.size, self.rules.seed);
        }
        Ok(costs)
    }
}
