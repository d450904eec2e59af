//! An item in a prim's inventory.

use crate::{AgentId, AssetId, AssetType, GroupId, InventoryType, ItemId};
use crate::{Object, Permissions, UnknownElement};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskItem {
    pub id: ItemId,
    /// The id of the item that this was copied from, by which saved script state finds it.
    pub old_id: ItemId,
    pub asset: AssetId,
    pub asset_type: AssetType,
    pub inventory_type: InventoryType,
    pub name: String,
    pub description: String,
    pub creator: AgentId,
    /// Home grid and name of a creator from another grid.
    pub creator_data: String,
    pub owner: AgentId,
    pub last_owner: AgentId,
    pub group: GroupId,
    pub permissions: Permissions,
    pub flags: u32,
    /// Seconds since 1970.
    pub creation_date: u32,
    /// Who granted a script its run-time permissions, and which.
    pub granter: AgentId,
    pub granted: i32,
    pub owner_changed: bool,
    pub unknown: Vec<UnknownElement>,
}

/// What a script's item says of the script. Each is an XML element that OpenSimulator passes over,
/// so it goes wherever the object does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptNote {
    /// In base 64.
    State,
    /// It has been set not to run.
    Stopped,
    /// Its object has been rezzed with this start parameter, and it has yet to be told.
    Rezzed,
    /// It has something to do even if nobody comes.
    Busy,
}

impl ScriptNote {
    fn element(self) -> &'static str {
        match self {
            Self::State => "HeartlandScriptState",
            Self::Stopped => "HeartlandScriptStopped",
            Self::Rezzed => "HeartlandScriptRezzed",
            Self::Busy => "HeartlandScriptBusy",
        }
    }
}

impl TaskItem {
    pub fn is_script(&self) -> bool {
        self.asset_type == AssetType::LSL_TEXT
    }

    pub fn note(&self, note: ScriptNote) -> Option<&str> {
        let kept = self.unknown.iter().find(|kept| kept.name == note.element())?;
        Some(kept.xml.split(['<', '>']).nth(2).unwrap_or_default())
    }

    /// The text must need no escaping in XML.
    pub fn set_note(&mut self, note: ScriptNote, text: Option<&str>) {
        let name = note.element();
        self.unknown.retain(|kept| kept.name != name);
        let xml = text.map(|text| format!("<{name}>{text}</{name}>").into());
        self.unknown.extend(xml.map(|xml| UnknownElement { name: name.into(), xml }));
    }

    /// For a note that has no text.
    pub fn set_mark(&mut self, note: ScriptNote, is_set: bool) {
        self.set_note(note, is_set.then_some(""));
    }
}

impl Object {
    pub fn scripts(&self) -> impl Iterator<Item = &TaskItem> {
        self.prims().iter().flat_map(|prim| &prim.inventory).filter(|item| item.is_script())
    }

    pub fn has_scripts(&self) -> bool {
        self.scripts().next().is_some()
    }

    pub fn has_busy_scripts(&self) -> bool {
        self.scripts().any(|script| script.note(ScriptNote::Busy).is_some())
    }
}
