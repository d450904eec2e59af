//! The files in a gzipped tar, one at a time, and proof that it is whole.

use super::{Limit, OarError};
use flate2::read::GzDecoder;
use std::io::{self, Read};

const BLOCK_BYTES: u64 = 512;
/// How the `._name` files begin that tar on macOS adds beside each real one.
const APPLE_DOUBLE: [u8; 4] = [0, 5, 0x16, 7];

impl From<io::Error> for OarError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Damaged(cause),
        }
    }
}

/// Paths only tell what a file is: nothing is written under them. A folder has no data.
pub fn for_each_entry(
    reader: impl Read,
    mut visit: impl FnMut(&str, Option<Vec<u8>>) -> Result<(), OarError>,
) -> Result<(), OarError> {
    let mut tar = tar::Archive::new(GzDecoder::new(reader));
    let mut long_name = None;
    // Raw, because OpenSimulator writes GNU long names in headers without the GNU mark, which the
    // tar crate then does not join to their files.
    for (entry, count) in tar.entries()?.raw(true).zip(1..) {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        Limit::FILES.check(count)?;
        let limit = if kind.is_gnu_longname() { Limit::PATH_BYTES } else { Limit::FILE_BYTES };
        limit.check(entry.size())?;
        let mut data = Vec::with_capacity(entry.size() as usize);
        if (entry.read_to_end(&mut data)? as u64) < entry.size() {
            return Err(OarError::Truncated);
        }
        if kind.is_gnu_longname() {
            long_name = Some(data);
            continue;
        }
        let path = long_name.take().unwrap_or_else(|| entry.path_bytes().into_owned());
        let path = String::from_utf8_lossy(&path);
        let path = path.trim_end_matches('\0');
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(OarError::bad_entry(path, "the path climbs out of the archive"));
        }
        let sidecar = path.contains("._") && data.starts_with(&APPLE_DOUBLE);
        let is_folder = kind.is_dir() || path.ends_with('/');
        if is_folder || (kind.is_file() && !sidecar) {
            visit(path.trim_start_matches("./"), (!is_folder).then_some(data))?;
        }
    }

    // Reading on to the end checks gzip's length and checksum. A tar closes with two empty blocks,
    // of which one has been read.
    let mut padding = tar.into_inner().take(Limit::PADDING_BYTES.0 + 1);
    match io::copy(&mut padding, &mut io::sink())? {
        ..BLOCK_BYTES => Err(OarError::Truncated),
        bytes => Limit::PADDING_BYTES.check(bytes),
    }
}
