//! `look`, in a unit or projectile type. No look reaches the hash or a snapshot.

use std::path::PathBuf;

use super::{Rules, SHARE};
use throng_schema::text::quote;
use throng_schema::{
    Form, InputError, Manual, Nested, Number, Numbers, Optional, Shape, Text, Value, Whole, table,
};

table! {
    /// How a type is [drawn](art.md). It never changes the hash.
    pub struct Look {
        /// A built-in model, or a glTF file. If left out, one that suits the type.
        model: Option<Asset> = None => Optional(AssetForm(&["glb", "gltf"])),
        /// What the model's lengths are multiplied by. If left out, it fits the body.
        scale: Option<f32> = None => Optional(Number(0.0001..=10_000.0, "")),
        /// It multiplies the model's colours.
        tint: Option<[u8; 3]> = None => Optional(Numbers(Whole(0..=u8::MAX, ""), "red, green, blue")),
        /// What takes the team's colour in a glTF model: a material, or what is white in a picture.
        team_mask: Option<Asset> = None => Optional(AssetForm(&["png"])),
        /// The clip for each state.
        clips: Clips = Clips::default() => Nested,
        /// The share of the attack clip that comes before the hit. That part is fitted to the wind-up.
        hit: f32 = 0.5 => SHARE,
        /// The ground covered in one cycle of the walk clip. If left out, it suits the model.
        stride: Option<f32> = None => Optional(Number(0.01..=1000.0, "m")),
    }
}

table! {
    /// The names of a model's clips. If left out, a state has the clip with its own name in any
    /// case, or else the idle one.
    pub struct Clips {
        /// Standing. It loops. If the model has no such clip, it stands in its rest pose.
        idle: Option<String> = None => Optional(Text),
        /// Moving. It loops.
        walk: Option<String> = None => Optional(Text),
        /// From the start of the wind-up to the end of the recovery.
        attack: Option<String> = None => Optional(Text),
        /// As `attack`, for a weapon with no projectile on a type that also has one with a projectile. If there is no
        /// such clip, `attack` plays.
        sidearm: Option<String> = None => Optional(Text),
        /// Dying. The corpse keeps its last frame.
        die: Option<String> = None => Optional(Text),
        /// Appearing, fitted to the time that it takes.
        appear: Option<String> = None => Optional(Text),
        /// Asleep. It loops.
        sleep: Option<String> = None => Optional(Text),
        /// Thrown or falling. It loops.
        fall: Option<String> = None => Optional(Text),
    }
}

/// Something that has a name, or a file of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asset {
    /// Its name.
    Named(String),
    /// Its path.
    File(PathBuf),
}

/// A path if it has one of these extensions, and otherwise a name.
struct AssetForm(&'static [&'static str]);

impl Form<Asset> for AssetForm {
    fn read(&self, value: &Value<'_>, _: Option<&Asset>) -> Result<Asset, InputError> {
        let path = value.file()?;
        let is_file = |it: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
        Ok(if self.0.iter().any(is_file) { Asset::File(path) } else { Asset::Named(value.name()?) })
    }

    fn write(&self, value: &Asset) -> Option<String> {
        Some(match value {
            Asset::Named(name) => quote(name),
            Asset::File(path) => quote(&path.to_string_lossy()),
        })
    }

    fn describe(&self, _: &mut Manual) -> String {
        format!("a name, or a path that ends in `.{}`", self.0.join("` or `."))
    }

    fn shape(&self) -> Shape {
        Shape::Path
    }
}

impl Rules {
    pub(crate) fn without_looks(mut self) -> Self {
        self.units.values_mut().for_each(|unit| unit.look = None);
        self.projectiles.values_mut().for_each(|projectile| projectile.look = None);
        self.structures.values_mut().for_each(|structure| structure.colour = None);
        self.bodies.iter_mut().for_each(|body| body.colour = None);
        self
    }
}
