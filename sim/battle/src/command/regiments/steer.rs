//! Sets the velocity and the turn of a regiment's anchor for the next second.

use std::f32::consts::FRAC_1_SQRT_2;

use throng_ecs::Lookup;
use throng_math::{Vec2, atan2, max, min};

use super::contact::{Contact, Scout};
use super::lead_regiments::Formed;
use super::survey::{Station, Survey, Surveyor};
use super::traffic::{Footprint, Traffic};
use crate::map::{Battlefield, FogOfWar, Routes};
use crate::rules::Formation;
use crate::state::{
    Anchor, Arrangement, Census, KindRules, MoraleState, Pace, Profile, Ranks, Regiment, Squad,
    SquadMember, Squads, Stage, Task, WeaponSet,
};

/// A regiment turns about, and does not wheel, to a direction whose cosine from its facing is below this.
pub(super) const TURNING_ABOUT: f32 = -0.35;
/// A square turns to its flank from this cosine down.
const TURNING_TO_FLANK: f32 = 0.6;
/// It keeps its last facing on the way, and goes obliquely, if that is within the angle that has this cosine.
const OBLIQUE: f32 = 0.85;
/// It does so too for the last part of its march: this share of its width.
const LAST_STRETCH: f32 = 0.75;
/// The share of its pace that its outer files may spend on a wheel.
const WHEELING: f32 = 0.6;
/// The share of that by which it slows meanwhile.
const WHEEL_COST: f32 = 0.5;
/// It slows from this mean distance between members and slots on, down to `LEAST_PACE` at the second.
const GOOD_ORDER: f32 = 0.6;
const DISORDER: f32 = 6.0;
const LEAST_PACE: f32 = 0.2;
/// While any member is out of place it goes at most at this share of its pace, or that one could never catch up.
const CATCHING_UP: f32 = 0.9;
/// It closes its files up to this share of its width. Through a narrower way its members go as a crowd.
const LEAST_SQUEEZE: f32 = 0.72;
/// It has gathered at this mean distance from its slots, with one in so many late, or after this many seconds with no
/// progress.
const GATHERED: f32 = 1.5;
const FEW_LATE: u32 = 50;
const GATHERING_PATIENCE: u32 = 6;
/// A seek that has found no room to form looks again after this many seconds.
const FILING_PATIENCE: u32 = 10;
/// Members take their whole room, and may step out to fight, when an enemy is within this many seconds and metres.
const WARNING_SECONDS: f32 = 3.0;
const WARNING_GAP: f32 = 6.0;
/// In a melee along its whole front, a regiment presses on, or gives ground, at this many metres a second.
const PRESSING: f32 = 0.8;
const GIVING_GROUND: f32 = 0.6;
/// It is in a melee once it has one fighter for this many metres of its front.
const METRES_FOR_FIGHTER: f32 = 12.0;
/// Shooters halt once this share of them can shoot.
const SHOOTING_SHARE: f32 = 0.6;
/// Skirmishers fall back from an enemy within the first share of their range, until it is beyond the second.
const TOO_NEAR: f32 = 0.45;
const FAR_ENOUGH: f32 = 0.7;
/// The slots are laid out again once this share of the members is gone.
const THINNED: f32 = 0.15;

/// The width of an obstacle that a formation of some width flows round, and does not avoid as a whole.
pub(super) fn small_obstacle(width: f32) -> f32 {
    max(8.0, 0.3 * width)
}

pub(super) struct Pilot<'a> {
    pub battlefield: &'a Battlefield<'a>,
    pub routes: &'a Routes,
    pub fog: &'a FogOfWar,
    pub squads: &'a Squads,
    pub traffic: Traffic,
    pub members: Lookup<'a, &'static SquadMember>,
}

/// One regiment, and what is known of it.
struct Course<'a> {
    regiment: &'a Regiment,
    anchor: Anchor,
    /// Its largest squad.
    squad: &'a Squad,
    kind: &'a KindRules,
    surveyor: Surveyor<'a>,
    contact: Option<Contact>,
    /// In metres a second.
    pace: f32,
    keeps_together: bool,
    rate: f32,
}

