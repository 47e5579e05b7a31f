//! The posts of a line, block or wedge, and who takes which.

use throng_ecs::Entity;
use throng_math::Vec2;

use crate::rules::Formation;

/// Posts are this many times the widest unit's radius apart.
pub(crate) const SPACING: f32 = 3.0;
/// A line is about this many times as wide as it is deep.
const LINE_ASPECT: f32 = 16.0;

pub(crate) struct Layout {
    pub formation: Formation,
    pub centre: Vec2,
    /// A unit vector.
    pub front: Vec2,
    pub spacing: f32,
}

impl Layout {
    /// Replaces each unit's position by its post.
    ///
    /// The foremost take the front rank, and each rank keeps its order from side to side, so few
    /// paths cross. Doing it again on the way mends what a gate has mixed up, and closes the gaps that
    /// the dead leave. A post where nobody `fits` is made up for in further ranks.
    pub fn assign(&self, units: &mut [(Entity, Vec2)], fits: impl Fn(Vec2) -> bool) {
        let (count, across) = (units.len(), self.front.perp());
        let by = |axis: Vec2| {
            move |a: &(Entity, Vec2), b: &(Entity, Vec2)| {
                a.1.dot(axis).total_cmp(&b.1.dot(axis)).then(a.0.cmp(&b.0))
            }
        };
        units.sort_by(by(-self.front));
        let (mut rest, depth) = (units, self.depth(count));
        for rank in 0..4 * depth + 4 {
            let files = self.files(rank, count);
            let middle = self.centre
                + self.front * (self.spacing * (0.5 * (depth - 1) as f32 - rank as f32));
            let row = |files: usize| {
                let post = move |file| {
                    middle + across * (self.spacing * (file as f32 - 0.5 * (files - 1) as f32))
                };
                (0..files).map(post).filter(|&post| fits(post)).collect::<Vec<_>>()
            };
            // The last rank is centred, if all of it fits so.
            let short =
                (rest.len() < files).then(|| row(rest.len())).filter(|it| it.len() == rest.len());
            let posts = short.unwrap_or_else(|| row(files));
            let taken = rest.split_off_mut(..posts.len().min(rest.len())).expect("they are there");
            taken.sort_by(by(across));
            taken.iter_mut().zip(posts).for_each(|(unit, post)| unit.1 = post);
            if rest.is_empty() {
                return;
            }
        }
        rest.iter_mut().for_each(|unit| unit.1 = self.centre);
    }

    /// How many ranks there are on open ground.
    fn depth(&self, count: usize) -> usize {
        match self.formation {
            Formation::Wedge => (count as f32).sqrt().ceil() as usize,
            _ => count.div_ceil(self.files(0, count)),
        }
        .max(1)
    }

    fn files(&self, rank: usize, count: usize) -> usize {
        match self.formation {
            Formation::Wedge => 2 * rank + 1,
            Formation::Line => {
                count.div_ceil(((count as f32 / LINE_ASPECT).sqrt().round() as usize).max(1))
            }
            _ => (count as f32).sqrt().ceil() as usize,
        }
        .max(1)
    }
}
