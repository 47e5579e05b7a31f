//! Turns keys and the mouse into a camera, a selection and requests. It draws nothing.

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, vec2};
use miniquad::{MouseButton, window};
use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_ecs::Entity;
use throng_frontend::{Overlay, clock};
use throng_math::exp;
use throng_render::{Flags, Highlights, View};

use super::controls::{self, Command, Held, When};
use super::display::{Settings, framing};
use super::orbit_camera::OrbitCamera;
use super::selection::{self, Sighting};
use crate::inspector::Focus;
use crate::messages::{Choice, Control, Report, Request, Seek};
use crate::platform::Key;
use crate::simulation::initial_view::Groups;

/// A press that moves this many pixels is a drag.
const DRAG: f32 = 5.0;
const DOUBLE_PRESS: Duration = Duration::from_millis(350);
/// A larger selection that is sent at an enemy marches to its position, as so many cannot all reach one unit.
const MAX_HUNTERS: usize = 24;

pub struct Player {
    pub settings: Settings,
    /// The requests that wait to be sent to the simulation, oldest first.
    pub requests: Vec<Request>,
    /// Where the camera is heading.
    goal: OrbitCamera,
    held: Held,
    press: Option<Press>,
    last_press: Option<(Pressed, Duration)>,
    selection: Arc<[Entity]>,
    groups: Groups,
    /// The cached highlights of the selection, and the flags of all units that they were made with.
    highlights: Option<(Flags, Highlights)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Press {
    Select(Vec2),
    Orbit,
    Minimap,
}

#[derive(Clone, Copy, PartialEq)]
enum Pressed {
    Unit(Entity),
    Group(usize),
}

/// What the last frame showed, which input is interpreted against.
pub struct Sight<'a> {
    pub report: &'a Report,
    pub view: &'a View,
    /// The map position under the pointer, if the pointer is over the minimap.
    pub on_minimap: Option<Vec2>,
    /// The pointer's fraction along the timeline, if it is over the timeline.
    pub on_timeline: Option<f32>,
}

impl Player {
    pub fn new(settings: Settings, groups: Groups) -> Self {
        let (requests, held, press, last_press, selection, highlights) = Default::default();
        Self {
            goal: settings.rig,
            settings,
            requests,
            held,
            press,
            last_press,
            selection,
            groups,
            highlights,
        }
    }

    /// Resets the groups, the selection and the camera for another army.
    pub fn reseat(&mut self, report: &Report, size: [u32; 2]) {
        self.groups = report.survey.groups.clone();
        self.select(Vec::new());
        if !self.settings.is_rig_given {
            self.goal = framing(report, size);
        }
    }

    pub fn pointer(&self) -> Vec2 {
        self.settings.pointer.unwrap_or_default()
    }

    pub fn holds(&self, key: Key) -> bool {
        self.held.any(&[key.place])
    }

    /// Moves the camera by one frame.
    pub fn advance(&mut self, elapsed: Duration, report: &Report) {
        let ([right, ahead, turn, tilt], seconds) =
            (self.held.camera_axes(), elapsed.as_secs_f32().clamp(0.0, 0.25));
        self.goal.pan(vec2(right, ahead) * 0.9 * seconds);
        self.goal.orbit(100.0 * turn * seconds, 50.0 * tilt * seconds);
        report.backdrop.ground.iter().for_each(|ground| self.goal.confine(ground.extent()));
        let before = self.settings.rig;
        self.settings.rig.approach(&self.goal, 1.0 - exp(-14.0 * seconds));
        if self.settings.shows(Overlay::Flow) && self.settings.rig != before {
            self.requests.push(self.settings.flow_request());
        }
    }

    pub fn highlights(&mut self, report: &Report, view: &View) -> Highlights {
        let everyone = self.settings.flags();
        let selected = self.selection.iter().map(|&unit| (unit, Flags::SELECTED));
        if let Some(corners) = self.settings.dragged {
            let boxed =
                selection::within(own(report, view), corners).map(|it| (it, Flags::BEING_SELECTED));
            return Highlights::new(everyone, selected.chain(boxed));
        }
        self.highlights.take_if(|(flags, _)| *flags != everyone);
        self.highlights
            .get_or_insert_with(|| (everyone, Highlights::new(everyone, selected)))
            .1
            .clone()
    }

