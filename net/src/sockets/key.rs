//! The secret that everyone in a match shares.

use std::fmt;

use argon2::Argon2;

/// A match key. Whoever has it can join, and can read the match's traffic.
#[derive(Clone)]
pub struct Key {
    pub(super) netcode: [u8; 32],
    pub(super) noise: [u8; 32],
}

impl Key {
    /// The key for a pass phrase. Argon2id makes each guess at it cost some hundredths of a second.
    ///
    /// # Panics
    /// If the phrase has 4 GiB or more.
    pub fn new(phrase: &str) -> Self {
        let mut keys = [[0; 32]; 2];
        // The costs are spelt out, as every version must reach the same key.
        let costs = argon2::Params::new(19 << 10, 2, 1, None).expect("the costs are valid");
        Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, costs)
            .hash_password_into(phrase.as_bytes(), b"throng match key", keys.as_flattened_mut())
            .expect("the phrase is under 4 GiB");
        let [netcode, noise] = keys;
        Self { netcode, noise }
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
    fn a_phrase_gives_the_same_key_in_every_version() {
        let Key { netcode, noise } = Key::new("open sesame");
        let hex = |key: [u8; 32]| key.map(|byte| format!("{byte:02x}")).concat();
        assert_eq!(
            hex(netcode),
            "8a79787d29db640f4c0a6cdf95b3ff8bcb0081ed9260408d90d31fc4a3770c74"
        );
        assert_eq!(hex(noise), "0b8d3b58303405e98464bb97e3f57530cf2f113960510b45f77be37088ec1f97");
    }
}
