//! Whom the operator keeps out of this server, in a form that a region can ask without waiting.

use super::{Handled, Region};
use crate::scene::Standing;
use crate::services::{Ban, Refusal};
use parking_lot::RwLock;
use region_format::AgentId;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Default)]
pub struct Restrictions {
    logins_off: AtomicBool,
    /// What each is told.
    banned: RwLock<HashMap<AgentId, String>>,
}

impl Restrictions {
    pub fn set_logins_off(&self, off: bool) {
        self.logins_off.store(off, Ordering::SeqCst);
    }

    pub fn logins_are_off(&self) -> bool {
        self.logins_off.load(Ordering::SeqCst)
    }

    pub fn set_bans(&self, bans: &[Ban]) {
        let banned = bans.iter().map(|ban| (ban.id, ban.notice())).collect();
        *self.banned.write() = banned;
    }

    /// A ban holds for gods and owners too, and for looking in from next door.
    pub fn check_ban(&self, agent: AgentId) -> Handled {
        self.banned.read().get(&agent).map_or(Ok(()), |notice| Err(Refusal(notice.clone())))
    }
}

impl Region {
    /// While logins are off, those who run the region may come, and those who are on this server
    /// may move about it.
    pub(super) fn check_logins(&self, agent: AgentId, standing: &Standing, login: bool) -> Handled {
        let simulator = &self.simulator;
        let is_refused = simulator.restrictions.logins_are_off()
            && !self.scene.goes_anywhere(agent, standing)
            && (login || simulator.sessions.root_of(agent).is_none());
        if is_refused {
            let notice = "The operator has turned logins off for now. Please try again later.";
            return Err(Refusal(notice.into()));
        }
        Ok(())
    }
}
