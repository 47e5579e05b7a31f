//! Puts an image's state into a world.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::{EncodedField, Form, Image, Place, ResourceImage, ValueList};
use crate::declaration::{Declaration, Role};
use crate::fragment::{FragmentId, Fragments};
use crate::resource::AnyResource;
use crate::store::{LoadedArchetype, Member, SideTable, Values};
use crate::{Channel, Encode, Ref, Scalar, Schema, World};

/// What the program now expects of a resource.
#[derive(Debug)]
pub struct ExpectedResource {
    pub channel: Channel,
    /// The name of each field, and its type if it is one number or id.
    pub fields: Vec<(&'static str, Option<Scalar>)>,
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
        codec.encode(&**Ref::new(&resource.value, name), &mut fields, |_| true);
        fields
    });
    Some(ExpectedResource { channel: declaration.channel, fields: codec.fields(), current })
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

        // No error is returned from here on.
        for schema in data.schemas.iter().chain(&data.unused) {
            if is_undefined(schema, &world.fragments) {
                world.fragments.define(Arc::clone(schema));
            }
        }
        let register = |schema: &Arc<Schema>| {
            world.fragments.register_named(schema.name()).expect("it was checked")
        };
        let ids: Vec<FragmentId> = data.schemas.iter().map(register).collect();
        let _unwanted = self.restore_entities(&ids, world);

        let _unapplied = world.forget_reactions();

        let declarations = world.resources.all.iter().filter_map(|it| it.declaration);
        let saved: Vec<TypeId> =
            declarations.filter_map(|it| it.codec.and(Some(it.type_id))).collect();
        let _replaced: Vec<_> =
            saved.into_iter().rev().map(|type_id| world.resources.remove(type_id)).collect();
        resources.into_iter().for_each(|value| world.resources.insert(value, ""));
        world.restore_hooks.iter().for_each(|hook| hook(world));
        Ok(())
    }

    /// Returns the old values, which the caller drops once the world is consistent again.
    fn restore_entities(&self, ids: &[FragmentId], world: &mut World) -> impl Sized + use<> {
        let (data, fragments, store) = (&self.data, &world.fragments, &mut world.stores[0]);
        let decode = |list: &ValueList| {
            Values::decode(&fragments[ids[list.schema]].element, list.count, &list.bytes)
        };
        let is_local = |id: FragmentId| fragments[id].channel == Some(Channel::Local);

        // Making a value may run the caller's code, so all values are made before the store changes.
        let pool = |(place, list): &(Place, ValueList)| (ids[list.schema], *place, decode(list));
        let pools: Vec<_> = data.pools.iter().map(pool).collect();
        let side = |(owners, list): &(Vec<_>, ValueList)| {
            SideTable::new(ids[list.schema], owners.clone(), decode(list))
        };
        let sides: Vec<_> = data.sides.iter().map(side).collect();
        let loaded = data.archetypes.iter().map(|archetype| {
            let members = archetype.members.iter().map(|it| Member {
                fragment: ids[it.schema],
                place: it.place,
                value: it.value,
            });
            LoadedArchetype::new(members.collect(), &archetype.chunks, fragments)
        });
        let loaded = loaded.collect();

        let emptied = store.pools.0.iter_mut().map(|pool| {
            std::mem::replace(&mut pool.values, Values::new(&fragments[pool.fragment].element, 0))
        });
        let old_pools: Vec<Values> = emptied.collect();
        for (fragment, place, values) in pools {
            *store.pools.values(fragment, place, fragments) = values;
        }
        let old_sides: Vec<_> =
            store.sides.0.extract_if(.., |table| !is_local(table.fragment)).collect();
        store.sides.0.extend(sides);
        for (_, bits) in store.flags.all.iter_mut().filter(|(id, _)| !is_local(*id)) {
            bits.get_mut().words.clear();
        }
        for flag in &data.flags {
            store.flags.bits(ids[flag.schema]).words =
                flag.words.iter().copied().map(AtomicU64::new).collect();
        }
        (old_pools, old_sides, store.load(&self.ids, data.chunk_rows, loaded, fragments))
    }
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
        return Ok(Arc::clone(&content.0));
    }
    let name = &image.name;
    let missing = || format!("this program has no saved resource named {name:?}, or has two");
    let declared = declaration(world, name).filter(|it| it.channel == image.channel);
    let codec = declared.and_then(|it| it.codec).ok_or_else(missing)?;
    let fields_match = image.fields().iter().map(|it| (&*it.name, it.scalar)).eq(codec.fields());
    (codec.decode)(&image.bytes())
        .filter(|_| fields_match)
        .ok_or_else(|| format!("the resource {name:?} does not fit this program's"))
}
