//! What each key does. The help overlay is made from the same table.

use miniquad::KeyCode;
use throng_battle::orders::Action;

use crate::arguments::Overlay;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Order(Action),
    NextFormation,
    SelectAll,
    /// Closes the help, or else clears the selection.
    Cancel,
    Centre,
    TogglePause,
    Step,
    Hasten(f32),
    Save,
    Load,
    Toggle(Overlay),
}

/// The keys, how the help spells them, what it says, and the command.
pub const KEYS: &[(&[KeyCode], &str, &str, Command)] = {
    use KeyCode as K;
    &[
        (&[K::G], "G", "Go and find the enemy", Command::Order(Action::Seek)),
        (&[K::H], "H", "Hold", Command::Order(Action::Hold)),
        (&[K::X], "X", "Stop", Command::Order(Action::Stop)),
        (&[K::F], "F", "Next formation", Command::NextFormation),
        (&[K::Tab], "Tab", "Select the whole army", Command::SelectAll),
        (&[K::Escape], "Esc", "Select nobody", Command::Cancel),
        (&[K::C], "C", "Look at the selection", Command::Centre),
        (&[K::Space, K::Pause], "Space", "Pause", Command::TogglePause),
        (&[K::Period], ".", "Run one tick", Command::Step),
        (&[K::Equal, K::KpAdd], "+", "Faster", Command::Hasten(2.0)),
        (&[K::Minus, K::KpSubtract], "-", "Slower", Command::Hasten(0.5)),
        (&[K::F5], "F5", "Quick save", Command::Save),
        (&[K::F9], "F9", "Quick load", Command::Load),
        (&[K::F1, K::Slash], "F1", "This help", Command::Toggle(Overlay::Help)),
        (&[K::F2], "F2", "Flow field", Command::Toggle(Overlay::Flow)),
        (&[K::F3], "F3", "Spatial grid", Command::Toggle(Overlay::Grid)),
        (&[K::F4], "F4", "Time of each processor", Command::Toggle(Overlay::Times)),
        (&[K::F6], "F6", "Levels of detail", Command::Toggle(Overlay::Levels)),
        (&[K::F7], "F7", "Hide or show the panels", Command::Toggle(Overlay::Hud)),
    ]
};

/// The rest of the controls, for the help.
pub const GESTURES: &[(&str, &str)] = &[
    ("Click, drag", "Select; with Shift, add"),
    ("Double click", "Select all of its type in view"),
    ("Right click", "March, fighting on the way"),
    ("Ctrl + right click", "March, and fight nobody"),
    ("Alt + right click", "Patrol"),
    ("Shift + an order", "Do it after the others"),
    ("Ctrl or Shift + 0 to 9", "Make a control group"),
    ("0 to 9", "Select one; twice, look at it"),
    ("W A S D, arrows", "Move the camera"),
    ("Q E, middle drag", "Turn it"),
    ("Page Up, Page Down", "Tilt it"),
    ("Wheel", "Zoom"),
    ("Minimap", "Click to look, right click to order"),
    ("Ctrl + Q", "Close the window"),
];

pub fn command(key: KeyCode) -> Option<Command> {
    KEYS.iter().find(|(keys, ..)| keys.contains(&key)).map(|&(.., command)| command)
}

pub fn digit(key: KeyCode) -> Option<usize> {
    use KeyCode as K;
    [K::Key0, K::Key1, K::Key2, K::Key3, K::Key4, K::Key5, K::Key6, K::Key7, K::Key8, K::Key9]
        .iter()
        .position(|&it| it == key)
}

/// The keys that are down.
#[derive(Debug, Default)]
pub struct Held(Vec<KeyCode>);

impl Held {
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
        use KeyCode as K;
        let axis = |more: &[K], less: &[K]| f32::from(self.any(more)) - f32::from(self.any(less));
        [
            axis(&[K::D, K::Right], &[K::A, K::Left]),
            axis(&[K::W, K::Up], &[K::S, K::Down]),
            axis(&[K::Q], &[K::E]),
            axis(&[K::PageUp], &[K::PageDown]),
        ]
    }

    pub fn any(&self, keys: &[KeyCode]) -> bool {
        keys.iter().any(|key| self.0.contains(key))
    }
}
