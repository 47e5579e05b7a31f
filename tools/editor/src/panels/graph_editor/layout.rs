//! Lays out a graph's blocks. A file holds no positions, so they follow from the tree alone.

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use throng_math::max;

use crate::model::{Block, Socket};

/// A block's width, in points like all sizes here.
const WIDTH: f32 = 200.0;
const ROW_HEIGHT: f32 = 20.0;
/// The space between blocks.
pub const GAP: Vec2 = vec2(56.0, 14.0);

pub struct Placed<'b> {
    pub block: &'b Block,
    pub rect: Rect,
    /// The side that the block's inputs are on: -1 for left, or 1 for right.
    side: f32,
    /// The position of the parent's socket.
    pub wired_to: Option<Pos2>,
}

/// Lays out a graph. The root comes first, with its top left corner at the origin.
pub fn arrange(root: &Block) -> Vec<Placed<'_>> {
    let mut all = Vec::new();
    place(root, Pos2::ZERO, -1.0, None, &mut all);
    all
}

/// Lays out a block and its inputs, and returns the largest y that any of them reaches.
fn place<'b>(
    block: &'b Block,
    corner: Pos2,
    side: f32,
    wired_to: Option<Pos2>,
    all: &mut Vec<Placed<'b>>,
) -> f32 {
    let rows = 1 + block.lines.len() + block.sockets.len();
    let rect = Rect::from_min_size(corner, vec2(WIDTH, ROW_HEIGHT * rows as f32 + 4.0));
    let (placed, mut tops) = (Placed { block, rect, side, wired_to }, [corner.y; 2]);
    let sockets = Vec::from_iter(placed.sockets());
    all.push(placed);
    for (socket, row, side) in sockets {
        if let Some(input) = &socket.input {
            let top = &mut tops[usize::from(side > 0.0)];
            let corner = pos2(corner.x + side * (WIDTH + GAP.x), *top);
            *top = place(input, corner, side, Some(edge(row, side)), all) + GAP.y;
        }
    }
    tops.into_iter().fold(rect.bottom(), |lowest, top| max(lowest, top - GAP.y))
}

impl<'b> Placed<'b> {
    /// The rectangle of a row. The title is row 0, and the lines follow.
    pub fn row(&self, at: usize) -> Rect {
        let corner = self.rect.min + vec2(0.0, ROW_HEIGHT * at as f32);
        Rect::from_min_size(corner, vec2(WIDTH, ROW_HEIGHT))
    }

    /// Each socket, with its row and its side. A trigger reads from left to right.
    pub fn sockets(&self) -> impl Iterator<Item = (&'b Socket, Rect, f32)> {
        self.block.sockets.iter().zip(1 + self.block.lines.len()..).map(|(socket, at)| {
            (socket, self.row(at), if socket.key == "actions" { 1.0 } else { self.side })
        })
    }

    /// Where the wire to the parent starts, and its direction.
    pub fn plug(&self) -> (Pos2, f32) {
        (edge(self.row(0), -self.side), -self.side)
    }
}

pub fn edge(row: Rect, side: f32) -> Pos2 {
    row.center() + vec2(side * row.width() / 2.0, 0.0)
}
