//! Keeps the batches of a frame on the GPU, and draws each list with one call for each pass.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use miniquad::{BufferId, Context, TextureId, TextureWrap};
use throng_render::model::{Model, Sprites};
use throng_render::{Array, Batch, Detail, DrawList, DrawLists, Frame, Surface, View};

use crate::GlError;
use crate::programs::{Pass, Textures, Uniforms, Variant};
use crate::renderer::{DrawCall, Painter};
use crate::resources::{Indices, Sampling, Stream, data_texture, texture, vertices};

/// The GPU resources for the frames of one `Batches`.
#[derive(Debug, Default)]
pub(crate) struct Instances {
    lists: DrawLists,
    /// By batch. A batch is uploaded when it is first visible.
    batches: Vec<Option<GpuBatch>>,
}

#[derive(Debug)]
struct GpuBatch {
    model: Arc<Model>,
    surface: Surface,
    vertices: BufferId,
    /// By level: its single-sided and its double-sided triangles, where it has any.
    levels: Vec<Vec<(Indices, Variant)>>,
    frames: TextureId,
    normals: TextureId,
    albedo: Option<TextureId>,
    sheet: TextureId,
    /// Only the uniforms that describe the batch are set.
    uniforms: Uniforms,
    /// By level and then by array.
    uploads: Vec<Vec<Upload>>,
}

#[derive(Debug, Default)]
struct Upload {
    stream: Stream,
    /// The buffer that holds the array, and its revision. The previous poses may be in the stream of the poses.
    held: Option<(BufferId, u64)>,
}

impl Instances {
    /// Culls the frame, and uploads what has changed.
    pub fn prepare(
        &mut self,
        painter: &mut Painter<'_>,
        frame: &Frame,
        view: &View,
    ) -> Result<(), GlError> {
        self.batches.resize_with(self.batches.len().max(frame.batches().len()), || None);
        self.lists.update(frame, view);
        for list in self.lists.iter() {
            let index = list.batch().index();
            let (batch, slot) = (&frame.batches()[index], &mut self.batches[index]);
            if let Some(stale) = slot.take_if(|loaded| !loaded.is_for(batch)) {
                stale.delete(painter.gl);
            }
            let loaded = match slot {
                Some(loaded) => loaded,
                None => slot.insert(GpuBatch::new(painter, batch)?),
            };
            upload(&mut loaded.uploads[list.level()], list, painter);
            painter.statistics.count(list);
        }
        Ok(())
    }

    /// Draws the lists that have one of these passes.
    pub fn draw(&self, painter: &mut Painter<'_>, wanted: &[Pass]) -> Result<(), GlError> {
        for list in self.lists.iter() {
            let Some(loaded) = &self.batches[list.batch().index()] else { continue };
            for pass in passes(list.detail(), &loaded.surface).filter(|pass| wanted.contains(pass))
            {
                loaded.draw(painter, list, pass)?;
            }
        }
        Ok(())
    }
}

fn upload(uploads: &mut [Upload], list: &DrawList, painter: &mut Painter<'_>) {
    let carried = uploads[0].held.filter(|&(_, revision)| Some(revision) == list.carried_poses());
    for (Upload { stream, held }, (array, bytes, revision)) in uploads.iter_mut().zip(list.arrays())
    {
        match carried {
            _ if held.is_some_and(|(_, own)| own == revision) => {}
            Some((poses, _)) if array == Array::Previous => *held = Some((poses, revision)),
            _ => {
                *held = Some((stream.write(painter.gl, bytes), revision));
                painter.statistics.uploads += 1;
                painter.statistics.uploaded_bytes += bytes.len();
            }
        }
    }
}

fn passes(detail: Detail, surface: &Surface) -> impl Iterator<Item = Pass> + use<> {
    let (body, shadow) = match detail {
        Detail::Mesh(0 | 1) => (Pass::Mesh, Some(Pass::Shadow)),
        Detail::Mesh(_) => (Pass::Mesh, Some(Pass::Blob)),
        Detail::Sprite => (Pass::Sprite, Some(Pass::Blob)),
        _ => (Pass::Point, None),
    };
    let indicator =
        (surface.is_unit && matches!(detail, Detail::Mesh(0 | 1))).then_some(Pass::Indicator);
    [Some(body), shadow.filter(|_| !surface.glows), indicator].into_iter().flatten()
}

