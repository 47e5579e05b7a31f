//! What a battle looks like: its state as batches of instances, with built-in models for all of it.
//!
//! ```
//! use throng_battle::{Battle, Scenario, Simd};
//! use throng_render::Up;
//! use throng_scene::{Art, Scene};
//!
//! let scenario = Scenario::load("skirmish")?;
//! let mut battle = Battle::new(&scenario, Simd::detect())?;
//! let mut scene = Scene::new(&battle, &Art::load(&scenario)?);
//! let frame = scene.update(&battle);
//!
//! // A frame holds nothing of the battle, so it can be read while the next tick runs.
//! let reader = std::thread::spawn(move || frame.plain(Up::Y).count());
//! battle.step(&mut ());
//! assert_eq!(reader.join().unwrap(), 2000);
//! # Ok::<(), throng_battle::InputError>(())
//! ```

mod animator;
mod appearance;
mod art;
mod attachments;
mod attack_playback;
mod bodies;
mod corpses;
mod effects;
mod event_looks;
mod figures;
mod playback;
mod scene;
mod scenery;

pub use art::Art;
pub use bodies::state_colour;
pub use scene::Scene;
