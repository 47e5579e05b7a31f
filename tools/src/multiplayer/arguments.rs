//! The flags of `host` and `join`. The doc comments of the fields are their help text.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};
use throng_frontend::{BattleArguments, ContactChoice, PictureArguments};
use throng_net::{Fixture, Settings, Wish};

use super::address::DEFAULT_PORT;

const MAX_SLOTS: i64 = Fixture::MAX_SLOTS as i64;
use crate::arguments::HeadlessArguments;

#[derive(Debug, Args)]
pub struct HostArguments {
    #[command(flatten)]
    pub battle: BattleArguments,
    /// Carry on from a snapshot of this scenario. A snapshot can also stand in for the scenario
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// The UDP port; 0 is any that is free
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
    pub port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDR", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub bind: IpAddr,
    /// How many slots there are, the host's among them [default: 2, or one for each of --teams]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_SLOTS))]
    pub players: Option<u8>,
    /// The team of each slot. Slots may share one [default: each team in turn]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub teams: Vec<u8>,
    /// Start once this many players are ready; the others may join late [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_SLOTS))]
    pub wait_for: Option<u8>,
    /// Have no player and no window, and leave every slot to guests
    #[arg(long, conflicts_with_all = ["slot", "team", "spectate"])]
    pub dedicated: bool,
    /// Game seconds in a real second, from 0.125 to 64
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = speed)]
    pub speed: f64,
    #[command(flatten)]
    pub options: PeerArguments,
}

#[derive(Debug, Args)]
pub struct JoinArguments {
    /// The host's name or address, and its port unless that is 7460
    #[arg(value_name = "HOST[:PORT]")]
    pub address: String,
    /// Your own copy of the host's scenario, for its models. The host refuses one that differs
    #[arg(long, value_name = "SCENARIO")]
    pub scenario: Option<PathBuf>,
    /// Move one unit at the end of this tick, on this machine only, to rehearse a resync
    #[arg(long, value_name = "TICK")]
    pub corrupt_at: Option<u64>,
    /// Where this machine solves contacts. It changes no hash
    #[arg(long, value_enum, default_value_t)]
    pub contacts: ContactChoice,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub options: PeerArguments,
}

/// The flags that a host and a guest both take.
#[derive(Debug, Args)]
pub struct PeerArguments {
    /// The pass phrase that everyone in the match shares
    #[arg(long, value_name = "TEXT", env = "THRONG_KEY", hide_env_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub key: String,
    /// Your name. After a crash, join with the same one to get your slot back [default: "host", or "player-" and a random number]
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// Take this slot, counted from 0, even if another player has dropped out of it
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..MAX_SLOTS))]
    pub slot: Option<u8>,
    /// Take a slot of this team
    #[arg(long, value_name = "N", conflicts_with = "slot")]
    pub team: Option<u8>,
    /// Take no slot, and watch
    #[arg(long, conflicts_with_all = ["slot", "team"])]
    pub spectate: bool,
    /// Open no window: be ready at once, and give no orders
    #[arg(long)]
    pub headless: bool,
    /// The seconds that a host bears with a silent guest. A guest bears with a host twice as long
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u16).range(1..=3600))]
    pub timeout: u16,
    /// Keep a replay in this file [default: only if the match breaks off, as throng-match-N.replay]
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub run: HeadlessArguments,
    #[command(flatten)]
    pub picture: PictureArguments,
}

impl PeerArguments {
    pub fn settings(&self, default_name: &str) -> Settings {
        let name = self.name.as_deref().unwrap_or(default_name);
        let wish = (self.slot.map(Wish::Slot).or(self.team.map(Wish::Team)))
            .unwrap_or(if self.spectate { Wish::Watch } else { Wish::Play });
        Settings::new(name).wish(wish).timeout(Duration::from_secs(self.timeout.into()))
    }
}

fn speed(text: &str) -> Result<f64, String> {
    let speed = text.parse().ok().filter(|speed| (0.125..=64.0).contains(speed));
    speed.ok_or_else(|| "give a number from 0.125 to 64".to_owned())
}
