//! Scripts give items to people and to other prims.

use super::*;

const WATCHER: &str = "default { changed(integer what) { llSay(0, (string)what); } }";

fn in_folder(world: &World, agent: AgentId, kind: FolderType) -> Vec<Item> {
    let inventory = &world.services().inventory;
    let folder = inventory.system_folder(agent, kind).unwrap().id;
    inventory.contents(agent, folder).unwrap().unwrap().items
}

fn cards(world: &World, agent: AgentId) -> Vec<Item> {
    in_folder(world, agent, FolderType::for_asset(AssetType::NOTECARD))
}

fn offers(world: &World, guest: Guest) -> Vec<improved_instant_message::MessageBlock> {
    let all = world[guest].heard::<ImprovedInstantMessage>().into_iter().map(|it| it.message_block);
    all.filter(|message| message.dialog == 9).collect()
}

fn answer(world: &mut World, guest: Guest, dialog: u8, id: uuid::Uuid, binary_bucket: Vec<u8>) {
    let message_block =
        improved_instant_message::MessageBlock { dialog, id, binary_bucket, ..Default::default() };
    let agent_data = world[guest].agent_data();
    send(world, guest, &ImprovedInstantMessage { agent_data, message_block, ..Default::default() });
}

#[test]
fn a_person_gets_a_copy_or_the_thing_itself_and_may_decline() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let to = world[two].agent;
    let rights = [("copy", PermissionMask::FULL), ("unique", NO_COPY), ("bound", NO_TRANSFER)];
    let items = rights.map(|(name, rights)| card(&world, name, rights));
    let source =
        doing(&rights.map(|(name, _)| format!(r#"llGiveInventory("{to}", "{name}");"#)).concat());
    let id = stock(&mut world, one, &source, items.into());
    assert_eq!(after(&mut world, one, 7.0), ["0: llGiveInventory: that cannot be transferred"]);
    assert_eq!(names(&mut world, id), ["0", "copy", "bound"]);

    let (got, [first, second]) = (cards(&world, to), offers(&world, two).try_into().unwrap());
    let id_of = |name| got.iter().find(|item| item.name == name).unwrap().id.0;
    assert_eq!((first.id, second.id), (id_of("copy"), id_of("unique")));
    assert_eq!((&*first.from_agent_name, &*first.binary_bucket), ("Box", &[7][..]));
    assert!(first.message.starts_with("'copy'. (Box is located at "));
    assert!(got.iter().all(|item| !item.allows(PermissionMask::COPY)));
    answer(&mut world, two, 11, first.id, Vec::new());
    assert_eq!(in_folder(&world, to, FolderType::TRASH)[0].name, "copy");
}

#[test]
fn a_list_arrives_as_a_folder_where_the_viewer_wants_it() {
    let (mut world, one) = start();
    let rights = [
        ("a", NO_TRANSFER),
        ("b", PermissionMask::FULL),
        ("unique", NO_COPY),
        ("unlisted", NO_TRANSFER),
    ];
    let items = rights.map(|(name, rights)| card(&world, name, rights));
    let source = doing(
        r#"llGiveInventoryList(llGetOwner(), "Kit", ["a", "b", "unique", "none", 4]); llDie();"#,
    );
    stock(&mut world, one, &source, items.into());
    world.run(0.5);
    let (agent, [offer]) = (world[one].agent, offers(&world, one).try_into().unwrap());
    assert_eq!((&*offer.message, &*offer.binary_bucket), ("'Kit'", &[8][..]));
    let wanted = world.services().inventory.system_folder(agent, FolderType(6)).unwrap().id;
    answer(&mut world, one, 10, offer.id, wanted.0.as_bytes().into());
    let kit = world.services().inventory.contents(agent, offer.id.into()).unwrap().unwrap();
    let mut inside: Vec<_> = kit.items.iter().map(|item| &*item.name).collect();
    inside.sort_unstable();
    assert_eq!(
        (&*kit.folder.name, kit.folder.parent, inside),
        ("Kit", Some(wanted), vec!["a", "b"])
    );
}

#[test]
fn one_who_is_offline_finds_the_gift_and_nobody_gets_nothing() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let (to, nobody) = (world[two].agent, AgentId::random());
    world[two].log_out();
    world.run(1.0);
    let source = doing(&format!(
        r#"llGiveInventory("{nobody}", "unique"); llGiveInventory("{to}", "unique");"#
    ));
    let items = vec![card(&world, "unique", NO_COPY)];
    stock(&mut world, one, &source, items);
    assert_eq!(after(&mut world, one, 2.0), ["0: llGiveInventory: There is no such person."]);
    let [(_, offer)] = world.services().offline_messages.waiting(to).unwrap().try_into().unwrap();
    assert_eq!(offer.id, cards(&world, to)[0].id.0);
}

#[test]
fn a_crash_at_any_frame_neither_loses_nor_doubles_a_gift() {
    for frames in 1..10 {
        let (mut world, one) = start();
        let agent = world[one].agent;
        let source =
            r#"default { touch_start(integer n) { llGiveInventory(llGetOwner(), "unique"); } }"#;
        let items = vec![card(&world, "unique", NO_COPY)];
        let id = stock(&mut world, one, source, items);
        let object_data = object_grab::ObjectData {
            local_id: prim(&mut world, id).local_id,
            ..Default::default()
        };
        let agent_data = world[one].agent_data();
        world[one].send(&ObjectGrab { agent_data, object_data, surface_info: Vec::new() });
        world.run(frames as f32 / 45.0);
        let mut world = world.crash();
        world.region();
        world.run(0.5);
        assert_eq!(names(&mut world, id).len() - 1 + cards(&world, agent).len(), 1, "{frames}");
    }
}

#[test]
fn a_prim_takes_from_its_owners_and_from_others_only_by_invitation() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let inviting = "default { touch_start(integer n) { llAllowInventoryDrop(TRUE); } }";
    let (own, others) =
        (build(&mut world, one, &[WATCHER]), build(&mut world, two, &[WATCHER, inviting]));
    let source = format!(
        r#"default {{ state_entry() {{ llGiveInventoryList("{own}", "", ["copy", "script"]); }}
        touch_start(integer n) {{ llGiveInventory("{others}", "unique"); llGiveInventory("{others}", "script"); }} }}"#
    );
    let script = item(&world, "script", AssetType::LSL_TEXT, doing(r#"show("runs");"#));
    let items =
        vec![card(&world, "copy", PermissionMask::FULL), card(&world, "unique", NO_COPY), script];
    let giver = stock(&mut world, one, &source, items);
    assert_eq!(after(&mut world, one, 0.3), ["runs", "1"]);
    assert_eq!(names(&mut world, own), ["0", "copy", "script"]);

    let refusal = "0: llGiveInventory: this object's owner may not put that in the other";
    assert_eq!([touch(&mut world, one, giver), after(&mut world, one, 2.0)], [[refusal]; 2]);
    touch(&mut world, two, others);
    assert!(
        world[one].picture.find(others).unwrap().flags.contains(PrimFlags::ALLOW_INVENTORY_DROP)
    );
    assert_eq!(touch(&mut world, one, giver), [refusal, "64"]);
    assert_eq!(names(&mut world, giver), ["0", "copy", "script"]);
    let [_, _, got] = prim(&mut world, others).inventory.try_into().unwrap();
    assert_eq!((&*got.name, got.owner), ("unique", world[two].agent));
}

#[test]
fn a_script_is_loaded_only_with_the_pin_and_replaces_its_namesake() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let [own, others] = [one, two]
        .map(|owner| build(&mut world, owner, &[&doing("llSetRemoteScriptAccessPin(42);")]));
    let load = |to, pin, runs, parameter| {
        format!(r#"llRemoteLoadScriptPin("{to}", "new", {pin}, {runs}, {parameter});"#)
    };
    let calls =
        [load(own, 41, 1, 1), load(others, 42, 1, 2), load(own, 42, 0, 3), load(own, 42, 1, 4)];
    let source = "default { state_entry() { llSay(0, (string)llGetStartParameter()); } on_rez(integer n) { llSay(0, \"rezzed\"); } }";
    let items = vec![item(&world, "new", AssetType::LSL_TEXT, source)];
    stock(&mut world, one, &doing(&calls.concat()), items);
    assert_eq!(after(&mut world, one, 10.0), ["0", "4"]);
    assert_eq!(
        (names(&mut world, own), names(&mut world, others).len()),
        (vec!["0".into(), "new".into()], 1)
    );
}

#[test]
fn a_flood_of_changes_is_slowed() {
    let (mut world, one) = start();
    let source = doing(
        r#"while (TRUE) { llGiveInventory(llGetKey(), "card"); llRemoveInventory("card 1"); }"#,
    );
    let items = vec![card(&world, "card", PermissionMask::FULL)];
    let id = stock(&mut world, one, &source, items);
    let lines = after(&mut world, one, 3.0);
    assert_eq!(lines, ["0: too much changing of contents, so it is being slowed down"]);
    assert!(prim(&mut world, id).inventory_serial <= 1070);
}

#[test]
fn one_who_has_had_too_much_is_refused_alone_and_the_owner_waits() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let (owner, greedy) = (world[one].agent, AgentId::random());
    let (simulator, now) = (world.region().simulator.clone(), world.region().now);
    for to in [greedy, owner] {
        assert!(simulator.quotas.give_by_script((owner, to), 10_006, now).is_ok());
    }
    assert!(simulator.quotas.give(owner, 10_000).is_ok());
    let all = [greedy, world[two].agent, owner];
    let source = doing(&all.map(|to| format!(r#"llGiveInventory("{to}", "card");"#)).concat());
    let items = vec![card(&world, "card", PermissionMask::FULL)];
    stock(&mut world, one, &source, items);
    let wanted = [
        "0: llGiveInventory: that person has been given too much lately",
        "0: too much giving, so it is being slowed down",
    ];
    assert_eq!(after(&mut world, one, 5.0), wanted);
    assert_eq!((cards(&world, all[1]).len(), cards(&world, owner).len()), (1, 0));
    world.run(3.5);
    assert_eq!(cards(&world, owner).len(), 1);
}
