//! Finds the units that an order is for.

use std::collections::BTreeMap;

use throng_ecs::{Entity, World};
use throng_math::Vec2;
use throng_sim::Player;

use crate::state::orders::{MAX_IDS, Refusal, Scope, Selection};
use crate::state::{
    Group, Identity, Kind, Position, RegimentId, Roster, SquadMember, Squads, Team, UnitLookup,
};

/// Resolves the selections of one tick's orders.
pub(crate) struct Selector<'w> {
    world: &'w World,
    roster: &'w Roster,
    /// The members of each group. One query finds them for all the orders.
    groups: Option<BTreeMap<u16, Vec<Identity>>>,
    regiments: Option<BTreeMap<RegimentId, Vec<Identity>>>,
}

impl<'w> Selector<'w> {
    pub fn new(world: &'w World, roster: &'w Roster) -> Self {
        Self { world, roster, groups: None, regiments: None }
    }

    /// Makes a selection's units the only members of one of a player's groups.
    pub fn regroup(
        &mut self,
        selection: &Selection,
        player: Player,
        group: Group,
    ) -> Result<(), Refusal> {
        let new = self.select(selection, player)?;
        let old =
            self.select(&Selection { team: selection.team, ..Selection::group(group.0) }, player)?;
        let mut groups = self.world.lookup::<&mut Group>();
        for (units, group) in [(old, Group(0)), (new, group)] {
            for unit in units {
                groups.get_mut(unit.entity).into_iter().for_each(|its| *its = group);
            }
        }
        self.groups = None;
        Ok(())
    }

    pub fn select(
        &mut self,
        selection: &Selection,
        player: Player,
    ) -> Result<Vec<Identity>, Refusal> {
        let is_own = |unit: &Identity| self.roster.player(unit.team) == player;
        let mut units = match &selection.scope {
            Scope::All => self.find(|_| true),
            Scope::Region(area) if !area.low.cmple(area.high).all() => {
                return Err(Refusal::Malformed);
            }
            Scope::Region(area) => self.find(|position| area.contains(position)),
            Scope::Group(number) => self.groups().get(number).cloned().unwrap_or_default(),
            Scope::Regiment(id) => self.regiments().get(id).cloned().unwrap_or_default(),
            Scope::Picked(picked) => picked.find(self.world)?,
            Scope::Ids(ids) if ids.len() > MAX_IDS => return Err(Refusal::TooLong),
            Scope::Ids(ids) => {
                let unit_lookup = UnitLookup::new(self.world, self.roster);
                let units: Vec<_> =
                    ids.iter().filter_map(|&id| Some(unit_lookup.identify(id)?.0)).collect();
                units.iter().all(is_own).then_some(units).ok_or(Refusal::NotYours)?
            }
        };
        let passes: Vec<bool> = self
            .roster
            .kinds
            .iter()
            .map(|kind| selection.label.as_ref().is_none_or(|label| kind.is(label)))
            .collect();
        if !passes.contains(&true) {
            return Err(Refusal::Malformed);
        }
        units.retain(|unit| {
            is_own(unit)
                && selection.team.is_none_or(|team| team == unit.team)
                && passes[usize::from(unit.kind.0)]
        });
        Ok(units)
    }

    fn find(&self, is_within: impl Fn(Vec2) -> bool + Sync) -> Vec<Identity> {
        let mut found = Vec::new();
        self.world.query::<(Entity, &Position, &Kind, &Team)>().par_emit(
            &mut found,
            |chunk, found| {
                let within = chunk.into_iter().filter(|(_, position, ..)| is_within(position.0));
                found.extend(
                    within.map(|(entity, _, &kind, &team)| Identity::new(entity, kind, team)),
                );
            },
        );
        found
    }

    /// The members of each regiment, when an order of this tick first named one.
    fn regiments(&mut self) -> &BTreeMap<RegimentId, Vec<Identity>> {
        self.regiments.get_or_insert_with(|| {
            let (squads, mut regiments) =
                (self.world.resource::<Squads>(), BTreeMap::<_, Vec<_>>::new());
            for (entity, &member, &kind, &team) in
                &mut self.world.query::<(Entity, &SquadMember, &Kind, &Team)>()
            {
                if squads.regiment(member) != RegimentId::NONE {
                    regiments
                        .entry(squads.regiment(member))
                        .or_default()
                        .push(Identity::new(entity, kind, team));
                }
            }
            regiments
        })
    }

    fn groups(&mut self) -> &BTreeMap<u16, Vec<Identity>> {
        self.groups.get_or_insert_with(|| {
            let mut groups = BTreeMap::<u16, Vec<Identity>>::new();
            for (entity, group, &kind, &team) in
                &mut self.world.query::<(Entity, &Group, &Kind, &Team)>()
            {
                if *group != Group(0) {
                    groups.entry(group.0).or_default().push(Identity::new(entity, kind, team));
                }
            }
            groups
        })
    }
}
