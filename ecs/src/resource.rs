//! Values of which a world has one.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use atomic_refcell::AtomicRefCell;

use crate::channel::Scope;
use crate::declaration::{Declaration, Role};
use crate::{Channel, Map, Ref, RefMut, World};

pub(crate) struct Resource {
    /// The stable name if the type declares one, else the compiler's.
    pub name: &'static str,
    pub declaration: Option<&'static Declaration>,
    pub value: AtomicRefCell<Box<dyn Any + Send + Sync>>,
    /// A new allocation for each inserted value, by which a cache can tell that it was replaced.
    pub identity: Arc<()>,
}

#[derive(Default)]
pub(crate) struct Resources {
    pub all: Vec<Resource>,
    by_type: Map<TypeId, usize>,
}

impl Resources {
    #[track_caller]
    fn find<T: 'static>(&self, scope: Scope, write: bool) -> Option<&Resource> {
        if let Some(declaration) = Declaration::find(TypeId::of::<T>(), Role::Resource) {
            let Declaration { name, channel, .. } = *declaration;
            scope.check(name, channel.is_per_peer(), write);
            assert!(!write || channel != Channel::Content, "`{name}` is content: it cannot change");
        }
        Some(&self.all[*self.by_type.get(&TypeId::of::<T>())?])
    }
}

/// Resources.
impl World {
    /// Stores the world's one value of this type, in place of any earlier one.
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, value: T) {
        let declaration = Declaration::find(TypeId::of::<T>(), Role::Resource);
        let resource = Resource {
            name: declaration.map_or(type_name::<T>(), |declaration| declaration.name),
            declaration,
            value: AtomicRefCell::new(Box::new(value)),
            identity: Arc::new(()),
        };
        let Resources { all, by_type } = &mut self.resources;
        let position = *by_type.entry(TypeId::of::<T>()).or_insert(all.len());
        match all.get_mut(position) {
            Some(earlier) => *earlier = resource,
            None => all.push(resource),
        }
    }

    /// Whether the world has a resource of this type.
    ///
    /// # Panics
    /// If the running processor may not borrow it.
    #[track_caller]
    pub fn has_resource<T: 'static>(&self) -> bool {
        self.resources.find::<T>(self.scope, false).is_some()
    }

    /// Borrows a resource.
    ///
    /// # Panics
    /// If there is none, it is borrowed mutably, or the running processor may not borrow it.
    #[track_caller]
    pub fn resource<T: 'static>(&self) -> Ref<'_, T> {
        let resource = self.expect_resource::<T>(false);
        Ref::map(Ref::new(&resource.value, resource.name), |value| {
            value.downcast_ref().expect("resources are found by type")
        })
    }

    /// Borrows a resource mutably.
    ///
    /// # Panics
    /// If there is none, it is borrowed, it is content, or the running processor may not change it.
    #[track_caller]
    pub fn resource_mut<T: 'static>(&self) -> RefMut<'_, T> {
        let resource = self.expect_resource::<T>(true);
        RefMut::map(RefMut::new(&resource.value, resource.name), |value| {
            value.downcast_mut().expect("resources are found by type")
        })
    }

    #[track_caller]
    fn expect_resource<T: 'static>(&self, write: bool) -> &Resource {
        match self.resources.find::<T>(self.scope, write) {
            Some(resource) => resource,
            None => panic!("the world has no resource `{}`", type_name::<T>()),
        }
    }
}
