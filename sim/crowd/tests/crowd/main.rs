//! Whole ticks of a crowd, with headings written by hand.

mod avoidance;
mod locomotion;
mod same_bits;
mod sizes;
mod troop;
