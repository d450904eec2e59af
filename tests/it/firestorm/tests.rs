//! Whole visits by the strict viewer, and proof that it sticks where it should.

use super::*;
use crate::harness::Plan;
use heartland::protocol::messages::*;
use heartland::services::{Change, Item};
use region_format::{Asset, AssetId, AssetType};

fn settle_in(world: &mut World, viewer: &mut Firestorm) -> Result<(), Stuck> {
    run_until(world, [viewer], |world, [viewer]| viewer.is_at_home(world))
}

fn sees_dressed(world: &World, watcher: &Firestorm, watched: &Firestorm) -> bool {
    watcher.is_at_home(world)
        && watched.is_at_home(world)
        && watcher.sight_of(world[watched.guest].agent) == Some(watched.wardrobe.look())
}

/// Two start up together and a third comes late, and all see each other dressed.
fn meet(world: &mut World) -> [Firestorm; 3] {
    let mut one = Firestorm::log_in(world, "Test One", "last");
    let mut two = Firestorm::log_in(world, "Test Two", "home");
    run_until(world, [&mut one, &mut two], |world, [one, two]| {
        sees_dressed(world, one, two) && sees_dressed(world, two, one)
    })
    .unwrap();
    let mut late = Firestorm::log_in(world, "Test Three", "uri:Alpha&20&30&0");
    run_until(world, [&mut late, &mut one, &mut two], |world, [late, one, two]| {
        [one, two].iter().all(|it| sees_dressed(world, late, it) && sees_dressed(world, it, late))
    })
    .unwrap();
    let all = [one, two, late];
    assert!(all.iter().all(|viewer| viewer.heard.dropped.is_empty()));
    all
}

#[test]
fn v8_to_v16_v53_to_v61_newcomers_start_up_see_each_other_dressed_and_leave() {
    let mut world = World::default();
    let [mut one, mut two, _] = meet(&mut world);
    assert_ne!(one.wardrobe.look(), two.wardrobe.look());
    let agent = world[one.guest].agent;
    world[one.guest].log_out();
    run_until(&mut world, [&mut one, &mut two], |_, [one, two]| {
        one.heard.handled.contains(&LogoutReply::ID) && !two.heard.avatars.contains_key(&agent)
    })
    .unwrap();
}

#[test]
fn v28_v39_v60_they_do_so_when_datagrams_are_lost() {
    for loss in [0.1, 0.2, 0.3] {
        let mut world = World::default();
        world.loss = loss;
        meet(&mut world);
    }
}

#[test]
fn v4_v35_v36_v41_v42_they_do_so_in_a_varregion_off_the_diagonal() {
    let mut world = Plan::default().region("Alpha", [1000, 2000], 512).start();
    let [one, ..] = meet(&mut world);
    assert_eq!(one.region.0, 256_000 << 32 | 512_000);
    assert_eq!(world[one.guest].picture.patches.len(), 32 * 32);
}

#[test]
fn v56_v71_after_a_restart_it_bakes_nothing_and_is_seen_as_before() {
    let mut world = World::default();
    let mut first = Firestorm::log_in(&mut world, "Test One", "last");
    settle_in(&mut world, &mut first).unwrap();
    world.run(0.5);

    let mut world = world.restart();
    let [again, ..] = meet(&mut world);
    assert_eq!((first.wardrobe.uploads, again.wardrobe.uploads), (5, 0));
    assert_eq!(again.wardrobe.look(), first.wardrobe.look());
    assert_eq!(again.inventory.folders, first.inventory.folders);
}

/// How Test One's start-up ends, after something has been done to it just after the login.
fn outcome(spoil: impl FnOnce(&mut World, &mut Firestorm)) -> Result<(), Stuck> {
    let mut world = World::default();
    let mut viewer = Firestorm::log_in(&mut world, "Test One", "last");
    spoil(&mut world, &mut viewer);
    settle_in(&mut world, &mut viewer)
}

#[track_caller]
fn assert_stuck(outcome: Result<(), Stuck>, state: State, words: &str) {
    let Stuck(stuck_in, cause) = outcome.expect_err(words);
    assert!(stuck_in == state && cause.contains(words), "{stuck_in:?}: {cause}");
}

fn login_field<'a>(world: &'a mut World, viewer: &Firestorm, key: &str) -> &'a mut Llsd {
    let Llsd::Map(reply) = &mut world[viewer.guest].login else { panic!("not a struct") };
    reply.get_mut(key).unwrap()
}

fn drop_folder(world: &mut World, viewer: &Firestorm, kind: i32) {
    let Llsd::Array(all) = login_field(world, viewer, "inventory-skeleton") else { panic!() };
    all.retain(|folder| folder["type_default"].as_i32() != kind);
}

