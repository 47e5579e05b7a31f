//! Every limit of every key, each of which is the aim of one scenario.

use std::collections::BTreeSet;
use std::fmt;

use throng_battle::{Key, Scenario, Shape};

/// A key, and the value that a scenario must give it.
#[derive(Clone, Debug)]
pub struct Aim {
    /// The names of the keys and nodes that lead to it, with dots between.
    pub path: String,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Lowest,
    Highest,
    /// A list with as many items as it can have.
    Longest,
    Word(&'static str),
}

impl fmt::Display for Aim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:?}", self.path, self.limit)
    }
}

/// The limits that another rule keeps every valid scenario from.
const FORBIDDEN: &[(&str, &[Limit])] = &[
    // It must be after `from`.
    ("obstacles.until", &[Limit::Lowest]),
    ("fields.until", &[Limit::Lowest]),
    // It must be on the map.
    ("placements.at", &[Limit::Lowest, Limit::Highest]),
    ("bodies.at", &[Limit::Lowest, Limit::Highest]),
    // All of the box must be within those limits.
    ("structures.anchors.centre", &[Limit::Lowest, Limit::Highest]),
    // A plain number has no radius.
    ("triggers.actions.blast.damage", &[Limit::Lowest, Limit::Highest]),
];

/// A table that is used in several places is listed in the first that has the fewest steps.
pub fn all() -> Vec<Aim> {
    let mut search =
        Search { tables: vec![(String::new(), Scenario::keys())], ..Search::default() };
    while !search.tables.is_empty() {
        for (path, keys) in std::mem::take(&mut search.tables) {
            if search.seen.insert(keys.iter().map(|key| (key.name, key.about)).collect()) {
                keys.iter().for_each(|key| search.visit(&join(&path, key.name), &key.shape));
            }
        }
    }
    search.aims
}

pub fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

#[derive(Default)]
struct Search {
    aims: Vec<Aim>,
    /// Those that are still to be visited.
    tables: Vec<(String, Vec<Key>)>,
    seen: BTreeSet<Vec<(&'static str, &'static str)>>,
}

impl Search {
    fn visit(&mut self, path: &str, shape: &Shape) {
        match shape {
            Shape::Number(..) | Shape::Whole(..) => self.add(path, [Limit::Lowest, Limit::Highest]),
            Shape::Choice(words) => self.add(path, words.iter().map(|it| Limit::Word(it.0))),
            Shape::List(item, _) => {
                self.add(path, [Limit::Longest]);
                self.visit(path, item);
            }
            Shape::Row(item, _) | Shape::Named(item) | Shape::Optional(item) => {
                self.visit(path, item)
            }
            Shape::Table(keys) | Shape::Extensible(keys, _) | Shape::Node(keys) => {
                self.tables.push((path.to_owned(), keys()))
            }
            Shape::Either(both) => both.iter().for_each(|shape| self.visit(path, shape)),
            _ => {}
        }
    }

    fn add(&mut self, path: &str, limits: impl IntoIterator<Item = Limit>) {
        let forbidden = FORBIDDEN.iter().find(|it| it.0 == path).map_or(&[][..], |it| it.1);
        let limits = limits.into_iter().filter(|limit| !forbidden.contains(limit));
        self.aims.extend(limits.map(|limit| Aim { path: path.to_owned(), limit }));
    }
}
