//! Sitting down on objects and on the ground, riding along, and getting up.

use super::avatar::Posture;
use super::locomotion::Gait;
use super::{Avatar, Barrier, ObjectSlot, Objects, PrimPlace, Scene};
use crate::physics::{AvatarState, RayFilter, Target, unit};
use glam::{Quat, Vec3};
use region_format::{AgentId, LocalId, Object, Prim, PrimId, SitTarget, xml};
use std::time::Instant;

/// Content is made for OpenSimulator's default, which lifts a sitter by this much along the prim's
/// axis, and lowers them by `TARGET_SINK` along their own.
const TARGET_LIFT: Vec3 = Vec3::new(0.0, 0.0, 0.4);
const TARGET_SINK: f32 = 0.05;
/// From how far a prim with no target can be sat on, in metres.
const REACH: f32 = 10.0;
/// From a surface to the middle of one who sits on it.
const SITTING_HEIGHT: f32 = 0.65;
/// A click on the side of a seat finds its top, if that is at most this much higher.
const HIGHEST_EDGE: f32 = 1.0;
/// From the root prim, for a rider who crosses a border.
const FARTHEST_SEAT: f32 = 1024.0;
/// How far from the seat somebody gets up.
const STEP_ASIDE: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotSit {
    #[error("That object is no longer here.")]
    Gone,
    #[error("That object cannot be sat on.")]
    NoSeat,
    #[error("Somebody is sitting there already.")]
    Taken,
    #[error("That is too far away to sit on. Move closer.")]
    TooFar,
    #[error("That seat is outside the region.")]
    Outside,
    #[error("You cannot sit down while you are frozen.")]
    Frozen,
    #[error(transparent)]
    Closed(#[from] Barrier),
}

/// A sitter's place on an object.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    place: PrimPlace,
    /// Linking, unlinking or replacing the object changes one of these three.
    pub root: LocalId,
    prim: LocalId,
    prim_count: usize,
    /// Higher for those who sat down on the object later.
    turn: u32,
    on_prim: (Vec3, Quat),
    /// The sitter's pose in the root's frame, as viewers want it.
    pub on_root: (Vec3, Quat),
    pub(super) world_rotation: Quat,
}

/// What the viewer of somebody who has sat down is told. Places are in the prim's frame.
pub struct Sitting {
    pub prim: PrimId,
    pub position: Vec3,
    pub world_rotation: Quat,
    pub camera_eye: Vec3,
    pub camera_at: Vec3,
    pub forces_mouselook: bool,
}

impl Seat {
    fn new(object: &Object, place: PrimPlace, on_prim: (Vec3, Quat)) -> Self {
        Self {
            place,
            root: object.root().local_id,
            prim: object.prims()[place.link].local_id,
            prim_count: object.prims().len(),
            turn: 0,
            on_prim,
            on_root: on_prim,
            world_rotation: Quat::IDENTITY,
        }
    }

    pub fn object(&self) -> ObjectSlot {
        self.place.object
    }

    fn is_intact(&self, objects: &Objects) -> bool {
        objects.get(self.place.object).is_some_and(|object| {
            object.root().local_id == self.root
                && object.prims().len() == self.prim_count
                && object.prims()[self.place.link].local_id == self.prim
        })
    }

    /// Catches up with the object, and gives the sitter's state in the region.
    pub(super) fn follow(&mut self, objects: &Objects) -> Option<AvatarState> {
        let (prim, root) = (objects.prim(self.place)?, objects.table().motion(self.place.object)?);
        self.on_root = match self.place.link {
            0 => self.on_prim,
            _ => within((prim.position, prim.rotation), self.on_prim),
        };
        let (position, rotation) = within((root.position, root.rotation), self.on_root);
        self.world_rotation = rotation;
        Some(AvatarState { position, velocity: root.velocity, ground: None })
    }
}

