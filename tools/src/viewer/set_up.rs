//! From the arguments to a battle that is ready to be shown.

use std::collections::BTreeSet;

use glam::Vec3;
use throng_battle::{Battle, Simd, Team};
use throng_ecs::Entity;
use throng_render::View;
use throng_scene::Art;

use super::SharedSetUp;
use super::display::Settings;
use super::quick_save::QuickSave;
use super::rig::Rig;
use super::simulation::Simulation;
use crate::arguments::{Overlay, ViewArguments};
use crate::failure::Failure;
use crate::seating::{fielded, player_of, seat};

/// The members of control groups 0 to 9.
pub type Groups = [Vec<Entity>; 10];

pub struct Start {
    pub simulation: Simulation,
    pub settings: Settings,
    pub groups: Groups,
}

impl ViewArguments {
    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    /// Sets the battle up, and runs its first ticks on the current rayon pool.
    pub fn start(&self, set_up: &SharedSetUp) -> Result<Start, Failure> {
        let mut scenario = self.battle.written()?;
        let art = scenario.as_ref().map(Art::load).transpose()?.unwrap_or_default();
        let is_played = self.screenshot.is_none() && !self.spectate;
        if let Some(scenario) = scenario.as_mut().filter(|_| is_played && self.load.is_none()) {
            let rules = scenario.rules();
            let team = self.team.or(fielded(rules).first().copied());
            let player = team.map(|team| player_of(rules, team));
            seat(scenario, player.as_slice());
        }
        let battle = self.battle.begin(
            scenario.as_ref(),
            self.load.as_deref(),
            Simd::detect(),
            &**set_up,
        )?;
        let teams = battle.teams();
        let is_free = |team: &&Team| {
            battle.rules().teams.iter().all(|it| it.team != team.0 || it.controller.is_none())
        };
        let usual = teams.iter().find(is_free).or(teams.first()).copied();
        let viewer = self.team.map(Team).or(usual.filter(|_| is_played));
        if let Some(Team(team)) = viewer.filter(|team| !teams.contains(team)) {
            let known: Vec<String> = teams.iter().map(|team| team.0.to_string()).collect();
            return Err(Failure::Viewer(format!(
                "there is no team {team}, only {}",
                known.join(", ")
            )));
        }
        let saves = QuickSave::new(self.save.as_deref(), &self.battle.scenario, set_up.clone());
        let mut simulation = Simulation::new(battle, art, viewer, saves);
        simulation.skip(self.battle.ticks.unwrap_or(0))?;
        simulation.set_paused(self.paused);

        let (battle, mut overlays) =
            (simulation.battle(), BTreeSet::from_iter(self.overlay.iter().copied()));
        overlays.extend(self.screenshot.is_none().then_some(Overlay::Hud));
        let (groups, bounds) = survey(battle, viewer);
        let ground = simulation.report().backdrop.ground;
        let rig = self
            .camera
            .map_or_else(|| Rig::framing(bounds, ground.as_deref(), self.size()), Rig::new);
        let triangles = self.triangles.unwrap_or(View::TRIANGLES);
        Ok(Start { simulation, settings: Settings::new(rig, overlays, triangles), groups })
    }
}

/// The scenario's groups among the viewer's units, and the ground to start on: round all that is in
/// view, unless the viewer's own army would be lost in that.
fn survey(battle: &Battle, viewer: Option<Team>) -> (Groups, [Vec3; 2]) {
    let (mut groups, [mut all, mut own]) = (Groups::default(), [None::<[Vec3; 2]>; 2]);
    let rules = battle.rules();
    let extent = battle.view(viewer.unwrap_or_default(), |view| {
        battle.for_each_unit(|unit| {
            let [feet, head] = [0.0, rules.units[unit.kind].body_height()]
                .map(|up| unit.position.extend(unit.z + up));
            let grow = |bounds: &mut Option<[Vec3; 2]>| {
                let [low, high] = bounds.unwrap_or([feet; 2]);
                *bounds = Some([low.min(feet), high.max(head)]);
            };
            if viewer.is_none() || view.sees(unit.team, unit.position, unit.radius) {
                grow(&mut all);
            }
            if viewer == Some(unit.team) {
                grow(&mut own);
                groups
                    .get_mut(usize::from(unit.group))
                    .filter(|_| unit.group > 0)
                    .into_iter()
                    .for_each(|it| it.push(unit.id));
            }
        });
        view.extent()
    });
    let (all, across) =
        (all.unwrap_or([Vec3::ZERO, extent.extend(0.0)]), |[low, high]: [Vec3; 2]| {
            low.distance(high)
        });
    (groups, own.filter(|&own| 2.5 * across(own) < across(all)).unwrap_or(all))
}
