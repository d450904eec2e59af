//! Avatars that scripts make and direct. Each is a root presence with no viewer and no account.

mod dormant;
mod errand;

pub use dormant::DormantNpc;
pub use errand::Manner;

use super::{GroupMembership, GroupPowers, Presence, Role, Scene, Standing};
use errand::Errand;
use glam::Vec3;
use region_format::{AgentId, AssetId, GroupId, ItemId};
use std::sync::Arc;

/// In one region. OpenSimulator's default is 40.
pub const MAX_NPCS: usize = 200;

#[derive(Default)]
pub struct Npc {
    /// With none, anybody's scripts may direct it.
    pub owner: Option<AgentId>,
    /// Whose script made it. A parcel that is open to them is open to it.
    pub maker: AgentId,
    /// Sensors find it as they find people.
    pub passes_for_person: bool,
    /// What its attachments were made from, since their items are in no inventory.
    pub sources: Vec<(ItemId, AssetId)>,
    errand: Option<Errand>,
}

pub struct NewNpc {
    pub agent: AgentId,
    pub first_name: String,
    pub last_name: String,
    pub position: Vec3,
    pub maker: AgentId,
    pub is_owned: bool,
    pub passes_for_person: bool,
    /// With its name, which the NPC has for a title.
    pub group: Option<(GroupId, String)>,
    pub look: super::Look,
}

impl Presence {
    pub fn is_npc(&self) -> bool {
        self.npc.is_some()
    }
}

impl Scene {
    pub fn npc(&self, agent: AgentId) -> Option<&Npc> {
        self.presences.get(agent)?.npc.as_deref()
    }

    pub fn npc_mut(&mut self, agent: AgentId) -> Option<&mut Npc> {
        self.presences.get_mut(agent)?.npc.as_deref_mut()
    }

    pub fn has_room_for_npc(&self) -> bool {
        self.presences.npcs().len() < MAX_NPCS
    }

    /// At the nearest free spot, facing east.
    pub fn add_npc(&mut self, new: NewNpc) {
        let NewNpc { agent, position, maker, passes_for_person, .. } = new;
        let (group, title) = new.group.unzip();
        let joined = group.map(|id| GroupMembership { id, powers: GroupPowers::empty() });
        let groups = joined.into_iter().collect();
        let owner = new.is_owned.then_some(maker);
        self.add_presence(Presence {
            agent,
            first_name: new.first_name,
            last_name: new.last_name,
            standing: Standing { groups, active_group: group, ..Standing::default() },
            camera: position,
            draw_distance: 0.0,
            tracking: None,
            look: Arc::default(),
            role: Role::Child { position, look_at: Vec3::X },
            npc: Some(Box::new(Npc { owner, maker, passes_for_person, ..Npc::default() })),
        });
        self.set_look(agent, new.look);
        self.make_root(agent);
        if let Some(avatar) = self.presences.avatar_mut(agent) {
            avatar.title = title.unwrap_or_default();
        }
    }
}
