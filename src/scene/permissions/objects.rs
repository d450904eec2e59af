//! Who may do what with an object.

use crate::scene::Scene;
use region_format::{AgentId, Object, PermissionMask, PrimFlags};

impl Scene {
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
