//! Counts the units, and draws the minimap and the flow field.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Color32, ColorImage};
use glam::{Vec2, vec2};
use throng_battle::rules::Stance;
use throng_battle::{Battle, Kind, Position, Team, UnitStance};
use throng_ecs::Entity;
use throng_math::max;
use throng_render::{Frame, Ground};

use crate::app::selection;
use crate::hud::{MINIMAP_SIDE, colour_of};
use crate::messages::{AbilityChoice, Report, UnitSummary};

/// With fewer units than this, the minimap's dots are larger.
const FEW_UNITS: u64 = 1000;
/// The arrows from the middle of the flow overlay to its edge.
const ARROWS: i16 = 24;

/// Makes each [`UnitSummary`]. It caches the minimap of the bare ground.
#[derive(Default)]
pub struct Summariser(Option<(Arc<Ground>, ColorImage)>);

impl Summariser {
    pub fn summarise(
        &mut self,
        battle: &Battle,
        report: &Report,
        selection: &[Entity],
        flow_area: Option<(Vec2, f32)>,
    ) -> UnitSummary {
        let Some(ground) = &report.backdrop.ground else { return UnitSummary::default() };
        self.0.take_if(|(known, _)| !Arc::ptr_eq(known, ground));
        let mut minimap =
            self.0.get_or_insert_with(|| (ground.clone(), ground_image(ground))).1.clone();
        let ([width, height], scale) = (minimap.size, MINIMAP_SIDE / ground.extent().max_element());
        if let Some(fog) = &report.backdrop.fog {
            for (at, pixel) in minimap.pixels.iter_mut().enumerate() {
                let cells =
                    (vec2((at % width) as f32, (at / width) as f32) + 0.5) / scale / fog.cell;
                let [x, y] = [0, 1].map(|axis| (cells[axis] as u32).min(fog.veil.size()[axis] - 1));
                *pixel = pixel.blend(Color32::from_black_alpha(fog.veil.pixel(x, y)[3]));
            }
        }
        let side = if battle.alive() < FEW_UNITS { 3 } else { 1 };
        let mut dot = |position: Vec2, colour: Color32| {
            let [left, top] =
                (position * scale).to_array().map(|it| (it as usize).saturating_sub(side / 2));
            for (x, y) in (0..side * side).map(|at| (left + at % side, top + at / side)) {
                minimap.pixels[y.min(height - 1) * width + x.min(width - 1)] = colour;
            }
        };
        let mut alive = [0; 256];
        let colours: [Color32; 256] = std::array::from_fn(|team| colour_of(Team(team as u8)));
        for (_, team, position) in units(&report.frame) {
            alive[usize::from(team.0)] += 1;
            dot(position, colours[usize::from(team.0)]);
        }

        let (world, mut selection) = (battle.runner().world(), selection.to_vec());
        // After a load, an id may have become an enemy's.
        let teams = world.lookup::<&Team>();
        selection.retain(|&unit| teams.get(unit).is_some_and(|team| report.own.contains(team)));
        let (kinds, positions) = (world.lookup::<&Kind>(), world.lookup::<&Position>());
        let (mut selected, mut sum) = (BTreeMap::<Kind, u64>::new(), Vec2::ZERO);
        for (&kind, at) in
            selection.iter().filter_map(|&unit| kinds.get(unit).zip(positions.get(unit)))
        {
            *selected.entry(kind).or_default() += 1;
            dot(at.0, Color32::WHITE);
            sum += at.0;
        }
        let count: u64 = selected.values().sum();
        let alive = battle.teams().into_iter().map(|team| (team, alive[usize::from(team.0)]));
        let abilities = abilities(battle, selected.keys().copied());
        let selected = selected.into_iter().map(|(kind, count)| (battle.name_of(kind), count));
        let flow = flow_area.and_then(|area| flow(battle, report, &selection, area));
        UnitSummary {
            alive: alive.collect(),
            selected: selected.collect(),
            stances: stances(battle, &selection),
            abilities,
            selection_centre: (count > 0).then(|| sum / count as f32),
            flow: flow.unwrap_or_default(),
            minimap: Arc::new(minimap),
        }
    }
}

