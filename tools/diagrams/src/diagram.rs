//! Boxes on a grid, and the arrows between them.

pub struct Diagram {
    /// Its anchor in the page.
    pub id: &'static str,
    pub title: &'static str,
    pub caption: &'static str,
    /// The pixels from one column to the next, and from one row to the next.
    pub pitch: [f32; 2],
    /// Of a box, in pixels.
    pub size: [f32; 2],
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub label: String,
    /// A second line, or nothing.
    pub note: &'static str,
    pub role: Role,
    /// Its column and its row.
    pub at: [f32; 2],
    /// Relative to the API reference.
    pub link: String,
}

#[derive(Clone, Copy)]
pub enum Role {
    Work,
    Data,
    Heading,
}

/// An arrow, between positions in the list of nodes.
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

impl Diagram {
    /// Gives the node's position in the list.
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
