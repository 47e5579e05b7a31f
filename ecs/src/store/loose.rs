//! The values of one entity that is in no world, each of a different fragment, in one reusable allocation.
//!
//! Invariant: each entry's offset is aligned for its type, lies within the memory, and holds a value.
#![expect(unsafe_code, reason = "owns values of several types in untyped memory")]

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use smallvec::SmallVec;

use super::column::copy_values;
use super::transition::Route;
use super::{Change, Store};
use crate::bundle::Members;
use crate::fragment::{FragmentId, FragmentType, Fragments};
use crate::type_info::TypeInfo;
use crate::unwind::visit_all;
use crate::{Entity, Schema};

/// How any world can find a value's fragment.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Type(&'static TypeInfo),
    /// It was defined at run time, or so far has been met only by name.
    Name(Arc<Schema>),
}

#[derive(Debug)]
struct Entry {
    type_id: Option<TypeId>,
    offset: usize,
    layout: Layout,
    drop: Option<unsafe fn(*mut u8, usize)>,
    origin: Origin,
}

#[derive(Debug)]
pub(crate) struct Loose {
    data: NonNull<u8>,
    layout: Layout,
    used: usize,
    entries: Vec<Entry>,
}

// SAFETY: it owns its memory, and every fragment is `Send + Sync`.
unsafe impl Send for Loose {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loose {}

impl Default for Loose {
    fn default() -> Self {
        Self {
            data: NonNull::dangling(),
            layout: Layout::new::<()>(),
            used: 0,
            entries: Vec::new(),
        }
    }
}

impl Loose {
    /// In bytes.
    pub fn capacity(&self) -> usize {
        self.layout.size()
    }

    pub fn origins(&self) -> impl ExactSizeIterator<Item = &Origin> {
        self.entries.iter().map(|entry| &entry.origin)
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the invariant, and the entry is of this type.
        Some(unsafe {
            self.address(&self.entries[self.position(TypeId::of::<T>())?]).cast::<T>().as_ref()
        })
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: as in `get`, and `self` is borrowed exclusively.
        Some(unsafe {
            self.address(&self.entries[self.position(TypeId::of::<T>())?]).cast::<T>().as_mut()
        })
    }

    /// Adds a value, in place of any of the same type.
    #[inline]
    pub fn put<T: Send + Sync + 'static>(&mut self, value: T) {
        if let Some(earlier) = self.get_mut() {
            return *earlier = value;
        }
        // SAFETY: the contract of `Element::drop`, for one value.
        let drop: unsafe fn(*mut u8, usize) =
            |value, _| unsafe { value.cast::<T>().drop_in_place() };
        let (drop, origin) =
            (std::mem::needs_drop::<T>().then_some(drop), || Origin::Type(TypeInfo::of::<T>()));
        // SAFETY: the place was made for this type.
        unsafe {
            self.add(Some(TypeId::of::<T>()), Layout::new::<T>(), drop, origin)
                .cast::<T>()
                .write(value)
        };
    }

    /// Adds each member of a bundle, in place of any of the same type.
    pub fn put_all<I: Members>(&mut self, bundle: I) {
        let types = I::types();
        types.iter().for_each(|info| self.discard(info.id));
        let first = self.entries.len();
        for info in &types {
            let element = (info.element)();
            self.add(Some(info.id), element.layout, element.drop, || Origin::Type(info));
        }
        // SAFETY: each place was made for its member. A type that is there twice is refused by a spawn or an insert.
        unsafe {
            bundle.write(I::starts(first, &|at| self.address(&self.entries[at]).as_ptr()), 0)
        };
    }

