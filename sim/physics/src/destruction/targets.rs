//! The fields that set a property of a leaf. The fields that push it are in `forces`.

use throng_math::{max, min};

use super::Effect;
use super::fragments::Record;
use super::working_copy::{Request, Sampler, WorkingCopy};
use crate::fields::{Field, FieldValue, MAX_NUMBER};
use crate::fracture::{DynamicState, Piece};

struct Leaf<'a> {
    piece: &'a Piece,
    record: &'a mut Record,
    request: &'a mut Request,
    may_split: &'a mut bool,
}

impl WorkingCopy<'_> {
    pub(super) fn set_targets(&mut self, effect: &Effect, sampler: Sampler) {
        match effect {
            Effect::DynamicState(field) => self.sample(field, sampler, set_state),
            Effect::Activation(field) => self.sample(field, sampler, |leaf, value| {
                if value != 0 {
                    *leaf.request = Request::Activate;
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
                    (leaf.record.is_killed, *leaf.may_split) = (1, true);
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
        for copy in self.bodies.iter().filter(|it| sampler.may_reach(self.asset, it)) {
            for (number, piece) in self.asset.leaves_of(&copy.shapes) {
                let sample = sampler.at(number, copy.pose.transform(piece.centroid()));
                if let Some(value) = field.at(sample) {
                    let (record, request) = (&mut self.records[number], &mut self.requests[number]);
                    set(Leaf { piece, record, request, may_split: &mut self.may_split }, value);
                }
            }
        }
    }
}

fn set_state(leaf: Leaf<'_>, number: i32) {
    let Some(state) = DynamicState::from_number(number) else { return };
    let is_held = leaf.piece.is_anchored() && leaf.record.is_released == 0;
    leaf.record.is_anchored = u8::from(state == DynamicState::UserDefined && is_held);
    *leaf.request = match leaf.record.set_state(state, leaf.piece) {
        _ if *leaf.request == Request::Activate => Request::Activate,
        DynamicState::Sleeping => Request::Sleep,
        DynamicState::Dynamic => Request::Wake,
        _ => Request::None,
    };
}
