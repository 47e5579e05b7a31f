//! CSV files.

use std::io;
use std::path::Path;

use throng_frontend::{Failure, outputs};

pub fn write(
    path: &Path,
    header: &[&str],
    rows: impl Iterator<Item: IntoIterator<Item = String>>,
) -> Result<(), Failure> {
    let write = || -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(header)?;
        for row in rows {
            csv.write_record(row)?;
        }
        csv.flush()?;
        outputs::write(path, csv.get_ref())
    };
    write().map_err(|error| Failure::Write(path.into(), error))
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn as_text(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
