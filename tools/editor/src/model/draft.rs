//! One version of a scenario: its text, and the ground that may have been painted.

use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use throng_battle::{InputError, Scenario};

use super::brush::Brush;
use super::ground::{Ground, Layer};
use super::source::Source;
use super::tree::{Edit, KeyPath, number};

/// Clones are cheap. In each method, `path` is the scenario's own path, which its other files are relative to.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub source: Arc<Source>,
    /// The last ground that could be read.
    pub ground: Ground,
    /// Whether `ground` matches the current text.
    pub has_ground: bool,
}

impl Draft {
    pub fn new(source: Source, path: &Path) -> Self {
        let mut draft = Self { source: source.into(), ground: Ground::blank(), has_ground: false };
        draft.read_ground(path);
        draft
    }

    /// The scenario that `throng run` would read if this draft were saved.
    pub fn scenario(&self, path: &Path) -> Result<Scenario, InputError> {
        let mut scenario = Scenario::parse(self.source.text(), path)?;
        self.ground.supply(&mut scenario, path);
        Ok(scenario)
    }

    pub fn edited(&self, edits: Vec<Edit>, path: &Path) -> Option<Self> {
        let mut next = Self { source: self.source.edited(edits)?.into(), ..self.clone() };
        if Ground::map_only_text(next.source.root()) != Ground::map_only_text(self.source.root()) {
            next.read_ground(path);
        }
        Some(next)
    }

    /// The draft with one more segment of a stroke, or `None` if that changes nothing.
    pub fn painted(
        &self,
        brush: Brush,
        line: [Vec2; 2],
        before: &Ground,
        path: &Path,
    ) -> Option<Self> {
        let (mut next, layer) = (self.clone(), brush.layer());
        if !self.has_ground || !brush.paint(&mut next.ground, before, line) {
            return None;
        }
        let range = |ground: &Ground| ground.relief.as_ref().map(|relief| relief.range);
        let name = self.ground.name_in(self.source.root(), layer);
        if name.is_none() || range(&next.ground) != range(&self.ground) {
            next.name_picture(layer, name.map_or_else(|| layer.file_name(path, 1), str::to_owned))?;
        }
        Some(next)
    }

    /// Makes the text name a picture for a layer, and removes the keys that generated that layer before.
    pub fn name_picture(&mut self, layer: Layer, name: String) -> Option<()> {
        let map = KeyPath::of(&["map"]);
        let mut edits = vec![Edit::Set(layer.key_path(), name.as_str().into())];
        let replaced: &[&str] = match (layer, &self.ground.relief) {
            (Layer::Heights, Some(relief)) => {
                for (key, height) in ["low", "high"].into_iter().zip(relief.range) {
                    // Convert through text, so that 0.1 does not become 0.10000000149.
                    let height = number(height.to_string().parse().ok()?);
                    edits.push(Edit::Set(map.key("heights").key(key), height));
                }
                &["hills"]
            }
            _ => &["size", "rooms", "boulders"],
        };
        let key_paths = replaced.iter().map(|key| map.key(key));
        edits
            .extend(key_paths.filter(|it| it.find(self.source.root()).is_some()).map(Edit::Remove));
        self.source = self.source.edited(edits)?.into();
        self.ground.painted[layer as usize] = Some(name);
        Some(())
    }

    /// An estimate of the bytes that this draft does not share with `other`.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        // A tree is many times the size of its text.
        const TREE: usize = 40;
        let [ours, theirs] = [self, other].map(|it| it.ground.relief.as_ref().map(|it| &it.levels));
        let (cells, text) = (self.ground.costs.len(), self.source.text().len());
        let parts = [
            (Arc::ptr_eq(&self.source, &other.source), TREE * text),
            (Arc::ptr_eq(&self.ground.costs, &other.ground.costs), cells),
            (ours.map(Arc::as_ptr) == theirs.map(Arc::as_ptr), 2 * cells),
        ];
        parts.into_iter().map(|(is_shared, bytes)| if is_shared { 0 } else { bytes }).sum()
    }

    fn read_ground(&mut self, path: &Path) {
        let read = self.ground.reread(self.source.root(), path);
        self.has_ground = read.map(|ground| self.ground = ground).is_ok();
    }
}
