//! Draws the frames of `throng-render` with miniquad, on OpenGL 3.3 or WebGL 2.
//!
//! The context and the passes are those of `miniquad` 0.4, so a game draws its own things in the same
//! window.
//!
//! ```no_run
//! use glam::{Vec3, vec3};
//! use throng_miniquad::{Offscreen, Renderer, Target};
//! use throng_render::{Backdrop, Camera, Frame, View};
//!
//! # let (frame, backdrop) = (Frame::default(), Backdrop::default());
//! let mut offscreen = Offscreen::new()?;
//! let gl = offscreen.context();
//! let (mut renderer, target) = (Renderer::new(gl)?, Target::new(gl, [640, 360], 4)?);
//! let view = View::new(Camera::new(vec3(0.0, 30.0, 20.0), Vec3::ZERO, [640, 360]));
//! renderer.draw(gl, Some(target.pass()), &frame, &backdrop, &view)?;
//! let picture = target.read(gl);
//! # Ok::<(), throng_miniquad::GlError>(())
//! ```

mod effects;
mod glsl;
mod instances;
#[cfg(not(target_arch = "wasm32"))]
mod offscreen;
mod programs;
mod raw;
mod renderer;
mod resources;
mod rigids;
mod target;
mod terrain;

pub use glsl::{compile_shader, shader_header};
#[cfg(not(target_arch = "wasm32"))]
pub use offscreen::Offscreen;
pub use renderer::{Renderer, Statistics};
pub use target::Target;

/// Why nothing can be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GlError(String);
