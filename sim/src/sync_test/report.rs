//! What a sync test says when it fails.

use std::fmt;

use throng_ecs::{StateError, World};

use super::authors::blame;
use super::stepper::{Checkpoint, Step};
use crate::{Difference, Digest, Snapshot, SnapshotError, Stage};

/// Why a [`SyncTest`](super::SyncTest) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The game is not deterministic.
    #[error(transparent)]
    Desync(Box<Desync>),
    /// The game could not be hashed, saved or restored.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl From<StateError> for SyncError {
    fn from(error: StateError) -> Self {
        Self::Snapshot(error.into())
    }
}

/// Where determinism first broke.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The tick under way, as [`Time::tick`](crate::Time::tick) counts it.
    pub tick: u64,
    /// The stage in which it showed. For a command, that is where it was applied.
    pub stage: Stage,
    /// The processor that ran, or that recorded the command. It is `None` between ticks, for an
    /// observer's command, and for a panic while commands are applied.
    pub processor: Option<&'static str>,
    /// Whether it showed when commands were applied.
    pub through_commands: bool,
    /// How it showed.
    pub symptom: Symptom,
    /// The names of the fragments and resources that differed there.
    pub fragments: Vec<String>,
    /// The values in those that differ, with the lead's first.
    pub differences: Vec<Difference>,
}

/// How a [`Desync`] showed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symptom {
    /// The lead and a checker went into one step alike, and came out of it different.
    Checker,
    /// The follower got another result than the lead had. The differences are those at the end of
    /// the tick, so later processors may have added to them or wiped them out.
    Follower,
    /// There was a panic with this message. The ECS panics if the simulation borrows local data.
    Panic(String),
    /// A restore did not give the state that was captured.
    Restore,
    /// The lead's simulation was changed between two ticks.
    BetweenTicks,
}

impl Desync {
    /// The message lists no more differences than this.
    const SHOWN: usize = 5;

    pub(super) fn new(tick: u64, step: Step, symptom: Symptom) -> Self {
        let (stage, processor) = match step {
            Step::Run(stage, name) => (stage, Some(name)),
            Step::Begin(stage) | Step::End(stage) => (stage, None),
        };
        Self {
            tick,
            stage,
            processor,
            through_commands: matches!(step, Step::End(_)),
            symptom,
            fragments: Vec::new(),
            differences: Vec::new(),
        }
    }

    /// Adds what differs between the lead and a copy.
    pub(super) fn explained(
        mut self,
        [ours, theirs]: [&Checkpoint; 2],
        lead: &Snapshot,
        copy: &World,
    ) -> SyncError {
        self.fragments = ours.digest.differing(&theirs.digest);
        if ours.orders != theirs.orders {
            self.fragments.push("sim::Orders".to_owned());
        }
        match Snapshot::of(copy) {
            Ok(copy) => self.differences = lead.diff(&copy),
            Err(error) => return error.into(),
        }
        // A snapshot also holds `net` data, which may differ.
        self.differences.retain(|it| self.fragments.iter().any(|name| is_within(it, name)));
        if self.through_commands {
            self.processor = blame([&ours.commands, &theirs.commands], &self.differences);
        }
        SyncError::Desync(Box::new(self))
    }
}

/// Whether a difference is in this part of a digest. A suffix such as " (flag)" may follow the name.
fn is_within(difference: &Difference, part: &str) -> bool {
    let fragment =
        if difference.fragment.is_empty() { Digest::WORLD } else { &difference.fragment };
    fragment.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
}

impl fmt::Display for Desync {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, stage, .. } = self;
        let culprit = match (self.processor, self.through_commands, &self.symptom) {
            (Some(name), false, _) => format!("the processor `{name}`"),
            (Some(name), true, _) => format!("a command of the processor `{name}`"),
            (None, _, Symptom::Panic(_)) => "a command or an observer".to_owned(),
            (None, ..) => "a command of an observer".to_owned(),
        };
        let place = format!("in tick {tick}, stage {stage:?}, {culprit}");
        match &self.symptom {
            Symptom::Checker => write!(out, "{place} gave another result in a restored copy"),
            Symptom::Follower => write!(out, "{place} gave another result when it was run later"),
            Symptom::Panic(message) => write!(out, "{place} panicked: {message}"),
            Symptom::Restore => write!(out, "before tick {tick}, a restore changed the state"),
            Symptom::BetweenTicks => {
                write!(out, "before tick {tick}, the state was changed from outside the simulation")
            }
        }?;
        if self.differences.is_empty() {
            return self.fragments.iter().try_for_each(|name| write!(out, "\n  {name} differs"));
        }
        self.differences.iter().take(Self::SHOWN).try_for_each(|it| write!(out, "\n  {it}"))?;
        match self.differences.len().saturating_sub(Self::SHOWN) {
            0 => Ok(()),
            more => write!(out, "\n  and {more} more"),
        }
    }
}

impl std::error::Error for Desync {}
