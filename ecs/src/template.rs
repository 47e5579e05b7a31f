//! Entities that are put together at run time.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use crate::fragment::{FragmentId, Fragments};
use crate::store::{Member, Place, Source, Values};
use crate::world::Trigger;
use crate::{Batch, Bundle, Entity, ReflectError, World};

/// One entity's fragments, gathered one by one. They need not be `Clone`.
///
/// ```
/// # use throng_ecs::{Builder, World};
/// let mut builder = Builder::new();
/// builder.with(String::from("Bucephalus"));
/// for legs in [4_u8] {
///     builder.with(legs);
/// }
/// let mut world = World::new();
/// let horse = builder.spawn(&mut world);
/// assert_eq!(*world.get::<u8>(horse).unwrap(), 4);
/// ```
#[derive(Debug, Default)]
pub struct Builder(Vec<Part<Values>>);

#[derive(Clone, Debug)]
struct Part<V> {
    type_id: TypeId,
    register: fn(&mut Fragments) -> FragmentId,
    value: V,
}

/// Adds a part, in place of any of the same type.
fn put<T: Send + Sync + 'static, V>(parts: &mut Vec<Part<V>>, value: V) {
    parts.retain(|part| part.type_id != TypeId::of::<T>());
    parts.push(Part { type_id: TypeId::of::<T>(), register: Fragments::register::<T>, value });
}

impl Builder {
    /// A builder with no fragments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fragment or tag, in place of any of the same type.
    pub fn with<T: Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        put::<T, _>(&mut self.0, Values::one(value));
        self
    }

    /// Makes the entity, and leaves the builder empty.
    pub fn spawn(&mut self, world: &mut World) -> Entity {
        let part =
            |part: Part<Values>| ((part.register)(&mut world.fragments), Source::Moved(part.value));
        let values = self.0.drain(..).map(part).collect();
        let entities =
            world.stores[0].spawn_parts([()].into_iter(), values, Vec::new(), &mut world.fragments);
        world.announce(Trigger::Add, &entities, None);
        entities[0]
    }
}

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

/// A sort of entity: fragments with their default values, to be spawned in batches.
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
pub struct Template {
    parts: Vec<Part<Arc<Values>>>,
    named: Vec<String>,
    pooled: Vec<Pooled>,
}

#[derive(Clone)]
struct Pooled {
    type_id: TypeId,
    place: Place,
    intern: Arc<dyn Fn(&mut World) -> Member + Send + Sync>,
    model: Arc<Values>,
}

impl Template {
    /// A template with no fragments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fragment or tag, with the value that each entity gets a clone of.
    pub fn with<T: Clone + Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        put::<T, _>(&mut self.parts, Arc::new(Values::model(value)));
        self
    }

    /// Adds a fragment by name, with the value that [`World::insert_named`] gives it.
    pub fn with_named(&mut self, fragment: &str) -> &mut Self {
        self.named.push(fragment.to_owned());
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
    /// It fails, and makes none, if the world knows no fragment by one of the template's names.
    pub fn spawn(
        &self,
        world: &mut World,
        overrides: impl IntoIterator<Item: Bundle>,
    ) -> Result<Batch, ReflectError> {
        let entities = self.spawn_unannounced(world, overrides.into_iter())?;
        world.announce(Trigger::Add, &entities, None);
        Ok(Batch::listing(entities))
    }

    pub(crate) fn spawn_unannounced(
        &self,
        world: &mut World,
        overrides: impl Iterator<Item: Bundle>,
    ) -> Result<Vec<Entity>, ReflectError> {
        world.check_change::<Entity>(Entity::NONE);
        let named: Vec<_> =
            self.named.iter().map(|name| world.first_value(name)).collect::<Result<_, _>>()?;
        let mut values: Vec<_> = (self.parts.iter())
            .map(|part| ((part.register)(&mut world.fragments), Source::Cloned(&part.value)))
            .collect();
        for (fragment, value) in &named {
            if values.iter().all(|(other, _)| other != fragment) {
                values.push((*fragment, Source::Cloned(value)));
            }
        }
        let pooled = self.pooled.iter().map(|pooled| (pooled.intern)(world)).collect();
        Ok(world.stores[0].spawn_parts(overrides, values, pooled, &mut world.fragments))
    }

    /// Each typed value, as a list of one.
    pub(crate) fn models(&self) -> impl Iterator<Item = (TypeId, &Values)> {
        let pooled = self.pooled.iter().map(|pooled| (pooled.type_id, &*pooled.model));
        self.parts.iter().map(|part| (part.type_id, &*part.value)).chain(pooled)
    }

    fn pool<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        place: Place,
        value: T,
    ) -> &mut Self {
        let (type_id, model) = (TypeId::of::<T>(), Arc::new(Values::one(value.clone())));
        let intern = Arc::new(move |world: &mut World| world.intern(false, place, &value));
        let pooled = Pooled { type_id, place, intern, model };
        self.pooled.retain(|earlier| earlier.key() != pooled.key());
        self.pooled.push(pooled);
        self
    }
}

/// So one template can extend another.
impl Trait for Template {
    fn apply(&self, template: &mut Template) {
        template.parts.retain(|part| self.parts.iter().all(|it| it.type_id != part.type_id));
        template.parts.extend_from_slice(&self.parts);
        template.named.extend_from_slice(&self.named);
        template.pooled.retain(|pooled| self.pooled.iter().all(|it| it.key() != pooled.key()));
        template.pooled.extend_from_slice(&self.pooled);
    }
}

impl Pooled {
    /// An entity has one value for each of these.
    fn key(&self) -> (TypeId, bool) {
        (self.type_id, self.place == Place::Chunk)
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.len() + self.named.len() + self.pooled.len();
        write!(formatter, "Template({parts} fragments)")
    }
}
