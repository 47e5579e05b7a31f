//! One picture, pass by pass.

use std::collections::BTreeMap;

use miniquad::{
    BufferId, Context, PassAction, Pipeline, PipelineParams, RenderPass, ShaderMeta, TextureId,
    UniformBlockLayout, UniformsSource,
};
use throng_render::model::Image;
use throng_render::{Backdrop, Effect, Frame, Marks, View, team_colour};

use crate::effects::Particles;
use crate::instances::Instances;
use crate::programs::{Pass, Program, Textures, Uniforms};
use crate::resources::{Indices, Sampling, texture};
use crate::rigids::RigidMeshes;
use crate::terrain::Terrain;
use crate::{GlError, compile_shader, raw};

/// The colour of the sky and of distant haze. `common.glsl` has the same constant.
const HAZE: [f32; 3] = [0.72, 0.81, 0.88];

/// Draws frames in one context. What it puts on the GPU lasts as long as that context.
#[derive(Debug)]
pub struct Renderer {
    pipelines: BTreeMap<Program, Pipeline>,
    terrain: Terrain,
    props: Instances,
    instances: Instances,
    rigids: RigidMeshes,
    particles: Particles,
    blank: TextureId,
    teams: TextureId,
    /// Miniquad changes the colour mask only with a pipeline. The first writes all channels, and the second only alpha.
    masks: [Pipeline; 2],
}

/// The cost of one picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Draw calls.
    pub draw_calls: usize,
    /// Arrays of instances, and pages of rigid pieces, that were uploaded.
    pub uploads: usize,
    /// The bytes in those uploads.
    pub uploaded_bytes: usize,
    /// Triangles in all passes.
    pub triangles: usize,
    /// Instances and props that were drawn as meshes.
    pub meshes: usize,
    /// Instances and props that were drawn as sprites.
    pub sprites: usize,
    /// Instances and props that were drawn as points.
    pub points: usize,
}

/// The state that the passes of one picture share. A pass sets its own uniforms and textures before it draws.
pub(crate) struct Painter<'a> {
    pub gl: &'a mut Context,
    pipelines: &'a mut BTreeMap<Program, Pipeline>,
    pub uniforms: Uniforms,
    pub textures: Textures,
    pub statistics: Statistics,
}

impl Renderer {
    /// Fails if the context cannot compile the shaders of OpenGL 3.3 or WebGL 2.
    pub fn new(gl: &mut Context) -> Result<Self, GlError> {
        // These are the first shaders, so a driver that is too old is asked for nothing else.
        let masks = masks(gl)?;
        if !gl.info().glsl_support.v300es {
            raw::enable_point_sizes(gl);
        }
        let teams = Image::from_fn([u32::from(Marks::MOST) + 1, 1], |team, _| {
            let [red, green, blue] = team_colour(team as u16);
            [red, green, blue, u8::MAX]
        });
        Ok(Self {
            pipelines: BTreeMap::new(),
            terrain: Terrain::new(gl),
            props: Instances::default(),
            instances: Instances::default(),
            rigids: RigidMeshes::default(),
            particles: Particles::new(gl),
            blank: texture(gl, &Image::from_fn([1; 2], |_, _| [0; 4]), Sampling::Exact),
            teams: texture(gl, &teams, Sampling::Exact),
            masks,
        })
    }

    /// Queues effects. Each is shown from its start time.
    pub fn add_effects(&mut self, effects: impl IntoIterator<Item = Effect>) {
        self.particles.add(effects);
    }