/// Each stance that any of the units has.
fn stances(battle: &Battle, units: &[Entity]) -> Vec<Stance> {
    let stances = battle.runner().world().lookup::<&UnitStance>();
    let is_taken = |stance: &Stance| {
        units.iter().any(|&unit| stances.get(unit).is_some_and(|it| it.get() == *stance))
    };
    [Stance::Aggressive, Stance::Defensive, Stance::HoldFire].into_iter().filter(is_taken).collect()
}

/// The abilities of some unit types. If two types have one of the same name, the later type gives its target.
fn abilities(battle: &Battle, kinds: impl Iterator<Item = Kind>) -> Vec<AbilityChoice> {
    let rules = battle.rules();
    let by_name: BTreeMap<_, _> =
        kinds.flat_map(|kind| &rules.units[&battle.name_of(kind)].abilities).collect();
    let choices = by_name.into_iter().filter_map(|(name, ability)| {
        Some(AbilityChoice {
            name: name.clone(),
            id: battle.ability(name)?,
            target: ability.target,
        })
    });
    choices.collect()
}

/// The living units that are in a frame.
fn units(frame: &Frame) -> impl Iterator<Item = (Entity, Team, Vec2)> {
    selection::units(frame).map(|(batch, slot, id)| {
        let unit = batch.instance(slot);
        (id, Team(unit.marks.team() as u8), unit.pose.position().truncate())
    })
}

/// The arrows of the flow field of the first selected unit that follows one, or else of the nearest unit that does. A
/// player is never shown an enemy's field.
fn flow(
    battle: &Battle,
    report: &Report,
    selection: &[Entity],
    (centre, reach): (Vec2, f32),
) -> Option<Vec<(Vec2, Vec2)>> {
    let position_of = |unit: Entity| Some(battle.runner().world().get::<Position>(unit).ok()?.0);
    let is_routed = |unit: &Entity| {
        position_of(*unit).and_then(|position| battle.flow_at(*unit, position)).is_some()
    };
    let nearest = || {
        let (mut best, mut least) = (None, f32::MAX);
        for (unit, team, position) in units(&report.frame) {
            let is_known = report.friends.is_empty() || report.friends.contains(&team);
            if position.distance(centre) < least && is_known && is_routed(&unit) {
                (best, least) = (Some(unit), position.distance(centre));
            }
        }
        best
    };
    let unit = selection.iter().copied().find(is_routed).or_else(nearest)?;
    let ground = report.backdrop.ground.as_ref()?;
    // Each arrow is in the middle of a cell, and stays there as the camera moves.
    let spacing = ground.cell() * max(1.0, (reach / f32::from(ARROWS) / ground.cell()).ceil());
    let middle = (centre / spacing).round() * spacing + 0.5 * ground.cell();
    let steps =
        (-ARROWS..=ARROWS).flat_map(|y| (-ARROWS..=ARROWS).map(move |x| vec2(x.into(), y.into())));
    let positions = steps.map(|step| middle + step * spacing);
    let on_map = positions.filter(|&it| it.clamp(Vec2::ZERO, ground.extent()) == it);
    let arrow = |position| Some((position, battle.flow_at(unit, position)? * 0.7 * spacing));
    Some(on_map.filter_map(arrow).collect())
}

/// The ground from above, lighter where it is higher.
fn ground_image(ground: &Ground) -> ColorImage {
    let (scale, [low, high]) = (MINIMAP_SIDE / ground.extent().max_element(), ground.range());
    let [width, height] =
        (ground.extent() * scale).to_array().map(|it| (it.round() as usize).max(1));
    let pixel = |at: usize| {
        let position = (vec2((at % width) as f32, (at / width) as f32) + 0.5) / scale;
        let rise = if high > low { (ground.height_at(position) - low) / (high - low) } else { 0.5 };
        let [x, y] = [0, 1].map(|axis| {
            ((position[axis] / ground.cell()) as u32).min(ground.paint().size()[axis] - 1)
        });
        let [red, green, blue, alpha] = ground.paint().pixel(x, y);
        let grass =
            Color32::from_rgb(66, 100, 48).lerp_to_gamma(Color32::from_rgb(138, 152, 80), rise);
        grass.lerp_to_gamma(Color32::from_rgb(red, green, blue), f32::from(alpha) / 255.0)
    };
    ColorImage::new([width, height], (0..width * height).map(pixel).collect())
}
