//! Finds pages in the API reference. A private item has no page, so it links to its source.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::workspace::Workspace;

pub struct Reference {
    folder: PathBuf,
    /// The path of each page, relative to the folder.
    pages: Vec<String>,
    /// The page and the text of each source file.
    sources: Vec<(String, String)>,
}

impl Reference {
    pub fn of(workspace: &Workspace) -> Result<Self, Error> {
        let (mut pages, mut sources) = (Vec::new(), Vec::new());
        for each in &workspace.crates {
            let folder = each.folder();
            let own = files_in(&workspace.docs.join(&folder))?;
            pages.extend(own.iter().map(|page| format!("{folder}/{page}")));
            for file in files_in(&each.source)?.iter().filter(|file| file.ends_with(".rs")) {
                let text = fs::read_to_string(each.source.join(file))?;
                sources.push((format!("src/{folder}/{file}.html"), text));
            }
        }
        Ok(Self { folder: workspace.docs.clone(), pages, sources })
    }

    /// Returns the link unchanged, or fails if its page does not exist.
    pub fn checked(&self, link: &str) -> Result<String, Error> {
        let page = self.folder.join(link.split_once('#').map_or(link, |(page, _)| page));
        if page.is_file() {
            Ok(link.to_owned())
        } else {
            Err(format!("{}: the API reference has no such page", page.display()).into())
        }
    }

    /// A link to the function that makes a processor, or else to its file, or else to the line that names it.
    pub fn processor(&self, name: &str) -> Result<String, Error> {
        let endings = [format!("/{name}.rs.html"), format!("/{name}/mod.rs.html")];
        let is_own = |page: &&String| {
            page.starts_with("src/throng_battle/") && endings.iter().any(|it| page.ends_with(it))
        };
        let link = (self.page("", &format!("fn.{name}.html")))
            .or_else(|| self.sources.iter().map(|(page, _)| page).find(is_own).cloned())
            .or_else(|| self.line_with(&format!("Processor::new(\"{name}\"")))
            .or_else(|| self.line_with(&format!("\"{name}\"")));
        self.checked(&link.ok_or_else(|| format!("no source names the processor `{name}`"))?)
    }

    /// A link to the type with a stable name such as `battle::Position`, or else to the line that gives the name.
    pub fn data(&self, name: &str) -> Result<String, Error> {
        let (home, short) = name.split_once("::").unwrap_or(("", name));
        let link = (self.page(&format!("throng_{home}/"), &format!("struct.{short}.html")))
            .or_else(|| self.line_with(&format!("\"{name}\"")));
        self.checked(&link.ok_or_else(|| format!("no source names the type `{name}`"))?)
    }

    /// The shortest matching path. Rustdoc also leaves a redirect to the real page in each private module.
    fn page(&self, start: &str, file: &str) -> Option<String> {
        let fits = |page: &&String| page.starts_with(start) && page.ends_with(&format!("/{file}"));
        self.pages.iter().filter(fits).min_by_key(|page| page.len()).cloned()
    }

    fn line_with(&self, words: &str) -> Option<String> {
        let is_code = |line: &str| !line.trim_start().starts_with("//");
        self.sources.iter().find_map(|(page, text)| {
            let index = text.lines().position(|line| line.contains(words) && is_code(line))?;
            Some(format!("{page}#{}", index + 1))
        })
    }
}

/// The paths of all files under a folder, relative to it, with `/` between their parts, sorted.
fn files_in(folder: &Path) -> Result<Vec<String>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path.is_dir() {
            files.extend(files_in(&path)?.iter().map(|file| format!("{}/{file}", name.display())));
        } else {
            files.push(name.display().to_string());
        }
    }
    files.sort();
    Ok(files)
}
