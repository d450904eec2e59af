//! A collider for every prim of the real archives, none of which has a mesh or a sculpt.

use crate::archives::import;
use glam::{Quat, Vec3};
use heartland::physics::{RayFilter, World};
use region_format::*;
use std::sync::Arc;

/// Each with its region's size, and the number of objects that lie outside that.
const ARCHIVES: [(&str, u32, usize); 4] = [
    ("samples/hillpeople.oar", 256, 3),
    ("samples/penrose.oar", 512, 0),
    ("wire/oars/alder-256.oar", 256, 0),
    ("wire/oars/birch-512.oar", 512, 0),
];

#[test]
fn every_prim_gets_its_true_shape_as_scenery_and_as_a_body() {
    for (path, metres, outside) in ARCHIVES {
        let (content, _) = import(path, metres, outside);
        let mut world = World::new(content.terrain.clone()).unwrap();
        let (centre, mut hit) = (Vec3::new(128.0, 128.0, 3000.0), 0);
        let watcher = world.add_avatar(centre, 2.0);
        let prims = content.objects.iter().flat_map(|object| object.prims());
        let solid = |prim: &&Prim| {
            !prim.shape.is_foliage()
                && prim.physics_shape_type != PhysicsShapeType::None
                && prim.shape.path_curve != PrimShape::PATH_FLEXIBLE
        };
        let prims: Vec<_> = prims.filter(solid).collect();
        for prim in &prims {
            let plain = Prim {
                flags: PrimFlags::empty(),
                rotation: Quat::IDENTITY,
                physics: None,
                ..Prim::clone(prim)
            };
            let at = |position| Arc::new(Object::new(Prim { position, ..plain.clone() }));
            world.set_object(0, at(centre));
            world.set_body(1, at(centre + Vec3::Z * 1000.0));
            world.place_avatar(watcher, centre);
            (0..2).for_each(|_| world.step(1.0 / 22.0));
            let lattice =
                (0..64).map(|n| Vec3::new((n % 8) as f32, (n / 8) as f32, 0.0) / 8.0 - 0.437);
            let mut rays =
                lattice.flat_map(|at| [(at, Vec3::Z), (Vec3::new(at.z, at.x, at.y), Vec3::X)]);
            hit += usize::from(rays.any(|(at, way)| {
                world
                    .cast_ray(centre + (at - way) * prim.scale, way, 500.0, RayFilter::PRIMS)
                    .is_some()
            }));
        }
        assert_eq!((hit, world.unusable_assets().count()), (prims.len(), 0), "{path}");
    }
}
