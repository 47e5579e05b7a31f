//! Reads and saves a scenario's files: its text, and the PNG pictures of its painted ground.
//!
//! A save never changes an existing picture. It writes new pictures, and then replaces the text that names them. So a
//! save is atomic, and cannot change another scenario's map.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use throng_battle::Scenario;
use throng_frontend::{Failure, launch, outputs};
use throng_schema::text::{read_bytes, read_text};

use super::draft::Draft;
use super::ground::Layer;
use super::source::Source;
use super::text_format::TextFormat;

/// The size limit of the engine's scenario reader.
const MAX_MIB: u64 = 1;
const NEW: &str = include_str!("new.toml");

#[derive(Debug)]
pub struct ScenarioFile {
    pub path: PathBuf,
    format: TextFormat,
    /// The file's contents when it was last read or written, or `None` for a new file.
    bytes: Option<Vec<u8>>,
    /// The pictures that this editor has saved for the file, and their bytes.
    pictures: Vec<(PathBuf, Vec<u8>)>,
}

/// Why a save was not made.
#[derive(Debug)]
pub enum SaveError {
    /// The file has contents that this editor did not read or write.
    Conflict,
    Failed(Failure),
}

impl ScenarioFile {
    /// A file that does not exist yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, format: TextFormat::PLAIN, bytes: None, pictures: Vec::new() }
    }

    /// Reads a file. A built-in name, or a path that does not exist, starts a new file.
    pub fn open(path: &Path) -> Result<(Self, Source), Failure> {
        let new = |path: PathBuf, text: &str| {
            let source = Source::parse(text.replace("\r\n", "\n")).expect("it is built in");
            Ok((Self::new(path), source))
        };
        if let Some(text) = path.to_str().and_then(Scenario::built_in_text) {
            new(free_path(path, ""), text)
        } else if path.try_exists().is_ok_and(|exists| !exists) {
            outputs::check(path, &[]).and_then(|()| new(path.into(), NEW))
        } else {
            Self::read(path)
        }
    }

    /// Reads any valid TOML, so that a scenario with an error can be repaired.
    pub fn read(path: &Path) -> Result<(Self, Source), Failure> {
        let unsuitable = |cause: &str| Failure::Unsuitable(path.into(), cause.into());
        if launch::is_snapshot(path) || launch::is_replay(path) {
            return Err(unsuitable("this is a saved battle, and only a scenario can be edited"));
        } else if !path.is_file() {
            return Err(unsuitable("this is not a file that can be edited"));
        }
        // The engine's scenario reader gives the best error message.
        let refuse =
            |cause: String| Scenario::load(path).err().map_or(unsuitable(&cause), Failure::from);
        let bytes = read_bytes(path, MAX_MIB)?;
        let decoded = TextFormat::decode(&bytes);
        let (text, format) = decoded.ok_or_else(|| refuse("it is not text".into()))?;
        let source =
            Source::parse(text).map_err(|error| refuse(format!("cannot be edited: {error}")))?;
        Ok((Self { path: path.into(), format, bytes: Some(bytes), pictures: Vec::new() }, source))
    }

    pub fn is_new(&self) -> bool {
        self.bytes.is_none()
    }

    /// Saves a draft, and returns it with the file names that its pictures were given.
    pub fn save(
        &mut self,
        mut draft: Draft,
        to: &Path,
        may_replace: bool,
    ) -> Result<Draft, SaveError> {
        let failed = |error| SaveError::Failed(Failure::Write(to.into(), error));
        if let Ok(old) = fs::metadata(to) {
            if !old.is_file() || old.permissions().readonly() {
                return Err(failed(io::Error::other("it is read-only, or is not a file")));
            }
            let known = self.bytes.as_ref().filter(|_| to == self.path);
            if !may_replace && !known.is_some_and(|known| holds(to, known)) {
                return Err(SaveError::Conflict);
            }
        }
        let mut pictures = Vec::new();
        let written = write_pictures(&mut draft, to, &mut pictures).and_then(|()| {
            let bytes = self.format.encode(draft.source.text());
            outputs::write(to, &bytes).map(|()| bytes)
        });
        let bytes = written.map_err(|error| {
            pictures.iter().for_each(|(path, _)| _ = fs::remove_file(path));
            failed(error)
        })?;
        if to != self.path {
            self.pictures.clear();
        }
        (self.path, self.bytes) = (to.into(), Some(bytes));
        self.remove_unnamed_pictures(to);
        self.pictures.extend(pictures);
        Ok(draft)
    }

    /// Treats a picture as if this editor had saved it, so that it is removed once nothing names it.
    pub fn adopt_picture(&mut self, path: PathBuf) {
        self.pictures.extend(fs::read(&path).ok().map(|bytes| (path, bytes)));
    }

    /// Removes the file, unless another program has changed it. Then removes its pictures, except those that the
    /// scenario at `successor` names.
    pub fn remove(mut self, successor: &Path) {
        if self.bytes.as_ref().is_some_and(|known| holds(&self.path, known)) {
            _ = fs::remove_file(&self.path);
        }
        self.remove_unnamed_pictures(successor);
    }

    fn remove_unnamed_pictures(&mut self, scenario: &Path) {
        self.pictures.retain(|(path, bytes)| {
            is_named(path, scenario) || !holds(path, bytes) || fs::remove_file(path).is_err()
        });
    }
}

/// The first of `NAME{suffix}.toml`, `NAME{suffix}-2.toml` and so on that is not taken.
pub fn free_path(like: &Path, suffix: &str) -> PathBuf {
    let stem = like.file_stem().unwrap_or_default().to_string_lossy();
    let numbers = [String::new()].into_iter().chain((2_u32..).map(|number| format!("-{number}")));
    let mut paths =
        numbers.map(|number| like.with_file_name(format!("{stem}{suffix}{number}.toml")));
    paths.find(|path| fs::symlink_metadata(path).is_err()).expect("no folder has them all")
}

fn write_pictures(
    draft: &mut Draft,
    to: &Path,
    made: &mut Vec<(PathBuf, Vec<u8>)>,
) -> io::Result<()> {
    for layer in Layer::ALL {
        let Some(name) = draft.ground.name_in(draft.source.root(), layer) else { continue };
        let bytes = draft.ground.png(layer);
        if holds(&to.with_file_name(name), &bytes) {
            continue;
        }
        for name in (1..).map(|number| layer.file_name(to, number)) {
            let path = to.with_file_name(&name);
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                claimed => drop(claimed?),
            }
            let written = outputs::write(&path, &bytes);
            made.push((path, bytes));
            written?;
            draft.name_picture(layer, name).ok_or(io::Error::other("`map` is not a table"))?;
            break;
        }
    }
    Ok(())
}

/// Whether a scenario, or any other in the picture's folder, may name the picture.
fn is_named(picture: &Path, scenario: &Path) -> bool {
    let Ok(entries) = fs::read_dir(picture.with_file_name(".")) else { return true };
    let name = picture.file_name().unwrap_or_default().to_string_lossy();
    let is_toml =
        |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let others = entries.flatten().map(|entry| entry.path()).filter(is_toml);
    let mut files = others.chain([scenario.into()]).filter(|path| path.is_file());
    files.any(|path| read_text(&path, MAX_MIB).ok().is_none_or(|text| text.contains(&*name)))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    let has_length =
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    has_length && fs::read(path).is_ok_and(|found| found == bytes)
}
