//! The library that a world has unless its operator brings another.

use super::shelved;
use crate::protocol::notecard;
use crate::services::{Assets, Folder, FolderType, Item, LIBRARY_OWNER, LIBRARY_ROOT};
use crate::services::{ServiceResult, defaults};
use md5::{Digest, Md5};
use region_format::{Asset, AssetType};
use std::collections::BTreeMap;
use uuid::Uuid;

const WELCOME: &str = "\
Welcome!

Walk with the arrow keys. Page Up jumps, and flies if you hold it. Hold Alt and drag to look \
around.

To change how you look, right-click your avatar and edit your appearance. What you wear now is \
in Body Parts and Clothing in your inventory, and is yours to alter.

The Library is shared by everyone and cannot be changed. Drag anything from it into your own \
inventory to get a copy that you may edit and give away.

To give something to another person, drag it from your inventory onto their avatar or profile. \
If they are away, it waits for them.
";

pub const SAMPLE_SCRIPT: &str = r#"// Greets whoever touches the prim that it is in.
default
{
    touch_start(integer touches)
    {
        llSay(0, "Hello, " + llDetectedName(0) + "!");
    }
}
"#;

/// An asset whose id follows from its text, so that new wording never meets a viewer's old cache.
pub fn text_asset(kind: AssetType, text: &str) -> Asset {
    let asset = Asset::new(id_of(text), kind, text.into());
    Asset { creator: LIBRARY_OWNER, ..asset }
}

fn id_of<Id: From<Uuid>>(text: &str) -> Id {
    let digest = Md5::new().chain_update("heartland:").chain_update(text).finalize();
    Uuid::from_bytes(digest.into()).into()
}

pub fn make(root: Folder, assets: &dyn Assets) -> ServiceResult<(Vec<Folder>, Vec<Item>)> {
    let (mut folders, mut items) = (BTreeMap::new(), Vec::new());
    let mut add = |folder: &'static str, item: Item| {
        let id = id_of(&format!("{folder}/{}", item.name));
        let folder = folders.entry(folder).or_insert_with(|| Folder {
            id: id_of(folder),
            kind: FolderType::for_asset(item.asset_type),
            ..Folder::new(LIBRARY_ROOT, folder)
        });
        items.push(shelved(id, Item { folder: folder.id, ..item }));
    };
    for content in defaults::library() {
        add(content.folder, Item::from_default(LIBRARY_OWNER, LIBRARY_ROOT, content));
    }
    let texts = [
        ("Notecards", "Welcome", text_asset(AssetType::NOTECARD, &notecard::with_text(WELCOME))),
        ("Scripts", "Greeter", text_asset(AssetType::LSL_TEXT, SAMPLE_SCRIPT)),
    ];
    for (folder, name, asset) in texts {
        assets.store(&asset)?;
        add(folder, Item::new(LIBRARY_OWNER, LIBRARY_ROOT, name, asset.id, asset.kind));
    }
    Ok(([root].into_iter().chain(folders.into_values()).collect(), items))
}
