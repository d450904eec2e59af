//! Our clients for ROBUST's services: what they send, and what they make of its recorded replies.

use super::capture::{Capture, capture};
use super::grid::{self, ALDER, BIRCH, CEDAR, OLIVE, SESSION, TESS};
use super::stage::handle_of;
use super::tape::Tape;
use super::verdict::{ALL, Side, compare};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec3, vec3};
use heartland::services::*;
use region_format::{AgentId, Asset, AssetType, FolderId, PermissionMask, RegionId, xml};

fn with_tape<T>(tape: &Tape, call: impl FnOnce(&Services) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    call(&grid::join(&tape.url(), folder.path()))
}

/// With these replies on the tape, the call must send the first one's request.
#[track_caller]
fn sends<T>(numbers: &[u8], call: impl FnOnce(&Services) -> ServiceResult<T>) -> T {
    let tape = Tape::start();
    tape.play(numbers);
    let outcome = with_tape(&tape, call);
    tape.check(numbers[0], ALL);
    outcome.unwrap()
}

fn region(id: RegionId) -> RegionInfo {
    let (name, metres, udp, http) = match id {
        ALDER => ("Alder", 256, 18010, 18010),
        BIRCH => ("Birch", 512, 18020, 18020),
        _ => ("Cedar", 256, 18021, 18020),
    };
    RegionInfo {
        id,
        name: name.into(),
        handle: handle_of(id),
        size: metres.try_into().unwrap(),
        udp: format!("127.0.0.1:{udp}").parse().unwrap(),
        server_uri: format!("http://127.0.0.1:{http}/"),
    }
}

fn bytes(text: String) -> Vec<u8> {
    BASE64_STANDARD.decode(text).unwrap()
}

pub fn regions() {
    let features = sends(&[2], |it| it.grid.features());
    assert!(features.contains(&("map-server-url".into(), "http://127.0.0.1:18002/".into())));
    sends(&[4], |it| it.grid.set_tile(1001, 1001, &bytes(capture(4).request.get("DATA"))));
    let listing = |number| {
        let map_texture = capture(number).request.id("regionMapTexture");
        Listing { access: 13, owner: OLIVE, map_texture }
    };
    sends(&[5], |it| it.grid.register_as(region(BIRCH), listing(5)));
    let (id, name) = (capture(6).request.id("uuid"), "Overlap".into());
    let overlap = RegionInfo { id, name, ..region(BIRCH) };
    let refusal = sends(&[6], |it| Ok(it.grid.register_as(overlap, listing(6)).unwrap_err()));
    assert!(matches!(refusal, ServiceError::Refused(it) if it.contains("overlaps another region")));
    sends(&[54], |it| it.grid.deregister(BIRCH));

    assert_eq!(sends(&[9], |it| it.grid.by_position(256_000, 256_000)), Some(region(ALDER)));
    assert_eq!(sends(&[62], |it| it.grid.by_position(281_600, 281_600)), None);
    let around = sends(&[23], |it| it.grid.in_area((255_746, 255_746), (256_510, 256_510)));
    assert_eq!(around, [ALDER, BIRCH].map(region));
    assert_eq!(sends(&[63], |it| it.grid.search("Ced", 20)), [region(CEDAR)]);
    let (found, listed) = sends(&[64], |it| Ok((it.grid.by_id(ALDER)?, it.grid.listing(ALDER))));
    assert_eq!(found, Some(region(ALDER)));
    assert_eq!(listed.map(|it| (it.access, it.owner)), Some((13, OLIVE)));
}

pub fn people() {
    sends(&[1], |it| it.presence.log_out_region(BIRCH));
    let session = Session { id: SESSION, agent: TESS, region: None };
    assert_eq!(sends(&[14], |it| it.presence.by_session(SESSION)), Some(session));
    assert_eq!(
        sends(&[61], |it| it.presence.by_session(capture(61).request.id("SessionID"))),
        None
    );
    sends(&[18], |it| it.presence.report(SESSION, ALDER));
    sends(&[52], |it| it.presence.logged_out(SESSION));

    let nobody: AgentId = capture(66).request.id("UserID");
    let tess = sends(&[15], |it| it.accounts.by_id(TESS)).unwrap();
    assert_eq!((tess.name, tess.created), ("Tess Tester".parse().unwrap(), 1_798_188_790));
    let olive = sends(&[65], |it| it.accounts.by_name(&"Olive Owner".parse().unwrap()));
    assert_eq!(olive.unwrap().id, OLIVE);
    assert_eq!(sends(&[66], |it| it.accounts.by_id(nobody)), None);
    assert!(sends(&[16], |it| it.friends.of(TESS)).is_empty());

    let place = |region, position| Place { region, position, look_at: Vec3::X };
    let arrival = Place { look_at: Vec3::ZERO, ..place(ALDER, vec3(244.0, 100.0, 23.0)) };
    sends(&[17], |it| it.grid_users.set_last(TESS, arrival));
    sends(&[51], |it| it.grid_users.logged_out(TESS, place(ALDER, vec3(255.99, 200.0, 22.03416))));
    let (home, last) = (vec3(300.0, 390.0, 23.0), vec3(50.0, 60.0, 22.033836));
    sends(&[67], |it| it.grid_users.set_home(OLIVE, place(BIRCH, home)));
    let known = GridUser { home: Some(place(BIRCH, home)), last: Some(place(CEDAR, last)) };
    assert_eq!(sends(&[68], |it| it.grid_users.get(OLIVE)), known);
    assert_eq!(sends(&[69], |it| it.grid_users.get(nobody)), GridUser::default());

    let chosen = Preferences { hover_height: 0.25, language: "en".into(), ..Default::default() };
    assert_eq!(sends(&[71], |it| it.preferences.get(OLIVE)), chosen);
    assert_eq!(sends(&[72], |it| it.preferences.get(TESS)), Preferences::default());
    let unset = Preferences { next_owner_may: PermissionMask::empty(), ..chosen };
    sends(&[73], |it| it.preferences.set(AgentId::NIL, &unset));
}

