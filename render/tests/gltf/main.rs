//! The glTF importer, on small files whose answers are known in closed form.

mod animation;
mod colour;
mod errors;
mod file;
mod fox;
mod levels;
mod mutations;
mod shape;
