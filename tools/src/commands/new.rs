//! `throng new`: writes out the game in `template/`. The doc comments of its flags are their help text.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use throng_frontend::{Failure, report};
use toml_edit::{DocumentMut, InlineTable};

/// The template's `Cargo.toml`. It has another name, as Cargo leaves a folder with that file out of a package.
const MANIFEST: &str = include_str!("../../template/manifest.toml");
const FILES: [(&str, &str); 4] = [
    (".gitignore", "/target\n"),
    ("battle.toml", include_str!("../../template/battle.toml")),
    ("src/main.rs", include_str!("../../template/src/main.rs")),
    ("src/regenerate.rs", include_str!("../../template/src/regenerate.rs")),
];
/// The game's dependencies, and the folder of each in a checkout.
const CRATES: [(&str, &str); 5] = [
    ("throng", "tools"),
    ("throng-battle", "sim/battle"),
    ("throng-ecs", "ecs"),
    ("throng-math", "sim/math"),
    ("throng-sim", "sim"),
];
/// The engine's other crates, without `throng-`. A lock file cannot hold two crates of one name and version.
const OTHERS: [&str; 15] = [
    "crowd", "derive", "editor", "flow", "frontend", "miniquad", "net", "physics", "render",
    "scene", "schema", "script", "state", "tasks", "viewer",
];
/// Cargo has folders with these names beside a built program.
const RESERVED: [&str; 4] = ["build", "deps", "examples", "incremental"];

#[derive(Debug, Args)]
#[command(after_help = "With no --path, --git or --version, the engine is the checkout that this \
    program was built from or, if there is none, its version from the registry.")]
pub struct NewArguments {
    /// A folder that is new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The name of the crate and its program [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Take the engine from the checkout in this folder
    #[arg(long, value_name = "DIR", group = "engine")]
    path: Option<PathBuf>,
    /// Take the engine from this git repository
    #[arg(long, value_name = "URL", group = "engine", value_parser = NonEmptyStringValueParser::new())]
    git: Option<String>,
    /// Take this version of the engine from the registry
    #[arg(long, group = "engine", value_parser = NonEmptyStringValueParser::new())]
    version: Option<String>,
}

/// Where the engine's crates come from.
enum Engine {
    Path(String),
    Git(String),
    Version(String),
}

pub fn run(arguments: &NewArguments) -> Result<(), Failure> {
    let (folder, name, engine) = (&arguments.folder, arguments.name()?, arguments.engine()?);
    let fault = |error| Failure::Write(folder.clone(), error);
    if !is_new_or_empty(folder).map_err(fault)? {
        return Err(Failure::Unsuitable(folder.clone(), "the folder is not empty".into()));
    }
    write(folder, &name, &engine).map_err(fault)?;

    let source = match &engine {
        Engine::Path(path) => format!("the checkout in {path}"),
        Engine::Git(url) => url.clone(),
        Engine::Version(version) => format!("the registry, as version {version}"),
    };
    let text = format!(
        "Started `{name}` in {}. Its engine comes from {source}.\n\nIn that folder:\n\n  \
        cargo run                         play it\n  \
        cargo run -- verify battle.toml   check that it is deterministic\n  \
        cargo run -- help                 list the other commands\n",
        folder.display()
    );
    report(&text, None)
}

impl NewArguments {
    fn name(&self) -> Result<String, Failure> {
        let name = self.name.clone().unwrap_or_else(|| {
            let whole = path::absolute(&self.folder).unwrap_or_default();
            whole.file_name().unwrap_or_default().to_string_lossy().replace([' ', '.'], "-")
        });
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '-' || it == '_';
        let as_crate = name.replace('_', "-");
        let is_engines = CRATES.iter().any(|it| it.0 == as_crate)
            || as_crate.strip_prefix("throng-").is_some_and(|it| OTHERS.contains(&it));
        let cause = if !name.starts_with(|it: char| it.is_ascii_alphabetic()) {
            "it must start with a letter from a to z"
        } else if !name.chars().all(is_allowed) {
            "it may have only ASCII letters, digits, `-` and `_`"
        } else if RESERVED.contains(&&*name) || is_engines {
            "Cargo or the engine uses that name"
        } else {
            return Ok(name);
        };
        let name = name.escape_debug();
        let message = format!("`{name}` cannot name a game: {cause}. Give another with --name");
        Err(Failure::Other(message))
    }

    fn engine(&self) -> Result<Engine, Failure> {
        let own = || Path::new(env!("CARGO_MANIFEST_DIR")).parent().and_then(checkout);
        Ok(match (&self.path, &self.git, &self.version) {
            (Some(path), ..) => Engine::Path(checkout(path).ok_or_else(|| {
                let cause = "this is not the top folder of a checkout of Throng";
                Failure::Unsuitable(path.clone(), cause.into())
            })?),
            (_, Some(url), _) => Engine::Git(url.clone()),
            (.., Some(version)) => Engine::Version(version.clone()),
            _ => own().map_or(Engine::Version(env!("CARGO_PKG_VERSION").into()), Engine::Path),
        })
    }
}

/// The absolute path of a folder, if the folder has the engine's crates.
fn checkout(folder: &Path) -> Option<String> {
    let has_crates = CRATES.iter().all(|it| folder.join(it.1).join("Cargo.toml").is_file());
    // On Windows a canonical path has a prefix that Cargo does not take.
    let whole = if cfg!(windows) { path::absolute(folder) } else { folder.canonicalize() };
    whole.ok().filter(|_| has_crates)?.into_os_string().into_string().ok()
}

/// Whether a folder does not exist, or holds nothing but `.git`.
fn is_new_or_empty(folder: &Path) -> io::Result<bool> {
    match fs::read_dir(folder) {
        Ok(mut entries) => Ok(entries.all(|it| it.is_ok_and(|it| it.file_name() == ".git"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) => Err(error),
    }
}

fn write(folder: &Path, name: &str, engine: &Engine) -> io::Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), manifest(name, engine))?;
    FILES.iter().try_for_each(|(file, text)| fs::write(folder.join(file), text))?;
    // With this lock file, the game starts with the versions that the engine is tested with. Cargo drops the rest.
    if let Engine::Path(root) = engine
        && let Ok(lock) = fs::read(Path::new(root).join("Cargo.lock"))
    {
        fs::write(folder.join("Cargo.lock"), lock)?;
    }
    Ok(())
}

fn manifest(name: &str, engine: &Engine) -> String {
    let mut manifest: DocumentMut = MANIFEST.parse().expect("the template is valid");
    manifest["package"]["name"] = toml_edit::value(name);
    for (name, folder) in CRATES {
        let mut source = InlineTable::from_iter([match engine {
            Engine::Path(root) => ("path", format!("{root}/{folder}")),
            Engine::Git(url) => ("git", url.clone()),
            Engine::Version(version) => ("version", version.clone()),
        }]);
        if name == "throng" {
            source.insert("default-features", false.into());
        }
        manifest["dependencies"][name] = toml_edit::value(source);
    }
    manifest.to_string()
}
