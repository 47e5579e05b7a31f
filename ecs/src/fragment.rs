//! The fragment types that a world has met. A tag is a fragment whose size is zero.

use std::any::{TypeId, type_name};
use std::ops::Index;

use atomic_refcell::AtomicRefCell;

use crate::declaration::{Declaration, Role};
use crate::store::Element;
use crate::{Map, Ref, RefMut};

/// A position in [`Fragments`]. Peers may number alike types differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FragmentId(u32);

#[derive(Debug)]
pub struct FragmentType {
    pub(crate) element: Element,
    pub declaration: Option<&'static Declaration>,
    /// The stable name if the type declares one, else the compiler's.
    pub name: &'static str,
    /// Stands for every column of this type: whoever reads or writes one through a shared world
    /// holds this in the same way.
    lock: AtomicRefCell<()>,
}

impl FragmentType {
    #[inline]
    pub fn is_per_peer(&self) -> bool {
        self.declaration.is_some_and(|declaration| declaration.channel.is_per_peer())
    }

    #[inline]
    #[track_caller]
    pub fn read(&self) -> Ref<'_, ()> {
        Ref::new(&self.lock, self.name)
    }

    #[track_caller]
    pub fn write(&self) -> RefMut<'_, ()> {
        RefMut::new(&self.lock, self.name)
    }
}

#[derive(Debug, Default)]
pub struct Fragments {
    types: Vec<FragmentType>,
    ids: Map<TypeId, FragmentId>,
}

impl Fragments {
    #[inline]
    pub(crate) fn id(&self, type_id: TypeId) -> Option<FragmentId> {
        self.ids.get(&type_id).copied()
    }

    /// The type that declares this stable name.
    pub(crate) fn named(&self, name: &str) -> Option<FragmentId> {
        let declares = |each: &FragmentType| each.declaration.is_some() && each.name == name;
        self.types.iter().position(declares).map(|at| FragmentId(at as u32))
    }

    #[inline]
    pub(crate) fn register<T: Send + Sync + 'static>(&mut self) -> FragmentId {
        *self.ids.entry(TypeId::of::<T>()).or_insert_with(|| {
            let declaration = Declaration::find(TypeId::of::<T>(), Role::Fragment);
            self.types.push(FragmentType {
                element: Element::of::<T>(),
                declaration,
                name: declaration.map_or(type_name::<T>(), |declaration| declaration.name),
                lock: AtomicRefCell::new(()),
            });
            FragmentId(self.types.len() as u32 - 1)
        })
    }

    /// Whether the type is `net` or `local`. The answer is the same before the world meets it.
    #[inline]
    pub(crate) fn is_per_peer(&self, type_id: TypeId) -> bool {
        match self.id(type_id) {
            Some(id) => self[id].is_per_peer(),
            None => Declaration::find(type_id, Role::Fragment)
                .is_some_and(|declaration| declaration.channel.is_per_peer()),
        }
    }

    /// Orders types by stable name, after those that have none, which go by first use.
    pub(crate) fn sort_key(&self, id: FragmentId) -> (Option<&'static str>, FragmentId) {
        (self[id].declaration.map(|declaration| declaration.name), id)
    }
}

impl Index<FragmentId> for Fragments {
    type Output = FragmentType;

    #[inline]
    fn index(&self, id: FragmentId) -> &FragmentType {
        &self.types[id.0 as usize]
    }
}
