//! A few units on exact spots, at ten ticks a second.

use throng_battle::orders::{Action, Refusal, Selection, UnitOrder};
use throng_battle::{Activity, Battle, Event, Position, Team, UnitReport};
use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, vec2};
use throng_sim::Player;

use crate::field::{army, start};

/// A type, a team, x and y.
pub type Role<'a> = (&'a str, u8, f32, f32);

/// A report that outlives the iteration.
pub struct Unit {
    pub team: Team,
    pub group: u16,
    pub position: Vec2,
    pub z: f32,
    pub facing: Vec2,
    pub velocity: Vec2,
    pub health: f32,
    pub activity: Activity,
}

pub struct Arena {
    pub battle: Battle,
    /// In the order of the roles.
    pub ids: Vec<Entity>,
    /// With the tick of each.
    pub events: Vec<(u64, Event)>,
}

impl Arena {
    /// On open ground, 200 m a side. `text` may start with top-level keys.
    pub fn new(text: &str, roles: &[Role]) -> Self {
        Self::on("size = [200, 200]", text, roles)
    }

    pub fn on(map: &str, text: &str, roles: &[Role]) -> Self {
        let armies: String =
            roles.iter().map(|&(unit, team, x, y)| army(unit, team, 1, [x, y, x, y], "")).collect();
        let dummy = "[units.dummy]\nhealth = 1000\n";
        let mut battle = start(&format!("tick_rate = 10\n{text}\n[map]\n{map}\n{dummy}{armies}"));
        let mut ids = Vec::new();
        battle.for_each_unit(|unit| ids.push(unit.id));
        ids.sort();
        for (&id, &(.., x, y)) in ids.iter().zip(roles) {
            battle.runner_mut().world_mut().get_mut::<Position>(id).unwrap().0 = vec2(x, y);
        }
        Self { battle, ids, events: Vec::new() }
    }

    pub fn tick(&self) -> u64 {
        self.battle.runner().tick()
    }

    pub fn run(&mut self, ticks: u64) -> &mut Self {
        for _ in 0..ticks {
            let tick = self.tick();
            self.battle.step(&mut ());
            self.events
                .extend(self.battle.events().all().iter().map(|event| (tick, event.clone())));
        }
        self
    }

    /// Runs until a test passes, and returns the tick in which it first did.
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> u64 {
        (0..5000).find(|_| is_done(self.run(1))).expect("it never happened");
        self.tick() - 1
    }

    pub fn find(&self, id: Entity) -> Option<Unit> {
        let mut found = None;
        self.battle.for_each_unit(|unit| {
            if unit.id == id {
                let UnitReport {
                    team, group, position, z, facing, velocity, health, activity, ..
                } = unit;
                found = Some(Unit { team, group, position, z, facing, velocity, health, activity });
            }
        });
        found
    }

    pub fn unit(&self, role: usize) -> Unit {
        self.find(self.ids[role]).expect("it is dead")
    }

    pub fn is_dead(&self, role: usize) -> bool {
        self.find(self.ids[role]).is_none()
    }

    pub fn at(&self, role: usize) -> Vec2 {
        self.unit(role).position
    }

    pub fn shots(&self) -> Vec<(String, Vec3, Vec3)> {
        let mut shots = Vec::new();
        self.battle
            .for_each_projectile(|it| shots.push((it.kind.to_owned(), it.position, it.velocity)));
        shots
    }

    /// The tick and the damage of each hit on a role.
    pub fn hits(&self, role: usize) -> Vec<(u64, f32)> {
        let hit = |(tick, event): &(u64, Event)| match *event {
            Event::Hit { unit, damage, .. } if unit.entity == self.ids[role] => {
                Some((*tick, damage))
            }
            _ => None,
        };
        self.events.iter().filter_map(hit).collect()
    }

    pub fn refusals(&self) -> Vec<Refusal> {
        let reason = |(_, event): &(u64, Event)| match event {
            Event::Refused { reason, .. } => Some(reason.clone()),
            _ => None,
        };
        self.events.iter().filter_map(reason).collect()
    }

    /// For the next tick.
    pub fn give(&mut self, player: u8, order: UnitOrder) -> &mut Self {
        let tick = self.tick();
        self.battle.runner_mut().submit(tick, Player(player), &order).unwrap();
        self
    }

    pub fn tell(&mut self, role: usize, action: Action) -> &mut Self {
        self.give(self.unit(role).team.0, UnitOrder::new(Selection::ids([self.ids[role]]), action))
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, slack: f32) {
    assert!((found - expected).abs() <= slack, "{found} is not {expected}");
}
