//! The parallel walk, in which each entity writes its own slot with no lock.

use throng_ecs::{Entity, Fetch, Query, SlotGroups, SlotId};

use super::BatchId;
use super::builder::{BatchBuilder, Run};
use crate::Instance;
use crate::layer::{Layer, write};

/// The results of a walk, in iteration order: the instances that need a slot, and the runs of slots that were written.
type Output = (Vec<(Entity, BatchId, Instance)>, Vec<(BatchId, Run)>);

pub(super) fn fill<Q: Fetch, M>(
    query: &mut Query<'_, (Entity, Q)>,
    slots: &SlotGroups,
    builders: &mut [BatchBuilder<M>],
    describe: impl Fn(Entity, Q::Item<'_>, Option<&Instance>) -> Option<(BatchId, Instance)> + Sync,
) -> Output {
    let (last, next): (Vec<&Layer>, Vec<&mut Layer>) =
        builders.iter_mut().map(|builder| (&*builder.last, &mut builder.next)).unzip();
    let arrays = next.into_iter().map(
        |Layer { owners, poses, animations, statuses, marks, healths, scales, .. }| {
            let optional =
                (used(animations), used(statuses), used(marks), used(healths), used(scales));
            (&mut owners[..], &mut poses[..], optional)
        },
    );
    let mut output = Output::default();
    query.par_slot_groups(slots, arrays, &mut output, |rows, (unassigned, runs)| {
        // By batch: its last frame, and the run that is being extended.
        let mut open = Vec::from_iter(last.iter().map(|&layer| (layer, Run::default())));
        for ((entity, item), slot) in rows {
            let Some(slot) = slot else {
                unassigned
                    .extend(describe(entity, item, None).map(|(batch, now)| (entity, batch, now)));
                continue;
            };
            let SlotId { group, index } = slot.id();
            let (layer, run) = &mut open[group];
            let before = layer.get(index);
            let Some((batch, now)) = describe(entity, item, Some(&before)) else { continue };
            if batch.index() != group {
                unassigned.push((entity, batch, now));
                continue;
            }
            let (owner, pose, (animation, status, marks, health, scale)) = slot.into_elements();
            *owner = entity;
            *pose = now.pose.with_token(before.pose.token());
            write(animation, now.animation);
            write(status, now.status);
            write(marks, now.marks);
            write(health, now.health);
            write(scale, now.scale);
            if run.slots.end != index {
                runs.push((batch, std::mem::replace(run, Run::at(index))));
            }
            run.extend(now.pose.position().distance_squared(before.pose.position()));
        }
        let open = open.into_iter().map(|(_, run)| run);
        runs.extend((0..).map(BatchId).zip(open).filter(|(_, run)| !run.slots.is_empty()));
    });
    output
}

/// An array, unless it is empty because the material does not read it.
fn used<T>(array: &mut [T]) -> Option<&mut [T]> {
    (!array.is_empty()).then_some(array)
}
