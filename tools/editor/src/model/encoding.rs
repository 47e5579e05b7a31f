//! A file's encoding, byte-order mark and line ends, so that a save can keep them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    /// For UTF-16, whether it is big-endian.
    wide: Option<bool>,
    has_mark: bool,
    is_crlf: bool,
}

impl Encoding {
    /// The text, with no byte-order mark and with lines that end in `\n`.
    pub fn decode(bytes: &[u8]) -> Option<(String, Self)> {
        let wide = match bytes {
            [0xFF, 0xFE, ..] => Some(false),
            [0xFE, 0xFF, ..] => Some(true),
            _ => None,
        };
        let text = match (wide, bytes.as_chunks()) {
            (None, _) => String::from_utf8(bytes.to_vec()).ok()?,
            (Some(is_big), (pairs, [])) => {
                let unit = if is_big { u16::from_be_bytes } else { u16::from_le_bytes };
                String::from_utf16(&Vec::from_iter(pairs.iter().copied().map(unit))).ok()?
            }
            _ => return None,
        };
        let is_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
        let encoding = Self { wide, has_mark: text.starts_with(MARK), is_crlf };
        Some((text.trim_start_matches(MARK).replace("\r\n", "\n"), encoding))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut whole = String::from_iter(self.has_mark.then_some(MARK));
        whole += &text.replace('\n', if self.is_crlf { "\r\n" } else { "\n" });
        match self.wide {
            None => whole.into_bytes(),
            Some(true) => whole.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(false) => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// Reads a file, but at most `limit + 1` bytes of it.
pub fn contents(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
