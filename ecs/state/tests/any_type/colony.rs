//! A small world with every sort of type, in every place. `tests/formats/snapshot-2.world` holds it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use throng_ecs::{
    Channel, Encode, Entity, Fragment, PerChunk, Resource, Shared, Tag, Template, Value, World,
};
use throng_state::Hasher;

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Name(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim)]
#[repr(C)]
pub struct Body {
    pub place: [f32; 2],
    pub health: u32,
}

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Route(pub Vec<[i16; 2]>);

#[derive(Clone, Debug, Default, PartialEq, Fragment)]
#[channel(sim)]
pub struct Inventory {
    pub items: BTreeMap<String, u32>,
    pub tools: BTreeSet<Tool>,
    pub is_locked: bool,
}

/// Its `Ord` is not the order of its variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode)]
pub enum Tool {
    Axe = 2,
    Saw = 1,
}

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub enum Job {
    Then(Box<Job>, Box<Job>),
    Idle,
    Haul { load: u16, to: Option<Entity> },
    Use(Tool),
}

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(net)]
pub struct Diary {
    pub mark: char,
    pub pages: VecDeque<(u64, String)>,
    pub titles: [String; 2],
    pub bodies: Vec<Body>,
}

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
pub struct Asleep;

#[derive(Debug, PartialEq, Encode, Resource)]
#[channel(sim)]
pub struct Stores {
    pub day: u32,
    pub cells: BTreeMap<(i8, i8), Tool>,
    pub wear: BTreeMap<Tool, f32>,
}

pub const BODY: Body = Body { place: [1.5, -0.0], health: 10 };

pub fn inventory(wood: u32) -> Inventory {
    let items = [("wood".into(), wood), ("st.one".into(), 1)].into();
    Inventory { items, tools: [Tool::Axe, Tool::Saw].into(), is_locked: true }
}

pub fn job(to: Entity) -> Job {
    Job::Then(Job::Haul { load: 7, to: Some(to) }.into(), Job::Use(Tool::Saw).into())
}

pub fn diary() -> Diary {
    let mut pages = VecDeque::from([(u64::MAX, "rain".to_owned())]);
    pages.push_front((1, "sun".into()));
    Diary { mark: 'é', pages, titles: ["a".into(), String::new()], bodies: vec![BODY] }
}

pub fn stores() -> Stores {
    let wear = [(Tool::Axe, 0.25), (Tool::Saw, 0.1)].into();
    Stores { day: 3, cells: [((-1, 2), Tool::Saw), ((0, 0), Tool::Axe)].into(), wear }
}

/// Ada, Bo, and three settlers from a template.
pub fn world() -> (World, Vec<Entity>) {
    let mut world = World::with_chunk_rows(2);
    world.define("Mana", Channel::Sim, &[("points", Value::F32(5.0))]).unwrap();
    world.insert_resource(stores());
    let gone = world.spawn(());
    let ada = world.spawn((Name("Ada".into()), BODY, inventory(3), Route(vec![[1, 2]])));
    let mut ids = vec![ada, world.spawn((Name("Bo".into()), job(ada), diary()))];
    let mut settler = Template::new();
    settler.with(inventory(9)).with_named("Mana");
    settler.shared(Name("Hill folk".into())).per_chunk(Job::Use(Tool::Axe));
    ids.extend(settler.spawn(&mut world, [(); 3]).unwrap());
    world.share_constant(ada, Job::Idle).unwrap();
    world.set_flag::<Asleep>(ids[1], true).unwrap();
    world.despawn(gone).unwrap();
    (world, ids)
}

pub fn assert_is_the_colony(world: &World) {
    let (original, ids) = self::world();
    assert_eq!(Hasher::new().hash(world), Hasher::new().hash(&original));
    assert_eq!(*world.get::<Name>(ids[0]).unwrap(), Name("Ada".into()));
    assert_eq!(*world.get::<Inventory>(ids[0]).unwrap(), inventory(3));
    assert_eq!(*world.get::<Inventory>(ids[4]).unwrap(), inventory(9));
    assert_eq!(*world.get::<Job>(ids[1]).unwrap(), job(ids[0]));
    assert_eq!(*world.get::<Diary>(ids[1]).unwrap(), diary());
    assert_eq!(*world.resource::<Stores>(), stores());
    let mut groups = world.query::<(Shared<Name>, PerChunk<&Job>)>();
    let groups: Vec<_> = groups.chunks().map(|chunk| chunk.slices()).collect();
    assert_eq!(groups, [(&Name("Hill folk".into()), &Job::Use(Tool::Axe)); 2]);
    world.check_invariants();
}
