//! Every avatar as the bytes that viewers get, encoded once for each change.

use super::drift::{Drift, Staleness};
use super::stamp::Stamp;
use crate::net::Payload;
use crate::profiler::Profiled;
use crate::protocol::messages::{
    AvatarAnimation, AvatarAppearance, avatar_animation, avatar_appearance,
};
use crate::protocol::object_update::{AvatarUpdate, Motion, Terse};
use crate::scene::land::Room;
use crate::scene::{Avatar, LIGHT_GRAIN, Look, ObjectSlot, Presence, Scene};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use region_format::{AgentId, LocalId};
use std::sync::Arc;

/// The depth and width that viewers give an avatar.
const GIRTH: [f32; 2] = [0.45, 0.6];

/// Everything goes by the slot of the presence.
#[derive(Default)]
pub struct EncodedAvatars {
    pub glances: Vec<Glance>,
    encoded: Vec<Option<EncodedAvatar>>,
    /// Those that came, went or changed in anything but motion in this frame.
    pub changed: Vec<u32>,
    /// Those that turned, started or stopped in this frame.
    pub turned: Vec<u32>,
}

/// All that a viewer reads to decide that it needs nothing. It fills one line of the cache.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Glance {
    pub local_id: Option<LocalId>,
    /// In the region, even on a seat.
    pub position: Vec3,
    pub room: Room,
    pub motion: Staleness,
    /// The last change to anything but its motion.
    pub details: Stamp,
    /// Its details or its room are not as in the last frame.
    is_new: bool,
}

pub struct EncodedAvatar {
    /// The last change to what only a full update tells.
    pub body_changed_at: Stamp,
    pub terse_block: Vec<u8>,
    title: String,
    height: f32,
    /// What it sits on, and the root of that.
    pub seat: Option<(ObjectSlot, LocalId)>,
    look: Arc<Look>,
    outfit_revision: u32,
    outfit_changed_at: Stamp,
    /// `None` until their viewer has described them.
    appearance: Option<Detail>,
    animation_revision: i32,
    animation: Detail,
    terse: Terse,
    drift: Drift,
}

/// A message about an avatar that a viewer drops unless it has had the avatar's full update.
struct Detail {
    changed_at: Stamp,
    payload: Payload,
}

impl EncodedAvatars {
    pub fn get(&self, slot: usize) -> Option<&EncodedAvatar> {
        self.encoded.get(slot)?.as_ref()
    }

    /// `elapsed` is the time in seconds since the last call.
    pub fn update(&mut self, scene: &Scene, elapsed: f32, frame: Stamp) {
        let presences = scene.presences.by_slot();
        self.glances.resize(presences.len(), Glance::default());
        self.encoded.resize_with(presences.len(), || None);
        let slots = (presences, &mut self.encoded, &mut self.glances).into_par_iter();
        slots.with_min_len(LIGHT_GRAIN).profiled().for_each(|slot| {
            let (presence, encoded, glance) = slot;
            let root = presence.as_ref().and_then(|p| Some((p, p.avatar()?)));
            let Some((presence, avatar)) = root else {
                (*encoded, *glance) =
                    (None, Glance { is_new: encoded.is_some(), ..Glance::default() });
                return;
            };
            encoded.take_if(|encoded| encoded.terse.local_id != avatar.local_id);
            let encoded =
                encoded.get_or_insert_with(|| EncodedAvatar::new(scene, presence, avatar, frame));
            encoded.follow(scene, presence, avatar, elapsed, frame);
            let details = encoded.details().map(|it| it.changed_at);
            let details =
                details.fold(encoded.body_changed_at.max(encoded.outfit_changed_at), Stamp::max);
            *glance = Glance {
                is_new: details == frame || glance.room != avatar.room,
                local_id: Some(avatar.local_id),
                position: avatar.position(),
                room: avatar.room,
                motion: encoded.drift.staleness,
                details,
            };
        });
        self.changed.clear();
        self.turned.clear();
        for (slot, glance) in (0..).zip(&self.glances) {
            self.changed.extend(glance.is_new.then_some(slot));
            self.turned.extend((glance.motion.deliberate == frame).then_some(slot));
        }
    }
}

impl EncodedAvatar {
    fn new(scene: &Scene, presence: &Presence, avatar: &Avatar, frame: Stamp) -> Self {
        let terse = terse(avatar);
        Self {
            body_changed_at: frame,
            terse_block: Vec::new(),
            title: avatar.shown_title().into(),
            height: avatar.height,
            seat: seat(avatar),
            look: presence.look.clone(),
            outfit_revision: avatar.outfit_revision,
            outfit_changed_at: frame,
            appearance: appearance(scene, presence, frame),
            animation_revision: avatar.animations.revision(),
            animation: animation(presence.agent, avatar, frame),
            drift: Drift::new(&terse.motion),
            terse,
        }
    }

