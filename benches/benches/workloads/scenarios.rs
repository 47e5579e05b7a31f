//! Writes the scenario of each workload, for any count of units. The seed picks the ground and the proportions.

use throng_battle::Scenario;
use throng_math::{Purpose, Random, max};

const TYPES: &str = include_str!("types.toml");
/// The units in a square metre of an army's area.
const DENSITY: f32 = 0.7;
/// The metres between the armies and the edge of the map.
const MARGIN: f32 = 20.0;
const CELL: f32 = 2.0;
const COLUMNS: u8 = 16;

/// A band of one type in a line of battle.
struct Rank {
    unit: &'static str,
    /// Its share of all units.
    share: f32,
    /// In metres.
    depth: f32,
}

/// A scenario that is being written.
pub struct Writer {
    text: String,
    units: f32,
    random: Random,
}

impl Writer {
    pub fn scenario(name: &str, write: fn(&mut Self), units: u32, seed: u32) -> Scenario {
        let mut writer = Self {
            text: format!("seed = {seed}\n{TYPES}"),
            units: units as f32,
            random: Random::new(seed.into(), 0, 0, Purpose::new("workload")),
        };
        write(&mut writer);
        Scenario::parse(&writer.text, name).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn field(&mut self) {
        let archers = self.random.between(0.22, 0.3);
        let ranks = [
            Rank { unit: "giant", share: 0.001, depth: 6.0 },
            Rank { unit: "spearman", share: 0.909 - archers, depth: 20.0 },
            Rank { unit: "archer", share: archers, depth: 10.0 },
            Rank { unit: "rider", share: 0.08, depth: 8.0 },
            Rank { unit: "flyer", share: 0.01, depth: 3.0 },
        ];
        self.text += "[fog]\n";
        self.fronts(&ranks, 16.0);
    }

    pub fn melee(&mut self) {
        let depth = self.random.between(9.0, 11.0);
        self.fronts(&[Rank { unit: "spearman", share: 1.0, depth }], 3.0);
    }

    pub fn volleys(&mut self) {
        let depth = self.random.between(12.0, 16.0);
        self.fronts(&[Rank { unit: "archer", share: 1.0, depth }], 14.0);
    }

    pub fn lookouts(&mut self) {
        self.text += "[units.lookout]\nextends = 'spearman'\nsight = 150\n";
        self.fronts(&[Rank { unit: "lookout", share: 1.0, depth: 30.0 }], 120.0);
    }

    pub fn march(&mut self) {
        let side = (self.units / DENSITY).sqrt();
        let (lane, count) = (side / f32::from(COLUMNS), self.units / f32::from(COLUMNS));
        self.ground(2.0 * side + 200.0, side + 2.0 * MARGIN);
        for column in 0..COLUMNS {
            let top = MARGIN + f32::from(column) * lane;
            self.army("spearman", 0, count, [MARGIN, top, MARGIN + side, top + lane]);
            self.text += &format!("goal = {:?}\n", [2.0 * side + 150.0, top + 0.5 * lane]);
        }
    }

    pub fn formation(&mut self) {
        const MEMBERS: f32 = 1000.0;
        const INTERVAL: f32 = 7.0;
        const DISTANCE: f32 = 300.0;
        let across = max((self.units / MEMBERS).sqrt().round(), 1.0);
        let count = self.units / (across * across);
        let pitch = (count / DENSITY).sqrt() + INTERVAL;
        let extent = across * pitch + 2.0 * MARGIN;
        let size = [extent + DISTANCE, extent].map(|metres| (metres / CELL).ceil() as u32);
        self.text += &format!("[map]\nsize = {size:?}\ncell = {CELL}\n");
        let corners = (0..across as u16).map(|at| MARGIN + f32::from(at) * pitch);
        for (left, top) in
            corners.clone().flat_map(|top| corners.clone().map(move |left| (left, top)))
        {
            let side = pitch - INTERVAL;
            self.army("spearman", 0, count, [left, top, left + side, top + side]);
            let goal = [left + 0.5 * side + DISTANCE, top + 0.5 * side];
            self.text += &format!("goal = {goal:?}\nformation = 'block'\n");
        }
    }

    pub fn idle(&mut self) {
        const GAP: f32 = 100.0;
        let count = 0.5 * self.units;
        let side = (count / DENSITY).sqrt();
        self.ground(2.0 * (side + MARGIN) + GAP, side + 2.0 * MARGIN);
        for (team, left) in [(0, MARGIN), (1, MARGIN + side + GAP)] {
            self.army("spearman", team, count, [left, MARGIN, left + side, MARGIN + side]);
        }
    }

    /// Pairs of lines that face each other across a gap. There are as many pairs, side by side, as make the map about
    /// square. The ranks are listed from the front to the back.
    fn fronts(&mut self, ranks: &[Rank], gap: f32) {
        let depth: f32 = ranks.iter().map(|rank| rank.depth).sum();
        let (period, whole_length) =
            (2.0 * (depth + MARGIN) + gap, self.units / DENSITY / (2.0 * depth));
        let fronts = ((whole_length / period).sqrt().round() as u16).max(1);
        let length = whole_length / f32::from(fronts);
        self.ground(f32::from(fronts) * period + 2.0 * MARGIN, length + 2.0 * MARGIN);
        for front in 0..fronts {
            let middle = MARGIN + (f32::from(front) + 0.5) * period;
            for team in [0, 1] {
                let mut near = 0.5 * gap;
                for rank in ranks {
                    let left = if team == 0 { middle - near - rank.depth } else { middle + near };
                    let count = self.units * rank.share / f32::from(2 * fronts);
                    self.army(
                        rank.unit,
                        team,
                        count,
                        [left, MARGIN, left + rank.depth, MARGIN + length],
                    );
                    self.text += "goal = 'enemy'\n";
                    near += rank.depth;
                }
            }
        }
    }

    /// Hills and boulders, on a map of this many metres.
    fn ground(&mut self, width: f32, height: f32) {
        let size = [width, height].map(|metres| (metres / CELL).ceil() as u32);
        let (cover, boulder) = (self.random.between(0.02, 0.04), 1 + self.random.below(3));
        self.text += &format!(
            "[map]
            size = {size:?}
            cell = {CELL}
            boulders = {{ cover = {cover}, size = {boulder} }}
            hills = {{ height = 6, size = 48 }}\n"
        );
    }

    /// Opens an army's table. More of its keys may follow.
    fn army(&mut self, unit: &str, team: u8, count: f32, area: [f32; 4]) {
        let count = (count.round() as u32).max(1);
        self.text += &format!(
            "[[armies]]\nunit = '{unit}'\nteam = {team}\ncount = {count}\narea = {area:?}\n"
        );
    }
}
