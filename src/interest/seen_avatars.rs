//! What one viewer has been told of each avatar, and which it hears of next.

use super::attention::Attention;
use super::drift::{CLOSE_METRES, PROMPT_METRES};
use super::encoded_avatars::{EncodedAvatars, Glance, full_update};
use super::eye::Eye;
use super::outlet::{Cargo, Outlet};
use super::stamp::Stamp;
use crate::net::{Category, Transmit};
use crate::protocol::messages::{ImprovedTerseObjectUpdate, ObjectUpdate};
use crate::protocol::{Message, zero_code};
use crate::scene::land::Room;
use crate::scene::{ObjectSlot, Scene};
use region_format::LocalId;

const MOTIONS_IN_PACKET: usize = 18;
/// In a dense crowd it is this that bounds the cost of a viewer.
const MAX_MOTIONS_PER_FRAME: usize = 3 * MOTIONS_IN_PACKET;
/// Beyond these, turns wait for the sweep. A longer list would make a slow frame slower still.
const MAX_TURNS_PUT_OFF: usize = MAX_MOTIONS_PER_FRAME;
/// A few small corrections to distant avatars wait this long for a packet that is going anyway.
const MOST_FRAMES_HELD: u8 = 2;
/// However narrow the throttle, the viewer's own avatar and the nearest few keep moving.
const MIN_MOTIONS_PER_FRAME: usize = 4;
const TERSE_BYTES: usize = 64;
const MAX_DETAILS_PER_FRAME: usize = 24;
/// A full update, an appearance and a list of animations.
const DETAILS_BYTES: usize = 600;
/// When not all can be sent, an avatar's details come this much later for each metre away.
const FRAMES_PER_METRE: f32 = 0.5;
/// Keeps the very nearest from taking every motion that can be sent.
const ARMS_LENGTH_METRES: f32 = 2.0;

#[derive(Default)]
pub struct SeenAvatars {
    by_slot: Vec<Seen>,
    /// As of when the viewer knows each one's motion, apart from the rest since it is read far more.
    /// It is `ALWAYS` while a terse update would mean nothing to the viewer.
    motion_known: Vec<Stamp>,
    /// Those of which more than the motion may be out of date.
    unsettled: Vec<u32>,
    /// The room that the viewer was confined to in the last frame.
    room: Option<Room>,
    attention: Attention,
    /// Those that are looked at again in the next frame, whether it is their turn or not.
    put_off: Vec<u32>,
    /// Some motion is the viewer's own, close by, or a turn.
    has_pressing_news: bool,
    frames_held: u8,
    /// The viewer's own motion and others' turns, which go first, the nearest before the rest.
    turns: Vec<Candidate>,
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
    details: Stamp,
    is_unsettled: bool,
    /// Since when its details have been waiting.
    waits_since: Option<Stamp>,
}

/// The earliest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    fn new(since: Stamp, metres: f32, slot: u32) -> Self {
        Self(
            u64::from(since.plus_frames(metres * FRAMES_PER_METRE).number()) << 32
                | u64::from(slot),
        )
    }

    /// When not all motions can be sent, one that is twice as far is sent half as often.
    fn neglected(known: Stamp, frame: Stamp, metres: f32, slot: u32) -> Self {
        let frames = frame.number().saturating_sub(known.number()) as f32;
        // The bits of positive floats are in the order of their values.
        let rank = ((metres + ARMS_LENGTH_METRES) / (frames + 1.0)).to_bits();
        Self(u64::from(rank) << 32 | u64::from(slot))
    }

    fn slot(self) -> u32 {
        self.0 as u32
    }
}

/// A turn, a start or a stop that a viewer so far away is to hear of before anything else.
fn is_prompt(glance: &Glance, metres: f32, known: Stamp) -> bool {
    (metres <= PROMPT_METRES) & (glance.motion.deliberate > known)
}

