//! The models that a unit carries: its turrets, a banner if it has an aura, and stars while it is stunned.
//!
//! An entity has only one slot in the batches, so each attachment is a local entity of the scene. It keeps its id for as
//! long as it is in view, and so is interpolated like its unit.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use throng_battle::rules::{Rules, UnitType};
use throng_battle::{
    Activity, Battle, Elevation, Facing, Identity, Kind, Position, Team, TurretState, Turrets, View,
};
use throng_ecs::{Entity, World};
use throng_render::{Animation, BatchId, Batches, Flags, Instance, Marks};

use crate::appearance::{Appearance, ModelCache};
use crate::art::LoadedLook;
use crate::attack_playback::AttackPlayback;
use crate::playback::{Playback, phase_offset};

/// The share of a built-in attack clip that comes before the hit.
const HIT: f32 = 0.5;
/// The height of the unit for which the banner and the stars are modelled, and their radius at that height.
const MODELLED_HEIGHT: f32 = 1.8;
const MODELLED_RADIUS: f32 = 0.4;

#[derive(Debug, Default)]
pub(crate) struct Attachments {
    /// By unit type.
    types: Vec<Mounts>,
    /// The local entity of each attachment in the last frame.
    shown: BTreeMap<(Entity, Role), Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// The turret of this weapon.
    Turret(usize),
    Banner,
    Stars,
}

/// What the units of one type can carry.
#[derive(Debug)]
struct Mounts {
    radius: f32,
    /// By weapon.
    turrets: BTreeMap<usize, Mount>,
    banner: Option<Mount>,
    /// `None` if nothing in the battle stuns.
    stars: Option<Mount>,
}

#[derive(Clone, Copy, Debug)]
struct Mount {
    batch: BatchId,
    /// From the unit's feet. Its +x is straight ahead of the unit.
    offset: Vec3,
    idle: Playback,
    attack: AttackPlayback,
}

/// The fragment of an attachment's local entity.
#[derive(Clone, Copy, Debug)]
struct Attachment {
    mount: Mount,
    /// All but its animation.
    instance: Instance,
    turret: Option<TurretState>,
}

impl Attachments {
    /// Adds the next unit type. A model from a file gets no turret or banner, as it may have its own.
    pub fn add_type(
        &mut self,
        unit: &UnitType,
        body: &Appearance,
        loaded: &LoadedLook,
        rules: &Rules,
        models: &mut ModelCache,
        batches: &mut Batches,
    ) {
        let is_built_in = loaded.model.is_none();
        let top = body.model.bounds_at_rest()[1].z * body.surface.scale.z;
        let mut mount = |name: &str, radius: f32, offset: Vec3, weapon| {
            let mut appearance = models.fitted(name, radius);
            appearance.make_unit();
            appearance.surface.glows = name == "stars";
            let Appearance { model, surface, .. } = appearance;
            let attack = Option::zip(model.clip("attack"), weapon);
            Mount {
                batch: batches.batch(&model, surface),
                offset,
                idle: Playback::idle(&model, model.clip("idle"), rules.tick_rate as f32),
                attack: attack.map_or(AttackPlayback::NONE, |(clip, weapon)| {
                    AttackPlayback::new(clip, HIT, weapon, rules)
                }),
            }
        };

        // Several turrets share the body's length.
        let on_turrets =
            unit.weapons().enumerate().filter(|(_, it)| is_built_in && it.turret.is_some());
        let share = unit.radius / on_turrets.clone().count().max(1) as f32;
        let turrets = on_turrets.zip(0_u8..).map(|((number, weapon), place)| {
            let ahead = unit.radius - share * f32::from(2 * place + 1);
            (number, mount("ballista", share, Vec3::new(ahead, 0.0, top), Some(weapon)))
        });
        let turrets = turrets.collect();

        let height = unit.body_height();
        let size = MODELLED_RADIUS * (height / MODELLED_HEIGHT).sqrt();
        let behind = Vec3::new(-0.7 * unit.radius, 0.0, 0.4 * (height - MODELLED_HEIGHT).max(0.0));
        let has_banner = is_built_in && !unit.auras.is_empty();
        let banner = has_banner.then(|| mount("banner", size, behind, None));
        let can_be_stunned = rules.effects.values().any(|effect| effect.stun);
        let stars = can_be_stunned.then(|| mount("stars", size, Vec3::Z * 1.2 * height, None));
        self.types.push(Mounts { radius: unit.radius, turrets, banner, stars });
    }