impl Scene {
    /// Seats somebody on the prim that they clicked, or on a free target elsewhere in its object.
    /// `offset` leads from the prim's centre to the click, along the region's axes.
    pub fn sit(
        &mut self,
        now: Instant,
        agent: AgentId,
        clicked: PrimId,
        offset: Vec3,
    ) -> Result<Sitting, CannotSit> {
        let person = self.presences.get(agent).ok_or(CannotSit::Gone)?;
        let avatar = person.avatar().ok_or(CannotSit::Gone)?;
        let clicked = self.objects.find(clicked).ok_or(CannotSit::Gone)?;
        let object = self.objects.get(clicked.object).ok_or(CannotSit::Gone)?;
        self.may_sit(now, avatar, clicked.object)?;

        let place = self.free_target(agent, clicked).unwrap_or(clicked);
        let prim = &object.prims()[place.link];
        let pose = self.objects.world_pose(place).ok_or(CannotSit::Gone)?;
        let range = prim.sit_target.as_ref().map_or(0.0, |target| target.active_range);
        let (on_prim, usual_reach) = match target_of(prim) {
            _ if range < 0.0 => return Err(CannotSit::NoSeat),
            Some(_) if self.is_taken(agent, place) => return Err(CannotSit::Taken),
            Some(target) => (pose_on_target(target), f32::INFINITY),
            None => (self.pose_at_click(avatar, place, prim, pose, offset), REACH),
        };
        let mut seat = Seat::new(object, place, on_prim);
        let state = seat.follow(&self.objects).ok_or(CannotSit::Gone)?;
        let reach = if range > 0.0 { range } else { usual_reach };
        if state.position.distance(avatar.position()) > reach {
            return Err(CannotSit::TooFar);
        }
        self.may_sit_at(person, state.position)?;

        let (camera_eye, camera_at) = camera(object.root(), prim);
        let (position, world_rotation) = (on_prim.0, seat.world_rotation);
        let forces_mouselook = [prim, object.root()].into_iter().any(xml::forces_mouselook);
        let sitting = Sitting {
            prim: prim.id,
            position,
            world_rotation,
            camera_eye,
            camera_at,
            forces_mouselook,
        };
        self.settle(agent, Posture::Seated(seat), Gait::Sit, state);
        Ok(sitting)
    }

    /// The prim that someone sits on, their pose in its root's frame, and whether it has a target.
    pub fn perch(&self, agent: AgentId) -> Option<(PrimId, (Vec3, Quat), bool)> {
        let seat = self.presences.avatar(agent)?.seat().filter(|it| it.is_intact(&self.objects))?;
        let prim = self.objects.prim(seat.place)?;
        Some((prim.id, seat.on_root, target_of(prim).is_some()))
    }

    /// Puts a rider back on a seat that has crossed before them. If it is gone, they stand.
    pub fn reseat(&mut self, agent: AgentId, prim: PrimId, (offset, rotation): (Vec3, Quat)) {
        let place = self.objects.find(prim).filter(|it| self.objects.wearing(it.object).is_none());
        let Some((place, object)) = place.and_then(|it| Some((it, self.objects.get(it.object)?)))
        else {
            return;
        };
        let offset = if offset.length() < FARTHEST_SEAT { offset } else { Vec3::ZERO };
        let mut seat = Seat::new(object, place, on_prim(object, place, (offset, rotation)));
        if let Some(state) = seat.follow(&self.objects) {
            self.settle(agent, Posture::Seated(seat), Gait::Sit, state);
        }
    }

    /// Gives a sitter another pose in the root's frame, unless they could not sit there.
    pub fn move_sitter(&mut self, agent: AgentId, on_root: (Vec3, Quat)) {
        let moved = || {
            let person =
                self.presences.get(agent).filter(|_| on_root.0.length() < FARTHEST_SEAT)?;
            let mut seat = *person.avatar()?.seat().filter(|it| it.is_intact(&self.objects))?;
            seat.on_prim = on_prim(self.objects.get(seat.object())?, seat.place, on_root);
            let state = seat.follow(&self.objects)?;
            self.may_sit_at(person, state.position).ok().map(|()| (seat, state))
        };
        if let Some(((seat, state), avatar)) = moved().zip(self.presences.avatar_mut(agent)) {
            (avatar.posture, avatar.state) = (Posture::Seated(seat), state);
        }
    }

    /// Does nothing unless they are standing on something.
    pub fn sit_on_ground(&mut self, agent: AgentId) {
        let Some(avatar) = self.presences.avatar(agent) else { return };
        if avatar.body().is_some() && avatar.ground().is_some() {
            let state = AvatarState { velocity: Vec3::ZERO, ..avatar.state };
            self.settle(agent, Posture::OnGround, Gait::SitOnGround, state);
        }
    }

