//! Who may do what. Every such decision is made here.

use super::Scene;
use region_format::{AgentId, Object, PermissionMask, PrimFlags};

impl Scene {
    pub fn manages_estate(&self, agent: AgentId) -> bool {
        agent == self.estate_owner
    }

    /// What a person may do with an object, as the flags of an object update.
    pub fn rights_as_flags(&self, agent: AgentId, object: &Object) -> PrimFlags {
        let root = object.root();
        let owns = root.owner == agent;
        let rights = if owns { root.permissions.owner } else { root.permissions.everyone };
        let mut flags = PrimFlags::OBJECT_ANY_OWNER;
        flags.set(PrimFlags::OBJECT_YOU_OWNER, owns);
        flags.set(PrimFlags::OBJECT_MODIFY, rights.contains(PermissionMask::MODIFY));
        flags.set(PrimFlags::OBJECT_COPY, rights.contains(PermissionMask::COPY));
        flags.set(PrimFlags::OBJECT_MOVE, rights.contains(PermissionMask::MOVE));
        flags.set(PrimFlags::OBJECT_TRANSFER, owns && rights.contains(PermissionMask::TRANSFER));
        let owner_modifies = root.permissions.owner.contains(PermissionMask::MODIFY);
        flags.set(PrimFlags::OBJECT_OWNER_MODIFY, owner_modifies);
        flags
    }
}
