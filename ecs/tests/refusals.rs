//! The borrow rules and the channel rules, which are enforced at run time.

mod support;

use support::refusal;
use throng_ecs::state::State;
use throng_ecs::{Commands, Encode, Entity, Fragment, Processor, Resource, Subsystem, World};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Mass(u32);

#[derive(Fragment)]
#[channel(local)]
struct Glow;

#[derive(Encode, Resource)]
#[channel(sim)]
struct Score;

#[derive(Encode, Resource)]
#[channel(net)]
struct Latency;

#[derive(Encode, Resource)]
#[channel(content)]
struct Map;

fn filled() -> (World, Entity) {
    let mut world = World::new();
    world.insert_resource(Score);
    world.insert_resource(Latency);
    world.insert_resource(Map);
    let entity = world.spawn((Mass(1), Glow));
    (world, entity)
}

fn run(processor: Processor, world: &mut World) {
    let mut subsystem = Subsystem::new();
    let id = subsystem.add(processor);
    subsystem.run(&[id], world, &mut ());
    subsystem.flush(world);
}

#[test]
fn aliasing_is_refused_by_name_and_the_world_stays_usable() {
    let (mut world, entity) = filled();
    let conflicts: [&dyn Fn(); 6] = [
        &|| drop(world.query::<(&mut Mass, &Mass)>()),
        &|| _ = (world.query::<&Mass>().iter(), world.query::<Option<&mut Mass>>().iter()),
        &|| _ = (world.query::<&mut Mass>().iter(), world.lookup::<&Mass>()),
        &|| _ = (world.get::<Mass>(entity), world.query::<&mut Mass>().iter()),
        &|| _ = (world.query::<&mut Mass>().iter(), State::new(&world, false)),
        &|| _ = (world.resource::<Score>(), world.resource_mut::<Score>()),
    ];
    for conflict in conflicts {
        let message = refusal(conflict);
        assert!(
            message.starts_with("`Mass` is already") || message.starts_with("`Score` is already")
        );
    }
    assert!(refusal(|| _ = world.spawn((Mass(1), Mass(2)))).contains("`Mass` twice"));
    assert!(refusal(|| _ = world.resource_mut::<Map>()).contains("`Map` is content"));
    assert_eq!(world.query::<&mut Mass>().iter().map(|mass| mass.0).sum::<u32>(), 1);
}

#[test]
fn a_simulation_processor_cannot_borrow_net_or_local_data_even_if_there_is_none() {
    let reads: [fn(&World, Entity); 7] = [
        |world, entity| _ = world.get::<Glow>(entity),
        |world, _| _ = world.side::<Glow>(),
        |world, _| _ = world.query::<Option<&Glow>>(),
        |world, _| _ = world.query::<&Mass>().with::<Glow>(),
        |world, _| _ = world.query_local::<&Mass>(),
        |world, _| _ = world.resource::<Latency>(),
        |world, _| _ = world.has_resource::<Latency>(),
    ];
    for read in reads {
        for (mut world, entity) in [filled(), (World::new(), Entity::NONE)] {
            let processor = Processor::new("peek", move |world, _| read(world, entity));
            assert!(refusal(|| run(processor, &mut world)).contains("cannot borrow net or local"));
            assert!(world.get::<Glow>(entity).is_ok() != world.is_empty(), "the owner still can");
        }
    }
}

#[test]
fn a_local_processor_cannot_change_the_simulation() {
    let writes: [fn(&World, &mut Commands, Entity); 7] = [
        |world, _, _| _ = world.query::<&mut Mass>(),
        |world, _, _| _ = world.resource_mut::<Score>(),
        |_, commands, _| _ = commands.spawn(()),
        |_, commands, entity| commands.despawn(entity),
        |_, commands, entity| commands.insert(entity, Mass(2)),
        |_, commands, entity| commands.remove::<Mass>(entity),
        |_, commands, _| commands.sort_rows(|mass: &Mass| mass.0),
    ];
    let (mut world, entity) = filled();
    for write in writes {
        let processor =
            Processor::local("poke", move |world, commands| write(world, commands, entity));
        assert!(refusal(|| run(processor, &mut world)).contains("cannot change the simulation"));
    }
    let allowed = Processor::local("draw", move |world, commands| {
        drop((
            world.resource_mut::<Latency>(),
            world.query_local::<&mut Mass>(),
            world.side_mut::<Glow>(),
        ));
        commands.spawn_local((*world.get::<Mass>(entity).unwrap(),));
        commands.remove::<Glow>(entity);
    });
    run(allowed, &mut world);
    assert_eq!(world.query_local::<&Mass>().count(), 1);
    assert_eq!(world.side::<Glow>().unwrap().iter().len(), 0);
}
