//! What a viewer would be showing of one region. Like a real one, it drops news of what it lacks.

use glam::Vec3;
use heartland::protocol::messages::*;
use heartland::protocol::object_update::{PCODE_AVATAR, Summary, Terse};
use heartland::protocol::terrain::{self, DecodedPatch};
use heartland::protocol::{Message, MessageId};
use region_format::{AssetId, LocalId, PrimFlags};
use std::collections::BTreeMap;
use std::time::Instant;
use uuid::Uuid;

#[derive(Default)]
pub struct Picture {
    pub things: BTreeMap<LocalId, Thing>,
    /// The local ids of full and compressed updates, in order of arrival.
    pub arrivals: Vec<LocalId>,
    pub patches: BTreeMap<(u32, u32), DecodedPatch>,
    pub overlay: BTreeMap<i32, Vec<u8>>,
}

/// A prim or an avatar.
pub struct Thing {
    pub summary: Summary,
    pub flags: PrimFlags,
    pub animations: Vec<AssetId>,
    pub terse_updates: usize,
    heard_at: Instant,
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
        let id = id.into();
        self.things.values().find(|thing| thing.summary.full_id == id)
    }

    pub fn prim_count(&self) -> usize {
        self.things.values().filter(|thing| thing.summary.pcode != PCODE_AVATAR).count()
    }

    pub(super) fn apply(&mut self, now: Instant, id: MessageId, blocks: &[u8]) {
        match id {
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
                    self.things.remove(&block.id);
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
    }

    fn create(&mut self, now: Instant, summary: Summary, flags: u32) {
        assert_ne!(summary.local_id, LocalId(0));
        self.arrivals.push(summary.local_id);
        let (flags, heard_at) = (PrimFlags::from_bits_retain(flags), now);
        let thing = Thing { summary, flags, animations: Vec::new(), terse_updates: 0, heard_at };
        let known = self.things.entry(summary.local_id).or_insert(thing);
        assert_eq!(known.summary.full_id, summary.full_id, "two things share a local id");
        (known.summary, known.flags, known.heard_at) = (summary, flags, heard_at);
    }
}
