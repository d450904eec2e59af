//! Which objects one viewer has, and in what order it gets the rest.

use super::backlog::Backlog;
use super::encoded_objects::{EncodedObject, EncodedObjects};
use super::eye::Eye;
use super::grid::Bounds;
use super::outlet::{Cargo, Outlet};
use super::stamp::Stamp;
use crate::net::{Category, Payload, Transmit};
use crate::protocol::messages::ImprovedTerseObjectUpdate;
use crate::protocol::{Message, object_animations, pbr, zero_code};
use crate::scene::{ObjectSlot, Presence, Scene, Standing};
use crate::settings::Prioritization;
use region_format::{LocalId, Prim, PrimFlags};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The surroundings are searched this far beyond the draw distance, and again once the eye has
/// moved as far, so nothing within the draw distance is ever missed.
const SEARCH_MARGIN_METRES: f32 = 16.0;
/// How long an object may be put off for each of its own radii (plus a metre) that it is away.
/// What has waited that long goes before anything new, so nothing starves.
const FRAMES_PER_RADIUS: f32 = 4.0;
/// What is made this near goes first, so that a builder need not wait for the scene to load.
const MADE_NEARBY_METRES: f32 = 32.0;
/// About three packets, however much is moving.
const MAX_MOTIONS_PER_FRAME: usize = 72;
/// However narrow the throttle, the nearest few bodies keep moving.
const MIN_MOTIONS_PER_FRAME: usize = 4;
const TERSE_BYTES: usize = 48;
/// When not all can be sent, a body's turn comes round this much later for each metre away.
const FRAMES_PER_METRE: f32 = 0.5;

#[derive(Default)]
pub struct SeenObjects {
    by_slot: Vec<Seen>,
    queue: BinaryHeap<Reverse<Waiting>>,
    /// An object that did not fit in the last frame.
    unfinished: Option<Progress>,
    /// Bodies that the viewer is moving wrongly, and since when.
    astray: Vec<(Stamp, ObjectSlot)>,
    searched_from: Option<Eye>,
    /// What the flags that the viewer has were worked out from.
    standing: Standing,
    /// New roots that the viewer is to select, until it says that it has.
    pub to_select: Vec<LocalId>,
    /// It has prims of this region in its cache, so it is asked before it is sent one.
    pub has_cache: bool,
    /// Prims that it has asked for.
    missed: Backlog,
    /// Prims whose material overrides or animations are still to follow them.
    sequels: Backlog,
    plain: Vec<u8>,
    coded: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// Prims that changed after this are still to be sent.
    as_of: Stamp,
    /// The viewer may hold some of it, and so must hear of its changes and its end.
    held: bool,
    queued: bool,
    /// It is at the head of the queue, as a seat.
    demanded: bool,
    astray: bool,
    /// It is worn by an avatar that the viewer has, where the viewer may see it.
    invited: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    due: Stamp,
    slot: ObjectSlot,
    since: Stamp,
}

struct Progress {
    slot: ObjectSlot,
    next_prim: usize,
    had: Stamp,
}

impl Seen {
    fn forget(&mut self) {
        (self.as_of, self.held, self.invited) = (Stamp::NEVER, false, false);
    }
}

impl Waiting {
    fn new(slot: ObjectSlot, since: Stamp, bounds: Bounds, eye: &Eye) -> Reverse<Self> {
        let radii = match eye.prioritization {
            Prioritization::ApparentSize => eye.distance(bounds.centre) / (bounds.radius + 1.0),
            Prioritization::Distance => eye.distance(bounds.centre),
        };
        Reverse(Self { due: since.plus_frames(radii * FRAMES_PER_RADIUS), slot, since })
    }
}

fn is_in_range(bounds: Bounds, eye: &Eye) -> bool {
    eye.distance(bounds.centre) - bounds.radius <= eye.draw_distance + SEARCH_MARGIN_METRES
}

impl SeenObjects {
    pub fn is_up_to_date(&self) -> bool {
        self.queue.is_empty()
            && self.unfinished.is_none()
            && self.missed.is_empty()
            && self.sequels.is_empty()
    }

