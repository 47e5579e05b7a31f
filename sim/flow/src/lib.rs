//! Cost grids and the flow fields that lead crowds across them.
//!
//! ```
//! use throng_flow::{Cell, FlowField, moving_ai};
//!
//! let grid = moving_ai::parse_map("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
//! let field = FlowField::new(&grid, [Cell::new(2, 0)]);
//! assert_eq!(field.distance(Cell::new(0, 0)), Some(4.0));
//! assert_eq!(field.next(Cell::new(0, 0)), Some(Cell::new(0, 1)));
//! # Ok::<(), throng_flow::ParseError>(())
//! ```
//!
//! A route steps to any of eight neighbours, and never past the corner of a wall. A step costs its
//! length (1 or √2) times the mean cost of its two cells.

mod cost_grid;
mod field;
pub mod generate;
mod heights;
pub mod moving_ai;
mod navigation;
mod picture;
mod regions;
mod search;

pub use cost_grid::{Cell, CostGrid, SizeError};
pub use field::FlowField;
pub use heights::HeightMap;
pub use moving_ai::ParseError;
pub use navigation::{FieldId, Ledger, Navigator, Way};
pub use picture::{Picture, PictureError};
pub use regions::Regions;
pub use search::Pathfinder;
