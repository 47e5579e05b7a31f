//! Scripts in [Rhai](https://rhai.rs) for any game on `throng-sim`. They give the same bits on every
//! machine, can reach nothing but the world, and are stopped at set limits of work and memory.
//!
//! ```
//! use throng_ecs::{Channel, Processor, World};
//! use throng_script::{Library, Memory, Scripts, Value};
//! use throng_sim::{Runner, Stage};
//!
//! let mut world = World::new();
//! world.define("Tree", Channel::Sim, &[("height", 1.0_f32.into())])?;
//! let oak = world.spawn(());
//! world.insert_named(oak, "Tree")?;
//! world.insert_resource(Memory::default());
//!
//! let mut library = Library::new();
//! library.handler("on_rain", 1).function("sunshine", 0, |_, _, _| Ok(Value::Whole(2)));
//! let text = r#"
//!     fn on_rain(depth) {
//!         state.showers = (state.showers ?? 0) + 1;
//!         for tree in query("Tree") {
//!             tree.set("Tree.height", tree.get("Tree.height") + depth * sunshine());
//!         }
//!     }"#;
//! let scripts = Scripts::new(library, &[text], 7, Scripts::DEFAULT_STEPS)?;
//!
//! let mut runner = Runner::new(world, 15);
//! runner.schedule_mut().push(Stage::PostSim, Processor::new("rain", move |world, commands| {
//!     scripts.turn(world, commands).call("on_rain", &[Value::Number(0.25)]);
//! }))?;
//! runner.step(&mut ())?;
//! assert_eq!(runner.world().field(oak, "Tree", "height")?, 1.5_f32.into());
//! assert_eq!(runner.world().resource::<Memory>().get("showers"), Some(&Value::Whole(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A game lists its handlers and functions in a [`Library`], compiles [`Scripts`] with it, and gives
//! them a [`Turn`] from a processor. All that they keep, a failure included, is in the [`Memory`]
//! resource. `docs/scripts.md` describes the language and the functions that every game has.

mod call;
mod context;
mod dynamic;
mod engine;
mod error;
mod functions;
mod library;
mod lint;
mod memory;
mod meter;
mod scripts;
mod value;

pub use call::Call;
pub use error::ScriptError;
pub use library::Library;
pub use memory::Memory;
pub use scripts::{LookAhead, Scripts, Turn};
pub use value::Value;
