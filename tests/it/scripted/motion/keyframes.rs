use super::*;
use crate::travel::pair;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::f32::consts::FRAC_PI_2;

/// Made by OpenSimulator 0.9.3.1's own class: a ping-pong of 4 m east in 2 s and then 3 m up with a
/// quarter turn in 1 s, which is half a second into its last leg back.
const FROM_OPENSIM: &str = include_str!("opensim-keyframes.txt");

fn shifting(frames: &str, mode: &str) -> String {
    format!("llSetKeyframedMotion([{frames}], [KFM_DATA, KFM_TRANSLATION, KFM_MODE, {mode}]);")
}

fn fixed(world: &mut World, owner: Guest, source: &str) -> PrimId {
    placed(world, owner, SPOT, PrimFlags::empty(), source)
}

/// The least and the most that its position is in that time.
fn range(world: &mut World, id: PrimId, seconds: u32) -> (Vec3, Vec3) {
    (0..seconds * 50).fold((Vec3::MAX, Vec3::MIN), |(least, most), _| {
        world.run(0.02);
        let at = motion(world, id).position;
        (least.min(at), most.max(at))
    })
}

#[test]
fn viewers_and_sitters_follow_an_object_that_selection_holds() {
    let (mut world, one) = start();
    let id = fixed(&mut world, one, &told("", &shifting("<0, 10, 0>, 5", "KFM_FORWARD")));
    let (agent, local_id, region) =
        (world[one].agent, prim(&mut world, id).local_id, world.region());
    region.scene.sit(region.now, agent, id, Vec3::ZERO).unwrap();
    assert_eq!(say(&mut world, one, 5, "x"), ["start"]);
    world.run(1.0);
    let (state, now) = (motion(&mut world, id), world.region().now);
    assert_eq!(state.velocity, Vec3::Y * 2.0);
    assert_near(world[one].find(id).unwrap().1.position(now), state.position, 0.2);

    world.region().scene.select(agent, &[local_id]);
    world.run(5.0);
    assert_eq!(motion(&mut world, id), state.stopped());
    world.region().scene.deselect(agent, &[local_id]);
    world.run(4.0);
    assert_eq!(heard(&mut world, one), ["end"]);
    let (end, now) = (SPOT + Vec3::Y * 10.0, world.region().now);
    assert_near(motion(&mut world, id).position, end, 0.0001);
    assert_near(world[one].find(id).unwrap().1.position(now), end, 0.01);
    assert_near(world.region().scene.presences.avatar(agent).unwrap().position(), end, 1.5);
}

#[test]
fn a_ping_pong_keeps_to_its_path_through_edits_and_a_restart() {
    let (mut world, one) = start();
    let source = format!(
        "default {{ state_entry() {{ {} llSetTimerEvent(0.1); }}
            timer() {{ llSetScale(<1, 1, 1> * (1 + llFrand(0.1))); llSetText((string)llGetTime(), ZERO_VECTOR, 1); }} }}",
        shifting("<2, 0, 0>, 1, <0, 0, 0>, 0.3, <0, 3, 0>, 0.7, <0, 0, 0>, 0.2", "KFM_PING_PONG")
    );
    let id = fixed(&mut world, one, &source);
    world.run(5.6);
    let mut world = world.restart();
    world.enter("Test One", 100.0, 100.0);
    let (least, most) = range(&mut world, id, 5);
    assert_near(least, SPOT, 0.05);
    assert_near(most, SPOT + vec3(2.0, 3.0, 0.0), 0.001);
}

#[test]
fn a_lift_carries_whoever_stands_on_it_and_becoming_physical_ends_it() {
    let (mut world, one) = start();
    let source = told(
        &format!("llSleep(1); {}", shifting("<0, 0, 1>, 1", "KFM_LOOP")),
        "llSetStatus(STATUS_PHYSICS, TRUE); llSetStatus(STATUS_PHYSICS, FALSE);",
    );
    let id = fixed(&mut world, one, &source);
    let agent = world[one].agent;
    world.region().scene.place_avatar(agent, SPOT + Vec3::Z * 1.5);
    world.run(8.0);
    let lift = motion(&mut world, id).position;
    assert!(lift.z > SPOT.z + 6.0);
    let rider = world.region().scene.presences.avatar(agent).unwrap();
    assert_near(rider.position() - Vec3::Z * rider.height / 2.0, lift + Vec3::Z * 0.5, 0.2);
    say(&mut world, one, 5, "x");
    assert!(motion(&mut world, id).is_at_rest());
}

