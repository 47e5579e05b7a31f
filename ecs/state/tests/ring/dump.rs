//! Each entity's values as text, read through the world's own methods.

use std::collections::{BTreeMap, BTreeSet};

use throng_ecs::{Entity, PerChunk, World};
use throng_state::Difference;

use crate::changes::{Alert, Group, Heat, Mass, Name, Owner, Path};

/// By entity, and by the name that a diff gives the fragment.
pub type Dump = BTreeMap<Entity, BTreeMap<&'static str, String>>;

pub fn of(world: &World) -> Dump {
    let mut dump = Dump::new();
    for (entity, heat) in &mut world.query::<(Entity, Option<PerChunk<&Heat>>)>() {
        let values = [
            ("Mass", world.get::<Mass>(entity).ok().map(|it| it.0.to_string())),
            ("Path", world.get::<Path>(entity).ok().map(|it| format!("{:?}", it.0))),
            ("Name", world.get::<Name>(entity).ok().map(|it| it.0.clone())),
            ("Owner", world.get::<Owner>(entity).ok().map(|it| it.0.to_string())),
            ("Group (shared)", world.shared::<Group>(entity).ok().map(|it| it.0.to_string())),
            ("Heat (per chunk)", heat.map(|it| it.0.to_string())),
            ("Alert", world.has::<Alert>(entity).then(String::new)),
            ("Alert (flag)", world.flag::<Alert>(entity).then(String::new)),
        ];
        dump.insert(
            entity,
            values.into_iter().filter_map(|(name, text)| Some((name, text?))).collect(),
        );
    }
    dump
}

/// Each entity and fragment that differs, sorted. A missing entity has an empty name.
pub fn differing(a: &Dump, b: &Dump) -> Vec<(Entity, String)> {
    let mut found = BTreeSet::new();
    for &entity in a.keys().chain(b.keys()) {
        let (Some(a), Some(b)) = (a.get(&entity), b.get(&entity)) else {
            found.insert((entity, String::new()));
            continue;
        };
        let names = a.keys().chain(b.keys()).filter(|&name| a.get(name) != b.get(name));
        found.extend(names.map(|name| (entity, name.to_string())));
    }
    found.into_iter().collect()
}

/// The same list from a diff, in its own order.
pub fn named(differences: &[Difference]) -> Vec<(Entity, String)> {
    let mut found =
        Vec::from_iter(differences.iter().filter_map(|it| Some((it.entity?, it.fragment.clone()))));
    found.dedup();
    found
}
