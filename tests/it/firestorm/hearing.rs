//! What is made of each datagram. A message that comes before its handler exists is lost.

use super::{Checked, Firestorm, State, Withheld, require};
use crate::harness::{Guest, World};
use heartland::protocol::messages::*;
use heartland::protocol::packet::{Flags, Packet, Sequence};
use heartland::protocol::{Message, MessageId, texture_entry};
use region_format::{AgentId, AssetId, LocalId};
use std::collections::{HashMap, HashSet};

/// What an avatar's slot holds while it has no texture.
pub const PLACEHOLDERS: [AssetId; 3] = [
    AssetId::NIL,
    AssetId::from_u128(0xc228d1cf_4b5d_4ba8_84f4_899a0796aa97),
    AssetId::from_u128(0xd2114404_dd59_4a4d_8e6c_49359e91bbf0),
];
/// Of the head, the upper body and the lower body.
const BODY_BAKES: [usize; 3] = [8, 9, 10];

#[derive(Default)]
pub struct Heard {
    pub circuit_is_acked: bool,
    pub movement_is_complete: bool,
    pub handshake: Option<RegionHandshake>,
    pub ground_is_textured: bool,
    pub avatars: HashMap<AgentId, Avatar>,
    /// Those that reached a handler, and those that came too early for one.
    pub handled: HashSet<MessageId>,
    pub dropped: Vec<MessageId>,
    has_mute_list: bool,
    reliable: HashSet<Sequence>,
    datagrams_read: usize,
    messages_read: usize,
}

#[derive(Default)]
pub struct Avatar {
    local_id: Option<LocalId>,
    pub textures: Vec<AssetId>,
    pub params: Vec<u8>,
    pub is_animated: bool,
}

impl Avatar {
    /// With none, it is a cloud. Here a parameter's default weight is zero.
    pub fn body_bakes(&self) -> Option<[AssetId; 3]> {
        let bakes = BODY_BAKES.map(|slot| self.textures.get(slot).copied().unwrap_or_default());
        let has_shape = self.params.iter().any(|weight| *weight != 0);
        (has_shape && !bakes.iter().any(|bake| PLACEHOLDERS.contains(bake))).then_some(bakes)
    }
}

/// The state by which the message has a handler.
fn handled_from(id: MessageId) -> State {
    match id {
        AgentMovementComplete::ID
        | OnlineNotification::ID
        | OfflineNotification::ID
        | TerminateFriendship::ID
        | ChangeUserRights::ID => State::AgentWait,
        MuteListUpdate::ID | UseCachedMuteList::ID => State::InventorySkeleton,
        UpdateCreateInventoryItem::ID
        | BulkUpdateInventory::ID
        | RemoveInventoryItem::ID
        | RemoveInventoryFolder::ID
        | InventoryDescendents::ID
        | FetchInventoryReply::ID => State::Precache,
        _ => State::WorldWait,
    }
}

fn read<M: Message>(blocks: &[u8]) -> Checked<M> {
    M::decode(blocks).map_err(|error| format!("{}: {error}", M::NAME))
}

impl Firestorm {
    pub fn hear(&mut self, world: &mut World) -> Checked {
        while let Some(datagram) = world[self.guest].datagrams.get(self.heard.datagrams_read) {
            self.heard.datagrams_read += 1;
            self.heard.frame(datagram)?;
        }
        while let Some((id, blocks)) =
            world[self.guest].messages.get(self.heard.messages_read).cloned()
        {
            self.heard.messages_read += 1;
            if self.state < handled_from(id) {
                self.heard.dropped.push(id);
            } else if self.withheld != Some(Withheld::Message(id)) {
                self.heard.handled.insert(id);
                self.handle(world, id, &blocks)?;
            }
        }
        Ok(())
    }

