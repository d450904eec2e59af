//! Who or what set off a touch, a sensor or a collision, as it was at that moment.

use super::Library;
use super::outcome::list;
use crate::scene::{ObjectSlot, Presence, Scene};
use crate::script::{List, Value};
use glam::{Quat, Vec3};
use region_format::{AgentId, GroupId, PrimFlags};
use uuid::Uuid;

/// In `llDetectedType`.
pub const AGENT: i32 = 1;
pub const ACTIVE: i32 = 2;
pub const PASSIVE: i32 = 4;
pub const SCRIPTED: i32 = 8;
pub const NPC: i32 = 32;
const NO_COORDINATES: Vec3 = Vec3::new(-1.0, -1.0, 0.0);

/// In the order of [`Detected::values`]. Events are stored with these, so the order is for ever.
const FUNCTIONS: [&str; 16] = [
    "llDetectedKey",
    "llDetectedName",
    "llDetectedOwner",
    "llDetectedType",
    "llDetectedPos",
    "llDetectedRot",
    "llDetectedVel",
    "llDetectedGroup",
    "llDetectedLinkNumber",
    "llDetectedGrab",
    "llDetectedTouchFace",
    "llDetectedTouchST",
    "llDetectedTouchUV",
    "llDetectedTouchPos",
    "llDetectedTouchNormal",
    "llDetectedTouchBinormal",
];

#[derive(Clone, Default)]
pub struct Detected {
    pub key: Uuid,
    pub name: String,
    pub owner: AgentId,
    pub kind: i32,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// It is in the group of the prim that detects it.
    pub shares_group: bool,
    /// Of the prim that was touched or hit.
    pub link_number: i32,
    pub grab: Vec3,
    pub spot: Option<Spot>,
}

/// Where on a prim a touch was.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub face: i32,
    pub on_face: Vec3,
    pub on_texture: Vec3,
    pub position: Vec3,
    pub normal: Vec3,
    pub binormal: Vec3,
}

pub(super) fn register(library: &mut Library) {
    for (field, name) in FUNCTIONS.into_iter().enumerate() {
        library.read(name, move |_, given| {
            let mut each = given.detected.chunks_exact(FUNCTIONS.len());
            let found = usize::try_from(given.integer(0)).ok().and_then(|index| each.nth(index));
            found.map_or_else(
                || Detected::default().values().swap_remove(field),
                |it| it[field].clone(),
            )
        });
    }
}

impl Detected {
    /// `group` is that of the prim that detects them.
    pub fn person(person: &Presence, group: GroupId) -> Self {
        let velocity = person.avatar().map_or(Vec3::ZERO, |avatar| avatar.velocity());
        let kind = if person.is_npc() { NPC } else { AGENT };
        Self {
            key: person.agent.0,
            name: person.name(),
            owner: person.agent,
            kind: if velocity == Vec3::ZERO { kind } else { kind | ACTIVE },
            position: person.position(),
            rotation: person.avatar().map_or(Quat::IDENTITY, |avatar| avatar.rotation()),
            velocity,
            shares_group: person.standing.active_group == group.non_nil(),
            ..Self::default()
        }
    }

    pub fn object(scene: &Scene, slot: ObjectSlot, group: GroupId) -> Option<Self> {
        let (object, motion) = (scene.objects().get(slot)?, scene.objects().table().motion(slot)?);
        let (root, is_scripted) = (object.root(), object.has_scripts());
        let is_active =
            motion.velocity != Vec3::ZERO || is_scripted && root.flags.contains(PrimFlags::PHYSICS);
        Some(Self {
            key: root.id.0,
            name: root.name.clone(),
            owner: root.owner,
            kind: if is_active { ACTIVE } else { PASSIVE } | if is_scripted { SCRIPTED } else { 0 },
            position: motion.position,
            rotation: motion.rotation,
            velocity: motion.velocity,
            shares_group: root.group == group,
            ..Self::default()
        })
    }

    fn values(self) -> Vec<Value> {
        let nowhere = Spot {
            face: -1,
            on_face: NO_COORDINATES,
            on_texture: NO_COORDINATES,
            ..Spot::default()
        };
        let Spot { face, on_face, on_texture, position, normal, binormal } =
            self.spot.unwrap_or(nowhere);
        let who = list![self.key, self.name, self.owner, self.kind];
        let motion = list![self.position, self.rotation, self.velocity];
        let contact = list![self.shares_group, self.link_number, self.grab];
        [who, motion, contact, list![face, on_face, on_texture, position, normal, binormal]]
            .concat()
    }

    /// For [`Event::detecting`](crate::script::Event::detecting).
    pub fn list(all: impl IntoIterator<Item = Self>) -> List {
        all.into_iter().flat_map(Self::values).collect()
    }
}
