//! What a press, a drag and a release on the map do, with each tool. Positions are in metres.

use glam::{Vec2, vec2};
use throng_flow::CostGrid;
use throng_math::{max, min};
use toml_edit::{InlineTable, Value};

use super::brush::{Brush, BrushMode};
use super::document::Document;
use super::objects::{MapObject, Marker, ObjectKind, markers, names};
use super::tree::{Edit, KeyPath};

/// The types that are added for the first army and the first building, if the file has none.
const SOLDIER: &str = "{ attack = { range = 1.0, damage = 12, cooldown = 1.2 } }";
const WALL: &str = "{ solids = [{ size = [2, 12, 5], centre = [0, 0, 2.5], cuts = [{ slices = \
    [1, 3, 2] }, { voronoi = 4 }] }], anchors = [{ size = [2, 12, 0.2] }], thresholds = [80000, 60000] }";
const MINE: &str = "{ target = \"external_strain\", at = [0, 0], from = 5, field = { node = \
    \"radial_falloff\", centre = [0, 0, 1], radius = 5, magnitude = 200000 } }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Select,
    Wall,
    Cost,
    Erase,
    Raise,
    Lower,
    Level,
    Add(ObjectKind),
    Goal,
}

/// The tool, its settings and the selection.
#[derive(Debug)]
pub struct ToolState {
    pub tool: Tool,
    /// The radius in cells of the cost brushes, and of the height brushes.
    pub radii: [u32; 2],
    pub cost: u8,
    /// The metres that one stroke raises or lowers the ground.
    pub lift: f32,
    /// The type of a new army. If the file has no such type, its first type is used.
    pub unit: String,
    pub structure: String,
    pub team: u8,
    pub count: u32,
    pub selected: Option<MapObject>,
    drag_state: Option<Drag>,
}

#[derive(Clone, Copy, Debug)]
enum Drag {
    /// A brush stroke, and its last position.
    Stroke(Brush, Vec2),
    /// Moving an object: its corners and the pointer's position, both at the press.
    Move(MapObject, [Vec2; 2], Vec2),
    /// Resizing an object, and the corner that stays fixed.
    Resize(MapObject, Vec2),
    Goal(MapObject),
}

impl Default for ToolState {
    fn default() -> Self {
        Self {
            tool: Tool::Select,
            radii: [1, 8],
            cost: 20,
            lift: 3.0,
            unit: String::new(),
            structure: String::new(),
            team: 0,
            count: 100,
            selected: None,
            drag_state: None,
        }
    }
}

impl Tool {
    /// The tool's index in `ToolState::radii`, if it is a brush.
    pub fn brush(self) -> Option<usize> {
        match self {
            Self::Wall | Self::Cost | Self::Erase => Some(0),
            Self::Raise | Self::Lower | Self::Level => Some(1),
            _ => None,
        }
    }
}

impl ToolState {
    /// Starts to use the tool. `reach` is the distance within which a handle is picked.
    pub fn press(&mut self, document: &mut Document, position: Vec2, reach: f32) {
        document.end_step();
        let radius = self.tool.brush().map_or(0, |which| self.radii[which]);
        let stroke = |mode| Some(Drag::Stroke(Brush { mode, radius }, position));
        self.drag_state = match self.tool {
            Tool::Select => self.pick(document, position, reach),
            Tool::Wall => stroke(BrushMode::Cost(CostGrid::WALL)),
            Tool::Cost => stroke(BrushMode::Cost(self.cost)),
            Tool::Erase => stroke(BrushMode::Cost(CostGrid::OPEN)),
            Tool::Raise => stroke(BrushMode::Lift(self.lift)),
            Tool::Lower => stroke(BrushMode::Lift(-self.lift)),
            Tool::Level => {
                document.ground().at(position).and_then(|it| stroke(BrushMode::Level(it.1)))
            }
            Tool::Add(kind) => self.add(document, kind, position),
            Tool::Goal => self.army().map(Drag::Goal),
        };
        if self.tool.brush().is_some() || self.tool == Tool::Goal {
            self.drag(document, position);
        }
    }

    pub fn drag(&mut self, document: &mut Document, position: Vec2) {
        let edit = match &mut self.drag_state {
            Some(Drag::Stroke(brush, last)) => {
                return document.paint(*brush, [std::mem::replace(last, position), position]);
            }
            Some(Drag::Move(object, [low, high], start)) => {
                let step = step(document, object.kind);
                let room = (document.ground().extent() - *high).max(Vec2::ZERO);
                let shift = ((position - *start) / step).round() * step;
                let shift = shift.min(room).max((-*low).min(Vec2::ZERO));
                object.move_edit([*low + shift, *high + shift])
            }
            Some(Drag::Resize(object, fixed)) => {
                let corner = snapped(document, object.kind, position);
                if corner.cmpeq(*fixed).any() {
                    return;
                }
                object.move_edit([*fixed, corner])
            }
            Some(Drag::Goal(army)) => army.goal_edit(snapped(document, ObjectKind::Army, position)),
            None => return,
        };
        document.edit(vec![edit]);
    }

