//! The fragment types that a world has registered. A tag is a fragment whose size is zero.

use std::any::{TypeId, type_name};
use std::borrow::Cow;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use crate::declaration::{Declaration, Role};
use crate::lock::{Claim, Lock};
use crate::relations::RelationType;
use crate::store::{Element, Origin, Transition};
use crate::type_info::{TypeInfo, check_fragment_type};
use crate::world::Watch;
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
    pub(crate) lock: Lock,
    pub(crate) watch: Watch,
    /// The relation of which it holds one end.
    pub(crate) relation: Option<&'static RelationType>,
    /// `None` if it was registered by name.
    info: Option<&'static TypeInfo>,
}

impl FragmentType {
    #[inline]
    pub(crate) fn is_per_peer(&self) -> bool {
        self.channel.is_some_and(Channel::is_per_peer)
    }

    /// Whether it holds the source's end of a relation.
    pub(crate) fn holds_targets(&self) -> bool {
        self.relation.is_some_and(|relation| Some(relation.targets) == self.element.type_id())
    }

    /// The compiler's name for it, or else its stable name.
    pub(crate) fn type_name(&self) -> &'static str {
        let declared = self.declaration.map_or("a run-time fragment", |it| it.name);
        self.info.map_or(declared, |info| (info.name)())
    }

    #[inline]
    pub(crate) fn origin(&self) -> Origin {
        let by_name = || Origin::Name(Arc::clone(self.schema().expect("only a schema has a name")));
        self.info.map_or_else(by_name, Origin::Type)
    }

    /// Its fields, if it is plain data or a buffer.
    pub(crate) fn schema(&self) -> Option<&Arc<Schema>> {
        self.schema.get_or_init(|| self.declaration?.schema().map(Arc::new)).as_ref()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn read(&self) -> Ref<'_, ()> {
        Ref::holding(self.lock.guard(Claim::whole(false), &self.name, |_, _| true))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn write(&self) -> RefMut<'_, ()> {
        RefMut::holding(self.lock.guard(Claim::whole(true), &self.name, |_, _| true))
    }
}

#[derive(Debug, Default)]
pub struct Fragments {
    types: Vec<FragmentType>,
    ids: TypeMap,
    /// The first type to be registered with each stable name.
    by_name: Map<Cow<'static, str>, FragmentId>,
    /// The fragments of each pair of bundles that a command has exchanged.
    pairs: Map<TypeId, [SmallVec<[FragmentId; 8]>; 2]>,
    /// All that is watched of any fragment.
    pub(crate) watch: Watch,
}

impl Fragments {
    #[inline(always)]
    pub(crate) fn id(&self, type_id: TypeId) -> Option<FragmentId> {
        self.ids.get(type_id).map(FragmentId)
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

    /// The id of a type that the caller has named. Panics if no fragment can have that type.
    #[inline]
    #[track_caller]
    pub(crate) fn asked<T: 'static>(&self) -> Option<FragmentId> {
        let id = self.of::<T>();
        if id.is_none() {
            check_fragment_type(TypeId::of::<T>(), type_name::<T>());
        }
        id
    }

