//! A person whom a region is to expect, and what names their stay.

use crate::protocol::CircuitCode;
use crate::services::AvatarName;
use glam::Vec3;
use region_format::{AgentId, RegionHandle, SessionId};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use uuid::Uuid;

/// How the place of arrival was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Last,
    Home,
    /// The person named the region and position.
    Chosen,
    /// Someone who is there offered it.
    Invited,
    /// The centre of the default region, for want of the place that was asked for.
    Default,
}

bitflags::bitflags! {
    /// With the wire's values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TeleportFlags: u32 {
        const VIA_LURE = 1 << 2;
        const VIA_LANDMARK = 1 << 3;
        const VIA_LOCATION = 1 << 4;
        const VIA_HOME = 1 << 5;
        const VIA_LOGIN = 1 << 7;
        const VIA_GODLIKE_LURE = 1 << 8;
        const GODLIKE = 1 << 9;
        const DISABLE_CANCEL = 1 << 11;
        const VIA_REGION_ID = 1 << 12;
        /// Without it a viewer stops flying.
        const IS_FLYING = 1 << 13;
    }
}

impl TeleportFlags {
    pub fn arrival(self) -> Arrival {
        if self.contains(Self::VIA_HOME) {
            Arrival::Home
        } else if self.intersects(Self::VIA_LURE | Self::VIA_GODLIKE_LURE) {
            Arrival::Invited
        } else {
            Arrival::Chosen
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Login,
    Teleport(TeleportFlags),
    /// To look in from a neighbour, as a child agent.
    Watch,
}

#[derive(Clone, Debug)]
pub struct NewAgent {
    pub id: AgentId,
    pub name: AvatarName,
    pub session: SessionId,
    pub secure_session: SessionId,
    pub circuit_code: CircuitCode,
    pub caps_path: CapsPath,
    pub purpose: Purpose,
    /// In the region's frame. A watcher's lies outside it. It may be under the ground, which only
    /// the region knows.
    pub position: Vec3,
    /// A level unit vector.
    pub look_at: Vec3,
    pub arrival: Arrival,
    /// The viewer's channel and version, as it states them.
    pub viewer: String,
    pub address: IpAddr,
    /// This machine's address for a viewer on its own side of the router. No peer is told it.
    pub nearby: Option<Ipv4Addr>,
    pub draw_distance: Option<f32>,
    /// In a teleport: the child agents that the destination takes over.
    pub children: Vec<ChildSeed>,
    pub tick: Option<Tick>,
    pub unread: Unread,
}

/// What a peer sent that means nothing to us, and goes on to the next region as it came.
pub type Unread = Arc<serde_json::Map<String, serde_json::Value>>;

/// The unguessable part of a seed capability's URL. Whoever creates an agent chooses it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CapsPath(String);

impl CapsPath {
    pub fn random() -> Self {
        Self(Uuid::new_v4().to_string())
    }

    /// A UUID, which older peers cut four characters short.
    pub fn new(text: &str) -> Option<Self> {
        let is_fit = |byte: u8| byte.is_ascii_hexdigit() || byte == b'-';
        ((32..=36).contains(&text.len()) && text.bytes().all(is_fit)).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Peers build this URL themselves, so its form is OpenSimulator's.
    pub fn seed_url(&self, server_uri: &str) -> String {
        format!("{}/CAPS/{}0000/", server_uri.trim_end_matches('/'), self.0)
    }

    pub fn of_seed(url_path: &str) -> Option<Self> {
        Self::new(url_path.strip_prefix("/CAPS/")?.trim_end_matches('/').strip_suffix("0000")?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChildSeed {
    pub region: RegionHandle,
    pub caps_path: CapsPath,
}

/// Orders the calls made for one person, which the network may not. Only Heartland sends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tick(pub u64);

impl Tick {
    /// More than a region counts in the time that it might wrongly think that it has the person.
    const STAY: u64 = 1 << 16;

    /// Where the count of a new stay begins. After a region that does not count, the clock puts it
    /// beyond every earlier one.
    pub fn on_arrival(handed: Option<Self>) -> Self {
        let millis = std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        Self(handed.map_or(millis * Self::STAY, |tick| tick.0.saturating_add(Self::STAY)))
    }

    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}
