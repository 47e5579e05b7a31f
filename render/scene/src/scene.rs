//! The render processor of a battle: once a tick, it reads the state and publishes a frame.

use std::sync::Arc;

use glam::Vec3;
use throng_battle::{Battle, Elements, Event, Kind, Loot, Projectile, Team, View};
use throng_physics::destruction::BreakEvents;
use throng_render::rigid::RigidBatch;
use throng_render::{Backdrop, BatchId, Batches, Effects, Frame, Instance, Status};

use crate::actor::{Actor, Unit};
use crate::art::{Art, Costume};
use crate::bodies::Bodies;
use crate::casting::Wardrobe;
use crate::corpses::{Corpse, Corpses};
use crate::effects::{SPARKS, Witness};
use crate::reel::{Reel, find};
use crate::scenery;

/// The picture of the fog is remade once in this many ticks, as the fog is.
const FOG_PERIOD: u64 = 4;

/// Follows one battle, and says what to draw. It only reads the battle.
#[derive(Debug)]
pub struct Scene {
    batches: Batches,
    /// These two are in the order of the rules.
    actors: Vec<Actor>,
    projectiles: Vec<(BatchId, Reel)>,
    loot: BatchId,
    wardrobe: Wardrobe,
    corpses: Corpses,
    bodies: Bodies,
    effects: Effects,
    backdrop: Backdrop,
    map_revision: Option<u64>,
    viewer: Option<Team>,
    last_tick: Option<u64>,
}

impl Scene {
    /// A scene in which everything is in view.
    pub fn new(battle: &Battle, art: &Art) -> Self {
        let (rules, usual) = (battle.rules(), Costume::default());
        let (mut batches, mut wardrobe) = (Batches::new(), Wardrobe::default());
        let (mut actors, mut projectiles) = (Vec::new(), Vec::new());
        for (name, unit) in &rules.units {
            let costume = art.units.get(name).unwrap_or(&usual);
            let mut part = wardrobe.unit(unit, costume);
            part.surface.label = actors.len() as u32;
            let batch = batches.batch(&part.model, part.surface.clone());
            actors.push(Actor::new(batch, &part, &costume.look, unit, &rules));
        }
        for name in rules.projectiles.keys() {
            let costume = art.projectiles.get(name).unwrap_or(&usual);
            let mut part = wardrobe.projectile(name, &rules, costume);
            part.surface.label = projectiles.len() as u32;
            let clip = find(&part.model, "idle", costume.look.clips.idle.as_deref());
            let reel = clip.map(|clip| Reel::new(clip, rules.tick_rate as f32));
            let reel = reel.unwrap_or_else(|| Reel::at_rest(&part.model));
            projectiles.push((batches.batch(&part.model, part.surface), reel));
        }
        let heap = wardrobe.fitted("loot", 0.4);
        let loot = batches.batch(&heap.model, heap.surface);
        let (corpses, effects, backdrop, map_revision, viewer, last_tick) = Default::default();
        Self {
            batches,
            actors,
            projectiles,
            loot,
            wardrobe,
            corpses,
            bodies: Bodies::new(art.colours.clone()),
            effects,
            backdrop,
            map_revision,
            viewer,
            last_tick,
        }
    }

    /// Leaves out what fog hides from a team. With `None`, all is shown.
    pub fn set_viewer(&mut self, team: Option<Team>) {
        (self.viewer, self.backdrop.fog) = (team, None);
    }

    /// Makes everything appear in place at the next update. Call it after a restore.
    pub fn cut(&mut self) {
        self.last_tick = None;
    }

    /// The batch that a unit type is drawn in. Each type has its own.
    pub fn batch_of(&self, kind: Kind) -> Option<BatchId> {
        Some(self.actors.get(kind.index())?.batch)
    }

    /// The queue that it sends sparks, blasts and damage numbers to.
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// The ground, the props and the fog, as of the last update.
    pub fn backdrop(&self) -> &Backdrop {
        &self.backdrop
    }

