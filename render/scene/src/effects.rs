//! The one-shot effects of a tick's events.

use glam::Vec3;
use throng_battle::{Event, View};
use throng_ecs::Entity;
use throng_physics::destruction::Break;
use throng_render::{Batches, Effect, Shape};

use crate::animator::Animator;
use crate::appearance::glow_of;
use crate::event_looks::{AreaAttack, EventLooks};
use crate::scenery::is_visible;

/// The size of the sparks of a hit.
pub(crate) const SPARKS_SIZE: f32 = 0.35;
const SPARK_COLOUR: [u8; 3] = [255, 214, 130];
const DUST_COLOUR: [u8; 3] = [190, 170, 130];
/// The radius of the flash of an ability that has no area, and that of the ray from its user.
const LEAST_FLASH: f32 = 0.9;
const RAY_SIZE: f32 = 0.1;
/// More puffs than this in a tick would hide the collapse.
const MAX_PUFFS: usize = 3;

/// Turns events into effects, at the positions that units had in the last frame.
pub(crate) struct EffectBuilder<'a> {
    pub looks: &'a EventLooks,
    pub animators: &'a [Animator],
    pub batches: &'a Batches,
    pub view: Option<&'a View<'a>>,
    pub seconds: f64,
    /// False when the camera is too far to show hits, which saves looking up the victims.
    pub shows_hits: bool,
}

impl EffectBuilder<'_> {
    /// The effects of a tick's events. A unit that was not in the last frame causes none.
    pub fn effects(&self, events: &[Event]) -> impl Iterator<Item = Effect> {
        // In a loop of their own, the look-ups of the victims do not wait for each other's cache misses.
        let victim = |event: &Event| match event {
            Event::Hit { unit, .. } if self.shows_hits => self.position_of(unit.entity),
            _ => None,
        };
        let victims: Vec<Option<Vec3>> = events.iter().map(victim).collect();
        let each =
            events.iter().zip(victims).filter_map(|(event, victim)| self.of_event(event, victim));
        each.flatten().flatten()
    }

    /// A puff where each piece broke off, or where some did if they are many.
    pub fn dust(&self, breaks: &[Break]) -> impl Iterator<Item = Effect> {
        let some = breaks.iter().step_by(breaks.len().div_ceil(MAX_PUFFS).max(1));
        some.filter(|it| is_visible(self.view, it.position)).map(|it| {
            // The puff must be larger than the piece, which is taken to be a cube of stone with this mass.
            let size = (1.5 * (it.mass / 2400.0).cbrt()).clamp(0.3, 3.0);
            Effect::new(Shape::Dust, it.position, size, DUST_COLOUR, self.seconds)
        })
    }

    fn of_event(&self, event: &Event, victim: Option<Vec3>) -> Option<[Option<Effect>; 2]> {
        let effect = |shape, place, size, colour| {
            Some(Effect::new(shape, place, size, colour, self.seconds))
        };
        Some(match event {
            Event::Hit { unit, damage, critical, .. } => {
                let (feet, animator) = (victim?, &self.animators[unit.kind.index()]);
                let [chest, head] =
                    [0.65, 1.1].map(|share| feet + Vec3::Z * share * animator.height);
                let (size, colour) =
                    if *critical { (0.3, [255, 208, 60]) } else { (0.17, [255; 3]) };
                let number = Shape::Number(damage.round() as u32);
                [
                    effect(Shape::Sparks, chest, SPARKS_SIZE, SPARK_COLOUR),
                    effect(number, head, size, colour).filter(|_| *damage >= 0.5),
                ]
            }
            Event::Impact { type_index, position, .. } => {
                let damage = self.looks.blast(*type_index)?;
                let colour = glow_of(damage).unwrap_or(SPARK_COLOUR);
                let blast = effect(Shape::Blast, *position, damage.radius, colour);
                [blast.filter(|_| is_visible(self.view, *position)), None]
            }
            Event::Attacked { unit, target, weapon, .. } => {
                let AreaAttack { damage, is_suicide } =
                    self.looks.area_attack(unit.kind, *weapon)?;
                let animator = &self.animators[unit.kind.index()];
                let (own, aim) = (self.position_of(unit.entity)?, self.position_of(*target)?);
                let colour = glow_of(damage).unwrap_or(SPARK_COLOUR);
                let shown = if damage.beam > 0.0 {
                    let eye = own + Vec3::Z * 0.8 * animator.height;
                    let end = eye + (aim - own).normalize_or_zero() * damage.beam;
                    effect(Shape::Beam(end), eye, damage.radius.max(0.2), colour)
                } else if is_suicide {
                    effect(Shape::Blast, own, damage.radius, colour)
                } else {
                    effect(Shape::Dust, aim, damage.radius, DUST_COLOUR)
                };
                [shown, None]
            }
            Event::Used { unit, ability, position, .. } => {
                let look = self.looks.ability(unit.kind, *ability)?;
                let height = self.animators[unit.kind.index()].height;
                let caster = self.position_of(unit.entity);
                if look.is_thrown {
                    return Some([effect(Shape::Flash, caster?, LEAST_FLASH, look.colour), None]);
                }
                let flash =
                    effect(Shape::Flash, *position, look.radius.max(LEAST_FLASH), look.colour);
                let ray = caster.filter(|caster| caster.distance(*position) > height).and_then(
                    |caster| {
                        let (eye, end) = (caster + Vec3::Z * 0.8 * height, *position + Vec3::Z);
                        effect(Shape::Beam(end), eye, RAY_SIZE, look.colour)
                    },
                );
                [flash, ray].map(|it| it.filter(|_| is_visible(self.view, *position)))
            }
            _ => return None,
        })
    }

    fn position_of(&self, entity: Entity) -> Option<Vec3> {
        Some(self.batches.last_pose(entity)?.position())
    }
}
