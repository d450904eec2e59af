//! Writes folders and items as an IAR.

use super::Item;
use crate::oar::{Packer, gather::Reference};
use crate::{AssetType, FolderId, xml};
use std::io::{self, Write};

/// Where a folder is in an archive that is being written.
pub struct FolderPath(String);

impl<W: Write> Packer<W> {
    /// Begins an archive, and gives its top.
    pub fn inventory(out: W, time: u64) -> io::Result<(Self, FolderPath)> {
        let mut packer = Self::new(out, time);
        packer.control_file([0, 3], "", "")?;
        Ok((packer, FolderPath("inventory/".into())))
    }

    pub fn folder(
        &mut self,
        parent: &FolderPath,
        id: FolderId,
        name: &str,
    ) -> io::Result<FolderPath> {
        let path = format!("{}{}__{id}/", parent.0, escaped(name));
        self.add(&path, [])?;
        Ok(FolderPath(path))
    }

    pub fn item(&mut self, folder: &FolderPath, item: &Item) -> io::Result<()> {
        let fields = &item.fields;
        if ![AssetType::LINK, AssetType::LINK_FOLDER].contains(&fields.asset_type) {
            self.gatherer.add(fields.asset, Reference::Certain);
        }
        let path = format!("{}{}__{}.xml", folder.0, escaped(&fields.name), fields.id);
        self.add(&path, xml::write_inventory_item(item))
    }
}

fn escaped(name: &str) -> String {
    name.replace('&', "&amp;").replace('/', "&#47;")
}
