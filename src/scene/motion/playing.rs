//! Moves objects along their keyframes. To physics they stay fixed objects, whose place changes.

use super::notes::Note;
use super::{Keyframes, MAX_KEYFRAMES, MotionNews, Progress, imported};
use crate::physics::{BodyState, MAX_SPEED, MAX_SPIN, unit};
use crate::scene::bodies::is_physical;
use crate::scene::building::{HEIGHTS, Keep};
use crate::scene::{ObjectSlot, Scene};
use glam::{Quat, Vec3};
use region_format::Prim;
use std::sync::Arc;

/// How long an object that a parcel or a border has refused waits before it asks again.
const WAIT_SECONDS: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Play,
    Pause,
    /// It stays where it is, and the next play begins with the first frame.
    Stop,
}

pub(super) struct Player {
    /// What the keyframes were read from, so that an edit does not read them again.
    source: Arc<str>,
    keyframes: Keyframes,
    cursor: Cursor,
    /// The seconds that it has yet to wait.
    wait: f32,
}

#[derive(Clone, Copy)]
struct Cursor {
    progress: Progress,
    /// Where the leg began. Measured from there, rounding does not add up.
    origin: (Vec3, Quat),
    /// Where it last put the object. If that is elsewhere now, the path has moved with it.
    pose: Option<(Vec3, Quat)>,
}

impl Cursor {
    /// Goes on from `present`, and gives the object's new state.
    fn advance(&mut self, path: &Keyframes, present: BodyState, seconds: f32) -> BodyState {
        let Self { progress, origin, pose } = self;
        let mut leg = path.leg(progress.leg);
        if *pose != Some((present.position, present.rotation)) {
            let (shift, turn) = leg.map(|leg| leg.after(progress.seconds)).unwrap_or_default();
            *origin = (present.position - shift, unit(present.rotation) * turn.conjugate());
        }
        let length = leg.map_or(0.0, |leg| leg.seconds.into());
        progress.seconds = progress.seconds.clamp(0.0, length) + f64::from(seconds);
        while let Some(done) = leg.filter(|leg| progress.seconds >= f64::from(leg.seconds)) {
            *origin = (origin.0 + done.shift, (origin.1 * done.turn).normalize());
            progress.seconds -= f64::from(done.seconds);
            progress.leg =
                if path.repeats() { (progress.leg + 1) % path.legs() } else { progress.leg + 1 };
            leg = path.leg(progress.leg);
        }
        let mut state =
            BodyState { position: origin.0, rotation: origin.1, ..BodyState::default() };
        if let Some(leg) = leg {
            let (shift, turn) = leg.after(progress.seconds);
            (state.position, state.rotation) = (origin.0 + shift, origin.1 * turn);
            state.velocity = (leg.shift / leg.seconds).clamp_length_max(MAX_SPEED);
            state.spin = (origin.1 * leg.scaled_axis() / leg.seconds).clamp_length_max(MAX_SPIN);
        } else {
            *progress = Progress::default();
        }
        *pose = Some((state.position, state.rotation));
        state
    }
}

impl Scene {
    /// Plays them in place of any that the object had. A physical or worn object takes no notice,
    /// and nor does one that is leaving. Says whether they are playing.
    pub fn set_keyframes(&mut self, slot: ObjectSlot, keyframes: &Keyframes) -> bool {
        let is_fixed = self.objects.get(slot).is_some_and(|object| !is_physical(object));
        if !is_fixed || self.is_worn(slot) || self.is_leaving(slot) {
            return false;
        }
        self.annotate(slot, Keep::Later, |object| keyframes.write(object.root_mut()));
        self.set_progress(slot, Progress { is_playing: true, ..Progress::default() });
        self.is_playing_keyframes(slot)
    }

    pub fn is_playing_keyframes(&self, slot: ObjectSlot) -> bool {
        self.motions.players.contains_key(&slot)
    }

    /// How much must be read to play them, unless they are playing.
    pub fn keyframe_bytes(&self, slot: ObjectSlot) -> usize {
        let element = self.objects.get(slot).and_then(|it| Keyframes::element(it.root()));
        element.map_or(0, |it| it.xml.len())
    }

    pub fn command_keyframes(&mut self, slot: ObjectSlot, command: Command) {
        let Some(progress) = self.progress(slot).filter(|_| !self.is_worn(slot)) else { return };
        let from = if command == Command::Stop { Progress::default() } else { progress };
        self.set_progress(slot, Progress { is_playing: command == Command::Play, ..from });
    }

    /// `None` if it has no keyframes.
    fn progress(&self, slot: ObjectSlot) -> Option<Progress> {
        let root = self.objects.get(slot)?.root();
        Keyframes::element(root)?;
        Some(self.objects.progress(slot).or_else(|| Progress::read(root)).unwrap_or_default())
    }

    fn set_progress(&mut self, slot: ObjectSlot, progress: Progress) {
        self.objects.set_progress(slot, Some(progress));
        self.revision.0 += 1;
        if self.motions.players.contains_key(&slot) {
            self.halt(slot);
        }
        self.take_up_keyframes(slot);
    }

    fn halt(&mut self, slot: ObjectSlot) {
        if let Some(motion) = self.objects.table().motion(slot).filter(|it| !it.is_at_rest()) {
            self.objects.set_motion(slot, motion.stopped());
            self.revision.0 += 1;
        }
    }

