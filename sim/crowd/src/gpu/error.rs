//! Why the GPU cannot do what was asked.

use super::{MAX_BALLS, MAX_GROUP, MAX_ITERATIONS, MAX_VALUE};

const ADVICE: &str = "It needs Vulkan, or Metal on macOS: install the driver for your graphics \
    card. On Debian or Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers` also gives a slow one \
    that needs no card";

/// Why the GPU cannot do what was asked. After refused input, a solver is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No driver offers an adapter.
    #[error("the ball solver found no GPU adapter. {ADVICE}")]
    NoAdapter,
    /// The name of the best adapter, and what it lacks.
    #[error("the ball solver cannot use {0}: {1}. {ADVICE}")]
    Unsuitable(String, String),
    /// The device is lost, out of memory or silent. Every later call on it fails too.
    #[error("the GPU has failed: {0}")]
    Failed(String),
    /// There are more than [`MAX_BALLS`] balls, or groups.
    #[error("the GPU solver takes at most {MAX_BALLS} balls, and as many groups, not {0}")]
    TooMany(usize),
    /// More than [`MAX_ITERATIONS`] were asked for.
    #[error("a step takes at most {MAX_ITERATIONS} iterations, not {0}")]
    Iterations(u32),
    /// The index of a ball with a negative radius, a NaN, or a number beyond [`MAX_VALUE`].
    #[error("ball {0} has a negative radius, a NaN, or a number beyond {MAX_VALUE:e}")]
    Ball(usize),
    /// The index and the size of a group of more than [`MAX_GROUP`].
    #[error("group {0} has {1} balls, and the most is {MAX_GROUP}")]
    Group(usize, usize),
    /// The sum of the groups' sizes, and the number of balls, which differ.
    #[error("the groups hold {0} balls in all, but there are {1}")]
    Sizes(usize, usize),
    /// A grid or an arena has a number out of range.
    #[error("{0}")]
    Setting(String),
}
