//! Names, lists of people, money and health.

use super::*;
use crate::parcels::with_plot;
use heartland::services::FriendshipOffer;

#[test]
fn a_script_learns_of_those_who_are_here() {
    let (mut world, one, two) = couple();
    let agent = world[two].agent;
    let look =
        heartland::scene::Look { visual_params: vec![255; 40], height: 2.0, ..Default::default() };
    world.region().scene.set_look(agent, look);
    world.region().viewers.get_mut(agent).unwrap().preferences.language = "de".into();
    world.run(1.0);
    let statements = r#"
        show(llList2CSV([llGetUsername(WHO), llGetDisplayName(WHO), llName2Key("test.TWO") == WHO]));
        show(llList2CSV([llGetAgentSize(WHO), llGetAgentLanguage(WHO), llGetRegionAgentCount()]));
        show(llList2CSV([llGetAgentInfo(WHO) == AGENT_MALE, osGetGender(WHO), osAvatarType("Test", "Two")]));
        show(llList2CSV(llGetVisualParams(WHO, ["height", 80, "hover", "x"])));
        show(llList2CSV(osGetAgents() + llList2String(osGetAvatarList(), -1)));"#;
    let expected = [
        "test.two, Test Two, 1",
        "<0.450000, 0.600000, 2.000000>, de, 2",
        "1, male, 1",
        "1, 1, , ",
        "Test One, Test Two, Test Two",
    ];
    assert_eq!(run(&mut world, one, two, statements), expected);
    assert!(
        run(&mut world, one, two, "show(osGetAgentIP(WHO));")[0]
            .parse::<std::net::IpAddr>()
            .is_ok()
    );
}

#[test]
fn lists_of_people_go_by_parcel() {
    let (mut world, [one, _, three]) = with_plot();
    let agent = world[three].agent;
    world.region().scene.place_avatar(agent, vec3(80.0, 80.0, GROUND + 1.0));
    let statements = "integer scope = 1; for (; scope < 5; scope *= 2) show((string)llGetListLength(llGetAgentList(scope, [])));";
    assert_eq!(run(&mut world, one, one, statements), ["2", "2", "3"]);
}

#[test]
fn those_who_are_away_are_looked_up() {
    let (mut world, one, two) = couple();
    let (owner, away) = (world[one].agent, world[two].agent);
    let is_friend = "show((string)llIsFriend(WHO));";
    assert_eq!(run(&mut world, one, two, is_friend), ["0"]);
    world.services().friends.offer(away, &FriendshipOffer::without_text(owner)).unwrap();
    world.services().friends.accept(away, owner).unwrap();
    assert_eq!(run(&mut world, one, two, is_friend), ["1"]);
    world[two].log_out();
    world.run(15.0);
    let source = format!(
        r#"key away = "{away}"; default {{
            state_entry() {{
                llOwnerSay(osKey2Name(osAvatarName2Key("test", "two")));
                llRequestUsername(away); llRequestUserKey("Test Two"); llRequestAgentData(away, DATA_NAME);
                llRequestAgentData(away, DATA_ONLINE); llRequestAgentData(llGetOwner(), DATA_ONLINE);
                llRequestAgentData(away, DATA_BORN);
            }}
            dataserver(key query, string data) {{ llOwnerSay(data); }}
        }}"#
    );
    build(&mut world, one, &[&source]);
    world.run(3.0);
    let lines = heard(&mut world, one);
    assert_eq!(lines[..6], ["Test Two", "test.two", &away.to_string(), "Test Two", "0", "1"]);
    assert_eq!(lines[6].split('-').map(str::len).collect::<Vec<_>>(), [4, 2, 2]);
}

#[test]
fn prices_are_shown_but_nothing_is_paid() {
    let (mut world, one) = start();
    let source = r#"default {
        state_entry() { llSetPayPrice(5, [1, 2]); }
        touch_start(integer n) { llRequestPermissions(llGetOwner(), PERMISSION_DEBIT); }
        run_time_permissions(integer given) { llTransferLindenDollars(llGetOwner(), 5); llGiveMoney(llGetOwner(), 5); }
        transaction_result(key id, integer ok, string cause) { llOwnerSay((string)ok + cause); }
    }"#;
    let object_id = build(&mut world, one, &[source]);
    world[one].send(&RequestPayPrice { object_data: request_pay_price::ObjectData { object_id } });
    world.run(0.3);
    let reply = world[one].last::<PayPriceReply>().unwrap();
    let buttons: Vec<_> = reply.button_data.iter().map(|it| it.pay_button).collect();
    assert_eq!((reply.object_data.default_pay_price, buttons), (5, vec![1, 2, -1, -1]));
    assert!(grant(&mut world, one, object_id, -1)[0].contains("no money"));
    world.run(1.0);
    assert_eq!(heard(&mut world, one), ["0TRANSFERS_DISABLED"]);
}

fn allow_damage(world: &mut World) {
    let scene = &mut world.region().scene;
    scene.set_settings(RegionSettings { allow_damage: true, ..scene.settings().clone() });
}

