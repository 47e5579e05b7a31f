//! The one-shot effects of a tick's events.

use glam::Vec3;
use throng_battle::rules::Rules;
use throng_battle::{Event, View};
use throng_ecs::Entity;
use throng_physics::destruction::Break;
use throng_render::{Batches, Effect, Shape};

use crate::actor::Actor;
use crate::casting::{damage_of, glow_of};

/// The size of the sparks of a hit.
pub(crate) const SPARKS: f32 = 0.35;
const SPARK: [u8; 3] = [255, 214, 130];
const DUST: [u8; 3] = [190, 170, 130];
/// More puffs than this in a tick would hide the collapse.
const MAX_PUFFS: usize = 3;

/// Knows where things were seen, and so where their effects go.
pub(crate) struct Witness<'a> {
    pub rules: &'a Rules,
    pub actors: &'a [Actor],
    pub batches: &'a Batches,
    pub view: Option<&'a View<'a>>,
    pub seconds: f64,
    /// From afar, the many hits are not even looked up.
    pub shows_hits: bool,
}

impl Witness<'_> {
    /// What was not seen in the last frame has none.
    pub fn effects(&self, events: &[Event]) -> impl Iterator<Item = Effect> {
        // In a loop of their own, the look-ups of the victims do not wait for each other's cache misses.
        let victim = |event: &Event| match event {
            Event::Hit { unit, .. } if self.shows_hits => self.feet(unit.entity),
            _ => None,
        };
        let victims: Vec<Option<Vec3>> = events.iter().map(victim).collect();
        events
            .iter()
            .zip(victims)
            .filter_map(|(event, victim)| self.of(event, victim))
            .flatten()
            .flatten()
    }

    /// A puff where each piece broke off, or where some did if they are many.
    pub fn dust(&self, breaks: &[Break]) -> impl Iterator<Item = Effect> {
        let some = breaks.iter().step_by(breaks.len().div_ceil(MAX_PUFFS).max(1));
        some.filter(|it| self.view.is_none_or(|view| view.is_visible(it.position.truncate()))).map(
            |it| {
                // It must reach past the piece, which is about a cube of stone with this mass.
                let size = (1.5 * (it.mass / 2400.0).cbrt()).clamp(0.3, 3.0);
                Effect::new(Shape::Dust, it.position, size, DUST, self.seconds)
            },
        )
    }

    fn of(&self, event: &Event, victim: Option<Vec3>) -> Option<[Option<Effect>; 2]> {
        let effect = |shape, place, size, colour| {
            Some(Effect::new(shape, place, size, colour, self.seconds))
        };
        Some(match event {
            Event::Hit { unit, damage, critical, .. } => {
                let (feet, actor) = (victim?, &self.actors[unit.kind.index()]);
                let [chest, head] = [0.65, 1.1].map(|share| feet + Vec3::Z * share * actor.height);
                let (size, colour) =
                    if *critical { (0.3, [255, 208, 60]) } else { (0.17, [255; 3]) };
                let number = Shape::Number(damage.round() as u32);
                [
                    effect(Shape::Sparks, chest, SPARKS, SPARK),
                    effect(number, head, size, colour).filter(|_| *damage >= 0.5),
                ]
            }
            Event::Impact { kind, position, .. } => {
                let damage = damage_of(kind, self.rules).filter(|damage| damage.radius > 0.0)?;
                let is_seen = self.view.is_none_or(|view| view.is_visible(position.truncate()));
                let blast = effect(
                    Shape::Blast,
                    *position,
                    damage.radius,
                    glow_of(damage).unwrap_or(SPARK),
                );
                [blast.filter(|_| is_seen), None]
            }
            Event::Attacked { unit, target, .. } => {
                let actor = &self.actors[unit.kind.index()];
                let (damage, is_suicide) = actor.area_attack?;
                let (own, aim, colour) =
                    (self.feet(unit.entity)?, self.feet(*target)?, glow_of(damage));
                let shown = if damage.beam > 0.0 {
                    let eye = own + Vec3::Z * 0.8 * actor.height;
                    let end = eye + (aim - own).normalize_or_zero() * damage.beam;
                    effect(Shape::Beam(end), eye, damage.radius.max(0.2), colour.unwrap_or(SPARK))
                } else if is_suicide {
                    effect(Shape::Blast, own, damage.radius, colour.unwrap_or(SPARK))
                } else {
                    effect(Shape::Dust, aim, damage.radius, DUST)
                };
                [shown, None]
            }
            _ => return None,
        })
    }

    fn feet(&self, entity: Entity) -> Option<Vec3> {
        Some(self.batches.last_pose(entity)?.position())
    }
}
