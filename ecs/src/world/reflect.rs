//! Fragments and fields by name, and fragments that have no Rust type.
#![expect(unsafe_code, reason = "reads and writes one value as bytes")]

use std::borrow::Cow;
use std::sync::Arc;

use super::World;
use crate::declaration::{Declaration, Role};
use crate::encode::{Node, Part, TypeTree, within_depth};
use crate::fragment::FragmentId;
use crate::schema::Form;
use crate::store::{Column, Values};
use crate::{Channel, Entity, Field, ReflectError, Scalar, Schema, Value};

/// Reflection, over the `sim` and `net` fragments and those defined at run time.
///
/// ```
/// # use throng_ecs::{Channel, Value, World};
/// let mut world = World::new();
/// world.define("Mana", Channel::Sim, &[("points", Value::F32(50.0)), ("school", Value::U8(0))])?;
/// let wizard = world.spawn(());
/// world.insert_named(wizard, "Mana")?;
/// world.set_field(wizard, "Mana", "school", 3_u8)?;
/// assert_eq!(world.field(wizard, "Mana", "points")?, Value::F32(50.0));
/// assert_eq!(world.query::<()>().with_named("Mana").count(), 1);
/// # Ok::<(), throng_ecs::ReflectError>(())
/// ```
impl World {
    pub(crate) const MAX_DEFINED_FIELDS: usize = 1024;

    /// Defines a fragment by the names and first values of its fields, or a tag if it has none.
    /// To define it again in the same way does nothing.
    pub fn define(
        &mut self,
        name: &str,
        channel: Channel,
        fields: &[(&str, Value)],
    ) -> Result<(), ReflectError> {
        let first = fields.iter().flat_map(|(_, value)| value.bytes()).copied().collect();
        let types = fields.iter().map(|&(name, value)| (name, value.scalar()));
        let schema = Schema::new(name, channel, Form::Defined(first), types);
        let known = self.fragments.named(name);
        let known_schema = known.and_then(|id| self.fragments[id].schema());
        let reason = if known_schema.is_some_and(|it| **it == schema) {
            return Ok(());
        } else if known.is_some() || Declaration::named(name, Role::Fragment).next().is_some() {
            "another fragment has that name"
        } else if !matches!(channel, Channel::Sim | Channel::Net | Channel::Local) {
            "only a resource can be in that channel"
        } else if fields.len() > Self::MAX_DEFINED_FIELDS {
            "it has more than 1024 fields"
        } else if schema.fields().iter().any(|field| schema.field(field.name()) != Some(field)) {
            "two fields have one name"
        } else {
            self.fragments.define(Arc::new(schema));
            return Ok(());
        };
        Err(ReflectError::BadDefinition(name.to_owned(), reason))
    }

    /// The fields of the fragment with this stable name, whether or not any entity has it.
    pub fn schema(&self, fragment: &str) -> Option<Arc<Schema>> {
        self.fragments.schema(fragment)
    }

    /// Gives an entity the named fragment, unless it has it. A fragment that was defined at run time starts with the
    /// values given then. In any other, numbers start as zero, texts, lists and options
    /// as empty, and enums as their first variant.
    pub fn insert_named(&mut self, entity: Entity, fragment: &str) -> Result<(), ReflectError> {
        let (id, value) = self.first_value(fragment, [])?;
        self.check_changes(entity, &[id]);
        self.locate_to_change(entity)?;
        if self.store(entity).find(entity, id).is_none() {
            let mut value = Some(value);
            self.watched(&[entity], &[], &[id], &mut |world| {
                let (store, fragments) = world.store_mut(entity);
                store.add_untyped(entity, id, value.take().expect("it is added once"), fragments);
            });
            self.apply_reactions();
        }
        Ok(())
    }

