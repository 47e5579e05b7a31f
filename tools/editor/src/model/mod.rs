//! The scenario that is being edited, and its edits. Nothing here needs a window.
//!
//! The file's text is the single source of truth: an [`Edit`] changes it, and everything else is read from it. So the
//! text can hold keys that this code does not know, and can be invalid for a while.

mod brush;
mod disk;
mod document;
mod draft;
mod encoding;
mod flow;
mod graph;
mod ground;
mod hand;
mod history;
mod moving;
mod preview;
mod recovery;
mod shapes;
mod source;
#[cfg(test)]
mod tests;
mod things;
mod tree;

pub use disk::Unsaved;
pub use document::Document;
pub use flow::Lattice;
pub use graph::{Block, Socket, graphs};
pub use ground::Ground;
pub use hand::{Hand, Tool};
pub use preview::{Ask, Preview, Previewer};
pub use recovery::Leftover;
pub use shapes::{blank, convert, fits};
pub use things::{Mark, Sort, Thing, marks, names};
pub use tree::{Edit, Place, number, real};