    pub fn key(&mut self, key: Key, is_down: bool, sight: &Sight<'_>) {
        self.held.set(key.place, is_down);
        match (is_down, controls::command(key, &self.held), controls::digit(key)) {
            (true, Some(command), _) => self.run(command, sight),
            (true, _, Some(slot)) if When::Slots.holds(sight.report) => {
                self.run(Command::Ask(Control::Lobby(Choice::Sit(slot as u8))), sight);
            }
            (true, _, Some(group)) if self.held.control() || self.held.shift() => {
                self.groups[group] = self.selection.to_vec();
            }
            (true, _, Some(group)) => {
                self.select(self.groups[group].clone());
                if self.is_double(Pressed::Group(group)) {
                    self.run(Command::Centre, sight);
                }
            }
            _ => {}
        }
    }

    /// Releases all keys and buttons, as this window gets no event for a release in another window.
    pub fn let_go(&mut self) {
        (self.held, self.press, self.settings.dragged) = (Held::default(), None, None);
    }

    pub fn point(&mut self, pixel: Vec2, on_minimap: Option<Vec2>) {
        let moved = pixel - self.settings.pointer.replace(pixel).unwrap_or_default();
        match self.press {
            Some(Press::Select(start))
                if self.settings.dragged.is_some() || start.distance(pixel) >= DRAG =>
            {
                self.settings.dragged = Some([start, pixel]);
            }
            Some(Press::Orbit) => self.goal.orbit(-0.3 * moved.x, 0.2 * moved.y),
            Some(Press::Minimap) => self.goal.focus = on_minimap.unwrap_or(self.goal.focus),
            _ => {}
        }
    }

    pub fn press(&mut self, button: MouseButton, sight: &Sight<'_>) {
        match (button, sight.on_minimap) {
            (MouseButton::Left, Some(place)) => {
                (self.press, self.goal.focus) = (Some(Press::Minimap), place)
            }
            (MouseButton::Left, None) => match sight.on_timeline {
                Some(share) => self.run(Command::Ask(Control::Seek(Seek::Share(share))), sight),
                None => self.press = Some(Press::Select(self.pointer())),
            },
            (MouseButton::Middle, _) => {
                (self.press, self.settings.dragged) = (Some(Press::Orbit), None)
            }
            (MouseButton::Right, _) => self.send(sight),
            _ => {}
        }
    }

    pub fn release(&mut self, button: MouseButton, Sight { report, view, .. }: &Sight<'_>) {
        let ended = self.press.take_if(|press| match press {
            Press::Select(_) | Press::Minimap => button == MouseButton::Left,
            Press::Orbit => button == MouseButton::Middle,
        });
        if !matches!(ended, Some(Press::Select(_))) {
            return;
        }
        if self.settings.shows(Overlay::Inspector)
            && self.settings.dragged.is_none()
            && let Some(unit) =
                selection::under(selection::sightings(&report.frame, view), self.pointer())
        {
            self.inspect(Focus::Entity(unit.id));
        }
        let mut chosen = if self.held.shift() { self.selection.to_vec() } else { Vec::new() };
        if let Some(corners) = self.settings.dragged.take() {
            chosen.extend(selection::within(own(report, view), corners));
        } else if let Some(unit) = selection::under(own(report, view), self.pointer()) {
            let alike = own(report, view).filter(|other| other.batch == unit.batch);
            match self.is_double(Pressed::Unit(unit.id)) {
                true => chosen.extend(selection::within(alike, [Vec2::ZERO, view.camera.size()])),
                false => chosen.push(unit.id),
            }
        }
        self.select(chosen);
    }

    pub fn inspect(&mut self, focus: Focus) {
        self.settings.focus = focus;
        self.requests.extend(self.settings.requests());
    }

