//! Writes a scenario's text from the shapes of its keys. It knows no rule that holds between two keys.
//!
//! Each value is drawn from the seed and its own address, so one can be drawn again while the rest stay as they
//! were. Each starts a line, so the line of an error leads back to an address.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat_n;
use std::rc::Rc;

use throng_battle::{Key, Scenario, Shape};
use throng_math::{Purpose, Random};

use crate::aims::{Aim, Limit, join};
use crate::hints::{
    self, ALTERNATIVES, CHANCES, COUNTED, NEEDS, NODE_WEIGHTS, Ranges, USUAL_CHANCE, USUAL_WORDS,
    WORDS,
};
use crate::numbers::Number;

/// The one file that a scenario may name, and its side in pixels.
pub const PICTURE: &str = "picture.png";
pub const PICTURE_SIDE: u32 = 40;
/// From this depth on, an `Either` takes its first form, which ends a graph of nodes.
const MAX_DEPTH: usize = 7;
/// When what holds the aim has been drawn this often, every other draw of it is wild.
const STUCK: u64 = 24;

/// The position of each key, entry or item on the way to a value.
pub type Address = Vec<usize>;

/// All that decides a scenario's text.
pub struct Recipe<'a> {
    pub seed: u64,
    pub aim: Option<&'a Aim>,
    /// The share of its numbers that are drawn from all of their limits.
    pub wildness: f64,
    /// They come before the usual ones.
    pub ranges: Ranges,
    /// How often each value has been drawn again.
    pub redraws: BTreeMap<Address, u64>,
}

pub struct Draft {
    pub text: String,
    /// By line, from 0.
    pub addresses: Vec<Address>,
    /// That of the value that meets the aim.
    pub aimed: Option<Address>,
}

/// The keys of each table by the address of its function, as they are slow to list.
#[derive(Default)]
pub struct Tables(BTreeMap<usize, Rc<[Key]>>);

pub fn write(recipe: &Recipe<'_>, tables: &mut Tables) -> Draft {
    let root = Spot {
        address: Address::new(),
        path: String::new(),
        key: recipe.seed ^ recipe.redraws.get(&Address::new()).map_or(0, |count| count << 40),
        copy: 0,
        is_aimed: recipe.aim.is_some(),
        is_stuck: false,
    };
    // An entry that a key names must be there, and may name more.
    let mut named = BTreeSet::new();
    loop {
        let known = named.len();
        let mut writer = Writer {
            recipe,
            tables,
            draft: Draft { text: String::new(), addresses: vec![Address::new()], aimed: None },
            map: MapSize { cells: Vec::new(), cell: 1.0 },
            counted: BTreeMap::new(),
            named: &mut named,
        };
        writer.pairs(Scenario::keys, &root, "");
        if writer.named.len() == known {
            return writer.draft;
        }
    }
}

/// Where a value stands.
#[derive(Clone)]
struct Spot {
    address: Address,
    path: String,
    /// It seeds the value's draws.
    key: u64,
    /// The items of a longest list are copies of its first, but for their rows of numbers.
    copy: u64,
    /// Whether the aim is here, or within.
    is_aimed: bool,
    /// Whether it is in a table whose usual values do not seem to suit the aim.
    is_stuck: bool,
}

impl Spot {
    fn random(&self, purpose: &str) -> Random {
        Random::new(self.key, 0, 0, Purpose::new(purpose))
    }

    fn happens(&self, purpose: &str, chance: f64) -> bool {
        f64::from(self.random(purpose).fraction()) < chance
    }

    fn pick<'a, T>(&self, options: &'a [T]) -> &'a T {
        &options[self.random("pick").below(options.len() as u32) as usize]
    }
}

/// As far as it has been written. Places are drawn on the map.
struct MapSize {
    cells: Vec<f64>,
    cell: f64,
}

struct Writer<'a> {
    recipe: &'a Recipe<'a>,
    tables: &'a mut Tables,
    draft: Draft,
    map: MapSize,
    /// By path, for the numbers that count up.
    counted: BTreeMap<String, u32>,
    /// The path of each key that another needs, with the name of any entry that it refers to.
    named: &'a mut BTreeSet<(&'static str, &'static str)>,
}