    pub fn release(&mut self, document: &mut Document) {
        self.drag_state = None;
        document.end_step();
    }

    pub fn is_dragging(&self) -> bool {
        self.drag_state.is_some()
    }

    /// The selected object, if it is an army.
    pub fn army(&self) -> Option<MapObject> {
        self.selected.filter(|object| object.kind == ObjectKind::Army)
    }

    /// Gives the selected army a goal.
    pub fn set_goal(&mut self, document: &mut Document, position: Vec2) {
        let goal = snapped(document, ObjectKind::Army, position);
        self.edit_as_one_step(document, self.army().map(|army| army.goal_edit(goal)));
    }

    pub fn delete(&mut self, document: &mut Document) {
        let edit = self.selected.take().map(|object| Edit::Remove(object.key_path()));
        self.edit_as_one_step(document, edit);
    }

    fn edit_as_one_step(&mut self, document: &mut Document, edit: Option<Edit>) {
        self.release(document);
        document.edit(Vec::from_iter(edit));
        document.end_step();
    }

    /// Picks a handle of the selected object, or else selects the smallest object at the position.
    fn pick(&mut self, document: &Document, position: Vec2, reach: f32) -> Option<Drag> {
        let (markers, is_near) =
            (markers(document.root()), |it: Vec2| it.distance(position) <= reach);
        let selected = markers.iter().find(|marker| Some(marker.object) == self.selected);
        if let Some(&Marker { object, corners: [low, high], .. }) = selected
            && let Some(corner) = [low, high, vec2(low.x, high.y), vec2(high.x, low.y)]
                .into_iter()
                .find(|&corner| object.kind.has_area() && is_near(corner))
        {
            return Some(Drag::Resize(object, low + high - corner));
        }
        if let Some(army) =
            selected.into_iter().chain(&markers).find(|it| it.goal.is_some_and(is_near))
        {
            self.selected = Some(army.object);
            return Some(Drag::Goal(army.object));
        }
        let size = |marker: &Marker| (marker.corners[1] - marker.corners[0]).element_product();
        let under =
            markers.iter().rev().filter(|it| is_near(position.clamp(it.corners[0], it.corners[1])));
        let marker = under.min_by(|a, b| size(a).total_cmp(&size(b)));
        self.selected = marker.map(|marker| marker.object);
        marker.map(|marker| Drag::Move(marker.object, marker.corners, position))
    }

    /// Adds an object of a default size, which the drag then changes.
    fn add(&mut self, document: &mut Document, kind: ObjectKind, position: Vec2) -> Option<Drag> {
        document.ground().at(position)?;
        let (root, mut edits) = (document.root(), Vec::new());
        let parsed = |text: &str| text.parse::<Value>().expect("it is built in");
        let mut type_in = |table: &str, wanted: &str, (name, first): (&str, &str)| {
            let known = names(root, table);
            let found = known.iter().find(|&&it| it == wanted).or(known.first());
            if found.is_none() {
                edits.push(Edit::Set(KeyPath::of(&[table, name]), parsed(first)));
            }
            Value::from(*found.unwrap_or(&name))
        };
        let entry: Value = match kind {
            ObjectKind::Army => Value::from_iter([
                ("unit", type_in("units", &self.unit, ("soldier", SOLDIER))),
                ("team", i64::from(self.team).into()),
                ("count", i64::from(self.count).into()),
                ("area", parsed("[0, 0, 0, 0]")),
                ("goal", "enemy".into()),
            ]),
            ObjectKind::Building => {
                let structure = type_in("structures", &self.structure, ("wall", WALL));
                Value::from_iter([("structure", structure)])
            }
            ObjectKind::Obstacle => InlineTable::new().into(),
            ObjectKind::Body => parsed("{ radius = 1.0 }"),
            ObjectKind::Field => parsed(MINE),
        };
        let (object, at) =
            (MapObject { kind, index: kind.count(root) }, snapped(document, kind, position));
        let half = match kind {
            ObjectKind::Army => max(1.0, (0.6 * (self.count as f32).sqrt()).round()),
            ObjectKind::Obstacle => document.ground().cell,
            _ => 0.0,
        };
        let corners =
            [at - half, at + half].map(|it| it.clamp(Vec2::ZERO, document.ground().extent()));
        edits.extend([Edit::Push(KeyPath::of(&[kind.key()]), entry), object.move_edit(corners)]);
        document.edit(edits);
        self.selected = Some(object.marker(document.root())?.object);
        let resize = kind.has_area().then_some(Drag::Resize(object, at));
        resize.or(Some(Drag::Move(object, corners, position)))
    }
}

/// The spacing of the snap grid: a cell for obstacles, and for other objects a cell or a metre, whichever is less.
fn step(document: &Document, kind: ObjectKind) -> f32 {
    let cell = document.ground().cell;
    if kind == ObjectKind::Obstacle { cell } else { min(cell, 1.0) }
}

fn snapped(document: &Document, kind: ObjectKind, position: Vec2) -> Vec2 {
    let step = step(document, kind);
    ((position / step).round() * step).clamp(Vec2::ZERO, document.ground().extent())
}
