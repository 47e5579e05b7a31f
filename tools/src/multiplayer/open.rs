//! Opens or joins a match, as the command line asks. Parallel work runs on the current rayon pool.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use throng_battle::Scenario;
use throng_battle::rules::Rules;
use throng_frontend::network::{EndCondition, NetworkBattle, Peer};
use throng_frontend::teams::{self, player_of, with_armies};
use throng_frontend::{BattleArguments, Failure, SetUp, note};
use throng_net::{Fixture, GuestSocket, HostSocket, Key, Session, Wish};

use super::guest_name::GuestName;
use super::{HostArguments, JoinArguments, address};

impl HostArguments {
    /// Opens the lobby. A host that plays with no window has nobody to give orders. So unless the match
    /// `is_for_people`, the scenario keeps its own controllers.
    pub fn open(&self, is_for_people: bool, set_up: &SetUp) -> Result<Peer, Failure> {
        let (options, simd, load) = (&self.options, self.options.run.simd(), self.load.as_deref());
        // A guest's copy of the scenario is compared with the scenario as written, before this match's flags change it.
        let BattleArguments { scenario, map, .. } = self.battle.clone();
        let written =
            BattleArguments { scenario, map, ..BattleArguments::default() }.optional_scenario()?;
        let mut game = NetworkBattle::new(written.as_ref(), simd, set_up)?;
        let mut scenario = self.battle.optional_scenario()?;
        if let Some(scenario) = scenario.as_mut().filter(|_| is_for_people && load.is_none()) {
            teams::assign_controllers(scenario, &self.slots(scenario.rules())?);
        }
        let mut battle = self.battle.start_or_resume(scenario.as_ref(), load, simd, set_up)?;
        let record = options.record.as_deref();
        options.run.check_battle_outputs(&self.battle, scenario.as_ref(), load, &[record])?;

        let (slots, tick) = (self.slots(&battle.rules())?, battle.runner().tick());
        if is_for_people {
            // A loaded save has not been through `assign_controllers`.
            for team in battle.teams() {
                if slots.contains(&player_of(&battle.rules(), team.0)) {
                    battle.remove_controller(team);
                }
            }
        }
        let period =
            Duration::from_secs_f64(1.0 / f64::from(battle.rules().tick_rate) / self.speed);
        let period = period.max(Duration::from_millis(1));
        let title = self.battle.scenario.file_stem().unwrap_or_default().to_string_lossy();
        let fixture =
            Fixture::new(&slots, period).map_err(match_failure)?.title(&title).first_tick(tick);
        game.end_condition = match self.battle.ticks {
            Some(ticks) => EndCondition::AtTick(tick.saturating_add(ticks)),
            None if is_for_people => EndCondition::NotAtStalemate,
            None => EndCondition::AtAnyOutcome,
        };
        game.battle = Some(battle);
        let settings = options.settings("host");
        let settings = if self.dedicated { settings.wish(Wish::Watch) } else { settings };
        let session =
            Session::host(game, self.listen()?, settings, fixture).map_err(match_failure)?;
        Ok(Peer::new(session, scenario, record).hosted(self.wait_for, self.dedicated))
    }

    /// For each slot of the lobby, the player number that its orders carry.
    fn slots(&self, rules: &Rules) -> Result<Vec<u8>, Failure> {
        let players = with_armies(rules).into_iter().map(|team| player_of(rules, team));
        let players = BTreeSet::from_iter(players);
        let count = self.players.map_or(2, usize::from);
        let slots: Vec<u8> = match &self.teams[..] {
            [] => players.iter().copied().cycle().take(count).collect(),
            teams if teams.len() > Fixture::MAX_SLOTS.into() => {
                let most = Fixture::MAX_SLOTS;
                return Err(match_failure(format!("--teams can name at most {most} slots")));
            }
            teams if self.players.is_none() || teams.len() == count => teams.to_vec(),
            _ => return Err(match_failure("--teams must give a team for each of --players")),
        };
        let list = |all: Vec<&u8>| Vec::from_iter(all.iter().map(ToString::to_string)).join(", ");
        let cause = if players.is_empty() {
            "the scenario has no army to play".to_owned()
        } else if let Some(team) = slots.iter().find(|team| !players.contains(team)) {
            format!("there is no team {team} to play, only {}", list(players.iter().collect()))
        } else if let Some(team) = self.options.team.filter(|team| !slots.contains(team)) {
            format!("no slot has team {team}; they have {}", list(slots.iter().collect()))
        } else if self.options.slot.is_some_and(|slot| usize::from(slot) >= slots.len()) {
            format!("--slot is counted from 0, and there are {} slots", slots.len())
        } else if self.wait_for.is_some_and(|ready| usize::from(ready) > slots.len()) {
            format!("--wait-for is more than the {} slots", slots.len())
        } else {
            return Ok(slots);
        };
        Err(match_failure(cause))
    }

    fn listen(&self) -> Result<HostSocket, Failure> {
        let address = SocketAddr::new(self.bind, self.port);
        let socket = HostSocket::bind(address, &Key::new(&self.options.key));
        let socket = socket
            .map_err(|cause| match_failure(format!("cannot listen on {address}: {cause}")))?;
        let snapshots = match socket.snapshot_port() {
            Some(port) if port == socket.address().port() => format!("TCP port {port}"),
            Some(port) => format!("TCP port {port}, as the usual one is taken"),
            None => "that port too, as there is no TCP port to be had".to_owned(),
        };
        note(&format!("listening on {} (UDP); snapshots go by {snapshots}", socket.address()));
        if self.bind.is_loopback() {
            note("only this machine can join; `--bind 0.0.0.0` lets others in");
        }
        Ok(socket)
    }
}

impl JoinArguments {
    /// Starts to connect to the host. Without `--name`, a name is generated and stored in `name`.
    pub fn open(&self, name: &mut Option<GuestName>, set_up: &SetUp) -> Result<Peer, Failure> {
        let (options, scenario) =
            (&self.options, self.scenario.as_ref().map(Scenario::load).transpose()?);
        let inputs = scenario.iter().flat_map(Scenario::files).chain(self.scenario.as_deref());
        options.run.check_outputs(&Vec::from_iter(inputs), &[], &[options.record.as_deref()])?;
        let mut game = NetworkBattle::new(scenario.as_ref(), options.run.simd(), set_up)?;
        game.corrupt_at = self.corrupt_at;

        let to_failure = |cause: std::io::Error| {
            match_failure(format!("cannot call `{}`: {cause}", self.address.escape_debug()))
        };
        let address = address::resolve(&self.address).map_err(to_failure)?;
        let socket = GuestSocket::connect(address, &Key::new(&options.key)).map_err(to_failure)?;
        let generated = options.name.is_none().then(|| GuestName::for_host(address));
        *name = generated.transpose().map_err(to_failure)?;
        let settings = options.settings(name.as_ref().map_or("", |it| &it.name));
        Ok(Peer::new(Session::join(game, socket, settings), scenario, options.record.as_deref()))
    }
}

fn match_failure(cause: impl ToString) -> Failure {
    Failure::Match(cause.to_string())
}
