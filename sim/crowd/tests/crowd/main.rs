//! Whole ticks of a crowd, with headings written by hand.

mod avoidance;
mod harness;
mod locomotion;
mod same_bits;
mod sizes;
