//! NPCs.

mod doings;
mod looks;
mod others;
mod stays;

use super::*;
use crate::harness::Plan;
use heartland::scene::{Avatar, MAX_NPCS};
use heartland::settings::Threat;

/// Written by OpenSimulator 0.9.3.1's `PackForNotecard`: 1.75 m tall, with each bake's slot for
/// its id, asset 0x200 on the skull and asset 0x201 on a HUD.
const OPENSIM_CARD: &str = include_str!("opensim-appearance.xml");

fn start_with(mut plan: Plan) -> (World, Guest) {
    plan.settings.os_threat_level = Threat::Severe;
    let mut world = plan.start();
    let one = world.enter("Test One", 100.0, 100.0);
    (world, one)
}

fn npcs(world: &mut World) -> Vec<AgentId> {
    world.region().scene.presences.npcs().to_vec()
}

fn body(world: &mut World, npc: AgentId) -> &Avatar {
    world.region().scene.presences.avatar(npc).expect("it has gone")
}

/// A box beside the others, with notecards by name.
fn with_cards(world: &mut World, owner: Guest, source: &str, cards: &[(&str, &str)]) -> PrimId {
    let mut prim = boxed(world, world[owner].agent, &[source]);
    for (name, text) in cards {
        let data = heartland::protocol::notecard::with_text(text).into_bytes();
        let asset = Asset::new(AssetId::random(), AssetType::NOTECARD, data);
        world.services().assets.store(&asset).unwrap();
        let (id, name, asset_type) = (ItemId::random(), (*name).into(), asset.kind);
        let script = prim.inventory[0].clone();
        prim.inventory.push(TaskItem { id, name, asset: asset.id, asset_type, ..script });
    }
    put(world, Object::new(prim))
}

