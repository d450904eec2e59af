//! Meshes and sculpts: sound, slow to come, and damaged.

use super::forms::volume;
use super::*;
use crate::protocol::llsd::{Llsd, llsd_map};
use flate2::{Compression, read::ZlibEncoder};
use parking_lot::Mutex;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{AssetId, PhysicsShapeType};
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const MESH: u8 = 5;
const MIRRORED: u8 = 0x80;
const STEPS: usize = 8;

/// Holds one asset under every id, and runs jobs at once unless it is stalled.
#[derive(Default)]
struct Shelf {
    asset: Vec<u8>,
    stalled: AtomicBool,
    jobs: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Shelf {
    fn resume(&self) {
        self.stalled.store(false, SeqCst);
        self.jobs.lock().drain(..).for_each(|job| job());
    }
}

impl Workshop for Shelf {
    fn start(&self, job: Box<dyn FnOnce() + Send>) -> bool {
        self.jobs.lock().push(job);
        if !self.stalled.load(SeqCst) {
            self.resume();
        }
        true
    }

    fn asset(&self, _: AssetId) -> Result<Vec<u8>, String> {
        if self.asset.is_empty() { Err("missing".into()) } else { Ok(self.asset.clone()) }
    }
}

fn rig_with(asset: Vec<u8>) -> (Rig, Arc<Shelf>) {
    let (mut rig, shelf) = (Rig::new(flat(), 22.0), Arc::new(Shelf { asset, ..Shelf::default() }));
    rig.world.set_workshop(shelf.clone());
    (rig, shelf)
}

fn sculpted(kind: u8, position: Vec3, scale: Vec3) -> Prim {
    let extra_params = [&[1, 0x30, 0, 17, 0, 0, 0][..], &[7; 16], &[kind]].concat();
    Prim { extra_params, ..block(position, scale) }
}

fn packed(points: impl IntoIterator<Item = Vec3>) -> Llsd {
    let parts = points.into_iter().flat_map(|point| point.to_array());
    Llsd::Binary(parts.flat_map(|part| (((part + 0.5) * 65_535.0) as u16).to_le_bytes()).collect())
}

fn mesh(blocks: &[(&str, Llsd)]) -> Vec<u8> {
    let (mut header, mut body) = (Vec::new(), Vec::new());
    for (name, block) in blocks {
        let offset = body.len() as i32;
        let size =
            ZlibEncoder::new(&block.to_binary()[..], Compression::fast()).read_to_end(&mut body);
        header.push((
            name.to_string(),
            llsd_map! { "offset" => offset, "size" => size.unwrap() as i32 },
        ));
    }
    [Llsd::Map(header.into_iter().collect()).to_binary(), body].concat()
}

/// The risers and treads of a stair that climbs eastwards.
fn stair_surface() -> Llsd {
    let edge = |n: usize| vec2((n / 2) as f32, n.div_ceil(2) as f32) / STEPS as f32 - 0.5;
    let points = (0..=2 * STEPS).map(edge).flat_map(|at| [-0.5, 0.5].map(|y| vec3(at.x, y, at.y)));
    let corners =
        (0..2 * STEPS as u16).flat_map(|n| [0, 2, 1, 1, 2, 3].map(|corner| 2 * n + corner));
    let list = Llsd::Binary(corners.flat_map(u16::to_le_bytes).collect());
    Llsd::Array(vec![llsd_map! { "Position" => packed(points), "TriangleList" => list }])
}

/// The same stair as a block for each step, and a whole that is half the box.
fn stair_hulls() -> Llsd {
    let corners = |low: Vec3, high: Vec3| parry3d::bounding_volume::Aabb::new(low, high).vertices();
    let step = |n: usize| {
        let [west, east] = [n, n + 1].map(|n| n as f32 / STEPS as f32 - 0.5);
        corners(vec3(west, -0.5, -0.5), vec3(east, 0.5, east))
    };
    llsd_map! {
        "HullList" => Llsd::Binary(vec![8; STEPS]),
        "Positions" => packed((0..STEPS).flat_map(step)),
        "BoundingVerts" => packed(corners(Vec3::splat(-0.5), vec3(0.5, 0.5, 0.0))),
    }
}

fn stair() -> Vec<u8> {
    mesh(&[("physics_mesh", stair_surface()), ("physics_convex", stair_hulls())])
}

/// It rises 2 m between x = 102 and x = 106.
fn stair_prim(kind: u8) -> Prim {
    sculpted(kind, vec3(104.0, 100.0, GROUND + 1.0), vec3(4.0, 2.0, 2.0))
}

/// The height over the ground of what a ray from above meets, once shapes have been built.
fn height(rig: &mut Rig, x: f32, y: f32) -> Option<f32> {
    rig.run(STAND, 0.15);
    let hit = rig.world.cast_ray(vec3(x, y, 40.0), -Vec3::Z, 40.0, RayFilter::PRIMS)?;
    Some(((hit.point.z - GROUND) * 20.0).round() / 20.0)
}

#[test]
fn an_avatar_walks_up_a_mesh_stair() {
    for asset in [
        stair(),
        mesh(&[("physics_convex", stair_hulls())]),
        mesh(&[("high_lod", stair_surface())]),
    ] {
        let (mut rig, _) = rig_with(asset);
        rig.add(stair_prim(MESH));
        rig.add(block(vec3(116.0, 100.0, GROUND + 1.95), vec3(20.0, 2.0, 0.1)));
        let states = rig.run(EAST, 3.0);
        assert!(rig.position().x > 108.0 && states.iter().all(|state| state.ground.is_some()));
        assert_near(rig.feet(), GROUND + 2.0, 0.01);
    }
}

#[test]
fn a_mesh_collides_by_its_physics_shape_type() {
    use PhysicsShapeType as Type;
    for (kind, physics_shape_type, expected) in [
        (MESH, Type::Prim, Some(0.5)),
        (MESH | MIRRORED, Type::Prim, Some(1.75)),
        (MESH, Type::Convex, Some(1.0)),
        (MESH, Type::None, None),
    ] {
        let (mut rig, _) = rig_with(stair());
        rig.add(Prim { physics_shape_type, ..stair_prim(kind) });
        assert_eq!(height(&mut rig, 102.7, 100.2), expected);
    }
    let loose = sculpted(MESH, Vec3::splat(50.0), Vec3::splat(4.0));
    assert_near(volume(&mut rig_with(stair()).0, loose), 4.5 / 8.0, 0.001);
}

#[test]
fn nothing_falls_through_a_floor_that_is_still_loading() {
    let (mut rig, shelf) = rig_with(stair());
    shelf.stalled.store(true, SeqCst);
    rig.add(sculpted(MESH, vec3(100.0, 100.0, 50.0), vec3(16.0, 8.0, 2.0)));
    rig.place(vec3(99.0, 100.0, 150.0));
    let crate_ =
        rig.drop(Prim { material: 7, ..block(vec3(99.0, 102.0, 150.0), Vec3::splat(0.5)) });
    let loose_mesh = rig.drop(sculpted(MESH, Vec3::splat(50.0), Vec3::ONE));
    rig.run(STAND, 20.0);
    assert!(rig.feet() > 50.0 && rig.body(crate_).position.z > 50.0);
    assert_eq!(rig.body(loose_mesh).position.z, 50.0);
    shelf.resume();
    rig.run(STAND, 8.0);
    assert_near(rig.feet(), 50.0, 0.01);
    assert_near(rig.body(crate_).position.z, 50.25, 0.02);
    assert_near(rig.body(loose_mesh).position.z, GROUND + 0.5, 0.5);
}

#[test]
fn an_arrival_inside_a_mesh_is_lifted_once_that_is_built() {
    let (mut rig, _) = rig_with(mesh(&[("physics_convex", stair_hulls())]));
    rig.add(stair_prim(MESH));
    rig.place(rig.world.free_spot(vec3(105.75, 100.0, 0.0), DEFAULT_AVATAR_HEIGHT));
    rig.assert_rests(STAND);
    assert!(rig.position().abs_diff_eq(vec3(105.75, 100.0, GROUND + 2.0 + HALF), 0.02));
}

/// A cone that narrows upwards from the whole box to half of it: 64 pixels square, with a column
/// for each direction and a row for each height, losslessly encoded by OpenJPEG.
fn cone_map() -> Vec<u8> {
    include_bytes!("cone.j2c").to_vec()
}

#[test]
fn a_sculpt_is_closed_as_its_stitching_says() {
    let heights = |stitching| {
        let (mut rig, _) = rig_with(cone_map());
        rig.add(sculpted(stitching, vec3(104.0, 100.0, GROUND + 2.0), Vec3::splat(4.0)));
        // The side, the seam, and the middle.
        [(102.5, 100.01), (105.5, 99.93), (104.1, 100.1)].map(|(x, y)| height(&mut rig, x, y))
    };
    let [sphere, torus, plane, cylinder] = [1, 2, 3, 4].map(heights);
    for [side, ..] in [sphere, torus, plane, cylinder] {
        assert_near(side.unwrap(), 2.0, 0.1);
    }
    assert_near(cylinder[1].unwrap(), 2.0, 0.1);
    assert_eq!([plane[1], cylinder[2], torus[2]], [None; 3]);
    assert_near(sphere[2].unwrap(), 3.9, 0.1);
    let loose = sculpted(4, Vec3::splat(50.0), Vec3::splat(4.0));
    let frustum = std::f32::consts::PI / 3.0 * (0.25 + 0.125 + 0.0625);
    assert_near(volume(&mut rig_with(cone_map()).0, loose), frustum, 0.015);
}

#[test]
fn a_missing_or_damaged_asset_is_a_plain_box() {
    let stray = llsd_map! { "Position" => packed([Vec3::ZERO]), "TriangleList" => Llsd::Binary(vec![9; 6]) };
    let short =
        llsd_map! { "HullList" => Llsd::Binary(vec![8]), "Positions" => packed([Vec3::ZERO]) };
    for (kind, asset) in [
        (MESH, Vec::new()),
        (MESH, cone_map()),
        (MESH, stair()[..120].to_vec()),
        (MESH, mesh(&[])),
        (MESH, mesh(&[("physics_mesh", Llsd::Array(vec![stray]))])),
        (MESH, mesh(&[("physics_convex", short)])),
        (1, stair()),
    ] {
        let (mut rig, _) = rig_with(asset);
        rig.add(stair_prim(kind));
        rig.run(EAST, 2.0);
        assert_near(rig.position().x, 101.7, 0.03);
        assert_eq!(height(&mut rig, 102.2, 100.0), Some(2.0));
        assert_eq!(rig.world.unusable_assets().count(), 1);
    }
}

#[test]
fn no_garbage_stops_a_frame() {
    let mut random = StdRng::seed_from_u64(4);
    let (stair, cone) = (stair(), cone_map());
    for round in 0..60 {
        let mut noise = |length: usize| {
            Llsd::Binary((0..length).map(|_| random.random::<u8>() & 0x83).collect())
        };
        let (kind, mut asset) = match round % 3 {
            0 => (MESH, stair.clone()),
            1 => (round % 5, cone.clone()),
            _ => (
                MESH,
                mesh(&[(
                    "physics_convex",
                    llsd_map! { "HullList" => Llsd::Binary(vec![1, 2, 3, 9]), "Positions" => noise(90) },
                )]),
            ),
        };
        for _ in 0..2 - round % 3 {
            let at = random.random_range(0..asset.len());
            asset[at] = random.random();
        }
        let (mut rig, _) = rig_with(asset);
        rig.add(stair_prim(kind));
        let key = rig.drop(sculpted(kind, Vec3::splat(25.0), Vec3::ONE));
        rig.run(EAST, 1.0);
        assert!(rig.position().x > 101.0 && rig.body(key).position.z < 24.0, "in round {round}");
    }
}
