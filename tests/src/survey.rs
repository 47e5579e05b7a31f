//! Measures a crowd by sweeping along x, with none of the engine's grid.

use throng_battle::Battle;

/// The state of a crowd at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// The share of all units spawned that is alive.
    pub alive: f64,
    /// The share of the living with an enemy within reach.
    pub in_reach: f64,
    /// The share of the living that overlap no neighbour by more than a quarter of their radii.
    pub uncrushed: f64,
    /// The deepest overlap, as a share of the sum of the two radii.
    pub worst_overlap: f32,
    /// How many have their centre in a wall, off the map or at NaN.
    pub in_walls: usize,
}

impl Survey {
    /// Surveys the living units.
    pub fn of(battle: &Battle) -> Self {
        let mut units = Vec::new();
        battle
            .for_each_unit(|unit| units.push((unit.position, unit.radius, unit.range, unit.team)));
        units.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let spans =
            units.iter().map(|&(_, radius, range, _)| 2.0 * radius + 2.0 * range.unwrap_or(0.0));
        let span = spans.max_by(f32::total_cmp).unwrap_or(0.0);

        let (mut in_reach, mut overlaps) = (vec![false; units.len()], vec![0.0; units.len()]);
        for (a, &(here, radius, _, team)) in units.iter().enumerate() {
            let ahead =
                units.iter().enumerate().skip(a + 1).take_while(|(_, it)| it.0.x - here.x <= span);
            for (b, &(there, other_radius, _, other_team)) in
                ahead.filter(|(_, it)| (it.0.y - here.y).abs() <= span)
            {
                let gap = here.distance(there) - radius - other_radius;
                for unit in [a, b] {
                    in_reach[unit] |=
                        team != other_team && units[unit].2.is_some_and(|range| gap <= range);
                    overlaps[unit] = std::cmp::max_by(
                        overlaps[unit],
                        -gap / (radius + other_radius),
                        f32::total_cmp,
                    );
                }
            }
        }
        let share = |count: usize| count as f64 / units.len() as f64;
        Self {
            alive: units.len() as f64 / battle.spawned() as f64,
            in_reach: share(in_reach.iter().filter(|&&yes| yes).count()),
            uncrushed: share(overlaps.iter().filter(|&&overlap| overlap <= 0.25).count()),
            worst_overlap: overlaps.into_iter().max_by(f32::total_cmp).unwrap_or(0.0),
            in_walls: units.iter().filter(|unit| battle.is_solid(unit.0)).count(),
        }
    }

    /// Whether nobody is in a wall and 99% are uncrushed.
    pub fn is_orderly(&self) -> bool {
        self.in_walls == 0 && self.uncrushed >= 0.99
    }

    /// Whether the battle is as demanding as a benchmark's must be.
    pub fn is_a_clash(&self) -> bool {
        self.is_orderly() && self.alive >= 0.8 && self.in_reach >= 0.25
    }
}