    /// Takes in this frame's changes and the eye's movement. It must be called in every frame.
    pub fn notice(
        &mut self,
        all: &EncodedObjects,
        eye: &Eye,
        frame: Stamp,
        kills: &mut Vec<LocalId>,
    ) {
        self.by_slot.resize(all.slot_count(), Seen::default());
        let held = all.removed.iter().filter(|(slot, _)| self.by_slot[slot.index()].held);
        kills.extend(held.map(|&(_, prim)| prim));
        let inherited = all.regrouped.iter().filter(|(from, _)| self.by_slot[from.index()].held);
        for to in inherited.map(|&(_, to)| to).collect::<Vec<_>>() {
            self.by_slot[to.index()].held = true;
        }

        for &slot in &all.changed {
            let seen = &mut self.by_slot[slot.index()];
            if let Some(progress) = self.unfinished.take_if(|progress| progress.slot == slot) {
                // Its prims may have changed places.
                seen.as_of = seen.as_of.min(progress.had);
            }
            let searched = self.searched_from.as_ref().unwrap_or(eye);
            match all.get(slot) {
                None => seen.forget(),
                Some(object) if object.is_worn && object.since == frame => seen.forget(),
                Some(object)
                    if object.since == frame
                        && eye.distance(object.bounds.centre) <= MADE_NEARBY_METRES =>
                {
                    self.repeat(slot);
                }
                Some(object) if seen.held || is_in_range(object.bounds, searched) => {
                    self.enqueue(slot, object.bounds, eye, frame);
                }
                Some(_) => {}
            }
        }
        for &slot in &all.stirred {
            let Some(object) = all.get(slot) else { continue };
            let stale = |metres| Some(object.body.as_ref()?.drift.staleness.at_distance(metres));
            if !self.by_slot[slot.index()].held {
                if is_in_range(object.bounds, self.searched_from.as_ref().unwrap_or(eye)) {
                    self.enqueue(slot, object.bounds, eye, frame);
                }
            } else if stale(eye.distance(object.bounds.centre)) == Some(frame) {
                self.note_astray(slot, frame);
            }
        }
        if self.searched_from.is_none_or(|from| eye.reach_beyond(&from) > SEARCH_MARGIN_METRES) {
            self.search(all, eye, frame);
        }
    }

    /// Puts what waits in the order that it has from here.
    pub fn rank(&mut self, all: &EncodedObjects, eye: &Eye) {
        let mut waiting = std::mem::take(&mut self.queue).into_vec();
        for entry in waiting.iter_mut().filter(|entry| entry.0.since != Stamp::NEVER) {
            if let Some(object) = all.get(entry.0.slot) {
                *entry = Waiting::new(entry.0.slot, entry.0.since, object.bounds, eye);
            }
        }
        self.queue = waiting.into();
    }

    fn search(&mut self, all: &EncodedObjects, eye: &Eye, frame: Stamp) {
        self.searched_from = Some(*eye);
        let range = eye.draw_distance + SEARCH_MARGIN_METRES;
        // A camera that follows the avatar needs no search of its own.
        let apart = eye.body.distance(eye.camera);
        let circles = match apart < range {
            true => [Some((eye.body, range + apart)), None],
            false => [Some((eye.body, range)), Some((eye.camera, range))],
        };
        for &(slot, bounds) in
            circles.into_iter().flatten().flat_map(|(at, range)| all.grid.around(at, range))
        {
            if !self.by_slot[slot.index()].held && is_in_range(bounds, eye) {
                self.enqueue(slot, bounds, eye, frame);
            }
        }
    }

    fn enqueue(&mut self, slot: ObjectSlot, bounds: Bounds, eye: &Eye, frame: Stamp) {
        if !std::mem::replace(&mut self.by_slot[slot.index()].queued, true) {
            self.queue.push(Waiting::new(slot, frame, bounds, eye));
        }
    }

    /// Sends the whole object again, ahead of what is waiting.
    pub fn repeat(&mut self, slot: ObjectSlot) {
        let Some(seen) = self.by_slot.get_mut(slot.index()) else { return };
        seen.as_of = Stamp::NEVER;
        if !std::mem::replace(&mut seen.queued, true) {
            self.queue.push(Reverse(Waiting { due: Stamp::NEVER, slot, since: Stamp::NEVER }));
        }
    }

