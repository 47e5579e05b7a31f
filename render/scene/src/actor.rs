//! Turns a unit's state into an instance: which clip it plays, and which frame of it.

use throng_battle::rules::{Damage, Look, Rules, UnitType};
use throng_battle::{Activity, Cooldown, Elevation, Facing, Health, Kind, Position, Team, Timer};
use throng_ecs::Entity;
use throng_render::model::{Clip, Model};
use throng_render::{Animation, BatchId, Flags, Instance, Marks, Status};

use crate::art::states;
use crate::casting::Part;

/// A unit that is trying to move plays its walk above this share of its speed.
const LEAST_PACE: f32 = 0.12;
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
    swing: Option<Swing>,
    frames_per_metre: f32,
    /// The square of the least step that counts as walking.
    least_step: f32,
    per_health: f32,
    appear_ticks: u32,
    fading: [u8; 4],
}

/// A clip, as the walk needs it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reel {
    first: u16,
    /// One less than its frames.
    steps: u16,
    /// The share of it that a tick takes, where 2³² is all.
    pace: u32,
}

/// The attack clip, and its times in ticks.
#[derive(Clone, Copy, Debug)]
struct Swing {
    reel: Reel,
    hit: f32,
    /// For which the parts before and after the hit are played.
    before: u32,
    after: u32,
    aim: u32,
    wind_up: u32,
    /// The cooldown just after a hit.
    rest: u32,
}

impl Actor {
    pub fn new(batch: BatchId, part: &Part, look: &Look, unit: &UnitType, rules: &Rules) -> Self {
        let rate = rules.tick_rate as f32;
        let [idle, walk, attack, die, appear, sleep, fall] =
            states(&look.clips).map(|(state, given)| find(&part.model, state, given));
        let reel = |clip: &Clip| Reel::new(clip, rate);
        let idle = idle.map_or_else(|| Reel::at_rest(&part.model), reel);
        let (walk, die) = (walk.map(reel), die.map(reel));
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
            swing: attack.and_then(|clip| Swing::new(clip, look.hit, unit, rules)),
            frames_per_metre: walk.map_or(0.0, |walk| f32::from(walk.steps) / part.stride),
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
        let step =
            before.map_or(0.0, |it| it.pose.position().truncate().distance_squared(position.0));
        let last = before.map(|it| it.animation);
        // It keeps neighbours out of step.
        let offset = entity.index().wrapping_mul(0x9E37_79B9);

        let (mut dissolve, is_walking) =
            (0, activity >= Activity::CHASING && step > self.least_step);
        let swing =
            self.swing.as_ref().and_then(|it| it.frame(activity, timer.ticks(), cooldown.ticks()));
        let sinks = || before.is_some_and(|it| it.pose.position().z > elevation.z());
        now.animation = match (swing, activity) {
            (_, Activity::APPEARING) if timer.ticks() > 0 || !sinks() => {
                let left = timer.ticks() as f32 / self.appear_ticks as f32;
                dissolve =
                    (left * f32::from(Marks::MOST) * f32::from(self.appear.is_none())) as u16;
                self.appear.unwrap_or(self.idle.held(0.0)).play(last, |reel| reel.at(1.0 - left))
            }
            (_, Activity::APPEARING | Activity::AIRBORNE) => {
                self.fall.play(last, |reel| reel.looped(tick, offset))
            }
            (_, Activity::ASLEEP) => self.sleep.play(last, |reel| reel.looped(tick, offset)),
            (Some(frame), _) if !is_walking => {
                last.map_or(Animation::still(frame), |it| it.cut_to(frame))
            }
            _ if is_walking => self.walk(last, step.sqrt(), tick, offset),
            _ => self.idle.play(last, |reel| reel.looped(tick, offset)),
        };
        now.status = before.map_or(now.status, |it| self.faded(it.status));
        now.marks = Marks::new(team.0.into(), dissolve, Flags::NONE);
        now.health = health.0 * self.per_health;
        now
    }

    /// The clip follows the ground that is covered, so that feet do not slide.
    #[inline(always)]
    fn walk(&self, last: Option<Animation>, metres: f32, tick: u32, offset: u32) -> Animation {
        let Some(last) = last.filter(|last| self.walk.holds(last.frames()[0])) else {
            return self.walk.play(last, |reel| reel.looped(0, offset));
        };
        // Rounding by a share that varies evenly from tick to tick keeps the mean pace.
        let share = (tick.wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 24) as f32;
        let steps = u32::from(self.walk.steps.max(1));
        let advance = ((metres * self.frames_per_metre + share) as u32).min(steps / 3);
        let ahead = u32::from(last.frames()[0] - self.walk.first) + advance;
        last.then(self.walk.first + if ahead >= steps { ahead - steps } else { ahead } as u16)
    }

