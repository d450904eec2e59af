//! Assets on their way to and from viewers.

mod uploads;

use crate::harness::{Guest, Plan, World};
use heartland::net::http::{Request, Response};
use heartland::protocol::messages::region_handshake::RegionInfo;
use heartland::protocol::messages::*;
use heartland::services::{FolderType, Item};
use region_format::*;
use uuid::Uuid;

fn bytes(count: usize) -> Vec<u8> {
    (0..count).map(|index| (index % 251) as u8).collect()
}

fn store(world: &World, kind: AssetType, data: &[u8]) -> AssetId {
    let asset = Asset::new(AssetId::random(), kind, data.into());
    world.services().assets.store(&asset).unwrap();
    asset.id
}

fn get(world: &mut World, url: &str, range: Option<&str>) -> Response {
    let mut request = Request::new("GET", url);
    range.into_iter().for_each(|range| request.headers.push("Range", range));
    world.http(request)
}

fn visit() -> (World, Guest) {
    let mut world = World::default();
    let guest = world.enter("Test Two", 128.0, 128.0);
    (world, guest)
}

#[test]
fn v16_v17_v64_each_type_is_served_as_itself_and_only_while_the_session_lasts() {
    let (mut world, guest) = visit();
    let cap = world.capability(guest, "ViewerAsset").unwrap();
    let names = "texture mesh bodypart clothing animatn sound gesture landmark settings material";
    for (name, number) in names.split(' ').zip([0, 49, 13, 5, 20, 1, 21, 3, 56, 57]) {
        let id = store(&world, AssetType(number), name.as_bytes());
        for slash in ["", "/"] {
            let reply = get(&mut world, &format!("{cap}{slash}?{name}_id={id}"), None);
            assert_eq!((reply.status, &*reply.body), (200, name.as_bytes()));
        }
    }
    for (name, number) in [("lsltext", 10), ("notecard", 7), ("object", 6)] {
        let id = store(&world, AssetType(number), b"secret");
        assert_eq!(get(&mut world, &format!("{cap}/?{name}_id={id}"), None).status, 403);
        assert_eq!(get(&mut world, &format!("{cap}/?texture_id={id}"), None).status, 404);
    }
    let unknown = format!("/?texture_id={}", AssetId::random());
    for (query, status) in [(&*unknown, 404), ("/?texture_id=grey", 400), ("/", 400)] {
        assert_eq!(get(&mut world, &format!("{cap}{query}"), None).status, status);
    }

    let blank = format!("{cap}/?texture_id=5748decc-f629-461c-9a36-a35a221fe21f");
    assert_eq!(get(&mut world, &blank, None).body[..4], [0xff, 0x4f, 0xff, 0x51]);
    world[guest].log_out();
    world.run(1.0);
    assert_eq!(get(&mut world, &blank, None).status, 404);
}

#[test]
fn v65_ranges_are_exact_and_never_cut_short() {
    let (mut world, guest) = visit();
    let data = bytes(3_000_000);
    let id = store(&world, AssetType::MESH, &data);
    let url = format!("{}/?mesh_id={id}", world.capability(guest, "GetMesh2").unwrap());
    for (asked, first, last) in [
        ("bytes=0-4095", 0, 4095),
        ("bytes=4095-", 4095, 2_999_999),
        ("bytes=10-18446744073709551615", 10, 2_999_999),
        ("bytes=-5", 2_999_995, 2_999_999),
    ] {
        let reply = get(&mut world, &url, Some(asked));
        let told = format!("bytes {first}-{last}/3000000");
        assert_eq!((reply.status, reply.headers.get("Content-Range")), (206, Some(&*told)));
        assert!(*reply.body == data[first..=last]);
    }
    for (asked, status) in [("bytes=3000000-", 416), ("bytes=9-3", 200), ("bytes=0-1,5-6", 200)] {
        assert_eq!(get(&mut world, &url, Some(asked)).status, status, "{asked}");
    }
}

#[test]
fn v40_the_ground_is_served_even_while_the_persons_other_requests_wait() {
    let (mut world, guest) = visit();
    let cap = world.capability(guest, "ViewerAsset").unwrap();
    let ground = world[guest].last::<RegionHandshake>().unwrap().region_info;
    let (agent, (release, held)) = (world[guest].agent, crossbeam::channel::bounded::<()>(0));
    world.region().session(agent).unwrap().lane.run(move || _ = held.recv()).unwrap();
    let RegionInfo { terrain_detail0, terrain_detail1, terrain_detail2, terrain_detail3, .. } =
        ground;
    for id in [terrain_detail0, terrain_detail1, terrain_detail2, terrain_detail3] {
        for (kind, status) in [("texture", 200), ("material", 404)] {
            let answer = world.begin_http(Request::new("GET", &format!("{cap}/?{kind}_id={id}")));
            let deadlock = std::time::Duration::from_secs(300);
            assert_eq!(answer.recv_timeout(deadlock).unwrap().status, status);
        }
    }
    drop(release);
}

