//! Text as people save it: any line ends, either way of typing an accent, and UTF-8 or UTF-16.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::InputError;

/// Reads a file of at most `max_mib` MiB.
pub fn read_bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>, InputError> {
    let error = |cause: &str| InputError::new(path.display(), None, cause);
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take((max_mib << 20) + 1).read_to_end(&mut bytes)))
        .map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => error("there is no such file"),
            _ => error(&format!("cannot be read: {cause}")),
        })?;
    if bytes.len() as u64 > max_mib << 20 {
        return Err(error(&format!("the file is larger than the limit of {max_mib} MiB")));
    }
    Ok(bytes)
}

/// Reads and [decodes](decode) a text file of at most `max_mib` MiB.
pub fn read_text(path: &Path, max_mib: u64) -> Result<String, InputError> {
    let decoded = decode(&read_bytes(path, max_mib)?).map(|(text, _)| text);
    decoded.map_err(|(line, cause)| InputError::new(path.display(), Some(line), cause))
}

/// Decodes UTF-8, or UTF-16 that starts with a byte-order mark. The text comes without the mark. An error has the
/// line and the cause.
pub fn decode(bytes: &[u8]) -> Result<(String, &'static Encoding), (usize, String)> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err((
            line,
            format!("this is not {} text; save the file as UTF-8", encoding.name()),
        ));
    }
    Ok((text.into_owned(), encoding))
}

/// A name in Unicode's form NFC. An accented letter can be typed as one character or as two, which look alike.
pub fn normal_name(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// Text in NFC, with `\n` for each line end.
pub fn normal_text(text: &str) -> String {
    normal_name(&text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Text as a TOML string. It has no quotation mark but the first and the last.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2) + "\"";
    for symbol in text.chars() {
        match symbol.is_control() || matches!(symbol, '"' | '\\') {
            true => quoted += &format!("\\u{:04X}", u32::from(symbol)),
            false => quoted.push(symbol),
        }
    }
    quoted + "\""
}

/// The line that holds a byte, counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