    /// Whether the viewer has the root of a seat. If not, it is sent first, however far away.
    pub fn demand(&mut self, all: &EncodedObjects, slot: ObjectSlot) -> bool {
        let (Some(object), Some(seen)) = (all.get(slot), self.by_slot.get_mut(slot.index())) else {
            return false;
        };
        let begun = self.unfinished.as_ref().filter(|it| it.slot == slot && it.next_prim == 0);
        let has_it = seen.held && begun.map_or(seen.as_of, |it| it.had) >= object.since;
        if !has_it && begun.is_none() && !seen.demanded {
            (seen.queued, seen.demanded) = (true, true);
            self.queue.push(Reverse(Waiting { due: Stamp::NEVER, slot, since: Stamp::NEVER }));
        }
        has_it
    }

    /// Lets the viewer have a worn object, which is as near as its wearer.
    pub fn invite(&mut self, slot: ObjectSlot, wearer: Bounds, eye: &Eye, frame: Stamp) {
        if !std::mem::replace(&mut self.by_slot[slot.index()].invited, true) {
            self.enqueue(slot, wearer, eye, frame);
        }
    }

    /// Takes a worn object away from the viewer.
    pub fn withdraw(&mut self, scene: &Scene, slot: ObjectSlot, kills: &mut Vec<LocalId>) {
        let seen = &mut self.by_slot[slot.index()];
        if let Some(object) = scene.objects().get(slot).filter(|_| seen.held) {
            kills.extend(object.prims().iter().map(|prim| prim.local_id));
        }
        seen.forget();
    }

    /// Sends one prim in full, if the viewer has been told of its object; else the whole object.
    pub fn supply(&mut self, slot: ObjectSlot, prim: LocalId) {
        if self.by_slot.get(slot.index()).is_some_and(|seen| seen.held) {
            self.missed.add(prim);
        } else {
            self.repeat(slot);
        }
    }

    pub fn repeat_motion(&mut self, slot: ObjectSlot) {
        self.note_astray(slot, Stamp::NEVER);
    }

    fn note_astray(&mut self, slot: ObjectSlot, since: Stamp) {
        if let Some(seen) = self.by_slot.get_mut(slot.index()).filter(|seen| !seen.astray) {
            seen.astray = true;
            self.astray.push((since, slot));
        }
    }

    /// Spends at most half of what the throttle allows on bodies, the nearest first.
    pub fn send_motions(
        &mut self,
        all: &EncodedObjects,
        eye: &Eye,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        let affordable = outlet.budget(Category::Task) / 2 / TERSE_BYTES;
        let count = affordable.clamp(MIN_MOTIONS_PER_FRAME, MAX_MOTIONS_PER_FRAME);
        if self.astray.len() > count {
            self.astray.select_nth_unstable_by_key(count, |&(since, slot)| {
                let metres = all.get(slot).map_or(0.0, |it| eye.distance(it.bounds.centre));
                (since.plus_frames(metres * FRAMES_PER_METRE), slot)
            });
        }
        let done = self.astray.iter().take(count).take_while(|&&(_, slot)| {
            let seen = &mut self.by_slot[slot.index()];
            let body = all.get(slot).and_then(|object| object.body.as_ref()).filter(|_| seen.held);
            let (kind, cargo) = (ImprovedTerseObjectUpdate::ID, Cargo::ObjectMotion(slot));
            seen.astray = body.is_some_and(|body| !outlet.pack(kind, &body.terse_block, cargo));
            !seen.astray
        });
        let done = done.count();
        self.astray.drain(..done);
    }

