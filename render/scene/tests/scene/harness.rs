//! A battle with a scene that follows it.

use throng_battle::{Activity, Battle, Event, Scenario, Simd};
use throng_ecs::Entity;
use throng_render::{Frame, Plain, Up};
use throng_scene::{Art, Scene};

/// Ticks in a second.
pub const RATE: usize = 15;

pub struct Harness {
    pub battle: Battle,
    pub scene: Scene,
    pub frame: Frame,
}

impl Harness {
    pub fn new(scenario: &Scenario) -> Self {
        let battle = Battle::new(scenario, Simd::detect()).unwrap();
        let mut scene = Scene::new(&battle, &Art::load(scenario).unwrap());
        Self { frame: scene.update(&battle), battle, scene }
    }

    /// See [`duel`]. It also gives the hero and the dummy.
    pub fn duel(hero: &str, gap: f32, more: &str) -> (Self, Entity, Entity) {
        let harness = Self::new(&duel(hero, gap, more));
        let mut ids = [Entity::NONE; 2];
        harness.battle.for_each_unit(|unit| ids[usize::from(unit.team.0)] = unit.id);
        (harness, ids[0], ids[1])
    }

    /// Runs a tick, and gives its events.
    pub fn step(&mut self) -> Vec<Event> {
        self.battle.step(&mut ());
        self.frame = self.scene.update(&self.battle);
        self.battle.events().all().to_vec()
    }

    /// Runs to the first event that passes.
    pub fn until(&mut self, passes: impl Fn(&Event) -> bool) -> Event {
        (0..20 * RATE).find_map(|_| self.step().into_iter().find(&passes)).expect("it never came")
    }

    pub fn seen(&self, id: Entity) -> Plain<'_> {
        self.frame.plain(Up::Z).find(|it| it.id == id).expect("it is not drawn")
    }

    pub fn activity(&self, id: Entity) -> Activity {
        *self.battle.runner().world().get(id).unwrap()
    }

    /// The share of one of its clips from one frame to the next.
    pub fn frame_share(&self, id: Entity, clip: &str) -> f32 {
        let seen = self.seen(id);
        let clip = self.frame.batches()[seen.batch.index()].model().clip(clip).unwrap();
        1.0 / f32::from(clip.frames() - 1)
    }
}

/// A hero with these keys, which start on line 4, goes for a harmless dummy some metres along x.
/// `more` follows the dummy's keys.
pub fn duel(hero: &str, gap: f32, more: &str) -> Scenario {
    let (low, high) = (10.0 + gap, 11.0 + gap);
    let text = format!(
        "last_standing = false
        map.size = [80, 40]
        [units.hero]
        {hero}
        [units.dummy]
        health = 1000
        {more}
        [[armies]]
        unit = 'hero'
        team = 0
        count = 1
        area = [10, 20, 11, 21]
        goal = [{high}, 20.5]
        [[armies]]
        unit = 'dummy'
        team = 1
        count = 1
        area = [{low}, 20, {high}, 21]"
    );
    Scenario::parse(&text, "duel.toml").unwrap()
}

pub fn built_in(name: &str, units: u32) -> Scenario {
    let mut scenario = Scenario::load(name).unwrap();
    scenario.scale_to(units).unwrap();
    scenario
}
