//! Makes one body of each set of leaves that hold together, in the state that they ask for.

use std::collections::BTreeMap;

use throng_math::min;

use super::assembly::{Assembly, Rigid, Wish};
use super::fragments::Record;
use crate::{Activity, Forces, Motion, Pose, Velocity};

impl Assembly<'_> {
    pub(super) fn regroup(&mut self) {
        let islands = self.is_cracked.then(|| self.islands());
        for old in std::mem::take(&mut self.bodies) {
            let parts = match &islands {
                Some(islands) => self.split(&old, islands),
                None => vec![old.shapes.clone()],
            };
            let flow = old.flow(self.asset);
            for (at, shapes) in parts.into_iter().enumerate() {
                let mut rigid = Rigid { shapes, ..old };
                if at > 0 {
                    (rigid.entity, rigid.forces) = (None, Forces::default());
                }
                self.set_properties(&mut rigid);
                let is_changed = rigid.body.motion != old.body.motion || rigid.shapes != old.shapes;
                if is_changed {
                    rigid.velocity = match rigid.body.motion {
                        Motion::DYNAMIC => flow.at(self.asset.mass_of(&rigid.shapes).1).limited(),
                        _ => Velocity::ZERO,
                    };
                }
                if rigid.body.motion == Motion::KINEMATIC && old.body.motion != Motion::KINEMATIC {
                    rigid.cluster.offset = offset(self.pose, rigid.pose);
                }
                self.set_activity(&mut rigid, is_changed);
                self.bodies.push(rigid);
            }
        }
        self.instance.is_unsettled |= u32::from(self.wishes.iter().any(|wish| wish.wakes()));
    }

    /// By piece: a number that two living leaves share only if they hold together.
    fn islands(&self) -> Vec<u32> {
        // A connection is whole if no piece has broken off that holds only one of its ends. That
        // is so when the smallest released piece around each end is the same.
        let mut released: Vec<Option<u32>> = Vec::new();
        for ((number, piece), record) in
            (0..).zip(self.asset.collection.pieces()).zip(&self.records)
        {
            let above = piece.parent().and_then(|parent| released[parent as usize]);
            released.push(if record.is_released == 1 { Some(number) } else { above });
        }
        let mut roots: Vec<u32> = (0..self.records.len() as u32).collect();
        for connection in self.asset.collection.connections() {
            let [a, b] = connection.pieces().map(|piece| piece as usize);
            if released[a] == released[b]
                && [a, b].iter().all(|&it| self.records[it].is_killed == 0)
            {
                let [a, b] = connection.pieces().map(|piece| root(&mut roots, piece));
                roots[a.max(b) as usize] = a.min(b);
            }
        }
        (0..roots.len() as u32).map(|piece| root(&mut roots, piece)).collect()
    }

    /// The shapes of each part. The first keeps the entity, and with it its contacts: it is the
    /// largest of those that move as before. It is empty if no leaf is left.
    fn split(&self, old: &Rigid, islands: &[u32]) -> Vec<Vec<u32>> {
        let mut parts: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (&shape, (number, _)) in old.shapes.iter().zip(self.asset.leaves_of(&old.shapes)) {
            if self.records[number].is_killed == 0 {
                parts.entry(islands[number]).or_default().push(shape);
            }
        }
        let mut parts: Vec<_> = parts.into_values().collect();
        parts.resize(parts.len().max(1), Vec::new());
        let rank = |&at: &usize| (self.motion(&parts[at]) == old.body.motion, parts[at].len());
        let heir = (0..parts.len()).max_by_key(rank).unwrap_or(0);
        parts.swap(0, heir);
        parts
    }

    fn records_of<'a>(&'a self, shapes: &'a [u32]) -> impl Iterator<Item = &'a Record> {
        self.asset.leaves_of(shapes).map(|(number, _)| &self.records[number])
    }

    /// One leaf that is held, holds all.
    fn motion(&self, shapes: &[u32]) -> Motion {
        let own = |record: &Record| match record.motion {
            Motion::DYNAMIC if record.is_anchored == 1 => Motion::STATIC,
            motion => motion,
        };
        let is_asked = |&motion: &Motion| self.records_of(shapes).any(|it| own(it) == motion);
        [Motion::STATIC, Motion::KINEMATIC].into_iter().find(is_asked).unwrap_or(Motion::DYNAMIC)
    }

    fn set_properties(&self, Rigid { body, cluster, shapes, .. }: &mut Rigid) {
        let leaves = self.asset.leaves_of(shapes);
        let Some((largest, _)) = leaves.max_by(|a, b| a.1.volume().total_cmp(&b.1.volume())) else {
            return;
        };
        let least = |pick: fn(&Record) -> [f32; 2]| {
            let all = self.records_of(shapes).map(pick);
            all.fold([f32::INFINITY; 2], |a, b| [min(a[0], b[0]), min(a[1], b[1])])
        };
        (body.motion, body.group) = (self.motion(shapes), self.records[largest].group);
        [body.linear_sleep_threshold, body.angular_sleep_threshold] =
            least(|it| it.sleep_thresholds);
        cluster.disable_thresholds = least(|it| it.disable_thresholds);
    }

    fn set_activity(&self, rigid: &mut Rigid, is_changed: bool) {
        let wishes = || self.asset.leaves_of(&rigid.shapes).map(|(number, _)| self.wishes[number]);
        let is_activated = wishes().any(|wish| wish == Wish::Activate);
        if rigid.activity == Activity::DISABLED && !is_activated {
            return;
        }
        let is_dynamic = rigid.body.motion == Motion::DYNAMIC;
        let is_woken = is_activated || is_dynamic && wishes().any(Wish::wakes);
        if is_woken {
            // Or a body that is held awake could still end each step asleep.
            rigid.body.linear_sleep_threshold = 0.0;
        }
        if is_dynamic && wishes().all(|wish| wish == Wish::Sleep) {
            (rigid.activity, rigid.velocity) = (Activity::ASLEEP, Velocity::ZERO);
        } else if is_changed || is_woken {
            (rigid.activity, rigid.cluster.rested) = (Activity::AWAKE, 0.0);
        }
    }
}

fn root(roots: &mut [u32], mut piece: u32) -> u32 {
    while roots[piece as usize] != piece {
        roots[piece as usize] = roots[roots[piece as usize] as usize];
        piece = roots[piece as usize];
    }
    piece
}

/// Where a pose lies in a frame.
fn offset(frame: Pose, pose: Pose) -> Pose {
    if frame == pose || frame.check().is_err() {
        return Pose::IDENTITY;
    }
    let back = frame.rotation.normalize().conjugate();
    Pose::new(back * (pose.position - frame.position), back * pose.rotation)
}
