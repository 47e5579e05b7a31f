//! Draws with miniquad.