/// Makes Ann Droid, owned, a few metres north of the boxes.
fn make(world: &mut World, owner: Guest, card: &str) -> AgentId {
    let name = if card.is_empty() { "" } else { "card" };
    let create = format!(r#"osNpcCreate("Ann", "Droid", <102, 105, 0>, "{name}", 0);"#);
    with_cards(world, owner, &doing(&create), &[("card", card)]);
    world.run(0.7);
    *npcs(world).last().expect("none was made")
}

/// Runs statements in which `npc` is its key, and gives what the owner then hears.
fn order(world: &mut World, owner: Guest, npc: AgentId, statements: &str) -> Vec<String> {
    build(world, owner, &[&doing(&format!(r#"key npc = "{npc}"; {statements}"#))]);
    world.run(0.3);
    heard(world, owner)
}

/// The hat of [`OPENSIM_CARD`]. Its HUD's asset stays missing.
fn store_hat(world: &World, source: &str) {
    let hat = Prim { name: "Hat".into(), ..boxed(world, AgentId::random(), &[source]) };
    let data = xml::write_asset(&[Object::new(hat)]).unwrap();
    let asset = Asset::new(AssetId::from_u128(0x200), AssetType::OBJECT, data);
    world.services().assets.store(&asset).unwrap();
}

#[test]
fn viewers_see_an_npc_and_learn_its_name_and_profile_until_it_is_removed() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let at = world[one].picture.find(npc).unwrap().summary.motion.position;
    assert!(at.distance(vec3(102.0, 105.0, GROUND + 1.0)) < 0.3, "{at}");
    let asked = r#"osNpcSetProfileAbout(npc, "A guide"); osNpcSetProfileImage(npc, TEXTURE_BLANK);
        list all = osGetNPCList();
        show(llList2CSV([osIsNpc(npc), osIsNpc(llGetOwner()), osNpcGetOwner(npc) == llGetOwner(),
            llGetListLength(all), llList2Key(all, 0) == npc, llList2String(all, 2), llGetRegionAgentCount()]));"#;
    assert_eq!(order(&mut world, one, npc, asked), ["1, 0, 1, 3, 1, Ann Droid, 2"]);

    let url = world.capability(one, "GetDisplayNames").unwrap();
    let request = heartland::net::http::Request::new("GET", &format!("{url}?ids={npc}"));
    let names = crate::harness::llsd_of(&world.http(request));
    assert_eq!(names["agents"][0]["display_name"].as_str(), "Ann Droid");
    let mut profile = AvatarPropertiesRequest::default();
    let asker = &mut profile.agent_data;
    (asker.agent_id, asker.session_id, asker.avatar_id) =
        (world[one].agent, world[one].session, npc);
    world[one].send(&profile);
    world.run(0.3);
    let shown = world[one].last::<AvatarPropertiesReply>().unwrap().properties_data;
    assert!(shown.about_text == "A guide" && !shown.image_id.is_nil());

    let name =
        UUIDNameRequest { uuid_name_block: vec![uuid_name_request::UUIDNameBlock { id: npc }] };
    for wanted in ["Ann", "Unknown"] {
        world[one].send(&name);
        world.run(0.3);
        assert_eq!(
            world[one].last::<UUIDNameReply>().unwrap().uuid_name_block[0].first_name,
            wanted
        );
        order(&mut world, one, npc, "osNpcRemove(npc);");
    }
    assert!(world[one].picture.find(npc).is_none());
}

#[test]
fn an_owned_npc_obeys_its_owner_alone_and_no_person_can_be_directed() {
    let (mut world, one) = start_with(Plan::alpha(256));
    let two = world.enter("Test Two", 100.0, 103.0);
    let (npc, person) = (make(&mut world, one, ""), world[one].agent);
    let meddling =
        r#"osNpcSay(npc, "hi"); show((string)llVecMag(osNpcGetPos(npc))); osNpcRemove(npc);"#;
    assert_eq!(order(&mut world, two, npc, meddling), ["0.000000"]);
    assert_eq!(order(&mut world, one, person, meddling), ["0.000000"]);
    assert_eq!((npcs(&mut world), world.region().scene.presences.count()), (vec![npc], 2));

    order(&mut world, one, npc, r#"osNpcCreate("Free", "For\nAll", <102, 97, 0>, "");"#);
    let free = npcs(&mut world)[1];
    assert_eq!(world.region().scene.presences.get(free).unwrap().name(), "Free For All");
    assert_eq!(order(&mut world, two, free, meddling)[0], "hi");
    assert_eq!(npcs(&mut world), [npc]);
}

#[test]
fn none_is_made_where_its_owner_may_not_build_or_in_a_group_that_is_not_theirs() {
    let (mut world, one) = start_with(Plan::alpha(256));
    let two = world.enter("Test Two", 100.0, 103.0);
    let mut parcels = world.region().scene.land().parcels().to_vec();
    parcels[0].flags -= ParcelFlags::CREATE_OBJECTS | ParcelFlags::CREATE_GROUP_OBJECTS;
    world.region().scene.set_parcels(parcels);
    for (who, place) in [(two, "<102, 105, 0>"), (one, "<300, 105, 0>")] {
        let create = format!(r#"osNpcCreate("A", "B", {place}, "");"#);
        assert!(order(&mut world, who, AgentId::NIL, &create)[0].contains("osNpcCreate"));
    }
    let create = doing(r#"osNpcCreate("A", "B", <102, 105, 0>, "", OS_NPC_OBJECT_GROUP);"#);
    let grouped = Prim { group: GroupId::random(), ..boxed(&world, world[one].agent, &[&create]) };
    put(&mut world, Object::new(grouped));
    world.run(0.3);
    assert!(heard(&mut world, one)[0].contains("not in the object's group"));
    assert_eq!(npcs(&mut world), []);
}

#[test]
fn a_region_holds_only_so_many_and_they_take_no_visitors_place() {
    let (mut world, one) = start();
    let crowd = doing(
        r#"integer n; for (; n < 45; ++n)
            if (osNpcCreate("A", "B", <llFrand(250), llFrand(90), 0>, "") == NULL_KEY) { show("full"); return; }"#,
    );
    build(&mut world, one, &[crowd.as_str(); 5]);
    world.run(5.0);
    assert_eq!(npcs(&mut world).len(), MAX_NPCS);
    let told = heard(&mut world, one);
    assert!(told.contains(&"full".into()) && told.iter().any(|it| it.contains("at most 200 NPCs")));
    world.enter("Test Two", 100.0, 103.0);
    world.run(1.5);
    assert_eq!(world.control(0).status.load().root_agents, 2);
    assert_eq!(world.region().local.visitors.load().positions.len(), 2);
}