    pub(crate) fn stable_name(&self, type_id: TypeId) -> Option<&'static str> {
        Declaration::find(type_id, Role::Fragment).map(|declaration| declaration.name)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn register<T: Send + Sync + 'static>(&mut self) -> FragmentId {
        self.register_type(TypeInfo::of::<T>())
    }

    #[inline]
    #[track_caller]
    pub(crate) fn register_type(&mut self, info: &'static TypeInfo) -> FragmentId {
        match self.id(info.id) {
            Some(id) => id,
            None => self.add_type(info),
        }
    }

    #[track_caller]
    pub(crate) fn register_all(
        &mut self,
        types: fn() -> Vec<&'static TypeInfo>,
    ) -> Vec<FragmentId> {
        let mut ids = Vec::new();
        for info in types() {
            ids.push(self.register_type(info));
        }
        ids
    }

    /// The fragments of two bundles, which are registered if need be.
    #[inline]
    #[track_caller]
    pub(crate) fn bundle_pair(
        &mut self,
        pair: TypeId,
        types: [fn() -> Vec<&'static TypeInfo>; 2],
    ) -> &[SmallVec<[FragmentId; 8]>; 2] {
        if !self.pairs.contains_key(&pair) {
            let lists = [self.register_all(types[0]).into(), self.register_all(types[1]).into()];
            self.pairs.insert(pair, lists);
        }
        &self.pairs[&pair]
    }

    /// The fragment that another world describes so. Panics if this world has another of its name.
    #[track_caller]
    pub(crate) fn register_schema(&mut self, schema: &Arc<Schema>) -> FragmentId {
        let name = schema.name();
        let id = self.register_named(name).unwrap_or_else(|| self.define(Arc::clone(schema)));
        assert!(self[id].schema() == Some(schema), "this world's `{name}` has other fields");
        id
    }

    pub(crate) fn watch_of(&self, fragments: impl Iterator<Item = FragmentId>) -> Watch {
        fragments.fold(Watch::NONE, |watch, id| watch | self[id].watch)
    }

    pub(crate) fn add_watch(&mut self, id: FragmentId, watch: Watch) {
        self.types[id.index()].watch |= watch;
        self.watch |= watch;
    }

    pub(crate) fn set_relation(&mut self, id: FragmentId, relation: &'static RelationType) {
        self.types[id.index()].relation = Some(relation);
        self.add_watch(id, Watch::LINK);
    }

    /// The types that hold either end of a relation.
    pub(crate) fn link_types(&self) -> impl Iterator<Item = TypeId> {
        self.types.iter().filter(|it| it.relation.is_some()).filter_map(|it| it.element.type_id())
    }

    /// Panics if any of these fragments, which are about to be added, holds one end of a relation.
    #[track_caller]
    pub(crate) fn refuse_links(&self, added: &[FragmentId]) {
        for &id in added {
            let name = &self[id].name;
            assert!(self[id].relation.is_none(), "only `link` or `set_parent` can add `{name}`");
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn refuse_links_in(&self, transition: &Transition) {
        if transition.watch.meets(Watch::LINK) {
            let (fragments, removed) = transition.fragments();
            self.refuse_links(&fragments[removed..]);
        }
    }

    /// The `sim` or `net` type with this stable name. It is registered if need be.
    pub(crate) fn register_named(&mut self, name: &str) -> Option<FragmentId> {
        self.named(name).or_else(|| {
            let declaration = Declaration::only(name, Role::Fragment)?;
            Some(self.add(declaration.type_id, declaration.name, declaration.element()?, None))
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
            lock: Lock::default(),
            watch: Watch::NONE,
            relation: None,
            info: None,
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
    #[track_caller]
    fn add_type(&mut self, info: &'static TypeInfo) -> FragmentId {
        check_fragment_type(info.id, (info.name)());
        self.add(info.id, (info.name)(), (info.element)(), Some(info))
    }

    fn add(
        &mut self,
        type_id: TypeId,
        name: &'static str,
        opaque: Element,
        info: Option<&'static TypeInfo>,
    ) -> FragmentId {
        let declaration = Declaration::find(type_id, Role::Fragment);
        let id = self.push(FragmentType {
            element: Arc::new(declaration.and_then(Declaration::element).unwrap_or(opaque)),
            name: declaration.map_or(name, |declaration| declaration.name).into(),
            channel: declaration.map(|declaration| declaration.channel),
            declaration,
            schema: OnceLock::new(),
            lock: Lock::default(),
            watch: Watch::NONE,
            relation: None,
            info,
        });
        if let Some(relation) = RelationType::holding(type_id) {
            self.set_relation(id, relation);
        }
        self.ids.insert(type_id, id.0);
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
