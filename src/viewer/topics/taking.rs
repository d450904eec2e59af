//! Taking objects, and copies of them, into inventories.

use super::handover::reporting_to;
use super::returns;
use crate::protocol::messages::{DeRezAck, DeRezObject, ObjectDelete, de_rez_ack};
use crate::scene::{BadEdit, ObjectSlot, Taking};
use crate::services::Refusal;
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, scripting};
use region_format::{AgentId, Goods, LocalId, Shelf};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;
use uuid::Uuid;

/// Each copy costs an asset.
const COPY_RATE: Rate = Rate { burst: 100, each: Duration::from_millis(250) };
/// Requests of which only some packets have come. Past it the oldest is forgotten.
const MAX_PARTIAL: usize = 4;

/// What one person has under way.
#[derive(Default)]
pub struct Takings {
    partial: Vec<(Uuid, BTreeMap<u8, Vec<LocalId>>)>,
    copies: Allowance,
}

impl Takings {
    /// All that a request names, once its last packet has come.
    fn gather(&mut self, packet: &DeRezObject) -> Option<Vec<LocalId>> {
        let (header, id) = (&packet.agent_block, packet.agent_block.transaction_id);
        let earlier = self.partial.extract_if(.., |(other, _)| *other == id).next();
        let mut parts = earlier.map(|(_, parts)| parts).unwrap_or_default();
        parts.insert(
            header.packet_number,
            packet.object_data.iter().map(|it| it.object_local_id).collect(),
        );
        if parts.len() >= header.packet_count.into() {
            return Some(parts.into_values().flatten().collect());
        }
        if self.partial.len() == MAX_PARTIAL {
            self.partial.remove(0);
        }
        self.partial.push((id, parts));
        None
    }
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(derez);
    handlers.on(destroy);
}

impl Region {
    /// To be asked before an asset is written or read for a request that can be repeated.
    pub(super) fn allow_copy(&mut self, agent: AgentId) -> Handled {
        let allowed = self
            .viewers
            .get_mut(agent)
            .is_some_and(|it| it.takings.copies.take(self.now, COPY_RATE));
        allowed
            .then_some(())
            .ok_or_else(|| Refusal("You are taking or rezzing things too fast.".into()))
    }
}

fn derez(region: &mut Region, agent: AgentId, packet: DeRezObject) -> Handled {
    let gathered = region.viewers.get_mut(agent).and_then(|viewer| viewer.takings.gather(&packet));
    let Some(named) = gathered else { return Ok(()) };
    let header = packet.agent_block;
    let handled = take(
        region,
        agent,
        &named,
        header.destination,
        Shelf::Folder(header.destination_id.into()),
    );
    // The viewer shows a busy cursor until this comes.
    let transaction_data = de_rez_ack::TransactionData {
        transaction_id: header.transaction_id,
        success: handled.is_ok(),
    };
    region.viewers.send(agent, &DeRezAck { transaction_data });
    handled
}

/// Each object once, in the order named.
fn slots_of(region: &Region, named: impl Iterator<Item = LocalId>) -> Vec<ObjectSlot> {
    let mut seen = HashSet::new();
    named
        .filter_map(|id| region.scene.objects().slot_of(id))
        .filter(|slot| seen.insert(*slot))
        .collect()
}

fn take(
    region: &mut Region,
    agent: AgentId,
    named: &[LocalId],
    destination: u8,
    shelf: Shelf,
) -> Handled {
    let (how, verb) = match destination {
        1 => (Taking::Copy, "copy"),
        4 => (Taking::Take, "take"),
        5 => (Taking::GodsCopy, "copy"),
        6 => (Taking::Delete, "delete"),
        9 | 10 => (Taking::Return, "return"),
        _ => return Err(Refusal("An object cannot be saved back there. Take it instead.".into())),
    };
    let (slots, scene) = (slots_of(region, named.iter().copied()), &region.scene);
    if slots.is_empty() {
        return Err(BadEdit::Gone.into());
    }
    let mut objects = slots.iter().filter_map(|slot| scene.objects().table().present(*slot));
    if let Some(object) = objects.find(|object| !scene.may_take(agent, object, how)) {
        return Err(Refusal(format!(
            "You do not have permission to {verb} {}.",
            object.root().name
        )));
    }
    match how {
        Taking::Copy | Taking::GodsCopy => {
            region.allow_copy(agent)?;
            let objects =
                slots.iter().filter_map(|&slot| scripting::as_stored(region, slot)).collect();
            region.hand_copy(agent, Goods::Objects(objects), shelf)
        }
        Taking::Take => {
            region.check_room_to_hand_over(1)?;
            slots.iter().for_each(|&slot| scripting::store(region, slot));
            let taken =
                slots.into_iter().filter_map(|slot| region.scene.remove_object(slot)).collect();
            region.hand_out(agent, Goods::Objects(taken), shelf, reporting_to(agent));
            Ok(())
        }
        Taking::Delete => returns::send_back(region, agent, slots, &Shelf::Trash),
        Taking::Return => returns::send_back(region, agent, slots, &Shelf::LostAndFound),
    }
}

/// A god's deletion, which keeps nothing.
fn destroy(region: &mut Region, agent: AgentId, request: ObjectDelete) -> Handled {
    if !region.scene.is_god(agent) {
        return Err(Refusal("Only a god can delete an object for good.".into()));
    }
    for slot in slots_of(region, request.object_data.iter().map(|it| it.object_local_id)) {
        region.scene.remove_object(slot);
    }
    Ok(())
}
