//! A scenario that moves to another folder must still find its files.

use std::path::{self, Component, Path, PathBuf};

use throng_battle::Shape;

use super::draft::Draft;
use super::ground::Layer;
use super::shapes::walk;
use super::tree::{Edit, Place};

/// The draft of a scenario at `from`, for one at `to`. A path that is absolute stays as it was typed.
pub fn moved(draft: &Draft, from: &Path, to: &Path) -> Draft {
    let folder = |path: &Path| path.with_file_name(".").canonicalize().ok();
    let Some((old, new)) = folder(from).zip(folder(to)).filter(|(old, new)| old != new) else {
        return draft.clone();
    };
    let (root, mut places) = (draft.source.root(), Vec::new());
    walk(root, &mut |shape, place| {
        places.extend(matches!(shape, Shape::Path).then(|| place.clone()));
    });
    // Paint is saved anew, beside the file.
    let painted = Layer::ALL.map(|it| draft.ground.name_in(root, it).map(|_| it.place()));
    places.retain(|place| !painted.iter().flatten().any(|other| other == place));
    let edit = |place: Place| {
        let written = PathBuf::from(place.find(root)?.as_str()?.replace('\\', "/"));
        let file = from.parent()?.join(&written);
        // What is no file is the name of a built-in model or of a material.
        if written.has_root() || !file.is_file() {
            return None;
        }
        let way = relative(&old, &written, &new).or_else(|| path::absolute(file).ok())?;
        Some(Edit::Set(place, way.to_str()?.replace(path::MAIN_SEPARATOR, "/").into()))
    };
    let source = draft.source.edited(places.into_iter().filter_map(edit));
    Draft { source: source.map_or(draft.source.clone(), Into::into), ..draft.clone() }
}

/// The way from the folder `new` to what is at `written` from the folder `old`. Both folders are
/// canonical, so `..` leads to their parents. There is no way to another drive.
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
