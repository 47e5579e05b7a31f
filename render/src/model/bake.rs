//! Collects posed vertices, and packs them into a model.

use glam::Vec3;

use super::{Clip, Image, Model, ModelError, Vertex, bounds, pack};

/// Makes a [`Model`] from vertices that the caller poses.
///
/// ```
/// use glam::{Vec3, vec3};
/// use throng_render::model::{Baker, Vertex};
///
/// let mut baker = Baker::new(vec![Vertex::default(); 3], vec![vec![0, 1, 2]]);
/// baker.clip("wave", 1.0, 16, |phase, positions, _normals| {
///     positions.extend([Vec3::ZERO, Vec3::Y, vec3(phase, 0.0, 2.0)]);
/// })?;
/// let flag = baker.bake()?;
/// assert_eq!(flag.position(flag.clips()[0].frame_at(1.0), 2), vec3(1.0, 0.0, 2.0));
/// # Ok::<(), throng_render::model::ModelError>(())
/// ```
#[derive(Debug)]
pub struct Baker {
    vertices: Vec<Vertex>,
    levels: Vec<Vec<u32>>,
    /// By vertex.
    is_double_sided: Vec<bool>,
    texture: Image,
    clips: Vec<Clip>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
}

impl Baker {
    /// `levels` is as in [`Model::levels`].
    pub fn new(vertices: Vec<Vertex>, levels: Vec<Vec<u32>>) -> Self {
        Self {
            is_double_sided: vec![false; vertices.len()],
            vertices,
            levels,
            texture: Image::default(),
            clips: Vec::new(),
            positions: Vec::new(),
            normals: Vec::new(),
        }
    }

    /// Calls the function with each vertex's index, to learn whether that vertex's triangles are double-sided.
    pub fn double_sided(&mut self, is_double_sided: impl FnMut(usize) -> bool) {
        self.is_double_sided = (0..self.vertices.len()).map(is_double_sided).collect();
    }

    /// Sets the texture, as in [`Model::texture`].
    pub fn texture(&mut self, image: Image) {
        self.texture = image;
    }

    /// Adds a clip. For each frame, `pose` gets the phase from 0 to 1, and pushes a position for every vertex. For
    /// smooth shading it also pushes a normal for each, in every clip.
    ///
    /// A model holds at most [`Model::MAX_FRAMES`] frames, and 2²⁴ vertices times frames.
    pub fn clip(
        &mut self,
        name: &str,
        seconds: f32,
        frames: usize,
        mut pose: impl FnMut(f32, &mut Vec<Vec3>, &mut Vec<Vec3>),
    ) -> Result<(), ModelError> {
        let fault = |cause: String| ModelError(format!("clip `{}` {cause}", name.escape_debug()));
        let first = self.clips.iter().map(|clip| usize::from(clip.frames)).sum::<usize>();
        let (total, vertices) = (first.saturating_add(frames), self.vertices.len());
        if frames == 0 || !(0.0..f32::INFINITY).contains(&seconds) {
            return Err(fault(format!("has {frames} frames in {seconds} s")));
        } else if total > Model::MAX_FRAMES || total.saturating_mul(vertices) > Model::MAX_SAMPLES {
            return Err(fault(format!(
                "makes {total} frames of {vertices} vertices; the limits are {} frames and {} in all",
                Model::MAX_FRAMES,
                Model::MAX_SAMPLES
            )));
        }
        let kept = (self.positions.len(), self.normals.len());
        let posed = (0..frames).try_for_each(|frame| {
            let phase = frame as f32 / (frames - 1).max(1) as f32;
            pose(phase, &mut self.positions, &mut self.normals);
            let end = (first + frame + 1) * vertices;
            if self.positions.len() != end || ![0, end].contains(&self.normals.len()) {
                return Err(fault(format!("does not pose {vertices} vertices in frame {frame}")));
            }
            let posed = &self.positions[end - vertices..];
            if let Some(at) = posed.iter().position(|it| !it.abs().cmplt(Vec3::splat(1e9)).all()) {
                return Err(fault(format!("puts vertex {at} at {} in frame {frame}", posed[at])));
            }
            Ok(())
        });
        posed.inspect_err(|_| {
            self.positions.truncate(kept.0);
            self.normals.truncate(kept.1);
        })?;
        let (first, frames) = (first as u16, frames as u16);
        self.clips.push(Clip { name: name.to_owned(), first, frames, seconds });
        Ok(())
    }

    /// Packs the frames. It needs a clip, and a triangle in every level.
    pub fn bake(self) -> Result<Model, ModelError> {
        let Self { vertices, mut levels, is_double_sided, texture, clips, positions, normals } =
            self;
        if clips.is_empty() {
            return Err(ModelError("it has no clip".to_owned()));
        }
        if levels.is_empty() || levels.iter().any(|it| it.is_empty() || it.len() % 3 != 0) {
            return Err(ModelError("each level of detail needs whole triangles".to_owned()));
        }
        if let Some(index) = levels.iter().flatten().find(|&&it| it as usize >= vertices.len()) {
            return Err(ModelError(format!("a triangle has vertex {index} of {}", vertices.len())));
        }
        let is_double =
            |triangle: &[u32; 3]| triangle.iter().any(|&it| is_double_sided[it as usize]);
        let sort = |level: &mut Vec<u32>| {
            let triangles = level.as_chunks_mut().0;
            triangles.sort_by_key(is_double);
            3 * triangles.partition_point(|it| !is_double(it))
        };
        let first_double_sided = levels.iter_mut().map(sort).collect();
        let [low, high] = bounds(positions.iter().copied());
        Ok(Model {
            vertices,
            levels,
            first_double_sided,
            clips,
            texture,
            bounds: [low, high],
            positions: positions.iter().map(|&it| pack((it - low) / (high - low))).collect(),
            normals: normals.iter().map(|it| pack(it.normalize_or(Vec3::Z) * 0.5 + 0.5)).collect(),
        })
    }
}
