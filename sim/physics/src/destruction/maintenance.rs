//! The work that each body may need in any tick. A body at rest is only read.

use throng_ecs::{Commands, Entity, World};

use super::Cluster;
use super::working_copy::write;
use crate::{Activity, Body, Motion, PhysicsSettings, Pose, Subset, Velocity};

/// Removes the bodies whose instance is gone, steers the kinematic ones, and disables those that
/// have stayed under their disable thresholds for the sleep delay.
pub(super) fn maintain_bodies(world: &World, commands: &mut Commands, seconds: f32) {
    let (mut orphans, mut steered, mut timed) = (Vec::new(), Vec::new(), Vec::new());
    let mut bodies = world.query::<(Entity, &Cluster, &Body, &Velocity, &Activity)>();
    for (entity, cluster, body, velocity, &activity) in &mut bodies {
        let [speed, spin] = cluster.disable_thresholds;
        if !world.contains(cluster.instance) {
            orphans.push(entity);
        } else if body.motion == Motion::KINEMATIC {
            steered.push((entity, *cluster));
        } else if speed > 0.0 && body.motion == Motion::DYNAMIC && activity != Activity::DISABLED {
            let is_slow = velocity.linear.length() < speed && velocity.angular.length() < spin;
            let rested = if is_slow { cluster.rested + seconds } else { 0.0 };
            timed.push((entity, Cluster { rested, ..*cluster }));
        }
    }
    drop(bodies);

    for entity in orphans {
        write(world, entity, Activity::DISABLED);
        write(world, entity, Subset::default());
        commands.despawn(entity);
    }
    for (entity, cluster) in timed {
        write(world, entity, cluster);
        if cluster.rested > world.resource::<PhysicsSettings>().sleep_delay {
            write(world, entity, Activity::DISABLED);
            write(world, entity, Velocity::ZERO);
        }
    }
    for (entity, cluster) in steered {
        if let Ok(instance) = world.get::<Pose>(cluster.instance) {
            write(world, entity, cluster.target(*instance));
        }
    }
}
