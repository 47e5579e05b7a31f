//! A few units on exact spots, at ten ticks a second.

use throng_battle::orders::{Action, Refusal, Selection, UnitOrder};
use throng_battle::rules::Stance;
use throng_battle::{Activity, Battle, Effects, Event, Facing, Position, Team};
use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, cos, sin, vec2};
use throng_sim::Player;

use crate::field::{army, start};

/// A type, a team, x and y.
pub type Role<'a> = (&'a str, u8, f32, f32);

/// The middle of the open ground.
pub const CENTRE: Vec2 = vec2(100.0, 100.0);

pub fn role(unit: &str, team: u8, at: Vec2) -> Role<'_> {
    (unit, team, at.x, at.y)
}

/// A unit vector, at an angle from +x toward +y.
pub fn toward(degrees: f32) -> Vec2 {
    vec2(cos(degrees.to_radians()), sin(degrees.to_radians()))
}

/// Ranks of units `spacing` apart. The middle of the first is at `front`, and the others are `back` from it.
pub fn ranks(
    (unit, team, front): (&str, u8, Vec2),
    back: Vec2,
    [width, count]: [usize; 2],
    spacing: f32,
) -> Vec<Role<'_>> {
    let place = |at: usize| {
        let aside = (at % width) as f32 - 0.5 * (width - 1) as f32;
        front + (back * (at / width) as f32 + back.perp() * aside) * spacing
    };
    (0..count).map(|at| role(unit, team, place(at))).collect()
}

/// A report that outlives the iteration.
pub struct Unit {
    pub team: Team,
    pub group: u16,
    pub position: Vec2,
    pub z: f32,
    pub facing: Vec2,
    pub velocity: Vec2,
    pub health: f32,
    pub full_health: f32,
    pub activity: Activity,
    pub stance: Stance,
    pub target: Option<Entity>,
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
        Self::at_rate(10, map, text, roles)
    }

    pub fn at_rate(rate: u32, map: &str, text: &str, roles: &[Role]) -> Self {
        let armies: String =
            roles.iter().map(|&(unit, team, x, y)| army(unit, team, 1, [x, y, x, y], "")).collect();
        let dummy = "[units.dummy]\nhealth = 1000\n";
        let mut battle =
            start(&format!("tick_rate = {rate}\n{text}\n[map]\n{map}\n{dummy}{armies}"));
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
                found = Some(Unit {
                    team: unit.team,
                    group: unit.group,
                    position: unit.position,
                    z: unit.z,
                    facing: unit.facing,
                    velocity: unit.velocity,
                    health: unit.health,
                    full_health: unit.full_health,
                    activity: unit.activity,
                    stance: unit.stance,
                    target: unit.target,
                });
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

    /// The health that a role lacks.
    pub fn lost(&self, role: usize) -> f32 {
        let unit = self.unit(role);
        unit.full_health - unit.health
    }

    /// The role that a role has as its target.
    pub fn target(&self, role: usize) -> Option<usize> {
        self.ids.iter().position(|&id| Some(id) == self.unit(role).target)
    }

    pub fn put(&mut self, role: usize, at: Vec2) -> &mut Self {
        self.battle.runner_mut().world_mut().get_mut::<Position>(self.ids[role]).unwrap().0 = at;
        self
    }

    pub fn face(&mut self, role: usize, way: Vec2) -> &mut Self {
        self.battle.runner_mut().world_mut().get_mut::<Facing>(self.ids[role]).unwrap().0 = way;
        self
    }

    /// Gives an effect, which counts from the next tick that is run.
    pub fn affect(&mut self, role: usize, effect: &str) -> &mut Self {
        let effect = self.battle.effect(effect).unwrap();
        self.battle.runner().world().resource_mut::<Effects>().apply(self.ids[role], effect);
        self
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

    /// The tick and the weapon of each attack by a role.
    pub fn attacks(&self, role: usize) -> Vec<(u64, u8)> {
        let attack = |(tick, event): &(u64, Event)| match *event {
            Event::Attacked { unit, weapon, .. } if unit.entity == self.ids[role] => {
                Some((*tick, weapon))
            }
            _ => None,
        };
        self.events.iter().filter_map(attack).collect()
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

    pub fn tell_team(&mut self, team: u8, action: Action) -> &mut Self {
        self.give(team, UnitOrder::new(Selection::all(), action))
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, slack: f32) {
    assert!((found - expected).abs() <= slack, "{found} is not {expected}");
}