    /// Takes the named fragment off an entity.
    pub fn remove_named(&mut self, entity: Entity, fragment: &str) -> Result<(), ReflectError> {
        let (id, ..) = self.find_named(entity, fragment)?;
        self.check_changes(entity, &[id]);
        self.watched(&[entity], &[id], &[], &mut |world| {
            let (store, fragments) = world.store_mut(entity);
            store.remove_untyped(entity, id, fragments);
        });
        self.apply_reactions();
        Ok(())
    }

    /// Reads one field; see [`Field`] for the names. In a buffer, the item's index comes first, as in `3.x`.
    ///
    /// In an encoded fragment it reads a number or an id, by the path that a diff prints: `items["wood"]`, `stops.3.x`,
    /// or `job.Haul.load` if `job` is now the variant `Haul`. An `Option` or a `Box` adds nothing to the path.
    #[track_caller]
    pub fn field(
        &self,
        entity: Entity,
        fragment: &str,
        field: &str,
    ) -> Result<Value, ReflectError> {
        self.check_by_name(entity, fragment, false);
        let (id, schema, column, row) = self.find_named(entity, fragment)?;
        let _lock = self.fragments[id].read();
        // SAFETY: the row holds a value, and the lock keeps writers out.
        let bytes = unsafe { read_value(schema, column, row) }?;
        let (start, scalar) = locate_field(schema, &bytes, field)?;
        Ok(scalar.read(&bytes[start..][..scalar.size()]))
    }

    /// Writes one field, with a value of its own type.
    #[track_caller]
    pub fn set_field(
        &self,
        entity: Entity,
        fragment: &str,
        field: &str,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        self.check_by_name(entity, fragment, true);
        let (id, schema, column, row) = self.find_named(entity, fragment)?;
        let (_lock, value) = (self.fragments[id].write(), value.into());
        // SAFETY: the row holds a value, and the lock keeps all others out.
        let mut bytes = unsafe { read_value(schema, column, row) }?.into_owned();
        write_field(schema, &mut bytes, field, value)?;
        self.store(entity).stamp(entity, id);
        // SAFETY: as above.
        let is_set = unsafe { column.set_value_bytes(row, &bytes) };
        is_set.then_some(()).ok_or_else(|| unsupported(schema, field, "cannot hold that value"))
    }

    /// What [`insert_named`](Self::insert_named) gives, with these fields set, as a list of one.
    pub(crate) fn first_value<'a>(
        &mut self,
        name: &str,
        fields: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<(FragmentId, Values), ReflectError> {
        let unknown = || ReflectError::UnknownFragment(name.to_owned());
        let id = self.fragments.register_named(name).ok_or_else(unknown)?;
        let schema = self.fragments[id].schema().ok_or_else(unknown)?;
        let no_first = || unsupported(schema, "", "has no first value: insert it by its type");
        let mut bytes = Vec::new();
        match schema.form() {
            Form::Plain => bytes.resize(schema.size(), 0),
            Form::Buffer => {}
            Form::Encoded(tree) => {
                tree.write_zero(tree.root(), &mut bytes).then_some(()).ok_or_else(no_first)?
            }
            Form::Defined(first) => bytes.clone_from(first),
        }
        for (field, value) in fields {
            write_field(schema, &mut bytes, field, value)?;
        }
        if schema.is_buffer() || schema.is_encoded() {
            crate::encode::encode_list(&std::mem::take(&mut bytes), &mut bytes);
        }
        Ok((id, Values::try_decode(&self.fragments[id].element, 1, &bytes).ok_or_else(no_first)?))
    }

    fn find_named(
        &self,
        entity: Entity,
        name: &str,
    ) -> Result<(FragmentId, &Schema, &Column, usize), ReflectError> {
        self.store(entity).locate(entity)?;
        let found = self.fragments.named(name).and_then(|id| {
            let (column, row) = self.store(entity).find(entity, id)?;
            Some((id, &**self.fragments[id].schema()?, column, row))
        });
        found.ok_or_else(|| match self.schema(name) {
            Some(_) => ReflectError::NoFragment(entity, name.to_owned()),
            None => ReflectError::UnknownFragment(name.to_owned()),
        })
    }

