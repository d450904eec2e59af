//! Makes the logins of one account take turns, so that each finds the session of the one before.

use parking_lot::{Condvar, Mutex};
use region_format::AgentId;
use std::collections::HashSet;

#[derive(Default)]
pub struct Turns {
    busy: Mutex<HashSet<AgentId>>,
    ended: Condvar,
}

/// Ends when dropped.
pub struct Turn<'a>(&'a Turns, AgentId);

impl Turns {
    pub fn take(&self, agent: AgentId) -> Turn<'_> {
        let mut busy = self.busy.lock();
        while !busy.insert(agent) {
            self.ended.wait(&mut busy);
        }
        Turn(self, agent)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let Self(turns, agent) = self;
        turns.busy.lock().remove(agent);
        turns.ended.notify_all();
    }
}
