//! The people in a region: those whose avatar is here, and those who only look in.

use super::appearance::Look;
use super::avatar::Avatar;
use super::npc::Npc;
use super::slots::{LIGHT_GRAIN, Slots};
use super::standing::Standing;
use glam::Vec3;
use rayon::prelude::*;
use region_format::AgentId;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Presence {
    pub agent: AgentId,
    pub first_name: String,
    pub last_name: String,
    pub standing: Standing,
    pub camera: Vec3,
    pub draw_distance: f32,
    /// Whose dot their minimap marks.
    pub tracking: Option<AgentId>,
    /// Replaced whole by each change, so that comparing pointers tells of one.
    pub look: Arc<Look>,
    pub role: Role,
    /// `None` for a person.
    pub npc: Option<Box<Npc>>,
}

pub enum Role {
    /// Has no body here: it is about to arrive at this place, or is in a neighbouring region.
    Child {
        position: Vec3,
        look_at: Vec3,
    },
    Root(Box<Avatar>),
}

impl Presence {
    pub fn name(&self) -> String {
        format!("{} {}", self.first_name, self.last_name)
    }

    pub fn avatar(&self) -> Option<&Avatar> {
        match &self.role {
            Role::Root(avatar) => Some(avatar),
            Role::Child { .. } => None,
        }
    }

    pub fn avatar_mut(&mut self) -> Option<&mut Avatar> {
        match &mut self.role {
            Role::Root(avatar) => Some(avatar),
            Role::Child { .. } => None,
        }
    }

    pub fn move_child(&mut self, to: Vec3) {
        if let Role::Child { position, .. } = &mut self.role {
            *position = to;
        }
    }

    /// In this region's coordinates; a child's may lie outside it.
    pub fn position(&self) -> Vec3 {
        match &self.role {
            Role::Root(avatar) => avatar.position(),
            Role::Child { position, .. } => *position,
        }
    }
}

#[derive(Default)]
pub struct Presences {
    slots: Slots<Presence>,
    by_agent: FxHashMap<AgentId, usize>,
    npcs: Vec<AgentId>,
}

impl Presences {
    pub fn get(&self, agent: AgentId) -> Option<&Presence> {
        self.slots.get(self.slot_of(agent)?)
    }

    pub fn get_mut(&mut self, agent: AgentId) -> Option<&mut Presence> {
        self.slots.get_mut(self.slot_of(agent)?)
    }

    /// `None` for a child.
    pub fn avatar(&self, agent: AgentId) -> Option<&Avatar> {
        self.get(agent)?.avatar()
    }

    pub fn avatar_mut(&mut self, agent: AgentId) -> Option<&mut Avatar> {
        self.get_mut(agent)?.avatar_mut()
    }

    /// An index into [`by_slot`](Self::by_slot), which holds for the whole stay.
    pub fn slot_of(&self, agent: AgentId) -> Option<usize> {
        self.by_agent.get(&agent).copied()
    }

    pub fn by_slot(&self) -> &[Option<Presence>] {
        self.slots.as_slice()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Presence> {
        self.slots.values()
    }

    pub fn roots(&self) -> impl Iterator<Item = (&Presence, &Avatar)> {
        self.iter().filter_map(|presence| Some((presence, presence.avatar()?)))
    }

    /// The roots that are not NPCs.
    pub fn visitors(&self) -> impl Iterator<Item = (&Presence, &Avatar)> {
        self.roots().filter(|(presence, _)| !presence.is_npc())
    }

    /// The oldest first.
    pub fn npcs(&self) -> &[AgentId] {
        &self.npcs
    }

    /// People, with those who only look in, and no NPCs.
    pub fn count(&self) -> usize {
        self.by_agent.len() - self.npcs.len()
    }

    pub(super) fn par_avatars_mut(&mut self) -> impl ParallelIterator<Item = &mut Avatar> {
        self.slots.par_values_mut(LIGHT_GRAIN).filter_map(Presence::avatar_mut)
    }

    pub(super) fn insert(&mut self, presence: Presence) {
        self.npcs.extend(presence.is_npc().then_some(presence.agent));
        self.by_agent.insert(presence.agent, self.slots.insert(presence));
    }

    pub(super) fn remove(&mut self, agent: AgentId) -> Option<Presence> {
        self.npcs.retain(|&npc| npc != agent);
        self.slots.remove(self.by_agent.remove(&agent)?)
    }
}
