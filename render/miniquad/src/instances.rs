//! Keeps the batches of a frame on the GPU, and draws each list with one call for each pass.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use miniquad::{BufferId, Context, TextureId, TextureWrap};
use throng_render::model::{Model, Sprites};
use throng_render::{Array, Batch, Detail, DrawList, DrawLists, Frame, Surface, View};

use crate::GlError;
use crate::programs::{Pass, Program, Uniforms};
use crate::renderer::Painter;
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
    /// By level of mesh: its single-sided and its double-sided triangles, where it has any.
    triangles: Vec<[Option<Indices>; 2]>,
    /// The quads of an indicator. Points bind them too, as miniquad needs some indices.
    quads: Indices,
    frames: TextureId,
    normals: TextureId,
    albedo: Option<TextureId>,
    sheet: TextureId,
    /// Only the uniforms that describe the batch are set.
    uniforms: Uniforms,
    levels: Vec<Level>,
}

/// One level of detail of a batch.
#[derive(Debug)]
struct Level {
    calls: Vec<(Program, Indices)>,
    /// By array.
    uploads: Vec<Upload>,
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
            upload(&mut loaded.levels[list.level()].uploads, list, painter);
            match list.detail() {
                Detail::Mesh(_) => painter.statistics.meshes += list.len(),
                Detail::Sprite => painter.statistics.sprites += list.len(),
                _ => painter.statistics.points += list.len(),
            }
        }
        Ok(())
    }

    /// Draws the lists that have one of these passes.
    pub fn draw(&self, painter: &mut Painter<'_>, wanted: &[Pass]) -> Result<(), GlError> {
        for list in self.lists.iter() {
            let Some(loaded) = &self.batches[list.batch().index()] else { continue };
            let calls = loaded.levels[list.level()].calls.iter();
            for (program, indices) in calls.filter(|it| wanted.contains(&it.0.pass)) {
                let buffers = loaded.bind(painter, list.level(), program.pass);
                painter.draw(program, &buffers, *indices, list.len())?;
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
        let mut indices = |part: &[u32]| (!part.is_empty()).then(|| Indices::new(gl, part));
        let triangles = (0..model.levels().len())
            .map(|level| model.single_and_double_sided(level).map(&mut indices));
        let smooth = Sampling::Smooth(TextureWrap::Repeat);
        let mut loaded = Self {
            triangles: triangles.collect(),
            vertices: vertices(gl, model.vertices()),
            quads: Indices::quads(gl, 2),
            frames: data_texture(gl, model.packed_positions()),
            normals: data_texture(gl, model.packed_normals()),
            albedo: model.texture().map(|it| texture(gl, it, smooth)),
            sheet: texture(gl, sprites.sheet(), Sampling::Exact),
            uniforms: batch_uniforms(&model, &surface, &sprites),
            levels: Vec::new(),
            model,
            surface,
        };
        for (level, (detail, arrays)) in batch.details().enumerate() {
            let passes = passes(detail, &loaded.surface);
            let calls: Vec<_> = passes.flat_map(|pass| loaded.calls(level, pass, arrays)).collect();
            // All of the batch's shaders are compiled now, so that a zoom never stalls on one.
            calls.iter().try_for_each(|(program, _)| painter.pipeline(program).map(drop))?;
            let uploads = arrays.iter().map(|_| Upload::default()).collect();
            loaded.levels.push(Level { calls, uploads });
        }
        Ok(loaded)
    }

    /// The draw calls of a pass at a level of detail.
    fn calls(&self, level: usize, pass: Pass, arrays: &[Array]) -> Vec<(Program, Indices)> {
        let mut program = Program { arrays: arrays.to_vec(), ..Program::new(pass) };
        let [single, double] = match pass {
            Pass::Mesh => self.triangles[level],
            // A shadow shows less detail than its caster, so it uses the next coarser level.
            Pass::Shadow => self.triangles[(level + 1).min(self.triangles.len() - 1)],
            _ => [Some(self.quads), None],
        };
        program.is_smooth_or_textured = pass == Pass::Mesh
            && (self.model.texture().is_some() || !self.model.packed_normals().is_empty());
        let double = double.map(|it| (Program { is_double_sided: true, ..program.clone() }, it));
        single.map(|it| (program, it)).into_iter().chain(double).collect()
    }

    fn is_for(&self, batch: &Batch) -> bool {
        Arc::ptr_eq(&self.model, batch.model()) && self.surface == *batch.material()
    }

    /// Sets the batch's uniforms and textures, and returns its vertex buffers.
    fn bind(&self, painter: &mut Painter<'_>, level: usize, pass: Pass) -> Vec<BufferId> {
        let Uniforms { matrix, eye, picture, map, heights, .. } = painter.uniforms;
        painter.uniforms = Uniforms { matrix, eye, picture, map, heights, ..self.uniforms };
        (painter.textures.frames, painter.textures.normals) = (self.frames, self.normals);
        painter.textures.albedo = self.albedo.filter(|_| !pass.is_points()).unwrap_or(self.sheet);
        let streams = self.levels[level].uploads.iter().filter_map(|it| Some(it.held?.0));
        pass.has_vertices().then_some(self.vertices).into_iter().chain(streams).collect()
    }

    fn delete(self, gl: &mut Context) {
        let indices = self.triangles.iter().flatten().flatten().map(|it| it.0);
        indices.chain([self.vertices, self.quads.0]).for_each(|it| gl.delete_buffer(it));
        let textures = [self.frames, self.normals, self.sheet].into_iter().chain(self.albedo);
        textures.for_each(|it| gl.delete_texture(it));
        self.levels.into_iter().flat_map(|it| it.uploads).for_each(|it| it.stream.delete(gl));
    }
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
