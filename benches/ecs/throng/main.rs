//! Throng's ECS beside other libraries and plain stand-ins. docs/performance.md gives the method and the arguments.

mod growth;
mod library;
mod rows;
mod state;

use std::process::ExitCode;

use throng_ecs_jobs::{Contender, Rival};

fn main() -> ExitCode {
    let mut contenders = vec![
        Contender { name: "throng", rival: None, prepare: rows::prepare },
        Contender { name: "tenth", rival: Some(Rival::Tenth), prepare: rows::prepare },
    ];
    contenders.extend(throng_ecs_peers::RIVALS);
    throng_ecs_jobs::run(&contenders)
}
