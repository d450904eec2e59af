//! How people look: wearables, bakes, shape, size and hover.

use crate::harness::{GROUND, Guest, World, llsd_of, post};
use glam::Vec3;
use heartland::net::http::{Request, Response};
use heartland::protocol::Message;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::services::{FolderType, Item};
use region_format::{AssetId, AssetType, ItemId, PermissionMask};
use uuid::Uuid;

const BAKE_SLOTS: [u8; 11] = [8, 9, 10, 11, 19, 20, 40, 41, 42, 43, 44];

fn try_upload(world: &mut World, guest: Guest, data: Vec<u8>) -> Response {
    let url = world.capability(guest, "UploadBakedTexture").unwrap();
    let offer = llsd_of(&world.http(post(&url, Llsd::Undef.to_xml())));
    assert_eq!(offer["state"].as_str(), "upload");
    world.http(post(offer["uploader"].as_str(), data))
}

fn upload(world: &mut World, guest: Guest, data: &[u8]) -> AssetId {
    let done = llsd_of(&try_upload(world, guest, data.into()));
    assert_eq!(done["state"].as_str(), "complete");
    done["new_asset"].as_uuid().into()
}

fn key(slot: u8) -> Uuid {
    Uuid::from_u128(1000 + u128::from(slot))
}

/// Uploads all eleven bakes, and makes the message that wears them.
pub fn bake(
    world: &mut World,
    guest: Guest,
    serial_num: u32,
) -> (AgentSetAppearance, [AssetId; 11]) {
    let bakes = BAKE_SLOTS.map(|slot| upload(world, guest, &[slot; 40]));
    let mut entry = vec![0xc2; 16];
    for (slot, bake) in BAKE_SLOTS.iter().zip(bakes) {
        let mask = entry.len();
        entry.extend((0..=slot / 7).map(|_| 0x80));
        entry[mask] |= 1 << (slot % 7);
        *entry.last_mut().unwrap() &= 0x7f;
        entry.extend(bake.0.as_bytes());
    }
    entry.extend([0; 47]);
    let (agent_id, session_id) = (world[guest].agent, world[guest].session);
    let size = Vec3::new(0.45, 0.6, 1.5);
    let keyed =
        |slot| agent_set_appearance::WearableData { cache_id: key(slot), texture_index: slot };
    let param = |param_value| agent_set_appearance::VisualParam { param_value };
    let message = AgentSetAppearance {
        agent_data: agent_set_appearance::AgentData { agent_id, session_id, serial_num, size },
        wearable_data: BAKE_SLOTS.map(keyed).into(),
        object_data: agent_set_appearance::ObjectData { texture_entry: entry },
        visual_param: (0..253).map(param).collect(),
    };
    (message, bakes)
}

fn send(world: &mut World, guest: Guest, message: &impl Message) {
    world[guest].send(message);
    world.run(0.3);
}

/// The last appearance of `whom` that came after their avatar, as a viewer drops earlier ones.
pub fn seen(world: &World, by: Guest, whom: Guest) -> Option<AvatarAppearance> {
    let agent = world[whom].agent;
    let after_body = world[by].messages.iter().skip_while(|(id, blocks)| {
        *id != ObjectUpdate::ID
            || ObjectUpdate::decode(blocks)
                .unwrap()
                .object_data
                .iter()
                .all(|it| it.full_id != agent.0)
    });
    let appearances = after_body.filter(|(id, _)| *id == AvatarAppearance::ID);
    let decoded = appearances.map(|(_, blocks)| AvatarAppearance::decode(blocks).unwrap());
    decoded.filter(|it| it.sender.id == agent).last()
}

#[track_caller]
fn assert_shows(shown: &AvatarAppearance, sent: &AgentSetAppearance) {
    assert_eq!(shown.object_data.texture_entry, sent.object_data.texture_entry);
    let params = shown.visual_param.iter().map(|it| it.param_value);
    assert!(params.eq(sent.visual_param.iter().map(|it| it.param_value)));
    assert_eq!((shown.appearance_data.len(), shown.appearance_hover.len()), (0, 1));
    assert!(shown.attachment_block.is_empty());
}

