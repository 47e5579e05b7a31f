//! The scenario's ground: `[map]` and `[[obstacles]]`.

use std::path::PathBuf;

use throng_flow::CostGrid;

use super::area::Rectangle;
use super::{Area, GroundType, HEIGHT, MAX_PACE, SECONDS, check_period};
use throng_schema::{
    FilePath, InputError, Needed, Nested, Number, Numbers, Optional, Value, Whole, table,
};

const CELLS: Whole<u32> = Whole(1..=CostGrid::MAX_SIDE, "cells");

table! {
    /// The ground. Give a `file`, a `size` or `heights`.
    pub struct Map where Map::check {
        /// A Moving AI map, or a `.png` with a pixel for each cell. There a cell costs 255 minus its
        /// grey, and at least 1: white is open, darker is costlier to route across, and black is a wall.
        file: Option<PathBuf> = None => Optional(FilePath),
        /// The size of a generated map.
        size: Option<[u32; 2]> = None => Optional(Numbers(CELLS, "columns, rows")),
        /// The side of a cell.
        cell: f32 = 1.0 => Number(0.1..=64.0, "m"),
        /// A generated map is divided into rooms.
        rooms: Option<Rooms> = None => Optional(Nested),
        /// A generated map is scattered with boulders.
        boulders: Option<Boulders> = None => Optional(Nested),
        /// The height of the ground, from a picture.
        heights: Option<Heights> = None => Optional(Nested),
        /// The height of the ground, generated.
        hills: Option<Hills> = None => Optional(Nested),
        /// Nobody walks on a steeper cell.
        max_slope: f32 = 45.0 => Number(0.0..=90.0, "degrees"),
        /// How much a climb slows a walker. Its speed is divided by 1 plus this times its rise in a metre.
        climb: f32 = 1.5 => Number(0.0..=100.0, ""),
        /// How far walls rise above the ground. Sight and projectiles pass over them.
        wall_height: f32 = 10.0 => Number(0.0..=10_000.0, "m"),
    }
}

impl Map {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let generated = [
            ("size", self.size.is_some()),
            ("rooms", self.rooms.is_some()),
            ("boulders", self.boulders.is_some()),
        ];
        if let Some((key, _)) = generated.iter().find(|it| it.1 && self.file.is_some()) {
            Err(table.fault_in(key, "is for a generated map, but this one has a `file`"))
        } else if self.file.is_none() && self.size.is_none() && self.heights.is_none() {
            Err(table.fault("needs a `file` or a `size`"))
        } else {
            let has_both = self.heights.is_some() && self.hills.is_some();
            table.refuse_if(has_both, "hills", "cannot go with `heights`")
        }
    }
}

table! {
    /// Square rooms, with a door between each two.
    #[derive(Copy)]
    pub struct Rooms {
        /// The distance from one wall to the next.
        size: u32 = 32 => Whole(2..=CostGrid::MAX_SIDE, "cells"),
        /// The width of a door.
        door: u32 = 4 => CELLS,
    }
}

table! {
    /// Square boulders. Ground that they cut off is filled in.
    #[derive(Copy)]
    pub struct Boulders {
        /// The share of the map under them.
        cover: f32 = 0.05 => Number(0.0..=0.35, ""),
        /// The side of a boulder.
        size: u32 = 2 => CELLS,
    }
}

table! {
    /// A height map.
    pub struct Heights {
        /// A PNG of 8 or 16 bits, with a pixel for each cell.
        file: PathBuf = PathBuf::new() => Needed(FilePath),
        /// The height of black.
        low: f32 = 0.0 => HEIGHT,
        /// The height of white.
        high: f32 = 25.5 => Needed(HEIGHT),
    }
}

table! {
    /// Rolling ground.
    #[derive(Copy)]
    pub struct Hills {
        /// The greatest height. The least is 0.
        height: f32 = 8.0 => Number(0.0..=10_000.0, "m"),
        /// The distance from one hill or hollow to the next.
        size: u32 = 32 => CELLS,
    }
}

table! {
    /// Ground that has another cost or type, for good or for a time. Units under a new wall are moved out of it.
    #[derive(Copy)]
    pub struct Obstacle where Obstacle::check {
        /// It covers every cell that this overlaps.
        area: Area = Area::default() => Needed(Rectangle),
        /// The cost of those cells. 255 is a wall, and 1 opens a way through the map's own walls.
        cost: u8 = CostGrid::WALL => Whole(1..=u8::MAX, ""),
        /// What a walker's speed is multiplied by, on ground that is not a wall.
        speed: Option<f32> = None => Optional(Number(0.02..=MAX_PACE, "")),
        /// Its cells have this type of ground, which takes the place of `cost` and `speed`.
        ground: Option<GroundType> = None => Optional(GroundType::FORM),
        /// When it comes.
        from: f32 = 0.0 => SECONDS,
        /// When it goes.
        until: Option<f32> = None => Optional(SECONDS),
    }
}

impl Obstacle {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let (has_cost, has_speed) = (self.cost != CostGrid::WALL, self.speed.is_some());
        for (key, given) in [("cost", has_cost), ("speed", has_speed)] {
            table.refuse_if(given && self.ground.is_some(), key, "cannot go with `ground`")?;
        }
        table.refuse_if(
            has_speed && !has_cost,
            "speed",
            "has no meaning in a wall: give a `cost` below 255",
        )?;
        check_period(self.from, self.until, table)
    }
}
