//! The diagram of a tick: the processors of a real battle, and the state that each one was seen to change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use throng_battle::{Battle, Scenario, Simd};
use throng_ecs::{Processor, World};
use throng_sim::Stage;
use throng_state::{Digest, Hasher};

use crate::Error;
use crate::diagram::{Diagram, Edge, Node, Role};
use crate::reference::Reference;

/// The first scenario has every processor. Together they have every kind of fighting.
const SCENARIOS: [&str; 2] = ["siege", "combined-arms"];
const UNITS: u32 = 200;
const TICKS: u32 = 600;

/// By the name of a fragment or a resource: the processors that changed it.
type Writers = BTreeMap<String, BTreeSet<&'static str>>;

pub fn diagram(reference: &Reference) -> Result<Diagram, Error> {
    let mut diagram = Diagram {
        id: "tick",
        title: "One tick",
        caption: "The processors of `siege`, in the order of its schedule. An arrow to the right \
                  leads to hashed state that a processor was seen to change, in a run of `siege` \
                  and one of `combined-arms`. Spawns and despawns are commands, and are not shown.",
        pitch: [210.0, 30.0],
        size: [190.0, 20.0],
        nodes: Vec::new(),
        edges: Vec::new(),
    };
    let places = add_processors(&mut diagram, &battle(SCENARIOS[0])?, reference)?;
    let last_row = diagram.nodes.last().map_or(0.0, |node| node.at[1]);

    let mut data: Vec<(String, Vec<usize>)> = (writers()?.into_iter())
        .map(|(name, all)| (name, all.iter().filter_map(|it| places.get(it).copied()).collect()))
        .collect();
    // Sorting the data by its writers makes the fewest arrows cross.
    data.sort_by_key(|(_, writers)| writers.iter().sum::<usize>().checked_div(writers.len()));
    let spacing = last_row / (data.len().max(2) - 1) as f32;
    for (row, (name, writers)) in data.into_iter().enumerate() {
        let (link, at) = (reference.data(&name)?, [4.0, row as f32 * spacing]);
        let to = diagram.add(Node { label: name, note: "", role: Role::Data, at, link });
        diagram.edges.extend(writers.into_iter().map(|from| Edge { from, to }));
    }
    Ok(diagram)
}

/// Adds a node for each processor, and returns their indices by name.
fn add_processors(
    diagram: &mut Diagram,
    battle: &Battle,
    reference: &Reference,
) -> Result<BTreeMap<&'static str, usize>, Error> {
    let (mut places, mut last, mut row) = (BTreeMap::new(), None, 0.0);
    for &stage in Stage::ALL {
        let link = reference.checked(&format!("throng_sim/enum.Stage.html#variant.{stage:?}"))?;
        let label = format!("{stage:?}");
        diagram.add(Node { label, note: "", role: Role::Heading, at: [0.0, row], link });
        for name in battle.runner().schedule().names(stage) {
            let (link, at) = (reference.processor(name)?, [1.0, row]);
            let to = diagram.add(Node { label: name.into(), note: "", role: Role::Work, at, link });
            diagram.edges.extend(last.replace(to).map(|from| Edge { from, to }));
            places.insert(name, to);
            row += 1.0;
        }
        row += 0.5;
    }
    Ok(places)
}

fn battle(name: &str) -> Result<Battle, Error> {
    let mut scenario = Scenario::load(name)?;
    scenario.scale_to(UNITS)?;
    Ok(Battle::new(&scenario, Simd::detect())?)
}

fn writers() -> Result<Writers, Error> {
    let watch = Arc::new(Mutex::new(Watch::default()));
    for name in SCENARIOS {
        let mut battle = battle(name)?;
        let schedule = battle.runner_mut().schedule_mut();
        for &stage in Stage::ALL {
            let names: Vec<&'static str> = schedule.names(stage).collect();
            if let Some(first) = names.first() {
                schedule.insert_before(first, look(&watch, &format!("before {first}"), None))?;
            }
            for name in names {
                schedule.insert_after(name, look(&watch, &format!("after {name}"), Some(name)))?;
            }
        }
        lock(&watch).hasher = Hasher::new();
        (0..TICKS).for_each(|_| _ = battle.step(&mut ()));
    }
    Ok(std::mem::take(&mut lock(&watch).writers))
}

#[derive(Default)]
struct Watch {
    hasher: Hasher,
    writers: Writers,
}

impl Watch {
    /// Records `writer` as the cause of all changes since the last call.
    fn look(&mut self, world: &World, writer: Option<&'static str>) {
        let before = self.hasher.digest();
        self.hasher.hash(world).expect("the battle's types have channels");
        if let (Some(writer), Some(before), Some(now)) = (writer, before, self.hasher.digest())
            && before.hash() != now.hash()
        {
            for name in now.differing(&before).into_iter().filter(|name| name != Digest::WORLD) {
                self.writers.entry(name).or_default().insert(writer);
            }
        }
    }
}

fn look(watch: &Arc<Mutex<Watch>>, name: &str, writer: Option<&'static str>) -> Processor {
    let watch = watch.clone();
    Processor::local(name.to_owned().leak(), move |world, _| lock(&watch).look(world, writer))
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().expect("a panic would have ended the program")
}
