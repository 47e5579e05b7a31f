//! Decides which connection requests the host tries its key on.
//!
//! Wrong keys are counted by source address. A request counts only if its cookie shows that the address is real, so
//! nobody can use up the guesses of another.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use renetcode::generate_random_bytes;
use snow::params::HashChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};

use super::handshake::{Cookie, Invitation};
use super::key::Salt;
use crate::rate_limit::RateLimit;

/// Netcode forgets a handshake that is not complete this many seconds after its invitation.
const HANDSHAKE_SECONDS: u64 = 15;
/// A source may give this many wrong keys at once, and then one in each period.
const WRONG_KEY_BURST: u32 = 8;
const WRONG_KEY_PERIOD: Duration = Duration::from_secs(4);
/// Past this many sources one is forgotten, so that a full table shuts nobody out.
const MAX_SOURCES: usize = 4096;

pub struct Admission {
    pub salt: Salt,
    cookie_key: [u8; 32],
    /// The sources that have lately given a wrong key.
    wrong_keys: BTreeMap<IpAddr, RateLimit>,
}

impl Admission {
    pub fn new() -> Self {
        Self {
            salt: generate_random_bytes(),
            cookie_key: generate_random_bytes(),
            wrong_keys: BTreeMap::new(),
        }
    }

    pub fn invite(&self, guest: SocketAddr, now: Duration) -> Invitation {
        let expires_at = now.as_secs() + HANDSHAKE_SECONDS;
        Invitation { salt: self.salt, expires_at, cookie: self.cookie(guest, expires_at) }
    }

    /// Whether a request has a current invitation, and its source has a guess left. A source with
    /// none is ignored even if its key is right, or it could still tell right from wrong.
    pub fn allows(
        &self,
        guest: SocketAddr,
        expires_at: u64,
        cookie: Cookie,
        now: Duration,
    ) -> bool {
        // As numbers, the cookies are compared in a time that does not depend on where they differ.
        let [given, expected] = [cookie, self.cookie(guest, expires_at)].map(u128::from_le_bytes);
        given == expected
            && now.as_secs() < expires_at
            && self.wrong_keys.get(&source(guest)).is_none_or(|guesses| guesses.has_room(now))
    }

    pub fn count_wrong_key(&mut self, guest: SocketAddr, now: Duration) {
        if self.wrong_keys.len() == MAX_SOURCES && !self.wrong_keys.contains_key(&source(guest)) {
            self.wrong_keys.pop_first();
        }
        let fresh = RateLimit::new(WRONG_KEY_PERIOD, WRONG_KEY_BURST);
        self.wrong_keys.entry(source(guest)).or_insert(fresh).take(now);
    }

    /// Forgets the sources that have all their guesses again.
    pub fn forget_old_guesses(&mut self, now: Duration) {
        self.wrong_keys.retain(|_, guesses| !guesses.is_full(now));
    }

    fn cookie(&self, guest: SocketAddr, expires_at: u64) -> Cookie {
        let mut hash = DefaultResolver.resolve_hash(&HashChoice::Blake2s).expect("it is built in");
        let mut code = [0; 32];
        hash.hmac(&self.cookie_key, format!("{guest} {expires_at}").as_bytes(), &mut code);
        std::array::from_fn(|at| code[at])
    }
}

/// An IPv4 address, or the /64 of an IPv6 one: a single machine can send from all of that.
fn source(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & (u128::MAX << 64)).into(),
        ip => ip,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(admission: &Admission, guest: &str) -> bool {
        let guest = guest.parse().unwrap();
        let Invitation { expires_at, cookie, .. } = admission.invite(guest, Duration::ZERO);
        admission.allows(guest, expires_at, cookie, Duration::ZERO)
    }

    #[test]
    fn wrong_keys_count_against_one_ipv4_address_or_one_ipv6_network() {
        let mut admission = Admission::new();
        for guest in ["192.0.2.1:1", "[2001:db8::1]:1"].repeat(WRONG_KEY_BURST as usize) {
            assert!(allows(&admission, guest));
            admission.count_wrong_key(guest.parse().unwrap(), Duration::ZERO);
        }
        for guest in ["192.0.2.1:2", "[::ffff:192.0.2.1]:1", "[2001:db8::2]:1"] {
            assert!(!allows(&admission, guest), "{guest}");
        }
        for guest in ["192.0.2.2:1", "[::ffff:192.0.2.2]:1", "[2001:db8:0:1::1]:1"] {
            assert!(allows(&admission, guest), "{guest}");
        }
    }

    #[test]
    fn a_cookie_serves_one_address_and_one_expiry() {
        let (admission, now) = (Admission::new(), Duration::ZERO);
        let [guest, other] = ["192.0.2.1:1", "192.0.2.2:1"].map(|it| it.parse().unwrap());
        let Invitation { expires_at, cookie, .. } = admission.invite(guest, now);
        assert!(admission.allows(guest, expires_at, cookie, now));
        assert!(!admission.allows(other, expires_at, cookie, now));
        assert!(!admission.allows(guest, expires_at + 1, cookie, now));
        assert!(!Admission::new().allows(guest, expires_at, cookie, now));
    }

    #[test]
    fn many_sources_take_bounded_memory_and_shut_nobody_out() {
        let mut admission = Admission::new();
        for number in 0..2 * MAX_SOURCES as u32 {
            admission.count_wrong_key((number.to_be_bytes(), 1).into(), Duration::ZERO);
        }
        assert_eq!(admission.wrong_keys.len(), MAX_SOURCES);
        assert!(allows(&admission, "192.0.2.1:1"));
        admission.forget_old_guesses(WRONG_KEY_PERIOD);
        assert!(admission.wrong_keys.is_empty());
    }
}
