//! Decides which dynamic bodies may sleep.
//!
//! Rapier folds spin into one linear threshold. So this module makes the test, and sets rapier's to always fail or
//! always pass. Rapier still puts an island to sleep only when every body in it may.

use std::f32::consts::FRAC_PI_2;

use rapier3d::prelude::{RigidBody, RigidBodySet};

use super::bodies::BodyRecord;
use crate::Activity;

/// Keeps a body awake until [`update`] finds it at rest.
pub fn forbid(body: &mut RigidBody) {
    let activation = body.activation_mut();
    (activation.normalized_linear_threshold, activation.time_until_sleep) = (-1.0, 1.0);
}

/// Stops a body, and lets it sleep in the next substep, unless it touches one that may not.
///
/// Rapier's own sleep flag would not work: a new contact clears it, and a flagged body among moving ones falls through
/// the floor.
pub fn force(body: &mut RigidBody) {
    body.set_vels(Default::default(), false);
    let wait = if body.is_dynamic() { 0.0 } else { body.activation().time_until_sleep };
    allow(body, wait);
}

fn allow(body: &mut RigidBody, wait: f32) {
    let activation = body.activation_mut();
    activation.normalized_linear_threshold = f32::MAX;
    (activation.time_until_sleep, activation.time_since_can_sleep) = (wait, wait);
}

/// Updates a body's rest timer after a step of `seconds`, and allows or forbids its sleep.
pub fn update(record: &mut BodyRecord, bodies: &mut RigidBodySet, delay: f32, seconds: f32) {
    let (speed, spin) = (record.velocity.linear.length(), record.velocity.angular.length());
    let is_awake = record.activity == Activity::AWAKE;
    let is_slow =
        speed < record.body.linear_sleep_threshold && spin < record.body.angular_sleep_threshold;
    record.rested = if is_awake && is_slow { record.rested + seconds } else { 0.0 };

    let handle = record.handle();
    // Rapier restarts its timer when a body loses a support. The wait outlasts a step, so that we
    // see the body fall before it can sleep. Only no wait at all gets past rapier's limit on spin.
    let wait = if spin < FRAC_PI_2 { 1.5 * seconds } else { 0.0 };
    let activation = bodies[handle].activation();
    let granted =
        (activation.normalized_linear_threshold > 0.0).then_some(activation.time_until_sleep);
    let wanted = match is_awake {
        true => (is_slow && record.rested >= delay).then_some(wait),
        false => granted.filter(|&it| it == wait),
    };
    // Any write makes rapier rebuild some of its tables.
    match wanted {
        _ if wanted == granted => {}
        None => forbid(&mut bodies[handle]),
        Some(wait) => allow(&mut bodies[handle], wait),
    }
}
