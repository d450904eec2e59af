use super::*;
use crate::scripted::keeping::{taken, wear};

/// Half a second after what they wear was told to do this.
fn wearing(statements: &str) -> (World, Guest, ItemId) {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[&told("", statements)]);
    let item = taken(&mut world, one, id);
    wear(&mut world, one, item);
    say(&mut world, one, 5, "x");
    (world, one, item)
}

/// From where Test One began.
fn moved(world: &mut World, guest: Guest) -> Vec3 {
    let agent = world[guest].agent;
    let avatar = world.region().scene.presences.avatar(agent).unwrap();
    avatar.position() - vec3(100.0, 100.0, GROUND + avatar.height / 2.0)
}

#[test]
fn an_attachments_impulse_throws_or_slides_its_wearer() {
    let (mut world, one, _) = wearing("llApplyImpulse(<0, 0, 9.8> * llGetMass(), FALSE);");
    world.run(0.55);
    assert_near(moved(&mut world, one), Vec3::Z * 4.9, 0.3);

    let (mut world, one, _) = wearing("llApplyImpulse(<0, 12, 0> * llGetMass(), FALSE);");
    world.run(2.0);
    assert_near(moved(&mut world, one), Vec3::Y * 6.0, 0.5);
}

#[test]
fn an_attachment_moves_its_wearer_to_a_target_and_then_lets_go() {
    let (mut world, one, _) = wearing("llMoveToTarget(llGetPos() + <0, 5, 0>, 0.3);");
    world.run(2.0);
    assert_near(moved(&mut world, one), Vec3::Y * 5.0, 0.15);

    let (mut world, one, _) = wearing("llMoveToTarget(llGetPos() + <0, 0, 9>, 0.3);");
    assert!(moved(&mut world, one).z > 6.0);
    world.run(4.0);
    assert_near(moved(&mut world, one), Vec3::ZERO, 0.1);
}

#[test]
fn what_lifts_a_wearer_ends_when_it_comes_off() {
    for statements in [
        "llSetHoverHeight(5, FALSE, 0.5);",
        "llSetBuoyancy(1.1);",
        "llSetForce(<0, 0, 11> * llGetMass(), FALSE);",
    ] {
        let (mut world, one, item_id) = wearing(statements);
        world.run(2.5);
        assert!((3.0..7.0).contains(&moved(&mut world, one).z), "{statements}");
        let object_data =
            detach_attachment_into_inv::ObjectData { agent_id: world[one].agent, item_id };
        send(&mut world, one, &DetachAttachmentIntoInv { object_data });
        world.run(2.0);
        assert_near(moved(&mut world, one), Vec3::ZERO, 0.1);
        wear(&mut world, one, item_id);
        world.run(1.0);
        assert_near(moved(&mut world, one), Vec3::ZERO, 0.1);
    }
}

#[test]
fn a_push_fades_with_distance_and_heeds_the_lands_rule() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 95.0);
    let pusher = told("", "llPushObject(text, <0, 0, 10>, ZERO_VECTOR, FALSE);");
    build(&mut world, two, &[&pusher]);
    let floating = doing("llSetBuoyancy(1); llSetStatus(STATUS_PHYSICS, TRUE);");
    let far = placed(&mut world, one, SPOT + Vec3::Z * 22.0, PrimFlags::empty(), &floating);
    say(&mut world, two, 5, &far.to_string());
    assert_near(motion(&mut world, far).velocity, Vec3::Z * 0.5, 0.001);

    let is_lifted = |world: &mut World, guest: Guest| {
        let key = world[guest].agent.to_string();
        say(world, two, 5, &key);
        let height = moved(world, guest).z;
        world.run(2.0);
        height > 1.0
    };
    assert!(is_lifted(&mut world, one));
    let scene = &mut world.region().scene;
    scene.set_settings(RegionSettings { restrict_pushing: true, ..scene.settings().clone() });
    assert!(!is_lifted(&mut world, one));
    assert!(is_lifted(&mut world, two));
}

#[test]
fn no_attachment_moves_a_frozen_wearer() {
    let (mut world, one, _) = wearing(
        r#"if (text == "go") { llMoveToTarget(llGetPos() + <0, 5, 0>, 0.3);
            llSetForce(<900, 0, 0>, FALSE); llApplyImpulse(<0, 0, 900>, FALSE); }"#,
    );
    let (agent, region) = (world[one].agent, world.region());
    region.scene.hold(agent, Some(region.now));
    say(&mut world, one, 5, "go");
    assert_near(moved(&mut world, one), Vec3::ZERO, 0.05);
    world.region().scene.hold(agent, None);
    world.run(1.0);
    assert!(moved(&mut world, one).x > 1.0);
}

#[test]
fn what_lifts_a_wearer_goes_with_them_unless_another_script_has_ended_it() {
    let mut world = crate::travel::pair(true).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let lifter = told("", r#"if (text == "up") llSetHoverHeight(5, FALSE, 0.3);"#);
    let stopper = told("", r#"if (text == "down") llStopHover();"#);
    let id = build(&mut world, one, &[&lifter, &stopper]);
    let item = taken(&mut world, one, id);
    wear(&mut world, one, item);
    for (word, region, heights) in [("up", 1, 4.0..7.0), ("down", 0, 0.0..2.0)] {
        say(&mut world, one, 5, word);
        crate::travel::teleport(&mut world, one, region, SPOT);
        world.run(4.0);
        let agent = world[one].agent;
        let height = world.region_at(region).scene.presences.get(agent).unwrap().position().z;
        assert!(heights.contains(&(height - GROUND)), "{word}: {height}");
    }
}
