//! Tests of rewiring, and that the editor offers the field nodes that physics reads.

use throng_battle::{Scenario, Shape};
use throng_math::Vec3;
use throng_physics::fields::Description;

use crate::model::source::Source;
use crate::model::{Block, Edit, KeyPath, graphs};

const SITE: &str = r#"map.size = [30, 30]
units.a = {}
armies = [{ unit = "a", team = 0, count = 1, area = [2, 2, 8, 8] }]
structures.hut.solids = [{ size = [2, 2, 2] }]
placements = [{ structure = "hut", at = [20, 20] }]
"#;

fn source(more: &str) -> Source {
    Source::parse(format!("{SITE}{more}")).unwrap()
}

fn after(source: &Source, edits: impl IntoIterator<Item = Edit>) -> Source {
    source.edited(edits).unwrap()
}

/// A graph as text such as `add(noise _)`, with `_` for an empty socket.
fn outline(block: &Block) -> String {
    let input = |socket: &super::super::Socket| socket.input.as_ref().map_or("_".into(), outline);
    let inputs = Vec::from_iter(block.sockets.iter().map(input)).join(" ");
    if inputs.is_empty() { block.title.clone() } else { format!("{}({inputs})", block.title) }
}

#[test]
fn every_field_node_is_offered_with_the_keys_and_defaults_that_physics_has() {
    let start = source("[[fields]]\ntarget = 'kill'\nfield = 1\n");
    let graph = graphs(start.root()).remove(0);
    let kinds = (graph.sockets[0].kinds)();
    let refusal = |node: Description| node.build::<Vec3>().unwrap_err().to_string();
    let mut known = Vec::from_iter(kinds.iter().map(|it| it.name));
    let listed = refusal(Description::new("?"));
    let mut listed = Vec::from_iter(listed.split_once("there are ").unwrap().1.split(", "));
    [&mut known, &mut listed].into_iter().for_each(|names| names.sort());
    assert_eq!(known, listed);

    for kind in kinds {
        let Shape::Table(keys) = kind.shape else { panic!("{kind:?}") };
        let names = Vec::from_iter(keys().iter().map(|key| key.name)).join(", ");
        let unknown = refusal(Description::new(kind.name).with("?", 1));
        assert!(unknown.ends_with(&format!("it has {names}")), "{unknown}");

        let fresh = after(&start, [graph.sockets[0].filled_with(&kind, start.root()).0]);
        let node = KeyPath::of(&["fields"]).index(0).key("field");
        let spell = |key: &throng_battle::Key| {
            Edit::Set(node.key(key.name), key.default.as_ref().unwrap().parse().unwrap())
        };
        for source in [after(&fresh, keys().iter().map(spell)), fresh] {
            let is_sound = |target: &&str| {
                Scenario::parse(&source.text().replace("kill", target), "site.toml").is_ok()
            };
            assert!(["kill", "force", "activation"].iter().any(is_sound), "{}", source.text());
        }
    }
}

#[test]
fn a_node_moves_only_where_it_fits_and_takes_its_inputs_along() {
    let start = source(
        r#"
[[triggers]]
name = "t"
event = { node = "tick" }
conditions = [{ node = "any", of = [{ node = "chance", share = 1 }] }, { node = "script", text = "true" }]

# The first.
[[triggers.actions]]
node = "draw"

[[triggers.actions]]
node = "fire"
target = "kill"
field = { node = "add", left = { node = "noise" }, right = 2 }
"#,
    );
    let (graph, root) = (graphs(start.root()).remove(0), start.root());
    assert_eq!(outline(&graph), "t(tick any(chance _) script _ draw fire(add(noise _)) _)");
    let input = |at: usize| graph.sockets[at].input.as_ref().unwrap();
    let (any, fire) = (input(1), input(5));
    let add = fire.sockets[0].input.as_ref().unwrap();
    let noise = add.sockets[0].input.as_ref().unwrap();
    for (edits, expected) in [
        (
            input(2).moved_to(&any.sockets[1], root),
            "t(tick any(chance script _) _ draw fire(add(noise _)) _)",
        ),
        (
            any.moved_to(&graph.sockets[3], root),
            "t(tick script any(chance _) _ draw fire(add(noise _)) _)",
        ),
        (
            fire.moved_to(&graph.sockets[4], root),
            "t(tick any(chance _) script _ fire(add(noise _)) draw _)",
        ),
        (
            noise.moved_to(&add.sockets[1], root),
            "t(tick any(chance _) script _ draw fire(add(_ noise)) _)",
        ),
        (
            noise.moved_to(&fire.sockets[0], root),
            "t(tick any(chance _) script _ draw fire(noise) _)",
        ),
    ] {
        let relocated = after(&start, edits.unwrap());
        assert_eq!(outline(&graphs(relocated.root())[0]), expected);
        assert!(relocated.text().contains("# The first."));
        Scenario::parse(relocated.text(), "site.toml").unwrap();
    }
    assert!(any.moved_to(&any.sockets[1], root).is_none());
    assert!(any.moved_to(&graph.sockets[6], root).is_none());
    assert!(noise.moved_to(&graph.sockets[0], root).is_none());

    let multiply = add.kinds.iter().find(|kind| kind.name == "multiply").unwrap();
    let changed = after(&start, add.changed_to(multiply, root));
    assert_eq!(changed.text(), start.text().replace("\"add\"", "\"multiply\""));
}
