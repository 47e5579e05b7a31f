//! Entities as plain columns: a stand-in's archetype, and a peer's snapshot.

pub struct Columns<Id> {
    pub ids: Vec<Id>,
    pub positions: Vec<[f32; 3]>,
    pub velocities: Vec<[f32; 3]>,
    pub healths: Vec<f32>,
}

impl<Id> Default for Columns<Id> {
    fn default() -> Self {
        Self { ids: Vec::new(), positions: Vec::new(), velocities: Vec::new(), healths: Vec::new() }
    }
}

impl<Id: Copy + PartialEq> Columns<Id> {
    /// Compares a table's ids with these, row by row. Returns the table's entities that are not in
    /// their saved row, and the saved rows whose entity is not there. All other rows can be
    /// restored by copying columns.
    pub fn compare(&self, live: impl Iterator<Item = Id>) -> (Vec<Id>, Vec<usize>) {
        let (mut strays, mut lost, mut row) = (Vec::new(), Vec::new(), 0);
        live.for_each(|id| {
            if self.ids.get(row) != Some(&id) {
                strays.push(id);
                lost.extend((row < self.ids.len()).then_some(row));
            }
            row += 1;
        });
        lost.extend(row..self.ids.len());
        (strays, lost)
    }
}

/// Copies as many rows as both columns have.
pub fn overwrite<T: Copy>(column: &mut [T], saved: &[T]) {
    let rows = column.len().min(saved.len());
    column[..rows].copy_from_slice(&saved[..rows]);
}
