//! What an avatar takes along: packing it here, and unpacking it on arrival.

use super::child_agents::viewpoint;
use super::trips::Trip;
use crate::protocol::messages::{AgentData, GrantGodlikePowers, grant_godlike_powers::GrantData};
use crate::scene::locomotion::{ControlFlags, Controls, Gait};
use crate::scene::{Attached, AttachmentPoint, Avatar};
use crate::services::{ActiveGroup, AgentState, Carried, ChildSeed, Manner, Perch, Version};
use crate::transfer::Kind;
use crate::viewer::scripting::library::controls::controllers;
use crate::viewer::topics::appearance;
use crate::viewer::{Region, scripting};
use glam::Quat;
use region_format::{AgentId, ItemId};
use std::sync::Arc;

pub fn fits(region: &Region, agent: AgentId, version: Version) -> bool {
    let Some(viewer) = region.viewers.get(agent) else { return true };
    let wearables = viewer.journey.stay.as_ref().map_or(&[][..], |stay| &stay.wearables);
    version.carries(wearables, viewer.wardrobe.appearance())
}

/// The child agents that the destination is to take over, with this one if it stays.
pub fn seeds(region: &Region, trip: &Trip) -> Vec<ChildSeed> {
    let Some(viewer) = region.viewers.get(trip.session.agent) else { return Vec::new() };
    let caps_path = viewer.journey.admitted.caps_path.clone();
    let own =
        (!trip.transfer.closes).then(|| ChildSeed { region: region.local.info.handle, caps_path });
    viewer.journey.stay.iter().flat_map(|stay| stay.children.seeds()).chain(own).collect()
}

pub fn pack(region: &mut Region, trip: &Trip) -> Option<AgentState> {
    let (agent, plan, transfer) = (trip.session.agent, &trip.plan, &trip.transfer);
    let tick = region.journey(agent)?.next_tick();
    region.stay(agent)?.handed_out = tick;
    scripting::store_worn(region, agent);
    let controllers = controllers(region, agent);

    let (viewer, scene) = (region.viewers.get(agent)?, &region.scene);
    let (stay, presence) = (viewer.journey.stay.as_ref()?, scene.presences.get(agent)?);
    let avatar = presence.avatar()?;
    let is_crossing = plan.kind == Kind::Crossing;
    let manner = match () {
        () if is_crossing => Manner::Crossing { had_child: transfer.had_child },
        () if transfer.answer_proves_arrival() => Manner::Teleport,
        () => Manner::LegacyTeleport,
    };
    let perch = scene.perch(agent).filter(|_| is_crossing);
    let body_rotation = match perch {
        Some((_, (_, rotation), _)) => rotation,
        None if is_crossing => avatar.controls.body_rotation,
        None => Quat::from_rotation_z(plan.look_at.truncate().to_angle()),
    };
    let held = if is_crossing { ControlFlags::all() } else { ControlFlags::FLY };
    let carried = |worn: &Attached| {
        let (object, unsaved) = scene.as_carried(worn)?;
        Some(Carried {
            item: if worn.is_temporary { ItemId::NIL } else { worn.item },
            point: worn.point.number(),
            object: Arc::new(object),
            unsaved,
        })
    };
    let group = |id| ActiveGroup { id, title: avatar.title.clone() };
    let overrides = avatar.animations.overrides().iter();
    Some(AgentState {
        agent,
        session: trip.session.id,
        tick,
        origin: region.local.info.id,
        version: transfer.version,
        manner,
        wants_release: manner == Manner::LegacyTeleport || transfer.closes,
        view: plan.view_there(region, viewpoint(viewer, presence)),
        body_rotation,
        control_flags: ((avatar.controls.flags | viewer.helm.held()) & held).bits(),
        always_run: avatar.controls.always_run,
        god_level: presence.standing.god_level,
        active_group: presence.standing.active_group.map(group),
        seat: perch.map(|(prim, (offset, _), on_target)| Perch { prim, offset, on_target }),
        controllers,
        gait: avatar.animations.locomotion(),
        animations: avatar
            .animations
            .started()
            .iter()
            .map(|it| (it.animation, it.source))
            .collect(),
        animation_overrides: overrides.map(|&(gait, id)| (gait.code().into(), id)).collect(),
        appearance: viewer.wardrobe.appearance().cloned(),
        hover_height: viewer.preferences.hover_height,
        wearables: stay.wearables.clone(),
        attachments: scene.attachments(agent).iter().filter_map(carried).collect(),
        children: if is_crossing { seeds(region, trip) } else { Vec::new() },
        unread: stay.unread.clone(),
    })
}

/// Before they have a body, which is made to their height.
pub fn dress(region: &mut Region, state: &AgentState) {
    if let Some(preferences) = region.viewers.get(state.agent).map(|it| it.preferences.clone()) {
        appearance::restore(region, state.agent, state.appearance.clone(), preferences);
    }
}

/// For an avatar that has just been given its body.
pub fn unpack(region: &mut Region, state: &AgentState) {
    let (agent, scene) = (state.agent, &mut region.scene);
    let forbidden = if scene.may_fly(agent) { ControlFlags::empty() } else { ControlFlags::FLY };
    let mut flags = ControlFlags::from_bits_retain(state.control_flags) - forbidden;
    if let Some(viewer) = region.viewers.get_mut(agent) {
        viewer.helm.arrive(region.now, flags, &state.controllers);
        flags = viewer.helm.unclaimed(flags);
    }
    let controls =
        Controls { flags, body_rotation: state.body_rotation, always_run: state.always_run };
    scene.go_on_moving(agent, controls, state.view.velocity);
    if let Some(Perch { prim, offset, .. }) = state.seat {
        scene.reseat(agent, prim, (offset, state.body_rotation));
    }
    for Carried { item, point, object, unsaved } in &state.attachments {
        let point = AttachmentPoint::new(*point);
        if let Err(error) = scene.wear_carried(agent, (*item, point), object, *unsaved) {
            tracing::warn!(%agent, %item, %error, "an attachment was left in the inventory");
        }
    }
    let rights = scene.presences.get(agent).map_or(0, |it| scene.god_rights(agent, &it.standing));
    let Some(presence) = scene.presences.get_mut(agent) else { return };
    let god_level = if state.god_level > 0 { rights } else { 0 };
    presence.standing.god_level = god_level;
    let active = state.active_group.as_ref().filter(|group| presence.standing.is_in(group.id));
    if let Some(active) = active {
        presence.standing.active_group = Some(active.id);
    }
    if let Some(avatar) = presence.avatar_mut() {
        avatar.title = active.map(|group| group.title.clone()).unwrap_or_default();
        play(avatar, state);
    }
    scripting::library::note_rider(region, agent);
    if god_level != state.god_level {
        let agent_data = AgentData { agent_id: agent, session_id: state.session };
        let grant_data = GrantData { god_level, ..GrantData::default() };
        region.viewers.send(agent, &GrantGodlikePowers { agent_data, grant_data });
    }
}

fn play(avatar: &mut Avatar, state: &AgentState) {
    for (name, animation) in &state.animation_overrides {
        if let Some(gait) = Gait::from_code(name) {
            avatar.animations.set_override(gait, Some(*animation));
        }
    }
    if state.gait.is_nil() && avatar.seat().is_some() {
        avatar.animations.hush(Gait::Sit.animation());
    }
    // Those past the limit are left behind.
    let _ =
        state.animations.iter().try_for_each(|&(id, source)| avatar.animations.play(id, source));
}