impl GpuBatch {
    fn new(painter: &mut Painter<'_>, batch: &Batch) -> Result<Self, GlError> {
        let gl = &mut *painter.gl;
        let (model, surface) = (batch.model().clone(), batch.material().clone());
        let sprites = Sprites::new(&model, surface.scale);
        let unwritten = |arrays: &[Array]| arrays.iter().map(|_| Upload::default()).collect();
        let loaded = Self {
            vertices: vertices(gl, model.vertices()),
            levels: (0..model.levels().len()).map(|level| load_level(gl, &model, level)).collect(),
            frames: data_texture(gl, model.packed_positions()),
            normals: data_texture(gl, model.packed_normals()),
            albedo: model
                .texture()
                .map(|it| texture(gl, it, Sampling::Smooth(TextureWrap::Repeat))),
            sheet: texture(gl, sprites.sheet(), Sampling::Exact),
            uniforms: batch_uniforms(&model, &surface, &sprites),
            uploads: batch.details().map(|(_, arrays)| unwritten(arrays)).collect(),
            model,
            surface,
        };
        // All of the batch's shaders are compiled now, so that a zoom never stalls on one.
        for (level, (detail, arrays)) in batch.details().enumerate() {
            for pass in passes(detail, &loaded.surface) {
                for (_, variant) in loaded.calls(level, pass, painter.indicator) {
                    painter.programs.get(gl, pass, arrays, variant)?;
                }
            }
        }
        Ok(loaded)
    }

    /// The draw calls of a pass at a level of detail.
    fn calls(&self, level: usize, pass: Pass, indicator: Indices) -> Vec<(Indices, Variant)> {
        match pass {
            Pass::Mesh => self.levels[level].clone(),
            // A shadow shows less detail than its caster, so it uses the next coarser level.
            Pass::Shadow => (self.levels[(level + 1).min(self.levels.len() - 1)].iter())
                .map(|&(indices, variant)| {
                    (indices, Variant { is_smooth_or_textured: false, ..variant })
                })
                .collect(),
            // Points read no indices, though miniquad needs some to bind.
            _ => vec![(indicator, Variant::default())],
        }
    }

    fn is_for(&self, batch: &Batch) -> bool {
        Arc::ptr_eq(&self.model, batch.model()) && self.surface == *batch.material()
    }

    fn draw(&self, painter: &mut Painter<'_>, list: &DrawList, pass: Pass) -> Result<(), GlError> {
        let Uniforms { matrix, eye, picture, map, heights, .. } = painter.uniforms;
        let albedo = if pass.is_points() { Some(self.sheet) } else { self.albedo };
        let (frames, normals, albedo) =
            (self.frames, self.normals, albedo.unwrap_or(painter.textures.albedo));
        let streams = self.uploads[list.level()].iter().filter_map(|it| Some(it.held?.0));
        let vertices = pass.has_vertices().then_some(self.vertices);
        let buffers: Vec<_> = vertices.into_iter().chain(streams).collect();
        let arrays: Vec<_> = list.arrays().map(|(array, ..)| array).collect();
        for (indices, variant) in self.calls(list.level(), pass, painter.indicator) {
            painter.call(&DrawCall {
                pass,
                variant,
                arrays: &arrays,
                buffers: &buffers,
                indices,
                count: list.len(),
                uniforms: Uniforms { matrix, eye, picture, map, heights, ..self.uniforms },
                textures: Textures { frames, normals, albedo, ..painter.textures },
            })?;
        }
        Ok(())
    }

    fn delete(self, gl: &mut Context) {
        let indices = self.levels.iter().flatten().map(|(indices, _)| indices.0);
        indices.chain([self.vertices]).for_each(|it| gl.delete_buffer(it));
        let textures = [self.frames, self.normals, self.sheet].into_iter().chain(self.albedo);
        textures.for_each(|it| gl.delete_texture(it));
        self.uploads.into_iter().flatten().for_each(|it| it.stream.delete(gl));
    }
}

fn load_level(gl: &mut Context, model: &Model, level: usize) -> Vec<(Indices, Variant)> {
    let is_smooth_or_textured = model.texture().is_some() || !model.packed_normals().is_empty();
    (model.single_and_double_sided(level).into_iter().zip([false, true]))
        .filter(|(part, _)| !part.is_empty())
        .map(|(part, is_double_sided)| {
            (Indices::new(gl, part), Variant { is_smooth_or_textured, is_double_sided })
        })
        .collect()
}

fn batch_uniforms(model: &Model, surface: &Surface, sprites: &Sprites) -> Uniforms {
    let ([low, high], (mean, cover)) = (model.bounds(), sprites.mean());
    let [least, most] = model.bounds_at_rest().map(|corner| corner * surface.scale);
    let (footprint, rows) = ((most - least).truncate(), sprites.sheet().size()[1] / Sprites::TILE);
    let point_size = sprites.side() * cover.sqrt();
    let tint = Vec3::from(surface.tint.map(f32::from)) / 255.0;
    Uniforms {
        low: low.extend(model.vertices().len() as f32).into(),
        span: (high - low).extend((!model.packed_normals().is_empty()).into()).into(),
        scale: surface.scale.extend(model.texture().is_some().into()).into(),
        tint: tint.extend(surface.glows.into()).into(),
        body: [most.z, 0.25 * footprint.element_sum(), point_size, (model.frames() - 1) as f32],
        sprite: [sprites.centre().z, sprites.side(), sprites.frame_step() as f32, rows as f32],
        dot: (Vec4::from(mean.map(f32::from)) / 255.0).into(),
        ..Uniforms::default()
    }
}
