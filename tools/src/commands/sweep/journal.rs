//! The CSV file of a sweep. Rows are only ever appended, so a kill can damage only the last row.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Terminator, Trim};
use throng_frontend::outputs::open_exclusive;
use throng_frontend::{Failure, note};

use super::plan::{Match, Plan};
use super::row::{self, Row};

const MAX_MIB: u64 = 1024;

pub struct Journal {
    path: PathBuf,
    /// The file is locked for as long as it is open.
    file: File,
    rows: BTreeMap<Match, Row>,
}

impl Journal {
    /// Creates the file, or reads an earlier file of this sweep. Any other file is refused, and left unchanged.
    pub fn open(path: &Path, plan: &Plan<'_>) -> Result<Self, Failure> {
        let file = open_exclusive(path, OpenOptions::new().read(true).create(true).truncate(false));
        let file = file.map_err(|error| match error.kind() {
            ErrorKind::ResourceBusy => refusal(path, "a run or another sweep is writing it"),
            _ => Failure::Write(path.into(), error),
        })?;
        let mut journal = Self { path: path.into(), file, rows: BTreeMap::new() };
        let (bytes, header) = (journal.contents()?, line(&row::header(plan)));
        if let Some(rest) = header.strip_prefix(&bytes[..]) {
            journal.write(rest)?;
            return Ok(journal);
        }

        let truncated_at = journal.read(&bytes, plan)?;
        journal.check_game_is_unchanged(plan)?;
        if let Some(end) = truncated_at {
            note(&format!("{}: the last row was cut short, and is dropped", path.display()));
            let cut = journal.file.set_len(end).and_then(|()| journal.file.seek(SeekFrom::End(0)));
            cut.map_err(|error| Failure::Write(path.into(), error))?;
        } else if !bytes.ends_with(b"\n") {
            journal.write(b"\n")?;
        }
        Ok(journal)
    }

    pub fn row(&self, one: Match) -> Option<&Row> {
        self.rows.get(&one)
    }

    pub fn append(&mut self, plan: &Plan<'_>, one: Match, row: Row) -> Result<(), Failure> {
        self.rows.insert(one, row);
        self.write(&line(&row.cells(plan, one)))
    }

    fn contents(&mut self) -> Result<Vec<u8>, Failure> {
        let fault = |error: io::Error| Failure::Write(self.path.clone(), error);
        let (metadata, mut bytes) = (self.file.metadata().map_err(fault)?, Vec::new());
        if metadata.len() > MAX_MIB << 20 {
            return Err(self.refusal(&format!("it is larger than the limit of {MAX_MIB} MiB")));
        }
        // Reading a pipe or a terminal would block.
        if metadata.is_file() {
            self.file.read_to_end(&mut bytes).map_err(fault)?;
        }
        Ok(bytes)
    }

    /// Reads the rows. If the last row is incomplete, returns its offset.
    fn read(&mut self, bytes: &[u8], plan: &Plan<'_>) -> Result<Option<u64>, Failure> {
        let (mut lines, header) = (bytes.split_inclusive(|&it| it == b'\n'), row::header(plan));
        if lines.next().and_then(cells).is_none_or(|first| first != header) {
            let columns = header.join(",");
            return Err(self.refusal(&format!("its first line is not this sweep's, `{columns}`")));
        }
        for (number, line) in (2..).zip(lines) {
            let Some(record) = cells(line) else { continue };
            let cause = match Row::read(&record, plan) {
                Ok((one, row)) if self.rows.insert(one, row).is_none_or(|it| it == row) => continue,
                Ok(_) => "an earlier row has another result for its match".to_owned(),
                Err(_) if !line.ends_with(b"\n") && !row::is_complete(&record, plan) => {
                    return Ok(Some((bytes.len() - line.len()) as u64));
                }
                Err(cause) => cause,
            };
            return Err(self.refusal(&format!("line {number}: {cause}")));
        }
        Ok(None)
    }

    /// Runs two recorded matches again, as only a different result can show that the game's code has changed. They come
    /// from the first setting and the last, as either may turn a rule off.
    fn check_game_is_unchanged(&self, plan: &Plan<'_>) -> Result<(), Failure> {
        let mut rows = self.rows.iter();
        for (&one, row) in [rows.next(), rows.next_back()].into_iter().flatten() {
            if plan.run_match(one)? != *row {
                let command = plan.command(one);
                let cause =
                    format!("`{command}` no longer ends as its row says, so the game has changed");
                return Err(self.refusal(&cause));
            }
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.file.write_all(bytes).map_err(|error| Failure::Write(self.path.clone(), error))
    }

    fn refusal(&self, cause: &str) -> Failure {
        refusal(&self.path, cause)
    }
}

fn refusal(path: &Path, cause: &str) -> Failure {
    Failure::Unsuitable(path.into(), format!("{cause}. Name another file with --out"))
}

/// The cells of a line, unless all are blank. No cell that a sweep writes has a line break.
fn cells(line: &[u8]) -> Option<ByteRecord> {
    let mut csv = ReaderBuilder::new();
    let csv =
        csv.has_headers(false).terminator(Terminator::Any(b'\n')).trim(Trim::All).from_reader(line);
    csv.into_byte_records().next()?.ok().filter(|record| !record.as_slice().is_empty())
}

fn line(cells: &[String]) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let written = csv.write_record(cells).ok().and_then(|()| csv.into_inner().ok());
    written.expect("memory can be written")
}
