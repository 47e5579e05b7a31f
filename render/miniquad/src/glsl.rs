//! Compiles shaders in the dialect of GLSL that a context takes.

use miniquad::{Context, ShaderId, ShaderMeta, ShaderSource};

use crate::GlError;

/// What a shader for this context starts with, unless the context is older than OpenGL 3.
///
/// On Windows miniquad asks for OpenGL 3.1. NVIDIA's driver then gives that as its version, and still
/// compiles GLSL 330. So only [`compile_shader`] can tell that a driver of OpenGL 3 is too old.
pub fn shader_header(gl: &Context) -> Result<&'static str, GlError> {
    let glsl = gl.info().glsl_support;
    if glsl.v300es {
        Ok(
            "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n",
        )
    } else if glsl.v330 || glsl.v150 || glsl.v130 {
        Ok("#version 330\n")
    } else {
        Err(GlError(too_old(gl)))
    }
}

/// Compiles both stages, each after the [header](shader_header). The name is for the error.
pub fn compile_shader(
    gl: &mut Context,
    name: &str,
    vertex: &str,
    fragment: &str,
    meta: ShaderMeta,
) -> Result<ShaderId, GlError> {
    let header = shader_header(gl)?;
    let [vertex, fragment] = &[vertex, fragment].map(|stage| format!("{header}{stage}"));
    gl.new_shader(ShaderSource::Glsl { vertex, fragment }, meta).map_err(|cause| {
        let (glsl, cause) = (gl.info().glsl_support, cause.to_string());
        let refusal = format!("the driver refused the {name} shader: {}", cause.trim_end());
        GlError(if glsl.v330 || glsl.v300es {
            refusal
        } else {
            format!("{}\n{refusal}", too_old(gl))
        })
    })
}

fn too_old(gl: &Context) -> String {
    format!(
        "this needs OpenGL 3.3 or WebGL 2, and has {}. Install a newer graphics driver; on Debian or \
         Ubuntu, `apt install libgl1-mesa-dri`",
        gl.info().gl_version_string
    )
}