    pub fn scroll(&mut self, notches: f32, sight: &Sight<'_>) {
        let factor = exp(-0.16 * notches);
        self.goal.zoom(factor, self.place(sight).unwrap_or(self.goal.focus));
    }

    fn run(&mut self, command: Command, Sight { report, .. }: &Sight<'_>) {
        const FORMATIONS: [Formation; 4] =
            [Formation::Loose, Formation::Line, Formation::Block, Formation::Wedge];
        match command {
            Command::Order(action) => {
                self.requests.push(Request::Order { action, queued: self.held.shift() })
            }
            Command::NextFormation => {
                let mut later =
                    FORMATIONS.into_iter().skip_while(|&it| it != self.settings.formation);
                self.settings.formation = later.nth(1).unwrap_or(FORMATIONS[0]);
            }
            Command::SelectAll => {
                let is_own = |team: u16| report.own.iter().any(|own| team == u16::from(own.0));
                let all = selection::units(&report.frame)
                    .filter(|(it, slot, _)| is_own(it.instance(*slot).marks.team()));
                self.select(all.map(|(.., id)| id).collect());
            }
            Command::Cancel if self.settings.overlays.remove(&Overlay::Help) => {}
            Command::Cancel => self.select(Vec::new()),
            Command::Centre => {
                self.goal.focus = report.unit_summary.selection_centre.unwrap_or(self.goal.focus)
            }
            Command::Ask(control) => self.requests.push(Request::Control(control)),
            Command::Quit => window::request_quit(),
            Command::Toggle(overlay) => {
                if !self.settings.overlays.remove(&overlay) {
                    self.settings.overlays.insert(overlay);
                }
                self.requests.extend(self.settings.requests());
            }
        }
    }

    /// Orders the selection to what is under the pointer.
    fn send(&mut self, sight @ Sight { report, view, on_minimap, .. }: &Sight<'_>) {
        let Some(place) = self.place(sight).filter(|_| !self.selection.is_empty()) else { return };
        let quarry = || {
            let enemies = selection::sightings(&report.frame, view)
                .filter(|it| !report.friends.contains(&it.team));
            selection::under(enemies, self.pointer()).map(|enemy| Action::Attack(enemy.id))
        };
        let action = if self.held.alt() {
            Action::Patrol(place)
        } else if self.held.control() {
            Action::Move(place, self.settings.formation)
        } else {
            let may_hunt = on_minimap.is_none() && self.selection.len() <= MAX_HUNTERS;
            may_hunt
                .then(quarry)
                .flatten()
                .unwrap_or(Action::AttackMove(place, self.settings.formation))
        };
        self.settings.marker = When::Orders.holds(report).then(|| (place, clock::now()));
        self.run(Command::Order(action), sight);
    }

    /// The map position under the pointer, clamped to the map.
    fn place(&self, Sight { report, view, on_minimap, .. }: &Sight<'_>) -> Option<Vec2> {
        let ground = report.backdrop.ground.as_ref()?;
        let hit =
            || Some(ground.cast(view.camera.eye(), view.camera.ray(self.pointer()))?.truncate());
        Some(on_minimap.or_else(hit)?.clamp(Vec2::ZERO, ground.extent()))
    }

    fn select(&mut self, mut units: Vec<Entity>) {
        units.sort();
        units.dedup();
        (self.selection, self.highlights) = (units.into(), None);
        self.requests.push(Request::Select(self.selection.clone()));
    }

    fn is_double(&mut self, pressed: Pressed) -> bool {
        let last = self.last_press.replace((pressed, clock::now()));
        last.is_some_and(|(what, when)| {
            what == pressed && clock::now().abs_diff(when) < DOUBLE_PRESS
        })
    }
}

fn own<'a>(report: &'a Report, view: &'a View) -> impl Iterator<Item = Sighting> + 'a {
    selection::sightings(&report.frame, view).filter(|unit| report.own.contains(&unit.team))
}
