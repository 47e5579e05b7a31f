//! Turns a unit's state into an instance: which clip it plays, and which frame of it.

use std::hint::select_unpredictable as select;

use bytemuck::cast;
use throng_battle::rules::{Attack, Look, Rules, UnitType};
use throng_battle::{Activity, AttackCycle, Born, Elevation, Facing, Health, Kind, Position, Team};
use throng_ecs::Entity;
use throng_render::model::Clip;
use throng_render::{Animation, BatchId, Flags, Instance, Marks, Status};

use crate::appearance::Appearance;
use crate::art::states;
use crate::attack_playback::AttackPlayback;
use crate::playback::{Playback, find, phase_offset};

/// A unit that is trying to move plays its walk above this fraction of its speed.
const MIN_WALK_SPEED: f32 = 0.12;
/// Losing this fraction of its health makes a unit glow fully, so a giant does not flash at every arrow.
const HARD_HIT: f32 = 0.03;
/// How much the hit, ice, fire and poison statuses fade in a second, out of 255.
const FADING: [f32; 4] = [1300.0, 400.0, 500.0, 400.0];

/// The fragments that decide how a unit looks.
pub(crate) type Unit<'a> = (
    (&'a Position, &'a Elevation, &'a Facing),
    (&'a Kind, &'a Team, &'a Health),
    (&'a Activity, Option<&'a AttackCycle>, &'a Born),
);

/// How the units of one type are drawn.
#[derive(Debug)]
pub(crate) struct Animator {
    pub batch: BatchId,
    pub radius: f32,
    pub height: f32,
    pub die: Option<Playback>,
    idle: Playback,
    walk: Playback,
    appear: Option<Playback>,
    sleep: Playback,
    fall: Playback,
    /// By weapon. A weapon on a turret plays no clip of the body.
    attacks: Vec<AttackPlayback>,
    frames_per_metre: f32,
    /// The most frames that the walk advances in a tick. More would make it seem to run backward.
    max_frames: f32,
    /// The square of the least step that counts as walking.
    min_step: f32,
    inverse_health: f32,
    appear_ticks: u32,
    fading: [u8; 4],
}

impl Animator {
    pub fn new(
        batch: BatchId,
        Appearance { model, stride, .. }: &Appearance,
        look: &Look,
        unit: &UnitType,
        rules: &Rules,
    ) -> Self {
        let rate = rules.tick_rate as f32;
        let [idle, walk, attack, die, appear, sleep, fall, sidearm] =
            states(&look.clips).map(|(state, given)| find(model, state, given));
        let playback = |clip: &Clip| Playback::new(clip, rate);
        let idle = Playback::idle(model, idle, rate);
        let (walk, die) = (walk.map(playback), die.map(playback));
        let sidearm = sidearm.filter(|_| unit.weapons().any(|it| it.projectile.is_some()));
        let attack_playback = |weapon: &Attack| {
            let clip = sidearm.filter(|_| weapon.projectile.is_none()).or(attack);
            let clip = clip.filter(|_| weapon.turret.is_none());
            clip.map_or(AttackPlayback::NONE, |clip| {
                AttackPlayback::new(clip, look.hit, weapon, rules)
            })
        };
        Self {
            batch,
            radius: unit.radius,
            height: unit.body_height(),
            die,
            idle,
            walk: walk.unwrap_or(idle),
            appear: appear.map(playback),
            sleep: sleep.map_or(idle.frozen_at(0.0), playback),
            fall: fall.map_or(die.map_or(idle, |die| die.frozen_at(0.4)), playback),
            attacks: unit.weapons().map(attack_playback).collect(),
            frames_per_metre: walk.map_or(0.0, |walk| f32::from(walk.steps) / stride),
            max_frames: walk.map_or(0.0, |walk| f32::from(walk.steps / 3)),
            min_step: walk.map_or(f32::MAX, |_| (MIN_WALK_SPEED * unit.speed / rate).powi(2)),
            inverse_health: 1.0 / unit.health,
            appear_ticks: rules.ticks(unit.appear.seconds),
            fading: FADING.map(|per_second| (per_second / rate).ceil() as u8),
        }
    }

    /// `full_health` is given only if it may differ from that of the unit's type.
    #[inline(always)]
    pub fn instance(
        &self,
        entity: Entity,
        unit: Unit<'_>,
        full_health: Option<f32>,
        before: Option<&Instance>,
        tick: u32,
    ) -> Instance {
        let ((position, elevation, facing), (_, team, health), (&activity, cycle, born)) = unit;
        let mut now = Instance::new(position.0.extend(elevation.z()), facing.0.extend(0.0));
        now.health = health.0 * full_health.map_or(self.inverse_health, f32::recip);
        let offset = phase_offset(entity);
        let cycle = cycle.copied().unwrap_or_default();
        let attack = self.attacks.get(cycle.weapon()).unwrap_or(&AttackPlayback::NONE);
        let mut dissolve = 0;
        now.animation = match before {
            _ if activity <= Activity::STUNNED => {
                let last = before.map(|it| (it.animation, it.pose.position().z > elevation.z()));
                let animation;
                (animation, dissolve) = self.inactive(activity, *born, last, tick, offset);
                animation
            }
            Some(before) => {
                let step = before.pose.position().truncate().distance_squared(position.0);
                let is_walking = (activity >= Activity::CHASING) & (step > self.min_step);
                let (last, shown) = (before.animation, before.animation.frames()[0]);
                // In a melee, branches on these would be mispredicted, so all three frames are computed.
                let (is_attacking, strike) =
                    attack.frame(activity < Activity::CHASING, cycle, shown, tick);
                let walk = self.walk_frame(shown, step.sqrt(), tick, offset);
                let idle = self.idle.looped(tick, offset);
                let frame = select(is_walking, walk, idle);
                let is_same_clip =
                    select(is_walking, self.walk.contains(shown), self.idle.contains(shown));
                let usual = select(is_same_clip, last.then(frame), last.fade_to(frame));
                select(is_attacking & !is_walking, last.cut_to(strike), usual)
            }
            None => {
                let idle = self.idle.looped(tick, offset);
                let (is_attacking, strike) =
                    attack.frame(activity < Activity::CHASING, cycle, idle, tick);
                Animation::still(if is_attacking { strike } else { idle })
            }
        };
        let has_status =
            |it: &&Instance| (cast::<_, u32>(it.status) != 0) | (it.health > now.health);
        if let Some(Instance { status, health, .. }) = before.filter(has_status) {
            let faded = |strength: u8, at: usize| strength.saturating_sub(self.fading[at]);
            let glow = round_clamped((health - now.health) * (255.0 / HARD_HIT), 255.0) as u8;
            now.status = Status {
                hit: faded(status.hit, 0).max(glow),
                ice: faded(status.ice, 1),
                fire: faded(status.fire, 2),
                poison: faded(status.poison, 3),
            };
        }
        now.marks = Marks::new(team.0.into(), dissolve, Flags::NONE);
        now
    }

    /// Makes this tick's animation end on the hit of a weapon. A unit that shoots as it walks keeps walking.
    #[inline]
    pub fn show_hit(&self, weapon: u8, animation: &mut Animation) {
        let Some(attack) = self.attacks.get(usize::from(weapon)) else { return };
        let is_walking = self.frames_per_metre > 0.0 && self.walk.contains(animation.frames()[0]);
        if !(attack.on_the_move && is_walking) {
            attack.show_hit(animation);
        }
    }

    /// The animation and the dissolve of a unit that is appearing, airborne, asleep or stunned. `last` is its last
    /// animation, and whether it has lost height since then.
    #[cold]
    fn inactive(
        &self,
        activity: Activity,
        born: Born,
        last: Option<(Animation, bool)>,
        tick: u32,
        offset: u32,
    ) -> (Animation, u16) {
        let (last, sinks) = last.unzip();
        let ticks_left = self.appear_ticks.saturating_sub(tick.saturating_sub(born.tick() as u32));
        if activity == Activity::APPEARING && (ticks_left > 0 || sinks != Some(true)) {
            let left = ticks_left as f32 / self.appear_ticks.max(1) as f32;
            let dissolve = if self.appear.is_some() { 0.0 } else { left * f32::from(Marks::MOST) };
            let playback = self.appear.unwrap_or(self.idle.frozen_at(0.0));
            return (playback.play(last, playback.at(1.0 - left)), dissolve as u16);
        }
        let playback = match activity {
            Activity::ASLEEP => self.sleep,
            Activity::STUNNED => self.idle.frozen_at(0.0),
            _ => self.fall,
        };
        (playback.play(last, playback.looped(tick, offset)), 0)
    }

    /// The walk frame after `shown`. It advances with the distance covered, so that feet do not slide.
    #[inline(always)]
    fn walk_frame(&self, shown: u16, metres: f32, tick: u32, offset: u32) -> u16 {
        let Playback { first, steps, .. } = self.walk;
        // Dithering the rounding from tick to tick keeps the mean speed exact.
        let dither = (tick.wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 24) as f32 - 0.5;
        let ahead = shown
            .wrapping_sub(first)
            .wrapping_add(round_clamped(metres * self.frames_per_metre + dither, self.max_frames));
        let next = first.wrapping_add(ahead.min(ahead.wrapping_sub(steps)));
        select(self.walk.contains(shown), next, self.walk.looped(0, offset))
    }
}

/// Rounds and clamps to `0..=most`. Adding 2²³ leaves the result in the lowest bits, which is cheaper than a cast.
#[inline(always)]
fn round_clamped(number: f32, most: f32) -> u16 {
    let number = if number > 0.0 { number } else { 0.0 };
    (if number < most { number } else { most } + 8_388_608.0).to_bits() as u16
}
