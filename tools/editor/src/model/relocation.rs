//! Rewrites a scenario's relative paths when it is saved to another folder.

use std::path::{self, Component, Path, PathBuf};

use throng_battle::Shape;

use super::draft::Draft;
use super::ground::Layer;
use super::shapes::walk;
use super::tree::{Edit, KeyPath};

/// The draft of a scenario at `from`, changed to work at `to`. Absolute paths stay as they were typed.
pub fn relocated(draft: &Draft, from: &Path, to: &Path) -> Draft {
    let folder = |path: &Path| path.with_file_name(".").canonicalize().ok();
    let Some((old, new)) = folder(from).zip(folder(to)).filter(|(old, new)| old != new) else {
        return draft.clone();
    };
    let (root, mut key_paths) = (draft.source.root(), Vec::new());
    walk(root, &mut |shape, key_path| {
        key_paths.extend(matches!(shape, Shape::Path).then(|| key_path.clone()));
    });
    // Painted pictures are written again, beside the new file.
    let painted = Layer::ALL.map(|it| draft.ground.name_in(root, it).map(|_| it.key_path()));
    key_paths.retain(|key_path| !painted.iter().flatten().any(|other| other == key_path));
    let edit = |key_path: KeyPath| {
        let written = PathBuf::from(key_path.find(root)?.as_str()?.replace('\\', "/"));
        let file = from.parent()?.join(&written);
        // A value that names no file is a built-in model or a material.
        if written.has_root() || !file.is_file() {
            return None;
        }
        let new_path = relative(&old, &written, &new).or_else(|| path::absolute(file).ok())?;
        Some(Edit::Set(key_path, new_path.to_str()?.replace(path::MAIN_SEPARATOR, "/").into()))
    };
    let source = draft.source.edited(key_paths.into_iter().filter_map(edit));
    Draft { source: source.map_or(draft.source.clone(), Into::into), ..draft.clone() }
}

/// Converts `written`, a path relative to the folder `old`, to one relative to the folder `new`. Both folders are
/// canonical, so `..` leads to their parents. It is `None` across drives.
fn relative(old: &Path, written: &Path, new: &Path) -> Option<PathBuf> {
    let mut rest = written.components().filter(|part| *part != Component::CurDir).peekable();
    let mut folder = old.to_owned();
    while rest.next_if_eq(&Component::ParentDir).is_some() {
        folder.pop();
    }
    let file = Vec::from_iter(folder.components().chain(rest));
    let shared = new.components().zip(&file).take_while(|(a, b)| a == *b).count();
    let up = new.components().skip(shared).map(|_| Component::ParentDir);
    (shared > 0).then(|| up.chain(file[shared..].iter().copied()).collect())
}