fn cached(world: &mut World, guest: Guest, asked: &[(u8, Uuid)]) -> Vec<AssetId> {
    let (agent_id, session_id) = (world[guest].agent, world[guest].session);
    let before = world[guest].all::<AgentCachedTextureResponse>().len();
    let entry = |&(texture_index, id): &_| agent_cached_texture::WearableData { id, texture_index };
    let agent_data = agent_cached_texture::AgentData { agent_id, session_id, serial_num: 7 };
    let wearable_data = asked.iter().map(entry).collect();
    send(world, guest, &AgentCachedTexture { agent_data, wearable_data });
    let [reply] = &world[guest].all::<AgentCachedTextureResponse>()[before..] else {
        panic!("not answered exactly once");
    };
    assert_eq!(reply.agent_data.serial_num, 7);
    assert!(reply.wearable_data.iter().map(|it| it.texture_index).eq(asked.iter().map(|it| it.0)));
    reply.wearable_data.iter().map(|it| it.texture_id).collect()
}

fn prefer(world: &mut World, guest: Guest, fields: &Llsd) -> Response {
    let url = world.capability(guest, "AgentPreferences").unwrap();
    world.http(post(&url, fields.to_xml()))
}

#[test]
fn v57_v58_v59_v60_v61_v62_everyone_gets_the_appearance_unchanged_even_late_or_over_loss() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let (sent, bakes) = bake(&mut world, one, 1);
    send(&mut world, one, &sent);
    assert_shows(&seen(&world, two, one).unwrap(), &sent);
    let assets = world.capability(two, "ViewerAsset").unwrap();
    for (slot, bake) in BAKE_SLOTS.into_iter().zip(bakes) {
        let served = world.http(Request::new("GET", &format!("{assets}/?texture_id={bake}")));
        assert_eq!((served.status, &served.body[..]), (200, &[slot; 40][..]));
    }

    world.loss = 0.4;
    let late = world.enter("Test Three", 200.0, 200.0);
    world.until("the appearance", |world| seen(world, late, one).is_some());
    assert_shows(&seen(&world, late, one).unwrap(), &sent);
}

#[test]
fn v58_an_appearance_without_bakes_keeps_the_old_ones_and_a_stale_or_broken_one_changes_nothing() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let (first, _) = bake(&mut world, one, 1);
    let mut second = first.clone();
    (second.agent_data.serial_num, second.visual_param[5].param_value) = (2, 200);
    let (mut unbaked, mut broken) = (second.clone(), second.clone());
    unbaked.object_data.texture_entry.clear();
    broken.object_data.texture_entry.truncate(25);
    broken.visual_param[5].param_value = 1;
    for message in [&first, &unbaked, &first, &broken] {
        send(&mut world, one, message);
    }
    assert_shows(&seen(&world, two, one).unwrap(), &second);
    assert!(world[one].last::<AlertMessage>().unwrap().alert_data.message.contains("unreadable"));
    assert_eq!(try_upload(&mut world, one, Vec::new()).status, 400);
    assert_eq!(try_upload(&mut world, one, vec![1; 7 << 20]).status, 413);
}

#[test]
fn v56_a_returning_person_looks_right_at_once_and_is_offered_only_bakes_that_can_be_served() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let all = BAKE_SLOTS.map(|slot| (slot, key(slot)));
    assert_eq!(cached(&mut world, one, &all), [AssetId::NIL; 11]);
    let (sent, bakes) = bake(&mut world, one, 1);
    send(&mut world, one, &sent);
    world[one].log_out();
    world.run(0.5);

    let mut world = world.restart();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    assert_shows(&seen(&world, two, one).unwrap(), &sent);
    assert_eq!(world[two].picture.find(world[one].agent).unwrap().summary.scale.z, 1.5);
    assert_eq!(cached(&mut world, one, &all), bakes);
    world.services().bakes.remove(world[one].agent, &bakes[..1]).unwrap();
    let asked = [(8, key(8)), (9, key(10)), (10, key(10)), (200, key(200))];
    assert_eq!(
        cached(&mut world, one, &asked),
        [AssetId::NIL, AssetId::NIL, bakes[2], AssetId::NIL]
    );
}

#[test]
fn an_appearance_is_saved_while_they_stay_and_old_bakes_do_not_pile_up() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let (agent, (sent, mut worn)) = (world[one].agent, bake(&mut world, one, 1));
    send(&mut world, one, &sent);
    assert_eq!(world.services().avatars.appearance(agent).unwrap(), None);
    world.run(5.0);
    let stored = world.services().avatars.appearance(agent).unwrap().unwrap();
    assert_eq!(stored.textures, sent.object_data.texture_entry);

    for _ in 0..40 {
        upload(&mut world, one, b"never worn");
    }
    assert_eq!(world.services().bakes.list(agent).unwrap().len(), 11 + 22);
    world[one].log_out();
    world.run(0.5);
    worn.reverse();
    assert_eq!(world.services().bakes.list(agent).unwrap(), worn);
}