impl Pilot<'_> {
    pub fn steer(&self, formed: &mut Formed<'_>, is_new_second: bool) {
        let Battlefield { roster, ground, .. } = self.battlefield;
        let own = formed.squads.iter().filter_map(|&number| self.squads.0[number].as_ref());
        let rules_of = |squad: &Squad| roster.of(squad.kind, squad.team, Profile(0));
        let own = own.filter(|squad| rules_of(squad).gait.speed > 0.0);
        formed.ranks = Ranks::Broken;
        let Some((mut anchor, squad)) =
            formed.regiment.anchor.zip(own.clone().max_by_key(|it| it.progress.members))
        else {
            return;
        };
        (anchor.task, anchor.velocity, anchor.spin) = (formed.task, Vec2::ZERO, 0.0);
        anchor.seconds = anchor.seconds.saturating_add(is_new_second.into());
        let (kind, march) = (rules_of(squad), squad.march());
        let speeds = own.map(rules_of).map(|kind| {
            let footing = ground.pace_at(
                kind,
                anchor.position,
                ground.height_at(anchor.position),
                anchor.facing,
            );
            kind.spec.speed * if kind.gait.flies { 1.0 } else { max(footing, LEAST_PACE) }
        });
        let pace = match march.map_or(Pace::Slowest, |it| it.pace) {
            Pace::Own => speeds.fold(0.0, max),
            Pace::Slowest => speeds.fold(f32::MAX, min),
            Pace::AtMost(most) => speeds.fold(most, min),
        };
        let warning = warning_gap(kind);
        let scout = Scout {
            battlefield: self.battlefield,
            fog: self.fog,
            squads: self.squads,
            members: &self.members,
        };
        let contact = scout.contact(squad, &anchor, max(kind.sight, warning));
        let goal = march.map(|it| it.to).or(squad.pursuit_point.filter(|_| kind.gait.flies));
        let mut course = Course {
            regiment: formed.regiment,
            anchor,
            squad,
            kind,
            surveyor: Surveyor { ground, routes: self.routes, kind, field: squad.field(), goal },
            contact,
            pace,
            keeps_together: march.is_none_or(|it| it.pace != Pace::Own),
            rate: roster.rate(),
        };
        let is_lost = course.choose().is_none();
        if formed.task == Task::Seek || (contact.is_some() && !formed.task.is_plain_move()) {
            let own = Footprint::of(formed.id, course.regiment, kind, roster);
            let velocity = own
                .map(|own| self.traffic.give_way(&own, course.anchor.velocity * course.rate, pace));
            let velocity = velocity.filter(|it| {
                course.has_room(it.normalize_or_zero()) && course.anchor.stage == Stage::Marching
            });
            course.anchor.velocity = velocity.map_or(course.anchor.velocity, |it| it / course.rate);
        }
        formed.ranks = match course.anchor.stage {
            Stage::Filing | Stage::Gathering => Ranks::Broken,
            Stage::FallingBack => Ranks::FallingBack,
            _ if course.regiment.census.in_melee > 0
                || contact.is_some_and(|it| it.gap < warning) =>
            {
                Ranks::Fighting
            }
            _ => Ranks::Marching,
        };
        let anchor = course.anchor;
        formed.regiment.anchor = Some(anchor).filter(|_| !is_lost);
    }
}

