//! The scenario that is being edited, and its edits. Nothing here needs a window.
//!
//! The file's text is the single source of truth: an [`Edit`] changes it, and everything else is read from it. So the
//! text can hold keys that this code does not know, and can be invalid for a while.

mod brush;
mod document;
mod draft;
mod flow;
mod graph;
mod ground;
mod history;
mod objects;
mod preview;
mod recovery;
mod relocation;
mod scenario_file;
mod shapes;
mod source;
#[cfg(test)]
mod tests;
mod text_format;
mod tools;
mod tree;

pub use document::Document;
pub use flow::SampleGrid;
pub use graph::{Block, Socket, graphs};
pub use ground::Ground;
pub use objects::{MapObject, Marker, ObjectKind, markers, names};
pub use preview::{Preview, PreviewRequest, Previewer};
pub use recovery::OrphanedRecovery;
pub use scenario_file::SaveError;
pub use shapes::{convert, fits, initial_value};
pub use tools::{Tool, ToolState};
pub use tree::{Edit, KeyPath, as_number, number};
