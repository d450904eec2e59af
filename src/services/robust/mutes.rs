//! Block lists on the grid, or here if it does not keep them.

use super::endpoint::{Endpoint, Repeat};
use super::memo::Memo;
use super::record::{Form, Record, storable};
use super::refuse;
use crate::services::{MAX_MUTES, Mute, Mutes, ServiceResult};
use base64::prelude::{BASE64_STANDARD, Engine};
use region_format::AgentId;
use std::sync::Arc;
use uuid::Uuid;

pub struct Remote {
    endpoint: Endpoint,
    local: Arc<dyn Mutes>,
    /// Every instant message is checked against one.
    lists: Memo<AgentId, Vec<Mute>>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, local: Arc<dyn Mutes>) -> Self {
        Self { endpoint, local, lists: Memo::new(15) }
    }

    /// `None` if the grid keeps none.
    fn fetch(&self, agent: AgentId) -> ServiceResult<Option<Vec<Mute>>> {
        let form = Form::new("get").with("agentid", agent).with("mutecrc", 0);
        let reply = self.endpoint.call_if_offered(&form, Repeat::Harmless)?;
        let Some(reply) = reply else { return Ok(None) };
        let file = BASE64_STANDARD.decode(reply.verdict());
        let file = file.map_err(|_| self.endpoint.fault("failed at get"))?;
        let mut mutes: Vec<_> = String::from_utf8_lossy(&file).lines().filter_map(entry).collect();
        mutes.sort_by(|one, other| (one.id, &one.name).cmp(&(other.id, &other.name)));
        Ok(Some(mutes))
    }

    /// The grid knows an entry by its id and name together.
    fn delete<'a>(
        &self,
        agent: AgentId,
        mutes: impl Iterator<Item = &'a Mute>,
    ) -> ServiceResult<()> {
        let deleted = mutes.map(|it| self.endpoint.call(&naming("delete", agent, it)).map(drop));
        let outcome = deleted.collect();
        self.lists.forget(&agent);
        outcome
    }
}

impl Mutes for Remote {
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Mute>> {
        self.lists.get(agent, || self.fetch(agent)?.map_or_else(|| self.local.of(agent), Ok))
    }

    fn set(&self, agent: AgentId, mute: &Mute) -> ServiceResult<()> {
        self.lists.forget(&agent);
        let Some(mutes) = self.fetch(agent)? else { return self.local.set(agent, mute) };
        let (same, others): (Vec<_>, Vec<_>) =
            mutes.iter().partition(|it| is_known_by(it, mute.id, &mute.name));
        if others.len() >= MAX_MUTES as usize {
            return refuse(format!("A block list holds at most {MAX_MUTES} entries."));
        }
        let form = naming("update", agent, mute).with("mutetype", mute.kind);
        self.endpoint.order(&form.with("muteflags", mute.exceptions as i32))?;
        let is_renamed =
            |old: &&Mute| old.name.to_lowercase() != as_stored(&mute.name).to_lowercase();
        self.delete(agent, same.into_iter().filter(is_renamed))
    }

    fn remove(&self, agent: AgentId, id: Uuid, name: &str) -> ServiceResult<()> {
        self.lists.forget(&agent);
        let Some(mutes) = self.fetch(agent)? else { return self.local.remove(agent, id, name) };
        self.delete(agent, mutes.iter().filter(|it| is_known_by(it, id, name)))
    }
}

fn is_known_by(mute: &Mute, id: Uuid, name: &str) -> bool {
    mute.id == id && (!id.is_nil() || mute.name == as_stored(name))
}

/// The grid gives the list back with an entry on each line.
fn as_stored(name: &str) -> String {
    storable(name).replace(['\r', '\n'], " ")
}

fn naming(method: &'static str, agent: AgentId, mute: &Mute) -> Form {
    let name = as_stored(&mute.name);
    Form::new(method).with("agentid", agent).with("muteid", mute.id).with("mutename", name)
}

/// `kind id name|exceptions`
fn entry(line: &str) -> Option<Mute> {
    let (kind, rest) = line.split_once(' ')?;
    let (id, rest) = rest.split_once(' ')?;
    let (name, exceptions) = rest.rsplit_once('|')?;
    let exceptions = exceptions.parse::<i64>().ok()? as u32;
    Some(Mute { id: id.parse().ok()?, name: name.into(), kind: kind.parse().ok()?, exceptions })
}
