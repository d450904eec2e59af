//! Flag words with their wire values. Bits without a name here are carried unchanged.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct PermissionMask: u32 {
        const TRANSFER = 1 << 13;
        const MODIFY = 1 << 14;
        const COPY = 1 << 15;
        const EXPORT = 1 << 16;
        const MOVE = 1 << 19;
        /// Everything but `EXPORT`, which is only ever given by name.
        const FULL = Self::TRANSFER.bits() | Self::MODIFY.bits() | Self::COPY.bits() | Self::MOVE.bits();
        const _ = !0;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct PrimFlags: u32 {
        const PHYSICS = 1 << 0;
        const CREATE_SELECTED = 1 << 1;
        const OBJECT_MODIFY = 1 << 2;
        const OBJECT_COPY = 1 << 3;
        const OBJECT_ANY_OWNER = 1 << 4;
        const OBJECT_YOU_OWNER = 1 << 5;
        const SCRIPTED = 1 << 6;
        const TOUCH = 1 << 7;
        const OBJECT_MOVE = 1 << 8;
        const MONEY = 1 << 9;
        const PHANTOM = 1 << 10;
        const INVENTORY_EMPTY = 1 << 11;
        const JOINT_HINGE = 1 << 12;
        const JOINT_P2P = 1 << 13;
        const JOINT_LP2P = 1 << 14;
        const JOINT_WHEEL = 1 << 15;
        const ALLOW_INVENTORY_DROP = 1 << 16;
        const OBJECT_TRANSFER = 1 << 17;
        const OBJECT_GROUP_OWNED = 1 << 18;
        const OBJECT_YOU_OFFICER = 1 << 19;
        const CAMERA_DECOUPLED = 1 << 20;
        const ANIM_SOURCE = 1 << 21;
        const CAMERA_SOURCE = 1 << 22;
        const CAST_SHADOWS = 1 << 23;
        const DIE_AT_EDGE = 1 << 24;
        const RETURN_AT_EDGE = 1 << 25;
        const SANDBOX = 1 << 26;
        const FLYING = 1 << 27;
        const OBJECT_OWNER_MODIFY = 1 << 28;
        const TEMPORARY_ON_REZ = 1 << 29;
        const TEMPORARY = 1 << 30;
        const ZLIB_COMPRESSED = 1 << 31;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ParcelFlags: u32 {
        const ALLOW_FLY = 1 << 0;
        const ALLOW_OTHER_SCRIPTS = 1 << 1;
        const FOR_SALE = 1 << 2;
        const ALLOW_LANDMARK = 1 << 3;
        const ALLOW_TERRAFORM = 1 << 4;
        const ALLOW_DAMAGE = 1 << 5;
        const CREATE_OBJECTS = 1 << 6;
        const FOR_SALE_OBJECTS = 1 << 7;
        const USE_ACCESS_GROUP = 1 << 8;
        const USE_ACCESS_LIST = 1 << 9;
        const USE_BAN_LIST = 1 << 10;
        const USE_PASS_LIST = 1 << 11;
        const SHOW_DIRECTORY = 1 << 12;
        const ALLOW_DEED_TO_GROUP = 1 << 13;
        const CONTRIBUTE_WITH_DEED = 1 << 14;
        const SOUND_LOCAL = 1 << 15;
        const SELL_PARCEL_OBJECTS = 1 << 16;
        const ALLOW_PUBLISH = 1 << 17;
        const MATURE_PUBLISH = 1 << 18;
        const RESTRICT_PUSH_OBJECT = 1 << 21;
        const DENY_ANONYMOUS = 1 << 22;
        const ALLOW_GROUP_SCRIPTS = 1 << 25;
        const CREATE_GROUP_OBJECTS = 1 << 26;
        const ALLOW_ALL_OBJECT_ENTRY = 1 << 27;
        const ALLOW_GROUP_OBJECT_ENTRY = 1 << 28;
        const ALLOW_VOICE_CHAT = 1 << 29;
        const USE_ESTATE_VOICE_CHANNEL = 1 << 30;
        const DENY_AGE_UNVERIFIED = 1 << 31;
        const _ = !0;
    }

    /// Which of a parcel's lists an entry is on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct AccessFlags: u32 {
        const ACCESS = 1 << 0;
        const BAN = 1 << 1;
        const _ = !0;
    }
}

/// Who may do what with a prim or an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Permissions {
    pub base: PermissionMask,
    pub owner: PermissionMask,
    pub group: PermissionMask,
    pub everyone: PermissionMask,
    pub next_owner: PermissionMask,
}

impl Default for Permissions {
    /// Those of something newly made.
    fn default() -> Self {
        let all = PermissionMask::FULL | PermissionMask::EXPORT;
        Self {
            base: all,
            owner: all,
            group: PermissionMask::empty(),
            everyone: PermissionMask::empty(),
            next_owner: PermissionMask::MOVE | PermissionMask::TRANSFER,
        }
    }
}