    pub(super) fn take_up_keyframes(&mut self, slot: ObjectSlot) {
        let old = self.motions.players.remove(&slot);
        self.tidy_keyframes(slot);
        let Some(progress) = self.progress(slot).filter(|it| it.is_playing) else { return };
        let Some(root) = self.objects.get(slot).map(|object| object.root()) else { return };
        let Some(source) = Keyframes::element(root).map(|it| it.xml.clone()) else { return };
        let fresh = Cursor { progress, origin: Default::default(), pose: None };
        let player = match old.filter(|old| Arc::ptr_eq(&old.source, &source)) {
            Some(old) if old.cursor.progress == progress => Some(old),
            Some(old) => Some(Player { cursor: fresh, ..old }),
            None => Keyframes::read(root)
                .filter(|it| (1..=MAX_KEYFRAMES).contains(&it.frames.len()))
                .map(|keyframes| Player { source, keyframes, cursor: fresh, wait: 0.0 }),
        };
        match player {
            Some(player) => _ = self.motions.players.insert(slot, player),
            // Or each edit would read them again.
            None => self.objects.set_progress(slot, Some(Progress::default())),
        }
    }

    /// OpenSimulator's become ours. A prim that has become physical or a child loses its own.
    fn tidy_keyframes(&mut self, slot: ObjectSlot) {
        let Some(object) = self.objects.get(slot) else { return };
        let unreadable = &mut self.motions.unreadable;
        let element = imported::element(object)
            .filter(|it| unreadable.get(&slot).is_none_or(|known| !Arc::ptr_eq(known, &it.xml)));
        let arrived = element.and_then(|_| imported::read(object));
        let kept = usize::from(!is_physical(object));
        unreadable.extend(element.filter(|_| arrived.is_none()).map(|it| (slot, it.xml.clone())));
        let has_some = |prim: &Prim| Keyframes::element(prim).is_some();
        if arrived.is_none() && !object.prims()[kept..].iter().any(has_some) {
            return;
        }
        if kept == 0 {
            self.objects.set_progress(slot, None);
        }
        self.annotate(slot, Keep::Later, |object| {
            if let Some((keyframes, progress)) = arrived {
                object.unknown.retain(|element| element.name != imported::ELEMENT);
                keyframes.write(object.root_mut());
                progress.write(object.root_mut());
            }
            for prim in &mut object.prims_mut()[kept..] {
                Keyframes::erase(prim);
                Progress::erase(prim);
            }
        });
    }

    pub(in crate::scene) fn play_keyframes(&mut self, seconds: f32) {
        for slot in self.motions.players.keys().copied().collect::<Vec<_>>() {
            if self.held.contains(&slot) || self.is_leaving(slot) || !self.play(slot, seconds) {
                self.halt(slot);
            }
        }
    }

    /// Says whether it could go on. If not, it tries again from the same place.
    fn play(&mut self, slot: ObjectSlot, seconds: f32) -> bool {
        let found = self.motions.players.get_mut(&slot).zip(self.objects.table().motion(slot));
        let Some((player, present)) = found else { return false };
        if player.wait > 0.0 {
            player.wait -= seconds;
            return false;
        }
        let (mut cursor, legs) = (player.cursor, player.keyframes.legs());
        let state = cursor.advance(&player.keyframes, present, seconds);
        let (Vec3 { x, y, z }, side) = (state.position, 0.0..self.size().metres() as f32);
        if self.leaves_sandbox(slot, state.position) {
            self.command_keyframes(slot, Command::Stop);
            self.report(slot, MotionNews::HitSandbox);
            self.report(slot, MotionNews::KeyframesEnded);
            return false;
        } else if !HEIGHTS.contains(&z) {
            return false;
        } else if !(side.contains(&x) && side.contains(&y)) {
            // Its last step is taken there, so that its scripts hear of the end.
            let progress = Some(cursor.progress).filter(|it| it.is_playing);
            let last = Progress { is_playing: true, leg: legs, seconds: 0.0 };
            self.play_beyond(slot, state, progress.unwrap_or(last));
            return false;
        } else if self.land.at(present.position).local_id != self.land.at(state.position).local_id
            && !self.may_move_itself(slot, state.position)
        {
            self.put_off(slot);
            return false;
        }
        self.motions.players.entry(slot).and_modify(|player| player.cursor = cursor);
        self.objects.set_progress(slot, Some(cursor.progress));
        self.revision.0 += 1;
        if state != present {
            self.objects.set_motion(slot, state);
            self.physics.move_object(slot.0, state.position, state.rotation);
            self.tally.recount(&self.land, &self.objects, slot);
        }
        if !cursor.progress.is_playing {
            self.motions.players.remove(&slot);
            self.report(slot, MotionNews::KeyframesEnded);
        }
        true
    }

    fn put_off(&mut self, slot: ObjectSlot) {
        self.motions.players.entry(slot).and_modify(|player| player.wait = WAIT_SECONDS);
    }

    fn play_beyond(&mut self, slot: ObjectSlot, state: BodyState, progress: Progress) {
        let Some(exit) = self.exit_at(state.position) else { return self.reach_world_edge(slot) };
        let is_rested = self.objects.get(slot).is_some_and(|object| !self.is_resting(object));
        if is_rested
            && self.is_way_out(state.position, 1)
            && let Some(object) = self.objects.table().present(slot)
        {
            if !self.spend_departure(slot) {
                return self.put_off(slot);
            }
            let mut object = Arc::unwrap_or_clone(object);
            state.write_to(object.root_mut());
            progress.write(object.root_mut());
            self.send_out(slot, object, exit, None);
        }
    }
}
