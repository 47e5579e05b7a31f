//! The navigator is a pure cache of the ledger.

use throng_flow::{Cell, CostGrid, FieldId, Ledger, Navigator, Way};
use throng_math::{Random, Vec2};

use crate::rig::{any_cell, any_map, centre, random, rectangle};

const KEYS: [u32; 2] = [0, 2];

/// A game that gives random orders. All of it is state: it holds no navigator.
#[derive(Clone)]
struct Game {
    random: Random,
    costs: CostGrid,
    ledger: Ledger,
    units: Vec<(FieldId, Vec2)>,
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut random = random(seed);
        let costs = any_map(&mut random, true);
        let units = vec![(FieldId::from_bits(0), Vec2::ZERO); 12];
        Self { random, costs, ledger: Ledger::default(), units }
    }

    fn navigator(&self) -> Navigator {
        Navigator::new(self.costs.clone(), &KEYS)
    }

    fn restore(&self, navigator: &mut Navigator) {
        self.costs.cells().for_each(|cell| navigator.set_cost(cell, self.costs.cost(cell)));
        navigator.sync(&self.ledger);
    }

    /// Returns the work done and the bits of every answer.
    fn tick(&mut self, navigator: &mut Navigator) -> (u32, String) {
        self.give_an_order(navigator);
        let budget = [1, 3000, 20_000, 200_000][self.random.below(4) as usize];
        let work = navigator.update(&mut self.ledger, budget);
        let ways = self.ways(navigator);
        for (unit, way) in self.units.iter_mut().zip(&ways) {
            if let Way::Toward { direction, .. } = way {
                unit.1 += *direction;
            }
        }
        navigator.note_use(&mut self.ledger);
        (work, format!("{ways:?}"))
    }

    fn ways(&self, navigator: &Navigator) -> Vec<Way> {
        self.units.iter().map(|&(field, point)| navigator.way(field, point)).collect()
    }

    fn give_an_order(&mut self, navigator: &mut Navigator) {
        let Self { random, costs, ledger, units } = self;
        let (unit, class) = (random.below(12) as usize, random.below(2) as u8);
        let cells: Vec<Cell> = (0..9).map(|_| any_cell(costs, random)).collect();
        match random.below(16) {
            0 | 1 => units[unit] = (ledger.open(class, cells[0]), centre(cells[1])),
            2 => units[unit] = (ledger.open_moving(class), centre(cells[1])),
            3..=6 => ledger.retarget(units[unit].0, &cells[..random.below(9) as usize]),
            7 => units[unit] = (units[0].0, centre(cells[0])),
            8 => ledger.keep_only(&units.iter().map(|unit| unit.0).collect::<Vec<_>>()),
            9 => {
                let high = Cell::new(cells[0].x + random.below(20), cells[0].y + random.below(4));
                let cost = [0, 1, 1, 7, 255, 255][random.below(6) as usize];
                for cell in rectangle(cells[0], high) {
                    costs.set(cell, cost);
                    navigator.set_cost(cell, cost);
                }
                ledger.costs_changed(cells[0], high);
            }
            _ => {}
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.ledger.encode(&mut bytes);
        bytes
    }
}

#[test]
fn any_navigator_can_take_over_at_any_tick() {
    for seed in 0..10 {
        let (mut steady, mut relay) = (Game::new(seed), Game::new(seed));
        let (mut only, mut pair) = (steady.navigator(), [relay.navigator(), relay.navigator()]);
        for tick in 0..300 {
            let bytes = relay.bytes();
            let mut input = &bytes[..];
            relay.ledger = Ledger::decode(&mut input).unwrap();
            assert!(input.is_empty() && relay.ledger == steady.ledger);

            let navigator = &mut pair[tick % 2];
            if tick % 31 == 0 {
                *navigator = relay.navigator();
            } else if tick % 7 == 0 {
                // It runs ahead, into this future or into another, and is then rolled back.
                let mut future = relay.clone();
                future.restore(navigator);
                (0..tick % 2).for_each(|_| _ = future.random.bits());
                (0..9).for_each(|_| _ = future.tick(navigator));
                future.ways(navigator);
            }
            relay.restore(navigator);
            let case = format!("seed {seed}, tick {tick}");
            assert_eq!(relay.tick(navigator), steady.tick(&mut only), "{case}");
            assert_eq!(relay.bytes(), steady.bytes(), "{case}");
        }
    }
}

#[test]
fn damaged_bytes_never_panic() {
    for seed in 0..6 {
        let mut game = Game::new(seed);
        let mut navigator = game.navigator();
        (0..120).for_each(|_| _ = game.tick(&mut navigator));
        let (bytes, random) = (game.bytes(), &mut random(seed));
        assert!((0..bytes.len()).all(|cut| Ledger::decode(&mut &bytes[..cut]).is_none()));
        for _ in 0..1500 {
            let mut damaged = bytes.clone();
            for _ in 0..=random.below(3) {
                let byte = [0, 1, 127, 255, random.bits() as u8][random.below(5) as usize];
                damaged[random.below(bytes.len() as u32) as usize] = byte;
            }
            if let Some(ledger) = Ledger::decode(&mut &damaged[..]) {
                game.ledger = ledger;
                for _ in 0..2 {
                    navigator.update(&mut game.ledger, 100_000);
                    game.ways(&navigator);
                    navigator.note_use(&mut game.ledger);
                }
            }
        }
    }
}

#[test]
fn threads_mark_the_same_tiles_as_one_thread() {
    let (mut alone, mut shared) = (Game::new(3), Game::new(3));
    let points: Vec<Vec2> = alone.costs.cells().step_by(501).map(centre).collect();
    for (game, share) in [(&mut alone, points.len()), (&mut shared, 2)] {
        let (mut navigator, field) = (game.navigator(), game.ledger.open(0, Cell::new(5, 5)));
        navigator.sync(&game.ledger);
        std::thread::scope(|scope| {
            for points in points.chunks(share) {
                scope.spawn(|| points.iter().for_each(|&point| _ = navigator.way(field, point)));
            }
        });
        navigator.note_use(&mut game.ledger);
    }
    assert_eq!(alone.ledger, shared.ledger);
}