impl Writer<'_> {
    fn value(&mut self, shape: &Shape, default: Option<&str>, spot: &Spot) {
        match shape {
            Shape::Number(..) | Shape::Whole(..) => {
                let number = self.number(shape, default, spot);
                self.put(&literal(shape, number));
            }
            Shape::Switch => self.put(&spot.happens("switch", 0.5).to_string()),
            Shape::Text | Shape::Prose => self.quote(spot.pick::<&str>(words(&spot.path))),
            Shape::NameIn(table) => {
                let name = *spot.pick(words(table));
                self.named.insert((table, name));
                self.quote(name);
            }
            Shape::Path => self.quote(PICTURE),
            Shape::Choice(words) => {
                let aimed = words.iter().find(|it| self.meets(spot, Limit::Word(it.0)));
                self.quote(aimed.unwrap_or(spot.pick(words)).0);
            }
            Shape::Row(item, labels) => self.row(item, labels, spot),
            Shape::List(item, most) => self.list(item, *most, spot),
            Shape::Named(item) => self.named(item, spot),
            Shape::Table(keys) | Shape::Extensible(keys, _) => {
                self.put("{");
                self.pairs(*keys, spot, ",");
                self.put("}");
            }
            Shape::Node(sorts) => self.node(*sorts, spot),
            Shape::Optional(inner) => self.value(inner, default, spot),
            Shape::Either(both) => {
                let shape =
                    if spot.address.len() < MAX_DEPTH { spot.pick(&both[..]) } else { &both[0] };
                let shape = if spot.is_aimed { self.aimed_form(both, spot) } else { shape };
                self.value(shape, default, &Spot { key: spot.key.wrapping_add(1), ..spot.clone() });
            }
            Shape::Any => {
                let number = Shape::Number(-1e12..=1e12, "");
                let vector = Shape::Row(Box::new(number.clone()), vec!["x", "y", "z"]);
                self.value(if spot.happens("vector", 0.3) { &vector } else { &number }, None, spot);
            }
            _ => panic!("`{}` has a shape that the generator does not know", spot.path),
        }
    }

    fn pairs(&mut self, keys: fn() -> Vec<Key>, table: &Spot, separator: &str) {
        let keys = self.keys(keys);
        let has_key = |name: &&str| keys.iter().any(|key| key.name == *name);
        let alternatives = ALTERNATIVES.iter().find(|names| names.iter().all(has_key));
        for (at, key) in keys.iter().enumerate() {
            let spot = self.child(table, at, Some(key.name));
            let is_drawn = match alternatives.filter(|names| names.contains(&key.name)) {
                Some(names) => *table.pick(names) == key.name,
                None => spot
                    .happens("present", hints::find(CHANCES, &spot.path).unwrap_or(USUAL_CHANCE)),
            };
            let is_named = self.named.iter().any(|&(table, _)| table == spot.path);
            if key.is_needed || spot.is_aimed || is_named || is_drawn {
                self.named.extend(hints::find(NEEDS, &spot.path).map(|table| (table, "")));
                self.start_line(&spot);
                self.put(&format!("{} = ", key.name));
                self.value(&key.shape, key.default.as_deref(), &spot);
                self.put(separator);
            }
        }
    }

    fn node(&mut self, sorts: fn() -> Vec<Key>, spot: &Spot) {
        let sorts = self.keys(sorts);
        let spots = sorts.iter().zip(0..).map(|(sort, at)| self.child(spot, at, Some(sort.name)));
        let spots: Vec<(Spot, &Key)> = spots.zip(&*sorts).collect();
        let weight = |spot: &Spot| hints::find(NODE_WEIGHTS, &spot.path).unwrap_or(1);
        let weighted = Vec::from_iter(spots.iter().flat_map(|it| repeat_n(it, weight(&it.0))));
        let (spot, sort) = spots.iter().find(|it| it.0.is_aimed).unwrap_or(*spot.pick(&weighted));
        let Shape::Table(keys) = sort.shape else { panic!("`{}` is no table", spot.path) };
        self.put(&format!("{{ node = \"{}\",", sort.name));
        self.pairs(keys, spot, ",");
        self.put("}");
    }

    fn named(&mut self, item: &Shape, table: &Spot) {
        self.put("{");
        for (at, name) in words(&table.path).iter().enumerate() {
            let spot = self.child(table, at, None);
            let is_named = self.named.iter().any(|it| it.0 == table.path && it.1 == *name);
            if at == 0 || is_named || spot.happens("present", 0.4) {
                self.start_line(&spot);
                self.put(&format!("{name} = "));
                self.value(item, None, &spot);
                self.put(",");
            }
        }
        self.put("}");
    }

    fn list(&mut self, item: &Shape, most: usize, list: &Spot) {
        let is_longest = self.meets(list, Limit::Longest);
        let usual = match (item, list.path.as_str()) {
            (Shape::Row(..), _) => 6,
            (_, "armies") => 2,
            _ => 1,
        };
        let count = if is_longest { most } else { usual + list.random("length").below(3) as usize };
        self.put("[");
        for at in 0..count.min(most) {
            let spot = match is_longest {
                true => Spot { copy: at as u64, ..self.child(list, 0, None) },
                false => self.child(list, at, None),
            };
            self.start_line(&spot);
            self.value(item, None, &spot);
            self.put(",");
        }
        self.put("]");
    }

    fn row(&mut self, item: &Shape, labels: &[&str], row: &Spot) {
        let row = Spot { key: row.key.wrapping_add(row.copy), ..row.clone() };
        let is_place = matches!(labels, ["x", "y"] | ["x0", ..]);
        let mut numbers = Vec::new();
        for at in 0..labels.len() {
            let spot = self.child(&row, at, None);
            numbers.push(match is_place && !spot.is_aimed && !self.is_wild(&spot) {
                true => self.coordinate(at % 2, &spot),
                false => self.number(item, None, &spot),
            });
        }
        if let [x0, y0, x1, y1] = &mut numbers[..] {
            for (low, high) in [(x0, x1), (y0, y1)].into_iter().filter(|(low, high)| low > high) {
                std::mem::swap(low, high);
            }
        }
        let literals: Vec<String> = numbers.iter().map(|&number| literal(item, number)).collect();
        self.put(&format!("[{}]", literals.join(", ")));
    }

    fn coordinate(&self, axis: usize, spot: &Spot) -> f64 {
        let cells = self.map.cells.get(axis).copied().unwrap_or(PICTURE_SIDE.into());
        // Half of all places are near the middle, so that armies meet.
        let share = if spot.happens("near", 0.5) { 0.3 } else { 1.0 };
        let offset = f64::from(spot.random("place").between(-0.5, 0.5));
        cells * self.map.cell * (0.5 + offset * share)
    }

    fn number(&mut self, shape: &Shape, default: Option<&str>, spot: &Spot) -> f64 {
        let (Shape::Number(limits, unit) | Shape::Whole(limits, unit)) = shape else {
            panic!("`{}` is a row of something other than numbers", spot.path)
        };
        let default = default.and_then(|text| text.parse().ok());
        let (key, random) =
            (Number { path: &spot.path, limits, unit, default }, &mut spot.random(""));
        let number = if self.meets(spot, Limit::Lowest) {
            *limits.start()
        } else if self.meets(spot, Limit::Highest) {
            *limits.end()
        } else if self.is_wild(spot) {
            key.wild(random)
        } else if let Some(count) = hints::find(COUNTED, &spot.path) {
            let next = self.counted.entry(spot.path.clone()).or_insert(self.recipe.seed as u32 % 2);
            f64::from(std::mem::replace(next, *next + 1) % count)
        } else {
            key.usual(self.recipe.ranges, random)
        };
        match spot.path.as_str() {
            "map.size" => self.map.cells.push(number.round()),
            "map.cell" => self.map.cell = number,
            _ => {}
        }
        number
    }

    fn is_wild(&self, spot: &Spot) -> bool {
        spot.happens("wild", if spot.is_stuck { 0.5 } else { self.recipe.wildness })
    }

    /// Whether the aim is this limit of this key. If so, the caller must write it.
    fn meets(&mut self, spot: &Spot, limit: Limit) -> bool {
        let is_aim = |aim: &Aim| spot.is_aimed && aim.limit == limit && aim.path == spot.path;
        let is_met = self.draft.aimed.is_none() && self.recipe.aim.is_some_and(is_aim);
        if is_met {
            self.draft.aimed = Some(spot.address.clone());
        }
        is_met
    }

    /// Keys and words are in the second form of an `Either`, and numbers in the first.
    fn aimed_form<'s>(&self, [first, second]: &'s [Shape; 2], spot: &Spot) -> &'s Shape {
        let is_number = |aim: &Aim| {
            aim.path == spot.path && matches!(aim.limit, Limit::Lowest | Limit::Highest)
        };
        if self.recipe.aim.is_some_and(is_number) { first } else { second }
    }

    /// A key has a `name`. An entry or an item has none, and only the first can hold the aim.
    fn child(&self, parent: &Spot, at: usize, name: Option<&str>) -> Spot {
        let address = [&parent.address[..], &[at]].concat();
        let path = name.map_or_else(|| parent.path.clone(), |name| join(&parent.path, name));
        let leads_to = |aim: &Aim| {
            aim.path.strip_prefix(&path).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let is_aimed =
            parent.is_aimed && (name.is_some() || at == 0) && self.recipe.aim.is_some_and(leads_to);
        let redraws = self.recipe.redraws.get(&address).copied().unwrap_or(0);
        let key = Random::new(parent.key, at as u64, redraws, Purpose::new("child")).bits();
        let is_stuck = (parent.is_stuck
            || (is_aimed && redraws >= STUCK && redraws.is_multiple_of(2)))
            && self.recipe.aim.is_some_and(|aim| aim.limit != Limit::Longest);
        Spot { address, path, key, copy: parent.copy, is_aimed, is_stuck }
    }

    fn keys(&mut self, list: fn() -> Vec<Key>) -> Rc<[Key]> {
        Rc::clone(self.tables.0.entry(list as usize).or_insert_with(|| list().into()))
    }

    fn start_line(&mut self, spot: &Spot) {
        self.put("\n");
        self.put(&"  ".repeat(spot.address.len() - 1));
        self.draft.addresses.push(spot.address.clone());
    }

    fn quote(&mut self, text: &str) {
        self.put(&format!("'{text}'"));
    }

    fn put(&mut self, text: &str) {
        self.draft.text.push_str(text);
    }
}

fn words(path: &str) -> &'static [&'static str] {
    hints::find(WORDS, path).unwrap_or(USUAL_WORDS)
}

fn literal(shape: &Shape, number: f64) -> String {
    match shape {
        Shape::Whole(..) if number < 0.0 => (number.round() as i64).to_string(),
        Shape::Whole(..) => (number.round() as u64).to_string(),
        // A limit is written in full, and any other number as briefly as an `f32` can be.
        Shape::Number(limits, _) if [limits.start(), limits.end()].contains(&&number) => {
            format!("{number:?}")
        }
        _ => format!("{:?}", number as f32),
    }
}