    /// Gives a sitter their body back, where there is room for it.
    pub fn stand_up(&mut self, agent: AgentId) {
        let Some(avatar) = self.presences.avatar(agent) else { return };
        let spot = match &avatar.posture {
            Posture::Standing(_) => return,
            Posture::OnGround => None,
            Posture::Seated(seat) => self.spot_beside(agent, avatar, seat),
        };
        let spot = spot.unwrap_or_else(|| self.physics.free_spot(avatar.position(), avatar.height));
        self.place_avatar(agent, spot);
    }

    pub fn is_sat_on(&self, object: ObjectSlot) -> bool {
        self.seats().any(|(_, seat)| seat.object() == object)
    }

    /// Who sits on the prim's target.
    pub fn sitter_on_target(&self, place: PrimPlace) -> Option<AgentId> {
        target_of(self.objects.prim(place)?)?;
        self.seats().find(|(_, seat)| seat.place == place).map(|(agent, _)| agent)
    }

    pub fn has_sit_target(&self, place: PrimPlace) -> bool {
        self.objects.prim(place).and_then(target_of).is_some()
    }

    /// In the order in which they sat down.
    pub fn riders(&self, object: ObjectSlot) -> Vec<AgentId> {
        let mut seats: Vec<_> = self.seats().filter(|(_, seat)| seat.object() == object).collect();
        seats.sort_by_key(|(_, seat)| seat.turn);
        seats.into_iter().map(|(agent, _)| agent).collect()
    }

    /// Stands up those whose seat has gone, or been linked or unlinked.
    pub(super) fn unseat_the_seatless(&mut self) {
        let lost = self.seats().filter(|(_, seat)| !seat.is_intact(&self.objects));
        for agent in lost.map(|(agent, _)| agent).collect::<Vec<_>>() {
            self.stand_up(agent);
        }
    }

    fn seats(&self) -> impl Iterator<Item = (AgentId, &Seat)> {
        self.presences.roots().filter_map(|(person, avatar)| Some((person.agent, avatar.seat()?)))
    }

    fn settle(&mut self, agent: AgentId, mut posture: Posture, gait: Gait, state: AvatarState) {
        if let Posture::Seated(new) = &mut posture {
            let others = self.seats().filter(|(_, seat)| seat.object() == new.object());
            new.turn = others.map(|(_, seat)| seat.turn.saturating_add(1)).max().unwrap_or(0);
        }
        let next = if let Posture::Seated(seat) = &posture { Some(seat.object()) } else { None };
        self.stop_seats_animations(agent, next);
        let Some(avatar) = self.presences.avatar_mut(agent) else { return };
        if let Some(body) = avatar.body() {
            self.physics.remove_avatar(body);
        }
        avatar.take_posture(posture, gait);
        avatar.state = state;
        avatar.stand_on(&self.land);
    }

    /// For one who leaves their seat, unless for another on the same object.
    pub(super) fn stop_seats_animations(&mut self, agent: AgentId, next: Option<ObjectSlot>) {
        let Some(avatar) = self.presences.avatar_mut(agent) else { return };
        let left = avatar.seat().map(Seat::object).filter(|&slot| Some(slot) != next);
        if let Some(object) = left.and_then(|slot| self.objects.get(slot)) {
            avatar.animations.stop_those_of(object);
        }
    }

    fn is_taken(&self, by_other_than: AgentId, place: PrimPlace) -> bool {
        self.seats().any(|(sitter, seat)| sitter != by_other_than && seat.place == place)
    }

    /// The clicked prim's, or else the first in link order.
    fn free_target(&self, agent: AgentId, clicked: PrimPlace) -> Option<PrimPlace> {
        let prims = self.objects.get(clicked.object)?.prims();
        let links = [clicked.link].into_iter().chain(0..prims.len());
        links
            .filter(|&link| target_of(&prims[link]).is_some_and(|it| it.active_range >= 0.0))
            .map(|link| PrimPlace { link, ..clicked })
            .find(|&place| !self.is_taken(agent, place))
    }

