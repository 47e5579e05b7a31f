//! Where the units' contacts are solved. It is one machine's choice, and is not part of the battle's state.

use std::fmt;

use throng_crowd::{Ball, Solved, Tick};
use throng_ecs::World;

/// Where a battle's contacts are solved. The choice changes no result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactSolver {
    /// On the CPU, as always unless a GPU is asked for.
    Cpu,
    /// On the GPU with this name.
    Gpu(String),
    /// On the GPU with this name until it failed for this cause, and on the CPU since.
    FellBack(String, String),
}

impl fmt::Display for ContactSolver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(out, "on the CPU"),
            Self::Gpu(name) => write!(out, "on the GPU, {name}"),
            Self::FellBack(name, cause) => {
                write!(out, "on the CPU, which took over from {name}: {cause}")
            }
        }
    }
}

/// The GPU solver. It is not `local`, as a simulation processor must borrow it. No hash or snapshot has it.
#[cfg(feature = "gpu")]
#[derive(Debug, throng_ecs::Resource)]
#[channel(derived, name = "battle::OnGpu")]
pub(crate) struct OnGpu(pub throng_crowd::gpu::Contacts);

impl ContactSolver {
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is no choice"))]
    pub(crate) fn of(world: &World) -> Self {
        #[cfg(feature = "gpu")]
        if world.has_resource::<OnGpu>() {
            let contacts = &world.resource::<OnGpu>().0;
            let name = contacts.gpu().name().to_owned();
            return match contacts.failure() {
                None => Self::Gpu(name),
                Some(failure) => Self::FellBack(name, failure.to_string()),
            };
        }
        Self::Cpu
    }
}

/// Pushes a tick's balls apart, wherever this machine has chosen to.
#[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is no choice"))]
pub(crate) fn solve<'a>(world: &World, tick: Tick<'a>, balls: &[Ball]) -> Solved<'a> {
    #[cfg(feature = "gpu")]
    if world.has_resource::<OnGpu>() {
        return tick.solve_on(&mut world.resource_mut::<OnGpu>().0, balls);
    }
    tick.solve(balls)
}
