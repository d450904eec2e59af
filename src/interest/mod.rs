//! Who is told what, and when.
//!
//! Each frame the [`Catalogue`] encodes what changed, once. Then each viewer's [`Interest`] picks
//! from it what that viewer lacks, the most wanted first, until its throttle is spent. Viewers
//! share nothing that they write to, so they are served in parallel with the same result.

mod attention;
mod backlog;
mod coarse;
mod drift;
mod encoded_avatars;
mod encoded_objects;
mod eye;
mod grid;
mod ground;
mod moved_on;
mod outlet;
mod overlay;
mod seen_avatars;
mod seen_objects;
mod stamp;

use crate::net::{Category, Circuit, Payload, Transmit};
use crate::protocol::MAX_BLOCKS;
use crate::protocol::messages::{KillObject, kill_object};
use crate::scene::{Attached, Presence, Scene};
use crate::settings::InterestSettings;
use encoded_avatars::EncodedAvatars;
use encoded_objects::EncodedObjects;
use eye::Eye;
use grid::Bounds;
use ground::{EncodedGround, SeenGround};
use moved_on::MovedOn;
use outlet::{Cargo, Letterhead, Manifest, Outlet};
use overlay::SeenOverlay;
use region_format::{AgentId, LocalId, RegionHandle};
use seen_avatars::SeenAvatars;
use seen_objects::SeenObjects;
use stamp::Stamp;
use std::time::{Duration, Instant};

/// Five frames at OpenSimulator's eleven a second.
const COARSE_PERIOD: Duration = Duration::from_millis(5000 / 11);

/// The region as its viewers get it.
pub struct Catalogue {
    frame: Stamp,
    letterhead: Letterhead,
    objects: EncodedObjects,
    avatars: EncodedAvatars,
    ground: EncodedGround,
    moved_on: MovedOn,
    rules: InterestSettings,
}

impl Catalogue {
    /// Encodes the whole scene, which takes too long for a frame.
    pub fn new(scene: &mut Scene, region: RegionHandle, rules: InterestSettings) -> Self {
        let mut catalogue = Self {
            frame: Stamp::NEVER,
            letterhead: Letterhead { region, time_dilation: u16::MAX },
            objects: EncodedObjects::new(scene.size()),
            avatars: EncodedAvatars::default(),
            ground: EncodedGround::new(scene.terrain()),
            moved_on: MovedOn::default(),
            rules,
        };
        catalogue.update(scene, 0.0, 1.0);
        catalogue
    }

    /// These avatars and prims have just left the scene for another region.
    pub fn note_moved_on(&mut self, now: Instant, ids: Vec<LocalId>, traveller: Option<AgentId>) {
        self.moved_on.note(now, ids, traveller);
    }

    /// Encodes what changed in a frame of `seconds`. `speed` is the share of real time that the
    /// region is keeping up with, by which viewers slow their extrapolation.
    pub fn update(&mut self, scene: &mut Scene, seconds: f32, speed: f32) {
        self.frame = self.frame.next();
        self.letterhead.time_dilation = (speed * f32::from(u16::MAX)) as u16;
        let changed = scene.take_changed_objects();
        self.objects.update(scene, changed, self.frame);
        let moved = scene.take_moved_objects();
        self.objects.follow(scene.objects(), &moved, seconds, self.frame);
        self.avatars.update(scene, seconds, self.frame);
        self.ground.update(scene.terrain());
    }
}

/// What one viewer has been told.
pub struct Interest {
    objects: SeenObjects,
    avatars: SeenAvatars,
    ground: SeenGround,
    overlay: SeenOverlay,
    kills: Vec<LocalId>,
    /// Seats that have gone. Their kills wait until the sitters have been sent standing.
    kills_held_back: Vec<LocalId>,
    kills_delayed: Vec<LocalId>,
    /// Motions took all that the throttle allowed, so the rest goes first next time.
    motions_took_all: bool,
    coarse_due: Instant,
    /// From where the waiting objects were last put in order, and when.
    ranked: Option<(Eye, Instant)>,
    manifest: Manifest,
}

