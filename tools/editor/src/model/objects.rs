//! The objects on the map. They are read from the TOML tree, so they show even while the scenario is invalid.

use glam::{Vec2, vec2};
use throng_frontend::toml_items::{items, keys_in};
use toml_edit::{Item, Value};

use super::tree::{Edit, KeyPath, as_number, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Obstacle,
    Army,
    Building,
    Body,
    Field,
}

/// One entry of a list in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapObject {
    pub kind: ObjectKind,
    pub index: usize,
}

/// An object's position and label, for drawing and picking.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub object: MapObject,
    /// The corners of the object's area. For an object at a point, both are that point.
    pub corners: [Vec2; 2],
    pub goal: Option<Vec2>,
    pub team: Option<u8>,
    pub label: String,
}

impl ObjectKind {
    /// In the order in which they are drawn.
    pub const ALL: [Self; 5] =
        [Self::Obstacle, Self::Army, Self::Building, Self::Body, Self::Field];

    /// The scenario key of the list of such objects.
    pub fn key(self) -> &'static str {
        match self {
            Self::Obstacle => "obstacles",
            Self::Army => "armies",
            Self::Building => "placements",
            Self::Body => "bodies",
            Self::Field => "fields",
        }
    }

    pub fn has_area(self) -> bool {
        matches!(self, Self::Obstacle | Self::Army)
    }

    /// How many such objects the file has.
    pub fn count(self, root: &Item) -> usize {
        items(root.get(self.key())).count()
    }
}

impl MapObject {
    pub fn key_path(self) -> KeyPath {
        KeyPath::of(&[self.kind.key()]).index(self.index)
    }

    pub fn marker(self, root: &Item) -> Option<Marker> {
        let item = root.get(self.kind.key())?.get(self.index)?;
        let point = |key: &str, first: usize| {
            let [x, y] = [first, first + 1].map(|at| as_number(item.get(key)?.get(at)?));
            Some(vec2(x? as f32, y? as f32)).filter(|it| it.abs().cmple(Vec2::splat(1e6)).all())
        };
        let corners = match self.kind.has_area() {
            true => [point("area", 0), point("area", 2)],
            false => [point("at", 0); 2],
        };
        let [a, b] = corners.map(Option::unwrap_or_default);
        let text = |key| item.get(key).and_then(Item::as_str);
        let number = |key| as_number(item.get(key)?);
        let label = match self.kind {
            ObjectKind::Army => {
                format!("{} {}", number("count").unwrap_or(0.0), text("unit").unwrap_or("?"))
            }
            ObjectKind::Obstacle => match number("cost").filter(|&cost| cost != 255.0) {
                Some(cost) => format!("cost {cost}"),
                None => text("ground").unwrap_or("obstacle").to_owned(),
            },
            ObjectKind::Building => text("structure").unwrap_or("?").to_owned(),
            ObjectKind::Body => "body".to_owned(),
            ObjectKind::Field => text("target").unwrap_or("?").to_owned(),
        };
        let (goal, team) = (point("goal", 0), number("team").map(|team| team as u8));
        Some(Marker { object: self, corners: [a.min(b), a.max(b)], goal, team, label })
    }

    /// The edit that puts the object between two corners, or at the first corner if it has no area.
    pub fn move_edit(self, [a, b]: [Vec2; 2]) -> Edit {
        match self.kind.has_area() {
            true => Edit::Set(self.key_path().key("area"), points(&[a.min(b), a.max(b)])),
            false => Edit::Set(self.key_path().key("at"), points(&[a])),
        }
    }

    pub fn goal_edit(self, goal: Vec2) -> Edit {
        Edit::Set(self.key_path().key("goal"), points(&[goal]))
    }
}

pub fn markers(root: &Item) -> Vec<Marker> {
    let of = |kind| (0..).map_while(move |index| MapObject { kind, index }.marker(root));
    ObjectKind::ALL.into_iter().flat_map(of).collect()
}

/// The entries of a top-level table, in the file's order.
pub fn names<'a>(root: &'a Item, table: &str) -> Vec<&'a str> {
    keys_in(root.get(table)).collect()
}

/// Points as a flat TOML list, rounded to millimetres.
fn points(points: &[Vec2]) -> Value {
    let rounded = |metres: f32| number((f64::from(metres) * 1e3).round() / 1e3);
    points.iter().flat_map(Vec2::to_array).map(rounded).collect()
}
