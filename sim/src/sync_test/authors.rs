//! Tracks which processor recorded each waiting command, to say whose commands made two worlds differ.

use throng_ecs::state::Phase;
use throng_ecs::{Entity, StateError};

use crate::{Difference, Runner, StateHash};

/// A processor, or `None` for the observers.
type Author = Option<&'static str>;

/// For each [`Phase`], the authors in turn, and how many commands waited after each.
///
/// An author with no commands is listed too, so all copies of a game have the same authors.
#[derive(Default)]
pub(super) struct CommandAuthors([Vec<(Author, usize)>; 2]);

/// One author's commands of one phase, once they have been applied.
pub(super) struct AppliedCommands {
    author: Author,
    /// The entity that each command made or changed.
    subjects: Vec<Entity>,
    /// Whether it has no commands, or its first went in one batch with an earlier author's.
    shares_batch: bool,
    hash: StateHash,
}

impl CommandAuthors {
    /// Assigns the commands recorded since the last call to this author.
    pub fn attribute(&mut self, author: Author, runner: &Runner) {
        for phase in [Phase::Spawns, Phase::Changes] {
            self.0[phase as usize].push((author, runner.schedule.subsystem.waiting(phase)));
        }
    }

    /// Applies all commands of a phase, author by author. The runner's last hash must be up to date, and stays so.
    pub fn apply(
        &mut self,
        phase: Phase,
        runner: &mut Runner,
        commands: &mut Vec<AppliedCommands>,
    ) -> Result<(), StateError> {
        let mut hash = runner.digest().expect("it has been hashed").hash();
        let (mut subjects, mut start) = (Vec::new(), 0);
        // What observers record meanwhile comes last.
        for (author, end) in self.0[phase as usize].drain(..).chain([(None, usize::MAX)]) {
            let (applied, Runner { schedule, world, .. }) = (subjects.len(), &mut *runner);
            let skipped = schedule.subsystem.apply_until(phase, end, &mut subjects, world);
            runner.skipped_commands += skipped as u64;
            if subjects.len() > applied {
                hash = runner.hash()?;
            }
            let own = subjects[start..end.min(subjects.len())].to_vec();
            let shares_batch = own.is_empty() || applied > start;
            start += own.len();
            commands.push(AppliedCommands { author, subjects: own, shares_batch, hash });
        }
        Ok(())
    }
}

/// The author of the commands that first made two worlds differ.
pub(super) fn blame([ours, theirs]: [&[AppliedCommands]; 2], differences: &[Difference]) -> Author {
    let mut pairs = ours.iter().zip(theirs).skip_while(|(a, b)| a.hash == b.hash);
    let first = pairs.next()?;
    // A batch is applied whole, so the fault may lie with any author who has commands in it.
    let same_batch = pairs.take_while(|(a, b)| a.shares_batch || b.shares_batch);
    let suspects: Vec<_> = [first].into_iter().chain(same_batch).collect();
    let has_other_subjects = suspects.iter().find(|(a, b)| a.subjects != b.subjects);
    let wrote_last = || {
        let entity = differences.first()?.entity?;
        suspects.iter().rfind(|(ours, _)| ours.subjects.contains(&entity))
    };
    has_other_subjects.or_else(wrote_last).unwrap_or(&first).0.author
}
