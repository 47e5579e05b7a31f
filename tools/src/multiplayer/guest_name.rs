//! Generates a name for a guest who gives no `--name`.
//!
//! A host gives a slot back by name, so the name must survive a crash. It must also reveal nothing about the user or
//! the machine. So it is a hash of the host's address and a random seed, which is kept in the user's state folder. A
//! running guest locks its seed's file, so two guests at once get different names.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

type Seed = [u8; 16];

pub struct GuestName {
    pub name: String,
    /// The seed's file, if one could be kept. It stays locked until this is dropped.
    _lock: Option<File>,
}

impl GuestName {
    /// The name to use with this host. If no seed can be stored, the name lasts only for this run.
    pub fn for_host(host: SocketAddr) -> io::Result<Self> {
        Self::kept_in(state_folder().as_deref(), host)
    }

    fn kept_in(folder: Option<&Path>, host: SocketAddr) -> io::Result<Self> {
        let mut fresh = Seed::default();
        getrandom::fill(&mut fresh).map_err(|cause| io::Error::other(cause.to_string()))?;
        let (seed, lock) = folder.and_then(|folder| claim_seed(folder, fresh).ok()).unzip();
        let hash =
            XxHash3_64::oneshot(&[&seed.unwrap_or(fresh), host.to_string().as_bytes()].concat());
        Ok(Self { name: format!("player-{:06}", hash % 1_000_000), _lock: lock })
    }
}

/// Locks the first seed that no other guest holds. A new or damaged file gets the `fresh` one.
fn claim_seed(folder: &Path, fresh: Seed) -> io::Result<(Seed, File)> {
    fs::create_dir_all(folder)?;
    let mut number = 0;
    let mut file = loop {
        let path = folder.join(format!("player-{number}.seed"));
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Ok(()) => break file,
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    };
    let mut seed = Seed::default();
    if file.read_exact(&mut seed).is_err() {
        seed = fresh;
        file.rewind()?;
        file.write_all(&seed)?;
    }
    Ok((seed, file))
}

fn state_folder() -> Option<PathBuf> {
    let named = ["XDG_STATE_HOME", "LOCALAPPDATA"].into_iter().filter_map(std::env::var_os);
    let usual = std::env::home_dir().map(|home| home.join(".local/state"));
    let base = named.map(PathBuf::from).chain(usual).find(|folder| folder.is_absolute());
    base.map(|folder| folder.join("throng"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_lasts_and_differs_between_hosts_and_between_guests_at_once() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("player-0.seed"), "cut short").unwrap();
        fs::write(folder.path().join("player-1.seed"), [1; 16]).unwrap();
        let name = |port| GuestName::kept_in(Some(folder.path()), ([127, 0, 0, 1], port).into());
        let (first, second) = (name(1).unwrap(), name(1).unwrap());
        let names = [first.name.clone(), second.name.clone()];
        assert_ne!(names[0], names[1]);
        drop(second);
        assert_eq!(name(1).unwrap().name, names[1]);
        assert_ne!(name(2).unwrap().name, names[1]);
        drop(first);
        assert_eq!(name(1).unwrap().name, names[0]);
    }

    #[test]
    fn a_folder_that_cannot_be_written_still_gives_a_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let name = || GuestName::kept_in(Some(file.path()), ([127, 0, 0, 1], 1).into()).unwrap();
        assert_ne!(name().name, name().name);
    }
}