pub fn outfits() {
    let (look, wearables, mut attachments) = sends(&[70], |Services { avatars, .. }| {
        Ok((
            avatars.appearance(TESS)?.unwrap(),
            avatars.wearables(TESS)?,
            avatars.attachments(TESS)?,
        ))
    });
    assert_eq!(attachments, [WornObject { point: 2, item: super::avatars::hat(30) }]);

    // What was read is what the recorded region had stored, but for the hat.
    let (tape, recorded) = (Tape::start(), capture(26));
    attachments[0].item = recorded.request.id("_ap_2");
    let like = recorded.request.replacing("setavatar", "setitems");
    tape.play_edited(Capture { request: like.clone(), ..recorded });
    with_tape(&tape, |Services { avatars, .. }| {
        avatars.set_appearance(TESS, &look).unwrap();
        avatars.set_wearables(TESS, &wearables).unwrap();
        avatars.set_attachments(TESS, &attachments).unwrap();
    });
    let mut merged = std::collections::BTreeMap::new();
    for sent in tape.heard(&like) {
        let all = Vec::from_iter(form_urlencoded::parse(&sent.body).into_owned());
        let list = |name| all.iter().filter(move |it| it.0 == name).map(|it| it.1.clone());
        merged.extend(list("Names[]").zip(list("Values[]")));
        merged.extend(all.iter().filter(|it| !it.0.ends_with("[]")).cloned());
    }
    let merged = form_urlencoded::Serializer::new(String::new()).extend_pairs(merged).finish();
    compare(Side::Sent, 26, &like.with_body(merged), ALL);
}

pub fn assets() {
    for number in [3, 84] {
        let recorded = capture(number).request;
        let asset = Asset {
            id: recorded.id("AssetBase.ID"),
            kind: AssetType(recorded.get("AssetBase.Type")),
            name: recorded.get("AssetBase.Name"),
            description: recorded.get("AssetBase.Description"),
            creator: recorded.id("AssetBase.CreatorID"),
            data: bytes(recorded.get("AssetBase.Data")),
        };
        assert!(sends(&[number], |it| it.assets.store(&asset)));
    }
    let asked = |number| capture(number).request.word(1)[8..].parse::<uuid::Uuid>().unwrap().into();
    let hat = sends(&[20], |it| it.assets.get(asked(20))).unwrap();
    assert_eq!((&*hat.name, hat.kind, hat.creator), ("Test hat", AssetType::OBJECT, TESS));
    assert_eq!(xml::read_asset(&hat.data).unwrap()[0].prims().len(), 2);
    assert_eq!(sends(&[85], |it| it.assets.get(asked(85))), None);
    assert!(sends(&[87], |it| it.assets.exists(asked(20))));
}

pub fn inventories() {
    let id: FolderId = capture(76).request.id("ID");
    let root = Folder {
        id,
        parent: None,
        name: "My Inventory".into(),
        kind: FolderType::ROOT,
        version: 21,
    };
    assert_eq!(sends(&[75], |it| it.inventory.system_folder(TESS, FolderType::ROOT)), root);
    assert_eq!(sends(&[76], |it| it.inventory.folder(TESS, id)), Some(root));
    let objects = sends(&[77], |it| it.inventory.system_folder(TESS, FolderType(6)));
    assert_eq!((&*objects.name, objects.parent, objects.version), ("Objects", Some(id), 3));
    let contents = sends(&[78, 76], |it| it.inventory.contents(TESS, id)).unwrap();
    let counts = ["ParentID", "AssetID"].map(|field| grid::records(78, field).len());
    assert_eq!([contents.folders.len(), contents.items.len()], counts);
    let shape = sends(&[80], |it| it.inventory.item(TESS, capture(80).request.id("ID"))).unwrap();
    assert_eq!((&*shape.name, shape.asset_type), ("Default Shape", AssetType::BODY_PART));
    assert_eq!(shape.permissions.everyone.bits(), 581_632);

    // The script is sent as it was read, so this checks the reading of every field too.
    let script =
        contents.items.into_iter().find(|it| it.id == capture(81).request.id("ID")).unwrap();
    let new = Item { asset: capture(81).request.id("AssetID"), ..script.clone() };
    sends(&[81, 76], |it| it.inventory.add_item(&new));
    let (tape, found) = (Tape::start(), capture(19));
    let hat = found.request.id("ITEMS");
    tape.play(&[76, 82]);
    let reply = found.reply.replacing(hat, script.id).replacing(objects.id, id);
    tape.play_edited(Capture { reply, ..found });
    with_tape(&tape, |it| it.inventory.update_item(&script)).unwrap();
    tape.check(82, ALL);

    // It looks the item up before and after, and this reply says that it is still there.
    let remove = |it: &Services| Ok(it.inventory.change(TESS, vec![Change::RemoveItem(hat)]));
    assert!(sends(&[19], remove).unwrap_err().to_string().contains("does not allow"));
    let folder = Folder { id: capture(83).request.id("ID"), ..Folder::new(id, "Test & folder") };
    sends(&[83, 76], |it| it.inventory.change(TESS, vec![Change::AddFolder(folder)]));
}
