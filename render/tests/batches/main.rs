//! From entities to draw lists, against naive models, brute force and closed forms.

mod baker;
mod camera;
mod draw_lists;
mod effects;
mod ground;
mod harness;
mod materials;
mod plain;
mod slots;
mod sprites;
mod words;