impl Interest {
    /// For a viewer that has been told nothing yet, though it may have prims in its cache.
    pub fn new(catalogue: &Catalogue, now: Instant, has_cache: bool) -> Self {
        let mut objects = SeenObjects::default();
        objects.has_cache = has_cache;
        Self {
            objects,
            avatars: SeenAvatars::default(),
            ground: SeenGround::new(&catalogue.ground),
            overlay: SeenOverlay::default(),
            kills: Vec::new(),
            kills_held_back: Vec::new(),
            kills_delayed: Vec::new(),
            motions_took_all: false,
            coarse_due: now,
            ranked: None,
            manifest: Manifest::default(),
        }
    }

    /// Sends in full a prim or an avatar that the viewer has asked for.
    pub fn supply(&mut self, scene: &Scene, id: LocalId) {
        match scene.objects().slot_of(id) {
            Some(slot) => self.objects.supply(slot, id),
            None => self.repeat(scene, id),
        }
    }

    /// Tells again of an avatar, or of the object that a prim is in.
    pub fn repeat(&mut self, scene: &Scene, id: LocalId) {
        if let Some(slot) = scene.objects().slot_of(id) {
            self.objects.repeat(slot);
        } else if let Some(slot) = self.avatars.slot_of(id) {
            self.avatars.repeat(slot);
            worn_by(scene, slot).iter().for_each(|worn| self.objects.repeat(worn.slot));
        }
    }

    /// Has the viewer select an object that it has just made, when it gets it.
    pub fn select_when_sent(&mut self, root: LocalId) {
        let waiting = &mut self.objects.to_select;
        waiting.drain(..waiting.len().saturating_sub(MAX_BLOCKS));
        waiting.push(root);
    }

    pub fn note_selected(&mut self, prims: &[LocalId]) {
        self.objects.to_select.retain(|root| !prims.contains(root));
    }

    /// Brings the viewer as near to the present as its throttles allow. It must be called once
    /// after every [`Catalogue::update`], between the circuit's `flush` and its `finish`.
    pub fn serve(
        &mut self,
        now: Instant,
        (scene, catalogue): (&Scene, &Catalogue),
        viewer: &Presence,
        circuit: &mut Circuit,
        out: &mut impl Transmit,
    ) {
        let Catalogue { frame, letterhead, objects, avatars, ground, moved_on, rules } = catalogue;
        let eye = Eye::of(viewer, rules);
        self.make_up_for_losses(scene, circuit);
        self.objects.notice(objects, &eye, *frame, &mut self.kills);
        self.reprioritize(now, catalogue, viewer, &eye);
        let has_seat = |seat| self.objects.demand(objects, seat);
        self.avatars.notice(
            (avatars, *frame),
            &eye,
            viewer.confined_to(),
            &mut self.kills,
            has_seat,
        );
        for worn in self.avatars.hidden.drain(..).flat_map(|slot| worn_by(scene, slot as usize)) {
            self.objects.withdraw(scene, worn.slot, &mut self.kills);
        }
        self.kills.append(&mut self.kills_held_back);
        let vacated = &self.avatars.vacated;
        self.kills_held_back.extend(self.kills.extract_if(.., |id| vacated.contains(id)));
        moved_on.delay(now, viewer.agent, &mut self.kills, &mut self.kills_delayed);
        self.ground.notice(ground);

        let outlet = &mut Outlet::new(now, *letterhead, &mut self.manifest, circuit, out);
        send_kills(&mut self.kills, outlet);
        if self.kills.is_empty() {
            // Avatars go first, but leave objects a share while there are any to send.
            let parts = if self.objects.is_up_to_date() { 1 } else { 2 };
            let share = |outlet: &Outlet<_>| outlet.budget(Category::Task) / parts;
            let others_wait = parts > 1 || self.avatars.has_details_to_send();
            if outlet.budget(Category::Task) > 0
                && !(std::mem::take(&mut self.motions_took_all) && others_wait)
            {
                self.avatars.send_motions((avatars, &eye), share(outlet), *frame, outlet);
                self.objects.send_motions(objects, &eye, outlet);
                outlet.close();
                self.motions_took_all = outlet.budget(Category::Task) == 0;
            } else {
                self.avatars.put_motions_off();
            }
            self.avatars.send_details(avatars, scene, share(outlet), *frame, outlet);
            for slot in self.avatars.shown.drain(..).map(|slot| slot as usize) {
                let wearer = Bounds { centre: avatars.glances[slot].position, radius: 1.0 };
                let is_own = || scene.presences.slot_of(viewer.agent) == Some(slot);
                for worn in worn_by(scene, slot).iter().filter(|it| !it.point.is_hud() || is_own())
                {
                    self.objects.invite(worn.slot, wearer, &eye, *frame);
                }
            }
            if now >= self.coarse_due && outlet.budget(Category::Task) > 0 {
                self.coarse_due = now + COARSE_PERIOD;
                let dots = Payload::new(&coarse::locations(scene, &avatars.glances, viewer));
                outlet.send_unreliable(Category::Task, &dots);
            }
            self.objects.send(objects, scene, (viewer, &eye), *frame, outlet);
            outlet.close();
        }
        self.overlay.send(scene.land(), viewer, outlet);
        self.ground.send(ground, &eye, outlet);
    }