    /// Reads the battle, on the current rayon pool. Call it after every tick; after a gap,
    /// everything appears in place. Corpses are in the frame as local entities.
    ///
    /// # Panics
    /// If it is not the battle that this was made for.
    pub fn update(&mut self, battle: &Battle) -> Frame {
        let (tick, rules) = (battle.runner().tick(), battle.rules());
        let last = self.last_tick.replace(tick);
        let follows = last.is_some_and(|last| last + 1 == tick);
        if !follows && last != Some(tick) {
            self.batches.cut();
            self.corpses.clear();
            self.bodies.cut();
        }
        let map = battle.map();
        if self.map_revision.replace(map.revision()) != Some(map.revision()) {
            let ground = scenery::ground(&map, &rules);
            self.backdrop.props = scenery::props(&map, &ground, &rules, &mut self.wardrobe);
            self.backdrop.ground = Some(Arc::new(ground));
        }
        let rigids = match self.viewer.filter(|_| rules.fog.is_some()) {
            Some(team) => battle.view(team, |view| {
                if !follows || tick.is_multiple_of(FOG_PERIOD) || self.backdrop.fog.is_none() {
                    self.backdrop.fog = scenery::fog(view);
                }
                self.read(battle, Some(view), follows)
            }),
            None => self.read(battle, None, follows),
        };
        self.corpses.fill(&mut self.batches, tick, rules.tick_rate as f32, rules.gravity);
        self.batches.publish(tick, rules.tick_rate).with_rigids(rigids)
    }

    /// Fills the batches, and gives the rigid pieces.
    fn read(&mut self, battle: &Battle, view: Option<&View<'_>>, follows: bool) -> Vec<RigidBatch> {
        let (world, tick) = (battle.runner().world(), battle.runner().tick() as u32);
        self.batches.fill::<Unit<'_>>(
            &mut world.query(),
            #[inline(always)]
            |entity, unit, before| {
                let ((position, ..), (kind, &team, _), _) = unit;
                let actor = &self.actors[kind.index()];
                if view.is_some_and(|view| !view.sees(team, position.0, actor.radius)) {
                    return None;
                }
                Some((actor.batch, actor.play(entity, unit, before, tick)))
            },
        );
        let is_seen = |place: Vec3| view.is_none_or(|view| view.is_visible(place.truncate()));
        self.batches.fill::<&Projectile>(&mut world.query(), |entity, shot, before| {
            let (batch, reel) = self.projectiles[shot.type_index()];
            let mut now = Instance::new(shot.position(), shot.velocity().normalize_or(Vec3::X));
            let offset = entity.index().wrapping_mul(0x9E37_79B9);
            now.animation = reel.play(before.map(|it| it.animation), |it| it.looped(tick, offset));
            is_seen(shot.position()).then_some((batch, now))
        });
        let ground = self.backdrop.ground.as_deref();
        self.batches.fill::<&Loot>(&mut world.query(), |_, heap, _| {
            let place = heap.position().extend(ground?.height_at(heap.position()));
            is_seen(place).then(|| (self.loot, Instance::new(place, Vec3::X)))
        });
        battle.for_each_affliction(|it| {
            self.batches.edit(it.unit.entity, |unit| {
                touch(&mut unit.status, it.elements);
                unit.status.ice |= if it.slows { u8::MAX } else { 0 };
            });
        });
        if follows {
            self.react(battle, view);
        }
        self.bodies.update(world, view)
    }

    fn react(&mut self, battle: &Battle, view: Option<&View<'_>>) {
        let (events, rules, tick) = (battle.events(), battle.rules(), battle.runner().tick());
        for event in events.all() {
            match *event {
                Event::Hit { unit, elements, .. } if elements != Elements::default() => {
                    self.batches.edit(unit.entity, |unit| touch(&mut unit.status, elements));
                }
                Event::Died { unit, position, .. } => {
                    let Some((batch, last)) = self.batches.last(unit.entity) else { continue };
                    let ground = self.backdrop.ground.as_ref();
                    let floor = ground.map_or(0.0, |it| it.height_at(position.truncate()));
                    let die = self.actors[unit.kind.index()].die;
                    self.corpses.add(Corpse { batch, last, die, floor, tick: tick - 1 });
                }
                _ => {}
            }
        }
        // A blow is seen to land at the end of its tick.
        let seconds = (tick as f64 - 0.25) / f64::from(rules.tick_rate);
        let top = self.backdrop.ground.as_ref().map_or(0.0, |ground| ground.range()[1]);
        let shows_hits = self.effects.may_show(SPARKS, top);
        let witness = Witness {
            shows_hits,
            rules: &rules,
            actors: &self.actors,
            batches: &self.batches,
            view,
            seconds,
        };
        self.effects.send(witness.effects(events.all()));
        let world = battle.runner().world();
        if world.has_resource::<BreakEvents>() {
            self.effects.send(witness.dust(world.resource::<BreakEvents>().all()));
        }
    }
}

fn touch(status: &mut Status, elements: Elements) {
    let full = |has: bool| if has { u8::MAX } else { 0 };
    status.fire |= full(elements.has_fire());
    status.ice |= full(elements.has_ice());
    status.poison |= full(elements.has_poison());
}
