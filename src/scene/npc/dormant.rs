//! NPCs while their region sleeps, when there is no scene to hold them.

use crate::scene::locomotion::Controls;
use crate::scene::{Animations, AttachmentPoint, Presence, Scene};
use glam::{Quat, Vec3};
use region_format::{AgentId, ItemId, Object, PrimId};
use std::sync::Arc;

pub struct DormantNpc {
    /// As a child, at its place.
    presence: Presence,
    title: String,
    controls: Controls,
    animations: Animations,
    seat: Option<(PrimId, (Vec3, Quat))>,
    worn: Vec<(ItemId, AttachmentPoint, Arc<Object>)>,
}

impl Scene {
    /// The states of their attachments' scripts must have been stored.
    pub fn take_npcs(&mut self) -> Vec<DormantNpc> {
        let all = self.presences.npcs().to_vec();
        all.into_iter().filter_map(|agent| self.take_npc(agent)).collect()
    }

    fn take_npc(&mut self, agent: AgentId) -> Option<DormantNpc> {
        let avatar = self.presences.avatar(agent)?;
        let (title, animations) = (avatar.title.clone(), avatar.animations.clone());
        let (controls, position) = (avatar.controls, avatar.position());
        let seat = self.perch(agent).map(|(prim, pose, _)| (prim, pose));
        let worn = self.attachments(agent).iter();
        let worn =
            worn.filter_map(|it| Some((it.item, it.point, self.objects.get(it.slot)?.clone())));
        let worn = worn.collect();
        self.make_child(agent, position);
        let presence = self.presences.remove(agent)?;
        Some(DormantNpc { presence, title, controls, animations, seat, worn })
    }

    pub fn restore_npc(&mut self, dormant: DormantNpc) {
        let DormantNpc { presence, title, controls, animations, seat, worn } = dormant;
        let (agent, position) = (presence.agent, presence.position());
        self.add_presence(presence);
        self.make_root(agent);
        // It stood there before, though a mesh around it counts as a solid box until it is loaded.
        self.place_avatar(agent, position);
        if let Some((prim, pose)) = seat {
            self.reseat(agent, prim, pose);
        }
        if let Some(avatar) = self.presences.avatar_mut(agent) {
            (avatar.title, avatar.controls, avatar.animations) = (title, controls, animations);
        }
        for (item, point, object) in worn {
            // What fitted before fits again.
            let _ = self.wear_carried(agent, (item, Some(point)), &object, false);
        }
    }
}
