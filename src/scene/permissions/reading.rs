//! Who may read the asset behind an item.

use crate::scene::Scene;
use region_format::{AgentId, AssetType, Object, PermissionMask, TaskItem};

const COPY_AND_MODIFY: PermissionMask = PermissionMask::COPY.union(PermissionMask::MODIFY);
const EVERY_RIGHT: PermissionMask = COPY_AND_MODIFY.union(PermissionMask::TRANSFER);

/// For an item in a person's own inventory, over which they have these rights.
pub fn may_read_own(kind: AssetType, rights: PermissionMask) -> bool {
    match kind {
        AssetType::LSL_TEXT | AssetType::LSL_BYTECODE => rights.contains(COPY_AND_MODIFY),
        AssetType::NOTECARD => rights.contains(PermissionMask::COPY),
        // It names the scripts inside it, whose rights are not the object's.
        AssetType::OBJECT => rights.contains(EVERY_RIGHT),
        _ => true,
    }
}

impl Scene {
    pub fn may_read_contents(&self, agent: AgentId, object: &Object, item: &TaskItem) -> bool {
        let rights =
            if item.owner == agent { item.permissions.owner } else { item.permissions.everyone };
        let needed = match item.asset_type {
            AssetType::LSL_TEXT | AssetType::NOTECARD => COPY_AND_MODIFY,
            _ => EVERY_RIGHT,
        };
        self.object_rights(agent, object).may_modify && rights.contains(needed)
    }
}