    /// Upright on the surface, facing the way that they came from.
    fn pose_at_click(
        &self,
        avatar: &Avatar,
        place: PrimPlace,
        prim: &Prim,
        (centre, rotation): (Vec3, Quat),
        offset: Vec3,
    ) -> (Vec3, Quat) {
        let (to_prim, half) = (unit(rotation).inverse(), prim.scale.abs() / 2.0);
        let click = centre + unit(rotation) * (to_prim * offset).min(half).max(-half);
        let (above, filter) =
            (click + Vec3::Z * HIGHEST_EDGE, RayFilter::PRIMS | RayFilter::PHANTOMS);
        let top = self.physics.cast_ray(above, Vec3::NEG_Z, HIGHEST_EDGE, filter);
        let top = top.filter(|hit| self.is_part_of(hit.what, place.object));
        let position = top.map_or(click, |hit| hit.point) + Vec3::Z * SITTING_HEIGHT;
        let facing = Quat::from_rotation_z((avatar.position() - position).truncate().to_angle());
        (to_prim * (position - centre), to_prim * facing)
    }

    fn is_part_of(&self, hit: Target, object: ObjectSlot) -> bool {
        matches!(hit, Target::Prim(prim) if self.objects.slot_of(prim) == Some(object))
    }

    /// Where the seat says, or else on whichever side has the lowest room, and no wall or ban line.
    fn spot_beside(&self, agent: AgentId, avatar: &Avatar, seat: &Seat) -> Option<Vec3> {
        let (from, standing) = (avatar.position(), &self.presences.get(agent)?.standing);
        let prim = self.objects.prim(seat.place).filter(|_| seat.is_intact(&self.objects))?;
        let room = |near: Vec3| {
            let spot = self.physics.free_spot(near, avatar.height);
            self.barrier_at(agent, standing, spot).is_none().then_some(spot)
        };
        let stated = prim.sit_target.as_ref().map(|target| target.stand_offset);
        if let Some(offset) = stated.filter(|offset| *offset != Vec3::ZERO) {
            let (centre, rotation) = self.objects.world_pose(seat.place)?;
            let heading = Quat::from_rotation_z((rotation * Vec3::X).truncate().to_angle());
            return room(centre + heading * offset + Vec3::Z * avatar.height / 2.0);
        }
        let is_clear = |way: &Vec3| {
            let hit = self.physics.cast_ray(from, *way, STEP_ASIDE, RayFilter::PRIMS);
            hit.is_none_or(|hit| self.is_part_of(hit.what, seat.object()))
        };
        let (ahead, left) = (avatar.look_at(), Vec3::Z.cross(avatar.look_at()));
        let ways = [ahead, left, -left, -ahead].into_iter().filter(is_clear);
        // Ground that is a little lower is no reason to get up sideways.
        let steps_up = |spot: &Vec3| ((spot.z - from.z) / SITTING_HEIGHT) as u32;
        ways.filter_map(|way| room(from + way * STEP_ASIDE)).min_by_key(steps_up)
    }
}

/// A pose in the root's frame, as seen from a prim of the object.
fn on_prim(object: &Object, place: PrimPlace, (offset, rotation): (Vec3, Quat)) -> (Vec3, Quat) {
    if place.link == 0 {
        return (offset, unit(rotation));
    }
    let prim = &object.prims()[place.link];
    let to_prim = unit(prim.rotation).inverse();
    (to_prim * (offset - prim.position), to_prim * unit(rotation))
}

/// A pose in a frame, as seen from outside the frame.
fn within((origin, turn): (Vec3, Quat), (position, rotation): (Vec3, Quat)) -> (Vec3, Quat) {
    (origin + unit(turn) * position, unit(turn) * rotation)
}

pub fn target_of(prim: &Prim) -> Option<&SitTarget> {
    let is_set = |it: &&SitTarget| it.position != Vec3::ZERO || it.rotation.xyz() != Vec3::ZERO;
    prim.sit_target.as_deref().filter(is_set)
}

fn pose_on_target(target: &SitTarget) -> (Vec3, Quat) {
    let rotation = unit(target.rotation);
    (target.position + TARGET_LIFT - rotation * Vec3::Z * TARGET_SINK, rotation)
}

/// The eye and what it looks at, in the prim's frame: the prim's own, or else its root's.
fn camera(root: &Prim, prim: &Prim) -> (Vec3, Vec3) {
    let stated = |prim: &Prim| {
        let offsets =
            prim.sit_target.as_ref().map(|it| (it.camera_eye_offset, it.camera_at_offset));
        offsets.filter(|&offsets| offsets != (Vec3::ZERO, Vec3::ZERO))
    };
    let to_prim = |point: Vec3| unit(prim.rotation).inverse() * (point - prim.position);
    let of_root = || stated(root).map(|(eye, at)| (to_prim(eye), to_prim(at)));
    stated(prim).or_else(of_root).unwrap_or_default()
}
