//! Friendships, the rights that go with them, and offers that await an answer.

use super::ServiceResult;
use region_format::AgentId;

pub const MAX_FRIENDS: u32 = 2_000;
/// Offers that may await one person's answer.
pub const MAX_FRIENDSHIP_OFFERS: u32 = 100;

bitflags::bitflags! {
    /// With the wire's values.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FriendRights: i32 {
        /// What new friends give each other.
        const SEE_ONLINE = 1;
        const FIND_ON_MAP = 2;
        const MODIFY_OBJECTS = 4;
    }
}

/// A friendship as one of the two sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Friend {
    pub id: AgentId,
    /// What this friend may do.
    pub given: FriendRights,
    /// What this friend allows in return.
    pub held: FriendRights,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FriendshipOffer {
    pub from: AgentId,
    pub text: String,
    /// Seconds since 1970 began.
    pub sent: u32,
}

impl FriendshipOffer {
    /// OpenSimulator keeps neither the text nor the time.
    pub fn without_text(from: AgentId) -> Self {
        Self { from, text: "Will you be my friend?".into(), sent: super::unix_time() }
    }
}

/// What one simulator tells another of a change that it has stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FriendNews {
    pub from: AgentId,
    pub to: AgentId,
    pub event: FriendEvent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FriendEvent {
    Offered { text: String },
    Approved { name: String },
    Denied { name: String },
    Terminated,
    Rights { before: FriendRights, after: FriendRights },
    Status { online: bool },
}

pub trait Friends: Send + Sync {
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Friend>>;

    fn between(&self, agent: AgentId, friend: AgentId) -> ServiceResult<Option<Friend>> {
        Ok(self.of(agent)?.into_iter().find(|found| found.id == friend))
    }

    /// Takes the place of an earlier offer between the same two. Refused past the limit.
    fn offer(&self, to: AgentId, offer: &FriendshipOffer) -> ServiceResult<()>;

    fn offers_to(&self, agent: AgentId) -> ServiceResult<Vec<FriendshipOffer>>;

    /// Refused if there is no such offer, or if either has too many friends.
    fn accept(&self, agent: AgentId, from: AgentId) -> ServiceResult<()>;

    /// Whether there was such an offer.
    fn decline(&self, agent: AgentId, from: AgentId) -> ServiceResult<bool>;

    /// Whether they were friends.
    fn end(&self, agent: AgentId, friend: AgentId) -> ServiceResult<bool>;

    /// Sets what each of these friends may do. Refused as a whole if one is no friend.
    fn grant(&self, agent: AgentId, rights: &[(AgentId, FriendRights)]) -> ServiceResult<()>;
}
