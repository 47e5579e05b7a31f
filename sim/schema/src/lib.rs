//! The keys of a game's TOML files, each declared once.
//!
//! [`table!`] takes each key's type, default, [`Form`] and documentation. It makes a struct that implements
//! [`Table`], which reads it, writes it, describes it in Markdown and lists its [`Key`]s for an editor.
//!
//! ```
//! use std::collections::BTreeMap;
//! use throng_schema::{Extensible, Named, Needed, Number, Table, Whole, table};
//!
//! table! {
//!     /// A type of tree.
//!     pub struct Tree {
//!         /// When it is fully grown.
//!         height: f32 = 4.0 => Number(0.5..=100.0, "m"),
//!         /// What it bears in a year.
//!         fruit: u32 = 0 => Whole(0..=1000, ""),
//!     }
//! }
//!
//! table! {
//!     /// The top level of the file.
//!     pub struct Orchard {
//!         /// With `extends = "NAME"`, a type starts as a copy of another.
//!         trees: BTreeMap<String, Tree> = BTreeMap::new() => Needed(Named(Extensible("trees"))),
//!     }
//! }
//!
//! let text = "[trees.apple]\nfruit = 80\n[trees.dwarf]\nextends = 'apple'\nheight = 2";
//! let orchard = Orchard::from_toml(text, "orchard.toml")?;
//! assert_eq!((orchard.trees["dwarf"].height, orchard.trees["dwarf"].fruit), (2.0, 80));
//!
//! let error = Orchard::from_toml("[trees.pear]\nhieght = 9", "orchard.toml").unwrap_err();
//! assert_eq!(error.to_string(), "orchard.toml:2: unknown key `trees.pear.hieght`; did you mean `height`?");
//! # Ok::<(), throng_schema::InputError>(())
//! ```
//!
//! | A key holds | Its form |
//! |---|---|
//! | One value | [`Number`], [`Whole`], [`Switch`], [`Text`], [`Prose`], [`FilePath`], or a [`choice!`] |
//! | Several | [`Numbers`], [`List`], [`Named`] |
//! | A table | [`Nested`], or [`Extensible`] for one that can inherit |
//! | The name of another entry | [`NameIn`] |
//!
//! [`Needed`], [`Optional`] and [`OmitEmpty`] wrap any of these. For anything else, implement [`Form`].

mod collections;
mod error;
mod form;
mod manual;
mod scalars;
mod shape;
mod table;
pub mod text;
mod value;

pub use collections::{Extensible, List, NameIn, Named, Needed, OmitEmpty, Optional};
pub use error::InputError;
pub use form::{Change, Form};
pub use manual::Manual;
pub use scalars::{Choice, FilePath, Number, Numbers, Prose, Switch, Text, Whole};
pub use shape::{Key, Shape};
#[doc(hidden)]
pub use table::{Field, FieldOf, read_key};
pub use table::{Nested, Table};
pub use value::{Document, Value, suggest};
