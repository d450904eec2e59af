//! Two real servers, side by side on one grid.

use super::{CAPS_PATH, login};
use crate::binary::{Running, World};
use crate::harness::{GROUND, LiveViewer, TestViewer};
use crate::robust::Joined;
use crate::scenery::hut;
use crate::scripted::driving::CAR;
use glam::{Quat, Vec3, vec3};
use heartland::protocol::llsd::llsd_map;
use heartland::protocol::messages::*;
use heartland::scene::locomotion::ControlFlags;
use heartland::services::{CapsPath, GridPoint, Item, RegionInfo, WornObject};
use region_format::{Asset, AssetId, AssetType, FolderId, Object, RegionId, xml};
use region_format::{ItemId, LocalId, Prim, PrimId, TaskItem};
use std::f32::consts::PI;
use uuid::Uuid;

const SKULL: u8 = 2;

struct Server {
    running: Running,
    info: RegionInfo,
    _world: World,
}

impl Server {
    fn start(grid: &Joined, name: &str, x: u32) -> Self {
        let id = RegionId::random();
        let ini = format!("[{name}]\nRegionUUID = {id}\nLocation = {x},1000\nInternalPort = 0\n");
        let world = World::with_regions(&ini);
        let settings = grid.robust.toml() + "estate_owner = 'Ann Test'";
        std::fs::write(world.path("heartland.toml"), settings).unwrap();
        let running = world.serve().unwrap();
        Self { running, info: grid.services.grid.by_id(id).unwrap().unwrap(), _world: world }
    }

    /// Its avatars, and its objects but for theirs.
    fn counts(&self) -> (usize, usize) {
        let region = self.running.status().regions.remove(0);
        (region.root_agents as _, region.objects as _)
    }
}