#[test]
fn harm_is_done_only_where_it_is_allowed_and_heals() {
    let (mut world, one, two) = couple();
    let hurt = "osCauseDamage(WHO, 60); show((string)llRound(llGetHealth(WHO)));";
    assert_eq!(run(&mut world, one, two, hurt), ["100"]);
    allow_damage(&mut world);
    assert_eq!(run(&mut world, one, two, hurt), ["40"]);
    world.run(3.5);
    assert_eq!(world[two].last::<HealthMessage>().unwrap().health_data.health, 42.0);

    let agent = world[two].agent;
    world.region().scene.place_avatar(agent, vec3(50.0, 50.0, GROUND + 1.0));
    assert_eq!(run(&mut world, one, two, hurt), ["100"]);
    assert!(avatar(&mut world, two).position().x > 99.0, "they did not wake at home");
}

#[test]
fn a_harmful_object_is_used_up_by_whom_it_hits() {
    let (mut world, one, two) = couple();
    allow_damage(&mut world);
    let above = avatar(&mut world, two).position() + Vec3::Z * 4.0;
    let source = doing("llSetDamage(30); llSetStatus(STATUS_PHYSICS, TRUE);");
    let stone = Prim { position: above, ..boxed(&world, world[one].agent, &[&source]) };
    put(&mut world, Object::new(stone));
    world.run(1.5);
    assert_eq!(world[two].last::<HealthMessage>().unwrap().health_data.health, 70.0);
    assert_eq!(world.region().scene.objects().count(), 0);
}

#[test]
fn an_npc_is_told_from_people_moved_and_killed() {
    let (mut world, one) = start();
    allow_damage(&mut world);
    let statements = r#"key npc = osNpcCreate("Extra", "One", <110, 100, 22>, WHO);
        show(llList2CSV([osAvatarType(npc), llGetAgentList(AGENT_LIST_REGION | AGENT_LIST_EXCLUDENPC, []) == [WHO]]));
        llRequestPermissions(npc, 16); show((string)llGetPermissions());
        osTeleportAgent(npc, <50, 60, 22>, <1, 0, 0>);
        vector at = osNpcGetPos(npc); show((string)llRound(at.x));
        osCauseDamage(npc, 100); show((string)osAvatarType(npc));"#;
    let mut lines = run(&mut world, one, one, statements);
    world.run(1.0);
    lines.extend(heard(&mut world, one));
    assert_eq!(lines, ["2, 1", "16", "50", "0"]);
}

#[test]
fn a_script_changes_how_fast_someone_walks() {
    let (mut world, one, two) = couple();
    run(&mut world, one, two, "osSetSpeed(WHO, 2);");
    for guest in [one, two] {
        crate::travel::head(&mut world, guest, crate::travel::WEST);
    }
    world.run(2.0);
    let [usual, doubled] = [one, two].map(|it| avatar(&mut world, it).velocity().length());
    assert!(usual > 1.0 && (doubled / usual - 2.0).abs() < 0.1, "{usual} {doubled}");
}

#[test]
fn a_group_is_invited_to_and_ejected_from_with_the_owners_powers() {
    let (mut world, one, two) = couple();
    let three = world.enter("Test Three", 100.0, 97.0);
    let (group, agent) = (crate::groups::found(&mut world, one, false), world[two].agent);
    let call = |world: &mut World, function: &str, group| {
        let source = doing(&format!(r#"show((string){function}("{agent}"));"#));
        let prim = Prim { group, ..boxed(world, world[one].agent, &[&source]) };
        put(world, Object::new(prim));
        let invitation = world[two].last::<ImprovedInstantMessage>();
        world.run(0.5);
        (heard(world, one).concat(), invitation.map(|it| it.message_block.id))
    };
    let mut request =
        CreateGroupRequest { agent_data: world[three].agent_data(), ..Default::default() };
    request.group_data.name = "Strangers".into();
    world[three].send(&request);
    world.run(0.5);
    let foreign = world[three].last::<CreateGroupReply>().unwrap().reply_data.group_id;
    assert_eq!(call(&mut world, "osInviteToGroup", foreign), ("0".into(), None));

    let (result, invitation) = call(&mut world, "osInviteToGroup", group);
    assert_eq!(result, "1");
    world.services().groups.accept(agent, invitation.unwrap()).unwrap();
    assert_eq!(call(&mut world, "osEjectFromGroup", group).0, "1");
    assert_eq!(call(&mut world, "osEjectFromGroup", group).0, "0");
}

#[test]
fn among_more_weapons_than_people_only_the_one_that_hits_is_used_up() {
    let (mut world, one, two) = couple();
    allow_damage(&mut world);
    let above = avatar(&mut world, two).position() + Vec3::Z * 4.0;
    let source = doing("llSetDamage(30); llSetStatus(STATUS_PHYSICS, TRUE);");
    for aside in [30.0, 20.0, 10.0, 0.0] {
        let position = above + Vec3::Y * aside;
        let stone = Prim { position, ..boxed(&world, world[one].agent, &[&source]) };
        put(&mut world, Object::new(stone));
    }
    world.run(1.5);
    assert_eq!(world[two].last::<HealthMessage>().unwrap().health_data.health, 70.0);
    assert_eq!(world.region().scene.objects().count(), 3);
}
