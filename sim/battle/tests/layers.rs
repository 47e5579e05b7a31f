//! The top modules of the crate depend one way: each uses only those that `lib.rs` declares in an earlier group.
//! That rules out any circle of imports.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The text of each source file, by its path within `src`.
type Sources = BTreeMap<String, String>;

#[test]
fn each_top_module_uses_only_those_above_it() {
    assert_eq!(upward_imports(&sources()), Vec::<String>::new());
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    for (file, import, used) in [
        ("state/unit.rs", "use crate::combat::attack;", "combat"),
        ("state/unit.rs", "use crate::{rules::{Area, Rules}, map::Ground};", "map"),
        ("rules/mod.rs", "fn plant(_: crate::Battle) {}", "host"),
        ("map/mod.rs", "use super::movement;", "movement"),
        ("map/ground/cast.rs", "use super::super::super::stages;", "stages"),
        ("combat/bury.rs", "use crate::movement::fall;", "movement"),
    ] {
        let mut sources = sources();
        sources.get_mut(file).unwrap().push_str(import);
        assert_eq!(upward_imports(&sources), [format!("{file} uses {used}")]);
    }
}

#[test]
fn at_most_six_files_lie_outside_a_folder() {
    let loose = Vec::from_iter(sources().into_keys().filter(|path| !path.contains('/')));
    assert!(loose.len() <= 6, "{loose:?}");
}

fn upward_imports(sources: &Sources) -> Vec<String> {
    let root = without_comments(&sources["lib.rs"]);
    let mut layers = BTreeMap::new();
    for (layer, group) in root.split("\n\n").enumerate() {
        let modules = group.split("mod ").skip(1).filter_map(|rest| words(rest).next());
        layers.extend(modules.map(|module| (module, layer)));
    }
    // `crate::Battle` is a use of the module that `lib.rs` takes it from.
    let mut homes = BTreeMap::from_iter(layers.keys().map(|&module| (module, module)));
    for export in root.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        let module = words(export).next().filter(|first| layers.contains_key(first));
        homes.extend(module.into_iter().flat_map(|it| words(export).map(move |name| (name, it))));
    }

    let mut found = Vec::new();
    for (path, text) in sources.iter().filter(|(path, _)| *path != "lib.rs") {
        let own = words(path).next().unwrap();
        let depth = path.matches('/').count() + usize::from(!path.ends_with("/mod.rs"));
        let code = without_comments(text).replace(&"super::".repeat(depth), "crate::");
        let names = code.split("crate::").skip(1).flat_map(first_segments);
        for used in names.filter_map(|name| homes.get(name)) {
            if *used != own && layers[used] >= layers[own] {
                found.push(format!("{path} uses {used}"));
            }
        }
    }
    found
}

/// `a` for a path that starts `a::b`; `a` and `d` for `{a::{b, c}, d}`.
fn first_segments(path: &str) -> Vec<&str> {
    let (mut starts, mut depth) = (vec![0], 0);
    for (at, symbol) in path.char_indices() {
        depth += i32::from(symbol == '{') - i32::from(symbol == '}');
        match (depth, symbol) {
            (..=0, _) => break,
            (1, ',') => starts.push(at),
            _ => {}
        }
    }
    starts.into_iter().filter_map(|start| words(&path[start..]).next()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

fn without_comments(text: &str) -> String {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    Vec::from_iter(code).join("\n")
}

fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut sources, mut folders) = (Sources::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap) {
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path + "/");
            } else {
                sources.insert(path, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    sources
}
