//! What each key does. The help overlay is made from the same table.
//!
//! A command is bound to a key's symbol. The camera's keys and the digits are bound to physical positions.

use miniquad::KeyCode;
use throng_battle::orders::Action;
use throng_battle::rules::Stance;
use throng_frontend::Overlay;

use crate::messages::{Control, LobbyAction, Report, Seek, Source};
use crate::platform::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Order(Action),
    NextFormation,
    /// Uses the chosen ability of the selection, on what is under the pointer.
    UseAbility,
    NextAbility,
    SelectAll,
    /// Closes the help, or else clears the selection.
    Cancel,
    Centre,
    Send(Control),
    Toggle(Overlay),
    Quit,
}

/// When a control applies.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// There is an army to select from.
    Army,
    /// The army takes orders.
    Orders,
    /// The battle is running or paused, and this player may pause it.
    Pause,
    /// The player controls the speed.
    Pace,
    Local,
    Replay,
    /// The digits choose a slot, and not a group.
    Slots,
    Lobby,
    HostsLobby,
}

/// A row of the help: a control's name, and what it does.
pub type Row = (&'static str, &'static str);

#[rustfmt::skip]
const KEYS: &[(&[KeyCode], When, Row, Command)] = {
    use Command::{Send, Order, Toggle};
    use KeyCode as K;
    const fn seek(to: Seek) -> Command { Send(Control::Seek(to)) }
    const fn choose(choice: LobbyAction) -> Command { Send(Control::Lobby(choice)) }
    &[
        (&[K::V], When::Lobby, ("V", "Give up the slot, and watch"), choose(LobbyAction::Watch)),
        (&[K::Enter, K::KpEnter], When::Lobby, ("Enter", "Ready, or not"), choose(LobbyAction::ToggleReady)),
        (&[K::B], When::HostsLobby, ("B", "Begin without the rest"), choose(LobbyAction::Begin)),
        (&[K::G], When::Orders, ("G", "Go and find the enemy"), Order(Action::Seek)),
        (&[K::H], When::Orders, ("H", "Hold"), Order(Action::Hold)),
        (&[K::X], When::Orders, ("X", "Stop"), Order(Action::Stop)),
        (&[K::F], When::Orders, ("F", "Next formation"), Command::NextFormation),
        (&[K::J], When::Orders, ("J", "Stance: aggressive"), Order(Action::Stance(Stance::Aggressive))),
        (&[K::K], When::Orders, ("K", "Stance: defensive"), Order(Action::Stance(Stance::Defensive))),
        (&[K::L], When::Orders, ("L", "Stance: hold fire"), Order(Action::Stance(Stance::HoldFire))),
        (&[K::R], When::Orders, ("R", "Use an ability at the pointer"), Command::UseAbility),
        (&[K::T], When::Orders, ("T", "Next ability"), Command::NextAbility),
        (&[K::Tab], When::Army, ("Tab", "Select the whole army"), Command::SelectAll),
        (&[K::Escape], When::Army, ("Esc", "Select nobody"), Command::Cancel),
        (&[K::C], When::Army, ("C", "Look at the selection"), Command::Centre),
        (&[K::Space, K::Pause], When::Pause, ("Space", "Pause"), Send(Control::TogglePause)),
        (&[K::Period], When::Pace, ("Full stop", "Run one tick"), Send(Control::Step)),
        (&[K::Comma], When::Replay, ("Comma", "Go back one tick"), seek(Seek::Ticks(-1))),
        (&[K::LeftBracket], When::Replay, ("[", "Go back 10 seconds"), seek(Seek::Seconds(-10))),
        (&[K::RightBracket], When::Replay, ("]", "Go on 10 seconds"), seek(Seek::Seconds(10))),
        (&[K::Home], When::Replay, ("Home", "Go to the start"), seek(Seek::Fraction(0.0))),
        (&[K::End], When::Replay, ("End", "Go to the end"), seek(Seek::Fraction(1.0))),
        (&[K::Equal, K::KpAdd], When::Pace, ("+", "Faster"), Send(Control::ScaleSpeed(2.0))),
        (&[K::Minus, K::KpSubtract], When::Pace, ("-", "Slower"), Send(Control::ScaleSpeed(0.5))),
        (&[K::F5], When::Always, ("F5", "Quick save"), Send(Control::Save)),
        (&[K::F9], When::Local, ("F9", "Quick load"), Send(Control::Load)),
        (&[K::F1, K::Slash], When::Always, ("F1", "This help"), Toggle(Overlay::Help)),
        (&[K::F2], When::Always, ("F2", "Flow field"), Toggle(Overlay::Flow)),
        (&[K::F3], When::Always, ("F3", "Spatial grid"), Toggle(Overlay::Grid)),
        (&[K::F4], When::Always, ("F4", "Time of each processor"), Toggle(Overlay::Times)),
        (&[K::F6], When::Always, ("F6", "Levels of detail"), Toggle(Overlay::Levels)),
        (&[K::F7], When::Always, ("F7", "Hide or show the panels"), Toggle(Overlay::Hud)),
        (&[K::F8], When::Always, ("F8", "Pieces of structures"), Toggle(Overlay::Pieces)),
        (&[K::I], When::Always, ("I", "Inspector; then click any unit"), Toggle(Overlay::Inspector)),
    ]
};

