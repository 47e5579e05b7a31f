//! Appends rows for new entities.
#![expect(unsafe_code, reason = "writes rows before they count")]

use std::any::TypeId;
use std::ptr::NonNull;

use super::side::SideTables;
use super::{Batch, Block, Location, Member, Store, Values};
use crate::bundle::{MAX_MEMBERS, Receiver};
use crate::fragment::{FragmentId, Fragments};
use crate::{Bundle, Entity, TypeMap};

/// Where the members of one bundle type go.
struct BundleLayout {
    archetype: usize,
    fragments: Vec<FragmentId>,
    /// `SIDE_TABLE` for a member that goes to a side table.
    columns: [u32; MAX_MEMBERS],
    has_sides: bool,
}

const SIDE_TABLE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct BundleLayouts {
    all: Vec<BundleLayout>,
    by_type: TypeMap<usize>,
    /// The entry of `by_type` last used.
    recent: Option<(TypeId, usize)>,
}

/// A value for a new entity, in a list of one.
pub(crate) enum Source<'a> {
    /// Cloned for each entity. Nothing can write it, as it is in no world.
    Cloned(&'a Values),
    /// Moved into the first entity.
    Moved(Values),
}

impl Store {
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B, fragments: &mut Fragments) -> Entity {
        let layout = self.layout::<B>(fragments);
        let BundleLayout { archetype, columns, has_sides, .. } = self.layouts.all[layout];
        if has_sides {
            return self.spawn_with_sides(bundle, fragments);
        }
        let (block, now) = (self.make_room(archetype, 1, fragments), self.now());
        let rows = &mut self.blocks[block];
        let (row, columns) = (rows.len(), starts::<B>(rows, columns));
        let entity = self.ids.allocate(Location { block, row });
        rows.reshaped = now;
        rows.entities.push(entity);
        bundle.unpack(&mut BatchRow { columns: columns.iter(), row });
        entity
    }

    #[inline(never)]
    fn spawn_with_sides<B: Bundle>(&mut self, bundle: B, fragments: &mut Fragments) -> Entity {
        let layout = self.layout::<B>(fragments);
        let block = self.make_room(self.layouts.all[layout].archetype, 1, fragments);
        let (now, layout) = (self.now(), &self.layouts.all[layout]);
        let rows = &mut self.blocks[block];
        let entity = self.ids.allocate(Location { block, row: rows.len() });
        // SAFETY: the block has room, and the bundle fills every column of the layout's archetype.
        unsafe { write_row(bundle, layout, rows, entity, &mut self.sides, fragments) };
        rows.entities.push(entity);
        rows.reshaped = now;
        entity
    }

    /// If the iterator panics, the entities made so far stay.
    #[inline]
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl Iterator<Item = B>,
        fragments: &mut Fragments,
    ) -> Batch {
        let layout = self.layout::<B>(fragments);
        let BundleLayout { archetype, columns, has_sides, .. } = self.layouts.all[layout];
        if has_sides {
            // `collect` would allocate by the iterator's hint, which may be absurd.
            let mut entities = Vec::new();
            bundles.for_each(|bundle| entities.push(self.spawn(bundle, fragments)));
            return Batch::listing(entities);
        }
        let mut bundles = bundles.fuse();
        self.ids.reserve(bundles.size_hint().0);
        let mut batch = Batch::default();
        while let Some(first) = bundles.next() {
            let block =
                self.make_room(archetype, bundles.size_hint().0.saturating_add(1), fragments);
            let rows = &self.blocks[block];
            let (start, end) = (rows.len(), rows.capacity);
            let columns = starts::<B>(rows, columns);
            let mut run = WrittenRows { store: self, batch: &mut batch, block, rows: 1 };
            // Each row is within the capacity. When `run` is dropped, the written rows get their ids.
            first.unpack(&mut BatchRow { columns: columns.iter(), row: start });
            let mut written = RowCounter(&mut run.rows, 1);
            for (row, bundle) in (start + 1..end).zip(&mut bundles) {
                bundle.unpack(&mut BatchRow { columns: columns.iter(), row });
                written.1 += 1;
            }
        }
        batch
    }

    /// Makes an entity for each bundle, and appends it to `entities`. It also gets the `pooled`
    /// members, and each of `values` whose type the bundle lacks. None of those may clash with another.
    pub fn spawn_composed<B: Bundle>(
        &mut self,
        bundles: impl Iterator<Item = B>,
        mut values: Vec<(FragmentId, Source<'_>)>,
        pooled: Vec<Member>,
        entities: &mut Vec<Entity>,
        fragments: &mut Fragments,
    ) {
        let own = B::register(fragments);
        values.retain(|(fragment, _)| !own.contains(fragment));
        let layout = self.new_layout(own, values.iter().map(|it| it.0), pooled, fragments);
        let column = |fragment: FragmentId| self.archetypes[layout.archetype].column(fragment);
        let columns: Vec<_> = values.iter().map(|&(fragment, _)| column(fragment)).collect();

        for bundle in bundles {
            let block = self.make_room(layout.archetype, 1, fragments);
            // If a `Clone` panics, `partial` drops the row's values, and `run` retires an empty block.
            let run = WrittenRows { store: self, batch: &mut Batch::default(), block, rows: 0 };
            let (rows, mut side_values) = (&run.store.blocks[block], Vec::new());
            let mut partial = PartialRow { block: rows, columns: &columns, written: 0 };
            for ((fragment, source), column) in values.iter_mut().zip(&columns) {
                // SAFETY: the row is past the end, and will count; `Source` says nothing writes it.
                unsafe {
                    match (source, column.map(|at| &rows.columns[at])) {
                        (Source::Cloned(prototype), Some(to)) => {
                            prototype.clone_to(0, to, rows.len())
                        }
                        (Source::Moved(value), Some(to)) => value.pop_to(to, rows.len()),
                        (Source::Cloned(prototype), None) => side_values.push((
                            *fragment,
                            prototype.clone_one(0, &fragments[*fragment].element),
                        )),
                        (Source::Moved(value), None) => {
                            side_values.push((*fragment, value.swap_remove(0)))
                        }
                    }
                }
                partial.written += 1;
            }
            std::mem::forget(partial);
            let Store { ids, blocks, sides, .. } = &mut *run.store;
            let entity = ids.allocate(Location { block, row: blocks[block].len() });
            // SAFETY: the block has room, and the bundle fills the columns that are left.
            unsafe { write_row(bundle, &layout, &blocks[block], entity, sides, fragments) };
            blocks[block].entities.push(entity);
            side_values
                .into_iter()
                .for_each(|(id, value)| sides.table(id, fragments).push_untyped(entity, value));
            entities.push(entity);
        }
    }

    #[inline(always)]
    fn layout<B: Bundle>(&mut self, fragments: &mut Fragments) -> usize {
        match self.layouts.recent {
            Some((recent, layout)) if recent == TypeId::of::<B>() => layout,
            _ => self.find_layout(TypeId::of::<B>(), B::register, fragments),
        }
    }

    #[inline(never)]
    fn find_layout(
        &mut self,
        bundle: TypeId,
        register: fn(&mut Fragments) -> Vec<FragmentId>,
        fragments: &mut Fragments,
    ) -> usize {
        let number = self.layouts.by_type.get(&bundle).copied().unwrap_or_else(|| {
            let layout =
                self.new_layout(register(fragments), std::iter::empty(), Vec::new(), fragments);
            self.layouts.by_type.insert(bundle, self.layouts.all.len());
            self.layouts.all.push(layout);
            self.layouts.all.len() - 1
        });
        self.layouts.recent.insert((bundle, number)).1
    }

    fn new_layout(
        &mut self,
        own: Vec<FragmentId>,
        others: impl Iterator<Item = FragmentId>,
        mut members: Vec<Member>,
        fragments: &Fragments,
    ) -> BundleLayout {
        let all: Vec<_> = own.iter().copied().chain(others).collect();
        for (at, fragment) in all.iter().enumerate() {
            let name = &fragments[*fragment].name;
            assert!(!all[..at].contains(fragment), "the bundle has `{name}` twice");
        }
        members.extend(all.into_iter().filter(|&id| !self.is_side(id, fragments)).map(Member::row));
        let archetype = self.archetypes.of(members, fragments);
        let column = |at: usize| Some(self.archetypes[archetype].column(*own.get(at)?)? as u32);
        let columns = std::array::from_fn(|at| column(at).unwrap_or(SIDE_TABLE));
        let has_sides = columns[..own.len()].contains(&SIDE_TABLE);
        BundleLayout { archetype, fragments: own, columns, has_sides }
    }
}