/// The data, or the status of the refusal.
pub fn transfer(
    world: &mut World,
    guest: Guest,
    source: i32,
    ids: &[Uuid],
) -> Result<Vec<u8>, i32> {
    let transfer_id = Uuid::new_v4();
    let params: Vec<u8> = ids.iter().flat_map(|id| id.into_bytes()).chain([0; 4]).collect();
    let transfer_info = transfer_request::TransferInfo {
        transfer_id,
        channel_type: 2,
        source_type: source,
        priority: 100.0,
        params,
    };
    world[guest].messages.clear();
    world[guest].send(&TransferRequest { transfer_info });
    world.until("an answer", |world| world[guest].last::<TransferInfo>().is_some());
    let info = world[guest].last::<TransferInfo>().unwrap().transfer_info;
    assert_eq!((info.transfer_id, info.channel_type), (transfer_id, 2));
    if info.status != 0 {
        world.run(0.5);
        assert!(world[guest].last::<TransferPacket>().is_none());
        assert_eq!(world[guest].last::<AlertMessage>().is_some(), info.status == FORBIDDEN);
        return Err(info.status);
    }
    let count = (info.size as usize).div_ceil(1000).max(1);
    world.until("every packet", |world| {
        world[guest].messages.len() > count && world[guest].all::<TransferPacket>().len() == count
    });
    let mut packets: Vec<_> = world[guest].all::<TransferPacket>();
    packets.sort_by_key(|packet| packet.transfer_data.packet);
    assert_eq!(packets.iter().position(|packet| packet.transfer_data.status == 1), Some(count - 1));
    Ok(packets.into_iter().flat_map(|packet| packet.transfer_data.data).collect())
}

const UNKNOWN: i32 = -2;
pub const FORBIDDEN: i32 = -3;

fn of_item(prim: PrimId, item: ItemId, asset: AssetId) -> [Uuid; 6] {
    [Uuid::nil(), Uuid::nil(), Uuid::nil(), prim.0, item.0, asset.0]
}

#[test]
fn a_transfer_by_id_survives_loss_and_gives_no_script_notecard_or_object() {
    let (mut world, guest) = visit();
    for kind in [AssetType::LSL_TEXT, AssetType::NOTECARD, AssetType::OBJECT] {
        let id = store(&world, kind, b"secret");
        assert_eq!(transfer(&mut world, guest, 2, &[id.0]), Err(FORBIDDEN));
    }
    assert_eq!(transfer(&mut world, guest, 2, &[Uuid::new_v4()]), Err(UNKNOWN));
    assert_eq!(transfer(&mut world, guest, 3, &[Uuid::new_v4()]), Err(-1));
    world.loss = 0.1;
    for size in [0, 1000, 40_001] {
        let id = store(&world, AssetType::SOUND, &bytes(size));
        assert_eq!(transfer(&mut world, guest, 2, &[id.0]), Ok(bytes(size)));
    }
}

#[test]
fn a_transfer_larger_than_the_circuits_queue_is_paced_and_can_be_aborted() {
    let (mut world, guest) = visit();
    let id = store(&world, AssetType::MESH, &bytes(6 << 20));
    let params = id.0.as_bytes().to_vec();
    let transfer_info =
        transfer_request::TransferInfo { source_type: 2, params, ..Default::default() };
    world[guest].send(&TransferRequest { transfer_info });
    world.until("some of it", |world| world[guest].all::<TransferPacket>().len() > 20);
    world[guest].send(&TransferAbort::default());
    world.run(2.0);
    world[guest].messages.clear();
    world.run(2.0);
    assert!(world[guest].last::<TransferPacket>().is_none());
    assert_eq!(transfer(&mut world, guest, 2, &[Uuid::new_v4()]), Err(UNKNOWN));
}

#[test]
fn an_item_is_read_only_by_its_owner_and_as_its_permissions_allow() {
    let (mut world, guest) = visit();
    let other = world.enter("Test Three", 128.0, 130.0);
    let (owner, inventory) = (world[guest].agent, world.services().inventory.clone());
    let folder = inventory.system_folder(owner, FolderType::ROOT).unwrap().id;
    let (script, note) = (AssetType::LSL_TEXT, AssetType::NOTECARD);
    let (copy, modify) = (PermissionMask::COPY, PermissionMask::MODIFY);
    for (stored_as, listed_as, rights, readable) in [
        (script, script, copy | modify, true),
        (script, script, copy, false),
        (script, note, copy, false),
        (note, note, copy, true),
        (note, note, modify, false),
    ] {
        let asset = store(&world, stored_as, b"text");
        let mut item = Item::new(owner, folder, "Text", asset, listed_as);
        item.permissions.owner = rights;
        inventory.add_item(&item).unwrap();
        let ids = of_item(PrimId::NIL, item.id, asset);
        let expected = if readable { Ok(b"text".to_vec()) } else { Err(FORBIDDEN) };
        assert_eq!(transfer(&mut world, guest, 3, &ids), expected);
        assert_eq!(transfer(&mut world, other, 3, &ids), Err(UNKNOWN));
        let swapped = of_item(PrimId::NIL, item.id, store(&world, stored_as, b"secret"));
        assert_eq!(transfer(&mut world, guest, 3, &swapped), Err(UNKNOWN));
    }
}

