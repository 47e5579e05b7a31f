//! The rendering and lockstep diagrams. They are written out here, so only their links can be checked.

use crate::Error;
use crate::diagram::Role::{Data, Work};
use crate::diagram::{Diagram, Edge, Node, Role};
use crate::reference::Reference;

/// A box: its label, note, role, column and row, link, and the labels that it leads to.
type Step = (&'static str, &'static str, Role, [u8; 2], &'static str, &'static [&'static str]);

#[rustfmt::skip]
const RENDER: &[Step] = &[
    ("Fragments", "are only read", Data, [0, 1], "throng_ecs/struct.World.html", &["Scene"]),
    ("Events", "hits and deaths", Data, [0, 2], "throng_battle/enum.Event.html", &["Scene"]),
    ("Models", "with baked frames", Data, [0, 0], "throng_scene/struct.Art.html", &["Scene"]),
    ("Scene", "walks once a tick", Work, [1, 1], "throng_scene/struct.Scene.html#method.update", &["Batches", "Effects"]),
    ("Batches", "a slot for each entity", Work, [2, 1], "throng_render/struct.Batches.html", &["Frame"]),
    ("Effects", "sparks and blasts", Data, [2, 2], "throng_render/struct.Effects.html", &["Renderer"]),
    ("Frame", "never changes", Data, [3, 1], "throng_render/struct.Frame.html", &["Draw lists", "Plain view"]),
    ("Plain view", "for another engine", Data, [3, 0], "throng_render/struct.Plain.html", &[]),
    ("View", "camera and selection", Data, [4, 0], "throng_render/struct.View.html", &["Draw lists"]),
    ("Draw lists", "cull and compact", Work, [4, 1], "throng_render/struct.DrawLists.html", &["Renderer"]),
    ("Renderer", "one upload an array", Work, [4, 2], "throng_miniquad/struct.Renderer.html", &["Shaders"]),
    ("Shaders", "blend two ticks", Work, [5, 2], "throng_render/struct.Surface.html", &[]),
];

#[rustfmt::skip]
const LOCKSTEP: &[Step] = &[
    ("A guest's order", "for a tick ahead", Data, [0, 1], "throng_net/struct.Session.html#method.give", &["Host"]),
    ("The host's order", "with the same delay", Data, [0, 0], "throng_net/struct.Order.html", &["Host"]),
    ("Host", "closes each turn", Work, [1, 0], "throng_net/struct.Session.html#method.host", &["Turn"]),
    ("Turn", "a tick's orders", Data, [1, 1], "throng_net/struct.Turn.html", &["The host steps", "A guest steps", "Replay"]),
    ("Replay", "turns and hashes", Data, [1, 2], "throng_sim/replay/index.html", &[]),
    ("The host steps", "its own game", Work, [2, 0], "throng_net/trait.Game.html#tymethod.step", &["The host's hash"]),
    ("A guest steps", "its own game", Work, [2, 2], "throng_net/trait.Game.html#tymethod.step", &["The guest's digest"]),
    ("The host's hash", "goes with the next turn", Data, [3, 0], "throng_state/struct.StateHash.html", &["Compare"]),
    ("The guest's digest", "a hash for each type", Data, [3, 2], "throng_state/struct.Digest.html", &["Compare"]),
    ("Compare", "confirmed ticks only", Work, [4, 1], "throng_net/enum.Event.html", &["Snapshot"]),
    ("Snapshot", "the host's, at a mismatch", Data, [5, 0], "throng_net/trait.State.html", &["Restore"]),
    ("Restore", "and run the turns since", Work, [5, 1], "throng_net/trait.Game.html#tymethod.restore", &["Report"]),
    ("Report", "the fields that differed", Data, [5, 2], "throng_net/struct.Report.html", &[]),
];

pub fn render(reference: &Reference) -> Result<Diagram, Error> {
    let caption = "From the simulation to the screen. Nothing leads back.";
    diagram(["render", "Rendering", caption], RENDER, reference)
}

pub fn lockstep(reference: &Reference) -> Result<Diagram, Error> {
    let caption = "Only orders and hashes travel, unless a guest goes out of step.";
    diagram(["lockstep", "Lockstep", caption], LOCKSTEP, reference)
}

fn diagram(
    [id, title, caption]: [&'static str; 3],
    steps: &[Step],
    reference: &Reference,
) -> Result<Diagram, Error> {
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for (from, &(label, note, role, at, link, next)) in steps.iter().enumerate() {
        let link = reference.checked(link)?;
        nodes.push(Node { label: label.into(), note, role, at: at.map(f32::from), link });
        for name in next {
            let to = steps.iter().position(|step| step.0 == *name);
            edges.push(Edge { from, to: to.ok_or_else(|| format!("{id} has no `{name}`"))? });
        }
    }
    Ok(Diagram { id, title, caption, pitch: [196.0, 84.0], size: [156.0, 46.0], nodes, edges })
}