    pub fn fill(
        &mut self,
        battle: &Battle,
        view: Option<&View<'_>>,
        locals: &mut World,
        batches: &mut Batches,
    ) {
        if self.types.iter().all(|it| !it.always_carries() && it.stars.is_none()) {
            return;
        }
        let mut gone = std::mem::take(&mut self.shown);
        for (key, attachment) in self.list(battle.runner().world(), view) {
            let kept = gone.remove(&key);
            if let Some(old) = kept.and_then(|local| locals.get_mut::<Attachment>(local).ok()) {
                *old = attachment;
            }
            self.shown.insert(key, kept.unwrap_or_else(|| locals.spawn_local((attachment,))));
        }
        for local in gone.into_values() {
            locals.despawn(local).expect("only this removes an attachment");
        }
        let tick = battle.runner().tick() as u32;
        batches.fill::<&Attachment>(&mut locals.query_local(), |local, attachment, before| {
            let mut now = attachment.instance;
            now.animation =
                attachment.animation(before.map(|it| it.animation), tick, phase_offset(local));
            Some((attachment.mount.batch, now))
        });
    }

    /// If a weapon is on a turret, makes that turret's animation in this tick end on its hit.
    #[inline]
    pub fn show_hit(&self, unit: Identity, weapon: u8, batches: &mut Batches) {
        let weapon = usize::from(weapon);
        if let Some(mount) = self.types[unit.kind.index()].turrets.get(&weapon)
            && let Some(&local) = self.shown.get(&(unit.entity, Role::Turret(weapon)))
            && let Some(animation) = batches.animation_mut(local)
        {
            mount.attack.show_hit(animation);
        }
    }

    /// The attachments of all units in view.
    fn list(&self, world: &World, view: Option<&View<'_>>) -> Vec<((Entity, Role), Attachment)> {
        let mut all = Vec::new();
        let mut units =
            world.query::<(
                (Entity, &Kind, &Activity, &Team),
                (&Position, &Elevation, &Facing, Option<&Turrets>),
            )>();
        for ((unit, kind, &activity, team), (position, elevation, facing, turrets)) in &mut units {
            let (mounts, is_stunned) = (&self.types[kind.index()], activity == Activity::STUNNED);
            if !(is_stunned || mounts.always_carries())
                || view.is_some_and(|view| !view.sees(*team, position.0, mounts.radius))
            {
                continue;
            }
            let mut add = |role: Role, mount: &Mount, turret: Option<TurretState>| {
                let place = position.0 + facing.0.rotate(mount.offset.truncate());
                let forward = facing.0.rotate(turret.map_or(Vec2::X, |it| it.facing));
                let mut instance = Instance::new(
                    place.extend(elevation.z() + mount.offset.z),
                    forward.extend(0.0),
                );
                instance.marks = Marks::new(team.0.into(), 0, Flags::NONE);
                all.push(((unit, role), Attachment { mount: *mount, instance, turret }));
            };
            let states = turrets.map_or(&[][..], Turrets::all);
            for ((&weapon, mount), &state) in mounts.turrets.iter().zip(states) {
                add(Role::Turret(weapon), mount, Some(state));
            }
            mounts.banner.iter().for_each(|mount| add(Role::Banner, mount, None));
            mounts
                .stars
                .iter()
                .filter(|_| is_stunned)
                .for_each(|mount| add(Role::Stars, mount, None));
        }
        all
    }
}

impl Mounts {
    fn always_carries(&self) -> bool {
        !self.turrets.is_empty() || self.banner.is_some()
    }
}

impl Attachment {
    fn animation(&self, last: Option<Animation>, tick: u32, offset: u32) -> Animation {
        let Mount { idle, attack, .. } = self.mount;
        let strike = self.turret.zip(last).map(|(turret, last)| {
            let is_engaged = turret.target.get().is_some();
            (attack.frame(is_engaged, turret.cycle, last.frames()[0], tick), last)
        });
        match strike {
            Some(((true, frame), last)) => last.cut_to(frame),
            _ => idle.play(last, idle.looped(tick, offset)),
        }
    }
}
