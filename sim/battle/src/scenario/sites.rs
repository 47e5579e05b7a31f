//! Says where in the file a body is described, should it turn out that it cannot be made.

use std::collections::BTreeMap;

use super::Scenario;
use crate::InputError;
use throng_schema::Value;

/// What is being made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    Map,
    Structure(String),
    Placement(usize),
    Body(usize),
}

pub(super) fn lines(root: &Value<'_>) -> BTreeMap<Site, usize> {
    let items = |key| root.get(key).and_then(|it| it.items(usize::MAX).ok()).unwrap_or_default();
    let structures = root.get("structures").and_then(|it| it.entries(usize::MAX).ok());
    (structures.into_iter().flatten().map(|(name, table)| (Site::Structure(name), table)))
        .chain((0..).map(Site::Placement).zip(items("placements")))
        .chain((0..).map(Site::Body).zip(items("bodies")))
        .chain(root.get("map").map(|table| (Site::Map, table)))
        .map(|(site, table)| (site, table.line()))
        .collect()
}

impl Scenario {
    pub(crate) fn unbuilt(&self, (site, cause): (Site, String)) -> InputError {
        let key = match &site {
            Site::Map => "map".to_owned(),
            Site::Structure(name) => format!("structures.{}", name.escape_debug()),
            Site::Placement(_) => "placements".to_owned(),
            Site::Body(_) => "bodies".to_owned(),
        };
        let line = self.lines.sites.get(&site).copied();
        InputError::new(&self.name, line, format!("`{key}`: {cause}"))
    }
}