#[test]
fn a_script_in_a_prim_is_read_only_by_one_who_may_edit_both() {
    let (prim_id, asset) = (PrimId::random(), AssetId::random());
    let [open, locked] = [(); 2].map(|()| ItemId::random());
    let script = |id, owner| {
        let permissions = Permissions { owner, ..Permissions::default() };
        TaskItem { id, asset, asset_type: AssetType::LSL_TEXT, permissions, ..TaskItem::default() }
    };
    let inventory = vec![script(open, PermissionMask::FULL), script(locked, PermissionMask::COPY)];
    let prim = Prim { id: prim_id, inventory, ..Prim::default() };
    let mut world =
        Plan::alpha(256).content(|content| content.objects.push(Object::new(prim).into())).start();
    world.services().assets.store(&Asset::new(asset, AssetType::LSL_TEXT, b"text".into())).unwrap();
    let [owner, other] = ["Test One", "Test Two"].map(|name| world.enter(name, 128.0, 128.0));

    let ids = |item| of_item(prim_id, item, AssetId::NIL);
    assert_eq!(transfer(&mut world, owner, 3, &ids(open)), Ok(b"text".into()));
    let told = world[owner].last::<TransferInfo>().unwrap().transfer_info.params;
    assert_eq!(told[80..96], *asset.0.as_bytes());
    assert_eq!(transfer(&mut world, owner, 3, &ids(locked)), Err(FORBIDDEN));
    assert_eq!(transfer(&mut world, other, 3, &ids(open)), Err(FORBIDDEN));
}

#[test]
fn anyone_may_read_a_script_in_the_library() {
    let (mut world, guest) = visit();
    let library = world.services().library.clone();
    let folders = library.skeleton().iter().filter_map(|folder| library.contents(folder.id));
    let mut items = folders.flat_map(|contents| &contents.items);
    let script = items.find(|item| item.asset_type == AssetType::LSL_TEXT).unwrap();
    let text = transfer(&mut world, guest, 3, &of_item(PrimId::NIL, script.id, script.asset));
    assert_eq!(text, Ok(heartland::services::library::SAMPLE_SCRIPT.into()));
}

#[test]
fn anyone_may_read_the_covenant() {
    let (mut world, guest) = visit();
    assert_eq!(transfer(&mut world, guest, 4, &[Uuid::nil(); 2]), Err(UNKNOWN));
    let mut estate = world.region().scene.estate().clone();
    estate.covenant = store(&world, AssetType::NOTECARD, b"Be kind.");
    world.region().scene.set_estate(estate);
    assert_eq!(transfer(&mut world, guest, 4, &[Uuid::nil(); 2]), Ok(b"Be kind.".into()));
}

#[test]
fn an_offered_file_goes_once_to_its_person_though_a_confirmation_is_lost() {
    let (mut world, guest) = visit();
    let other = world.enter("Test Three", 128.0, 130.0);
    let agent = world[guest].agent;
    for name in ["list.tmp", "forgotten.tmp"] {
        world.region().offer_file(agent, name, bytes(2500)).unwrap();
    }
    let is_refused = |world: &mut World, guest: Guest, name: &str| {
        let xfer_id = request_xfer::XferID { id: 7, filename: name.into(), ..Default::default() };
        world[guest].messages.clear();
        world[guest].send(&RequestXfer { xfer_id });
        world.run(0.5);
        world[guest].last::<AbortXfer>().is_some()
    };
    assert!(is_refused(&mut world, other, "list.tmp"));
    assert!(!is_refused(&mut world, guest, "list.tmp"));
    world.until("a resend", |world| world[guest].all::<SendXferPacket>().len() == 2);
    let mut received = Vec::new();
    for (packet, numbered) in [0, 1, 0x8000_0002].into_iter().enumerate() {
        let sent = world[guest].last::<SendXferPacket>().unwrap();
        assert_eq!((sent.xfer_id.id, sent.xfer_id.packet), (7, numbered));
        received.extend(sent.data_packet.data);
        let xfer_id = confirm_xfer_packet::XferID { id: 7, packet: packet as u32 };
        world[guest].send(&ConfirmXferPacket { xfer_id });
        world.run(0.5);
    }
    assert_eq!(received, [&2500u32.to_le_bytes(), &*bytes(2500)].concat());
    assert!(is_refused(&mut world, guest, "list.tmp"));
    world.run(60.0);
    assert!(is_refused(&mut world, guest, "forgotten.tmp"));
}