/// The positive and the negative keys of each axis: right, ahead, turn and tilt.
const CAMERA_AXES: [[&[KeyCode]; 2]; 4] = {
    use KeyCode as K;
    [
        [&[K::D, K::Right], &[K::A, K::Left]],
        [&[K::W, K::Up], &[K::S, K::Down]],
        [&[K::Q], &[K::E]],
        [&[K::PageUp], &[K::PageDown]],
    ]
};

/// The rest of the controls, for the help.
const GESTURES: &[(When, Row)] = &[
    (When::Slots, ("0 to 7", "Take that slot")),
    (When::Army, ("Click, drag", "Select; with Shift, add")),
    (When::Army, ("Double click", "Select all of its type in view")),
    (When::Orders, ("Right click", "March, fighting on the way")),
    (When::Orders, ("Ctrl + right click", "March, and fight nobody")),
    (When::Orders, ("Alt + right click", "Patrol")),
    (When::Orders, ("Shift + an order", "Do it after the others")),
    (When::Army, ("Ctrl or Shift + 0 to 9", "Make a control group")),
    (When::Army, ("0 to 9", "Select one; twice, look at it")),
    (When::Always, ("W A S D, arrows", "Move the camera (QWERTY places)")),
    (When::Always, ("Q E, middle drag", "Turn it")),
    (When::Always, ("Page Up, Page Down", "Tilt it")),
    (When::Always, ("Wheel", "Zoom")),
    (When::Always, ("Click the minimap", "Look there")),
    (When::Orders, ("Right click the minimap", "March there")),
    (When::Replay, ("Click the timeline", "Go there")),
    (When::Always, ("Ctrl + Q", "Close the window")),
];

impl When {
    pub fn holds(self, report: &Report) -> bool {
        let (status, has_army) = (report.match_status(), !report.own.is_empty());
        let is_replay = matches!(report.source, Source::Replay(_));
        let lobby = status.filter(|it| it.is_in_lobby());
        let is_running = status.is_none_or(|it| it.has_started && it.ending.is_empty());
        match self {
            Self::Always => true,
            Self::Army => has_army && lobby.is_none(),
            Self::Orders => has_army && is_running && !is_replay,
            Self::Pause => is_running && status.is_none_or(|it| it.is_host || it.is_seated()),
            Self::Pace => status.is_none(),
            Self::Local => status.is_none() && !is_replay,
            Self::Replay => is_replay,
            Self::Slots => {
                lobby.is_some() || (is_running && status.is_some_and(|it| !it.is_seated()))
            }
            Self::Lobby => lobby.is_some(),
            Self::HostsLobby => lobby.is_some_and(|it| it.is_host),
        }
    }
}

/// The gestures and the keys that apply now.
pub fn help(report: &Report) -> [Vec<Row>; 2] {
    rows(|when| when.holds(report))
}

/// The controls that apply now, and only in a lobby.
pub fn lobby_keys(report: &Report) -> Vec<Row> {
    let is_special = |when| matches!(when, When::Slots | When::Lobby | When::HostsLobby);
    rows(|when| is_special(when) && when.holds(report)).concat()
}

fn rows(test: impl Fn(When) -> bool) -> [Vec<Row>; 2] {
    let keys = KEYS.iter().filter_map(|&(_, when, row, _)| test(when).then_some(row));
    [GESTURES.iter().filter_map(|&(when, row)| test(when).then_some(row)).collect(), keys.collect()]
}

/// The command of a key. It is returned even when it does not apply, so that a driver can tell the player why not.
///
/// Some layouts put a command's symbol on a digit's key or a camera key. The command then needs Alt or AltGr, as `[`
/// does anyway on a German keyboard.
pub fn command(key: Key, held: &HeldKeys) -> Option<Command> {
    // Windows reports AltGr as Ctrl and Alt.
    if key.symbol == KeyCode::Q && held.control() && !held.alt() {
        return Some(Command::Quit);
    }
    let moves_camera = CAMERA_AXES.as_flattened().iter().any(|keys| keys.contains(&key.position));
    let is_free = held.alt() || !(moves_camera || digit(key).is_some());
    KEYS.iter()
        .find(|(keys, ..)| is_free && keys.contains(&key.symbol))
        .map(|&(.., command)| command)
}

pub fn digit(key: Key) -> Option<usize> {
    use KeyCode as K;
    [K::Key0, K::Key1, K::Key2, K::Key3, K::Key4, K::Key5, K::Key6, K::Key7, K::Key8, K::Key9]
        .iter()
        .position(|&it| it == key.position)
}

/// The physical positions of the keys that are down.
#[derive(Debug, Default)]
pub struct HeldKeys(Vec<KeyCode>);

impl HeldKeys {
    pub fn set(&mut self, key: KeyCode, is_down: bool) {
        self.0.retain(|&other| other != key);
        self.0.extend(is_down.then_some(key));
    }

    pub fn shift(&self) -> bool {
        self.any(&[KeyCode::LeftShift, KeyCode::RightShift])
    }

    pub fn control(&self) -> bool {
        self.any(&[KeyCode::LeftControl, KeyCode::RightControl])
    }

    pub fn alt(&self) -> bool {
        self.any(&[KeyCode::LeftAlt, KeyCode::RightAlt])
    }

    /// From -1 to 1: right, ahead, turn and tilt.
    pub fn camera_axes(&self) -> [f32; 4] {
        CAMERA_AXES.map(|[more, less]| f32::from(self.any(more)) - f32::from(self.any(less)))
    }

    pub fn any(&self, keys: &[KeyCode]) -> bool {
        keys.iter().any(|key| self.0.contains(key))
    }
}
