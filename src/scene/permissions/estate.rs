//! Who is a god, who runs the estate, and whom it lets in.

use crate::scene::{GOD_LEVEL, Presence, Scene, Standing};
use region_format::{AgentId, Estate, EstateFlags};

/// What OpenSimulator gives an estate's owner in their own regions.
const OWNER_LEVEL: u8 = 220;

/// Someone who asks to change an estate, in a form that can be checked again where it is stored.
#[derive(Clone, Copy, Debug)]
pub struct Officer {
    pub agent: AgentId,
    pub is_god: bool,
}

impl Officer {
    pub fn manages(self, estate: &Estate) -> bool {
        self.is_god || estate.is_run_by(self.agent)
    }

    pub fn appoints_in(self, estate: &Estate) -> bool {
        self.is_god || estate.owner == Some(self.agent)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exclusion {
    #[error("You are banned from this estate.")]
    Banned,
    #[error("This estate is private, and you are not on its access list.")]
    Private,
}

impl Scene {
    /// The god level that is theirs here for the asking, or zero.
    pub fn god_rights(&self, agent: AgentId, standing: &Standing) -> u8 {
        let account = standing.account_level.clamp(0, u8::MAX.into()) as u8;
        let owner = if self.estate.owner == Some(agent) { OWNER_LEVEL } else { 0 };
        Some(account.max(owner)).filter(|level| *level >= GOD_LEVEL).unwrap_or(0)
    }

    /// They keep no more powers than they could now ask for.
    pub fn set_account_level(&mut self, agent: AgentId, account_level: i32) {
        let rights = self.god_rights(agent, &Standing { account_level, ..Standing::default() });
        if let Some(Presence { standing, .. }) = self.presences.get_mut(agent) {
            standing.account_level = account_level;
            standing.god_level = standing.god_level.min(rights);
        }
    }

    /// They are here with their powers switched on.
    pub fn is_god(&self, agent: AgentId) -> bool {
        self.presences.get(agent).is_some_and(|presence| presence.standing.god_level >= GOD_LEVEL)
    }

    /// The owner, a manager or a god.
    pub fn manages_estate(&self, agent: AgentId) -> bool {
        self.officer(agent).manages(&self.estate)
    }

    pub fn officer(&self, agent: AgentId) -> Officer {
        Officer { agent, is_god: self.is_god(agent) }
    }

    /// As [`manages_estate`](Self::manages_estate), for one who may not be here yet and so cannot
    /// have asked for their powers. No door is closed to them.
    pub fn goes_anywhere(&self, agent: AgentId, standing: &Standing) -> bool {
        self.estate.is_run_by(agent) || self.god_rights(agent, standing) > 0
    }

    pub fn check_estate_access(
        &self,
        agent: AgentId,
        standing: &Standing,
    ) -> Result<(), Exclusion> {
        let estate = &self.estate;
        let is_welcome = estate.flags.contains(EstateFlags::PUBLIC)
            || estate.allowed.contains(&agent)
            || standing.groups.iter().any(|group| estate.allowed_groups.contains(&group.id));
        match () {
            () if self.goes_anywhere(agent, standing) => Ok(()),
            () if estate.banned.contains(&agent) => Err(Exclusion::Banned),
            () if is_welcome => Ok(()),
            () => Err(Exclusion::Private),
        }
    }

    /// Gods rank by level, above managers, who rank above everyone else. One who may be in another
    /// region counts for what they would be here.
    pub fn outranks(&self, agent: AgentId, standing: &Standing, other: &Presence) -> bool {
        let rank =
            |agent, standing| (self.god_rights(agent, standing), self.estate.is_run_by(agent));
        rank(agent, standing) > rank(other.agent, &other.standing)
    }
}