impl SeenAvatars {
    /// Lists the avatars of which the viewer's picture is out of date. Those outside its `room`
    /// are taken away, and come again in full when they share one. A sitter waits until the viewer
    /// `has_seat`.
    pub fn notice(
        &mut self,
        (all, frame): (&EncodedAvatars, Stamp),
        eye: &Eye,
        room: Option<Room>,
        kills: &mut Vec<LocalId>,
        mut has_seat: impl FnMut(ObjectSlot) -> bool,
    ) {
        let (known, slots) = (self.by_slot.len(), all.glances.len());
        self.by_slot.resize(slots, Seen::default());
        self.motion_known.resize(slots, Stamp::ALWAYS);
        let first_unknown = if std::mem::replace(&mut self.room, room) == room { known } else { 0 };
        (first_unknown as u32..slots as u32)
            .chain(all.changed.iter().copied())
            .for_each(|it| self.unsettle(it));

        self.details.clear();
        self.vacated.clear();
        self.unsettled.retain(|&slot| {
            let (seen, glance) = (&mut self.by_slot[slot as usize], &all.glances[slot as usize]);
            let motion_known = &mut self.motion_known[slot as usize];
            let is_hidden = room.is_some_and(|room| room != glance.room);
            if is_hidden || seen.local_id.is_some() && seen.local_id != glance.local_id {
                self.hidden.extend(seen.local_id.filter(|_| is_hidden).map(|_| slot));
                kills.extend(std::mem::take(seen).local_id);
                *motion_known = Stamp::ALWAYS;
            }
            seen.is_unsettled = !is_hidden && glance.details > seen.details;
            seen.waits_since = seen.is_unsettled.then(|| seen.waits_since.unwrap_or(frame));
            if let Some(since) = seen.waits_since {
                let seat = all.get(slot as usize).and_then(|avatar| avatar.seat);
                // A terse update cannot change a parent, and would be read in the wrong frame.
                if seen.parent != seat.map(|(_, root)| root) {
                    self.vacated.extend(seen.parent);
                    *motion_known = Stamp::ALWAYS;
                }
                if seat.is_none_or(|(seat, _)| has_seat(seat)) {
                    self.details.push(Candidate::new(since, eye.distance(glance.position), slot));
                }
            }
            seen.is_unsettled
        });
        self.notice_motions(all, frame, eye);
    }

    fn notice_motions(&mut self, all: &EncodedAvatars, frame: Stamp, eye: &Eye) {
        let Self { turns, motions, motion_known, attention, put_off: slots, .. } = self;
        let is_within = |slot: u32, metres: f32| {
            let glance = &all.glances[slot as usize];
            glance.local_id.is_some() & (eye.distance_squared(glance.position) <= metres * metres)
        };
        if attention.pass(all.glances.len(), is_within, |slot| slots.push(slot)) {
            slots.drain(..slots.len() - all.glances.len());
        } else {
            slots.extend(&all.turned);
        }
        // Whether one is stale cannot be foreseen, and a branch for it would cost more than the rest.
        let mut stale = 0;
        for index in 0..slots.len() {
            let slot = slots[index];
            let glance = &all.glances[slot as usize];
            let changed = glance.motion.at_squared_distance(eye.distance_squared(glance.position));
            slots[stale] = slot;
            stale += usize::from(changed > motion_known[slot as usize]);
        }
        turns.clear();
        motions.clear();
        let mut any_is_close = false;
        for slot in slots.drain(..).take(stale) {
            let (glance, known) = (&all.glances[slot as usize], motion_known[slot as usize]);
            let metres = eye.distance(glance.position);
            any_is_close |= metres <= CLOSE_METRES;
            if (glance.position == eye.body) | is_prompt(glance, metres, known) {
                turns.push(Candidate::new(Stamp::NEVER, metres, slot));
            } else {
                motions.push(Candidate::neglected(known, frame, metres, slot));
            }
        }
        self.has_pressing_news = any_is_close || !turns.is_empty();
    }