/// Ann, wearing a hat, by the eastern border.
fn log_in(grid: &Joined, at: &RegionInfo) -> LiveViewer {
    let (ann, services) = (grid.ann, &grid.services);
    let mut hat = Object::clone(&hut(1, Vec3::ZERO, 0.1));
    hat.prims_mut().iter_mut().for_each(|prim| prim.owner = ann);
    let noted = hat.root_mut().extras.get_or_insert_default();
    (noted.last_attach_point, noted.attached_position) = (SKULL, Vec3::Z * 0.25);
    let asset = Asset::new(AssetId::random(), AssetType::OBJECT, xml::write_asset([&hat]).unwrap());
    services.assets.store(&asset).unwrap();
    let folder = services.inventory.destination(ann, FolderId::NIL, asset.kind).unwrap();
    let item = Item::new(ann, folder, "Hat", asset.id, asset.kind);
    services.inventory.add_item(&item).unwrap();
    services.avatars.set_attachments(ann, &[WornObject { point: SKULL, item: item.id }]).unwrap();

    let session = grid.robust.log_in(ann);
    let body = login(ann, session, at.id, 128 | 4096, "<252, 128, 22>").to_string();
    let mut reply = ureq::post(format!("{}agent/{ann}/", at.server_uri)).send(body).unwrap();
    let reply = reply.body_mut().read_to_string().unwrap();
    assert!(reply.contains(r#""success":true"#), "{reply}");
    let (x, y) = at.handle.metres();
    LiveViewer::arrive(llsd_map! {
        "agent_id" => ann, "session_id" => session, "circuit_code" => 4242,
        "region_x" => x as i32, "region_y" => y as i32, "sim_port" => i32::from(at.udp.port()),
        "seed_capability" => CapsPath::new(CAPS_PATH).unwrap().seed_url(&at.server_uri),
    })
}

/// The id and the offset of what the viewer's own region shows on its avatar.
fn worn(viewer: &TestViewer) -> Option<(Uuid, Vec3)> {
    let avatar = viewer.picture.find(viewer.agent)?.summary.local_id;
    let hat = viewer.picture.things.values().find(|it| it.summary.parent == Some(avatar))?;
    Some((hat.summary.full_id, hat.summary.motion.position))
}

#[test]
fn an_avatar_with_a_hat_and_an_object_go_both_ways() {
    let grid = Joined::start();
    let (west, east) = (Server::start(&grid, "West", 1000), Server::start(&grid, "East", 1001));
    let mut live = log_in(&grid, &west.info);
    live.until("the hat", |viewer| worn(viewer).is_some());
    let hat = worn(&live.viewer);
    live.until("the neighbour", |viewer| {
        viewer.region(east.info.handle).is_some_and(|it| !it.picture.patches.is_empty())
    });
    let arrive = |live: &mut LiveViewer, from: &Server, to: &Server| {
        live.until("the arrival", |viewer| viewer.handle == to.info.handle);
        live.viewer.keys = ControlFlags::empty();
        live.until("the same hat", |viewer| worn(viewer) == hat);
        live.until("one avatar", |_| (from.counts().0, to.counts().0) == (0, 1));
    };
    let both_ways = [(&west, &east), (&east, &west)];

    for ((from, to), heading) in both_ways.into_iter().zip([0.0, PI]) {
        live.viewer.facing = Quat::from_rotation_z(heading);
        live.viewer.keys = ControlFlags::from_bits_retain(1);
        arrive(&mut live, from, to);
    }
    for ((from, to), x) in both_ways.into_iter().zip([10.0, 246.0]) {
        let (region_handle, position) = (to.info.handle, vec3(x, 128.0, 25.0));
        let info = teleport_location_request::Info { region_handle, position, look_at: Vec3::X };
        let agent_data = live.viewer.agent_data();
        live.viewer.send(&TeleportLocationRequest { agent_data, info });
        arrive(&mut live, from, to);
    }

    let mut add = ObjectAdd::default();
    (add.agent_data.agent_id, add.agent_data.session_id) = (grid.ann, live.viewer.session);
    let shape = &mut add.object_data;
    (shape.p_code, shape.path_curve, shape.profile_curve, shape.bypass_raycast) = (9, 16, 1, 1);
    (shape.path_scale_x, shape.path_scale_y, shape.scale) = (100, 100, Vec3::ONE);
    shape.ray_end = vec3(250.0, 120.0, GROUND);
    live.viewer.send(&add);
    let lying = |viewer: &TestViewer| {
        let mut all = viewer.picture.things.values().map(|it| &it.summary);
        all.find(|it| it.parent.is_none() && it.full_id != viewer.agent.0).map(|it| it.full_id)
    };
    live.until("the box", |viewer| lying(viewer).is_some());
    let id = lying(&live.viewer).unwrap();
    for ((from, to), x) in both_ways.into_iter().zip([260.0, -4.0]) {
        let object_local_id = live.viewer.find(id).unwrap().1.summary.local_id;
        let data = [x, 120.0, 23.0].map(f32::to_le_bytes).concat();
        let object_data =
            vec![multiple_object_update::ObjectData { object_local_id, r#type: 9, data }];
        let push = MultipleObjectUpdate { agent_data: live.viewer.agent_data(), object_data };
        live.viewer.regions_mut().find(|it| it.handle == from.info.handle).unwrap().send(&push);
        live.until("the box to cross", |it| it.find(id).is_some_and(|it| it.0 == to.info.handle));
        live.until("one box", |_| (from.counts().1, to.counts().1) == (0, 1));
    }

    let parcel_id = GridPoint { handle: east.info.handle, x: 9, y: 9 }.to_parcel_id();
    let (agent_data, data) = (live.viewer.agent_data(), parcel_info_request::Data { parcel_id });
    live.viewer.send(&ParcelInfoRequest { agent_data, data });
    live.until("the other server's parcel", |viewer| viewer.last::<ParcelInfoReply>().is_some());
    let parcel = live.viewer.last::<ParcelInfoReply>().unwrap().data;
    assert_eq!(
        (&*parcel.sim_name, parcel.actual_area, parcel.owner_id),
        ("East", 65_536, grid.ann)
    );
}

#[test]
fn a_driven_car_goes_over_and_back_with_its_rider_keys_and_variables() {
    let grid = Joined::start();
    let (west, east) = (Server::start(&grid, "West", 1000), Server::start(&grid, "East", 1001));
    let (ann, services) = (grid.ann, &grid.services);
    let source = Asset::new(AssetId::random(), AssetType::LSL_TEXT, CAR.as_bytes().into());
    let (id, asset_type) = (ItemId::random(), source.kind);
    let script = TaskItem { id, owner: ann, asset: source.id, asset_type, ..TaskItem::default() };
    let car =
        Prim { inventory: vec![script], ..Prim::new_box(LocalId(1), ann, Vec3::ZERO, Vec3::ONE) };
    let car = xml::write_asset([&Object::new(car)]).unwrap();
    let car = Asset::new(AssetId::random(), AssetType::OBJECT, car);
    [&source, &car].into_iter().for_each(|asset| _ = services.assets.store(asset).unwrap());
    let folder = services.inventory.destination(ann, FolderId::NIL, car.kind).unwrap();
    let item = Item::new(ann, folder, "Car", car.id, car.kind);
    services.inventory.add_item(&item).unwrap();

    let mut live = log_in(&grid, &west.info);
    live.until("the neighbour", |viewer| {
        viewer.region(east.info.handle).is_some_and(|it| !it.picture.patches.is_empty())
    });
    let mut rez = RezObject::default();
    (rez.agent_data.agent_id, rez.agent_data.session_id) = (ann, live.viewer.session);
    (rez.rez_data.bypass_raycast, rez.rez_data.ray_end) = (1, vec3(248.0, 124.0, GROUND));
    rez.inventory_data.item_id = item.id;
    live.viewer.send(&rez);
    let hear = |live: &mut LiveViewer, text: &str| {
        let said = |it: &ChatFromSimulator| it.chat_data.message == text;
        live.until(text, |viewer| viewer.heard().iter().any(said));
        PrimId(live.viewer.heard().into_iter().find(said).unwrap().chat_data.source_id)
    };
    let target_id = hear(&mut live, "ready");
    let target_object = agent_request_sit::TargetObject { target_id, offset: Vec3::ZERO };
    live.viewer.send(&AgentRequestSit { agent_data: live.viewer.agent_data(), target_object });
    live.until("the keys to be taken", |viewer| viewer.last::<ScriptControlChange>().is_some());

    let legs = [
        (ControlFlags::AT_POS, "1: 1 in West", &east),
        (ControlFlags::AT_NEG, "2: 2 in East", &west),
    ];
    for (keys, line, to) in legs {
        live.viewer.keys = keys;
        hear(&mut live, line);
        live.until("the car to drive on beyond the border", |viewer| {
            let car = viewer.find(target_id).filter(|it| it.0 == to.info.handle);
            let motion =
                car.filter(|_| viewer.handle == to.info.handle).map(|it| it.1.summary.motion);
            motion.is_some_and(|it| {
                (6.0..250.0).contains(&it.position.x) && it.velocity.length() > 9.0
            })
        });
        assert!(live.viewer.last::<SetFollowCamProperties>().is_some());
    }
    live.viewer.keys = ControlFlags::empty();
    hear(&mut live, "3: 0 in West");
    live.until("one car", |_| (west.counts(), east.counts()) == ((1, 1), (0, 0)));
}
