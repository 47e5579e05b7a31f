//! A file's encoding, byte-order mark and line ends, so that a save can keep them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Debug)]
pub struct TextFormat {
    encoding: &'static Encoding,
    has_mark: bool,
    is_crlf: bool,
}

impl TextFormat {
    /// The format of a new file.
    pub const PLAIN: Self = Self { encoding: UTF_8, has_mark: false, is_crlf: false };

    /// The text, with no byte-order mark and with `\n` for line ends, and the format that it had.
    pub fn decode(bytes: &[u8]) -> Option<(String, Self)> {
        let (text, encoding) = throng_schema::text::decode(bytes).ok()?;
        let has_mark = Encoding::for_bom(bytes).is_some();
        let is_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
        Some((text.replace("\r\n", "\n"), Self { encoding, has_mark, is_crlf }))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut whole = String::from_iter(self.has_mark.then_some('\u{feff}'));
        whole += &text.replace('\n', if self.is_crlf { "\r\n" } else { "\n" });
        // `encoding_rs` cannot write UTF-16.
        if self.encoding == UTF_16BE {
            whole.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else if self.encoding == UTF_16LE {
            whole.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            whole.into_bytes()
        }
    }
}
