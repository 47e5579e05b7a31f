//! The channels that the derives declare, gathered at link time.
//!
//! Any type can be a fragment, so there is no trait to ask. A list that the linker builds lets the
//! world find a type's channel from its `TypeId` with no registration call to forget.

use std::any::{Any, TypeId};
use std::sync::LazyLock;

use crate::{Channel, Encode, Map, Plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Fragment,
    Resource,
}

/// One type's stable name and channel.
#[derive(Debug)]
pub struct Declaration {
    type_id: TypeId,
    role: Role,
    pub(crate) name: &'static str,
    pub(crate) channel: Channel,
    /// Set for the resources that have an encoding.
    pub(crate) encode: Option<fn(&dyn Any, &mut Vec<u8>)>,
}

inventory::collect!(Declaration);

#[expect(missing_docs, reason = "only the derives call these, one for each channel and role")]
impl Declaration {
    pub const fn sim_fragment<T: Plain>(name: &'static str) -> Self {
        Self::new::<T>(name, Role::Fragment, Channel::Sim)
    }

    pub const fn net_fragment<T: Plain>(name: &'static str) -> Self {
        Self::new::<T>(name, Role::Fragment, Channel::Net)
    }

    pub const fn local_fragment<T: Any>(name: &'static str) -> Self {
        Self::new::<T>(name, Role::Fragment, Channel::Local)
    }

    pub const fn sim_resource<T: Any + Encode>(name: &'static str) -> Self {
        Self::encoded::<T>(name, Channel::Sim)
    }

    pub const fn net_resource<T: Any + Encode>(name: &'static str) -> Self {
        Self::encoded::<T>(name, Channel::Net)
    }

    pub const fn content_resource<T: Any + Encode>(name: &'static str) -> Self {
        Self::encoded::<T>(name, Channel::Content)
    }

    pub const fn local_resource<T: Any>(name: &'static str) -> Self {
        Self::new::<T>(name, Role::Resource, Channel::Local)
    }

    pub const fn derived_resource<T: Any>(name: &'static str) -> Self {
        Self::new::<T>(name, Role::Resource, Channel::Derived)
    }

    const fn new<T: Any>(name: &'static str, role: Role, channel: Channel) -> Self {
        Self { type_id: TypeId::of::<T>(), role, name, channel, encode: None }
    }

    const fn encoded<T: Any + Encode>(name: &'static str, channel: Channel) -> Self {
        let encode: fn(&dyn Any, &mut Vec<u8>) = |value, output| {
            value.downcast_ref::<T>().expect("declarations are found by type").encode(output);
        };
        Self { encode: Some(encode), ..Self::new::<T>(name, Role::Resource, channel) }
    }

    pub(crate) fn find(type_id: TypeId, role: Role) -> Option<&'static Self> {
        static BY_TYPE: LazyLock<Map<(TypeId, Role), &Declaration>> = LazyLock::new(|| {
            let all = inventory::iter::<Declaration>.into_iter();
            all.map(|each| ((each.type_id, each.role), each)).collect()
        });
        BY_TYPE.get(&(type_id, role)).copied()
    }
}