#[test]
fn v3_v6_it_refuses_a_login_that_lacks_a_fatal_field() {
    for key in ["agent_id", "circuit_code", "sim_ip", "inventory-root", "login-flags"] {
        let ended = outcome(|world, viewer| *login_field(world, viewer, key) = Llsd::Undef);
        assert_stuck(ended, State::LoginResponse, key);
    }
}

#[test]
fn v9_v10_v13_v15_v56_it_sticks_without_each_message_that_firestorm_waits_for() {
    for (id, state, words) in [
        (AgentMovementComplete::ID, State::AgentWait, "never completed"),
        (ObjectUpdate::ID, State::WearablesWait, "its avatar"),
        (GenericMessage::ID, State::Started, "the mute list"),
        (AgentCachedTextureResponse::ID, State::Started, "the cached bakes"),
    ] {
        let ended = outcome(|_, viewer| viewer.withheld = Some(Withheld::Message(id)));
        assert_stuck(ended, state, words);
    }
    assert_stuck(outcome(|world, _| world.loss = 1.0), State::WorldWait, "never acked");
    let elsewhere = outcome(|world, viewer| *login_field(world, viewer, "region_y") = 256.into());
    assert_stuck(elsewhere, State::AgentWait, "unknown region");
}

#[test]
fn v10_a_movement_that_completes_before_it_is_asked_for_is_lost() {
    let too_soon = outcome(|world, viewer| {
        while viewer.state < State::WorldWait {
            viewer.frame(world).unwrap();
        }
        world[viewer.guest].complete_movement();
    });
    assert_stuck(too_soon, State::AgentWait, "never completed");
}

#[test]
fn v11_v12_v72_a_missing_folder_is_fatal_unless_the_capability_supplies_it() {
    let no_textures = outcome(|world, viewer| drop_folder(world, viewer, 0));
    assert_stuck(no_textures, State::InventorySkeleton, "0 folders of type 0");
    outcome(|world, viewer| drop_folder(world, viewer, 50)).unwrap();
    let no_inbox = outcome(|world, viewer| {
        drop_folder(world, viewer, 50);
        viewer.withheld = Some(Withheld::Capability("CreateInventoryCategory"));
    });
    assert_stuck(no_inbox, State::InventoryCallbacks, "CreateInventoryCategory");
}

/// The item of Test One's hair, and the text of its asset.
fn hair(world: &World, viewer: &Firestorm) -> (Item, String) {
    let (services, agent) = (world.services(), world[viewer.guest].agent);
    let folder = services.inventory.destination(agent, Default::default(), AssetType::BODY_PART);
    let parts = services.inventory.contents(agent, folder.unwrap()).unwrap().unwrap().items;
    let item = parts.into_iter().find(|item| item.flags == 2).unwrap();
    let asset = services.assets.get(item.asset).unwrap().unwrap();
    (item, String::from_utf8(asset.data).unwrap())
}

fn with_hair(rewrite: impl FnOnce(&str) -> String) -> Result<(), Stuck> {
    outcome(|world, viewer| {
        let (item, text) = hair(world, viewer);
        let asset = Asset::new(AssetId::random(), AssetType::BODY_PART, rewrite(&text).into());
        world.services().assets.store(&asset).unwrap();
        world.services().inventory.update_item(&Item { asset: asset.id, ..item }).unwrap();
    })
}

#[test]
fn v53_v54_hair_must_exist_and_name_a_texture_but_the_texture_may_be_missing() {
    let naming = |id: AssetId| {
        move |text: &str| format!("{}\n4 {id}\n", text.rsplit_once("\n4 ").unwrap().0)
    };
    with_hair(naming(AssetId::random())).unwrap();
    assert_stuck(with_hair(naming(hearing::PLACEHOLDERS[1])), State::Precache, "no texture");
    let mistyped = with_hair(|text| text.replace("\ntype 2\n", "\ntype 3\n"));
    assert_stuck(mistyped, State::Precache, "failed to find");
    let bald = outcome(|world, viewer| {
        let (item, _) = hair(world, viewer);
        world.services().inventory.change(item.owner, vec![Change::RemoveItem(item.id)]).unwrap();
    });
    assert!(matches!(bald, Err(Stuck(State::Precache, _))), "{bald:?}");
}

#[test]
fn v59_v60_without_the_appearance_another_stays_a_cloud() {
    let mut world = World::default();
    let mut one = Firestorm::log_in(&mut world, "Test One", "last");
    let mut two = Firestorm::log_in(&mut world, "Test Two", "last");
    two.withheld = Some(Withheld::Message(AvatarAppearance::ID));
    run_until(&mut world, [&mut one, &mut two], |world, [one, two]| sees_dressed(world, one, two))
        .unwrap();
    let agent = world[one.guest].agent;
    assert!(two.heard.avatars.contains_key(&agent) && two.sight_of(agent).is_none());
}
