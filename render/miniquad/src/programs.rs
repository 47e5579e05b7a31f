//! Compiles a pipeline for each pass and set of arrays, and declares the shaders' inputs.

use bytemuck::{Pod, Zeroable};
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, Context, CullFace, Equation,
    FrontFaceOrder, Pipeline, PipelineParams, ShaderMeta, TextureId, UniformBlockLayout,
    UniformDesc, UniformType, VertexAttribute, VertexFormat, VertexStep,
};
use throng_render::Array;

use crate::{GlError, compile_shader};

/// One way of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pass {
    Terrain,
    /// The shadow of a mesh.
    Shadow,
    /// The simple shadow of an instance that is small in the picture.
    Blob,
    Mesh,
    Sprite,
    Point,
    /// Health bars and selection rings.
    Indicator,
    Effect,
    /// The pieces of a rigid mesh.
    Rigid,
    RigidShadow,
}

/// Declares the uniforms and textures once, for Rust and for miniquad. `common.glsl` explains them.
macro_rules! inputs {
    (vectors: $($vector:ident)*; textures: $($texture:ident)*;) => {
        #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
        #[repr(C)]
        pub(crate) struct Uniforms {
            pub matrix: [f32; 16],
            $(pub $vector: [f32; 4],)*
        }

        #[derive(Clone, Copy, Debug)]
        pub(crate) struct Textures {
            $(pub $texture: TextureId,)*
        }

        impl Textures {
            pub fn all_of(texture: TextureId) -> Self {
                Self { $($texture: texture,)* }
            }

            pub fn list(&self) -> Vec<TextureId> {
                vec![$(self.$texture),*]
            }
        }

        fn meta() -> ShaderMeta {
            let uniforms = vec![
                UniformDesc::new("u_matrix", UniformType::Mat4),
                $(UniformDesc::new(concat!("u_", stringify!($vector)), UniformType::Float4),)*
            ];
            let images = vec![$(concat!("t_", stringify!($texture)).to_owned()),*];
            ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images }
        }
    };
}
inputs! {
    vectors: eye picture map heights low span scale tint body sprite dot;
    textures: frames normals albedo teams heights paint noise fog;
}

/// All that selects a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Program {
    pub pass: Pass,
    pub arrays: Vec<Array>,
    /// Whether the mesh has a texture or normals.
    pub is_smooth_or_textured: bool,
    pub is_double_sided: bool,
}

impl Program {
    /// A program that reads no batch.
    pub fn new(pass: Pass) -> Self {
        Self { pass, arrays: Vec::new(), is_smooth_or_textured: false, is_double_sided: false }
    }

    /// The pipeline's buffers are the mesh's vertices if the pass has any, then the arrays.
    pub fn compile(&self, gl: &mut Context) -> Result<Pipeline, GlError> {
        let Self { pass, arrays, is_smooth_or_textured, is_double_sided } = self;
        let names = arrays.iter().map(|array| format!("{array:?}").to_uppercase());
        let names = names.chain(is_smooth_or_textured.then(|| "SMOOTH_OR_TEXTURED".to_owned()));
        let flags: String = names.map(|name| format!("#define HAS_{name}\n")).collect();
        let [vertex, fragment] = ["VERTEX", "FRAGMENT"].map(|stage| {
            let common = include_str!("shaders/common.glsl");
            format!("#define {stage}\n{flags}{common}{}", pass.source().concat())
        });
        let shader = compile_shader(gl, &format!("{pass:?}"), &vertex, &fragment, meta())?;
        let (mut layouts, mut attributes) = (Vec::new(), Vec::new());
        for (step_func, fields) in pass.buffers(arrays) {
            attributes.extend(fields.iter().map(|&(name, format)| VertexAttribute {
                gl_pass_as_float: !matches!(format, VertexFormat::Int1 | VertexFormat::Int2),
                ..VertexAttribute::with_buffer(name, format, layouts.len())
            }));
            layouts.push(BufferLayout { step_func, ..BufferLayout::default() });
        }
        Ok(gl.new_pipeline(&layouts, &attributes, shader, pass.params(*is_double_sided)))
    }
}

type Fields = &'static [(&'static str, VertexFormat)];

impl Pass {
    pub fn has_vertices(self) -> bool {
        matches!(self, Self::Mesh | Self::Shadow | Self::Rigid | Self::RigidShadow)
    }

