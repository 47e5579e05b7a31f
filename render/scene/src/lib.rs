//! What a battle looks like.

pub mod figures;
