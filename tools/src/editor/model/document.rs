//! A scenario that is being edited: its draft, its history and its file.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use glam::Vec2;
use throng_battle::rules::Rules;
use throng_battle::{InputError, Scenario};
use toml_edit::{DocumentMut, Item};

use super::brush::Brush;
use super::disk::{self, Disk, Unsaved};
use super::draft::Draft;
use super::ground::Ground;
use super::history::History;
use super::shapes;
use super::tree::Edit;
use crate::failure::Failure;

/// All changes up to the next [`end_step`](Self::end_step) are undone as one.
#[derive(Debug)]
pub struct Document {
    disk: Disk,
    draft: Draft,
    /// As it was opened, or last saved.
    saved: Draft,
    /// As it was when the step that is under way began.
    before: Option<Draft>,
    history: History,
    revision: u64,
    /// The last that had no fault, and the same as a tree with every key written out.
    rules: Option<Rules>,
    resolved: OnceCell<Option<DocumentMut>>,
}

impl Document {
    pub fn open(name_or_path: &Path) -> Result<Self, Failure> {
        let (disk, source) = Disk::open(name_or_path)?;
        let draft = Draft::new(source, &disk.path);
        let (before, history, revision, rules, resolved) = Default::default();
        let mut document =
            Self { disk, saved: draft.clone(), draft, before, history, revision, rules, resolved };
        document.follow();
        Ok(document)
    }

    pub fn path(&self) -> &Path {
        &self.disk.path
    }

    /// Whether it has no file yet.
    pub fn is_new(&self) -> bool {
        self.disk.is_new()
    }

    pub fn has_changes(&self) -> bool {
        self.draft != self.saved
    }

    /// It goes up with each change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn root(&self) -> &Item {
        self.draft.source.root()
    }

    pub fn ground(&self) -> &Ground {
        &self.draft.ground
    }

    /// The last rules that had no fault.
    pub fn rules(&self) -> Option<&Rules> {
        self.rules.as_ref()
    }

    /// Those, with each default and inherited value written out.
    pub fn resolved(&self) -> Option<&Item> {
        let tree = self.resolved.get_or_init(|| self.rules.as_ref()?.to_toml().parse().ok());
        tree.as_ref().map(DocumentMut::as_item)
    }

    pub fn scenario(&self) -> Result<Scenario, InputError> {
        self.draft.scenario(self.path())
    }

    pub(super) fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Makes all of the edits, or none if one does not fit what is there.
    pub fn edit(&mut self, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.change(self.draft.edited(edits, self.path()));
        }
    }

    pub fn paint(&mut self, brush: Brush, line: [Vec2; 2]) {
        // An edit in the same step may have made another map.
        let before = self.before.as_ref().filter(|it| it.ground.size == self.ground().size);
        let before = &before.unwrap_or(&self.draft).ground;
        self.change(self.draft.painted(brush, line, before, self.path()));
    }

    pub fn end_step(&mut self) {
        if let Some(before) = self.before.take().filter(|before| *before != self.draft) {
            self.history.record(before, &self.draft);
        }
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn has_steps(&self) -> [bool; 2] {
        if self.before.is_some() { [true, false] } else { self.history.has_steps() }
    }

    pub fn undo(&mut self) {
        self.end_step();
        self.history.undo(&mut self.draft);
        self.follow();
    }

    pub fn redo(&mut self) {
        self.end_step();
        self.history.redo(&mut self.draft);
        self.follow();
    }

    /// Saves it, and from then on `to` is its file. If that fails, nothing has changed.
    pub fn save(&mut self, to: &Path, may_replace: bool) -> Result<(), Unsaved> {
        self.end_step();
        let from = self.path().to_owned();
        let moved = |draft: &Draft| {
            let edits = shapes::moved_paths(draft, &from, to);
            let source = draft.source.edited(edits).map_or(draft.source.clone(), Into::into);
            Draft { source, ..draft.clone() }
        };
        self.draft = self.disk.save(moved(&self.draft), to, may_replace)?;
        if from.parent() != to.parent() {
            self.history.drafts_mut().for_each(|draft| *draft = moved(draft));
        }
        self.saved = self.draft.clone();
        self.follow();
        Ok(())
    }

    /// A path beside its own that is not taken.
    pub fn free_path(&self) -> PathBuf {
        disk::free_path(self.path(), "")
    }

    /// Saves it to a new file beside its own, or else in the temporary folder, and says where.
    pub fn rescue(&mut self) -> Result<PathBuf, Failure> {
        let own = self.path().to_owned();
        let spare = std::env::temp_dir().join(own.file_name().unwrap_or_default());
        let mut save = |like: &Path| {
            let path = disk::free_path(like, ".unsaved");
            match self.save(&path, false) {
                Ok(()) => Ok(path),
                Err(Unsaved::Taken) => Err(Failure::Write(path, ErrorKind::AlreadyExists.into())),
                Err(Unsaved::Failed(failure)) => Err(failure),
            }
        };
        save(&own).or_else(|_| save(&spare))
    }

    /// Takes what the file now holds, as a step that can be undone.
    pub fn reload(&mut self) -> Result<(), Failure> {
        let (disk, source) = Disk::read(self.path())?;
        (self.saved, self.disk) = (Draft::new(source, &disk.path), disk);
        self.end_step();
        self.change(Some(self.saved.clone()));
        self.end_step();
        Ok(())
    }

    fn change(&mut self, draft: Option<Draft>) {
        if let Some(draft) = draft.filter(|draft| *draft != self.draft) {
            let old = std::mem::replace(&mut self.draft, draft);
            self.before.get_or_insert(old);
            self.follow();
        }
    }

    fn follow(&mut self) {
        self.revision += 1;
        if let Ok(scenario) = Scenario::parse(self.draft.source.text(), self.path())
            && self.rules() != Some(scenario.rules())
        {
            (self.rules, self.resolved) = (Some(scenario.rules().clone()), OnceCell::new());
        }
    }
}
