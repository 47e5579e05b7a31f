//! For one row of the table: which weapons it can use on each other row, and which rows it attacks first.

use super::{KindRules, Roster, WeaponSet, passes};
use crate::rules::AbilityTarget;
use crate::state::{Grade, Victim};

#[derive(Debug)]
pub(crate) struct Matchups {
    /// By row.
    by_row: Vec<(WeaponSet, Grade)>,
    /// Each grade that some row has, best first, with the union of the marks of those rows' gaits.
    pub grades: Vec<(Grade, u32)>,
    /// By kind: whether it seeks units of that kind. An unarmed unit seeks all that pass its filters.
    pub seeks: Vec<bool>,
    against_structures: WeaponSet,
}

impl Matchups {
    /// The weapons that can harm a row, and the grade of a unit of that row that is in range.
    #[inline]
    pub fn against_row(&self, row: u16) -> (WeaponSet, Grade) {
        self.by_row[usize::from(row)]
    }

    pub fn seeks_structures(&self) -> bool {
        !self.against_structures.is_empty()
    }

    /// A structure comes after every unit.
    #[inline]
    pub fn against(&self, victim: &Victim<'_>) -> (WeaponSet, Grade) {
        let last = Grade(Grade::OUT_OF_RANGE.0 - 1).with(Grade::HARMLESS, true);
        victim.rules.map_or((self.against_structures, last), |rules| self.against_row(rules.row))
    }
}

impl Roster {
    /// They are worked out when they are first needed, as most pairs of rows never meet.
    #[inline]
    pub fn matchups<'r>(&'r self, own: &'r KindRules) -> &'r Matchups {
        own.matchups.get_or_init(|| self.work_out_matchups(own))
    }

    fn work_out_matchups(&self, own: &KindRules) -> Matchups {
        let prefer = &own.spec.targeting.prefer;
        let grade = |other: &KindRules| {
            let casts = other.abilities.iter().any(|(_, it)| it.target != AbilityTarget::Itself);
            let is_threat = casts || !self.weapons_against(other, own).is_empty();
            match prefer.iter().position(|label| other.is(label)) {
                Some(place) => Grade(place as u8),
                None => Grade(prefer.len() as u8).with(Grade::HARMLESS, !is_threat),
            }
        };
        let by_row =
            Vec::from_iter(self.rows().map(|it| (self.weapons_against(own, it), grade(it))));
        let mut grades = Vec::new();
        for (other, &(_, grade)) in self.rows().zip(&by_row).filter(|(_, it)| !it.0.is_empty()) {
            crate::state::entry(&mut grades, (grade, 0), |it| it.0).1 |= other.gait.marks;
        }
        let seeks =
            self.kinds.iter().zip(&by_row).map(|(other, (weapons, _))| match own.weapons[..] {
                [] => passes(&own.spec, None, &other.name, &other.spec),
                _ => !weapons.is_empty(),
            });
        let (seeks, against_structures) =
            (seeks.collect(), own.weapons_where(|it| it.breaks_structures));
        Matchups { by_row, grades, seeks, against_structures }
    }

    fn weapons_against(&self, own: &KindRules, other: &KindRules) -> WeaponSet {
        let middle =
            |it: &KindRules, share: f32| it.spec.altitude.unwrap_or(0.0) + share * it.height;
        let rise = middle(other, 0.5) - middle(own, 0.75);
        let usable = own.weapons.iter().zip(&own.payloads).map(|(weapon, payload)| {
            weapon.passes[other.kind.index()]
                && weapon.throw.is_none_or(|throw| !other.gait.flies || 2.0 * rise < throw)
                && !payload.is_wasted_on(other, self)
        });
        WeaponSet(usable.rev().fold(0, |set, is_usable| set << 1 | u8::from(is_usable)))
    }
}