    #[track_caller]
    fn check_by_name(&self, entity: Entity, name: &str, write: bool) {
        if let Some(id) = self.fragments.named(name) {
            self.check_by_id(entity, id, write);
            assert!(
                !write || self.fragments[id].relation.is_none(),
                "only `link` or `set_parent` can change `{name}`"
            );
        } else if let Some(schema) = self.schema(name) {
            self.scope.check(name, entity.is_local() || schema.channel().is_per_peer(), write);
        }
    }
}

const TOO_DEEP: &str = "is nested too deep";

fn unsupported(schema: &Schema, field: &str, reason: &'static str) -> ReflectError {
    let dot = if field.is_empty() { "" } else { "." };
    ReflectError::Unsupported(format!("{}{dot}{field}", schema.name()), reason)
}

/// # Safety
/// As for [`Column::value_bytes`].
unsafe fn read_value<'c>(
    schema: &Schema,
    column: &'c Column,
    row: usize,
) -> Result<Cow<'c, [u8]>, ReflectError> {
    // SAFETY: the caller's promise.
    within_depth(schema.name(), || unsafe { column.value_bytes(row) })
        .map_err(|_| unsupported(schema, "", TOO_DEEP))
}

fn write_field(
    schema: &Schema,
    bytes: &mut [u8],
    field: &str,
    value: Value,
) -> Result<(), ReflectError> {
    let (start, scalar) = locate_field(schema, bytes, field)?;
    if scalar != value.scalar() {
        let name = format!("{}.{field}", schema.name());
        return Err(ReflectError::WrongType(name, scalar, value.scalar()));
    }
    bytes[start..][..scalar.size()].copy_from_slice(value.bytes());
    Ok(())
}

/// Where a field starts in a value's bytes, and its type.
fn locate_field(
    schema: &Schema,
    bytes: &[u8],
    name: &str,
) -> Result<(usize, Scalar), ReflectError> {
    let place =
        |item: usize, field: &Field| (item * schema.size() + field.bytes().start, field.scalar());
    let in_buffer = || {
        let (item, field) = name.split_once('.').unwrap_or((name, "value"));
        let item = item.parse::<usize>().ok().filter(|&item| item < bytes.len() / schema.size())?;
        Some(place(item, schema.field(field)?))
    };
    let found = match schema.form() {
        Form::Encoded(tree) => {
            locate_part(tree, bytes, name).map_err(|why| unsupported(schema, name, why))?
        }
        Form::Buffer => in_buffer(),
        Form::Plain | Form::Defined(_) => schema.field(name).map(|field| place(0, field)),
    };
    found.ok_or_else(|| ReflectError::UnknownField(schema.name().to_owned(), name.to_owned()))
}

/// The same in an encoded fragment. The error says why a field that may exist cannot be reached.
fn locate_part(
    tree: &TypeTree,
    bytes: &[u8],
    name: &str,
) -> Result<Option<(usize, Scalar)>, &'static str> {
    let whole = Part::new(tree, bytes).map_err(|fault| fault.cause)?;
    if *whole.node() == Node::Opaque {
        return Err("is out of reach, as an `Encode` in the fragment has no `describe_encoding`");
    }
    let unnamed = || name.strip_prefix("value").filter(|it| it.is_empty() || it.starts_with('['));
    let Some(part) = whole.find(&format!(".{name}")).or_else(|| whole.find(unnamed()?)) else {
        return Ok(None);
    };
    match part.node() {
        Node::Number(scalar) => {
            Ok(Some((part.bytes().as_ptr().addr() - bytes.as_ptr().addr(), *scalar)))
        }
        _ => Err("is not a number or an id: reach it by the fragment's type"),
    }
}