    /// Spends about `bytes` at most on avatars that have moved.
    pub fn send_motions(
        &mut self,
        (all, eye): (&EncodedAvatars, &Eye),
        bytes: usize,
        frame: Stamp,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        let can_wait =
            !self.has_pressing_news && (1..MOTIONS_IN_PACKET).contains(&self.motions.len());
        if can_wait && self.frames_held < MOST_FRAMES_HELD {
            self.frames_held += 1;
            return self.put_motions_off();
        }
        self.frames_held = 0;
        let room = (bytes / TERSE_BYTES).clamp(MIN_MOTIONS_PER_FRAME, MAX_MOTIONS_PER_FRAME);
        let Self { turns, motions, motion_known, put_off, .. } = self;
        in_order(turns);
        // Turns must not take all the room for ever. Those that do not fit take their chance with
        // the rest, where waiting counts: by distance alone, the furthest would never be sent.
        let (first, late) = turns.split_at(turns.len().min(room - room / 4));
        motions.extend(late.iter().map(|turn| {
            let (slot, index) = (turn.slot(), turn.slot() as usize);
            let metres = eye.distance(all.glances[index].position);
            Candidate::neglected(motion_known[index], frame, metres, slot)
        }));
        in_order(motions);
        for slot in first.iter().chain(&*motions).take(room).map(|candidate| candidate.slot()) {
            let Some(avatar) = all.get(slot as usize) else { continue };
            let (kind, cargo) = (ImprovedTerseObjectUpdate::ID, Cargo::AvatarMotion(slot));
            if !outlet.pack(kind, &avatar.terse_block, cargo) {
                break;
            }
            motion_known[slot as usize] = frame;
        }
        let slots = turns.iter().map(|turn| turn.slot());
        let unsent = slots.filter(|&slot| motion_known[slot as usize] != frame);
        put_off.extend(unsent.take(MAX_TURNS_PUT_OFF));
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
        let with_body = chosen.iter().take_while(|candidate| {
            let slot = candidate.slot();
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
                (seen.local_id, self.motion_known[slot as usize]) = (Some(avatar.local_id), frame);
                seen.parent = avatar.seat().map(|seat| seat.root);
            }
            true
        });
        for slot in chosen[..with_body.count()].iter().map(|candidate| candidate.slot()) {
            let had = std::mem::replace(&mut self.by_slot[slot as usize].details, frame);
            self.by_slot[slot as usize].waits_since = None;
            self.shown.push(slot);
            for payload in all.get(slot as usize).into_iter().flat_map(|a| a.details_after(had)) {
                outlet.send(Category::Task, payload, [Cargo::Avatar(slot)]);
            }
        }
    }

    /// Keeps the most pressing of this frame's motions for the next.
    pub fn put_motions_off(&mut self) {
        in_order(&mut self.turns);
        in_order(&mut self.motions);
        let most_pressing = self.turns.iter().chain(&self.motions).take(MAX_MOTIONS_PER_FRAME);
        self.put_off.extend(most_pressing.map(|candidate| candidate.slot()));
    }

    pub fn has_details_to_send(&self) -> bool {
        !self.details.is_empty()
    }

    pub fn repeat(&mut self, slot: usize) {
        if let Some(seen) = self.by_slot.get_mut(slot) {
            seen.details = Stamp::NEVER;
            self.unsettle(slot as u32);
        }
    }

    fn unsettle(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.by_slot[slot as usize].is_unsettled, true) {
            self.unsettled.push(slot);
        }
    }

    pub fn repeat_motion(&mut self, slot: usize) {
        if let Some(known) = self.motion_known.get_mut(slot).filter(|it| **it != Stamp::ALWAYS) {
            *known = Stamp::NEVER;
        }
    }

    pub fn slot_of(&self, id: LocalId) -> Option<usize> {
        self.by_slot.iter().position(|seen| seen.local_id == Some(id))
    }
}

/// An avatar may have been looked at for several reasons.
fn in_order(candidates: &mut Vec<Candidate>) {
    candidates.sort_unstable();
    candidates.dedup();
}

fn earliest(candidates: &mut Vec<Candidate>, count: usize) -> &[Candidate] {
    if candidates.len() > count {
        candidates.select_nth_unstable(count);
        candidates.truncate(count);
    }
    candidates.sort_unstable();
    candidates
}
