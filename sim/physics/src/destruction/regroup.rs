//! Makes one body of each connected set of leaves, in the state that its leaves ask for.

use throng_math::min;

use super::fragments::Record;
use super::working_copy::{BodyCopy, Request, WorkingCopy};
use crate::sort::sort_by;
use crate::{Activity, Forces, Motion, Pose, Velocity};

impl WorkingCopy<'_> {
    pub(super) fn regroup(&mut self) {
        let islands = self.may_split.then(|| self.islands());
        for old in std::mem::take(&mut self.bodies) {
            let parts = match &islands {
                Some(islands) => self.split(&old, islands),
                None => vec![old.shapes.clone()],
            };
            let movement = old.movement(self.asset);
            for (at, shapes) in parts.into_iter().enumerate() {
                let mut copy = BodyCopy { shapes, ..old };
                if at > 0 {
                    (copy.entity, copy.forces) = (None, Forces::default());
                }
                self.set_properties(&mut copy);
                let is_changed = copy.body.motion != old.body.motion || copy.shapes != old.shapes;
                if is_changed {
                    copy.velocity = match copy.body.motion {
                        Motion::DYNAMIC => {
                            movement.at(self.asset.mass_of(&copy.shapes).1).limited()
                        }
                        _ => Velocity::ZERO,
                    };
                }
                if copy.body.motion == Motion::KINEMATIC && old.body.motion != Motion::KINEMATIC {
                    copy.cluster.offset = offset(self.pose, copy.pose);
                }
                self.set_activity(&mut copy, is_changed);
                self.bodies.push(copy);
            }
        }
        self.instance.is_unsettled |= u32::from(self.requests.iter().any(|it| it.wakes()));
    }

    /// By piece: a number that two living leaves share only if they hold together.
    fn islands(&self) -> Vec<u32> {
        // A connection is intact unless a released piece holds just one of its ends. So it is intact if both ends have
        // the same smallest released piece around them.
        let mut released: Vec<Option<u32>> = Vec::new();
        let pieces = self.asset.collection.pieces().iter().zip(&self.records);
        for (number, (piece, record)) in (0..).zip(pieces) {
            let above = piece.parent().and_then(|parent| released[parent as usize]);
            released.push(if record.is_released == 1 { Some(number) } else { above });
        }
        let mut roots: Vec<u32> = (0..self.records.len() as u32).collect();
        for connection in self.asset.collection.connections() {
            let [a, b] = connection.pieces().map(|piece| piece as usize);
            if released[a] == released[b]
                && [a, b].iter().all(|&it| self.records[it].is_killed == 0)
            {
                let [a, b] = connection.pieces().map(|piece| find_root(&mut roots, piece));
                roots[a.max(b) as usize] = a.min(b);
            }
        }
        (0..roots.len() as u32).map(|piece| find_root(&mut roots, piece)).collect()
    }

    /// The shapes of each connected part. The first part keeps the entity, and so its contacts: it is the largest part
    /// whose motion is unchanged. It is empty if no leaf is left.
    fn split(&self, old: &BodyCopy, islands: &[u32]) -> Vec<Vec<u32>> {
        let leaf = |shape: u32| self.asset.leaves[shape as usize] as usize;
        let mut shapes = old.shapes.clone();
        shapes.retain(|&shape| self.records[leaf(shape)].is_killed == 0);
        sort_by(&mut shapes, |&a, &b| islands[leaf(a)].cmp(&islands[leaf(b)]));
        let parts = shapes.chunk_by(|&a, &b| islands[leaf(a)] == islands[leaf(b)]);
        let mut parts: Vec<_> = parts.map(<[u32]>::to_vec).collect();
        parts.resize(parts.len().max(1), Vec::new());
        let rank = |&at: &usize| (self.motion(&parts[at]) == old.body.motion, parts[at].len());
        let kept = (0..parts.len()).max_by_key(rank).unwrap_or(0);
        parts.swap(0, kept);
        parts
    }

    fn records_of<'a>(&'a self, shapes: &'a [u32]) -> impl Iterator<Item = &'a Record> {
        self.asset.leaves_of(shapes).map(|(number, _)| &self.records[number])
    }

    /// One static or kinematic leaf makes the whole body so.
    fn motion(&self, shapes: &[u32]) -> Motion {
        let own = |record: &Record| match record.motion {
            Motion::DYNAMIC if record.is_anchored == 1 => Motion::STATIC,
            motion => motion,
        };
        let is_asked = |&motion: &Motion| self.records_of(shapes).any(|it| own(it) == motion);
        [Motion::STATIC, Motion::KINEMATIC].into_iter().find(is_asked).unwrap_or(Motion::DYNAMIC)
    }

    fn set_properties(&self, BodyCopy { body, cluster, shapes, .. }: &mut BodyCopy) {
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

    fn set_activity(&self, copy: &mut BodyCopy, is_changed: bool) {
        let requests =
            || self.asset.leaves_of(&copy.shapes).map(|(number, _)| self.requests[number]);
        let is_activated = requests().any(|request| request == Request::Activate);
        if copy.activity == Activity::DISABLED && !is_activated {
            return;
        }
        let is_dynamic = copy.body.motion == Motion::DYNAMIC;
        let is_woken = is_activated || is_dynamic && requests().any(Request::wakes);
        if is_woken {
            // Otherwise a body that a field keeps awake could still end each step asleep.
            copy.body.linear_sleep_threshold = 0.0;
        }
        if is_dynamic && requests().all(|request| request == Request::Sleep) {
            (copy.activity, copy.velocity) = (Activity::ASLEEP, Velocity::ZERO);
        } else if is_changed || is_woken {
            (copy.activity, copy.cluster.rested) = (Activity::AWAKE, 0.0);
        }
    }
}

fn find_root(roots: &mut [u32], mut piece: u32) -> u32 {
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
