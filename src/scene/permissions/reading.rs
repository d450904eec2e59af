//! Who may read the asset behind an item, and who may handle the items in a prim.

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

/// What one person may do with one item in a prim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentRights {
    pub may_read: bool,
    /// Its name, description and asset.
    pub may_edit: bool,
    /// They may say what others may do with it.
    pub may_share: bool,
    pub may_remove: bool,
    /// They may have a copy or, if it cannot be copied, the item itself.
    pub may_take: bool,
}

impl Scene {
    /// The rights over any of an object's items. Making it reads them all, so a list makes it once.
    pub fn rights_over_contents(
        &self,
        agent: AgentId,
        object: &Object,
    ) -> impl Fn(&TaskItem) -> ContentRights + use<> {
        let outer = self.object_rights(agent, object);
        let is_member =
            self.presences.get(agent).is_some_and(|it| it.standing.is_in(object.root().group));
        move |item| {
            let masks = item.permissions;
            let rights = match () {
                () if outer.acts_as_owner => masks.owner,
                () if is_member => (masks.group | masks.everyone) & masks.owner,
                () => masks.everyone & masks.owner,
            };
            let needed = match item.asset_type {
                AssetType::LSL_TEXT | AssetType::NOTECARD => COPY_AND_MODIFY,
                _ => EVERY_RIGHT,
            };
            let may_have = item.owner == agent || masks.owner.contains(PermissionMask::TRANSFER);
            ContentRights {
                may_read: outer.may_modify && rights.contains(needed),
                may_edit: outer.may_modify && rights.contains(PermissionMask::MODIFY),
                may_share: outer.acts_as_owner,
                may_remove: outer.may_modify || outer.acts_as_owner,
                may_take: may_have
                    && (outer.acts_as_owner
                        || outer.may_modify && rights.contains(PermissionMask::COPY)),
            }
        }
    }

    pub fn may_read_contents(&self, agent: AgentId, object: &Object, item: &TaskItem) -> bool {
        self.rights_over_contents(agent, object)(item).may_read
    }

    /// Whether they may put in something of their own, over which they have these rights.
    pub fn may_add_contents(
        &self,
        agent: AgentId,
        object: &Object,
        kind: AssetType,
        rights: PermissionMask,
    ) -> bool {
        let root = object.root();
        let takes_drops = root.extras.as_ref().is_some_and(|extras| extras.allowed_drop);
        let is_open = takes_drops && kind != AssetType::LSL_TEXT;
        (is_open || self.object_rights(agent, object).may_modify)
            && (root.owner == agent || rights.contains(PermissionMask::TRANSFER))
    }
}
