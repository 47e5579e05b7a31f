//! A TCP stream that is authenticated and encrypted under a key that the host has drawn.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use snow::{Builder, TransportState};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// Noise's longest message, less its tag.
pub const MAX_FRAME: usize = u16::MAX as usize - 16;

/// The key is random, and reaches guests only in encrypted datagrams. So TCP cannot be used to guess the pass phrase.
pub type ChannelKey = [u8; 32];

pub struct Channel {
    stream: TcpStream,
    cipher: TransportState,
}

impl Channel {
    /// Performs the handshake, which fails unless the other end has the key.
    pub fn open(mut stream: TcpStream, key: &ChannelKey, is_initiator: bool) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        let builder = Builder::new(PATTERN.parse().map_err(broken)?).psk(0, key);
        let builder = builder.map_err(broken)?;
        let handshake =
            if is_initiator { builder.build_initiator() } else { builder.build_responder() };
        let (mut handshake, mut buffer) = (handshake.map_err(broken)?, [0; 128]);
        while !handshake.is_handshake_finished() {
            if handshake.is_my_turn() {
                let length = handshake.write_message(&[], &mut buffer).map_err(broken)?;
                write_frame(&mut stream, &buffer[..length])?;
            } else {
                handshake.read_message(&read_frame(&mut stream)?, &mut buffer).map_err(broken)?;
            }
        }
        Ok(Self { stream, cipher: handshake.into_transport_mode().map_err(broken)? })
    }

    pub fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        let mut sealed = vec![0; frame.len() + 16];
        self.cipher.write_message(frame, &mut sealed).map_err(broken)?;
        write_frame(&mut self.stream, &sealed)
    }

    pub fn receive(&mut self) -> io::Result<Vec<u8>> {
        let sealed = read_frame(&mut self.stream)?;
        let mut frame = vec![0; sealed.len()];
        let length = self.cipher.read_message(&sealed, &mut frame).map_err(broken)?;
        frame.truncate(length);
        Ok(frame)
    }
}

fn write_frame(stream: &mut TcpStream, frame: &[u8]) -> io::Result<()> {
    stream.write_all(&[&(frame.len() as u16).to_be_bytes(), frame].concat())
}

fn read_frame(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 2];
    stream.read_exact(&mut length)?;
    let mut frame = vec![0; u16::from_be_bytes(length).into()];
    stream.read_exact(&mut frame)?;
    Ok(frame)
}

fn broken(cause: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}
