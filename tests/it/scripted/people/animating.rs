//! Animations and overrides, and permissions that come to an end.

use super::*;
use crate::sitting::sit_on;
use crate::travel::{pair, teleport};
use heartland::scene::locomotion::Gait;

const DANCE: AssetId = AssetId::from_u128(0xb68a3d7c_de9e_fc87_eec8_543d787e5b0d);

const POSE_BALL: &str = r#"default {
    state_entry() { llSitTarget(<0, 0, 1>, ZERO_ROTATION); }
    changed(integer what) {
        if (llAvatarOnSitTarget()) llRequestPermissions(llAvatarOnSitTarget(), 0x814);
        else llOwnerSay((string)llGetPermissions());
    }
    run_time_permissions(integer given) { llStopAnimation("sit"); llStartAnimation("dance1"); }
    touch_start(integer n) { llStartAnimation("dance1"); llOwnerSay((string)llGetPermissions()); }
}"#;

fn shown(world: &World, guest: Guest) -> Vec<AssetId> {
    world[guest].picture.find(world[guest].agent).unwrap().animations.clone()
}

#[test]
fn a_seats_pose_replaces_sitting_and_ends_with_it() {
    let (mut world, one) = start();
    let seat = build(&mut world, one, &[POSE_BALL]);
    sit_on(&mut world, one, seat, Vec3::ZERO);
    world.run(0.5);
    assert_eq!(shown(&world, one), [DANCE]);
    assert_eq!(
        world[one].last::<AvatarAnimation>().unwrap().animation_source_list[0].object_id,
        seat.0
    );
    let before = avatar(&mut world, one).animations.revision();
    assert_eq!(touch(&mut world, one, seat), ["2068"]);
    assert_eq!(avatar(&mut world, one).animations.revision(), before, "it was started over");

    let agent = world[one].agent;
    world.region().scene.stand_up(agent);
    world.run(2.0);
    assert_eq!(shown(&world, one), [Gait::Stand.animation()]);
    assert_eq!(heard(&mut world, one), ["16"]);
}

#[test]
fn the_right_to_animate_is_taken_back_by_its_giver_even_after_a_restart() {
    let (mut world, one) = start();
    let source = r#"default {
        state_entry() { llListen(5, "", "", ""); }
        touch_start(integer n) { llRequestPermissions(llDetectedKey(0), 0x30); }
        listen(integer c, string name, key id, string text) { llOwnerSay((string)llGetPermissions()); }
    }"#;
    let [first, second] = [(); 2].map(|()| build(&mut world, one, &[source]));
    [first, second].into_iter().for_each(|id| drop(grant(&mut world, one, id, -1)));
    let mut world = world.restart();
    let (one, two) = (world.enter("Test One", 100.0, 100.0), world.enter("Test Two", 99.0, 99.0));
    let everything = PrimId(world.info(0).id.0);
    let mut revoke = |guest: Guest, object_id| {
        let data = revoke_permissions::Data { object_id, object_permissions: !0 };
        let request = RevokePermissions { agent_data: world[guest].agent_data(), data };
        send(&mut world, guest, &request);
        let mut left = say(&mut world, one, 5, "x");
        left.sort();
        left
    };
    assert_eq!(revoke(two, everything), ["48", "48"]);
    assert_eq!(revoke(one, first), ["32", "48"]);
    assert_eq!(revoke(one, everything), ["32", "32"]);
}

#[test]
fn overrides_need_permission_and_travel_with_the_sources_of_animations() {
    let mut world = pair(true).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let statements = r#"
        llSetAnimationOverride("standing", "dance1");
        if (!given) return;
        llSetAnimationOverride("Walking", "clap"); llSetAnimationOverride("Striding", "clap");
        llResetAnimationOverride("Walking"); llStartAnimation("bow");
        llOwnerSay(llList2CSV([llGetAnimationOverride("Standing"), llGetAnimationOverride("Walking"), llGetAnimationOverride("x")]));"#;
    let id = build(&mut world, one, &[&asking("0x8010", statements)]);
    assert!(grant(&mut world, one, id, 0)[0].contains("no permission"));
    world.run(1.0);
    assert_eq!(grant(&mut world, one, id, -1), ["dance1, Walking, "]);
    assert!(shown(&world, one).contains(&DANCE));

    teleport(&mut world, one, 1, SPOT);
    let agent = world[one].agent;
    let animations = &world.region_at(1).scene.presences.avatar(agent).unwrap().animations;
    assert_eq!(animations.overrides(), [(Gait::Stand, DANCE)]);
    assert_eq!(animations.started()[0].source, id);
}

#[test]
fn a_script_seats_people_only_where_the_threat_level_allows() {
    let statements = "llSitTarget(<0, 0, 1>, ZERO_ROTATION); osForceOtherSit(WHO);
        show((string)osGetSittingAvatarsCount() + (string)(llGetAgentInfo(WHO) & 0x130));";
    let (mut world, one, two) = couple();
    run(&mut world, one, two, statements);
    assert!(avatar(&mut world, two).seat().is_none());

    let mut plan = crate::harness::Plan::alpha(256);
    plan.settings.os_threat_level = heartland::script::table::Threat::VeryHigh;
    let mut world = plan.start();
    let one = world.enter("Test One", 100.0, 100.0);
    assert_eq!(run(&mut world, one, one, statements), ["148"]);
}
