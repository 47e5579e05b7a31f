//! Parents and relations in flecs.

use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use throng_ecs_jobs::{Links, ManyToMany, OneToMany, Parenthood};

use super::library::{Flecs, Units, each};

impl Links<Parenthood> for Flecs {
    #[inline]
    fn link(units: &mut Units, child: u64, parent: u64) {
        units.add(child, ecs_pair(flecs::ChildOf::ID, parent));
    }

    #[inline]
    fn unlink(units: &mut Units, child: u64, parent: u64) {
        units.remove(child, ecs_pair(flecs::ChildOf::ID, parent));
    }

    #[inline]
    fn sources(units: &Units, parent: u64, visit: impl FnMut(u64)) {
        // SAFETY: the iterator is run to its end, and nothing changes meanwhile.
        unsafe { each(sys::ecs_children(units.raw, parent), sys::ecs_children_next, visit) }
    }
}

/// A link is a pair, in the source's archetype.
macro_rules! links_by_pair {
    ($sort:ty, $relation:literal) => {
        impl Links<$sort> for Flecs {
            #[inline]
            fn link(units: &mut Units, source: u64, target: u64) {
                units.add(source, ecs_pair(units.relations[$relation], target));
            }

            #[inline]
            fn unlink(units: &mut Units, source: u64, target: u64) {
                units.remove(source, ecs_pair(units.relations[$relation], target));
            }

            fn sources(units: &Units, target: u64, visit: impl FnMut(u64)) {
                units
                    .having(ecs_pair(units.relations[$relation], target))
                    .into_iter()
                    .for_each(visit);
            }
        }
    };
}
links_by_pair!(OneToMany, 0);
links_by_pair!(ManyToMany, 1);