#[test]
fn keyframes_go_on_over_a_border_and_wait_at_the_worlds_edge() {
    for apart in [false, true] {
        let mut world = pair(apart).start();
        let one = world.enter("Test One", 250.0, 100.0);
        let mut going = |at: Vec3, frames| {
            let source = doing(&shifting(frames, "KFM_FORWARD"));
            placed(&mut world, one, at, PrimFlags::empty(), &source)
        };
        let crossing = going(SPOT.with_x(250.0), "<10, 0, 0>, 2, <0, 4, 0>, 1");
        let stuck = going(SPOT.with_y(4.0), "<0, -10, 0>, 2");
        world.run(6.0);
        let there = motion_in(&mut world, 1, crossing).unwrap();
        assert_near(there.position, SPOT.with_x(4.0) + Vec3::Y * 4.0, 0.001);
        assert_eq!(motion_in(&mut world, 0, crossing), None);
        let stuck = motion(&mut world, stuck);
        assert!(stuck.is_at_rest() && (0.0..0.2).contains(&stuck.position.y));
    }
}

#[test]
fn opensimulators_keyframes_go_on_from_where_they_were_and_damaged_ones_are_kept() {
    let (mut world, one) = start();
    let with = |world: &World, base64: &str| {
        let mut object = Object::new(boxed(world, world[one].agent, &[]));
        let xml = format!("<KeyframeMotion>{base64}</KeyframeMotion>").into();
        object.unknown.push(UnknownElement { name: "KeyframeMotion".into(), xml });
        object
    };
    let whole = with(&world, FROM_OPENSIM);
    let id = put(&mut world, whole);
    assert_eq!(motion(&mut world, id).velocity, Vec3::NEG_X * 2.0);
    world.run(4.15);
    assert!(motion(&mut world, id).rotation.angle_between(Quat::from_rotation_z(FRAC_PI_2)) < 0.2);
    let (least, most) = range(&mut world, id, 7);
    assert_near(least, SPOT - Vec3::X * 3.0, 0.1);
    assert_near(most, SPOT + vec3(1.0, 0.0, 3.0), 0.1);

    let bytes = BASE64_STANDARD.decode(FROM_OPENSIM.trim()).unwrap();
    let cut = with(&world, &BASE64_STANDARD.encode(&bytes[..bytes.len() / 2]));
    let id = put(&mut world, cut.clone());
    assert_eq!(object(&mut world, id).unknown, cut.unknown);

    for index in (0..bytes.len()).step_by(5) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x7f;
        let object = with(&world, &BASE64_STANDARD.encode(damaged));
        let scene = &mut world.region().scene;
        let slot = scene.receive_object(object);
        scene.step_physics(0.09);
        let left = scene.remove_object(slot).unwrap();
        assert!(left.position().is_finite() && left.root().rotation.is_finite());
    }
}

#[test]
fn the_first_stored_form_is_read() {
    let (mut world, one) = start();
    let mut prim = boxed(&world, world[one].agent, &[]);
    let conduct = format!(
        r#"{{"given_to":"{}","goal":{{"position":[1,2,3],"tau":1}},"facing":{{"rotation":[0,0,0,1],"tau":1}},
        "hover":{{"height":2,"over_water":true,"only_lifts":false,"tau":1}},"sandbox":[102,100,25],"dies_at_edge":true,
        "returns_at_edge":true,"blocks_grab":true,"blocks_grab_of_object":true}}"#,
        prim.id
    );
    let notes = [
        ("HeartlandConduct", conduct.as_str()),
        (
            "HeartlandKeyframes",
            r#"{"mode":"Reverse","frames":[{"shift":[2,0,0],"turn":[0,0,0,1],"seconds":1}]}"#,
        ),
        ("HeartlandKeyframeProgress", r#"{"is_playing":true,"leg":0,"seconds":0.5}"#),
    ];
    prim.extras.get_or_insert_default().unknown.extend(notes.map(|(name, json)| UnknownElement {
        name: name.into(),
        xml: format!("<{name}>{json}</{name}>").into(),
    }));
    let read = heartland::scene::motion::Conduct::of(&prim);
    assert!(
        read.goal.is_some()
            && read.hover.is_some()
            && read.facing.is_some()
            && read.sandbox.is_some()
    );
    assert!(
        read.dies_at_edge && read.returns_at_edge && read.blocks_grab && read.blocks_grab_of_object
    );
    let id = put(&mut world, Object::new(prim));
    world.run(0.5);
    assert_near(motion(&mut world, id).position, SPOT - Vec3::X, 0.001);
}

