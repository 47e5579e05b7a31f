//! `--contacts`: moves a battle's contacts to the GPU.

use clap::ValueEnum;
use serde_json::{Value, json};
use throng_battle::{Battle, ContactSolver};

use crate::{Failure, SetUp};

/// The value of `--contacts`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[expect(missing_docs, reason = "clap would print them in the help")]
pub enum ContactChoice {
    #[default]
    Cpu,
    Gpu,
}

impl ContactChoice {
    /// The choice that was made for a battle, by the flag or by a game's set-up.
    pub fn of(battle: &Battle) -> Self {
        if battle.contact_solver() == ContactSolver::Cpu { Self::Cpu } else { Self::Gpu }
    }

    /// Moves the battle's contacts to the GPU, if that is the choice.
    pub fn apply(self, battle: &mut Battle) -> Result<(), Failure> {
        if self == Self::Gpu && Self::of(battle) == Self::Cpu {
            open_gpu()?(battle)
        } else {
            Ok(())
        }
    }

    /// A set-up that applies the choice to every battle, also to those that a resync or a replay loads. One whose rules
    /// ask for Gauss-Seidel stays on the CPU.
    pub fn add_to(self, set_up: &SetUp) -> Result<SetUp, Failure> {
        if self == Self::Cpu {
            return Ok(set_up.clone());
        }
        let use_gpu = open_gpu()?;
        Ok(set_up.then(move |battle| _ = use_gpu(battle)))
    }
}

/// Where the contacts were solved, for a report.
pub fn contacts_json(battle: &Battle) -> Value {
    let (solver, adapter, failure) = match battle.contact_solver() {
        ContactSolver::Gpu(adapter) => ("gpu", Some(adapter), None),
        ContactSolver::FellBack(adapter, cause) => ("cpu", Some(adapter), Some(cause)),
        _ => ("cpu", None, None),
    };
    json!({ "solver": solver, "adapter": adapter, "failure": failure })
}

/// Returns what moves a battle's contacts to it.
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
fn open_gpu() -> Result<impl Fn(&mut Battle) -> Result<(), Failure> + Send + Sync, Failure> {
    let gpu = throng_battle::Gpu::new().map_err(Failure::other)?;
    Ok(move |battle: &mut Battle| battle.solve_contacts_on(&gpu).map_err(Failure::other))
}

#[cfg(not(all(feature = "gpu", not(target_arch = "wasm32"))))]
fn open_gpu() -> Result<fn(&mut Battle) -> Result<(), Failure>, Failure> {
    Err(Failure::NoGpuSolver)
}
