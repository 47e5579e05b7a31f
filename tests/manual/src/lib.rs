//! The pages that have Rust in them. They are here, as a published crate can include no file from
//! outside its folder.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../ecs/README.md")]
struct EcsReadme;

#[cfg(doctest)]
#[doc = include_str!("../../../sim/battle/README.md")]
struct BattleReadme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/destruction.md")]
struct Destruction;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/determinism.md")]
struct Determinism;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ecs.md")]
struct Ecs;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gpu.md")]
struct Gpu;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/orders.md")]
struct Orders;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/physics.md")]
struct Physics;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rendering.md")]
struct Rendering;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/runner.md")]
struct Runner;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/snapshots.md")]
struct Snapshots;
