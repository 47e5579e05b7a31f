//! Throng's ECS beside other libraries and plain stand-ins. docs/performance.md gives the method and the arguments.

mod changes;
mod growth;
mod library;
mod queries;
mod state;

use std::process::ExitCode;

use throng_ecs_jobs::{Contender, Rival, Row, Size, Workload};

fn main() -> ExitCode {
    let mut contenders = vec![
        Contender { name: "throng", rival: None, prepare },
        Contender { name: "tenth", rival: Some(Rival::Tenth), prepare },
    ];
    contenders.extend(throng_ecs_peers::RIVALS);
    throng_ecs_jobs::run(&contenders)
}

/// Every row uses only the safe public API.
fn prepare(row: Row, size: Size) -> Option<Workload> {
    let parts = [queries::prepare, changes::prepare, state::prepare, growth::prepare];
    parts.iter().find_map(|prepare| prepare(row, size))
}
