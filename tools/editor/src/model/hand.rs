//! What a press, a drag and a release on the map do, with each tool. Positions are in metres.

use glam::{Vec2, vec2};
use throng_flow::CostGrid;
use throng_math::{max, min};
use toml_edit::{InlineTable, Value};

use super::brush::{Brush, Ink};
use super::document::Document;
use super::things::{Mark, Sort, Thing, marks, names};
use super::tree::{Edit, Place};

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
    Add(Sort),
    Goal,
}

/// The tool, its settings and the selection.
#[derive(Debug)]
pub struct Hand {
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
    pub selected: Option<Thing>,
    grip: Option<Grip>,
}

#[derive(Clone, Copy, Debug)]
enum Grip {
    /// A brush stroke, and its last position.
    Stroke(Brush, Vec2),
    /// Moving an object: its corners and the pointer's position, both at the press.
    Whole(Thing, [Vec2; 2], Vec2),
    /// Resizing an object, and the corner that stays fixed.
    Corner(Thing, Vec2),
    Goal(Thing),
}

impl Default for Hand {
    fn default() -> Self {
        let (unit, structure, team, selected, grip) = Default::default();
        let (tool, radii, cost, lift, count) = (Tool::Select, [1, 8], 20, 3.0, 100);
        Self { tool, radii, cost, lift, unit, structure, team, count, selected, grip }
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

impl Hand {
    /// Starts to use the tool. `reach` is the distance within which a handle is picked.
    pub fn press(&mut self, document: &mut Document, place: Vec2, reach: f32) {
        document.end_step();
        let radius = self.tool.brush().map_or(0, |which| self.radii[which]);
        let stroke = |ink| Some(Grip::Stroke(Brush { ink, radius }, place));
        self.grip = match self.tool {
            Tool::Select => self.take(document, place, reach),
            Tool::Wall => stroke(Ink::Cost(CostGrid::WALL)),
            Tool::Cost => stroke(Ink::Cost(self.cost)),
            Tool::Erase => stroke(Ink::Cost(CostGrid::OPEN)),
            Tool::Raise => stroke(Ink::Lift(self.lift)),
            Tool::Lower => stroke(Ink::Lift(-self.lift)),
            Tool::Level => document.ground().at(place).and_then(|it| stroke(Ink::Level(it.1))),
            Tool::Add(sort) => self.add(document, sort, place),
            Tool::Goal => self.army().map(Grip::Goal),
        };
        if self.tool.brush().is_some() || self.tool == Tool::Goal {
            self.drag(document, place);
        }
    }

    pub fn drag(&mut self, document: &mut Document, place: Vec2) {
        let edit = match &mut self.grip {
            Some(Grip::Stroke(brush, last)) => {
                return document.paint(*brush, [std::mem::replace(last, place), place]);
            }
            Some(Grip::Whole(thing, [low, high], start)) => {
                let step = step(document, thing.sort);
                let room = (document.ground().extent() - *high).max(Vec2::ZERO);
                let shift = ((place - *start) / step).round() * step;
                let shift = shift.min(room).max((-*low).min(Vec2::ZERO));
                thing.put([*low + shift, *high + shift])
            }
            Some(Grip::Corner(thing, fixed)) => {
                let corner = snapped(document, thing.sort, place);
                if corner.cmpeq(*fixed).any() {
                    return;
                }
                thing.put([*fixed, corner])
            }
            Some(Grip::Goal(army)) => army.aim(snapped(document, Sort::Army, place)),
            None => return,
        };
        document.edit(vec![edit]);
    }

    pub fn release(&mut self, document: &mut Document) {
        self.grip = None;
        document.end_step();
    }

    pub fn is_gripping(&self) -> bool {
        self.grip.is_some()
    }

    /// The selected object, if it is an army.
    pub fn army(&self) -> Option<Thing> {
        self.selected.filter(|thing| thing.sort == Sort::Army)
    }

    /// Gives the selected army a goal.
    pub fn send(&mut self, document: &mut Document, place: Vec2) {
        let goal = snapped(document, Sort::Army, place);
        self.once(document, self.army().map(|army| army.aim(goal)));
    }

    pub fn delete(&mut self, document: &mut Document) {
        let edit = self.selected.take().map(|thing| Edit::Remove(thing.place()));
        self.once(document, edit);
    }

    fn once(&mut self, document: &mut Document, edit: Option<Edit>) {
        self.release(document);
        document.edit(Vec::from_iter(edit));
        document.end_step();
    }

    /// Picks a handle of the selected object, or else selects the smallest object at the position.
    fn take(&mut self, document: &Document, place: Vec2, reach: f32) -> Option<Grip> {
        let (marks, is_near) = (marks(document.root()), |it: Vec2| it.distance(place) <= reach);
        let selected = marks.iter().find(|mark| Some(mark.thing) == self.selected);
        if let Some(&Mark { thing, corners: [low, high], .. }) = selected
            && let Some(corner) = [low, high, vec2(low.x, high.y), vec2(high.x, low.y)]
                .into_iter()
                .find(|&corner| thing.sort.has_area() && is_near(corner))
        {
            return Some(Grip::Corner(thing, low + high - corner));
        }
        if let Some(army) =
            selected.into_iter().chain(&marks).find(|it| it.goal.is_some_and(is_near))
        {
            self.selected = Some(army.thing);
            return Some(Grip::Goal(army.thing));
        }
        let size = |mark: &Mark| (mark.corners[1] - mark.corners[0]).element_product();
        let under =
            marks.iter().rev().filter(|it| is_near(place.clamp(it.corners[0], it.corners[1])));
        let mark = under.min_by(|a, b| size(a).total_cmp(&size(b)));
        self.selected = mark.map(|mark| mark.thing);
        mark.map(|mark| Grip::Whole(mark.thing, mark.corners, place))
    }

    /// Adds an object of a default size, which the drag then changes.
    fn add(&mut self, document: &mut Document, sort: Sort, place: Vec2) -> Option<Grip> {
        document.ground().at(place)?;
        let (root, mut edits) = (document.root(), Vec::new());
        let parsed = |text: &str| text.parse::<Value>().expect("it is built in");
        let mut type_in = |table: &str, wanted: &str, (name, first): (&str, &str)| {
            let known = names(root, table);
            let found = known.iter().find(|&&it| it == wanted).or(known.first());
            if found.is_none() {
                edits.push(Edit::Set(Place::of(&[table, name]), parsed(first)));
            }
            Value::from(*found.unwrap_or(&name))
        };
        let entry: Value = match sort {
            Sort::Army => Value::from_iter([
                ("unit", type_in("units", &self.unit, ("soldier", SOLDIER))),
                ("team", i64::from(self.team).into()),
                ("count", i64::from(self.count).into()),
                ("area", parsed("[0, 0, 0, 0]")),
                ("goal", "enemy".into()),
            ]),
            Sort::Building => Value::from_iter([(
                "structure",
                type_in("structures", &self.structure, ("wall", WALL)),
            )]),
            Sort::Obstacle => InlineTable::new().into(),
            Sort::Body => parsed("{ radius = 1.0 }"),
            Sort::Field => parsed(MINE),
        };
        let (thing, at) = (Thing { sort, index: sort.count(root) }, snapped(document, sort, place));
        let half = match sort {
            Sort::Army => max(1.0, (0.6 * (self.count as f32).sqrt()).round()),
            Sort::Obstacle => document.ground().cell,
            _ => 0.0,
        };
        let corners =
            [at - half, at + half].map(|it| it.clamp(Vec2::ZERO, document.ground().extent()));
        edits.extend([Edit::Push(Place::of(&[sort.key()]), entry), thing.put(corners)]);
        document.edit(edits);
        self.selected = Some(thing.mark(document.root())?.thing);
        Some(if sort.has_area() {
            Grip::Corner(thing, at)
        } else {
            Grip::Whole(thing, corners, place)
        })
    }
}

/// The spacing of the snap grid: a cell for obstacles, and for other objects a cell or a metre, whichever is less.
fn step(document: &Document, sort: Sort) -> f32 {
    let cell = document.ground().cell;
    if sort == Sort::Obstacle { cell } else { min(cell, 1.0) }
}

fn snapped(document: &Document, sort: Sort, place: Vec2) -> Vec2 {
    let step = step(document, sort);
    ((place / step).round() * step).clamp(Vec2::ZERO, document.ground().extent())
}
