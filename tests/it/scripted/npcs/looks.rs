//! Appearance notecards, and what NPCs wear.

use super::*;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::{notecard, texture_entry};
use heartland::scene::Look;

fn look(world: &mut World, agent: AgentId) -> Look {
    Look::clone(&world.region().scene.presences.get(agent).unwrap().look)
}

fn saved(world: &mut World, holder: PrimId, name: &str) -> String {
    let items = prim(world, holder).inventory;
    let asset = items.iter().find(|item| item.name == name).expect("it was not saved").asset;
    notecard::text(&world.services().assets.get(asset).unwrap().unwrap().data)
}

#[test]
fn opensimulators_notecard_dresses_it_and_is_written_back_alike() {
    let (mut world, one) = start();
    store_hat(
        &world,
        r#"default { attach(key id) { llSay(0, (string)(id == llGetOwner() && osIsNpc(id))); } }"#,
    );
    let npc = make(&mut world, one, &format!("\u{feff}\r\n{}", OPENSIM_CARD.replace('\n', "\r\n")));
    let shown =
        world[one].heard::<AvatarAppearance>().into_iter().rfind(|it| it.sender.id == npc).unwrap();
    let textures = texture_entry::textures(&shown.object_data.texture_entry).unwrap();
    assert_eq!([8, 20, 40].map(|slot| textures[slot]), [8, 20, 40].map(AssetId::from_u128));
    assert!(shown.visual_param.iter().map(|it| it.param_value).eq(0..253));
    assert_eq!(
        (shown.appearance_hover[0].hover_height.z, body(&mut world, npc).height),
        (0.25, 1.75)
    );
    let [hat] = &shown.attachment_block[..] else { panic!("{:?}", shown.attachment_block) };
    assert!(hat.attachment_point == 2 && world[one].picture.find(hat.id).is_some());
    assert_eq!(heard(&mut world, one), ["1"]);

    let save = format!(
        r#"osNpcSaveAppearance("{npc}", "card"); osNpcSaveAppearance("{npc}", "card", 0);"#
    );
    let holder = build(&mut world, one, &[&doing(&save)]);
    world.run(0.5);
    assert_eq!(prim(&mut world, holder).inventory.len(), 2);
    let text = saved(&mut world, holder, "card");
    assert!(text.lines().all(|line| line.len() < 1024));
    let [ours, theirs] = [&text, OPENSIM_CARD].map(|it| Llsd::from_xml(it.as_bytes()).unwrap());
    for name in ["height", "aphz", "wearables", "textures", "te8", "visualparams"] {
        assert_eq!(ours[name], theirs[name], "{name}");
    }
    for name in ["point", "asset"] {
        assert_eq!(ours["attachments"][0][name], theirs["attachments"][0][name]);
    }
}

#[test]
fn a_persons_saved_or_cloned_look_outlasts_their_bakes() {
    let (mut world, one) = start();
    let (wearing, bakes) = crate::appearance::bake(&mut world, one, 1);
    send(&mut world, one, &wearing);
    let item = keeping::taken_counter(&mut world, one);
    keeping::wear(&mut world, one, item);
    let source = r#"osOwnerSaveAppearance("me");
        osNpcCreate("From", "Card", <102, 105, 0>, "me"); osNpcCreate("From", "Key", <102, 107, 0>, llGetOwner());"#;
    build(&mut world, one, &[&doing(source)]);
    world.run(1.0);
    let person = world[one].agent;
    let [first, second] = npcs(&mut world)[..] else { panic!("{:?}", heard(&mut world, one)) };
    for npc in [first, second] {
        assert_eq!(look(&mut world, npc), look(&mut world, person));
        let scene = &world.region().scene;
        let [worn] = scene.attachments(npc) else { panic!("it is not dressed") };
        assert_eq!(scene.objects().get(worn.slot).unwrap().root().owner, npc);
    }
    world.services().bakes.remove(person, &bakes).unwrap();
    assert!(bakes.iter().all(|&id| world.services().assets.get(id).unwrap().is_some()));
}

#[test]
fn another_notecard_replaces_the_outfit_and_a_bad_one_changes_nothing() {
    let (mut world, one) = start();
    store_hat(&world, COUNTER);
    let npc = make(&mut world, one, OPENSIM_CARD);
    let load = doing(&format!(r#"osNpcLoadAppearance("{npc}", "card");"#));
    let before = look(&mut world, npc);
    let cut =
        OPENSIM_CARD.replace("<key>te8</key>", "<key>te8</key><binary>AAAA</binary><key>x</key>");
    for bad in ["Dear diary", "<llsd><map/></llsd>", &OPENSIM_CARD[..900], &cut] {
        with_cards(&mut world, one, &load, &[("card", bad)]);
        world.run(0.3);
        assert!(heard(&mut world, one)[0].contains("holds no appearance"), "{bad}");
        assert_eq!(
            (&look(&mut world, npc), world.region().scene.attachments(npc).len()),
            (&before, 1)
        );
    }
    let older = "<llsd><map><key>height</key><real>nan</real><key>visualparams</key><binary>AQID</binary>
        <key>textures</key><array><uuid/><uuid>00000000-0000-0000-0000-000000000007</uuid></array></map></llsd>";
    with_cards(&mut world, one, &load, &[("card", older)]);
    world.run(0.3);
    let after = look(&mut world, npc);
    assert_eq!((&after.visual_params[..], after.height), (&[1, 2, 3][..], Look::default().height));
    assert_eq!(texture_entry::textures(&after.textures).unwrap()[1], AssetId::from_u128(7));
    assert!(world.region().scene.attachments(npc).is_empty());
}

#[test]
fn what_it_wears_may_remove_it() {
    let (mut world, one) = start_with(Plan::alpha(256));
    store_hat(
        &world,
        &doing(r#"llSleep(1.5); osNpcRemove(llGetOwner()); llSay(0, "not reached");"#),
    );
    make(&mut world, one, OPENSIM_CARD);
    world.run(2.0);
    assert_eq!((npcs(&mut world), heard(&mut world, one)), (vec![], vec![]));
    assert_eq!(world.region().scripts.count(), 1);
}
