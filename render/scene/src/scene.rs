//! The render processor of a battle: once a tick, it reads the state and publishes a frame.

use std::sync::Arc;

use glam::Vec3;
use throng_battle::{Battle, Elements, Event, Kind, Loot, Projectile, Team, View};
use throng_ecs::World;
use throng_physics::destruction::BreakEvents;
use throng_render::rigid::RigidBatch;
use throng_render::{Backdrop, BatchId, Batches, Effects, Frame, Instance, Status};

use crate::animator::{Animator, Unit};
use crate::appearance::ModelCache;
use crate::art::{Art, LoadedLook};
use crate::attachments::Attachments;
use crate::bodies::Bodies;
use crate::corpses::{Corpse, Corpses};
use crate::effects::{EffectBuilder, SPARKS_SIZE};
use crate::event_looks::EventLooks;
use crate::playback::{Playback, find, phase_offset};
use crate::scenery::{self, is_visible};

/// The fog's texture is rebuilt once in this many ticks, as the battle's fog is.
const FOG_PERIOD: u64 = 4;

/// Turns the state of one battle into frames. It only reads the battle.
#[derive(Debug)]
pub struct Scene {
    batches: Batches,
    /// By unit type, in the order of the rules.
    animators: Vec<Animator>,
    /// By projectile type, in the order of the rules.
    projectiles: Vec<(BatchId, Playback)>,
    loot: BatchId,
    models: ModelCache,
    event_looks: EventLooks,
    /// By entity index. It is `None` unless an effect can change a unit's full health.
    full_healths: Option<Vec<f32>>,
    /// Holds the corpses and the attachments as local entities, so that their ids differ from all others.
    locals: World,
    corpses: Corpses,
    attachments: Attachments,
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
        let (rules, default) = (battle.rules(), LoadedLook::default());
        let (mut batches, mut models) = (Batches::new(), ModelCache::default());
        let (mut animators, mut projectiles) = (Vec::new(), Vec::new());
        let mut attachments = Attachments::default();
        for (name, unit) in &rules.units {
            let loaded = art.units.get(name).unwrap_or(&default);
            let mut appearance = models.unit(unit, loaded);
            appearance.surface.label = animators.len() as u32;
            let batch = batches.batch(&appearance.model, appearance.surface.clone());
            animators.push(Animator::new(batch, &appearance, &loaded.look, unit, &rules));
            attachments.add_type(unit, &appearance, loaded, &rules, &mut models, &mut batches);
        }
        for name in rules.projectiles.keys() {
            let loaded = art.projectiles.get(name).unwrap_or(&default);
            let mut appearance = models.projectile(name, &rules, loaded);
            appearance.surface.label = projectiles.len() as u32;
            let clip = find(&appearance.model, "idle", loaded.look.clips.idle.as_deref());
            let playback = Playback::idle(&appearance.model, clip, rules.tick_rate as f32);
            projectiles.push((batches.batch(&appearance.model, appearance.surface), playback));
        }
        let heap = models.fitted("loot", 0.4);
        let loot = batches.batch(&heap.model, heap.surface);
        let mut changes = rules.effects.values().flat_map(|effect| &effect.changes);
        Self {
            event_looks: EventLooks::new(battle),
            full_healths: changes.any(|change| change.key == "health").then(Vec::new),
            locals: World::new(),
            attachments,
            batches,
            animators,
            projectiles,
            loot,
            models,
            corpses: Corpses::default(),
            bodies: Bodies::new(art.colours.clone()),
            effects: Effects::new(),
            backdrop: Backdrop::default(),
            map_revision: None,
            viewer: None,
            last_tick: None,
        }
    }

    /// Leaves out what fog hides from a team. With `None`, all is shown.
    pub fn set_viewer(&mut self, team: Option<Team>) {
        (self.viewer, self.backdrop.fog) = (team, None);
    }

    /// Turns off interpolation into the next update. Call it after a restore.
    pub fn cut(&mut self) {
        self.last_tick = None;
    }

    /// The batch that a unit type is drawn in. Each type has its own.
    pub fn batch_of(&self, kind: Kind) -> Option<BatchId> {
        Some(self.animators.get(kind.index())?.batch)
    }

    /// The queue that receives the scene's sparks, blasts and damage numbers.
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// The ground, the props and the fog, as of the last update.
    pub fn backdrop(&self) -> &Backdrop {
        &self.backdrop
    }

    /// Reads the battle, on the current rayon pool. Call it after every tick; after a gap, nothing is interpolated.
    /// Corpses, turrets, banners and the marks of stuns are in the frame as local entities.
    ///
    /// # Panics
    /// If it is not the battle that this was made for.
    pub fn update(&mut self, battle: &Battle) -> Frame {
        let (tick, rules) = (battle.runner().tick(), battle.rules());
        let last = self.last_tick.replace(tick);
        let follows = last.is_some_and(|last| last + 1 == tick);
        if !follows && last != Some(tick) {
            self.batches.cut();
            self.corpses.clear(&mut self.locals);
            self.bodies.cut();
        }
        let map = battle.map();
        if self.map_revision.replace(map.revision()) != Some(map.revision()) {
            let ground = scenery::ground(&map, &rules);
            self.backdrop.props = scenery::props(&map, &ground, &rules, &mut self.models);
            self.backdrop.ground = Some(Arc::new(ground));
        }
        let rigids = match self.viewer.filter(|_| rules.fog.is_some()) {
            Some(team) => battle.view(team, |view| {
                if !follows || tick.is_multiple_of(FOG_PERIOD) || self.backdrop.fog.is_none() {
                    self.backdrop.fog = scenery::fog(view);
                }
                self.fill(battle, Some(view), follows)
            }),
            None => self.fill(battle, None, follows),
        };
        self.corpses.fill(
            &mut self.locals,
            &mut self.batches,
            tick,
            rules.tick_rate as f32,
            rules.gravity,
        );
        self.batches.publish(tick, rules.tick_rate).with_rigids(rigids)
    }

    /// Fills the batches, and returns the rigid pieces. `follows` is whether the last update was one tick ago.
    fn fill(&mut self, battle: &Battle, view: Option<&View<'_>>, follows: bool) -> Vec<RigidBatch> {
        let (world, tick) = (battle.runner().world(), battle.runner().tick() as u32);
        self.full_healths.iter_mut().for_each(|list| read_full_healths(battle, list));
        let full_healths = self.full_healths.as_deref().unwrap_or_default();
        self.batches.fill::<Unit<'_>>(
            &mut world.query(),
            #[inline(always)]
            |entity, unit, before| {
                let ((position, ..), (kind, &team, _), _) = unit;
                let animator = &self.animators[kind.index()];
                if view.is_some_and(|view| !view.sees(team, position.0, animator.radius)) {
                    return None;
                }
                let full_health = full_healths.get(entity.index() as usize).copied();
                Some((animator.batch, animator.instance(entity, unit, full_health, before, tick)))
            },
        );
        self.attachments.fill(battle, view, &mut self.locals, &mut self.batches);

        self.batches.fill::<&Projectile>(&mut world.query(), |entity, shot, before| {
            let (batch, playback) = self.projectiles[shot.type_index()];
            let mut now = Instance::new(shot.position(), shot.velocity().normalize_or(Vec3::X));
            let frame = playback.looped(tick, phase_offset(entity));
            now.animation = playback.play(before.map(|it| it.animation), frame);
            is_visible(view, shot.position()).then_some((batch, now))
        });
        let ground = self.backdrop.ground.as_deref();
        self.batches.fill::<&Loot>(&mut world.query(), |_, heap, _| {
            let place = heap.position().extend(ground?.height_at(heap.position()));
            is_visible(view, place).then(|| (self.loot, Instance::new(place, Vec3::X)))
        });
        battle.for_each_affliction(|it| {
            self.batches.edit(it.unit.entity, |unit| {
                add_elements(&mut unit.status, it.elements);
                unit.status.ice |= if it.slows { u8::MAX } else { 0 };
            });
        });
        if follows {
            self.apply_events(battle, view);
        }
        self.bodies.update(world, view)
    }

    fn apply_events(&mut self, battle: &Battle, view: Option<&View<'_>>) {
        let (events, rules, tick) = (battle.events(), battle.rules(), battle.runner().tick());
        for event in events.all() {
            match *event {
                Event::Hit { unit, elements, .. } if elements != Elements::default() => {
                    self.batches.edit(unit.entity, |unit| add_elements(&mut unit.status, elements));
                }
                Event::Attacked { unit, weapon, .. } => {
                    if let Some(animation) = self.batches.animation_mut(unit.entity) {
                        self.animators[unit.kind.index()].show_hit(weapon, animation);
                    }
                    self.attachments.show_hit(unit, weapon, &mut self.batches);
                }
                Event::Died { unit, position, .. } => {
                    let Some((batch, last)) = self.batches.last(unit.entity) else { continue };
                    let ground = self.backdrop.ground.as_ref();
                    let floor = ground.map_or(0.0, |it| it.height_at(position.truncate()));
                    let die = self.animators[unit.kind.index()].die;
                    self.corpses
                        .add(&mut self.locals, Corpse { batch, last, die, floor, tick: tick - 1 });
                }
                _ => {}
            }
        }
        // The attack clip shows the hit near the end of its tick.
        let seconds = (tick as f64 - 0.25) / f64::from(rules.tick_rate);
        let top = self.backdrop.ground.as_ref().map_or(0.0, |ground| ground.range()[1]);

        let builder = EffectBuilder {
            shows_hits: self.effects.may_show(SPARKS_SIZE, top),
            looks: &self.event_looks,
            animators: &self.animators,
            batches: &self.batches,
            view,
            seconds,
        };
        self.effects.send(builder.effects(events.all()));
        let world = battle.runner().world();
        if world.has_resource::<BreakEvents>() {
            self.effects.send(builder.dust(world.resource::<BreakEvents>().all()));
        }
    }
}

/// Lists the full health of each unit, by the index of its entity.
fn read_full_healths(battle: &Battle, list: &mut Vec<f32>) {
    battle.for_each_unit(|unit| {
        let index = unit.id.index() as usize;
        list.resize(list.len().max(index + 1), 1.0);
        list[index] = unit.full_health;
    });
}

fn add_elements(status: &mut Status, elements: Elements) {
    let full = |has: bool| if has { u8::MAX } else { 0 };
    status.fire |= full(elements.has_fire());
    status.ice |= full(elements.has_ice());
    status.poison |= full(elements.has_poison());
}
