//! Draws egui's meshes to any pass. `egui-miniquad` draws only to a window, which a screenshot lacks.

use std::collections::BTreeMap;

use egui::epaint::{ImageData, Mesh, Primitive};
use egui::{ClippedPrimitive, Rect, TextureFilter, TexturesDelta};
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, BufferSource, BufferType, BufferUsage,
    Context, Equation, FilterMode, PassAction, Pipeline, PipelineParams, RenderPass, ShaderMeta,
    TextureId, UniformBlockLayout, UniformDesc, UniformType, UniformsSource, VertexAttribute,
    VertexFormat,
};
use throng_frontend::Failure;
use throng_miniquad::compile_shader;

const VERTEX: &str = "uniform vec2 u_size;
in vec2 a_place;
in vec2 a_uv;
in vec4 a_colour;
out vec2 v_uv;
out vec4 v_colour;
void main() {
    gl_Position = vec4((2.0 * a_place / u_size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    v_uv = a_uv;
    v_colour = a_colour / 255.0;
}";

const FRAGMENT: &str = "uniform sampler2D t_image;
in vec2 v_uv;
in vec4 v_colour;
out vec4 o_colour;
void main() { o_colour = v_colour * texture(t_image, v_uv); }";

/// Draws egui's output with miniquad.
#[derive(Debug)]
pub struct Painter {
    pipeline: Pipeline,
    textures: BTreeMap<egui::TextureId, TextureId>,
}

impl Painter {
    /// Compiles the painter's shader.
    pub fn new(gl: &mut Context) -> Result<Self, Failure> {
        let uniforms =
            UniformBlockLayout { uniforms: vec![UniformDesc::new("u_size", UniformType::Float2)] };
        let meta = ShaderMeta { uniforms, images: vec!["t_image".to_owned()] };
        let shader =
            compile_shader(gl, "Panel", VERTEX, FRAGMENT, meta).map_err(Failure::window)?;
        let attributes = [
            ("a_place", VertexFormat::Float2),
            ("a_uv", VertexFormat::Float2),
            ("a_colour", VertexFormat::Byte4),
        ];
        let attributes = attributes.map(|(name, format)| VertexAttribute::new(name, format));
        let behind = BlendFactor::OneMinusValue(BlendValue::SourceAlpha);
        let over = BlendState::new(Equation::Add, BlendFactor::One, behind);
        let params = PipelineParams { color_blend: Some(over), ..PipelineParams::default() };
        let pipeline = gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, params);
        Ok(Self { pipeline, textures: BTreeMap::new() })
    }

    /// Updates the textures, and draws the shapes. `screen` is in points, and `dpi_scale` is pixels per point.
    pub fn paint(
        &mut self,
        gl: &mut Context,
        pass: Option<RenderPass>,
        shapes: &[ClippedPrimitive],
        changes: &TexturesDelta,
        screen: Rect,
        dpi_scale: f32,
    ) {
        for (id, change) in &changes.set {
            let ImageData::Color(image) = &change.image;
            let pixels: Vec<[u8; 4]> = image.pixels.iter().map(|it| it.to_array()).collect();
            let ([width, height], bytes) = (image.size, pixels.as_flattened());
            if let (Some([x, y]), Some(&texture)) = (change.pos, self.textures.get(id)) {
                let [x, y, width, height] = [x, y, width, height].map(|it| it as i32);
                gl.texture_update_part(texture, x, y, width, height, bytes);
            } else {
                let texture = gl.new_texture_from_rgba8(width as u16, height as u16, bytes);
                if change.options.magnification == TextureFilter::Nearest {
                    gl.texture_set_mag_filter(texture, FilterMode::Nearest);
                }
                if let Some(old) = self.textures.insert(*id, texture) {
                    gl.delete_texture(old);
                }
            }
        }
        gl.begin_pass(pass, PassAction::Nothing);
        gl.apply_pipeline(&self.pipeline);
        gl.apply_uniforms(UniformsSource::table(&[screen.width(), screen.height()]));
        let clip = |gl: &mut Context, to: Rect| {
            let to = to.intersect(screen);
            let [left, right, low, high] =
                [to.left(), to.right(), screen.bottom() - to.bottom(), screen.bottom() - to.top()]
                    .map(|points| (points * dpi_scale).round() as i32);
            gl.apply_scissor_rect(left, low, (right - left).max(0), (high - low).max(0));
        };
        for shape in shapes {
            if let Primitive::Mesh(mesh) = &shape.primitive {
                clip(gl, shape.clip_rect);
                self.draw(gl, mesh);
            }
        }
        // Ending a pass may copy its image, and the scissor would clip that copy too.
        clip(gl, screen);
        gl.end_render_pass();
        for texture in changes.free.iter().filter_map(|id| self.textures.remove(id)) {
            gl.delete_texture(texture);
        }
    }

    fn draw(&self, gl: &mut Context, Mesh { vertices, indices, texture_id }: &Mesh) {
        let Some(&texture) = self.textures.get(texture_id) else { return };
        let mut upload = |kind, source| gl.new_buffer(kind, BufferUsage::Stream, source);
        let corners = upload(BufferType::VertexBuffer, BufferSource::slice(vertices));
        let triangles = upload(BufferType::IndexBuffer, BufferSource::slice(indices));
        gl.apply_bindings_from_slice(&[corners], triangles, &[texture]);
        gl.draw(0, indices.len() as i32, 1);
        [corners, triangles].into_iter().for_each(|buffer| gl.delete_buffer(buffer));
    }
}
