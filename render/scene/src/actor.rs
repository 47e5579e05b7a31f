//! Turns a unit's state into an instance: which clip it plays, and which frame of it.

use std::hint::select_unpredictable as select;

use bytemuck::cast;
use throng_battle::rules::{Damage, Look, Rules, UnitType};
use throng_battle::{Activity, Cooldown, Elevation, Facing, Health, Kind, Position, Team, Timer};
use throng_ecs::Entity;
use throng_render::model::Clip;
use throng_render::{Animation, BatchId, Flags, Instance, Marks, Status};

use crate::art::states;
use crate::casting::Part;
use crate::reel::{Reel, Swing, find};

/// A unit that is trying to move plays its walk above this share of its speed.
const LEAST_PACE: f32 = 0.12;
/// Losing this share of its health makes a unit glow fully, so a giant does not flash at every arrow.
const HARD_HIT: f32 = 0.03;
/// What a status loses in a second, out of 255.
const FADING: [f32; 4] = [1300.0, 400.0, 500.0, 400.0];

/// The fragments that decide how a unit looks.
pub(crate) type Unit<'a> = (
    (&'a Position, &'a Elevation, &'a Facing),
    (&'a Kind, &'a Team, &'a Health),
    (&'a Activity, &'a Timer, &'a Cooldown),
);

/// How the units of one type are drawn.
#[derive(Debug)]
pub(crate) struct Actor {
    pub batch: BatchId,
    pub radius: f32,
    pub height: f32,
    pub die: Option<Reel>,
    /// A blow of its own that harms an area, and whether it dies of it.
    pub area_attack: Option<(Damage, bool)>,
    idle: Reel,
    walk: Reel,
    appear: Option<Reel>,
    sleep: Reel,
    fall: Reel,
    swing: Swing,
    frames_per_metre: f32,
    /// In one tick. More would make the walk seem to run backward.
    most_frames: f32,
    /// The square of the least step that counts as walking.
    least_step: f32,
    per_health: f32,
    appear_ticks: u32,
    fading: [u8; 4],
}

impl Actor {
    pub fn new(batch: BatchId, part: &Part, look: &Look, unit: &UnitType, rules: &Rules) -> Self {
        let rate = rules.tick_rate as f32;
        let [idle, walk, attack, die, appear, sleep, fall] =
            states(&look.clips).map(|(state, given)| find(&part.model, state, given));
        let reel = |clip: &Clip| Reel::new(clip, rate);
        let idle = idle.map_or_else(|| Reel::at_rest(&part.model), reel);
        let (walk, die) = (walk.map(reel), die.map(reel));
        let swing = attack
            .zip(unit.attack.as_ref())
            .map(|(clip, it)| Swing::new(clip, look.hit, it, rules));
        Self {
            batch,
            radius: unit.radius,
            height: unit.body_height(),
            die,
            area_attack: (unit.attack.as_ref().filter(|it| it.projectile.is_none()))
                .and_then(|it| Some((it.damage?, it.suicide)))
                .filter(|(damage, _)| damage.radius > 0.0 || damage.beam > 0.0),
            idle,
            walk: walk.unwrap_or(idle),
            appear: appear.map(reel),
            sleep: sleep.map_or(idle.held(0.0), reel),
            fall: fall.map_or(die.map_or(idle, |die| die.held(0.4)), reel),
            swing: swing.unwrap_or_default(),
            frames_per_metre: walk.map_or(0.0, |walk| f32::from(walk.steps) / part.stride),
            most_frames: walk.map_or(0.0, |walk| f32::from(walk.steps / 3)),
            least_step: walk.map_or(f32::MAX, |_| (LEAST_PACE * unit.speed / rate).powi(2)),
            per_health: 1.0 / unit.health,
            appear_ticks: rules.ticks(unit.appear.seconds).max(1),
            fading: FADING.map(|per_second| (per_second / rate).ceil() as u8),
        }
    }

    #[inline(always)]
    pub fn play(
        &self,
        entity: Entity,
        unit: Unit<'_>,
        before: Option<&Instance>,
        tick: u32,
    ) -> Instance {
        let ((position, elevation, facing), (_, team, health), (&activity, timer, cooldown)) = unit;
        let mut now = Instance::new(position.0.extend(elevation.z()), facing.0.extend(0.0));
        now.health = health.0 * self.per_health;
        // It keeps neighbours out of step.
        let offset = entity.index().wrapping_mul(0x9E37_79B9);
        let mut dissolve = 0;
        now.animation = match before {
            _ if activity <= Activity::ASLEEP => {
                let last = before.map(|it| (it.animation, it.pose.position().z > elevation.z()));
                let animation;
                (animation, dissolve) = self.helpless(activity, timer.ticks(), last, tick, offset);
                animation
            }
            Some(before) => {
                let step = before.pose.position().truncate().distance_squared(position.0);
                let is_walking = (activity >= Activity::CHASING) & (step > self.least_step);
                let (is_striking, blow) =
                    self.swing.frame(activity, timer.ticks(), cooldown.ticks());
                // In a melee no branch on these could be predicted, so all three are worked out.
                let (last, shown) = (before.animation, before.animation.frames()[0]);
                let (walk, idle) =
                    (self.walk(shown, step.sqrt(), tick, offset), self.idle.looped(tick, offset));
                let frame = select(is_walking, walk, idle);
                let goes_on = select(is_walking, self.walk.holds(shown), self.idle.holds(shown));
                let usual = select(goes_on, last.then(frame), last.fade_to(frame));
                select(is_striking & !is_walking, last.cut_to(blow), usual)
            }
            None => {
                let (is_striking, blow) =
                    self.swing.frame(activity, timer.ticks(), cooldown.ticks());
                Animation::still(if is_striking { blow } else { self.idle.looped(tick, offset) })
            }
        };
        let is_touched =
            |it: &&Instance| (cast::<_, u32>(it.status) != 0) | (it.health > now.health);
        if let Some(Instance { status, health, .. }) = before.filter(is_touched) {
            let left = |strength: u8, at: usize| strength.saturating_sub(self.fading[at]);
            let hit = left(status.hit, 0)
                .max(whole((health - now.health) * (255.0 / HARD_HIT), 255.0) as u8);
            now.status = Status {
                hit,
                ice: left(status.ice, 1),
                fire: left(status.fire, 2),
                poison: left(status.poison, 3),
            };
        }
        now.marks = Marks::new(team.0.into(), dissolve, Flags::NONE);
        now
    }

    /// The animation and the dissolve of one that is appearing, in the air or asleep. `last` also says
    /// whether it is sinking.
    #[cold]
    fn helpless(
        &self,
        activity: Activity,
        timer: u32,
        last: Option<(Animation, bool)>,
        tick: u32,
        offset: u32,
    ) -> (Animation, u16) {
        let (last, sinks) = last.unzip();
        if activity == Activity::APPEARING && (timer > 0 || sinks != Some(true)) {
            let left = timer as f32 / self.appear_ticks as f32;
            let dissolve = if self.appear.is_some() { 0.0 } else { left * f32::from(Marks::MOST) };
            let reel = self.appear.unwrap_or(self.idle.held(0.0));
            return (reel.play(last, |reel| reel.at(1.0 - left)), dissolve as u16);
        }
        let reel = if activity == Activity::ASLEEP { self.sleep } else { self.fall };
        (reel.play(last, |reel| reel.looped(tick, offset)), 0)
    }

    /// The frame after `shown`. It follows the ground that is covered, so that feet do not slide.
    #[inline(always)]
    fn walk(&self, shown: u16, metres: f32, tick: u32, offset: u32) -> u16 {
        let Reel { first, steps, .. } = self.walk;
        // Rounding by a share that varies evenly from tick to tick keeps the mean pace.
        let share = (tick.wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 24) as f32 - 0.5;
        let ahead = shown
            .wrapping_sub(first)
            .wrapping_add(whole(metres * self.frames_per_metre + share, self.most_frames));
        let next = first.wrapping_add(ahead.min(ahead.wrapping_sub(steps)));
        select(self.walk.holds(shown), next, self.walk.looped(0, offset))
    }
}

/// The nearest whole number from 0 to `most`. Adding 2²³ leaves it in the lowest bits, which is cheaper
/// than a cast.
#[inline(always)]
fn whole(number: f32, most: f32) -> u16 {
    let number = if number > 0.0 { number } else { 0.0 };
    (if number < most { number } else { most } + 8_388_608.0).to_bits() as u16
}
