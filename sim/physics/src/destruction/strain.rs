//! Decides which pieces break off.

use throng_math::max;

use super::Break;
use super::working_copy::{Impact, WorkingCopy};

impl WorkingCopy<'_> {
    /// Forgets the last tick's strains, and records the collisions since.
    pub(super) fn record_impacts(&mut self, impacts: &[Impact]) {
        for record in &mut self.records {
            (record.collision_impulse, record.external_strain) = (0.0, 0.0);
        }
        for impact in impacts {
            if let Some(&leaf) = self.asset.leaves.get(impact.shape as usize) {
                self.records[leaf as usize].collision_impulse += impact.impulse.length();
            }
        }
    }

    /// Parents come before their children, so one blow can go down through every level.
    pub(super) fn break_pieces(&mut self, releases: &[u32], breaks: &mut Vec<Break>) {
        self.gather_strains();
        let (collection, mut broken) = (&self.asset.collection, Vec::new());
        for (number, piece) in (0..).zip(collection.pieces()) {
            let (record, level) = (self.records[number as usize], piece.level());
            if record.is_killed == 1 || level > collection.max_level() {
                continue;
            }
            let is_exposed =
                piece.parent().is_none_or(|it| self.records[it as usize].is_released == 1);
            let is_overstrained =
                record.strain() >= self.instance.threshold(level) - record.internal_strain;
            let is_forced = releases.binary_search(&number).is_ok();
            let breaks_off =
                record.is_released == 0 && (is_forced || is_exposed && is_overstrained);
            if breaks_off {
                (self.records[number as usize].is_released, self.may_split) = (1, true);
                broken.push((number, is_forced));
            }
            let is_smallest = piece.is_leaf() || level == collection.max_level();
            if is_forced || breaks_off && is_smallest {
                piece.span().for_each(|inner| self.records[inner as usize].is_anchored = 0);
            }
        }
        if !broken.is_empty() {
            self.report(&broken, breaks);
        }
    }

    /// A cluster gets the sum of its leaves' collision impulses, and the greatest of their other strains. It is killed
    /// when all of its leaves are.
    fn gather_strains(&mut self) {
        let pieces = self.asset.collection.pieces();
        for (record, _) in self.records.iter_mut().zip(pieces).filter(|(_, it)| !it.is_leaf()) {
            (record.internal_strain, record.is_killed) = (0.0, 1);
        }
        for (number, piece) in pieces.iter().enumerate().rev() {
            let child = self.records[number];
            if let Some(parent) = piece.parent().filter(|_| child.is_killed == 0) {
                let parent = &mut self.records[parent as usize];
                parent.collision_impulse += child.collision_impulse;
                parent.external_strain = max(parent.external_strain, child.external_strain);
                parent.internal_strain = max(parent.internal_strain, child.internal_strain);
                parent.is_killed = 0;
            }
        }
        self.instance.is_unsettled = self.records.iter().any(|it| it.strain() > 0.0).into();
    }

    fn report(&self, broken: &[(u32, bool)], breaks: &mut Vec<Break>) {
        let mut body_of_piece = vec![None; self.records.len()];
        for copy in &self.bodies {
            let body = Some((copy.pose, copy.movement(self.asset)));
            self.asset.leaves_of(&copy.shapes).for_each(|(number, _)| body_of_piece[number] = body);
        }
        breaks.extend(broken.iter().filter_map(|&(number, is_forced)| {
            let piece = &self.asset.collection.pieces()[number as usize];
            let (pose, movement) = piece.span().find_map(|inner| body_of_piece[inner as usize])?;
            Some(Break {
                instance: self.entity,
                piece: number,
                level: piece.level(),
                position: pose.transform(piece.centroid()),
                velocity: movement.at(piece.centroid()).linear,
                mass: piece.volume() * self.asset.density,
                strain: self.records[number as usize].strain(),
                is_forced,
            })
        }));
    }
}
