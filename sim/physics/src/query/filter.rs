//! Which things a query can find, and how they respond to it.

use std::fmt;

use throng_ecs::Entity;

use crate::{Collision, CollisionChannel, Response, Responses, Things};

/// What a query looks for.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    rule: Rule,
    ignore_mask: u32,
    ignored: &'a [Entity],
    pub(super) is_complex: bool,
    pub(super) things: Option<&'a dyn Things>,
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    Channel(Collision),
    /// A bit for each object type.
    Objects(u32),
}

impl<'a> Filter<'a> {
    /// A query in a channel. Each thing's response to that channel decides.
    pub fn channel(channel: CollisionChannel) -> Self {
        Self::responding(channel, Responses::all(Response::Block))
    }

    /// A query in a channel, with its own response to each object type. The weaker of the two wins.
    pub fn responding(channel: CollisionChannel, responses: Responses) -> Self {
        Self::new(Rule::Channel(Collision::new(channel, responses)))
    }

    /// A query for things of these object types, whatever their responses.
    pub fn objects(types: impl IntoIterator<Item = CollisionChannel>) -> Self {
        Self::new(Rule::Objects(types.into_iter().fold(0, |bits, it| bits | it.bit())))
    }

    /// Skips the things whose [mask](Collision::mask) has any of these bits.
    #[must_use]
    pub fn ignoring_mask(self, ignore_mask: u32) -> Self {
        Self { ignore_mask, ..self }
    }

    /// Skips these entities, and the bodies that are their children.
    #[must_use]
    pub fn ignoring(self, ignored: &'a [Entity]) -> Self {
        Self { ignored, ..self }
    }

    /// Tests a body's complex shapes in place of its simple ones, if it has any.
    #[must_use]
    pub fn complex(self) -> Self {
        Self { is_complex: true, ..self }
    }

    /// Tests a game's own things as well as the bodies.
    #[must_use]
    pub fn including(self, things: &'a dyn Things) -> Self {
        Self { things: Some(things), ..self }
    }

    fn new(rule: Rule) -> Self {
        Self { rule, ignore_mask: 0, ignored: &[], is_complex: false, things: None }
    }

    /// Whether a query for many hits goes on past one that blocks.
    pub(super) fn passes_blockers(&self) -> bool {
        matches!(self.rule, Rule::Objects(_))
    }

    /// `ids` are the thing's and its owner's.
    pub(super) fn response(&self, ids: [Entity; 2], collision: Collision) -> Response {
        if collision.mask & self.ignore_mask != 0 || ids.iter().any(|it| self.ignored.contains(it))
        {
            return Response::Ignore;
        }
        match self.rule {
            Rule::Channel(own) => own.response(collision),
            Rule::Objects(types) if types & collision.channel.bit() != 0 => Response::Block,
            Rule::Objects(_) => Response::Ignore,
        }
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Filter").field("rule", &self.rule).finish_non_exhaustive()
    }
}
