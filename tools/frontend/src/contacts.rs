//! `--contacts`: moves a battle's contacts to the GPU, and refuses that where results must be reproducible.

use clap::ValueEnum;
use serde_json::{Value, json};
use throng_battle::{Battle, ContactSolver};

use crate::Failure;

/// The value of `--contacts`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[expect(missing_docs, reason = "clap would print them in the help")]
pub enum ContactChoice {
    #[default]
    Cpu,
    Gpu,
}

/// A use that needs the same bits on every machine, and so cannot have contacts solved on a GPU.
#[derive(Clone, Copy, Debug)]
pub enum CpuOnly {
    /// A network match.
    Match,
    /// Recording or playing a replay.
    Replay,
    /// `throng verify`.
    Verify,
    /// `throng sweep`.
    Sweep,
}

impl ContactChoice {
    /// The choice that was made for a battle, by the flag or by a game's set-up.
    pub fn of(battle: &Battle) -> Self {
        if battle.contact_solver() == ContactSolver::Cpu { Self::Cpu } else { Self::Gpu }
    }

    /// Moves the battle's contacts to the GPU, if that is the choice.
    pub fn apply(self, battle: &mut Battle) -> Result<(), Failure> {
        if self == Self::Gpu && Self::of(battle) == Self::Cpu { use_gpu(battle) } else { Ok(()) }
    }
}

impl CpuOnly {
    /// Refuses `--contacts gpu`, without opening a GPU adapter.
    pub fn check_flag(self, choice: ContactChoice) -> Result<(), Failure> {
        self.check(choice, "leave `--contacts gpu` out")
    }

    /// Refuses a battle that a game's set-up has put on the GPU.
    pub fn check_battle(self, battle: &Battle) -> Result<(), Failure> {
        self.check(ContactChoice::of(battle), "this game's set-up must leave them on the CPU")
    }

    fn check(self, choice: ContactChoice, advice: &str) -> Result<(), Failure> {
        let (what, consequence) = match (choice, self) {
            (ContactChoice::Cpu, _) => return Ok(()),
            (_, Self::Match) => ("a network match", "the players' battles would drift apart"),
            (_, Self::Replay) => ("a replay", "its hashes would not match"),
            (_, Self::Verify) => ("`verify`", "its runs would prove nothing of another machine"),
            (_, Self::Sweep) => ("a sweep", "its rows could not be reproduced"),
        };
        Err(Failure::Other(format!(
            "{what} cannot have contacts solved on the GPU: each GPU rounds in its own way, so \
            {consequence}; {advice}"
        )))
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

#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
fn use_gpu(battle: &mut Battle) -> Result<(), Failure> {
    throng_battle::Gpu::new().and_then(|gpu| battle.solve_contacts_on(&gpu)).map_err(Failure::other)
}

#[cfg(not(all(feature = "gpu", not(target_arch = "wasm32"))))]
fn use_gpu(_: &mut Battle) -> Result<(), Failure> {
    Err(Failure::NoGpuSolver)
}