#[test]
fn many_commands_in_one_call_come_to_a_rewind_and_the_last() {
    let (mut world, one) = start();
    let commands = "list all = [KFM_COMMAND, KFM_CMD_STOP, KFM_COMMAND, KFM_CMD_PLAY];
        integer n = 5; while (n--) all += all; llSetKeyframedMotion([], all);";
    let id = fixed(&mut world, one, &told(&shifting("<0, 2, 0>, 2", "KFM_FORWARD"), commands));
    world.run(0.7);
    heard(&mut world, one);
    assert_eq!(say(&mut world, one, 5, "x"), ["end", "start"]);
    world.run(2.0);
    assert_near(motion(&mut world, id).position, SPOT + Vec3::Y * 3.0, 0.3);
}

#[test]
fn a_stream_with_an_outsize_class_is_not_read() {
    let (mut world, one) = start();
    for (members, is_read) in [(64_u8, true), (65, false)] {
        let mut bytes = BASE64_STANDARD.decode(FROM_OPENSIM.trim()).unwrap();
        let end = bytes.pop().unwrap();
        // A nameless system class of nameless booleans: their names, kinds, types and values.
        bytes.extend([4, 0, 0, 0, 1, 0, members, 0, 0, 0]);
        bytes.extend([0_u8, 0, 1, 0].iter().flat_map(|&byte| vec![byte; members.into()]));
        bytes.push(end);
        let mut object = Object::new(boxed(&world, world[one].agent, &[]));
        let xml = format!("<KeyframeMotion>{}</KeyframeMotion>", BASE64_STANDARD.encode(bytes));
        object.unknown.push(UnknownElement { name: "KeyframeMotion".into(), xml: xml.into() });
        let id = put(&mut world, object);
        assert_eq!(motion(&mut world, id).is_at_rest(), !is_read);
    }
}

#[test]
fn keyframes_wait_at_a_parcel_until_it_lets_them_in() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 95.0);
    let owner = world[one].agent;
    let fence = |world: &mut World, flags| {
        let (scene, bitmap) = (&mut world.region().scene, [[0; 4], [0xff; 4]].concat().repeat(64));
        let plot = Parcel { local_id: 2, owner, flags, bitmap, ..Parcel::default() };
        scene.set_parcels(vec![scene.land().parcels()[0].clone(), plot]);
    };
    fence(&mut world, ParcelFlags::empty());
    let id = fixed(&mut world, two, &doing(&shifting("<30, 0, 0>, 1", "KFM_FORWARD")));
    world.run(2.0);
    assert!((124.0..128.0).contains(&motion(&mut world, id).position.x));
    fence(&mut world, ParcelFlags::ALLOW_ALL_OBJECT_ENTRY);
    world.run(2.0);
    assert_near(motion(&mut world, id).position, SPOT + Vec3::X * 30.0, 0.001);
}

#[test]
fn an_owners_objects_leave_at_a_limited_rate() {
    let mut world = pair(false).start();
    let one = world.enter("Test One", 250.0, 100.0);
    let source = told("", &shifting("<2, 0, 0>, 0.1", "KFM_FORWARD"));
    let mut ids = Vec::new();
    for _ in 0..108 {
        let prim = boxed(&world, world[one].agent, &[&source]);
        ids.push(prim.id);
        let object = Object::new(Prim { position: SPOT.with_x(255.0), ..prim });
        world.region().scene.receive_object(object);
    }
    let left = |world: &mut World| ids.iter().filter_map(|&id| motion_in(world, 0, id)).count();
    world.run(1.0);
    say(&mut world, one, 5, "x");
    world.run(1.0);
    assert!((4..=8).contains(&left(&mut world)), "{}", left(&mut world));
    world.run(5.0);
    assert_eq!(left(&mut world), 0);
}

#[test]
fn a_body_sleeps_among_many_moving_objects_and_inside_a_phantom_one() {
    let (mut world, one) = start();
    let source = doing(&shifting("<0, 0, 0.2>, 1", "KFM_PING_PONG"));
    let around = (0..70).map(|it| (SPOT.with_y([80.0, 120.0][it % 2]), PrimFlags::empty()));
    for (position, flags) in around.chain([(SPOT, PrimFlags::PHANTOM)]) {
        let prim = Prim { position, flags, ..boxed(&world, world[one].agent, &[&source]) };
        world.region().scene.receive_object(Object::new(prim));
    }
    // Only sleep takes away a drift as slow as this.
    let drifting =
        "llSetBuoyancy(1); llSetStatus(STATUS_PHYSICS, TRUE); llSetVelocity(<0, 0, 0.002>, FALSE);";
    let id = placed(&mut world, one, SPOT + Vec3::Z * 0.5, PrimFlags::empty(), &doing(drifting));
    assert!(!motion(&mut world, id).is_at_rest());
    world.run(5.0);
    assert!(motion(&mut world, id).is_at_rest());
}
