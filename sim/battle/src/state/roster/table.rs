//! The rows for units under upgrades and effects. They follow from the [`Modifiers`] alone, so none is saved.

use std::collections::BTreeMap;

use throng_crowd::Gait;

use super::{KindRules, Roster};
use crate::state::{EffectId, Kind, Modifiers, Profile, Team, TeamUpgrade};

/// The most rows beside those of the rules. Units that would need more have the numbers of their plain type.
const MAX_CHANGED_ROWS: usize = 16_384;

/// A type, and its sorted effects.
type RowKey = (Kind, Vec<EffectId>);

#[derive(Debug, Default)]
pub(super) struct Table {
    /// What the rest was made from.
    modifiers: Modifiers,
    /// Counts the changes, for what keeps a copy of the rows' gaits.
    revision: u64,
    changed: Vec<(RowKey, KindRules)>,
    /// By team and then by kind: the row of a unit with no profile. It is empty for a team with no upgrades.
    by_team: Vec<Vec<u16>>,
    by_profile: Vec<Option<u16>>,
}

impl Roster {
    /// The numbers of one unit.
    #[inline]
    pub fn of(&self, kind: Kind, team: Team, profile: Profile) -> &KindRules {
        match self.table.changed.is_empty() {
            true => &self[kind],
            false => self.changed_row(kind, team, profile).map_or(&self[kind], |row| self.row(row)),
        }
    }

    /// The place in the table of the numbers of one unit.
    #[inline]
    pub fn row_number(&self, kind: Kind, team: Team, profile: Profile) -> u16 {
        if self.table.changed.is_empty() { kind.0 } else { self.of(kind, team, profile).row }
    }

    #[inline]
    pub fn row(&self, row: u16) -> &KindRules {
        let row = usize::from(row);
        self.kinds.get(row).unwrap_or_else(|| &self.table.changed[row - self.kinds.len()].1)
    }

    pub fn rows(&self) -> impl Iterator<Item = &KindRules> {
        self.kinds.iter().chain(self.table.changed.iter().map(|(_, row)| row))
    }

    /// By row.
    pub fn gaits(&self) -> Vec<Gait> {
        self.rows().map(|row| row.gait).collect()
    }

    pub fn revision(&self) -> u64 {
        self.table.revision
    }

    /// The modifiers of a battle that has not begun.
    pub fn first_modifiers(&self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        for rules in &self.rules.teams {
            for upgrade in &rules.upgrades {
                let effect = self.effect(&upgrade.effect).expect("the rules were checked");
                let (team, only) = (Team(rules.team), upgrade.only.clone());
                self.add_upgrade(&mut modifiers, TeamUpgrade { team, only, effect });
            }
        }
        modifiers
    }

    /// Adds an upgrade, unless the team already has it as often as it stacks.
    pub fn add_upgrade(&self, modifiers: &mut Modifiers, upgrade: TeamUpgrade) {
        let count = modifiers.upgrades.iter().filter(|&it| *it == upgrade).count();
        if self.effects.get(upgrade.effect.index()).is_some_and(|(_, it)| count < it.stacks.into())
        {
            modifiers.upgrades.push(upgrade);
        }
    }

    /// Makes the rows that these modifiers need. A row that was there before is not compiled again.
    pub fn update_table(&mut self, modifiers: &Modifiers) {
        if self.table.modifiers == *modifiers {
            return;
        }
        let mut old = BTreeMap::from_iter(std::mem::take(&mut self.table.changed));
        let (mut changed, mut places) = (Vec::new(), BTreeMap::<RowKey, u16>::new());
        let mut row_of = |team: Team, kind: Kind, own: &[EffectId]| {
            let base = &self[kind];
            let upgrades = (modifiers.upgrades.iter())
                .filter(|it| it.team == team && it.only.as_ref().is_none_or(|only| base.is(only)));
            let mut effects =
                Vec::from_iter(upgrades.map(|it| it.effect).chain(own.iter().copied()));
            effects.retain(|effect| effect.index() < self.effects.len());
            effects.sort();
            let key = (base.kind, effects);
            if key.1.is_empty() || (changed.len() == MAX_CHANGED_ROWS && !places.contains_key(&key))
            {
                return base.row;
            }
            *places.entry(key).or_insert_with_key(|key| {
                let spec = &self.rules.units[&base.name];
                let new = || KindRules::new(base.kind, &base.name, spec, &key.1, self);
                let row = (self.kinds.len() + changed.len()) as u16;
                let rules =
                    KindRules { row, class: base.class, ..old.remove(key).unwrap_or_else(new) };
                changed.push((key.clone(), rules));
                row
            })
        };
        let mut by_team = vec![Vec::new(); 256];
        for &TeamUpgrade { team, .. } in &modifiers.upgrades {
            let rows = &mut by_team[usize::from(team.0)];
            if rows.is_empty() {
                rows.extend(self.kinds.iter().map(|base| row_of(team, base.kind, &[])));
            }
        }
        let profiles = modifiers.profiles.iter().map(Option::as_ref);
        let by_profile =
            profiles.map(|key| key.map(|key| row_of(key.team, key.kind, &key.effects))).collect();
        let revision = self.table.revision + 1;
        self.table = Table { modifiers: modifiers.clone(), revision, changed, by_team, by_profile };
        let changed = self.table.changed.iter_mut().map(|(_, row)| row);
        self.kinds.iter_mut().chain(changed).for_each(|row| _ = row.matchups.take());
    }

    #[inline]
    fn changed_row(&self, kind: Kind, team: Team, Profile(profile): Profile) -> Option<u16> {
        let own =
            profile.checked_sub(1).and_then(|at| *self.table.by_profile.get(usize::from(at))?);
        // A game may have written the unit's kind, and its profile is then for another.
        own.filter(|&row| self.row(row).kind == kind)
            .or_else(|| self.table.by_team[usize::from(team.0)].get(kind.index()).copied())
    }
}