#[test]
fn size_sets_the_body_and_the_scale_within_bounds() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let (mut sent, _) = bake(&mut world, one, 1);
    for (asked, height) in [(1.5, 1.5), (2.4, 2.4), (1e9, 2.95), (0.0, 2.95)] {
        sent.agent_data.size.z = asked;
        send(&mut world, one, &sent);
        world.run(1.0);
        let shown = world[two].picture.find(world[one].agent).unwrap();
        assert_eq!(shown.summary.scale.z, height);
        assert!((shown.position(world.now).z - GROUND - height / 2.0).abs() < 0.03);
    }
}

#[test]
fn v18_v61_preferences_are_kept_and_hover_is_shown() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let (sent, _) = bake(&mut world, one, 1);
    send(&mut world, one, &sent);
    let masks = llsd_map! { "Everyone" => 0, "Group" => 0, "NextOwner" => 0x8000 };
    llsd_of(&prefer(&mut world, one, &llsd_map! { "default_object_perm_masks" => masks.clone() }));
    llsd_of(&prefer(&mut world, one, &llsd_map! { "hover_height" => 0.25, "language" => "de" }));
    let bad = llsd_map! { "hover_height" => 1.0, "access_prefs" => llsd_map! { "max" => "X" } };
    assert_eq!(prefer(&mut world, one, &bad).status, 400);
    world.run(0.3);
    assert_eq!(seen(&world, two, one).unwrap().appearance_hover[0].hover_height, Vec3::Z * 0.25);

    let mut world = world.restart();
    let one = world.enter("Test One", 9.0, 9.0);
    assert_eq!(seen(&world, one, one).unwrap().appearance_hover[0].hover_height.z, 0.25);
    let kept = llsd_of(&prefer(&mut world, one, &llsd_map! { "language_is_public" => true }));
    assert_eq!((kept["language"].as_str(), &kept["default_object_perm_masks"]), ("de", &masks));
    let agent = world[one].agent;
    let preferences = &world.region().viewers.get(agent).unwrap().preferences;
    assert_eq!(preferences.next_owner_may, PermissionMask::COPY);
}

fn wearables(world: &mut World, guest: Guest) -> Vec<agent_wearables_update::WearableData> {
    let agent_data = world[guest].agent_data();
    send(world, guest, &AgentWearablesRequest { agent_data });
    world[guest].last::<AgentWearablesUpdate>().unwrap().wearable_data
}

#[test]
fn v53_v55_a_new_account_is_dressed_and_what_it_then_wears_is_kept() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let (agent, inventory) = (world[one].agent, world.services().inventory.clone());
    let first = wearables(&mut world, one);
    assert!(first.iter().map(|it| it.wearable_type).eq(0..6));
    for worn in &first {
        let item = inventory.item(agent, worn.item_id).unwrap().unwrap();
        assert_eq!((item.asset, item.flags as u8), (worn.asset_id, worn.wearable_type));
        assert!(!item.is_link());
    }

    let root = inventory.system_folder(agent, FolderType::ROOT).unwrap().id;
    let jacket = Item::new(agent, root, "Jacket", AssetId::random(), AssetType::CLOTHING);
    inventory.add_item(&Item { flags: 8, ..jacket.clone() }).unwrap();
    let not_theirs = wearables(&mut world, two)[4].item_id;
    let wearing = [(first[0].item_id, 0), (not_theirs, 4), (ItemId::NIL, 5), (jacket.id, 8)];
    let entry =
        |(item_id, wearable_type)| agent_is_now_wearing::WearableData { item_id, wearable_type };
    let agent_data = world[one].agent_data();
    send(
        &mut world,
        one,
        &AgentIsNowWearing { agent_data, wearable_data: wearing.map(entry).into() },
    );

    let mut world = world.restart();
    let one = world.enter("Test One", 9.0, 9.0);
    let now = wearables(&mut world, one);
    assert_eq!(now[..4], first[..4]);
    assert_eq!((now.len(), now[4].asset_id, now[4].wearable_type), (5, jacket.asset, 8));
}
