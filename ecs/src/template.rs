//! Kinds of entity that are put together at run time.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use crate::bundle::Members;
use crate::fragment::{FragmentId, Fragments};
use crate::store::{EntityList, Member, Place, Prototypes, Values};
use crate::type_info::TypeInfo;
use crate::unwind::finally;
use crate::{Batch, Bundle, Entity, ReflectError, Value, World};

/// A reusable piece of a [`Template`]: the fragments that one ability needs. A closure is one.
pub trait Trait {
    /// Adds this trait's fragments.
    fn apply(&self, template: &mut Template);
}

impl<F: Fn(&mut Template)> Trait for F {
    fn apply(&self, template: &mut Template) {
        self(template);
    }
}

/// A kind of entity: fragments with their default values, to be spawned in batches.
///
/// ```
/// use throng_ecs::{Template, Trait, World};
///
/// #[derive(Clone)]
/// struct Health(u32);
/// #[derive(Clone)]
/// struct Position(f32);
/// #[derive(Clone, PartialEq)]
/// struct TopSpeed(f32);
///
/// struct Walks(f32);
/// impl Trait for Walks {
///     fn apply(&self, template: &mut Template) {
///         template.with(Position(0.0)).constant(TopSpeed(self.0));
///     }
/// }
///
/// let mut soldier = Template::new();
/// soldier.with_trait(&Walks(3.0)).with(Health(100));
///
/// let mut world = World::new();
/// let rank = soldier.spawn(&mut world, (0..10).map(|file| (Position(file as f32),)))?;
/// let last = rank.last().unwrap();
/// assert_eq!((world.get::<Position>(last)?.0, world.get::<Health>(last)?.0), (9.0, 100));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A later value of a type takes the place of an earlier one. Cloning a template is cheap.
#[derive(Clone, Default)]
pub struct Template(Arc<Contents>);

#[derive(Clone, Default)]
struct Contents {
    /// No other contents have it, even after these are dropped. It is 0 until the first change.
    id: u64,
    typed: Vec<(&'static TypeInfo, Arc<Values>)>,
    named: Vec<String>,
    /// A named fragment, one of its fields, and the value.
    fields: Vec<(String, String, Value)>,
    flags: Vec<String>,
    pooled: Vec<Pooled>,
}

/// What a template's names stand for in one world.
#[derive(Default)]
struct Resolved {
    named: Vec<(FragmentId, Values)>,
    flags: Vec<FragmentId>,
}

#[derive(Clone)]
struct Pooled {
    type_id: TypeId,
    place: Place,
    intern: Arc<dyn Fn(&mut World) -> Member + Send + Sync>,
    prototype: Arc<Values>,
}

impl Template {
    /// A template with no fragments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fragment or tag, with the value that each entity gets a clone of.
    pub fn with<T: Clone + Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        let (info, prototype) = (TypeInfo::of::<T>(), Arc::new(Values::prototype(value)));
        self.edit().typed.retain(|(earlier, _)| earlier.id != info.id);
        self.edit().typed.push((info, prototype));
        self
    }

    /// Adds a fragment by name, with the value that [`World::insert_named`] gives it.
    #[cfg(feature = "derive")]
    pub fn with_named(&mut self, fragment: &str) -> &mut Self {
        self.edit().named.push(fragment.to_owned());
        self
    }

    /// Adds a fragment by name, and sets one of its fields. A typed value of it takes precedence.
    #[cfg(feature = "derive")]
    pub fn with_field(
        &mut self,
        fragment: &str,
        field: &str,
        value: impl Into<Value>,
    ) -> &mut Self {
        self.edit().fields.push((fragment.to_owned(), field.to_owned(), value.into()));
        self.with_named(fragment)
    }

    /// Turns on a flag that [`World::add_flag_named`] has added.
    #[cfg(feature = "derive")]
    pub fn with_flag(&mut self, flag: &str) -> &mut Self {
        self.edit().flags.push(flag.to_owned());
        self
    }

    /// Adds all that a trait does.
    pub fn with_trait(&mut self, piece: &(impl Trait + ?Sized)) -> &mut Self {
        piece.apply(self);
        self
    }

