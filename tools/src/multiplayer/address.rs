//! The host's address, as a user writes it.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

pub const DEFAULT_PORT: u16 = 7460;

/// Resolves `HOST` or `HOST:PORT`, where the host is a name or an address. An IPv6 address needs brackets only before a
/// port.
pub fn resolve(text: &str) -> io::Result<SocketAddr> {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
            let bad_port = || io::Error::other("its port must be a number from 1 to 65535");
            (host, port.parse().ok().filter(|&port| port != 0).ok_or_else(bad_port)?)
        }
        _ => (text, DEFAULT_PORT),
    };
    let host = host.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(host);
    if host.is_empty() {
        return Err(io::Error::other("it names no host"));
    }
    // Prefer IPv4, on which a host listens by default.
    let found = (host, port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    found.ok_or_else(|| io::Error::other("it has no address"))
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn an_address_with_no_port_gets_the_default() {
        for (text, expected) in [
            ("localhost", "127.0.0.1:7460"),
            ("localhost:9", "127.0.0.1:9"),
            ("192.0.2.1", "192.0.2.1:7460"),
            ("192.0.2.1:9", "192.0.2.1:9"),
            ("::1", "[::1]:7460"),
            ("2001:db8::1:9", "[2001:db8::1:9]:7460"),
            ("[2001:db8::1]", "[2001:db8::1]:7460"),
            ("[2001:db8::1]:9", "[2001:db8::1]:9"),
            ("[fe80::1%1]:9", "[fe80::1%1]:9"),
        ] {
            assert_eq!(resolve(text).unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn a_bad_port_or_a_missing_host_is_named() {
        for text in ["localhost:", "localhost:0", "192.0.2.1:65536", "[::1]:http"] {
            assert!(resolve(text).unwrap_err().to_string().contains("its port must be"), "{text}");
        }
        for text in ["", ":9", "[]"] {
            assert_eq!(resolve(text).unwrap_err().to_string(), "it names no host", "{text}");
        }
    }
}
