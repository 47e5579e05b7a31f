//! What a processor declares that it touches, and the view of the world that holds it to that.
#![expect(unsafe_code, reason = "makes a read-only alias of the world")]

use std::any::TypeId;
use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::World;
use crate::channel::Scope;

/// The types that one processor may borrow, as fragments, flags or resources.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub processor: &'static str,
    /// Each type, and whether it may be written.
    pub types: Vec<(TypeId, bool)>,
}

impl Access {
    /// Whether the order of the two processors can matter.
    pub fn conflicts(&self, other: &Self) -> bool {
        let clashes = |(ours, write): &(TypeId, bool)| {
            other.types.iter().any(|it| it.0 == *ours && (it.1 || *write))
        };
        self.types.iter().any(clashes)
    }
}

// The alias below is sound only if all that `&World` can change lies behind a pointer. A constant cannot borrow a type
// that has a cell inline, so this fails to compile if the world gets one.
const _: &Option<World> = {
    const fn unknown() -> Option<World> {
        None
    }
    &unknown()
};

impl World {
    /// Panics if the running processor declares what it touches, and has left this out.
    #[inline]
    #[track_caller]
    pub(crate) fn check_declared(&self, type_id: TypeId, name: &str, write: bool) {
        if let Some(access) = &self.access
            && !access
                .types
                .iter()
                .any(|&(declared, may_write)| declared == type_id && (may_write || !write))
        {
            refuse(access.processor, name, write);
        }
    }

    /// Panics if the running processor declares what it touches, as no declaration can cover `what`.
    #[inline]
    #[track_caller]
    pub(crate) fn check_undeclared(&self, what: &str) {
        if let Some(access) = &self.access {
            panic!(
                "the processor `{}` declares its types, so it cannot reach {what}",
                access.processor
            );
        }
    }

    /// Calls `work` with a view of this world that has its own scope and access. The rules go wherever that reference
    /// goes, so they hold on any thread, while other views have other rules.
    pub(crate) fn with_access(&self, scope: Scope, access: &Arc<Access>, work: impl FnOnce(&Self)) {
        let mut alias = MaybeUninit::<Self>::uninit();
        let view = alias.as_mut_ptr();
        // SAFETY: the world is borrowed, and has no cell inline, so its own bytes stay as they are. The copy is only
        // borrowed, never moved or dropped, so it owns nothing: not the world's memory, and not its copy of `access`.
        unsafe {
            view.copy_from_nonoverlapping(self, 1);
            (&raw mut (*view).scope).write(scope);
            (&raw mut (*view).access).write(Some(std::ptr::read(access)));
            work(&*view);
        }
    }
}

#[cold]
#[track_caller]
fn refuse(processor: &str, name: &str, write: bool) -> ! {
    // The compiler's name has the paths of private modules, which the reader could not paste.
    let parts = name.split_inclusive(['<', ',', ' ']).filter_map(|part| part.rsplit("::").next());
    let (name, how) = (String::from_iter(parts), if write { "writes" } else { "reads" });
    panic!(
        "the processor `{processor}` {how} `{name}`, and does not declare it: add `.{how}::<{name}>()`"
    )
}
