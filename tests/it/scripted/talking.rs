//! Chat, listens, dialogs, link messages, touches and permissions.

use super::*;

#[test]
fn chat_carries_as_far_as_it_should_and_no_prim_hears_itself() {
    let (mut world, one) = start();
    let far = world.enter("Test Two", 150.0, 100.0);
    let echo = r#"default {
        state_entry() { llListen(0, "", "", ""); llListen(7, "Test One", "", "yes"); }
        listen(integer channel, string name, key id, string text) { llShout(0, name + ": " + text); }
    }"#;
    build(&mut world, one, &[echo]);
    assert_eq!(say(&mut world, one, 0, "hello"), ["hello", "Test One: hello"]);
    assert_eq!(heard(&mut world, far), ["Test One: hello"]);
    assert_eq!(say(&mut world, far, 0, "too far"), ["too far"]);
    assert!(say(&mut world, one, 7, "no").is_empty());
    assert_eq!(say(&mut world, one, 7, "yes"), ["Test One: yes"]);
}

#[test]
fn a_change_of_state_ends_listens_and_keeps_the_timer() {
    let (mut world, one) = start();
    let source = r#"
        default {
            state_entry() { llListen(1, "", "", ""); llSetTimerEvent(2); }
            listen(integer c, string n, key k, string t) { state other; }
        }
        state other {
            listen(integer c, string n, key k, string t) { llOwnerSay("heard"); }
            timer() { llOwnerSay("tick"); llSetTimerEvent(0); }
        }"#;
    build(&mut world, one, &[source]);
    assert!(say(&mut world, one, 1, "go").is_empty() && say(&mut world, one, 1, "go").is_empty());
    world.run(4.0);
    assert_eq!(heard(&mut world, one), ["tick"]);
}

#[test]
fn a_dialog_names_an_absent_owner_and_is_answered_from_any_distance() {
    let mut world = World::default();
    let two = world.enter("Test Two", 240.0, 240.0);
    let source = r#"default {
        touch_start(integer n) { llListen(-8, "", "", ""); llListen(-9, "", llDetectedKey(0), ""); llDialog(llDetectedKey(0), "Which?", ["Red", 2], -9); }
        listen(integer c, string name, key id, string text) { llRegionSayTo(id, 0, text); }
    }"#;
    let owner = world.region().scene.estate_owner();
    let menu = Object::new(boxed(&world, owner, &[source]));
    let menu = put(&mut world, menu);
    let object_data =
        object_grab::ObjectData { local_id: prim(&mut world, menu).local_id, ..Default::default() };
    let agent_data = world[two].agent_data();
    world[two].send(&ObjectGrab {
        agent_data: agent_data.clone(),
        object_data,
        surface_info: vec![],
    });
    world.run(1.5);
    let dialog = world[two].last::<ScriptDialog>().unwrap();
    let labels: Vec<_> = dialog.buttons.iter().map(|it| it.button_label.as_str()).collect();
    assert_eq!((dialog.data.last_name.as_str(), labels), ("One", vec!["Red", "2"]));

    let (object_id, button_label) = (menu, "Red".into());
    let data =
        script_dialog_reply::Data { object_id, chat_channel: -9, button_index: 0, button_label };
    let reply = ScriptDialogReply { agent_data, data };
    assert_eq!(send(&mut world, two, &reply), ["Red"]);
    let unasked = script_dialog_reply::Data { chat_channel: -8, ..reply.data };
    assert_eq!(send(&mut world, two, &ScriptDialogReply { data: unasked, ..reply }), [""; 0]);
}

#[test]
fn v52_a_touch_goes_to_its_prim_or_else_the_root_and_link_messages_follow() {
    let (mut world, one) = start();
    let root = r#"default { touch_start(integer n) {
        llOwnerSay(llList2CSV([llDetectedName(0), llDetectedLinkNumber(0), llDetectedTouchFace(0), llDetectedTouchFace(1)]));
        llMessageLinked(LINK_ALL_CHILDREN, 7, "up", "");
    } }"#;
    let child = r#"default { link_message(integer from, integer n, string text, key id) {
        llOwnerSay(llList2CSV([llGetLinkNumber(), from, n, text]));
    } }"#;
    let [root, mut child] = [root, child].map(|it| boxed(&world, world[one].agent, &[it]));
    child.position = Vec3::Z;
    let child_id = child.id;
    let root_id = put(&mut world, Object::linked(root, vec![child]));
    assert_eq!(touch(&mut world, one, child_id), ["Test One, 2, 3, -1", "2, 1, 7, up"]);
    let both = PrimFlags::SCRIPTED | PrimFlags::TOUCH;
    let flags = [root_id, child_id].map(|id| world[one].picture.find(id).unwrap().flags & both);
    assert_eq!(flags, [both, PrimFlags::SCRIPTED]);
}