    pub fn take<T: 'static>(&mut self) -> Option<T> {
        let entry = self.unlist(TypeId::of::<T>())?;
        // SAFETY: the entry held a `T`, and no longer counts.
        Some(unsafe { self.address(&entry).cast::<T>().read() })
    }

    /// Drops the value of a type, if there is one.
    pub fn discard(&mut self, type_id: TypeId) {
        if let Some(entry) = self.unlist(type_id)
            && let Some(drop) = entry.drop
        {
            // SAFETY: the entry held a value, and no longer counts.
            unsafe { drop(self.address(&entry).as_ptr(), 1) };
        }
    }

    /// Drops every value, even if one panics.
    #[inline]
    pub fn clear(&mut self) {
        let data = self.data;
        self.used = 0;
        if self.entries.is_empty() {
            return;
        }
        visit_all(self.entries.drain(..), |entry| {
            // SAFETY: the entry held a value, and no longer counts.
            entry.drop.inspect(|drop| unsafe { drop(data.add(entry.offset).as_ptr(), 1) });
        });
    }

    /// Appends the id of each value's fragment, which is registered if need be.
    #[track_caller]
    pub fn register(&self, fragments: &mut Fragments, ids: &mut SmallVec<[FragmentId; 16]>) {
        for entry in &self.entries {
            ids.push(match &entry.origin {
                Origin::Type(info) => fragments.register_type(info),
                Origin::Name(schema) => fragments.register_schema(schema),
            });
        }
    }

    /// # Safety
    /// The address has a value of this fragment, which its owner gives up. The list has none.
    #[inline(always)]
    pub(super) unsafe fn adopt(&mut self, fragment: &FragmentType, value: *mut u8) {
        let element = &fragment.element;
        let place = self.add(element.type_id, element.layout, element.drop, || fragment.origin());
        // SAFETY: the caller's promise, and the place was made for this type.
        unsafe { copy_values(element.layout.size(), [(value, place)]) };
    }

    /// Moves each value to the next address.
    ///
    /// # Safety
    /// There is an address for each value, with room for it. The caller then owns them.
    #[inline]
    unsafe fn move_out(&mut self, places: impl Iterator<Item = *mut u8>) {
        for (entry, place) in self.entries.iter().zip(places) {
            // SAFETY: the caller's promise.
            unsafe { copy_values(entry.layout.size(), [(self.address(entry).as_ptr(), place)]) };
        }
        self.entries.clear();
        self.used = 0;
    }

    /// Takes out the entry of a type. Its value stays where it is until another is added.
    fn unlist(&mut self, type_id: TypeId) -> Option<Entry> {
        Some(self.entries.remove(self.position(type_id)?))
    }

    #[inline]
    fn position(&self, type_id: TypeId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.type_id == Some(type_id))
    }

    #[inline]
    fn address(&self, entry: &Entry) -> NonNull<u8> {
        // SAFETY: the invariant.
        unsafe { self.data.add(entry.offset) }
    }

    /// Makes an entry. The caller must write its value before anything can panic.
    #[inline(always)]
    fn add(
        &mut self,
        type_id: Option<TypeId>,
        layout: Layout,
        drop: Option<unsafe fn(*mut u8, usize)>,
        origin: impl FnOnce() -> Origin,
    ) -> *mut u8 {
        if self.used + layout.align() + layout.size() > self.layout.size()
            || layout.align() > self.layout.align()
        {
            self.repack(layout);
        }
        // `push` would make the entry on the stack first, and to copy it from there stalls the processor.
        self.entries.reserve(1);
        let (origin, offset, count) = (origin(), aligned(self.used, layout), self.entries.len());
        self.used = offset + layout.size();
        // SAFETY: there is room for the entry, which is written before it counts.
        unsafe {
            self.entries.as_mut_ptr().add(count).write(Entry {
                type_id,
                offset,
                layout,
                drop,
                origin,
            });
            self.entries.set_len(count + 1);
        }
        self.data.as_ptr().wrapping_add(offset)
    }

    /// Moves the values to new memory, with no gaps where others were, and with room for one more of this layout.
    #[cold]
    fn repack(&mut self, next: Layout) {
        let layouts = || self.entries.iter().map(|entry| entry.layout).chain([next]);
        let size = 2 * layouts().map(|it| it.size() + it.align()).sum::<usize>();
        let align = layouts().map(|it| it.align()).fold(self.layout.align().max(16), usize::max);
        let layout =
            Layout::from_size_align(size.max(256), align).expect("an entity fits in memory");
        // SAFETY: the size is not zero.
        let data = NonNull::new(unsafe { alloc::alloc(layout) })
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        let old = Memory(
            std::mem::replace(&mut self.data, data),
            std::mem::replace(&mut self.layout, layout),
        );
        self.used = 0;
        for entry in &mut self.entries {
            let offset = aligned(self.used, entry.layout);
            // SAFETY: the invariant, and the new memory has room for every entry with its padding.
            unsafe {
                ptr::copy_nonoverlapping(
                    old.0.add(entry.offset).as_ptr(),
                    data.add(offset).as_ptr(),
                    entry.layout.size(),
                )
            };
            (entry.offset, self.used) = (offset, offset + entry.layout.size());
        }
    }
}

/// The same as `next_multiple_of`, which would divide.
#[inline]
fn aligned(offset: usize, layout: Layout) -> usize {
    (offset + layout.align() - 1) & !(layout.align() - 1)
}

impl Drop for Loose {
    fn drop(&mut self) {
        let _memory = Memory(self.data, self.layout);
        self.clear();
    }
}

/// An allocation that is freed when this is dropped, even by a panic.
struct Memory(NonNull<u8>, Layout);

impl Drop for Memory {
    fn drop(&mut self) {
        if self.1.size() > 0 {
            // SAFETY: `repack` allocated it with this layout.
            unsafe { alloc::dealloc(self.0.as_ptr(), self.1) };
        }
    }
}

impl Store {
    /// Moves all values to a living entity, or else to a new one, and returns that. `added` is what `register` gave.
    #[track_caller]
    pub fn put_loose(
        &mut self,
        entity: Option<Entity>,
        loose: &mut Loose,
        added: &[FragmentId],
        fragments: &Fragments,
    ) -> Entity {
        let fits = |(entry, &id): (&Entry, &FragmentId)| {
            (entry.type_id, entry.layout)
                == (fragments[id].element.type_id, fragments[id].element.layout)
        };
        assert!(added.len() == loose.entries.len() && loose.entries.iter().zip(added).all(fits));
        let change = Change { added, ..Change::default() };
        // SAFETY: each value is of its fragment, and is written as `stage` asks. `loose` gives them up.
        unsafe {
            let staging = match entity {
                Some(entity) => self.stage_change(entity, change, fragments),
                None => {
                    let number = self.transition(None, change, fragments);
                    if self.transitions.all[number].route == Route::Move {
                        let block = self.make_room(self.transitions.all[number].to, 1, fragments);
                        let (rows, parts) =
                            (&self.blocks[block], &self.transitions.all[number].added);
                        loose.move_out(
                            parts.iter().map(|it| rows.columns[it.to as usize].address(rows.len())),
                        );
                        return self.add_row(block);
                    }
                    self.stage(None, number, fragments)
                }
            };
            loose.move_out(staging.added.iter().copied());
            self.commit(staging, fragments)
        }
    }
}
