//! What a viewer would be showing of one region. Like a real one, it drops news of what it lacks.

use glam::Vec3;
use heartland::protocol::messages::*;
use heartland::protocol::object_update::{PCODE_AVATAR, Summary, Terse};
use heartland::protocol::terrain::{self, DecodedPatch};
use heartland::protocol::{Message, MessageId};
use region_format::{AssetId, LocalId, PrimFlags};
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;
use uuid::Uuid;

#[derive(Default)]
pub struct Picture {
    pub things: BTreeMap<LocalId, Thing>,
    /// The local ids of full and compressed updates, in order of arrival.
    pub arrivals: Vec<LocalId>,
    /// What it has been told to remove.
    pub kills: Vec<Uuid>,
    pub patches: BTreeMap<(u32, u32), DecodedPatch>,
    pub overlay: BTreeMap<i32, Vec<u8>>,
    by_id: HashMap<Uuid, LocalId>,
}

/// A prim or an avatar.
pub struct Thing {
    pub summary: Summary,
    pub flags: PrimFlags,
    pub animations: Vec<AssetId>,
    pub terse_updates: usize,
    heard_at: Instant,
    /// The region has shaken hands since, and may have restarted with other local ids.
    predates_handshake: bool,
}

impl Thing {
    /// Extrapolated, in its parent's frame.
    pub fn position(&self, now: Instant) -> Vec3 {
        let motion = &self.summary.motion;
        motion.position + motion.velocity * (now - self.heard_at).as_secs_f32()
    }
}

impl Picture {
    pub fn find(&self, id: impl Into<Uuid>) -> Option<&Thing> {
        self.things.get(self.by_id.get(&id.into())?)
    }

    pub fn prim_count(&self) -> usize {
        self.things.values().filter(|thing| thing.summary.pcode != PCODE_AVATAR).count()
    }

    pub(super) fn give_up(&mut self, id: Uuid) {
        if let Some(local_id) = self.by_id.remove(&id) {
            self.things.remove(&local_id);
        }
    }

    /// Gives the things that the message describes in full.
    pub(super) fn apply(&mut self, now: Instant, id: MessageId, blocks: &[u8]) -> Vec<Uuid> {
        let first_new = self.arrivals.len();
        match id {
            RegionHandshake::ID => {
                self.things.values_mut().for_each(|thing| thing.predates_handshake = true);
            }
            ObjectUpdate::ID => {
                for block in ObjectUpdate::decode(blocks).unwrap().object_data {
                    self.create(now, Summary::of_full(&block).unwrap(), block.update_flags);
                }
            }
            ObjectUpdateCompressed::ID => {
                for block in ObjectUpdateCompressed::decode(blocks).unwrap().object_data {
                    self.create(
                        now,
                        Summary::of_compressed(&block.data).unwrap(),
                        block.update_flags,
                    );
                }
            }
            ImprovedTerseObjectUpdate::ID => {
                for block in ImprovedTerseObjectUpdate::decode(blocks).unwrap().object_data {
                    let terse = Terse::decode(&block.data).unwrap();
                    if let Some(thing) = self.things.get_mut(&terse.local_id) {
                        (thing.summary.motion, thing.heard_at) = (terse.motion, now);
                        thing.terse_updates += 1;
                    }
                }
            }
            KillObject::ID => {
                for block in KillObject::decode(blocks).unwrap().object_data {
                    if let Some(id) = self.things.get(&block.id).map(|it| it.summary.full_id) {
                        self.give_up(id);
                        self.kills.push(id);
                    }
                }
            }
            AvatarAnimation::ID => {
                let message = AvatarAnimation::decode(blocks).unwrap();
                let mut things = self.things.values_mut();
                if let Some(avatar) = things.find(|it| it.summary.full_id == message.sender.id.0) {
                    avatar.animations =
                        message.animation_list.iter().map(|it| it.anim_id).collect();
                }
            }
            LayerData::ID => {
                let patches = terrain::decode(&LayerData::decode(blocks).unwrap()).unwrap();
                self.patches.extend(patches.into_iter().map(|patch| ((patch.x, patch.y), patch)));
            }
            ParcelOverlay::ID => {
                let chunk = ParcelOverlay::decode(blocks).unwrap().parcel_data;
                self.overlay.insert(chunk.sequence_id, chunk.data);
            }
            _ => {}
        }
        let described = self.arrivals[first_new..].iter().filter_map(|id| self.things.get(id));
        described.map(|thing| thing.summary.full_id).collect()
    }

    fn create(&mut self, now: Instant, summary: Summary, flags: u32) {
        assert_ne!(summary.local_id, LocalId(0));
        self.arrivals.push(summary.local_id);
        let (flags, heard_at) = (PrimFlags::from_bits_retain(flags), now);
        let id = summary.full_id;
        if let Some(old) = self.things.get(&summary.local_id).filter(|it| it.summary.full_id != id)
        {
            assert!(old.predates_handshake, "two things share a local id");
            self.give_up(old.summary.full_id);
        }
        if self.by_id.get(&id).is_some_and(|&old| old != summary.local_id) {
            self.give_up(id);
        }
        self.by_id.insert(id, summary.local_id);
        let (animations, terse_updates, predates_handshake) = Default::default();
        let thing =
            Thing { summary, flags, animations, terse_updates, heard_at, predates_handshake };
        let known = self.things.entry(summary.local_id).or_insert(thing);
        known.predates_handshake = false;
        (known.summary, known.flags, known.heard_at) = (summary, flags, heard_at);
    }
}