#[test]
fn only_the_one_who_was_asked_grants_a_permission_and_only_what_was_asked() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let source = r#"default {
        touch_start(integer n) { llRequestPermissions(llDetectedKey(0), PERMISSION_TRIGGER_ANIMATION); }
        run_time_permissions(integer given) { llSay(0, (string)given); llStartAnimation("dance1"); }
    }"#;
    let task_id = build(&mut world, one, &[source]);
    let item_id = prim(&mut world, task_id).inventory[0].id;
    touch(&mut world, two, task_id);
    let mut answer = |guest: Guest| {
        let data = script_answer_yes::Data { task_id, item_id, questions: -1 };
        let answer = ScriptAnswerYes { agent_data: world[guest].agent_data(), data };
        send(&mut world, guest, &answer)
    };
    assert!(answer(one).is_empty());
    assert_eq!(answer(two), ["16"]);
    assert!(answer(two).is_empty());
    let agent = world[two].agent;
    assert_eq!(world.region().scene.presences.avatar(agent).unwrap().animations.started().len(), 1);
}

#[test]
fn a_seat_knows_its_sitter_who_is_not_asked() {
    let (mut world, one) = start();
    let source = r#"default {
        state_entry() { llSitTarget(<0, 0, 1>, ZERO_ROTATION); }
        changed(integer what) {
            key sitter = llAvatarOnSitTarget();
            llOwnerSay(llList2CSV([what, llKey2Name(sitter), llGetNumberOfPrims()]));
            if (sitter) llRequestPermissions(sitter, PERMISSION_TRIGGER_ANIMATION);
        }
        run_time_permissions(integer given) { llOwnerSay(llGetAnimation(llGetPermissionsKey())); llUnSit(llGetPermissionsKey()); }
    }"#;
    let seat = build(&mut world, one, &[source]);
    assert_eq!(crate::sitting::sit_on(&mut world, one, seat, Vec3::ZERO), None);
    world.run(0.5);
    assert_eq!(heard(&mut world, one), ["32, Test One, 2", "Sitting", "32, , 1"]);
}

#[test]
fn errors_go_to_the_owner_alone_and_name_their_cause() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let sources = [
        doing("integer zero; show(1 / zero);"),
        doing("llRemoteDataSetRegion();"),
        doing(r#"llRegionSay(0, "x"); show("goes on");"#),
    ];
    build(&mut world, one, &sources.each_ref().map(String::as_str));
    world.run(1.5);
    let expected = [
        "0: stopped at line 1: division by zero",
        "1: stopped at line 1: llRemoteDataSetRegion is not implemented",
        "2: llRegionSay: it cannot be used on channel 0",
        "goes on",
    ];
    assert_eq!(heard(&mut world, one), expected);
    assert!(heard(&mut world, two).is_empty());
}

#[test]
fn a_threatening_function_is_for_the_estates_managers() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let source = doing("show(osGetGridName()); osRegionNotice(\"x\"); show(\"done\");");
    for (guest, cause) in [(one, "done"), (two, "is not permitted here")] {
        build(&mut world, guest, &[&source]);
        let lines = heard(&mut world, guest);
        assert!(lines[0] == "Heartland" && lines[1].ends_with(cause), "{lines:?}");
    }
}

#[test]
fn a_notecard_is_read_line_by_line() {
    let (mut world, one) = start();
    let source = r#"integer line; key query; default {
        state_entry() { llGetNumberOfNotecardLines("Card"); llGetNotecardLine("0", 0); }
        dataserver(key id, string data) {
            if (query != "" && id != query) return;
            if (data == EOF) return;
            llOwnerSay(data);
            query = llGetNotecardLine("Card", line++);
        }
    }"#;
    let text = heartland::protocol::notecard::with_text("één\r\n\nthree}\n");
    let asset = Asset::new(AssetId::random(), AssetType::NOTECARD, text.into());
    world.services().assets.store(&asset).unwrap();
    let mut reader = boxed(&world, world[one].agent, &[source]);
    let (asset, asset_type) = (asset.id, asset.kind);
    reader.inventory.push(TaskItem {
        name: "Card".into(),
        asset,
        asset_type,
        ..Default::default()
    });
    put(&mut world, Object::new(reader));
    world.run(2.5);
    let complaint = r#"0: llGetNotecardLine: there is no notecard named "0""#;
    assert_eq!(heard(&mut world, one), [complaint, "3", "één", "", "three}"]);
}

#[test]
fn an_instant_message_names_its_object_and_where_that_is() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[&doing(r#"llInstantMessage(llGetOwner(), "Hello");"#)]);
    let sent = world[one].last::<ImprovedInstantMessage>().unwrap().message_block;
    assert_eq!(
        (sent.dialog, sent.id, &*sent.from_agent_name, &*sent.message),
        (19, id.0, "Box", "Hello")
    );
    assert_eq!(sent.binary_bucket, b"Alpha/102/100/21\0");
}
