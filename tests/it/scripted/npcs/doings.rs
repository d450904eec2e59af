//! What NPCs do when they are told to.

use super::*;
use heartland::scene::locomotion::Gait;

#[track_caller]
fn assert_rests(world: &mut World, npc: AgentId, place: Vec3, gait: Gait) {
    let body = body(world, npc);
    assert!(body.position().distance(place) < 0.3, "{}", body.position());
    assert!(body.velocity().length() < 0.05, "{}", body.velocity());
    assert_eq!(body.animations.gait(), gait);
}

#[test]
fn it_walks_runs_stops_and_turns() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let z = body(&mut world, npc).position().z;
    order(&mut world, one, npc, "osNpcMoveToTarget(npc, <102, 115, 90>, OS_NPC_NO_FLY);");
    assert_eq!(body(&mut world, npc).animations.gait(), Gait::Walk);
    world.run(4.0);
    assert_rests(&mut world, npc, vec3(102.0, 115.0, z), Gait::Stand);
    assert!(body(&mut world, npc).look_at().y > 0.99);

    order(&mut world, one, npc, "osNpcMoveToTarget(npc, <900, 115, 0>, OS_NPC_RUNNING);");
    world.run(0.5);
    let runner = body(&mut world, npc);
    assert!(runner.animations.gait() == Gait::Run && runner.velocity().x > 4.5);
    let turn = "osNpcStopMoveToTarget(npc); osNpcSetRot(npc, <0, 0, 1, 0>); show((string)osNpcGetRot(npc));";
    assert_eq!(order(&mut world, one, npc, turn), ["<0.000000, 0.000000, 1.000000, 0.000000>"]);
    world.run(1.0);
    let seen = world[one].picture.find(npc).unwrap().summary.motion;
    assert!(seen.rotation.z.abs() > 0.99);
    assert_rests(&mut world, npc, seen.position, Gait::Stand);
}

#[test]
fn it_flies_to_a_high_place_and_hovers_or_lands() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let (z, high) = (body(&mut world, npc).position().z, GROUND + 10.0);
    order(
        &mut world,
        one,
        npc,
        &format!("osNpcMoveToTarget(npc, <102, 125, {high}>, OS_NPC_FLY);"),
    );
    assert_eq!(body(&mut world, npc).animations.gait(), Gait::Fly);
    world.run(6.0);
    assert_rests(&mut world, npc, vec3(102.0, 125.0, high), Gait::Hover);
    order(&mut world, one, npc, "osNpcMoveTo(npc, <120, 125, 0>);");
    world.run(7.0);
    assert_rests(&mut world, npc, vec3(120.0, 125.0, z), Gait::Stand);
}

#[test]
fn it_sits_is_animated_and_stands() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let seat = r#"default {
        state_entry() { llSitTarget(<0, 0, 1>, ZERO_ROTATION); }
        changed(integer what) { llOwnerSay((string)llAvatarOnSitTarget()); }
    }"#;
    let seat = build(&mut world, one, &[seat]);
    let sit = format!(r#"osNpcSit(npc, "{seat}", OS_NPC_SIT_NOW); osNpcMoveTo(npc, <9, 9, 9>);"#);
    assert_eq!(order(&mut world, one, npc, &sit), [npc.to_string()]);
    for (verb, playing) in [("Play", 2), ("Stop", 1)] {
        order(&mut world, one, npc, &format!(r#"osNpc{verb}Animation(npc, "clap");"#));
        assert_eq!(world[one].picture.find(npc).unwrap().animations.len(), playing);
    }
    assert_eq!(order(&mut world, one, npc, "osNpcStand(npc);"), [AgentId::NIL.to_string()]);
    world.run(2.0);
    assert!(body(&mut world, npc).position().distance(SPOT) < 3.0);
}

#[test]
fn it_speaks_as_an_avatar_as_far_as_one_is_heard() {
    let (mut world, one) = start();
    let (two, npc) = (world.enter("Test Two", 102.0, 120.0), make(&mut world, one, ""));
    let ear = r#"default {
        state_entry() { llListen(5, "", "", ""); }
        listen(integer channel, string name, key id, string text) { llOwnerSay(name + ": " + text); }
    }"#;
    let (ear, far) = (build(&mut world, one, &[ear]), world[two].agent);
    let lines = format!(
        r#"osNpcWhisper(npc, 0, "psst"); osNpcSay(npc, " hello "); osNpcSay(npc, " "); osNpcShout(npc, 5, "five");
        osNpcSayTo(npc, "{far}", 0, "you"); osNpcSayTo(npc, "{ear}", 5, "box"); osNpcSayTo(npc, npc, 5, "lost");"#
    );
    assert_eq!(
        order(&mut world, one, npc, &lines),
        ["psst", "hello", "Ann Droid: five", "Ann Droid: box"]
    );
    let line = world[two].last::<ChatFromSimulator>().unwrap().chat_data;
    assert_eq!((line.source_id, line.source_type, &*line.from_name), (npc.0, 1, "Ann Droid"));
    assert_eq!(heard(&mut world, two), ["hello", "you"]);
}

#[test]
fn it_touches_and_looks() {
    let (mut world, one) = start();
    let npc = make(&mut world, one, "");
    let button = r#"default {
        touch_start(integer n) { llOwnerSay(llList2CSV([llDetectedName(0), llDetectedTouchFace(0)])); }
        touch_end(integer n) { llOwnerSay("end"); }
    }"#;
    let button = build(&mut world, one, &[button]);
    let touches =
        format!(r#"osNpcTouch(npc, "{button}", 2); osNpcTouch(npc, "{button}", LINK_ROOT);"#);
    assert_eq!(order(&mut world, one, npc, &touches), ["Ann Droid, -1", "end"]);

    let looks = r#"key me = llGetKey(); vector up = <0, 0, 1>;
        show(llList2CSV([osNpcLookAt(npc, 11, me, up), osNpcLookAt("x", 8, me, up), osNpcLookAt(me, 8, me, up),
            osNpcLookAt(npc, 8, "x", up), osNpcLookAt(npc, 8, llGenerateKey(), up), osNpcLookAt(npc, 8, me, up)]));"#;
    let id = build(&mut world, one, &[&doing(&format!(r#"key npc = "{npc}"; {looks}"#))]);
    world.run(0.5);
    let [effect] = &world[one].last::<ViewerEffect>().unwrap().effect[..] else { panic!() };
    let data = &effect.type_data;
    assert_eq!(
        (&data[16..32], &data[48..56], data[56]),
        (&id.0.as_bytes()[..], &1f64.to_le_bytes()[..], 8)
    );
    assert_eq!(heard(&mut world, one), ["-1, -2, -3, -4, -5, 0"]);
}
