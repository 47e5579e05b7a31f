//! Chooses a model, a size and a material for each type.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use throng_battle::rules::{Asset, Damage, Flight, ProjectileType, Rules, UnitType};
use throng_render::Surface;
use throng_render::model::Model;

use crate::art::LoadedLook;
use crate::figures::{self, Figure};

/// A model with its material and scale.
#[derive(Debug)]
pub(crate) struct Appearance {
    pub model: Arc<Model>,
    pub surface: Surface,
    /// The metres covered in one cycle of the walk.
    pub stride: f32,
}

/// A cache of the built-in models.
#[derive(Debug, Default)]
pub(crate) struct ModelCache(BTreeMap<String, Figure>);

impl ModelCache {
    /// A built-in model, scaled to a radius.
    pub fn fitted(&mut self, name: &str, radius: f32) -> Appearance {
        self.built_in(name, |own| radius / own)
    }

    pub fn unit(&mut self, unit: &UnitType, loaded: &LoadedLook) -> Appearance {
        let fit = |size: Vec3| unit.body_height() / size.z;
        let mut appearance = self.apply_look(loaded, default_unit_model(unit), unit.radius, fit);
        appearance.make_unit();
        appearance
    }

    pub fn projectile(&mut self, name: &str, rules: &Rules, loaded: &LoadedLook) -> Appearance {
        let (shot, colour) = (&rules.projectiles[name], damage_of(name, rules).and_then(glow_of));
        let default = default_projectile_model(shot, colour);
        let radius = if default == "arrow" { 0.05 } else { shot.radius.max(0.15) };
        let fit = |size: Vec3| (2.0 * radius).max(1.0) / size.max_element();
        let mut appearance = self.apply_look(loaded, default, radius, fit);
        if loaded.look.model.is_none() {
            appearance.surface.glows = colour.is_some() && default != "arrow";
            let stone = (default == "ball").then(|| colour.unwrap_or([120, 116, 110]));
            appearance.surface.tint = loaded.look.tint.or(stone).unwrap_or(appearance.surface.tint);
        }
        appearance.surface.moves = true;
        appearance.surface.is_animated = appearance.model.frames() > 1;
        appearance
    }

    /// Applies a look. `default` names the built-in model to use if the look names none. `fit` maps the size of a model
    /// from a file to its scale.
    fn apply_look(
        &mut self,
        LoadedLook { look, model }: &LoadedLook,
        default: &str,
        radius: f32,
        fit: impl Fn(Vec3) -> f32,
    ) -> Appearance {
        let mut appearance = match (model, &look.model) {
            (Some(model), _) => {
                let [low, high] = model.bounds_at_rest();
                let size = (high - low).max(Vec3::splat(1e-6));
                let scale = look.scale.unwrap_or_else(|| fit(size));
                Appearance::new(model, 1.3 * size.x.max(size.z), scale)
            }
            (None, named) => {
                let name = if let Some(Asset::Named(name)) = named { name } else { default };
                self.built_in(name, |own| look.scale.unwrap_or(radius / own))
            }
        };
        appearance.stride = look.stride.unwrap_or(appearance.stride);
        appearance.surface.tint = look.tint.unwrap_or(appearance.surface.tint);
        appearance
    }

    /// `scale` is given the radius that the model is built for.
    fn built_in(&mut self, name: &str, scale: impl Fn(f32) -> f32) -> Appearance {
        let bake = || figures::figure(name).expect("`Art::load` has checked the name");
        let figure = self.0.entry(name.to_owned()).or_insert_with(bake);
        Appearance::new(&figure.model, figure.stride, scale(figure.radius))
    }
}

impl Appearance {
    /// Gives it movement, clips and a team's colour.
    pub fn make_unit(&mut self) {
        let Surface { moves, is_animated, is_unit, .. } = &mut self.surface;
        (*moves, *is_animated, *is_unit) = (true, true, true);
    }

    /// `stride` is that of the model before it is scaled.
    fn new(model: &Arc<Model>, stride: f32, scale: f32) -> Self {
        let mut surface = Surface::default();
        surface.scale = Vec3::splat(scale);
        Self { model: model.clone(), surface, stride: stride * scale }
    }
}

/// A projectile's own damage, or that of the first weapon or ability that launches it.
pub(crate) fn damage_of(name: &str, rules: &Rules) -> Option<Damage> {
    let weapons = rules.units.values().flat_map(UnitType::weapons);
    let abilities = rules.units.values().flat_map(|unit| unit.abilities.values());
    let mut launchers = (weapons.map(|it| (&it.projectile, it.damage)))
        .chain(abilities.map(|it| (&it.projectile, it.damage)));
    let launcher = || launchers.find(|(shot, _)| shot.as_deref() == Some(name))?.1;
    rules.projectiles.get(name)?.damage.or_else(launcher)
}

const FIRE: [u8; 3] = [255, 150, 40];

/// The colour of the damage's strongest element, if it has fire, ice or poison.
pub(crate) fn glow_of(damage: Damage) -> Option<[u8; 3]> {
    let lasting = damage.over_time.map_or([0.0; 3], |it| [it.fire, it.ice, it.poison]);
    let amounts = Vec3::new(damage.fire, damage.ice, damage.poison) + Vec3::from(lasting);
    let colours = [FIRE, [150, 220, 255], [140, 240, 70]];
    (amounts.max_element() > 0.0).then(|| colours[amounts.max_position()])
}

fn default_unit_model(unit: &UnitType) -> &'static str {
    let attack = unit.weapons().next();
    let shoots = attack.is_some_and(|attack| attack.projectile.is_some());
    let has_beam = attack.and_then(|attack| attack.damage).is_some_and(|damage| damage.beam > 0.0);
    match unit.radius {
        _ if unit.altitude.is_some() => "wyvern",
        _ if unit.weapons().any(|weapon| weapon.turret.is_some()) => "wagon",
        0.9.. if shoots => "catapult",
        1.5.. => "giant",
        _ if shoots => "archer",
        _ if has_beam || (attack.is_none() && !unit.abilities.is_empty()) => "mage",
        0.55.. => "rider",
        _ => "soldier",
    }
}

fn default_projectile_model(shot: &ProjectileType, glow: Option<[u8; 3]>) -> &'static str {
    match shot.flight {
        Flight::Static if glow == Some(FIRE) => "flame",
        Flight::Static => "ball",
        _ if shot.radius < 0.15 => "arrow",
        _ => "ball",
    }
}
