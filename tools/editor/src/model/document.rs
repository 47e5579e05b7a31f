//! A scenario that is being edited: its draft, its history and its file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use glam::Vec2;
use throng_battle::rules::Rules;
use throng_battle::{InputError, Scenario, Shape};
use throng_frontend::Failure;
use toml_edit::{DocumentMut, Item, Value};

use super::brush::Brush;
use super::draft::Draft;
use super::ground::Ground;
use super::history::History;
use super::recovery::{OrphanedRecovery, Recovery};
use super::relocation::relocated;
use super::scenario_file::{self, SaveError, ScenarioFile};
use super::shapes::{candidates, initial_value};
use super::tree::Edit;

/// An open scenario. All changes up to the next [`end_step`](Self::end_step) are undone as one.
#[derive(Debug)]
pub struct Document {
    file: ScenarioFile,
    draft: Draft,
    /// The draft as it was opened, or last saved.
    saved: Draft,
    /// The draft at the start of the current undo step.
    before: Option<Draft>,
    history: History,
    /// The file that holds the unsaved changes, as of the last autosave.
    recovery: Option<Recovery>,
    revision: u64,
    /// The last valid rules. `resolved` has them as a TOML tree, with every key written out.
    rules: Option<Rules>,
    resolved: OnceCell<Option<DocumentMut>>,
}

impl Document {
    pub fn open(name_or_path: &Path) -> Result<Self, Failure> {
        let (file, source) = ScenarioFile::open(name_or_path)?;
        let draft = Draft::new(source, &file.path);
        let mut document = Self {
            file,
            saved: draft.clone(),
            draft,
            before: None,
            history: History::default(),
            recovery: None,
            revision: 0,
            rules: None,
            resolved: OnceCell::new(),
        };
        document.after_change();
        Ok(document)
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether the document has no file yet.
    pub fn is_new(&self) -> bool {
        self.file.is_new()
    }

    pub fn has_changes(&self) -> bool {
        self.draft != self.saved
    }

    /// A counter that goes up with each change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn root(&self) -> &Item {
        self.draft.source.root()
    }

    pub fn ground(&self) -> &Ground {
        &self.draft.ground
    }

    /// The last valid rules.
    pub fn rules(&self) -> Option<&Rules> {
        self.rules.as_ref()
    }

    /// The last valid rules, with each default and inherited value written out.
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

    /// Makes all of the edits, or none if any of them does not fit the tree.
    pub fn edit(&mut self, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.change(self.draft.edited(edits, self.path()));
        }
    }

    /// The edit that `place` makes of a first value for a shape. If it can, it picks a value that leaves the scenario
    /// valid.
    pub fn first_edit(&self, shape: &Shape, place: impl Fn(Value) -> Edit) -> Edit {
        let is_valid = |edit: &Edit| {
            let source = self.draft.source.edited(vec![edit.clone()]);
            source.is_some_and(|source| Scenario::parse(source.text(), self.path()).is_ok())
        };
        let valid = candidates(shape, self.root()).into_iter().map(&place).find(is_valid);
        valid.unwrap_or_else(|| place(initial_value(shape, self.root())))
    }

    pub fn paint(&mut self, brush: Brush, line: [Vec2; 2]) {
        // An edit in the same step may have changed the map's size.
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
        self.after_change();
    }

    pub fn redo(&mut self) {
        self.end_step();
        self.history.redo(&mut self.draft);
        self.after_change();
    }

    /// Saves the document, and makes `to` its file. If the save fails, nothing has changed.
    pub fn save(&mut self, to: &Path, may_replace: bool) -> Result<(), SaveError> {
        self.end_step();
        let from = self.path().to_owned();
        self.draft = self.file.save(relocated(&self.draft, &from, to), to, may_replace)?;
        if from.parent() != to.parent() {
            self.history.drafts_mut().for_each(|draft| *draft = relocated(draft, &from, to));
        }
        self.saved = self.draft.clone();
        self.remove_recovery();
        self.after_change();
        Ok(())
    }

    /// An unused path beside the document's own.
    pub fn free_path(&self) -> PathBuf {
        scenario_file::free_path(self.path(), "")
    }

    /// Writes any unsaved changes to a recovery file, and returns its path. With no changes, it removes that file.
    pub fn autosave(&mut self) -> Result<Option<&Path>, Failure> {
        let (draft, path) = (&self.draft, &self.file.path);
        if !self.has_changes() {
            self.remove_recovery();
        } else if self.recovery.as_mut().is_none_or(|it| it.write(draft, path).is_err()) {
            let old = self.recovery.replace(Recovery::create(draft, path)?);
            old.into_iter().for_each(|old| old.remove(path));
        }
        Ok(self.recovery.as_ref().map(Recovery::path))
    }

    /// Removes the document's recovery file, as the changes have been saved or discarded.
    pub fn remove_recovery(&mut self) {
        if let Some(recovery) = self.recovery.take() {
            recovery.remove(self.path());
        }
    }

    /// Loads an orphaned recovery file, as a step that can be undone. The document takes that file over.
    pub fn recover(&mut self, orphan: &OrphanedRecovery) -> Result<(), Failure> {
        let (recovery, draft) = Recovery::open(orphan, self.path())?;
        self.remove_recovery();
        self.recovery = Some(recovery);
        self.replace_in_one_step(draft);
        Ok(())
    }

    /// Removes an orphaned recovery file, and its pictures.
    pub fn discard(&self, orphan: &OrphanedRecovery) -> Result<(), Failure> {
        Recovery::open(orphan, self.path()).map(|(recovery, _)| recovery.remove(self.path()))
    }

    /// Reads the file again, as a step that can be undone.
    pub fn reload(&mut self) -> Result<(), Failure> {
        let (file, source) = ScenarioFile::read(self.path())?;
        (self.saved, self.file) = (Draft::new(source, &file.path), file);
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
            self.after_change();
        }
    }

    fn after_change(&mut self) {
        self.revision += 1;
        if let Ok(scenario) = Scenario::parse(self.draft.source.text(), self.path())
            && self.rules() != Some(scenario.rules())
        {
            (self.rules, self.resolved) = (Some(scenario.rules().clone()), OnceCell::new());
        }
    }
}