    /// Clears a pass, or the window if there is none, and draws to it. Call `commit_frame` on the
    /// context before the next picture.
    ///
    /// Shadows need an alpha channel. For a window, set miniquad's `framebuffer_alpha`.
    pub fn draw(
        &mut self,
        gl: &mut Context,
        pass: Option<RenderPass>,
        frame: &Frame,
        backdrop: &Backdrop,
        view: &View,
    ) -> Result<Statistics, GlError> {
        let fraction = view.fraction.clamp(0.0, View::MAX_FRACTION);
        let (camera, now) = (&view.camera, frame.seconds(fraction));
        let range = camera.eye().distance(camera.target());
        let mut painter = Painter {
            gl,
            pipelines: &mut self.pipelines,
            uniforms: Uniforms {
                matrix: camera.matrix().to_cols_array(),
                eye: camera.eye().extend(camera.focal_length()).into(),
                picture: [fraction, camera.size().y, range, view.grid.unwrap_or(0.0)],
                ..Uniforms::default()
            },
            textures: Textures { teams: self.teams, ..Textures::all_of(self.blank) },
            statistics: Statistics::default(),
        };
        // The props have a triangle budget of their own, so that the battle never changes their level of detail.
        let mut props_view = View::new(*camera);
        props_view.triangles = view.triangles / 4;
        self.terrain.prepare(&mut painter, backdrop);
        self.props.prepare(&mut painter, &backdrop.props, &props_view)?;
        self.instances.prepare(&mut painter, frame, view)?;
        self.rigids.prepare(&mut painter, frame.rigids());

        painter.gl.apply_pipeline(&self.masks[0]);
        painter.gl.begin_pass(pass, PassAction::clear_color(HAZE[0], HAZE[1], HAZE[2], 1.0));
        let mut paint = || {
            let layers = [&self.instances, &self.props];
            // The largest occluders come first. They leave alpha at 1, so no shadow falls on them.
            self.rigids.draw(&mut painter, Pass::Rigid, view.marks_pieces)?;
            for passes in [&[Pass::Mesh, Pass::Indicator][..], &[Pass::Sprite, Pass::Point]] {
                layers.iter().try_for_each(|layer| layer.draw(&mut painter, passes))?;
            }
            self.terrain.draw(&mut painter, camera)?;
            raw::write_depth(painter.gl, false);
            if backdrop.ground.is_some() {
                for layer in layers {
                    layer.draw(&mut painter, &[Pass::Shadow, Pass::Blob])?;
                }
                self.rigids.draw(&mut painter, Pass::RigidShadow, false)?;
            }
            self.particles.draw(&mut painter, camera, now)
        };
        let result = paint();
        raw::write_depth(painter.gl, true);
        // Alpha held the shadow factor. Reset it, or the picture would be transparent.
        painter.gl.apply_pipeline(&self.masks[1]);
        painter.gl.clear(Some((0.0, 0.0, 0.0, 1.0)), None, None);
        painter.gl.apply_pipeline(&self.masks[0]);
        painter.gl.end_render_pass();
        result.map(|()| painter.statistics)
    }
}

impl Painter<'_> {
    /// A program's pipeline, which is compiled at its first use.
    pub fn pipeline(&mut self, program: &Program) -> Result<Pipeline, GlError> {
        if !self.pipelines.contains_key(program) {
            self.pipelines.insert(program.clone(), program.compile(self.gl)?);
        }
        Ok(self.pipelines[program])
    }

    /// Draws `count` instances with one call.
    pub fn draw(
        &mut self,
        program: &Program,
        buffers: &[BufferId],
        Indices(indices, corners): Indices,
        count: usize,
    ) -> Result<(), GlError> {
        let pipeline = self.pipeline(program)?;
        self.gl.apply_pipeline(&pipeline);
        self.gl.apply_bindings_from_slice(buffers, indices, &self.textures.list());
        self.gl.apply_uniforms(UniformsSource::table(&self.uniforms));
        self.statistics.draw_calls += 1;
        if program.pass.is_points() {
            raw::draw_points(self.gl, count);
        } else {
            self.gl.draw(0, corners as i32, count as i32);
            self.statistics.triangles += count * corners / 3;
        }
        Ok(())
    }
}

fn masks(gl: &mut Context) -> Result<[Pipeline; 2], GlError> {
    let vertex = "void main() { gl_Position = vec4(0.0); }";
    let fragment = "out vec4 colour;\nvoid main() { colour = vec4(0.0); }";
    let meta =
        ShaderMeta { uniforms: UniformBlockLayout { uniforms: Vec::new() }, images: Vec::new() };
    let shader = compile_shader(gl, "Mask", vertex, fragment, meta)?;
    Ok([true, false].map(|all| {
        let params =
            PipelineParams { color_write: (all, all, all, true), ..PipelineParams::default() };
        gl.new_pipeline(&[], &[], shader, params)
    }))
}
