//! The uniform grid of the plain battle: a counting sort into cells, in one flat array.

use std::ops::Range;

use bevy_ecs::entity::Entity;
use throng_math::Vec2;

pub struct Bins {
    cell: f32,
    columns: usize,
    rows: usize,
    /// Where each cell starts in `items`, and then the end.
    starts: Vec<u32>,
    pub items: Vec<(Entity, Vec2)>,
    unsorted: Vec<(Entity, Vec2)>,
}

impl Bins {
    pub fn new(extent: Vec2, cell: f32) -> Self {
        let [columns, rows] = extent.to_array().map(|side| (side / cell) as usize + 1);
        let starts = vec![0; columns * rows + 1];
        Self { cell, columns, rows, starts, items: Vec::new(), unsorted: Vec::new() }
    }

    pub fn fill(&mut self, items: impl Iterator<Item = (Entity, Vec2)>) {
        self.unsorted.clear();
        self.starts.fill(0);
        items.for_each(|item| {
            let bin = self.bin(item.1);
            self.starts[bin] += 1;
            self.unsorted.push(item);
        });
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.items.resize(self.unsorted.len(), (Entity::PLACEHOLDER, Vec2::ZERO));
        for &item in &self.unsorted {
            let bin = self.bin(item.1);
            self.starts[bin] -= 1;
            self.items[self.starts[bin] as usize] = item;
        }
    }

    /// The nearest item within `limit`. The search starts small, and widens until it finds one.
    pub fn nearest(&self, to: Vec2, limit: f32) -> Option<Entity> {
        let mut radius = limit / 4.0;
        while radius <= limit {
            let ([left, low], [right, high]) = (self.place(to - radius), self.place(to + radius));
            let (mut nearest, mut least) = (None, radius * radius);
            for row in low..=high {
                for &(entity, position) in &self.items[self.run(row, left, right)] {
                    let squared = position.distance_squared(to);
                    if squared < least {
                        (nearest, least) = (Some(entity), squared);
                    }
                }
            }
            if nearest.is_some() {
                return nearest;
            }
            radius *= 2.0;
        }
        None
    }

    /// Parts each pair of items that are nearer than `diameter`, once, in place.
    pub fn separate(&mut self, diameter: f32) {
        for (row, column) in
            (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| (row, column)))
        {
            let own = self.run(row, column, column);
            if own.is_empty() {
                continue;
            }
            let (left, right) = (column.saturating_sub(1), (column + 1).min(self.columns - 1));
            let beside = self.run(row, column, right).end;
            let above = if row + 1 < self.rows { self.run(row + 1, left, right) } else { 0..0 };
            for one in own {
                let mut here = self.items[one].1;
                for others in [one + 1..beside, above.clone()] {
                    for (_, there) in &mut self.items[others] {
                        let offset = here - *there;
                        let squared = offset.length_squared();
                        if 0.0 < squared && squared < diameter * diameter {
                            let push = offset * (0.5 * diameter / squared.sqrt() - 0.5);
                            (here, *there) = (here + push, *there - push);
                        }
                    }
                }
                self.items[one].1 = here;
            }
        }
    }

    fn place(&self, position: Vec2) -> [usize; 2] {
        let cells = position * (1.0 / self.cell);
        [(cells.x as usize).min(self.columns - 1), (cells.y as usize).min(self.rows - 1)]
    }

    fn bin(&self, position: Vec2) -> usize {
        let [column, row] = self.place(position);
        row * self.columns + column
    }

    /// The items of a row, from one column to another.
    fn run(&self, row: usize, left: usize, right: usize) -> Range<usize> {
        let start = |column: usize| self.starts[row * self.columns + column] as usize;
        start(left)..start(right + 1)
    }
}
