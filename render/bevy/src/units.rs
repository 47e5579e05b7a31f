//! Keeps a Bevy entity for each unit in the plain view.

use std::collections::HashMap;

use bevy::prelude::*;
use throng_render::Up;

use crate::LatestFrame;

const TEAMS: [Color; 2] = [Color::srgb(0.2, 0.45, 1.0), Color::srgb(0.95, 0.25, 0.2)];

/// Where a unit was in the tick before, and where it is in this one.
#[derive(Component)]
pub struct TickPoses([Transform; 2]);

#[derive(Resource)]
pub struct UnitVisuals {
    /// By the bits of each unit's id in the battle.
    entities: HashMap<u64, Entity>,
    mesh: Handle<Mesh>,
    materials: [Handle<StandardMaterial>; 2],
}

impl FromWorld for UnitVisuals {
    fn from_world(world: &mut World) -> Self {
        let visual = Mesh::from(Cuboid::new(0.5, 1.8, 0.8)).translated_by(Vec3::Y * 0.9);
        let materials = TEAMS.map(|colour| world.add_asset(StandardMaterial::from(colour)));
        Self { entities: HashMap::new(), mesh: world.add_asset(visual), materials }
    }
}

pub fn follow_frame(
    mut commands: Commands,
    latest: Res<LatestFrame>,
    mut visuals: ResMut<UnitVisuals>,
    mut all_poses: Query<&mut TickPoses>,
) {
    let UnitVisuals { entities, mesh, materials } = &mut *visuals;
    for entity in latest.0.deaths().iter().filter_map(|id| entities.remove(&id.to_bits())) {
        commands.entity(entity).despawn();
    }
    // Local entities are corpses, and models that units carry.
    for unit in latest.0.plain(Up::YRightHanded).filter(|unit| !unit.id.is_local()) {
        let poses = TickPoses([unit.previous, unit.current].map(|pose| {
            Transform::from_translation(pose.position.into())
                .with_rotation(Quat::from_array(pose.rotation))
        }));
        match entities.get(&unit.id.to_bits()).map(|&entity| all_poses.get_mut(entity)) {
            Some(Ok(mut old)) => *old = poses,
            _ => {
                let material = &materials[usize::from(unit.instance.marks.team()) % TEAMS.len()];
                let visual = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), poses.0[1]);
                entities.insert(unit.id.to_bits(), commands.spawn((visual, poses)).id());
            }
        }
    }
}

pub fn interpolate(time: Res<Time<Fixed>>, mut units: Query<(&TickPoses, &mut Transform)>) {
    let fraction = time.overstep_fraction();
    units.par_iter_mut().for_each(|(TickPoses([from, to]), mut transform)| {
        transform.translation = from.translation.lerp(to.translation, fraction);
        transform.rotation = from.rotation.slerp(to.rotation, fraction);
    });
}
