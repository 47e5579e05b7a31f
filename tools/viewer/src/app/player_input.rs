//! Turns keys and the mouse into a camera, a selection and requests. It draws nothing.

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, vec2};
use miniquad::{MouseButton, window};
use throng_battle::orders::Action;
use throng_battle::rules::{AbilityTarget, Formation};
use throng_ecs::Entity;
use throng_frontend::{Overlay, clock};
use throng_math::exp;
use throng_render::{Flags, Highlights, View};

use super::controls::{self, Command, HeldKeys, When};
use super::display::{Settings, framing};
use super::orbit_camera::OrbitCamera;
use super::selection::{self, ScreenUnit};
use crate::inspector::Focus;
use crate::messages::{Control, LobbyAction, Report, Request, Seek};
use crate::platform::Key;
use crate::simulation::initial_view::Groups;

/// A press that moves this many pixels is a drag.
const DRAG: f32 = 5.0;
const DOUBLE_PRESS: Duration = Duration::from_millis(350);
/// A larger selection that is sent at an enemy marches to its position, as so many cannot all reach one unit.
const MAX_ATTACKERS: usize = 24;

pub struct PlayerInput {
    pub settings: Settings,
    /// The requests that wait to be sent to the simulation, oldest first.
    pub requests: Vec<Request>,
    /// Where the camera is heading.
    goal: OrbitCamera,
    held: HeldKeys,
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
pub struct FrameContext<'a> {
    pub report: &'a Report,
    pub view: &'a View,
    /// The map position under the pointer, if the pointer is over the minimap.
    pub on_minimap: Option<Vec2>,
    /// The pointer's fraction along the timeline, if it is over the timeline.
    pub on_timeline: Option<f32>,
}

impl PlayerInput {
    pub fn new(settings: Settings, groups: Groups) -> Self {
        Self {
            goal: settings.camera,
            settings,
            requests: Vec::new(),
            held: HeldKeys::default(),
            press: None,
            last_press: None,
            selection: Arc::default(),
            groups,
            highlights: None,
        }
    }

    /// Resets the groups, the selection and the camera for another army.
    pub fn reset_for_army(&mut self, report: &Report, size: [u32; 2]) {
        self.groups = report.initial_view.groups.clone();
        self.select(Vec::new());
        if !self.settings.is_camera_given {
            self.goal = framing(report, size);
        }
    }

    pub fn pointer(&self) -> Vec2 {
        self.settings.pointer.unwrap_or_default()
    }

    pub fn holds(&self, key: Key) -> bool {
        self.held.any(&[key.position])
    }

