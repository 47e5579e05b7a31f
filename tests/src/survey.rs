//! Measures a crowd by sweeping strips of it along x, with none of the engine's grid.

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
    /// The mean of each unit's deepest overlap, as such a share.
    pub mean_overlap: f64,
    /// How many have their centre in a wall, off the map or at NaN.
    pub in_walls: usize,
}

/// What a survey needs to know of a unit, of this engine or of another.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    /// Its centre.
    pub position: [f32; 2],
    /// Its radius.
    pub radius: f32,
    /// The range of its attack, between the two surfaces.
    pub range: Option<f32>,
    /// Its team.
    pub team: u8,
}

impl Figure {
    /// The living units of a battle, in iteration order.
    pub fn all_in(battle: &Battle) -> Vec<Self> {
        let mut figures = Vec::new();
        battle.for_each_unit(|unit| {
            let (position, team) = (unit.position.into(), unit.team.0);
            figures.push(Self { position, radius: unit.radius, range: unit.range, team });
        });
        figures
    }

    fn gap(&self, other: &Self) -> f32 {
        let [x, y] = [0, 1].map(|axis| self.position[axis] - other.position[axis]);
        (x * x + y * y).sqrt() - self.radius - other.radius
    }
}

impl Survey {
    /// Surveys the living units.
    pub fn of(battle: &Battle) -> Self {
        let units = Figure::all_in(battle);
        let in_walls = units.iter().filter(|unit| battle.is_solid(unit.position.into())).count();
        Self { in_walls, ..Self::in_the_open(&units, battle.spawned()) }
    }

    /// Surveys what is left of `spawned` units, on ground with no walls.
    pub fn in_the_open(units: &[Figure], spawned: u64) -> Self {
        let (mut in_reach, mut overlaps) = (vec![false; units.len()], vec![0.0; units.len()]);
        for_each_near_pair(units, |a, b| {
            let (gap, radii) = (units[a].gap(&units[b]), units[a].radius + units[b].radius);
            for unit in [a, b] {
                in_reach[unit] |= units[a].team != units[b].team
                    && units[unit].range.is_some_and(|range| gap <= range);
                overlaps[unit] = std::cmp::max_by(overlaps[unit], -gap / radii, f32::total_cmp);
            }
        });
        let share = |count: usize| count as f64 / units.len() as f64;
        Self {
            alive: units.len() as f64 / spawned as f64,
            in_reach: share(in_reach.iter().filter(|&&yes| yes).count()),
            uncrushed: share(overlaps.iter().filter(|&&overlap| overlap <= 0.25).count()),
            mean_overlap: overlaps.iter().copied().map(f64::from).sum::<f64>() / units.len() as f64,
            worst_overlap: overlaps.into_iter().max_by(f32::total_cmp).unwrap_or(0.0),
            in_walls: units
                .iter()
                .filter(|unit| unit.position.iter().any(|at| at.is_nan()))
                .count(),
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

/// Visits once each pair that touches or is within range, and some others.
fn for_each_near_pair(units: &[Figure], mut visit: impl FnMut(usize, usize)) {
    let largest = |size: fn(&Figure) -> f32| units.iter().map(size).max_by(f32::total_cmp);
    let (Some(radius), Some(range)) =
        (largest(|unit| unit.radius), largest(|unit| unit.range.unwrap_or(0.0)))
    else {
        return;
    };
    // The margin is for rounding.
    let span = 1.01 * (2.0 * radius + range);
    let places = units.iter().map(|unit| unit.position).enumerate();
    let mut places: Vec<(i64, f32, usize)> = (places.filter(|(_, [x, y])| (x + y).is_finite()))
        .map(|(unit, [x, y])| ((y / span).floor() as i64, x, unit))
        .collect();
    places.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    // The first place in the next strip that is not too far back. It only ever moves on.
    let mut above = 0;
    for (at, &(strip, x, unit)) in places.iter().enumerate() {
        while places.get(above).is_some_and(|it| (it.0, it.1) < (strip + 1, x - span)) {
            above += 1;
        }
        for (from, strip) in [(at + 1, strip), (above, strip + 1)] {
            let near = places[from..].iter().take_while(|it| it.0 == strip && it.1 <= x + span);
            near.for_each(|other| visit(unit, other.2));
        }
    }
}

#[cfg(test)]
mod tests {
    use throng_math::{Purpose, Random};

    use super::*;

    #[test]
    fn the_sweep_visits_each_pair_once_that_brute_force_finds_near() {
        let mut random = Random::new(1, 0, 0, Purpose::new("survey"));
        let mut units: Vec<Figure> = (0..400)
            .map(|number| Figure {
                position: [random.between(-15.0, 15.0), random.between(-15.0, 15.0)],
                radius: random.between(0.1, 0.8),
                range: (number % 3 > 0).then(|| random.between(0.0, 1.5)),
                team: 0,
            })
            .collect();
        units[7].position[0] = f32::NAN;
        let is_near = |&(a, b): &(usize, usize)| {
            [a, b].iter().any(|&it| units[a].gap(&units[b]) <= units[it].range.unwrap_or(0.0))
        };
        let mut swept = Vec::new();
        for_each_near_pair(&units, |a, b| swept.push((a.min(b), a.max(b))));
        swept.retain(is_near);
        swept.sort();
        let all = (0..units.len()).flat_map(|a| (a + 1..units.len()).map(move |b| (a, b)));
        assert_eq!(swept, Vec::from_iter(all.filter(is_near)));
        assert!(swept.len() > units.len());
    }
}
