//! The built-in models, made by code so that the engine needs no asset files.
//!
//! A unit has three levels of detail and the clips "idle", "walk", "attack" and "die". Its blow
//! lands, or its missile leaves, half-way through "attack". The archer also has "sidearm". A prop has only "idle".

mod archer;
mod ballista;
mod beast;
mod biped;
mod catapult;
mod giant;
mod kit;
mod mage;
mod props;
mod rider;
mod scenery;
mod soldier;
mod swordsman;
#[cfg(test)]
mod tests;
mod wagon;
mod wyvern;

pub(crate) use kit::Figure;
use kit::Mesh;

/// Adds a figure's parts to an empty mesh, and bakes it.
type Bake = fn(&mut Mesh) -> Figure;

/// Every figure, by name: the units, then the props.
const FIGURES: &[(&str, Bake)] = &[
    ("soldier", soldier::figure),
    ("swordsman", swordsman::figure),
    ("archer", archer::figure),
    ("mage", mage::figure),
    ("rider", rider::figure),
    ("giant", giant::figure),
    ("catapult", catapult::figure),
    ("wyvern", wyvern::figure),
    ("beast", beast::figure),
    ("wagon", wagon::figure),
    ("ballista", ballista::figure),
    ("arrow", props::arrow),
    ("ball", props::ball),
    ("flame", props::flame),
    ("loot", props::loot),
    ("banner", props::banner),
    ("stars", props::stars),
    ("wall", scenery::wall),
    ("rock", scenery::rock),
    ("pine", scenery::pine),
    ("oak", scenery::oak),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FIGURES.iter().map(|&(name, _)| name)
}

/// Bakes the figure with this name.
pub(crate) fn figure(name: &str) -> Option<Figure> {
    FIGURES.iter().find(|(known, _)| *known == name).map(|(_, bake)| bake(&mut Mesh::default()))
}
