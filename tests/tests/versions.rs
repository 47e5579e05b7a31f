//! A crate that decides the bits of a battle must have one exact version in every build, with a lock file or not.

use std::collections::BTreeSet;

use toml::de::{DeTable, DeValue};

/// The crates that compute for a tick. So does all that they depend on, unless it is listed below.
const ROOTS: [&str; 4] = ["glam", "libm", "rapier3d", "rhai"];
const HARMLESS: &[&[&str]] = &[
    // Containers and their hashers. Those that are walked keep the order of insertion.
    &[
        "ahash",
        "arrayvec",
        "compact_str",
        "ena",
        "foldhash",
        "hashbrown",
        "indexmap",
        "slab",
        "smallvec",
        "smartstring",
        "thin-vec",
    ],
    // Traits, casts and macros, which compute nothing of their own.
    &[
        "approx",
        "bitflags",
        "bytemuck",
        "downcast-rs",
        "either",
        "log",
        "nalgebra-macros",
        "no-std-compat",
        "num-derive",
        "num-traits",
        "once_cell",
        "ordered-float",
        "profiling",
        "rhai_codegen",
        "serde",
        "serde_arrays",
        "serde_core",
        "static_assertions",
        "thiserror",
        "typenum",
    ],
    // Parts that a tick never calls: multibody joints, operations on whole meshes, and clocks.
    &["matrixmultiply", "num-complex", "num-rational", "rstar", "spade", "web-time"],
    // The lock file lists these for conversions that are not built.
    &["glam 0.30", "glam 0.31", "glam 0.32"],
];

#[test]
fn all_that_a_tick_computes_with_has_an_exact_version_that_a_library_of_ours_asks_for() {
    let manifest = DeTable::parse(include_str!("../../Cargo.toml")).unwrap().into_inner();
    let lock = DeTable::parse(include_str!("../../Cargo.lock")).unwrap().into_inner();
    let declared = get(manifest["workspace"].get_ref(), "dependencies").unwrap();
    let packages = list(Some(lock["package"].get_ref()));
    let name = |package: &DeValue<'_>| text(get(package, "name")).to_owned();
    let dependencies = |package: &DeValue<'_>| -> Vec<String> {
        list(get(package, "dependencies")).into_iter().map(|it| text(Some(it)).to_owned()).collect()
    };
    let ours = ["throng-math", "throng-physics", "throng-script"];
    let ours = packages.iter().filter(|it| ours.contains(&&*name(it)));
    let asked_for: BTreeSet<String> = ours.flat_map(|it| dependencies(it)).collect();

    let root = |name: &str| {
        asked_for.iter().find(|it| it.split(' ').next() == Some(name)).unwrap().clone()
    };
    let (mut waiting, mut seen) = (Vec::from(ROOTS.map(root)), BTreeSet::new());
    let mut loose = Vec::new();
    while let Some(entry) = waiting.pop() {
        // The lock file adds the version to a name that it has several versions of.
        let own = entry.split(' ').next().unwrap();
        let is_listed = |it: &&str| *it == own || entry.starts_with(&format!("{it}."));
        if HARMLESS.concat().iter().any(is_listed) || !seen.insert(entry.clone()) {
            continue;
        }
        let version = |it: &DeValue<'_>| text(get(it, "version")).to_owned();
        let is_it = |it: &&&DeValue<'_>| {
            [name(it), format!("{} {}", name(it), version(it))].contains(&entry)
        };
        let package = packages.iter().find(is_it).unwrap();
        let required = get(declared, own).map(|it| text(get(it, "version").or(Some(it))));
        if required == Some(&format!("={}", version(package))) && asked_for.contains(&entry) {
            waiting.extend(dependencies(package));
        } else {
            loose.push(entry);
        }
    }
    assert!(loose.is_empty(), "give each an exact version, or show that it is harmless: {loose:?}");
}

fn get<'a>(table: &'a DeValue<'a>, key: &str) -> Option<&'a DeValue<'a>> {
    table.get(key).map(|value| value.get_ref())
}

fn list<'a>(value: Option<&'a DeValue<'a>>) -> Vec<&'a DeValue<'a>> {
    value.and_then(DeValue::as_array).into_iter().flatten().map(|item| item.get_ref()).collect()
}

fn text<'a>(value: Option<&'a DeValue<'a>>) -> &'a str {
    value.and_then(DeValue::as_str).unwrap()
}
