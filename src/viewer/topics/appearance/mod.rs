//! A person's appearance: taken from their viewer, shown to everyone, and kept for their return.

mod bakes;
mod wearables;

pub use bakes::{CAPABILITY, ask_for_bakes, keep_bake};
pub use wearables::outfit;

use crate::protocol::messages::AgentSetAppearance;
use crate::protocol::texture_entry::{self, FACES};
use crate::scene::Look;
use crate::services::{Appearance, Preferences, Refusal, ServiceResult, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Simulator, Viewer};
use rayon::prelude::*;
use region_format::AgentId;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A viewer sends its appearance again as each bake is done. This makes one write of them all.
const SAVE_DELAY: Duration = Duration::from_secs(5);
/// Room for a texture of its own in every slot.
pub const MAX_TEXTURE_ENTRY_BYTES: usize = 2048;

#[derive(Default)]
pub struct Wardrobe {
    appearance: Option<Appearance>,
    /// Of the newest that their viewer has sent here, since a resent older one must not undo it.
    serial: Option<u32>,
    save_due: Option<Instant>,
}

impl Wardrobe {
    pub fn appearance(&self) -> Option<&Appearance> {
        self.appearance.as_ref()
    }
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(set_appearance);
    handlers.on(bakes::look_up);
    handlers.on(wearables::tell);
    handlers.on(wearables::record);
}

/// Gives someone who has just been admitted what was stored of them.
pub fn restore(
    region: &mut Region,
    agent: AgentId,
    appearance: Option<Appearance>,
    preferences: Preferences,
) {
    if let Some(viewer) = region.viewers.get_mut(agent) {
        (viewer.wardrobe.appearance, viewer.preferences) = (appearance, preferences);
        show(region, agent);
    }
}

/// Brings the scene up to date with their appearance and hover height.
pub fn show(region: &mut Region, agent: AgentId) {
    let Some(viewer) = region.viewers.get(agent) else { return };
    let hover = viewer.preferences.hover_height;
    if let Some(Appearance { textures, visual_params, height, .. }) =
        viewer.wardrobe.appearance.clone()
    {
        region.scene.set_look(agent, Look { textures, visual_params, height, hover });
    }
}

fn set_appearance(region: &mut Region, agent: AgentId, request: AgentSetAppearance) -> Handled {
    // A child agent's wardrobe is empty or stale, and saving it would undo the true one.
    let viewer = region.viewers.get_mut(agent).filter(|viewer| viewer.journey.holds_the_login());
    let Some(Viewer { wardrobe, .. }) = viewer else { return Ok(()) };
    let (serial, entry) = (request.agent_data.serial_num, request.object_data.texture_entry);
    if wardrobe.serial > Some(serial) {
        return Ok(());
    }
    // Until its bakes are ready, a viewer sends no entry, or one zero byte.
    let baked = entry.len() > 1;
    if baked && (entry.len() > MAX_TEXTURE_ENTRY_BYTES || texture_entry::textures(&entry).is_none())
    {
        return Err(Refusal(
            "Your appearance was not changed: its textures are unreadable.".into(),
        ));
    }

    let bare = || Appearance { height: Look::default().height, ..Appearance::default() };
    let mut appearance = wardrobe.appearance.clone().unwrap_or_else(bare);
    if baked {
        let keys = request.wearable_data.iter().filter(|key| !key.cache_id.is_nil()).take(FACES);
        appearance.bake_keys = keys.map(|key| (key.texture_index, key.cache_id)).collect();
        appearance.textures = entry;
    }
    if !request.visual_param.is_empty() {
        appearance.visual_params = request.visual_param.iter().map(|it| it.param_value).collect();
    }
    if request.agent_data.size.z > 0.0 {
        appearance.height = request.agent_data.size.z;
    }
    wardrobe.serial = Some(serial);
    if wardrobe.appearance.as_ref() != Some(&appearance) {
        wardrobe.appearance = Some(appearance);
        wardrobe.save_due.get_or_insert(region.now + SAVE_DELAY);
        show(region, agent);
    }
    Ok(())
}

pub fn save_due(region: &mut Region) {
    let Region { now, simulator, viewers, .. } = region;
    let is_due = |viewer: &Viewer| viewer.wardrobe.save_due.is_some_and(|due| due <= *now);
    if !viewers.iter().any(is_due) {
        return;
    }
    viewers.par_iter_mut().filter(|viewer| is_due(viewer)).for_each(|viewer| {
        let job = saving(simulator, viewer, |_, _| Ok(()));
        // A full lane leaves it due, for the next frame.
        if viewer.session.lane.run(job).is_ok() {
            viewer.wardrobe.save_due = None;
        }
    });
}

/// Saves what is not yet saved. From now on another region dresses them.
pub fn hand_on(region: &mut Region, agent: AgentId) {
    let Some(viewer) = region.viewers.get_mut(agent) else { return };
    if viewer.wardrobe.save_due.is_some()
        && let Err(error) =
            viewer.session.lane.run_last(saving(&region.simulator, viewer, |_, _| Ok(())))
    {
        tracing::error!(%agent, %error, "cannot save an appearance");
    }
    (viewer.wardrobe.serial, viewer.wardrobe.save_due) = (None, None);
}

/// Saves what is not yet saved, and drops the bakes that they no longer wear.
pub fn put_away(region: &Region, agent: AgentId) {
    // One who only looked in is being dressed by another region.
    if let Some(viewer) = region.viewers.get(agent).filter(|it| it.wardrobe.serial.is_some()) {
        let job =
            saving(&region.simulator, viewer, |services, agent| bakes::prune(services, agent, 0));
        if let Err(error) = viewer.session.lane.run_last(job) {
            tracing::error!(%agent, %error, "cannot save an appearance");
        }
    }
}

fn saving(
    simulator: &Arc<Simulator>,
    viewer: &Viewer,
    then: fn(&Services, AgentId) -> ServiceResult<()>,
) -> impl FnOnce() + Send + 'static {
    let (simulator, agent) = (simulator.clone(), viewer.session.agent);
    let unsaved = viewer.wardrobe.save_due.and_then(|_| viewer.wardrobe.appearance.clone());
    move || {
        let services = &simulator.services;
        let saved = unsaved.map_or(Ok(()), |it| services.avatars.set_appearance(agent, &it));
        if let Err(error) = saved.and_then(|()| then(services, agent)) {
            tracing::error!(%agent, %error, "cannot save an appearance");
        }
    }
}
