//! An item in a prim's inventory.

use crate::{AgentId, AssetId, AssetType, GroupId, InventoryType, ItemId};
use crate::{Permissions, UnknownElement};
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
