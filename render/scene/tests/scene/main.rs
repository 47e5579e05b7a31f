//! Battles as they are drawn, against what the battle itself reports.

mod attachments;
mod bodies;
mod clips;
mod effects;
mod fox;
mod frames;
mod harness;
mod hash;
mod looks;
mod scenery;
mod statuses;
