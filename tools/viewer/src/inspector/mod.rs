//! The inspector, which the viewer and the editor both have.
//!
//! A [`Page`] is text and links. It is read through the store's reflection, so it also shows a game's own types. It
//! only borrows the battle, so it changes nothing.

mod catalogue;
mod entity;
mod panel;
mod processors;
mod store;
#[cfg(test)]
mod tests;

use std::time::Duration;

use catalogue::Catalogue;
pub use panel::show;
use throng_battle::Battle;
use throng_ecs::Entity;
use throng_ecs::state::State;

/// What the inspector shows. An archetype's key lists its members, as its index changes when others come and go.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Focus {
    /// The list of all archetypes.
    #[default]
    Archetypes,
    /// One archetype, by its key.
    Archetype(String),
    /// One chunk of an archetype.
    Chunk {
        /// The archetype's key.
        archetype: String,
        /// The chunk's index in the archetype.
        number: usize,
        /// The fragment whose values are listed.
        column: Option<String>,
        /// The first row of the list.
        first: usize,
    },
    /// One entity.
    Entity(Entity),
    /// The whole schedule.
    Processors,
    /// One processor, by its name.
    Processor(&'static str),
}

/// The text and links that describe one [`Focus`].
#[derive(Clone, Debug, Default)]
pub struct Page {
    title: String,
    /// Each section has a heading, and rows of entries.
    sections: Vec<(String, Vec<Row>)>,
}

type Row = Vec<Entry>;

#[derive(Clone, Debug)]
struct Entry {
    text: String,
    link: Option<Focus>,
}

impl Page {
    /// Reads a page. Call it only between ticks. `times` has the mean time of each processor that has run.
    pub fn read(battle: &Battle, focus: &Focus, times: &[(&'static str, Duration)]) -> Self {
        let (world, schedule) = (battle.runner().world(), battle.runner().schedule());
        let state = match State::new(world, true) {
            Ok(state) => state,
            Err(error) => return Self::titled(error.to_string()),
        };
        let catalogue = Catalogue::new(world, &state);
        let page = match focus {
            Focus::Archetypes => Some(store::archetypes(&catalogue)),
            Focus::Archetype(key) => store::archetype(&catalogue, key),
            Focus::Chunk { archetype, number, column, first } => {
                store::chunk(&catalogue, archetype, *number, column.as_deref(), *first)
            }
            Focus::Entity(id) => entity::page(battle, &catalogue, *id),
            Focus::Processors => Some(processors::all(schedule, times)),
            Focus::Processor(name) => processors::one(schedule, times, name),
        };
        page.unwrap_or_else(|| Self::titled("It is no longer there"))
    }

    fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), sections: Vec::new() }
    }

    /// Adds a section, unless it has no rows.
    fn with(mut self, heading: &str, rows: impl IntoIterator<Item = Row>) -> Self {
        let rows = Vec::from_iter(rows);
        self.sections.extend((!rows.is_empty()).then(|| (heading.to_owned(), rows)));
        self
    }
}

fn text(text: impl ToString) -> Entry {
    Entry { text: text.to_string(), link: None }
}

fn link(text: impl ToString, to: Focus) -> Entry {
    Entry { text: text.to_string(), link: Some(to) }
}
