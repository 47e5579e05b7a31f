//! What two machines compare before they play.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

/// A message names this many differences, and counts the rest.
const NAMED: usize = 8;

/// A game's rules version, the layout of its types, and hashes of its content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub(crate) FingerprintData);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FingerprintData {
    rules: u32,
    types: BTreeMap<String, String>,
    content: BTreeMap<String, u64>,
}

impl Fingerprint {
    /// The fingerprint of a rules version, with every `sim`, `net` and `content` type that the program has.
    pub fn new(rules_version: u32) -> Self {
        let bare = Self(FingerprintData { rules: rules_version, ..FingerprintData::default() });
        let layouts = throng_ecs::state::layouts();
        layouts.iter().fold(bare, |all, (name, layout)| all.with_type(name, layout))
    }

    /// Adds a type that no derive declares, with any text that changes when its layout does.
    pub fn with_type(mut self, name: &str, layout: &str) -> Self {
        let known = self.0.types.entry(name.to_owned()).or_default();
        *known = if known.is_empty() { layout.to_owned() } else { format!("{known} and {layout}") };
        self
    }

    /// Adds content that each machine has its own copy of. It is compared if both have the name, in
    /// the handshake and again once the guest has the host's state.
    pub fn with_content(mut self, name: &str, bytes: &[u8]) -> Self {
        self.0.content.insert(name.to_owned(), XxHash3_64::oneshot(bytes));
        self
    }
}

impl FingerprintData {
    /// Compares the host's fingerprint, which is `self`, with a guest's. The error says what differs.
    pub fn check_guest(&self, guest: &Self) -> Result<(), String> {
        let mut all = Vec::new();
        if self.rules != guest.rules {
            let (host, guest) = (self.rules, guest.rules);
            all.push(format!("the rules version is {host} on the host and {guest} on the guest"));
        }
        for name in self.types.keys().chain(guest.types.keys()).collect::<BTreeSet<_>>() {
            all.extend(match (self.types.get(name), guest.types.get(name)) {
                (host, guest) if host == guest => None,
                (Some(host), Some(guest)) => Some(format!(
                    "the type `{name}` is a {host} on the host and a {guest} on the guest"
                )),
                (Some(_), None) => Some(format!("only the host has the type `{name}`")),
                (None, _) => Some(format!("only the guest has the type `{name}`")),
            });
        }
        for (name, host) in &self.content {
            if guest.content.get(name).is_some_and(|guest| guest != host) {
                all.push(format!("the content `{name}` is not the same on both"));
            }
        }
        if let more @ 1.. = all.len().saturating_sub(NAMED) {
            all.splice(NAMED.., [format!("and {more} more")]);
        }
        if all.is_empty() { Ok(()) } else { Err(all.join("; ")) }
    }
}
