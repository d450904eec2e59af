//! How the rest of the library treats NPCs.

use super::*;

#[test]
fn lists_have_npcs_and_statistics_count_them_apart() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let asked = "show(llList2CSV([llGetListLength(llGetAgentList(AGENT_LIST_REGION, [])),
        llList2Key(osGetAvatarList(), 0) == npc, llKey2Name(npc), llList2Integer(osGetRegionStats(), STATS_SCRIPT_NPCS)]));";
    assert_eq!(order(&mut world, one, npc, asked), ["2, 1, Ann Droid, 1"]);
}

#[test]
fn it_grants_permissions_to_those_who_may_direct_it() {
    let (mut world, one) = start();
    let (two, npc) = (world.enter("Test Two", 100.0, 103.0), make(&mut world, one, ""));
    let gift = format!(
        r#"default {{
            state_entry() {{ llRequestPermissions("{npc}", PERMISSION_ATTACH); }}
            run_time_permissions(integer granted) {{ llAttachToAvatarTemp(ATTACH_RHAND); }}
        }}"#
    );
    for (giver, worn) in [(two, 0), (one, 1)] {
        build(&mut world, giver, &[&gift]);
        world.run(0.5);
        assert_eq!(world.region().scene.attachments(npc).len(), worn);
    }
}

#[test]
fn its_own_object_attaches_with_no_inventory() {
    let (mut world, one) = start_with(Plan::alpha(256));
    let npc = make(&mut world, one, "");
    let own = boxed(&world, npc, &[&doing("osForceAttachToAvatar(ATTACH_RHAND);")]);
    put(&mut world, Object::new(own));
    world.run(0.5);
    let scene = &world.region().scene;
    assert!(scene.attachments(npc).len() == 1 && scene.handovers().is_empty());
}

#[test]
fn a_script_can_kick_it() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    order(&mut world, one, npc, r#"osKickAvatar(npc, "");"#);
    assert_eq!(npcs(&mut world), []);
}

#[test]
fn an_unowned_one_wears_nothing_of_a_visitors() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    build(&mut world, one, &[&doing(r#"osNpcCreate("Ann", "Droid", <102, 105, 0>, "");"#)]);
    world.run(0.7);
    let npc = npcs(&mut world)[0];
    let statements = r#"llRequestPermissions(npc, PERMISSION_ATTACH);
        show((string)llGetPermissions()); llAttachToAvatarTemp(ATTACH_RHAND);"#;
    for (giver, worn) in [(two, 0), (one, 1)] {
        assert_eq!(order(&mut world, giver, npc, statements), ["32"]);
        assert_eq!(world.region().scene.attachments(npc).len(), worn);
    }
}
