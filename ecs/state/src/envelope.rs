//! The outside of a snapshot file: magic, version, lengths, an LZ4 block and a checksum.
//! `docs/snapshots.md` has the layout.

use throng_ecs::Encode;
use twox_hash::XxHash3_64;

use crate::{Snapshot, SnapshotError};

pub const MAGIC: &[u8; 8] = b"\x89THRONG\n";
pub const VERSION: u32 = 1;
/// LZ4 cannot pack more than this many bytes into one.
const BEST_RATIO: usize = 255;

pub fn seal(body: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    let length = |bytes: &[u8]| match bytes.len() {
        0..=Snapshot::MAX_BYTES => Ok(bytes.len() as u32),
        _ => Err(SnapshotError::TooLarge),
    };
    let (unpacked, packed) = (length(body)?, lz4_flex::compress(body));
    let mut file = MAGIC.to_vec();
    [VERSION, unpacked, length(&packed)?].encode(&mut file);
    file.extend_from_slice(&packed);
    XxHash3_64::oneshot(&file).encode(&mut file);
    length(&file).map(|_| file)
}

pub fn open(file: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    let damaged = |cause: &str| SnapshotError::Damaged(cause.to_owned());
    let cut_short = || damaged("it is cut short");
    let mut rest = file.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
    let [version, unpacked, packed]: [u32; 3] = Encode::decode(&mut rest).ok_or_else(cut_short)?;
    if version > VERSION {
        return Err(SnapshotError::Newer(version));
    }
    let packed = rest.split_off(..packed as usize).ok_or_else(cut_short)?;
    let covered = &file[..file.len() - rest.len()];
    if u64::decode(&mut rest).ok_or_else(cut_short)? != XxHash3_64::oneshot(covered) {
        return Err(damaged("its checksum is wrong"));
    }
    let unpacked = unpacked as usize;
    if unpacked > Snapshot::MAX_BYTES {
        return Err(SnapshotError::TooLarge);
    } else if !rest.is_empty() || unpacked > packed.len().saturating_mul(BEST_RATIO) {
        return Err(damaged("its lengths are wrong"));
    }
    (lz4_flex::decompress(packed, unpacked).ok().filter(|body| body.len() == unpacked))
        .ok_or_else(|| damaged("it cannot be decompressed"))
}
