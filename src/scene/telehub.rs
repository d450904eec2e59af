//! The object by which an estate can route everyone who arrives.

use super::Scene;
use glam::{Quat, Vec3};
use region_format::{EstateFlags, Object, SpawnPoint};

pub struct Telehub<'a> {
    pub object: &'a Object,
    pub spawn_points: &'a [SpawnPoint],
}

impl Telehub<'_> {
    /// A viewer has room for no more.
    pub const MAX_SPAWN_POINTS: usize = 16;

    /// Each spawn point in the hub's own frame, so that they move and turn with it.
    pub fn offsets(&self) -> impl Iterator<Item = Vec3> {
        self.spawn_points.iter().take(Self::MAX_SPAWN_POINTS).map(|point| {
            let turn = Quat::from_rotation_z(point.yaw) * Quat::from_rotation_y(point.pitch);
            turn * Vec3::X * point.distance
        })
    }

    pub fn spawn_point_at(&self, position: Vec3) -> SpawnPoint {
        let root = self.object.root();
        let offset = root.rotation.conjugate() * (position - root.position);
        SpawnPoint {
            yaw: offset.y.atan2(offset.x),
            pitch: -offset.z.atan2(offset.truncate().length()),
            distance: offset.length(),
        }
    }
}

impl Scene {
    /// `None` also when its object has gone.
    pub fn telehub(&self) -> Option<Telehub<'_>> {
        let id = self.objects.prim(self.objects.find(self.settings.telehub?)?)?.local_id;
        let object = self.objects.get(self.objects.slot_of(id)?)?;
        Some(Telehub { object, spawn_points: &self.settings.spawn_points })
    }

    /// The places within the region to which arrivals are sent. With none, they go where they like.
    pub fn telehub_landings(&self) -> Vec<Vec3> {
        let direct = self.estate.flags.contains(EstateFlags::DIRECT_TELEPORT);
        let Some(hub) = self.telehub().filter(|_| !direct) else { return Vec::new() };
        let (root, side) = (hub.object.root(), 0.0..self.size().metres() as f32);
        let offsets = hub.offsets().chain(hub.spawn_points.is_empty().then_some(Vec3::ZERO));
        let places = offsets.map(|offset| root.position + root.rotation * offset);
        places.filter(|at| side.contains(&at.x) && side.contains(&at.y)).collect()
    }
}
