//! One snapshot, from the host's offer until it can be restored.

use std::sync::mpsc::{Receiver, TryRecvError};

use throng_state::{Difference, Digest, StateHash};

use super::download::Download;
use crate::wire::{Offer, printable};
use crate::{Ending, GameError, Report, Settings, State};

const MAX_DIFFERENCES: usize = 1000;

pub struct Transfer<S> {
    pub snapshot: u32,
    pub tick: u64,
    pub hash: StateHash,
    /// The report of the mismatch that this snapshot repairs. Its differences are added after unpacking.
    report: Option<Report>,
    /// This machine's state of the same tick.
    pub own: Option<S>,
    pub download: Option<Download>,
    unpacking: Option<Receiver<Result<Unpacked<S>, GameError>>>,
}

pub struct Unpacked<S> {
    pub state: S,
    pub report: Option<Report>,
    pub bytes: usize,
    pub was_fetched: bool,
}

impl<S: State> Transfer<S> {
    /// `mismatch` is the first bad tick, and this machine's digest of it.
    pub fn new(offer: Offer, mismatch: Option<&(u64, Digest)>) -> Self {
        let Offer { snapshot, tick, parts, .. } = offer;
        let hash = StateHash::from_bits(offer.hash);
        let report = mismatch.map(|(first_bad, ours)| {
            let differing = parts.map(|parts| ours.differing(&Digest::new(hash, parts)));
            let fragments = differing.iter().flatten().map(|name| printable(name, 200)).collect();
            let differences = Vec::new();
            Report { tick: *first_bad, fragments, compared_at: tick, differences, count: 0 }
        });
        Self { snapshot, tick, hash, report, own: None, download: None, unpacking: None }
    }

    /// Whether this machine's state has yet to be captured for the comparison.
    pub fn wants_own(&self) -> bool {
        self.own.is_none() && self.unpacking.is_none()
    }

    /// Starts to unpack and compare once the download is done. Returns the result once that has finished.
    pub fn unpack(&mut self, settings: &Settings) -> Result<Option<Unpacked<S>>, Ending> {
        let done = self.download.take_if(|it| matches!(it, Download::Done { .. }));
        if let Some(Download::Done { bytes, was_fetched }) = done {
            let (own, mut report) = (self.own.take(), self.report.take());
            self.unpacking = Some(settings.start(move || {
                let state = S::unpack(&bytes)?;
                if let Some((own, report)) = own.zip(report.as_mut()) {
                    add_differences(own.differences(&state), report);
                }
                Ok(Unpacked { state, report, bytes: bytes.len(), was_fetched })
            }));
        }
        match self.unpacking.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => Ok(None),
            Some(Err(TryRecvError::Disconnected)) => Err(failed("its thread failed".into())),
            Some(Ok(unpacked)) => unpacked.map(Some).map_err(failed),
        }
    }
}

pub fn failed(cause: GameError) -> Ending {
    Ending::failed("the host's snapshot cannot be used", printable(&cause.to_string(), 4000))
}

/// Puts the fragments that differed first ahead of those that the fault has spread to since.
fn add_differences(mut differences: Vec<Difference>, report: &mut Report) {
    let was_first = |difference: &Difference| {
        // A flag or a shared value has a suffix after its name.
        let suffix = |name: &String| difference.fragment.strip_prefix(name.as_str());
        report.fragments.iter().filter_map(suffix).any(|it| it.is_empty() || it.starts_with(" ("))
    };
    differences.sort_by_cached_key(|difference| !was_first(difference));
    report.count = differences.len();
    differences.truncate(MAX_DIFFERENCES);
    report.differences = differences;
}
