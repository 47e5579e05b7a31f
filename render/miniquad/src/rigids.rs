//! Keeps rigid meshes on the GPU with their slots in a texture, and draws each with one call a pass.

use std::sync::Arc;

use bytemuck::cast_slice;
use miniquad::{BufferId, Context, TextureId};
use throng_render::rigid::{Page, RigidBatch, RigidMesh, Slot};

use crate::GlError;
use crate::programs::{Pass, Program};
use crate::renderer::Painter;
use crate::resources::{Indices, ROW, data_texture, vertices};

/// The number of words in a page.
const PAGE_WORDS: usize = RigidBatch::PAGE * size_of::<Slot>() / 4;
/// The number of pages in a row of the data texture.
const PAGES_PER_ROW: usize = ROW / PAGE_WORDS;

/// By batch. A mesh is uploaded when it first has a copy.
#[derive(Debug, Default)]
pub(crate) struct RigidMeshes(Vec<Option<GpuMesh>>);

#[derive(Debug)]
struct GpuMesh {
    mesh: Arc<RigidMesh>,
    corners: BufferId,
    indices: Indices,
    copies: usize,
    slots: TextureId,
    /// The page that is in each place of the texture.
    held: Vec<Option<Page>>,
}

impl RigidMeshes {
    /// Uploads the pages that have changed.
    pub fn prepare(&mut self, painter: &mut Painter<'_>, batches: &[RigidBatch]) {
        self.0.resize_with(self.0.len().max(batches.len()), || None);
        for (at, loaded) in self.0.iter_mut().enumerate() {
            let batch = batches.get(at);
            let is_stale =
                |it: &mut GpuMesh| batch.is_none_or(|new| !Arc::ptr_eq(&it.mesh, new.mesh()));
            if let Some(stale) = loaded.take_if(is_stale) {
                stale.delete(painter.gl);
            }
            if let Some(batch) = batch.filter(|it| loaded.is_some() || !it.owners().is_empty()) {
                let mesh = loaded.get_or_insert_with(|| GpuMesh::new(painter.gl, batch));
                mesh.upload(painter, batch);
            }
        }
    }

    pub fn draw(&self, painter: &mut Painter<'_>, pass: Pass, marks: bool) -> Result<(), GlError> {
        for loaded in self.0.iter().flatten().filter(|it| it.copies > 0 && it.indices.1 > 0) {
            painter.uniforms.body = [loaded.mesh.pieces() as f32, marks.into(), 0.0, 0.0];
            painter.textures.frames = loaded.slots;
            painter.draw(&Program::new(pass), &[loaded.corners], loaded.indices, loaded.copies)?;
        }
        Ok(())
    }
}

impl GpuMesh {
    fn new(gl: &mut Context, batch: &RigidBatch) -> Self {
        let mesh = batch.mesh().clone();
        let (corners, indices) =
            (vertices(gl, mesh.corners()), Indices::new(gl, mesh.triangles().as_flattened()));
        Self { mesh, corners, indices, copies: 0, slots: data_texture(gl, &[]), held: Vec::new() }
    }

    fn upload(&mut self, Painter { gl, statistics, .. }: &mut Painter<'_>, batch: &RigidBatch) {
        self.copies = batch.owners().len();
        if self.held.len() < batch.pages().len() {
            self.held = vec![None; batch.pages().len().next_power_of_two()];
            gl.delete_texture(self.slots);
            self.slots = data_texture(*gl, &vec![0; self.held.len() * PAGE_WORDS]);
        }
        for (at, (held, page)) in self.held.iter_mut().zip(batch.pages()).enumerate() {
            if !held.replace(page.clone()).is_some_and(|old| Arc::ptr_eq(&old, page)) {
                let bytes: &[u8] = cast_slice(page);
                let (x, y) = (at % PAGES_PER_ROW * PAGE_WORDS, at / PAGES_PER_ROW);
                let width = bytes.len() / 4;
                gl.texture_update_part(self.slots, x as i32, y as i32, width as i32, 1, bytes);
                statistics.uploads += 1;
                statistics.uploaded_bytes += bytes.len();
            }
        }
    }

    fn delete(self, gl: &mut Context) {
        [self.corners, self.indices.0].into_iter().for_each(|it| gl.delete_buffer(it));
        gl.delete_texture(self.slots);
    }
}
