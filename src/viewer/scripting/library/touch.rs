//! Touches.

use super::Library;
use super::detected::{Detected, Spot};
use crate::protocol::messages::{ObjectDeGrab, ObjectGrab, ObjectGrabUpdate};
use crate::scene::PrimPlace;
use crate::viewer::Region;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::scripting::context::link_number;
use crate::viewer::scripting::following::follow;
use glam::Vec3;
use region_format::{AgentId, PrimFlags};

/// The three messages have blocks of the same fields.
macro_rules! spot_in {
    ($message:expr) => {
        $message.surface_info.first().map(|it| Spot {
            face: it.face_index,
            on_face: it.st_coord,
            on_texture: it.uv_coord,
            position: it.position,
            normal: it.normal,
            binormal: it.binormal,
        })
    };
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["touch_start", "touch", "touch_end"]);
    library.act("llPassTouches", |me, given| {
        me.edit(|prim| prim.extras.get_or_insert_default().pass_touches = given.integer(0) != 0);
    });
}

pub fn begin(region: &mut Region, agent: AgentId, grab: &ObjectGrab) {
    let place = region.scene.objects().find_local(grab.object_data.local_id);
    deliver(region, agent, place, "touch_start", (Vec3::ZERO, spot_in!(grab)));
}

pub fn go_on(region: &mut Region, agent: AgentId, grab: &ObjectGrabUpdate) {
    let (objects, dragged) = (region.scene.objects(), &grab.object_data);
    let place = objects.find(dragged.object_id);
    let pose = place.and_then(|place| objects.world_pose(place));
    let offset = pose.map_or(Vec3::ZERO, |(position, _)| dragged.grab_position - position);
    deliver(region, agent, place, "touch", (offset, spot_in!(grab)));
}

pub fn end(region: &mut Region, agent: AgentId, grab: &ObjectDeGrab) {
    let place = region.scene.objects().find_local(grab.object_data.local_id);
    deliver(region, agent, place, "touch_end", (Vec3::ZERO, spot_in!(grab)));
}

/// A whole touch, at no spot.
pub(super) fn tap(region: &mut Region, agent: AgentId, place: PrimPlace) {
    for name in ["touch_start", "touch", "touch_end"] {
        deliver(region, agent, Some(place), name, (Vec3::ZERO, None));
    }
}

/// The root has it too if the prim takes no touches, or passes them on.
fn deliver(
    region: &mut Region,
    agent: AgentId,
    place: Option<PrimPlace>,
    name: &str,
    (grab, spot): (Vec3, Option<Spot>),
) -> Option<()> {
    follow(region);
    let (place, objects) = (place?, region.scene.objects());
    let (prim, person) = (objects.prim(place)?, region.scene.presences.get(agent)?);
    let worn = objects.wearing(place.object);
    if worn.is_some_and(|worn| worn.point.is_hud() && worn.wearer != agent) {
        return None;
    }
    let passes = !prim.flags.contains(PrimFlags::TOUCH)
        || prim.extras.as_ref().is_some_and(|it| it.pass_touches);
    let link_number = link_number(objects.get(place.object)?.prims(), place.link);
    let toucher = Detected { link_number, grab, spot, ..Detected::person(person, prim.group) };
    let touch = event(name, [1.into()]).detecting(Detected::list([toucher]));
    post_to_prim(region, place, &touch);
    if passes && place.link > 0 {
        post_to_prim(region, PrimPlace { link: 0, ..place }, &touch);
    }
    Some(())
}