    #[inline(always)]
    fn faded(&self, Status { hit, ice, fire, poison }: Status) -> Status {
        let left = |strength: u8, at: usize| strength.saturating_sub(self.fading[at]);
        Status {
            hit: left(hit, 0),
            ice: left(ice, 1),
            fire: left(fire, 2),
            poison: left(poison, 3),
        }
    }
}

impl Reel {
    pub fn new(clip: &Clip, rate: f32) -> Self {
        let pace = (2_f32.powi(32) / (clip.seconds() * rate)) as u32;
        Self { first: clip.first(), steps: clip.frames() - 1, pace }
    }

    /// A model from a file ends with its rest pose.
    pub fn at_rest(model: &Model) -> Self {
        Self { first: model.clips().last().map_or(0, Clip::first), steps: 0, pace: 0 }
    }

    /// The frame after some ticks of playing it once.
    pub fn once(self, ticks: u32) -> u16 {
        self.at(ticks as f32 * self.pace as f32 / 2_f32.powi(32))
    }

    #[inline(always)]
    pub fn looped(self, tick: u32, offset: u32) -> u16 {
        let phase = tick.wrapping_mul(self.pace).wrapping_add(offset);
        self.first + (((phase >> 16) * u32::from(self.steps)) >> 16) as u16
    }

    /// Goes on from the last tick's animation to the frame that `choose` gives.
    #[inline(always)]
    pub fn play(self, last: Option<Animation>, choose: impl FnOnce(Self) -> u16) -> Animation {
        let frame = choose(self);
        match last {
            Some(last) if self.holds(last.frames()[0]) => last.then(frame),
            Some(last) => last.fade_to(frame),
            None => Animation::still(frame),
        }
    }

    #[inline(always)]
    fn at(self, phase: f32) -> u16 {
        self.first + ((phase * f32::from(self.steps) + 0.5) as u16).min(self.steps)
    }

    #[inline(always)]
    fn holds(self, frame: u16) -> bool {
        frame.wrapping_sub(self.first) <= self.steps
    }

    fn held(self, phase: f32) -> Self {
        Self { first: self.at(phase), steps: 0, pace: 0 }
    }
}

impl Swing {
    /// A part that the attack gives no time is played at the clip's own speed, within the cooldown.
    fn new(clip: &Clip, hit: f32, unit: &UnitType, rules: &Rules) -> Option<Self> {
        let attack = unit.attack.as_ref()?;
        let [aim, wind_up, recover, cooldown] =
            [attack.aim, attack.wind_up, attack.recover, attack.cooldown].map(|it| rules.ticks(it));
        let spare = |share: f32, most: u32| rules.ticks(clip.seconds() * share).min(most);
        let before = if wind_up > 0 { wind_up } else { spare(hit, aim + cooldown / 2) };
        let after = if recover > 0 { recover } else { spare(1.0 - hit, cooldown.div_ceil(2)) };
        let (reel, rest) = (Reel::new(clip, rules.tick_rate as f32), recover + cooldown);
        Some(Self { reel, hit, before, after: after.max(1), aim, wind_up, rest })
    }

    /// The frame, if the unit is about to hit or has just done so.
    #[inline(always)]
    fn frame(&self, activity: Activity, timer: u32, cooldown: u32) -> Option<u16> {
        let since = self.rest.wrapping_sub(cooldown);
        if since < self.after && (cooldown > 0 || activity == Activity::WAITING) {
            return Some(
                self.reel.at(self.hit + (1.0 - self.hit) * since as f32 / self.after as f32),
            );
        }
        let until = match activity {
            Activity::WINDING_UP => timer,
            Activity::AIMING => timer.max(1) + self.wind_up,
            Activity::WAITING => cooldown + self.aim + self.wind_up,
            _ => return None,
        };
        let phase = || self.hit * (1.0 - until as f32 / self.before.max(1) as f32);
        (until <= self.before).then(|| self.reel.at(phase()))
    }
}

/// The clip that a look gives a state, or else the one with the state's own name.
pub(crate) fn find<'m>(model: &'m Model, state: &str, given: Option<&str>) -> Option<&'m Clip> {
    let own = || model.clips().iter().find(|clip| clip.name().eq_ignore_ascii_case(state));
    given.and_then(|name| model.clip(name)).or_else(own)
}
