//! Access and ban lists, passes, ejecting and freezing.

use super::{Effort, spend};
use crate::protocol::messages::*;
use crate::scene::Presence;
use crate::scene::land::{LandError, MAX_LIST_ENTRIES};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::estate;
use crate::viewer::{Handled, Region};
use region_format::{AccessFlags, AgentId};
use std::collections::{BTreeMap, BTreeSet};
use uuid::Uuid;

/// Other bits of a request name lists of experiences, which there are none of.
const LISTS: [AccessFlags; 2] = [AccessFlags::ACCESS, AccessFlags::BAN];
const ENTRIES_PER_MESSAGE: usize = 44;
/// Viewers put 48 entries in each, so a full list has 7.
const MAX_SECTIONS: i32 = 16;
const AND_BAN: u32 = 1;
const UNFREEZE: u32 = 1;

/// A list comes in sections, in any order, and takes effect when it is whole.
#[derive(Default)]
pub struct IncomingList {
    transaction: (Uuid, i32),
    sections: BTreeSet<i32>,
    people: BTreeMap<AgentId, i32>,
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(send_lists);
    handlers.on(take_section);
    handlers.on(take_pass);
    handlers.on(eject);
    handlers.on(freeze);
}

fn send_lists(region: &mut Region, agent: AgentId, request: ParcelAccessListRequest) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let parcel_access_list_request::Data { sequence_id, flags, local_id } = request.data;
    let parcel = region.scene.land().parcel(local_id).ok_or(LandError::Gone)?;
    for list in LISTS.into_iter().filter(|list| flags & list.bits() != 0) {
        let block = |id, time| parcel_access_list_reply::List { id, time, flags: 0 };
        let listed = region.scene.listed(parcel, list);
        let mut entries: Vec<_> = listed.map(|entry| block(entry.agent, entry.expires)).collect();
        if entries.is_empty() {
            entries.push(block(AgentId::NIL, 0));
        }
        for section in entries.chunks(ENTRIES_PER_MESSAGE) {
            let (agent_id, flags) = (agent, list.bits());
            let data = parcel_access_list_reply::Data { agent_id, sequence_id, flags, local_id };
            region.viewers.send(agent, &ParcelAccessListReply { data, list: section.to_vec() });
        }
    }
    Ok(())
}

fn take_section(region: &mut Region, agent: AgentId, update: ParcelAccessListUpdate) -> Handled {
    let it = update.data;
    let index = LISTS.iter().position(|list| list.bits() == it.flags);
    let Some((index, viewer)) = index.zip(region.viewers.get_mut(agent)) else { return Ok(()) };
    if it.sections > MAX_SECTIONS {
        return Err(LandError::ListFull.into());
    }
    let (incoming, transaction) = (&mut viewer.land.lists[index], (it.transaction_id, it.local_id));
    if incoming.transaction != transaction {
        *incoming = IncomingList { transaction, ..IncomingList::default() };
    }
    incoming.sections.insert(it.sequence_id);
    // One more than a list holds is enough to have it refused.
    for entry in update.list.iter().filter(|entry| !entry.id.is_nil()) {
        if incoming.people.len() <= MAX_LIST_ENTRIES {
            incoming.people.insert(entry.id, entry.time);
        }
    }
    if (incoming.sections.len() as i32) < it.sections {
        return Ok(());
    }
    let people = std::mem::take(incoming).people;
    spend(region, agent, Effort::Heavy)?;
    Ok(region.scene.set_parcel_list(agent, it.local_id, LISTS[index], people)?)
}

fn take_pass(region: &mut Region, agent: AgentId, request: ParcelBuyPass) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    region.scene.take_pass(agent, request.parcel_data.local_id)?;
    region.alert(agent, "You have a pass to that parcel.");
    Ok(())
}

fn eject(region: &mut Region, agent: AgentId, request: EjectUser) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let (target, ban) = (request.data.target_id, request.data.flags & AND_BAN != 0);
    let notice = format!("{} has ejected you from the parcel.", name(region, agent));
    if region.scene.eject(agent, target, ban)? {
        region.alert(target, notice);
    } else {
        estate::evict(region, target, notice);
    }
    Ok(())
}

fn freeze(region: &mut Region, agent: AgentId, request: FreezeUser) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let (target, freezes) = (request.data.target_id, request.data.flags & UNFREEZE == 0);
    region.scene.freeze(agent, target, freezes.then_some(region.now))?;
    let deed = if freezes { "frozen you for 30 seconds" } else { "unfrozen you" };
    region.alert(target, format!("{} has {deed}.", name(region, agent)));
    Ok(())
}

fn name(region: &Region, agent: AgentId) -> String {
    region.scene.presences.get(agent).map(Presence::name).unwrap_or_default()
}