    /// Sends what the throttle allows.
    pub fn send(
        &mut self,
        all: &EncodedObjects,
        scene: &Scene,
        (viewer, eye): (&Presence, &Eye),
        frame: Stamp,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        if self.standing != viewer.standing {
            self.follow_standing(all, scene, (viewer, eye), frame);
        }
        self.send_backlogs(all, scene, viewer, outlet);
        let write = if self.has_cache { EncodedObject::probe } else { EncodedObject::block };
        while let Some(progress) = self.unfinished.take().or_else(|| self.begin_next(all, frame)) {
            let Progress { slot, next_prim, had } = progress;
            let Some(encoded) = all.get(slot).filter(|_| self.by_slot[slot.index()].held) else {
                continue;
            };
            let rights = encoded.terms.as_flags(viewer.agent, &viewer.standing);
            let prims = encoded.prims.iter().enumerate().skip(next_prim);
            for (next_prim, prim) in prims.filter(|(_, prim)| prim.changed_at > had) {
                let mut rights = rights;
                rights.set(PrimFlags::CREATE_SELECTED, self.to_select.contains(&prim.local_id));
                let kind = write(encoded, prim, rights, &mut self.plain);
                self.coded.clear();
                zero_code::encode(&self.plain, &mut self.coded);
                if !outlet.pack(kind, &self.coded, Cargo::Object(slot)) {
                    self.unfinished = Some(Progress { slot, next_prim, had });
                    return;
                }
                let source = encoded.source(next_prim);
                if has_sequel(source) {
                    self.sequels.add(source.local_id);
                }
            }
        }
        // The queue was as long as the whole scene once.
        self.queue.shrink_to(64);
    }

    fn send_backlogs(
        &mut self,
        all: &EncodedObjects,
        scene: &Scene,
        viewer: &Presence,
        outlet: &mut Outlet<impl Transmit>,
    ) {
        let held = |slot: ObjectSlot, link: usize| {
            all.get(slot).filter(|it| link < it.prims.len() && self.by_slot[slot.index()].held)
        };
        self.sequels.work_off(scene.objects(), |slot, link| {
            let has_room = outlet.budget(Category::Task) > 0;
            if let Some(encoded) = held(slot, link).filter(|_| has_room) {
                let prim = encoded.source(link);
                let overrides = pbr::has_had_overrides(prim)
                    .then(|| Payload::new(&pbr::overrides_message(prim)));
                let animations = object_animations::has_played(prim)
                    .then(|| Payload::new(&object_animations::message(prim)));
                for payload in overrides.iter().chain(&animations) {
                    outlet.send(Category::Task, payload, [Cargo::Object(slot)]);
                }
            }
            has_room
        });
        self.missed.work_off(scene.objects(), |slot, link| {
            let Some(encoded) = held(slot, link) else { return true };
            let rights = encoded.terms.as_flags(viewer.agent, &viewer.standing);
            let kind = encoded.block(&encoded.prims[link], rights, &mut self.plain);
            self.coded.clear();
            zero_code::encode(&self.plain, &mut self.coded);
            let sent = outlet.pack(kind, &self.coded, Cargo::Object(slot));
            if sent && has_sequel(encoded.source(link)) {
                self.sequels.add(encoded.source(link).local_id);
            }
            sent
        });
    }

    /// Queues the objects with which the viewer may now do more or less.
    fn follow_standing(
        &mut self,
        all: &EncodedObjects,
        scene: &Scene,
        (viewer, eye): (&Presence, &Eye),
        frame: Stamp,
    ) {
        let before = std::mem::replace(&mut self.standing, viewer.standing.clone());
        for (slot, _) in scene.objects().table().iter() {
            let Some(object) = all.get(slot).filter(|_| self.by_slot[slot.index()].held) else {
                continue;
            };
            let flags = |standing| object.terms.as_flags(viewer.agent, standing);
            if flags(&before) != flags(&viewer.standing) {
                self.by_slot[slot.index()].as_of = Stamp::NEVER;
                self.enqueue(slot, object.bounds, eye, frame);
            }
        }
    }

    fn begin_next(&mut self, all: &EncodedObjects, frame: Stamp) -> Option<Progress> {
        let Reverse(Waiting { slot, .. }) = self.queue.pop()?;
        let seen = &mut self.by_slot[slot.index()];
        let held = all.get(slot).is_some_and(|object| !object.is_worn || seen.invited);
        (seen.held, seen.queued, seen.demanded) = (held, false, false);
        let had = std::mem::replace(&mut seen.as_of, if held { frame } else { Stamp::NEVER });
        Some(Progress { slot, next_prim: 0, had })
    }
}

/// Whether a message of another kind follows each update of it.
fn has_sequel(prim: &Prim) -> bool {
    pbr::has_had_overrides(prim) || object_animations::has_played(prim)
}