    fn reprioritize(&mut self, now: Instant, catalogue: &Catalogue, viewer: &Presence, eye: &Eye) {
        let (rules, (from, then)) = (&catalogue.rules, self.ranked.get_or_insert((*eye, now)));
        let metres = match viewer.avatar() {
            Some(_) => rules.root_reprioritization_distance,
            None => rules.child_reprioritization_distance,
        };
        if rules.reprioritization
            && eye.reach_beyond(from) >= metres
            && (now - *then).as_secs_f32() >= rules.reprioritization_seconds
        {
            self.objects.rank(&catalogue.objects, eye);
            self.ranked = Some((*eye, now));
        }
    }

    fn make_up_for_losses(&mut self, scene: &Scene, circuit: &mut Circuit) {
        let killed_before = self.kills.len();
        self.manifest.settle(circuit, |cargo| match cargo {
            Cargo::Patch(tile, patch) => self.ground.repeat(tile, 1 << patch),
            Cargo::OverlayChunk(chunk) => self.overlay.repeat(chunk),
            Cargo::Object(slot) => self.objects.repeat(slot),
            Cargo::ObjectMotion(slot) => self.objects.repeat_motion(slot),
            Cargo::Avatar(slot) => self.avatars.repeat(slot as usize),
            Cargo::AvatarMotion(slot) => self.avatars.repeat_motion(slot as usize),
            Cargo::Kill(id) => self.kills.push(id),
        });
        // What has come back since then must follow its repeated kill.
        for index in killed_before..self.kills.len() {
            self.repeat(scene, self.kills[index]);
        }
    }
}

fn worn_by(scene: &Scene, presence_slot: usize) -> &[Attached] {
    let wearer = scene.presences.by_slot().get(presence_slot).and_then(Option::as_ref);
    wearer.map_or(&[], |wearer| scene.attachments(wearer.agent))
}

fn send_kills(kills: &mut Vec<LocalId>, outlet: &mut Outlet<impl Transmit>) {
    while !kills.is_empty() && outlet.budget(Category::Task) > 0 {
        let ids = kills.split_off(kills.len().saturating_sub(MAX_BLOCKS));
        let object_data = ids.iter().map(|&id| kill_object::ObjectData { id }).collect();
        let payload = Payload::new(&KillObject { object_data });
        outlet.send(Category::Task, &payload, ids.into_iter().map(Cargo::Kill));
    }
}