    fn handle(&mut self, world: &mut World, id: MessageId, blocks: &[u8]) -> Checked {
        let (viewer, heard) = (&mut world[self.guest], &mut self.heard);
        match id {
            RegionHandshake::ID => {
                let handshake: RegionHandshake = read(blocks)?;
                let protocols = handshake.region_info4.first().map(|it| it.region_protocols);
                require(protocols.unwrap_or(0) & 1 == 0, "it is told not to bake")?;
                heard.handshake = Some(handshake);
                viewer.answer_handshake();
            }
            AgentMovementComplete::ID => {
                let AgentMovementComplete { agent_data: to, data, .. } = read(blocks)?;
                require(data.region_handle == self.region, "it arrived in an unknown region")?;
                heard.movement_is_complete |=
                    (to.agent_id, to.session_id) == (viewer.agent, viewer.session);
            }
            ObjectUpdate::ID => {
                let update: ObjectUpdate = read(blocks)?;
                require(update.region_data.region_handle == self.region, "an unknown region")?;
                for block in update.object_data.into_iter().filter(|block| block.p_code == 47) {
                    let agent = AgentId(block.full_id);
                    let avatar = heard.avatars.entry(agent).or_default();
                    if avatar.local_id.replace(block.id).is_none() && agent == viewer.agent {
                        viewer.send(&AgentWearablesRequest { agent_data: viewer.agent_data() });
                    }
                }
            }
            KillObject::ID => {
                for killed in read::<KillObject>(blocks)?.object_data {
                    heard.avatars.retain(|_, avatar| avatar.local_id != Some(killed.id));
                }
            }
            AvatarAnimation::ID => {
                let message: AvatarAnimation = read(blocks)?;
                if let Some(avatar) = heard.avatars.get_mut(&message.sender.id) {
                    avatar.is_animated |= !message.animation_list.is_empty();
                }
            }
            AvatarAppearance::ID => heard.take_appearance(read(blocks)?),
            CoarseLocationUpdate::ID => {
                let update: CoarseLocationUpdate = read(blocks)?;
                require(update.location.len() == update.agent_data.len(), "it crashed")?;
            }
            MuteListUpdate::ID | UseCachedMuteList::ID => heard.has_mute_list = true,
            GenericMessage::ID => {
                let message: GenericMessage = read(blocks)?;
                heard.has_mute_list |= message.agent_data.agent_id == viewer.agent
                    && message.method_data.method == "emptymutelist"
                    && self.state >= State::InventorySkeleton;
            }
            AgentWearablesUpdate::ID => {
                let worn = read::<AgentWearablesUpdate>(blocks)?.wearable_data;
                let real = worn.iter().filter(|it| !it.item_id.is_nil() && !it.asset_id.is_nil());
                require(real.count() >= 4, "it is told of fewer than four wearables")?;
            }
            AgentCachedTextureResponse::ID => self.wardrobe.take_cached(read(blocks)?)?,
            AlertMessage::ID => return Err(read::<AlertMessage>(blocks)?.alert_data.message),
            KickUser::ID => return Err(read::<KickUser>(blocks)?.user_info.reason),
            _ => {}
        }
        Ok(())
    }
}

impl Heard {
    fn frame(&mut self, datagram: &[u8]) -> Checked {
        require(datagram.len() <= 1400, "a datagram is too long for real networks")?;
        let packet = Packet::parse(datagram).map_err(|error| error.to_string())?;
        if packet.flags.contains(Flags::RELIABLE) && !self.reliable.insert(packet.sequence) {
            require(packet.flags.contains(Flags::RESENT), "it acted twice on a packet")?;
        }
        let mut scratch = Vec::new();
        let (id, blocks) = packet.message(&mut scratch).map_err(|error| error.to_string())?;
        let listed = if id == PacketAck::ID { read::<PacketAck>(blocks)?.packets } else { vec![] };
        let mut acks = listed.iter().map(|ack| Sequence(ack.id)).chain(packet.acks());
        // UseCircuitCode was the first packet.
        self.circuit_is_acked |= acks.any(|ack| ack == Sequence(1));
        Ok(())
    }

    fn take_appearance(&mut self, message: AvatarAppearance) {
        let is_server_baked = message.appearance_data.iter().any(|it| it.appearance_version != 0);
        if let Some(avatar) = self.avatars.get_mut(&message.sender.id)
            && let Some(textures) = texture_entry::textures(&message.object_data.texture_entry)
            && message.visual_param.len() >= 2
            && !is_server_baked
        {
            avatar.textures = textures.into();
            avatar.params = message.visual_param.iter().map(|it| it.param_value).collect();
        }
    }

    /// The first thing that the person would miss, although it blocks no state.
    pub fn lacks(&self, world: &World, guest: Guest) -> Option<&'static str> {
        let viewer = &world[guest];
        let size = viewer.login["region_size_x"].as_i32() as usize;
        let has = |id| self.handled.contains(&id);
        let parcels = viewer.events_named("ParcelProperties");
        let bitmap = parcels.last().map(|it| it["ParcelData"][0]["Bitmap"].as_binary().len());
        let needs = [
            ("its avatar", self.avatars.get(&viewer.agent).is_some_and(|it| it.is_animated)),
            ("the ground's textures", self.ground_is_textured),
            ("the ground", viewer.picture.patches.len() == (size / 16).pow(2)),
            ("the parcel lines", viewer.picture.overlay.len() == size * size / 16384),
            ("its parcel", bitmap == Some((size / 4).pow(2) / 8)),
            ("the minimap", has(CoarseLocationUpdate::ID)),
            ("the prices", has(EconomyData::ID)),
            ("the balance", has(MoneyBalanceReply::ID)),
            ("its group", has(AgentDataUpdate::ID)),
            ("the mute list", self.has_mute_list),
            ("its wearables", has(AgentWearablesUpdate::ID)),
            ("the cached bakes", has(AgentCachedTextureResponse::ID)),
        ];
        needs.into_iter().find(|(_, is_met)| !is_met).map(|(need, _)| need)
    }
}
