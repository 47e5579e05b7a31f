//! Moves dynamic bodies by fields, and by the impacts that broke them loose.

use glam::Vec3;

use super::Effect;
use super::working_copy::{BodyCopy, Impact, Sampler, WorkingCopy};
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

impl WorkingCopy<'_> {
    pub(super) fn push(&mut self, effect: &Effect, sampler: Sampler) {
        match effect {
            Effect::Force(field) => self.total(field, sampler, |copy, totals| {
                add(&mut copy.forces.force, totals.sum, FORCE);
                add(&mut copy.forces.torque, totals.moment, FORCE);
            }),
            Effect::Torque(field) => self.total(field, sampler, |copy, totals| {
                add(&mut copy.forces.torque, totals.sum, FORCE);
            }),
            Effect::Impulse(field) => self.total(field, sampler, |copy, totals| {
                add(&mut copy.forces.impulse, totals.sum, FORCE);
                add(&mut copy.forces.angular_impulse, totals.moment, FORCE);
            }),
            Effect::LinearVelocity(field) => self.total(field, sampler, |copy, totals| {
                add(&mut copy.velocity.linear, totals.mean, SPEED);
            }),
            Effect::AngularVelocity(field) => self.total(field, sampler, |copy, totals| {
                add(&mut copy.velocity.angular, totals.mean, SPEED);
            }),
            _ => {}
        }
    }

    /// A fixed piece takes an impact without moving. If the impact freed it, it gets the velocity of an inelastic
    /// collision with the other body.
    pub(super) fn transfer_impacts(&mut self, impacts: &[Impact]) {
        for &Impact { shape, impulse, other_mass } in impacts {
            let Some(other_mass) = other_mass else { continue };
            let mut loose = self.bodies.iter_mut().filter(|copy| copy.is_pushable());
            if let Some(copy) = loose.find(|copy| copy.shapes.binary_search(&shape).is_ok()) {
                let (mass, _) = self.asset.mass_of(&copy.shapes);
                add(&mut copy.velocity.linear, impulse / (mass + other_mass), SPEED);
            }
        }
    }

    fn total(&mut self, field: &Field<Vec3>, sampler: Sampler, apply: fn(&mut BodyCopy, Totals)) {
        let pushable = self.bodies.iter_mut().filter(|copy| copy.is_pushable());
        for copy in pushable.filter(|copy| sampler.may_reach(self.asset, copy)) {
            let (mass, centre) = self.asset.mass_of(&copy.shapes);
            let mut totals = Totals::default();
            for (number, leaf) in self.asset.leaves_of(&copy.shapes) {
                let sample = sampler.at(number, copy.pose.transform(leaf.centroid()));
                let Some(value) = field.at(sample) else { continue };
                totals.sum += value;
                totals.moment += (copy.pose.rotation * (leaf.centroid() - centre)).cross(value);
                totals.mean += value * (leaf.volume() * self.asset.density / mass);
            }
            let before = (copy.velocity, copy.forces);
            apply(copy, totals);
            if (copy.velocity, copy.forces) != before {
                copy.activity = Activity::AWAKE;
            }
        }
    }
}

/// Adds, and clamps to the step's limit. Adding zero changes no bit, and so wakes nothing.
fn add(total: &mut Vec3, more: Vec3, most: f32) {
    if more != Vec3::ZERO {
        *total = (*total + more).map(|part| part.clamp(-most, most));
    }
}
