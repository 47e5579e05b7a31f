//! Decides which teams people play, and which the computer plays.

use std::collections::BTreeSet;

use throng_battle::rules::{Army, Rules};
use throng_battle::{Scenario, Team};

/// The teams that have an army, in order.
pub fn with_armies(rules: &Rules) -> BTreeSet<u8> {
    rules.armies.iter().filter(|it| it.count > 0).map(|it| it.team).collect()
}

/// The player whose orders a team obeys.
pub fn player_of(rules: &Rules, team: u8) -> u8 {
    rules.teams.iter().find(|it| it.team == team).and_then(|it| it.player).unwrap_or(team)
}

/// Removes the controllers of these players' teams, and gives the computer each team that would otherwise be idle.
pub fn assign_controllers(scenario: &mut Scenario, players: &[u8]) {
    let rules = scenario.rules().clone();
    let acts_alone = |army: &Army| {
        let unit = &rules.units[&army.unit];
        army.goal.is_some() || unit.sleep.is_some() || unit.patrol.is_some()
    };
    for team in with_armies(&rules) {
        // A script may give orders to any team.
        let is_controlled = rules.is_scripted()
            || rules.teams.iter().any(|it| it.team == team && it.controller.is_some())
            || rules.orders.iter().any(|order| order.team == team)
            || rules.armies.iter().any(|army| army.team == team && acts_alone(army));
        if players.contains(&player_of(&rules, team)) {
            scenario.set_controller(Team(team), None);
        } else if !is_controlled {
            scenario.set_controller(Team(team), Some("commander"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_computer_takes_an_idle_team_unless_a_script_may_lead_it() {
        let idle = "map.size = [9, 9]\nunits.a = {}\n\
            armies = [{ unit = 'a', team = 1, count = 1, area = [1, 1, 2, 2] }]\n";
        for (more, is_taken) in [
            ("", true),
            ("scripts = [{ text = 'fn on_tick() {}' }]", false),
            ("triggers = [{ event = { node = 'start' } }]", false),
        ] {
            let mut scenario = Scenario::parse(&format!("{idle}{more}"), "idle.toml").unwrap();
            assign_controllers(&mut scenario, &[0]);
            let teams = &scenario.rules().teams;
            assert_eq!(teams.iter().any(|it| it.controller.is_some()), is_taken, "{more}");
        }
    }
}
