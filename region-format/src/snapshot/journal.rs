//! A journal: the changes that followed a snapshot, each appended and synced whole.

use super::layout::*;
use super::{Change, SnapshotFault};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use zerocopy::{FromBytes, IntoBytes};

/// A journal as it was found.
pub struct Replay {
    /// It takes up where the journal before it ends, so it can be replayed without its snapshot.
    pub continues: bool,
    /// The whole records from the start, merged.
    pub change: Change,
    whole_bytes: u64,
    /// A record is bad although a later one was written, so it is no mere interrupted write.
    pub damage: Option<SnapshotFault>,
}

pub fn beginning(continues: bool) -> Vec<u8> {
    [Preamble::new(JOURNAL_MAGIC).as_bytes(), JournalHeader::new(continues).as_bytes()].concat()
}

pub fn replay(path: &Path) -> Result<Replay, SnapshotFault> {
    let file = std::fs::read(path)?;
    let header = JournalHeader::read_from_prefix(Preamble::check(&file, JOURNAL_MAGIC)?).ok();
    let (continues, mut rest) = header
        .and_then(|(header, rest)| Some((header.continues()?, rest)))
        .ok_or_else(|| SnapshotFault::Damaged("its header is unreadable".into()))?;
    let (mut change, mut records) = (Change::default(), 0);
    while let Some((plain_bytes, stored, after)) = whole_record(rest) {
        let plain = lz4_flex::block::decompress(stored, plain_bytes).ok();
        let decoded = plain.and_then(|plain| postcard::from_bytes(&plain).ok());
        let unreadable = || SnapshotFault::Damaged(format!("record {records} cannot be decoded"));
        change.absorb(decoded.ok_or_else(unreadable)?);
        (rest, records) = (after, records + 1);
    }
    let whole_bytes = (file.len() - rest.len()) as u64;
    let damage = (1..rest.len())
        .any(|skipped| whole_record(&rest[skipped..]).is_some())
        .then(|| SnapshotFault::Damaged(format!("the record at byte {whole_bytes} is not whole")));
    Ok(Replay { continues, change, whole_bytes, damage })
}

/// The plain length and the stored bytes of the record that `bytes` begin with, and what follows.
fn whole_record(bytes: &[u8]) -> Option<(usize, &[u8], &[u8])> {
    let (header, rest) = RecordHeader::ref_from_prefix(bytes).ok()?;
    let plain_bytes = header.plain_bytes.get() as usize;
    let (stored, after) = rest.split_at_checked(header.stored_bytes.get() as usize)?;
    let whole = header.is_whole() && header.checksum == crc32fast::hash(stored);
    (whole && can_unpack_to(stored, plain_bytes)).then_some((plain_bytes, stored, after))
}

#[derive(Debug)]
pub struct Appender {
    pub path: PathBuf,
    file: File,
    /// Where the last synced record ends. Anything after it is from a write that failed.
    pub length: u64,
}

impl Appender {
    pub fn open(path: &Path) -> Result<Self, SnapshotFault> {
        let Replay { whole_bytes, damage, .. } = replay(path)?;
        damage.map_or(Ok(()), Err)?;
        Ok(Self {
            path: path.to_owned(),
            file: File::options().write(true).open(path)?,
            length: whole_bytes,
        })
    }

    pub fn append(&mut self, change: &Change) -> io::Result<()> {
        let plain = postcard::to_stdvec(change).map_err(io::Error::other)?;
        if plain.len() > MAX_SECTION_BYTES {
            let cause = format!("a change is over {MAX_SECTION_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        let stored = lz4_flex::block::compress(&plain);
        let record = [RecordHeader::new(&stored, plain.len()).as_bytes(), &stored].concat();
        self.drop_unsynced()?;
        self.file.write_all(&record)?;
        self.file.sync_data()?;
        self.length += record.len() as u64;
        Ok(())
    }

    /// After a failed sync the system may have forgotten the bytes, so they are never built upon.
    pub fn drop_unsynced(&mut self) -> io::Result<()> {
        if self.file.metadata()?.len() != self.length {
            self.file.set_len(self.length)?;
            self.file.sync_data()?;
        }
        self.file.seek(SeekFrom::Start(self.length)).map(drop)
    }
}
