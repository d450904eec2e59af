//! What one region tells another of an avatar.

use super::{ChildSeed, Tick, Unread, Version};
use crate::services::{Appearance, Worn};
use glam::{Quat, Vec3};
use region_format::{AgentId, AssetId, GroupId, ItemId, Object, PrimId};
use region_format::{RegionHandle, RegionId, SessionId};
use std::sync::Arc;

/// Where someone is and how much they want to see, in the frame of one region.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub position: Vec3,
    pub velocity: Vec3,
    pub camera: Vec3,
    pub draw_distance: f32,
    /// Bits a second, in the order of `AgentThrottle`, once their viewer has said.
    pub throttles: Option<[f32; 7]>,
}

#[derive(Clone, Debug)]
pub struct AgentPosition {
    pub agent: AgentId,
    pub session: SessionId,
    pub tick: Option<Tick>,
    /// The sender, whose frame `view` is in.
    pub region: RegionHandle,
    pub view: Viewpoint,
}

/// All that makes an avatar go on in another region as it was.
#[derive(Clone, Debug)]
pub struct AgentState {
    pub agent: AgentId,
    pub session: SessionId,
    pub tick: Option<Tick>,
    pub origin: RegionId,
    /// The protocol that it is to be sent in.
    pub version: Version,
    pub manner: Manner,
    /// The origin wants [`Call::ReleaseAgent`](super::Call::ReleaseAgent) after the arrival.
    pub wants_release: bool,
    /// In the destination's frame.
    pub view: Viewpoint,
    /// A sitter's is in the frame of the seat's root prim.
    pub body_rotation: Quat,
    pub control_flags: u32,
    pub always_run: bool,
    pub god_level: u8,
    pub active_group: Option<ActiveGroup>,
    pub seat: Option<Perch>,
    pub controllers: Vec<Controller>,
    /// The animation that shows how it is moving, or nil if a script has stopped that.
    pub gait: AssetId,
    /// Each with the prim that started it, or nil.
    pub animations: Vec<(AssetId, PrimId)>,
    /// By OpenSimulator's name for the state, such as "WALK".
    pub animation_overrides: Vec<(String, AssetId)>,
    pub appearance: Option<Appearance>,
    pub hover_height: f32,
    pub wearables: Vec<Worn>,
    pub attachments: Vec<Carried>,
    /// In a crossing: the child agents that the destination takes over.
    pub children: Vec<ChildSeed>,
    pub unread: Unread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Crossing {
        had_child: bool,
    },
    /// The answer waits until the avatar has arrived.
    Teleport,
    /// Before protocol 0.2 the answer comes first, and then the viewer is sent on.
    LegacyTeleport,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveGroup {
    pub id: GroupId,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perch {
    pub prim: PrimId,
    /// In the frame of the root prim.
    pub offset: Vec3,
    pub on_target: bool,
}

/// A script that has taken some of the viewer's keys. The sets are of `CONTROL_` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Controller {
    pub object: PrimId,
    pub item: ItemId,
    /// These do not move the avatar.
    pub withheld: u32,
    /// These raise events.
    pub heard: u32,
}

/// An attachment. Its root's position is the offset from its point.
#[derive(Clone, Debug)]
pub struct Carried {
    pub item: ItemId,
    pub point: u8,
    pub object: Arc<Object>,
    /// It differs from its item.
    pub unsaved: bool,
}
