//! Fields, fracture and destruction.

mod descriptions;
mod fracture;
mod nodes;
