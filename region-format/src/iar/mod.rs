//! OpenSimulator's inventory archives. They are packed as its region archives are.

mod write;

pub use write::FolderPath;

use crate::oar::{Limit, OarError, assets, control, entries};
use crate::warnings::{Warnings, quoted};
use crate::xml::{self, Notes};
use crate::{Asset, FolderId, TaskItem};
use std::collections::HashMap;
use std::io::{self, Read};
use uuid::Uuid;

const ITEMS: Limit = Limit(500_000, "items");
const FOLDERS: Limit = Limit(50_000, "folders");
const DEPTH: Limit = Limit(60, "folders one inside another");
const ITEM_BYTES: Limit = Limit(64 << 10, "bytes in one item's file");
/// Of a name, a description or a creator: what a viewer's message can carry.
const MAX_TEXT_BYTES: usize = 254;

/// An archive's content, but for its assets, with the ids that it was saved with.
#[derive(Debug, Default)]
pub struct Archive {
    /// Parents before their children.
    pub folders: Vec<Folder>,
    pub items: Vec<Item>,
    /// How many assets were handed over.
    pub assets: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Folder {
    /// Nil if the archive does not say.
    pub id: FolderId,
    /// Its place in [`Archive::folders`], or `None` at the top.
    pub parent: Option<usize>,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct Item {
    /// Its place in [`Archive::folders`], or `None` at the top.
    pub folder: Option<usize>,
    pub fields: TaskItem,
    /// Archives may give the creator by name instead of by id.
    pub creator_name: Option<String>,
    pub sale_type: u8,
    pub sale_price: i32,
}

#[derive(Debug, thiserror::Error)]
pub enum IarError {
    #[error("the file is not an IAR, or is damaged: {:?}", .0.to_string())]
    Damaged(io::Error),
    #[error("the file is not an IAR: it has no archive.xml")]
    NoControlFile,
    #[error("the archive holds no inventory")]
    Empty,
    #[error(transparent)]
    Packing(OarError),
}

/// Assets go to `on_asset` as they come, before the archive is known to be whole: keep them only if
/// this succeeds.
pub fn read(
    reader: impl Read,
    mut on_asset: impl FnMut(Asset) -> io::Result<()>,
) -> Result<Archive, IarError> {
    let (mut reading, mut has_control_file) = (Reading::default(), false);
    let read = entries::for_each_entry(reader, |path, data| {
        match (path.split_once('/').unwrap_or(("", path)), data) {
            (("inventory", inner), None) => _ = reading.folder(inner)?,
            (_, None) => {}
            (("inventory", inner), Some(data)) => reading.item(inner, &data)?,
            (("", control::PATH), Some(data)) => {
                has_control_file = true;
                control::regions(&data)?;
            }
            (("assets", name), Some(data)) if let Some((id, kind)) = assets::parse_name(name) => {
                on_asset(Asset::new(id, kind, data)).map_err(OarError::StoringAsset)?;
                reading.archive.assets += 1;
            }
            (("objects" | "terrains" | "settings" | "landdata" | "regions", _), _) => {
                return Err(OarError::bad_entry(
                    path,
                    "this is a region archive (OAR), not an IAR",
                ));
            }
            _ => reading.warnings.add(format_args!("{path:?}: not part of an IAR, and left out")),
        }
        Ok(())
    });
    match read {
        Err(OarError::Damaged(cause)) => Err(IarError::Damaged(cause)),
        Err(error) => Err(IarError::Packing(error)),
        Ok(()) if !has_control_file => Err(IarError::NoControlFile),
        Ok(()) if reading.places.is_empty() && reading.archive.items.is_empty() => {
            Err(IarError::Empty)
        }
        Ok(()) => Ok(Archive { warnings: reading.warnings.into_lines(), ..reading.archive }),
    }
}

#[derive(Default)]
struct Reading {
    archive: Archive,
    /// Of each folder, by its parent's and its own part of the path.
    places: HashMap<(Option<usize>, String), usize>,
    warnings: Warnings,
}

impl Reading {
    /// Finds or adds each folder along a path of `name__id` parts, and gives the last.
    fn folder(&mut self, path: &str) -> Result<Option<usize>, OarError> {
        let mut parent = None;
        for (part, depth) in path.split('/').filter(|part| !part.is_empty()).zip(1..) {
            DEPTH.check(depth)?;
            let next = self.archive.folders.len();
            let place = *self.places.entry((parent, part.to_owned())).or_insert(next);
            if place == next {
                FOLDERS.check(next as u64 + 1)?;
                let with_id = |(name, id)| Some((name, Uuid::try_parse(id).ok()?));
                let (name, id) =
                    part.rsplit_once("__").and_then(with_id).unwrap_or((part, Uuid::nil()));
                let mut name = name.replace("&#47;", "/").replace("&amp;", "&");
                self.shorten(&mut name);
                self.archive.folders.push(Folder { id: id.into(), parent, name });
            }
            parent = Some(place);
        }
        Ok(parent)
    }

    fn item(&mut self, path: &str, xml: &[u8]) -> Result<(), OarError> {
        ITEM_BYTES.check(xml.len() as u64)?;
        ITEMS.check(self.archive.items.len() as u64 + 1)?;
        let notes = &mut Notes { source: path, warnings: &mut self.warnings };
        let mut item = xml::inventory_item(xml, notes).map_err(OarError::in_entry(path))?;
        item.folder = self.folder(path.rsplit_once('/').unwrap_or_default().0)?;
        let TaskItem { name, description, creator_data, .. } = &mut item.fields;
        let texts = [name, description, creator_data].into_iter().chain(&mut item.creator_name);
        texts.for_each(|text| self.shorten(text));
        self.archive.items.push(item);
        Ok(())
    }

    fn shorten(&mut self, text: &mut String) {
        if text.len() > MAX_TEXT_BYTES {
            self.warnings.add(format_args!("{} was cut to {MAX_TEXT_BYTES} bytes", quoted(text)));
            *text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned();
        }
    }
}
