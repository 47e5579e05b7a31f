//! The local sources of simulation entities.

use std::any::TypeId;

use super::{RelationType, SourceList};
use crate::{Entity, Map};

/// By target: for each relation, its local sources. No list is empty.
#[derive(Debug, Default)]
pub(crate) struct LocalSources(Map<Entity, Vec<(&'static RelationType, SourceList)>>);

impl LocalSources {
    #[inline]
    pub fn has_target(&self, target: Entity) -> bool {
        !self.0.is_empty() && self.0.contains_key(&target)
    }

    pub(super) fn of(&self, target: Entity) -> &[(&'static RelationType, SourceList)] {
        self.0.get(&target).map_or(&[], Vec::as_slice)
    }

    /// Every target, by rising id.
    #[expect(clippy::disallowed_methods, reason = "the keys are sorted")]
    #[cfg(feature = "derive")]
    pub(super) fn targets(&self) -> Vec<Entity> {
        let mut targets: Vec<_> = self.0.keys().copied().collect();
        targets.sort_unstable();
        targets
    }

    pub(super) fn add(&mut self, relation: &'static RelationType, source: Entity, target: Entity) {
        let lists = self.0.entry(target).or_default();
        let at = position(lists, relation.targets).unwrap_or_else(|| {
            lists.push((relation, SourceList::default()));
            lists.len() - 1
        });
        lists[at].1.push(source);
    }

    pub(super) fn remove(&mut self, relation: &RelationType, source: Entity, target: Entity) {
        let Some(lists) = self.0.get_mut(&target) else { return };
        if let Some(at) = position(lists, relation.targets) {
            lists[at].1.remove(source);
        }
        lists.retain(|(_, list)| !list.is_empty());
        if lists.is_empty() {
            self.0.remove(&target);
        }
    }
}

fn position(lists: &[(&RelationType, SourceList)], targets: TypeId) -> Option<usize> {
    lists.iter().position(|(relation, _)| relation.targets == targets)
}
