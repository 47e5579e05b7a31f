//! Progress on the terminal while a battle runs with no window.

use indicatif::ProgressBar;
use throng_battle::{Battle, Event};
use throng_frontend::{count, note, progress_bar};

/// The most refused orders that are printed, as a controller may repeat one every second.
const MAX_REFUSALS: u32 = 20;

/// A progress bar, and notes of refused orders.
pub struct Progress {
    bar: ProgressBar,
    /// With no set number of ticks, the bar counts deaths.
    counts_ticks: bool,
    refusals: u32,
}

impl Progress {
    pub fn new(battle: &Battle, ticks: Option<u64>) -> Self {
        let bar = progress_bar(ticks.unwrap_or(battle.spawned()));
        Self { bar, counts_ticks: ticks.is_some(), refusals: 0 }
    }

    /// Prints a note above the bar.
    pub fn note(&self, text: &str) {
        self.bar.suspend(|| note(text));
    }

    /// Shows the tick that has just ended. `ticks` is the number of ticks that this run has done.
    pub fn show(&mut self, battle: &Battle, ticks: u64) {
        for event in battle.events().all() {
            if let Event::Refused { player, reason, .. } = event
                && self.refusals < MAX_REFUSALS
            {
                let (tick, player) = (battle.runner().tick() - 1, player.0);
                let text =
                    format!("tick {tick}: an order of player {player} was refused: {reason}");
                self.note(&text);
                self.refusals += 1;
            } else if let Event::Said { text, .. } = event {
                self.note(&format!("tick {}: {text}", battle.runner().tick() - 1));
            }
        }
        if !self.bar.is_hidden() {
            self.bar.set_position(if self.counts_ticks { ticks } else { battle.deaths() });
            self.bar.set_message(format!("tick {}, {} alive", count(ticks), count(battle.alive())));
        }
    }
}
