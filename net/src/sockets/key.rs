//! The secret that everyone in a match shares.

use std::sync::Arc;
use std::{fmt, io};

use argon2::Argon2;
use unicode_normalization::UnicodeNormalization;

/// A host's random number. With it, work on one host's phrase is of no use against another's.
pub type Salt = [u8; 16];
/// The key that netcode's tokens are sealed with.
pub type TokenKey = [u8; 32];

/// A match's pass phrase. Whoever has it can join, and can read the match's traffic.
#[derive(Clone)]
pub struct Key(Arc<str>);

impl Key {
    /// The key for a pass phrase. Phrases that differ only in how their accents are composed give
    /// the same key.
    pub fn new(phrase: &str) -> Self {
        Self(phrase.nfc().collect::<String>().into())
    }

    /// Stretches the phrase for one host. Argon2id makes that cost some hundredths of a second.
    pub(super) fn derive(&self, salt: &Salt) -> io::Result<TokenKey> {
        let mut key = TokenKey::default();
        // The costs are spelt out, as every version must reach the same key.
        let costs = argon2::Params::new(19 << 10, 2, 1, None).expect("the costs are valid");
        Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, costs)
            .hash_password_into(self.0.as_bytes(), salt, &mut key)
            .map_err(|cause| io::Error::other(format!("the pass phrase gives no key: {cause}")))?;
        Ok(key)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Key").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    /// The answer is that of Argon2's reference implementation, through `argon2-cffi`.
    #[test]
    fn a_phrase_and_a_salt_give_the_same_key_in_every_version() {
        let key = Key::new("open se\u{301}same").derive(b"sixteen of salt.").unwrap();
        assert_eq!(
            key.map(|byte| format!("{byte:02x}")).concat(),
            "a35bf41242e60bad558299f558d5b17626f617e2fc5bd26a758180c03d2431ff"
        );
    }
}
