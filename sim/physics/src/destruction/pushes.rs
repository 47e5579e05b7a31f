//! What sets dynamic bodies moving: fields, and the blows that broke them loose.

use glam::Vec3;

use super::Effect;
use super::assembly::{Assembly, Hit, Rigid, Sampler};
use crate::Activity;
use crate::fields::Field;
use crate::limits::{FORCE, SPEED};

/// A vector field over the leaves of one body.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    sum: Vec3,
    /// About the centre of mass.
    moment: Vec3,
    /// Weighted by mass.
    mean: Vec3,
}

impl Assembly<'_> {
    pub(super) fn push(&mut self, effect: &Effect, sampler: Sampler) {
        match effect {
            Effect::Force(field) => self.total(field, sampler, |rigid, totals| {
                add(&mut rigid.forces.force, totals.sum, FORCE);
                add(&mut rigid.forces.torque, totals.moment, FORCE);
            }),
            Effect::Torque(field) => self.total(field, sampler, |rigid, totals| {
                add(&mut rigid.forces.torque, totals.sum, FORCE);
            }),
            Effect::Impulse(field) => self.total(field, sampler, |rigid, totals| {
                add(&mut rigid.forces.impulse, totals.sum, FORCE);
                add(&mut rigid.forces.angular_impulse, totals.moment, FORCE);
            }),
            Effect::LinearVelocity(field) => self.total(field, sampler, |rigid, totals| {
                add(&mut rigid.velocity.linear, totals.mean, SPEED);
            }),
            Effect::AngularVelocity(field) => self.total(field, sampler, |rigid, totals| {
                add(&mut rigid.velocity.angular, totals.mean, SPEED);
            }),
            _ => {}
        }
    }

    /// A piece that was held fast took its blow without moving. If that freed it, it gets the
    /// velocity that it and the striker would have shared.
    pub(super) fn hand_on(&mut self, hits: &[Hit]) {
        for (hit, striker) in hits.iter().filter_map(|hit| Some((hit, hit.striker?))) {
            let mut loose = self.bodies.iter_mut().filter(|rigid| rigid.is_pushable());
            if let Some(rigid) = loose.find(|rigid| rigid.shapes.binary_search(&hit.shape).is_ok())
            {
                let (mass, _) = self.asset.mass_of(&rigid.shapes);
                add(&mut rigid.velocity.linear, hit.impulse / (mass + striker), SPEED);
            }
        }
    }

    fn total(&mut self, field: &Field<Vec3>, sampler: Sampler, apply: fn(&mut Rigid, Totals)) {
        let pushable = self.bodies.iter_mut().filter(|rigid| rigid.is_pushable());
        for rigid in pushable.filter(|rigid| sampler.may_reach(self.asset, rigid)) {
            let ((mass, centre), mut totals) =
                (self.asset.mass_of(&rigid.shapes), Totals::default());
            for (number, leaf) in self.asset.leaves_of(&rigid.shapes) {
                let sample = sampler.at(number, rigid.pose.transform(leaf.centroid()));
                let Some(value) = field.at(sample) else { continue };
                totals.sum += value;
                totals.moment += (rigid.pose.rotation * (leaf.centroid() - centre)).cross(value);
                totals.mean += value * (leaf.volume() * self.asset.density / mass);
            }
            let before = (rigid.velocity, rigid.forces);
            apply(rigid, totals);
            if (rigid.velocity, rigid.forces) != before {
                rigid.activity = Activity::AWAKE;
            }
        }
    }
}

/// Adds no more than the step accepts. Adding zero changes no bit, and so wakes nothing.
fn add(total: &mut Vec3, more: Vec3, most: f32) {
    if more != Vec3::ZERO {
        *total = (*total + more).map(|part| part.clamp(-most, most));
    }
}
