//! The fields that set something on a leaf. Those that push it are in `pushes`.

use throng_math::{max, min};

use super::Effect;
use super::assembly::{Assembly, Sampler, Wish};
use super::fragments::Record;
use crate::fields::{Field, FieldValue, MAX_NUMBER};
use crate::fracture::{DynamicState, Piece};

struct Leaf<'a> {
    piece: &'a Piece,
    record: &'a mut Record,
    wish: &'a mut Wish,
    is_cracked: &'a mut bool,
}

impl Assembly<'_> {
    pub(super) fn set_targets(&mut self, effect: &Effect, sampler: Sampler) {
        match effect {
            Effect::DynamicState(field) => self.sample(field, sampler, set_state),
            Effect::Activation(field) => self.sample(field, sampler, |leaf, value| {
                if value != 0 {
                    *leaf.wish = Wish::Activate;
                }
            }),
            Effect::CollisionGroup(field) => {
                self.sample(field, sampler, |leaf, value| leaf.record.group = value);
            }
            Effect::ExternalStrain(field) => self.sample(field, sampler, |leaf, value| {
                leaf.record.external_strain = max(leaf.record.external_strain, value);
            }),
            Effect::InternalStrain(field) => self.sample(field, sampler, |leaf, value| {
                let sum = leaf.record.internal_strain + value;
                leaf.record.internal_strain = min(max(0.0, sum), MAX_NUMBER);
            }),
            Effect::Kill(field) => self.sample(field, sampler, |leaf, value| {
                if value > 0.0 {
                    (leaf.record.is_killed, *leaf.is_cracked) = (1, true);
                }
            }),
            Effect::LinearSleepThreshold(field) => {
                self.set_threshold(field, sampler, |it| &mut it.sleep_thresholds[0]);
            }
            Effect::AngularSleepThreshold(field) => {
                self.set_threshold(field, sampler, |it| &mut it.sleep_thresholds[1]);
            }
            Effect::LinearDisableThreshold(field) => {
                self.set_threshold(field, sampler, |it| &mut it.disable_thresholds[0]);
            }
            Effect::AngularDisableThreshold(field) => {
                self.set_threshold(field, sampler, |it| &mut it.disable_thresholds[1]);
            }
            Effect::Force(_)
            | Effect::Torque(_)
            | Effect::Impulse(_)
            | Effect::LinearVelocity(_)
            | Effect::AngularVelocity(_) => {}
        }
    }

    fn set_threshold(
        &mut self,
        field: &Field<f32>,
        sampler: Sampler,
        pick: fn(&mut Record) -> &mut f32,
    ) {
        self.sample(field, sampler, |leaf, value| *pick(leaf.record) = max(0.0, value));
    }

    /// Reaches every leaf, however deep. A cluster has no state but that of its leaves.
    fn sample<T: FieldValue>(
        &mut self,
        field: &Field<T>,
        sampler: Sampler,
        set: impl Fn(Leaf<'_>, T),
    ) {
        for rigid in self.bodies.iter().filter(|it| sampler.may_reach(self.asset, it)) {
            for (number, piece) in self.asset.leaves_of(&rigid.shapes) {
                if let Some(value) =
                    field.at(sampler.at(number, rigid.pose.transform(piece.centroid())))
                {
                    let (record, wish) = (&mut self.records[number], &mut self.wishes[number]);
                    set(Leaf { piece, record, wish, is_cracked: &mut self.is_cracked }, value);
                }
            }
        }
    }
}

fn set_state(leaf: Leaf<'_>, number: i32) {
    let Some(state) = DynamicState::from_number(number) else { return };
    let is_held = leaf.piece.is_anchored() && leaf.record.is_released == 0;
    leaf.record.is_anchored = u8::from(state == DynamicState::UserDefined && is_held);
    *leaf.wish = match leaf.record.set_state(state, leaf.piece) {
        _ if *leaf.wish == Wish::Activate => Wish::Activate,
        DynamicState::Sleeping => Wish::Sleep,
        DynamicState::Dynamic => Wish::Wake,
        _ => Wish::None,
    };
}
