//! What one viewer has been told of each avatar, and which it hears of next.

use super::drift::PROMPT_METRES;
use super::encoded_avatars::{EncodedAvatars, full_update};
use super::eye::Eye;
use super::outlet::{Cargo, Outlet};
use super::stamp::Stamp;
use crate::net::{Category, Transmit};
use crate::protocol::messages::{ImprovedTerseObjectUpdate, ObjectUpdate};
use crate::protocol::{Message, zero_code};
use crate::scene::land::Room;
use crate::scene::{ObjectSlot, Scene};
use region_format::LocalId;

/// About three packets. In a dense crowd it is this that bounds the cost of a viewer.
const MAX_MOTIONS_PER_FRAME: usize = 60;
/// However narrow the throttle, the viewer's own avatar and the nearest few keep moving.
const MIN_MOTIONS_PER_FRAME: usize = 4;
const TERSE_BYTES: usize = 56;
const MAX_DETAILS_PER_FRAME: usize = 24;
/// A full update, an appearance and a list of animations.
const DETAILS_BYTES: usize = 600;
/// When not all can be sent, an avatar's turn comes round this much later for each metre away.
const FRAMES_PER_METRE: f32 = 0.5;

#[derive(Default)]
pub struct SeenAvatars {
    by_slot: Vec<Seen>,
    motions: Vec<Candidate>,
    details: Vec<Candidate>,
    /// The avatars that were sent, and those that were taken away, whose attachments must follow.
    pub shown: Vec<u32>,
    pub hidden: Vec<u32>,
    /// The seats of sitters whom the viewer has yet to see get up.
    pub vacated: Vec<LocalId>,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// The avatar that the viewer may be showing.
    local_id: Option<LocalId>,
    /// The seat that it shows it on.
    parent: Option<LocalId>,
    motion: Stamp,
    details: Stamp,
}

/// The earliest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    due: Stamp,
    slot: u32,
}

impl SeenAvatars {
    /// Lists the avatars of which the viewer's picture is out of date. Those outside its `room`
    /// are taken away, and come again in full when they share one. A sitter waits until the viewer
    /// `has_seat`.
    pub fn notice(
        &mut self,
        all: &EncodedAvatars,
        eye: &Eye,
        room: Option<Room>,
        kills: &mut Vec<LocalId>,
        mut has_seat: impl FnMut(ObjectSlot) -> bool,
    ) {
        self.by_slot.resize(all.glances.len(), Seen::default());
        self.motions.clear();
        self.details.clear();
        self.vacated.clear();
        for (slot, (seen, glance)) in (0..).zip(self.by_slot.iter_mut().zip(&all.glances)) {
            if room.is_some_and(|room| room != glance.room) {
                self.hidden.extend(seen.local_id.map(|_| slot));
                kills.extend(std::mem::take(seen).local_id);
                continue;
            }
            if seen.local_id.is_some() && seen.local_id != glance.local_id {
                kills.extend(std::mem::take(seen).local_id);
            }
            // A terse update cannot change a parent, and would be read in the wrong frame.
            let same_frame = seen.parent == glance.seat.map(|(_, root)| root);
            if !same_frame {
                self.vacated.extend(seen.parent);
            }
            let moved = glance.motion.latest > seen.motion && seen.local_id.is_some() && same_frame;
            let changed =
                glance.details > seen.details && glance.seat.is_none_or(|(seat, _)| has_seat(seat));
            if !moved && !changed {
                continue;
            }
            let metres = eye.distance(glance.position);
            let after = |stamp: Stamp| stamp.plus_frames(metres * FRAMES_PER_METRE);
            if changed {
                self.details.push(Candidate { due: after(Stamp::NEVER), slot });
            }
            if moved && glance.motion.at_distance(metres) > seen.motion {
                let own = glance.position == eye.body;
                let prompt = metres <= PROMPT_METRES && glance.motion.deliberate > seen.motion;
                let due = after(if own || prompt { Stamp::NEVER } else { seen.motion });
                self.motions.push(Candidate { due, slot });
            }
        }
    }

    /// Spends about `bytes` at most on avatars that have moved.
    pub fn send_motions(
        &mut self,
        all: &EncodedAvatars,
        bytes: usize,
        frame: Stamp,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        let count = (bytes / TERSE_BYTES).clamp(MIN_MOTIONS_PER_FRAME, MAX_MOTIONS_PER_FRAME);
        for &Candidate { slot, .. } in earliest(&mut self.motions, count) {
            let Some(avatar) = all.get(slot as usize) else { continue };
            let kind = ImprovedTerseObjectUpdate::ID;
            if !outlet.pack(kind, &avatar.terse_block, Cargo::AvatarMotion(slot)) {
                return;
            }
            self.by_slot[slot as usize].motion = frame;
        }
    }

    /// Spends about `bytes` at most on avatars that are new to the viewer or have changed.
    pub fn send_details(
        &mut self,
        all: &EncodedAvatars,
        scene: &Scene,
        bytes: usize,
        frame: Stamp,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        let count = bytes.div_ceil(DETAILS_BYTES).min(MAX_DETAILS_PER_FRAME);
        let chosen = earliest(&mut self.details, count);
        let (mut plain, mut coded) = (Vec::new(), Vec::new());
        // Full updates share packets, so they all go first.
        let with_body = chosen.iter().take_while(|&&Candidate { slot, .. }| {
            let seen = &mut self.by_slot[slot as usize];
            let presence = scene.presences.by_slot()[slot as usize].as_ref();
            let root = presence.and_then(|presence| Some((presence, presence.avatar()?)));
            let Some(((presence, avatar), encoded)) = root.zip(all.get(slot as usize)) else {
                return true;
            };
            if encoded.body_changed_at > seen.details {
                plain.clear();
                coded.clear();
                full_update(presence, avatar).write_full_block(&mut plain);
                zero_code::encode(&plain, &mut coded);
                if !outlet.pack(ObjectUpdate::ID, &coded, Cargo::Avatar(slot)) {
                    return false;
                }
                (seen.local_id, seen.motion) = (Some(avatar.local_id), frame);
                seen.parent = avatar.seat().map(|seat| seat.root);
            }
            true
        });
        for &Candidate { slot, .. } in &chosen[..with_body.count()] {
            let had = std::mem::replace(&mut self.by_slot[slot as usize].details, frame);
            self.shown.push(slot);
            for payload in all.get(slot as usize).into_iter().flat_map(|a| a.details_after(had)) {
                outlet.send(Category::Task, payload, [Cargo::Avatar(slot)]);
            }
        }
    }

    pub fn repeat(&mut self, slot: usize) {
        if let Some(seen) = self.by_slot.get_mut(slot) {
            seen.details = Stamp::NEVER;
        }
    }

    pub fn repeat_motion(&mut self, slot: usize) {
        if let Some(seen) = self.by_slot.get_mut(slot) {
            seen.motion = Stamp::NEVER;
        }
    }

    pub fn slot_of(&self, id: LocalId) -> Option<usize> {
        self.by_slot.iter().position(|seen| seen.local_id == Some(id))
    }
}

fn earliest(candidates: &mut Vec<Candidate>, count: usize) -> &[Candidate] {
    if candidates.len() > count {
        candidates.select_nth_unstable(count);
        candidates.truncate(count);
    }
    candidates.sort_unstable();
    candidates
}
