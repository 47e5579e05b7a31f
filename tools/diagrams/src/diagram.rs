//! Boxes on a grid, and the arrows between them.

pub struct Diagram {
    /// The diagram's anchor in the page.
    pub id: &'static str,
    pub title: &'static str,
    pub caption: &'static str,
    /// The pixels from one column to the next, and from one row to the next.
    pub pitch: [f32; 2],
    /// The size of a box, in pixels.
    pub size: [f32; 2],
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub label: String,
    /// A second line of text, which may be empty.
    pub note: &'static str,
    pub role: Role,
    /// The node's column and row.
    pub at: [f32; 2],
    /// A path relative to the API reference.
    pub link: String,
}

#[derive(Clone, Copy)]
pub enum Role {
    Work,
    Data,
    Heading,
}

/// An arrow between two nodes, given by their indices.
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

impl Diagram {
    /// Adds a node, and returns its index.
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