    /// Moves the camera by one frame.
    pub fn advance(&mut self, elapsed: Duration, report: &Report) {
        let [right, ahead, turn, tilt] = self.held.camera_axes();
        let seconds = elapsed.as_secs_f32().clamp(0.0, 0.25);
        self.goal.pan(vec2(right, ahead) * 0.9 * seconds);
        self.goal.orbit(100.0 * turn * seconds, 50.0 * tilt * seconds);
        report.backdrop.ground.iter().for_each(|ground| self.goal.clamp_to_map(ground.extent()));
        let before = self.settings.camera;
        self.settings.camera.approach(&self.goal, 1.0 - exp(-14.0 * seconds));
        if self.settings.shows(Overlay::Flow) && self.settings.camera != before {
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
        let build = || (everyone, Highlights::new(everyone, selected));
        self.highlights.get_or_insert_with(build).1.clone()
    }

    pub fn key(&mut self, key: Key, is_down: bool, context: &FrameContext<'_>) {
        self.held.set(key.position, is_down);
        match (is_down, controls::command(key, &self.held), controls::digit(key)) {
            (true, Some(command), _) => self.run(command, context),
            (true, _, Some(slot)) if When::Slots.holds(context.report) => {
                self.send(Control::Lobby(LobbyAction::TakeSlot(slot as u8)));
            }
            (true, _, Some(group)) if self.held.control() || self.held.shift() => {
                self.groups[group] = self.selection.to_vec();
            }
            (true, _, Some(group)) => {
                self.select(self.groups[group].clone());
                if self.is_double(Pressed::Group(group)) {
                    self.run(Command::Centre, context);
                }
            }
            _ => {}
        }
    }

    /// Releases all keys and buttons, as this window gets no event for a release in another window.
    pub fn release_all(&mut self) {
        self.held = HeldKeys::default();
        self.press = None;
        self.settings.dragged = None;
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

    pub fn press(&mut self, button: MouseButton, context: &FrameContext<'_>) {
        match (button, context.on_minimap) {
            (MouseButton::Left, Some(position)) => {
                (self.press, self.goal.focus) = (Some(Press::Minimap), position)
            }
            (MouseButton::Left, None) => match context.on_timeline {
                Some(fraction) => self.send(Control::Seek(Seek::Fraction(fraction))),
                None => self.press = Some(Press::Select(self.pointer())),
            },
            (MouseButton::Middle, _) => {
                (self.press, self.settings.dragged) = (Some(Press::Orbit), None)
            }
            (MouseButton::Right, _) => self.order_to_pointer(context),
            _ => {}
        }
    }

    pub fn release(&mut self, button: MouseButton, context: &FrameContext<'_>) {
        let FrameContext { report, view, .. } = context;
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
                selection::under(selection::screen_units(&report.frame, view), self.pointer())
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

    pub fn scroll(&mut self, notches: f32, context: &FrameContext<'_>) {
        let factor = exp(-0.16 * notches);
        self.goal.zoom(factor, self.position(context).unwrap_or(self.goal.focus));
    }

    fn run(&mut self, command: Command, context: &FrameContext<'_>) {
        const FORMATIONS: [Formation; 7] = [
            Formation::Loose,
            Formation::Line,
            Formation::Block,
            Formation::Wedge,
            Formation::Column,
            Formation::Ring,
            Formation::Skirmish,
        ];
        let report = context.report;
        match command {
            Command::Order(action) => {
                self.requests.push(Request::Order { action, queued: self.held.shift() })
            }
            Command::NextFormation => {
                let mut later =
                    FORMATIONS.into_iter().skip_while(|&it| it != self.settings.formation);
                self.settings.formation = later.nth(1).unwrap_or(FORMATIONS[0]);
            }
            Command::UseAbility => {
                if let Some(action) = self.ability_action(context) {
                    self.requests.push(Request::Order { action, queued: false });
                }
            }
            Command::NextAbility => self.settings.ability_turns += 1,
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
            Command::Send(control) => self.send(control),
            Command::Quit => window::request_quit(),
            Command::Toggle(overlay) => {
                if !self.settings.overlays.remove(&overlay) {
                    self.settings.overlays.insert(overlay);
                }
                self.requests.extend(self.settings.requests());
            }
        }
    }

    fn send(&mut self, control: Control) {
        self.requests.push(Request::Control(control));
    }

    /// Orders the selection to what is under the pointer.
    fn order_to_pointer(&mut self, context: &FrameContext<'_>) {
        let FrameContext { report, view, on_minimap, .. } = context;
        let Some(position) = self.position(context).filter(|_| !self.selection.is_empty()) else {
            return;
        };
        let target = || {
            let enemies = selection::screen_units(&report.frame, view)
                .filter(|it| !report.friends.contains(&it.team));
            selection::under(enemies, self.pointer()).map(|enemy| Action::Attack(enemy.id))
        };
        let action = if self.held.alt() {
            Action::Patrol(position)
        } else if self.held.control() {
            Action::Move(position, self.settings.formation)
        } else {
            let may_target = on_minimap.is_none() && self.selection.len() <= MAX_ATTACKERS;
            let attack = may_target.then(target).flatten();
            attack.unwrap_or(Action::AttackMove(position, self.settings.formation))
        };
        self.settings.marker = When::Orders.holds(report).then(|| (position, clock::now()));
        self.run(Command::Order(action), context);
    }

    /// The use of the chosen ability: on the point under the pointer, or on the ally or enemy that is nearest to it.
    fn ability_action(&self, context: &FrameContext<'_>) -> Option<Action> {
        let FrameContext { report, view, .. } = context;
        let ability = self.settings.ability(report)?;
        let on_unit = |is_friend: bool| {
            let units = selection::screen_units(&report.frame, view)
                .filter(|it| report.friends.contains(&it.team) == is_friend);
            selection::nearest(units, self.pointer()).map(|unit| Action::UseOn(ability.id, unit.id))
        };
        match ability.target {
            AbilityTarget::Ally => on_unit(true),
            AbilityTarget::Enemy => on_unit(false),
            AbilityTarget::Point => Some(Action::UseAt(ability.id, self.position(context)?)),
            _ => Some(Action::Use(ability.id)),
        }
    }

    /// The map position under the pointer, clamped to the map.
    fn position(&self, context: &FrameContext<'_>) -> Option<Vec2> {
        let FrameContext { report, view, on_minimap, .. } = context;
        let ground = report.backdrop.ground.as_ref()?;
        let hit =
            || Some(ground.cast(view.camera.eye(), view.camera.ray(self.pointer()))?.truncate());
        Some(on_minimap.or_else(hit)?.clamp(Vec2::ZERO, ground.extent()))
    }

    fn select(&mut self, mut units: Vec<Entity>) {
        units.sort();
        units.dedup();
        (self.selection, self.highlights) = (units.into(), None);
        self.settings.ability_turns = 0;
        self.requests.push(Request::Select(self.selection.clone()));
    }

    fn is_double(&mut self, pressed: Pressed) -> bool {
        let now = clock::now();
        let last = self.last_press.replace((pressed, now));
        last.is_some_and(|(what, when)| what == pressed && now.abs_diff(when) < DOUBLE_PRESS)
    }
}

fn own<'a>(report: &'a Report, view: &'a View) -> impl Iterator<Item = ScreenUnit> + 'a {
    selection::screen_units(&report.frame, view).filter(|unit| report.own.contains(&unit.team))
}