/// Where each member's column starts. The entries past a bundle's length are never used.
#[inline(always)]
fn starts<B: Bundle>(block: &Block, columns: [u32; MAX_MEMBERS]) -> [NonNull<u8>; MAX_MEMBERS] {
    let mut starts = [NonNull::dangling(); MAX_MEMBERS];
    for member in 0..B::LEN {
        starts[member] = block.columns[columns[member] as usize].data();
    }
    starts
}

/// Rows written past the end of a block. When this is dropped, even by a panic, it gives them ids.
struct WrittenRows<'a> {
    store: &'a mut Store,
    batch: &'a mut Batch,
    block: usize,
    rows: usize,
}

impl Drop for WrittenRows<'_> {
    fn drop(&mut self) {
        let now = self.store.now();
        let block = &mut self.store.blocks[self.block];
        self.store.ids.allocate_many(self.block, self.rows, &mut block.entities, self.batch);
        block.reshaped = now;
        self.store.retire_if_empty(self.block);
    }
}

/// The row just past the end of a block, which has a value in the first `written` of `columns`.
struct PartialRow<'a> {
    block: &'a Block,
    /// `None` stands for a value that goes to a side table.
    columns: &'a [Option<usize>],
    written: usize,
}

impl Drop for PartialRow<'_> {
    fn drop(&mut self) {
        for &column in self.columns[..self.written].iter().flatten() {
            // SAFETY: what the struct says of its fields, and the row never comes to count.
            unsafe { self.block.columns[column].drop_rows(self.block.len(), 1) };
        }
    }
}