impl Course<'_> {
    /// `None` if the anchor is no use where it is, and must start again among the members.
    fn choose(&mut self) -> Option<()> {
        let Regiment { census, members, .. } = *self.regiment;
        let is_in_melee =
            census.in_melee as f32 * METRES_FOR_FIGHTER >= max(self.anchor.width(), 1.0);
        let is_thinned = (census.in_ranks as f32) < (1.0 - THINNED) * self.anchor.slots as f32;
        if census.in_ranks > 0 && members > 0 && is_thinned {
            self.anchor.slots = 0;
        }
        match self.anchor.stage {
            Stage::Filing => return self.look_for_room(),
            Stage::Gathering if !self.has_gathered(&census) => {
                (self.anchor.slots, self.anchor.left) =
                    (0, self.surveyor.left_at(self.anchor.position));
                return Some(());
            }
            Stage::Gathering => self.anchor.enter(Stage::Marching),
            _ => {}
        }
        let fights = !self.anchor.task.is_plain_move();
        if !(fights && self.fight(is_in_melee)) {
            self.follow_route();
        }
        Some(())
    }

    fn has_gathered(&self, census: &Census) -> bool {
        self.anchor.seconds > 2
            && ((census.mean_disorder() < GATHERED
                && census.stragglers <= self.regiment.members / FEW_LATE)
                || self.squad.progress.idle_seconds >= GATHERING_PATIENCE)
    }

    fn look_for_room(&mut self) -> Option<()> {
        let is_seek = self.anchor.task == Task::Seek;
        match self.surveyor.station(&self.anchor) {
            Station::At(place, facing) => {
                (self.anchor.position, self.anchor.facing, self.anchor.slots) = (place, facing, 0);
                self.anchor.enter(Stage::Gathering);
            }
            Station::End(end) if !is_seek => {
                (self.anchor.position, self.anchor.facing) = (end, self.anchor.last_facing);
                self.arrive();
            }
            Station::Beyond(place) => self.anchor.position = place,
            Station::End(_) => {}
        }
        self.anchor.left = Some(self.surveyor.left_at(self.anchor.position).unwrap_or(0.0));
        (!is_seek || self.anchor.stage != Stage::Filing || self.anchor.seconds < FILING_PATIENCE)
            .then_some(())
    }

    fn arrive(&mut self) {
        self.anchor.enter(Stage::Arrived);
        (self.anchor.slots, self.anchor.squeeze, self.anchor.left) = (0, 1.0, Some(0.0));
    }

    /// Returns whether the enemy decides what the regiment does.
    fn fight(&mut self, is_in_melee: bool) -> bool {
        let Regiment { census, members, spirit, arrangement, .. } = *self.regiment;
        let Some(Contact { gap, way }) = self.contact else {
            self.anchor.strayed = max(0.0, self.anchor.strayed - 0.25 * self.pace);
            if self.anchor.stage == Stage::FallingBack {
                self.anchor.enter(Stage::Marching);
            }
            return is_in_melee || census.shooting as f32 >= SHOOTING_SHARE * members as f32;
        };
        let (is_seek, is_wavering) =
            (self.anchor.task == Task::Seek, spirit.state == MoraleState::Wavering);
        let is_aggressive =
            is_seek || (2 * census.aggressive > members && !self.anchor.faces_outward);
        let range = self.kind.range_of(WeaponSet(u8::MAX));
        let too_near =
            range * if self.anchor.stage == Stage::FallingBack { FAR_ENOUGH } else { TOO_NEAR };
        if arrangement.is(Formation::Skirmish)
            && self.kind.is_shooter
            && gap < too_near
            && self.has_room(-way)
        {
            self.anchor.enter(Stage::FallingBack);
            self.anchor.velocity = -way * (self.pace * self.order() / self.rate);
            return true;
        } else if self.anchor.stage == Stage::FallingBack {
            self.anchor.enter(Stage::Marching);
        }
        if is_in_melee {
            if is_wavering || is_aggressive || self.anchor.stage != Stage::Arrived {
                // The anchor goes with the members, so that it never runs ahead of a line that is held.
                self.anchor.position -= census.lags / census.in_ranks.max(1) as f32;
                let files = max(self.anchor.width() / self.kind.spec.slot_spacing(), 1.0);
                let unopposed = self.pace * (1.0 - census.in_melee as f32 / files);
                let speed = if is_wavering { -GIVING_GROUND } else { max(PRESSING, unopposed) };
                let is_clear = self.has_room(way * speed.signum());
                self.anchor.velocity =
                    way * (if is_clear { min(speed, self.pace) } else { 0.0 } / self.rate);
                self.anchor.strayed = 0.0;
            }
            return true;
        }
        let has_range = census.shooting as f32 >= SHOOTING_SHARE * members as f32
            || (census.shooting > 0 && gap < 0.5 * range);
        if is_wavering || (self.kind.is_shooter && has_range) {
            return true;
        }
        let may_close = is_aggressive
            && gap <= self.kind.sight
            && (is_seek || self.anchor.strayed < self.kind.leash);
        if !may_close || self.kind.weapons.is_empty() || !self.has_room(way) {
            return false;
        }
        self.anchor.enter(Stage::Marching);
        self.anchor.strayed += self.pace;
        let facing = if self.anchor.facing.dot(way) > OBLIQUE { self.anchor.facing } else { way };
        self.advance(way * (self.pace + gap), facing);
        true
    }

    fn follow_route(&mut self) {
        let Some(Survey { aim, is_end, left, room }) = self.surveyor.survey(&self.anchor) else {
            self.anchor.left = None;
            return;
        };
        let (width, offset) = (max(self.anchor.width(), 0.1), aim - self.anchor.position);
        self.anchor.left = Some(left);
        if room < LEAST_SQUEEZE * width {
            self.anchor.squeeze = 1.0;
            return self.anchor.enter(Stage::Filing);
        }
        self.anchor.squeeze = min(room / width, 1.0);
        let (way, march) = (offset.normalize_or(self.anchor.facing), self.squad.march());
        let is_far = left > LAST_STRETCH * width + self.pace && !self.squad.progress.has_arrived;
        if march.is_none_or(|it| it.facing.is_none()) && (is_far || (march.is_none() && left > 0.0))
        {
            self.anchor.last_facing = way;
        }
        let last = self.anchor.last_facing;
        let facing = if is_far && way.dot(last) < OBLIQUE { way } else { last };
        let has_turned = self.anchor.faces_outward || self.anchor.facing.dot(last) > 0.9999;
        if !(is_end && offset.length() < 0.01 && has_turned) {
            self.anchor.enter(Stage::Marching);
            self.advance(if is_end { offset } else { way * self.pace }, facing);
        } else if self.anchor.stage != Stage::Arrived {
            self.arrive();
        } else if self.regiment.census.mean_disorder() > GOOD_ORDER
            && !self.squad.progress.has_stalled
        {
            self.anchor.slots = 0;
        }
    }

    /// Turns toward a facing, and goes by at most `offset` in the next second.
    fn advance(&mut self, offset: Vec2, facing: Vec2) {
        let anchor = &mut self.anchor;
        let (cosine, sine) = (anchor.facing.dot(facing), anchor.facing.perp_dot(facing));
        let is_square = self.regiment.arrangement == Arrangement::plain(Formation::Block);
        if !anchor.faces_outward
            && (cosine < TURNING_ABOUT || (is_square && cosine < TURNING_TO_FLANK))
        {
            // Each member turns where it stands, and takes the slot that is there.
            let is_about = cosine < if is_square { -FRAC_1_SQRT_2 } else { TURNING_ABOUT };
            (anchor.turn, anchor.slots) =
                (if is_about { -Vec2::X } else { Vec2::Y * sine.signum() }, 0);
            self.anchor.velocity = offset.clamp_length_max(self.pace * self.order()) / self.rate;
            return;
        }
        let angle = if anchor.faces_outward { 0.0 } else { atan2(sine, cosine) };
        let most = min(WHEELING * self.pace / max(anchor.reach(), 1.0), 1.0);
        let turn = min(max(angle, -most), most);
        anchor.spin = turn / self.rate;
        let speed = (self.pace - WHEEL_COST * turn.abs() * anchor.reach()) * self.order();
        self.anchor.velocity = offset.clamp_length_max(max(speed, 0.0)) / self.rate;
    }

    /// The share of its pace at which its members can keep or regain their slots.
    fn order(&self) -> f32 {
        let lag = (self.regiment.census.mean_disorder() - GOOD_ORDER) / (DISORDER - GOOD_ORDER);
        let most = if self.regiment.census.stragglers > 0 { CATCHING_UP } else { 1.0 };
        if self.keeps_together { min(max(1.0 - lag, LEAST_PACE), most) } else { 1.0 }
    }

    fn has_room(&self, way: Vec2) -> bool {
        let (from, to) = (
            self.anchor.position,
            self.anchor.position + way * (self.pace + 0.5 * self.anchor.depth()),
        );
        self.surveyor.ground.bounds().contains(to)
            && self.surveyor.sees(from, to, self.anchor.width())
    }
}

/// How near an enemy is, in metres, when a regiment of this type makes ready for it.
pub(crate) fn warning_gap(kind: &KindRules) -> f32 {
    WARNING_GAP + WARNING_SECONDS * kind.spec.speed
}
