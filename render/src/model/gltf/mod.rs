//! Reads glTF files, and bakes their animations into models.
//!
//! The `gltf` crate only parses. Its validation and its readers panic on bad input, so every index
//! and length is checked here, where it is used.

mod accessor;
mod animation;
mod atlas;
mod document;
mod levels;
mod mesh;
mod nodes;
mod paint;
mod picture;
mod repaint;
mod rig;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use self::accessor::Reader;
use self::animation::Animation;
use self::document::Document;
use self::rig::Rig;
use super::{Baker, Model, ModelError};

/// The most bytes in a file and its buffers together, and in a picture's file.
const MAX_BYTES: usize = 256 << 20;
/// The most JSON values. Each takes far more memory than text.
const MAX_VALUES: usize = 1 << 21;
/// The most numbers that one bake reads. Accessors may share bytes or have none, so the size of the
/// file does not bound this.
const MAX_NUMBERS: u64 = 1 << 25;
/// The most vertices in a scene, before equal ones are merged.
const MAX_VERTICES: u64 = 1 << 20;
const MAX_TRIANGLES: usize = 1 << 19;
const MAX_PRIMITIVES: usize = 4096;
const MAX_TEXTURES: usize = 256;
/// The most pixels along a picture's side.
const MAX_SIDE: u32 = 8192;
/// The most pixels in all of a model's pictures.
const MAX_PIXELS: usize = 1 << 27;

const FRAMES_PER_SECOND: f32 = 30.0;
const MIN_FRAMES: usize = 17;
const MAX_FRAMES: usize = 129;

/// A glTF 2.0 file with its buffers.
///
/// ```no_run
/// use throng_render::model::{Gltf, TeamMask};
///
/// let knight = Gltf::load("knight.glb".as_ref())?;
/// let model = knight.bake(&["Walk", "Strike"], Some(&TeamMask::Material("Cloak".into())))?;
/// assert_eq!(model.levels().len(), 3);
/// # Ok::<(), throng_render::model::ModelError>(())
/// ```
pub struct Gltf {
    path: PathBuf,
    document: Document,
    clip_names: Vec<String>,
}

/// The parts of a model that take the team's colour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TeamMask {
    /// All that is made of the material with this name.
    Material(String),
    /// A PNG or a JPEG over the first texture coordinates. White is the team's colour.
    Picture(PathBuf),
}

impl Gltf {
    /// Reads a `.glb` or a `.gltf`, and the buffers that it names. Nothing is fetched from a network.
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        let document = Document::load(path).at(path.display()).map_err(ModelError)?;
        let animations = document.root.animations.iter();
        let names = animations.map(|it| it.name.clone().filter(|name| !name.is_empty()));
        let clip_names =
            names.enumerate().map(|(at, name)| name.unwrap_or_else(|| at.to_string())).collect();
        Ok(Self { path: path.to_owned(), document, clip_names })
    }

    /// The names of its animations. An animation with no name is called by its number, from "0".
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clip_names.iter().map(String::as_str)
    }

    /// Bakes its default scene, with three levels of detail. The model's x, y and z are the file's
    /// z, x and y, in the same units.
    ///
    /// Each distinct name gives a clip of 30 frames a second, but from 17 to 129 frames. The last
    /// clip is always the rest pose, of one frame, and is named "".
    pub fn bake(&self, clips: &[&str], team_mask: Option<&TeamMask>) -> Result<Model, ModelError> {
        self.model(clips, team_mask).at(self.path.display()).map_err(ModelError)
    }

    fn model(&self, clips: &[&str], team_mask: Option<&TeamMask>) -> Result<Model, String> {
        let mut chosen = Vec::new();
        for &name in clips.iter().filter(|name| !name.is_empty()) {
            let found = self.clip_names().position(|it| it == name);
            let index = found.ok_or_else(|| unknown("clip", name, self.clip_names()))?;
            if !chosen.contains(&index) {
                chosen.push(index);
            }
        }
        let mut reader = Reader::new(&self.document);
        let mut rig = Rig::read(&mut reader)?;
        let (mut vertices, texture) = paint::paint(&self.document, &rig.primitives, team_mask)?;
        let (positions, triangles) = rig.rest_shape()?;
        let mut levels = levels::levels(triangles, &positions, &vertices);
        rig.copies = repaint::repaint(&mut levels, &positions, &mut vertices, &texture);
        let mut baker = Baker::new(vertices, levels);
        baker.texture(texture);
        let is_double_sided = rig.double_sided(&self.document.root.materials);
        baker.double_sided(|vertex| is_double_sided[vertex]);
        for index in chosen {
            let name = &self.clip_names[index];
            let animation = Animation::read(&mut reader, index, &rig.rest)
                .at(format_args!("animation `{}`", name.escape_debug()))?;
            let seconds = animation.seconds();
            let frames = ((seconds * FRAMES_PER_SECOND).round() + 1.0) as usize;
            let frames = frames.clamp(MIN_FRAMES, MAX_FRAMES);
            let mut poses = rig.rest.clone();
            let pose = |phase, positions: &mut _, normals: &mut _| {
                animation.apply(phase * seconds, &mut poses);
                rig.pose(&poses, positions, normals);
            };
            baker.clip(name, seconds, frames, pose).map_err(|error| error.0)?;
        }
        let rest = baker.clip("", 0.0, 1, |_, at, normals| rig.pose(&rig.rest, at, normals));
        rest.and_then(|()| baker.bake()).map_err(|error| error.0)
    }
}

impl fmt::Debug for Gltf {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { path, clip_names, .. } = self;
        f.debug_struct("Gltf")
            .field("path", path)
            .field("clips", clip_names)
            .finish_non_exhaustive()
    }
}

/// Prefixes an error with its place in the file, so that a message reads from the file inwards.
trait At<T> {
    fn at(self, place: impl Display) -> Result<T, String>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T, String> {
        self.map_err(|cause| format!("{place}: {cause}"))
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.map(|it| format!("`{}`", it.escape_debug())).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    format!("there is no {kind} `{}`; it has {known}", name.escape_debug())
}
