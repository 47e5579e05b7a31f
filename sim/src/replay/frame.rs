//! The outside of a replay: its header, and the length and checksums round each record.
//!
//! A length has its own checksum, or a damaged length that pointed past the end would look like a file that was cut
//! short. Checksums are seeded with the record's offset, so a record that has moved counts as damage.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use throng_ecs::Encode;
use twox_hash::XxHash3_64;

use super::record::Record;
use super::{Damage, ReplayError};

pub const MAGIC: &[u8; 8] = b"\x89REPLAY\n";
pub const VERSION: u32 = 1;
const HEADER: usize = 20;
const HEAD: usize = 6;
const CHECKSUM: usize = 4;
const MAX_BODY: usize = (1 << 24) - 1;

fn checksum(bytes: &[u8], offset: u64) -> u32 {
    XxHash3_64::oneshot_with_seed(offset, bytes) as u32
}

/// Counts what a reader must keep in memory. The writer counts too, so that it writes nothing that cannot be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryUse {
    records: u32,
    order_bytes: usize,
}

impl MemoryUse {
    const MAX_RECORDS: u32 = 1 << 24;
    const MAX_ORDER_BYTES: usize = 1 << 30;

    pub fn add(&mut self, record: &Record<'_>) -> Result<(), ReplayError> {
        self.records += 1;
        if let Record::Tick { orders, .. } = record {
            self.order_bytes += orders.len();
        }
        let fits = self.records <= Self::MAX_RECORDS && self.order_bytes <= Self::MAX_ORDER_BYTES;
        if fits { Ok(()) } else { Err(ReplayError::TooLarge) }
    }
}

pub struct FrameWriter {
    writer: Box<dyn Write + Send>,
    offset: u64,
    memory: MemoryUse,
    buffer: Vec<u8>,
    /// Nothing is written after a failure, so the file is left cut short and not damaged.
    failure: Option<(io::ErrorKind, String)>,
}

impl FrameWriter {
    pub fn new(mut writer: Box<dyn Write + Send>, rules_version: u32) -> io::Result<Self> {
        let mut buffer = MAGIC.to_vec();
        [VERSION, rules_version].encode(&mut buffer);
        checksum(&buffer, 0).encode(&mut buffer);
        writer.write_all(&buffer)?;
        writer.flush()?;
        let memory = MemoryUse::default();
        Ok(Self { writer, offset: HEADER as u64, memory, buffer, failure: None })
    }

    /// Writes and flushes some records. If they are past a limit, none is written.
    pub fn put(&mut self, records: &[Record<'_>]) -> Result<(), ReplayError> {
        self.check()?;
        let mut memory = self.memory;
        self.buffer.clear();
        for record in records {
            self.frame(record)?;
            memory.add(record)?;
        }
        if let Err(error) = self.writer.write_all(&self.buffer).and_then(|()| self.writer.flush()) {
            self.fail(error.kind(), &error);
            return Err(error.into());
        }
        self.offset += self.buffer.len() as u64;
        self.memory = memory;
        Ok(())
    }

    /// Ends the recording, unless an earlier failure has.
    pub fn fail(&mut self, kind: io::ErrorKind, cause: &dyn ToString) {
        self.failure.get_or_insert_with(|| (kind, cause.to_string()));
    }

    /// The first failure, if there has been one.
    pub fn check(&self) -> io::Result<()> {
        self.failure.clone().map_or(Ok(()), |(kind, cause)| Err(io::Error::new(kind, cause)))
    }

    fn frame(&mut self, record: &Record<'_>) -> Result<(), ReplayError> {
        let start = self.buffer.len();
        self.buffer.extend([0; HEAD]);
        let kind = record.write(&mut self.buffer);
        let (offset, frame) = (self.offset + start as u64, &mut self.buffer[start..]);
        let length = frame.len() - HEAD;
        if length > MAX_BODY {
            return Err(ReplayError::TooLarge);
        }
        let word = (u32::from(kind) | (length as u32) << 8).to_le_bytes();
        frame[..4].copy_from_slice(&word);
        frame[4..HEAD].copy_from_slice(&(checksum(&word, offset) as u16).to_le_bytes());
        checksum(frame, offset).encode(&mut self.buffer);
        Ok(())
    }
}

#[derive(Debug)]
pub struct FrameReader<R> {
    reader: BufReader<R>,
    offset: u64,
    buffer: Vec<u8>,
}

impl<R: Read + Seek> FrameReader<R> {
    /// Reads the header, and gives the rules version too.
    pub fn open(reader: R) -> Result<(Self, u32), ReplayError> {
        let mut frames = Self { reader: BufReader::new(reader), offset: 0, buffer: Vec::new() };
        frames.go_to(0)?;
        frames.fill(HEADER)?;
        let header = &frames.buffer[..];
        let mut rest = header.strip_prefix(MAGIC).ok_or(ReplayError::NotAReplay)?;
        let [version, rules_version, sum] =
            <[u32; 3]>::decode(&mut rest).ok_or(ReplayError::NoSnapshot)?;
        if version > VERSION {
            return Err(ReplayError::Newer(version));
        } else if sum != checksum(&header[..HEADER - CHECKSUM], 0) {
            return Err(Damage { offset: 0, cause: "the header's checksum is wrong" }.into());
        }
        frames.offset = HEADER as u64;
        Ok((frames, rules_version))
    }

    /// Where the next record starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn go_to(&mut self, offset: u64) -> io::Result<()> {
        self.offset = self.reader.seek(SeekFrom::Start(offset))?;
        Ok(())
    }

    /// Whether any byte is left. This consumes that byte.
    pub fn has_more(&mut self) -> io::Result<bool> {
        self.buffer.clear();
        self.fill(1)
    }

    /// The next record; `None` if the file ends before the record does.
    pub fn read(&mut self) -> Result<Option<Record<'_>>, ReplayError> {
        let offset = self.offset;
        let damage = |cause| ReplayError::from(Damage { offset, cause });
        self.buffer.clear();
        self.fill(HEAD)?;
        let Some(&[kind, low, middle, high, ref sum @ ..]) = self.buffer.first_chunk::<HEAD>()
        else {
            return Ok(None);
        };
        if u16::from_le_bytes(*sum) != checksum(&[kind, low, middle, high], offset) as u16 {
            return Err(damage("a record's length has the wrong checksum"));
        }
        let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
        if !self.fill(length + CHECKSUM)? {
            return Ok(None);
        }
        let (covered, sum) = self.buffer.split_at(HEAD + length);
        if sum != checksum(covered, offset).to_le_bytes() {
            return Err(damage("a record's checksum is wrong"));
        }
        self.offset += self.buffer.len() as u64;
        let record = Record::read(kind, &covered[HEAD..]);
        record.map(Some).ok_or_else(|| damage("a record is malformed"))
    }

    /// Adds up to `count` bytes to the buffer, and says whether there were that many.
    fn fill(&mut self, count: usize) -> io::Result<bool> {
        Ok((&mut self.reader).take(count as u64).read_to_end(&mut self.buffer)? == count)
    }
}
