//! A scenario that is being edited: its draft, its history and its file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use glam::Vec2;
use throng_battle::rules::Rules;
use throng_battle::{InputError, Scenario};
use throng_frontend::Failure;
use toml_edit::{DocumentMut, Item};

use super::brush::Brush;
use super::disk::{self, Disk, Unsaved};
use super::draft::Draft;
use super::ground::Ground;
use super::history::History;
use super::moving::moved;
use super::recovery::{Leftover, Recovery};
use super::tree::Edit;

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
    /// It keeps the changes that are not saved, as of the last autosave.
    recovery: Option<Recovery>,
    revision: u64,
    /// The last that had no fault, and the same as a tree with every key written out.
    rules: Option<Rules>,
    resolved: OnceCell<Option<DocumentMut>>,
}

impl Document {
    pub fn open(name_or_path: &Path) -> Result<Self, Failure> {
        let (disk, source) = Disk::open(name_or_path)?;
        let draft = Draft::new(source, &disk.path);
        let mut document = Self {
            disk,
            saved: draft.clone(),
            draft,
            before: None,
            history: History::default(),
            recovery: None,
            revision: 0,
            rules: None,
            resolved: OnceCell::new(),
        };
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
        self.draft = self.disk.save(moved(&self.draft, &from, to), to, may_replace)?;
        if from.parent() != to.parent() {
            self.history.drafts_mut().for_each(|draft| *draft = moved(draft, &from, to));
        }
        self.saved = self.draft.clone();
        self.remove_recovery();
        self.follow();
        Ok(())
    }

    /// A path beside its own that is not taken.
    pub fn free_path(&self) -> PathBuf {
        disk::free_path(self.path(), "")
    }

    /// Keeps any changes in a recovery file, and says where. With no changes there is no such file.
    pub fn autosave(&mut self) -> Result<Option<&Path>, Failure> {
        let (draft, path) = (&self.draft, &self.disk.path);
        if !self.has_changes() {
            self.remove_recovery();
        } else if self.recovery.as_mut().is_none_or(|it| it.write(draft, path).is_err()) {
            let old = self.recovery.replace(Recovery::create(draft, path)?);
            old.into_iter().for_each(|old| old.remove(path));
        }
        Ok(self.recovery.as_ref().map(Recovery::path))
    }

    /// Removes its own recovery file, as the work in that is saved or given up.
    pub fn remove_recovery(&mut self) {
        if let Some(recovery) = self.recovery.take() {
            recovery.remove(self.path());
        }
    }

    /// Takes the work in a leftover, as a step that can be undone. That file is its own from now on.
    pub fn recover(&mut self, leftover: &Leftover) -> Result<(), Failure> {
        let (recovery, draft) = Recovery::open(leftover, self.path())?;
        self.remove_recovery();
        self.recovery = Some(recovery);
        self.replace_in_one_step(draft);
        Ok(())
    }

    /// Removes a leftover, and its pictures.
    pub fn discard(&self, leftover: &Leftover) -> Result<(), Failure> {
        Recovery::open(leftover, self.path()).map(|(recovery, _)| recovery.remove(self.path()))
    }

    /// Takes what the file now holds, as a step that can be undone.
    pub fn reload(&mut self) -> Result<(), Failure> {
        let (disk, source) = Disk::read(self.path())?;
        (self.saved, self.disk) = (Draft::new(source, &disk.path), disk);
        self.replace_in_one_step(self.saved.clone());
        Ok(())
    }

    fn replace_in_one_step(&mut self, draft: Draft) {
        self.end_step();
        self.change(Some(draft));
        self.end_step();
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
