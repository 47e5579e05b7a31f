//! Puts an image's state into a world.

use std::any::TypeId;
use std::sync::Arc;

use super::tables::TableLoad;
use super::{EncodedField, Form, Image, ResourceImage};
use crate::declaration::{Declaration, Role};
use crate::fragment::{FragmentId, Fragments};
use crate::resource::AnyResource;
use crate::store::{Load, Unloaded, Versions};
use crate::{Channel, Encode, Ref, Schema, World};

/// What the program now expects of a resource.
#[derive(Debug)]
pub struct ExpectedResource {
    pub channel: Channel,
    /// The fields of the world's own value, if it has one.
    pub current: Option<Vec<EncodedField>>,
}

/// What the program expects of the named resource; `None` if it declares none that can be saved.
pub fn expected_resource(world: &World, name: &str) -> Option<ExpectedResource> {
    let declaration = declaration(world, name)?;
    let codec = declaration.codec?;
    let held = world.resources.all.iter().find(|it| it.type_id == declaration.type_id);
    let current = held.map(|resource| {
        let mut fields = Vec::new();
        codec.encode(&*Ref::new(&resource.value, name).shared, &mut fields, |_| true);
        fields
    });
    Some(ExpectedResource { channel: declaration.channel, current })
}

/// The world's own resource of this name comes first, in case the program has two.
fn declaration(world: &World, name: &str) -> Option<&'static Declaration> {
    let held =
        world.resources.all.iter().filter_map(|it| it.declaration).find(|it| it.name == name);
    held.or_else(|| Declaration::only(name, Role::Resource))
}

impl World {
    /// Calls `hook` at the end of each restore from a snapshot, to rebuild `derived` resources from the new state.
    pub fn on_restore(&mut self, hook: fn(&World)) {
        self.restore_hooks.push(hook);
    }
}

impl Image {
    /// A copy of one resource.
    pub fn resource<T: Encode>(&self) -> Option<T> {
        let name = Declaration::find(TypeId::of::<T>(), Role::Resource)?.name;
        let bytes = self.data.resources.iter().find(|it| it.name == name)?.bytes();
        let mut rest = &bytes[..];
        T::decode(&mut rest).filter(|_| rest.is_empty())
    }

    /// Replaces the world's `sim`, `net` and `content` state with this image's. After an error the world is unchanged.
    pub fn restore(&self, world: &mut World) -> Result<(), String> {
        let data = &self.data;
        data.schemas.iter().try_for_each(|schema| check_schema(schema, &world.fragments))?;
        let resources: Vec<_> =
            data.resources.iter().map(|it| decode(it, world)).collect::<Result<_, _>>()?;

        for schema in data.schemas.iter().chain(&data.unused) {
            if is_undefined(schema, &world.fragments) {
                world.fragments.define(Arc::clone(schema));
            }
        }
        let register = |schema: &Arc<Schema>| {
            world.fragments.register_named(schema.name()).expect("it was checked")
        };
        let ids: Vec<FragmentId> = data.schemas.iter().map(register).collect();
        let _unwanted = self.restore_entities(&ids, world)?;

        let _unapplied = world.forget_reactions();

        let declarations = world.resources.all.iter().filter_map(|it| it.declaration);
        let saved: Vec<TypeId> =
            declarations.filter_map(|it| it.codec.and(Some(it.type_id))).collect();
        let _replaced: Vec<_> =
            saved.into_iter().rev().map(|type_id| world.resources.remove(type_id)).collect();
        resources.into_iter().for_each(|value| world.resources.insert(value, ""));
        world.after_restore();
        world.restore_hooks.iter().for_each(|hook| hook(world));
        Ok(())
    }

    /// Returns the old values, which the caller drops once the world is consistent again.
    fn restore_entities(&self, ids: &[FragmentId], world: &mut World) -> Result<Unloaded, String> {
        // Making a value may run the caller's code, or fail, so all values are made before the store changes.
        let current = update_versions(world);
        let rows = Load::new(self, ids, &world.fragments, &current)?;
        let tables = TableLoad::new(self, ids, &world.fragments, &current)?;
        drop(current);

        let mut shared = std::mem::take(&mut *world.stores[0].versions.lock());
        let versions = Arc::make_mut(&mut shared);
        let mut unloaded = world.stores[0].load(rows, versions, &world.fragments);
        let loaded = tables.apply(&mut world.stores[0], versions, &world.fragments, &mut unloaded);
        // What was just stamped has the image's versions, so the next update must not see it as changed.
        let now = world.close_stamps();
        (versions.seen, versions.shape) = (now, Some(world.stores[0].shape));
        loaded.into_iter().for_each(|(id, table)| versions.table_mut(id, table).seen = now);
        *world.stores[0].versions.lock() = shared;
        Ok(unloaded)
    }
}

/// Brings the versions of all that a snapshot can hold up to date. The world is exclusive, so it needs no locks.
fn update_versions(world: &mut World) -> Arc<Versions> {
    let (store, types, now) = (&world.stores[0], &world.fragments, world.close_stamps());
    let is_saved = |id: FragmentId| types[id].channel != Some(Channel::Local);
    let mut shared = store.versions.lock();
    let versions = Arc::make_mut(&mut shared);
    versions.update_structure(store, types);
    versions.update_columns(store, now);
    for table in store.sides.0.iter().filter(|table| is_saved(table.fragment)) {
        versions.update_side(table, now);
    }
    for (id, bits) in store.flags.all.iter().filter(|(id, _)| is_saved(*id)) {
        versions.update_flag(*id, &Ref::new(bits, &types[*id].name), now);
    }
    Arc::clone(&shared)
}

/// Whether it was defined at run time, and this program has nothing of its name.
fn is_undefined(schema: &Schema, fragments: &Fragments) -> bool {
    matches!(schema.form(), Form::Defined(_))
        && fragments.named(schema.name()).is_none()
        && Declaration::named(schema.name(), Role::Fragment).next().is_none()
}

fn check_schema(schema: &Arc<Schema>, fragments: &Fragments) -> Result<(), String> {
    let name = schema.name();
    match fragments.schema(name) {
        Some(own) if own == *schema => Ok(()),
        Some(_) => Err(format!("the fragment {name:?} has other fields in this program")),
        None if is_undefined(schema, fragments) => Ok(()),
        None => Err(format!("this program has no saved fragment named {name:?}, or has two")),
    }
}

fn decode(image: &ResourceImage, world: &World) -> Result<AnyResource, String> {
    if let Some((content, _)) = &image.content {
        return Ok(content.0.clone());
    }
    let name = &image.name;
    let missing = || format!("this program has no saved resource named {name:?}, or has two");
    let declared = declaration(world, name).filter(|it| it.channel == image.channel);
    let codec = declared.and_then(|it| it.codec).ok_or_else(missing)?;
    codec.decode_fields(name, &image.fields())
}
