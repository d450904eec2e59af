//! Instant messages, and keeping them for those who are offline.

use super::ServiceResult;
use glam::Vec3;
use region_format::{AgentId, RegionId};
use uuid::Uuid;

/// Messages that may wait for one person.
pub const MAX_WAITING_MESSAGES: u32 = 500;
/// So that one sender cannot use up all of that room.
pub const MAX_WAITING_FROM_ONE_SENDER: u32 = 100;

/// What kind of message it is, by the viewer's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialog(pub u8);

impl Dialog {
    pub const TEXT: Self = Self(0);
    pub const MESSAGE_BOX: Self = Self(1);
    pub const GROUP_INVITATION: Self = Self(3);
    pub const INVENTORY_OFFERED: Self = Self(4);
    pub const INVENTORY_ACCEPTED: Self = Self(5);
    pub const INVENTORY_DECLINED: Self = Self(6);
    pub const OBJECT_INVENTORY_OFFERED: Self = Self(9);
    pub const OBJECT_INVENTORY_ACCEPTED: Self = Self(10);
    pub const OBJECT_INVENTORY_DECLINED: Self = Self(11);
    pub const GROUP_CHAT_START: Self = Self(15);
    pub const CONFERENCE_START: Self = Self(16);
    pub const SESSION_TEXT: Self = Self(17);
    pub const OBJECT_TEXT: Self = Self(19);
    pub const BUSY_REPLY: Self = Self(20);
    pub const TELEPORT_OFFERED: Self = Self(22);
    pub const TELEPORT_ACCEPTED: Self = Self(23);
    pub const TELEPORT_DECLINED: Self = Self(24);
    pub const SUMMONS: Self = Self(25);
    pub const TELEPORT_REQUEST: Self = Self(26);
    pub const GROUP_NOTICE: Self = Self(32);
    pub const GROUP_INVITATION_ACCEPTED: Self = Self(35);
    pub const GROUP_INVITATION_DECLINED: Self = Self(36);
    pub const FRIENDSHIP_OFFERED: Self = Self(38);
    pub const FRIENDSHIP_ACCEPTED: Self = Self(39);
    pub const FRIENDSHIP_DECLINED: Self = Self(40);
    pub const TYPING_STARTED: Self = Self(41);
    pub const TYPING_STOPPED: Self = Self(42);
    /// Between servers only. The bucket is one byte: 0 to disconnect, 1 to freeze, 2 to unfreeze.
    pub const KICK: Self = Self(250);

    /// Whether it still means something at the recipient's next login. An offer of friendship
    /// does, but the friends service keeps that.
    pub fn is_kept(self) -> bool {
        matches!(
            self,
            Self::TEXT
                | Self::MESSAGE_BOX
                | Self::GROUP_INVITATION
                | Self::INVENTORY_OFFERED
                | Self::OBJECT_INVENTORY_OFFERED
                | Self::OBJECT_TEXT
                | Self::GROUP_NOTICE
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstantMessage {
    pub dialog: Dialog,
    /// A group's id, if `from_group`.
    pub from: AgentId,
    pub from_name: String,
    pub from_group: bool,
    pub to: AgentId,
    /// The conversation, or the transaction that an answer will name.
    pub id: Uuid,
    pub text: String,
    /// Its meaning depends on the dialog.
    pub bucket: Vec<u8>,
    /// Where the sender was.
    pub estate: u32,
    pub region: RegionId,
    pub position: Vec3,
    /// Seconds since 1970 began.
    pub sent: u32,
}

/// Names a message while it waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitingId(pub i64);

pub trait OfflineMessages: Send + Sync {
    /// Refused past either limit.
    fn keep(&self, message: &InstantMessage) -> ServiceResult<()>;

    /// Oldest first. They go on waiting until they are discarded.
    fn waiting(&self, recipient: AgentId) -> ServiceResult<Vec<(WaitingId, InstantMessage)>>;

    fn discard(&self, recipient: AgentId, messages: &[WaitingId]) -> ServiceResult<()>;
}