    pub fn is_points(self) -> bool {
        matches!(self, Self::Sprite | Self::Blob | Self::Point)
    }

    fn source(self) -> &'static [&'static str] {
        const INSTANCE: &str = include_str!("shaders/instance.glsl");
        const MESH: &str = include_str!("shaders/mesh.glsl");
        const SPRITE: &str = include_str!("shaders/sprite.glsl");
        const RIGID: &str = include_str!("shaders/rigid.glsl");
        match self {
            Self::Terrain => &[include_str!("shaders/terrain.glsl")],
            Self::Shadow => &["#define SHADOW\n", INSTANCE, MESH],
            Self::Blob => &[INSTANCE, include_str!("shaders/blob.glsl")],
            Self::Mesh => &[INSTANCE, MESH],
            Self::Sprite => &[INSTANCE, SPRITE],
            Self::Point => &[INSTANCE, include_str!("shaders/point.glsl")],
            Self::Indicator => &[INSTANCE, include_str!("shaders/indicator.glsl")],
            Self::Effect => &[include_str!("shaders/effect.glsl")],
            Self::Rigid => &[RIGID],
            Self::RigidShadow => &["#define SHADOW\n", RIGID],
        }
    }

    fn buffers(self, arrays: &[Array]) -> Vec<(VertexStep, Fields)> {
        use VertexFormat::{Byte4, Float2, Float3, Float4, Int1};
        use VertexStep::{PerInstance, PerVertex};
        const RIGID: Fields =
            &[("a_corner", Float3), ("a_pivot", Float3), ("a_colour", Byte4), ("a_piece", Int1)];
        let mut buffers: Vec<(VertexStep, Fields)> = match self {
            Self::Terrain => {
                vec![(PerVertex, &[("a_corner", Float3)]), (PerInstance, &[("a_patch", Float3)])]
            }
            Self::Effect => {
                vec![(PerInstance, &[("a_start", Float4), ("a_end", Float4), ("a_paint", Float4)])]
            }
            Self::Rigid | Self::RigidShadow => vec![(PerVertex, RIGID)],
            _ if self.has_vertices() => vec![(PerVertex, &[("a_colour", Byte4), ("a_uv", Float2)])],
            _ => Vec::new(),
        };
        let step = if self.is_points() { PerVertex } else { PerInstance };
        buffers.extend(arrays.iter().map(|&array| (step, fields_of(array))));
        buffers
    }

    fn params(self, is_double_sided: bool) -> PipelineParams {
        use BlendFactor::{One, OneMinusValue, Value, Zero};
        let add = |source, destination| Some(BlendState::new(Equation::Add, source, destination));
        let (color_blend, alpha_blend) = match self {
            // The ground writes its shadow factor to alpha. A shadow multiplies the colour by alpha and sets alpha to
            // 1, so overlapping shadows are no darker than one.
            Self::Shadow | Self::Blob | Self::RigidShadow => {
                (add(Zero, Value(BlendValue::DestinationAlpha)), add(One, Zero))
            }
            Self::Effect => (add(One, OneMinusValue(BlendValue::SourceAlpha)), None),
            _ => (None, None),
        };
        let is_one_sided = self.has_vertices() && !is_double_sided;
        PipelineParams {
            cull_face: if is_one_sided { CullFace::Back } else { CullFace::Nothing },
            // A model is reflected into the left-handed world, and a rigid piece is made in it.
            front_face_order: match self {
                Self::Rigid | Self::RigidShadow => FrontFaceOrder::Clockwise,
                _ => FrontFaceOrder::CounterClockwise,
            },
            depth_test: Comparison::LessOrEqual,
            depth_write: true,
            color_blend,
            alpha_blend,
            ..PipelineParams::default()
        }
    }
}

fn fields_of(array: Array) -> Fields {
    use VertexFormat::{Float1, Float3, Int1, Int2};
    match array {
        Array::Pose => &[("a_position", Float3), ("a_facing", Int1)],
        Array::Previous => &[("a_last_position", Float3), ("a_last_facing", Int1)],
        Array::Animation => &[("a_animation", Int2)],
        Array::Status => &[("a_status", Int1)],
        Array::Marks => &[("a_marks", Int1)],
        Array::Health => &[("a_health", Float1)],
        Array::Scale => &[("a_scale", Float1)],
        _ => unreachable!("a `Surface` reads no other array"),
    }
}
