//! The rows of the ECS benchmark in other libraries, and in plain stand-ins.
//!
//! Each library is used in the fastest way that it offers, safe or not. Nothing here depends on Throng, so a change to
//! Throng does not compile it again.

#![cfg(feature = "peers")]

mod bevy;
mod columns;
mod flecs;
mod fragments;
mod hecs;
mod plain;

use throng_ecs_jobs::{Contender, Rival};

/// All that Throng is compared with.
pub const RIVALS: [Contender; 4] = [
    Contender { name: "hecs", rival: Some(Rival::Peer), prepare: hecs::prepare },
    Contender { name: "bevy", rival: Some(Rival::Peer), prepare: bevy::prepare },
    Contender { name: "flecs", rival: Some(Rival::Peer), prepare: flecs::prepare },
    Contender { name: "plain", rival: Some(Rival::StandIn), prepare: plain::prepare },
];
