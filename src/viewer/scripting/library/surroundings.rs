//! The region that a script is in.

use super::Library;
use glam::Vec3;

pub(super) fn register(library: &mut Library) {
    library.read("llGetRegionName", |me, _| me.info.name.clone());
    library.read("llGetRegionCorner", |me, _| {
        let (west, south) = me.info.handle.metres();
        Vec3::new(west as f32, south as f32, 0.0)
    });
    library.read("llGetRegionAgentCount", |me, _| me.scene.presences.roots().count());
    library.read("llWater", |me, _| me.scene.settings().water_height);
    library.read("llGround", |me, given| {
        let place = me.scene.pose_for_scripts(me.place).0 + given.vector(0);
        me.scene.terrain().height_at(place.x, place.y)
    });
    library.read("osGetGridName", |me, _| me.settings.grid_name.clone());
}
