//! The fragment types that a world has registered. A tag is a fragment whose size is zero.

use std::any::{TypeId, type_name};
use std::borrow::Cow;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use atomic_refcell::AtomicRefCell;

use crate::declaration::{Declaration, Role};
use crate::store::Element;
use crate::{Channel, Map, Ref, RefMut, Schema, TypeMap};

/// A position in [`Fragments`]. Peers may give one type different ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FragmentId(u32);

impl FragmentId {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct FragmentType {
    pub(crate) element: Arc<Element>,
    /// The stable name if the type has a channel, else the compiler's.
    pub(crate) name: Cow<'static, str>,
    pub(crate) channel: Option<Channel>,
    declaration: Option<&'static Declaration>,
    schema: OnceLock<Option<Arc<Schema>>>,
    /// Guards every value of this type: code that reads or writes one through `&World` holds this lock.
    lock: AtomicRefCell<()>,
}

impl FragmentType {
    #[inline]
    pub(crate) fn is_per_peer(&self) -> bool {
        self.channel.is_some_and(Channel::is_per_peer)
    }

    /// Its fields, if it is plain data or a buffer.
    pub(crate) fn schema(&self) -> Option<&Arc<Schema>> {
        self.schema.get_or_init(|| self.declaration?.schema().map(Arc::new)).as_ref()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn read(&self) -> Ref<'_, ()> {
        Ref::new(&self.lock, &self.name)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn write(&self) -> RefMut<'_, ()> {
        RefMut::new(&self.lock, &self.name)
    }
}

#[derive(Debug, Default)]
pub struct Fragments {
    types: Vec<FragmentType>,
    ids: TypeMap<FragmentId>,
    /// The first type to be registered with each stable name.
    by_name: Map<Cow<'static, str>, FragmentId>,
    /// Whether any entity can have a parent or children.
    pub(crate) has_links: bool,
}

impl Fragments {
    #[inline]
    pub(crate) fn id(&self, type_id: TypeId) -> Option<FragmentId> {
        self.ids.get(&type_id).copied()
    }

    #[inline]
    pub(crate) fn of<T: 'static>(&self) -> Option<FragmentId> {
        self.id(TypeId::of::<T>())
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = FragmentId> + use<> {
        (0..self.types.len() as u32).map(FragmentId)
    }

    /// The registered type with this stable name.
    pub(crate) fn named(&self, name: &str) -> Option<FragmentId> {
        self.by_name.get(name).copied()
    }

    #[inline]
    pub(crate) fn register<T: Send + Sync + 'static>(&mut self) -> FragmentId {
        self.of::<T>()
            .unwrap_or_else(|| self.add(TypeId::of::<T>(), type_name::<T>(), Element::of::<T>()))
    }

    /// The `sim` or `net` type with this stable name. It is registered if need be.
    pub(crate) fn register_named(&mut self, name: &str) -> Option<FragmentId> {
        self.named(name).or_else(|| {
            let declaration = Declaration::only(name, Role::Fragment)?;
            Some(self.add(declaration.type_id, declaration.name, declaration.element()?))
        })
    }

    /// The schema of the type that [`register_named`](Self::register_named) would find.
    pub(crate) fn schema(&self, name: &str) -> Option<Arc<Schema>> {
        match self.named(name) {
            Some(id) => self[id].schema().cloned(),
            None => Declaration::only(name, Role::Fragment)?.schema().map(Arc::new),
        }
    }

    /// Adds a type that has no Rust type. No other may have its name.
    pub(crate) fn define(&mut self, schema: Arc<Schema>) -> FragmentId {
        self.push(FragmentType {
            element: Arc::new(Element::bytes(schema.size())),
            name: schema.name().to_owned().into(),
            channel: Some(schema.channel()),
            declaration: None,
            schema: OnceLock::from(Some(schema)),
            lock: AtomicRefCell::new(()),
        })
    }

    /// Whether the type is `net` or `local`. It need not be registered.
    #[inline]
    pub(crate) fn is_per_peer(&self, type_id: TypeId) -> bool {
        match self.id(type_id) {
            Some(id) => self[id].is_per_peer(),
            None => Declaration::find(type_id, Role::Fragment)
                .is_some_and(|declaration| declaration.channel.is_per_peer()),
        }
    }

    /// Sorts types by stable name. Types with none come first, in the order of their first use.
    pub(crate) fn sort_key(&self, id: FragmentId) -> (Option<&str>, FragmentId) {
        (self[id].channel.map(|_| &*self[id].name), id)
    }

    #[cold]
    fn add(&mut self, type_id: TypeId, name: &'static str, opaque: Element) -> FragmentId {
        let declaration = Declaration::find(type_id, Role::Fragment);
        let id = self.push(FragmentType {
            element: Arc::new(declaration.and_then(Declaration::element).unwrap_or(opaque)),
            name: declaration.map_or(name, |declaration| declaration.name).into(),
            channel: declaration.map(|declaration| declaration.channel),
            declaration,
            schema: OnceLock::new(),
            lock: AtomicRefCell::new(()),
        });
        self.has_links |= type_id == TypeId::of::<crate::Parent>();
        self.ids.insert(type_id, id);
        id
    }

    fn push(&mut self, fragment: FragmentType) -> FragmentId {
        let id = FragmentId(self.types.len() as u32);
        if fragment.channel.is_some() {
            self.by_name.entry(fragment.name.clone()).or_insert(id);
        }
        self.types.push(fragment);
        id
    }
}

impl Index<FragmentId> for Fragments {
    type Output = FragmentType;

    #[inline]
    fn index(&self, id: FragmentId) -> &FragmentType {
        &self.types[id.index()]
    }
}
