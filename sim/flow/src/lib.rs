//! Cost grids and the flow fields that lead crowds across them.
//!
//! A [`Navigator`] gives directions at any angle, and computes only the tiles that units ask for.
//! Its [`Ledger`] is the part that a simulation hashes and saves.
//!
//! ```
//! use throng_flow::{Cell, CostGrid, Ledger, Navigator, Way};
//! use throng_math::vec2;
//!
//! let mut navigator = Navigator::new(CostGrid::new(512, 512)?, &[Navigator::class_key(0.4)]);
//! let mut ledger = Ledger::default();
//! let field = ledger.open(0, Cell::new(300, 400));
//! let mut tick = || {
//!     navigator.update(&mut ledger, Navigator::DEFAULT_BUDGET);
//!     let way = navigator.way(field, vec2(0.5, 0.5));
//!     navigator.note_use(&mut ledger);
//!     way
//! };
//! assert_eq!(tick(), Way::Pending);
//! assert!(matches!(tick(), Way::Toward { distance: 500.0, .. }));
//! # Ok::<(), throng_flow::SizeError>(())
//! ```
//!
//! A [`FlowField`] and a [`Pathfinder`] give exact answers on the grid, for the whole map at once.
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
//! Their routes step to any of eight neighbours, and never past the corner of a wall. A step costs
//! its length (1 or √2) times the mean cost of its two cells.

mod cost_grid;
mod curvature;
mod field;
pub mod generate;
mod heights;
pub mod moving_ai;
mod navigation;
mod peaks;
mod picture;
mod regions;
mod search;

pub use cost_grid::{Cell, CostGrid, SizeError};
pub use field::FlowField;
pub use heights::{HeightMap, LineOfSight};
pub use moving_ai::ParseError;
pub use navigation::{FieldId, Ledger, Navigator, Way};
pub use picture::{Picture, PictureError};
pub use regions::Regions;
pub use search::Pathfinder;