/// A count that can stay in a register, and is stored when dropped.
struct RowCounter<'a>(&'a mut usize, usize);

impl Drop for RowCounter<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.0 = self.1;
    }
}

/// Writes a bundle with no side members. `columns` has the start of each member's own column, and
/// `row` is within their capacity.
struct BatchRow<'a> {
    columns: std::slice::Iter<'a, NonNull<u8>>,
    row: usize,
}

impl Receiver for BatchRow<'_> {
    #[inline(always)]
    fn receive<T: Send + Sync + 'static>(&mut self, value: T) {
        let column = self.columns.next().expect("a bundle has at most `MAX_MEMBERS`");
        // SAFETY: what the struct says of its fields.
        unsafe { column.cast::<T>().add(self.row).write(value) };
    }
}

/// Writes a bundle past the end of a block, and its side members to their tables.
///
/// # Safety
/// The layout was made for `B`, and the block is of its archetype and not full.
#[inline]
unsafe fn write_row<B: Bundle>(
    bundle: B,
    layout: &BundleLayout,
    block: &Block,
    entity: Entity,
    sides: &mut SideTables,
    fragments: &Fragments,
) {
    struct Row<'a> {
        member: usize,
        layout: &'a BundleLayout,
        block: &'a Block,
        entity: Entity,
        sides: &'a mut SideTables,
        fragments: &'a Fragments,
    }

    impl Receiver for Row<'_> {
        #[inline]
        fn receive<T: Send + Sync + 'static>(&mut self, value: T) {
            match self.block.columns.get(self.layout.columns[self.member] as usize) {
                // SAFETY: the promise made to `write_row`.
                Some(column) => unsafe {
                    column.data().cast::<T>().add(self.block.len()).write(value)
                },
                None => self
                    .sides
                    .table(self.layout.fragments[self.member], self.fragments)
                    .push(self.entity, value),
            }
            self.member += 1;
        }
    }

    bundle.unpack(&mut Row { member: 0, layout, block, entity, sides, fragments });
}
