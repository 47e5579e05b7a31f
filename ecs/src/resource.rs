//! Values of which a world has one.
#![expect(unsafe_code, reason = "lends out a resource as the type by which it was found")]

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use crate::borrow::Locked;
use crate::channel::Scope;
use crate::declaration::{Declaration, Role};
use crate::encode::drop_deep;
use crate::{Channel, Ref, RefMut, TypeMap, World};

#[derive(Clone, Debug)]
pub(crate) struct AnyResource {
    pub shared: Arc<dyn Any + Send + Sync>,
    /// Whether it was decoded on a large stack. Its `Drop` may then need one too.
    pub is_deep: bool,
}

impl Drop for AnyResource {
    fn drop(&mut self) {
        if self.is_deep {
            drop_deep(std::mem::replace(&mut self.shared, Arc::new(())));
        }
    }
}

pub(crate) struct Resource {
    pub type_id: TypeId,
    /// The stable name if the type declares one, else the compiler's.
    pub name: &'static str,
    pub declaration: Option<&'static Declaration>,
    /// Only content is ever shared, with snapshots and caches.
    pub value: Locked<AnyResource>,
}

#[derive(Default)]
pub(crate) struct Resources {
    /// Sorted by name, which is the order of the hash.
    pub all: Vec<Resource>,
    by_type: TypeMap,
}

impl Resources {
    /// An earlier value of the type is replaced, even if its `Drop` panics.
    pub fn insert(&mut self, value: AnyResource, name: &'static str) {
        let type_id = (*value.shared).type_id();
        let declaration = Declaration::find(type_id, Role::Resource);
        let name = declaration.map_or(name, |declaration| declaration.name);
        if let Some(at) = self.by_type.get(type_id) {
            return *self.all[at as usize].value.get_mut() = value;
        }
        let at = self.all.partition_point(|other| other.name <= name);
        self.all.insert(at, Resource { type_id, name, declaration, value: Locked::new(value) });
        self.renumber_from(at);
    }

    pub fn remove(&mut self, type_id: TypeId) -> Option<Resource> {
        let position = self.by_type.remove(type_id)? as usize;
        let removed = self.all.remove(position);
        self.renumber_from(position);
        Some(removed)
    }

    fn renumber_from(&mut self, first: usize) {
        self.all[first..]
            .iter()
            .zip(first as u32..)
            .for_each(|(moved, at)| self.by_type.insert(moved.type_id, at));
    }

    #[inline]
    #[track_caller]
    fn find(&self, type_id: TypeId, scope: Scope, write: bool) -> Option<&Resource> {
        let resource = self.by_type.get(type_id).map(|at| &self.all[at as usize]);
        // To learn that a resource is missing is also to read it.
        let missing = || Declaration::find(type_id, Role::Resource);
        if let Some(&Declaration { name, channel, .. }) =
            resource.map_or_else(missing, |it| it.declaration)
        {
            scope.check(name, channel.is_per_peer(), write);
            assert!(!write || channel != Channel::Content, "`{name}` is content: it cannot change");
        }
        resource
    }
}

/// Resources.
impl World {
    /// Stores the world's one value of this type, in place of any earlier one.
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, value: T) {
        self.resources
            .insert(AnyResource { shared: Arc::new(value), is_deep: false }, type_name::<T>());
    }

    /// Drops a resource, and says whether there was one.
    pub fn remove_resource<T: 'static>(&mut self) -> bool {
        self.resources.remove(TypeId::of::<T>()).is_some()
    }

    /// Whether the world has a resource of this type.
    ///
    /// # Panics
    /// If the running processor may not borrow it.
    #[track_caller]
    pub fn has_resource<T: 'static>(&self) -> bool {
        self.resources.find(TypeId::of::<T>(), self.scope, false).is_some()
    }

    /// Borrows a resource.
    ///
    /// # Panics
    /// If there is none, it is borrowed mutably, or the running processor may not borrow it.
    #[track_caller]
    #[inline]
    pub fn resource<T: 'static>(&self) -> Ref<'_, T> {
        let resource = self.expect_resource(TypeId::of::<T>(), type_name::<T>(), false);
        // SAFETY: resources are found by type.
        Ref::map(Ref::new(&resource.value, resource.name), |value| unsafe {
            &*Arc::as_ptr(&value.shared).cast()
        })
    }

    /// Borrows a resource mutably.
    ///
    /// # Panics
    /// If there is none, it is borrowed, it is content, or the running processor may not change it.
    #[track_caller]
    #[inline]
    pub fn resource_mut<T: 'static>(&self) -> RefMut<'_, T> {
        let resource = self.expect_resource(TypeId::of::<T>(), type_name::<T>(), true);
        RefMut::map(RefMut::new(&resource.value, resource.name), |value| {
            // `Arc::get_mut` would take as long as the lock.
            assert!(Arc::strong_count(&value.shared) == 1, "only content is shared");
            // SAFETY: resources are found by type. This is the only `Arc` of the value, and there is never a `Weak`.
            unsafe { &mut *Arc::as_ptr(&value.shared).cast_mut().cast() }
        })
    }

    #[inline]
    #[track_caller]
    fn expect_resource(&self, type_id: TypeId, name: &str, write: bool) -> &Resource {
        self.check_declared(type_id, name, write);
        match self.resources.find(type_id, self.scope, write) {
            Some(resource) => resource,
            None => panic!("the world has no resource `{name}`: call `insert_resource` first"),
        }
    }
}
