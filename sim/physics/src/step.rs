//! The processor that carries fragments to the solver, steps it, and writes the results back.

use throng_ecs::{Entity, Parent, Processor, World};
use throng_sim::Time;

use crate::error::{Result, require};
use crate::query::Index;
use crate::shapes::{Library, Setups, ShapeCache};
use crate::solver::{BodyState, Scene, Solver};
use crate::table::same_bits;
use crate::{
    Activity, Attached, Body, BodyFlags, Cooker, Forces, Joint, KinematicTarget, Motion,
    PhysicsEvents, PhysicsSettings, Pose, Subset, Velocity, triggers,
};

/// Adds the resources that the rest of this crate needs. A world without them has the hash that it
/// would have without this crate.
pub fn install(world: &mut World, settings: PhysicsSettings) -> Result<()> {
    settings.check()?;
    require!(!world.has_resource::<Setups>(), "physics is already installed");
    world.insert_resource(settings);
    world.insert_resource(PhysicsEvents::default());
    world.insert_resource(Setups::default());
    world.insert_resource(Solver::default());
    world.insert_resource(Cooker::new());
    world.insert_resource(ShapeCache::default());
    world.insert_resource(Index::default());
    Ok(())
}

/// The processor `step_bodies`, which advances every body by a tick. Its usual place is in
/// `Stage::Move`. It does nothing in a world that has had no [`install`].
pub fn step_bodies() -> Processor {
    Processor::new("step_bodies", |world, _| {
        if world.has_resource::<Solver>() {
            let mut events = world.resource_mut::<PhysicsEvents>();
            events.clear();
            let outcome = step(world, &mut events);
            events.refuse(Entity::NONE, outcome);
            events.sort();
        }
    })
}

fn step(world: &World, events: &mut PhysicsEvents) -> Result<()> {
    let settings = *world.resource::<PhysicsSettings>();
    settings.check()?;
    let seconds = world.resource::<Time>().seconds_per_tick();
    let (setups, cache) = (world.resource::<Setups>(), world.resource::<ShapeCache>());
    let library = Library { setups: &setups, cache: &cache };
    let mut solver = world.resource_mut::<Solver>();
    let scene = solver.scene(library, seconds / settings.substeps as f32, events);

    let triggers = declare_bodies(world, scene, library, events);
    for (entity, joint) in &mut world.query::<(Entity, &Joint)>() {
        events.refuse(entity, scene.declare_joint(entity, joint));
    }
    if scene.step(&settings, &setups, seconds, events) {
        write_back(world, scene, events);
    }
    triggers::update(world, &triggers, events);
    Ok(())
}

/// Declares every body to the scene, and returns the bodies that are triggers.
///
/// The scene compares values and not change stamps, which a restore would make wrong.
fn declare_bodies(
    world: &World,
    scene: &mut Scene,
    library: Library<'_>,
    events: &mut PhysicsEvents,
) -> Vec<Entity> {
    let (mut triggers, mut pushed) = (Vec::new(), Vec::new());
    let (poses, carriers) = (world.lookup::<&Pose>(), world.lookup::<&Body>());
    let mut bodies = world.query::<(
        (Entity, &Body, Option<&Subset>),
        (Option<&Pose>, Option<&Velocity>, Option<&Activity>, Option<&Forces>),
        (Option<&KinematicTarget>, Option<&Attached>, Option<&Parent>),
    )>();
    for ((entity, body, subset), (pose, velocity, activity, forces), steering) in &mut bodies {
        let mut forces = forces.filter(|it| !same_bits(*it, &Forces::default()));
        pushed.extend(forces.map(|_| entity));
        if activity == Some(&Activity::DISABLED) {
            continue;
        } else if let Some(Err(error)) = forces.map(Forces::check) {
            events.refuse(entity, Err(error));
            forces = None;
        }
        let (target, carrier) = match steering {
            _ if body.motion != Motion::KINEMATIC => (None, None),
            (_, Some(offset), Some(parent)) => (
                poses.get(parent.get()).map(|it| it.then(offset.0)),
                carriers.get(parent.get()).map(|_| parent.get()),
            ),
            (target, ..) => (target.map(|it| it.0), None),
        };
        let state = BodyState::new(body, subset, pose, velocity, activity);
        let outcome = state.and_then(|state| {
            scene.declare_body(entity, &BodyState { forces, target, carrier, ..state }, library)
        });
        events.refuse(entity, outcome);
        triggers.extend(body.flags.contains(BodyFlags::TRIGGER).then_some(entity));
    }
    drop(bodies);
    scene.remove_undeclared_bodies();

    // Only the chunks that are written to are hashed again.
    let mut forces = world.lookup::<&mut Forces>();
    for entity in pushed {
        *forces.get_mut(entity).expect("the walk found it") = Forces::default();
    }
    triggers
}

fn write_back(world: &World, scene: &Scene, events: &PhysicsEvents) {
    let mut bodies = world.lookup::<(&mut Pose, &mut Velocity, &mut Activity)>();
    for (entity, moved) in scene.moved() {
        let (pose, velocity, activity) = bodies.get_mut(entity).expect("it was declared");
        (*pose, *velocity, *activity) = (moved.pose, moved.velocity, moved.activity);
    }
    let mut joints = world.lookup::<&mut Joint>();
    for broken in &events.broken {
        joints.get_mut(broken.joint).expect("it was declared").set_broken(true);
    }
}