    fn follow(
        &mut self,
        scene: &Scene,
        presence: &Presence,
        avatar: &Avatar,
        elapsed: f32,
        frame: Stamp,
    ) {
        let now = terse(avatar);
        let body = (avatar.shown_title(), avatar.height, now.state, seat(avatar));
        if body != (&self.title, self.height, self.terse.state, self.seat) {
            (self.title, self.height) = (avatar.shown_title().into(), avatar.height);
            (self.seat, self.body_changed_at) = (seat(avatar), frame);
        }
        if now != self.terse || self.terse_block.is_empty() {
            self.terse = now;
            self.terse_block.clear();
            now.write_block(&mut self.terse_block);
        }
        self.drift.observe(&now.motion, elapsed, frame);
        if self.animation_revision != avatar.animations.revision() {
            self.animation_revision = avatar.animations.revision();
            self.animation = animation(presence.agent, avatar, frame);
        }
        if self.outfit_revision != avatar.outfit_revision {
            (self.outfit_revision, self.outfit_changed_at) = (avatar.outfit_revision, frame);
        }
        if self.outfit_changed_at == frame || !Arc::ptr_eq(&self.look, &presence.look) {
            (self.look, self.appearance) =
                (presence.look.clone(), appearance(scene, presence, frame));
        }
    }

    fn details(&self) -> impl Iterator<Item = &Detail> {
        self.appearance.iter().chain([&self.animation])
    }

    /// The messages, other than the full update, that have changed since then.
    pub fn details_after(&self, seen: Stamp) -> impl Iterator<Item = &Payload> {
        self.details().filter(move |detail| detail.changed_at > seen).map(|detail| &detail.payload)
    }
}

fn seat(avatar: &Avatar) -> Option<(ObjectSlot, LocalId)> {
    avatar.seat().map(|seat| (seat.object(), seat.root))
}

fn terse(avatar: &Avatar) -> Terse {
    let ((position, rotation), velocity) = match avatar.seat() {
        Some(seat) => (seat.on_root, Vec3::ZERO),
        None => ((avatar.position(), avatar.rotation()), avatar.velocity()),
    };
    Terse {
        local_id: avatar.local_id,
        state: avatar.activity.bits(),
        foot_plane: Some(avatar.ground().unwrap_or(Vec4::W)),
        motion: Motion { position, velocity, rotation, ..Motion::default() },
    }
}

/// Made when needed: it holds the motion, which changes far more often than anyone needs the rest.
pub fn full_update<'a>(presence: &'a Presence, avatar: &'a Avatar) -> AvatarUpdate<'a> {
    let Terse { local_id, state, foot_plane, motion } = terse(avatar);
    AvatarUpdate {
        id: presence.agent,
        local_id,
        parent: seat(avatar).map(|(_, root)| root),
        state,
        first_name: &presence.first_name,
        last_name: &presence.last_name,
        title: avatar.shown_title(),
        scale: Vec3::new(GIRTH[0], GIRTH[1], avatar.height),
        foot_plane: foot_plane.unwrap_or(Vec4::W),
        motion,
    }
}

/// With no `AppearanceData`, which would tell viewers that the server bakes.
fn appearance(scene: &Scene, presence: &Presence, frame: Stamp) -> Option<Detail> {
    // Viewers wait for all that is listed, and a HUD never comes to any but the wearer's.
    let seen_by_all = scene.attachments(presence.agent).iter().filter(|it| !it.point.is_hud());
    let listed = seen_by_all.filter_map(|worn| {
        let id = scene.objects().get(worn.slot)?.id();
        Some(avatar_appearance::AttachmentBlock { id, attachment_point: worn.point.number() })
    });
    let Look { textures, visual_params, hover, .. } = &*presence.look;
    let param = |&param_value| avatar_appearance::VisualParam { param_value };
    let hover_height = Vec3::Z * hover;
    let message = AvatarAppearance {
        sender: avatar_appearance::Sender { id: presence.agent, is_trial: false },
        object_data: avatar_appearance::ObjectData { texture_entry: textures.clone() },
        visual_param: visual_params.iter().map(param).collect(),
        appearance_hover: vec![avatar_appearance::AppearanceHover { hover_height }],
        attachment_block: listed.collect(),
        ..AvatarAppearance::default()
    };
    let described = !visual_params.is_empty();
    described.then(|| Detail { changed_at: frame, payload: Payload::new(&message) })
}

fn animation(agent: AgentId, avatar: &Avatar, frame: Stamp) -> Detail {
    let entry = |playing: crate::scene::Playing| avatar_animation::AnimationList {
        anim_id: playing.animation,
        anim_sequence_id: playing.sequence,
    };
    // Sources go by position in the list, and locomotion, which is last, has none.
    let source = |playing: &crate::scene::Playing| avatar_animation::AnimationSourceList {
        object_id: playing.source.non_nil().map_or(agent.0, |prim| prim.0),
    };
    let message = AvatarAnimation {
        animation_source_list: avatar.animations.started().iter().map(source).collect(),
        sender: avatar_animation::Sender { id: agent },
        animation_list: avatar.animations.playing().map(entry).collect(),
        ..AvatarAnimation::default()
    };
    Detail { changed_at: frame, payload: Payload::new(&message) }
}
