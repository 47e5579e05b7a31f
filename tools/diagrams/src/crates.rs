//! The diagram of the published crates. Each crate is to the left of its dependencies.

use crate::Error;
use crate::diagram::{Diagram, Edge, Node, Role};
use crate::reference::Reference;
use crate::workspace::{Crate, Workspace};

pub fn diagram(workspace: &Workspace, reference: &Reference) -> Result<Diagram, Error> {
    let crates = &workspace.crates;
    let mut diagram = Diagram {
        id: "crates",
        title: "Crates",
        caption: "An arrow leads to a crate that is used, with any feature. It is read from Cargo.",
        pitch: [150.0, 96.0],
        size: [124.0, 30.0],
        nodes: Vec::new(),
        edges: Vec::new(),
    };
    let depths: Vec<usize> = crates.iter().map(|each| depth(each, crates)).collect();
    let peers = |depth: usize, before: usize| {
        depths[..before].iter().filter(|&&other| other == depth).count() as f32
    };
    for (from, (each, &depth)) in crates.iter().zip(&depths).enumerate() {
        // Neighbouring columns are offset, so that few arrows pass behind a box.
        let row = peers(depth, from) - peers(depth, crates.len()) / 2.0 + (depth % 3) as f32 / 3.0;
        diagram.add(Node {
            label: each.name.clone(),
            note: "",
            role: Role::Work,
            at: [depth as f32, row],
            link: reference.checked(&format!("{}/index.html", each.folder()))?,
        });
        let used = (0..crates.len()).filter(|&to| each.dependencies.contains(&crates[to].name));
        diagram.edges.extend(used.map(|to| Edge { from, to }));
    }
    Ok(diagram)
}

/// The longest chain of crates that use this one. Cargo allows no cycle.
fn depth(used: &Crate, crates: &[Crate]) -> usize {
    let users = crates.iter().filter(|user| user.dependencies.contains(&used.name));
    users.map(|user| 1 + depth(user, crates)).max().unwrap_or(0)
}
