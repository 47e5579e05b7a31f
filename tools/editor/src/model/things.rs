//! The objects on the map. They are read from the TOML tree, so they show even while the scenario is invalid.

use glam::{Vec2, vec2};
use throng_frontend::toml_items::{items, keys_in};
use toml_edit::{Item, Value};

use super::tree::{Edit, Place, number, real};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Obstacle,
    Army,
    Building,
    Body,
    Field,
}

/// One entry of a list in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thing {
    pub sort: Sort,
    pub index: usize,
}

/// An object's position and label, for drawing and picking.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub thing: Thing,
    /// The corners of the object's area. For an object at a point, both are that point.
    pub corners: [Vec2; 2],
    pub goal: Option<Vec2>,
    pub team: Option<u8>,
    pub label: String,
}

impl Sort {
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

impl Thing {
    pub fn place(self) -> Place {
        Place::of(&[self.sort.key()]).index(self.index)
    }

    pub fn mark(self, root: &Item) -> Option<Mark> {
        let item = root.get(self.sort.key())?.get(self.index)?;
        let point = |key: &str, first: usize| {
            let [x, y] = [first, first + 1].map(|at| real(item.get(key)?.get(at)?));
            Some(vec2(x? as f32, y? as f32)).filter(|it| it.abs().cmple(Vec2::splat(1e6)).all())
        };
        let corners = match self.sort.has_area() {
            true => [point("area", 0), point("area", 2)],
            false => [point("at", 0); 2],
        };
        let [a, b] = corners.map(Option::unwrap_or_default);
        let (text, number) =
            (|key| item.get(key).and_then(Item::as_str), |key| real(item.get(key)?));
        let label = match self.sort {
            Sort::Army => {
                format!("{} {}", number("count").unwrap_or(0.0), text("unit").unwrap_or("?"))
            }
            Sort::Obstacle => match number("cost").filter(|&cost| cost != 255.0) {
                Some(cost) => format!("cost {cost}"),
                None => "obstacle".to_owned(),
            },
            Sort::Building => text("structure").unwrap_or("?").to_owned(),
            Sort::Body => "body".to_owned(),
            Sort::Field => text("target").unwrap_or("?").to_owned(),
        };
        let (goal, team) = (point("goal", 0), number("team").map(|team| team as u8));
        Some(Mark { thing: self, corners: [a.min(b), a.max(b)], goal, team, label })
    }

    /// The edit that puts the object between two corners, or at the first corner if it has no area.
    pub fn put(self, [a, b]: [Vec2; 2]) -> Edit {
        match self.sort.has_area() {
            true => Edit::Set(self.place().key("area"), points(&[a.min(b), a.max(b)])),
            false => Edit::Set(self.place().key("at"), points(&[a])),
        }
    }

    pub fn aim(self, goal: Vec2) -> Edit {
        Edit::Set(self.place().key("goal"), points(&[goal]))
    }
}

pub fn marks(root: &Item) -> Vec<Mark> {
    let of = |sort| (0..).map_while(move |index| Thing { sort, index }.mark(root));
    Sort::ALL.into_iter().flat_map(of).collect()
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
