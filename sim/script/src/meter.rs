//! Counts a turn's work and memory, in units that are the same on every machine.
//!
//! A script gets data in three ways: it reads a variable, evaluates a literal, or receives a value from Rust. Each
//! counts as a copy, and costs steps by its size. So the steps bound both the time and all that can be allocated. The
//! limit on memory is tighter, and applies to what is held at one time.

use rhai::Scope;

use crate::dynamic;

/// The size that is charged for any value, and what a map and each of its entries add.
pub(crate) const VALUE_BYTES: u64 = 16;
pub(crate) const MAP_BYTES: u64 = 256;
pub(crate) const ENTRY_BYTES: u64 = 48;
pub(crate) const MAX_NESTING: u32 = 32;

const BYTES_IN_STEP: u64 = 256;
const MAX_MIB: u64 = 16;
/// Rhai runs a script by recursion. This keeps it within a stack of 1 MiB, even unoptimised.
const MAX_LEVELS: u32 = 64;
/// The levels that a call counts as, besides the depth of the syntax around it.
const LEVELS_IN_CALL: u32 = 2;
/// A call's variables are not measured again until it has copied at least this much.
const SLACK: u64 = 64 << 10;

#[derive(Debug)]
pub(crate) struct Meter {
    steps: u64,
    max_steps: u64,
    /// One for each call under way, outermost first.
    frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    /// The size of its variables, when they were last measured.
    held: u64,
    /// The bytes copied since then. Added to `held`, this is an upper bound on what the call holds.
    copied_since: u64,
    /// The levels that its latest inner call adds.
    levels: u32,
}

impl Meter {
    pub fn new(max_steps: u32) -> Self {
        Self { steps: 0, max_steps: max_steps.into(), frames: Vec::new() }
    }

    /// A handler begins with no variables.
    pub fn clear_frames(&mut self) {
        self.frames.clear();
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), String> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.max_steps {
            return Err(format!("it ran past the limit of {} steps in a turn", self.max_steps));
        }
        Ok(())
    }

    /// Counts a copy that the innermost call has made.
    pub fn copy(&mut self, bytes: u64) -> Result<(), String> {
        self.innermost().copied_since += bytes;
        if self.frames.iter().map(|it| it.held + it.copied_since).sum::<u64>() > MAX_MIB << 20 {
            return Err(format!("it needs more than the limit of {MAX_MIB} MiB of memory"));
        }
        self.spend(bytes / BYTES_IN_STEP)
    }

    /// Notes how many calls are under way. A call that has ended may have returned what it last copied.
    pub fn set_call_level(&mut self, level: usize) {
        let kept = self.frames.len().min(level + 1);
        let returned: u64 = self.frames.drain(kept..).map(|it| it.copied_since).sum();
        self.frames.resize(level + 1, Frame::default());
        self.frames[level].copied_since += returned;
    }

    /// Notes that the innermost call is about to make another, from this deep in its syntax.
    pub fn enter_call(&mut self, depth: u32) -> Result<(), String> {
        self.innermost().levels = depth + LEVELS_IN_CALL;
        if self.frames.iter().map(|it| it.levels).sum::<u32>() > MAX_LEVELS {
            return Err(format!("calls are nested past the limit of {MAX_LEVELS} levels"));
        }
        Ok(())
    }

    /// Measures the variables again if much has been copied. Between two statements, a call holds nothing else.
    pub fn remeasure(&mut self, variables: &Scope<'_>) -> Result<(), String> {
        let frame = self.innermost();
        if frame.copied_since <= SLACK.max(frame.held / 4) {
            return Ok(());
        }
        let sizes = variables.iter_raw().map(|(.., value)| dynamic::size(value));
        let held = sizes.sum::<Result<u64, String>>()?;
        (frame.held, frame.copied_since) = (held, 0);
        self.spend(held / BYTES_IN_STEP)
    }

    fn innermost(&mut self) -> &mut Frame {
        let last = self.frames.len().max(1) - 1;
        self.frames.resize(last + 1, Frame::default());
        &mut self.frames[last]
    }
}