    /// Adds a shared fragment; see [`World::share`].
    pub fn shared<T: Clone + PartialEq + Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        self.pool(Place::Shared, value)
    }

    /// Adds a constant fragment; see [`World::share_constant`].
    pub fn constant<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        value: T,
    ) -> &mut Self {
        self.pool(Place::Constant, value)
    }

    /// Adds a chunk fragment; see [`World::add_per_chunk`].
    pub fn per_chunk<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        first: T,
    ) -> &mut Self {
        self.pool(Place::Chunk, first)
    }

    /// Makes an entity for each bundle of overrides. An override takes the place of the template's
    /// value of its type, or adds to the template. For none, pass `vec![(); count]`.
    ///
    /// It fails, and makes none, if one of the template's names or fields does not fit the world.
    #[inline]
    #[track_caller]
    pub fn spawn(
        &self,
        world: &mut World,
        overrides: impl IntoIterator<Item: Bundle>,
    ) -> Result<Batch, ReflectError> {
        let mut entities = SmallVec::new();
        self.spawn_silently(world, overrides.into_iter().map(Bundle::into_members), &mut entities)?;
        world.notify_spawned(&entities);
        world.apply_reactions();
        Ok(Batch::listing(entities))
    }

    /// Appends the new ids to `entities`, which is empty.
    #[inline]
    #[track_caller]
    #[expect(unsafe_code, reason = "trusts a recipe")]
    pub(crate) fn spawn_silently<I: Members>(
        &self,
        world: &mut World,
        overrides: impl Iterator<Item = I>,
        entities: &mut EntityList,
    ) -> Result<(), ReflectError> {
        world.check_change::<Entity>(Entity::NONE);
        let World { stores: [store, _], fragments, .. } = world;
        let Some(recipe) = store.recipes.get(self.recipe_key::<I>()) else {
            return self.resolve_and_spawn(world, overrides, entities);
        };
        let prototype = |at: usize| &*self.0.typed[at].1;
        for bundle in overrides {
            // SAFETY: the key names these very prototypes and this type of bundle. Nothing can write a prototype.
            entities.push(unsafe { store.spawn_by_recipe(recipe, bundle, prototype, fragments) });
        }
        Ok(())
    }

    #[inline]
    fn recipe_key<I: Members>(&self) -> (u64, TypeId) {
        (self.0.id, TypeId::of::<I>())
    }

    /// Also keeps the recipe, if the template has only typed values. What the others stand for can change in a restore.
    #[inline(never)]
    #[track_caller]
    fn resolve_and_spawn<I: Members>(
        &self,
        world: &mut World,
        overrides: impl Iterator<Item = I>,
        entities: &mut EntityList,
    ) -> Result<(), ReflectError> {
        let (mut resolved, mut prototypes) = (Resolved::default(), Prototypes::new());
        #[cfg(feature = "derive")]
        if !(self.0.named.is_empty() && self.0.flags.is_empty()) {
            self.resolve_names(world, &mut resolved)?;
        }
        self.list_prototypes(&mut world.fragments, &resolved.named, &mut prototypes);
        let mut members = SmallVec::<[Member; 4]>::new();
        self.0.pooled.iter().for_each(|pooled| members.push((pooled.intern)(world)));
        let is_all_typed = members.is_empty() && self.0.named.is_empty() && self.0.flags.is_empty();
        // If the iterator or a `Clone` panics, the entities made so far still get their flags.
        finally(
            &mut (world, entities),
            |(World { stores: [store, _], fragments, .. }, entities)| {
                let recipe =
                    store.spawn_composed(overrides, &mut prototypes, &members, entities, fragments);
                if let Some(recipe) = recipe.filter(|_| is_all_typed) {
                    store.recipes.insert(self.recipe_key::<I>(), recipe);
                }
            },
            |(world, entities)| {
                resolved.flags.iter().for_each(|&flag| world.turn_on(flag, entities))
            },
        );
        Ok(())
    }

    #[cfg(feature = "derive")]
    fn resolve_names(
        &self,
        world: &mut World,
        resolved: &mut Resolved,
    ) -> Result<(), ReflectError> {
        for name in &self.0.flags {
            resolved.flags.push(world.find_flag(name)?.0);
        }
        for name in &self.0.named {
            let fields = self.0.fields.iter().filter(|(fragment, ..)| fragment == name);
            resolved.named.push(
                world
                    .first_value(name, fields.map(|(_, field, value)| (field.as_str(), *value)))?,
            );
        }
        Ok(())
    }

    /// A typed value takes precedence over a named one.
    #[track_caller]
    fn list_prototypes<'a>(
        &'a self,
        fragments: &mut Fragments,
        named: &'a [(FragmentId, Values)],
        prototypes: &mut Prototypes<'a>,
    ) {
        for (info, prototype) in &self.0.typed {
            prototypes.push((fragments.register_type(info), prototype));
        }
        for (fragment, value) in named {
            if prototypes.iter().all(|(other, _)| other != fragment) {
                prototypes.push((*fragment, value));
            }
        }
    }

    /// Each typed value, as a list of one.
    pub(crate) fn prototypes(&self) -> impl Iterator<Item = (TypeId, &Values)> {
        let pooled = self.0.pooled.iter().map(|pooled| (pooled.type_id, &*pooled.prototype));
        self.0.typed.iter().map(|(info, prototype)| (info.id, &**prototype)).chain(pooled)
    }

    /// Whether one is an unchanged clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn edit(&mut self) -> &mut Contents {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let contents = Arc::make_mut(&mut self.0);
        contents.id = NEXT_ID.fetch_add(1, Relaxed);
        contents
    }

    fn pool<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        place: Place,
        value: T,
    ) -> &mut Self {
        let (type_id, prototype) = (TypeId::of::<T>(), Arc::new(Values::one(value.clone())));
        let intern = Arc::new(move |world: &mut World| world.intern(false, place, &value));
        let pooled = Pooled { type_id, place, intern, prototype };
        self.edit().pooled.retain(|earlier| earlier.key() != pooled.key());
        self.edit().pooled.push(pooled);
        self
    }
}

/// Lets one template extend another.
impl Trait for Template {
    fn apply(&self, template: &mut Template) {
        let (ours, theirs) = (&*self.0, template.edit());
        theirs.typed.retain(|old| ours.typed.iter().all(|it| it.0.id != old.0.id));
        theirs.typed.extend_from_slice(&ours.typed);
        theirs.named.extend_from_slice(&ours.named);
        theirs.fields.extend_from_slice(&ours.fields);
        theirs.flags.extend_from_slice(&ours.flags);
        theirs.pooled.retain(|pooled| ours.pooled.iter().all(|it| it.key() != pooled.key()));
        theirs.pooled.extend_from_slice(&ours.pooled);
    }
}

impl Pooled {
    /// An entity has at most one pooled value for each key.
    fn key(&self) -> (TypeId, bool) {
        (self.type_id, self.place == Place::Chunk)
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.typed.len() + self.0.named.len() + self.0.pooled.len();
        write!(formatter, "Template({count} fragments)")
    }
}
